//! The per-instance data of sprites and shapes.

use bytemuck::{Pod, Zeroable};
use filbert_animation::SheetFrame;
use filbert_particles::ParticleEmitter;
use filbert_scene::{Blend, Circle, Color, NineSlice, Rectangle, Region, RenderLayer, Sprite};
use glam::{Affine3A, Vec2, Vec3, Vec3A};

use crate::color;
use crate::instances::Drawable;
use crate::materials::MaterialRef;
use crate::textures::TextureRef;

/// A quad's style is one shape and any flags, as in `instance.wgsl`.
const IMAGE: u32 = 0;
const CIRCLE: u32 = 1;
const RECTANGLE: u32 = 2;
const LINE: u32 = 3;
const GLYPH: u32 = 4;
const ROUNDED: u32 = 5;
const ADDITIVE: u32 = 16;
const OVERLAY: u32 = 32;
const BILLBOARD: u32 = 128;

/// The `Quad` of `instance.wgsl`, which lists what the parameters mean for each shape. It fills one
/// cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    center: Vec3,
    color: u32,
    x_axis: Vec3,
    param_a: f32,
    y_axis: Vec3,
    param_b: f32,
    region: [u16; 4],
    x_borders_and_style: u32,
    y_borders_and_layer: u32,
}

impl Quad {
    #[inline]
    fn new(square: &Affine3A, color: Color, parameters: Vec2, style: u32) -> Self {
        Self {
            center: square.translation.into(),
            color: color::pack(color),
            x_axis: snap_to_xy_plane(square.matrix3.x_axis).into(),
            param_a: parameters.x,
            y_axis: snap_to_xy_plane(square.matrix3.y_axis).into(),
            param_b: parameters.y,
            region: [0; 4],
            x_borders_and_style: style << 24,
            y_borders_and_layer: 0,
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
            quad.x_borders_and_style |= pair(left, right);
            quad.y_borders_and_layer |= pair(top, bottom);
            // The size is clamped so that the shader's arithmetic stays finite.
            let texels = square_size(transform) * texels_per_unit;
            (quad.param_a, quad.param_b) = (texels.x.clamp(1e-6, 1e9), texels.y.clamp(1e-6, 1e9));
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
            width => width / square_size(transform),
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
        Self { param_b: 1.0, ..Self::line(from, to, 0.0, color) }
    }

    /// A hairline that is drawn over everything, whatever its depth.
    pub fn debug_line(from: Vec3, to: Vec3, color: Color) -> Self {
        Self { x_borders_and_style: (LINE | OVERLAY) << 24, ..Self::hairline(from, to, color) }
    }

    pub fn glyph(square: &Affine3A, color: Color, region: Region, outline: Vec2) -> Self {
        Self::new(&Affine3A::ZERO, color, outline, GLYPH).with_transform(square, color, region)
    }

    /// The template for an emitter's particles. Each is made from it by
    /// [`with_transform`](Self::with_transform).
    pub fn particle(emitter: &ParticleEmitter) -> Self {
        let (shape, parameters) = match emitter.texture.id() {
            Some(_) => (IMAGE, Vec2::ONE),
            None => (CIRCLE, Vec2::new(1.0, 0.5)),
        };
        let blend = if emitter.blend == Blend::Additive { ADDITIVE } else { 0 };
        let facing = if emitter.three_d { BILLBOARD } else { 0 };
        Self::new(&Affine3A::ZERO, Color::WHITE, parameters, shape | blend | facing)
    }

    /// Copies this quad's style and parameters, with a new transform, colour and region. The result
    /// draws nothing if `square` is not finite.
    #[inline]
    pub fn with_transform(&self, square: &Affine3A, color: Color, region: Region) -> Self {
        let Region { x, y, width, height } = region;
        let Self { center, color, x_axis, y_axis, .. } = Self::new(square, color, Vec2::ZERO, 0);
        let quad = Self { center, color, x_axis, y_axis, region: [x, y, width, height], ..*self };
        if (center + x_axis + y_axis).is_finite() { quad } else { Self::zeroed() }
    }

    #[inline]
    pub fn on_layer(self, layer: RenderLayer) -> Self {
        Self {
            y_borders_and_layer: self.y_borders_and_layer | u32::from(layer.index) << 24,
            ..self
        }
    }

    pub fn is_finite(&self) -> bool {
        let parameters = Vec3::new(self.param_a, self.param_b, 0.0);
        [self.center, self.x_axis, self.y_axis, parameters].iter().all(|v| v.is_finite())
    }

    /// Whether it lies in the plane at this Z.
    pub fn is_in_plane(&self, z: f32) -> bool {
        self.center.z == z && self.x_axis.z == 0.0 && self.y_axis.z == 0.0
    }
}

fn square_size(transform: &Affine3A) -> Vec2 {
    Vec2::new(transform.matrix3.x_axis.length(), transform.matrix3.y_axis.length())
}

/// The properties of a quad that sorting and batching need.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct QuadGroup {
    pub texture: TextureRef,
    pub sorting_layer: i16,
    /// Whether it lies parallel to the XY plane.
    pub is_flat: bool,
    pub kind: QuadKind,
}

/// Which shader features a quad needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum QuadKind {
    /// A sprite that shows its whole texture once, with no tiling or borders.
    Whole,
    /// A sprite that shows a region of its texture once, with no tiling or borders.
    Region,
    /// Any other quad without a material.
    General,
    /// A sprite with a material.
    Material(MaterialRef),
}

impl QuadGroup {
    #[inline]
    pub(super) fn new(transform: &Affine3A, texture: TextureRef, sorting_layer: i16) -> Self {
        let axes = [transform.matrix3.x_axis, transform.matrix3.y_axis];
        let is_flat = axes.iter().all(|&axis| snap_to_xy_plane(axis).z == 0.0);
        Self { texture, sorting_layer, is_flat, kind: QuadKind::General }
    }
}

/// Zeroes a tiny Z component. A half turn about Y, the usual way to make a sprite face left, leaves
/// such a rounding error.
#[inline]
fn snap_to_xy_plane(axis: Vec3A) -> Vec3A {
    let is_flat = axis.z == 0.0 || axis.z.abs() <= 1e-5 * (axis.x.abs() + axis.y.abs());
    if is_flat { axis.with_z(0.0) } else { axis }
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
        let kind = material.id().map_or(group.kind, |_| QuadKind::Material(material));
        QuadGroup { kind, ..group }
    }

    #[inline]
    fn with_sheet_frame(
        &self,
        transform: &Affine3A,
        frame: &SheetFrame,
    ) -> Option<(Self, Affine3A)> {
        Some(frame.apply_to(self, transform))
    }

    #[inline]
    fn group(&self, transform: &Affine3A) -> Option<QuadGroup> {
        let is_finite = self.tiling.is_finite()
            & self.pivot.is_finite()
            & self.nine_slice.texels_per_unit.is_finite();
        let NineSlice { left, right, top, bottom, .. } = self.nine_slice;
        let kind = match (left | right | top | bottom != 0) | (self.tiling != Vec2::ONE) {
            true => QuadKind::General,
            false if self.region.width != 0 => QuadKind::Region,
            false => QuadKind::Whole,
        };
        let group = QuadGroup::new(transform, self.texture, self.sorting_layer);
        (self.visible && is_finite).then_some(QuadGroup { kind, ..group })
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
