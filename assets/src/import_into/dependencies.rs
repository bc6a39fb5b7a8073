//! Finds the files that must be copied along with an asset.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::database::{AssetType, Assets, read_dependencies};
use crate::error::Result;
use crate::files::FileKind;
use crate::references::Dependency;

/// Loads a file of a kind that reads its own files, and returns all the files that it needs,
/// directly or through others. Each is listed after its referrer.
///
/// It fails only if `file` itself doesn't load. A broken dependency gets a warning.
pub(super) fn of_own_format(
    assets: &Assets,
    kind: AssetType,
    file: &Path,
) -> Result<Vec<Dependency>> {
    let (mut all, mut seen) = (Vec::new(), FxHashSet::from_iter([file.to_owned()]));
    let mut add = |all: &mut Vec<_>, named: Vec<Dependency>| {
        // A copy gets a sidecar of its own, with a new id.
        let is_sidecar = |it: &Dependency| FileKind::of(&it.path) == Some(FileKind::Sidecar);
        all.extend(named.into_iter().filter(|it| !is_sidecar(it) && seen.insert(it.path.clone())));
    };
    add(&mut all, named_by(assets, kind, file)?);
    let mut next = 0;
    while let Some(dependency) = all.get(next) {
        next += 1;
        if dependency.found {
            let named = needed_by(assets, &dependency.path);
            add(&mut all, named);
        }
    }
    Ok(all)
}

fn named_by(assets: &Assets, kind: AssetType, file: &Path) -> Result<Vec<Dependency>> {
    let dependency = |path: PathBuf| Dependency {
        found: path.is_file(),
        path,
        referrer: file.to_owned(),
        absolute: false,
    };
    Ok(kind.dependencies(assets, file)?.into_iter().map(dependency).collect())
}

/// The files that a dependency needs in turn.
fn needed_by(assets: &Assets, file: &Path) -> Vec<Dependency> {
    match AssetType::by_extension(file) {
        Some(kind) => {
            named_by(assets, kind, file).inspect_err(|it| log::warn!("{it}")).unwrap_or_default()
        }
        // The file may be plain data that no importer reads, so a failure is not reported.
        None => read_dependencies(file).map(|(named, _)| named).unwrap_or_default(),
    }
}
