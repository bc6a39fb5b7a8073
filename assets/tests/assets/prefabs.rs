//! Prefabs: instances, overrides, nesting and live updates.

use filbert::scene::{
    Circle, Hierarchy, Keep, Name, SceneWorld, Scripts, Sprite, StableId, Transform,
};
use filbert_assets::{PrefabLink, Scene, SceneEntity, begin_frame, open};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;
use glam::Vec3;

use crate::support::{
    Folder, Random, assets, entity, named, open_world, save, scene_text, warnings, world_of,
};

const CART: &str = r#"
    entity 1 { Name: "Cart", Transform: { scale: [2, 2, 2] }, Sprite: {} }
    entity 2 parent 1 {
        Name: "Driver"
        Transform: { translation: [0, 1, 0] }
        Scripts: { slots: [{ class: "Drive", fields: { Speed: 4.0, Grip: 1.0, Wheel: entity(3) } }] }
    }
    entity 3 parent 1 { Name: "Wheel", Transform: {}, Circle: {} }"#;

const TWO_CARTS: &str =
    r#"entity 10 from asset("cart.prefab") {}, entity 20 from asset("cart.prefab") {}"#;

pub struct Game(pub Folder);

impl Game {
    pub fn new(level: &str) -> Self {
        let game = Self(Folder::new());
        game.0.project("game");
        game.write("cart.prefab", CART);
        game.write("level.scene", level);
        game
    }

    pub fn write(&self, name: &str, body: &str) {
        self.0.write(&format!("game/{name}"), scene_text(body).replace("scene 1", "scene 2"));
    }

    pub fn open(&self) -> World {
        open_world(self.0.path("game/level.scene"))
    }

    pub fn save(&self, world: &World) -> String {
        save(world, self.0.path("game/level.scene"));
        self.0.read("game/level.scene")
    }

    /// Saves, and checks that the file gives the same world and then the same bytes.
    pub fn round_trip(&self, world: &World) -> String {
        let text = self.save(world);
        let again = self.open();
        assert_eq!(flat(&again), flat(world), "{text}");
        assert_eq!(self.save(&again), text);
        text
    }

    pub fn edit(&self, world: &mut World, name: &str, body: &str) {
        // The size differs too, for file systems whose clocks are coarse.
        let length = self.0.path(&format!("game/{name}")).metadata().map_or(0, |it| it.len());
        self.write(name, &format!("{body}{}", " ".repeat(length as usize)));
        assets(world).refresh();
        begin_frame(world);
    }
}

/// Every entity in full, numbered by its place.
pub fn flat(world: &World) -> String {
    let roots: Vec<_> = world.resource::<Hierarchy>().unwrap().roots().collect();
    let (mut scene, mut ids) = (Scene::capture_trees(world, &roots), 1..);
    scene.renumber(|| StableId(ids.next().unwrap()));
    scene.to_text()
}

pub fn part_id(instance: u64, path: &[u64]) -> StableId {
    let ids = std::iter::once(&instance).chain(path).map(|&id| StableId(id));
    ids.rev().reduce(|part, instance| PrefabLink::part_id(instance, part)).unwrap()
}

pub fn part(world: &World, instance: u64, path: &[u64]) -> Entity {
    entity(world, part_id(instance, path).0)
}

fn script_field(world: &World, entity: Entity, name: &str) -> Value {
    world.get::<Scripts>(entity).unwrap().slots[0].field(name).unwrap().clone()
}

fn transform(world: &World, entity: Entity) -> Transform {
    *world.get(entity).unwrap()
}

#[test]
fn instances_have_derived_ids_and_references_of_their_own() {
    let game = Game::new(TWO_CARTS);
    let world = game.open();
    assert_eq!(world.len(), 6);
    for cart in [10, 20] {
        assert_eq!(world.get(entity(&world, cart)), Some(&Name::new("Cart")));
        let wheel = script_field(&world, part(&world, cart, &[2]), "Wheel");
        assert_eq!(wheel, Value::Entity(part(&world, cart, &[3])));
    }
    let saved = "filbert scene 3\n\nentity 10 from asset(\"cart.prefab\") root 1 {\n}\n\n\
                 entity 20 from asset(\"cart.prefab\") root 1 {\n}\n\nend\n";
    assert_eq!(game.round_trip(&world), saved);
}

