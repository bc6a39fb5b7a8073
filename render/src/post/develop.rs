//! Exposure, bloom, colour grading and tone mapping.

use bytemuck::{Pod, Zeroable};
use filbert_scene::{Bloom, ColorGrading, PostProcessing, ToneMapping};
use glam::Vec3;

use super::filter::{Filter, parameters};
use super::{HDR, size_of_view};
use crate::color;
use crate::recorder::Recorder;

/// The picture is halved until it is no more than this high or wide.
const SMALLEST_BLOOM: u32 = 12;

/// The `Settings` of `develop.wgsl`.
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
        let warmth = within(temperature, -1.0, 1.0, 0.0) * 0.3;
        Self {
            gain: Vec3::from_slice(&color::to_linear(tint))
                * Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth),
            exposure: within(settings.exposure, 0.0, 1e9, 1.0),
            bloom: within(intensity, 0.0, 1e3, 0.0),
            threshold: within(threshold, 0.0, 1e9, 1.0),
            spread: within(spread, 0.0, 1.0, 0.0),
            saturation: within(saturation, 0.0, 4.0, 1.0),
            contrast: within(contrast, 0.1, 4.0, 1.0),
            curve: match settings.tone_mapping {
                ToneMapping::Neutral => 1,
                ToneMapping::Reinhard => 2,
                ToneMapping::Aces => 3,
                _ => 0,
            },
        }
    }
}

fn within(value: f32, least: f32, most: f32, if_nan: f32) -> f32 {
    if value.is_nan() { if_nan } else { value.clamp(least, most) }
}

/// Records the bloom of `picture`, and returns the filter that finishes it.
pub(super) fn prepare(
    recorder: &mut Recorder<'_>,
    settings: &PostProcessing,
    picture: &wgpu::TextureView,
) -> Filter {
    let settings = Settings::new(settings);
    let parameters = parameters(recorder.gpu, bytemuck::bytes_of(&settings));
    let filter = |name, entry, picture: &wgpu::TextureView| Filter {
        name,
        source: include_str!("develop.wgsl"),
        entry,
        parameters: Some(parameters.clone()),
        ..Filter::copy(picture)
    };
    let mut develop = filter("tone mapping", "develop", picture);
    if settings.bloom > 0.0 {
        let mut levels = Vec::new();
        let mut size = size_of_view(picture);
        while levels.is_empty() || size.min_element() > SMALLEST_BLOOM {
            size = size.map(|side| side.div_ceil(2));
            let level = recorder.attachments.get(recorder.gpu, size, HDR, 2);
            match levels.last() {
                None => filter("bloom", "extract", picture).fill(recorder, &level),
                Some(larger) => filter("bloom", "shrink", larger).fill(recorder, &level),
            }
            levels.push(level);
        }
        for pair in levels.windows(2).rev() {
            Filter { blends: true, ..filter("bloom", "widen", &pair[1]) }.fill(recorder, &pair[0]);
        }
        develop.pictures[1] = levels.swap_remove(0);
    }
    develop
}
