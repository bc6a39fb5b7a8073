//! Scans a project's folder and decides every file's id. It writes nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use filbert_scene::AssetId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FileRules;
use super::fingerprint::{Fingerprint, Fingerprints, size_of_file};
use super::moves::{Moves, Orphan};
use super::sidecar::Sidecar;
use super::swaps::Swaps;
use crate::data::derived_id;
use crate::error::Error;
use crate::files::{FileKind, paths};
use crate::project::Project;

/// The first id that derives from `name` and isn't taken. The usual one may be taken by a file that
/// had this name and has moved away.
pub fn free_id(name: &str, is_taken: impl Fn(AssetId) -> bool) -> AssetId {
    let ids = (0..).map(|round| derived_id(&format!("{name}{}", "\0".repeat(round))));
    ids.into_iter().find(|&id| !is_taken(id)).expect("the rounds have no end")
}

/// A temporary path to name a sidecar after, while another sidecar needs its real name.
pub fn temporary_owner(owner: &Path, id: AssetId) -> PathBuf {
    owner.with_added_extension(id.to_string())
}

#[derive(Default)]
pub struct Scan {
    pub files: BTreeMap<PathBuf, ScannedFile>,
    pub paths: FxHashMap<AssetId, PathBuf>,
    /// The ids of the sidecars that match no single file. If several files match, the error says
    /// which.
    pub unmatched: BTreeMap<AssetId, Option<Error>>,
    /// Sidecars whose files are gone, and which have the name that another file's sidecar needs.
    pub displaced: Vec<(PathBuf, ScannedFile)>,
    /// Warnings about matches that were made by name alone.
    pub warnings: Vec<Error>,
}

pub struct ScannedFile {
    pub id: AssetId,
    /// The path that its sidecar is named after: its own, or the one that it had before a move.
    pub owner: PathBuf,
    /// The file's sidecar. It is `None` if the sidecar can't be read or is another program's, and
    /// then it is never written.
    pub sidecar: Option<Sidecar>,
    /// Whether an id could belong to this file or to another. Its sidecar is not written until the
    /// user has chosen.
    pub is_ambiguous: bool,
}

impl ScannedFile {
    pub fn is_in_sidecar(&self) -> bool {
        self.sidecar.as_ref().is_some_and(|sidecar| sidecar.id == Some(self.id))
    }
}

/// A sidecar that has an id. `owner` is the path that it is named after, and there may be no file
/// at that path.
struct Claim {
    id: AssetId,
    owner: PathBuf,
    sidecar: Sidecar,
}

impl Claim {
    fn as_orphan(&self) -> Orphan<'_> {
        (&self.owner, self.sidecar.content.as_ref())
    }
}

struct Scanner<'a> {
    root: &'a Path,
    fingerprints: &'a mut Fingerprints,
    scan: Scan,
    /// The files that get new ids.
    needing_ids: Vec<(PathBuf, Option<Sidecar>)>,
    ambiguous: FxHashSet<PathBuf>,
    /// The files that lie beside another file's sidecar.
    beside_wrong_sidecar: FxHashSet<PathBuf>,
}

impl Scan {
    /// Scans a project. `known` has each id's last known path, which tells an original from its
    /// copy.
    pub fn new(
        project: &Project,
        rules: FileRules,
        known: &FxHashMap<AssetId, PathBuf>,
        fingerprints: &mut Fingerprints,
    ) -> Self {
        let all = project.own_folder().map(paths::walk).unwrap_or_default();
        let (sidecars, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|path| FileKind::of(path) == Some(FileKind::Sidecar));
        let (root, (scan, needing_ids, ambiguous, beside_wrong_sidecar)) =
            (project.root(), Default::default());
        let mut scanner =
            Scanner { root, fingerprints, scan, needing_ids, ambiguous, beside_wrong_sidecar };
        let (mut claims, mut orphans) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let mut without_sidecar: FxHashSet<_> = others.into_iter().collect();
        for owner in sidecars.iter().map(|sidecar| sidecar.with_extension("")) {
            let (sidecar, is_present) = (Sidecar::read_own(&owner), without_sidecar.remove(&owner));
            match (sidecar.as_ref().and_then(|it| it.id), sidecar) {
                (Some(id), Some(sidecar)) if is_present => {
                    claims.entry(id).or_default().push(Claim { id, owner, sidecar });
                }
                (Some(id), Some(sidecar)) => orphans.push(Claim { id, owner, sidecar }),
                (_, sidecar) if is_present => scanner.needing_ids.push((owner, sidecar)),
                _ => {}
            }
        }
        let mut without_sidecar: Vec<_> =
            without_sidecar.into_iter().filter(|path| (rules.is_asset)(path)).collect();
        without_sidecar.sort();
        orphans.retain(|orphan| !claims.contains_key(&orphan.id));
        let originals =
            claims.into_values().filter_map(|duplicates| scanner.original(duplicates, known));
        let described = originals.collect();
        scanner.follow_swaps(described, &mut orphans, &mut without_sidecar);
        scanner.follow_moves(orphans, without_sidecar);
        scanner.finish()
    }

