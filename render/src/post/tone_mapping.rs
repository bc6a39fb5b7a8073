//! Exposure, bloom, colour grading and tone mapping.

use bytemuck::{Pod, Zeroable};
use filbert_scene::{Bloom, ColorGrading, PostProcessing, ToneMapping};
use glam::Vec3;

use super::fullscreen::{FullscreenPass, uniform_buffer};
use super::{HDR, size_of_view};
use crate::color;
use crate::render_context::RenderContext;

/// Bloom halves the image until its shorter side is no more than this many pixels.
const MIN_BLOOM_SIZE: u32 = 12;

/// The `Settings` of `tone_mapping.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    gain: Vec3,
    exposure: f32,
    bloom: f32,
    threshold: f32,
    spread: f32,
    saturation: f32,
    contrast: f32,
    curve: u32,
}

impl Settings {
    fn new(settings: &PostProcessing) -> Self {
        let Bloom { intensity, threshold, spread } = settings.bloom;
        let ColorGrading { tint, temperature, saturation, contrast } = settings.grading;
        let warmth = sanitize(temperature, -1.0, 1.0, 0.0) * 0.3;
        Self {
            gain: Vec3::from_slice(&color::to_linear(tint))
                * Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth),
            exposure: sanitize(settings.exposure, 0.0, 1e9, 1.0),
            bloom: sanitize(intensity, 0.0, 1e3, 0.0),
            threshold: sanitize(threshold, 0.0, 1e9, 1.0),
            spread: sanitize(spread, 0.0, 1.0, 0.0),
            saturation: sanitize(saturation, 0.0, 4.0, 1.0),
            contrast: sanitize(contrast, 0.1, 4.0, 1.0),
            curve: match settings.tone_mapping {
                ToneMapping::Neutral => 1,
                ToneMapping::Reinhard => 2,
                ToneMapping::Aces => 3,
                _ => 0,
            },
        }
    }
}

fn sanitize(value: f32, min: f32, max: f32, if_nan: f32) -> f32 {
    if value.is_nan() { if_nan } else { value.clamp(min, max) }
}

/// Records the bloom passes for `input`, and returns the tone mapping pass for the caller to draw.
pub(super) fn prepare(
    context: &mut RenderContext<'_>,
    settings: &PostProcessing,
    input: &wgpu::TextureView,
) -> FullscreenPass {
    let settings = Settings::new(settings);
    let uniform = uniform_buffer(context.gpu, bytemuck::bytes_of(&settings));
    let new_pass = |name, entry, input: &wgpu::TextureView| FullscreenPass {
        name,
        source: include_str!("tone_mapping.wgsl"),
        entry,
        uniform: Some(uniform.clone()),
        ..FullscreenPass::copy(input)
    };
    let mut tone_map = new_pass("tone mapping", "tone_map", input);
    if settings.bloom > 0.0 {
        let mut levels = Vec::new();
        let mut size = size_of_view(input);
        while levels.is_empty() || size.min_element() > MIN_BLOOM_SIZE {
            size = size.map(|side| side.div_ceil(2));
            let level = context.attachments.get(context.gpu, size, HDR, 2);
            match levels.last() {
                None => new_pass("bloom", "prefilter", input).record(context, &level),
                Some(larger) => new_pass("bloom", "downsample", larger).record(context, &level),
            }
            levels.push(level);
        }
        for pair in levels.windows(2).rev() {
            FullscreenPass { blends: true, ..new_pass("bloom", "upsample", &pair[1]) }
                .record(context, &pair[0]);
        }
        tone_map.inputs[1] = levels.swap_remove(0);
    }
    tone_map
}
