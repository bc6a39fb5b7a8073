// Assigns lights to clusters, with one thread for each pair of a light and a screen tile. Every
// cluster has a bit for every light, so there is no list that could overflow.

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

    // Treat the tile as a thick ray: at any depth, the whole tile is within `thickness` of the ray.
    let half_tile = 1.0 / vec2f(grid.size.xy);
    let center = (vec2f(tile) * 2.0 + 1.0) * half_tile - 1.0;
    let origin = (to_world * vec4f(center * (1.0 - grid.perspective), 0.0, 1.0)).xyz;
    let direction = (to_world * vec4f(center * grid.perspective, 1.0, 0.0)).xyz;
    let half_right = to_world[0].xyz * half_tile.x;
    let half_up = to_world[1].xyz * half_tile.y;
    let depth = transpose(grid.grid_from_world)[2];
    let max_depth = dot(depth, vec4f(position, 1.0)) + range * length(depth.xyz);
    let depth_scale = select(1.0, max(max_depth, 0.0), grid.perspective == 1.0);
    let thickness = max(length(half_right + half_up), length(half_right - half_up)) * depth_scale;

    // The light can reach the tile only where the ray is inside its sphere, grown by that
    // thickness.
    let radius = (range + thickness) * 1.001;
    let closest = dot(position - origin, direction) / dot(direction, direction);
    let offset = origin + direction * closest - position;
    let discriminant = radius * radius - dot(offset, offset);
    if discriminant < 0.0 || depth_scale == 0.0 {
        return;
    }
    let half_chord = sqrt(discriminant / dot(direction, direction));
    let last = cluster_slice(grid, closest + half_chord);
    let word = index / 32u;
    for (var slice = cluster_slice(grid, closest - half_chord); slice <= last; slice++) {
        let start = cluster_start(grid, tile, slice);
        atomicOr(&cluster_bits[start + word / 32u], 1u << (word % 32u));
        atomicOr(&cluster_bits[start + grid.summary_words + word], 1u << (index % 32u));
    }
}
