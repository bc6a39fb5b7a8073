//! Every edit to a prefab instance survives a save, and whatever was not edited follows the prefab.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use filbert::assets::{Data, PrefabLink, Scene};
use filbert::ecs::reflect::Value;
use filbert::prelude::*;
use filbert::scene::{Hierarchy, Keep, ScriptSlot, Scripts};
use filbert_editor::{Action, Edit, Position, Selection};

use super::driver::{Driver, set};
use crate::support::write;

/// A marker value that every entity has, and that no edit changes.
const MARK: &str = "thickness: 0.5";
const CART: &str = r#"filbert scene 1
entity 1 { Name: "Cart", Transform: {}, Circle: { thickness: 0.5 }, Scripts: { slots: [{ class: "Roll", fields: { To: entity(3) } }, { class: "Creak" }] } }
entity 2 parent 1 { Name: "Axle", Transform: {}, Circle: { thickness: 0.5 } }
entity 3 parent 2 { Name: "Wheel", Transform: {}, Circle: { thickness: 0.5 } }
end"#;
const PAIR: &str = r#"filbert scene 2
entity 1 from asset("cart.prefab") {}
entity 2 { Name: "Horse", Transform: {}, Circle: { thickness: 0.5 } }
end"#;
const SCENE: &str = r#"
entity 1 { Name: "Torch", Transform: {}, Circle: { thickness: 0.5 } }
entity 3 parent 1 { Name: "Flame", Transform: {}, Circle: { thickness: 0.5 } }
entity 10 from asset("cart.prefab") {}
entity 20 from asset("pair.prefab") { Transform: {} }
"#;

fn start() -> Driver {
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("cart.prefab"), CART);
    write(&driver.path("pair.prefab"), PAIR);
    let driver = driver.showing(SCENE);
    driver.document().assets().write_sidecars();
    driver
}

/// Every entity in full, depth first.
fn whole(world: &World) -> Scene {
    Scene::capture_trees(world, &Vec::from_iter(world.resource::<Hierarchy>().unwrap().roots()))
}

/// The scene's text, with entities numbered by position, and without dangling references.
fn flat(world: &World) -> String {
    let (mut scene, mut ids) = (whole(world), 1_000..);
    scene.renumber(|| StableId(ids.next().unwrap()));
    let text = scene.to_text();
    let mut pieces = text.split("entity(");
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| {
        let (id, rest) = piece.split_once(')').unwrap();
        let id = if id.len() == 4 { id } else { "none" };
        format!("{text}entity({id}){rest}")
    })
}

/// Loads the open scene, as it would be saved, in a copy of the project with edited prefabs.
fn reopened(driver: &Driver, edit: impl Fn(String) -> String) -> App {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("art")).unwrap();
    for folder in ["", "art"] {
        for file in fs::read_dir(driver.path(folder)).unwrap().map(|it| it.unwrap().path()) {
            if let Ok(text) = fs::read_to_string(&file) {
                let name = Path::new(folder).join(file.file_name().unwrap());
                write(&copy.path().join(name), edit(text));
            }
        }
    }
    write(&copy.path().join("main.scene"), driver.text());
    let mut engine = Engine::new(Pool::serial());
    let scene = engine.open(copy.path()).unwrap().scene;
    let mut app = App::preview(&engine);
    app.load(&scene).unwrap();
    app
}

/// The entities that change when every prefab does.
fn followers(driver: &Driver) -> HashSet<StableId> {
    let changed = reopened(driver, |text| text.replace(MARK, "thickness: 0.25"));
    let pairs =
        whole(driver.document().world()).entities.into_iter().zip(whole(&changed.world).entities);
    let has_changed = |data: &Data| !data.to_string().contains(MARK);
    pairs
        .filter(|(_, it)| it.component("Circle").is_some_and(has_changed))
        .map(|it| it.0.id)
        .collect()
}

