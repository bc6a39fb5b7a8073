//! One look at a project's folder, which settles every file's id and writes nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use filbert_scene::AssetId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FileRules;
use super::fingerprint::{Fingerprint, Fingerprints, size_of_file};
use super::moves::{Moves, Orphan};
use super::sidecar::Sidecar;
use super::swaps::Exchanges;
use crate::data::derived_id;
use crate::error::Error;
use crate::files::{FileKind, paths};
use crate::project::Project;

/// The first of a name's ids that is free. A file that has moved away keeps the very first.
pub fn free_id(name: &str, is_taken: impl Fn(AssetId) -> bool) -> AssetId {
    let ids = (0..).map(|round| derived_id(&format!("{name}{}", "\0".repeat(round))));
    ids.into_iter().find(|&id| !is_taken(id)).expect("the rounds have no end")
}

/// What a sidecar is named after while its own name is another's.
pub fn spare_name(owner: &Path, id: AssetId) -> PathBuf {
    owner.with_added_extension(id.to_string())
}

#[derive(Default)]
pub struct Survey {
    pub files: BTreeMap<PathBuf, Record>,
    pub paths: FxHashMap<AssetId, PathBuf>,
    /// The ids of sidecars that have no one file, and what is ambiguous if several might be theirs.
    pub unplaced: BTreeMap<AssetId, Option<Error>>,
    /// Sidecars whose files are gone, and that lie where another file's sidecar belongs.
    pub displaced: Vec<(PathBuf, Record)>,
    /// The conclusions that rest on a name alone.
    pub warnings: Vec<Error>,
}

pub struct Record {
    pub id: AssetId,
    /// The file whose sidecar this one uses: itself, or what it was called before a move.
    pub owner: PathBuf,
    /// `None` if it can't be read, or is another program's. It is then left as it is.
    pub sidecar: Option<Sidecar>,
    /// Whether an id may be its or another file's. Nothing is written until the user has chosen.
    pub is_ambiguous: bool,
}

impl Record {
    pub fn is_in_sidecar(&self) -> bool {
        self.sidecar.as_ref().is_some_and(|sidecar| sidecar.id == Some(self.id))
    }
}

/// A sidecar that has an id, and the path of the file that it lies beside, or would.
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

struct Surveyor<'a> {
    root: &'a Path,
    prints: &'a mut Fingerprints,
    survey: Survey,
    /// The files that get new ids.
    unnamed: Vec<(PathBuf, Option<Sidecar>)>,
    ambiguous: FxHashSet<PathBuf>,
    /// The files that lie beside another file's sidecar.
    newcomers: FxHashSet<PathBuf>,
}

impl Survey {
    /// `known` is where ids were last seen, for telling an original from its copy.
    pub fn take(
        project: &Project,
        rules: FileRules,
        known: &FxHashMap<AssetId, PathBuf>,
        prints: &mut Fingerprints,
    ) -> Self {
        let all = project.own_folder().map(paths::walk).unwrap_or_default();
        let (sidecars, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|path| FileKind::of(path) == Some(FileKind::Sidecar));
        let (root, (survey, unnamed, ambiguous, newcomers)) = (project.root(), Default::default());
        let mut surveyor = Surveyor { root, prints, survey, unnamed, ambiguous, newcomers };
        let (mut claims, mut orphans) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let mut bare: FxHashSet<_> = others.into_iter().collect();
        for owner in sidecars.iter().map(|sidecar| sidecar.with_extension("")) {
            let (sidecar, is_present) = (Sidecar::read_own(&owner), bare.remove(&owner));
            match (sidecar.as_ref().and_then(|it| it.id), sidecar) {
                (Some(id), Some(sidecar)) if is_present => {
                    claims.entry(id).or_default().push(Claim { id, owner, sidecar });
                }
                (Some(id), Some(sidecar)) => orphans.push(Claim { id, owner, sidecar }),
                (_, sidecar) if is_present => surveyor.unnamed.push((owner, sidecar)),
                _ => {}
            }
        }
        let mut bare: Vec<_> = bare.into_iter().filter(|path| (rules.is_asset)(path)).collect();
        bare.sort();
        orphans.retain(|orphan| !claims.contains_key(&orphan.id));
        let originals = claims.into_values().filter_map(|rivals| surveyor.original(rivals, known));
        let described = originals.collect();
        surveyor.follow_exchanges(described, &mut orphans, &mut bare);
        surveyor.follow_moves(orphans, bare);
        surveyor.finish()
    }

    /// Whether a file or a sidecar has this id.
    pub fn has(&self, id: AssetId) -> bool {
        self.paths.contains_key(&id) || self.unplaced.contains_key(&id)
    }

