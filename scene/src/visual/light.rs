//! Lights, in glTF's units.

use std::f32::consts::{FRAC_PI_4, FRAC_PI_6, PI};

use filbert_ecs::Reflect;

use crate::Color;

/// Shines in all directions from the entity's position.
///
/// At a distance `d` from each point light, a matte surface shows:
///
/// ```text
/// color × (ambient + Σ light.color × intensity × max(1 − (d / range)⁴, 0) × cos θ / (π d²))
/// ```
///
/// Blinn-Phong shading adds `specular × (shininess + 8) / 8 × (n · h)^shininess` to `color` under
/// the sum. Metallic-roughness shading is the BRDF of the glTF specification. A light of any kind
/// is left out if it has no intensity, or has a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct PointLight {
    /// The light's colour.
    pub color: Color,
    /// The brightness in candela. At 30, it fully lights a white surface about 3 units away.
    #[reflect(range = 0.0..)]
    pub intensity: f32,
    /// The distance at which the light has faded to nothing.
    #[reflect(range = 0.0..)]
    pub range: f32,
    /// Whether meshes block it.
    pub shadows: bool,
}

impl Default for PointLight {
    fn default() -> Self {
        Self { color: Color::WHITE, intensity: 30.0, range: 20.0, shadows: true }
    }
}

/// Shines in a cone from the entity's position, down its -Z axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct SpotLight {
    /// The light's colour.
    pub color: Color,
    /// The brightness in candela, so a narrower cone is no brighter.
    #[reflect(range = 0.0..)]
    pub intensity: f32,
    /// The distance at which the light has faded to nothing.
    #[reflect(range = 0.0..)]
    pub range: f32,
    /// Radians from the axis at which it starts to fade.
    #[reflect(range = 0.0..=1.6)]
    pub inner_angle: f32,
    /// Radians from the axis at which it ends.
    #[reflect(range = 0.0..=1.6)]
    pub outer_angle: f32,
    /// Whether meshes block it.
    pub shadows: bool,
}

impl Default for SpotLight {
    fn default() -> Self {
        let PointLight { color, intensity, range, shadows } = PointLight::default();
        Self { color, intensity, range, inner_angle: FRAC_PI_6, outer_angle: FRAC_PI_4, shadows }
    }
}

/// Shines down the entity's -Z axis from infinitely far away, as the sun does.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct DirectionalLight {
    /// The light's colour.
    pub color: Color,
    /// The brightness in lux. At π, it fully lights a white surface that faces it.
    #[reflect(range = 0.0..)]
    pub intensity: f32,
    /// Whether meshes block it.
    pub shadows: bool,
    /// How far from a camera its shadows show. The shorter, the sharper.
    #[reflect(range = 0.0..)]
    pub shadow_distance: f32,
}

impl Default for DirectionalLight {
    fn default() -> Self {
        Self { color: Color::WHITE, intensity: PI, shadows: true, shadow_distance: 50.0 }
    }
}

/// Light from every direction, which casts no shadow. Several add up, and a scene with none uses
/// the default.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct AmbientLight {
    /// The light's colour.
    pub color: Color,
    /// Multiplies the light that comes from below.
    pub ground: Color,
    /// The brightness. At 1, it fully lights a white surface.
    #[reflect(range = 0.0..)]
    pub intensity: f32,
}

impl Default for AmbientLight {
    fn default() -> Self {
        Self { color: Color::WHITE, ground: Color::WHITE, intensity: 0.03 }
    }
}

/// The resource that sets the renderer's budgets for light. A project's file fills it in.
///
/// # Many lights
///
/// Each light takes 48 bytes of a uniform buffer, and every lit pixel visits them all. Changing
/// `uniform_lights` rebuilds the shaders' pipelines. With more lights than that, they move to a
/// storage buffer, and a compute pass divides each view into clusters: tiles of 32 pixels, by 32
/// slices of depth. A pixel then visits only the lights that are marked in its cluster. Each light
/// has a bit in each cluster, so none is ever dropped. Past 32 MB of bits for a view, the tiles
/// grow.
///
/// # Shadow maps
///
/// A spot light has one map. A point light has six of half the width, as does a spot light whose
/// outer angle is over 60°. A directional light has four cascades for each camera, out to its
/// `shadow_distance`. The cascades move by whole texels, so their edges keep still. Only lights
/// whose range is in view count towards `shadowed_lights`.
///
/// All maps share one depth texture, and are filtered over four texels. Eight point lights take 64
/// MB at a `shadow_size` of 1,024. The maps shrink to keep the texture within 8,192 texels across.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct LightSettings {
    /// How many lights fit the uniform buffer. With more, all move to a storage buffer.
    #[reflect(range = 1.0..=1024.0)]
    pub uniform_lights: u32,
    /// Whether a pixel visits only the lights of the storage buffer that can reach it. The picture
    /// is the same either way, so turn it off only to compare speeds.
    pub clustering: bool,
    /// How many lights cast shadows at once: directional ones, then those nearest to a camera.
    #[reflect(range = 0.0..=64.0)]
    pub shadowed_lights: u32,
    /// Texels across a spot light's shadow map, or one of a directional light's four.
    /// A point light's six are half as wide.
    #[reflect(range = 64.0..=4096.0)]
    pub shadow_size: u32,
}

impl Default for LightSettings {
    fn default() -> Self {
        Self { uniform_lights: 64, clustering: true, shadowed_lights: 8, shadow_size: 1024 }
    }
}
