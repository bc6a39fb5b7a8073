// Marks each light in the clusters that it may reach, with one thread for a light and a tile.
// Every light has a bit in every cluster, so there is no list to overflow.

@group(0) @binding(0) var<uniform> lighting: Lighting;
@group(0) @binding(1) var<storage> lights: array<Light>;
@group(0) @binding(2) var<storage, read_write> cluster_bits: array<atomic<u32>>;

@compute @workgroup_size(64)
fn assign(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    let tile = id.yz;
    if index >= lighting.local_count {
        return;
    }
    let grid = lighting.grid;
    let to_world = grid.world_from_grid;
    let position = lights[index].position;
    let range = inverseSqrt(lights[index].falloff);

    // The tile is a thick ray: at any depth, all of it is within `thickness` of its middle.
    let half_tile = 1.0 / vec2f(grid.size.xy);
    let middle = (vec2f(tile) * 2.0 + 1.0) * half_tile - 1.0;
    let origin = (to_world * vec4f(middle * (1.0 - grid.perspective), 0.0, 1.0)).xyz;
    let step = (to_world * vec4f(middle * grid.perspective, 1.0, 0.0)).xyz;
    let across = to_world[0].xyz * half_tile.x;
    let up = to_world[1].xyz * half_tile.y;
    let depth = transpose(grid.grid_from_world)[2];
    let deepest = dot(depth, vec4f(position, 1.0)) + range * length(depth.xyz);
    let widening = select(1.0, max(deepest, 0.0), grid.perspective == 1.0);
    let thickness = max(length(across + up), length(across - up)) * widening;

    // So the light can reach it only where the ray is inside a sphere that much larger.
    let radius = (range + thickness) * 1.001;
    let closest = dot(position - origin, step) / dot(step, step);
    let miss = origin + step * closest - position;
    let inside = radius * radius - dot(miss, miss);
    if inside < 0.0 || widening == 0.0 {
        return;
    }
    let half_chord = sqrt(inside / dot(step, step));
    let last = cluster_slice(grid, closest + half_chord);
    let word = index / 32u;
    for (var slice = cluster_slice(grid, closest - half_chord); slice <= last; slice++) {
        let start = cluster_start(grid, tile, slice);
        atomicOr(&cluster_bits[start + word / 32u], 1u << (word % 32u));
        atomicOr(&cluster_bits[start + grid.summary_words + word], 1u << (index % 32u));
    }
}
