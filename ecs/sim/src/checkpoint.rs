//! The checkpoint file: a header with a checksum, and then a body that bincode encodes.
//!
//! | Bytes | Field |
//! |---|---|
//! | 16 | [`MAGIC`] |
//! | 4 | [`VERSION`] |
//! | 8 | The body's length |
//! | 8 | The body's XXH3 checksum |

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bincode::config::standard;
use bincode::serde::{borrow_decode_from_slice, encode_to_vec};
use filbert_ecs::{SerializationError, SerializedType, SerializedWorld};
use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::write_atomically;
use crate::record::CsvPosition;
use crate::{Error, Simulation};

const MAGIC: &[u8; 16] = b"filbert-checkpt\n";
/// Since version 2, the [`Body`] is followed by the [`CsvPosition`] of each added table. Since
/// version 3, the world may have the optional sections of [`SerializedWorld`].
const VERSION: u32 = 3;
const HEADER_BYTES: usize = 36;

const _: () =
    assert!(SerializedWorld::VERSION == 1, "a new world layout is a new checkpoint version");

/// Text and bytes are borrowed from the input, so a damaged length cannot cause a large allocation.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    settings: Vec<&'a str>,
    systems: Vec<&'a str>,
    csv: Option<CsvPosition>,
    /// Names and fingerprints.
    types: Vec<(&'a str, &'a str)>,
    #[serde(serialize_with = "as_bytes")]
    state: &'a [u8],
}

/// How much of each CSV file a run had written when it saved a checkpoint.
#[derive(Default)]
pub(crate) struct OutputPositions {
    pub csv: Option<CsvPosition>,
    pub tables: Vec<CsvPosition>,
}

fn as_bytes<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl Simulation {
    /// Writes the whole state to a file. A crash meanwhile leaves the old file as it was.
    ///
    /// The file holds the entities and their future ids, components in table and row order, change
    /// ticks, resources, waiting events, logs of removals, and each system's locals and last run.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path.as_ref(), OutputPositions::default())
    }

    /// Continues from a file that [`save`](Self::save) wrote. After an error nothing has changed.
    ///
    /// Set the simulation up first, with the same seed, parameters, types and systems. Its entities
    /// and resources are replaced, except for the transient resources.
    ///
    /// Types are matched by their stable names, so the order of registration does not matter.
    /// Systems are matched by name too, and those that share one by what else is known of them.
    ///
    /// # Errors
    /// - The file is truncated, altered, of an unknown version, or not a checkpoint.
    /// - A type is not registered, or its fields have changed. The message shows old and new.
    /// - The seed or the parameters differ, or a system is missing.
    /// - Nothing shows which of two systems of one name a saved `Local` belongs to.
    ///
    /// The structure is checked even when the checksum is right, and memory is allocated only as
    /// the data that fills it is read. Loading cannot tell whether the values suit your model.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.load_with(path.as_ref()).map(drop)
    }

    pub(crate) fn save_with(&self, path: &Path, positions: OutputPositions) -> Result<(), Error> {
        let serialized = self
            .world
            .image()
            .map_err(|error| Error::Serialization { path: path.into(), error })?;
        let body = Body {
            settings: self.settings.iter().map(String::as_str).collect(),
            systems: self.schedule.systems().map(|(_, name)| name).collect(),
            csv: positions.csv,
            types: serialized.types.iter().map(|one| (&*one.name, &*one.fingerprint)).collect(),
            state: &serialized.bytes,
        };
        write_atomically(path, |out| {
            let body = encode_to_vec((body, positions.tables), standard())
                .map_err(std::io::Error::other)?;
            out.write_all(MAGIC)?;
            out.write_all(&VERSION.to_le_bytes())?;
            out.write_all(&(body.len() as u64).to_le_bytes())?;
            out.write_all(&xxh3_64(&body).to_le_bytes())?;
            out.write_all(&body)
        })
    }

    pub(crate) fn load_with(&mut self, path: &Path) -> Result<OutputPositions, Error> {
        let (version, bytes) = read_body(path)?;
        let damaged = |error| Error::damaged(path, error);
        let (body, length): (Body<'_>, _) =
            borrow_decode_from_slice(&bytes, standard()).map_err(damaged)?;
        let tables = match version {
            1 => Vec::new(),
            _ => borrow_decode_from_slice(&bytes[length..], standard()).map_err(damaged)?.0,
        };

        // This also registers the types of systems' locals.
        let step = self.steps();
        self.schedule_captures();
        self.schedule.prepare(&mut self.world).map_err(|error| Error::Step { step, error })?;
        if body.settings != self.settings {
            let (saved, now) = (body.settings.join(", "), self.settings.join(", "));
            return Err(Error::mismatch(
                path,
                format!("it is of a run with {saved}; this one has {now}"),
            ));
        }
        // A renamed system would lose its locals, and a renamed set-up system would run again.
        let is_here = |saved: &str| self.schedule.systems().any(|(_, name)| name == saved);
        if let Some(system) = body.systems.iter().find(|saved| !is_here(saved)) {
            let cause = format!("it is of a run with the system `{system}`, which this one lacks");
            return Err(Error::mismatch(path, cause));
        }

        let types = body.types.iter().map(|&(name, fingerprint)| SerializedType {
            name: name.into(),
            fingerprint: fingerprint.into(),
        });
        let serialized = SerializedWorld { types: types.collect(), bytes: body.state.into() };
        match self.schedule.restore_image(&mut self.world, &serialized) {
            Ok(()) => Ok(OutputPositions { csv: body.csv, tables }),
            Err(SerializationError::Damaged(error)) => Err(Error::damaged(path, error)),
            Err(error) => Err(Error::Serialization { path: path.into(), error }),
        }
    }
}

/// Returns the file's version and its body.
///
/// It checks the header before it reads on, so a wrong file is refused at once whatever its size.
fn read_body(path: &Path) -> Result<(u32, Vec<u8>), Error> {
    let mut file = File::open(path).map_err(Error::io(path))?;
    let mut read = |limit: u64| {
        let mut bytes = Vec::new();
        (&mut file).take(limit).read_to_end(&mut bytes).map(|_| bytes).map_err(Error::io(path))
    };
    let truncated = |found: usize, expected| Error::Truncated {
        path: path.into(),
        found: found as u64,
        expected,
    };

    let header = read(HEADER_BYTES as u64)?;
    if header.iter().zip(MAGIC).any(|(found, expected)| found != expected) {
        return Err(Error::WrongKind { path: path.into(), expected: "checkpoint" });
    }
    if header.len() < HEADER_BYTES {
        return Err(truncated(header.len(), HEADER_BYTES as u64));
    }
    let number = |at: usize, size: usize| {
        header[at..at + size].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    let (version, length, checksum) = (number(16, 4) as u32, number(20, 8), number(28, 8));
    if !(1..=VERSION).contains(&version) {
        return Err(Error::Version { path: path.into(), found: version, supported: VERSION });
    }

    // Read one extra byte, to detect anything appended to the file.
    let body = read(length.saturating_add(1))?;
    if (body.len() as u64) < length {
        return Err(truncated(
            HEADER_BYTES + body.len(),
            length.saturating_add(HEADER_BYTES as u64),
        ));
    }
    if body.len() as u64 != length || xxh3_64(&body) != checksum {
        return Err(Error::damaged(path, "its checksum does not match"));
    }
    Ok((version, body))
}
