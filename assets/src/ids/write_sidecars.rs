//! Makes a project's sidecars say what a survey found.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::FileRules;
use super::fingerprint::{Fingerprint, Fingerprints, is_current, is_scene};
use super::scan::{Record, Survey, spare_name};
use super::sidecar::Sidecar;
use crate::data::derived_id;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::project::Project;

impl Survey {
    /// Writes the sidecars of all files, or those that `edited` files bear on. Returns what went
    /// wrong.
    pub fn write(
        &mut self,
        project: &Project,
        rules: FileRules,
        edited: Option<&FxHashSet<PathBuf>>,
        prints: &mut Fingerprints,
    ) -> Vec<Error> {
        // Scenes that begin alike are told apart by their lines, so an edit bears on them all.
        let scenes = edited.into_iter().flatten().filter(|path| is_scene(path));
        let starts: FxHashSet<_> =
            scenes.filter_map(|it| Some(prints.of(it)?.key.clone())).collect();
        let is_due = |path: &PathBuf, record: &Record| {
            let content = record.sidecar.as_ref().and_then(|it| it.content.as_ref());
            edited.is_none_or(|edited| {
                content.is_some_and(|it| starts.contains(&it.key)) || edited.contains(path)
            })
        };
        let mut due: Vec<_> = self.files.iter_mut().filter(|(path, it)| is_due(path, it)).collect();
        let scenes = due.iter().filter(|(path, _)| is_scene(path));
        let scenes: Vec<_> = scenes.filter_map(|(path, _)| prints.of(path)).collect();
        let mut sharers = FxHashMap::<_, usize>::default();
        for scene in &scenes {
            scene
                .lines
                .iter()
                .for_each(|&line| *sharers.entry((&*scene.key, line)).or_default() += 1);
        }

        due.retain(|(path, record)| record.is_writable(path, project.root()));
        // Until every sidecar that is in another's way has stepped aside, none may move.
        let displaced = self.displaced.iter_mut().map(|(path, record)| (&*path, record));
        let displaced = displaced.filter(|(path, it)| it.is_writable(path, project.root()));
        let stepped = (displaced.filter(|(path, record)| record.owner == **path))
            .try_for_each(|(path, record)| record.move_sidecar(spare_name(path, record.id)))
            .and_then(|()| due.iter_mut().try_for_each(|(path, record)| record.step_aside(path)));
        if let Err(error) = stepped {
            return vec![error];
        }
        let write = |(path, record): (&PathBuf, &mut Record)| {
            let before = record.sidecar.as_ref().and_then(|it| it.content.as_ref());
            let content = match before.filter(|it| is_current(path, &record.owner, it)) {
                Some(before) => Some(before.clone()),
                None => prints.of(path).map(|all| {
                    all.sample(before, |line| sharers.get(&(&*all.key, line)).map_or(1, |it| *it))
                }),
            };
            record.write(path, project, rules, content).err()
        };
        due.into_iter().filter_map(write).collect()
    }
}

impl Record {
    fn is_writable(&self, path: &Path, root: &Path) -> bool {
        // A link may lead to a folder or a file that is not the project's to change.
        let is_own = |asset: &Path| paths::real(&Sidecar::path(asset)).starts_with(root);
        self.sidecar.is_some()
            && !self.is_ambiguous
            && is_own(path)
            && (self.owner == path || is_own(&self.owner))
    }

    /// Frees the sidecar's name if another file now has its owner's. Should the process end here,
    /// the next survey finds the sidecar's file again.
    fn step_aside(&mut self, path: &Path) -> Result<()> {
        if self.owner == path || !self.owner.exists() {
            return Ok(());
        }
        self.move_sidecar(spare_name(&self.owner, self.id))
    }

    fn move_sidecar(&mut self, owner: PathBuf) -> Result<()> {
        let (from, to) = (Sidecar::path(&self.owner), Sidecar::path(&owner));
        let moved = match to.symlink_metadata() {
            Ok(_) => Err(std::io::ErrorKind::AlreadyExists.into()),
            // A new file, whose sidecar is still to be written.
            Err(_) if !from.exists() => Ok(()),
            Err(_) => fs::rename(&from, to),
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
        let name = Some(paths::spell(project.root(), path));
        if self.is_in_sidecar() && old.path == name && old.content == content {
            return Ok(());
        }
        // The start scene is named by its path alone, which leads on only to a file that began there.
        if let Some(was_at) = old.path.as_ref().filter(|_| self.is_in_sidecar() && is_scene(path))
            && derived_id(was_at) != self.id
            && !project.root().join(was_at).exists()
        {
            project.follow_start_scene(&project.root().join(was_at), path)?;
        }
        // Read afresh, since a person may have changed its settings since the survey.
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
