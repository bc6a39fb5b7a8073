// Looking up shadows. Each shadowed light has six entries in `shadow_maps`, of which a point light
// uses all, a directional light four and a spot light one.

struct ShadowMap {
    clip_from_world: mat4x4f,
    // Its place in the atlas.
    middle: vec2f,
    half_size: vec2f,
    // A texel's width in the world, where clip-space W is 1.
    texel: f32,
    // How far from its middle, in clip space, the filter stays inside it.
    inner: f32,
    // How many maps its light uses, or 0 if it has not been drawn.
    count: u32,
    padding: u32,
}

@group(2) @binding(4) var<storage> shadow_maps: array<ShadowMap>;
@group(2) @binding(5) var shadow_atlas: texture_depth_2d;
@group(2) @binding(6) var shadow_sampler: sampler_comparison;

// Points are lifted off their surface by this many texels, so that the surface itself is behind
// them all over the filter, however it slants across the map.
const SHADOW_LIFT = 2.2;

fn shadow_place(map: u32, position: vec3f) -> vec3f {
    let clip = shadow_maps[map].clip_from_world * vec4f(position, 1.0);
    return clip.xyz / clip.w;
}

// The share that is lit, under a tent four texels wide that slides smoothly.
fn shadow_filtered(map: u32, place: vec3f) -> f32 {
    let inner = vec2f(shadow_maps[map].inner);
    let inside = clamp(place.xy, -inner, inner) * vec2f(1.0, -1.0);
    let uv = shadow_maps[map].middle + inside * shadow_maps[map].half_size;
    let texel = 1.0 / vec2f(textureDimensions(shadow_atlas));
    var sum = 0.0;
    for (var y = -1.0; y <= 1.0; y += 1.0) {
        for (var x = -1.0; x <= 1.0; x += 1.0) {
            let lit = textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv + vec2f(x, y) * texel, place.z);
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
    let position = surface.position + surface.face_normal * (SHADOW_LIFT * shadow_maps[map].texel * distance);
    if count == 6u {
        let back = light.position - position;
        let size = abs(back);
        let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        map += axis * 2u + u32(back[axis] < 0.0);
    }
    return shadow_filtered(map, shadow_place(map, position));
}

// Takes the sharpest cascade that holds the point. The last fades out toward its edges.
fn shadow_directional(surface: Surface, light: Light) -> f32 {
    let first = u32(light.shadow) * 6u;
    let end = first + shadow_maps[first].count;
    let lift = surface.face_normal * SHADOW_LIFT;
    for (var map = first; map < end; map++) {
        let place = shadow_place(map, surface.position + lift * shadow_maps[map].texel);
        let room = shadow_maps[map].inner - max(abs(place.x), abs(place.y));
        if room > 0.0 && place.z > 0.0 {
            let strength = select(1.0, saturate(room * 20.0), map + 1u == end);
            return mix(1.0, shadow_filtered(map, place), strength);
        }
    }
    return 1.0;
}
