//! Finds and reads a project's C# files and .NET libraries.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::ScriptError;

const LARGEST_SCRIPT_MIB: u64 = 16;
const LARGEST_LIBRARY_MIB: u64 = 256;
/// What .NET's metadata starts with, in an assembly or a portable PDB.
const METADATA: &[u8] = b"BSJB";

/// One C# file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl Source {
    /// The path only names the file in messages.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }
}

/// A compiled .NET assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Library {
    /// What names it in messages.
    pub path: String,
    pub image: Arc<[u8]>,
    /// A portable PDB, or nothing.
    pub symbols: Arc<[u8]>,
}

impl Library {
    pub fn new(path: impl Into<String>, image: &[u8], symbols: &[u8]) -> Self {
        Self { path: path.into(), image: image.into(), symbols: symbols.into() }
    }

    /// None for a native library, and for Hazel's own builds, whose sources lie beside them.
    fn read(path: &Path, name: &Path) -> io::Result<Option<Self>> {
        let image = read_at_most(path, "a library", LARGEST_LIBRARY_MIB)?;
        let holds = |text: &[u8]| image.windows(text.len()).any(|window| window == text);
        if !holds(METADATA) || holds(b"Hazel-ScriptCore\0") {
            return Ok(None);
        }
        let symbols = read_at_most(&path.with_extension("pdb"), "", LARGEST_LIBRARY_MIB);
        let symbols = symbols.ok().filter(|symbols| symbols.starts_with(METADATA));
        Ok(Some(Self::new(name.to_string_lossy(), &image, &symbols.unwrap_or_default())))
    }
}

/// What a folder gives the compiler, in order of path, with paths relative to it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Files {
    pub sources: Vec<Source>,
    pub libraries: Vec<Library>,
    /// The sources that aren't Unicode.
    pub guessed: Vec<PathBuf>,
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
                files.libraries.extend(Library::read(&path, &name).map_err(ScriptError::io(path))?);
            } else {
                let bytes = read_at_most(&path, "a script", LARGEST_SCRIPT_MIB);
                let (text, is_guess) = decode(&bytes.map_err(ScriptError::io(&path))?);
                files.guessed.extend(is_guess.then_some(path));
                files.sources.push(Source::new(name, text));
            }
        }
        Ok(files)
    }
}

/// The scripts and libraries that compiling a folder would read, or none if it can't be listed.
#[doc(hidden)]
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    list(folder, |_, _| ()).unwrap_or_default().iter().map(|name| folder.join(name)).collect()
}

fn list(root: &Path, unsearched: impl Fn(&Path, io::Error)) -> Result<Vec<PathBuf>, ScriptError> {
    let mut files = Vec::new();
    // Links may lead in a circle, or to one file twice.
    let mut seen = HashSet::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(relative) = pending.pop() {
        let path = Path::new(".").join(root).join(&relative);
        let is_root = relative.as_os_str().is_empty();
        let shown = root.join(&relative);
        if !seen.insert(fs::canonicalize(&path).map_err(ScriptError::io(&shown))?) {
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
    fs::read(path)
}

/// Reads UTF-8 or UTF-16. Other bytes are taken for Windows-1252, as old editors saved, and the
/// flag says whether there were any.
fn decode(bytes: &[u8]) -> (String, bool) {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] | rest @ [1..=0x7F, 0, ..] => {
            (utf16(rest, u16::from_le_bytes), false)
        }
        [0xFE, 0xFF, rest @ ..] | rest @ [0, 1..=0x7F, ..] => {
            (utf16(rest, u16::from_be_bytes), false)
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            let (mut text, mut is_guess) = (String::new(), false);
            for chunk in rest.utf8_chunks() {
                text += chunk.valid();
                text.extend(chunk.invalid().iter().map(|&byte| windows_1252(byte)));
                is_guess |= !chunk.invalid().is_empty();
            }
            (text, is_guess)
        }
    }
}

/// Latin-1 won't do: its 0x85, which is an ellipsis here, would end a line of C#.
fn windows_1252(byte: u8) -> char {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";
    FROM_0X80.chars().nth(byte.wrapping_sub(0x80).into()).unwrap_or(byte.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let files: [&[u8]; 6] = [
            b"//\xC3\xA9",
            b"\xEF\xBB\xBF//\xC3\xA9",
            b"\xFF\xFE/\0/\0\xE9\0",
            b"\xFE\xFF\0/\0/\0\xE9",
            b"/\0/\0\xE9\0",
            b"\0/\0/\0\xE9",
        ];
        for bytes in files {
            assert_eq!(decode(bytes), ("//é".into(), false));
        }
        assert_eq!(decode(b"\x80 caf\xE9\x85 \x9F \xC3\xA9"), ("€ café… Ÿ é".into(), true));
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