    /// Whether a file or a sidecar has this id.
    pub fn has(&self, id: AssetId) -> bool {
        self.paths.contains_key(&id) || self.unmatched.contains_key(&id)
    }

    /// An error for each id that could belong to more than one file.
    pub fn ambiguities(&self) -> impl Iterator<Item = &Error> {
        self.unmatched.values().flatten()
    }

    /// Maps the last path that each sidecar records to its id, or to `None` if several record that
    /// path.
    pub fn former_paths(&self) -> FxHashMap<String, Option<AssetId>> {
        let mut ids = FxHashMap::default();
        for scanned in self.files.values().filter(|scanned| scanned.is_in_sidecar()) {
            if let Some(name) = scanned.sidecar.as_ref().and_then(|it| it.path.clone()) {
                ids.entry(name).and_modify(|id| *id = None).or_insert(Some(scanned.id));
            }
        }
        ids
    }
}

impl Scanner<'_> {
    /// Gives `path` a claim's id and sidecar.
    fn add(&mut self, path: PathBuf, Claim { id, owner, sidecar }: Claim) {
        self.scan.paths.insert(id, path.clone());
        let is_ambiguous = self.ambiguous.contains(&path);
        let scanned = ScannedFile { id, owner, sidecar: Some(sidecar), is_ambiguous };
        self.scan.files.insert(path, scanned);
    }

    /// Lists the first few of these files, for a message.
    fn names<'a>(&self, files: impl ExactSizeIterator<Item = &'a PathBuf>) -> String {
        const MAX_LISTED: usize = 4;
        let more = files.len().checked_sub(MAX_LISTED + 1).map(|rest| format!("{} more", rest + 1));
        let names = files.take(MAX_LISTED).map(|file| paths::relative(self.root, file));
        names.chain(more).collect::<Vec<_>>().join(" or ")
    }

    /// Given several files whose sidecars have the same id, picks the original. The others are
    /// copies, and get new ids.
    fn original(
        &mut self,
        mut duplicates: Vec<Claim>,
        known: &FxHashMap<AssetId, PathBuf>,
    ) -> Option<Claim> {
        if duplicates.len() == 1 {
            return duplicates.pop();
        }
        let mut rank = |Claim { id, owner, sidecar }: &Claim| {
            let was_at = Path::new(sidecar.path.as_deref().unwrap_or_default());
            let was_written_at = sidecar.was_written_at(self.root, owner);
            let matches =
                sidecar.content.as_ref().is_some_and(|it| self.fingerprints.has_content(owner, it));
            let evidence =
                [known.get(id) == Some(owner), was_at.file_name() == owner.file_name(), matches];
            (was_written_at, if was_written_at { [true; 3] } else { evidence })
        };
        let mut ranked: Vec<_> = duplicates.into_iter().map(|it| (rank(&it), it)).collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        let tied = ranked.iter().take_while(|(rank, _)| *rank == ranked[0].0).count();
        if tied > 1 {
            let (first, files) = (&ranked[0].1, ranked[..tied].iter().map(|(_, it)| &it.owner));
            let cause = format!(
                "several sidecars have this id, so it may mean {}; delete the `id` line of each copy",
                self.names(files.clone())
            );
            let error = Error::about(&Sidecar::path(&first.owner), cause);
            self.scan.unmatched.insert(first.id, Some(error));
            self.ambiguous.extend(files.cloned());
        }
        let mut claims = ranked.into_iter().map(|(_, claim)| claim);
        let original = if tied == 1 { claims.next() } else { None };
        self.needing_ids.extend(claims.map(|copy| (copy.owner, Some(copy.sidecar))));
        original
    }

    /// Adds the files that have a sidecar beside them. Each file gets that sidecar, unless files
    /// have taken each other's names.
    fn follow_swaps(
        &mut self,
        described: Vec<Claim>,
        orphans: &mut Vec<Claim>,
        without_sidecar: &mut Vec<PathBuf>,
    ) {
        let size_in = |claim: &Claim| claim.sidecar.content.as_ref().map(Fingerprint::size);
        let (resized, others): (Vec<_>, Vec<_>) = (described.into_iter())
            .partition(|it| size_in(it).is_some_and(|size| size != size_of_file(&it.owner)));
        let mut sizes = FxHashMap::<_, usize>::default();
        let of_files =
            resized.iter().map(|it| &it.owner).chain(&*without_sidecar).map(|it| size_of_file(it));
        let of_sidecars = resized.iter().chain(&others).chain(&*orphans).filter_map(size_in);
        of_files.chain(of_sidecars).for_each(|size| *sizes.entry(size).or_default() += 1);
        let mut claims = resized;
        for claim in others {
            // A file is read only if another file or sidecar has its size.
            let is_changed = size_in(&claim).is_some_and(|size| sizes[&size] > 1)
                && self.fingerprints.has_changed(&claim.owner, &claim.sidecar);
            if is_changed { claims.push(claim) } else { self.add(claim.owner.clone(), claim) }
        }
        let changed = claims.len();
        if changed == 0 {
            return;
        }
        let files: Vec<_> =
            claims.iter().map(|it| it.owner.clone()).chain(without_sidecar.drain(..)).collect();
        claims.append(orphans);
        let sidecars: Vec<_> = claims.iter().map(Claim::as_orphan).collect();
        let Swaps { found, ambiguous } = Swaps::find(&sidecars, &files, changed, self.fingerprints);
        for (index, file) in ambiguous {
            let (Claim { id, owner, .. }, other) = (&claims[index], &files[file]);
            let [here, there] = [owner, other].map(|file| paths::relative(self.root, file));
            let cause = format!(
                "{here} has changed and {there} holds what it held, so this may be the sidecar of \
                 either; move it beside {there}, or delete its `content` line to leave it with {here}"
            );
            self.scan.unmatched.insert(*id, Some(Error::about(&Sidecar::path(owner), cause)));
            self.ambiguous.extend([owner.clone(), other.clone()]);
        }
        let taken: FxHashSet<_> = found.values().copied().collect();
        for (index, claim) in claims.into_iter().enumerate() {
            match found.get(&index) {
                Some(&file) if !self.scan.paths.contains_key(&claim.id) => {
                    self.beside_wrong_sidecar
                        .extend((index < changed).then(|| claim.owner.clone()));
                    self.add(files[file].clone(), claim);
                }
                None if index < changed && taken.contains(&index) => self.displace(claim),
                None if index < changed => self.add(claim.owner.clone(), claim),
                _ => orphans.push(claim),
            }
        }
        without_sidecar
            .extend(files.into_iter().filter(|file| !self.scan.files.contains_key(file)));
    }

    /// Records a sidecar whose file was overwritten when a chain of files was renamed.
    fn displace(&mut self, Claim { id, owner, sidecar }: Claim) {
        let cause = "its file is gone, and references to it lead to the file that took its name";
        self.scan.warnings.push(Error::about(&Sidecar::path(&owner), cause));
        self.scan.unmatched.insert(id, None);
        let (path, sidecar) = (owner.clone(), Some(sidecar));
        self.scan.displaced.push((path, ScannedFile { id, owner, sidecar, is_ambiguous: false }));
    }

    /// Gives the sidecars that were left behind to files that have none.
    fn follow_moves(&mut self, mut orphans: Vec<Claim>, without_sidecar: Vec<PathBuf>) {
        let mut seen = FxHashSet::default();
        orphans.retain(|orphan| !self.scan.has(orphan.id) && seen.insert(orphan.id));
        let sidecars: Vec<_> = orphans.iter().map(Claim::as_orphan).collect();
        let Moves { found, by_name_alone, ambiguous } =
            Moves::find(&sidecars, &without_sidecar, self.fingerprints)
                .without_contradictions(&sidecars, &without_sidecar);
        for orphan in by_name_alone {
            let now = paths::relative(self.root, &without_sidecar[found[&orphan]]);
            let cause = format!(
                "this file is missing, and {now} is taken for it by its name alone; \
                 if that is another file, delete the sidecar and mend the references"
            );
            self.scan.warnings.push(Error::about(&orphans[orphan].owner, cause));
        }
        for (group, candidates) in ambiguous {
            let files = candidates.iter().map(|&file| &without_sidecar[file]);
            let cause = format!(
                "its file is missing, and nothing tells whether it is now {}; \
                 move this sidecar beside the right file, or delete it",
                self.names(files.clone())
            );
            for Claim { id, owner, .. } in group.into_iter().map(|orphan| &orphans[orphan]) {
                self.scan.unmatched.insert(*id, Some(Error::about(&Sidecar::path(owner), &cause)));
            }
            self.ambiguous.extend(files.cloned());
        }
        for (index, orphan) in orphans.into_iter().enumerate() {
            match found.get(&index) {
                Some(&file) => self.add(without_sidecar[file].clone(), orphan),
                None => _ = self.scan.unmatched.entry(orphan.id).or_default(),
            }
        }
        let left = without_sidecar.into_iter().filter(|file| !self.scan.files.contains_key(file));
        self.needing_ids.extend(left.map(|file| (file, Some(Sidecar::default()))));
    }

    fn finish(mut self) -> Scan {
        for (path, sidecar) in self.needing_ids {
            let id = free_id(&paths::relative(self.root, &path), |id| self.scan.has(id));
            let is_ambiguous = self.ambiguous.contains(&path);
            self.scan.paths.insert(id, path.clone());
            let needs_temporary_name = self.beside_wrong_sidecar.contains(&path);
            let owner =
                if needs_temporary_name { temporary_owner(&path, id) } else { path.clone() };
            self.scan.files.insert(path, ScannedFile { id, owner, sidecar, is_ambiguous });
        }
        self.scan
    }
}
