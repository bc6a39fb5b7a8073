//! Loads assets into the store, from a pack, from files or from code, and unloads them.

use std::any::TypeId;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use filbert_scene::{AssetId, AssetRef};

use super::source::Report;
use super::{Asset, AssetType, Assets, Source};
use crate::data::derived_id;
use crate::error::{Error, Result};
use crate::files::Stamps;
use crate::store::{Loaded, Origin, Slot};

/// The result of an import that bypasses the store.
#[derive(Debug)]
pub(crate) struct ImportOutcome<T> {
    /// `None` if the import failed. Its error is then the last of the faults.
    pub data: Option<T>,
    pub faults: Vec<Error>,
    /// The other files that the asset depends on.
    pub dependencies: Vec<PathBuf>,
}

impl<T> ImportOutcome<T> {
    pub fn map<U>(self, map: impl FnOnce(T) -> U) -> ImportOutcome<U> {
        let Self { data, faults, dependencies } = self;
        ImportOutcome { data: data.map(map), faults, dependencies }
    }

    /// The data, even if it has faults, or else the error that stopped the import.
    pub fn loaded(mut self) -> Result<T> {
        self.data.ok_or_else(|| self.faults.pop().expect("a failure is a fault"))
    }

    /// The data and its dependencies, or the first fault if there is any.
    pub fn faultless(self) -> Result<(T, Vec<PathBuf>)> {
        match self.faults.into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok((self.data.expect("a failure is a fault"), self.dependencies)),
        }
    }
}

impl Assets {
    /// An asset, loaded now if it has to be. A missing or broken file gives a placeholder and one
    /// warning. Each call takes a lock.
    pub fn get<K: Asset>(&self, asset: AssetRef<K>) -> Arc<K::Data> {
        self.slot::<K>(asset.id().unwrap_or_default()).data(self)
    }

    /// Like [`get`](Self::get), but in place of a placeholder it gives the reason for it.
    pub(crate) fn require<K: Asset>(
        &self,
        asset: AssetRef<K>,
        is_placeholder: fn(&K::Data) -> bool,
    ) -> Result<Arc<K::Data>> {
        let data = self.get(asset);
        if !is_placeholder(&data) {
            return Ok(data);
        }
        // The store logs an error and doesn't keep it, so the file is read again.
        self.try_import::<K>(asset.id().unwrap_or_default()).loaded().map(Arc::new)
    }

    /// Adds an asset made in code, in place of any earlier one of that kind and name.
    pub fn add<K: Asset>(&self, name: &str, data: K::Data) -> AssetRef<K> {
        let id = id_in_code(name);
        self.0.store.insert(&self.slot::<K>(id), data);
        AssetRef::new(id)
    }

    /// Like [`add`](Self::add), but if there is an asset of that kind and name already, it is kept
    /// and `make` is not called.
    pub fn add_once<K: Asset>(&self, name: &str, make: impl FnOnce() -> K::Data) -> AssetRef<K> {
        let id = id_in_code(name);
        self.slot::<K>(id).fill_once(make);
        AssetRef::new(id)
    }

    /// Changes an asset in memory, for all who use it, until its file changes.
    pub fn replace<K: Asset>(&self, asset: AssetRef<K>, data: K::Data) {
        if let Some(id) = asset.id() {
            self.0.store.replace(&self.slot::<K>(id), self, data);
        }
    }

    /// Imports an asset from its file as it is now, without storing it. A failure gives an error
    /// rather than a placeholder.
    pub fn read_afresh<K: Asset>(&self, path: &Path) -> Result<K::Data> {
        self.try_import::<K>(self.id_of(path)).loaded()
    }

    /// Frees every asset that no handle or `Arc` holds, except those made or changed in code.
    pub fn unload_unused(&self) {
        self.0.store.unload_used_before(u64::MAX);
    }

    /// How many assets are in memory, placeholders included.
    pub fn loaded_count(&self) -> usize {
        self.0.store.loaded_count()
    }

    pub(crate) fn begin_frame(&self) {
        self.0.store.begin_frame();
    }

    pub(super) fn slot<K: Asset>(&self, id: AssetId) -> Arc<Slot<Self>> {
        self.0.store.slot(TypeId::of::<K>(), id, Self::read::<K>)
    }

    fn read<K: Asset>(&self, id: AssetId) -> Loaded {
        if id == AssetId::NONE {
            return Loaded::new(K::none(), Origin::Code);
        }
        let (data, stamps) = match self.pack().and_then(|pack| K::unpack(&pack.asset(id)?)) {
            Some(Ok(data)) => return Loaded::new(data, Origin::Pack),
            Some(error) => (error, Stamps::default()),
            None => {
                let (data, report) = self.import(K::NAME, id, K::import);
                report.faults.iter().chain(&report.warnings).for_each(|it| log::warn!("{it}"));
                (data, report.stamps)
            }
        };
        match data {
            Ok(data) => Loaded::new(data, Origin::Files { stamps, has_failed: false }),
            Err(error) => Loaded::failed(K::placeholder(), stamps, error),
        }
    }

    /// Imports an asset afresh, without storing it.
    pub(crate) fn try_import<K: Asset>(&self, id: AssetId) -> ImportOutcome<K::Data> {
        self.try_import_with(AssetType::of::<K>(), id, K::import)
    }

    /// Like [`try_import`](Self::try_import), with `read` in place of the kind's own import.
    pub(crate) fn try_import_with<T>(
        &self,
        kind: AssetType,
        id: AssetId,
        read: impl FnOnce(&mut Source<'_>) -> Result<T>,
    ) -> ImportOutcome<T> {
        let (data, report) = self.import(kind.name, id, read);
        report.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let mut faults = [report.faults, report.missing].concat();
        let data = data.map_err(|error| faults.push(error)).ok();
        self.0.faults.insert(kind.type_id, id, &faults);
        // The first two stamps are of the asset's own file and its sidecar.
        ImportOutcome { data, faults, dependencies: report.stamps.into_paths().skip(2).collect() }
    }

    fn import<T>(
        &self,
        kind_name: &str,
        id: AssetId,
        read: impl FnOnce(&mut Source<'_>) -> Result<T>,
    ) -> (Result<T>, Report) {
        let Some(location) = self.catalog().locate(id) else {
            let kind = kind_name.to_lowercase();
            let unknown = Error::new(format!("no {kind} in the project has the id {id}"));
            return (Err(unknown), Report::default());
        };
        let mut source = Source::new(self, id, location);
        (read(&mut source), source.into_report())
    }
}

/// The id of an asset made in code. No path starts with a NUL, so no file has this id.
fn id_in_code(name: &str) -> AssetId {
    derived_id(&format!("\0{name}"))
}
