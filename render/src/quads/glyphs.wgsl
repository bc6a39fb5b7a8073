// How much of a pixel a glyph covers. `text/sdf.rs` makes the distance fields.

// The range of the distances in alpha, and of those in RGB, in texels.
const GLYPH_FAR = 12.0;
const GLYPH_NEAR = 4.0;

fn glyph_coverage(in: VertexOutput, dx: vec2f, dy: vec2f) -> f32 {
    let corner = unpack_u16x2(in.packed_data.x);
    let size = unpack_u16x2(in.packed_data.y);
    let page = unpack_sampling(in.entry.y).size;
    let outline_width = in.parameters.x;
    // Taking four samples, each half a pixel wide, keeps the thin strokes of small text even.
    let texels_per_pixel = length(vec4f(dx * size, dy * size)) * sqrt(0.5);
    let softness = clamp(0.5 * texels_per_pixel, 1e-4, 2.0 * (GLYPH_FAR - outline_width));
    var offset = vec2f(0.125, 0.375);
    var sum = 0.0;
    for (var n = 0; n < 4; n++) {
        let sample_uv = in.uv + dx * offset.x + dy * offset.y;
        offset = vec2f(-offset.y, offset.x);
        let at = corner + clamp(vec2f(sample_uv.x, 1.0 - sample_uv.y) * size, vec2f(0.5), size - 0.5);
        let sdf = sample_slot(in.entry.x >> 24u, clamp_sampler, at / page, 0.0) * 2.0 - 1.0;
        let rounded = sdf.a * GLYPH_FAR;
        let median = max(min(sdf.r, sdf.g), min(max(sdf.r, sdf.g), sdf.b));
        let sharp = select(median * GLYPH_NEAR, rounded, abs(rounded) > GLYPH_NEAR - 1.0);
        let covered = saturate(vec2f(sharp, rounded + outline_width) / softness + 0.5);
        sum += select(covered.x, saturate(covered.y - covered.x * in.parameters.y), outline_width > 0.0);
    }
    return sum / 4.0;
}
