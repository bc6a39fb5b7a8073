// A fast path for sprites with no tiling or borders, seen without foreshortening. Their mip level
// and sample bounds are the same at every pixel, so the vertex shader computes them. The output is
// the same as that of `quad.wgsl`.
//
// Each value passed to the fragment shader costs time, so `HAS_REGIONS` and `HAS_NEAREST` leave out
// the unused ones.

struct VertexOutput {
    @builtin(position) clip: vec4f,
    // The sample position: in texels with `HAS_NEAREST`, and otherwise in UV coordinates.
    @location(0) at: vec2f,
    // Premultiplied.
    @location(1) @interpolate(flat) color: vec4f,
    // The least and greatest `at` that may be sampled.
    @location(2) @interpolate(flat) bounds: vec4f,
    @location(3) @interpolate(flat) texel_size: vec2f,
    // The mip level, or negative for the nearest filter.
    @location(4) @interpolate(flat) level: f32,
    @location(5) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) entry: vec2u) -> VertexOutput {
    let quad = sprites[entry.x & (FROM_SOURCE - 1u)];
    let uv = vec2f(f32(index & 1u), f32(index >> 1u));
    let world = quad.center + quad.x_axis * (uv.x - 0.5) + quad.y_axis * (uv.y - 0.5);
    let clip = view.clip_from_world * vec4f(world, 1.0);

    let sampling = unpack_sampling(entry.y);
    let region = region_texels(quad.packed_data, sampling);
    let pixels = view.size * (0.5 / clip.w);
    let across = (view.clip_from_world * vec4f(quad.x_axis, 0.0)).xy * pixels;
    let up = (view.clip_from_world * vec4f(quad.y_axis, 0.0)).xy * pixels;
    let rate = (region.zw - region.xy) / max(abs(across.x * up.y - across.y * up.x), 1e-12);
    let level = mip_level(sampling, vec2f(up.y, across.y) * rate, vec2f(up.x, across.x) * rate);
    var bounds = SampleBounds(region.xy, region.zw, level);
    if HAS_REGIONS && is_region(quad.packed_data) {
        bounds = sample_bounds(sampling, region.xy, region.zw, level);
    }
    let uv_scale = select(1.0 / sampling.size, vec2f(1.0), HAS_NEAREST);

    let color = unpack_color(quad.color);
    let is_additive = (quad.packed_data.z >> 24u & ADDITIVE) != 0u;
    return VertexOutput(
        select(CLIPPED_POSITION, clip, is_layer_visible(quad.packed_data.w >> 24u)),
        mix(region.xw, region.zy, uv) * uv_scale,
        vec4f(color.rgb * color.a, select(color.a, 0.0, is_additive)),
        vec4f(bounds.first, bounds.last) * uv_scale.xyxy,
        1.0 / sampling.size,
        select(bounds.level, -1.0, sampling.is_nearest),
        entry.x >> 24u,
    );
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    if in.slot == UNTEXTURED {
        return in.color;
    }
    var at = in.at;
    var level = in.level;
    if HAS_REGIONS {
        at = min(max(at, in.bounds.xy), in.bounds.zw);
    }
    if HAS_NEAREST {
        at = select(at, floor(at) + 0.5, level < 0.0) * in.texel_size;
        level = max(level, 0.0);
    }
    return in.color * sample_slot(in.slot, clamp_sampler, at, level);
}
