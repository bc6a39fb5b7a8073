//! Small operations on paths.

use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

use crate::names;

/// The one spelling of a path that exists: absolute, with its links resolved, and with names as the
/// disk has them. Use it in place of [`fs::canonicalize`], whose results on Windows start with
/// `\\?\`.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).map(|path| plain(&path))
}

/// A path without Windows' `\\?\`, unless one of its names can be reached in no other way.
///
/// A long path loses the prefix too, or it would not start with the path of its own project. Rust
/// and .NET put it back when they need it.
pub fn plain(path: &Path) -> PathBuf {
    let mut parts = path.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return path.to_owned() };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => PathBuf::from(format!(r"{}:\", char::from(drive))),
        Prefix::VerbatimUNC(server, share) => {
            format!(r"\\{}\{}\", server.display(), share.display()).into()
        }
        _ => return path.to_owned(),
    };
    let rest = parts.filter(|part| *part != Component::RootDir);
    let is_plain = |part: Component<'_>| names::check(&part.as_os_str().to_string_lossy()).is_ok();
    if rest.clone().all(is_plain) { start.components().chain(rest).collect() } else { path.into() }
}

/// The reverse of [`plain`], for handing a path to a function of Windows that may refuse one of
/// over 260 characters. Any shorter path, and any on another platform, stays as it is.
pub fn verbatim_if_long(path: &Path) -> PathBuf {
    const MAX_PATH: usize = 260;
    let whole = std::path::absolute(path).unwrap_or_default();
    let text = whole.to_string_lossy();
    match whole.components().next().filter(|_| text.len() >= MAX_PATH) {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::Disk(_) => format!(r"\\?\{text}").into(),
            Prefix::UNC(..) => format!(r"\\?\UNC{}", &text[1..]).into(),
            _ => whole,
        },
        _ => path.to_owned(),
    }
}

/// A path made [`canonical`] as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = plain(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let existing = path
        .ancestors()
        .find_map(|ancestor| Some((canonical(ancestor).ok()?, path.strip_prefix(ancestor).ok()?)));
    existing.map_or_else(|| path.clone(), |(folder, rest)| join(&folder, rest))
}

/// Like [`real`], but a file that is itself a link stays in the folder where it was named.
pub fn in_real_folder(path: &Path) -> PathBuf {
    path.file_name().map_or_else(|| real(path), |name| real(folder_of(path)).join(name))
}

/// The folder that holds a path, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A path's last part, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The entries of a path's folder that have its name in any letter case.
pub fn in_any_case(path: &Path) -> Vec<PathBuf> {
    let wanted = names::fold_case(&name_of(path));
    let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name());
    let matching = names.filter(|name| names::fold_case(&name.to_string_lossy()) == wanted);
    matching.map(|name| path.with_file_name(name)).collect()
}

/// A path as text with `/` between its parts, which is how files hold it on every platform.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path's extension in lower case, without its dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Joins two paths, working out `.` and `..` without asking the disk.
pub fn join(base: &Path, path: &Path) -> PathBuf {
    let mut joined = base.to_owned();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            part => joined.push(part),
        }
    }
    joined
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn the_verbatim_prefix_is_dropped_unless_a_name_needs_it() {
        for (path, expected) in [
            (r"\\?\c:\game\a.png", r"C:\game\a.png"),
            (r"\\?\C:\", r"C:\"),
            (r"\\?\UNC\server\share\game", r"\\server\share\game"),
            (r"\\?\C:\game\aux.png", r"\\?\C:\game\aux.png"),
            (r"game\a.png", r"game\a.png"),
        ] {
            assert_eq!(plain(path.as_ref()).as_os_str(), expected);
        }
    }

    #[test]
    fn a_long_path_starts_with_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let long = real(folder.path()).join("a".repeat(200)).join("b".repeat(200));
        fs::create_dir_all(&long).unwrap();
        assert_eq!(real(&long).as_os_str(), long.as_os_str());
        assert!(!long.to_string_lossy().contains('?'));
        assert_eq!(verbatim_if_long(&long), Path::new(&format!(r"\\?\{}", long.display())));
    }
}
