// What the GPU holds for each sprite and shape, as in instance.rs.

// Shape      first, second
// IMAGE      Tiling; or with borders, the quad's size in texels
// CIRCLE     Thickness and fade
// RECTANGLE  The outline's width, as a fraction of each side
// LINE       Width in world units, and more in pixels. It runs from `center`, along `x_axis`
// GLYPH      How many texels an outline reaches, and 1 if it leaves the letter itself clear
// ROUNDED    In pixels, the corners' radius, and the border's width or 0 to fill it
struct Quad {
    center: vec3f,
    color: u32,
    x_axis: vec3f,
    first: f32,
    y_axis: vec3f,
    second: f32,
    // X, Y: the region's corner and size, in 16 bits a number.
    // Z: left and right borders, in 12 bits each, then the style.
    // W: top and bottom borders, then the render layer.
    details: vec4u,
}

@group(0) @binding(1) var<storage> sprites: array<Quad>;
@group(0) @binding(2) var<storage> circles: array<Quad>;
@group(0) @binding(3) var<storage> runs: array<Quad>;

// A paint below these is a texture slot.
const PLAIN = 254u;
const IN_CIRCLES = 255u;
const IN_RUN = 0x800000u;

const SHAPE = 15u;
const CIRCLE = 1u;
const RECTANGLE = 2u;
const LINE = 3u;
const GLYPH = 4u;
const ROUNDED = 5u;
const ADDITIVE = 16u;
const OVERLAY = 32u;
// Its axes are along the screen's.
const BILLBOARD = 128u;
