//! Discs and rings.

use filbert::scene::Circle;

use crate::studio::*;

/// Draws a white circle that fills the picture, and checks it by distance from its centre.
fn check_by_radius(thickness: f32, fade: f32, coverage: impl Fn(f64) -> f64) {
    let mut studio = Studio::new(64, 64);
    studio.world.spawn((rect(0, 0, 64, 64), Circle { thickness, fade, ..Default::default() }));
    check(&studio.draw(), 2, |x, y| {
        let radius = (f64::from(x) - 31.5).hypot(f64::from(y) - 31.5) / 32.0;
        encode([coverage(radius); 3])
    });
    assert_eq!(studio.stats().circles, 1);
}

fn ease(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

#[test]
fn a_sharp_disc_is_smoothed_over_one_pixel() {
    check_by_radius(1.0, 0.0, |radius| ease((1.0 - radius) * 32.0));
}

#[test]
fn thickness_and_fade_are_fractions_of_the_radius() {
    check_by_radius(0.4, 0.25, |radius| ease((1.0 - radius) / 0.25) * ease((radius - 0.35) / 0.25));
}
