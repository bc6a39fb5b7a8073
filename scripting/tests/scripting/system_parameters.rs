//! What a C# system can take besides its spans.

use std::sync::LazyLock;

use filbert::{
    App, Engine,
    scene::{
        Blend, BodyKind, BoxCollider, Circle, Color, Control, Input, InputAction, InputEvent, Keep,
        Key, Name, RigidBody, SceneWorld, ScriptSlot, Scripts, Sprite, Tile, TileLayer, Transform,
    },
};
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::{ScriptAssembly, ScriptError, ScriptObject, Source, faults};
use glam::{Vec2, Vec3, ivec2, vec3};

use crate::game::{Game, playing, take_log};

fn try_compile(text: &str) -> Result<ScriptAssembly, ScriptError> {
    static API: LazyLock<Source> = LazyLock::new(|| {
        filbert_scripting::generate_api(&mut App::new(&Engine::new(Pool::new(1))).world)
    });
    ScriptAssembly::compile_with(&[Source::new("Swarm.cs", text)], std::slice::from_ref(&API))
}

const SOURCE: &str = include_str!("system_parameters.cs");
static SCRIPTS: LazyLock<ScriptAssembly> =
    LazyLock::new(|| try_compile(SOURCE).unwrap_or_else(|error| panic!("{error}")));

fn game(threads: usize) -> Game {
    let mut game = Game::new("");
    let mut engine = Engine::new(Pool::new(threads));
    engine.set_scripts(Some(SCRIPTS.clone()));
    let mut app = App::new(&engine);
    std::mem::swap(&mut game.world, &mut app.world);
    std::mem::swap(&mut game.schedule, &mut app.schedule);
    game.schedule.set_always_parallel(true);
    game
}

fn bug(game: &mut Game, number: usize, health: f32, at: Vec3) -> Entity {
    let entity = game.world.spawn((Transform::from_translation(at),));
    let fields = [("Number", Value::Int(number as i64)), ("Health", Value::F32(health))];
    let value = Value::Struct(fields.map(|(name, value)| (name.into(), value)).into());
    game.world.insert_by_name(entity, "Swarm.Bug", &value).unwrap();
    entity
}

fn field(game: &Game, entity: Entity, component: &str, field: &str) -> Value {
    let id = game.world.components().by_name(component).unwrap().id();
    game.world.get_value(entity, id).unwrap().field(field).unwrap().clone()
}

fn set_field(game: &mut Game, entity: Entity, component: &str, field: &'static str, value: Value) {
    let id = game.world.components().by_name(component).unwrap().id();
    game.world.set_value(entity, id, &Value::with_field(field, value)).unwrap();
}

fn call(game: &mut Game, method: &str, arguments: &mut [Value]) -> Value {
    ScriptObject::class("Swarm.Hud").call(&mut game.world, method, arguments).unwrap()
}

#[test]
fn systems_share_resources_send_events_and_queue_commands_in_their_order() {
    let mut game = game(1);
    game.spawn("", "Swarm.Hud");
    let [weak, shelled] = [1, 5].map(|number| bug(&mut game, number, 2.0, Vec3::ZERO));
    let shell = Value::with_field("Thickness", Value::F32(0.5));
    game.world.insert_by_name(shelled, "Swarm.Shell", &shell).unwrap();
    assert_eq!(game.play(2), ["0 3 0 0", "0 3 0 2"]);
    assert!(!game.world.contains(weak));
    assert_eq!(field(&game, shelled, "Swarm.Bug", "Health"), Value::F32(1.0));

    // The food was spawned in `Update`, and `LateUpdate` has faded it once and removed its circle.
    let (food, sprite) = game.world.iter::<(Entity, &Sprite)>().next().unwrap();
    let color = Color { a: 0.5, ..Color::WHITE };
    assert_eq!(
        *sprite,
        Sprite { flip_x: true, blend: Blend::Additive, color, ..Sprite::default() }
    );
    assert_eq!((game.translation(food).x, game.world.get(food)), (1.0, Some(&Name::new("food"))));
    assert!(!game.world.has::<Circle>(food));

    call(&mut game, "Pause", &mut [Value::Bool(true)]);
    assert_eq!(game.play(3), ["1 3 1 4", "1 3 0 5", "1 3 0 6"]);
    assert_eq!(field(&game, shelled, "Swarm.Bug", "Health"), Value::F32(1.0));
}

