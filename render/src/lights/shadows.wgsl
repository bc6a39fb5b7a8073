// Shadow map lookups. Each light with shadows has six entries in `shadow_maps`. A point light uses
// all six, a directional light four, and a spot light one.

struct ShadowMap {
    clip_from_world: mat4x4f,
    // The map's rectangle in the atlas, in UV coordinates.
    center: vec2f,
    half_size: vec2f,
    // A texel's width in world units, where clip-space W is 1.
    texel_size: f32,
    // How far from the centre, in clip space, the filter can sample without leaving the map.
    inner_extent: f32,
    // How many maps the light uses, or 0 if they have not been drawn.
    count: u32,
    padding: u32,
}

@group(2) @binding(4) var<storage> shadow_maps: array<ShadowMap>;
@group(2) @binding(5) var shadow_atlas: texture_depth_2d;
@group(2) @binding(6) var shadow_sampler: sampler_comparison;

// Lookups are offset along the normal by this many texels. That is enough to keep a surface from
// shadowing itself anywhere under the filter, at any slope.
const SHADOW_NORMAL_BIAS = 2.2;

fn shadow_position(map: u32, position: vec3f) -> vec3f {
    let clip = shadow_maps[map].clip_from_world * vec4f(position, 1.0);
    return clip.xyz / clip.w;
}

// The lit fraction, by percentage-closer filtering with a tent four texels wide.
fn shadow_filtered(map: u32, ndc: vec3f) -> f32 {
    let inner = vec2f(shadow_maps[map].inner_extent);
    let clamped = clamp(ndc.xy, -inner, inner) * vec2f(1.0, -1.0);
    let uv = shadow_maps[map].center + clamped * shadow_maps[map].half_size;
    let texel = 1.0 / vec2f(textureDimensions(shadow_atlas));
    var sum = 0.0;
    for (var y = -1.0; y <= 1.0; y += 1.0) {
        for (var x = -1.0; x <= 1.0; x += 1.0) {
            let lit = textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + vec2f(x, y) * texel, ndc.z);
            sum += lit * (2.0 - abs(x)) * (2.0 - abs(y));
        }
    }
    return sum / 16.0;
}

fn shadow_local(surface: Surface, light: Light, distance: f32) -> f32 {
    var map = u32(light.shadow) * 6u;
    let count = shadow_maps[map].count;
    if count == 0u {
        return 1.0;
    }
    let position = surface.position + surface.face_normal * (SHADOW_NORMAL_BIAS * shadow_maps[map].texel_size * distance);
    if count == 6u {
        let to_light = light.position - position;
        let size = abs(to_light);
        let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        map += axis * 2u + u32(to_light[axis] < 0.0);
    }
    return shadow_filtered(map, shadow_position(map, position));
}

// Uses the sharpest cascade that contains the point. The last cascade fades out toward its edges.
fn shadow_directional(surface: Surface, light: Light) -> f32 {
    let first = u32(light.shadow) * 6u;
    let end = first + shadow_maps[first].count;
    let bias = surface.face_normal * SHADOW_NORMAL_BIAS;
    for (var map = first; map < end; map++) {
        let ndc = shadow_position(map, surface.position + bias * shadow_maps[map].texel_size);
        let edge_distance = shadow_maps[map].inner_extent - max(abs(ndc.x), abs(ndc.y));
        if edge_distance > 0.0 && ndc.z > 0.0 {
            let strength = select(1.0, saturate(edge_distance * 20.0), map + 1u == end);
            return mix(1.0, shadow_filtered(map, ndc), strength);
        }
    }
    return 1.0;
}
