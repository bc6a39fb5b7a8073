// Tile layers. pipeline.rs appends IS_GRID, the images and `sample_image`.
// Lengths are in cells, with Y down, so that neighbours' corners are the very same numbers.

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

struct Look {
    // Its texels.
    low: vec2f,
    high: vec2f,
    span: vec2f,
    offset: vec2f,
    // Clockwise from the top left: another look's number, with turns and TURNED above it.
    quarters: vec4u,
    image_size: vec2f,
    coarsest_level: f32,
    image: u32,
    flags: u32,
    key: u32,
}

const NEAREST = 1u;
const CRISP = 2u;
const KEYED = 4u;
const PLAIN = 8u;
const TURNED = 0x40000000u;

// A cell's word.
const NUMBER = 0x0fffffffu;
const FLIP_X = 0x80000000u;
const FLIP_Y = 0x40000000u;
const FLIP_DIAGONAL = 0x20000000u;
const FLIP_HEXAGONAL = 0x10000000u;

const SIDE = 32u;
const SLOTS = 16u;

@group(0) @binding(1) var<uniform> layer: Layer;
@group(0) @binding(2) var<storage> cells: array<u32>;
@group(0) @binding(3) var<storage> looks: array<Look>;

struct Corner {
    @builtin(position) @invariant clip: vec4f,
    // Within the chunk for a grid, and otherwise within the tile.
    @location(0) place: vec2f,
    // The chunk's slot for a grid, and otherwise the cell's word; then the group of images.
    @location(1) @interpolate(flat) source: vec2u,
    @location(2) @interpolate(flat) part: vec4i,
}

fn has(bits: u32, flag: u32) -> bool {
    return (bits & flag) != 0u;
}

fn word_at(slot: u32, cell: vec2i) -> u32 {
    return cells[(slot * SIDE + u32(cell.y)) * SIDE + u32(cell.x)];
}

fn project(at: vec2f) -> vec4f {
    return view.clip_from_world * (layer.world_from_cells * vec4f(at, 0.0, 1.0));
}

// The top left of the rectangle around a cell.
fn cell_corner(cell: vec2i) -> vec2f {
    if has(layer.shape, ISOMETRIC) {
        return vec2f(vec2i(cell.x - cell.y - 1, cell.x + cell.y)) / 2.0;
    } else if !has(layer.shape, STAGGERED) {
        return vec2f(cell);
    }
    let swaps = has(layer.shape, SHIFTS_COLUMNS);
    let as_rows = select(cell, cell.yx, swaps);
    let is_shifted = ((as_rows.y & 1) == 0) == has(layer.shape, SHIFTS_EVEN);
    let at = vec2f(as_rows) * vec2f(1.0, (1.0 + layer.side) / 2.0) + vec2f(select(0.0, 0.5, is_shifted), 0.0);
    return select(at, at.yx, swaps);
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) origin: vec2i,
    @location(1) slot: u32,
    @location(2) part: vec4i,
) -> Corner {
    let corner = vec2f(vec2u(0x32u, 0x2cu) >> vec2u(index % 6u) & vec2u(1u));
    let group = index / (6u * SIDE);
    if IS_GRID {
        let place = vec2f(part.xy) + corner * vec2f(part.zw - part.xy + 1);
        return Corner(project(vec2f(origin) + place), place, vec2u(slot, group), part);
    }
    var out = Corner(NOWHERE, corner, vec2u(0u, group), part);
    let step = i32(index / 6u % SIDE);
    if step >= part.z {
        return out;
    }
    let cell = vec2i(part.x + step * part.w, part.y);
    var word = word_at(slot, cell);
    let look = looks[word & NUMBER];
    if look.span.x == 0.0 {
        return out;
    }
    var reach = (corner - vec2f(0.0, 1.0)) * look.span;
    let stretch = vec2f(layer.aspect, 1.0);
    if !has(layer.shape, HEXAGONAL) {
        if has(word, FLIP_DIAGONAL) {
            reach = (corner - vec2f(0.0, 1.0)) * (look.span * stretch).yx / stretch;
        }
    } else if has(word, FLIP_DIAGONAL | FLIP_HEXAGONAL) {
        let angle = radians(select(0.0, 60.0, has(word, FLIP_DIAGONAL)) + select(0.0, 120.0, has(word, FLIP_HEXAGONAL)));
        let turn = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
        reach = turn * ((corner - 0.5) * look.span * stretch) / stretch + look.span * vec2f(0.5, -0.5);
        word &= ~FLIP_DIAGONAL;
    }
    out.source.x = word;
    out.clip = project(cell_corner(origin + cell) + (reach + vec2f(look.offset.x, 1.0 - look.offset.y)));
    return out;
}

