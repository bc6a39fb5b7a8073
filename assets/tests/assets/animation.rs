//! Sheet animations, played with no GPU.

use filbert::scene::AnimationEventKind::{Ended, Frame, Looped};
use filbert::scene::{AnimationEvent, Name, Playback, SheetFrame, SpriteAnimation, Time};
use filbert_assets::Assets;
use filbert_ecs::prelude::*;

use crate::support::{Folder, ID, assets, entity, open_world, scene_text, warnings};

/// Frame `n` is stored at `x = n`. The first four last 0.1, 0.2, 0.1 and 0.1 seconds.
fn sheet_json(first_ms: u32) -> String {
    let timed = [first_ms, 200, 100, 100].map(|ms| ("hero", format!(r#", "duration": {ms}"#)));
    let untimed = ["run10", "run2", "run1"].map(|name| (name, String::new()));
    let frames = timed.into_iter().chain(untimed).enumerate().map(|(x, (name, more))| {
        format!(r#"{{"filename": "{name}", "frame": {{"x": {x}, "y": 0, "w": 1, "h": 1}}{more}}}"#)
    });
    format!(
        r#"{{"frames": [{}], "animations": {{"hop": ["run2", "run10"]}}, "meta": {{"frameTags": [
            {{"name": "walk", "from": 0, "to": 2}},
            {{"name": "back", "from": 1, "to": 3, "direction": "reverse"}},
            {{"name": "twice", "from": 2, "to": 3, "repeat": "2"}},
            {{"name": "sway", "from": 1, "to": 3, "direction": "pingpong", "repeat": "2"}}]}}}}"#,
        frames.collect::<Vec<_>>().join(",")
    )
}

struct Show {
    folder: Folder,
    assets: Assets,
    world: World,
    schedule: Schedule,
}

impl Show {
    fn on(threads: usize) -> Self {
        let folder = Folder::new();
        let assets = Assets::new(folder.project("game"));
        folder.write("game/hero.json", sheet_json(100));
        let image = filbert_assets::Image { width: 7, height: 1, pixels: vec![255; 28] };
        image.save_png(folder.path("game/hero.png")).unwrap();
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_pool(Pool::new(threads));
        filbert::scene::install(&mut world, &mut schedule);
        filbert_assets::install(&mut world, &mut schedule, assets.clone());
        Self { folder, assets, world, schedule }
    }

    fn spawn(&mut self, clip: &str, change: impl FnOnce(&mut SpriteAnimation)) -> Entity {
        let sheet = self.assets.id_of("hero.json").into();
        let mut animation = SpriteAnimation { sheet, clip: clip.into(), ..Default::default() };
        change(&mut animation);
        self.world.spawn((animation,))
    }

    fn animation(&mut self, entity: Entity) -> &mut SpriteAnimation {
        self.world.get_mut(entity).unwrap()
    }

    fn frame(&mut self, seconds: f64) -> Vec<AnimationEvent> {
        fn read(events: EventReader<AnimationEvent>, mut seen: ResMut<Vec<AnimationEvent>>) {
            seen.extend(events.iter());
        }
        if self.world.resource::<Vec<AnimationEvent>>().is_none() {
            self.world.insert_transient(Vec::<AnimationEvent>::new());
            self.schedule.add(Stage::Render, read);
        }
        self.world.resource_mut::<Time>().unwrap().begin_frame(seconds);
        self.schedule.run(&mut self.world).unwrap();
        std::mem::take(self.world.resource_mut().unwrap())
    }

    fn shown(&self, entity: Entity) -> u16 {
        self.world.get::<SheetFrame>(entity).unwrap().region.x
    }
}

/// The frame that shows at the start and after each tenth of a second, run at 50 frames a second.
fn film(clip: &str, change: impl FnOnce(&mut SpriteAnimation)) -> String {
    let mut show = Show::on(1);
    let entity = show.spawn(clip, change);
    show.frame(0.0);
    let tenth = |_| {
        let shown = show.shown(entity).to_string();
        (0..5).for_each(|_| drop(show.frame(0.02)));
        shown
    };
    (0..10).map(tenth).collect()
}

#[test]
fn clips_play_their_frames_for_their_durations() {
    assert_eq!(film("walk", |_| ()), "0112011201");
    assert_eq!(film("back", |_| ()), "3211321132");
    assert_eq!(film("twice", |_| ()), "2323333333");
    assert_eq!(film("sway", |_| ()), "1123211111");
    assert_eq!(film("walk", |it| it.playback = Playback::Once), "0112222222");
    assert_eq!(film("walk", |it| it.playback = Playback::PingPong), "0112110112");
    assert_eq!(film("walk", |it| it.reverse = true), "2110211021");
    assert_eq!(film("walk", |it| it.speed = 0.5), "0011112200");
    assert_eq!(film("walk", |it| it.durations = vec![0.3, 0.0]), "0001120001");
    assert_eq!(film("walk", |it| (it.time, it.playing) = (0.35, false)), "2222222222");
    assert_eq!(film("", |it| (it.first, it.count) = (2, 2)), "2323232323");
    assert_eq!(film("run", |it| it.frames_per_second = 10.0), "6546546546");
    assert_eq!(film("run1", |_| ()), "6666666666");
    assert_eq!(film("hop", |it| it.frames_per_second = 5.0), "5544554455");
}

