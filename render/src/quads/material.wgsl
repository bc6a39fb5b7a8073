// Sprites with a material, which may be lit, normal-mapped or painted by a user's shader.
// `material.rs` supplies the constants, `paint`, `displace` and `lit`.

@group(0) @binding(4) var repeat_sampler: sampler;
@group(0) @binding(5) var clamp_sampler: sampler;
@group(0) @binding(6) var sprite_texture: texture_2d<f32>;

struct VertexOutput {
    // The position is invariant, since one pipeline tests for exactly the depth that another wrote.
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) position: vec3f,
    @location(2) color: vec4f,
    @location(3) normal: vec3f,
    @location(4) @interpolate(flat) tangent: vec4f,
    @location(5) @interpolate(flat) parameters: vec2f,
    @location(6) @interpolate(flat) packed_data: vec4u,
    @location(7) @interpolate(flat) entry: vec2u,
}

var<private> receives_shadows: bool = true;

fn sample_slot(slot: u32, linear: sampler, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(sprite_texture, linear, uv, level);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) entry: vec2u) -> VertexOutput {
    let quad = sprites[entry.x & (FROM_SOURCE - 1u)];
    let uv = vec2f(f32(index & 1u), f32(index >> 1u));
    // A sprite's normal always faces the camera. However the sprite is flipped, a normal map's red
    // and green follow its image.
    let plane_normal = safe_normalize(cross(quad.x_axis, quad.y_axis));
    let normal = select(plane_normal, -plane_normal, dot(plane_normal, direction_to_eye(quad.center)) < 0.0);
    let right = quad.x_axis * sign(quad.param_a);
    let handedness = sign(dot(cross(normal, right), quad.y_axis * quad.param_b));
    let out = displace(Vertex(
        quad.center + quad.x_axis * (uv.x - 0.5) + quad.y_axis * (uv.y - 0.5),
        normal,
        vec2f(uv.x, 1.0 - uv.y),
        unpack_color(quad.color),
        quad.center,
    ));
    return VertexOutput(
        select(CLIPPED_POSITION, view.clip_from_world * vec4f(out.position, 1.0), is_layer_visible(quad.packed_data.w >> 24u)),
        vec2f(out.uv.x, 1.0 - out.uv.y),
        out.position,
        out.color,
        out.normal,
        vec4f(right, handedness),
        vec2f(quad.param_a, quad.param_b),
        quad.packed_data,
        entry,
    );
}

// The pixel's colour, with straight alpha.
fn color_at(in: VertexOutput) -> vec4f {
    let lookup = texel_lookup(in, dpdx(in.uv), dpdy(in.uv));
    var color = in.color;
    if in.entry.x >> 24u < UNTEXTURED {
        let texel = sample_texel(in, lookup);
        color *= vec4f(texel.rgb / max(texel.a, 1e-6), texel.a);
    }
    let texture_uv = lookup.at / unpack_sampling(in.entry.y).size;
    // `in.clip` would be wrong when picking, which draws to a target of one pixel.
    let clip = view.clip_from_world * vec4f(in.position, 1.0);
    let pixel = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
    let base = Fragment(in.position, safe_normalize(in.normal), texture_uv, color, direction_to_eye(in.position), pixel);
    color = paint(apply_material(base, in.tangent, texture_uv.xyxy, 1.0));
    let alpha = select(saturate(color.a), step(material.cutoff, color.a), IS_MASKED);
    // Clamp the colour, so that it fits in a half float.
    return vec4f(clamp(color.rgb, vec3f(0.0), vec3f(6e4)), alpha);
}

fn is_additive(in: VertexOutput) -> bool {
    return (in.packed_data.z >> 24u & ADDITIVE) != 0u;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    let color = color_at(in);
    return vec4f(color.rgb * color.a, select(color.a, 0.0, is_additive(in)));
}

@fragment
fn depth_prepass(in: VertexOutput) -> @location(0) vec4f {
    if color_at(in).a < 0.999 || is_additive(in) {
        discard;
    }
    return vec4f();
}

@fragment
fn pick(in: VertexOutput) -> @location(0) u32 {
    if color_at(in).a < 0.1 {
        discard;
    }
    return in.entry.x + 1u;
}
