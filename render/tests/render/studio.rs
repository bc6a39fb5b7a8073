//! A world with a renderer, and the arithmetic that the tests check it with.

use std::sync::LazyLock;

use filbert::scene::{AssetRef, Color, Projection, Sprite, Transform, kind};
use filbert_assets::{Assets, Image};
use filbert_ecs::prelude::*;
use filbert_render::{Gpu, Output, Picture, RenderStats, RenderTarget, Viewpoint};
use glam::{Affine3A, Vec3};

pub type Rgba = [u8; 4];

pub const BLACK: Rgba = [0, 0, 0, 255];
pub const WHITE: Rgba = [255; 4];
pub const RED: Rgba = [255, 0, 0, 255];
pub const GREEN: Rgba = [0, 255, 0, 255];
pub const BLUE: Rgba = [0, 0, 255, 255];

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|e| panic!("{e}")));

pub struct Studio {
    pub world: World,
    pub schedule: Schedule,
    pub assets: Assets,
    pub target: RenderTarget,
}

impl Studio {
    /// Its camera shows one unit a pixel on black, with the origin at the bottom left.
    pub fn new(width: u32, height: u32) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_pool(Pool::new(3));
        let assets = Assets::default();
        filbert::scene::install(&mut world, &mut schedule);
        filbert_assets::install(&mut world, &mut schedule, assets.clone());
        filbert_render::install(&mut world, &mut schedule, &GPU);
        let target = RenderTarget::offscreen(&GPU, 1, 1).unwrap();
        let mut studio = Self { world, schedule, assets, target };
        studio.resize(width, height);
        studio
    }

    /// This also resets the camera.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.target = RenderTarget::offscreen(&GPU, width, height).unwrap();
        self.output().target = Some(self.target.clone());
        let (width, height) = (width as f32, height as f32);
        self.look(
            Affine3A::from_translation(Vec3::new(width, height, 0.0) / 2.0),
            Projection::Orthographic { height, near: -100.0, far: 100.0 },
        );
    }

    pub fn output(&mut self) -> &mut Output {
        self.world.resource_mut().unwrap()
    }

    pub fn look(&mut self, transform: Affine3A, projection: Projection) {
        self.output().camera = Some(Viewpoint::new(transform, projection, color(BLACK)));
    }

    /// A perspective camera with a right angle for its field of view.
    pub fn look_from(&mut self, eye: Vec3, at: Vec3) {
        let view = glam::camera::rh::view::look_at_affine3a(eye, at, Vec3::Y);
        let fov_y = std::f32::consts::FRAC_PI_2;
        self.look(view.inverse(), Projection::Perspective { fov_y, near: 0.1, far: 100.0 });
    }

    pub fn texture(&self, name: &str, width: u32, pixels: &[Rgba]) -> AssetRef<kind::Texture> {
        let height = pixels.len() as u32 / width;
        self.assets.add_texture(name, Image { width, height, pixels: pixels.concat() })
    }

    pub fn draw(&mut self) -> Picture {
        self.schedule.run(&mut self.world).unwrap();
        self.target.read(&GPU).unwrap()
    }

    pub fn stats(&self) -> RenderStats {
        *self.world.resource().unwrap()
    }
}

pub fn color(bytes: Rgba) -> Color {
    let [r, g, b, a] = bytes.map(|byte| f32::from(byte) / 255.0);
    Color { r, g, b, a }
}

pub fn plain(bytes: Rgba) -> Sprite {
    Sprite { color: color(bytes), ..Default::default() }
}

pub fn at(translation: Vec3) -> Transform {
    Transform { translation, ..Default::default() }
}

/// A transform that stretches a unit quad over whole pixels, from its bottom left corner.
pub fn rect(x: u32, y: u32, width: u32, height: u32) -> Transform {
    let scale = Vec3::new(width as f32, height as f32, 1.0);
    Transform { scale, ..at(Vec3::new(x as f32 + scale.x / 2.0, y as f32 + scale.y / 2.0, 0.0)) }
}

/// A transform whose -Z axis is along `direction`. Cameras look, and lights shine, down that axis.
pub fn aimed(position: Vec3, direction: Vec3) -> Transform {
    Transform {
        rotation: glam::Quat::from_rotation_arc(Vec3::NEG_Z, direction.normalize()),
        ..at(position)
    }
}

/// White and matte.
pub fn solid(mesh: filbert::scene::Mesh) -> filbert::scene::MeshRenderer {
    filbert::scene::MeshRenderer { mesh, ..Default::default() }
}

pub fn lifted(transform: Transform, z: f32) -> Transform {
    Transform { translation: transform.translation.with_z(z), ..transform }
}

pub fn decode(byte: u8) -> f64 {
    let c = f64::from(byte) / 255.0;
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

/// An opaque pixel from linear light.
pub fn encode(light: [f64; 3]) -> Rgba {
    let [r, g, b] = light.map(|c| {
        let c = if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        (c * 255.0).round() as u8
    });
    [r, g, b, 255]
}

pub fn over(top: Rgba, bottom: Rgba) -> Rgba {
    let alpha = f64::from(top[3]) / 255.0;
    encode([0, 1, 2].map(|i| decode(top[i]) * alpha + decode(bottom[i]) * (1.0 - alpha)))
}

/// Checks every pixel for which `expected` has an answer. Its `y` counts up from the bottom.
#[track_caller]
pub fn check<P: Into<Option<Rgba>>>(
    picture: &Picture,
    tolerance: u8,
    expected: impl Fn(u32, u32) -> P,
) {
    let mut checked = 0;
    for (x, y) in (0..picture.height()).flat_map(|y| (0..picture.width()).map(move |x| (x, y))) {
        let Some(expected) = expected(x, y).into() else { continue };
        let found = picture.pixel(x, picture.height() - 1 - y);
        let is_close = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
        assert!(is_close, "at ({x}, {y}): expected {expected:?}, found {found:?}");
        checked += 1;
    }
    assert!(checked * 2 >= picture.width() * picture.height(), "only {checked} pixels checked");
}

/// The direction through a pixel's centre for [`Studio::look_from`], in a square picture.
pub fn ray(eye: Vec3, at: Vec3, side: u32, x: u32, y: u32) -> Vec3 {
    let forward = (at - eye).normalize();
    let right = forward.cross(Vec3::Y).normalize();
    let [x, y] = [x, y].map(|c| (c as f32 + 0.5) / side as f32 * 2.0 - 1.0);
    forward + right * x + right.cross(forward) * y
}

/// How far along a ray a transformed unit quad's plane lies, and how far inside the quad's
/// border that point is (negative if outside).
pub fn hit(quad: &Transform, eye: Vec3, ray: Vec3) -> (f32, f32) {
    let normal = quad.rotation * Vec3::Z;
    let distance = (quad.translation - eye).dot(normal) / ray.dot(normal);
    let local = quad.rotation.inverse() * (eye + ray * distance - quad.translation) / quad.scale;
    (distance, if distance > 0.0 { 0.5 - local.x.abs().max(local.y.abs()) } else { -1.0 })
}
