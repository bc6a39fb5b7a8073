//! A world and its schedule, with the engine's crates wired into them.

use std::path::Path;

use filbert_assets::Scene;
use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{
    Effect, Effects, Fact, PlaySeed, Preview, Screen, StepKind, Time, propagate_transforms,
    warn_of_missing_transforms,
};

use crate::scene::{Input, InputEvent};
use crate::{Director, Engine, Error, Size, default_camera, director};

/// A world, and the schedule that runs its frames. It stays on the thread that made it.
pub struct App {
    /// The entities and resources.
    pub world: World,
    /// The systems. Those that a game adds come after the engine's in each stage.
    pub schedule: Schedule,
    engine: Engine,
    /// The scene that play began with. It is kept outside the world, so that the state hash doesn't
    /// depend on where a scene came from.
    first_scene: director::FirstScene,
    has_added_camera: bool,
    /// Whether the screen's size has stopped following the render target's.
    is_screen_fixed: bool,
}

/// A request to quit. It waits in the queue of effects until its frame is final.
struct Quit;

impl Effect for Quit {
    fn perform(self: Box<Self>) {}
}

impl App {
    /// Creates an empty world with all of the game's logic: scripts, physics, sound and plugins.
    pub fn new(engine: &Engine) -> Self {
        let mut app = Self::with_features(engine, World::new());
        let Self { world, schedule, .. } = &mut app;
        // Scripts come first, so that what they do in a fixed step reaches that step's physics.
        #[cfg(feature = "scripting")]
        filbert_scripting::install(world, schedule);
        #[cfg(feature = "physics")]
        install_physics(world, schedule, engine);
        #[cfg(feature = "audio")]
        filbert_audio::playback::install(world, schedule, engine.speakers());
        if let Some(input) = world.resource_mut::<Input>() {
            let actions = &engine.assets().project_settings().actions;
            actions.iter().for_each(|action| input.bind(action.clone()));
        }
        crate::saves::add_bindings(ScriptApi::of(world));
        crate::language::add_bindings(ScriptApi::of(world));
        ScriptApi::hide_registered_state(world);
        engine.install_plugins(world, schedule);
        #[cfg(feature = "scripting")]
        install_scripts(world, schedule, engine);
        app
    }

    /// Creates an empty world that only draws what is put in it, as an editor needs. It knows every
    /// component, but runs no scripts, physics, orbits or plugins' systems.
    pub fn preview(engine: &Engine) -> Self {
        let mut world = World::new();
        world.insert_transient(Preview);
        let mut app = Self::with_features(engine, world);
        engine.install_plugins(&mut app.world, &mut Schedule::new());
        #[cfg(feature = "scripting")]
        install_scripts(&mut app.world, &mut app.schedule, engine);
        app
    }

    fn with_features(engine: &Engine, mut world: World) -> Self {
        let mut schedule = Schedule::new();
        world.set_pool(engine.pool().clone());
        crate::scene::install(&mut world, &mut schedule);
        filbert_assets::install(&mut world, &mut schedule, engine.assets().clone());
        director::install(&mut world);
        #[cfg(feature = "graphics")]
        if let Some(gpu) = engine.gpu() {
            filbert_render::install(&mut world, &mut schedule, gpu);
            world.insert_transient(engine.assets().project_settings().lights);
        } else {
            filbert_render::measure_ui(&mut world);
        }
        Self {
            world,
            schedule,
            engine: engine.clone(),
            first_scene: Default::default(),
            has_added_camera: false,
            is_screen_fixed: false,
        }
    }

    /// The engine as it was when this app was made.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Adds a scene's entities to the world.
    pub fn load(&mut self, scene: &Scene) -> Result<(), Error> {
        scene.spawn(&mut self.world)?;
        warn_of_missing_transforms(&self.world);
        Ok(())
    }

    /// Names the file of the scene that was loaded, for [`Director::restart_scene`]. By default
    /// that is the project's start scene.
    pub fn set_scene_file(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.first_scene.file = self.engine.assets().id_of(path).into();
    }

