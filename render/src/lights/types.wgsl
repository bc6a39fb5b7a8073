// The types and functions that both shading and light assignment use.

struct Light {
    position: vec3f,
    // One over the range squared.
    falloff: f32,
    // In candela, or lux.
    color: vec3f,
    // The light's index among those with shadows, or -1.
    shadow: i32,
    // Points opposite to the way that the light shines. A spot light's angular falloff is
    // `saturate(dot(axis, to_light) + cone)`, squared.
    axis: vec3f,
    cone: f32,
}

// Divides a view into screen tiles, and each tile into slices by depth.
struct ClusterGrid {
    // Gives clip-space X and Y, and a depth. In perspective, that depth is clip-space W.
    grid_from_world: mat4x4f,
    world_from_grid: mat4x4f,
    size: vec3u,
    // 1 for perspective, and 0 for orthographic.
    perspective: f32,
    // The scale and offset that turn the depth (in perspective, its logarithm) into a slice.
    slicing: vec2f,
    // Each cluster has `words` words. The first `summary_words` have a bit for each later word that
    // is not zero, and the later words have a bit for each light.
    summary_words: u32,
    words: u32,
}

struct Lighting {
    sky: vec3f,
    // Point and spot lights come first, then directional ones.
    local_count: u32,
    ground: vec3f,
    count: u32,
    grid: ClusterGrid,
}

fn cluster_slice(grid: ClusterGrid, depth: f32) -> u32 {
    let linear_or_log = select(depth, log2(max(depth, 1e-20)), grid.perspective == 1.0);
    return u32(clamp(linear_or_log * grid.slicing.x + grid.slicing.y, 0.0, f32(grid.size.z - 1u)));
}

fn cluster_start(grid: ClusterGrid, tile: vec2u, slice: u32) -> u32 {
    return ((slice * grid.size.y + tile.y) * grid.size.x + tile.x) * grid.words;
}
