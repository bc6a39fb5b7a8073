// Sprites with a material: lit, normal-mapped, or painted by a user's shader.
// material.rs supplies the constants, `paint`, `displace` and `lit`.

@group(0) @binding(4) var repeating: sampler;
@group(0) @binding(5) var clamping: sampler;
@group(0) @binding(6) var sprite_texture: texture_2d<f32>;

struct Corner {
    // Invariant, since one pipeline tests for the very depth that another wrote.
    @builtin(position) @invariant clip: vec4f,
    @location(0) place: vec2f,
    @location(1) position: vec3f,
    @location(2) color: vec4f,
    @location(3) normal: vec3f,
    @location(4) @interpolate(flat) tangent: vec4f,
    @location(5) @interpolate(flat) parameters: vec2f,
    @location(6) @interpolate(flat) details: vec4u,
    @location(7) @interpolate(flat) entry: vec2u,
}

var<private> receives_shadows: bool = true;

fn sample_slot(slot: u32, linear: sampler, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(sprite_texture, linear, uv, level);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) entry: vec2u) -> Corner {
    let quad = sprites[entry.x & (IN_RUN - 1u)];
    let place = vec2f(f32(index & 1u), f32(index >> 1u));
    // A sprite has two fronts. However it is flipped, a map's red and green follow its picture.
    let either = unit(cross(quad.x_axis, quad.y_axis));
    let normal = select(either, -either, dot(either, toward_eye(quad.center)) < 0.0);
    let right = quad.x_axis * sign(quad.first);
    let handedness = sign(dot(cross(normal, right), quad.y_axis * quad.second));
    let out = displace(Vertex(
        quad.center + quad.x_axis * (place.x - 0.5) + quad.y_axis * (place.y - 0.5),
        normal,
        vec2f(place.x, 1.0 - place.y),
        unpack_color(quad.color),
        quad.center,
    ));
    return Corner(
        select(NOWHERE, view.clip_from_world * vec4f(out.position, 1.0), shows_layer(quad.details.w >> 24u)),
        vec2f(out.uv.x, 1.0 - out.uv.y),
        out.position,
        out.color,
        out.normal,
        vec4f(right, handedness),
        vec2f(quad.first, quad.second),
        quad.details,
        entry,
    );
}

// With straight alpha.
fn color_at(in: Corner) -> vec4f {
    let lookup = look_up(in, dpdx(in.place), dpdy(in.place));
    var color = in.color;
    if in.entry.x >> 24u < PLAIN {
        let texel = sample_texel(in, lookup);
        color *= vec4f(texel.rgb / max(texel.a, 1e-6), texel.a);
    }
    let uv = lookup.at / unpack_sampling(in.entry.y).size;
    // Not `in.clip`, since picking draws to a target of one pixel.
    let clip = view.clip_from_world * vec4f(in.position, 1.0);
    let pixel = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
    let bare = Fragment(in.position, unit(in.normal), uv, color, toward_eye(in.position), pixel);
    color = paint(apply_material(bare, in.tangent, uv.xyxy, 1.0));
    let alpha = select(saturate(color.a), step(material.cutoff, color.a), IS_MASKED);
    // More would be infinite in a half float.
    return vec4f(clamp(color.rgb, vec3f(0.0), vec3f(6e4)), alpha);
}

fn is_additive(in: Corner) -> bool {
    return (in.details.z >> 24u & ADDITIVE) != 0u;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let color = color_at(in);
    return vec4f(color.rgb * color.a, select(color.a, 0.0, is_additive(in)));
}

@fragment
fn opaque_depth(in: Corner) -> @location(0) vec4f {
    if color_at(in).a < 0.999 || is_additive(in) {
        discard;
    }
    return vec4f();
}

@fragment
fn pick(in: Corner) -> @location(0) u32 {
    if color_at(in).a < 0.1 {
        discard;
    }
    return in.entry.x + 1u;
}