    /// Sets the scene to load, in place of its file, when the game restarts or returns to the scene
    /// that play began with. Use it for a scene that is built in code, or has unsaved edits.
    pub fn set_first_scene(&mut self, scene: Scene) {
        self.first_scene.contents = Some(scene);
    }

    /// The seed from which this play's random numbers follow.
    pub fn seed(&self) -> u64 {
        PlaySeed::of(&self.world).0
    }

    /// Sets the play's seed, which is otherwise 0. Call it before the first frame.
    /// [`PlaySeed::fresh`] gives a different one each time.
    pub fn set_seed(&mut self, seed: u64) {
        self.world.insert_resource(PlaySeed(seed));
    }

    /// Sets the screen size that scripts and the UI see while there is no render target.
    pub fn set_screen_size(&mut self, size: Size) {
        if let Some(screen) = self.world.resource_mut::<Screen>() {
            screen.size = glam::UVec2::new(size.width, size.height);
        }
    }

    /// Sets the screen's size, and stops it following the render target's.
    pub(crate) fn fix_screen_size(&mut self, size: Size) {
        self.is_screen_fixed = true;
        self.set_screen_size(size);
    }

    /// The size that the screen will have in the next frame.
    pub(crate) fn screen_size(&self) -> Size {
        #[cfg(feature = "graphics")]
        if let Some(filbert_render::Output { target: Some(target), .. }) = self.world.resource()
            && !self.is_screen_fixed
        {
            let (width, height) = target.size();
            return Size { width, height };
        }
        let size = Screen::of(&self.world).size;
        Size { width: size.x, height: size.y }
    }

    /// Whether the game has asked to end, in a frame that can't be rolled back.
    pub fn is_quitting(&self) -> bool {
        let is_waiting = |effects: &Effects| effects.waiting::<Quit>().next().is_some();
        self.asks_to_quit() && !self.world.resource().is_some_and(is_waiting)
    }

    fn asks_to_quit(&self) -> bool {
        self.world.resource().is_some_and(Director::is_quitting)
    }

    /// If no camera is active, adds one that frames everything, and returns it. A light is added
    /// too if there are meshes and no light.
    pub fn ensure_camera(&mut self) -> Option<Entity> {
        default_camera::ensure_camera(&mut self.world).inspect(|_| self.has_added_camera = true)
    }

    /// A new app that plays a copy of this one's scene, exactly as if it were saved and run.
    /// `engine` may have newer scripts than this app's. Drop the copy to stop.
    pub fn play_copy(&self, engine: &Engine) -> Result<Self, Error> {
        let mut copy = Self::new(engine);
        Scene::copy(&self.world, &mut copy.world)?;
        warn_of_missing_transforms(&copy.world);
        Ok(copy)
    }

    /// Like [`play_copy`](Self::play_copy), but nothing runs in the copy except physics.
    #[cfg(feature = "physics")]
    pub fn simulate_copy(&self) -> Result<Self, Error> {
        let mut copy = Self::preview(&self.engine);
        install_physics(&mut copy.world, &mut copy.schedule, &self.engine);
        Scene::copy(&self.world, &mut copy.world)?;
        warn_of_missing_transforms(&copy.world);
        Ok(copy)
    }

    /// Delivers an event, which the next frame sees.
    pub fn input(&mut self, event: InputEvent) {
        if let Some(input) = self.world.resource_mut::<Input>() {
            input.apply(event);
        }
    }

    /// Runs every stage for a frame that lasts `seconds`.
    pub fn frame(&mut self, seconds: f64) -> Result<(), Error> {
        self.frame_as(StepKind::New, Vec::new(), seconds)
    }

    /// Runs a frame that may have run before, with the [`facts`](Self::facts) that it got then.
    /// Its kind decides which of its [`Effects`] happen.
    pub fn frame_as(
        &mut self,
        kind: StepKind,
        facts: Vec<Fact>,
        seconds: f64,
    ) -> Result<(), Error> {
        let step = self.world.resource().map_or(0, Time::frame);
        Effects::of(&mut self.world).begin_step(step, kind, facts);
        let was_asking = self.asks_to_quit();
        let result = self.run_frame(seconds);
        if self.asks_to_quit() && !was_asking {
            Effects::of(&mut self.world).when_final(Quit);
        }
        result
    }