fn find(driver: &Driver, id: StableId) -> Option<Entity> {
    driver.document().world().resource::<filbert::scene::StableIds>().unwrap().entity(id)
}

fn tree_of(driver: &Driver, id: StableId) -> Vec<StableId> {
    let tree = Scene::capture_trees(driver.document().world(), &[find(driver, id).unwrap()]);
    tree.entities.iter().map(|entity| entity.id).collect()
}

/// Renames an entity and selects it with a click, which gives the hierarchy the focus.
fn select(driver: &mut Driver, id: StableId, name: &str) {
    let rename = match driver.document().world().has::<Name>(find(driver, id).unwrap()) {
        true => set(id.0, "Name", &format!("{name:?}")),
        false => Edit::Add {
            entity: id,
            component: "Name".into(),
            value: Some(Data::String(name.into())),
        },
    };
    driver.edit([rename]);
    driver.screen.editor.world.resource_mut::<Selection>().unwrap().set([id]);
    driver.settle();
    driver.click(&format!("entity/{name}"));
}

fn edit_scripts(driver: &mut Driver, id: StableId, edit: impl FnOnce(&mut Vec<ScriptSlot>)) {
    let (world, mut edits) = (driver.document().world(), Vec::new());
    let old = world.get::<Scripts>(find(driver, id).unwrap());
    let mut scripts = old.cloned().unwrap_or_default();
    edit(&mut scripts.slots);
    edits.extend(old.is_none().then(|| Edit::Add {
        entity: id,
        component: "Scripts".into(),
        value: None,
    }));
    let value = Data::from_value(&scripts.to_value(), world);
    edits.push(Edit::Set { entity: id, component: "Scripts".into(), value });
    driver.edit(edits);
}

#[test]
fn a_duplicate_of_a_new_instance_leaves_the_original_whole() {
    let mut driver = start();
    driver.drag("entity/Torch", "file/art");
    driver.click("entity/Torch");
    driver.ctrl(Key::D);
    let text = driver.text();
    assert_eq!(text.matches("from asset(\"art/Torch.prefab\"").count(), 2, "{text}");
    assert!(!text.contains("removed") && !text.contains("Flame"), "{text}");
    assert_eq!(followers(&driver).len(), 4 + 3 + 4);
}

#[test]
fn references_into_and_out_of_a_new_instance_outlast_making_a_prefab_of_it_too() {
    let mut driver = start();
    let [flame, horse] = ["Flame", "Horse"].map(|name| Value::Entity(driver.entity(name)));
    edit_scripts(&mut driver, StableId(10), |slots| slots[0].set_field("To", flame));
    edit_scripts(&mut driver, StableId(3), |it| {
        it.push(ScriptSlot::new("Burn").with_field("To", horse))
    });
    let before = flat(driver.document().world());
    for folder in ["file/art", "crumb/art"] {
        driver.drag("entity/Torch", folder);
        assert_eq!(flat(driver.document().world()), before);
        assert_eq!(flat(&reopened(&driver, |text| text).world), before);
    }
}

#[test]
fn cutting_and_pasting_moves_entities_with_the_references_to_them() {
    let mut driver = start();
    let target = Value::Entity(driver.entity("Flame"));
    edit_scripts(&mut driver, StableId(10), |slots| slots[0].set_field("To", target));
    driver.click("entity/Torch");
    driver.ctrl(Key::X);
    assert!(driver.text().contains("To: entity(none)"));
    driver.ctrl(Key::V);
    assert!(driver.text().contains("To: entity(3)") && driver.text().contains("entity 3 parent 1"));
    driver.ctrl(Key::V);
    assert_eq!(driver.text().matches("Flame").count(), 2);
}

