// Instanced meshes. `pipeline.rs` supplies the constants, `paint`, `displace` and `lit`.

struct Instance {
    origin: vec3f,
    color: u32,
    x_axis: vec3f,
    receives_shadows: u32,
    y_axis: vec3f,
    z_axis: vec3f,
}

@group(0) @binding(1) var<storage> instances: array<Instance>;

struct VertexInput {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    // The slot in the low 23 bits, and the instance set above them.
    @location(5) instance_id: u32,
}

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    // The top bit is set if the instance receives shadows.
    @location(5) @interpolate(flat) instance_id: u32,
}

var<private> receives_shadows: bool;

@vertex
fn vertex(in: VertexInput) -> VertexOutput {
    let instance = instances[in.instance_id & 0x7fffffu];
    let m = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
    // Unlike the inverse transpose, the cofactor matrix exists at zero scale. Mirroring flips its
    // normals.
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let out = displace(Vertex(
        instance.origin + m * in.position,
        safe_normalize(cofactors * in.normal.xyz) * MIRROR_SIGN,
        in.uvs.xy,
        in.color * unpack_color(instance.color),
        instance.origin,
    ));
    return VertexOutput(
        view.clip_from_world * vec4f(out.position, 1.0),
        out.position,
        out.normal,
        vec4f(m * in.tangent.xyz, in.tangent.w * MIRROR_SIGN),
        vec4f(out.uv, in.uvs.zw),
        out.color,
        in.instance_id | instance.receives_shadows << 31u,
    );
}

// The pixel's colour, with straight alpha.
fn color_at(in: VertexOutput, is_front: bool) -> vec4f {
    receives_shadows = in.instance_id >> 31u == 1u;
    // `in.clip` would be wrong when picking, which draws to a target of one pixel.
    let clip = view.clip_from_world * vec4f(in.position, 1.0);
    let pixel = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
    let base = Fragment(in.position, safe_normalize(in.normal), in.uvs.xy, in.color, direction_to_eye(in.position), pixel);
    let color = paint(apply_material(base, in.tangent, in.uvs, select(-1.0, 1.0, is_front)));
    if IS_MASKED && color.a < material.cutoff {
        discard;
    }
    // Clamp the colour, so that it fits in a half float.
    return vec4f(clamp(color.rgb, vec3f(0.0), vec3f(6e4)), select(1.0, saturate(color.a), IS_BLENDED));
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = color_at(in, is_front);
    return vec4f(color.rgb * color.a, color.a);
}

@fragment
fn alpha_test(in: VertexOutput, @builtin(front_facing) is_front: bool) {
    _ = color_at(in, is_front);
}

// Returns the id that `pick.rs` reads.
@fragment
fn pick(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) u32 {
    if color_at(in, is_front).a < 0.1 {
        discard;
    }
    return (253u << 24u | (in.instance_id & 0xffffffu)) + 1u;
}
