//! Fixed steps.

use crate::rig::{Scene, pass};

#[test]
fn steps_do_not_drift_at_any_display_rate() {
    for rate in [24, 60, 75, 144, 240] {
        let mut scene = Scene::on(1);
        let steps = (0..rate * 10).map(|_| pass(&mut scene, 1.0 / f64::from(rate))).last();
        assert_eq!(steps, Some(600), "at {rate} Hz");
    }
}

#[test]
fn odd_frame_lengths_are_bounded() {
    let mut scene = Scene::on(1);
    let steps = [f64::NAN, -1.0, 1e9, f64::INFINITY].map(|seconds| pass(&mut scene, seconds));
    assert_eq!(steps, [0, 0, 16, 32]);
}
