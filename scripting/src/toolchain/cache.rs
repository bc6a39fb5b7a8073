//! Caches the compiler's recent replies, since Roslyn takes seconds to warm up.
//!
//! The cache is inside the folder of the compiler that wrote it. That folder is named after the
//! hash of the compiler's sources, so entries never outlive their format.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Toolchain;

const MAX_ENTRIES: usize = 100;

impl Toolchain {
    /// Returns the cached reply to this request, or calls `compile` and caches its reply.
    pub fn compile_cached<E>(
        &self,
        request: &[u8],
        compile: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        cached(&self.folder.join("compiled"), request, compile)
    }
}

fn cached<E>(
    folder: &Path,
    request: &[u8],
    compile: impl FnOnce() -> Result<Vec<u8>, E>,
) -> Result<Vec<u8>, E> {
    let path = folder.join(format!("{:032x}", xxh3_128(request)));
    if let Ok(entry) = fs::read(&path)
        && let Some((checksum, reply)) = entry.split_first_chunk()
        && *checksum == xxh3_64(reply).to_le_bytes()
    {
        return Ok(reply.to_vec());
    }
    let reply = compile()?;
    if let Err(error) = store(folder, &path, &reply) {
        log::debug!("{}: compiled scripts were not cached: {error}", path.display());
    }
    Ok(reply)
}

fn store(folder: &Path, path: &Path, reply: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut entries: Vec<(_, PathBuf)> = fs::read_dir(folder)?
        .flatten()
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    entries.sort();
    for (_, oldest) in entries.iter().rev().skip(MAX_ENTRIES - 1) {
        // Another process may have removed it first.
        let _ = fs::remove_file(oldest);
    }
    // Write in place, so that no temporary file is ever left. The checksum rejects a partial entry.
    let entry = [&xxh3_64(reply).to_le_bytes(), reply].concat();
    fs::write(path, entry).inspect_err(|_| _ = fs::remove_file(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_are_reused_unless_damaged_and_old_ones_are_dropped() {
        let temp = tempfile::tempdir().unwrap();
        let ask = |request: u8, reply| cached::<()>(temp.path(), &[request], || Ok(vec![reply]));
        assert_eq!([ask(0, 1), ask(0, 2)], [Ok(vec![1]), Ok(vec![1])]);

        let entry = fs::read_dir(temp.path()).unwrap().next().unwrap().unwrap().path();
        fs::write(entry, "not what was stored").unwrap();
        assert_eq!(ask(0, 3), Ok(vec![3]));

        (1..150).for_each(|request| assert_eq!(ask(request, 4), Ok(vec![4])));
        assert_eq!(fs::read_dir(temp.path()).unwrap().count(), MAX_ENTRIES);
    }
}
