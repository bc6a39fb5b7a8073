//! Keeps a project's file names such that every platform can hold them.

use std::collections::BTreeSet;
use std::path::Path;

use filbert_files::names;
use rustc_hash::FxHashMap;

use super::Project;
use crate::error::{Error, Result};
use crate::files::paths;

impl Project {
    /// Reports each file and folder that would not survive a copy to Windows: those whose names it
    /// refuses, and those whose names differ only in letter case.
    pub fn unportable_names(&self) -> Vec<Error> {
        let Some(folder) = self.own_folder() else { return Vec::new() };
        let files = paths::walk(folder);
        let with_folders =
            files.iter().flat_map(|it| it.ancestors().take_while(|&it| it != folder));
        let mut seen = FxHashMap::default();
        let report = |path: &Path| {
            let name = paths::name_of(path);
            let twin = seen
                .insert((paths::folder_of(path).to_owned(), names::fold_case(&name)), name.clone());
            let cause = names::check(&name).err().or_else(|| Some(clash_with(&twin?)))?;
            Some(Error::about(path, cause))
        };
        BTreeSet::from_iter(with_folders).into_iter().filter_map(report).collect()
    }
}

/// Fails if a file or a folder that is about to be created could not be copied to Windows. One that
/// exists already passes.
pub fn check_new_path(path: &Path) -> Result<()> {
    check_renamed(None, path).map_err(|cause| Error::about(path, cause))
}

/// Like [`check_new_path`]. The entry at `from`, which is giving up its name, is no obstacle.
pub(crate) fn check_renamed(from: Option<&Path>, to: &Path) -> Result<(), String> {
    names::check_new(to)?;
    let first_new = to.ancestors().take_while(|it| it.symlink_metadata().is_err()).last();
    let twins = first_new.map(filbert_files::paths::in_any_case).unwrap_or_default();
    let twin = twins.into_iter().find(|twin| Some(&**twin) != from);
    twin.map_or(Ok(()), |twin| Err(clash_with(&paths::name_of(&twin))))
}

fn clash_with(twin: &str) -> String {
    format!("only letter case tells it from {twin}, and Windows takes the two for one")
}
