//! Writes and moves a project's sidecars to match a scan.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::FileRules;
use super::fingerprint::{Fingerprint, Fingerprints, is_current, is_scene};
use super::scan::{Scan, ScannedFile, temporary_owner};
use super::sidecar::Sidecar;
use crate::data::derived_id;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::project::Project;

impl Scan {
    /// Writes the sidecars of all files, or only those that the `edited` files affect. Returns the
    /// errors.
    pub fn write(
        &mut self,
        project: &Project,
        rules: FileRules,
        edited: Option<&FxHashSet<PathBuf>>,
        fingerprints: &mut Fingerprints,
    ) -> Vec<Error> {
        // Scenes with the same start are told apart by their lines, so an edit to one affects them
        // all.
        let scenes = edited.into_iter().flatten().filter(|path| is_scene(path));
        let starts: FxHashSet<_> =
            scenes.filter_map(|it| Some(fingerprints.of(it)?.key.clone())).collect();
        let is_due = |path: &PathBuf, scanned: &ScannedFile| {
            let content = scanned.sidecar.as_ref().and_then(|it| it.content.as_ref());
            edited.is_none_or(|edited| {
                content.is_some_and(|it| starts.contains(&it.key)) || edited.contains(path)
            })
        };
        let mut due: Vec<_> = self.files.iter_mut().filter(|(path, it)| is_due(path, it)).collect();
        let scenes = due.iter().filter(|(path, _)| is_scene(path));
        let scenes: Vec<_> = scenes.filter_map(|(path, _)| fingerprints.of(path)).collect();
        let mut frequency = FxHashMap::<_, usize>::default();
        for scene in &scenes {
            scene
                .lines
                .iter()
                .for_each(|&line| *frequency.entry((&*scene.key, line)).or_default() += 1);
        }

        due.retain(|(path, scanned)| scanned.is_writable(path, project.root()));
        // First give a temporary name to each sidecar whose name another one needs. Only then can
        // any sidecar move to its final name.
        let displaced = self.displaced.iter_mut().map(|(path, scanned)| (&*path, scanned));
        let displaced = displaced.filter(|(path, it)| it.is_writable(path, project.root()));
        let freed = (displaced.filter(|(path, scanned)| scanned.owner == **path))
            .try_for_each(|(path, scanned)| scanned.move_sidecar(temporary_owner(path, scanned.id)))
            .and_then(|()| due.iter_mut().try_for_each(|(path, scanned)| scanned.free_name(path)));
        if let Err(error) = freed {
            return vec![error];
        }
        let write = |(path, scanned): (&PathBuf, &mut ScannedFile)| {
            let before = scanned.sidecar.as_ref().and_then(|it| it.content.as_ref());
            let content = match before.filter(|it| is_current(path, &scanned.owner, it)) {
                Some(before) => Some(before.clone()),
                None => fingerprints.of(path).map(|all| {
                    all.sample(before, |line| frequency.get(&(&*all.key, line)).map_or(1, |it| *it))
                }),
            };
            scanned.write(path, project, rules, content).err()
        };
        due.into_iter().filter_map(write).collect()
    }
}

impl ScannedFile {
    fn is_writable(&self, path: &Path, root: &Path) -> bool {
        // A link may lead to a folder or a file that is not the project's to change.
        let is_own = |asset: &Path| paths::real(&Sidecar::path(asset)).starts_with(root);
        self.sidecar.is_some()
            && !self.is_ambiguous
            && is_own(path)
            && (self.owner == path || is_own(&self.owner))
    }

    /// Gives the sidecar a temporary name if another file now has its owner's path. If the process
    /// ends at that point, the next scan finds the sidecar's file again.
    fn free_name(&mut self, path: &Path) -> Result<()> {
        if self.owner == path || !self.owner.exists() {
            return Ok(());
        }
        self.move_sidecar(temporary_owner(&self.owner, self.id))
    }

    fn move_sidecar(&mut self, owner: PathBuf) -> Result<()> {
        let (from, to) = (Sidecar::path(&self.owner), Sidecar::path(&owner));
        let moved = match to.symlink_metadata() {
            Ok(_) => Err(std::io::ErrorKind::AlreadyExists.into()),
            // The file is new, and its sidecar is still to be written.
            Err(_) if !from.exists() => Ok(()),
            Err(_) => filbert_files::rename(&from, &to),
        };
        moved.map_err(|error| Error::about(&from, format!("cannot be moved: {error}")))?;
        self.owner = owner;
        Ok(())
    }

    fn write(
        &mut self,
        path: &Path,
        project: &Project,
        rules: FileRules,
        content: Option<Fingerprint>,
    ) -> Result<()> {
        if self.owner != path {
            self.move_sidecar(path.to_owned())?;
        }
        let Some(old) = &self.sidecar else { return Ok(()) };
        let name = Some(paths::relative(project.root(), path));
        if self.is_in_sidecar() && old.path == name && old.content == content {
            return Ok(());
        }
        // The project file names its start scene and its icon by path alone. A stale path leads to
        // the file only if its id derives from that path, so otherwise the project file must be
        // updated.
        let may_be_named = is_scene(path) || old.path == project.settings().icon;
        if let Some(was_at) = old.path.as_ref().filter(|_| self.is_in_sidecar() && may_be_named)
            && derived_id(was_at) != self.id
            && !project.root().join(was_at).exists()
        {
            project.follow_move(&project.root().join(was_at), path)?;
        }
        // The sidecar is read again, since a person may have changed its settings since the scan.
        let mut new = Sidecar::read(path)?;
        if !Sidecar::path(path).exists() {
            new.settings = (rules.default_settings)(path);
        }
        (new.id, new.path, new.content) = (Some(self.id), name, content);
        new.write(path)?;
        self.sidecar = Some(new);
        Ok(())
    }
}
