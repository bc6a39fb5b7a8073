//! What the GPU holds for each sprite and shape.

use bytemuck::{Pod, Zeroable};
use filbert_animation::SheetFrame;
use filbert_particles::ParticleEmitter;
use filbert_scene::{Blend, Circle, Color, NineSlice, Rectangle, Region, RenderLayer, Sprite};
use glam::{Affine3A, Vec2, Vec3, Vec3A};

use crate::color;
use crate::instances::Drawable;
use crate::materials::MaterialRef;
use crate::textures::TextureRef;

/// Styles, as in `quad.wgsl`: one shape, and any flags.
const IMAGE: u32 = 0;
const CIRCLE: u32 = 1;
const RECTANGLE: u32 = 2;
const LINE: u32 = 3;
const GLYPH: u32 = 4;
const ROUNDED: u32 = 5;
const ADDITIVE: u32 = 16;
const OVERLAY: u32 = 32;
const BILLBOARD: u32 = 128;

/// The `Quad` of `quad.wgsl`, which says what each shape keeps where. It fills one cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    center: Vec3,
    color: u32,
    x_axis: Vec3,
    first: f32,
    y_axis: Vec3,
    second: f32,
    region: [u16; 4],
    sides_and_style: u32,
    ends_and_layer: u32,
}

impl Quad {
    #[inline]
    fn new(square: &Affine3A, color: Color, parameters: Vec2, style: u32) -> Self {
        Self {
            center: square.translation.into(),
            color: color::pack(color),
            x_axis: levelled(square.matrix3.x_axis).into(),
            first: parameters.x,
            y_axis: levelled(square.matrix3.y_axis).into(),
            second: parameters.y,
            region: [0; 4],
            sides_and_style: style << 24,
            ends_and_layer: 0,
        }
    }

    #[inline]
    pub fn sprite(sprite: &Sprite, transform: &Affine3A) -> Self {
        let NineSlice { left, right, top, bottom, texels_per_unit } = sprite.nine_slice;
        let style = if sprite.blend == Blend::Additive { IMAGE | ADDITIVE } else { IMAGE };
        let mut quad = Self::new(&sprite.square(transform), sprite.color, sprite.tiling, style);
        let Region { x, y, width, height } = sprite.region;
        quad.region = [x, y, width, height];
        if left | right | top | bottom != 0 {
            let pair = |a: u16, b: u16| u32::from(a.min(4095)) | u32::from(b.min(4095)) << 12;
            quad.sides_and_style |= pair(left, right);
            quad.ends_and_layer |= pair(top, bottom);
            // Bounded so that the shader's sums stay finite.
            let texels = size_of_square(transform) * texels_per_unit;
            (quad.first, quad.second) = (texels.x.clamp(1e-6, 1e9), texels.y.clamp(1e-6, 1e9));
        }
        quad
    }

    #[inline]
    pub fn circle(circle: &Circle, transform: &Affine3A) -> Self {
        Self::new(transform, circle.color, Vec2::new(circle.thickness, circle.fade), CIRCLE)
    }

    pub fn rectangle(rectangle: &Rectangle, transform: &Affine3A) -> Self {
        let outline = match rectangle.outline {
            ..=0.0 => Vec2::ONE,
            width => width / size_of_square(transform),
        };
        Self::new(transform, rectangle.color, outline, RECTANGLE)
    }

    pub fn rounded(square: &Affine3A, color: Color, radius: f32, border: f32) -> Self {
        Self::new(square, color, Vec2::new(radius.max(0.0), border), ROUNDED)
    }

    /// A line that is `width` world units wide.
    pub fn line(from: Vec3, to: Vec3, width: f32, color: Color) -> Self {
        let span = Affine3A::from_cols((to - from).into(), Vec3A::ZERO, Vec3A::ZERO, from.into());
        Self::new(&span, color, Vec2::new(width.max(0.0), 0.0), LINE)
    }

    /// A line that is one pixel wide at any distance.
    pub fn hairline(from: Vec3, to: Vec3, color: Color) -> Self {
        Self { second: 1.0, ..Self::line(from, to, 0.0, color) }
    }

    /// A hairline that nothing hides.
    pub fn debug_line(from: Vec3, to: Vec3, color: Color) -> Self {
        Self { sides_and_style: (LINE | OVERLAY) << 24, ..Self::hairline(from, to, color) }
    }

    pub fn glyph(square: &Affine3A, color: Color, region: Region, outline: Vec2) -> Self {
        Self::new(&Affine3A::ZERO, color, outline, GLYPH).placed(square, color, region)
    }