    /// The outside values that the last frame read, such as the contents of saved files.
    pub fn facts(&self) -> &[Fact] {
        self.world.resource().map_or(&[], Effects::facts)
    }

    fn run_frame(&mut self, seconds: f64) -> Result<(), Error> {
        filbert_assets::begin_frame(&mut self.world);
        if director::switch_scene(&mut self.world, self.engine.assets(), &self.first_scene)?
            && self.has_added_camera
        {
            self.ensure_camera();
        }
        self.set_screen_size(self.screen_size());
        let scale = self.world.resource::<Director>().map_or(1.0, |it| it.time_scale);
        if let Some(time) = self.world.resource_mut::<Time>() {
            time.begin_scaled_frame(seconds, scale.into());
        }
        self.run_guarded(Schedule::run)
    }

    /// Runs systems that may draw, and fails if the GPU is lost.
    fn run_guarded(
        &mut self,
        run: impl FnOnce(&mut Schedule, &mut World) -> Result<(), ScheduleError>,
    ) -> Result<(), Error> {
        let Self { world, schedule, .. } = self;
        #[cfg(feature = "graphics")]
        if let Some(gpu) = self.engine.gpu() {
            return Ok(gpu.guard(|| run(schedule, world))??);
        }
        Ok(run(schedule, world)?)
    }

    /// Draws the world as it is, with no time passing.
    pub fn draw(&mut self) -> Result<(), Error> {
        filbert_assets::begin_frame(&mut self.world);
        self.world.run_system(propagate_transforms)?;
        let drawn = self.run_guarded(|schedule, world| schedule.run_stage(Stage::Render, world));
        self.world.end_frame();
        drawn
    }

    /// Pauses or resumes every sound. Frames that run while sound is paused are silent.
    #[cfg(feature = "audio")]
    pub fn set_sound_paused(&mut self, is_paused: bool) {
        filbert_audio::playback::set_paused(&mut self.world, is_paused);
    }

    /// Sets where frames are drawn from now on. With `None`, or with no GPU, nothing is drawn.
    #[cfg(feature = "graphics")]
    pub fn set_target(&mut self, target: Option<filbert_render::RenderTarget>) {
        if let Some(output) = self.world.resource_mut::<filbert_render::Output>() {
            output.target = target;
        }
    }
}

#[cfg(feature = "scripting")]
impl App {
    /// Swaps in the scripts that `engine` last compiled, if their code differs. Running scripts
    /// keep their fields, and their components are migrated by field name.
    pub fn reload_scripts(&mut self, engine: &Engine) {
        let (new, old) = (engine.scripts(), self.engine.scripts());
        if new.zip(old).map_or(new.is_some() != old.is_some(), |(new, old)| !new.is(old)) {
            let is_read_alike = new.is_none_or(|new| new.reads_scenes_like(old));
            self.engine.set_scripts(new.cloned());
            let Self { world, schedule, engine, .. } = self;
            if is_read_alike {
                install_scripts(world, schedule, engine);
            } else {
                filbert_assets::redefine_components(world, |it| {
                    install_scripts(it, schedule, engine)
                });
            }
        }
    }
}

/// Gives a world the engine's scripts. Call it after the plugins are installed, since scripts'
/// systems may use their components.
#[cfg(feature = "scripting")]
fn install_scripts(world: &mut World, schedule: &mut Schedule, engine: &Engine) {
    if let Err(error) = filbert_scripting::set_scripts(world, schedule, engine.scripts()) {
        log::error!("{error}");
    }
}

#[cfg(feature = "scripting")]
impl Drop for App {
    fn drop(&mut self) {
        // After a panic the world may be inconsistent, so scripts must not run on it.
        if !std::thread::panicking() {
            filbert_scripting::stop(&mut self.world);
        }
    }
}

#[cfg(feature = "physics")]
fn install_physics(world: &mut World, schedule: &mut Schedule, engine: &Engine) {
    filbert_physics::install(world, schedule, &engine.assets().project_settings().physics);
    #[cfg(feature = "graphics")]
    if engine.gpu().is_some() {
        filbert_physics::install_interpolation(schedule);
    }
}
