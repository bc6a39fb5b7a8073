// How much of a pixel a glyph covers. text/field.rs makes the distance fields.

// The greatest distance in alpha, and in the other channels, in texels.
const GLYPH_FAR = 12.0;
const GLYPH_NEAR = 4.0;

fn glyph_coverage(in: Corner, dx: vec2f, dy: vec2f) -> f32 {
    let corner = halves(in.details.x);
    let size = halves(in.details.y);
    let page = unpack_sampling(in.entry.y).size;
    let reach = in.parameters.x;
    // Four samples, each standing for half a pixel's width, keep the thin strokes of small text even.
    let texels_a_pixel = length(vec4f(dx * size, dy * size)) * sqrt(0.5);
    let soft = clamp(0.5 * texels_a_pixel, 1e-4, 2.0 * (GLYPH_FAR - reach));
    var offset = vec2f(0.125, 0.375);
    var sum = 0.0;
    for (var n = 0; n < 4; n++) {
        let place = in.place + dx * offset.x + dy * offset.y;
        offset = vec2f(-offset.y, offset.x);
        let at = corner + clamp(vec2f(place.x, 1.0 - place.y) * size, vec2f(0.5), size - 0.5);
        let field = sample_slot(in.entry.x >> 24u, clamping, at / page, 0.0) * 2.0 - 1.0;
        let rounded = field.a * GLYPH_FAR;
        let median = max(min(field.r, field.g), min(max(field.r, field.g), field.b));
        let sharp = select(median * GLYPH_NEAR, rounded, abs(rounded) > GLYPH_NEAR - 1.0);
        let covered = saturate(vec2f(sharp, rounded + reach) / soft + 0.5);
        sum += select(covered.x, saturate(covered.y - covered.x * in.parameters.y), reach > 0.0);
    }
    return sum / 4.0;
}
