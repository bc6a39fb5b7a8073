// The per-instance data of sprites and shapes, which must match `instance.rs`.

// Shape      param_a, param_b
// IMAGE      The tiling or, with nine-slice borders, the quad's size in texels
// CIRCLE     Thickness and fade
// RECTANGLE  The outline's width, as a fraction of each side
// LINE       Width in world units, and extra width in pixels. It runs from `center` along `x_axis`
// GLYPH      The outline's width in texels, and 1 if the outline is hollow
// ROUNDED    The corner radius and the border width, in pixels. A border of 0 fills the box
struct Quad {
    center: vec3f,
    color: u32,
    x_axis: vec3f,
    param_a: f32,
    y_axis: vec3f,
    param_b: f32,
    // X, Y: the region's corner and size, as 16-bit numbers.
    // Z: left and right borders, in 12 bits each, then the style.
    // W: top and bottom borders, then the render layer.
    packed_data: vec4u,
}

@group(0) @binding(1) var<storage> sprites: array<Quad>;
@group(0) @binding(2) var<storage> circles: array<Quad>;
@group(0) @binding(3) var<storage> source_quads: array<Quad>;

// An entry's top byte is a texture slot, or one of these two reserved values.
const UNTEXTURED = 254u;
const FROM_CIRCLES = 255u;
// Marks an entry whose instance is in `source_quads`.
const FROM_SOURCE = 0x800000u;

const SHAPE_MASK = 15u;
const CIRCLE = 1u;
const RECTANGLE = 2u;
const LINE = 3u;
const GLYPH = 4u;
const ROUNDED = 5u;
const ADDITIVE = 16u;
const OVERLAY = 32u;
// The quad's axes are in screen space, so that it faces the camera.
const BILLBOARD = 128u;
