//! Updates a project's file when its start scene or its icon moves.

use std::fmt::Write;
use std::path::Path;

use super::{FORMAT, PATH_SETTINGS, Project};
use crate::data::Data;
use crate::data::syntax::{Comments, Entry, Key, QuotedPath, read_commented_settings};
use crate::error::Result;
use crate::files::{self, paths};

impl Project {
    /// Updates the project file's paths after `from` has been moved to `to`. The file keeps
    /// its other lines and its comments.
    pub(crate) fn follow_move(&self, from: &Path, to: &Path) -> Result<()> {
        let Some(file) = self.file() else { return Ok(()) };
        let (entries, closing) = read_commented_settings(file, FORMAT, PATH_SETTINGS)?;
        let moved = |entry: &Entry| {
            let Data::String(old) = &entry.data else { return None };
            let old =
                PATH_SETTINGS.contains(&&*entry.name).then(|| paths::resolve(self.root(), old))?;
            let new = to.iter().chain(old.strip_prefix(from).ok()?).collect::<std::path::PathBuf>();
            Some(paths::relative(self.root(), &new))
        };
        if entries.iter().find_map(moved).is_none() {
            return Ok(());
        }
        let mut text = format!("{FORMAT}\n");
        for entry @ Entry { name, data, comments, .. } in &entries {
            let value = match (moved(entry), data) {
                (Some(new), _) => QuotedPath(&new).to_string(),
                (None, Data::String(path)) if PATH_SETTINGS.contains(&&**name) => {
                    QuotedPath(path).to_string()
                }
                (None, _) => data.to_string(),
            };
            _ = writeln!(text, "{}{}: {value}", Comments("", comments), Key(name));
        }
        _ = write!(text, "{}", Comments("", &closing));
        files::write_atomically(file, text.as_bytes())
    }
}