    /// Each thing that could not be told, once.
    pub fn ambiguities(&self) -> impl Iterator<Item = &Error> {
        self.unplaced.values().flatten()
    }

    /// For each path that sidecars give as their files' last, the id, if only one gives it.
    pub fn formerly_at(&self) -> FxHashMap<String, Option<AssetId>> {
        let mut ids = FxHashMap::default();
        for record in self.files.values().filter(|record| record.is_in_sidecar()) {
            if let Some(name) = record.sidecar.as_ref().and_then(|it| it.path.clone()) {
                ids.entry(name).and_modify(|id| *id = None).or_insert(Some(record.id));
            }
        }
        ids
    }
}

impl Surveyor<'_> {
    /// Gives `path` a claim's id and sidecar.
    fn add(&mut self, path: PathBuf, Claim { id, owner, sidecar }: Claim) {
        self.survey.paths.insert(id, path.clone());
        let is_ambiguous = self.ambiguous.contains(&path);
        let record = Record { id, owner, sidecar: Some(sidecar), is_ambiguous };
        self.survey.files.insert(path, record);
    }

    /// The first few of some files, for a message.
    fn names<'a>(&self, files: impl ExactSizeIterator<Item = &'a PathBuf>) -> String {
        const NAMED: usize = 4;
        let more = files.len().checked_sub(NAMED + 1).map(|rest| format!("{} more", rest + 1));
        let names = files.take(NAMED).map(|file| paths::spell(self.root, file));
        names.chain(more).collect::<Vec<_>>().join(" or ")
    }

    /// Of the files whose sidecars have one id, the one that the others are copies of.
    fn original(
        &mut self,
        mut rivals: Vec<Claim>,
        known: &FxHashMap<AssetId, PathBuf>,
    ) -> Option<Claim> {
        if rivals.len() == 1 {
            return rivals.pop();
        }
        let mut rank = |Claim { id, owner, sidecar }: &Claim| {
            let was_at = Path::new(sidecar.path.as_deref().unwrap_or_default());
            let is_home = sidecar.is_home(self.root, owner);
            let fits =
                sidecar.content.as_ref().is_some_and(|it| self.prints.has_content(owner, it));
            let evidence =
                [known.get(id) == Some(owner), was_at.file_name() == owner.file_name(), fits];
            (is_home, if is_home { [true; 3] } else { evidence })
        };
        let mut ranked: Vec<_> = rivals.into_iter().map(|it| (rank(&it), it)).collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        let tied = ranked.iter().take_while(|(rank, _)| *rank == ranked[0].0).count();
        if tied > 1 {
            let (first, files) = (&ranked[0].1, ranked[..tied].iter().map(|(_, it)| &it.owner));
            let cause = format!(
                "several sidecars have this id, so it may mean {}; delete the `id` line of each copy",
                self.names(files.clone())
            );
            let error = Error::about(&Sidecar::path(&first.owner), cause);
            self.survey.unplaced.insert(first.id, Some(error));
            self.ambiguous.extend(files.cloned());
        }
        let mut claims = ranked.into_iter().map(|(_, claim)| claim);
        let original = if tied == 1 { claims.next() } else { None };
        self.unnamed.extend(claims.map(|copy| (copy.owner, Some(copy.sidecar))));
        original
    }

    /// Adds the files that lie beside a sidecar: their own, unless they have taken each other's names.
    fn follow_exchanges(
        &mut self,
        described: Vec<Claim>,
        orphans: &mut Vec<Claim>,
        bare: &mut Vec<PathBuf>,
    ) {
        let size_in = |claim: &Claim| claim.sidecar.content.as_ref().map(Fingerprint::size);
        let (resized, others): (Vec<_>, Vec<_>) = (described.into_iter())
            .partition(|it| size_in(it).is_some_and(|size| size != size_of_file(&it.owner)));
        let mut sizes = FxHashMap::<_, usize>::default();
        let of_files = resized.iter().map(|it| &it.owner).chain(&*bare).map(|it| size_of_file(it));
        let of_sidecars = resized.iter().chain(&others).chain(&*orphans).filter_map(size_in);
        of_files.chain(of_sidecars).for_each(|size| *sizes.entry(size).or_default() += 1);
        let mut claims = resized;
        for claim in others {
            // A file is read only if another file or sidecar has its size.
            let is_changed = size_in(&claim).is_some_and(|size| sizes[&size] > 1)
                && self.prints.has_changed(&claim.owner, &claim.sidecar);
            if is_changed { claims.push(claim) } else { self.add(claim.owner.clone(), claim) }
        }
        let changed = claims.len();
        if changed == 0 {
            return;
        }
        let files: Vec<_> =
            claims.iter().map(|it| it.owner.clone()).chain(bare.drain(..)).collect();
        claims.append(orphans);
        let seekers: Vec<_> = claims.iter().map(Claim::as_orphan).collect();
        let Exchanges { found, ambiguous } =
            Exchanges::find(&seekers, &files, changed, self.prints);
        for (place, file) in ambiguous {
            let (Claim { id, owner, .. }, other) = (&claims[place], &files[file]);
            let [here, there] = [owner, other].map(|file| paths::spell(self.root, file));
            let cause = format!(
                "{here} has changed and {there} holds what it held, so this may be the sidecar of \
                 either; move it beside {there}, or delete its `content` line to leave it with {here}"
            );
            self.survey.unplaced.insert(*id, Some(Error::about(&Sidecar::path(owner), cause)));
            self.ambiguous.extend([owner.clone(), other.clone()]);
        }
        let taken: FxHashSet<_> = found.values().copied().collect();
        for (place, claim) in claims.into_iter().enumerate() {
            match found.get(&place) {
                Some(&file) if !self.survey.paths.contains_key(&claim.id) => {
                    self.newcomers.extend((place < changed).then(|| claim.owner.clone()));
                    self.add(files[file].clone(), claim);
                }
                None if place < changed && taken.contains(&place) => self.displace(claim),
                None if place < changed => self.add(claim.owner.clone(), claim),
                _ => orphans.push(claim),
            }
        }
        bare.extend(files.into_iter().filter(|file| !self.survey.files.contains_key(file)));
    }

    /// Notes a sidecar whose file was overwritten as a row of files was renamed.
    fn displace(&mut self, Claim { id, owner, sidecar }: Claim) {
        let cause = "its file is gone, and references to it lead to the file that took its name";
        self.survey.warnings.push(Error::about(&Sidecar::path(&owner), cause));
        self.survey.unplaced.insert(id, None);
        let (path, sidecar) = (owner.clone(), Some(sidecar));
        self.survey.displaced.push((path, Record { id, owner, sidecar, is_ambiguous: false }));
    }

    /// Gives the sidecars that were left behind to files that have none.
    fn follow_moves(&mut self, mut orphans: Vec<Claim>, bare: Vec<PathBuf>) {
        let mut seen = FxHashSet::default();
        orphans.retain(|orphan| !self.survey.has(orphan.id) && seen.insert(orphan.id));
        let seekers: Vec<_> = orphans.iter().map(Claim::as_orphan).collect();
        let Moves { found, by_name_alone, ambiguous } =
            Moves::find(&seekers, &bare, self.prints).without_contradictions(&seekers, &bare);
        for orphan in by_name_alone {
            let now = paths::spell(self.root, &bare[found[&orphan]]);
            let cause = format!(
                "this file is missing, and {now} is taken for it by its name alone; \
                 if that is another file, delete the sidecar and mend the references"
            );
            self.survey.warnings.push(Error::about(&orphans[orphan].owner, cause));
        }
        for (group, options) in ambiguous {
            let files = options.iter().map(|&file| &bare[file]);
            let cause = format!(
                "its file is missing, and nothing tells whether it is now {}; \
                 move this sidecar beside the right file, or delete it",
                self.names(files.clone())
            );
            for Claim { id, owner, .. } in group.into_iter().map(|orphan| &orphans[orphan]) {
                self.survey.unplaced.insert(*id, Some(Error::about(&Sidecar::path(owner), &cause)));
            }
            self.ambiguous.extend(files.cloned());
        }
        for (place, orphan) in orphans.into_iter().enumerate() {
            match found.get(&place) {
                Some(&file) => self.add(bare[file].clone(), orphan),
                None => _ = self.survey.unplaced.entry(orphan.id).or_default(),
            }
        }
        let left = bare.into_iter().filter(|file| !self.survey.files.contains_key(file));
        self.unnamed.extend(left.map(|file| (file, Some(Sidecar::default()))));
    }

    fn finish(mut self) -> Survey {
        for (path, sidecar) in self.unnamed {
            let id = free_id(&paths::spell(self.root, &path), |id| self.survey.has(id));
            let is_ambiguous = self.ambiguous.contains(&path);
            self.survey.paths.insert(id, path.clone());
            let is_newcomer = self.newcomers.contains(&path);
            let owner = if is_newcomer { spare_name(&path, id) } else { path.clone() };
            self.survey.files.insert(path, Record { id, owner, sidecar, is_ambiguous });
        }
        self.survey
    }
}
