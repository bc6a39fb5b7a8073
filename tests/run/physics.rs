//! Forces and sensors, as scripts use them.

use super::*;

#[test]
fn a_force_from_on_update_ignores_the_frame_rate_and_a_fast_sensor_triggers() {
    let desk = Desk::new();
    desk.write("project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
    desk.write(
        "Game.cs",
        r#"using Filbert;
        class Thruster : Entity {
            void OnUpdate(float delta) {
                Time.Scale = Time.Frame is >= 3 and < 30 ? 0 : 1;
                if (Time.Frame <= 77) GetComponent<RigidBody>().ApplyForce(new(3, 0));
            }
        }
        class Bullet : Entity {
            void OnTriggerEnter(Entity other) => Log.Info($"entered {other.Name}");
            void OnTriggerExit(Entity other) => Log.Info($"left {other.Name}");
        }"#,
    );
    desk.write(
        "main.scene",
        r#"filbert scene 2
        entity 1 {
            Name: "Ship", Transform: { translation: [0, 9, 0] }, BoxCollider: {}
            RigidBody: { kind: Dynamic, gravity_scale: 0 }, Scripts: { slots: [{ class: "Thruster" }] }
        }
        entity 2 { Name: "Wall", Transform: { translation: [7, 0, 0], scale: [0.1, 2, 1] }, BoxCollider: {} }
        entity 3 {
            Transform: {}, CircleCollider: { radius: 0.05 }, Sensor: {}, Scripts: { slots: [{ class: "Bullet" }] }
            RigidBody: { kind: Dynamic, gravity_scale: 0, linear_velocity: [300, 0] }
        }
        end"#,
    );
    for rate in [25, 200] {
        let frames = (0..90).map(|frame| format!("{frame} seconds {}\n", 1.0 / f64::from(rate)));
        desk.write("keys", frames.collect::<String>());
        let words = ". --headless --frames 90 --input keys --dump end.json";
        let printed = exits_with(0, &mut desk.run(words));
        assert_eq!(printed.err.lines().collect::<Vec<_>>(), ["entered Wall", "left Wall"]);
        let end = desk.json("end.json");
        let body = &entity(&end, "Ship")["components"]["RigidBody"];
        // It pushes in 50 frames that aren't paused.
        let expected = 3.0 * 50.0 / f64::from(rate);
        let speed = body["linear_velocity"][0].as_f64().unwrap();
        assert!((speed - expected).abs() < 1e-3, "{speed} at {rate} Hz, not {expected}");
    }
}
