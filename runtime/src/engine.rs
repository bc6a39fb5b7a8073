//! What the apps of one session share.

use std::path::Path;
use std::sync::Arc;

use filbert_assets::{Assets, Opened, Project};
use filbert_ecs::prelude::*;
#[cfg(feature = "graphics")]
use filbert_render::Gpu;
#[cfg(feature = "scripting")]
use filbert_scripting::{ScriptAssembly, Source};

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

    /// Takes the assets of an exported game.
    #[cfg(feature = "cli")]
    pub(crate) fn set_packed_assets(&mut self, assets: Assets) {
        self.assets = assets;
    }

    /// Whether this is an exported game, which has no files to compile or to watch.
    #[cfg(feature = "cli")]
    pub(crate) fn is_packed(&self) -> bool {
        self.assets.project().kind() == filbert_assets::ProjectKind::Packed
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
    /// Compiles the project's C# files; that is quick if they haven't changed. With no such files
    /// it doesn't start .NET. After an error, the scripts that last compiled stay.
    pub fn compile_scripts(&mut self) -> Result<(), Error> {
        let project = self.assets.project();
        if project.kind() == filbert_assets::ProjectKind::Bare {
            // A lone scene may lie in a home folder, whose every script is not its own.
            let files = project.script_files();
            let sources =
                files.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>, _>>()?;
            let compile = || ScriptAssembly::compile_with(&sources, &[self.generated_api()]);
            self.scripts = (!sources.is_empty()).then(compile).transpose()?;
        } else if self.scripts.as_ref().is_none_or(ScriptAssembly::is_outdated) {
            let folder = project.asset_folder();
            // Generating runs the plugins once more, which a project with no scripts is spared.
            self.scripts = match filbert_scripting::files_in(folder).is_empty() {
                true => ScriptAssembly::compile_folder(folder)?,
                false => ScriptAssembly::compile_folder_with(folder, &[self.generated_api()])?,
            };
        }
        Ok(())
    }

    /// Takes scripts that were compiled elsewhere, such as those that a game ships with.
    pub fn set_scripts(&mut self, scripts: Option<ScriptAssembly>) {
        self.scripts = scripts;
    }

    /// Writes the project's `Scripts.csproj` if it has none, and the API that it refers to.
    pub fn write_csproj(&self) -> Result<std::path::PathBuf, Error> {
        let folder = self.assets.project().asset_folder();
        Ok(filbert_scripting::write_csproj(folder, &self.generated_api())?)
    }

    /// The C# for the components and functions of the engine and its plugins.
    fn generated_api(&self) -> Source {
        let mut bare = Self::new(self.pool.clone());
        (bare.assets, bare.plugins) = (self.assets.clone(), self.plugins.clone());
        filbert_scripting::generate_api(&mut crate::App::new(&bare).world)
    }

    /// The scripts that last compiled.
    pub fn scripts(&self) -> Option<&ScriptAssembly> {
        self.scripts.as_ref()
    }
}