#[test]
fn every_frame_and_end_is_reported_once_at_any_frame_rate() {
    for frames in [4, 7, 120] {
        let mut show = Show::on(1);
        let (looping, once) =
            (show.spawn("walk", |_| ()), show.spawn("back", |it| it.playback = Playback::Once));
        let events: Vec<_> =
            (0..frames).flat_map(|_| show.frame(0.55 / f64::from(frames))).collect();
        let of = |entity| -> Vec<_> {
            events.iter().filter(|it| it.entity == entity).map(|it| (it.kind, it.frame)).collect()
        };
        let expected = [(Frame, 0), (Frame, 1), (Frame, 2), (Looped, 2), (Frame, 0), (Frame, 1)];
        assert_eq!(of(looping), expected);
        assert_eq!(of(once), [(Frame, 2), (Frame, 1), (Frame, 0), (Ended, 0)]);
        assert!(show.animation(once).finished && !show.animation(looping).finished);
    }
}

#[test]
fn a_new_clip_starts_from_its_beginning_and_play_starts_one_again() {
    let mut show = Show::on(1);
    let entity = show.spawn("walk", |it| it.playback = Playback::Once);
    let start = [AnimationEvent::new(entity, Frame, 0)];
    show.frame(0.25);
    show.animation(entity).clip = "twice".into();
    assert_eq!((show.frame(0.01), show.shown(entity)), (start.into(), 2));
    show.animation(entity).clip = "twice".into();
    assert_eq!(show.frame(0.01), []);
    for _ in 0..2 {
        assert_eq!(show.frame(0.25).last().unwrap().kind, Ended);
        assert_eq!(show.frame(0.25), []);
        show.animation(entity).play("twice");
        assert_eq!(show.frame(0.01), start);
    }
}

#[test]
fn events_are_sorted_and_the_same_at_any_thread_count_and_after_a_restore() {
    let run = |threads| {
        let mut show = Show::on(threads);
        for n in 0..5000_u16 {
            let entity = show.spawn("walk", |it| it.speed = f32::from(n % 7));
            if n % 3 == 0 {
                show.world.insert(entity, (Name::default(),)).unwrap();
            }
        }
        show.frame(0.1);
        let snapshot = show.world.snapshot().unwrap();
        let result = (show.frame(0.1), show.world.state_hash().unwrap());
        assert!(result.0.len() > 5000 && result.0.is_sorted_by_key(|it| it.entity.index()));
        show.world.restore(&snapshot).unwrap();
        assert!((show.frame(0.1), show.world.state_hash().unwrap()) == result);
        result
    };
    assert!(run(1) == run(4));
}

#[test]
fn a_scene_file_plays_a_grid_and_so_does_its_copy() {
    let mut show = Show::on(1);
    let sidecar = format!("filbert asset 1\nid: \"{ID}\"\ngrid: {{ cell: [2, 1] }}\n");
    show.folder.write("game/hero.png.meta", sidecar);
    let body =
        r#"entity 1 { SpriteAnimation: { sheet: asset("hero.png"), frames_per_second: 10 } }"#;
    let path = show.folder.write("game/level.scene", scene_text(body));
    let loaded = open_world(path);
    show.world.insert_transient(assets(&loaded).clone());
    filbert_assets::Scene::copy(&loaded, &mut show.world).unwrap();
    show.frame(0.25);
    let frame = show.world.get::<SheetFrame>(entity(&show.world, 1)).unwrap();
    assert_eq!((frame.region.x, frame.size.x), (4, 2.0));
    assert_eq!(frame.texture.id().unwrap().to_string(), ID);
}

#[test]
fn nonsense_never_panics_and_an_unknown_clip_warns() {
    let mut show = Show::on(1);
    for bad in [f32::NAN, f32::INFINITY, -1.0, 0.0, f32::MAX, 1e-40] {
        show.spawn("", |it| it.speed = bad);
        show.spawn("", |it| it.time = bad.into());
        show.spawn("run", |it| (it.frames_per_second, it.texels_per_unit) = (bad, bad));
        show.spawn("sway", |it| (it.durations, it.count) = (vec![bad; 9], 1));
    }
    show.spawn("walk", |it| (it.first, it.count) = (u32::MAX, u32::MAX));
    let lost = show.spawn("wlak", |_| ());
    let logged = warnings(|| (0..3).for_each(|_| assert!(show.frame(0.1).len() < 2000)));
    assert_eq!(logged, [r#"hero.json: no tag, animation or frame is named "wlak""#]);
    assert_eq!(show.world.get(lost), Some(&SheetFrame::default()));
}

#[test]
fn a_saved_sheet_takes_effect_and_a_removed_animation_leaves_nothing() {
    let mut show = Show::on(1);
    let entity = show.spawn("walk", |it| it.time = 0.15);
    show.frame(0.0);
    assert_eq!(show.shown(entity), 1);
    show.folder.write("game/hero.json", sheet_json(1000));
    show.assets.refresh();
    show.frame(0.0);
    assert_eq!(show.shown(entity), 0);
    show.world.remove::<(SpriteAnimation,)>(entity).unwrap();
    assert!(show.world.get::<SheetFrame>(entity).is_none());
}
