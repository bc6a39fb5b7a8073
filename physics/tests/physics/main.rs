//! Physics, driven through the ECS as a game drives it. Every test runs on each solver.
#![allow(clippy::disallowed_methods, reason = "expected values need not be exact")]

/// Makes a test of each function for each solver.
macro_rules! on_each_solver {
    ($($test:ident),* $(,)?) => {
        #[cfg(feature = "box2d-v2")]
        on_each_solver!(@ v2, Box2dV2: $($test)*);
        #[cfg(feature = "box2d-v3")]
        on_each_solver!(@ v3, Box2dV3: $($test)*);
    };
    (@ $module:ident, $solver:ident: $($test:ident)*) => {
        mod $module {$(
            #[test]
            fn $test() {
                crate::rig::SOLVER.set(filbert_scene::Solver::$solver);
                super::$test();
            }
        )*}
    };
}

mod bad_input;
mod events;
mod following;
mod frame_forces;
mod joints;
mod laws;
#[allow(dead_code)]
#[path = "../../../ecs/tests/support/meter.rs"]
mod meter;
mod parents;
mod queries;
mod repeating;
mod rig;
mod seams;
mod sensors;
mod shapes;
mod tile_edits;
