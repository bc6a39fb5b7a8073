//! A game's own relationships and flags, in the inspector, the history and play.

use filbert::ecs::{OnTargetDespawn, Relation};
use filbert::prelude::*;
use filbert_editor::{Action, Edit};

use super::driver::{Driver, set};

#[derive(Clone, Default, Reflect)]
struct CarriedBy {
    slot: u8,
}

impl Relation for CarriedBy {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct Follows {
    distance: f32,
}

impl Relation for Follows {}

#[derive(Clone, Default, Reflect)]
struct Likes {
    amount: f32,
}

impl Relation for Likes {
    const MANY_TARGETS: bool = true;
}

#[derive(Clone, Default, Reflect)]
struct Asleep;

const CAMP: &str = r#"
entity 1 { Name: "Coin", CarriedBy: { target: entity(4), slot: 3 } }
entity 2 { Name: "Knight", Asleep: {}, Likes: { links: [{ target: entity(5), amount: 1 }] } }
entity 3 { Name: "Dog", Follows: { target: entity(2), distance: 2 } }
entity 4 { Name: "Bag", CarriedBy: { target: entity(2) } }
entity 5 { Name: "Cook", Likes: { links: [{ target: entity(2), amount: 4 }, { target: entity(3) }] } }
"#;

fn camp() -> Driver {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| {
        world.register_relation::<CarriedBy>();
        world.register_relation::<Follows>();
        world.register_relation::<Likes>();
        world.register_flag::<Asleep>();
    });
    Driver::start(engine).showing(CAMP)
}

/// Each link of a kind as `Source>Target`, sorted.
fn links<R: Relation>(driver: &Driver) -> Vec<String> {
    let world = driver.document().world();
    let (all, name) = (world.relations::<R>().unwrap(), |it| &world.get::<Name>(it).unwrap().0);
    let pairs = world.entities().flat_map(|from| all.targets(from).map(move |to| (from, to)));
    let mut links = Vec::from_iter(pairs.map(|(from, to)| format!("{}>{}", name(from), name(to))));
    links.sort();
    links
}

fn is_asleep(driver: &Driver, name: &str) -> bool {
    driver.document().world().flag::<Asleep>(driver.entity(name))
}

#[track_caller]
fn assert_is_camp(driver: &Driver) {
    assert_eq!(links::<CarriedBy>(driver), ["Bag>Knight", "Coin>Bag"]);
    assert_eq!(links::<Follows>(driver), ["Dog>Knight"]);
    assert_eq!(links::<Likes>(driver), ["Cook>Dog", "Cook>Knight", "Knight>Cook"]);
    assert!(is_asleep(driver, "Knight") && !is_asleep(driver, "Dog"));
}

#[test]
fn the_inspector_shows_adds_edits_and_removes_them() {
    let mut driver = camp();
    let before = driver.text();
    driver.click("entity/Knight");
    assert_eq!(driver.listed("component/"), ["Likes", "Asleep"]);
    assert_eq!(driver.listed("source/"), ["CarriedBy/Bag", "Follows/Dog", "Likes/Cook"]);

    driver.click("Likes.links.add");
    driver.click("Likes.links.1.target");
    driver.enter("dog");
    driver.click("Likes.links.0.remove");
    driver.click("Remove Asleep");
    driver.click("Add component");
    driver.enter("follows");
    driver.fill("Follows.distance", "6");
    driver.drag("entity/Cook", "Follows.target");
    assert_eq!(links::<Likes>(&driver), ["Cook>Dog", "Cook>Knight", "Knight>Dog"]);
    let follows = driver.document().world().relations::<Follows>().unwrap();
    assert_eq!(follows.get(driver.entity("Knight"), driver.entity("Cook")).unwrap().distance, 6.0);

    driver.click("entity/Dog");
    driver.click("Remove Follows");
    driver.click("Add component");
    driver.enter("asleep");
    assert_eq!(links::<Follows>(&driver), ["Knight>Cook"]);
    assert!(is_asleep(&driver, "Dog") && !is_asleep(&driver, "Knight"));

    let after = driver.text();
    (0..9).for_each(|_| driver.ctrl(Key::Z));
    assert_is_camp(&driver);
    assert_eq!(driver.text(), before);
    (0..9).for_each(|_| driver.ctrl(Key::Y));
    assert_eq!(driver.text(), after);
}

#[test]
fn undoing_a_delete_restores_links_and_the_sources_that_went_too() {
    let mut driver = camp();
    let before = driver.text();
    driver.edit([Edit::Delete(StableId(2))]);
    for _ in 0..2 {
        assert_eq!(driver.document().scene().entities.len(), 2);
        assert_eq!(links::<Likes>(&driver), ["Cook>Dog"]);
        assert!(!driver.text().contains("Follows"));
        driver.ctrl(Key::Z);
        assert_is_camp(&driver);
        assert_eq!(driver.text(), before);
        driver.ctrl(Key::Y);
    }
}

#[test]
fn a_cut_takes_no_source_and_its_paste_or_undo_links_them_again() {
    let mut driver = camp();
    driver.click("entity/Knight");
    for restore in [Key::Z, Key::V] {
        driver.ctrl(Key::X);
        assert_eq!(links::<CarriedBy>(&driver), ["Coin>Bag"]);
        driver.ctrl(restore);
        assert_is_camp(&driver);
    }
    assert!(driver.text().contains("amount: 4"));
}

#[test]
fn copies_link_to_each_other_and_to_the_same_outsiders() {
    for keys in [&[Key::D][..], &[Key::C, Key::V]] {
        let mut driver = camp();
        driver.click("entity/Coin");
        driver.holding(Key::LeftControl, |driver| driver.click("entity/Bag"));
        keys.iter().for_each(|&key| driver.ctrl(key));
        let carried = driver.document().world().relations::<CarriedBy>().unwrap();
        let [coin, bag] = driver.selected_entities()[..] else { panic!("two are not selected") };
        assert!(carried.ancestors(coin).eq([bag, driver.entity("Knight")]));
        assert_eq!(carried.len(), 4);
        driver.ctrl(Key::Z);
        assert_is_camp(&driver);
    }
}

#[test]
fn a_link_that_would_close_a_cycle_is_refused() {
    let mut driver = camp();
    driver.click("entity/Bag");
    driver.click("CarriedBy.target");
    driver.enter("coin");
    assert_is_camp(&driver);
    assert!(driver.document().is_saved());
}

#[test]
fn play_has_them_and_rewind_brings_them_back() {
    let mut driver = camp();
    driver.click("Play");
    driver.frames(10);
    assert_is_camp(&driver);
    let frame = |it: &Driver| it.document().world().resource::<Time>().unwrap().frame();
    let early = frame(&driver) - 2;
    driver.edit([set(3, "Follows", "{ target: entity(5) }"), Edit::Delete(StableId(2))]);
    driver.frames(10);
    let late = frame(&driver) - 2;

    driver.ask(Action::Rewind(early));
    assert_is_camp(&driver);
    driver.ask(Action::Rewind(late));
    assert_eq!(links::<Follows>(&driver), ["Dog>Cook"]);
    assert!(links::<CarriedBy>(&driver).is_empty());
}
