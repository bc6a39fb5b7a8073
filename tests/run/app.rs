//! The `filbert` crate, as a Rust game or an editor uses it.

use filbert::Recording;
use filbert::assets::{Image, Scene};
use filbert::prelude::*;
use filbert::render::{Gpu, RenderStats, RenderTarget};
use filbert_editor::Sample;

use super::*;

#[test]
fn a_hundred_thousand_sprites_of_32_textures_take_one_draw_call() {
    const WIDTH: u32 = 400;
    const HEIGHT: u32 = 250;
    let gpu = Gpu::new().unwrap();
    let engine = Engine::new(Pool::new(2)).with_gpu(gpu.clone());
    let colour = |index: u32| [index as u8 * 8, 255 - index as u8 * 8, 128, 255];
    let textures: Vec<_> = (0..32)
        .map(|index| {
            let image = Image { width: 1, height: 1, pixels: colour(index).to_vec() };
            engine.assets().add_texture(&format!("colour {index}"), image)
        })
        .collect();

    // One sprite covers each pixel.
    let mut app = App::new(&engine);
    let at = |x, y| Transform { translation: Vec3::new(x, y, 0.0), ..Transform::default() };
    let projection = Projection::Orthographic { height: HEIGHT as f32, near: -1.0, far: 1.0 };
    let middle = at(WIDTH as f32 / 2.0, HEIGHT as f32 / -2.0);
    app.world.spawn((middle, Camera { projection, ..Camera::default() }));
    let texture_at = |x: u32, y: u32| (x + y * 7) % 32;
    app.world.spawn_batch((0..WIDTH * HEIGHT).map(|index| {
        let (x, y) = (index % WIDTH, index / WIDTH);
        let sprite = Sprite { texture: textures[texture_at(x, y) as usize], ..Sprite::default() };
        (at(x as f32 + 0.5, -0.5 - y as f32), sprite)
    }));
    let target = RenderTarget::offscreen(&gpu, WIDTH, HEIGHT).unwrap();
    app.set_target(Some(target.clone()));
    app.frame(Recording::FRAME).unwrap();

    let stats = app.world.resource::<RenderStats>().unwrap();
    assert_eq!((stats.sprites, stats.draw_calls), (100_000, 1));
    let picture = target.read(&gpu).unwrap();
    for (x, y) in (0..WIDTH).flat_map(|x| (0..HEIGHT).map(move |y| (x, y))) {
        let (actual, expected) = (picture.pixel(x, y), colour(texture_at(x, y)));
        assert!((0..4).all(|i| actual[i].abs_diff(expected[i]) <= 1), "({x}, {y}) is {actual:?}");
    }
}

#[test]
fn the_counts_of_a_scene_at_rest_leave_out_its_first_upload() {
    let desk = Desk::new();
    let sprite = |id| format!("entity {id} {{\n Transform: {{}}\n Sprite: {{}}\n}}\n");
    let sprites: String = (3..1000).map(sprite).collect();
    desk.write("many.scene", SQUARE.replace("\nend", &format!("\n{sprites}end")));
    let uploaded = |frames: u32| {
        let words = format!("many.scene --headless --size 16x16 --stats c.json --frames {frames}");
        exits_with(0, &mut desk.run(&words));
        desk.json("c.json")["uploaded_bytes"].as_u64().unwrap()
    };
    let (first, later) = (uploaded(1), uploaded(10));
    assert!(first > 20_000 && later < 1000, "{first} bytes, and then {later}");
}

#[test]
fn a_preview_stands_still_and_its_copy_plays_as_the_command_does() {
    let desk = Desk::new();
    let mut engine = Engine::new(Pool::new(2));
    let opened = engine
        .open(&Sample::named("orbits").unwrap().unpack(&desk.path("orbits")).unwrap())
        .unwrap();
    engine.compile_scripts().unwrap();
    let mut preview = App::preview(&engine);
    preview.load(&opened.scene).unwrap();
    let before = Scene::capture(&preview.world).to_text();

    let mut copy = preview.play_copy(&engine).unwrap();
    for app in [&mut preview, &mut copy] {
        app.input(InputEvent::KeyDown(Key::A));
        for _ in 0..90 {
            app.frame(Recording::FRAME).unwrap();
        }
    }
    assert_eq!(Scene::capture(&preview.world).to_text(), before);

    desk.write("a.input", "0 press A\n90 end\n");
    let printed = exits_with(0, &mut desk.run("orbits --headless --input a.input --hash"));
    assert_eq!(format!("{:016x}", copy.world.state_hash().unwrap()), printed.hash());
}

#[test]
fn a_plugins_components_are_in_both_apps_but_its_systems_only_play() {
    #[derive(Clone, Default, Reflect)]
    struct Age(u32);

    let engine = Engine::new(Pool::serial()).with_plugin(|world, schedule| {
        world.register::<Age>();
        schedule.add(Stage::Update, |mut ages: Query<&mut Age>| {
            ages.iter_mut().for_each(|age| age.0 += 1)
        });
    });
    let mut preview = App::preview(&engine);
    preview
        .load(&Scene::from_text("filbert scene 1\nentity 1 {\n Age: 5\n}\nend\n").unwrap())
        .unwrap();
    let mut copy = preview.play_copy(&engine).unwrap();
    let ages = [&mut preview, &mut copy].map(|app| {
        app.frame(Recording::FRAME).unwrap();
        app.world.iter::<&Age>().map(|age| age.0).collect::<Vec<_>>()
    });
    assert_eq!(ages, [[5], [6]]);
}
