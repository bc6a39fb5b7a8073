//! A game's relationships and flags, as C# sees them.

use filbert::scene::{Name, Transform};
use filbert_ecs::prelude::*;
use filbert_ecs::{OnTargetDespawn, Relation};
use filbert_scripting::{ScriptAssembly, Source};

use crate::game::Game;

#[derive(Clone, Default, Reflect)]
struct CarriedBy {
    slot: u8,
}

impl Relation for CarriedBy {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct Likes {
    amount: f32,
}

impl Relation for Likes {
    const MANY_TARGETS: bool = true;
}

#[derive(Clone, Default, Reflect)]
struct Asleep;

/// A game with the kinds, and scripts that have been compiled for it but not given to it.
fn prepared(text: &str) -> (Game, ScriptAssembly) {
    let mut game = Game::new("");
    game.world.register_relation::<CarriedBy>();
    game.world.register_relation::<Likes>();
    game.world.register_flag::<Asleep>();
    let api = filbert_scripting::generate_api(&mut game.world);
    let scripts = ScriptAssembly::compile_with(&[Source::new("links.cs", text)], &[api]);
    let scripts = scripts.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(scripts.warnings(), []);
    (game, scripts)
}

fn game() -> Game {
    let (mut game, scripts) = prepared(include_str!("links.cs"));
    game.set_scripts(&scripts);
    game
}

#[test]
fn a_script_uses_them_as_components_and_lists_sources() {
    let mut game = game();
    let [bag, coin] =
        ["Bag", "Coin"].map(|name| game.world.spawn((Name::new(name), Transform::default())));
    let knight = game.spawn("Knight", "Linker");
    game.world.relate(coin, CarriedBy { slot: 3 }, knight).unwrap();
    game.world.set_flag::<Asleep>(knight, true).unwrap();
    let refusal = "Asleep is not a relationship";
    let said = ["Coin 3 False", "True", "Coin Bag Knight", "True", "True False", "Coin", refusal];
    assert_eq!(game.play(1), said);

    let carried = game.world.relations::<CarriedBy>().unwrap();
    assert_eq!((carried.len(), carried.get(bag, knight).unwrap().slot), (1, 7));
    let likes = game.world.relations::<Likes>().unwrap().links_from(knight);
    assert!(likes.map(|(target, link)| (target, link.amount)).eq([(coin, 2.0), (bag, 0.0)]));
    assert_eq!([bag, coin, knight].map(|it| game.translation(it).x), [0.0, 1.0, 0.0]);
}

#[test]
fn a_source_that_goes_with_its_target_is_whole_in_on_destroy() {
    let mut game = game();
    let (knight, bag) = (game.spawn("Knight", "Leaver"), game.spawn("Bag", "Luggage"));
    game.world.relate(bag, CarriedBy::default(), knight).unwrap();
    assert_eq!(game.play(1), ["Bag leaves with Knight"]);
    assert!(game.world.is_empty());
}

#[test]
fn a_system_that_filters_by_a_relationship_is_refused() {
    let (mut game, scripts) = prepared(
        "using System; using Filbert; public static class Loose {
            [System(Stage.Update), Without<CarriedBy>] static void Fall(Span<Transform> all) {}
        }",
    );
    let outcome =
        filbert_scripting::set_scripts(&mut game.world, &mut game.schedule, Some(&scripts));
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains("Loose.Fall can't filter by CarriedBy"), "{error}");
}
