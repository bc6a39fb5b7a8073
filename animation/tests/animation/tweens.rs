//! Tweens, against values worked out by hand.

use filbert_animation::*;
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Shape, Value};
use filbert_scene::*;
use filbert_ui::*;
use glam::{Quat, Vec2, Vec3};

use crate::rig::Scene;

impl Scene {
    fn wait(&mut self, seconds: f64, scale: f64) {
        self.world.resource_mut::<Time>().unwrap().begin_scaled_frame(seconds, scale);
        self.frame();
    }

    fn get<T: Reflect>(&self, entity: Entity) -> T {
        self.world.get::<T>(entity).unwrap().clone()
    }
}

fn linear(field: &str, to: impl TweenValue, seconds: f32) -> Tween {
    Tween { ease: Ease::Linear, ..Tween::new(field, to, seconds) }
}

#[test]
fn eases_have_their_usual_values_and_no_jumps() {
    use Ease::*;
    for (ease, time, value) in [
        (Linear, 0.3, 0.3),
        (SineOut, 1.0 / 3.0, 0.5),
        (SineInOut, 1.0 / 3.0, 0.25),
        (QuadIn, 0.3, 0.09),
        (QuadOut, 0.3, 0.51),
        (CubicInOut, 0.75, 0.9375),
        (ExpoOut, 0.2, 0.75),
        (BackOut, 0.5, 1.087_697_5),
        (ElasticOut, 0.15, 1.353_553_4),
        (BounceOut, 0.2, 0.3025),
        (BounceOut, 0.5, 0.765_625),
        (BounceIn, 0.1, 0.011_875),
    ] {
        assert!((ease.at(time) - value).abs() < 1e-6, "{ease:?}: {}", ease.at(time));
    }
    let Shape::Enum(all) = Ease::shape() else { unreachable!() };
    for variant in all.variants {
        let ease = Ease::from_value(&Value::String(variant.name.into())).unwrap();
        assert_eq!([ease.at(0.0), ease.at(1.0)], [0.0, 1.0]);
        let at = |n: u32| ease.at(f64::from(n) / 2000.0);
        assert!((0..2000).all(|n| (at(n + 1) - at(n)).abs() < 0.01), "{ease:?}");
    }
}

#[test]
fn each_way_to_repeat_follows_its_delay_and_says_when_it_ends() {
    for (repeat, expected, end) in [
        (Repeat::Once, [2.0, 2.0, 4.0, 6.0, 6.0, 6.0, 6.0], Some(3)),
        (Repeat::Loop, [2.0, 2.0, 4.0, 2.0, 4.0, 2.0, 4.0], None),
        (Repeat::PingPong, [2.0, 2.0, 4.0, 6.0, 4.0, 2.0, 4.0], None),
        (Repeat::ThereAndBack, [2.0, 2.0, 4.0, 6.0, 4.0, 2.0, 2.0], Some(5)),
    ] {
        let mut scene = Scene::on(1);
        let (entity, field) = (scene.spawn_at(2.0, None), "Transform.Translation.X");
        let tween = Tween { delay: 0.25, repeat, ..linear(field, 6.0, 0.25) };
        tween.start(&mut scene.world, entity).unwrap();
        for (frame, x) in expected.into_iter().enumerate() {
            scene.wait(0.125, 1.0);
            assert_eq!(
                scene.get::<WorldTransform>(entity).0.translation.x,
                x,
                "{repeat:?} {frame}"
            );
            let ended = scene.world.events::<TweenEnded>().iter().map(|it| (it.entity, &*it.field));
            assert!(ended.eq((end == Some(frame)).then_some((entity, field))));
        }
        assert_eq!(scene.get::<Tweens>(entity).has("Transform.translation.x"), end.is_none());
    }
}

