//! The entities' data, and the arithmetic that every library runs on it.

/// A position, a velocity, or one row of a result.
pub type Vector = [f32; 3];

/// The archetypes of `fragmented`: every combination of eight markers.
pub const ARCHETYPES: usize = 256;

/// The entities that `changed_sparse` writes in a step.
pub const SPARSE_WRITES: usize = 100;

/// The value of the component that `add_remove` adds.
pub const HEALTH: u32 = 7;

/// How many times `small_frame` runs its pair of systems.
pub const ROUNDS: usize = 4;

/// The one entity that `shared_iter` and `run_system` look for.
pub const NEEDLE: usize = 2_500;

/// What brings an entity of `toggle` to 700 bytes.
pub const BALLAST: [[u32; 25]; 6] = [[0; 25]; 6];

/// Declares the components with the attributes that a library needs, and helpers over them.
#[macro_export]
macro_rules! components {
    ($(#[$attribute:meta])*) => {
        $crate::components!(@each [$(#[$attribute])*]
            Matrix([f32; 16]) Position([f32; 3]) Rotation([f32; 3]) Velocity([f32; 3]) Health(u32)
            Mark0(u32) Mark1(u32) Mark2(u32) Mark3(u32) Mark4(u32) Mark5(u32) Mark6(u32) Mark7(u32)
            Mark8(u32) Mark9(u32) Mark10(u32) Mark11(u32) Mark12(u32) Ballast([[u32; 25]; 6]));

        type Body = (Matrix, Position, Rotation, Velocity);

        #[inline]
        fn body(index: usize) -> Body {
            use $crate::data::{MATRIX, ROTATION, position, velocity};
            (Matrix(MATRIX), Position(position(index)), Rotation(ROTATION), Velocity(velocity(index)))
        }

        fn digest((m, p, r, v): (&Matrix, &Position, &Rotation, &Velocity)) -> $crate::data::Vector {
            $crate::data::digest(&m.0, &p.0, &r.0, &v.0)
        }
    };
    (@each $attributes:tt $($name:ident($type:ty))*) => {
        $($crate::components!(@one $attributes $name $type);)*
    };
    (@one [$($attribute:tt)*] $name:ident $type:ty) => {
        #[derive(Clone, Copy)]
        $($attribute)*
        #[allow(dead_code, reason = "markers are stored and never read")]
        struct $name($type);
    };
}

/// Evaluates `$add` with `$mark` bound to one marker for each set bit of `$index`, of the low 13.
#[macro_export]
macro_rules! for_each_mark {
    ($index:expr, |$mark:ident| $add:expr) => {
        $crate::for_each_mark!(@bits $index, $mark, $add,
            0 Mark0 1 Mark1 2 Mark2 3 Mark3 4 Mark4 5 Mark5 6 Mark6 7 Mark7
            8 Mark8 9 Mark9 10 Mark10 11 Mark11 12 Mark12)
    };
    (@bits $index:expr, $mark:ident, $add:expr, $($bit:literal $name:ident)*) => {{
        $(if $index & (1 << $bit) != 0 {
            let $mark = $name($bit);
            $add;
        })*
    }};
}

/// Every entity's matrix.
pub const MATRIX: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

/// Every entity's rotation.
pub const ROTATION: Vector = [0.25, 0.5, 0.75];

/// An entity's initial position, which differs from every other entity's.
#[inline]
pub fn position(index: usize) -> Vector {
    [index as u32 as f32, 1.0, 2.0]
}

/// An entity's velocity. No part is zero, so [`relax`] never reaches subnormal numbers.
#[inline]
pub fn velocity(index: usize) -> Vector {
    [1.0, (1 + (index as u32 & 7)) as f32, 0.5]
}

/// A digest of one entity, which depends on all four of its components.
pub fn digest(
    matrix: &[f32; 16],
    position: &Vector,
    rotation: &Vector,
    velocity: &Vector,
) -> Vector {
    [position[0], matrix.iter().chain(rotation).chain(&position[1..]).sum(), velocity.iter().sum()]
}

/// The row that `add_remove` reads for an entity.
pub fn with_health(position: &Vector, health: Option<u32>) -> Vector {
    [position[0], position[1], health.map_or(-1.0, |health| health as f32)]
}

/// The work of `iterate`.
#[inline(always)]
pub fn advance(position: &mut Vector, velocity: &Vector) {
    position[0] += velocity[0];
    position[1] += velocity[1];
    position[2] += velocity[2];
}

/// The work of `heavy_parallel`: 16 rounds of a square root and three divisions.
#[inline(always)]
pub fn relax(position: &mut Vector, velocity: &Vector) {
    let [mut x, mut y, mut z] = *position;
    for _ in 0..16 {
        (x, y, z) = (x + velocity[0], y + velocity[1], z + velocity[2]);
        let length = (x * x + y * y + z * z).sqrt();
        (x, y, z) = (x / length, y / length, z / length);
    }
    *position = [x, y, z];
}

/// The write of `changed_sparse`.
#[inline(always)]
pub fn nudge(position: &mut Vector) {
    position[1] += 1.0;
}

/// Whether `changed_tenth` writes this position.
#[inline(always)]
pub fn is_tenth(position: &Vector) -> bool {
    (position[0] as u32).is_multiple_of(10)
}

/// A count as a result.
pub fn count(count: usize) -> Vec<Vector> {
    Checksum(count as u32).rows()
}

/// A sum over positions that is cheap enough not to hide the cost of fetching them.
#[derive(Clone, Copy, Default)]
pub struct Checksum(pub(crate) u32);

impl Checksum {
    /// Adds one position.
    #[inline(always)]
    #[must_use]
    pub fn plus(self, position: &Vector) -> Self {
        Self(self.0.wrapping_add(position[0].to_bits()))
    }

    /// Adds one link, from the numbers of its source and its target.
    #[inline(always)]
    #[must_use]
    pub fn plus_link(self, source: u32, target: u32) -> Self {
        Self(self.0.wrapping_add(source ^ target))
    }

    /// The sum as a result.
    pub fn rows(self) -> Vec<Vector> {
        vec![[(self.0 >> 16) as f32, (self.0 & 0xffff) as f32, 0.0]]
    }
}

/// `items` in a random order that depends only on their number.
pub fn shuffled<T: Copy>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    let mut state = 1_u64;
    for last in (1..items.len()).rev() {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        items.swap(last, (state >> 33) as usize % (last + 1));
    }
    items
}

/// A different small random subset of some items for each step, drawn before the timing starts.
pub struct RandomSubsets<T> {
    order: Vec<T>,
    each_step: usize,
}

impl<T: Copy> RandomSubsets<T> {
    /// Prepares to pick `each_step` distinct items a step.
    pub fn new(items: &[T], each_step: usize) -> Self {
        Self { order: shuffled(items), each_step }
    }

    /// The items of one step.
    pub fn of(&self, step: usize) -> &[T] {
        let first = step % (self.order.len() / self.each_step) * self.each_step;
        &self.order[first..first + self.each_step]
    }
}
