// Sprites with no tiling or borders, seen without foreshortening. Their mip level and window are
// the same at every pixel, so the corners work them out. The pictures are those of quad.wgsl.
// Each value passed to the pixels costs time, so HAS_REGIONS and HAS_NEAREST leave out unused ones.

struct Corner {
    @builtin(position) clip: vec4f,
    // In texels with HAS_NEAREST, or else in fractions of the texture.
    @location(0) at: vec2f,
    // Premultiplied.
    @location(1) @interpolate(flat) color: vec4f,
    // The least and greatest `at` that may be read.
    @location(2) @interpolate(flat) window: vec4f,
    @location(3) @interpolate(flat) texel_size: vec2f,
    // Negative for the nearest texel.
    @location(4) @interpolate(flat) level: f32,
    @location(5) @interpolate(flat) paint: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) entry: vec2u) -> Corner {
    let quad = sprites[entry.x & (IN_RUN - 1u)];
    let place = vec2f(f32(index & 1u), f32(index >> 1u));
    let world = quad.center + quad.x_axis * (place.x - 0.5) + quad.y_axis * (place.y - 0.5);
    let clip = view.clip_from_world * vec4f(world, 1.0);

    let sampling = unpack_sampling(entry.y);
    let shown = shown_texels(quad.details, sampling);
    let pixels = view.size * (0.5 / clip.w);
    let across = (view.clip_from_world * vec4f(quad.x_axis, 0.0)).xy * pixels;
    let up = (view.clip_from_world * vec4f(quad.y_axis, 0.0)).xy * pixels;
    let rate = (shown.zw - shown.xy) / max(abs(across.x * up.y - across.y * up.x), 1e-12);
    let level = mip_level(sampling, vec2f(up.y, across.y) * rate, vec2f(up.x, across.x) * rate);
    var window = Window(shown.xy, shown.zw, level);
    if HAS_REGIONS && is_region(quad.details) {
        window = clean_window(sampling, shown.xy, shown.zw, level);
    }
    let unit = select(1.0 / sampling.size, vec2f(1.0), HAS_NEAREST);

    let color = unpack_color(quad.color);
    let is_additive = (quad.details.z >> 24u & ADDITIVE) != 0u;
    return Corner(
        select(NOWHERE, clip, shows_layer(quad.details.w >> 24u)),
        mix(shown.xw, shown.zy, place) * unit,
        vec4f(color.rgb * color.a, select(color.a, 0.0, is_additive)),
        vec4f(window.first, window.last) * unit.xyxy,
        1.0 / sampling.size,
        select(window.level, -1.0, sampling.is_nearest),
        entry.x >> 24u,
    );
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    if in.paint == PLAIN {
        return in.color;
    }
    var at = in.at;
    var level = in.level;
    if HAS_REGIONS {
        at = min(max(at, in.window.xy), in.window.zw);
    }
    if HAS_NEAREST {
        at = select(at, floor(at) + 0.5, level < 0.0) * in.texel_size;
        level = max(level, 0.0);
    }
    return in.color * sample_slot(in.paint, clamping, at, level);
}
