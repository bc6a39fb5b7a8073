//! When scripts are called, and what they read and write.

use filbert::scene::{Key, SceneWorld, ScriptSlot, Scripts, Transform, WorldTransform};
use filbert_ecs::prelude::*;
use glam::{Quat, Vec3, vec3};

use crate::game::{Game, PLAYING, compile, take_log};

const SCRIPTS: &str = include_str!("calls.cs");

#[test]
fn holding_w_for_thirty_frames_moves_half_a_seconds_distance() {
    let mut game = Game::new(SCRIPTS);
    let player = game.spawn("player", "Player");
    game.play(5);
    game.set_key(Key::W, true);
    game.play(30);
    game.set_key(Key::W, false);
    game.play(5);
    let expected = (0..30).fold(0.0, |y, _| y + 4.0 * (1.0_f32 / 60.0));
    assert_eq!(game.translation(player), vec3(0.0, expected, 0.0));
    assert!((expected - 2.0).abs() < 1e-5);
    // Propagation visits only the transforms that are marked as changed.
    assert_eq!(game.world.get::<WorldTransform>(player).unwrap().0.translation.y, expected);
}

#[test]
fn setters_mark_exactly_their_rows_as_changed() {
    let mut game = Game::new(SCRIPTS);
    let class = |row| if row % 70 == 3 { "Stepper" } else { "Reader" };
    let entities: Vec<_> = (0..200).map(|row| game.spawn("", class(row))).collect();
    game.play(1);
    game.schedule.add(Stage::Render, |changed: Query<Entity, Changed<Transform>>| {
        changed.iter().for_each(|entity| log::info!("{entity}"));
    });
    game.play(2);
    assert_eq!(game.play(1), [3, 73, 143].map(|row| entities[row].to_string()));
}

#[test]
fn scripts_follow_their_rows_when_tables_grow_shrink_and_change() {
    struct Extra(#[expect(dead_code)] u64);

    let mut game = Game::new(SCRIPTS);
    let mut alive: Vec<(Entity, f32)> = Vec::new();
    for frame in 0..60_usize {
        alive.extend((0..frame).map(|_| (game.spawn("", "Stepper"), 0.0)));
        if frame > 3 {
            game.world.despawn(alive.swap_remove(frame * 7 % alive.len()).0).unwrap();
            game.world.insert_one(alive[frame * 13 % alive.len()].0, Extra(0)).unwrap();
        }
        game.play(1);
        for (entity, steps) in &mut alive {
            *steps += 1.0;
            assert_eq!(game.translation(*entity).x, *steps);
        }
    }
    assert_eq!(game.faults(), []);
}

#[test]
fn scripts_write_to_the_restored_world() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("", "Stepper");
    game.play(2);
    let snapshot = game.world.snapshot().unwrap();
    game.play(5);
    let hash = game.world.state_hash().unwrap();
    for _ in 0..3 {
        game.slots(entity)[0].enabled = false;
        game.play(1);
        game.world.restore(&snapshot).unwrap();
        game.play(5);
        assert_eq!(game.translation(entity).x, 7.0);
        assert_eq!(game.world.state_hash().unwrap(), hash);
    }
}

#[test]
fn callbacks_come_in_the_order_of_the_frame() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("né", "Stages");
    let frame = ["fixed True", "update 1.000 1", "late"];
    assert_eq!(game.play(1), [["construct né", "create", "start"], frame].concat());
}

#[test]
fn scripts_run_by_class_name_and_then_row() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("1", "B");
    let both = game.spawn("2", "B");
    game.slots(both).push(ScriptSlot::new("A"));
    game.spawn("3", "A");
    let created = ["A 2 create", "A 3 create", "B 1 create", "B 2 create"];
    let updated = ["A 2 base update", "A 3 base update", "B 1 update", "B 2 update"];
    assert_eq!(game.play(1), [created, updated].concat());
}

#[test]
fn a_script_lasts_as_long_as_its_slot_and_pauses_while_disabled() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("e", "B");
    game.slots(entity)[0].enabled = false;
    assert_eq!(game.play(1), [""; 0]);
    game.slots(entity)[0].enabled = true;
    assert_eq!(game.play(1), ["B e create", "B e update"]);
    game.world.insert_one(entity, Disabled).unwrap();
    assert_eq!(game.play(1), [""; 0]);
    game.world.remove_one::<Disabled>(entity).unwrap();
    assert_eq!(game.play(1), ["B e update"]);
    game.slots(entity)[0].class = "A".into();
    assert_eq!(game.play(1), ["B destroy, alive: True", "A e create", "A e base update"]);
    game.world.remove_one::<Scripts>(entity).unwrap();
    assert_eq!(game.play(1), ["A destroy, alive: True"]);

    let doomed = game.spawn("d", "A");
    game.spawn("k", "B");
    game.play(1);
    game.world.despawn(doomed).unwrap();
    assert_eq!(game.play(1), ["A destroy, alive: False", "B k update"]);
    filbert_scripting::stop(&mut game.world);
    assert_eq!(take_log(), ["B destroy, alive: True"]);
    assert_eq!(game.play(1), ["B k create", "B k update"]);
}

