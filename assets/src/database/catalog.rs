//! Which id belongs to which file.

use std::path::{Path, PathBuf};

use filbert_scene::AssetId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sidecar::Sidecar;
use super::survey::{Survey, derived_id, free_id};
use crate::data::AssetLink;
use crate::error::Error;
use crate::files::paths;
use crate::project::Project;

/// The assets that have been asked about, present or not.
pub struct Catalog {
    project: Project,
    files: FxHashMap<AssetId, PathBuf>,
    /// Ids that a sidecar or a scene has spelled out, so that a save should too.
    written: FxHashSet<AssetId>,
    /// A pack's assets, which owe nothing to the disk.
    packed: FxHashMap<PathBuf, AssetId>,
    /// Taken when first needed.
    survey: Option<Survey>,
}

impl Catalog {
    pub fn new(project: Project, packed: impl Iterator<Item = (AssetId, String)>) -> Self {
        let place = |(id, name): (_, String)| (paths::join(project.root(), name.as_ref()), id);
        let packed: FxHashMap<_, _> = packed.map(place).collect();
        let files = packed.iter().map(|(path, &id)| (id, path.clone())).collect();
        Self { project, files, written: FxHashSet::default(), packed, survey: None }
    }

    pub fn forget_survey(&mut self) {
        self.survey = None;
    }

    fn survey(&mut self) -> &Survey {
        self.survey.get_or_insert_with(|| Survey::take(&self.project, &self.files))
    }

    /// Looks at the disk again, and follows every known asset to where it is now.
    pub fn update(&mut self) {
        let survey = Survey::take(&self.project, &self.files);
        for (id, path) in &mut self.files {
            let Some(found) = survey.paths.get(id) else { continue };
            path.clone_from(found);
            self.written.extend(survey.files[found].is_in_sidecar().then_some(id));
        }
        self.survey = Some(survey);
    }

    pub fn write_sidecars(&mut self) -> Vec<Error> {
        let errors = Survey::take(&self.project, &self.files).write(&self.project);
        self.update();
        errors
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
        let fold = |path: &Path| path.to_string_lossy().to_lowercase();
        let wanted = fold(&path);
        self.packed.keys().filter(|packed| fold(packed) == wanted).min().cloned().unwrap_or(path)
    }

    /// A file's id, and whether its sidecar says so.
    fn identify(&mut self, path: &Path) -> (AssetId, bool) {
        if let Some(&id) = self.packed.get(path) {
            return (id, true);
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
            None => (free_id(&self.spell(path), is_taken), false),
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
    pub fn locate(&mut self, id: AssetId) -> Option<[PathBuf; 2]> {
        let survey = self.survey();
        if let Some(path) = survey.paths.get(&id) {
            let found = [path.clone(), survey.files[path].owner.clone()];
            self.register(found[0].clone());
            return Some(found);
        }
        self.files.get(&id).map(|path| [path.clone(), path.clone()])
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
        if is_present && (link.id.is_none() || is_foreign) {
            return self.register(path);
        }
        // A sidecar starts with the id of its path, so a link with no id can follow a move too.
        let id = link.id.unwrap_or_else(|| derived_id(&self.spell(&path)));
        self.written.extend(link.id);
        if let Some(found) = self.survey().paths.get(&id).cloned() {
            return self.register(found);
        }
        if is_present && self.identify(&path).1 {
            return self.register(path);
        }
        // The file or its sidecar is missing. It may come back, so the id is kept.
        self.files.insert(id, path);
        id
    }

    pub fn link_to(&self, id: AssetId) -> AssetLink {
        let path = self.path(id).map(|path| self.spell(path)).unwrap_or_default();
        let is_needed = self.written.contains(&id) || derived_id(&path) != id;
        AssetLink { id: is_needed.then_some(id), path }
    }
}
