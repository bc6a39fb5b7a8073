// The view uniform and helpers that every shader which draws a scene includes.

struct View {
    clip_from_world: mat4x4f,
    // For perspective, the camera's position with W = 1. For orthographic, the direction to the
    // camera with W = 0.
    eye: vec4f,
    // The clear colour, premultiplied.
    background: vec4f,
    // The viewport's size in pixels.
    size: vec2f,
    // How many pixels one world unit covers where clip-space W is 1.
    pixels_per_unit: f32,
    layer_mask: u32,
}

@group(0) @binding(0) var<uniform> view: View;

// A position outside the clip volume. Giving it to all of an instance's vertices hides the
// instance.
const CLIPPED_POSITION = vec4f(2.0, 2.0, 2.0, 1.0);

fn direction_to_eye(position: vec3f) -> vec3f {
    return normalize(view.eye.xyz - position * view.eye.w);
}

fn is_layer_visible(layer: u32) -> bool {
    return layer < 32u && (view.layer_mask >> layer & 1u) == 1u;
}

// Converts four sRGB bytes to a linear colour with straight alpha.
fn unpack_color(bytes: u32) -> vec4f {
    let c = unpack4x8unorm(bytes);
    let linear = select(pow((c.rgb + 0.055) / 1.055, vec3f(2.4)), c.rgb / 12.92, c.rgb <= vec3f(0.04045));
    return vec4f(linear, c.a);
}
