//! Updates a project's file when its start scene moves.

use std::fmt::Write;
use std::path::Path;

use super::{FORMAT, Project};
use crate::data::Data;
use crate::data::syntax::{Comments, Entry, Key, QuotedPath, read_commented_settings};
use crate::error::Result;
use crate::files::{self, paths};

const KEY: &str = "start_scene";

impl Project {
    /// Updates the project file's start scene after `from` has been moved to `to`. The file keeps
    /// its other lines and its comments.
    pub(crate) fn follow_start_scene(&self, from: &Path, to: &Path) -> Result<()> {
        let Some(file) = self.file() else { return Ok(()) };
        let (entries, closing) = read_commented_settings(file, FORMAT, &[KEY])?;
        let moved = |entry: &Entry| {
            let Data::String(old) = &entry.data else { return None };
            let old = (entry.name == KEY).then(|| paths::resolve(self.root(), old))?;
            let new = to.iter().chain(old.strip_prefix(from).ok()?).collect::<std::path::PathBuf>();
            Some(paths::relative(self.root(), &new))
        };
        let Some(new) = entries.iter().find_map(moved) else { return Ok(()) };
        let mut text = format!("{FORMAT}\n");
        for Entry { name, data, comments, .. } in &entries {
            let value = if name == KEY { QuotedPath(&new).to_string() } else { data.to_string() };
            _ = writeln!(text, "{}{}: {value}", Comments("", comments), Key(name));
        }
        _ = write!(text, "{}", Comments("", &closing));
        files::write_atomically(file, text.as_bytes())
    }
}