// A point of a tile, from 0 to 1, and how far it moves for a pixel to the right and a pixel down.
struct Spot {
    at: vec2f,
    dx: vec2f,
    dy: vec2f,
}

// A pixel's centre often lies just on a border. Nudged, all such pixels take the same side.
fn nudged(spot: Spot) -> vec2f {
    return spot.at + spot.dx * 0.02 + spot.dy * 0.013;
}

fn flipped(spot: Spot, mirrors: vec2<bool>, swaps: bool) -> Spot {
    let way = select(vec2f(1.0), vec2f(-1.0), mirrors);
    let out = Spot(select(spot.at, 1.0 - spot.at, mirrors), spot.dx * way, spot.dy * way);
    if swaps {
        return Spot(out.at.yx, out.dx.yx, out.dy.yx);
    }
    return out;
}

// Filtering never reaches outside the tile, at any mip level.
fn texel(look: Look, spot: Spot) -> vec4f {
    let size = look.high - look.low;
    let slot = look.image % SLOTS;
    let nearest = look.low + clamp(floor(nudged(spot) * size), vec2f(0.0), size - 1.0) + 0.5;
    let rate = max(length(spot.dx * size), length(spot.dy * size)) * 0.99;
    let is_sharp = has(look.flags, NEAREST) || (has(look.flags, CRISP) && rate <= 1.0);
    // Diamonds and hexagons meet along their alpha. Filtered, it would let the background through.
    let keeps_edges = has(layer.shape, ISOMETRIC | STAGGERED);
    var sharp = vec4f(1.0);
    if is_sharp || keeps_edges {
        sharp = sample_image(slot, nearest / look.image_size, 0.0);
    }
    if is_sharp {
        let is_key = has(look.flags, KEYED) && distance(sqrt(sharp.rgb), sqrt(unpack_color(look.key).rgb)) < 0.002;
        return select(sharp, vec4f(), is_key);
    }

    let level = min(log2(max(rate, 1.0)), look.coarsest_level);
    let whole = vec2u(look.image_size);
    let shrink = vec2u(1u << u32(ceil(level)));
    let mip_texel = look.image_size / vec2f(max(whole / shrink, vec2u(1u)));
    let inset = select(vec2f(1.5), vec2f(0.5), whole % shrink == vec2u(0u));
    let lowest = (ceil(look.low / mip_texel - 1e-3) + inset) * mip_texel;
    let highest = (floor(look.high / mip_texel + 1e-3) - inset) * mip_texel;
    let at = min(max(look.low + spot.at * size, lowest), highest);
    let color = sample_image(slot, at / look.image_size, level);
    if keeps_edges {
        return select(color * (sharp.a / max(color.a, 1e-3)), sharp, color.a < 0.1);
    }
    return color;
}

fn tile_color(in: Corner) -> vec4f {
    var spot = Spot(in.place, dpdx(in.place), dpdy(in.place));
    var word = in.source.x;
    if IS_GRID {
        let cell = clamp(vec2i(floor(nudged(spot))), in.part.xy, in.part.zw);
        word = word_at(in.source.x, cell);
        spot.at -= vec2f(cell);
    }
    spot = flipped(spot, vec2(has(word, FLIP_X), has(word, FLIP_Y)), has(word, FLIP_DIAGONAL));

    var number = word & NUMBER;
    let quarters = looks[number].quarters;
    if any(quarters != vec4u()) {
        let is_far = nudged(spot) >= vec2f(0.5);
        let pair = select(quarters.xy, quarters.wz, is_far.y);
        let quarter = select(pair.x, pair.y, is_far.x);
        number = quarter & NUMBER;
        if has(quarter, TURNED) {
            let turns = quarter >> 28u & 3u;
            spot = Spot(spot.at * 2.0 - vec2f(is_far), spot.dx * 2.0, spot.dy * 2.0);
            spot = flipped(spot, vec2(turns == 1u || turns == 2u, turns >= 2u), has(turns, 1u));
        }
    }
    let look = looks[number];
    if look.span.x == 0.0 || look.image / SLOTS != in.source.y {
        return vec4f();
    } else if has(look.flags, PLAIN) {
        return layer.color;
    }
    return layer.color * texel(look, spot);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return tile_color(in);
}

@fragment
fn opaque_depth(in: Corner) -> @location(0) vec4f {
    if tile_color(in).a < 0.999 {
        discard;
    }
    return vec4f();
}

@fragment
fn pick(in: Corner) -> @location(0) u32 {
    if tile_color(in).a < 0.1 {
        discard;
    }
    return layer.pick_id;
}
