//! `filbert run`: plays a project, in a window or with none, and writes what was asked for.

mod args;
mod dump;
mod game;
#[allow(unsafe_code)]
mod interrupt;
mod loading;
mod outputs;
mod profile;

use std::num::NonZero;
use std::path::Path;

pub use args::RunArgs;
pub use args::png_path_parser;
use filbert_assets::Opened;
use filbert_jobs::Pool;
use filbert_render::{Gpu, RenderTarget};
use filbert_scene::PlaySeed;
pub use game::{main, player_main};
pub use interrupt::Interrupt;
pub use profile::ProfileArgs;
use winit::dpi::PhysicalSize;
use winit::window::Window;

use crate::icon::Icon;
use crate::{App, Engine, Error, Player, Recording, game_log, window};

/// Does what `filbert run PATH` does. `extend` adds a game's own plugins to the engine.
pub fn run(
    path: &Path,
    args: &RunArgs,
    extend: impl FnOnce(Engine) -> Engine,
) -> Result<(), Error> {
    play(args, extend, |engine| engine.open(path))
}

fn play(
    args: &RunArgs,
    extend: impl FnOnce(Engine) -> Engine,
    open: impl FnOnce(&mut Engine) -> Result<Opened, Error>,
) -> Result<(), Error> {
    crate::quiet_drivers();
    let interrupt = Interrupt::listen();
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let mut engine = extend(Engine::new(Pool::new(args.threads.map_or_else(cores, usize::from))));
    let opened = open(&mut engine)?;
    if opened.scene_path.is_none() {
        log::warn!("the project names no start scene, so there is nothing to play");
    }
    let replay = args.input.as_deref().map(Recording::load).transpose()?;
    outputs::check_paths(args)?;

    let mut setup = Setup { args, opened: &opened, interrupt: &interrupt, replay, compiled: true };
    let (mut player, ended) =
        if args.headless { setup.play_headless(engine)? } else { setup.play_in_window(engine)? };
    interrupt.begin_saving();
    // Even after an error, write every output that can be written, and call `OnDestroy`.
    let written = outputs::write(args, &mut player);
    let known_facts = player.app.facts().len();
    let scripts_succeeded = stop_scripts(&mut player.app) && setup.compiled;
    let written = written.and(outputs::record_last_facts(args, &mut player, known_facts));
    let scripts = if scripts_succeeded { Ok(()) } else { Err(Error::ScriptsFailed) };
    interrupt.exit_if_requested(ended.and(written).and(scripts))
}

/// A player whose game is over, and the error that ended it, if one did.
type Played = (Player, Result<(), Error>);

struct Setup<'a> {
    args: &'a RunArgs,
    opened: &'a Opened,
    interrupt: &'a Interrupt,
    replay: Option<Recording>,
    /// False once the scripts have failed to compile.
    compiled: bool,
}

