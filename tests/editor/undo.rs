//! The undo history survives a reload of the scripts, which recreates every entity.

use filbert::prelude::*;
use filbert_editor::{Action, Edit, Position, Selection};

use super::driver::{Driver, set};
use crate::support::write;

const SCENE: &str = r#"
entity 1 { Name: "a", Transform: { scale: [3, 3, 3] }, Armour: { Plates: 3 } }
entity 2 parent 1 { Name: "b", Transform: {}, Scripts: { slots: [{ class: "Guard", fields: { Ward: entity(4) } }] } }
entity 3 parent 2 { Name: "c", Transform: { translation: [1, 0, 0] }, Armour: { Plates: 1 } }
entity 4 { Name: "d", Transform: {}, Scripts: { slots: [{ class: "Guard", fields: { Ward: entity(3) } }] } }
"#;

const SCRIPTS: &str = "using Filbert;
    public class Guard : Entity { public Entity Ward; }
    [Component] public struct Armour { public int Plates; }";

fn random_step(driver: &mut Driver, below: &mut impl FnMut(usize) -> usize) {
    let world = driver.document().world();
    let mut ids: Vec<_> = world.iter_filtered::<&StableId, IncludeDisabled>().copied().collect();
    // Pasted entities' ids are random, so only their places repeat from run to run.
    let scene = driver.document().scene();
    ids.sort_by_key(|&id| scene.entities.iter().position(|entity| entity.id == id));
    let [entity, other] = [(); 2].map(|()| ids[below(ids.len())]);
    let guard =
        format!("{{ slots: [{{ class: \"Guard\", fields: {{ Ward: entity({other}) }} }}] }}");
    let component = ["Armour", "Scripts", "Inactive"][below(3)].to_owned();
    let edit = match below(10) {
        0 | 1 if ids.len() < 30 => {
            driver.screen.editor.world.resource_mut::<Selection>().unwrap().set([entity, other]);
            driver.ctrl(Key::C);
            return driver.ctrl(Key::V);
        }
        0..=2 if scene.entities[0].id != entity => Edit::Delete(entity),
        3 => Edit::Add { entity, component, value: None },
        4 => Edit::Remove { entity, component },
        5 | 6 if scene.entities[0].id != entity => {
            let parent = Some(other).filter(|_| below(3) > 0);
            let position = Position { parent, index: Some(1 + below(3)) };
            Edit::Reparent { entity, position, keep: Keep::World }
        }
        7 => set(entity.0, "Scripts", &guard),
        8 => set(entity.0, "Armour", &format!("{{ Plates: {} }}", below(1000))),
        _ => set(entity.0, "Transform", &format!("{{ translation: [{}, 0.3, 0] }}", below(1000))),
    };
    driver.edit([edit]);
}

#[test]
fn two_hundred_edits_with_a_script_reload_midway_undo_and_redo_to_the_byte() {
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("Guard.cs"), SCRIPTS);
    let mut driver = driver.showing(SCENE);
    driver.click("entity/a");
    let mut state = 3u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut states = vec![driver.text()];
    for count in [100, 200] {
        while states.len() <= count {
            random_step(&mut driver, &mut below);
            states.push(driver.text());
            states.dedup();
        }
        if count == 100 {
            let more =
                format!("{SCRIPTS} [Component] public struct Shield {{ public float Size; }}");
            write(&driver.path("Guard.cs"), more);
            driver.screen.editor.refresh_scripts();
            driver.settle();
            assert!(driver.document().world().components().by_name("Shield").is_some());
            assert_eq!(Some(&driver.text()), states.last());
        }
    }
    // An edit that changes nothing is a step too, so use the saved mark to find the history's ends.
    let mut undone = vec![driver.text()];
    while !driver.document().is_saved() {
        assert!(undone.len() < 2000, "undo never arrives");
        driver.ask(Action::Undo);
        undone.push(driver.text());
    }
    for expected in undone.iter().rev().skip(1) {
        driver.ask(Action::Redo);
        assert_eq!(&driver.text(), expected);
    }
    undone.dedup();
    assert!(undone.iter().rev().eq(&states), "undo went through other states than the edits had");
}
