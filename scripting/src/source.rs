//! Finds and reads a project's C# files and .NET libraries.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use encoding_rs::{DecoderResult, UTF_8};
use filbert_files::{paths, retry_while_busy};

use crate::{ScriptError, messages::Library};

const MAX_SCRIPT_MIB: u64 = 16;
const MAX_LIBRARY_MIB: u64 = 256;
/// The signature at the start of .NET's metadata, in an assembly or a portable PDB.
const METADATA: &[u8] = b"BSJB";

/// One C# file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// Whether NULs in the text stand for invalid bytes. Those are allowed only in comments.
    pub(crate) has_invalid_bytes: bool,
}

impl Source {
    /// Makes a source from text. The path only names the file in messages.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        // Git may change a file's line endings, which would change any string that spans lines.
        Self {
            path: path.into(),
            text: text.into().replace("\r\n", "\n"),
            has_invalid_bytes: false,
        }
    }

    /// Reads a file: UTF-8, or the encoding that its byte-order mark names.
    pub fn read(path: &Path) -> Result<Self, ScriptError> {
        let bytes = read_at_most(path, "a script", MAX_SCRIPT_MIB);
        Ok(Self::decode(path, &bytes.map_err(ScriptError::io(path))?))
    }

    fn decode(path: impl Into<PathBuf>, mut bytes: &[u8]) -> Self {
        let (mut decoder, mut text) = (UTF_8.new_decoder(), String::new());
        let mut buffer = "\0".repeat(1 << 12);
        loop {
            let (result, read, written) =
                decoder.decode_to_str_without_replacement(bytes, &mut buffer, true);
            text += &buffer[..written];
            bytes = &bytes[read..];
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                // NUL is the marker rather than U+FFFD, which a string may legitimately contain.
                DecoderResult::Malformed(..) => text.push('\0'),
            }
        }
        // UTF-16 without a byte-order mark is valid UTF-8 full of NULs, and gets the same error.
        Self { has_invalid_bytes: text.contains('\0'), ..Self::new(path, text) }
    }
}

/// Reads a .NET library and its symbols. Returns `None` for a native library, and for scripts that
/// Hazel built, since their sources are beside them.
fn read_library(path: &Path, name: &Path) -> io::Result<Option<Library>> {
    let image = read_at_most(path, "a library", MAX_LIBRARY_MIB)?;
    let contains = |text: &[u8]| image.windows(text.len()).any(|window| window == text);
    if !contains(METADATA) || contains(b"Hazel-ScriptCore\0") {
        return Ok(None);
    }
    let symbols = read_at_most(&path.with_extension("pdb"), "", MAX_LIBRARY_MIB);
    let symbols = symbols.ok().filter(|symbols| symbols.starts_with(METADATA)).unwrap_or_default();
    let path = paths::with_slashes(name);
    Ok(Some(Library { path, image: image[..].into(), symbols: symbols[..].into() }))
}

/// A folder's scripts and libraries, sorted by their paths relative to it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Files {
    pub sources: Vec<Source>,
    pub libraries: Vec<Library>,
}

impl Files {
    pub fn read(root: &Path) -> Result<Self, ScriptError> {
        let mut files = Self::default();
        let unsearched = |folder: &Path, cause| {
            log::warn!("{}: not searched for scripts: {cause}", folder.display());
        };
        for name in list(root, unsearched)? {
            let path = root.join(&name);
            if has_extension(&name, "dll") {
                files.libraries.extend(read_library(&path, &name).map_err(ScriptError::io(path))?);
            } else {
                files.sources.push(Source { path: name, ..Source::read(&path)? });
            }
        }
        Ok(files)
    }
}

/// The paths of the scripts and libraries that
/// [`compile_folder`](crate::ScriptAssembly::compile_folder) would read, for example to watch them
/// for changes. It is empty if the folder can't be listed.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    list(folder, |_, _| ()).unwrap_or_default().iter().map(|name| folder.join(name)).collect()
}

fn list(root: &Path, unsearched: impl Fn(&Path, io::Error)) -> Result<Vec<PathBuf>, ScriptError> {
    let mut files = Vec::new();
    // Symbolic links may form a cycle, or reach the same file twice.
    let mut seen = HashSet::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(relative) = pending.pop() {
        let path = Path::new(".").join(root).join(&relative);
        let is_root = relative.as_os_str().is_empty();
        let shown = root.join(&relative);
        if !seen.insert(paths::real(&path)) {
            continue;
        }
        if !is_root && path.is_file() {
            files.push(relative);
            continue;
        }
        match children(&path) {
            Ok(names) => pending.extend(names.iter().rev().map(|name| relative.join(name))),
            Err(cause) if is_root => return Err(ScriptError::Io { path: shown, cause }),
            Err(cause) => unsearched(&shown, cause),
        }
    }
    Ok(files)
}

/// The names of a folder's scripts and libraries, and of the folders that may hold more, sorted.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        let is_script =
            (has_extension(&path, "cs") || has_extension(&path, "dll")) && path.is_file();
        let is_output = || name == "bin" || name == "obj" || path.join("CACHEDIR.TAG").exists();
        if !name.starts_with('.') && (is_script || (path.is_dir() && !is_output())) {
            names.push(PathBuf::from(entry.file_name()));
        }
    }
    names.sort();
    Ok(names)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn read_at_most(path: &Path, what: &str, mebibytes: u64) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > mebibytes << 20 {
        return Err(io::Error::other(format!("{what} may be {mebibytes} MiB at most")));
    }
    retry_while_busy(|| fs::read(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let files: [&[u8]; 4] = [
            b"//\xC3\xA9",
            b"\xEF\xBB\xBF//\xC3\xA9",
            b"\xFF\xFE/\0/\0\xE9\0",
            b"\xFE\xFF\0/\0/\0\xE9",
        ];
        for bytes in files {
            assert_eq!(Source::decode("a.cs", bytes), Source::new("a.cs", "//é"));
        }
    }

    #[test]
    fn build_output_hidden_files_and_links_already_followed_are_skipped() {
        let root = tempfile::tempdir().unwrap();
        for name in ["b.cs", "a b/É.CS", "obj/x.cs", "a b/Bin/x.cs", ".git/x.cs", "._b.cs", "c.txt"]
        {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        #[cfg(unix)]
        for (target, name) in [("..", "a b/up"), ("b.cs", "z.cs"), ("gone", "broken.cs")] {
            std::os::unix::fs::symlink(target, root.path().join(name)).unwrap();
        }
        let found = Files::read(root.path()).unwrap().sources;
        assert_eq!(found, [Source::new("a b/É.CS", ""), Source::new("b.cs", "")]);
    }
}
