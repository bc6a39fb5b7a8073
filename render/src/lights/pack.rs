//! The system that packs lights into the buffer that lit shaders read.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use filbert_ecs::prelude::*;
use filbert_scene::{
    AmbientLight, Color, DirectionalLight, LightSettings, PointLight, SpotLight, WorldTransform,
};
use glam::Vec3;

use super::{LightKind, LightingKey, ShadowLight, shadow_lights};
use crate::cameras::Views;
use crate::gpu::MirroredBuffer;
use crate::{Gpu, Output, color};

/// The `Light` of `types.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuLight {
    pub position: Vec3,
    pub falloff: f32,
    pub color: Vec3,
    pub shadow: i32,
    pub axis: Vec3,
    pub cone: f32,
}

const LIGHT_BYTES: u64 = size_of::<GpuLight>() as u64;
/// The most lights in the uniform buffer. They must fit in the 64 KiB that every desktop GPU
/// allows.
const MAX_UNIFORM_LIGHTS: u32 = 1024;
const MAX_SHADOWED_LIGHTS: u32 = 64;

impl GpuLight {
    /// Packs a point light. Returns `None` if it gives no light, or has a NaN that would blacken
    /// every lit pixel.
    fn point(position: Vec3, color: Color, intensity: f32, range: f32) -> Option<Self> {
        (position.is_finite() && intensity.is_finite() && intensity > 0.0 && range > 0.0).then(
            || Self {
                position,
                falloff: range.clamp(1e-9, 1e9).powi(-2),
                color: linear(color, intensity),
                shadow: -1,
                axis: Vec3::ZERO,
                cone: 1.0,
            },
        )
    }

    fn spot(light: &SpotLight, transform: &WorldTransform) -> Option<Self> {
        let point =
            Self::point(transform.0.translation.into(), light.color, light.intensity, light.range)?;
        let outer = (light.outer_angle > 0.0).then(|| light.outer_angle.min(FRAC_PI_2).cos())?;
        let sharpness = (light.inner_angle.clamp(0.0, FRAC_PI_2).cos() - outer).max(1e-4).recip();
        Some(Self { axis: axis(transform)? * sharpness, cone: -outer * sharpness, ..point })
    }

    fn directional(light: &DirectionalLight, transform: &WorldTransform) -> Option<Self> {
        let point = Self::point(Vec3::ZERO, light.color, light.intensity, 1.0)?;
        Some(Self { axis: axis(transform)?, ..point })
    }

    pub fn range(&self) -> f32 {
        self.falloff.sqrt().recip()
    }
}

fn axis(transform: &WorldTransform) -> Option<Vec3> {
    Vec3::from(transform.0.z_axis).try_normalize()
}

fn linear(color: Color, intensity: f32) -> Vec3 {
    Vec3::from_slice(&color::to_linear(color)) * intensity
}

/// This frame's lights.
pub(crate) struct Lights {
    /// Point and spot lights, then directional ones.
    packed: Vec<GpuLight>,
    local_count: usize,
    /// The lights that get shadow maps. A [`GpuLight`]'s `shadow` is an index into this list.
    pub shadow_lights: Vec<ShadowLight>,
    /// How many more lights in view would get shadow maps if there were no limit.
    pub shadow_lights_over_limit: usize,
    pub(super) sky: Vec3,
    pub(super) ground: Vec3,
    pub(super) key: LightingKey,
    pub(super) uniform: MirroredBuffer,
    pub(super) storage: MirroredBuffer,
    pub uploaded_bytes: u64,
}

