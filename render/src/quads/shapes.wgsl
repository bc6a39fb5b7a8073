// How much of a pixel each shape covers.

// Thickness and fade are fractions of the radius. Both edges soften inwards from the outline
// and outwards from the thickness, over the fade or one pixel, whichever is wider.
fn ring_coverage(place: vec2f, dx: vec2f, dy: vec2f, thickness: f32, fade: f32) -> f32 {
    let offset = place * 2.0 - 1.0;
    let radius = length(offset);
    let outwards = offset / max(radius, 1e-6);
    let pixel = 2.0 * length(vec2f(dot(outwards, dx), dot(outwards, dy)));
    let soft = max(max(fade, pixel), 1e-6);
    let depth = 1.0 - radius;
    return smoothstep(0.0, 1.0, depth / soft) * (1.0 - smoothstep(0.0, 1.0, (depth - thickness) / soft));
}

// Moves a corner out by about a pixel, to make room for the soft edge.
fn rectangle_place(quad: Quad, place: vec2f) -> vec2f {
    let pixel = abs(project(quad, place).w) / view.pixels_per_unit;
    let sides = max(vec2f(length(quad.x_axis), length(quad.y_axis)), vec2f(1e-12));
    return place + (place * 2.0 - 1.0) * pixel / sides;
}

// The share of a pixel that is more than `inset` inside the unit square.
fn box_coverage(place: vec2f, pixel: vec2f, inset: vec2f) -> f32 {
    let share = saturate((min(place + pixel / 2.0, 1.0 - inset) - max(place - pixel / 2.0, inset)) / pixel);
    return share.x * share.y;
}

fn rectangle_coverage(place: vec2f, dx: vec2f, dy: vec2f, outline: vec2f) -> f32 {
    let pixel = max(sqrt(dx * dx + dy * dy), vec2f(1e-6));
    return box_coverage(place, pixel, vec2f(0.0)) - box_coverage(place, pixel, outline);
}

// For an upright box of `size` pixels.
fn rounded_coverage(place: vec2f, size: vec2f, radius_and_border: vec2f) -> f32 {
    let radius = min(radius_and_border.x, min(size.x, size.y) / 2.0);
    let beyond = (abs(place - 0.5) - 0.5) * size + radius;
    let depth = radius - length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0);
    let border = radius_and_border.y;
    return saturate(depth + 0.5) - select(0.0, saturate(depth - border + 0.5), border > 0.0);
}

// Cuts a line in clip space down to where `inside`, a linear measure at its two ends, is positive.
fn cut_line(ends: mat2x4f, inside: vec2f) -> mat2x4f {
    if all(inside >= vec2f(0.0)) {
        return ends;
    } else if all(inside < vec2f(0.0)) {
        return mat2x4f();
    }
    let crossing = mix(ends[0], ends[1], inside.x / (inside.x - inside.y));
    return mat2x4f(select(ends[0], crossing, inside.x < 0.0), select(ends[1], crossing, inside.y < 0.0));
}

// Lays a quad round the line on the screen. The fragment gets its length and its ends' radii.
fn line_corner(quad: Quad, corner: Corner, is_overlay: bool) -> Corner {
    var out = corner;
    var ends = view.clip_from_world * mat2x4f(vec4f(quad.center, 1.0), vec4f(quad.center + quad.x_axis, 1.0));
    // The near plane comes first, since what is behind the eye has no place on the screen.
    ends = cut_line(ends, vec4f(0.0, 0.0, -1.0, 1.0) * ends);
    let w = vec2f(ends[0].w, ends[1].w);
    if any(w <= vec2f(0.0)) {
        return out;
    }
    let half = view.size / 2.0;
    let start = ends[0].xy / w.x * half;
    let span = ends[1].xy / w.y * half - start;
    let pixels = length(span);
    let along = select(vec2f(1.0, 0.0), span / pixels, pixels > 1e-6);
    let radii = (quad.first * view.pixels_per_unit / w + quad.second) / 2.0;
    let reach = max(radii.x, radii.y) + 1.0;

    out.place = vec2f(corner.place.x * pixels, 0.0) + (corner.place * 2.0 - 1.0) * reach;
    out.parameters = radii;
    out.details.x = bitcast<u32>(pixels);
    let position = start + along * out.place.x + vec2f(-along.y, along.x) * out.place.y;
    let depths = vec2f(ends[0].z, ends[1].z) / w;
    let depth = select(depths.x, depths.y, corner.place.x > 0.5);
    out.clip = vec4f(position / half, select(min(depth, 1.0), 1.0, is_overlay), 1.0);
    return out;
}

fn line_coverage(place: vec2f, pixels: f32, radii: vec2f) -> f32 {
    let nearest = clamp(place.x, 0.0, pixels);
    let radius = mix(radii.x, radii.y, nearest / max(pixels, 1e-6));
    // A line thinner than a pixel grows faint, and never breaks up.
    return clamp(radius + 0.5 - distance(place, vec2f(nearest, 0.0)), 0.0, min(2.0 * radius, 1.0));
}
