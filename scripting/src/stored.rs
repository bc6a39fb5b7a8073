//! Compiled scripts as files, for a game that ships without the compiler.
//!
//! `scripts.bin` is a magic word, the format's version, a checksum of the rest, the libraries, and
//! the compiler's reply. The version is the hash of the C# half, with which both are laid out.

use std::{fs, io, io::Write, path::Path};

use filbert_files::{Durability, replace_file};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    ScriptError,
    compile::Output,
    host::wire::{Reader, Writer},
    source::Library,
    toolchain::{self, Toolchain},
};

const FILE: &str = "scripts.bin";
const MAGIC: &[u8; 8] = b"FILBERTS";

/// `host` is where the engine's own files are, if not in the toolchain's cache.
pub(crate) fn save(
    folder: &Path,
    host: Option<&Path>,
    libraries: &[Library],
    product: &[u8],
) -> Result<(), ScriptError> {
    let host = host.map_or_else(|| Toolchain::get().map(|sdk| sdk.folder.as_path()), Ok)?;
    fs::create_dir_all(folder).map_err(ScriptError::io(folder))?;
    for name in toolchain::HOST_FILES {
        let bytes = fs::read(host.join(name)).map_err(ScriptError::io(host.join(name)))?;
        write_whole(folder, name, &bytes)?;
    }
    let mut body = Writer::default();
    body.list(libraries, |body, library| {
        body.text(&library.path);
        body.bytes(&library.image);
        body.bytes(&library.symbols);
    });
    body.bytes(product);
    let [version, checksum] = [toolchain::api_version(), xxh3_64(&body.0)].map(u64::to_le_bytes);
    write_whole(folder, FILE, &[&MAGIC[..], &version, &checksum, &body.0].concat())
}

pub(crate) fn load(folder: &Path) -> Result<Output, ScriptError> {
    let path = folder.join(FILE);
    let bytes = fs::read(&path).map_err(ScriptError::io(&path))?;
    let refuse = |cause: &str| Err(ScriptError::io(&path)(io::Error::other(cause)));
    let Some((header, body)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk::<16>)
    else {
        return refuse("it does not hold compiled scripts");
    };
    let mut header = Reader(header);
    if header.read::<u64>() != toolchain::api_version() {
        return refuse("it was compiled by another version of the engine");
    } else if header.read::<u64>() != xxh3_64(body) {
        return refuse("it is damaged");
    }
    let mut body = Reader(body);
    let libraries = body.list(|body| Library::new(body.text(), body.bytes(), body.bytes()));
    Ok(Output { warnings: Vec::new(), libraries, product: body.bytes().to_vec() })
}

pub(crate) fn write_whole(folder: &Path, name: &str, bytes: &[u8]) -> Result<(), ScriptError> {
    let path = folder.join(name);
    let written = replace_file(&path, Durability::EitherFile, |file| file.write_all(bytes));
    written.map_err(ScriptError::io(&path))
}
