//! Playing leaves nothing behind, however often it is done.

use filbert::Recording;
use filbert::assets::Scene;
use filbert::physics::PhysicsStats;
use filbert::prelude::*;

use super::*;

#[test]
fn a_hundred_plays_start_alike_and_leave_the_scene_alone() {
    let desk = Desk::new();
    let body = "Transform: {}, RigidBody: { kind: Dynamic }, BoxCollider: {}";
    let counter = r#"Name: "Counter", Transform: {}, Scripts: { slots: [{ class: "Counter" }] }"#;
    desk.write(
        "a.scene",
        format!("filbert scene 1 entity 1 {{ {body} }} entity 2 {{ {counter} }} end"),
    );
    desk.write(
        "Counter.cs",
        "using Filbert;
        public class Counter : Entity
        {
            static int frames;
            void OnUpdate(float delta) => Translation = new Vector3(++frames, 0, 0);
        }",
    );
    let mut engine = Engine::new(Pool::new(2));
    let scene = engine.open(&desk.path("a.scene")).unwrap().scene;
    engine.compile_scripts().unwrap();
    let mut preview = App::preview(&engine);
    preview.load(&scene).unwrap();
    let before = Scene::capture(&preview.world).to_text();
    for _ in 0..100 {
        let mut play = preview.play_copy(&engine).unwrap();
        (0..3).for_each(|_| play.frame(Recording::FRAME).unwrap());
        let (_, counter) = play.world.iter::<(&Name, &Transform)>().next().unwrap();
        assert_eq!(counter.translation.x, 3.0);
        assert_eq!(play.world.resource::<PhysicsStats>().unwrap().bodies, 1);
    }
    assert_eq!(Scene::capture(&preview.world).to_text(), before);
}
