// Shades with the point and spot lights that `assign.wgsl` assigned to a surface's cluster, in
// order of index.

@group(2) @binding(3) var<storage> cluster_bits: array<u32>;

fn light_all_local(surface: Surface, to_eye: vec3f) -> vec3f {
    let grid = lighting.grid;
    let grid_position = grid.grid_from_world * vec4f(surface.position, 1.0);
    let uv = grid_position.xy / select(1.0, grid_position.z, grid.perspective == 1.0) * 0.5 + 0.5;
    let tiles = vec2f(grid.size.xy);
    let tile = vec2u(clamp(uv * tiles, vec2f(0.0), tiles - 1.0));
    let start = cluster_start(grid, tile, cluster_slice(grid, grid_position.z));

    var sum = vec3f(0.0);
    for (var i = 0u; i < grid.summary_words; i++) {
        var summary = cluster_bits[start + i];
        var word = 0u;
        var bits = 0u;
        // Each iteration shades exactly one light, so that neighbouring pixels diverge less.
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
