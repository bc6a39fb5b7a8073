//! Overrides stay with what they were made on, however the prefab changes.

use filbert::scene::{Hierarchy, Name, SceneWorld, ScriptSlot, Scripts, Sprite, UiNode};
use filbert_assets::{OverrideScope, Overrides, open};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Step, Value};
use glam::Vec3;

use crate::prefabs::{Game, flat, part, part_id};
use crate::support::{assets, entity, named, warnings, world_of};

fn enemy(slots: &[&str]) -> String {
    let slots: Vec<_> = slots.iter().map(|class| format!("{{ class: {class:?} }}")).collect();
    format!("entity 1 {{ Scripts: {{ slots: [{}] }} }}", slots.join(", "))
}

fn spawner(waves: &str) -> String {
    format!(
        r#"entity 1 {{ Scripts: {{ slots: [{{ class: "S", fields: {{ Waves: [{waves}] }} }}] }} }}"#
    )
}

/// A level with one instance, entity 10, saved once.
fn saved(prefab: &str, overrides: &str, others: &str) -> (Game, World) {
    let game =
        Game::new(&format!("entity 10 from asset(\"a.prefab\") {{ {overrides} }}\n{others}"));
    game.write("a.prefab", prefab);
    let world = game.open();
    game.round_trip(&world);
    (game, world)
}

/// Changes the prefab. The open world must become what the file on disk now loads as.
fn change(game: &Game, world: &mut World, name: &str, prefab: &str) {
    game.edit(world, name, prefab);
    assert_eq!(flat(world), flat(&game.open()));
    game.round_trip(world);
}

fn faults(game: &Game) -> Vec<String> {
    let opened = open(game.0.path("game/level.scene")).unwrap();
    let findings = opened.scene.check(&mut world_of(&opened.project));
    findings.faults.iter().map(|fault| fault.cause().to_owned()).collect()
}

fn slots(world: &World, entity: Entity) -> Vec<String> {
    let describe = |slot: &ScriptSlot| match slot.field("Speed").and_then(Value::as_f64) {
        Some(speed) => format!("{} {speed}", slot.class),
        None => slot.class.clone(),
    };
    world.get::<Scripts>(entity).unwrap().slots.iter().map(describe).collect()
}

const FAST: &str = r#"Scripts: { slots: items { "1": { fields: { Speed: 9.0 } } } }"#;

#[test]
fn an_override_follows_its_script_and_waits_while_that_is_gone() {
    let (game, mut world) = saved(&enemy(&["Blink", "Mover", "Spinner"]), FAST, "");
    let root = entity(&world, 10);
    change(&game, &mut world, "a.prefab", &enemy(&["Spinner", "Blink", "Blink", "Mover"]));
    assert_eq!(slots(&world, root), ["Spinner", "Blink", "Blink", "Mover 9"]);
    assert_eq!(faults(&game), [""; 0]);

    for lacking in [enemy(&["Blink", "Spinner"]), enemy(&["Mover", "Mover"]), "entity 1 {}".into()]
    {
        change(&game, &mut world, "a.prefab", &lacking);
        assert!(slots(&world, root).iter().all(|slot| !slot.contains('9')));
        assert!(
            matches!(&faults(&game)[..], [only] if only.contains("no single `Mover` in Scripts"))
        );
        assert_eq!(Overrides::of(&world, root).unwrap().lost(), 1);
    }
    // Editing the list meanwhile doesn't drop it.
    world.get_mut::<Scripts>(root).unwrap().slots.push(ScriptSlot::new("Mine"));
    game.round_trip(&world);
    change(&game, &mut world, "a.prefab", &enemy(&["Mover"]));
    assert_eq!(slots(&world, root), ["Mover 9", "Mine"]);
}

#[test]
fn scripts_that_an_instance_adds_or_removes_leave_the_others_following() {
    let (game, mut world) = saved(&enemy(&["Blink", "Mover"]), FAST, "");
    let root = entity(&world, 10);
    let scripts = world.get_mut::<Scripts>(root).unwrap();
    scripts.slots.remove(0);
    scripts.slots.push(ScriptSlot::new("Mine").with_field("Speed", Value::F64(2.0)));
    game.round_trip(&world);
    change(&game, &mut world, "a.prefab", &enemy(&["Spinner", "Mover", "Blink"]));
    assert_eq!(slots(&world, root), ["Spinner", "Mover 9", "Mine 2"]);

    let path = [Step::Field("slots".into()), Step::Index(1), Step::Field("fields".into())];
    let scope = OverrideScope::Value("Scripts", &path);
    Overrides::of(&world, root).unwrap().reverted(scope).overwrite(&mut world).unwrap();
    assert_eq!(slots(&world, root), ["Spinner", "Mover", "Mine 2"]);
    game.round_trip(&world);
    change(&game, &mut world, "a.prefab", &enemy(&["Mine", "Mover"]));
    assert_eq!(slots(&world, root), ["Mine 2", "Mover"]);
}

