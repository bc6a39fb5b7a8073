//! The reference's page of callbacks.

use std::fs;

use filbert_ecs::prelude::*;
use filbert_scripting::{
    Callback, Callbacks, ScriptApi, ScriptAssembly, Source, generate_api, write_reference,
};

use crate::game::{Game, take_log};

/// A blow that has landed.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "Range")] // C# has this name already, so the generated struct gets another.
struct Blow {
    /// How much it hurt.
    damage: u32,
}

#[derive(Clone, Default, Reflect)]
enum Order {
    #[default]
    Wait,
    Walk(f32),
}

const ON_STRUCK: Callback<Blow> =
    Callback::with_argument("OnStruck", "blow", "Called when `health` < 1 | 2.");
const ON_ORDER: Callback<Order> = Callback::with_argument("OnOrder", "order", "Called by a chief.");
const ON_WAKE: Callback = Callback::new("OnWake", "");

#[test]
fn a_games_callbacks_are_listed_and_a_script_that_copies_the_page_gets_every_call() {
    let mut game = Game::new("");
    let api = ScriptApi::of(&mut game.world);
    api.add_callback(ON_WAKE).add_callback(ON_STRUCK).add_callback(ON_ORDER);
    let (generated, folder) = (generate_api(&mut game.world), tempfile::tempdir().unwrap());
    write_reference(folder.path(), &generated).unwrap();
    let read = |file| fs::read_to_string(folder.path().join(file)).unwrap();

    let page = read("callbacks.md");
    let row = "| `void OnStruck(RangeData blow)` | Called when `health` &lt; 1 \\| 2. \
               See [`RangeData`](types.md#rangedata). |\n";
    assert!(page.contains(row), "{page}");
    assert!(read("types.md").contains("| `uint Damage` | How much it hurt. |"));
    assert!(read("README.md").contains("[`OnStruck`](callbacks.md#events)"));
    let warnings = take_log();
    let undocumented = Vec::from_iter(warnings.iter().filter(|it| it.contains(".On")));
    assert!(matches!(undocumented[..], [it] if it.contains("OnWake() has no doc")), "{warnings:?}");

    let signatures = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let method = |signature: &str| {
        let name = signature.split([' ', '(']).nth(1).unwrap();
        format!("{signature} => Log.Info(\"{name}\");\n")
    };
    let methods: String = signatures.map(method).collect();
    let script = Source::new("All.cs", format!("using Filbert; class All : Entity {{{methods}}}"));
    let scripts = ScriptAssembly::compile_with(&[script], &[generated]).unwrap();
    assert_eq!(scripts.warnings(), []);
    game.set_scripts(&scripts);
    take_log();
    let entity = game.spawn("Hero", "All");
    assert_eq!(game.play(1), ["OnCreate", "OnStart", "OnFixedUpdate", "OnUpdate", "OnLateUpdate"]);

    let (world, mut callbacks) = (&mut game.world, Callbacks::default());
    callbacks.queue_with(world, entity, ON_STRUCK, &Blow { damage: 3 });
    callbacks.queue_with(world, entity, ON_ORDER, &Order::Walk(2.0));
    callbacks.queue(world, entity, ON_WAKE);
    callbacks.run(world);
    filbert_scripting::stop(world);
    assert_eq!(take_log(), ["OnStruck", "OnOrder", "OnWake", "OnDestroy"]);
}
