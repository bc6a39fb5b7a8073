//! Runs a check on the fixture of each version of a stored format.

use std::fs;
use std::path::PathBuf;

use crate::run::{Desk, files_under};
use crate::support::repository;

/// What stands in a text fixture for the folder that it lies in, where a format holds absolute paths.
const OWN_FOLDER: &str = "$FIXTURE";

/// A stored format, whose fixtures are the folders `fixtures/NAME/1`, `fixtures/NAME/2` and so on.
pub struct Format {
    pub name: &'static str,
    /// The file in each fixture that states the version.
    pub file: &'static str,
    pub header: Header,
}

/// How a file states its version.
pub enum Header {
    /// `filbert NAME VERSION`.
    Text,
    /// A little-endian `u32` at this offset.
    Binary(usize),
}

impl Format {
    /// Calls `check` with a copy of each version's fixture.
    ///
    /// Then it gives `is_refused` the newest one, changed to state the next version. So this fails
    /// once the engine reads a version that has no fixture.
    pub fn check(&self, check: impl Fn(&Desk), is_refused: impl Fn(&Desk) -> bool) {
        let (name, newest) = (self.name, versions(self.name));
        for version in 1..=newest {
            println!("{name}, version {version}");
            let desk = copy(name, version);
            self.find_version(&fs::read(desk.path(self.file)).unwrap(), version);
            check(&desk);
        }

        let (desk, next) = (copy(name, newest), newest + 1);
        let mut bytes = fs::read(desk.path(self.file)).unwrap();
        bytes.splice(self.find_version(&bytes, newest), self.stated(next));
        desk.write(self.file, bytes);
        assert!(
            is_refused(&desk),
            "version {next} of `{name}` is not refused as too new; if it is the current version, \
             add tests/compatibility/fixtures/{name}/{next}"
        );
    }

    fn stated(&self, version: u32) -> Vec<u8> {
        match self.header {
            Header::Text => format!("filbert {} {version}", self.name).into(),
            Header::Binary(_) => version.to_le_bytes().into(),
        }
    }

    /// Where a file states its version, which must be this one.
    fn find_version(&self, bytes: &[u8], version: u32) -> std::ops::Range<usize> {
        let start = match self.header {
            Header::Text => 0,
            Header::Binary(offset) => offset,
        };
        let stated = self.stated(version);
        assert!(bytes[start..].starts_with(&stated), "{} is not at version {version}", self.file);
        start..start + stated.len()
    }
}

fn folder(name: &str) -> PathBuf {
    repository().join("tests/compatibility/fixtures").join(name)
}

/// How many versions of a format have a fixture.
pub fn versions(name: &str) -> u32 {
    fs::read_dir(folder(name)).unwrap().count() as u32
}

/// A scratch copy of a fixture.
pub fn copy(name: &str, version: u32) -> Desk {
    let (desk, fixture) = (Desk::new(), folder(name).join(version.to_string()));
    let own_folder = filbert_files::paths::real(&desk.path(""));
    for file in files_under(&fixture) {
        let bytes = fs::read(&file).unwrap();
        let text = str::from_utf8(&bytes).ok();
        let placed = text.map(|text| text.replace(OWN_FOLDER, own_folder.to_str().unwrap()));
        let name = file.strip_prefix(&fixture).unwrap().to_str().unwrap();
        desk.write(name, placed.map_or(bytes, String::into_bytes));
    }
    desk
}

/// Whether `filbert` with these words fails, and blames a file's version.
pub fn blames_version(desk: &Desk, words: &str) -> bool {
    let mut command = crate::support::filbert();
    let output = command.current_dir(desk.path("")).args(words.split(' ')).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    !output.status.success() && (said.contains("newer Filbert") || said.contains("reads version"))
}
