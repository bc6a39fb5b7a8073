//! The bullet-storm sample: C# systems move 100,000 sprites.

use super::*;

#[test]
fn its_100_000_sprites_are_drawn_and_move_alike_at_any_thread_count() {
    let desk = Desk::with_sample("bullet-storm");
    let run = |flags| exits_with(0, &mut desk.run(&format!(". --headless {flags}")));
    assert_eq!(run("--frames 50 --size 64x36 --stats s.json").err, "");
    assert_eq!(desk.json("s.json")["sprites"], 100_000);
    // By then there are enough for the systems to be split between threads.
    let serial = run("--frames 4 --hash --threads 1");
    assert_eq!(run("--frames 4 --hash --threads 7").hash(), serial.hash());
}

#[test]
fn bullets_fly_outwards_at_their_speed_and_start_again_at_their_range() {
    let desk = Desk::with_sample("bullet-storm");
    desk.write(
        "few.scene",
        r#"filbert scene 1
        entity 1 {
            Transform: {}
            Scripts: { slots: [{ class: "Storm.Cannon", fields: {
                Bullet: asset("prefabs/bullet.prefab"), Count: 50, Speed: 3.0, Range: 5.0,
            } }] }
        }
        end"#,
    );
    let distances = |frames: u32| -> Vec<f32> {
        exits_with(0, &mut desk.run(&format!("few.scene --headless --frames {frames} --dump d")));
        let dump = desk.json("d");
        let entities = dump["entities"].as_array().unwrap().iter();
        entities
            .filter(|entity| entity["components"]["Sprite"].is_object())
            .map(|bullet| serde_json::from_value(bullet["world_translation"].clone()).unwrap())
            .map(|place| Vec3::from_array(place).length())
            .collect()
    };
    let (before, after) = (distances(1), distances(61));
    assert_eq!((before.len(), after.len()), (50, 50));
    for (before, after) in before.iter().zip(after) {
        assert!(((before + 3.0) % 5.0 - after).abs() < 1e-3, "{before}, then {after}");
    }
}
