//! Finds the files that have moved without their sidecars. Evidence counts only if it is unique:
//! one sidecar fits the file, and one file fits the sidecar.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::fingerprint::{Fingerprint, Fingerprints, size_of_file};
use crate::files::paths;

/// A sidecar whose file is missing: the file's old path, and its fingerprint.
pub type Orphan<'a> = (&'a Path, Option<&'a Fingerprint>);

/// The files that orphaned sidecars belong to. Orphans and files are given by their indices in the
/// lists passed to [`find`](Self::find).
#[derive(Default)]
pub struct Moves {
    /// Each orphan whose file was found, and that file.
    pub found: BTreeMap<usize, usize>,
    /// The orphans in `found` that match their files only by name.
    pub by_name_alone: Vec<usize>,
    /// Groups of orphans, each with the files that match any of them equally well.
    pub ambiguous: Vec<(Vec<usize>, Vec<usize>)>,
}

/// Hashes of a file's name or contents. A file matches an orphan if it has all of the orphan's
/// keys.
type Keys = Vec<u64>;

fn name_key(path: &Path) -> u64 {
    xxh3_64_with_seed(paths::name_of(path).as_bytes(), 1)
}

fn content_keys(content: &Fingerprint) -> impl Iterator<Item = u64> {
    let key = xxh3_64(content.key.as_bytes());
    content.lines.iter().map(move |line| xxh3_64_with_seed(&line.to_le_bytes(), key)).chain([key])
}

impl Moves {
    /// Matches by contents and name, then by contents, and then by name.
    pub fn find(
        orphans: &[Orphan<'_>],
        files: &[PathBuf],
        fingerprints: &mut Fingerprints,
    ) -> Self {
        let mut moves = Self::default();
        if orphans.is_empty() {
            return moves;
        }
        let files_by_key = files_by_key(orphans, files, fingerprints);
        let (mut is_orphan_done, mut is_file_done) =
            (vec![false; orphans.len()], vec![false; files.len()]);
        for (by_content, by_name) in [(true, true), (true, false), (false, true)] {
            let mut groups = BTreeMap::<Keys, Vec<usize>>::new();
            for (index, &(path, content)) in orphans.iter().enumerate() {
                if !is_orphan_done[index] && (content.is_some() || !by_content) {
                    let content = content.filter(|_| by_content).into_iter().flat_map(content_keys);
                    let keys = content.chain(by_name.then(|| name_key(path))).collect();
                    groups.entry(keys).or_default().push(index);
                }
            }
            let candidates =
                |(keys, group)| (group, files_with_all(&files_by_key, keys, &is_file_done));
            let mut open: Vec<_> = groups.into_iter().map(candidates).collect();
            for (orphan, file) in take_unique(&mut open) {
                moves.found.insert(orphan, file);
                moves.by_name_alone.extend((!by_content).then_some(orphan));
                (is_orphan_done[orphan], is_file_done[file]) = (true, true);
            }
            // If stronger evidence is ambiguous, weaker evidence must not settle the match.
            for (group, candidates) in &open {
                group.iter().for_each(|&orphan| is_orphan_done[orphan] = true);
                candidates.iter().for_each(|&file| is_file_done[file] = true);
            }
            moves.ambiguous.extend(open);
        }
        moves
    }

    /// Undoes each match with a file of another name, if an unmatched file has the orphan's old
    /// name. The matched file may be a copy, and the unmatched one the original, edited and moved.
    pub fn without_contradictions(mut self, orphans: &[Orphan<'_>], files: &[PathBuf]) -> Self {
        let taken: FxHashSet<_> = self.found.values().copied().collect();
        let mut doubts = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for file in (0..files.len()).filter(|file| !taken.contains(file)) {
            doubts.entry(files[file].file_name()).or_default().1.push(file);
        }
        self.found.retain(|&orphan, &mut file| {
            let name = orphans[orphan].0.file_name();
            let doubt = doubts.get_mut(&name).filter(|_| name != files[file].file_name());
            let Some((group, candidates)) = doubt else { return true };
            group.push(orphan);
            candidates.push(file);
            false
        });
        self.ambiguous.extend(doubts.into_values().filter(|(group, _)| !group.is_empty()));
        self
    }
}

/// For each key that an orphan has, the files that have it too, in order.
fn files_by_key(
    orphans: &[Orphan<'_>],
    files: &[PathBuf],
    fingerprints: &mut Fingerprints,
) -> FxHashMap<u64, Vec<usize>> {
    let contents = || orphans.iter().filter_map(|(_, content)| *content);
    let wanted = contents().flat_map(content_keys).chain(orphans.iter().map(|it| name_key(it.0)));
    let mut files_by_key: FxHashMap<_, _> = wanted.map(|wanted| (wanted, Vec::new())).collect();
    let sizes: FxHashSet<_> = contents().map(Fingerprint::size).collect();
    for (index, file) in files.iter().enumerate() {
        let content = sizes.contains(&size_of_file(file)).then(|| fingerprints.of(file)).flatten();
        for held in content.as_deref().into_iter().flat_map(content_keys).chain([name_key(file)]) {
            if let Some(files) = files_by_key.get_mut(&held) {
                files.push(index);
            }
        }
    }
    files_by_key
}

/// The unmatched files that have all these keys.
fn files_with_all(
    files_by_key: &FxHashMap<u64, Vec<usize>>,
    keys: Keys,
    is_done: &[bool],
) -> Vec<usize> {
    let lists: Vec<_> = keys.iter().map(|wanted| &files_by_key[wanted]).collect();
    let shortest = lists.iter().min_by_key(|list| list.len()).copied().into_iter().flatten();
    let has_all = |file: &usize| lists.iter().all(|list| list.binary_search(file).is_ok());
    shortest.copied().filter(|file| !is_done[*file] && has_all(file)).collect()
}

/// Pairs each orphan that has just one candidate file with that file, unless it is another orphan's
/// only candidate too. Each pair removes a candidate from the others. Only ambiguous groups are
/// left in `open`.
fn take_unique(open: &mut Vec<(Vec<usize>, Vec<usize>)>) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    loop {
        open.retain(|(_, candidates)| !candidates.is_empty());
        let mut claims = FxHashMap::<usize, usize>::default();
        for (group, candidates) in open.iter().filter(|(_, candidates)| candidates.len() == 1) {
            *claims.entry(candidates[0]).or_default() += group.len();
        }
        claims.retain(|_, claimants| *claimants == 1);
        if claims.is_empty() {
            return pairs;
        }
        for (group, candidates) in open.iter_mut() {
            if candidates.len() == 1 && claims.contains_key(&candidates[0]) {
                pairs.push((group[0], candidates[0]));
            }
            candidates.retain(|file| !claims.contains_key(file));
        }
    }
}
