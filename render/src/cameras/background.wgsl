// Fills the viewport with the camera's background, using one triangle.

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return view.background;
}

// The triangle is on the far plane.
@fragment
fn erase_depth() {}
