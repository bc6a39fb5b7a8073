//! Which id belongs to which file.

use std::path::{Path, PathBuf};

use filbert_scene::AssetId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fingerprint::Fingerprints;
use super::scan::{Record, Survey, free_id};
use super::sidecar::Sidecar;
use super::{FileRules, Location};
use crate::data::{AssetLink, derived_id};
use crate::error::Error;
use crate::files::{FileKind, paths};
use crate::project::Project;

/// The assets that have been asked about, present or not.
pub struct Catalog {
    project: Project,
    rules: FileRules,
    files: FxHashMap<AssetId, PathBuf>,
    /// Ids that a sidecar or a scene has spelled out, so that a save should too.
    written: FxHashSet<AssetId>,
    /// A pack's assets, which owe nothing to the disk.
    packed: FxHashMap<PathBuf, AssetId>,
    /// Their paths, by those in lower case.
    packed_in_any_case: FxHashMap<String, PathBuf>,
    /// Taken when first needed.
    survey: Option<Survey>,
    /// Whether the disk may have changed since, so that a question must take another.
    is_outdated: bool,
    /// The answers of [`evident_id`](Self::evident_id) since then.
    evident: FxHashMap<PathBuf, (AssetId, bool)>,
    /// From the survey, when first needed.
    formerly_at: Option<FxHashMap<String, Option<AssetId>>>,
    prints: Fingerprints,
    /// The surveys' warnings that have been logged.
    warned: FxHashSet<String>,
}

