// Maps a sprite's pixel to a position in its texture, with tiling, regions and nine-slice borders.

const REPEAT = 0u;
const MIRROR = 2u;

// Where to sample: a position in texels from the image's top left, and a mip level.
struct TexelLookup {
    at: vec2f,
    level: f32,
    wraps: bool,
}

fn texel_lookup(in: VertexOutput, dx: vec2f, dy: vec2f) -> TexelLookup {
    let sampling = unpack_sampling(in.entry.y);
    if is_region(in.packed_data) || has_borders(in) {
        return region_lookup(in, sampling, dx, dy);
    }
    return whole_texture_lookup(in, sampling, dx, dy);
}

fn sample_texel(in: VertexOutput, lookup: TexelLookup) -> vec4f {
    let sampling = unpack_sampling(in.entry.y);
    let at = select(lookup.at, floor(lookup.at) + 0.5, sampling.is_nearest);
    if lookup.wraps {
        return sample_slot(in.entry.x >> 24u, repeat_sampler, at / sampling.size, lookup.level);
    }
    return sample_slot(in.entry.x >> 24u, clamp_sampler, at / sampling.size, lookup.level);
}

fn has_borders(in: VertexOutput) -> bool {
    return ((in.packed_data.z | in.packed_data.w) & 0xffffffu) != 0u;
}

fn mirrored(uv: vec2f) -> vec2f {
    return 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0);
}

fn whole_texture_lookup(in: VertexOutput, sampling: Sampling, dx: vec2f, dy: vec2f) -> TexelLookup {
    let tiling = in.parameters;
    let level = mip_level(sampling, dx * tiling * sampling.size, dy * tiling * sampling.size);
    var tiled_uv = in.uv * tiling;
    let wraps = sampling.wrap == REPEAT && any(tiling != vec2f(1.0));
    if wraps {
        // Inset the outer edges, or filtering would blend in the texture's opposite edge. The
        // margin suits the coarser of the two mip levels that are read.
        let margin = min(0.5 * exp2(ceil(level)) / sampling.size, 0.5 * abs(tiling));
        tiled_uv = min(max(tiled_uv, min(tiling, vec2f(0.0)) + margin), max(tiling, vec2f(0.0)) - margin);
    } else if sampling.wrap == MIRROR {
        tiled_uv = mirrored(tiled_uv);
    }
    return TexelLookup(vec2f(tiled_uv.x, 1.0 - tiled_uv.y) * sampling.size, level, wraps);
}

// A rectangle of texels, and the point to sample in it. `rate` is how many texels the quad's whole
// side would span at this scale.
struct Patch {
    low: vec2f,
    high: vec2f,
    at: vec2f,
    rate: vec2f,
}

fn tiled_patch(in: VertexOutput, wrap: u32, low: vec2f, high: vec2f) -> Patch {
    let tiling = in.parameters;
    // A pixel exactly on the edge must not start the next repeat.
    var tiled_uv = clamp(in.uv, vec2f(1e-6), vec2f(1.0 - 1e-6)) * tiling;
    tiled_uv = select(select(tiled_uv, mirrored(tiled_uv), wrap == MIRROR), fract(tiled_uv), wrap == REPEAT);
    return Patch(low, high, mix(low, high, vec2f(tiled_uv.x, 1.0 - tiled_uv.y)), tiling * (high - low));
}

// The slice that contains this pixel. The borders shrink if the quad is too small for them.
fn nine_slice_patch(in: VertexOutput, low: vec2f, high: vec2f) -> Patch {
    let side = in.parameters;
    let before = min(vec2f(in.packed_data.zw & vec2u(0xfffu)), high - low);
    let after = min(vec2f(in.packed_data.zw >> vec2u(12u) & vec2u(0xfffu)), high - low - before);
    let shrink = min(side / max(before + after, vec2f(1e-6)), vec2f(1.0));
    let at = clamp(vec2f(in.uv.x, 1.0 - in.uv.y), vec2f(0.0), vec2f(1.0)) * side;

    let is_before = at < before * shrink;
    let is_after = at > side - after * shrink;
    let start = select(select(before * shrink, side - after * shrink, is_after), vec2f(0.0), is_before);
    let first = select(select(low + before, high - after, is_after), low, is_before);
    let last = select(select(high - after, high, is_after), low + before, is_before);
    let stretch = (last - first) / max(side - (before + after) * shrink, vec2f(1e-6));
    let scale = select(stretch, 1.0 / shrink, is_before | is_after);
    return Patch(first, last, first + (at - start) * scale, scale * side);
}

fn region_lookup(in: VertexOutput, sampling: Sampling, dx: vec2f, dy: vec2f) -> TexelLookup {
    let region = region_texels(in.packed_data, sampling);
    var area: Patch;
    if has_borders(in) {
        area = nine_slice_patch(in, region.xy, region.zw);
    } else {
        area = tiled_patch(in, sampling.wrap, region.xy, region.zw);
    }
    let bounds = sample_bounds(sampling, area.low, area.high, mip_level(sampling, dx * area.rate, dy * area.rate));
    return TexelLookup(min(max(area.at, bounds.first), bounds.last), bounds.level, false);
}
