//! A world with scripts, and the log that it writes.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
    sync::{Mutex, Once, RwLock, RwLockReadGuard},
};

use filbert::scene::{Input, InputEvent, Key, Name, ScriptSlot, Scripts, Time, Transform};
use filbert_ecs::prelude::*;
use filbert_scripting::{Fault, ScriptAssembly, Source};
use glam::Vec3;

/// Read by each game, and written by the test that counts what the whole process has loaded.
pub static PLAYING: RwLock<()> = RwLock::new(());

type Playing = RwLockReadGuard<'static, ()>;

/// The games of one test share a read lock. Taking a second one would deadlock if a writer waited.
pub fn playing() -> Rc<Playing> {
    thread_local! {
        static HELD: RefCell<Weak<Playing>> = const { RefCell::new(Weak::new()) };
    }
    HELD.with_borrow(Weak::upgrade).unwrap_or_else(|| {
        let guard = Rc::new(PLAYING.read().unwrap_or_else(|poisoned| poisoned.into_inner()));
        HELD.set(Rc::downgrade(&guard));
        guard
    })
}

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// What .NET's own threads have logged.
static BACKGROUND_LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        assert_ne!(record.args().to_string(), "panic in the logger");
        if std::thread::current().name().is_none() {
            BACKGROUND_LOG.lock().unwrap().push(record.args().to_string());
        }
        LOG.with_borrow_mut(|log| log.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// What this thread has logged since the last call.
pub fn take_log() -> Vec<String> {
    LOG.take()
}

pub fn take_background_log() -> Vec<String> {
    std::mem::take(&mut BACKGROUND_LOG.lock().unwrap())
}

pub fn compile(text: &str) -> ScriptAssembly {
    let assembly = ScriptAssembly::compile(&[Source::new("Test.cs", text)]);
    assembly.unwrap_or_else(|error| panic!("{error}"))
}

pub struct Game {
    pub world: World,
    pub schedule: Schedule,
    _playing: Option<Rc<Playing>>,
}

impl Game {
    pub fn new(scripts: &str) -> Self {
        Self::with(&compile(scripts))
    }

    pub fn with(assembly: &ScriptAssembly) -> Self {
        Self { _playing: Some(playing()), ..Self::unlocked(assembly) }
    }

    pub fn unlocked(assembly: &ScriptAssembly) -> Self {
        static LOGGER: Once = Once::new();
        LOGGER.call_once(|| log::set_logger(&Recorder).unwrap());
        log::set_max_level(log::LevelFilter::Info);
        take_log();
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        filbert::scene::install(&mut world, &mut schedule);
        filbert_scripting::install(&mut world, &mut schedule);
        filbert_scripting::set_scripts(&mut world, &mut schedule, Some(assembly)).unwrap();
        Self { world, schedule, _playing: None }
    }

    pub fn set_scripts(&mut self, scripts: &ScriptAssembly) {
        filbert_scripting::set_scripts(&mut self.world, &mut self.schedule, Some(scripts)).unwrap();
    }

    pub fn reload(&mut self, scripts: &str) {
        self.set_scripts(&compile(scripts));
        take_log();
    }

    pub fn spawn(&mut self, name: &str, class: &str) -> Entity {
        self.spawn_slot(name, ScriptSlot::new(class))
    }

    pub fn spawn_slot(&mut self, name: &str, slot: ScriptSlot) -> Entity {
        self.world.spawn((Name(name.into()), Transform::default(), Scripts::single(slot)))
    }

    pub fn slots(&mut self, entity: Entity) -> &mut Vec<ScriptSlot> {
        &mut self.world.get_mut::<Scripts>(entity).unwrap().slots
    }

    pub fn set_key(&mut self, key: Key, down: bool) {
        let event = if down { InputEvent::KeyDown(key) } else { InputEvent::KeyUp(key) };
        self.world.resource_mut::<Input>().unwrap().apply(event);
    }

    /// Plays some frames of a sixtieth of a second, and returns what has been logged.
    pub fn play(&mut self, frames: usize) -> Vec<String> {
        for _ in 0..frames {
            self.world.resource_mut::<Time>().unwrap().begin_frame(1.0 / 60.0);
            self.schedule.run(&mut self.world).unwrap();
        }
        take_log()
    }

    pub fn translation(&self, entity: Entity) -> Vec3 {
        self.world.get::<Transform>(entity).unwrap().translation
    }

    pub fn faults(&self) -> &[Fault] {
        filbert_scripting::faults(&self.world)
    }
}
