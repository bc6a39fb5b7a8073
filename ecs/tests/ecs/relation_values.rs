//! Authored relationships, as the methods that take an id show them.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder, Value};
use filbert_ecs::{ComponentId, Relation, Role, WorldError};

use crate::A;
use crate::relations::{Follows, Likes, PartOf, related_world};

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(former_name = "Watches")]
struct Guards {
    range: u64,
    relief: Entity,
}

impl Relation for Guards {}

fn id(world: &World, name: &str) -> ComponentId {
    world.components().by_name(name).unwrap().id()
}

fn aimed_at(target: Entity) -> Value {
    Value::with_field("target", Value::Entity(target))
}

fn link(target: Entity, data: u64) -> Value {
    Value::Struct(vec![
        ("target".into(), Value::Entity(target)),
        ("data".into(), Value::UInt(data)),
    ])
}

fn list(items: &[(Entity, u64)]) -> Value {
    Value::with_field("links", Value::List(items.iter().map(|it| link(it.0, it.1)).collect()))
}

fn links<R: Relation>(world: &World) -> Vec<(Entity, R, Entity)> {
    world.relations::<R>().unwrap().iter().map(|it| (it.0, it.1.clone(), it.2)).collect()
}

#[test]
fn a_link_is_an_authored_component_of_its_source() {
    let (mut world, [a, b, c]) = related_world(1);
    let guards = world.register_relation::<Guards>();
    let shape = |name| world.components().by_name(name).unwrap().shape().unwrap().fingerprint();
    assert_eq!(shape("Watches"), "{ target: Entity, range: u64, relief: Entity }");
    assert_eq!(shape("PartOf"), "{ target: Entity }");
    assert_eq!(shape("Likes"), "{ links: Vec<{ target: Entity, data: u64 }> }");
    assert_eq!(world.components()[guards].role(), Role::Authored);

    world.relate(a, Guards { range: 3, relief: c }, b).unwrap();
    assert!(world.all_components_of(a).eq([id(&world, "A"), guards]));
    assert!(world.has_by_id(a, guards) && !world.has_by_id(b, guards));
    assert_eq!(world.get_value(a, guards).unwrap().field("range"), Some(&Value::UInt(3)));

    world.set_value(a, guards, &Value::with_field("range", Value::UInt(4))).unwrap();
    world.set_value(a, guards, &aimed_at(c)).unwrap();
    assert_eq!(links(&world), [(a, Guards { range: 4, relief: c }, c)]);
    world.map_entities(a, |_| b);
    assert_eq!(links(&world), [(a, Guards { range: 4, relief: b }, b)]);

    let missing = world.set_value(b, guards, &aimed_at(c));
    assert!(matches!(missing, Err(WorldError::MissingComponent { .. })));
    let bad = world.set_value(a, guards, &Value::with_field("target", Value::UInt(1))).unwrap_err();
    assert_eq!(bad.to_string(), "Guards: target: expected an entity, found 1");
    world.remove_by_id(a, guards).unwrap();
    assert_eq!((links::<Guards>(&world), world.get_value(a, guards)), (vec![], None));
}

#[test]
fn a_value_reads_back_as_written_even_if_it_cannot_be_linked() {
    let (mut world, [a, b, c, dead]) = related_world(1);
    let [likes, follows] = ["Likes", "Follows"].map(|name| id(&world, name));
    world.despawn(dead).unwrap();
    let untouched = world.state_hash();

    // An inspector adds the component first, and its target later.
    world.insert_value(a, follows, &Value::default()).unwrap();
    world.insert_value(b, likes, &Value::default()).unwrap();
    world.set_value(a, follows, &Value::with_field("data", Value::UInt(5))).unwrap();
    let written = list(&[(dead, 1), (c, 2), (c, 3), (Entity::DANGLING, 4), (b, 5)]);
    world.insert_value(a, likes, &written).unwrap();
    assert_eq!(links(&world), [(a, Likes(2), c), (a, Likes(5), b)]);

    let (mut loaded, []) = related_world(1);
    loaded.restore_image(&world.image().unwrap()).unwrap();
    for mut world in [loaded, world.fork().unwrap(), world] {
        assert_eq!(world.get_value(a, follows), Some(link(Entity::DANGLING, 5)));
        assert_eq!(world.get_value(a, likes).as_ref(), Some(&written));
        assert_eq!(world.get_value(b, likes), Some(list(&[])));
        world.set_value(a, follows, &aimed_at(b)).unwrap();
        assert_eq!(links(&world), [(a, Follows(5), b)]);
        world.map_entities(a, |old| if old == dead { a } else { old });
        assert!(world.relations::<Likes>().unwrap().targets(a).eq([a, c, b]));

        for (entity, id) in [(a, follows), (a, likes), (b, likes)] {
            assert_ne!(world.state_hash(), untouched);
            world.remove_by_id(entity, id).unwrap();
        }
        assert_eq!(world.state_hash(), untouched);
    }
}

