//! Instances kept on the GPU: they cost what changed, and never go stale.

use filbert::scene::{Camera, Circle, MeshRenderer, PointLight, Sprite, Transform};
use filbert_ecs::prelude::*;
use glam::Vec3;

use crate::studio::*;

fn one_of_each(world: &mut World) {
    world.spawn((Transform::default(), Camera::default()));
    world.spawn((rect(0, 0, 1, 1), plain(RED)));
    world.spawn((rect(1, 0, 1, 1), Circle::default()));
    world.spawn((rect(2, 0, 1, 1), MeshRenderer::default()));
    world.spawn((at(Vec3::Z * 3.0), PointLight::default()));
}

#[test]
fn uploads_follow_what_changed() {
    let mut studio = Studio::new(100, 100);
    let texture = studio.texture("green", 1, &[GREEN]);
    let sprite = Sprite { texture, ..Default::default() };
    let sprites: Vec<_> =
        (0..5000).map(|i| studio.world.spawn((rect(i % 100, i / 100, 1, 1), sprite))).collect();
    one_of_each(&mut studio.world);
    let first = studio.draw();
    assert!(studio.stats().uploaded_bytes > 5000 * 64);
    assert_eq!(studio.draw(), first);
    assert_eq!(studio.stats().uploaded_bytes, 0);

    for (entity, x) in [(sprites[700], 10), (sprites[4000], 20)] {
        *studio.world.get_mut(entity).unwrap() = rect(x, 99, 1, 1);
    }
    let picture = studio.draw();
    assert_eq!([picture.pixel(10, 0), picture.pixel(20, 0)], [GREEN; 2]);
    assert_eq!(studio.stats().uploaded_bytes, 2 * 64 * 64, "two blocks of instances");

    studio.output().camera.as_mut().unwrap().transform.translation.x += 1.0;
    assert_eq!(studio.draw().pixel(9, 0), GREEN);
    assert_eq!(studio.stats().uploaded_bytes, 112, "the camera");

    studio.world.spawn((Transform::default(),));
    studio.draw();
    assert_eq!(studio.stats().uploaded_bytes, 0);
}

/// A reference renderer for one-pixel sprites, on the CPU.
fn painted(world: &World) -> [[Rgba; 16]; 16] {
    let mut sprites: Vec<_> = world.iter::<(Entity, &Transform, &Sprite)>().collect();
    sprites.sort_by_key(|(entity, place, _)| (place.translation.z as i32, entity.index()));
    let mut rows = [[BLACK; 16]; 16];
    for (_, Transform { translation, .. }, Sprite { color, .. }) in sprites {
        rows[translation.y as usize][translation.x as usize] =
            [color.r, color.g, color.b, color.a].map(|c| (c * 255.0).round() as u8);
    }
    rows
}

#[test]
fn pictures_stay_right_through_random_edits_pauses_and_restores() {
    let mut state = 7_u64;
    let mut roll = |sides: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as u32 % sides
    };
    let mut studio = Studio::new(16, 16);
    let mut snapshot = studio.world.snapshot().unwrap();
    for frame in 0..150 {
        let world = &mut studio.world;
        for _ in 0..[1, 2, 5, 60][roll(4) as usize] {
            let place = lifted(rect(roll(16), roll(16), 1, 1), roll(3) as f32);
            let sprite = plain([roll(256) as u8, roll(256) as u8, 200, 255]);
            let chosen = world.entities().nth(roll(world.len() as u32 + 1) as usize);
            match (chosen, roll(10)) {
                (Some(entity), 0) => world.despawn(entity).unwrap(),
                (Some(entity), 1) => world.insert_one(entity, place).unwrap(),
                (Some(entity), 2) => world.insert_one(entity, sprite).unwrap(),
                (Some(entity), 3) => _ = world.remove_one::<Sprite>(entity),
                (Some(entity), 4) => world.insert_one(entity, Disabled).unwrap(),
                (Some(entity), 5 | 6) => _ = world.remove_one::<Disabled>(entity),
                _ => _ = world.spawn((place, sprite)),
            }
        }
        match frame % 25 {
            5 => snapshot = world.snapshot().unwrap(),
            12 => world.restore(&snapshot).unwrap(),
            _ => {}
        }
        let is_paused = (17..21).contains(&(frame % 25));
        studio.output().target = (!is_paused).then(|| studio.target.clone());
        let picture = studio.draw();
        if !is_paused {
            let rows = painted(&studio.world);
            check(&picture, 0, |x, y| rows[y as usize][x as usize]);
        }
    }
    assert!(studio.stats().sprites > 128, "too few to fill several blocks");
}

#[test]
fn drawing_changes_neither_the_hash_nor_entity_ids() {
    fn play(world: &mut World, schedule: &mut Schedule) -> Vec<(Entity, u64)> {
        let frame = |_| {
            one_of_each(world);
            let doomed = world.spawn((Transform::default(), Sprite::default()));
            schedule.run(world).unwrap();
            world.despawn(doomed).unwrap();
            (doomed, world.state_hash().unwrap())
        };
        (0..4).map(frame).collect()
    }
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_assets::install(&mut world, &mut schedule, Default::default());
    let mut studio = Studio::new(4, 4);
    assert_eq!(play(&mut studio.world, &mut studio.schedule), play(&mut world, &mut schedule));
    assert_eq!(studio.stats().meshes, 4);
}

#[test]
fn edits_show_when_only_the_render_stage_runs() {
    let mut studio = Studio::new(2, 2);
    let sprite = studio.world.spawn((rect(0, 0, 2, 2), plain(RED)));
    studio.draw();
    for paint in [GREEN, BLUE] {
        studio.world.get_mut::<Sprite>(sprite).unwrap().color = color(paint);
        studio.schedule.run_stage(Stage::Render, &mut studio.world).unwrap();
        check(&studio.target.read(&GPU).unwrap(), 0, |_, _| paint);
    }
}
