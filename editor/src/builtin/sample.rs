//! The sample projects: each folder under `samples/` that has a project file.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use filbert::Error;
use filbert::assets::{PROJECT_FILE, ProjectSettings, write_atomically};

use super::files_under;

/// A project that is built into the command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    name: &'static str,
    description: &'static str,
}

static ALL: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let sample = |(path, bytes): (&'static str, &'static [u8])| {
        let name = path.split_once('/').filter(|&(_, file)| file == PROJECT_FILE)?.0;
        let comment = str::from_utf8(bytes).ok()?.lines().find_map(|line| line.strip_prefix("//"));
        Some(Sample { name, description: comment.unwrap_or_default().trim() })
    };
    files_under("samples/").filter_map(sample).collect()
});

impl Sample {
    /// Every sample, in order of name.
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().copied()
    }

    /// The sample with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|sample| sample.name == name)
    }

    /// Its name, as given to `--sample`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// A one-line description: the first comment in its project file.
    pub fn description(self) -> &'static str {
        self.description
    }

    /// Writes the sample into `folder` as a project with a new id, and returns the folder. Existing
    /// files are not overwritten.
    pub fn unpack(self, folder: &Path) -> Result<PathBuf, Error> {
        self.unpack_with(folder, &ProjectSettings::new_identity_text())
    }

    /// Unpacks the sample, and appends `settings` to its project file. A project that has no id
    /// finds its saved games by name.
    pub(crate) fn unpack_with(self, folder: &Path, settings: &str) -> Result<PathBuf, Error> {
        for (name, bytes) in files_under(&format!("samples/{}/", self.name)) {
            let path = folder.join(name);
            if !path.exists() {
                let added = if name == PROJECT_FILE { settings } else { "" };
                write_atomically(&path, &[bytes, added.as_bytes()].concat())?;
            }
        }
        Ok(folder.to_owned())
    }

    /// Unpacks it into the user's data folder, where edits last: `~/.local/share/filbert/samples`,
    /// or under `XDG_DATA_HOME` or `LOCALAPPDATA` where one is set.
    pub(crate) fn unpack_for_editing(self) -> Result<PathBuf, Error> {
        self.unpack(&filbert::data_folder()?.join("samples").join(self.name))
    }
}

impl clap::ValueEnum for Sample {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.description))
    }
}
