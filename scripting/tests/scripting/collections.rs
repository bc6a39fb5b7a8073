//! Maps, tuples and their like, as C# sees them.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use filbert_ecs::prelude::*;
use filbert_scripting::{ScriptAssembly, Source};

use crate::game::Game;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Purse {
    coins: HashMap<String, u8>,
    spot: (f32, char),
    delay: Duration,
    route: VecDeque<(i32, i32)>,
    span: Range<f32>,
}

#[test]
fn a_script_reads_and_writes_them() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_scripting::install(&mut world, &mut schedule);
    world.register::<Purse>();
    let source = Source::new("collections.cs", include_str!("collections.cs"));
    let scripts =
        ScriptAssembly::compile_with(&[source], &[filbert_scripting::generate_api(&mut world)]);
    let scripts = scripts.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(scripts.warnings(), []);

    let mut game = Game::with(&scripts);
    game.world.register::<Purse>();
    let hero = game.spawn("Hero", "Spender");
    let coins = [("gold".into(), 3)].into();
    game.world.insert_one(hero, Purse { coins, spot: (1.5, 'a'), ..Purse::default() }).unwrap();
    game.play(1);
    let expected = Purse {
        coins: [("gold".into(), 3), ("golden".into(), 4)].into(),
        spot: (3.0, 'A'),
        delay: Duration::new(2, 5),
        route: [(1, -1)].into(),
        span: 0.0..9.0,
    };
    assert_eq!(game.world.get(hero), Some(&expected));
}

#[test]
fn sets_heaps_and_shared_values_cross_too() {
    #[derive(Clone, Default, Reflect)]
    struct Depot {
        seen: std::collections::BTreeSet<u8>,
        urgent: std::collections::BinaryHeap<u8>,
        motto: std::sync::Arc<String>,
    }
    let mut game = Game::new("");
    game.world.register::<Depot>();
    let text = r#"using Filbert; public class Filler : Entity { void OnCreate() {
        var depot = AddComponent<Depot>();
        (depot.Seen, depot.Urgent, depot.Motto) = ([2, 1], [1, 9], "Soon");
    } }"#;
    let api = filbert_scripting::generate_api(&mut game.world);
    let scripts = ScriptAssembly::compile_with(&[Source::new("Filler.cs", text)], &[api]);
    game.set_scripts(&scripts.unwrap_or_else(|error| panic!("{error}")));
    let hero = game.spawn("Hero", "Filler");
    game.play(1);
    let Depot { seen, urgent, motto } = game.world.get(hero).unwrap();
    assert_eq!((seen, urgent.peek(), motto.as_str()), (&[1, 2].into(), Some(&9), "Soon"));
}
