// The declarations that every full-screen pass gets. A game's own passes share this scope, so a new
// name here could clash with one of theirs.

@group(0) @binding(0) var picture: texture_2d<f32>;
// Bilinear, and clamped to the edges.
@group(0) @binding(1) var picture_sampler: sampler;

struct Pixel {
    @builtin(position) position: vec4f,
    // From (0, 0) at the viewport's top left to (1, 1).
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Pixel {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// The picture's texel at `uv`, unfiltered.
fn picture_at(uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(picture));
    return textureLoad(picture, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0);
}

@fragment
fn copy_picture(pixel: Pixel) -> @location(0) vec4f {
    let color = picture_at(pixel.uv);
    return vec4f(color.rgb, saturate(color.a));
}
