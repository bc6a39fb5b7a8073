//! Edits of relationships and flags can be undone and redone, whatever their despawn rules take.

use filbert::ecs::{OnTargetDespawn, Relation};
use filbert::jobs::Pool;
use filbert::{App, Engine};

use super::*;

#[derive(Clone, Default, Reflect)]
struct CarriedBy;

impl Relation for CarriedBy {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct RestsOn;

impl Relation for RestsOn {
    const MANY_TARGETS: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSourceIfLast;
}

#[derive(Clone, Default, Reflect)]
struct Follows;

impl Relation for Follows {}

#[derive(Clone, Default, Reflect)]
struct Asleep;

const COUNT: u64 = 10;

fn app() -> App {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| {
        world.register_relation::<CarriedBy>();
        world.register_relation::<RestsOn>();
        world.register_relation::<Follows>();
        world.register_flag::<Asleep>();
    });
    let entities = (0..COUNT).map(|id| format!("entity {} {{ Name: \"e{0}\" }}\n", id + 1));
    let text = format!("filbert scene 1\n{}end\n", String::from_iter(entities));
    let mut app = App::preview(&engine);
    app.load(&Scene::from_text(&text).unwrap()).unwrap();
    app
}

fn link(target: StableId) -> Data {
    Data::Struct(vec![("target".into(), Data::Entity(Some(target)))])
}

fn add(entity: StableId, component: &str, value: Option<Data>) -> Edit {
    Edit::Add { entity, component: component.into(), value }
}

/// The scene's text, and how many of its items are real links.
fn state(world: &World) -> (String, usize) {
    let sources = |id| world.entities().filter_map(move |it| world.sources_by_id(it, id));
    (Scene::capture(world).to_text(), world.relation_ids().flat_map(sources).flatten().count())
}

#[test]
fn random_edits_undo_and_redo_through_the_same_links() {
    let mut seed = 1_u64;
    let mut below = |limit: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % limit
    };
    for _ in 0..20 {
        let (mut app, mut history) = (app(), History::default());
        let (world, mut states) = (&mut app.world, Vec::new());
        for _ in 0..60 {
            let [entity, other, third] = [(); 3].map(|()| StableId(1 + below(COUNT)));
            let both = vec![("links".into(), Data::List(vec![link(other), link(third)]))];
            let position = Position { parent: Some(other), index: None };
            let edits = match below(20) {
                0 => vec![Edit::Delete(entity), Edit::Delete(other)],
                1 => vec![Edit::Cut(entity), Edit::Cut(other)],
                2 => vec![Edit::Reparent { entity, position, keep: Keep::Local }],
                3 => vec![Edit::Remove { entity, component: "RestsOn".into() }],
                4 => vec![add(entity, "Asleep", None)],
                5 | 6 => {
                    vec![Edit::Set { entity, component: "CarriedBy".into(), value: link(other) }]
                }
                7..10 => vec![add(entity, "CarriedBy", Some(link(other)))],
                10..15 => vec![add(entity, "Follows", Some(link(other)))],
                _ => vec![add(entity, "RestsOn", Some(Data::Struct(both)))],
            };
            let before = state(world);
            match history.perform(world, edits) {
                Ok(()) => states.push([before, state(world)]),
                Err(_) => assert_eq!(state(world), before),
            }
            history.end_gesture();
        }
        for _ in 0..2 {
            for [before, _] in states.iter().rev() {
                history.undo(world).unwrap();
                assert_eq!(&state(world), before);
            }
            for [_, after] in &states {
                history.redo(world).unwrap();
                assert_eq!(&state(world), after);
            }
        }
    }
}

#[test]
fn a_refused_cycle_is_told_by_the_entities_names() {
    let [first, second] = [1, 2].map(StableId);
    let links = [(first, second), (second, first)];
    let edits = links.map(|(from, to)| add(from, "CarriedBy", Some(link(to))));
    let error = History::default().perform(&mut app().world, edits.into()).unwrap_err();
    let message = "cannot add the component: a `CarriedBy` link from e2 to e1 would make a cycle";
    assert_eq!(error.to_string(), message);
}
