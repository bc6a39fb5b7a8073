//! Compiles a project's C# scripts, and again whenever they are saved.

mod reload;
mod watch;

use std::path::PathBuf;

use filbert_assets::ProjectKind;
use filbert_scripting::{ScriptAssembly, Source};

use crate::{App, Engine, Error};
pub(crate) use reload::Reloader;
pub use watch::ScriptWatcher;

impl Engine {
    /// Compiles the project's C# files; that is quick if they haven't changed. With no such files
    /// it doesn't start .NET. After an error, the scripts that last compiled stay.
    pub fn compile_scripts(&mut self) -> Result<(), Error> {
        let project = self.assets().project();
        if project.kind() == ProjectKind::Bare {
            // A scene with no project may lie in a home folder that is full of unrelated scripts,
            // so only the scripts near it are compiled.
            let files = project.script_files();
            let sources =
                files.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>, _>>()?;
            let compile = || ScriptAssembly::compile_with(&sources, &[self.generated_api()]);
            self.set_scripts((!sources.is_empty()).then(compile).transpose()?);
        } else if self.scripts().is_none_or(ScriptAssembly::is_outdated) {
            let folder = project.asset_folder();
            // Generating the API runs the plugins once more, so skip it if there are no scripts.
            self.set_scripts(match filbert_scripting::files_in(folder).is_empty() {
                true => ScriptAssembly::compile_folder(folder)?,
                false => ScriptAssembly::compile_folder_with(folder, &[self.generated_api()])?,
            });
        }
        Ok(())
    }

    /// Writes the project's `Scripts.csproj` if it has none, and the API that it refers to.
    pub fn write_csproj(&self) -> Result<PathBuf, Error> {
        let folder = self.assets().project().asset_folder();
        Ok(filbert_scripting::write_csproj(folder, &self.generated_api())?)
    }

    /// Writes a Markdown reference of the C# API into a folder. It includes the components and
    /// functions of this engine's plugins.
    pub fn write_api_docs(&self, folder: &std::path::Path) -> Result<(), Error> {
        Ok(filbert_scripting::write_reference(folder, &self.generated_api())?)
    }

    /// The C# for the components and functions of the engine and its plugins.
    fn generated_api(&self) -> Source {
        filbert_scripting::generate_api(&mut App::new(&self.without_devices()).world)
    }
}
