//! Finds the files that have moved without their sidecars. Evidence counts only if it is unique:
//! one sidecar fits the file, and one file fits the sidecar.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::fingerprint::{Fingerprint, Fingerprints, size_of_file};
use crate::files::paths;

/// A sidecar that has lost its file: where the file was, and what it held.
pub type Orphan<'a> = (&'a Path, Option<&'a Fingerprint>);

/// Orphans and files are given by their places in their lists.
#[derive(Default)]
pub struct Moves {
    /// Each orphan whose file was found, and that file.
    pub found: BTreeMap<usize, usize>,
    /// Those of them whose files have only the name in common.
    pub by_name_alone: Vec<usize>,
    /// Orphans, and the files that fit any of them equally well.
    pub ambiguous: Vec<(Vec<usize>, Vec<usize>)>,
}

/// Hashes of what an orphan asks of a file, or of what a file has.
type Traits = Vec<u64>;

fn name_trait(path: &Path) -> u64 {
    xxh3_64_with_seed(paths::name_of(path).as_bytes(), 1)
}

fn content_traits(content: &Fingerprint) -> impl Iterator<Item = u64> {
    let key = xxh3_64(content.key.as_bytes());
    content.lines.iter().map(move |line| xxh3_64_with_seed(&line.to_le_bytes(), key)).chain([key])
}

impl Moves {
    /// Matches by contents and name, then by contents, and then by name.
    pub fn find(orphans: &[Orphan<'_>], files: &[PathBuf], prints: &mut Fingerprints) -> Self {
        let mut moves = Self::default();
        if orphans.is_empty() {
            return moves;
        }
        let holders = holders(orphans, files, prints);
        let (mut is_orphan_done, mut is_file_done) =
            (vec![false; orphans.len()], vec![false; files.len()]);
        for (by_content, by_name) in [(true, true), (true, false), (false, true)] {
            let mut groups = BTreeMap::<Traits, Vec<usize>>::new();
            for (place, &(path, content)) in orphans.iter().enumerate() {
                if !is_orphan_done[place] && (content.is_some() || !by_content) {
                    let content =
                        content.filter(|_| by_content).into_iter().flat_map(content_traits);
                    let traits = content.chain(by_name.then(|| name_trait(path))).collect();
                    groups.entry(traits).or_default().push(place);
                }
            }
            let options = |(traits, group)| (group, having(&holders, traits, &is_file_done));
            let mut open: Vec<_> = groups.into_iter().map(options).collect();
            for (orphan, file) in take_unique(&mut open) {
                moves.found.insert(orphan, file);
                moves.by_name_alone.extend((!by_content).then_some(orphan));
                (is_orphan_done[orphan], is_file_done[file]) = (true, true);
            }
            // What stronger evidence leaves open, weaker evidence must not decide.
            for (group, options) in &open {
                group.iter().for_each(|&orphan| is_orphan_done[orphan] = true);
                options.iter().for_each(|&file| is_file_done[file] = true);
            }
            moves.ambiguous.extend(open);
        }
        moves
    }

    /// Takes back each match with a file of another name, if an unmatched file has the old name.
    /// The first may be a copy, and the second the original, edited and moved.
    pub fn without_contradictions(mut self, orphans: &[Orphan<'_>], files: &[PathBuf]) -> Self {
        let taken: FxHashSet<_> = self.found.values().copied().collect();
        let mut doubts = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for file in (0..files.len()).filter(|file| !taken.contains(file)) {
            doubts.entry(files[file].file_name()).or_default().1.push(file);
        }
        self.found.retain(|&orphan, &mut file| {
            let name = orphans[orphan].0.file_name();
            let doubt = doubts.get_mut(&name).filter(|_| name != files[file].file_name());
            let Some((group, options)) = doubt else { return true };
            group.push(orphan);
            options.push(file);
            false
        });
        self.ambiguous.extend(doubts.into_values().filter(|(group, _)| !group.is_empty()));
        self
    }
}

/// For each trait that an orphan asks for, the files that have it, in order.
fn holders(
    orphans: &[Orphan<'_>],
    files: &[PathBuf],
    prints: &mut Fingerprints,
) -> FxHashMap<u64, Vec<usize>> {
    let contents = || orphans.iter().filter_map(|(_, content)| *content);
    let wanted =
        contents().flat_map(content_traits).chain(orphans.iter().map(|it| name_trait(it.0)));
    let mut holders: FxHashMap<_, _> = wanted.map(|wanted| (wanted, Vec::new())).collect();
    let sizes: FxHashSet<_> = contents().map(Fingerprint::size).collect();
    for (place, file) in files.iter().enumerate() {
        let content = sizes.contains(&size_of_file(file)).then(|| prints.of(file)).flatten();
        for held in
            content.as_deref().into_iter().flat_map(content_traits).chain([name_trait(file)])
        {
            if let Some(files) = holders.get_mut(&held) {
                files.push(place);
            }
        }
    }
    holders
}

/// The files that have all these traits.
fn having(holders: &FxHashMap<u64, Vec<usize>>, traits: Traits, is_done: &[bool]) -> Vec<usize> {
    let lists: Vec<_> = traits.iter().map(|wanted| &holders[wanted]).collect();
    let shortest = lists.iter().min_by_key(|list| list.len()).copied().into_iter().flatten();
    let has_all = |file: &usize| lists.iter().all(|list| list.binary_search(file).is_ok());
    shortest.copied().filter(|file| !is_done[*file] && has_all(file)).collect()
}

/// Pairs each lone orphan with its only option, unless that is another's only option too. Each
/// pair narrows the others' options. Only the ambiguous are left in `open`.
fn take_unique(open: &mut Vec<(Vec<usize>, Vec<usize>)>) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    loop {
        open.retain(|(_, options)| !options.is_empty());
        let mut claims = FxHashMap::<usize, usize>::default();
        for (group, options) in open.iter().filter(|(_, options)| options.len() == 1) {
            *claims.entry(options[0]).or_default() += group.len();
        }
        claims.retain(|_, claimants| *claimants == 1);
        if claims.is_empty() {
            return pairs;
        }
        for (group, options) in open.iter_mut() {
            if options.len() == 1 && claims.contains_key(&options[0]) {
                pairs.push((group[0], options[0]));
            }
            options.retain(|file| !claims.contains_key(file));
        }
    }
}