#[test]
fn any_sequence_of_operations_reopens_alike_and_leaves_the_rest_following() {
    // Set the variable to search further.
    let seeds = std::env::var("FILBERT_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut state: u64 = seed;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        let (mut driver, mut log) = (start(), Vec::new());
        for round in 0..20 {
            let all = whole(driver.document().world()).entities;
            let [one, other] = [(); 2].map(|()| all[below(all.len())].id);
            let (mut expected, tree) = (followers(&driver), tree_of(&driver, one));
            let link = driver.document().world().get::<PrefabLink>(find(&driver, one).unwrap());
            let (is_instance, name) =
                (link.is_some_and(|it| it.prefab().is_some()), format!("E{round}"));
            let has_room = all.len() + tree.len() < 16;
            let operation = below(12);
            log.push((operation, one.0, other.0));
            select(&mut driver, one, &name);
            let before = flat(driver.document().world());
            match operation {
                0 | 1 if has_room => {
                    match operation {
                        0 => driver.ctrl(Key::D),
                        _ => [Key::C, Key::V].into_iter().for_each(|key| driver.ctrl(key)),
                    }
                    let copy = driver.selected_entities()[0];
                    let copies = tree_of(&driver, *driver.document().world().get(copy).unwrap());
                    assert!(copies.len() == tree.len() && copies[0] != one);
                    let alike =
                        tree.iter().zip(copies).filter(|it| is_instance && expected.contains(it.0));
                    expected.extend(Vec::from_iter(alike.map(|(_, copy)| copy)));
                }
                2 | 3 => {
                    let folder = if driver.sees("file/art") { "file/art" } else { "crumb/art" };
                    driver.drag(&format!("entity/{name}"), folder);
                    assert_eq!(flat(driver.document().world()), before, "seed {seed}: {log:?}");
                    let has_mark = |id: &StableId| {
                        driver.document().world().has::<Circle>(find(&driver, *id).unwrap())
                    };
                    expected.extend(tree_of(&driver, one).into_iter().filter(has_mark));
                }
                4 if !tree.contains(&other) => {
                    let position = Position { parent: Some(other), index: Some(below(2)) };
                    driver.edit([Edit::Reparent { entity: one, position, keep: Keep::Local }]);
                    expected.retain(|id| is_instance || !tree.contains(id));
                }
                0 | 1 | 5 if all.len() - tree.len() > 4 => driver.ctrl(Key::X),
                6 if driver.sees("Apply all overrides to the prefab") => {
                    driver.click("Apply all overrides to the prefab");
                }
                7 if driver.sees("Revert all overrides") => driver.click("Revert all overrides"),
                8 => {
                    let target = Value::Entity(find(&driver, tree[below(tree.len())]).unwrap());
                    edit_scripts(&mut driver, one, |slots| match slots.first_mut() {
                        Some(slot) => slot.set_field("To", target),
                        None => slots.push(ScriptSlot::new("Look").with_field("To", target)),
                    });
                }
                9 => edit_scripts(&mut driver, one, |slots| match below(2) {
                    0 if !slots.is_empty() => _ = slots.remove(0),
                    _ => slots.push(ScriptSlot::new(name)),
                }),
                10 => {
                    driver.ctrl(Key::S);
                    driver.open(&driver.path(""));
                    expected.clear();
                    assert_eq!(flat(driver.document().world()), before);
                }
                _ => {
                    let steps = 1 + below(4);
                    for action in [Action::Undo, Action::Redo] {
                        (0..steps).for_each(|_| driver.ask(action.clone()));
                    }
                    driver.settle();
                    assert_eq!(flat(driver.document().world()), before, "seed {seed}: {log:?}");
                }
            }
            driver.settle();
            let context = format!("seed {seed}: {log:?}\n{}", driver.text());
            let again = reopened(&driver, |text| text);
            assert_eq!(flat(&again.world), flat(driver.document().world()), "{context}");
            expected.retain(|&id| find(&driver, id).is_some());
            let lost: Vec<_> = expected.difference(&followers(&driver)).copied().collect();
            assert!(lost.is_empty(), "{lost:?} no longer follow; {context}");
        }
    }
}