#[test]
fn an_override_follows_its_item_of_any_list() {
    let [bat, rat, wolf] = [("Bat", 3), ("Rat", 5), ("Wolf", 7)]
        .map(|(kind, count)| format!("{{ Kind: {kind}, Count: {count}, Delay: 1 }}"));
    let overrides =
        r#"Scripts: { slots: items { S: { fields: { Waves: items { "1": { Count: 99 } } } } } }"#;
    let overridden = |world: &World| {
        let waves = world.get::<Scripts>(entity(world, 10)).unwrap().slots[0].field("Waves");
        let Some(Value::List(waves)) = waves else { panic!("{waves:?}") };
        waves.iter().position(|wave| wave.field("Count") == Some(&Value::Int(99)))
    };
    let slow = |wave: &str| wave.replace("Delay: 1", "Delay: 2");
    for (waves, expected) in [
        (format!("{rat}, {bat}"), Some(0)),
        (rat.clone(), Some(0)),
        (format!("{wolf}, {bat}, {rat}"), Some(2)),
        (format!("{}, {}", slow(&rat), slow(&bat)), Some(0)),
        (format!("{bat}, {}", rat.replace('5', "6")), Some(1)),
        (format!("{}, {wolf}, {bat}", rat.replace('5', "6")), Some(0)),
        // Every number moves on to the next item's, and then the two trade theirs.
        (format!("{}, {}", bat.replace('3', "5"), rat.replace('5', "7")), Some(1)),
        (format!("{}, {}", bat.replace('3', "5"), rat.replace('5', "3")), Some(1)),
        (format!("{bat}, {}", slow(&wolf.replace('7', "5"))), None),
        (bat.clone(), None),
        (format!("{bat}, {wolf}"), None),
        (String::new(), None),
    ] {
        let (game, mut world) = saved(&spawner(&format!("{bat}, {rat}")), overrides, "");
        change(&game, &mut world, "a.prefab", &spawner(&waves));
        assert_eq!(overridden(&world), expected, "{waves}");
        assert_eq!(faults(&game).len(), usize::from(expected.is_none()), "{waves}");
        change(&game, &mut world, "a.prefab", &spawner(&format!("{wolf}, {rat}, {bat}")));
        assert_eq!(overridden(&world), Some(1), "{waves}");
    }
}

const HERO: &str = r#"entity 1 { Name: "Hero", Transform: { translation: [0, 2, 0] }, Sprite: {}, Scripts: { slots: [{ class: "Blink" }, { class: "Mover" }] } }"#;
const AROUND: &str = r#"entity 11 parent 10 { Name: "Hat" }
    entity 12 { Name: "Eye", Scripts: { slots: [{ class: "Follow", fields: { To: entity(10) } }] } }"#;

fn assert_hero_is_whole(world: &World) {
    let hero = named(world, "Boss");
    assert_eq!(slots(world, hero), ["Blink", "Mover 9"]);
    assert!(world.get::<Sprite>(hero).unwrap().flip_x);
    assert_eq!(world.resource::<Hierarchy>().unwrap().parent(named(world, "Hat")), Some(hero));
    let target = world.get::<Scripts>(named(world, "Eye")).unwrap().slots[0].field("To");
    assert_eq!(target, Some(&Value::Entity(hero)));
}

#[test]
fn overrides_children_and_references_stay_with_a_root_that_becomes_a_part_and_returns() {
    let overrides = format!(
        "Name: \"Boss\", Transform: {{ translation: [5, 0, 0] }}, Sprite: {{ flip_x: true }}, {FAST}"
    );
    let wrapped = format!(
        "entity 9 {{ Transform: {{}} }}\n{}",
        HERO.replace("entity 1", "entity 1 parent 9")
    );
    let place = |world: &World| {
        Vec3::from(world.world_transform(named(world, "Boss")).unwrap().translation)
    };
    for (prefab, height) in [(format!("{HERO}\nentity 2 {{ Sprite: {{}} }}"), 0.0), (wrapped, 2.0)]
    {
        let (game, mut world) = saved(HERO, &overrides, AROUND);
        change(&game, &mut world, "a.prefab", &prefab);
        assert_hero_is_whole(&world);
        assert_eq!(
            (named(&world, "Boss"), place(&world)),
            (part(&world, 10, &[1]), Vec3::new(5.0, height, 0.0))
        );
        change(&game, &mut world, "a.prefab", HERO);
        assert_hero_is_whole(&world);
        assert_eq!((named(&world, "Boss"), place(&world)), (entity(&world, 10), Vec3::X * 5.0));
        assert_eq!(faults(&game), [""; 0]);
    }
}

#[test]
fn an_override_of_a_nested_instance_follows_its_prefabs_old_root() {
    let overrides = format!("part 5 {{ Name: \"Boss\", Sprite: {{ flip_x: true }}, {FAST} }}");
    let around = AROUND.replace("parent 10", "parent 10 part 5");
    let around = around.replace("entity(10)", &format!("entity({})", part_id(10, &[5])));
    let game =
        Game::new(&format!("entity 10 from asset(\"a.prefab\") {{ {overrides} }}\n{around}"));
    game.write("hero.prefab", HERO);
    game.write("a.prefab", "entity 1 {}\nentity 5 parent 1 from asset(\"hero.prefab\") {}");
    let mut world = game.open();
    game.round_trip(&world);
    for prefab in [&format!("{HERO}\nentity 2 {{}}"), HERO] {
        change(&game, &mut world, "hero.prefab", prefab);
        assert_hero_is_whole(&world);
    }
}

