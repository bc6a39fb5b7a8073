//! The files that an asset is made from, as its importer sees them.

use std::fmt;
use std::path::{Path, PathBuf};

use filbert_ecs::Reflect;
use filbert_scene::AssetId;

use super::Assets;
use super::sidecar::Sidecar;
use crate::error::{Error, Place, Result};
use crate::files::{self, Stamp};
use crate::project::Project;
use crate::syntax::apply_settings;

/// What [`Asset::import`](crate::Asset::import) reads from, and reports to.
#[derive(Debug)]
pub struct Source<'a> {
    assets: &'a Assets,
    id: AssetId,
    path: PathBuf,
    /// The file whose sidecar applies.
    owner: PathBuf,
    pub(super) stamps: Stamps,
    pub(super) warnings: Vec<Error>,
    /// Faults that the asset loads in spite of.
    pub(super) faults: Vec<Error>,
    /// Files that it names and that aren't there. The warnings tell of these too.
    pub(super) missing: Vec<Error>,
}

/// Files, each as it was when it was read. The asset's own is first.
#[derive(Clone, Debug, Default)]
pub(super) struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

impl Stamps {
    pub fn path(&self) -> Option<&Path> {
        self.0.first().map(|(path, _)| path.as_path())
    }

    /// All but the asset's own file and its sidecar.
    pub fn others(self) -> Vec<PathBuf> {
        self.0.into_iter().skip(2).map(|(path, _)| path).collect()
    }

    pub fn have_changed(&self, mut is_of_interest: impl FnMut(&Path) -> bool) -> bool {
        self.0.iter().any(|(path, then)| is_of_interest(path) && Stamp::of(path) != *then)
    }
}

impl<'a> Source<'a> {
    pub(super) fn new(assets: &'a Assets, id: AssetId, [path, owner]: [PathBuf; 2]) -> Self {
        // Stamped first, so that a write during the read shows as a change.
        let stamps = [path.clone(), Sidecar::path(&owner)].map(|it| (it.clone(), Stamp::of(&it)));
        let stamps = Stamps(stamps.into());
        let (warnings, faults, missing) = Default::default();
        Self { assets, id, path, owner, stamps, warnings, faults, missing }
    }

    /// The asset's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's bytes, from the disk or from an exported game's pack.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.assets.read_file(self.id)
    }

    /// The same as text: UTF-8, or the encoding that a byte-order mark names. Invalid bytes are an
    /// error.
    pub fn read_text(&self) -> Result<String> {
        let text = files::Text::decode(&self.read()?);
        text.require_valid().map_err(|error| error.in_file(&self.path))?;
        Ok(text.into_string())
    }

    /// An error that names the file, and the line if there is one. Lines count from 1.
    pub fn error(&self, line: Option<u32>, cause: impl fmt::Display) -> Error {
        line.map_or_else(Place::default, Place::line).error(cause).in_file(&self.path)
    }

    /// The project that is loading it.
    pub fn project(&self) -> &'a Project {
        self.assets.project()
    }

    /// The database that is loading it, for the ids of the files that it names.
    pub fn assets(&self) -> &'a Assets {
        self.assets
    }

    pub(crate) fn warn(&mut self, warning: Error) {
        self.warnings.push(warning);
    }

    /// Reports a file that it names and that isn't there.
    pub(crate) fn lacks(&mut self, fault: Error) {
        self.missing.push(fault);
    }

    /// The import settings in its sidecar. Broken ones are reported, and give the defaults.
    pub fn settings<T: Reflect>(&mut self) -> T {
        let (mut settings, file) = (T::default(), Sidecar::path(&self.owner));
        let sidecar = Sidecar::read(&self.owner);
        if sidecar.as_ref().is_ok_and(|sidecar| sidecar.is_foreign) {
            self.warn(Error::about(&file, "this is not Filbert's; using default settings"));
        }
        let applied = match self.assets.0.pack.as_ref().and_then(|pack| pack.settings(self.id)) {
            Some(packed) => {
                packed.and_then(|it| settings.apply(&it).map_err(|cause| self.error(None, cause)))
            }
            None => sidecar.and_then(|it| apply_settings(&mut settings, it.settings, &file)),
        };
        match applied {
            Ok(()) => settings,
            Err(error) => {
                self.faults.push(error.and("using default settings"));
                T::default()
            }
        }
    }

    /// Has the asset reload when another file changes too.
    pub fn depends_on(&mut self, path: &Path) {
        self.stamps.0.push((path.to_owned(), Stamp::of(path)));
    }
}
