// Tile layers. `pipeline.rs` appends `IS_GRID`, the image bindings and `sample_image`. Lengths are
// in cells, with Y down, so that neighbouring tiles' corners have exactly the same coordinates.

struct Layer {
    world_from_cells: mat4x4f,
    // Premultiplied.
    color: vec4f,
    // A cell's width over its height.
    aspect: f32,
    side: f32,
    shape: u32,
    pick_id: u32,
}

const ISOMETRIC = 1u;
const STAGGERED = 2u;
const HEXAGONAL = 4u;
const SHIFTS_COLUMNS = 8u;
const SHIFTS_EVEN = 16u;

struct Tile {
    // The tile's rectangle in its image, in texels.
    low: vec2f,
    high: vec2f,
    span: vec2f,
    offset: vec2f,
    // For an auto-tile, the id of each quarter's tile, clockwise from the top left. The top bits
    // hold the quarter turns and `TURNED`.
    quarters: vec4u,
    image_size: vec2f,
    coarsest_level: f32,
    image: u32,
    flags: u32,
    color_key: u32,
}

const NEAREST = 1u;
const CRISP = 2u;
const KEYED = 4u;
const UNTEXTURED = 8u;
const TURNED = 0x40000000u;

// The bits of a cell's value.
const TILE_ID_MASK = 0x0fffffffu;
const FLIP_X = 0x80000000u;
const FLIP_Y = 0x40000000u;
const FLIP_DIAGONAL = 0x20000000u;
const FLIP_HEXAGONAL = 0x10000000u;

const CHUNK_SIDE = 32u;
const SLOTS = 16u;

@group(0) @binding(1) var<uniform> layer: Layer;
@group(0) @binding(2) var<storage> cells: array<u32>;
@group(0) @binding(3) var<storage> tiles: array<Tile>;

struct VertexOutput {
    @builtin(position) @invariant clip: vec4f,
    // The position within the chunk for a grid, and otherwise within the tile.
    @location(0) local: vec2f,
    // X is the chunk's slot for a grid, and otherwise the cell's value. Y is the group of images
    // that is bound.
    @location(1) @interpolate(flat) source: vec2u,
    @location(2) @interpolate(flat) extent: vec4i,
}

fn has_flag(bits: u32, flag: u32) -> bool {
    return (bits & flag) != 0u;
}

fn cell_value(slot: u32, cell: vec2i) -> u32 {
    return cells[(slot * CHUNK_SIDE + u32(cell.y)) * CHUNK_SIDE + u32(cell.x)];
}

fn project(at: vec2f) -> vec4f {
    return view.clip_from_world * (layer.world_from_cells * vec4f(at, 0.0, 1.0));
}

// The top left of the rectangle around a cell.
fn cell_corner(cell: vec2i) -> vec2f {
    if has_flag(layer.shape, ISOMETRIC) {
        return vec2f(vec2i(cell.x - cell.y - 1, cell.x + cell.y)) / 2.0;
    } else if !has_flag(layer.shape, STAGGERED) {
        return vec2f(cell);
    }
    let swaps = has_flag(layer.shape, SHIFTS_COLUMNS);
    let as_rows = select(cell, cell.yx, swaps);
    let is_shifted = ((as_rows.y & 1) == 0) == has_flag(layer.shape, SHIFTS_EVEN);
    let at = vec2f(as_rows) * vec2f(1.0, (1.0 + layer.side) / 2.0) + vec2f(select(0.0, 0.5, is_shifted), 0.0);
    return select(at, at.yx, swaps);
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) origin: vec2i,
    @location(1) slot: u32,
    @location(2) extent: vec4i,
) -> VertexOutput {
    let corner = vec2f(vec2u(0x32u, 0x2cu) >> vec2u(index % 6u) & vec2u(1u));
    let group = index / (6u * CHUNK_SIDE);
    if IS_GRID {
        let local = vec2f(extent.xy) + corner * vec2f(extent.zw - extent.xy + 1);
        return VertexOutput(project(vec2f(origin) + local), local, vec2u(slot, group), extent);
    }
    var out = VertexOutput(CLIPPED_POSITION, corner, vec2u(0u, group), extent);
    let step = i32(index / 6u % CHUNK_SIDE);
    if step >= extent.z {
        return out;
    }
    let cell = vec2i(extent.x + step * extent.w, extent.y);
    var value = cell_value(slot, cell);
    let tile = tiles[value & TILE_ID_MASK];
    if tile.span.x == 0.0 {
        return out;
    }
    var offset_in_cell = (corner - vec2f(0.0, 1.0)) * tile.span;
    let stretch = vec2f(layer.aspect, 1.0);
    if !has_flag(layer.shape, HEXAGONAL) {
        if has_flag(value, FLIP_DIAGONAL) {
            offset_in_cell = (corner - vec2f(0.0, 1.0)) * (tile.span * stretch).yx / stretch;
        }
    } else if has_flag(value, FLIP_DIAGONAL | FLIP_HEXAGONAL) {
        let angle = radians(select(0.0, 60.0, has_flag(value, FLIP_DIAGONAL)) + select(0.0, 120.0, has_flag(value, FLIP_HEXAGONAL)));
        let rotation = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
        offset_in_cell = rotation * ((corner - 0.5) * tile.span * stretch) / stretch + tile.span * vec2f(0.5, -0.5);
        value &= ~FLIP_DIAGONAL;
    }
    out.source.x = value;
    out.clip = project(cell_corner(origin + cell) + (offset_in_cell + vec2f(tile.offset.x, 1.0 - tile.offset.y)));
    return out;
}

