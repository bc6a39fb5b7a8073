//! The script functions and callbacks of sprite animations and tweens.

use filbert_animation::sheet::{Frame, SpriteSheet, Tag};
use filbert_animation::{Ease, Repeat, SpriteAnimation};
use filbert_assets::{Assets, Project};
use filbert_ecs::prelude::*;
use filbert_scene::{Scripts, Transform};

use crate::rig::scripts::{Call, call, record_callbacks, take_callbacks, targets};
use crate::rig::{Scene, pass};

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct AnimationCue {
    clip: String,
    frame: u32,
}

/// A scripted entity whose sheet has four frames of 0.1 seconds. The last two are the clip "hit",
/// which plays once.
fn animated_entity() -> (Scene, Entity) {
    let (mut scene, assets) = (Scene::on(1), Assets::new(Project::bare(".")));
    let frames = vec![Frame { duration_ms: Some(100), ..Frame::default() }; 4];
    let hit = Tag { name: "hit".into(), from: 2, to: 3, repeat: Some(1), ..Tag::default() };
    let sheet = assets.add("hero", SpriteSheet { frames, tags: vec![hit], ..Default::default() });
    scene.world.insert_transient(assets);
    record_callbacks(&mut scene.world);
    let animation = SpriteAnimation { sheet, playing: false, ..Default::default() };
    let entity = scene.world.spawn((Transform::IDENTITY, Scripts::default(), animation));
    (scene, entity)
}

fn play(scene: &mut Scene, entity: Entity, clip: &str, restart: bool) {
    call(&mut scene.world, "SpriteAnimation.Play/2")
        .with(entity)
        .with_text(clip)
        .with(restart)
        .run();
}

/// The call for a linear tween of one number, over 0.2 seconds.
fn tween<'w>(scene: &'w mut Scene, entity: Entity, field: &str, to: f64) -> Call<'w> {
    let call = call(&mut scene.world, "Entity.Tween/7").with(entity).with_text(field).with(to);
    call.with(0.2_f32).with(Ease::Linear).with(0.0_f32).with(Repeat::Once).with(false)
}

#[test]
fn a_script_plays_a_clip_and_is_told_of_its_frames_and_its_end() {
    let (mut scene, entity) = animated_entity();
    play(&mut scene, entity, "hit", false);
    pass(&mut scene, 0.25);
    let received = take_callbacks(&mut scene.world);
    let methods = ["OnAnimationFrame", "OnAnimationFrame", "OnAnimationEnd"];
    assert_eq!(targets(&received), methods.map(|method| (entity, method)));
    let cues = Vec::from_iter(received.iter().map(|it| it.argument::<AnimationCue>()));
    assert_eq!(cues, [0, 1, 1].map(|frame| AnimationCue { clip: "hit".into(), frame }));
}

#[test]
fn playing_the_same_clip_carries_on_unless_a_restart_is_asked_for() {
    let (mut scene, entity) = animated_entity();
    play(&mut scene, entity, "hit", false);
    pass(&mut scene, 0.125);
    for (restart, time) in [(false, 0.125), (true, 0.0)] {
        play(&mut scene, entity, "hit", restart);
        assert_eq!(scene.world.get::<SpriteAnimation>(entity).unwrap().time, time);
    }
}

#[test]
fn a_script_is_told_of_a_tween_that_ends_but_not_of_one_that_it_stops() {
    let (mut scene, entity) = animated_entity();
    let [x, y] = ["Transform.Translation.X", "Transform.Translation.Y"];
    tween(&mut scene, entity, x, 4.0).run();
    tween(&mut scene, entity, y, 4.0).run();
    pass(&mut scene, 0.1);
    call(&mut scene.world, "Entity.StopTween/1").with(entity).with_text(y).run();
    let is_tweening =
        |field| call(&mut scene.world, "Entity.IsTweening/1").with(entity).with_text(field).get();
    assert_eq!([x, y].map::<_, bool>(is_tweening), [true, false]);

    pass(&mut scene, 0.1);
    let translation = scene.world.get::<Transform>(entity).unwrap().translation;
    assert_eq!(translation.to_array(), [4.0, 2.0, 0.0]);
    let received = take_callbacks(&mut scene.world);
    assert_eq!(targets(&received), [(entity, "OnTweenEnd")]);
    assert_eq!(received[0].argument::<String>(), x);
}

#[test]
fn a_tween_of_an_unknown_field_is_refused_with_the_known_ones() {
    let (mut scene, entity) = animated_entity();
    let refusal = tween(&mut scene, entity, "Transform.Position.X", 1.0).refusal();
    assert!(refusal.ends_with("write one of: translation, rotation, scale"), "{refusal}");
}
