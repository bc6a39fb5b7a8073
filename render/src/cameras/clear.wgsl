// Clears a viewport with one triangle that covers it.

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return view.background;
}

// Writes depth only. The triangle lies on the far plane.
@fragment
fn clear_depth() {}
