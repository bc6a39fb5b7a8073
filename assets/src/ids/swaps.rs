//! Finds the files that were renamed to each other's names without their sidecars: swapped, or
//! shifted along a row.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::fingerprint::Fingerprints;
use super::moves::{Moves, Orphan};
use super::sidecar::Sidecar;
use crate::files::Stamp;

/// Sidecars and files are given by their places in their lists.
#[derive(Default)]
pub struct Exchanges {
    /// Each sidecar whose file has another name now, and that file.
    pub found: BTreeMap<usize, usize>,
    /// Sidecars that belong either to the file beside them or to this other one.
    pub ambiguous: Vec<(usize, usize)>,
}

impl Exchanges {
    /// The first `changed` of both lists are sidecars and the files beside them that no longer fit.
    /// The rest are sidecars with no file, and files with no sidecar.
    pub fn find(
        sidecars: &[Orphan<'_>],
        files: &[PathBuf],
        changed: usize,
        prints: &mut Fingerprints,
    ) -> Self {
        let Moves { found: mut links, ambiguous: twins, .. } = Moves::find(sidecars, files, prints);
        let mut fits = |sidecar: usize, file: usize| {
            sidecars[sidecar].1.is_some_and(|content| prints.has_content(&files[file], content))
        };
        links.retain(|&sidecar, &mut file| fits(sidecar, file));
        // Files with equal contents leave gaps in a row, and the parts around a gap prove nothing.
        let (mut exchanges, mut gaps) = (Self::default(), FxHashSet::default());
        for (group, options) in twins {
            if options[0] < changed && fits(group[0], options[0]) {
                exchanges.ambiguous.extend(group.iter().map(|&sidecar| (sidecar, options[0])));
                gaps.extend(group.into_iter().chain(options).filter(|&it| it < changed));
            }
        }
        let reached: FxHashSet<_> = links.values().copied().filter(|&it| it < changed).collect();
        let starts: Vec<_> = links.keys().copied().filter(|it| !reached.contains(it)).collect();
        for start in starts {
            // A sidecar leads to a file, the sidecar beside that to the next, and so on.
            let (mut row, mut next) = (Vec::new(), Some(start));
            while let Some((sidecar, file)) = next.and_then(|it| links.remove_entry(&it)) {
                row.push((sidecar, file));
                next = (file < changed).then_some(file);
            }
            let (first, is_name_reused) = (row[0].1, start < changed);
            let is_renamed = || is_renamed_since(&files[first], sidecars[start].0);
            let has_gap = gaps.contains(&start) || gaps.contains(&row[row.len() - 1].1);
            match (row.len(), is_name_reused) {
                _ if has_gap => exchanges.ambiguous.extend(row),
                // Set aside for a new version, or renamed before an unrelated file took its name.
                (1, true) if first >= changed && is_renamed() => exchanges.ambiguous.extend(row),
                // A plain move, a replacement, or a backup of a file that was then edited.
                (1, _) => {}
                // Backups that were rotated before an edit look like this too.
                (_, true) if !is_renamed() => exchanges.ambiguous.extend(row),
                _ => exchanges.found.extend(row),
            }
        }
        // What is left leads in circles: these files were swapped.
        exchanges.found.append(&mut links);
        exchanges.ambiguous.retain(|&(sidecar, _)| sidecar < changed);
        exchanges
    }
}

/// Whether `file` existed when the sidecar of `owner` was written, and has been renamed. A copy
/// is younger, even if it keeps its original's time of writing.
fn is_renamed_since(file: &Path, owner: &Path) -> bool {
    Stamp::of(file).zip(Stamp::of(&Sidecar::path(owner))).is_some_and(|(stamp, sidecar)| {
        let created = file.metadata().and_then(|facts| facts.created()).unwrap_or(stamp.modified);
        created <= sidecar.touched && (!cfg!(unix) || stamp.touched != stamp.modified)
    })
}
