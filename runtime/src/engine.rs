//! What apps share: threads, the GPU, the project and plugins.

use std::path::Path;
use std::sync::Arc;

use filbert_assets::{Assets, Opened, Project};
use filbert_ecs::prelude::*;
#[cfg(feature = "graphics")]
use filbert_render::Gpu;
#[cfg(feature = "scripting")]
use filbert_scripting::ScriptAssembly;

use crate::Error;

type Plugin = Arc<dyn Fn(&mut World, &mut Schedule) + Send + Sync>;

/// The threads, GPU, project and plugins from which an [`App`](crate::App) is made.
///
/// It is cheap to clone. A change reaches only the apps that are made afterwards.
#[derive(Clone)]
pub struct Engine {
    pool: Pool,
    assets: Assets,
    plugins: Vec<Plugin>,
    #[cfg(feature = "audio")]
    speakers: Option<crate::Speakers>,
    #[cfg(feature = "graphics")]
    gpu: Option<Gpu>,
    #[cfg(feature = "scripting")]
    scripts: Option<ScriptAssembly>,
}

impl Engine {
    /// An engine with no GPU, whose assets are the files in the current folder.
    pub fn new(pool: Pool) -> Self {
        Self {
            pool,
            assets: Assets::default(),
            plugins: Vec::new(),
            #[cfg(feature = "audio")]
            speakers: None,
            #[cfg(feature = "graphics")]
            gpu: None,
            #[cfg(feature = "scripting")]
            scripts: None,
        }
    }

    /// Adds a function that installs a game's own components and systems in every app.
    #[must_use]
    pub fn with_plugin(
        mut self,
        install: impl Fn(&mut World, &mut Schedule) + Send + Sync + 'static,
    ) -> Self {
        self.plugins.push(Arc::new(install));
        self
    }

    /// The threads that run the frame.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The current project's assets.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Reads a project or a scene, Filbert's or Hazel's, and makes its project the current one.
    pub fn open(&mut self, path: &Path) -> Result<Opened, Error> {
        let opened = filbert_assets::open(path)?;
        self.set_project(opened.project.clone());
        Ok(opened)
    }

    /// Makes a project the current one, and forgets the last one's assets and scripts.
    pub fn set_project(&mut self, project: Project) {
        self.assets = Assets::new(project);
        #[cfg(feature = "scripting")]
        {
            self.scripts = None;
        }
    }

    /// Uses the assets of an exported game.
    #[cfg(feature = "cli")]
    pub(crate) fn set_packed_assets(&mut self, assets: Assets) {
        self.assets = assets;
    }

    /// Whether this is an exported game, which has no files to compile or to watch.
    #[cfg(feature = "cli")]
    pub(crate) fn is_packed(&self) -> bool {
        self.assets.project().kind() == filbert_assets::ProjectKind::Packed
    }

    /// The same threads, assets and plugins, with no GPU, speakers or scripts.
    #[cfg(feature = "scripting")]
    pub(crate) fn without_devices(&self) -> Self {
        let (assets, plugins) = (self.assets.clone(), self.plugins.clone());
        Self { assets, plugins, ..Self::new(self.pool.clone()) }
    }

    pub(crate) fn install_plugins(&self, world: &mut World, schedule: &mut Schedule) {
        for install in &self.plugins {
            install(world, schedule);
        }
    }
}

#[cfg(feature = "audio")]
impl Engine {
    /// Gives apps somewhere to play their sounds. Without it they run the same, in silence.
    #[must_use]
    pub fn with_speakers(mut self, speakers: crate::Speakers) -> Self {
        self.speakers = Some(speakers);
        self
    }

    /// Uses the system's default device, if there is one.
    #[must_use]
    pub fn with_default_speakers(mut self) -> Self {
        self.speakers = crate::Speakers::open().inspect_err(|error| log::info!("{error}")).ok();
        self
    }

    pub(crate) fn speakers(&self) -> Option<&crate::Speakers> {
        self.speakers.as_ref()
    }
}

#[cfg(feature = "graphics")]
impl Engine {
    /// Gives apps a GPU to draw with. Without one they have no render systems.
    #[must_use]
    pub fn with_gpu(mut self, gpu: Gpu) -> Self {
        self.gpu = Some(gpu);
        self
    }

    /// The GPU, if it was given one.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }
}

#[cfg(feature = "scripting")]
impl Engine {
    /// Uses scripts that were compiled elsewhere, such as those that a game ships with.
    pub fn set_scripts(&mut self, scripts: Option<ScriptAssembly>) {
        self.scripts = scripts;
    }

    /// The scripts that last compiled.
    pub fn scripts(&self) -> Option<&ScriptAssembly> {
        self.scripts.as_ref()
    }
}