#[test]
fn an_unlinked_value_gives_way_to_a_link_and_dies_with_its_source() {
    let (mut world, [a, b]) = related_world(1);
    let follows = id(&world, "Follows");
    for entity in [a, b] {
        world.insert_value(entity, follows, &Value::default()).unwrap();
    }
    world.relate(a, Follows(1), b).unwrap();
    assert_eq!(world.get_value(a, follows), Some(link(b, 1)));
    world.clear();
    let (mut plain, [_, _]) = related_world(1);
    plain.clear();
    assert_eq!(world.state_hash(), plain.state_hash());
}

#[test]
fn editing_a_list_keeps_the_links_that_stay_in_their_places() {
    let (mut world, [a, b, c, d]) = related_world(1);
    let likes = id(&world, "Likes");
    for (source, target) in [(a, c), (b, c), (a, d)] {
        world.relate(source, Likes(0), target).unwrap();
    }
    world.set_value(a, likes, &list(&[(b, 1), (c, 2)])).unwrap();
    assert_eq!(links(&world), [(a, Likes(1), b), (a, Likes(2), c), (b, Likes(0), c)]);
    assert!(world.relations::<Likes>().unwrap().sources(c).eq([a, b]));
}

#[test]
fn a_value_that_closes_a_cycle_is_refused() {
    let (mut world, [a, b, c]) = related_world(1);
    let part_of = id(&world, "PartOf");
    world.relate(a, PartOf, b).unwrap();
    world.relate(b, PartOf, c).unwrap();
    let refused = world.set_value(b, part_of, &aimed_at(a));
    assert!(matches!(refused, Err(WorldError::RelationCycle { .. })));
    assert_eq!(links(&world), [(a, PartOf, b), (b, PartOf, c)]);

    let refused = world.defer_links(|world| world.insert_value(c, part_of, &aimed_at(a)));
    assert!(matches!(refused, Err(WorldError::RelationCycle { .. })));
    assert_eq!(world.get_value(c, part_of), Some(aimed_at(a)));
    assert_eq!(links(&world), [(a, PartOf, b), (b, PartOf, c)]);
}

#[test]
fn deferred_links_are_made_only_once_their_targets_are_right() {
    let (mut source, [a, b, c]) = related_world(1);
    source.relate(a, PartOf, b).unwrap();
    source.relate(b, PartOf, c).unwrap();
    let (part_of, mut bytes) = (id(&source, "PartOf"), Encoder::new());
    assert!(source.encode_component(a, part_of, &mut bytes));
    assert!(source.encode_component(b, part_of, &mut bytes));

    // In this world, the encoded handles name the two copies themselves.
    let (mut world, [root]) = related_world(1);
    world.on_relate::<PartOf>(|hook, source, _| hook.send(source));
    let load = |world: &mut World| {
        let copies = world.spawn_encoded(2, &[(part_of, bytes.as_bytes())]).unwrap();
        for &copy in &copies {
            world.map_entities(copy, |old| if old == b { copies[1] } else { root });
        }
        assert_eq!(links::<PartOf>(world), []);
        copies
    };
    assert_eq!(world.defer_links(load), Ok(vec![b, c]));
    assert_eq!(links(&world), [(b, PartOf, c), (c, PartOf, root)]);
    assert_eq!(world.events::<Entity>(), [b, c]);
    assert_eq!(world.components_of(b), []);
}

#[test]
fn links_are_copied_and_decoded_like_components() {
    let (mut world, [a, b, c, d]) = related_world(1);
    world.relate(a, Likes(1), b).unwrap();
    world.relate(a, Follows(2), b).unwrap();
    world.insert_one(a, A(7)).unwrap();
    world.copy_components(a, c, |info| info.name() != "Follows").unwrap();
    assert_eq!(links(&world), [(a, Likes(1), b), (c, Likes(1), b)]);
    assert_eq!(world.get(c), Some(&A(7)));

    let (follows, mut bytes) = (id(&world, "Follows"), Encoder::new());
    assert!(world.encode_component(a, follows, &mut bytes));
    world.insert_encoded(d, follows, &mut Decoder::new(bytes.as_bytes())).unwrap();
    let spawned = world.spawn_encoded(1, &[(follows, bytes.as_bytes())]).unwrap()[0];
    assert_eq!(links(&world), [a, d, spawned].map(|source| (source, Follows(2), b)));
}
