// Fills a texture's first mip level from an image, and each later level from the one before.

@group(0) @binding(0) var source: texture_2d<f32>;

// One triangle that covers the target.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// The source may be just one strip of the image, so rows wrap around its height.
fn source_texel(pixel: vec4f) -> vec4f {
    return textureLoad(source, vec2u(pixel.xy) % textureDimensions(source), 0);
}

@fragment
fn copy(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return source_texel(pixel);
}

@fragment
fn premultiply(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = source_texel(pixel);
    return vec4f(texel.rgb * texel.a, texel.a);
}

// A box filter over the area under the pixel, which is two texels a side, or parts of three if the
// source's side is odd.
@fragment
fn downsample(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(source);
    let span = vec2f(size) / vec2f(max(size / 2u, vec2u(1u)));
    let low = floor(pixel.xy) * span;
    var sum = vec4f();
    for (var i = 0u; i < 9u; i++) {
        let texel = vec2u(pixel.xy) * 2u + vec2u(i % 3u, i / 3u);
        let weight = saturate(min(vec2f(texel + 1u), low + span) - max(vec2f(texel), low));
        sum += textureLoad(source, min(texel, size - 1u), 0) * weight.x * weight.y;
    }
    return sum / (span.x * span.y);
}