// A point in a tile, from 0 to 1, and its screen-space derivatives.
struct TileUv {
    at: vec2f,
    dx: vec2f,
    dy: vec2f,
}

// A pixel's centre often lies exactly on a border. This small offset puts all such pixels on the
// same side.
fn nudged(uv: TileUv) -> vec2f {
    return uv.at + uv.dx * 0.02 + uv.dy * 0.013;
}

fn flipped(uv: TileUv, mirrors: vec2<bool>, swaps: bool) -> TileUv {
    let direction = select(vec2f(1.0), vec2f(-1.0), mirrors);
    let out = TileUv(select(uv.at, 1.0 - uv.at, mirrors), uv.dx * direction, uv.dy * direction);
    if swaps {
        return TileUv(out.at.yx, out.dx.yx, out.dy.yx);
    }
    return out;
}

// Samples a tile's image. Filtering never reads outside the tile, at any mip level.
fn sample_tile(tile: Tile, uv: TileUv) -> vec4f {
    let size = tile.high - tile.low;
    let slot = tile.image % SLOTS;
    let nearest = tile.low + clamp(floor(nudged(uv) * size), vec2f(0.0), size - 1.0) + 0.5;
    let rate = max(length(uv.dx * size), length(uv.dy * size)) * 0.99;
    let is_sharp = has_flag(tile.flags, NEAREST) || (has_flag(tile.flags, CRISP) && rate <= 1.0);
    // Isometric and hexagonal tiles meet along edges in their alpha. Filtering the alpha would let
    // the background show through the seams.
    let keeps_edges = has_flag(layer.shape, ISOMETRIC | STAGGERED);
    var sharp = vec4f(1.0);
    if is_sharp || keeps_edges {
        sharp = sample_image(slot, nearest / tile.image_size, 0.0);
    }
    if is_sharp {
        let is_key = has_flag(tile.flags, KEYED) && distance(sqrt(sharp.rgb), sqrt(unpack_color(tile.color_key).rgb)) < 0.002;
        return select(sharp, vec4f(), is_key);
    }

    let level = min(log2(max(rate, 1.0)), tile.coarsest_level);
    let whole = vec2u(tile.image_size);
    let shrink = vec2u(1u << u32(ceil(level)));
    let mip_texel = tile.image_size / vec2f(max(whole / shrink, vec2u(1u)));
    let inset = select(vec2f(1.5), vec2f(0.5), whole % shrink == vec2u(0u));
    let lowest = (ceil(tile.low / mip_texel - 1e-3) + inset) * mip_texel;
    let highest = (floor(tile.high / mip_texel + 1e-3) - inset) * mip_texel;
    let at = min(max(tile.low + uv.at * size, lowest), highest);
    let color = sample_image(slot, at / tile.image_size, level);
    if keeps_edges {
        return select(color * (sharp.a / max(color.a, 1e-3)), sharp, color.a < 0.1);
    }
    return color;
}

fn tile_color(in: VertexOutput) -> vec4f {
    var uv = TileUv(in.local, dpdx(in.local), dpdy(in.local));
    var value = in.source.x;
    if IS_GRID {
        let cell = clamp(vec2i(floor(nudged(uv))), in.extent.xy, in.extent.zw);
        value = cell_value(in.source.x, cell);
        uv.at -= vec2f(cell);
    }
    uv = flipped(uv, vec2(has_flag(value, FLIP_X), has_flag(value, FLIP_Y)), has_flag(value, FLIP_DIAGONAL));

    var tile_id = value & TILE_ID_MASK;
    let quarters = tiles[tile_id].quarters;
    if any(quarters != vec4u()) {
        let is_far = nudged(uv) >= vec2f(0.5);
        let pair = select(quarters.xy, quarters.wz, is_far.y);
        let quarter = select(pair.x, pair.y, is_far.x);
        tile_id = quarter & TILE_ID_MASK;
        if has_flag(quarter, TURNED) {
            let turns = quarter >> 28u & 3u;
            uv = TileUv(uv.at * 2.0 - vec2f(is_far), uv.dx * 2.0, uv.dy * 2.0);
            uv = flipped(uv, vec2(turns == 1u || turns == 2u, turns >= 2u), has_flag(turns, 1u));
        }
    }
    let tile = tiles[tile_id];
    if tile.span.x == 0.0 || tile.image / SLOTS != in.source.y {
        return vec4f();
    } else if has_flag(tile.flags, UNTEXTURED) {
        return layer.color;
    }
    return layer.color * sample_tile(tile, uv);
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    return tile_color(in);
}

@fragment
fn depth_prepass(in: VertexOutput) -> @location(0) vec4f {
    if tile_color(in).a < 0.999 {
        discard;
    }
    return vec4f();
}

@fragment
fn pick(in: VertexOutput) -> @location(0) u32 {
    if tile_color(in).a < 0.1 {
        discard;
    }
    return layer.pick_id;
}
