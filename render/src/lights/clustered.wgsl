// Visits the point and spot lights that `assign.wgsl` marked in a surface's cluster, in order.

@group(2) @binding(3) var<storage> cluster_bits: array<u32>;

fn light_all_local(surface: Surface, to_eye: vec3f) -> vec3f {
    let grid = lighting.grid;
    let place = grid.grid_from_world * vec4f(surface.position, 1.0);
    let across = place.xy / select(1.0, place.z, grid.perspective == 1.0) * 0.5 + 0.5;
    let tiles = vec2f(grid.size.xy);
    let tile = vec2u(clamp(across * tiles, vec2f(0.0), tiles - 1.0));
    let start = cluster_start(grid, tile, cluster_slice(grid, place.z));

    var sum = vec3f(0.0);
    for (var i = 0u; i < grid.summary_words; i++) {
        var summary = cluster_bits[start + i];
        var word = 0u;
        var bits = 0u;
        // One turn for each light, so that neighbouring pixels keep in step.
        while (summary | bits) != 0u {
            if bits == 0u {
                word = i * 32u + firstTrailingBit(summary);
                summary &= summary - 1u;
                bits = cluster_bits[start + grid.summary_words + word];
            }
            sum += light_local(surface, to_eye, word * 32u + firstTrailingBit(bits));
            bits &= bits - 1u;
        }
    }
    return sum;
}
