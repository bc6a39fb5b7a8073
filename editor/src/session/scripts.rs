//! Compiles a project's scripts in the background, so that the editor never waits for .NET.

use filbert::ecs::prelude::*;
use filbert::jobs::{Background, Task};
use filbert::scene::{Named, Scripts};
use filbert::{App, Engine, Error};

use super::document::Stage;
use super::{Document, Mode, Session};
use crate::Event;
use crate::dialogs::{Dialog, Dialogs};
use crate::gui::input::EventQueue;

pub(crate) struct Compilation {
    task: Task<Result<Engine, Error>>,
    /// Whether Play is waiting for it.
    pub(super) then_play: bool,
    /// Whether files may have changed since it read them.
    is_outdated: bool,
}

impl Document {
    /// Starts compiling, unless that is under way. Unchanged files are only read.
    pub(crate) fn compile_scripts(&mut self, background: &Background) -> &mut Compilation {
        self.compilation.get_or_insert_with(|| {
            let mut engine = self.engine.clone();
            let task = background.spawn(move || engine.compile_scripts().map(|()| engine));
            Compilation { task, then_play: false, is_outdated: false }
        })
    }

    /// Compiles files that have changed, after any compilation that is under way.
    fn recompile_scripts(&mut self, background: &Background) {
        let was_compiling = self.is_compiling();
        self.compile_scripts(background).is_outdated |= was_compiling;
    }

    /// Gives both the edited scene and the playing one the scripts that `engine` has.
    fn reload_scripts(&mut self, engine: Engine) {
        let (new, old) = (engine.scripts(), self.engine.scripts());
        let is_read_alike = match (new, old) {
            (Some(one), other) | (other, Some(one)) => one.reads_scenes_like(other),
            (None, None) => true,
        };
        self.engine = engine;
        if is_read_alike {
            self.editing.app.reload_scripts(&self.engine);
        } else {
            self.reread_scene().unwrap_or_else(|error| log::error!("{error}"));
        }
        let engine = self.engine.clone();
        if let Some(play) = self.play_mut() {
            play.reload_scripts(&engine);
        }
    }

    /// Passes the edited scene through its saved form, which keeps the values of components and
    /// fields that are gone or have other types, and finds them again when they are back.
    fn reread_scene(&mut self) -> Result<(), Error> {
        let mut app = App::preview(&self.engine);
        let mut scene = self.scene();
        scene.follow_renames(&self.editing.app.world, &app.world);
        app.load(&scene)?;
        self.editing.app = Stage::new(app).app;
        self.editing.history.renew_revision();
        Ok(())
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.compilation.is_some()
    }

    pub(crate) fn is_about_to_play(&self) -> bool {
        self.compilation.as_ref().is_some_and(|compilation| compilation.then_play)
    }

    pub(crate) fn scripts(&self) -> Option<&filbert::scripting::ScriptAssembly> {
        self.engine.scripts()
    }

    fn warn_of_unused_values(&mut self) {
        let world = &self.editing.app.world;
        let scripts = world.iter_filtered::<(Entity, &Scripts), IncludeDisabled>();
        let slots =
            scripts.flat_map(|(entity, it)| it.slots.iter().map(move |slot| (entity, slot)));
        for (entity, slot) in slots.filter(|(_, slot)| !slot.class.is_empty()) {
            let name = &slot.class;
            let causes = match self.engine.scripts().and_then(|it| it.class(name)) {
                None => vec![format!("script class {name} was not found; its saved values are kept")],
                Some(class) => (class.misfits(&slot.fields).iter())
                    .map(|path| format!("the value saved for {name}.{path} doesn't fit the field's type; it is kept"))
                    .collect(),
            };
            for cause in causes.into_iter().filter(|it| self.reported.insert(it.clone())) {
                log::warn!("{cause}, as on {}", Named::of(world, entity));
            }
        }
    }
}

impl Session {
    /// Compiles and reloads the open project's scripts.
    pub(crate) fn refresh_scripts(&mut self) {
        if let Some(document) = &mut self.document {
            document.recompile_scripts(&self.background);
        }
    }
}

/// Picks up what other programs have saved, when the user comes back from them.
pub(crate) fn refresh_files(queue: Res<EventQueue>, mut session: NonSendMut<Session>) {
    let Session { document, background, .. } = &mut *session;
    if let Some(document) = document.as_mut().filter(|_| queue.events.contains(&Event::FocusGained))
    {
        document.assets().refresh();
        document.compile_scripts(background);
    }
}

pub(crate) fn collect_scripts(mut session: NonSendMut<Session>, mut dialogs: ResMut<Dialogs>) {
    let Session { document: Some(document), background, .. } = &mut *session else { return };
    let Some(compilation) = &document.compilation else { return };
    let Some(result) = compilation.task.try_take() else { return };
    let Compilation { then_play, is_outdated, .. } = *compilation;
    document.compilation = None;
    if is_outdated {
        document.compile_scripts(background).then_play = then_play;
        return;
    }
    let ready = match result {
        Ok(engine) => {
            document.reload_scripts(engine);
            // A game that starts reports them itself.
            if !then_play {
                document.warn_of_unused_values();
            }
            Ok(())
        }
        Err(error) if error.is_missing_dotnet() => {
            log::warn!("{error}");
            Ok(())
        }
        Err(error) => Err(error),
    };
    match ready.and_then(|()| if then_play { document.start_playing(Mode::Play) } else { Ok(()) }) {
        Ok(()) => {}
        Err(error) if then_play => dialogs.show(Dialog::failure("The scene cannot play", &error)),
        Err(error) => log::error!("{error}"),
    }
}
