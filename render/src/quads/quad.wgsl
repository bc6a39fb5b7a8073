// Every kind of sprite and shape, in any view.

struct Corner {
    // Invariant, since one pipeline tests for the very depth that another wrote.
    @builtin(position) @invariant clip: vec4f,
    // From (0, 0) at the bottom left to (1, 1). For a line, pixels along and across it.
    @location(0) place: vec2f,
    // Premultiplied.
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) parameters: vec2f,
    @location(3) @interpolate(flat) details: vec4u,
    // The instance with its paint, and the texture's sampling.
    @location(4) @interpolate(flat) entry: vec2u,
}

fn style_in(details: vec4u) -> u32 {
    return details.z >> 24u;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) entry: vec2u) -> Corner {
    let instance = entry.x & (IN_RUN - 1u);
    var quad: Quad;
    if entry.x >> 24u == IN_CIRCLES {
        quad = circles[instance];
    } else if (entry.x & IN_RUN) != 0u {
        quad = runs[instance];
    } else {
        quad = sprites[instance];
    }
    let style = style_in(quad.details);
    let color = unpack_color(quad.color);
    var out = Corner(
        NOWHERE,
        vec2f(f32(index & 1u), f32(index >> 1u)),
        vec4f(color.rgb * color.a, color.a),
        vec2f(quad.first, quad.second),
        quad.details,
        entry,
    );
    if !shows_layer(quad.details.w >> 24u) {
        return out;
    }
    if (style & SHAPE) == LINE {
        return line_corner(quad, out, (style & OVERLAY) != 0u);
    }
    if (style & BILLBOARD) != 0u {
        let rows = transpose(view.clip_from_world);
        let screen = mat2x3f(normalize(rows[0].xyz), normalize(rows[1].xyz));
        quad.x_axis = screen * quad.x_axis.xy;
        quad.y_axis = screen * quad.y_axis.xy;
    }
    if (style & SHAPE) == RECTANGLE {
        out.place = rectangle_place(quad, out.place);
    }
    out.clip = project(quad, out.place);
    return out;
}

fn project(quad: Quad, place: vec2f) -> vec4f {
    let world = quad.center + quad.x_axis * (place.x - 0.5) + quad.y_axis * (place.y - 0.5);
    return view.clip_from_world * vec4f(world, 1.0);
}

fn shade(in: Corner) -> vec4f {
    // Derivatives are defined only before neighbouring pixels take different branches.
    let dx = dpdx(in.place);
    let dy = dpdy(in.place);
    let shape = style_in(in.details) & SHAPE;
    if shape == GLYPH {
        return in.color * glyph_coverage(in, dx, dy);
    } else if in.entry.x >> 24u < PLAIN {
        return in.color * sample_texel(in, look_up(in, dx, dy));
    } else if shape == CIRCLE {
        return in.color * ring_coverage(in.place, dx, dy, in.parameters.x, in.parameters.y);
    } else if shape == RECTANGLE {
        return in.color * rectangle_coverage(in.place, dx, dy, in.parameters);
    } else if shape == ROUNDED {
        return in.color * rounded_coverage(in.place, 1.0 / abs(dx + dy), in.parameters);
    } else if shape == LINE {
        return in.color * line_coverage(in.place, bitcast<f32>(in.details.x), in.parameters);
    }
    return in.color;
}

fn has_flag(in: Corner, flag: u32) -> bool {
    return (style_in(in.details) & flag) != 0u;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let color = shade(in);
    // Premultiplied light with no alpha only adds, so both blends share a draw call.
    return vec4f(color.rgb, select(color.a, 0.0, has_flag(in, ADDITIVE)));
}

@fragment
fn opaque_depth(in: Corner) -> @location(0) vec4f {
    // Glyphs overlap in one plane, where they would fight over depth.
    if shade(in).a < 0.999 || has_flag(in, ADDITIVE) || (style_in(in.details) & SHAPE) == GLYPH {
        discard;
    }
    return vec4f();
}

// The id that `pick.rs` reads.
@fragment
fn pick(in: Corner) -> @location(0) u32 {
    if shade(in).a < 0.1 || has_flag(in, OVERLAY) {
        discard;
    }
    return in.entry.x + 1u;
}
