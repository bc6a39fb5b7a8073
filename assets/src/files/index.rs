//! Finds a folder's entries in any letter case. A folder is listed once until it changes, so N
//! searches among N files cost N, not N².

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Stamp, paths};

const MAX_FOLDERS: usize = 256;

thread_local! {
    static CACHE: RefCell<FxHashMap<PathBuf, (Stamp, Rc<FolderIndex>)>> = RefCell::default();
}

/// A folder's entries in order. The keys are in lower case.
#[derive(Default)]
pub(crate) struct FolderIndex {
    by_name: FxHashMap<String, Vec<PathBuf>>,
    /// This leaves out the hidden entries.
    by_extension: FxHashMap<String, Vec<PathBuf>>,
}

impl FolderIndex {
    pub fn of(folder: &Path) -> Rc<Self> {
        let Some(stamp) = Stamp::of(folder) else { return Rc::default() };
        CACHE.with_borrow_mut(|recent| {
            if let Some((_, index)) = recent.get(folder).filter(|(then, _)| *then == stamp) {
                return index.clone();
            }
            let (is_reliable, index) = (stamp.is_reliable(), Rc::new(Self::read(folder)));
            if recent.len() == MAX_FOLDERS {
                recent.clear();
            }
            recent.extend(is_reliable.then(|| (folder.to_owned(), (stamp, index.clone()))));
            index
        })
    }

    fn read(folder: &Path) -> Self {
        let mut index = Self::default();
        for path in paths::list_with_hidden(folder) {
            if !paths::is_hidden(&path) {
                index.by_extension.entry(paths::extension(&path)).or_default().push(path.clone());
            }
            index.by_name.entry(paths::name_of(&path).to_lowercase()).or_default().push(path);
        }
        index
    }

    /// The entry with exactly this name, or else the first that has it in another letter case.
    pub fn named(&self, name: &str) -> Option<&Path> {
        let entries = self.by_name.get(&name.to_lowercase())?;
        entries.iter().find(|path| path.ends_with(name)).or(entries.first()).map(PathBuf::as_path)
    }

    /// The entries that have an extension, which must be given in lower case.
    pub fn with_extension(&self, extension: &str) -> &[PathBuf] {
        self.by_extension.get(extension).map_or(&[], Vec::as_slice)
    }
}