fn lower_case(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

impl Catalog {
    pub fn new(
        project: Project,
        rules: FileRules,
        packed: impl Iterator<Item = (AssetId, String)>,
    ) -> Self {
        let place = |(id, name): (_, String)| (paths::join(project.root(), name.as_ref()), id);
        let mut packed: Vec<_> = packed.map(place).collect();
        // Of paths that differ only in case, the first in order is inserted last, and wins.
        packed.sort_by(|a, b| b.cmp(a));
        Self {
            project,
            rules,
            files: packed.iter().map(|(path, id)| (*id, path.clone())).collect(),
            written: FxHashSet::default(),
            packed_in_any_case: packed.iter().map(|it| (lower_case(&it.0), it.0.clone())).collect(),
            packed: packed.into_iter().collect(),
            survey: None,
            is_outdated: true,
            evident: FxHashMap::default(),
            formerly_at: None,
            prints: Fingerprints::default(),
            warned: FxHashSet::default(),
        }
    }

    pub fn invalidate_scan(&mut self) {
        self.is_outdated = true;
        self.evident.clear();
    }

    fn survey(&mut self) -> &Survey {
        if std::mem::take(&mut self.is_outdated) {
            (self.survey, self.formerly_at) = (None, None);
        }
        self.survey.get_or_insert_with(|| {
            let survey = Survey::take(&self.project, self.rules, &self.files, &mut self.prints);
            let new = survey.warnings.iter().filter(|it| self.warned.insert(it.to_string()));
            new.for_each(|warning| log::warn!("{warning}"));
            survey
        })
    }

    pub fn ambiguities(&mut self) -> Vec<Error> {
        self.survey().ambiguities().cloned().collect()
    }

    /// Looks at the disk again, and follows every known asset to where it is now. With `writes`,
    /// it brings the sidecars up to date, and returns what failed.
    pub fn update(&mut self, writes: bool) -> Vec<Error> {
        self.invalidate_scan();
        self.survey();
        let Some(survey) = &mut self.survey else { return Vec::new() };
        let errors = if writes {
            survey.write(&self.project, self.rules, None, &mut self.prints)
        } else {
            Vec::new()
        };
        for (id, path) in &mut self.files {
            let Some(found) = survey.paths.get(id) else { continue };
            path.clone_from(found);
            self.written.extend(survey.files[found].is_in_sidecar().then_some(id));
        }
        errors
    }

    /// Like [`update`](Self::update), at the cost of the `changed` paths alone. It gives `None`,
    /// and does nothing, if an asset may have come, gone or moved.
    pub fn update_edited(&mut self, changed: &[PathBuf], writes: bool) -> Option<Vec<Error>> {
        let (survey, mut edited) = (self.survey.as_mut()?, FxHashSet::default());
        for path in changed {
            let is_sidecar = FileKind::of(path) == Some(FileKind::Sidecar);
            let asset = if is_sidecar { path.with_extension("") } else { path.clone() };
            let is_same = match survey.files.range(asset.clone()..).next() {
                Some((known, record)) if *known == asset => {
                    let id = record.sidecar.as_ref().and_then(|it| it.id);
                    let is_same = record.owner == asset && Sidecar::id_of(&asset) == id;
                    edited.insert(asset);
                    is_same && !record.is_ambiguous && known.is_file()
                }
                Some((known, _)) if known.starts_with(path) => false,
                _ => {
                    !(is_sidecar
                        || path.is_dir()
                        || (path.is_file() && (self.rules.is_asset)(path)))
                }
            };
            is_same.then_some(())?;
        }
        // Two files may have swapped names.
        let has_changed = |path: &&PathBuf| {
            survey.files[*path].sidecar.as_ref().is_some_and(|it| self.prints.has_changed(path, it))
        };
        if edited.len() > 1 && edited.iter().filter(has_changed).count() > 1 {
            return None;
        }
        if !writes || edited.is_empty() {
            return Some(Vec::new());
        }
        Some(survey.write(&self.project, self.rules, Some(&edited), &mut self.prints))
    }

    /// Like [`update_edited`](Self::update_edited), once an asset has been moved with its sidecar.
    /// Either path may be in a hidden folder, as the trash is.
    pub fn update_moved(&mut self, from: &Path, to: &Path) -> Option<Vec<Error>> {
        let survey = self.survey.as_mut().filter(|it| it.unplaced.is_empty())?;
        let sidecar = Sidecar::read_own(to).filter(|_| to.is_file())?;
        let id = sidecar.id.filter(|id| survey.paths.get(id).is_none_or(|path| path == from))?;
        survey.paths.remove(&id);
        survey.files.remove(from);
        self.evident.remove(from);
        self.formerly_at = None;
        if !paths::is_seen(self.project.root(), to) {
            return Some(Vec::new());
        }
        let record =
            Record { id, owner: to.to_owned(), sidecar: Some(sidecar), is_ambiguous: false };
        survey.paths.insert(id, to.to_owned());
        survey.files.insert(to.to_owned(), record);
        self.evident.remove(to);
        self.files.insert(id, to.to_owned());
        self.written.insert(id);
        Some(survey.write(
            &self.project,
            self.rules,
            Some(&FxHashSet::from_iter([to.to_owned()])),
            &mut self.prints,
        ))
    }

    pub fn path(&self, id: AssetId) -> Option<&Path> {
        self.files.get(&id).map(PathBuf::as_path)
    }

    fn spell(&self, path: &Path) -> String {
        paths::spell(self.project.root(), path)
    }

    fn is_packed(&self, id: AssetId) -> bool {
        self.path(id).is_some_and(|path| self.packed.get(path) == Some(&id))
    }

    /// A packed file can be named in any letter case, as one on the disk can.
    fn as_packed(&self, path: PathBuf) -> PathBuf {
        if self.packed.is_empty() || self.packed.contains_key(&path) || path.exists() {
            return path;
        }
        self.packed_in_any_case.get(&lower_case(&path)).cloned().unwrap_or(path)
    }

    /// What [`identify`](Self::identify) gives, where the file and its sidecar are enough to tell
    /// and that spares a survey of all the others.
    fn evident_id(&mut self, path: &Path) -> Option<(AssetId, bool)> {
        if !self.is_outdated {
            return None;
        } else if let Some(&known) = self.evident.get(path) {
            return Some(known);
        }
        let sidecar = Sidecar::read(path).ok().filter(|_| path.is_file())?;
        let found = if let Some(id) = sidecar.id {
            let is_own = sidecar.is_home(self.project.root(), path)
                && self.files.get(&id).is_none_or(|other| other == path)
                && !self.prints.has_changed(path, &sidecar);
            is_own.then_some((id, true))?
        } else {
            let record = self.survey.as_ref()?.files.get(path)?;
            (record.owner == path && !record.is_in_sidecar()).then_some((record.id, false))?
        };
        self.evident.insert(path.to_owned(), found);
        Some(found)
    }

    /// A file's id, and whether its sidecar says so.
    fn identify(&mut self, path: &Path) -> (AssetId, bool) {
        if let Some(&id) = self.packed.get(path) {
            return (id, true);
        }
        if let Some(found) = self.evident_id(path) {
            return found;
        }
        if let Some(record) = self.survey().files.get(path) {
            return (record.id, record.is_in_sidecar());
        }
        // It is missing, new, or outside the project.
        let is_taken = |id| {
            let surveyed = self.survey.as_ref().and_then(|survey| survey.paths.get(&id));
            surveyed.or(self.files.get(&id)).is_some_and(|other| other != path && other.is_file())
        };
        match Sidecar::id_of(path).filter(|&id| !is_taken(id)) {
            Some(id) => (id, true),
            None => {
                let is_kept =
                    |id| self.survey.as_ref().is_some_and(|it| it.unplaced.contains_key(&id));
                (free_id(&self.spell(path), |id| is_taken(id) || is_kept(id)), false)
            }
        }
    }

    /// Gives a file its id. The file need not exist.
    pub fn register(&mut self, path: PathBuf) -> AssetId {
        let path = self.as_packed(path);
        let (id, is_in_sidecar) = self.identify(&path);
        self.written.extend(is_in_sidecar.then_some(id));
        self.files.insert(id, path);
        id
    }

    /// Where an asset is now, and the file whose sidecar it uses.
    pub fn locate(&mut self, id: AssetId) -> Option<Location> {
        if let Some(path) = self.files.get(&id).cloned()
            && self.evident_id(&path).is_some_and(|(found, _)| found == id)
        {
            return Some(Location::beside_sidecar(path));
        }
        let survey = self.survey();
        if let Some(path) = survey.paths.get(&id) {
            let found = Location { path: path.clone(), owner: survey.files[path].owner.clone() };
            self.register(found.path.clone());
            return Some(found);
        }
        self.files.get(&id).cloned().map(Location::beside_sidecar)
    }

    /// The asset that a link means. Its id wins over its path, so that a moved file is followed;
    /// the path serves when no file has the id.
    pub fn follow(&mut self, link: &AssetLink) -> AssetId {
        if link.path.is_empty() || link.id.is_some_and(|id| self.is_packed(id)) {
            return link.id.unwrap_or_default();
        }
        let path = paths::resolve(self.project.root(), &link.path);
        let is_present = path.is_file() || self.packed.contains_key(&path);
        // Another project's ids may equal this one's.
        let is_foreign = !path.starts_with(self.project.root());
        let mut is_meant = |id| self.evident_id(&path).is_some_and(|(found, _)| found == id);
        if is_present && (is_foreign || link.id.is_none_or(&mut is_meant)) {
            return self.register(path);
        }
        let id = link.id.unwrap_or_else(|| self.id_formerly_at(&path));
        self.written.extend(link.id);
        if let Some(found) = self.survey().paths.get(&id).cloned() {
            return self.register(found);
        }
        let ambiguity = self.survey().unplaced.get(&id).cloned().flatten();
        if is_present && (ambiguity.is_some() || self.identify(&path).1) {
            return self.register(path);
        }
        if let Some(ambiguity) = ambiguity.filter(|_| !self.files.contains_key(&id)) {
            log::warn!("{ambiguity}");
        }
        // The file or its sidecar is missing. It may come back, so the id is kept.
        self.files.insert(id, path);
        id
    }

    /// Lets a link with no id follow a move too. A sidecar says where its file was last seen, and
    /// starts with the id of its first path.
    fn id_formerly_at(&mut self, path: &Path) -> AssetId {
        let name = self.spell(path);
        self.survey();
        let survey = self.survey.as_ref();
        let ids = self
            .formerly_at
            .get_or_insert_with(|| survey.map(Survey::formerly_at).unwrap_or_default());
        ids.get(&name).copied().flatten().unwrap_or_else(|| derived_id(&name))
    }

    pub fn link_to(&self, id: AssetId) -> AssetLink {
        let path = self.path(id).map(|path| self.spell(path)).unwrap_or_default();
        let is_needed = self.written.contains(&id) || derived_id(&path) != id;
        AssetLink { id: is_needed.then_some(id), path }
    }
}
