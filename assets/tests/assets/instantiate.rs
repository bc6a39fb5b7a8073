//! Instances that are copied from a compiled prefab, against those that a scene expands.

use filbert::scene::{
    Hierarchy, Keep, Name, SceneWorld, ScriptShapes, Scripts, StableId, StableIds, Transform,
};
use filbert_assets::{Assets, PrefabLink, Scene, SceneEntity, instantiate, instantiate_many};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Shape, StructShape};
use filbert_ecs::{OnTargetDespawn, Relation};
use filbert_scene::{AssetRef, kind};
use glam::Vec3;

use crate::prefabs::Game;
use crate::support::{Random, assets, entity, named, warnings};

type Prefab = AssetRef<kind::Prefab>;

#[derive(Clone, Default, Reflect)]
struct Aims {
    at: Entity,
    also: Vec<Entity>,
}

#[derive(Clone, Default, Reflect)]
struct HeldBy;

impl Relation for HeldBy {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct Asleep;

/// A hook adds one to it, and gives its entity a `Counted`.
#[derive(Clone, Default, Reflect)]
struct Counter(u32);

#[derive(Clone, Default, Reflect)]
struct Counted;

fn open(game: &Game) -> World {
    let mut world = game.open();
    world.register::<Aims>();
    world.register_relation::<HeldBy>();
    world.register_flag::<Asleep>();
    world.register::<Counter>();
    world.register::<Counted>();
    world.on_add::<Counter>(|hook, entity| {
        hook.get_mut::<Counter>(entity).unwrap().0 += 1;
        hook.commands().insert(entity, (Counted,));
    });
    world
}

fn prefab(world: &World, name: &str) -> Prefab {
    assets(world).id_of(name).into()
}

/// Makes an instance as loading a scene does.
fn expand(world: &mut World, prefab: Prefab, parent: Option<Entity>) -> Entity {
    let id = world.resource_mut::<StableIds>().unwrap().next_id();
    let mut scene = Scene::default();
    scene.entities.push(SceneEntity::instance(id, prefab, assets(world)));
    scene.insert(world, parent, None).unwrap()[0]
}

/// The scene as it would be saved, and then every entity with all that it has.
fn describe(world: &World) -> Vec<String> {
    let (hierarchy, held) = (world.resource::<Hierarchy>().unwrap(), world.relations::<HeldBy>());
    let all = hierarchy.roots().flat_map(|root| hierarchy.subtree(root));
    let lines = all.map(|(entity, depth)| {
        let values = world
            .all_components_of(entity)
            .map(|id| (world.components()[id].name(), world.get_value(entity, id)));
        let id = *world.get::<StableId>(entity).unwrap();
        assert_eq!(world.resource::<StableIds>().unwrap().entity(id), Some(entity));
        let link = world.get::<PrefabLink>(entity).map(PrefabLink::prefab);
        let sources = Vec::from_iter(held.unwrap().sources(entity));
        format!("{entity} {depth} {link:?} {sources:?} {:?}", Vec::from_iter(values))
    });
    [Scene::capture(world).to_text()].into_iter().chain(lines).collect()
}

/// A prefab of a few entities, which may have any of the things that need care.
fn random_prefab(random: &mut Random) -> String {
    let count = 1 + random.below(6);
    let mut text = String::new();
    for id in 1..=count {
        text += &format!("entity {id} ");
        if id > 1 && random.below(8) != 0 {
            text += &format!("parent {} ", 1 + random.below(id - 1));
        }
        if random.below(5) == 0 {
            text += "from asset(\"cart.prefab\") ";
        }
        let [a, b, c] = [(); 3].map(|()| 1 + random.below(count));
        let choices = [
            (2, format!("Name: \"part {id}\"")),
            (2, format!("Transform: {{ translation: [{a}, {b}, 0.1] }}")),
            (3, "Sprite: { texture: asset(\"skin.png\") }".into()),
            (4, "SpriteAnimation: {}".into()),
            (3, format!("Aims: {{ at: entity({a}), also: [entity({b}), entity({c})] }}")),
            (4, format!("HeldBy: {{ target: entity({c}) }}")),
            (4, "Asleep: {}".into()),
            (5, "Inactive: {}".into()),
            (3, format!("Counter: {a}")),
            (
                3,
                format!("Scripts: {{ slots: [{{ class: \"A\", fields: {{ B: entity({b}) }} }}] }}"),
            ),
            (40, format!("Unknown: {{ to: entity({a}) }}")),
            (40, format!("Circle: {{ no_such_field: {b} }}")),
        ];
        let chosen = choices.into_iter().filter(|(odds, _)| random.below(*odds) == 0);
        text += &format!("{{ {} }}\n", Vec::from_iter(chosen.map(|it| it.1)).join(", "));
    }
    text
}

#[test]
fn a_copied_instance_equals_an_expanded_one() {
    let game = Game::new("entity 10 {}, entity 20 { Inactive: {} }");
    game.0.png("game/skin.png", 7);
    for seed in 0..150 {
        let text = random_prefab(&mut Random(seed));
        game.write("random.prefab", &text);
        let [mut copied, mut expanded] = [(); 2].map(|()| open(&game));
        let prefab = prefab(&copied, "random.prefab");
        assert_eq!(prefab, self::prefab(&expanded, "random.prefab"));
        for parent in [None, Some(10), Some(20), None] {
            let parent = parent.map(|id| entity(&copied, id));
            let root = instantiate(&mut copied, prefab, parent).unwrap();
            assert_eq!(root, expand(&mut expanded, prefab, parent));
            assert_eq!(describe(&copied), describe(&expanded), "{text}");
        }
    }
}

#[test]
fn a_dead_reference_and_a_taken_id_give_what_a_scene_would() {
    let game = Game::new("");
    game.write("lost.prefab", "entity 1 { Aims: { at: entity(99) } }");
    let [mut copied, mut expanded] = [(); 2].map(|()| open(&game));
    for world in [&mut copied, &mut expanded] {
        let next = world.resource::<StableIds>().unwrap().clone().next_id();
        world.spawn((PrefabLink::part_id(next, StableId(3)),));
    }
    for name in ["cart.prefab", "lost.prefab", "cart.prefab"] {
        let [a, b] = [&copied, &expanded].map(|world| prefab(world, name));
        instantiate(&mut copied, a, None).unwrap();
        expand(&mut expanded, b, None);
        assert_eq!(describe(&copied), describe(&expanded));
    }
}

#[test]
fn a_copied_instance_goes_straight_into_its_tables() {
    let game = Game::new("");
    let mut world = open(&game);
    let (cart, before) = (prefab(&world, "cart.prefab"), world.table_stats().count());
    instantiate(&mut world, cart, None).unwrap();
    assert_eq!(world.table_stats().count(), before + 3);
}

#[test]
fn a_changed_prefab_is_compiled_again_and_its_copies_follow() {
    let game = Game::new("");
    game.write("train.prefab", r#"entity 1 {}, entity 2 parent 1 from asset("cart.prefab") {}"#);
    let mut world = open(&game);
    let train = prefab(&world, "train.prefab");
    let names_after = |world: &mut World| {
        instantiate(world, train, None).unwrap();
        Vec::from_iter(world.iter::<&Name>().map(|name| name.0.clone()))
    };
    assert_eq!(names_after(&mut world).len(), 3);
    game.edit(&mut world, "cart.prefab", r#"entity 1 { Name: "Sled" }"#);
    assert_eq!(names_after(&mut world), ["Sled", "Sled"]);

    std::fs::remove_file(game.0.path("game/train.prefab")).unwrap();
    assets(&world).refresh();
    let error = instantiate(&mut world, train, None).unwrap_err().to_string();
    assert_eq!(error, "\"train.prefab\" is missing, or is not a prefab or a scene.");
}

#[test]
fn new_types_and_renamed_scripts_are_noticed() {
    #[derive(Clone, Default, Reflect)]
    struct Late(u8);

    let game = Game::new("");
    game.write("late.prefab", "entity 1 { Late: 4 }");
    let mut world = open(&game);
    let [late, cart] = ["late.prefab", "cart.prefab"].map(|name| prefab(&world, name));
    let logged = warnings(|| (0..3).for_each(|_| _ = instantiate(&mut world, late, None).unwrap()));
    assert_eq!(logged.len(), 1, "{logged:?}");
    world.register::<Late>();
    let root = instantiate(&mut world, late, None).unwrap();
    assert_eq!(world.get::<Late>(root).unwrap().0, 4);

    for class in ["Steer", "Ride"] {
        let mut shapes = ScriptShapes::default();
        shapes.add(class, &["Drive".into()], Shape::Struct(StructShape::new(class, Vec::new())));
        world.insert_transient(shapes);
        for _ in 0..2 {
            let root = instantiate(&mut world, cart, None).unwrap();
            let driver = world.resource::<Hierarchy>().unwrap().children(root).next().unwrap();
            assert_eq!(world.get::<Scripts>(driver).unwrap().slots[0].class, class);
        }
    }
}

#[test]
fn the_hash_does_not_show_whether_a_prefab_was_compiled_already() {
    let game = Game::new("");
    let mut world = open(&game);
    world.clone_into_forks::<Assets>();
    let (cart, start) = (prefab(&world, "cart.prefab"), world.snapshot().unwrap());
    let mut fork = world.fork().unwrap();
    let hash_after = |world: &mut World| {
        (0..2).for_each(|_| _ = instantiate(world, cart, None).unwrap());
        world.state_hash().unwrap()
    };
    let first = hash_after(&mut world);
    world.restore(&start).unwrap();
    assert_eq!([hash_after(&mut world), hash_after(&mut fork)], [first; 2]);
}

#[test]
fn a_batch_is_one_instance_at_each_translation() {
    let game = Game::new("entity 10 {}");
    game.write("bare.prefab", r#"entity 1 { Name: "Bare" }"#);
    let (mut world, mut carts) = (open(&game), Vec::new());
    let (cart, parent) = (prefab(&world, "cart.prefab"), entity(&world, 10));
    instantiate_many(&mut world, cart, [Vec3::X, Vec3::Y], Some(parent), &mut carts).unwrap();
    assert!(world.resource::<Hierarchy>().unwrap().children(parent).eq(carts.iter().copied()));
    let transforms = carts.iter().map(|&cart| *world.get::<Transform>(cart).unwrap());
    let placed = Vec::from_iter(transforms.map(|it| (it.translation, it.scale.x)));
    assert_eq!(placed, [(Vec3::X, 2.0), (Vec3::Y, 2.0)]);

    let (bare, count) = (prefab(&world, "bare.prefab"), world.len());
    let error = instantiate_many(&mut world, bare, [Vec3::X], None, &mut carts).unwrap_err();
    assert!(error.to_string().starts_with("\"bare.prefab\" can't be placed"), "{error}");
    assert_eq!(world.len(), count);
}

#[test]
fn a_prefab_with_several_roots_is_placed_as_one() {
    let game = Game::new("");
    game.write(
        "pair.prefab",
        "entity 1 { Transform: { translation: [1, 0, 0] } } entity 2 { Transform: {} }",
    );
    let (mut world, mut pairs) = (open(&game), Vec::new());
    let pair = prefab(&world, "pair.prefab");
    instantiate_many(&mut world, pair, [Vec3::Y], None, &mut pairs).unwrap();
    let parts = world.resource::<Hierarchy>().unwrap().children(pairs[0]);
    let place = |part| filbert_scene::script_api::placement(&world, part).translation.to_array();
    assert_eq!(Vec::from_iter(parts.map(place)), [[1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_clone_has_its_own_ids_links_and_references() {
    let game = Game::new("entity 10 { Inactive: {} }");
    game.write(
        "deep.prefab",
        r#"entity 1 { Name: "a", Aims: { at: entity(4) } }
           entity 2 parent 1 { Name: "b", Asleep: {} }
           entity 3 parent 2 { Name: "c", HeldBy: { target: entity(1) } }
           entity 4 parent 1 { Name: "d" }"#,
    );
    let mut world = open(&game);
    let (deep, parent) = (prefab(&world, "deep.prefab"), entity(&world, 10));
    let original = instantiate(&mut world, deep, None).unwrap();
    let outside = named(&world, "b");
    world.get_mut::<Aims>(original).unwrap().also = vec![parent, outside];
    world.set_parent(original, Some(parent), Keep::Local).unwrap();

    let copy = world.clone_tree(original).unwrap();
    let hierarchy = world.resource::<Hierarchy>().unwrap();
    let (tree, depths): (Vec<_>, Vec<_>) = hierarchy.subtree(copy).unzip();
    assert_eq!((depths, hierarchy.parent(copy)), (vec![0, 1, 2, 1], Some(parent)));
    let aims = world.get::<Aims>(copy).unwrap();
    assert_eq!((aims.at, &aims.also[..]), (tree[3], &[parent, tree[1]][..]));
    assert_eq!(world.relations::<HeldBy>().unwrap().target(tree[2]), Some(copy));
    assert!(world.flag::<Asleep>(tree[1]) && tree.iter().all(|&it| world.has::<Disabled>(it)));
    // It checks that each id leads back to its entity.
    assert_eq!(describe(&world).len(), 10);
}