#[test]
fn every_kind_of_field_is_halfway_at_half_time_and_after_a_restore() {
    let mut scene = Scene::on(1);
    let camera = Camera {
        projection: Projection::Orthographic { height: 10.0, near: -1.0, far: 1.0 },
        ..Camera::default()
    };
    let entity = scene.world.spawn((Transform::default(), Sprite::default(), camera));
    let wheel = scene.spawn_at(0.0, None);
    linear("Transform.rotation.angle", 4.0, 0.5).start(&mut scene.world, wheel).unwrap();
    for tween in [
        linear("Transform.scale", Vec3::splat(99.0), 0.5),
        linear("Transform.scale", Vec3::new(3.0, 5.0, 1.0), 0.5),
        linear("Transform.rotation", Quat::from_rotation_y(2.0), 0.5),
        linear("Sprite.color", Color::rgba(0.0, 0.5, 1.0, 0.0), 0.5),
        linear("Sprite.SortingLayer", -9, 0.5),
        linear("Sprite.region.width", 1e9, 0.5),
        linear("Camera.projection.height", 20.0, 0.5),
    ] {
        tween.start(&mut scene.world, entity).unwrap();
    }
    scene.wait(0.125, 1.0);
    let early = scene.world.snapshot().unwrap();
    for _ in 0..2 {
        scene.world.restore(&early).unwrap();
        scene.wait(0.125, 1.0);
        let (transform, sprite) = (scene.get::<Transform>(entity), scene.get::<Sprite>(entity));
        assert_eq!(transform.scale, Vec3::new(2.0, 3.0, 1.0));
        assert!(transform.rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1e-5));
        assert!(
            scene.get::<Transform>(wheel).rotation.abs_diff_eq(Quat::from_rotation_z(2.0), 1e-6)
        );
        assert_eq!(sprite.color, Color::rgba(0.5, 0.75, 1.0, 0.5));
        assert_eq!((sprite.sorting_layer, sprite.region.width), (-5, u16::MAX));
        let projection = scene.get::<Camera>(entity).projection;
        assert_eq!(projection, Projection::Orthographic { height: 15.0, near: -1.0, far: 1.0 });
    }
}

#[test]
fn only_tweens_of_ui_or_in_real_time_go_on_in_a_pause() {
    let mut scene = Scene::on(1);
    let (menu, hero) = (scene.world.spawn((UiLabel::default(),)), scene.spawn_at(0.0, None));
    linear("UiNode.opacity", 0.0, 1.0).start(&mut scene.world, menu).unwrap();
    for (lane, real_time) in [("x", false), ("y", true)] {
        let tween = linear(&format!("Transform.translation.{lane}"), 4.0, 1.0);
        Tween { real_time, ..tween }.start(&mut scene.world, hero).unwrap();
    }
    scene.wait(0.25, 0.0);
    assert_eq!(scene.get::<UiNode>(menu).opacity, 0.75);
    assert_eq!(scene.get::<Transform>(hero).translation, Vec3::Y);
}

#[test]
fn a_bad_tween_says_why_and_is_dropped() {
    let mut scene = Scene::on(1);
    let entity = scene.world.spawn((Transform::default(), Line::default()));
    for (tween, cause) in [
        (linear("translation", 1.0, 1.0), "no component is called \"translation\""),
        (linear("Transform.position", 1.0, 1.0), "write one of: translation, rotation, scale"),
        (linear("Transform.scale.w", 1.0, 1.0), "no \"w\"; write one of: x, y, z"),
        (linear("Transform.scale.x.x", 1.0, 1.0), "a number has no \"x\""),
        (linear("Transform.rotation.z", 1.0, 1.0), "write one of: angle"),
        (linear("Transform.scale", Vec2::ONE, 1.0), "it takes 3 numbers, not 2"),
        (linear("Line.visible", 1.0, 1.0), "it is not a number"),
        (linear("Line.points.99.x", 1.0, 1.0), "the list is too short"),
        (linear("Sprite.color.a", 1.0, 1.0), "the entity has no Sprite"),
        (linear("Line.width", f32::NAN, 1.0), "[NaN] is not finite"),
        (linear("Line.width", 1e300, 1.0), "[1e300] is too large"),
        (linear("Line.width", 1.0, -1.0), "a time can't be -1 seconds"),
    ] {
        let error = tween.clone().start(&mut scene.world, entity).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(&tween.field), "{error}");
        // As if it came from a file.
        scene.world.insert_one(entity, Tweens { list: vec![tween] }).unwrap();
        scene.wait(0.1, 1.0);
        assert_eq!(scene.get::<Tweens>(entity).list, []);
        assert_eq!(scene.world.events::<TweenEnded>(), []);
    }
}