#[test]
fn transforms_and_their_maths_agree_with_glam() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("", "Poser");
    *game.world.get_mut(entity).unwrap() = Transform {
        translation: vec3(1.0, 2.0, 3.0),
        rotation: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        scale: vec3(4.0, 5.0, 6.5),
    };
    assert_eq!(game.play(1), ["(1, 2, 3) (0, 0.6, 0, 0.8) (4, 5, 6.5)"]);
    let transform = game.world.get::<Transform>(entity).unwrap();
    let rotation =
        Quat::from_rotation_z(0.3) * Quat::from_rotation_y(0.2) * Quat::from_rotation_x(0.1);
    assert!(transform.rotation.abs_diff_eq(rotation, 1e-6));
    let translation = rotation * vec3(1.0, 2.0, 3.0).cross(vec3(-2.0, 0.5, 4.0));
    assert!(transform.translation.abs_diff_eq(translation, 1e-5));
    assert_eq!(transform.scale, vec3(0.6, 0.0, 0.8));
}

#[test]
fn every_key_reaches_scripts() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("", "Keys");
    for &key in Key::ALL {
        game.set_key(key, true);
        let mut seen = game.play(2);
        game.set_key(key, false);
        seen.extend(game.play(2));
        let states = ["True True", "True False", "False False"];
        assert_eq!(seen, states.map(|state| format!("{} {state}", key.code())), "{key:?}");
    }
}

#[test]
fn async_methods_resume_on_the_engines_thread() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("w", "Waiter");
    assert_eq!(game.play(3), ["w resumed 1 later"; 2]);
}

#[test]
fn a_steady_frame_allocates_no_managed_memory() {
    let mut game = Game::new(SCRIPTS);
    let meter = game.spawn("", "Meter");
    (0..100).for_each(|_| _ = (game.spawn("", "Stepper"), game.spawn("", "Player")));
    game.play(1);
    assert!(game.translation(meter).x > 0.0);
    game.play(3);
    assert_eq!(game.translation(meter), Vec3::ZERO);
}

#[test]
fn each_play_has_fresh_statics_and_is_unloaded_afterwards() {
    let _alone = PLAYING.write();
    let assembly = compile(SCRIPTS);
    let play = || {
        let mut game = Game::unlocked(&assembly);
        let counter = game.spawn("", "Counter");
        game.play(3);
        assert_eq!(game.translation(counter).x, 3.0);
        game
    };
    let still_playing = play();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..50).for_each(|_| drop(play())));
        }
    });
    assert_eq!(filbert_scripting::loaded_copies(), 1);
    drop(still_playing);
    assert_eq!(filbert_scripting::loaded_copies(), 0);
}

#[test]
fn taking_a_worlds_scripts_away_destroys_them_and_others_start_afresh() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("e", "B");
    game.play(1);
    filbert_scripting::set_scripts(&mut game.world, &mut game.schedule, None).unwrap();
    assert_eq!(game.play(1)[0], "B destroy, alive: True");
    game.set_scripts(&compile(
        "class B : Filbert.Entity { void OnCreate() => Filbert.Log.Info(2); }",
    ));
    assert_eq!(game.play(2), ["2"]);
}

#[test]
fn calls_stay_in_row_order_while_scripts_come_go_and_pause() {
    let class = |name| {
        format!(
            "class {name} : Filbert.Entity {{ void OnUpdate(float _) => Filbert.Log.Info($\"{name} {{Name}}\"); }}"
        )
    };
    let mut game = Game::new(&(class("A") + &class("B")));
    let (mut alive, mut seed) = (Vec::new(), 1_usize);
    let mut roll = |sides: usize| {
        seed = (seed * 75 + 74) % 65_537;
        seed % sides
    };
    for frame in 0..200 {
        for edit in 0..roll(5) {
            alive.push(game.spawn(&format!("{frame}.{edit}"), ["A", "B"][roll(2)]));
            let entity = alive.swap_remove(roll(alive.len()));
            match roll(7) {
                0 | 1 => game.world.despawn(entity).unwrap(),
                2 => game.world.set_enabled(entity, roll(2) == 0).unwrap(),
                3 => game.slots(entity).push(ScriptSlot::new("B")),
                4 => game.slots(entity).iter_mut().for_each(|slot| slot.enabled ^= true),
                5 => drop(game.slots(entity).pop()),
                _ => game.world.insert_one(entity, 0_u8).unwrap(),
            }
            alive.extend(game.world.contains(entity).then_some(entity));
        }
        let mut expected = Vec::new();
        for (name, scripts) in game.world.iter::<(&filbert::scene::Name, &Scripts)>() {
            let enabled = scripts.slots.iter().filter(|slot| slot.enabled);
            expected.extend(enabled.map(|slot| format!("{} {}", slot.class, name.0)));
        }
        expected.sort_by_key(|call| call.starts_with('B'));
        assert_eq!(game.play(1), expected, "in frame {frame}");
    }
}
