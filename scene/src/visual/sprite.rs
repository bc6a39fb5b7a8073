//! Sprites: textured quads, with their regions, nine-slices and blend modes.

use filbert_ecs::Reflect;
use glam::{Affine3A, Vec2};

use crate::{AssetRef, Color, kind};

/// A unit square of colour or texture, whatever the texture's size. Scale the entity to size it.
///
/// Textures are premultiplied and mipmapped when they are uploaded, but the `Nearest` filter turns
/// mipmaps off. Filtering never reaches past a sprite's border to the texture's opposite edge.
/// Sprites of both blend modes share a draw call.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Sprite {
    /// Multiplies the texture. With no texture, it is the sprite's colour.
    pub color: Color,
    /// The image, if any.
    pub texture: AssetRef<kind::Texture>,
    /// How many times the image repeats along X and Y, from the bottom left. Negative flips it.
    pub tiling: Vec2,
    /// The point that sits at the entity's position: (0, 0) is the bottom left, (1, 1) the top
    /// right.
    pub pivot: Vec2,
    /// Mirrors left and right about the pivot.
    pub flip_x: bool,
    /// Mirrors top and bottom about the pivot.
    pub flip_y: bool,
    /// How it mixes with what is behind it.
    pub blend: Blend,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether it is drawn.
    pub visible: bool,
    /// The part of the texture to show. An empty region is the whole texture.
    pub region: Region,
    /// Borders that keep their size while the middle stretches.
    pub nine_slice: NineSlice,
}

impl Sprite {
    /// The transform that maps a centred unit square onto the sprite, given its entity's transform.
    #[inline]
    pub fn square(&self, transform: &Affine3A) -> Affine3A {
        let mut square = *transform;
        square.matrix3.x_axis *= if self.flip_x { -1.0 } else { 1.0 };
        square.matrix3.y_axis *= if self.flip_y { -1.0 } else { 1.0 };
        let offset = 0.5 - self.pivot;
        square.translation += square.matrix3.x_axis * offset.x + square.matrix3.y_axis * offset.y;
        square
    }
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            color: Color::WHITE,
            texture: AssetRef::NONE,
            tiling: Vec2::ONE,
            pivot: Vec2::splat(0.5),
            flip_x: false,
            flip_y: false,
            blend: Blend::default(),
            sorting_layer: 0,
            visible: true,
            region: Region::default(),
            nine_slice: NineSlice::default(),
        }
    }
}

/// Gives the entity's [`Sprite`] a material, so that it is lit or drawn by a shader.
///
/// - The side that faces the camera is lit. Meshes' shadows fall on the sprite, but it casts none.
/// - The sprite's colour and texture multiply the material's.
/// - The material's maps follow the sprite's region, flips, tiling, nine-slice and animation. A
///   shader's `uv` is a position in the whole texture.
/// - The sprite blends and sorts like any other, whatever the material's `alpha`, except that
///   `Mask` gives it hard edges.
/// - Neighbours in the drawing order share a draw call only if they have the same material and
///   texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct SpriteMaterial {
    /// Its maps are laid out like the sprite's texture, so they can be atlases too.
    pub material: AssetRef<kind::Material>,
}

/// How something translucent mixes with what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Blend {
    /// Covers what is behind it, in proportion to its opacity.
    #[default]
    Alpha,
    /// Adds its light, as fire does.
    Additive,
}

/// A rectangle of texels, counted from the image's top left.
///
/// An atlas needs no padding: a region takes nothing from its neighbours at any zoom, with either
/// filter. The price is that it uses only the mip levels whose texels fit inside it, so a cell
/// that is shrunk to a pixel or two can shimmer. Atlases whose sides are powers of two keep the
/// most levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Region {
    /// Its first column.
    pub x: u16,
    /// Its first row.
    pub y: u16,
    /// How many columns it has.
    pub width: u16,
    /// How many rows it has.
    pub height: u16,
}

/// The borders of an image, in texels. With any above zero, tiling is ignored.
///
/// Each is at most 4,095 texels. The borders shrink if they don't fit in the sprite.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct NineSlice {
    /// The width of the left border.
    #[reflect(range = 0..=4095)]
    pub left: u16,
    /// The width of the right border.
    #[reflect(range = 0..=4095)]
    pub right: u16,
    /// The height of the top border.
    #[reflect(range = 0..=4095)]
    pub top: u16,
    /// The height of the bottom border.
    #[reflect(range = 0..=4095)]
    pub bottom: u16,
    /// How many texels of a border make one world unit.
    pub texels_per_unit: f32,
}

impl Default for NineSlice {
    fn default() -> Self {
        Self { left: 0, right: 0, top: 0, bottom: 0, texels_per_unit: 100.0 }
    }
}