#[test]
fn neighbours_are_those_that_a_search_of_every_pair_finds() {
    let mut game = game(2);
    let place =
        |n: usize| vec3((n * 37 % 211) as f32 * 0.31 - 30.0, (n * 53 % 97) as f32 * 0.43, 0.0);
    let mut places = Vec::from_iter((0..5000).map(place));
    places.extend([Vec3::splat(1e30), Vec3::NAN, vec3(-5e6, 0.0, 0.0), vec3(-5e6, 1.0, 0.0)]);
    let all = Vec::from_iter(places.iter().map(|&at| bug(&mut game, 0, 99.0, at)));
    let (parent, child) =
        (game.world.spawn((Transform::from_translation(Vec3::X * 500.0),)), all[7]);
    game.world.set_parent(child, Some(parent), Keep::Local).unwrap();
    game.play(2);
    let centres = places.clone();
    places[7].x += 500.0;
    for (&entity, centre) in all.iter().zip(centres) {
        let is_near = |at: &&Vec3| (at.truncate() - centre.truncate()).length_squared() < 2.25;
        let expected = places.iter().filter(is_near).count() as i64;
        assert_eq!(field(&game, entity, "Swarm.Bug", "Near"), Value::Int(expected), "{centre}");
    }
}

#[test]
fn a_look_up_sees_only_living_entities_that_pass_its_filter() {
    let mut game = game(1);
    let [prey, gone] =
        [3.0, 4.0].map(|x| game.world.spawn((Transform::from_translation(Vec3::X * x),)));
    game.world.despawn(gone).unwrap();
    game.world.spawn((Transform::from_translation(Vec3::X),));
    let rival = bug(&mut game, 0, 99.0, Vec3::X * 5.0);
    let hunters = [prey, gone, rival, Entity::DANGLING].map(|target| {
        let hunter = bug(&mut game, 0, 99.0, Vec3::ZERO);
        set_field(&mut game, hunter, "Swarm.Bug", "Prey", Value::Entity(target));
        hunter
    });
    assert_eq!(game.play(1), [""; 0]);
    assert_eq!(hunters.map(|it| game.translation(it).x), [3.0, 0.0, 0.0, 0.0]);
}

fn swarm(threads: usize) -> Game {
    let mut game = game(threads);
    for number in 0..10_000 {
        bug(&mut game, number, (1 + number % 7) as f32, vec3(number as f32, 0.0, 0.0));
    }
    game
}

#[test]
fn events_commands_and_random_numbers_give_the_same_bits_at_any_thread_count() {
    let run = |threads| {
        let mut game = swarm(threads);
        assert_eq!(game.play(1), [""; 0]);
        let order =
            (0..10_000).step_by(7).fold(0_u64, |all, n| all.wrapping_mul(31).wrapping_add(n));
        assert_eq!(call(&mut game, "Order", &mut []), Value::UInt(order));
        let food = Vec::from_iter(game.world.iter_filtered::<Entity, With<Sprite>>());
        let rolls = food.iter().map(|&it| field(&game, it, "Swarm.Food", "Roll").as_f64().unwrap());
        let mut tenths = [0; 10];
        rolls.for_each(|roll| tenths[(roll * 10.0) as usize] += 1);
        assert!(tenths.iter().all(|count| (100..190).contains(count)), "{tenths:?}");
        game.play(3);
        game.world.state_hash().unwrap()
    };
    assert_eq!([run(2), run(5)], [run(1); 2]);
}

#[test]
fn resources_and_unread_events_survive_a_restore_and_a_reload() {
    let mut game = swarm(2);
    game.spawn("", "Swarm.Hud");
    game.play(2);
    call(&mut game, "Kill", &mut []);
    let snapshot = game.world.snapshot().unwrap();
    let expected = (game.play(2), game.world.state_hash().unwrap());
    assert!(expected.0[1].starts_with(&format!("{} 3 1429", 3 * 1429 + 1)), "{expected:?}");
    game.world.restore(&snapshot).unwrap();
    assert_eq!((game.play(2), game.world.state_hash().unwrap()), expected);

    game.world.restore(&snapshot).unwrap();
    let edited = SOURCE.replace("public int Kills;", "public double Added; public long Kills;");
    game.set_scripts(&try_compile(&edited).unwrap());
    assert_eq!(game.play(2), expected.0);
}

#[test]
fn a_system_reads_physics_tiles_and_input() {
    let mut game = game(3);
    let ground = [-3.0, -8.0].map(|y| {
        let place = Transform::from_translation(Vec3::Y * y);
        game.world.spawn((place, RigidBody::new(BodyKind::Static), BoxCollider::default()))
    });
    let mut layer = TileLayer::default();
    layer.cells.set(ivec2(2, 1), Tile::new(6)).unwrap();
    let map = game.world.spawn((Transform::from_translation(Vec3::X * 10.0), layer));
    let probe = game.world.spawn(());
    game.world
        .insert_by_name(probe, "Swarm.Probe", &Value::with_field("Map", Value::Entity(map)))
        .unwrap();
    let (controls, opposite) =
        (Vec::from_iter(Control::from_name("A")), Vec::from_iter(Control::from_name("D")));
    let input = game.world.resource_mut::<Input>().unwrap();
    input.bind(InputAction { name: "walk".into(), controls, opposite });
    input.apply(InputEvent::KeyDown(Key::D));
    assert_eq!(game.play(3), [""; 0]);
    let read = |name| field(&game, probe, "Swarm.Probe", name);
    assert_eq!(read("Ground"), Value::Entity(ground[0]));
    let numbers =
        ["Distance", "Overlaps", "Tile", "Steer", "Action"].map(|it| read(it).as_f64().unwrap());
    assert_eq!(numbers.map(|it| (it * 100.0).round() / 100.0), [2.5, 2.0, 6.0, 1.0, -1.0]);
}

