//! Safe Rust and safe C# never make scripts touch memory that is freed, or that isn't numbers.

use std::sync::{Arc, Mutex};

use filbert::scene::{Name, Scripts, Time, Transform};
use filbert_ecs::{
    prelude::*,
    reflect::{
        DecodeError, Decoder, Encoder, Field, IntKind, ReflectError, Shape, StructShape, Value,
    },
};
use filbert_scripting::{Callbacks, ScriptApi, ScriptAssembly, Source, set_scripts};
use glam::Vec3;

use crate::game::{Game, compile};

const WRITER: &str = r#"using Filbert;
    public class Writer : Entity {
        int _frames;
        void OnPoked() => Log.Info($"poked at {Translation.Y}");
        void OnUpdate(float delta) {
            Translation = new Vector3(++_frames, 0, 0);
            if (Name == "calls" && _frames == 3) Test.Meddle();
            if (Name == "spawns" && _frames == 3) Spawn("bait");
            Translation += Vector3.UnitY;
        }
    }"#;

/// A game whose script writes its transform before and after it reaches `meddle` in frame 3.
fn writer(name: &str, meddle: impl Fn(&mut World) + Send + Sync + 'static) -> (Game, Entity) {
    let mut game = Game::new("");
    ScriptApi::of(&mut game.world).add("Test.Meddle()", "", move |world: &mut World| meddle(world));
    let api = filbert_scripting::generate_api(&mut game.world);
    game.set_scripts(
        &ScriptAssembly::compile_with(&[Source::new("T.cs", WRITER)], &[api]).unwrap(),
    );
    let entity = game.spawn(name, "Writer");
    (game, entity)
}

/// A fork with the transient resources that scripts need.
fn fork(world: &World) -> World {
    let mut fork = world.fork().unwrap();
    fork.insert_transient(world.resource::<ScriptAssembly>().unwrap().clone());
    fork.insert_transient(world.resource::<ScriptApi>().unwrap().clone());
    fork
}

#[test]
fn a_script_follows_a_fork_that_a_function_swaps_in() {
    let (mut game, entity) = writer("calls", |world| *world = world.fork().unwrap());
    game.play(3);
    assert!(game.faults().is_empty());
    assert_eq!(game.translation(entity), Vec3::new(3.0, 1.0, 0.0));
}

#[test]
fn a_script_follows_a_fork_that_a_hook_swaps_in_and_leaves_the_old_world_alone() {
    let old = Arc::new(Mutex::new(None));
    let (mut game, entity) = writer("spawns", |_| ());
    let kept = old.clone();
    game.world.on_add::<Name>(move |hook, _| {
        let kept = kept.clone();
        hook.commands().queue(move |world: &mut World| {
            *kept.lock().unwrap() = Some(std::mem::replace(world, fork(world)));
        });
    });
    assert_eq!(game.play(3), [""; 0]);
    assert_eq!(game.translation(entity), Vec3::new(3.0, 1.0, 0.0));
    assert_eq!(game.play(1), [""; 0]);
    assert_eq!(game.translation(entity), Vec3::new(4.0, 1.0, 0.0));
    let old = old.lock().unwrap().take().unwrap();
    assert_eq!(old.get::<Transform>(entity).unwrap().translation, Vec3::new(3.0, 0.0, 0.0));
}

#[test]
fn scripts_follow_a_fork_that_a_system_swaps_in_every_frame() {
    let (mut game, entity) = writer("idle", |_| ());
    game.schedule.add(Stage::Update, |world: &mut World| *world = fork(world));
    assert_eq!(game.play(4), [""; 0]);
    assert_eq!(game.translation(entity), Vec3::new(4.0, 1.0, 0.0));
}

#[test]
fn a_script_whose_world_is_emptied_is_told_that_its_entity_is_gone() {
    let (mut game, _) = writer("calls", |world| {
        let scripts = world.resource::<ScriptAssembly>().unwrap().clone();
        *world = World::new();
        filbert::scene::install(world, &mut Schedule::new());
        world.insert_transient(scripts);
    });
    let log = game.play(4);
    assert!(matches!(&log[..], [it] if it.contains("EntityDestroyedException")), "{log:?}");
}

#[test]
fn a_restore_from_within_a_script_brings_back_the_scripts_fields_too() {
    let saved = Arc::new(Mutex::new(None));
    let loaded = saved.clone();
    let (mut game, entity) = writer("calls", move |world| {
        loaded.lock().unwrap().take().iter().for_each(|it| world.restore(it).unwrap());
    });
    game.play(1);
    *saved.lock().unwrap() = Some(game.world.snapshot().unwrap());
    assert_eq!(game.play(3), [""; 0]);
    assert_eq!(game.translation(entity), Vec3::new(2.0, 1.0, 0.0));
}

#[test]
fn callbacks_that_a_function_asks_for_are_made_when_the_stage_ends() {
    let (mut game, _) = writer("calls", |world| {
        let mut callbacks = Callbacks::default();
        world.entities().for_each(|entity| callbacks.add(world, entity, "OnPoked"));
        callbacks.run(world);
    });
    assert_eq!(game.play(4), ["poked at 1"]);
}