#[test]
fn an_override_follows_a_part_that_is_made_into_a_nested_prefab() {
    let prefab = "entity 1 {}\nentity 5 parent 1 {}\nentity 6 parent 5 {}";
    let (game, mut world) = saved(prefab, r#"part 5 { Name: "Arm" }, part 6 { Name: "Hand" }"#, "");
    game.write("arm.prefab", "entity 5 {}\nentity 6 parent 5 {}");
    change(
        &game,
        &mut world,
        "a.prefab",
        "entity 1 {}\nentity 5 parent 1 from asset(\"arm.prefab\") {}",
    );
    assert_eq!(named(&world, "Arm"), part(&world, 10, &[5]));
    assert_eq!(named(&world, "Hand"), part(&world, 10, &[5, 6]));
}

#[test]
fn an_override_of_a_part_that_is_gone_is_reported_and_outlasts_applying_the_rest() {
    let (game, mut world) =
        saved("entity 1 {}\nentity 2 parent 1 {}", "Sprite: {}, part 2 { Name: \"Mine\" }", "");
    change(&game, &mut world, "a.prefab", "entity 1 {}");
    assert_eq!(faults(&game), ["a.prefab has no part 2; the override is kept, but does nothing"]);
    let overrides = Overrides::of(&world, entity(&world, 10)).unwrap();
    let [prefab, instance] = overrides.applied(OverrideScope::Instance, &world).unwrap();
    assert!(prefab.to_text().contains("Sprite") && instance.to_text().contains("Mine"));
    assert!(!overrides.without_lost().to_text().contains("Mine"));
}

#[test]
fn a_version_2_scene_finds_its_old_root_by_the_scripts_that_it_overrides() {
    let game = Game::new(&format!(
        "entity 10 from asset(\"a.prefab\") {{ Name: \"Boss\", Sprite: {{ flip_x: true }}, {FAST} }}\n{AROUND}"
    ));
    game.write("a.prefab", &format!("entity 2 {{ Name: \"Shadow\" }}\n{HERO}"));
    assert_hero_is_whole(&game.open());
}

#[test]
fn a_version_2_scene_finds_the_old_root_of_a_nested_prefab_too() {
    let game = Game::new(&format!("entity 10 from asset(\"a.prefab\") {{ part 5 {{ {FAST} }} }}"));
    game.write("a.prefab", "entity 1 {}\nentity 5 parent 1 from asset(\"hero.prefab\") {}");
    game.write("hero.prefab", &format!("entity 2 {{}}\n{HERO}"));
    let world = game.open();
    assert_eq!(slots(&world, named(&world, "Hero")), ["Blink", "Mover 9"]);
}

#[test]
fn saving_a_prefab_first_names_the_overrides_of_version_2_scenes_that_it_would_move() {
    let game =
        Game::new(&format!("// Mind the gap\nentity 10 from asset(\"a.prefab\") {{ {FAST} }}"));
    game.write("a.prefab", &enemy(&["Blink", "Mover", "Spinner"]));
    game.write("other.scene", "entity 1 from asset(\"a.prefab\") {}");
    let (world, other) = (game.open(), game.0.read("game/other.scene"));
    let prefab = crate::support::scene(&enemy(&["Mover", "Spinner"]));
    assets(&world).project().save_scene(&prefab, game.0.path("game/a.prefab")).unwrap();
    let world = game.open();
    assert_eq!(slots(&world, entity(&world, 10)), ["Mover 9", "Spinner"]);
    assert!(game.0.read("game/level.scene").contains("// Mind the gap"));
    assert_eq!(game.0.read("game/other.scene"), other);
}

#[test]
fn an_override_of_a_component_that_is_gone_is_told_from_one_that_was_added() {
    let overrides = "Sprite: { flip_x: true }, Circle: { fade: 0.5 }";
    let (game, mut world) = saved("entity 1 { Sprite: {} }", overrides, "");
    assert!(game.save(&world).contains("Circle: added { fade: 0.5 }"));
    let logged = warnings(|| game.edit(&mut world, "a.prefab", "entity 1 {}"));
    assert!(
        matches!(&logged[..], [only] if only.contains("no `Sprite` to override")),
        "{logged:?}"
    );
    assert!(world.get::<Sprite>(entity(&world, 10)).unwrap().flip_x);
    game.round_trip(&world);
    assert_eq!(warnings(|| _ = game.open()).len(), 1);
}

#[test]
fn a_component_that_another_brings_along_is_no_override() {
    let (game, mut world) = saved("entity 1 { Name: \"Panel\", UiPanel: {} }", "", "");
    change(&game, &mut world, "a.prefab", "entity 1 { UiPanel: {}, UiNode: { size: [7, 7] } }");
    assert!(!world.has::<Name>(entity(&world, 10)));
    assert_eq!(world.get::<UiNode>(entity(&world, 10)).unwrap().size.x, 7.0);
}
