// What every shader that draws a scene starts with.

struct View {
    clip_from_world: mat4x4f,
    // The camera's position and 1; or, if it is orthographic, the direction to it and 0.
    eye: vec4f,
    // Premultiplied.
    background: vec4f,
    // Of the viewport, in pixels.
    size: vec2f,
    // Where clip-space W is 1.
    pixels_per_unit: f32,
    layer_mask: u32,
}

@group(0) @binding(0) var<uniform> view: View;

// A corner that is clipped away, as all of a hidden instance's are.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);

fn toward_eye(position: vec3f) -> vec3f {
    return normalize(view.eye.xyz - position * view.eye.w);
}

fn shows_layer(layer: u32) -> bool {
    return layer < 32u && (view.layer_mask >> layer & 1u) == 1u;
}

// Four sRGB bytes to linear light, with straight alpha.
fn unpack_color(bytes: u32) -> vec4f {
    let c = unpack4x8unorm(bytes);
    let linear = select(pow((c.rgb + 0.055) / 1.055, vec3f(2.4)), c.rgb / 12.92, c.rgb <= vec3f(0.04045));
    return vec4f(linear, c.a);
}
