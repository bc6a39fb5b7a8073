//! Which id belongs to which file.

use std::path::{Path, PathBuf};

use filbert_scene::AssetId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fingerprint::Fingerprints;
use super::scan::{Scan, ScannedFile, free_id};
use super::sidecar::Sidecar;
use super::{FileRules, Location};
use crate::data::{AssetLink, derived_id};
use crate::error::Error;
use crate::files::{FileKind, paths};
use crate::project::Project;

/// Maps ids to paths, for every asset that has been asked about, whether or not its file exists.
pub struct Catalog {
    project: Project,
    rules: FileRules,
    files: FxHashMap<AssetId, PathBuf>,
    /// The ids that a sidecar or a scene has stated. A saved link to such an asset states its id
    /// too.
    written: FxHashSet<AssetId>,
    /// The id of each path in the pack, if there is one. These paths are never looked up on the
    /// disk.
    packed: FxHashMap<PathBuf, AssetId>,
    /// The packed assets' paths, keyed by the same paths in lower case.
    packed_in_any_case: FxHashMap<String, PathBuf>,
    /// The latest scan of the project's folder. It is made when it is first needed.
    scan: Option<Scan>,
    /// Whether the disk may have changed since the scan, so that the next use must scan again.
    is_outdated: bool,
    /// The answers that [`id_without_scan`](Self::id_without_scan) has given since the scan was
    /// invalidated.
    ids_without_scan: FxHashMap<PathBuf, (AssetId, bool)>,
    /// The ids of the files that have been found to exist since the scan was invalidated, by their
    /// paths as they were asked for.
    pub found: FxHashMap<Box<str>, AssetId>,
    /// The scan's [`former_paths`](Scan::former_paths), computed when first needed.
    former_paths: Option<FxHashMap<String, Option<AssetId>>>,
    fingerprints: Fingerprints,
    /// The warnings from scans that have been logged already.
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
        let with_path = |(id, name): (_, String)| (paths::join(project.root(), name.as_ref()), id);
        let mut packed: Vec<_> = packed.map(with_path).collect();
        // If paths differ only in case, the first in sorted order is inserted last, and so wins.
        packed.sort_by(|a, b| b.cmp(a));
        Self {
            project,
            rules,
            files: packed.iter().map(|(path, id)| (*id, path.clone())).collect(),
            written: FxHashSet::default(),
            packed_in_any_case: packed.iter().map(|it| (lower_case(&it.0), it.0.clone())).collect(),
            packed: packed.into_iter().collect(),
            scan: None,
            is_outdated: true,
            ids_without_scan: FxHashMap::default(),
            found: FxHashMap::default(),
            former_paths: None,
            fingerprints: Fingerprints::default(),
            warned: FxHashSet::default(),
        }
    }

    pub fn invalidate_scan(&mut self) {
        self.is_outdated = true;
        self.ids_without_scan.clear();
        self.found.clear();
    }

    /// Like [`invalidate_scan`](Self::invalidate_scan), and no shortcut uses the old scan either.
    pub fn forget_scan(&mut self) {
        self.invalidate_scan();
        self.scan = None;
    }

    fn scan(&mut self) -> &Scan {
        if std::mem::take(&mut self.is_outdated) {
            (self.scan, self.former_paths) = (None, None);
        }
        self.scan.get_or_insert_with(|| {
            let scan = Scan::new(&self.project, self.rules, &self.files, &mut self.fingerprints);
            let new = scan.warnings.iter().filter(|it| self.warned.insert(it.to_string()));
            new.for_each(|warning| log::warn!("{warning}"));
            scan
        })
    }

    pub fn ambiguities(&mut self) -> Vec<Error> {
        self.scan().ambiguities().cloned().collect()
    }

    /// Scans the disk again, and updates the path of every known asset. If `writes` is set, it also
    /// brings the sidecars up to date, and returns the errors from that.
    pub fn update(&mut self, writes: bool) -> Vec<Error> {
        self.invalidate_scan();
        self.scan();
        let Some(scan) = &mut self.scan else { return Vec::new() };
        let errors = if writes {
            scan.write(&self.project, self.rules, None, &mut self.fingerprints)
        } else {
            Vec::new()
        };
        for (id, path) in &mut self.files {
            let Some(found) = scan.paths.get(id) else { continue };
            path.clone_from(found);
            self.written.extend(scan.files[found].is_in_sidecar().then_some(id));
        }
        errors
    }

    /// Like [`update`](Self::update), but looks only at the `changed` paths. If an asset may have
    /// been added, deleted or moved, it does nothing and returns `None`.
    pub fn update_edited(&mut self, changed: &[PathBuf], writes: bool) -> Option<Vec<Error>> {
        self.found.clear();
        let (scan, mut edited) = (self.scan.as_mut()?, FxHashSet::default());
        for path in changed {
            let is_sidecar = FileKind::of(path) == Some(FileKind::Sidecar);
            let asset = if is_sidecar { path.with_extension("") } else { path.clone() };
            let is_same = match scan.files.range(asset.clone()..).next() {
                Some((known, scanned)) if *known == asset => {
                    let id = scanned.sidecar.as_ref().and_then(|it| it.id);
                    let is_same = scanned.owner == asset && Sidecar::id_of(&asset) == id;
                    edited.insert(asset);
                    is_same && !scanned.is_ambiguous && known.is_file()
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
            scan.files[*path]
                .sidecar
                .as_ref()
                .is_some_and(|it| self.fingerprints.has_changed(path, it))
        };
        if edited.len() > 1 && edited.iter().filter(has_changed).count() > 1 {
            return None;
        }
        if !writes || edited.is_empty() {
            return Some(Vec::new());
        }
        Some(scan.write(&self.project, self.rules, Some(&edited), &mut self.fingerprints))
    }

    /// Like [`update_edited`](Self::update_edited), after an asset has been moved along with its
    /// sidecar. Either path may be in a hidden folder, such as the trash.
    pub fn update_moved(&mut self, from: &Path, to: &Path) -> Option<Vec<Error>> {
        let scan = self.scan.as_mut().filter(|it| it.unmatched.is_empty())?;
        let sidecar = Sidecar::read_own(to).filter(|_| to.is_file())?;
        let id = sidecar.id.filter(|id| scan.paths.get(id).is_none_or(|path| path == from))?;
        self.found.clear();
        scan.paths.remove(&id);
        scan.files.remove(from);
        self.ids_without_scan.remove(from);
        self.former_paths = None;
        if !paths::is_watched(self.project.root(), to) {
            return Some(Vec::new());
        }
        let scanned =
            ScannedFile { id, owner: to.to_owned(), sidecar: Some(sidecar), is_ambiguous: false };
        scan.paths.insert(id, to.to_owned());
        scan.files.insert(to.to_owned(), scanned);
        self.ids_without_scan.remove(to);
        self.files.insert(id, to.to_owned());
        self.written.insert(id);
        Some(scan.write(
            &self.project,
            self.rules,
            Some(&FxHashSet::from_iter([to.to_owned()])),
            &mut self.fingerprints,
        ))
    }

    pub fn path(&self, id: AssetId) -> Option<&Path> {
        self.files.get(&id).map(PathBuf::as_path)
    }

    fn relative(&self, path: &Path) -> String {
        paths::relative(self.project.root(), path)
    }

    fn is_packed(&self, id: AssetId) -> bool {
        self.path(id).is_some_and(|path| self.packed.get(path) == Some(&id))
    }

    /// Corrects a path's letter case to a packed file's, as `paths::resolve` does for files on the
    /// disk.
    fn with_packed_case(&self, path: PathBuf) -> PathBuf {
        if self.packed.is_empty() || self.packed.contains_key(&path) || path.exists() {
            return path;
        }
        self.packed_in_any_case.get(&lower_case(&path)).cloned().unwrap_or(path)
    }

    /// The result of [`identify`](Self::identify), if the file and its sidecar are enough to decide
    /// it. This saves scanning the whole project.
    fn id_without_scan(&mut self, path: &Path) -> Option<(AssetId, bool)> {
        if !self.is_outdated {
            return None;
        } else if let Some(&known) = self.ids_without_scan.get(path) {
            return Some(known);
        }
        let sidecar = Sidecar::read(path).ok().filter(|_| path.is_file())?;
        let found = if let Some(id) = sidecar.id {
            let is_own = sidecar.was_written_at(self.project.root(), path)
                && self.files.get(&id).is_none_or(|other| other == path)
                && !self.fingerprints.has_changed(path, &sidecar);
            is_own.then_some((id, true))?
        } else {
            let scanned = self.scan.as_ref()?.files.get(path)?;
            (scanned.owner == path && !scanned.is_in_sidecar()).then_some((scanned.id, false))?
        };
        self.ids_without_scan.insert(path.to_owned(), found);
        Some(found)
    }

    /// A file's id, and whether that id is stated in its sidecar.
    fn identify(&mut self, path: &Path) -> (AssetId, bool) {
        if let Some(&id) = self.packed.get(path) {
            return (id, true);
        }
        if let Some(found) = self.id_without_scan(path) {
            return found;
        }
        if let Some(scanned) = self.scan().files.get(path) {
            return (scanned.id, scanned.is_in_sidecar());
        }
        // The scan lacks the file, so it is missing, new, or outside the project.
        let is_taken = |id| {
            let scanned = self.scan.as_ref().and_then(|scan| scan.paths.get(&id));
            scanned.or(self.files.get(&id)).is_some_and(|other| other != path && other.is_file())
        };
        match Sidecar::id_of(path).filter(|&id| !is_taken(id)) {
            Some(id) => (id, true),
            None => {
                let is_kept =
                    |id| self.scan.as_ref().is_some_and(|it| it.unmatched.contains_key(&id));
                (free_id(&self.relative(path), |id| is_taken(id) || is_kept(id)), false)
            }
        }
    }

    /// Gives a file its id. The file need not exist.
    pub fn register(&mut self, path: PathBuf) -> AssetId {
        let path = self.with_packed_case(path);
        let (id, is_in_sidecar) = self.identify(&path);
        self.written.extend(is_in_sidecar.then_some(id));
        self.files.insert(id, path);
        id
    }

    /// Where an asset is now, and the file whose sidecar it uses.
    pub fn locate(&mut self, id: AssetId) -> Option<Location> {
        if let Some(path) = self.files.get(&id).cloned()
            && self.id_without_scan(&path).is_some_and(|(found, _)| found == id)
        {
            return Some(Location::beside_sidecar(path));
        }
        let scan = self.scan();
        if let Some(path) = scan.paths.get(&id) {
            let found = Location { path: path.clone(), owner: scan.files[path].owner.clone() };
            self.register(found.path.clone());
            return Some(found);
        }
        self.files.get(&id).cloned().map(Location::beside_sidecar)
    }

    /// Resolves a link to an asset's id. The link's id takes precedence, so that a moved file is
    /// followed. Its path is used if no file has that id.
    pub fn follow(&mut self, link: &AssetLink) -> AssetId {
        if link.path.is_empty() || link.id.is_some_and(|id| self.is_packed(id)) {
            return link.id.unwrap_or_default();
        }
        let path = paths::resolve(self.project.root(), &link.path);
        let is_present = path.is_file() || self.packed.contains_key(&path);
        // A file outside the project is found by its path, since another project's ids may equal
        // this one's.
        let is_foreign = !path.starts_with(self.project.root());
        let mut is_meant = |id| self.id_without_scan(&path).is_some_and(|(found, _)| found == id);
        if is_present && (is_foreign || link.id.is_none_or(&mut is_meant)) {
            return self.register(path);
        }
        let id = link.id.unwrap_or_else(|| self.id_formerly_at(&path));
        self.written.extend(link.id);
        if let Some(found) = self.scan().paths.get(&id).cloned() {
            return self.register(found);
        }
        let ambiguity = self.scan().unmatched.get(&id).cloned().flatten();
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

    /// The id of the file that used to be at `path`, so that a link with no id can follow a move
    /// too. A sidecar records where its file was last seen. Failing that, a file's id derives from
    /// its first path.
    fn id_formerly_at(&mut self, path: &Path) -> AssetId {
        let name = self.relative(path);
        self.scan();
        let scan = self.scan.as_ref();
        let ids = self
            .former_paths
            .get_or_insert_with(|| scan.map(Scan::former_paths).unwrap_or_default());
        ids.get(&name).copied().flatten().unwrap_or_else(|| derived_id(&name))
    }

    /// The link for a file to hold. It leaves out the id if that can be derived from the path.
    pub fn link_to(&self, id: AssetId) -> AssetLink {
        let path = self.path(id).map(|path| self.relative(path)).unwrap_or_default();
        let is_needed = self.written.contains(&id) || derived_id(&path) != id;
        AssetLink { id: is_needed.then_some(id), path }
    }
}