#[test]
fn only_what_was_edited_is_saved_and_the_rest_follows_the_prefab() {
    let game = Game::new(TWO_CARTS);
    let mut world = game.open();
    let (cart, driver) = (entity(&world, 10), part(&world, 10, &[2]));
    world.get_mut::<Transform>(cart).unwrap().translation.x = 5.0;
    world.get_mut::<Scripts>(driver).unwrap().slots[0].set_field("Speed", Value::F64(9.0));
    world.remove_one::<Sprite>(cart).unwrap();
    let expected = r#"entity 10 from asset("cart.prefab") root 1 {
    Transform: { translation: [5.0, 0.0, 0.0] }
    Sprite: removed
    part 2 {
        Scripts: { slots: items { Drive: { fields: { Speed: 9.0 } } } }
    }
}"#;
    let text = game.round_trip(&world);
    assert!(text.contains(expected), "{text}");

    let edited = CART.replace("[2, 2, 2]", "[3, 3, 3]").replace("Grip: 1.0", "Grip: 0.5");
    let edited = edited.replace(", Circle: {}", "") + "\nentity 4 parent 2 { Name: \"Hat\" }";
    game.edit(&mut world, "cart.prefab", &edited);
    assert_eq!((entity(&world, 10), part(&world, 10, &[2])), (cart, driver), "handles last");
    for world in [&world, &game.open()] {
        let (cart, driver) = (entity(world, 10), part(world, 10, &[2]));
        let Transform { translation, scale, .. } = transform(world, cart);
        assert_eq!((translation, scale), (Vec3::X * 5.0, Vec3::splat(3.0)));
        assert_eq!(script_field(world, driver, "Speed"), Value::F64(9.0));
        assert_eq!(script_field(world, driver, "Grip"), Value::F64(0.5));
        assert!(!world.has::<Sprite>(cart) && world.has::<Sprite>(entity(world, 20)));
        assert!(!world.has::<Circle>(part(world, 20, &[3])));
        assert_eq!(world.get(part(world, 20, &[4])), Some(&Name::new("Hat")));
    }
    assert_eq!(game.save(&world), text);
}