impl Setup<'_> {
    fn play_in_window(&mut self, engine: Engine) -> Result<Played, Error> {
        #[cfg(feature = "audio")]
        let engine = engine.with_default_speakers();
        let icon = Icon::of(engine.assets()).and_then(|icon| icon.for_window());
        let attributes = Window::default_attributes()
            .with_window_icon(icon.clone())
            .with_title(self.opened.project.name().replace(char::is_control, " "))
            .with_inner_size(PhysicalSize::new(self.args.size.width, self.args.size.height));
        #[cfg(windows)]
        let attributes = winit::platform::windows::WindowAttributesExtWindows::with_taskbar_icon(
            attributes, icon,
        );
        let (mut player, ended) =
            window::play_to_end(attributes, |gpu| self.player(engine.with_gpu(gpu)))?;
        if self.args.screenshot.is_some() || player.frames() == 0 {
            let target = self.offscreen_target(player.app.engine())?;
            player.app.set_target(target);
        }
        Ok((player, ended))
    }

    fn play_headless(&mut self, mut engine: Engine) -> Result<Played, Error> {
        let args = self.args;
        if args.screenshot.is_some() || args.stats.is_some() {
            engine = engine.with_gpu(Gpu::new()?);
        }
        let target = self.offscreen_target(&engine)?;
        let mut player = self.player(engine)?;
        // A run with outputs must end. One with none may go on for ever, as a server does.
        let prints = args.hash || args.profiling.profile || args.profiling.tables;
        if player.frame_limit.is_none() && (prints || args.output_files().next().is_some()) {
            player.frame_limit = Some(player.replay.as_ref().map_or(0, Recording::frames).max(1));
        }

        // The first frame that is drawn uploads the whole scene, so the statistics come from a
        // second frame.
        let drawn = if args.stats.is_some() { 2 } else { 1 };
        // A profile draws every frame, as a player's run would.
        let drawn = if args.profiling.needs_times() { u64::MAX } else { drawn };
        let first_drawn = player.frame_limit.map(|limit| limit.saturating_sub(drawn));
        let mut ended = Ok(());
        while ended.is_ok() && !player.is_finished() {
            if Some(player.frames()) == first_drawn {
                player.app.set_target(target.clone());
            }
            ended = player.frame(Recording::FRAME).map(drop);
            profile::wait_for_gpu(&player.app);
        }
        player.app.set_target(target);
        Ok((player, ended))
    }

    fn offscreen_target(&self, engine: &Engine) -> Result<Option<RenderTarget>, Error> {
        let size = self.args.size;
        let target = engine.gpu().map(|gpu| RenderTarget::offscreen(gpu, size.width, size.height));
        Ok(target.transpose()?)
    }

    fn seed(&self) -> u64 {
        let stated = self.args.seed.or(self.replay.as_ref().map(Recording::seed));
        stated.unwrap_or_else(|| if self.args.headless { 0 } else { PlaySeed::fresh().0 })
    }

    fn player(&mut self, mut engine: Engine) -> Result<Player, Error> {
        engine.gpu().inspect(|gpu| game_log::note(format_args!("GPU: {}", gpu.description())));
        self.compiled = engine.is_packed() || compile_scripts(&mut engine);
        let mut app = App::new(&engine);
        app.set_seed(self.seed());
        app.load(&self.opened.scene)?;
        app.set_screen_size(self.args.size);
        if let Some(path) = &self.opened.scene_path {
            app.set_scene_file(path);
        }
        if self.opened.is_read_only() {
            app.ensure_camera();
        }

        loading::prepare(&mut app, self.args);

        self.args.profiling.start(&mut app);
        let mut player = Player::new(app);
        player.frame_limit = self.args.frames.or(self.replay.as_ref().and_then(Recording::end));
        player.replay = self.replay.take();
        if let Some(replay) = &mut player.replay {
            replay.set_seed(player.app.seed());
        }
        #[cfg(feature = "scripting")]
        if loading::is_live(self.args) && !engine.is_packed() {
            player.reload_scripts_on_save();
        }
        player.recording = self.args.record.as_ref().map(|_| Recording::default());
        player.is_interrupted = self.interrupt.defer();
        Ok(player)
    }
}

/// Compiles the scripts, and returns false if they have errors. The scene can be played either way.
#[cfg(feature = "scripting")]
fn compile_scripts(engine: &mut Engine) -> bool {
    match engine.compile_scripts() {
        Ok(()) => true,
        Err(error) if error.is_missing_dotnet() => {
            log::warn!("playing without scripts: {error}");
            true
        }
        Err(error) => {
            log::error!("{error}");
            false
        }
    }
}

/// Stops the scripts, and returns false if one failed, now or earlier.
#[cfg(feature = "scripting")]
fn stop_scripts(app: &mut App) -> bool {
    filbert_scripting::stop(&mut app.world);
    filbert_scripting::faults(&app.world).is_empty()
}

#[cfg(not(feature = "scripting"))]
fn compile_scripts(_: &mut Engine) -> bool {
    true
}

#[cfg(not(feature = "scripting"))]
fn stop_scripts(_: &mut App) -> bool {
    true
}
