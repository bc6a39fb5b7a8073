//! What scripts ask of the engine.

use std::sync::LazyLock;

use filbert::scene::{
    Color, Flips, Input, InputEvent, Key, MouseButton, Name, SceneWorld, ScriptSlot, Sprite, Tile,
    TileLayer,
};
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::{Callbacks, ScriptApi, ScriptAssembly, ScriptObject, Source};
use glam::{UVec2, Vec2, ivec2, vec2, vec3};

use crate::game::{Game, take_log};

/// Text that would end a comment: </summary> & "*/"
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Kit {
    level: i16,
    title: String,
    notes: Value,
    owner: Option<Entity>,
    entity: Entity,
    stance: Stance,
    weapon: Weapon,
    pockets: Vec<Pocket>,
    grid: UVec2,
    #[reflect(set = Kit::set_capped)]
    capped: u32,
}

impl Kit {
    fn set_capped(&mut self, capped: u32) {
        self.capped = capped.min(10);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Stance {
    #[default]
    Upright,
    Crouched,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Weapon {
    #[default]
    Fist,
    Bow {
        range: f32,
        string: [u8; 2],
    },
    Kind(Option<Vec<String>>),
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Pocket {
    label: String,
    size: u8,
    tint: Option<Color>,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Fuel(f64);

/// Its name is not a C# identifier, and the identifier that it converts to is already taken.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "\"input\"\n")]
struct Awkward(bool);

fn plugin(world: &mut World) {
    world.register::<Kit>();
    world.register::<Awkward>();
    world.register_state::<Fuel>();
    let stitch = |_: &mut World, label: String, total: &mut i32, place: &mut Vec2| {
        (*total, *place) = (*total * 2, vec2(1.0, 2.0));
        Pocket { label: label.repeat(2), size: 3, tint: None }
    };
    let squares = |_: &mut World, of: Vec<i32>, squares: &mut Vec<i32>| {
        squares.extend(of.iter().map(|n| n * n));
    };
    ScriptApi::of(world)
        .add("Shop.Stitch(label, ref total, out place)", "", stitch)
        .add("Shop.Squares(of, out squares)", "", squares)
        .add("Shop.Refuse()", "", |_: &mut World| Err::<(), _>("closed"))
        .add("Shop.Panic()", "", |_: &mut World| assert_eq!(Name::new("a"), Name::new("b")))
        .add("Shop.CallBack()", "", |world: &mut World| {
            ScriptObject::class("Caller").get(world, "Any").unwrap_err().to_string()
        })
        .add("Entity.Index(this)", "", |_: &mut World, entity: Entity| entity.index())
        .add("Fuel.Burn(this, amount = 1)", "", |world: &mut World, tank: Entity, amount: f64| {
            world.get_mut::<Fuel>(tank).unwrap().0 -= amount;
        })
        .add_property(
            "Time.Doubled",
            "",
            |world: &mut World| world.resource::<Fuel>().unwrap().0 * 2.0,
            |world: &mut World, value: f64| world.insert_resource(Fuel(value)),
        );
}

static SCRIPTS: LazyLock<ScriptAssembly> = LazyLock::new(|| {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_scripting::install(&mut world, &mut schedule);
    plugin(&mut world);
    let (source, generated) = (
        Source::new("api.cs", include_str!("api.cs")),
        filbert_scripting::generate_api(&mut world),
    );
    ScriptAssembly::compile_with(&[source], &[generated]).unwrap_or_else(|error| panic!("{error}"))
});

fn game(class: &str) -> (Game, Entity) {
    let mut game = Game::with(&SCRIPTS);
    plugin(&mut game.world);
    let entity = game.spawn("Hero", class);
    (game, entity)
}

#[test]
fn the_generated_code_has_no_warnings() {
    assert_eq!(SCRIPTS.warnings(), []);
}

#[test]
fn new_scripts_are_created_at_once_and_destroyed_ones_last_out_the_stage() {
    let (mut game, _) = game("Breeder");
    let mould =
        game.spawn_slot("Mould", ScriptSlot::new("Logged").with_field("Power", Value::Int(4)));
    game.world.set_enabled(mould, false).unwrap();
    let made = ["create Copy 4", "create Child 1", "made", "start Copy 8", "start Child 9"];
    assert_eq!(game.play(1), made);
    let mut log = game.play(1);
    log[1..3].sort();
    log[3..].sort();
    let ends = ["destroy Child at 7", "destroy Copy at 0"];
    assert_eq!(log[..3], ["alive True, destroyed True", "update Child", "update Copy"]);
    assert_eq!((&log[3..], game.world.len()), (&ends.map(String::from)[..], 2));
}

#[test]
fn a_script_keeps_its_place_while_it_spawns_and_scripts_spawn_as_they_die() {
    let (mut game, swarm) = game("Swarm");
    assert_eq!(game.play(3), [""; 0]);
    assert_eq!(game.translation(swarm), vec3(500.0, 0.0, 0.0));
    let others = game.world.entities().filter(|&entity| entity != swarm);
    assert_eq!(Vec::from_iter(others.map(|it| game.translation(it).y)), [2.0; 500]);
}

#[test]
fn scripts_are_switched_on_and_off_and_removed() {
    let (mut game, _) = game("Switcher");
    let lamp = game.spawn_slot("Lamp", ScriptSlot { enabled: false, ..ScriptSlot::new("Logged") });
    let expected = ["create Lamp 1", "start Lamp 1", "update Lamp", "destroy Lamp at 0"];
    assert_eq!(game.play(5), expected);
    assert_eq!(game.slots(lamp).len(), 0);
}

#[test]
fn world_positions_follow_the_hierarchy() {
    let expected = ["10.00 2.00", "2.00 2.00", "True True True True", "refused True"];
    assert_eq!(game("Family").0.play(1), expected);
}

#[test]
fn components_of_every_shape_are_read_and_written() {
    let (mut game, hero) = game("Outfitter");
    ScriptObject::script(hero, "Outfitter").get(&mut game.world, "Name").unwrap();
    let seen =
        ["False False", "0  True Upright Fist False", "-300 Ærø 剣 True 2.5 4 left 10", "Hero"];
    assert_eq!(take_log(), seen);
    let left = Pocket { label: "left".into(), size: 2, tint: None };
    let kit = Kit {
        level: -300,
        title: "Ærø 剣".into(),
        owner: Some(hero),
        stance: Stance::Crouched,
        weapon: Weapon::Bow { range: 2.5, string: [3, 4] },
        pockets: vec![left, Pocket { tint: Some(Color::BLACK), ..Pocket::default() }],
        grid: UVec2::new(5, 6),
        capped: 10,
        ..Kit::default()
    };
    assert_eq!((game.world.get(hero), game.world.get(hero)), (Some(&kit), Some(&Fuel(1.5))));
    assert_eq!(game.world.get::<Sprite>(hero).unwrap().color, Color::rgb(1.0, 0.0, 0.0));

    game.play(1);
    let [fault] = game.faults() else { panic!("{:?}", game.faults()) };
    assert_eq!(fault.message, "InvalidOperationException: The entity \"Hero\" has no Kit.");
    let location = fault.location.as_ref().unwrap();
    let line = include_str!("api.cs").lines().nth(location.line as usize - 1);
    assert_eq!(
        (location.file.to_str(), line.map(str::trim)),
        (Some("api.cs"), Some("kit.Level = 1;"))
    );
}

#[test]
fn rust_functions_take_strings_structs_and_references() {
    let expected = [
        "éé 3 10 (1, 2)",
        "1,4,9",
        "-4 16 0",
        "closed",
        "a Rust function panicked",
        "The entity was destroyed. Check IsAlive before using one that may be gone.",
        "this world's scripts are not loaded, or are running",
    ];
    assert_eq!(game("Caller").0.play(1), expected);
}

#[test]
fn timers_fire_on_their_frames_in_order() {
    let (mut game, waiter) = game("Waiter");
    assert_eq!(game.play(36), ["early 4", "ring 7", "beat 16 0.25", "beat 31 0.25"]);
    assert!(game.world.contains(waiter));
    assert!(game.play(1).is_empty() && !game.world.contains(waiter));
    assert_eq!(game.play(30), [""; 0]);
}

#[test]
fn a_paused_scripts_timers_wait_for_it() {
    let (mut game, waiter) = game("Waiter");
    game.play(1);
    game.slots(waiter)[0].enabled = false;
    assert_eq!(game.play(9), [""; 0]);
    game.slots(waiter)[0].enabled = true;
    assert_eq!(game.play(1), ["early 11", "ring 11"]);
}

#[test]
fn a_timer_that_could_not_be_saved_is_refused() {
    let log = game("Capturer").0.play(1);
    assert!(log[0].contains("uses no local variable"), "{log:?}");
}

#[test]
fn timers_and_random_numbers_go_back_with_a_snapshot() {
    let (mut game, gambler) = game("Gambler");
    game.play(10);
    let (snapshot, before) = (game.world.snapshot().unwrap(), game.translation(gambler));
    game.play(20);
    let after = game.translation(gambler);
    assert!(after.x > before.x && after.y > before.y);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.play(20), [""; 0]);
    assert_eq!(game.translation(gambler), after);
}

#[test]
fn random_numbers_are_splitmix64_and_even() {
    // SplitMix64's published first output for this seed.
    let first = (6_457_827_717_110_365_317_u64 >> 40).to_string();
    assert_eq!(game("Dice").0.play(1), [&first, "True"]);
}

#[test]
fn callbacks_reach_the_living_in_order() {
    let (mut game, hero) = game("Listener");
    let other = game.spawn("Other", "Listener");
    let (world, mut callbacks) = (&mut game.world, Callbacks::default());
    let pocket = Pocket { label: "deep".into(), ..Pocket::default() };
    callbacks.add_with(world, hero, "OnPocket", &pocket);
    callbacks.add_with(world, hero, "OnPoke", &pocket);
    callbacks.add_with(world, hero, "OnPocket", &pocket);
    callbacks.add_with(world, other, "OnMeet", &hero);
    (0..2).for_each(|_| callbacks.add_with(world, other, "OnWrong", &hero));
    callbacks.add(world, other, "OnNothing");
    callbacks.run(world);
    let warning =
        "Listener.OnWrong is not called: it must return void, and take nothing or one Entity";
    assert_eq!(take_log(), ["Hero deep", "Other meets Hero", warning]);
    assert!(!world.contains(hero));
}

#[test]
fn tiles_are_found_and_set() {
    let (mut game, layer) = game("Gardener");
    assert_eq!(game.play(1), ["(2, 3) (12.5, -3.5) 7 True False"]);
    let cells = &game.world.get::<TileLayer>(layer).unwrap().cells;
    assert_eq!(
        Vec::from_iter(cells.iter()),
        [(ivec2(2, 3), Tile::new(7).with_flips(Flips::VERTICAL))]
    );
}

#[test]
fn the_mouse_is_read() {
    let (mut game, _) = game("Clicker");
    let input = game.world.resource_mut::<Input>().unwrap();
    input.apply(InputEvent::MouseMove(vec2(3.0, 4.0)));
    input.apply(InputEvent::MouseDown(MouseButton::Right));
    input.apply(InputEvent::Scroll(vec2(0.0, 2.0)));
    game.set_key(Key::A, true);
    assert_eq!(game.play(2), ["(3, 4) True True 2 -1", "(3, 4) True False 0 -1"]);
}

#[test]
fn the_maths_gives_answers_worked_out_on_paper() {
    assert_eq!(game("Sums").0.play(1), ["-45 2 3 6 -2 1 6 2 3 1 20 3"]);
}

#[test]
fn a_steady_frame_that_uses_the_api_allocates_no_managed_memory() {
    let (mut game, hero) = game("Thrifty");
    game.schedule.add(Stage::Update, move |world: &mut World| {
        let mut callbacks = Callbacks::default();
        let pocket = Pocket { label: "twenty letters of it".into(), ..Pocket::default() };
        callbacks.add_with(world, hero, "OnPocket", &pocket);
        callbacks.run(world);
    });
    assert_eq!(game.play(60), ["0 bytes, True 1 1"]);
}
