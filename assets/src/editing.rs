//! The file operations that an editor needs: moving assets, and changing their import settings.

use std::fs;
use std::path::Path;

use filbert_ecs::Reflect;
use filbert_ecs::reflect::Value;
use filbert_files::rename;

use crate::data::syntax::Entry;
use crate::data::{AssetLink, Data};
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::ids::{Sidecar, sidecar_settings};
use crate::project::{ProjectKind, check_renamed};
use crate::text_asset::TextAsset;

impl Assets {
    /// Fails unless the path is inside a Filbert project, once symbolic links have been followed.
    pub fn check_writable(&self, path: &Path) -> Result<()> {
        let root = self.project().root();
        if self.project().kind() != ProjectKind::Filbert {
            return Err(Error::about(path, "only the files of a Filbert project can be changed"));
        }
        let place = paths::join(root, path);
        let folder = place.ancestors().skip(1).find(|folder| folder.exists());
        match folder.is_some_and(|folder| paths::real(folder).starts_with(root)) {
            true => Ok(()),
            false => Err(Error::about(path, "this is outside the project")),
        }
    }

    /// Moves or renames a folder, or a file and its sidecar. It never replaces a file. References
    /// to what has moved keep working, even in scenes that are closed.
    pub fn move_file(&self, from: &Path, to: &Path) -> Result<()> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::about(from, format!("cannot be moved to {}: {cause}", to.display()))
        };
        [from, to].into_iter().try_for_each(|path| self.check_writable(path))?;
        if !from.is_symlink() && !from.exists() {
            return Err(refuse(&"there is no such file"));
        }
        if to.starts_with(from) {
            return Err(refuse(&"that is inside it"));
        }
        if self.project().file() == Some(from) {
            return Err(refuse(&"it is the project's own file"));
        }
        // Any name may go to the trash, and come back.
        if [from, to].iter().all(|path| paths::is_watched(self.project().root(), path)) {
            check_renamed(Some(from), to).map_err(|cause| refuse(&cause))?;
        }
        if paths::is_watched(self.project().root(), to) {
            let files = if from.is_dir() { paths::walk(from) } else { vec![from.to_owned()] };
            let texts = files.into_iter().filter(|it| TextAsset::has_extension(it));
            let warn = |error| log::warn!("{error}");
            texts.for_each(|text| self.add_sidecar(&text).unwrap_or_else(warn));
        }
        // The lock is held throughout, so that a watcher never sees a file without its sidecar.
        let mut catalog = self.catalog();
        // Sidecars are written first. A file without one has an id that derives from its path,
        // which the move would change.
        let pinned = if paths::is_watched(self.project().root(), from) {
            &[from.to_owned()][..]
        } else {
            &[]
        };
        let errors = catalog.update_edited(pinned, true).unwrap_or_else(|| catalog.update(true));
        errors.iter().for_each(|error| log::warn!("{error}"));
        let (old_sidecar, new_sidecar) = (Sidecar::path(from), Sidecar::path(to));
        let has_sidecar = old_sidecar.is_file();
        let mut moves =
            [(from, to)].into_iter().chain(has_sidecar.then_some((&*old_sidecar, &*new_sidecar)));
        if let Some((_, taken)) = moves.find(|(from, to)| is_taken(from, to)) {
            return Err(refuse(&format!("{} is there already", paths::name_of(taken))));
        }
        let moved = fs::create_dir_all(paths::folder_of(to)).and_then(|()| rename(from, to));
        moved.map_err(|error| refuse(&error))?;
        if has_sidecar && let Err(error) = rename(&old_sidecar, &new_sidecar) {
            _ = rename(to, from);
            return Err(refuse(&error));
        }
        catalog.update_moved(from, to).unwrap_or_else(|| catalog.update(true));
        drop(catalog);
        self.project().follow_move(from, to).unwrap_or_else(|error| log::error!("{error}"));
        self.reload_after_move();
        Ok(())
    }

    /// Gives a file a sidecar with the id that it has now, unless it has one, so that references to
    /// it follow a move. Other assets get theirs from [`write_sidecars`](Self::write_sidecars), but
    /// a text file may be anything, so that leaves it alone.
    pub fn add_sidecar(&self, file: &Path) -> Result<()> {
        let is_own = paths::is_watched(self.project().root(), file) && file.is_file();
        if !is_own || Sidecar::path(file).exists() || self.check_writable(file).is_err() {
            return Ok(());
        }
        let mut sidecar = Sidecar::default();
        sidecar.id = Some(self.id_of(file));
        sidecar.path = Some(paths::relative(self.project().root(), file));
        let mut catalog = self.catalog();
        sidecar.write(file)?;
        // The next use scans again, which records the file's fingerprint if sidecars are
        // maintained.
        catalog.forget_scan();
        Ok(())
    }

    /// The import settings in a file's sidecar, such as [`TextureSettings`](crate::TextureSettings).
    pub fn settings_of<T: Reflect>(&self, asset: &Path) -> Result<T> {
        sidecar_settings(asset)
    }

    /// Writes the fields of a struct into a file's sidecar, which keeps its other lines.
    pub fn save_settings(&self, asset: &Path, settings: &Value) -> Result<()> {
        self.check_writable(asset)?;
        // The lock keeps a watcher from rewriting the sidecar meanwhile.
        let catalog = self.catalog();
        // Settings find an asset by its id alone, so each link must have one.
        let link = |id| AssetLink { id: Some(id), ..catalog.link_to(id) };
        let mut sidecar = Sidecar::read(asset)?;
        for (name, value) in settings.fields() {
            let data = Data::detach(value.clone(), &|_| None, &link);
            match sidecar.settings.iter_mut().find(|entry| entry.name == *name) {
                Some(entry) => entry.data = data,
                None => sidecar.settings.push(Entry::new(name.to_string(), data)),
            }
        }
        sidecar.write(asset)
    }
}

/// Whether something other than `from` is at `to`. Where letter case is ignored, a file is also
/// found under the name that it is about to take.
fn is_taken(from: &Path, to: &Path) -> bool {
    to.symlink_metadata().is_ok() && filbert_files::paths::in_any_case(to) != [from]
}