impl Lights {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            packed: Vec::new(),
            local_count: 0,
            shadow_lights: Vec::new(),
            shadow_lights_over_limit: 0,
            sky: Vec3::ZERO,
            ground: Vec3::ZERO,
            key: LightingKey::default(),
            uniform: uniform_buffer(gpu, 1),
            storage: MirroredBuffer::new(gpu, "lights", wgpu::BufferUsages::STORAGE, LIGHT_BYTES),
            uploaded_bytes: 0,
        }
    }

    pub fn count(&self) -> u32 {
        self.packed.len() as u32
    }

    /// The point and spot lights.
    pub fn local(&self) -> &[GpuLight] {
        &self.packed[..self.local_count]
    }

    /// Adds a light. It asks for shadow maps if `shadows` is `Some`.
    fn add(&mut self, light: Option<GpuLight>, shadows: Option<LightKind>, range: f32) {
        let Some(light) = light else { return };
        if let Some(kind) = shadows.filter(|_| range > 0.0) {
            let (index, position) = (self.packed.len(), light.position);
            self.shadow_lights.push(ShadowLight { index, position, range: range.min(1e9), kind });
        }
        self.packed.push(light);
    }

    fn add_ambient(&mut self, light: &AmbientLight) {
        if light.intensity.is_finite() && light.intensity > 0.0 {
            let sky = linear(light.color, light.intensity);
            self.sky += sky;
            self.ground += sky * linear(light.ground, 1.0);
        }
    }

    fn upload(&mut self, gpu: &Gpu, settings: &LightSettings) {
        let capacity = settings.uniform_lights.clamp(1, MAX_UNIFORM_LIGHTS);
        if self.uniform.get().size() != u64::from(capacity) * LIGHT_BYTES {
            self.uniform = uniform_buffer(gpu, capacity);
        }
        let buffer;
        (self.key, buffer) = match self.count() <= capacity {
            true => (LightingKey::Uniform(capacity), &mut self.uniform),
            false if settings.clustering && self.local_count > 0 => {
                (LightingKey::Clustered, &mut self.storage)
            }
            false => (LightingKey::Unclustered, &mut self.storage),
        };
        self.uploaded_bytes = buffer.write(gpu, &self.packed);
    }
}

fn uniform_buffer(gpu: &Gpu, capacity: u32) -> MirroredBuffer {
    MirroredBuffer::new(
        gpu,
        "lights",
        wgpu::BufferUsages::UNIFORM,
        u64::from(capacity) * LIGHT_BYTES,
    )
}

/// The lights of each kind.
#[derive(SystemParam)]
pub(crate) struct LightQueries<'w> {
    points: Query<'w, (&'static PointLight, &'static WorldTransform)>,
    spots: Query<'w, (&'static SpotLight, &'static WorldTransform)>,
    directionals: Query<'w, (&'static DirectionalLight, &'static WorldTransform)>,
    ambients: Query<'w, &'static AmbientLight>,
}

/// Collects the world's lights into [`Lights`], and uploads them.
pub(crate) fn prepare_lights(
    gpu: Res<Gpu>,
    output: Res<Output>,
    settings: Res<LightSettings>,
    views: Res<Views>,
    LightQueries { points, spots, directionals, ambients }: LightQueries,
    mut lights: ResMut<Lights>,
) {
    if output.target.is_none() {
        return;
    }
    let lights = &mut *lights;
    lights.packed.clear();
    lights.shadow_lights.clear();
    for (&PointLight { color, intensity, range, shadows }, transform) in points.iter() {
        let light = GpuLight::point(transform.0.translation.into(), color, intensity, range);
        lights.add(light, shadows.then_some(LightKind::Point), range);
    }
    for (light, transform) in spots.iter() {
        let kind = axis(transform).map(|axis| LightKind::Spot { axis, angle: light.outer_angle });
        lights.add(GpuLight::spot(light, transform), kind.filter(|_| light.shadows), light.range);
    }
    lights.local_count = lights.packed.len();
    for (light, transform) in directionals.iter() {
        let kind =
            axis(transform).filter(|_| light.shadows).map(|axis| LightKind::Directional { axis });
        lights.add(GpuLight::directional(light, transform), kind, light.shadow_distance);
    }

    let limit = settings.shadowed_lights.min(MAX_SHADOWED_LIGHTS) as usize;
    lights.shadow_lights_over_limit =
        shadow_lights::select_nearest(&mut lights.shadow_lights, &views, limit);
    for (slot, shadow_light) in (0..).zip(&lights.shadow_lights) {
        lights.packed[shadow_light.index].shadow = slot;
    }

    (lights.sky, lights.ground) = (Vec3::ZERO, Vec3::ZERO);
    ambients.iter().for_each(|light| lights.add_ambient(light));
    if ambients.iter().next().is_none() {
        lights.add_ambient(&AmbientLight::default());
    }
    lights.upload(&gpu, &settings);
}
