//! The built-in sample plays, the same way every time.

use filbert::glam::Vec3;
use filbert_editor::Sample;

use super::*;
use crate::support::repository;

#[test]
fn its_hash_after_600_frames_is_the_same_at_any_thread_count() {
    let desk = Desk::new();
    // The player flies into the crates, so scripts and physics both count.
    desk.write("fly.input", "10 press S\n40 release S\n45 press A\n70 release A\n");
    let hash = |flags: &str| {
        let words = format!("--sample orbits --headless --hash {flags}");
        exits_with(0, &mut desk.run(&words)).hash().to_owned()
    };
    let serial = hash("--frames 600 --input fly.input --threads 1");
    assert_eq!(hash("--frames 600 --input fly.input --threads 2"), serial);
    let drawn = hash("--frames 600 --input fly.input --threads 7 --screenshot s.png --size 64x36");
    assert_eq!(drawn, serial);
    assert_ne!(hash("--frames 600 --threads 1"), serial);
}

#[test]
fn w_held_for_30_frames_moves_the_player_half_a_seconds_distance() {
    let desk = Desk::new();
    desk.write("w.input", "0 press W\n30 release W\n");
    exits_with(0, &mut desk.run("--sample orbits --headless --frames 0 --dump start.json"));
    let words = "--sample orbits --headless --frames 60 --input w.input --dump end.json";
    assert_eq!(exits_with(0, &mut desk.run(words)).err, "");

    let (start, end) = (desk.json("start.json"), desk.json("end.json"));
    let speed = &entity(&start, "Player")["components"]["Scripts"]["slots"][0]["fields"]["Speed"];
    let expected = Vec3::Y * speed.as_f64().unwrap() as f32 * 0.5;
    let moved = position(&end, "Player") - position(&start, "Player");
    assert!(expected.y > 1.0 && moved.abs_diff_eq(expected, 1e-5), "{moved}, not {expected}");
    assert_eq!(end["frames"], 60);
}

#[test]
fn without_dotnet_everything_else_plays() {
    let desk = Desk::new();
    desk.write("w.input", "0 press W\n");
    let mut load = desk.run("--sample orbits --headless --frames 0 --dump start.json");
    exits_with(0, load.env("FILBERT_DOTNET", desk.path("none")));
    let mut run =
        desk.run("--sample orbits --headless --frames 300 --input w.input --dump end.json");
    exits_with(0, run.env("FILBERT_DOTNET", desk.path("none"))).says(&["warning: ", ".NET"]);

    let (start, end) = (desk.json("start.json"), desk.json("end.json"));
    assert_eq!(position(&end, "Player"), position(&start, "Player"));
    // The deck is 0.4 thick and the crate 0.8.
    let height = position(&end, "Crate 1").y - position(&end, "Deck").y;
    assert!((height - 0.6).abs() < 0.02, "{height}");

    // Each level keeps its distance from the one above, and has moved round it.
    for (parent, child) in [("Sun", "Ocean"), ("Ocean", "Moon"), ("Moon", "Satellite")] {
        assert_eq!(entity(&end, child)["parent"], entity(&end, parent)["id"]);
        let [before, after] =
            [&start, &end].map(|dump| position(dump, child) - position(dump, parent));
        assert!((after.length() - before.length()).abs() < 1e-3, "{child}");
        let speed = entity(&end, child)["components"]["Orbit"]["speed"].as_f64().unwrap() as f32;
        let cosine = before.normalize().dot(after.normalize());
        assert!((cosine - (speed * 5.0).cos()).abs() < 1e-3, "{child}: {cosine}");
    }
}

#[test]
fn its_counts_are_those_of_its_scene() {
    let desk = Desk::new();
    let words = "--sample orbits --headless --frames 3 --size 320x180 --stats stats.json";
    let printed = exits_with(0, &mut desk.run(words));
    assert!(!printed.err.contains("warning"), "{}", printed.err);

    let scene = fs::read_to_string(repository().join("samples/orbits/scenes/main.scene")).unwrap();
    let stats = desk.json("stats.json");
    let count = |component| scene.matches(component).count() as u64;
    assert_eq!(stats["sprites"], count("Sprite:"));
    assert_eq!(
        stats["lights"],
        count("PointLight:") + count("SpotLight:") + count("DirectionalLight:")
    );
    // The terrain's pieces count as meshes too.
    assert!(stats["meshes"].as_u64().unwrap() > count("MeshRenderer:") + 4 * 100, "{stats}");
}

#[test]
fn a_project_that_allows_too_few_shadows_is_told_so_once() {
    let desk = Desk::new();
    let project = Sample::named("orbits")
        .unwrap()
        .unpack(&desk.path("orbits"))
        .unwrap()
        .join("project.filbert");
    let settings = "lights: { uniform_lights: 2, shadowed_lights: 1, shadow_size: 64 }\n";
    fs::write(&project, fs::read_to_string(&project).unwrap() + settings).unwrap();
    let printed =
        exits_with(0, &mut desk.run("orbits --headless --frames 3 --size 64x36 --stats s.json"));
    printed.says(&["6 lights in view ask for shadows, and only 1 get them"]);
    assert_eq!(printed.err.matches("warning").count(), 1, "{}", printed.err);
    assert_eq!(desk.json("s.json")["lights"], 6);
}

#[test]
fn unpacking_gives_every_file_and_keeps_edits() {
    let desk = Desk::new();
    let folder = Sample::named("orbits").unwrap().unpack(&desk.path("orbits")).unwrap();
    let names = |folder: &Path| -> Vec<_> {
        files_under(folder)
            .iter()
            .map(|file| file.strip_prefix(folder).unwrap().to_owned())
            .collect()
    };
    assert_eq!(names(&folder), names(&repository().join("samples/orbits")));

    desk.write("orbits/scenes/main.scene", SQUARE);
    Sample::named("orbits").unwrap().unpack(&folder).unwrap();
    assert_eq!(fs::read_to_string(folder.join("scenes/main.scene")).unwrap(), SQUARE);
}
