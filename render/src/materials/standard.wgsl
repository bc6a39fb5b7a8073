// Reads a material's values and maps at a pixel.

struct Material {
    color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    specular: vec3f,
    shininess: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    shading: u32,
    // A bit for each map that it has.
    maps: u32,
    placements: array<mat2x4f, 5>,
}

const SHADING_UNLIT = 0u;
const SHADING_MATTE = 1u;
const SHADING_BLINN_PHONG = 2u;
const SHADING_METALLIC_ROUGHNESS = 3u;

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var emissive_map: texture_2d<f32>;
@group(1) @binding(4) var emissive_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var roughness_map: texture_2d<f32>;
@group(1) @binding(8) var roughness_sampler: sampler;
@group(1) @binding(9) var occlusion_map: texture_2d<f32>;
@group(1) @binding(10) var occlusion_sampler: sampler;

// What lighting needs beyond a `Fragment`.
struct Finish {
    face_normal: vec3f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

var<private> finish: Finish;

fn has_map(map: u32) -> bool {
    return (material.maps >> map & 1u) == 1u;
}

// `uvs` holds both sets of coordinates.
fn map_uv(map: u32, uvs: vec4f) -> vec2f {
    let placement = material.placements[map];
    return vec4f(select(uvs.xy, uvs.zw, placement[0].w == 1.0), 1.0, 0.0) * placement;
}

fn unit(vector: vec3f) -> vec3f {
    // Scaled first, so that the square of a tiny or huge vector stays in range.
    let largest = max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
    return select(vec3f(0.0), normalize(vector / largest), largest > 1e-36);
}

// The directions of a normal map's red and green. With no tangent, they follow the coordinates.
fn map_axes(position: vec3f, normal: vec3f, tangent: vec4f, uv: vec2f) -> mat2x3f {
    let steps = mat2x3f(dpdx(position), dpdy(position));
    let across = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(across.x * down.y - across.y * down.x);
    let is_given = abs(tangent.w) > 0.5;
    let along = select(steps * vec2f(down.y, -across.y) * turn, tangent.xyz, is_given);
    let red = unit(along - normal * dot(normal, along));
    let green = cross(normal, red);
    let up_the_image = steps * vec2f(down.x, -across.x) * turn;
    return mat2x3f(red, green * sign(select(dot(green, up_the_image), tangent.w, is_given)));
}

// Takes the front's normal. `side` is -1 where the back is seen.
fn apply_material(bare: Fragment, tangent: vec4f, uvs: vec4f, side: f32) -> Fragment {
    var out = bare;
    out.color *= material.color;
    finish = Finish(bare.normal * side, material.emissive, material.metallic, material.roughness, 1.0);
    if HAS_MAPS {
        if has_map(0u) {
            out.color *= textureSample(color_map, color_sampler, map_uv(0u, uvs));
        }
        if has_map(1u) {
            finish.emissive *= textureSample(emissive_map, emissive_sampler, map_uv(1u, uvs)).rgb;
        }
        if has_map(2u) {
            let uv = map_uv(2u, uvs);
            let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
            let axes = map_axes(bare.position, bare.normal, tangent, uv);
            out.normal = unit(axes * (bump.xy * material.normal_scale) + bare.normal * bump.z);
        }
        if has_map(3u) {
            let texel = textureSample(roughness_map, roughness_sampler, map_uv(3u, uvs));
            finish.roughness *= texel.g;
            finish.metallic *= texel.b;
        }
        if has_map(4u) {
            let open = textureSample(occlusion_map, occlusion_sampler, map_uv(4u, uvs)).r;
            finish.occlusion = mix(1.0, open, material.occlusion_strength);
        }
    }
    out.normal *= side;
    return out;
}
