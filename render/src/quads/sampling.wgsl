// Mip selection and sample bounds. Filtering must never read texels outside a sprite's region.

struct Sampling {
    size: vec2f,
    is_nearest: bool,
    wrap: u32,
}

fn unpack_sampling(bits: u32) -> Sampling {
    let size = (vec2u(bits, bits >> 14u) & vec2u(0x3fffu)) + 1u;
    return Sampling(vec2f(size), (bits >> 28u & 1u) == 1u, bits >> 29u & 3u);
}

fn unpack_u16x2(bits: u32) -> vec2f {
    return vec2f(vec2u(bits & 0xffffu, bits >> 16u));
}

fn is_region(packed_data: vec4u) -> bool {
    return all(unpack_u16x2(packed_data.y) > vec2f(0.0));
}

// The top left and bottom right corners of the quad's region, in texels.
fn region_texels(packed_data: vec4u, sampling: Sampling) -> vec4f {
    if !is_region(packed_data) {
        return vec4f(0.0, 0.0, sampling.size);
    }
    let low = min(unpack_u16x2(packed_data.x), sampling.size - 1.0);
    return vec4f(low, min(low + unpack_u16x2(packed_data.y), sampling.size));
}

// The mip level to sample. `dx` and `dy` are the texels that one pixel steps over. The factor of
// 0.99 keeps rounding from pushing an exact ratio, such as one to one, into the next level.
fn mip_level(sampling: Sampling, dx: vec2f, dy: vec2f) -> f32 {
    let level = 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)) * 0.99, 1.0));
    return select(level, 0.0, sampling.is_nearest);
}

// The first and last positions, in texels, that can be sampled at a mip level without bleeding.
struct SampleBounds {
    first: vec2f,
    last: vec2f,
    level: f32,
}

// Finds where a region can be sampled without bleeding. Only mip texels that lie wholly between
// `low` and `high` may be read, so the level is limited to where one still fits. If a side of the
// texture doesn't halve evenly, each mip texel also holds a little of its neighbours, which takes a
// wider margin.
fn sample_bounds(sampling: Sampling, low: vec2f, high: vec2f, wanted_level: f32) -> SampleBounds {
    let size = vec2u(sampling.size);
    let fits = (high - low) / select(vec2f(8.0), vec2f(2.0), countOneBits(size) == vec2u(1u));
    let level = min(wanted_level, floor(log2(max(min(fits.x, fits.y), 1.0))));
    let halvings = vec2u(u32(ceil(level)));
    let mip_size = size >> halvings;
    let step = sampling.size / vec2f(max(mip_size, vec2u(1u)));
    let margin = select(vec2f(1.5), vec2f(0.5), (mip_size << halvings) == size);
    let first = (ceil(low / step - 1e-3) + margin) * step;
    let last = (floor(high / step + 1e-3) - margin) * step;
    return SampleBounds(first, last, level);
}
