// What shading and clustering share.

struct Light {
    position: vec3f,
    // One over the range squared.
    falloff: f32,
    // In candela, or lux.
    color: vec3f,
    // Which of the shadowed lights it is, or -1.
    shadow: i32,
    // Against the way that it shines. A cone lets `dot(axis, toward_light) + cone` through.
    axis: vec3f,
    cone: f32,
}

// Divides a view into tiles, and those into slices by depth.
struct ClusterGrid {
    // To clip space's X and Y, and a depth that in perspective is its W.
    grid_from_world: mat4x4f,
    world_from_grid: mat4x4f,
    size: vec3u,
    // 1, or 0 if orthographic.
    perspective: f32,
    // Scales and offsets the depth, or in perspective its logarithm, to give the slice.
    slicing: vec2f,
    // A cluster has a bit for each light, after a summary with a bit for each word of those.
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
    let spaced = select(depth, log2(max(depth, 1e-20)), grid.perspective == 1.0);
    return u32(clamp(spaced * grid.slicing.x + grid.slicing.y, 0.0, f32(grid.size.z - 1u)));
}

fn cluster_start(grid: ClusterGrid, tile: vec2u, slice: u32) -> u32 {
    return ((slice * grid.size.y + tile.y) * grid.size.x + tile.x) * grid.words;
}
