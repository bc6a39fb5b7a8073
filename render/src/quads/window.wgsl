// How much of a texture may be read. Filtering must never reach outside what a sprite shows.

struct Sampling {
    size: vec2f,
    is_nearest: bool,
    wrap: u32,
}

fn unpack_sampling(bits: u32) -> Sampling {
    let size = (vec2u(bits, bits >> 14u) & vec2u(0x3fffu)) + 1u;
    return Sampling(vec2f(size), (bits >> 28u & 1u) == 1u, bits >> 29u & 3u);
}

fn halves(bits: u32) -> vec2f {
    return vec2f(vec2u(bits & 0xffffu, bits >> 16u));
}

fn is_region(details: vec4u) -> bool {
    return all(halves(details.y) > vec2f(0.0));
}

// The top left and bottom right corners of what a quad shows, in texels.
fn shown_texels(details: vec4u, sampling: Sampling) -> vec4f {
    if !is_region(details) {
        return vec4f(0.0, 0.0, sampling.size);
    }
    let low = min(halves(details.x), sampling.size - 1.0);
    return vec4f(low, min(low + halves(details.y), sampling.size));
}

// From how many texels a pixel steps over. The allowance keeps rounding from tipping an exact ratio,
// such as one to one, into the next level.
fn mip_level(sampling: Sampling, dx: vec2f, dy: vec2f) -> f32 {
    let level = 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)) * 0.99, 1.0));
    return select(level, 0.0, sampling.is_nearest);
}

// The texels between which a lookup is clean, at a mip level.
struct Window {
    first: vec2f,
    last: vec2f,
    level: f32,
}

// Only a mip texel that lies wholly between `low` and `high` is clean, so the level stops where one
// still fits. Where a side does not halve evenly, each texel also holds a little of its neighbours.
fn clean_window(sampling: Sampling, low: vec2f, high: vec2f, wanted_level: f32) -> Window {
    let size = vec2u(sampling.size);
    let fits = (high - low) / select(vec2f(8.0), vec2f(2.0), countOneBits(size) == vec2u(1u));
    let level = min(wanted_level, floor(log2(max(min(fits.x, fits.y), 1.0))));
    let halvings = vec2u(u32(ceil(level)));
    let mip_size = size >> halvings;
    let step = sampling.size / vec2f(max(mip_size, vec2u(1u)));
    let margin = select(vec2f(1.5), vec2f(0.5), (mip_size << halvings) == size);
    let first = (ceil(low / step - 1e-3) + margin) * step;
    let last = (floor(high / step + 1e-3) - margin) * step;
    return Window(first, last, level);
}