#[test]
fn an_override_outlasts_a_prefab_that_agrees_with_it_for_a_while() {
    let game =
        Game::new(r#"entity 10 from asset("cart.prefab") { Transform: { scale: [7, 7, 7] } }"#);
    let mut world = game.open();
    game.edit(&mut world, "cart.prefab", &CART.replace("[2, 2, 2]", "[7, 7, 7]"));
    let cart = entity(&world, 10);
    world.get_mut::<Transform>(cart).unwrap().translation.y = 1.0;
    game.edit(&mut world, "cart.prefab", CART);
    assert_eq!(transform(&world, cart).scale, Vec3::splat(7.0));
}

#[test]
fn overrides_nest_and_the_outermost_wins() {
    let wheel = part_id(5, &[3]);
    let game = Game::new(&format!(
        r#"entity 10 from asset("train.prefab") {{ part {wheel} {{ Name: "Outer" }} }}"#
    ));
    game.write(
        "train.prefab",
        r#"entity 1 { Name: "Train" }
           entity 5 parent 1 from asset("cart.prefab") {
               part 3 { Name: "Inner", Transform: { translation: [4, 0, 0] } }
           }"#,
    );
    let mut world = game.open();
    let wheel = part(&world, 10, &[5, 3]);
    assert_eq!((named(&world, "Outer"), transform(&world, wheel).translation.x), (wheel, 4.0));
    assert_eq!(script_field(&world, part(&world, 10, &[5, 2]), "Wheel"), Value::Entity(wheel));
    game.edit(&mut world, "cart.prefab", &CART.replace("Driver", "Pilot"));
    assert_eq!(named(&world, "Pilot"), part(&world, 10, &[5, 2]));
    game.round_trip(&world);
}

#[test]
fn a_prefab_that_contains_itself_is_an_error() {
    let game = Game::new(TWO_CARTS);
    let mut world = game.open();
    let before = flat(&world);
    let project = assets(&world).project().clone();
    let error = project.save_scene(&Scene::capture(&world), game.0.path("game/cart.prefab"));
    assert!(error.unwrap_err().cause().ends_with("itself: cart.prefab holds cart.prefab"));

    game.write("load.prefab", r#"entity 1 from asset("cart.prefab") {}"#);
    let looped = format!("{CART}\nentity 4 parent 1 from asset(\"load.prefab\") {{}}");
    let logged = warnings(|| game.edit(&mut world, "cart.prefab", &looped));
    assert_eq!((logged.len(), flat(&world)), (1, before));

    let level = open(game.0.path("game/level.scene")).unwrap().scene;
    let error = level.spawn(&mut world_of(&project)).unwrap_err().to_string();
    let cause = "load.prefab:2: a prefab cannot contain itself: \
                 cart.prefab holds load.prefab holds cart.prefab";
    assert!(error.ends_with(cause), "{error}");
}

#[test]
fn prefabs_that_multiply_past_the_limit_are_refused_before_they_are_made() {
    let game = Game::new(r#"entity 1 from asset("0.prefab") {}"#);
    for level in 0..30 {
        let copy = |id| format!("entity {id} from asset(\"{}.prefab\") {{}}\n", level + 1);
        game.write(&format!("{level}.prefab"), &(1..=10).map(copy).collect::<String>());
    }
    let opened = open(game.0.path("game/level.scene")).unwrap();
    let error = opened.scene.spawn(&mut world_of(&opened.project)).unwrap_err();
    assert!(error.cause().contains("limit of 4000000 entities"), "{error}");
}

#[test]
fn a_missing_or_broken_prefab_gives_one_warning_and_loses_nothing() {
    let text = include_str!("fixtures/version-2.scene");
    for broken in [None, Some("entity 1 {")] {
        let game = Game::new("");
        std::fs::remove_file(game.0.path("game/cart.prefab")).unwrap();
        broken.inspect(|body| game.write("cart.prefab", body));
        game.0.write("game/level.scene", text);
        let mut world = None;
        let logged = warnings(|| world = Some(game.open()));
        assert!(matches!(&logged[..], [only] if only.contains("cart.prefab")), "{logged:?}");
        let mut world = world.unwrap();
        assert_eq!(game.save(&world), text);

        game.edit(&mut world, "cart.prefab", CART);
        let driver = part(&world, 1, &[2]);
        assert_eq!(script_field(&world, driver, "Speed"), Value::F64(9.0));
        assert_eq!(world.resource::<Hierarchy>().unwrap().parent(entity(&world, 6)), Some(driver));
        assert_eq!(world.len(), 3);
    }
}

#[test]
fn a_part_that_leaves_the_prefab_and_comes_back_keeps_its_overrides_and_references() {
    let wheel = part_id(10, &[3]);
    let game = Game::new(&format!(
        r#"entity 10 from asset("cart.prefab") {{ part 3 {{ Name: "Mine" }} }}
           entity 11 {{ Scripts: {{ slots: [{{ fields: {{ To: entity({wheel}) }} }}] }} }}"#
    ));
    let mut world = game.open();
    let before = game.save(&world);
    game.edit(&mut world, "cart.prefab", CART.rsplit_once('\n').unwrap().0);
    assert_eq!((world.len(), game.save(&world)), (3, before.clone()));
    assert_eq!(game.save(&game.open()), before);
    game.edit(&mut world, "cart.prefab", CART);
    assert_eq!(named(&world, "Mine"), entity(&world, wheel.0));
    assert_eq!(
        script_field(&world, entity(&world, 11), "To"),
        Value::Entity(named(&world, "Mine"))
    );
}

#[test]
fn an_instance_that_an_undo_brings_back_catches_up_with_its_prefab() {
    let game = Game::new(TWO_CARTS);
    let mut world = game.open();
    let cart = entity(&world, 10);
    let deleted = Scene::capture_trees(&world, &[cart]);
    world.despawn(cart).unwrap();
    game.edit(&mut world, "cart.prefab", &CART.replace("Driver", "Pilot"));
    deleted.insert(&mut world, None, None).unwrap();
    begin_frame(&mut world);
    assert_eq!(world.get(part(&world, 10, &[2])), Some(&Name::new("Pilot")));
}

#[test]
fn code_can_instantiate_a_prefab_many_times() {
    let game = Game::new("");
    let mut world = game.open();
    let mut scene = Scene::default();
    let cart = assets(&world).id_of("cart.prefab").into();
    scene.entities.push(SceneEntity::instance(StableId(1), cart, assets(&world)));
    for _ in 0..3 {
        let root = scene.insert(&mut world, None, None).unwrap()[0];
        let parts: Vec<_> = world.resource::<Hierarchy>().unwrap().children(root).collect();
        assert_eq!(script_field(&world, parts[0], "Wheel"), Value::Entity(parts[1]));
        assert_eq!(world.get::<PrefabLink>(root).unwrap().prefab(), Some(cart));
    }
    assert_eq!(
        game.round_trip(&world).matches("from asset(\"cart.prefab\") root 1 {\n}").count(),
        3
    );
}

#[test]
fn any_edit_of_instances_survives_a_save() {
    for seed in 0..12 {
        let game = Game::new(&format!("{TWO_CARTS}\nentity 30 from asset(\"pair.prefab\") {{}}"));
        game.write("pair.prefab", TWO_CARTS);
        let (mut world, mut random) = (game.open(), Random(seed));
        for _ in 0..12 {
            let all: Vec<_> = world.iter::<(Entity, &StableId)>().map(|(it, _)| it).collect();
            let [one, other] = [(); 2].map(|()| all[random.below(all.len())]);
            match random.below(7) {
                0 if all.len() > 8 => world.despawn(one).unwrap(),
                1 => _ = world.set_parent_at(one, Some(other), random.below(3), Keep::Local),
                2 => _ = world.clone_tree(one).unwrap(),
                3 => {
                    let mut copy = Scene::capture_trees(&world, &[one]);
                    copy.renumber(|| StableId(random.bits()));
                    copy.insert(&mut world, Some(other), Some(0)).unwrap();
                }
                4 => world.remove::<(Transform,)>(one).unwrap(),
                5 => world.insert_one(one, Name(random.bits().to_string())).unwrap(),
                _ => world.insert_one(one, Circle::default()).unwrap(),
            }
            game.round_trip(&world);
        }
        let before = flat(&world);
        game.edit(&mut world, "cart.prefab", CART);
        assert_eq!(flat(&world), before);
    }
}
