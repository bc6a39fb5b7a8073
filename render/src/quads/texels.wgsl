// Where in its texture a sprite's pixel looks.

const REPEAT = 0u;
const MIRROR = 2u;

// Texels from the image's top left, and a mip level.
struct Lookup {
    at: vec2f,
    level: f32,
    wraps: bool,
}

fn look_up(in: Corner, dx: vec2f, dy: vec2f) -> Lookup {
    let sampling = unpack_sampling(in.entry.y);
    if is_region(in.details) || has_borders(in) {
        return in_region(in, sampling, dx, dy);
    }
    return in_whole_texture(in, sampling, dx, dy);
}

fn sample_texel(in: Corner, lookup: Lookup) -> vec4f {
    let sampling = unpack_sampling(in.entry.y);
    let at = select(lookup.at, floor(lookup.at) + 0.5, sampling.is_nearest);
    if lookup.wraps {
        return sample_slot(in.entry.x >> 24u, repeating, at / sampling.size, lookup.level);
    }
    return sample_slot(in.entry.x >> 24u, clamping, at / sampling.size, lookup.level);
}

fn has_borders(in: Corner) -> bool {
    return ((in.details.z | in.details.w) & 0xffffffu) != 0u;
}

fn mirrored(uv: vec2f) -> vec2f {
    return 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0);
}

fn in_whole_texture(in: Corner, sampling: Sampling, dx: vec2f, dy: vec2f) -> Lookup {
    let tiling = in.parameters;
    let level = mip_level(sampling, dx * tiling * sampling.size, dy * tiling * sampling.size);
    var uv = in.place * tiling;
    let wraps = sampling.wrap == REPEAT && any(tiling != vec2f(1.0));
    if wraps {
        // Past the quad's border lies the texture's opposite edge. Two mip levels are read, and the
        // coarser reaches farther.
        let margin = min(0.5 * exp2(ceil(level)) / sampling.size, 0.5 * abs(tiling));
        uv = min(max(uv, min(tiling, vec2f(0.0)) + margin), max(tiling, vec2f(0.0)) - margin);
    } else if sampling.wrap == MIRROR {
        uv = mirrored(uv);
    }
    return Lookup(vec2f(uv.x, 1.0 - uv.y) * sampling.size, level, wraps);
}

// A rectangle of texels, a point in it, and the texels that the quad's whole side would span.
struct Piece {
    low: vec2f,
    high: vec2f,
    at: vec2f,
    rate: vec2f,
}

fn tiled_piece(in: Corner, wrap: u32, low: vec2f, high: vec2f) -> Piece {
    let tiling = in.parameters;
    // A pixel on the very edge must not start the next repeat.
    var uv = clamp(in.place, vec2f(1e-6), vec2f(1.0 - 1e-6)) * tiling;
    uv = select(select(uv, mirrored(uv), wrap == MIRROR), fract(uv), wrap == REPEAT);
    return Piece(low, high, mix(low, high, vec2f(uv.x, 1.0 - uv.y)), tiling * (high - low));
}

// The one of the nine slices that holds this pixel. Borders shrink if the quad is too small for them.
fn sliced_piece(in: Corner, low: vec2f, high: vec2f) -> Piece {
    let side = in.parameters;
    let before = min(vec2f(in.details.zw & vec2u(0xfffu)), high - low);
    let after = min(vec2f(in.details.zw >> vec2u(12u) & vec2u(0xfffu)), high - low - before);
    let shrink = min(side / max(before + after, vec2f(1e-6)), vec2f(1.0));
    let at = clamp(vec2f(in.place.x, 1.0 - in.place.y), vec2f(0.0), vec2f(1.0)) * side;

    let is_before = at < before * shrink;
    let is_after = at > side - after * shrink;
    let start = select(select(before * shrink, side - after * shrink, is_after), vec2f(0.0), is_before);
    let first = select(select(low + before, high - after, is_after), low, is_before);
    let last = select(select(high - after, high, is_after), low + before, is_before);
    let stretch = (last - first) / max(side - (before + after) * shrink, vec2f(1e-6));
    let scale = select(stretch, 1.0 / shrink, is_before | is_after);
    return Piece(first, last, first + (at - start) * scale, scale * side);
}

fn in_region(in: Corner, sampling: Sampling, dx: vec2f, dy: vec2f) -> Lookup {
    let shown = shown_texels(in.details, sampling);
    var part: Piece;
    if has_borders(in) {
        part = sliced_piece(in, shown.xy, shown.zw);
    } else {
        part = tiled_piece(in, sampling.wrap, shown.xy, shown.zw);
    }
    let window = clean_window(sampling, part.low, part.high, mip_level(sampling, dx * part.rate, dy * part.rate));
    return Lookup(min(max(part.at, window.first), window.last), window.level, false);
}
