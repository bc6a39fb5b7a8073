//! The component that describes a particle effect.

use filbert_ecs::Reflect;
use filbert_scene::{AssetRef, Blend, Color, Curve, Gradient, Region, kind};
use glam::{UVec2, Vec3};

/// Emits particles: small unlit squares that move, change and vanish. They are not entities.
///
/// Particles advance once a frame, in `PostUpdate`. Each is born at its own moment within the
/// frame, and where the entity was at that moment, so fast trails are even. Gravity and drag are
/// solved exactly, so a path is the same at any frame rate.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct ParticleEmitter {
    /// Whether the rate and the timed bursts run. Turning it on starts them from the beginning.
    pub emitting: bool,
    /// Particles a second.
    #[reflect(range = 0.0..)]
    pub rate: f32,
    /// Particles given off at set times.
    pub bursts: Vec<Burst>,
    /// How many particles to emit in the next update, even while not emitting. It then resets to 0.
    pub burst_now: u32,
    /// Seconds until emitting turns itself off. 0 is for ever.
    #[reflect(range = 0.0..)]
    pub duration: f32,
    /// While this many particles are alive, no more are emitted.
    #[reflect(range = 0..=4_000_000)]
    pub max_particles: u32,
    /// Seeds the random numbers, together with the entity's stable id.
    pub seed: u32,
    /// Whether particles stay behind when the entity moves.
    pub space: ParticleSpace,

    /// The area in which particles start.
    pub shape: EmitterShape,
    /// The direction in which they start, relative to the entity. With zero, they go out from the
    /// centre.
    pub direction: Vec3,
    /// The greatest angle by which they deviate from that direction, in radians.
    #[reflect(range = 0.0..=std::f32::consts::PI)]
    pub spread: f32,
    /// Whether particles spread in a cone and face the camera, instead of staying in the XY plane.
    #[reflect(label = "3D")]
    pub three_d: bool,
    /// Their initial speed, in units a second.
    pub speed: Span,
    /// How many seconds they live.
    pub lifetime: Span,
    /// The length of their side.
    pub size: Span,
    /// Their angle at birth, in radians anticlockwise.
    pub rotation: Span,
    /// How fast they rotate, in radians a second.
    pub spin: Span,

    /// Acceleration along the world's axes, such as weight or wind.
    pub gravity: Vec3,
    /// How fast they lose speed: each second divides it by e to this power.
    #[reflect(range = 0.0..)]
    pub drag: f32,
    /// Acceleration away from the entity. Negative attracts.
    pub radial_acceleration: f32,
    /// Acceleration anticlockwise round the entity's Z axis.
    pub tangential_acceleration: f32,

    /// Their colour, from birth to death.
    pub color_over_life: Gradient,
    /// Multiplies their size.
    pub size_over_life: Curve,
    /// Radians added to their angle.
    pub rotation_over_life: Curve,
    /// Their image. With none they are round dots.
    pub texture: AssetRef<kind::Texture>,
    /// The part of the texture to show. An empty region is the whole texture.
    pub region: Region,
    /// The columns and rows of a flipbook whose first cell is the region. It plays once over a
    /// particle's life.
    pub cells: UVec2,
    /// Whether they turn so that their X axis points along their velocity, in the XY plane.
    pub align_to_velocity: bool,
    /// How they mix with what is behind them.
    pub blend: Blend,
    /// Higher layers cover lower ones, whatever their Z.
    pub sorting_layer: i16,
    /// Whether they are drawn. Hidden ones still move.
    pub visible: bool,
}

impl Default for ParticleEmitter {
    fn default() -> Self {
        Self {
            emitting: true,
            rate: 20.0,
            bursts: Vec::new(),
            burst_now: 0,
            duration: 0.0,
            max_particles: 10_000,
            seed: 0,
            space: ParticleSpace::default(),
            shape: EmitterShape::default(),
            direction: Vec3::Y,
            spread: 0.4,
            three_d: false,
            speed: Span::exactly(2.0),
            lifetime: Span::exactly(1.0),
            size: Span::exactly(0.2),
            rotation: Span::default(),
            spin: Span::default(),
            gravity: Vec3::ZERO,
            drag: 0.0,
            radial_acceleration: 0.0,
            tangential_acceleration: 0.0,
            color_over_life: Gradient::new([
                (0.0, Color::WHITE),
                (1.0, Color::rgba(1.0, 1.0, 1.0, 0.0)),
            ]),
            size_over_life: Curve::constant(1.0),
            rotation_over_life: Curve::constant(0.0),
            texture: AssetRef::NONE,
            region: Region::default(),
            cells: UVec2::ONE,
            align_to_velocity: false,
            blend: Blend::default(),
            sorting_layer: 0,
            visible: true,
        }
    }
}

/// A range from which each particle picks a uniformly random number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(name = "Interval")]
pub struct Span {
    /// The smallest value.
    pub min: f32,
    /// The largest value.
    pub max: f32,
}

impl Span {
    /// A range from `min` to `max`.
    pub const fn new(min: f32, max: f32) -> Self {
        Self { min, max }
    }

    /// A range that gives every particle the same value.
    pub const fn exactly(value: f32) -> Self {
        Self::new(value, value)
    }
}

/// Many particles at once.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Burst {
    /// Seconds after emitting begins.
    #[reflect(range = 0.0..)]
    pub time: f32,
    /// How many particles to emit.
    pub count: u32,
    /// Seconds until it happens again. At 0 it happens once.
    #[reflect(range = 0.0..)]
    pub interval: f32,
}

impl Default for Burst {
    fn default() -> Self {
        Self { time: 0.0, count: 30, interval: 0.0 }
    }
}

/// What particles' positions are relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum ParticleSpace {
    /// The world, so that they leave a trail. The entity's transform applies only at birth.
    #[default]
    World,
    /// The entity, so that they move, turn and scale with it.
    Local,
}

/// The area, centred on the entity, over which new particles are spread evenly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub enum EmitterShape {
    /// The entity's position.
    #[default]
    Point,
    /// A disc or ring in the XY plane.
    Circle {
        /// The radius of its outer edge.
        #[reflect(default = 0.5, range = 0.0..)]
        radius: f32,
        /// The ring's width as a fraction of the radius: 0 is the edge alone, and 1 a disc.
        #[reflect(default = 1.0, range = 0.0..=1.0)]
        thickness: f32,
    },
    /// A ball or shell.
    Sphere {
        /// The radius of its outer surface.
        #[reflect(default = 0.5, range = 0.0..)]
        radius: f32,
        /// The shell's depth as a fraction of the radius: 0 is the surface alone, and 1 a ball.
        #[reflect(default = 1.0, range = 0.0..=1.0)]
        thickness: f32,
    },
    /// A box. With one side of zero it is a rectangle, and with two a line.
    Box {
        /// The lengths of its sides.
        #[reflect(default = Vec3::new(1.0, 1.0, 0.0))]
        size: Vec3,
    },
}