    /// What an emitter's particles share. Each is then [`placed`](Self::placed).
    pub fn particle(emitter: &ParticleEmitter) -> Self {
        let (shape, parameters) = match emitter.texture.id() {
            Some(_) => (IMAGE, Vec2::ONE),
            None => (CIRCLE, Vec2::new(1.0, 0.5)),
        };
        let blend = if emitter.blend == Blend::Additive { ADDITIVE } else { 0 };
        let facing = if emitter.three_d { BILLBOARD } else { 0 };
        Self::new(&Affine3A::ZERO, Color::WHITE, parameters, shape | blend | facing)
    }

    /// A quad in this one's style. It is empty if the square is not finite.
    #[inline]
    pub fn placed(&self, square: &Affine3A, color: Color, region: Region) -> Self {
        let Region { x, y, width, height } = region;
        let Self { center, color, x_axis, y_axis, .. } = Self::new(square, color, Vec2::ZERO, 0);
        let placed = Self { center, color, x_axis, y_axis, region: [x, y, width, height], ..*self };
        if (center + x_axis + y_axis).is_finite() { placed } else { Self::zeroed() }
    }

    #[inline]
    pub fn on_layer(self, layer: RenderLayer) -> Self {
        Self { ends_and_layer: self.ends_and_layer | u32::from(layer.index) << 24, ..self }
    }

    pub fn is_finite(&self) -> bool {
        let parameters = Vec3::new(self.first, self.second, 0.0);
        [self.center, self.x_axis, self.y_axis, parameters].iter().all(|v| v.is_finite())
    }

    /// Whether it lies in the plane at this Z.
    pub fn lies_at(&self, z: f32) -> bool {
        self.center.z == z && self.x_axis.z == 0.0 && self.y_axis.z == 0.0
    }
}

fn size_of_square(transform: &Affine3A) -> Vec2 {
    Vec2::new(transform.matrix3.x_axis.length(), transform.matrix3.y_axis.length())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct QuadGroup {
    pub texture: TextureRef,
    pub sorting_layer: i16,
    /// Whether it lies parallel to the XY plane.
    pub is_flat: bool,
    pub detail: Detail,
}

/// How much a shader must do for a quad.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Detail {
    /// A sprite that shows its texture once.
    Whole,
    /// The same for a part of the texture.
    Region,
    General,
    /// A sprite with a material.
    Material(MaterialRef),
}

impl QuadGroup {
    #[inline]
    pub(super) fn new(transform: &Affine3A, texture: TextureRef, sorting_layer: i16) -> Self {
        let axes = [transform.matrix3.x_axis, transform.matrix3.y_axis];
        let is_flat = axes.iter().all(|&axis| levelled(axis).z == 0.0);
        Self { texture, sorting_layer, is_flat, detail: Detail::General }
    }
}

/// Drops the rounding error in Z that is left by a half turn about Y, a usual way to face left.
#[inline]
fn levelled(axis: Vec3A) -> Vec3A {
    let is_level = axis.z == 0.0 || axis.z.abs() <= 1e-5 * (axis.x.abs() + axis.y.abs());
    if is_level { axis.with_z(0.0) } else { axis }
}

impl Drawable for Sprite {
    const NAME: &'static str = "sprites";
    type Instance = Quad;
    type Group = QuadGroup;

    #[inline]
    fn instance(&self, transform: &Affine3A, layer: RenderLayer) -> Quad {
        Quad::sprite(self, transform).on_layer(layer)
    }

    fn with_material(group: QuadGroup, material: MaterialRef) -> QuadGroup {
        let detail = material.id().map_or(group.detail, |_| Detail::Material(material));
        QuadGroup { detail, ..group }
    }

    #[inline]
    fn in_frame(&self, transform: &Affine3A, frame: &SheetFrame) -> Option<(Self, Affine3A)> {
        Some(frame.apply_to(self, transform))
    }

    #[inline]
    fn group(&self, transform: &Affine3A) -> Option<QuadGroup> {
        let is_finite = self.tiling.is_finite()
            & self.pivot.is_finite()
            & self.nine_slice.texels_per_unit.is_finite();
        let NineSlice { left, right, top, bottom, .. } = self.nine_slice;
        let detail = match (left | right | top | bottom != 0) | (self.tiling != Vec2::ONE) {
            true => Detail::General,
            false if self.region.width != 0 => Detail::Region,
            false => Detail::Whole,
        };
        let group = QuadGroup::new(transform, self.texture, self.sorting_layer);
        (self.visible && is_finite).then_some(QuadGroup { detail, ..group })
    }
}

impl Drawable for Circle {
    const NAME: &'static str = "circles";
    type Instance = Quad;
    type Group = QuadGroup;

    #[inline]
    fn instance(&self, transform: &Affine3A, layer: RenderLayer) -> Quad {
        Quad::circle(self, transform).on_layer(layer)
    }

    #[inline]
    fn group(&self, transform: &Affine3A) -> Option<QuadGroup> {
        (self.visible && self.thickness.is_finite() && self.fade.is_finite())
            .then(|| QuadGroup::new(transform, TextureRef::NONE, self.sorting_layer))
    }
}
