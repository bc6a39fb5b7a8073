//! Compiles a project's scripts in the background, so that the editor never waits for .NET.

use std::collections::HashSet;

use filbert::ecs::prelude::*;
use filbert::jobs::{Background, Task};
use filbert::scene::{EntityDisplay, Scripts};
use filbert::{Engine, Error};

/// Runs at most one compilation at a time.
pub(crate) struct ScriptCompiler {
    background: Background,
    job: Option<Job>,
    /// The warnings about scripts' saved values that have been logged already.
    reported: HashSet<String>,
    /// The errors and warnings of the latest compilation, as they were logged.
    messages: Vec<String>,
}

struct Job {
    task: Task<Result<Engine, Error>>,
    /// Whether Play is waiting for the result.
    then_play: bool,
    /// Whether source files may have changed since the task read them.
    is_outdated: bool,
}

/// A finished compilation.
pub(crate) struct Compiled {
    /// A clone of the engine that has the new scripts.
    pub result: Result<Engine, Error>,
    /// Whether Play was waiting for it.
    pub then_play: bool,
}

impl ScriptCompiler {
    pub fn new(background: Background) -> Self {
        Self { background, job: None, reported: HashSet::new(), messages: Vec::new() }
    }

    pub fn is_compiling(&self) -> bool {
        self.job.is_some()
    }

    /// The errors and warnings that still apply to the scripts, as they were logged.
    pub fn messages(&self) -> &[String] {
        &self.messages
    }

    /// Whether Play is waiting for a compilation to finish.
    pub fn is_play_pending(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.then_play)
    }

    /// Says whether to play when the running compilation finishes. With none, it does nothing.
    pub fn set_play_pending(&mut self, then_play: bool) {
        self.job.iter_mut().for_each(|job| job.then_play = then_play);
    }

    /// Starts a compilation, unless one is running. If no file has changed, it only reads them.
    pub fn compile(&mut self, engine: &Engine) {
        self.job.get_or_insert_with(|| {
            let mut engine = engine.clone();
            let task = self.background.spawn(move || engine.compile_scripts().map(|()| engine));
            Job { task, then_play: false, is_outdated: false }
        });
    }

    /// Like [`compile`](Self::compile), but a running compilation is followed by another, because
    /// it may have missed a change.
    pub fn recompile(&mut self, engine: &Engine) {
        match &mut self.job {
            Some(job) => job.is_outdated = true,
            None => self.compile(engine),
        }
    }

    /// Takes the result of a compilation that has finished. An outdated one is started again.
    pub fn poll(&mut self, engine: &Engine) -> Option<Compiled> {
        let result = self.job.as_ref()?.task.try_take()?;
        let Job { then_play, is_outdated, .. } = self.job.take()?;
        let warnings = |engine: &Engine| {
            Vec::from_iter(
                engine.scripts().iter().flat_map(|it| it.warnings()).map(ToString::to_string),
            )
        };
        // The scripts that last compiled stay in use after an error, and so do their warnings.
        let mut messages = warnings(result.as_ref().unwrap_or(engine));
        messages.extend(result.as_ref().err().map(ToString::to_string));
        if is_outdated {
            self.messages.append(&mut messages);
            self.compile(engine);
            self.set_play_pending(then_play);
            return None;
        }
        self.messages = messages;
        Some(Compiled { result, then_play })
    }

    /// Warns, once each, of the values saved in `world` that the engine's scripts have no use for.
    pub fn warn_of_unused_values(&mut self, engine: &Engine, world: &World) {
        let scripts = world.iter_filtered::<(Entity, &Scripts), IncludeDisabled>();
        let slots =
            scripts.flat_map(|(entity, it)| it.slots.iter().map(move |slot| (entity, slot)));
        for (entity, slot) in slots.filter(|(_, slot)| !slot.class.is_empty()) {
            let name = &slot.class;
            let causes = match engine.scripts().and_then(|it| it.class(name)) {
                None => vec![format!("script class {name} was not found; its saved values are kept")],
                Some(class) => (class.misfits(&slot.fields).iter())
                    .map(|path| format!("the value saved for {name}.{path} doesn't fit the field's type; it is kept"))
                    .collect(),
            };
            for cause in causes.into_iter().filter(|it| self.reported.insert(it.clone())) {
                log::warn!("{cause}, as on {}", EntityDisplay::of(world, entity));
            }
        }
    }
}
