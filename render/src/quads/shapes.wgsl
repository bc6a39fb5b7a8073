// How much of a pixel each shape covers.

// The coverage of a disc or ring. Thickness and fade are fractions of the radius. Both the outer
// and the inner edge soften towards the centre, over the fade or one pixel, whichever is wider.
fn ring_coverage(uv: vec2f, dx: vec2f, dy: vec2f, thickness: f32, fade: f32) -> f32 {
    let offset = uv * 2.0 - 1.0;
    let radius = length(offset);
    let outwards = offset / max(radius, 1e-6);
    let pixel = 2.0 * length(vec2f(dot(outwards, dx), dot(outwards, dy)));
    let softness = max(max(fade, pixel), 1e-6);
    let depth = 1.0 - radius;
    return smoothstep(0.0, 1.0, depth / softness) * (1.0 - smoothstep(0.0, 1.0, (depth - thickness) / softness));
}

// Moves a corner out by about a pixel, to make room for the antialiased edge.
fn expand_rectangle_uv(quad: Quad, uv: vec2f) -> vec2f {
    let pixel = abs(project(quad, uv).w) / view.pixels_per_unit;
    let sides = max(vec2f(length(quad.x_axis), length(quad.y_axis)), vec2f(1e-12));
    return uv + (uv * 2.0 - 1.0) * pixel / sides;
}

// The fraction of a pixel that is more than `inset` inside the unit square.
fn box_coverage(uv: vec2f, pixel: vec2f, inset: vec2f) -> f32 {
    let overlap = saturate((min(uv + pixel / 2.0, 1.0 - inset) - max(uv - pixel / 2.0, inset)) / pixel);
    return overlap.x * overlap.y;
}

fn rectangle_coverage(uv: vec2f, dx: vec2f, dy: vec2f, outline: vec2f) -> f32 {
    let pixel = max(sqrt(dx * dx + dy * dy), vec2f(1e-6));
    return box_coverage(uv, pixel, vec2f(0.0)) - box_coverage(uv, pixel, outline);
}

// The coverage of a screen-aligned rounded box of `size` pixels.
fn rounded_coverage(uv: vec2f, size: vec2f, radius_and_border: vec2f) -> f32 {
    let radius = min(radius_and_border.x, min(size.x, size.y) / 2.0);
    let beyond = (abs(uv - 0.5) - 0.5) * size + radius;
    let depth = radius - length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0);
    let border = radius_and_border.y;
    return saturate(depth + 0.5) - select(0.0, saturate(depth - border + 0.5), border > 0.0);
}

// Clips a line in clip space against a plane. `inside` is the signed distance of each end from that
// plane.
fn clip_line(ends: mat2x4f, inside: vec2f) -> mat2x4f {
    if all(inside >= vec2f(0.0)) {
        return ends;
    } else if all(inside < vec2f(0.0)) {
        return mat2x4f();
    }
    let crossing = mix(ends[0], ends[1], inside.x / (inside.x - inside.y));
    return mat2x4f(select(ends[0], crossing, inside.x < 0.0), select(ends[1], crossing, inside.y < 0.0));
}

// Expands a line to a quad on the screen. The fragment shader gets the line's length and the radius
// at each end.
fn line_vertex(quad: Quad, base: VertexOutput, is_overlay: bool) -> VertexOutput {
    var out = base;
    var ends = view.clip_from_world * mat2x4f(vec4f(quad.center, 1.0), vec4f(quad.center + quad.x_axis, 1.0));
    // Clip against the near plane first, since a point behind the camera has no screen position.
    ends = clip_line(ends, vec4f(0.0, 0.0, -1.0, 1.0) * ends);
    let w = vec2f(ends[0].w, ends[1].w);
    if any(w <= vec2f(0.0)) {
        return out;
    }
    let half = view.size / 2.0;
    let start = ends[0].xy / w.x * half;
    let span = ends[1].xy / w.y * half - start;
    let pixels = length(span);
    let along = select(vec2f(1.0, 0.0), span / pixels, pixels > 1e-6);
    let radii = (quad.param_a * view.pixels_per_unit / w + quad.param_b) / 2.0;
    let extent = max(radii.x, radii.y) + 1.0;

    out.uv = vec2f(base.uv.x * pixels, 0.0) + (base.uv * 2.0 - 1.0) * extent;
    out.parameters = radii;
    out.packed_data.x = bitcast<u32>(pixels);
    let position = start + along * out.uv.x + vec2f(-along.y, along.x) * out.uv.y;
    let depths = vec2f(ends[0].z, ends[1].z) / w;
    let depth = select(depths.x, depths.y, base.uv.x > 0.5);
    out.clip = vec4f(position / half, select(min(depth, 1.0), 1.0, is_overlay), 1.0);
    return out;
}

fn line_coverage(uv: vec2f, pixels: f32, radii: vec2f) -> f32 {
    let nearest = clamp(uv.x, 0.0, pixels);
    let radius = mix(radii.x, radii.y, nearest / max(pixels, 1e-6));
    // A line thinner than a pixel fades, rather than breaking up.
    return clamp(radius + 0.5 - distance(uv, vec2f(nearest, 0.0)), 0.0, min(2.0 * radius, 1.0));
}