#[test]
fn a_function_may_play_another_world() {
    let (mut game, entity) = writer("calls", |world| {
        let (mut other, mut schedule) = (World::new(), Schedule::new());
        filbert::scene::install(&mut other, &mut schedule);
        filbert_scripting::install(&mut other, &mut schedule);
        set_scripts(&mut other, &mut schedule, world.resource()).unwrap();
        let scripts = world.iter::<&Scripts>().next().unwrap().clone();
        let twin = other.spawn((Transform::default(), scripts));
        other.resource_mut::<Time>().unwrap().begin_frame(0.01);
        schedule.run(&mut other).unwrap();
        log::info!("{}", other.get::<Transform>(twin).unwrap().translation);
    });
    assert_eq!(game.play(3), ["[1, 1, 0]"]);
    assert_eq!(game.translation(entity), Vec3::new(3.0, 1.0, 0.0));
}

#[test]
fn another_thread_cannot_use_the_pointers_that_an_entity_keeps() {
    let mut game = Game::new(
        "using System; using System.Threading; using Filbert;
        public class Racer : Entity { void OnUpdate(float delta) {
            Translation = Vector3.UnitX;
            string outcome = \"written\";
            var thread = new Thread(() => {
                try { Translation = Vector3.UnitY; } catch (InvalidOperationException) { outcome = \"refused\"; }
            });
            thread.Start();
            thread.Join();
            Log.Info(outcome);
        } }",
    );
    let entity = game.spawn("", "Racer");
    assert_eq!((game.play(1), game.translation(entity)), (vec!["refused".into()], Vec3::X));
}

/// Its shape claims that its pointer is a number.
#[derive(Clone, Default)]
struct Boxed(Box<u8>);

impl Reflect for Boxed {
    fn shape() -> Shape {
        let number = Field::new("number", Shape::Int(IntKind::U64)).at(0);
        Shape::Struct(StructShape::new("Boxed", vec![number]))
    }

    fn to_value(&self) -> Value {
        Value::with_field("number", u64::from(*self.0).to_value())
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        value.field("number").map_or(Ok(()), |number| self.0.apply(number))
    }

    fn encode(&self, out: &mut Encoder) {
        u64::from(*self.0).encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        u64::decode(input).map(|number| Self(Box::new(number as u8)))
    }
}

/// Whether a system that fills a `T` with the number 7 is accepted, and the `T` after a frame.
fn overwrite<T: Reflect>(structs: &str) -> (bool, T) {
    let mut game = Game::new("");
    game.world.register::<T>();
    let entity = game.world.spawn((T::default(),));
    let text = format!(
        "using System; using Filbert; {}
        static class Systems {{ [System] static void Fill(Span<Mirror> all) => all.Fill(new() {{ Number = 7 }}); }}",
        structs.replace("NAME", &T::name())
    );
    let outcome = set_scripts(&mut game.world, &mut game.schedule, Some(&compile(&text)));
    assert_eq!(game.play(1), [""; 0]);
    if let Err(error) = &outcome {
        assert!(error.to_string().contains("Systems.Fill can't run without"), "{error}");
    }
    (outcome.is_ok(), game.world.get::<T>(entity).unwrap().clone())
}

#[test]
fn only_a_component_that_is_all_numbers_is_lent_to_a_system() {
    const MIRROR: &str = "[RustComponent(\"NAME\")] struct Mirror { public ulong Number; }";
    #[derive(Clone, Default, Reflect)]
    struct Holder<T> {
        number: T,
    }
    let (is_lent, honest) = overwrite::<Holder<u64>>(MIRROR);
    assert_eq!((is_lent, honest.number), (true, 7));
    let (is_lent, by_hand) = overwrite::<Boxed>(MIRROR);
    assert_eq!((is_lent, *by_hand.0), (false, 0));
    let (is_lent, nested) = overwrite::<Holder<Boxed>>(MIRROR);
    assert_eq!((is_lent, *nested.number.0), (false, 0));
    let (is_lent, derived) = overwrite::<Holder<Box<u64>>>(MIRROR);
    assert_eq!((is_lent, *derived.number), (false, 0));

    // A struct that is too large must be refused even if another one of its name fits.
    let (is_lent, overrun) = overwrite::<Holder<u64>>(
        "[RustComponent(\"NAME\")] struct Mirror { public ulong Number, More; }
        [RustComponent(\"NAME\")] struct Small { public ulong Number; }",
    );
    assert_eq!((is_lent, overrun.number), (false, 0));
}

#[test]
fn colours_and_vectors_are_numbers_too() {
    #[derive(Clone, Default, Reflect)]
    struct Glow {
        color: filbert::scene::Color,
        turn: glam::Quat,
        corners: [glam::Vec2; 2],
    }
    assert!(Glow::plain_data().is_some() && glam::Vec3A::plain_data().is_none());
}
