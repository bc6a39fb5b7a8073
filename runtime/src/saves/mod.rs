//! Saved games, in the user's data folder.

mod bindings;
mod folder;
mod in_step;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub(crate) use bindings::add as add_bindings;
use filbert_files::{names, retry_while_busy};
pub use in_step::StepSaves;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

const MAX_NAME_BYTES: usize = 200;

/// One game's saved files, in the user's data folder. They outlast moving or updating the game.
///
/// Its methods act at once. A system, whose step may be run again, uses [`in_step`](Self::in_step).
///
/// ```no_run
/// let saves = filbert::Saves::of_game("Asteroids")?;
/// saves.write("best", b"9000")?;
/// assert_eq!(saves.read("best")?.as_deref(), Some(&b"9000"[..]));
/// # Ok::<(), filbert::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Saves(PathBuf);

impl Saves {
    /// The saved files of a project, which its scripts and its exports use. They are found by its id, or by
    /// its name if it has none.
    pub fn of_project(project: &filbert_assets::Project) -> Result<Self, Error> {
        let settings = project.settings();
        let Some(id) = &settings.id else { return Self::of_game(&settings.name) };
        let former = Self::of_game(settings.saves_from.as_ref().unwrap_or(&settings.name)).ok();
        let (all, name) = (data_folder()?.join("saves"), file_name(&settings.name)?);
        let found = folder::find(&all, &name, id, former.as_ref().map(Self::folder));
        found.map(Self).map_err(|cause| Error::Save(format!("{}: {cause}", all.display())))
    }

    /// The saved files under a name. Every game that gives the same name shares them.
    pub fn of_game(name: &str) -> Result<Self, Error> {
        Ok(Self(data_folder()?.join("saves").join(file_name(name)?)))
    }

    /// The folder that holds them. The first write creates it.
    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// Writes a file, atomically. The name may be any text. It is escaped, so it never leads out of
    /// the folder.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        Ok(filbert_assets::write_atomically(self.path_of(name)?, bytes)?)
    }

    /// Reads a file, or returns `None` if there is none with that name.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        self.if_present(name, |path| fs::read(path))
    }

    /// Removes a file, if it is there.
    pub fn delete(&self, name: &str) -> Result<(), Error> {
        self.if_present(name, |path| fs::remove_file(path)).map(drop)
    }

    /// The file for a name. Names that differ only in letter case are different saves, but would
    /// be one file on Windows. So on every platform, the later one's file also has a hash.
    fn path_of(&self, name: &str) -> Result<PathBuf, Error> {
        let file = file_name(name)?;
        let plain = self.0.join(&file);
        // Escaping never gives `%-`, so no other name has this file.
        let hashed = self.0.join(format!("{file}%-{:016x}", xxh3_64(name.as_bytes())));
        let twins = filbert_files::paths::in_any_case(&plain);
        let is_plain = twins.contains(&plain) || (twins.is_empty() && !hashed.exists());
        Ok(if is_plain { plain } else { hashed })
    }

    fn if_present<T>(
        &self,
        name: &str,
        act: fn(&Path) -> io::Result<T>,
    ) -> Result<Option<T>, Error> {
        let path = self.path_of(name)?;
        match retry_while_busy(|| act(&path)) {
            Ok(result) => Ok(Some(result)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::Save(format!("{}: {cause}", path.display()))),
        }
    }
}

/// Filbert's folder within the user's data folder. Saved games and unpacked samples are there.
pub fn data_folder() -> Result<PathBuf, Error> {
    let no_home = || Error::Write { path: "~".into(), cause: ErrorKind::NotFound.into() };
    filbert_files::user::data().ok_or_else(no_home)
}

/// Percent-encodes the characters that some system would refuse, or take for part of a path.
pub(crate) fn file_name(name: &str) -> Result<String, Error> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_numbered = |kind| stem.strip_prefix(kind).is_some_and(|it: &str| it.len() == 1);
    // Names such as `comb` are no devices, but players' saves have them escaped.
    let is_device = names::is_device(name) || is_numbered("COM") || is_numbered("LPT");
    let mut escaped = String::new();
    for (at, letter) in name.char_indices() {
        let is_at_an_end = at == 0 || at + 1 == name.len();
        let is_risky = names::is_forbidden(letter)
            || letter == '%'
            || (is_at_an_end && ". ".contains(letter))
            || (at == 0 && is_device);
        match is_risky {
            true => escaped += &format!("%{:02X}", u32::from(letter)),
            false => escaped.push(letter),
        }
    }
    match escaped.len() {
        1..=MAX_NAME_BYTES => Ok(escaped),
        _ => Err(Error::Save(format!("a name takes from 1 to {MAX_NAME_BYTES} bytes"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_one_file_of_its_own() {
        for (name, file) in [
            ("slot 1.json", "slot 1.json"),
            ("存档", "存档"),
            ("../up", "%2E.%2Fup"),
            ("..", "%2E%2E"),
            ("C:\\a%2F", "C%3A%5Ca%252F"),
            ("nul.txt", "%6Eul.txt"),
            ("CONIN$", "%43ONIN$"),
            ("comb", "%63omb"),
        ] {
            assert_eq!(file_name(name).unwrap(), file);
        }
        assert!(file_name("").is_err() && file_name(&"a".repeat(201)).is_err());
    }

    #[test]
    fn names_that_differ_in_letter_case_are_different_saves() {
        let folder =
            filbert_files::WorkFolder::new(&std::env::temp_dir(), "filbert-saves-").unwrap();
        let saves = Saves(folder.path().to_owned());
        let read = || ["Slot", "slot"].map(|name| saves.read(name).unwrap());
        saves.write("Slot", b"1").unwrap();
        assert_eq!(read(), [Some(b"1".into()), None]);
        saves.write("slot", b"2").unwrap();
        assert_eq!(read(), [Some(b"1".into()), Some(b"2".into())]);
        assert_eq!(
            filbert_files::paths::in_any_case(&saves.0.join("slot")),
            [saves.0.join("Slot")]
        );
        saves.delete("Slot").unwrap();
        assert_eq!(read(), [None, Some(b"2".into())]);
    }
}
