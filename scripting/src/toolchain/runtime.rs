//! A .NET runtime's files, and copying them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use filbert_files::paths;

use crate::ScriptError;

/// An installed .NET runtime, which is all that playing compiled scripts needs.
#[derive(Clone, Debug)]
pub struct DotnetRuntime {
    pub(crate) root: PathBuf,
    pub(crate) hostfxr: PathBuf,
    /// The folder of its assemblies and its native libraries.
    pub(crate) libraries: PathBuf,
}

impl DotnetRuntime {
    /// The major version that scripts are built for.
    pub const VERSION: u32 = super::find::MAJOR_VERSION;

    /// Copies the whole runtime and its licences into a folder. An SDK beside it is left out.
    pub fn copy_all(&self, to: &Path) -> Result<(), ScriptError> {
        self.copy(to, |_| true)
    }

    /// Copies the host, the licences, and those libraries whose file names are wanted.
    pub(crate) fn copy(
        &self,
        to: &Path,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<(), ScriptError> {
        let Self { root, hostfxr, libraries } = self;
        let mut files = Vec::new();
        for entry in fs::read_dir(libraries).map_err(ScriptError::io(libraries))? {
            files.push(entry.map_err(ScriptError::io(libraries))?.path());
        }
        files.retain(|file| is_wanted(&paths::name_of(file)));
        files.push(hostfxr.clone());
        files.extend(["LICENSE.txt", "ThirdPartyNotices.txt"].map(|name| root.join(name)));
        files.iter().filter(|file| file.is_file()).try_for_each(|file| {
            let copy = self.place_in(to, file);
            let made = fs::create_dir_all(paths::folder_of(&copy));
            made.and_then(|()| fs::copy(file, &copy)).map(drop).map_err(ScriptError::io(copy))
        })
    }

    /// Where one of its files is in a copy.
    pub(crate) fn place_in(&self, copy: &Path, file: &Path) -> PathBuf {
        copy.join(file.strip_prefix(&self.root).expect("it was found under the root"))
    }
}
