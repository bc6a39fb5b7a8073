// The types that a user's shader sees, besides the functions `lit` and `time`. Vectors are in world
// space, and colours are linear, with straight alpha.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    // The entity's position.
    origin: vec3f,
}

struct Fragment {
    position: vec3f,
    // The unit normal of the visible side, after any normal map.
    normal: vec3f,
    uv: vec2f,
    // The product of every colour and the texture.
    color: vec4f,
    to_eye: vec3f,
    // In pixels from the viewport's top left.
    pixel: vec2f,
}
