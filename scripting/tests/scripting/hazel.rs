//! Scripts written for Hazel.

use filbert::scene::{Key, ScriptSlot, StableId};
use filbert_ecs::reflect::Value;
use glam::vec3;

use crate::game::Game;

#[test]
fn a_watcher_follows_a_walker() {
    const ID: u64 = 15_000_000_000_000_000_001;
    let mut game = Game::new(include_str!("hazel.cs"));
    let walker = ScriptSlot::new("Sandbox.Walker").with_field("Speed", Value::F32(1.25));
    let walker = game.spawn_slot("Hero", walker);
    game.world.insert_one(walker, StableId(ID)).unwrap();
    let watcher = ScriptSlot::new("Sandbox.Watcher").with_field("Other", Value::UInt(ID));
    let watcher = game.spawn_slot("Camera", watcher);
    game.set_key(Key::D, true);
    assert_eq!(game.play(4), [format!("Walker {ID} has a transform: True")]);
    assert_eq!(game.translation(watcher), vec3(5.0, 0.0, 1.25));
}
