//! Compiled scripts as files, for a game that ships without the compiler.
//!
//! `scripts.bin` is a magic number, a version, a checksum of the rest, and an encoded
//! [`CompiledScripts`]. The version is the hash of the engine's C#, since the scripts are compiled
//! against it.

use std::{fs, io, io::Write, path::Path};

use filbert_files::{Durability, replace_file};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    ScriptError,
    messages::{self, CompiledScripts},
    toolchain::{self, Toolchain},
};

const FILE: &str = "scripts.bin";
const MAGIC: &[u8; 8] = b"FILBERTS";

/// Writes the scripts and the engine's own assemblies into `folder`. `host` is the folder to copy
/// those assemblies from, if it isn't the toolchain's cache.
pub(crate) fn save(
    folder: &Path,
    host: Option<&Path>,
    scripts: &CompiledScripts,
) -> Result<(), ScriptError> {
    let host = host.map_or_else(|| Toolchain::get().map(|sdk| sdk.folder.as_path()), Ok)?;
    fs::create_dir_all(folder).map_err(ScriptError::io(folder))?;
    for name in toolchain::HOST_FILES {
        let bytes = fs::read(host.join(name)).map_err(ScriptError::io(host.join(name)))?;
        write_atomically(folder, name, &bytes)?;
    }
    let body = messages::encode(scripts);
    let header = messages::encode(&[toolchain::api_version(), xxh3_64(&body)]);
    write_atomically(folder, FILE, &[&MAGIC[..], &header, &body].concat())
}

pub(crate) fn load(folder: &Path) -> Result<CompiledScripts, ScriptError> {
    let path = folder.join(FILE);
    let bytes = fs::read(&path).map_err(ScriptError::io(&path))?;
    let refuse = |cause: &str| Err(ScriptError::io(&path)(io::Error::other(cause)));
    let Some((header, body)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk::<16>)
    else {
        return refuse("it does not hold compiled scripts");
    };
    let [version, checksum]: [u64; 2] = messages::decode(header).expect("it has 16 bytes");
    if version != toolchain::api_version() {
        return refuse("it was compiled by another version of the engine");
    } else if checksum != xxh3_64(body) {
        return refuse("it is damaged");
    }
    messages::decode(body).or_else(|_| refuse("it is damaged"))
}

pub(crate) fn write_atomically(folder: &Path, name: &str, bytes: &[u8]) -> Result<(), ScriptError> {
    let path = folder.join(name);
    let written = replace_file(&path, Durability::EitherFile, |file| file.write_all(bytes));
    written.map_err(ScriptError::io(&path))
}
