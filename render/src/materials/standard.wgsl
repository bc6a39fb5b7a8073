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
    // A bit for each map that the material has.
    maps: u32,
    uv_transforms: array<mat2x4f, 5>,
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

// The inputs to lighting that a `Fragment` doesn't hold.
struct SurfaceInputs {
    face_normal: vec3f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

var<private> surface_inputs: SurfaceInputs;

fn has_map(map: u32) -> bool {
    return (material.maps >> map & 1u) == 1u;
}

// The transformed UV coordinates for one map. `uvs` holds both UV sets.
fn map_uv(map: u32, uvs: vec4f) -> vec2f {
    let transform = material.uv_transforms[map];
    return vec4f(select(uvs.xy, uvs.zw, transform[0].w == 1.0), 1.0, 0.0) * transform;
}

// Normalises a vector, but returns zero for a zero vector.
fn safe_normalize(vector: vec3f) -> vec3f {
    // Scale first, so that the squared length of a tiny or huge vector stays in range.
    let largest = max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
    return select(vec3f(0.0), normalize(vector / largest), largest > 1e-36);
}

// The tangent and bitangent, which are the directions of a normal map's red and green. If the mesh
// has no tangents, they are derived from the UVs.
fn tangent_basis(position: vec3f, normal: vec3f, tangent: vec4f, uv: vec2f) -> mat2x3f {
    let position_derivatives = mat2x3f(dpdx(position), dpdy(position));
    let uv_dx = dpdx(uv);
    let uv_dy = dpdy(uv);
    let winding = sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
    let has_tangent = abs(tangent.w) > 0.5;
    let raw_tangent = select(position_derivatives * vec2f(uv_dy.y, -uv_dx.y) * winding, tangent.xyz, has_tangent);
    let tangent_axis = safe_normalize(raw_tangent - normal * dot(normal, raw_tangent));
    let bitangent = cross(normal, tangent_axis);
    let image_up = position_derivatives * vec2f(uv_dy.x, -uv_dx.x) * winding;
    return mat2x3f(tangent_axis, bitangent * sign(select(dot(bitangent, image_up), tangent.w, has_tangent)));
}

// Applies the material's colours and maps. `base.normal` is the front face's normal, and `side` is
// -1 if the back face is visible.
fn apply_material(base: Fragment, tangent: vec4f, uvs: vec4f, side: f32) -> Fragment {
    var out = base;
    out.color *= material.color;
    surface_inputs = SurfaceInputs(base.normal * side, material.emissive, material.metallic, material.roughness, 1.0);
    if HAS_MAPS {
        if has_map(0u) {
            out.color *= textureSample(color_map, color_sampler, map_uv(0u, uvs));
        }
        if has_map(1u) {
            surface_inputs.emissive *= textureSample(emissive_map, emissive_sampler, map_uv(1u, uvs)).rgb;
        }
        if has_map(2u) {
            let uv = map_uv(2u, uvs);
            let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
            let basis = tangent_basis(base.position, base.normal, tangent, uv);
            out.normal = safe_normalize(basis * (bump.xy * material.normal_scale) + base.normal * bump.z);
        }
        if has_map(3u) {
            let texel = textureSample(roughness_map, roughness_sampler, map_uv(3u, uvs));
            surface_inputs.roughness *= texel.g;
            surface_inputs.metallic *= texel.b;
        }
        if has_map(4u) {
            let occlusion = textureSample(occlusion_map, occlusion_sampler, map_uv(4u, uvs)).r;
            surface_inputs.occlusion = mix(1.0, occlusion, material.occlusion_strength);
        }
    }
    out.normal *= side;
    return out;
}
