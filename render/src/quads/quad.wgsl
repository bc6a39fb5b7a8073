// The general shader, which draws every kind of sprite and shape in any view.

struct VertexOutput {
    // The position is invariant, since one pipeline tests for exactly the depth that another wrote.
    @builtin(position) @invariant clip: vec4f,
    // From (0, 0) at the bottom left to (1, 1). For a line, it is in pixels along and across the
    // line.
    @location(0) uv: vec2f,
    // Premultiplied.
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) parameters: vec2f,
    @location(3) @interpolate(flat) packed_data: vec4u,
    // The `DrawEntry` of `batches.rs`: the instance with its texture slot, then the texture's
    // sampling.
    @location(4) @interpolate(flat) entry: vec2u,
}

fn quad_style(packed_data: vec4u) -> u32 {
    return packed_data.z >> 24u;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) entry: vec2u) -> VertexOutput {
    let instance = entry.x & (FROM_SOURCE - 1u);
    var quad: Quad;
    if entry.x >> 24u == FROM_CIRCLES {
        quad = circles[instance];
    } else if (entry.x & FROM_SOURCE) != 0u {
        quad = source_quads[instance];
    } else {
        quad = sprites[instance];
    }
    let style = quad_style(quad.packed_data);
    let color = unpack_color(quad.color);
    var out = VertexOutput(
        CLIPPED_POSITION,
        vec2f(f32(index & 1u), f32(index >> 1u)),
        vec4f(color.rgb * color.a, color.a),
        vec2f(quad.param_a, quad.param_b),
        quad.packed_data,
        entry,
    );
    if !is_layer_visible(quad.packed_data.w >> 24u) {
        return out;
    }
    if (style & SHAPE_MASK) == LINE {
        return line_vertex(quad, out, (style & OVERLAY) != 0u);
    }
    if (style & BILLBOARD) != 0u {
        let rows = transpose(view.clip_from_world);
        let screen = mat2x3f(normalize(rows[0].xyz), normalize(rows[1].xyz));
        quad.x_axis = screen * quad.x_axis.xy;
        quad.y_axis = screen * quad.y_axis.xy;
    }
    if (style & SHAPE_MASK) == RECTANGLE {
        out.uv = expand_rectangle_uv(quad, out.uv);
    }
    out.clip = project(quad, out.uv);
    return out;
}

fn project(quad: Quad, uv: vec2f) -> vec4f {
    let world = quad.center + quad.x_axis * (uv.x - 0.5) + quad.y_axis * (uv.y - 0.5);
    return view.clip_from_world * vec4f(world, 1.0);
}

fn shade(in: VertexOutput) -> vec4f {
    // Take the derivatives first: they are undefined once neighbouring pixels have branched
    // differently.
    let dx = dpdx(in.uv);
    let dy = dpdy(in.uv);
    let shape = quad_style(in.packed_data) & SHAPE_MASK;
    if shape == GLYPH {
        return in.color * glyph_coverage(in, dx, dy);
    } else if in.entry.x >> 24u < UNTEXTURED {
        return in.color * sample_texel(in, texel_lookup(in, dx, dy));
    } else if shape == CIRCLE {
        return in.color * ring_coverage(in.uv, dx, dy, in.parameters.x, in.parameters.y);
    } else if shape == RECTANGLE {
        return in.color * rectangle_coverage(in.uv, dx, dy, in.parameters);
    } else if shape == ROUNDED {
        return in.color * rounded_coverage(in.uv, 1.0 / abs(dx + dy), in.parameters);
    } else if shape == LINE {
        return in.color * line_coverage(in.uv, bitcast<f32>(in.packed_data.x), in.parameters);
    }
    return in.color;
}

fn has_flag(in: VertexOutput, flag: u32) -> bool {
    return (quad_style(in.packed_data) & flag) != 0u;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    let color = shade(in);
    // A premultiplied colour with zero alpha is additive, so both blend modes can share a draw
    // call.
    return vec4f(color.rgb, select(color.a, 0.0, has_flag(in, ADDITIVE)));
}

@fragment
fn depth_prepass(in: VertexOutput) -> @location(0) vec4f {
    // Glyphs overlap in one plane, so they would Z-fight if they wrote depth.
    if shade(in).a < 0.999 || has_flag(in, ADDITIVE) || (quad_style(in.packed_data) & SHAPE_MASK) == GLYPH {
        discard;
    }
    return vec4f();
}

// Returns the id that `pick.rs` reads.
@fragment
fn pick(in: VertexOutput) -> @location(0) u32 {
    if shade(in).a < 0.1 || has_flag(in, OVERLAY) {
        discard;
    }
    return in.entry.x + 1u;
}
