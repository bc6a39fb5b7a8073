//! Finds the files that took each other's names without their sidecars. They may have been swapped,
//! or renamed in a chain, as when `2.png` becomes `3.png` and `1.png` becomes `2.png`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::fingerprint::Fingerprints;
use super::moves::{Moves, Orphan};
use super::sidecar::Sidecar;
use crate::files::Stamp;

/// The files that sidecars belong to after a swap or a chain of renames. Sidecars and files are
/// given by their indices in the lists passed to [`find`](Self::find).
#[derive(Default)]
pub struct Swaps {
    /// Each sidecar whose file has another name now, and that file.
    pub found: BTreeMap<usize, usize>,
    /// Pairs of a sidecar and a file, where the sidecar may belong to that file or to the one
    /// beside it.
    pub ambiguous: Vec<(usize, usize)>,
}

impl Swaps {
    /// Matches sidecars to files by their contents. The first `changed` items of the two lists are
    /// pairs: a sidecar, and the file beside it, which no longer matches it. The rest are sidecars
    /// with no file, and files with no sidecar.
    pub fn find(
        sidecars: &[Orphan<'_>],
        files: &[PathBuf],
        changed: usize,
        fingerprints: &mut Fingerprints,
    ) -> Self {
        let Moves { found: mut links, ambiguous: identical, .. } =
            Moves::find(sidecars, files, fingerprints);
        let mut matches = |sidecar: usize, file: usize| {
            sidecars[sidecar]
                .1
                .is_some_and(|content| fingerprints.has_content(&files[file], content))
        };
        links.retain(|&sidecar, &mut file| matches(sidecar, file));
        // Files with equal contents can't be told apart, which leaves a gap in a chain. The pieces
        // on either side of a gap prove nothing.
        let (mut swaps, mut gaps) = (Self::default(), FxHashSet::default());
        for (group, candidates) in identical {
            if candidates[0] < changed && matches(group[0], candidates[0]) {
                swaps.ambiguous.extend(group.iter().map(|&sidecar| (sidecar, candidates[0])));
                gaps.extend(group.into_iter().chain(candidates).filter(|&it| it < changed));
            }
        }
        let reached: FxHashSet<_> = links.values().copied().filter(|&it| it < changed).collect();
        let starts: Vec<_> = links.keys().copied().filter(|it| !reached.contains(it)).collect();
        for start in starts {
            // Follows the chain: a sidecar matches a file, the sidecar beside that file matches the
            // next file, and so on.
            let (mut chain, mut next) = (Vec::new(), Some(start));
            while let Some((sidecar, file)) = next.and_then(|it| links.remove_entry(&it)) {
                chain.push((sidecar, file));
                next = (file < changed).then_some(file);
            }
            let (first, is_name_reused) = (chain[0].1, start < changed);
            // On Windows, a file that is copied over another looks renamed, since the copy has the
            // times of both. Only a new file at the end of the chain shows that they were copied.
            let telling = if cfg!(windows) { &chain[..] } else { &chain[..1] };
            let is_renamed = || {
                telling
                    .iter()
                    .all(|&(sidecar, file)| is_renamed_since(&files[file], sidecars[sidecar].0))
            };
            let has_gap = gaps.contains(&start) || gaps.contains(&chain[chain.len() - 1].1);
            match (chain.len(), is_name_reused) {
                _ if has_gap => swaps.ambiguous.extend(chain),
                // The file may have been renamed to make way for a new version, or before an
                // unrelated file took its name.
                (1, true) if first >= changed && is_renamed() => swaps.ambiguous.extend(chain),
                // This is a plain move, a replacement, or a backup of a file that was then edited.
                (1, _) => {}
                // Backups that were rotated before an edit look like this too.
                (_, true) if !is_renamed() => swaps.ambiguous.extend(chain),
                _ => swaps.found.extend(chain),
            }
        }
        // The remaining links form cycles, so those files were swapped.
        swaps.found.append(&mut links);
        swaps.ambiguous.retain(|&(sidecar, _)| sidecar < changed);
        swaps
    }
}

/// Whether `file` existed when the sidecar of `owner` was written, and has been renamed since. A
/// copy has a later creation time, even if it keeps its original's modification time.
fn is_renamed_since(file: &Path, owner: &Path) -> bool {
    Stamp::of(file).zip(Stamp::of(&Sidecar::path(owner))).is_some_and(|(stamp, sidecar)| {
        let created = file.metadata().and_then(|info| info.created()).unwrap_or(stamp.modified);
        created <= sidecar.changed_at && stamp.changed_at != stamp.modified
    })
}
