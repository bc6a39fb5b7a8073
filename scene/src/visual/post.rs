//! Post-processing: exposure, bloom, colour grading and tone mapping.

use filbert_ecs::Reflect;

use crate::Color;

/// Makes this entity's camera render in HDR and tone map the result. The steps apply in the order
/// of the fields.
///
/// It applies whether the camera draws to a viewport or to a texture. A camera with `clear` off
/// processes only what it draws itself, and lays the result over the cameras below. The editor's
/// view takes its settings from the scene's first camera.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct PostProcessing {
    /// Multiplies all light.
    #[reflect(range = 0.0..)]
    pub exposure: f32,
    /// The glow around bright areas.
    pub bloom: Bloom,
    /// Adjusts the colours.
    pub grading: ColorGrading,
    /// Fits the light into what a screen can show.
    pub tone_mapping: ToneMapping,
}

impl Default for PostProcessing {
    fn default() -> Self {
        Self {
            exposure: 1.0,
            bloom: Bloom::default(),
            grading: ColorGrading::default(),
            tone_mapping: ToneMapping::default(),
        }
    }
}

/// The glow around bright areas.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Bloom {
    /// The fraction of the light above the threshold that is added as glow. 0 turns bloom off.
    #[reflect(range = 0.0..)]
    pub intensity: f32,
    /// Only exposed light above this glows. White is 1.
    #[reflect(range = 0.0..)]
    pub threshold: f32,
    /// From a tight halo at 0 to a wide haze at 1.
    #[reflect(range = 0.0..=1.0)]
    pub spread: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { intensity: 0.3, threshold: 1.0, spread: 0.7 }
    }
}

/// Adjusts colours, in linear light. The default changes nothing.
///
/// The adjustments apply in the order of the fields.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct ColorGrading {
    /// Multiplies every colour.
    pub tint: Color,
    /// From cold at -1 to warm at 1.
    #[reflect(range = -1.0..=1.0)]
    pub temperature: f32,
    /// 0 is grey, and above 1 is more vivid.
    #[reflect(range = 0.0..=4.0)]
    pub saturation: f32,
    /// Above 1, moves colours away from middle grey.
    #[reflect(range = 0.1..=4.0)]
    pub contrast: f32,
}

impl Default for ColorGrading {
    fn default() -> Self {
        Self { tint: Color::WHITE, temperature: 0.0, saturation: 1.0, contrast: 1.0 }
    }
}

/// A curve from any amount of light to what a screen can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Cuts each channel off at white.
    Clip,
    /// Khronos's PBR Neutral: keeps hues and most colours as authored, and rolls highlights off.
    #[default]
    Neutral,
    /// `x / (1 + x)`: soft, and never quite white.
    Reinhard,
    /// Narkowicz's fit to the ACES film curve: more contrast, and bright colours bleach.
    Aces,
}
