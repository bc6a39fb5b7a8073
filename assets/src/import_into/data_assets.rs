//! Copies data assets, whose links must lead to the copies of the files that they name.

use std::path::{Path, PathBuf};

use filbert_scene::AssetId;

use super::Copier;
use super::plan::Content;
use super::scenes::Target;
use crate::data::AssetLink;
use crate::data_asset::DataFile;
use crate::database::Assets;
use crate::error::Result;
use crate::files::{FileKind, paths};

pub(super) struct IncomingData {
    from: PathBuf,
    to: PathBuf,
}

impl Copier {
    /// Chooses a data asset's path, and copies the files that it refers to.
    pub(super) fn data_asset(
        &mut self,
        source: &Assets,
        id: AssetId,
        destination: &Path,
    ) -> Result<PathBuf> {
        let from = source.path_of(id).unwrap_or_default();
        let mut file = DataFile::read(&from)?;
        // The target is recorded first, so that a cycle of assets is not followed for ever.
        self.targets.insert(id, Target::File(self.root().join(destination)));
        // An existing file is reused if it differs only in its ids, and in its links to scenes,
        // whose paths aren't known yet.
        let compared = |path: &Path| match FileKind::of(path) {
            Some(FileKind::Scene) => AssetLink::default(),
            _ => AssetLink { path: path.to_string_lossy().into_owned(), id: None },
        };
        let mut outcome = Ok(());
        file.visit_links(|link| match self.asset(source, source.follow(link)) {
            Ok(target) => *link = compared(target.path(&[])),
            Err(error) => outcome = Err(error),
        });
        outcome?;
        let (assets, text) = (&self.plan.assets, file.to_string());
        let is_copy = |mut there: DataFile| {
            let path_of =
                |link: &AssetLink| assets.path_of(assets.follow(link)).unwrap_or_default();
            there.visit_links(|link| *link = compared(&path_of(link)));
            there.to_string() == text
        };
        let is_usable = |to: &Path| self.plan.is_free(to) || DataFile::read(to).is_ok_and(is_copy);
        let to = self.plan.find_path(destination, is_usable);
        self.plan.add(&to, Content::Reserved)?;
        self.data_assets.push(IncomingData { from, to: to.clone() });
        Ok(to)
    }

    /// Plans the text of each data asset, now that every file has its path.
    pub(super) fn plan_data_assets(&mut self, source: &Assets, scenes: &[PathBuf]) -> Result<()> {
        for IncomingData { from, to } in std::mem::take(&mut self.data_assets) {
            let mut file = DataFile::read(&from)?;
            file.visit_links(|link| {
                let Some(target) = self.targets.get(&source.follow(link)) else { return };
                let (path, is_missing) =
                    (target.path(scenes), matches!(target, Target::Missing(_)));
                link.path = paths::relative(self.root(), path);
                link.id = (!is_missing).then(|| self.plan.assets.id_of(path));
            });
            self.plan.add(&to, Content::Text(file.to_string()))?;
        }
        Ok(())
    }
}
