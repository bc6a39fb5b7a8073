//! Hot reload: gives a document's worlds the scripts that its compiler has finished.

use filbert::scripting::ScriptAssembly;
use filbert::{App, Engine, Error};

use super::Document;
use crate::play::PlayMode;
use crate::script_compiler::Compiled;

impl Document {
    pub(crate) fn scripts(&self) -> Option<&ScriptAssembly> {
        self.engine.scripts()
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.compiler.is_compiling()
    }

    /// The compiler's errors and warnings that have not been mended, as they were logged.
    pub(crate) fn compiler_messages(&self) -> &[String] {
        self.compiler.messages()
    }

    /// Starts compiling the project's scripts, unless that is under way.
    pub(crate) fn compile_scripts(&mut self) {
        self.compiler.compile(&self.engine);
    }

    /// Compiles scripts that are known to have changed, after any compilation that is under way.
    pub(crate) fn recompile_scripts(&mut self) {
        self.compiler.recompile(&self.engine);
    }

    /// If a compilation has finished, reloads the scripts, and starts Play if it was waiting.
    /// An error that keeps Play from starting is returned. Any other is logged.
    pub(crate) fn collect_scripts(&mut self) -> Result<(), Error> {
        let Some(Compiled { result, then_play }) = self.compiler.poll(&self.engine) else {
            return Ok(());
        };
        match result {
            Ok(engine) => {
                self.reload_scripts(engine);
                // A game reports unused values itself when it starts.
                if !then_play {
                    self.compiler.warn_of_unused_values(&self.engine, &self.edited.app.world);
                }
            }
            Err(error) if error.is_missing_dotnet() => log::warn!("{error}"),
            Err(error) if then_play => return Err(error),
            Err(error) => log::error!("{error}"),
        }
        if then_play { self.start_playing(PlayMode::Play) } else { Ok(()) }
    }

    /// Gives both the edited scene and the playing one the scripts that `engine` has.
    fn reload_scripts(&mut self, engine: Engine) {
        let is_read_alike = match (engine.scripts(), self.engine.scripts()) {
            (Some(one), other) | (other, Some(one)) => one.reads_scenes_like(other),
            (None, None) => true,
        };
        self.engine = engine;
        if is_read_alike {
            self.edited.app.reload_scripts(&self.engine);
        } else {
            self.reload_scene().unwrap_or_else(|error| log::error!("{error}"));
        }
        if let Some(play) = &mut self.play {
            play.reload_scripts(&self.engine);
        }
    }

    /// Serialises the edited scene and loads it into a new world. This preserves the values of
    /// components and fields that were removed or changed type, and restores them if they return.
    fn reload_scene(&mut self) -> Result<(), Error> {
        let mut app = App::preview(&self.engine);
        let mut scene = self.scene();
        scene.follow_renames(&self.edited.app.world, &app.world);
        app.load(&scene)?;
        self.edited.replace_app(app);
        Ok(())
    }
}
