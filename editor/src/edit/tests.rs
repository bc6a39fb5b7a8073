//! Every edit can be undone and redone, to the byte.

use filbert::ecs::reflect::Value;
use filbert::jobs::Pool;
use filbert::scene::{Hierarchy, StableIds};
use filbert::{App, Engine};

use super::*;

#[derive(Clone, Default, Reflect)]
struct Follow {
    target: Entity,
    gap: f32,
}

const SCENE: &str = r#"filbert scene 1
entity 1 { Name: "a", Transform: { translation: [10, 0, 0], scale: [3, 3, 3] }, Mystery: { x: 1 } }
entity 2 parent 1 { Name: "b", Transform: { translation: [1, 0, 0] }, Follow: { target: entity(4) } }
entity 3 parent 2 { Name: "c", Transform: {} }
entity 4 { Name: "d", Transform: { rotation: [0, 0, 0.6, 0.8] }, Follow: { target: entity(3) } }
end
"#;

fn app() -> App {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Follow>());
    let mut app = App::preview(&engine);
    app.load(&Scene::from_text(SCENE).unwrap()).unwrap();
    app
}

fn text(world: &World) -> String {
    Scene::capture(world).to_text()
}

fn set_follow(entity: StableId, field: &'static str, value: Data) -> Edit {
    Edit::Set {
        entity,
        component: "Follow".into(),
        value: Data::Struct(vec![(field.into(), value)]),
    }
}

fn ids(world: &World) -> Vec<StableId> {
    world.iter_filtered::<&StableId, IncludeDisabled>().copied().collect()
}

fn random_edit(world: &World, below: &mut impl FnMut(usize) -> usize) -> Edit {
    let ids = ids(world);
    let [entity, other] = [(); 2].map(|()| ids.get(below(ids.len() + 1)).copied());
    let position = Position { parent: other, index: Some(below(4)) };
    let name = ["Follow", "Sprite", "Inactive"][below(3)].to_owned();
    match (entity, below(12)) {
        (Some(entity), 0) => Edit::Delete(entity),
        (Some(entity), 1 | 2) => Edit::Add { entity, component: name, value: None },
        (Some(entity), 3) => Edit::Remove { entity, component: name },
        (Some(entity), 4 | 5) => Edit::Reparent { entity, position, keep: Keep::World },
        (Some(entity), 6 | 7) => set_follow(entity, "target", Data::Entity(other)),
        (Some(entity), 8) => set_follow(entity, "gap", Data::F32(below(100) as f32 / 7.0)),
        _ => {
            let mut trees = Scene::from_text(SCENE).unwrap();
            let mut next = below(1 << 30) as u64;
            trees.renumber(|| {
                next += 1;
                StableId(next)
            });
            Edit::Spawn { trees, position }
        }
    }
}

#[test]
fn random_edits_undo_and_redo_through_the_same_bytes() {
    for seed in 1..=2u64 {
        let mut state = seed;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        let (mut app, mut history) = (app(), History::default());
        let world = &mut app.world;
        let mut states = vec![text(world)];
        while states.len() <= 200 {
            // A gesture of a few frames, each with a few edits.
            let (start, mut before) = (history.revision(), states.last().unwrap().clone());
            for _ in 0..=below(2) {
                let edits = match below(8) {
                    0 => {
                        ids(world).into_iter().filter(|_| below(3) == 0).map(Edit::Delete).collect()
                    }
                    _ => (0..=below(2)).map(|_| random_edit(world, &mut below)).collect(),
                };
                let result = history.perform(world, edits);
                let old = std::mem::replace(&mut before, text(world));
                assert!(result.is_ok() || old == before, "a refusal left a trace");
            }
            history.end_gesture();
            states.extend((history.revision() != start).then_some(before));
            if states.len() == 100 {
                // The history must outlive every handle.
                let reloaded = Scene::from_text(&text(world)).unwrap();
                world.clear();
                reloaded.spawn(world).unwrap();
            }
        }
        for state in states.iter().rev().skip(1) {
            history.undo(world).unwrap();
            assert_eq!(&text(world), state, "seed {seed}");
        }
        assert!(history.is_saved() && history.undo_label().is_none());
        for state in &states[1..] {
            history.redo(world).unwrap();
            assert_eq!(&text(world), state, "seed {seed}");
        }
    }
}

#[test]
fn references_to_a_deleted_entity_come_back_with_it() {
    let (mut app, mut history) = (app(), History::default());
    history.perform(&mut app.world, vec![Edit::Delete(StableId(2))]).unwrap();
    history.undo(&mut app.world).unwrap();
    let entity = |id| app.world.resource::<StableIds>().unwrap().entity(StableId(id)).unwrap();
    assert_eq!(app.world.get::<Follow>(entity(4)).unwrap().target, entity(3));
    assert_eq!(app.world.get::<Follow>(entity(2)).unwrap().target, entity(4));
    assert!(app.world.resource::<Hierarchy>().unwrap().children(entity(1)).eq([entity(2)]));
}

#[test]
fn a_gesture_is_one_step_but_not_across_a_save() {
    let (mut app, mut history) = (app(), History::default());
    let world = &mut app.world;
    let gap = |world: &World| {
        let entity = world.resource::<StableIds>().unwrap().entity(StableId(2)).unwrap();
        world.get::<Follow>(entity).unwrap().gap.to_value()
    };
    for step in 1..=6 {
        let edit = set_follow(StableId(2), "gap", Data::Int(step));
        history.perform(world, vec![edit]).unwrap();
        assert!(!history.is_saved());
        if step == 3 {
            history.mark_saved();
        }
    }
    history.undo(world).unwrap();
    assert_eq!((gap(world), history.is_saved()), (Value::F32(3.0), true));
    history.undo(world).unwrap();
    assert_eq!((gap(world), history.is_saved()), (Value::F32(0.0), false));
}
