//! The files that an import will write.
//!
//! Every destination is chosen before anything is written, and a path that holds the right file
//! already is as good as a free one. So an import that is interrupted and run again makes the same
//! choices.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use filbert_files::names::fold_case;
use rustc_hash::FxHashSet;

use crate::data::Data;
use crate::database::{Assets, default_settings};
use crate::error::{Error, Result};
use crate::files::{self, paths};
use crate::ids::Sidecar;
use crate::material::Material;

pub(super) enum Content {
    /// A copy of this file, with its import settings.
    Copy(PathBuf),
    Material(Box<Material>),
    Text(String),
    /// The path is reserved, and nothing is to be written there.
    Reserved,
}

pub(super) struct Plan {
    /// The assets of the destination project.
    pub assets: Assets,
    files: BTreeMap<PathBuf, Content>,
    /// The same paths without their letter case. Two that differ only in that are one on Windows.
    folded: FxHashSet<String>,
}

impl Plan {
    pub fn new(assets: Assets) -> Self {
        Self { assets, files: BTreeMap::new(), folded: FxHashSet::default() }
    }

    pub fn root(&self) -> &Path {
        self.assets.project().root()
    }

    /// The paths to try for a file: `destination` in the project, and then the same name with ` 2`,
    /// ` 3` and so on.
    pub fn choices(&self, destination: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let wanted = paths::resolve(self.root(), &destination.to_string_lossy());
        let stem = wanted.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        (1..).map(move |number| match number {
            1 => wanted.clone(),
            _ => (wanted.with_file_name(format!("{stem} {number}")))
                .with_added_extension(wanted.extension().unwrap_or_default()),
        })
    }

    pub fn find_path(&self, destination: &Path, is_usable: impl Fn(&Path) -> bool) -> PathBuf {
        self.choices(destination).find(|path| is_usable(path)).expect("the numbers have no end")
    }

    pub fn has(&self, to: &Path) -> bool {
        self.files.contains_key(to)
    }

    /// Whether nothing is at `to`, or planned for it. A sidecar with an id keeps the path for a
    /// file that has moved away.
    pub fn is_free(&self, to: &Path) -> bool {
        !self.folded.contains(&folded(to))
            && to.symlink_metadata().is_err()
            && Sidecar::id_of(to).is_none()
    }

    /// Whether `to` is free, or is a copy of `from` already.
    pub fn can_hold(&self, to: &Path, from: &Path) -> bool {
        match self.files.get(to) {
            Some(Content::Copy(other)) => is_copy(other, from),
            Some(_) => false,
            None => self.is_free(to) || is_copy(to, from),
        }
    }

    /// Plans to write `content` at `to`. A file that is there already will stay as it is.
    pub fn add(&mut self, to: &Path, content: Content) -> Result<()> {
        let is_written = !to.exists() && !matches!(content, Content::Reserved);
        if is_written && !paths::real(to).starts_with(self.root()) {
            return Err(Error::about(to, "this leads outside the project, so it is not written"));
        }
        self.files.insert(to.to_owned(), content);
        self.folded.insert(folded(to));
        Ok(())
    }

    pub fn remove(&mut self, to: &Path) {
        self.files.remove(to);
        self.folded.remove(&folded(to));
    }

    /// Writes the planned files that don't exist yet, and returns their paths.
    pub fn write(&self) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for (to, content) in self.files.iter().filter(|(to, _)| !to.exists()) {
            match content {
                Content::Copy(from) => copy(from, to)?,
                Content::Material(material) => material.save(&self.assets, to)?,
                Content::Text(text) => {
                    files::stream_without_folder_sync(to, |file| file.write_all(text.as_bytes()))?
                }
                Content::Reserved => continue,
            }
            written.push(to.clone());
        }
        Ok(written)
    }
}

fn folded(path: &Path) -> String {
    fold_case(&PathBuf::from_iter(path.components()).to_string_lossy())
}

/// Copies a file and its import settings. The settings are written first, since a rerun takes an
/// existing file to be complete.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if let Ok(mut sidecar) = Sidecar::read(from)
        && !sidecar.settings.is_empty()
        && Sidecar::path(to).symlink_metadata().is_err()
    {
        (sidecar.id, sidecar.path, sidecar.content) = (None, None, None);
        sidecar.write(to)?;
    }
    files::stream_without_folder_sync(to, |copy| io::copy(&mut File::open(from)?, copy).map(drop))
}

/// Whether `file` has the same bytes as `original`. If `original` has a sidecar, their import
/// settings must be equal too.
fn is_copy(file: &Path, original: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|info| info.len());
    let settings = |path: &Path| -> BTreeMap<String, String> {
        let own = Sidecar::read(path).unwrap_or_default().settings;
        let to_text = |data: Data| data.to_string();
        default_settings(path)
            .into_iter()
            .chain(own)
            .map(|it| (it.name.to_string(), to_text(it.data)))
            .collect()
    };
    size(file) == size(original)
        && (!Sidecar::path(original).exists() || settings(file) == settings(original))
        && fs::read(file).ok() == fs::read(original).ok()
}
