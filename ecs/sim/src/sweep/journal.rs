//! The outcomes of a shard's runs, appended as each ends.
//!
//! A journal is [`MAGIC`], a version, and frames: a length, an XXH3 checksum, and a value in
//! bincode. The first frame describes the sweep, and each other holds a run. Reading stops at a
//! frame that a crash cut short, so those runs are done again.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bincode::config::standard;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Shard;
use crate::Error;

const MAGIC: &[u8; 16] = b"filbert-journal\n";
const VERSION: u32 = 1;
const EXTENSION: &str = "journal";

/// A run's cells, or why it failed.
pub(super) type Outcome = Result<Vec<String>, String>;

/// The outcomes, by each run's key.
pub(super) type Outcomes = HashMap<u64, Outcome>;

/// What all the journals in a folder must agree on.
pub(super) struct Description {
    pub text: String,
    pub result_cells: usize,
}

/// A run's key and outcome. The text is borrowed, so a damaged length cannot cause a large
/// allocation.
type Record<'a> = (u64, Result<Vec<&'a str>, &'a str>);

pub(super) struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Opens a shard's journal for appending, and keeps other processes from doing so.
    pub fn open(folder: &Path, shard: Shard, sweep: &Description) -> Result<Self, Error> {
        let path = folder.join(format!("shard-{}-of-{}.{EXTENSION}", shard.number, shard.count));
        let file = File::options().read(true).append(true).create(true).open(&path);
        let mut file = file.map_err(Error::io(&path))?;
        // Other errors mean a file system with no locks, which should not stop a sweep.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::mismatch(&path, format!("shard {shard} is running already")));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(Error::io(&path))?;
        let valid = parse(&path, &bytes, sweep, &mut Outcomes::new())?;
        // Truncate only a damaged journal. An intact one must keep its modification time, which
        // tells whether it is older than the program.
        if valid < bytes.len() {
            file.set_len(valid as u64).map_err(Error::io(&path))?;
        }

        let mut journal = Self { path, file };
        if valid == 0 {
            journal.write(&[MAGIC, &VERSION.to_le_bytes()[..]].concat(), &sweep.text)?;
        }
        Ok(journal)
    }

    pub fn append(&mut self, key: u64, outcome: &Outcome) -> Result<(), Error> {
        self.write(&[], (key, outcome))
    }

    fn write(&mut self, before: &[u8], value: impl Serialize) -> Result<(), Error> {
        let body = bincode::serde::encode_to_vec(value, standard()).map_err(io::Error::other);
        let written = body.and_then(|body| {
            let [length, checksum] = [body.len() as u64, xxh3_64(&body)].map(u64::to_le_bytes);
            self.file.write_all(&[before, &length, &checksum, &body].concat())
        });
        written.map_err(Error::io(&self.path))
    }
}

/// The outcomes in all the folder's journals, however the sweep was split. If a run has both a
/// success and a failure, the success is kept.
pub(super) fn read_all(folder: &Path, sweep: &Description) -> Result<Outcomes, Error> {
    let mut outcomes = Outcomes::new();
    for path in list(folder)? {
        parse(&path, &fs::read(&path).map_err(Error::io(&path))?, sweep, &mut outcomes)?;
    }
    Ok(outcomes)
}

/// Whether this program was built after a journal in the folder was begun.
pub(super) fn any_is_older_than_program(folder: &Path) -> Result<bool, Error> {
    let built = std::env::current_exe().and_then(fs::metadata).and_then(|it| it.modified());
    let is_older = |journal: fs::Metadata| {
        let mut times = [journal.created(), journal.modified()].into_iter().flatten();
        built.as_ref().is_ok_and(|built| times.any(|time| time < *built))
    };
    Ok(list(folder)?.iter().flat_map(fs::metadata).any(is_older))
}

fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut paths: Vec<_> = entries.map_err(Error::io(folder))?.iter().map(|e| e.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    paths.sort();
    Ok(paths)
}

/// Adds a journal's runs to `outcomes`, and returns the length of its undamaged part.
fn parse(
    path: &Path,
    bytes: &[u8],
    sweep: &Description,
    outcomes: &mut Outcomes,
) -> Result<usize, Error> {
    if bytes.iter().zip(MAGIC).any(|(found, expected)| found != expected) {
        return Err(Error::WrongKind { path: path.into(), expected: "sweep journal" });
    }
    let after_magic = bytes.get(MAGIC.len()..).unwrap_or_default();
    let Some((version, mut rest)) = after_magic.split_first_chunk() else { return Ok(0) };
    let found = u32::from_le_bytes(*version);
    if found != VERSION {
        return Err(Error::Version { path: path.into(), found, supported: VERSION });
    }
    let Some(saved) = take_frame::<&str>(&mut rest) else { return Ok(0) };
    if saved != sweep.text {
        let cause = format!("it is of a sweep with {saved}; this one has {}", sweep.text);
        return Err(Error::mismatch(path, cause));
    }
    while let Some((key, outcome)) = take_frame::<Record<'_>>(&mut rest) {
        if outcome.as_ref().is_ok_and(|cells| cells.len() != sweep.result_cells) {
            return Err(Error::damaged(path, "a run has the wrong number of results"));
        }
        if !matches!(outcomes.get(&key), Some(Ok(_))) {
            let owned = outcome.map(|cells| cells.into_iter().map(String::from).collect());
            outcomes.insert(key, owned.map_err(String::from));
        }
    }
    Ok(bytes.len() - rest.len())
}

fn take_frame<'a, T: Deserialize<'a>>(input: &mut &'a [u8]) -> Option<T> {
    let (length, rest) = input.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    let valid = (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(body)?;
    let (value, _) = bincode::serde::borrow_decode_from_slice(valid, standard()).ok()?;
    *input = rest;
    Some(value)
}