#[test]
fn systems_that_spawn_and_destroy_in_every_frame_allocate_no_managed_memory() {
    let mut game = game(1);
    let meter =
        game.world.spawn((Transform::default(), Scripts::single(ScriptSlot::new("Swarm.Meter"))));
    for number in 0..400 {
        bug(&mut game, number, (1 + number % 40) as f32, Vec3::ZERO);
    }
    game.play(20);
    // Another test's garbage collection counts as an allocation, so take the frame with the least.
    let allocated = (0..10).map(|_| (game.play(1), game.translation(meter).x as u32).1).min();
    assert_eq!((allocated, faults(&game.world)), (Some(0), &[][..]));
}

#[test]
fn a_system_that_shares_nothing_with_another_does_not_wait_for_it() {
    let mut game = game(2);
    game.schedule.add(Stage::Update, (|_: Query<&mut Vec2>| ()).named("rust"));
    let report = game.schedule.report(&mut game.world).unwrap();
    let stage = report.stages.iter().find(|stage| stage.stage == Stage::Update).unwrap();
    let rust = stage.systems.iter().find(|system| system.name == "rust").unwrap();
    assert!(rust.waits.iter().all(|wait| !stage.systems[wait.system].name.starts_with("Swarm")));
    let names = stage.systems.iter().filter_map(|it| it.name.strip_prefix("Swarm.Bugs."));
    assert_eq!(Vec::from_iter(names), ["Chase", "Hurt", "Die", "Count", "Visit"]);
}

#[test]
fn each_mistake_is_a_compile_error_that_says_how_to_mend_it() {
    let _playing = playing();
    let cases = [
        (
            "void A(Span<Transform> t, ReadOnlySpan<Bug> b, ComponentLookup<Transform> all)",
            "[Without<Bug>]",
        ),
        ("void B(Span<Sprite> sprites)", "write 'Sprite.Data' instead"),
        ("void C(Span<Text.Data> texts)", "take a ReadOnlySpan"),
        ("void D(Score score)", "write 'in Score score'"),
        ("void E(in Score a, ref Score b)", "keep the parameter that writes it"),
        ("void F(EventWriter<Bug> bugs)", "mark 'Bug' with [Event]"),
        ("void G(Neighbours<Bug> near)", "as in [Radius(2)]"),
        ("void H(Bug bug)", "take a Span<Bug>"),
        ("[After(\"Nothing\")] void I()", "neither a system nor a class"),
        (
            "[After(nameof(J2))] void J() { } [System, After(nameof(J))] static void J2()",
            "J after J2 after J",
        ),
        ("[RunIf(nameof(Writes))] void K()", "it may only read resources"),
        (
            "void L() { Resource<Score>.Value.Kills++; } static void L2()",
            "or 'ref Score' to write it",
        ),
    ];
    let systems = cases.map(|(system, _)| {
        format!("[System] {} {{ }}\n", system.replacen("void", "static void", 1))
    });
    let source = format!(
        "using System; using Filbert; [Component] struct Bug; [Resource] struct Score {{ public int Kills; }} \
         class S {{ static bool Writes(ref Score score) => true;\n{}}}",
        systems.concat()
    );
    let Err(ScriptError::Compile(errors)) = try_compile(&source) else { panic!("it compiled") };
    for (line, (_, advice)) in (2..).zip(cases) {
        let mut found = errors.iter().filter(|it| it.location.as_ref().unwrap().line == line);
        assert!(
            found.any(|it| it.is_error && it.message.contains(advice)),
            "{advice}: {errors:#?}"
        );
    }
    assert_eq!(errors.len(), cases.len(), "{errors:#?}");
    take_log();
}

#[test]
fn a_system_that_would_throw_or_never_run_gets_a_warning() {
    let _playing = playing();
    let source = r#"using Filbert; class S { [System] static void Go() {
        Physics.RayCast(default, default, 1); Scene.Restart(); TextAsset.At("a.txt"); }
        [System, Without<Transform>] static void Idle(System.Span<Transform> all) { } }"#;
    let scripts = try_compile(source).unwrap();
    let warnings = Vec::from_iter(scripts.warnings().iter().map(|it| &it.message));
    let advice = ["take a SystemPhysics", "send an event", "in a [Resource]", "have and lack"];
    assert_eq!(warnings.len(), advice.len(), "{warnings:?}");
    assert!(warnings.iter().zip(advice).all(|(it, advice)| it.contains(advice)), "{warnings:?}");
    take_log();
}
