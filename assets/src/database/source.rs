//! The files that an asset is made from, as its importer sees them.

use std::fmt;
use std::path::Path;

use filbert_ecs::Reflect;
use filbert_scene::{AssetId, AssetKind};

use super::importer::importer_for;
use super::{Asset, Assets};
use crate::data::syntax::apply_settings;
use crate::error::{Error, Place, Result};
use crate::files::{self, FileKind, Stamps};
use crate::ids::{Location, Sidecar};
use crate::pack::{ImportedData, Packable};
use crate::project::Project;
use crate::references::Dependency;

/// What [`Asset::import`] reads from, and reports to.
#[derive(Debug)]
pub struct Source<'a> {
    assets: &'a Assets,
    id: AssetId,
    location: Location,
    report: Report,
}

/// What an import has reported through its [`Source`].
#[derive(Debug, Default)]
pub(super) struct Report {
    /// The asset's file, its sidecar, and then the other files that it depends on.
    pub stamps: Stamps,
    pub warnings: Vec<Error>,
    /// Faults that don't stop the asset from loading.
    pub faults: Vec<Error>,
    /// A fault for each file that the asset names and that doesn't exist. The warnings mention
    /// these files too.
    pub missing: Vec<Error>,
}

impl<'a> Source<'a> {
    pub(super) fn new(assets: &'a Assets, id: AssetId, location: Location) -> Self {
        // The files are stamped before they are read, so that a write meanwhile shows as a change.
        let mut report = Report::default();
        report.stamps.add(location.path.clone());
        report.stamps.add(Sidecar::path(&location.owner));
        Self { assets, id, location, report }
    }

    pub(super) fn into_report(self) -> Report {
        self.report
    }

    /// The asset's file.
    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// The file's bytes, from the disk or from an exported game's pack.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.assets.read_file(self.id)
    }

    /// The file's text: UTF-8, or the encoding that a byte-order mark names. Invalid bytes are an
    /// error.
    pub fn read_text(&self) -> Result<String> {
        let text = files::Text::decode(&self.read()?);
        text.require_valid().map_err(|error| error.in_file(self.path()))?;
        Ok(text.into_string())
    }

    /// Reads the file with an [`Importer`](crate::Importer), which must give the data of a `K`.
    pub fn import<K: Asset<Data: Packable>>(&mut self) -> Result<K::Data> {
        // Filbert's own formats have no importer.
        if FileKind::of(self.path()).is_some() {
            return Err(self.wrong_kind::<K>());
        }
        self.run_importer()?.downcast().ok_or_else(|| self.wrong_kind::<K>())
    }

    /// Reads the file with an [`Importer`](crate::Importer), and accepts data of any type.
    pub fn run_importer(&mut self) -> Result<ImportedData> {
        importer_for(self.path())?.import(self)
    }

    /// An error that names the file, and the line if there is one. Lines count from 1.
    pub fn error(&self, line: Option<u32>, cause: impl fmt::Display) -> Error {
        line.map_or_else(Place::default, Place::line).error(cause).in_file(self.path())
    }

    /// The error for a file that holds something other than a `K`.
    pub fn wrong_kind<K: AssetKind>(&self) -> Error {
        self.error(None, format!("this is not a {} asset", K::NAME))
    }

    /// The project that the asset belongs to.
    pub fn project(&self) -> &'a Project {
        self.assets.project()
    }

    /// The database that is loading the asset. Use it to get the ids of the files that the asset
    /// names.
    pub fn assets(&self) -> &'a Assets {
        self.assets
    }

    /// Adds a warning, which is logged when the import ends. It doesn't fail a check.
    pub fn warn(&mut self, warning: Error) {
        self.report.warnings.push(warning);
    }

    /// The import settings in the asset's sidecar. If they are broken, that is reported and the
    /// defaults are returned.
    pub fn settings<T: Reflect>(&mut self) -> T {
        let (mut settings, file) = (T::default(), Sidecar::path(&self.location.owner));
        let sidecar = Sidecar::read(&self.location.owner);
        if sidecar.as_ref().is_ok_and(|sidecar| sidecar.is_foreign) {
            self.warn(Error::about(&file, "this is not Filbert's; using default settings"));
        }
        let applied = match self.assets.pack().and_then(|pack| pack.settings(self.id)) {
            Some(packed) => {
                packed.and_then(|it| settings.apply(&it).map_err(|cause| self.error(None, cause)))
            }
            None => sidecar.and_then(|it| apply_settings(&mut settings, it.settings, &file)),
        };
        match applied {
            Ok(()) => settings,
            Err(error) => {
                self.report.faults.push(error.and("using default settings"));
                T::default()
            }
        }
    }

    /// Makes the asset reload when another file changes too.
    pub fn depends_on(&mut self, path: &Path) {
        self.report.stamps.add(path.to_owned());
    }

    /// Like [`depends_on`](Self::depends_on), and fails checks and exports if the file is missing.
    pub fn requires(&mut self, dependency: &Dependency) {
        self.depends_on(&dependency.path);
        if !dependency.found {
            let cause = format!("it refers to {}, which is missing", dependency.path.display());
            self.report_missing(Error::about(&dependency.referrer, cause));
        }
    }

    /// Reports a file that the asset names and that doesn't exist.
    pub(crate) fn report_missing(&mut self, fault: Error) {
        self.report.missing.push(fault);
    }
}
