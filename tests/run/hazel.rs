//! Hazel's own scenes are drawn and played.

use std::collections::HashSet;

use super::*;
use crate::support::corpus;

const SANDBOX: &str = "hazel/SandboxProject";

fn draw(desk: &Desk, path: &Path, frames: u32) -> image::RgbaImage {
    let flags = "--headless --size 640x360 --screenshot s.png --stats stats.json --dump dump.json";
    exits_with(0, desk.run(&format!("{flags} --frames {frames}")).arg(path));
    desk.picture("s.png")
}

#[test]
#[ignore = "needs the corpus"]
fn every_scene_of_the_corpus_is_drawn() {
    let corpus = corpus();
    let desk = Desk::new();
    let before = files_under(&corpus.join("hazel"));
    let facts = fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let scenes: Vec<_> = facts.lines().filter(|line| line.contains("\thazel-scene\t")).collect();
    assert!(!scenes.is_empty());

    for line in scenes {
        let (path, _) = line.split_once('\t').unwrap();
        let count = |key: &str| -> usize {
            let value = line.split('\t').find_map(|fact| fact.strip_prefix(key)?.strip_prefix('='));
            value.map_or(0, |value| value.parse().unwrap())
        };
        let picture = draw(&desk, &corpus.join(path), 1);
        let (stats, dump) = (desk.json("stats.json"), desk.json("dump.json"));
        assert_eq!(stats["sprites"], count("SpriteRendererComponent"), "{path}");
        assert_eq!(stats["circles"], count("CircleRendererComponent"), "{path}");
        let ids: HashSet<_> =
            dump["entities"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
        assert_eq!(ids.len(), count("entities"), "{path}");

        let background =
            picture.pixels().filter(|it| it.0[..3].iter().all(|c| (25..=26).contains(c)));
        let share = background.count() as f32 / (640.0 * 360.0);
        assert!((0.3..0.995).contains(&share), "{path}: {share} of it is background");
    }
    assert_eq!(files_under(&corpus.join("hazel")), before, "a foreign project is read-only");
}

#[test]
#[ignore = "needs the corpus"]
fn the_sandbox_is_drawn_where_a_pinhole_camera_puts_it() {
    let corpus = corpus();
    let picture = draw(&Desk::new(), &corpus.join(SANDBOX).join("Sandbox.hproj"), 0);
    // The file's camera is 4.997 from the XY plane, and sees 45 degrees.
    let pixel = |x: f32, y: f32| {
        let scale = 180.0 / (4.997 * 22.5_f32.to_radians().tan());
        [(320.0 + x * scale) as u32, (180.0 - y * scale) as u32]
    };
    assert_colour(&picture, pixel(-0.561, 0.980), [0.278; 3]);
    assert_colour(&picture, pixel(0.050, 0.272), [1.0; 3]);
    assert_colour(&picture, pixel(-0.883, -1.094), [0.950, 0.455, 0.066]);
    // The top of the ring, and a point inside it.
    assert_colour(&picture, pixel(1.027, -1.703 + 1.03), [0.934, 0.362, 0.058]);
    assert_colour(&picture, pixel(1.027, -1.703 + 0.6), [0.1; 3]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_sandboxs_bodies_fall_and_its_floors_hold_them() {
    let corpus = corpus();
    let desk = Desk::new();
    let mut run = desk.run("--headless --frames 600 --dump dump.json");
    exits_with(0, run.arg(corpus.join(SANDBOX))).says(&["warning: ", "Sandbox.Player"]);
    for name in ["Block", "Player"] {
        let at = position(&desk.json("dump.json"), name);
        assert!((-1.5..0.0).contains(&at.y) && at.x.abs() < 3.0, "{name} is at {at}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_physics_scene_of_the_corpus_plays_on_the_solver_that_it_was_tuned_on() {
    use filbert::physics::PhysicsStats;
    use filbert::prelude::*;

    let corpus = corpus();
    let facts = fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let scenes = facts.lines().filter_map(|line| line.split_once("\thazel-scene\t"));
    let scenes: Vec<_> = scenes.filter(|(path, _)| path.contains("Physics2D")).collect();
    assert!(!scenes.is_empty());
    for (path, _) in scenes {
        let mut engine = Engine::new(Pool::serial());
        let opened = engine.open(&corpus.join(path)).unwrap();
        assert_eq!(opened.project.settings().physics.solver, filbert::assets::Solver::Box2dV2);
        let mut preview = App::preview(&engine);
        preview.load(&opened.scene).unwrap();
        let mut app = preview.simulate_copy().unwrap();
        (0..600).for_each(|_| app.frame(1.0 / 60.0).unwrap());

        // The boxes start above y = 0, and the floors lie between y = -2.5 and -1.
        let bodies = app.world.iter::<(&RigidBody, &Transform)>();
        let boxes = bodies.filter(|(body, _)| body.kind == BodyKind::Dynamic);
        let heights: Vec<_> = boxes.map(|(_, place)| place.translation.y).collect();
        assert!(!heights.is_empty(), "{path}");
        assert!(heights.iter().all(|y| (-2.5..-0.5).contains(y)), "{path}: {heights:?}");
        assert_eq!(app.world.resource::<PhysicsStats>().unwrap().rejected, 0, "{path}");
    }
}

#[test]
fn a_foreign_scene_with_no_camera_is_given_one() {
    let desk = Desk::new();
    desk.write(
        "far.hazel",
        "Scene: Untitled
Entities:
  - Entity: 1
    TransformComponent:
      Translation: [500, -200, 30]
      Rotation: [0, 0, 0]
      Scale: [40, 40, 1]
    SpriteRendererComponent:
      Color: [0, 1, 0, 1]
",
    );
    let picture = draw(&desk, &desk.path("far.hazel"), 1);
    for y in [36, 180, 324] {
        assert_colour(&picture, [320, y], [0.0, 1.0, 0.0]);
    }
    for y in [0, 359] {
        assert_colour(&picture, [320, y], [0.1; 3]);
    }
}
