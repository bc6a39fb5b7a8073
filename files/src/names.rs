//! File names that work on every platform. Windows has the strictest rules, and a project that is
//! made elsewhere must keep them too, or it can't be checked out there.

use std::path::Path;

const FORBIDDEN: &str = r#"/\:*?"<>|"#;

/// Whether some platform forbids this character in a name.
pub fn is_forbidden(character: char) -> bool {
    character.is_ascii_control() || FORBIDDEN.contains(character)
}

/// Whether Windows takes a name for a device. It does so whatever the extension, as in `aux.scene`.
pub fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        Some(number) => number.parse().is_ok_and(|digit: char| "0123456789¹²³".contains(digit)),
        None => ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem),
    }
}

/// Says why a file or a folder can't have this name on every platform.
pub fn check(name: &str) -> Result<(), String> {
    let cause = if name.is_empty() {
        "it is empty".into()
    } else if let Some(character) = name.chars().find(|&it| is_forbidden(it)) {
        format!("Windows allows no {character:?} in one")
    } else if name.ends_with(['.', ' ']) {
        "Windows allows no dot or space at the end of one".into()
    } else if is_device(name) {
        "Windows keeps it for a device".into()
    } else {
        return Ok(());
    };
    Err(format!("{name:?} cannot be a file's name: {cause}"))
}

/// Like [`check`], for each part of a path that is about to be created. What exists already is
/// accepted, so that it can still be saved.
pub fn check_new(path: &Path) -> Result<(), String> {
    // On Windows a bad name may seem to exist, since it leads to a device or to another file.
    let is_new = |part: &&Path| cfg!(windows) || part.symlink_metadata().is_err();
    let mut names = path.ancestors().take_while(is_new).filter_map(Path::file_name);
    names.try_for_each(|name| check(&name.to_string_lossy()))
}

/// What two names have in common if a file system that ignores letter case takes them for one.
pub fn fold_case(name: &str) -> String {
    name.chars().flat_map(char::to_uppercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_windows_refuses_are_refused_everywhere() {
        for good in ["a.scene", "console.cs", "com10", "comb.png", "my aux", ".gitignore", "存档"]
        {
            assert_eq!(check(good), Ok(()));
        }
        let devices = ["CON", "nul", "Aux.scene", "aux .tar.gz", "com1.png", "LPT²", "conout$"];
        let others = ["", "a.", "a ", "..", "a:b", "a?", "a\\b", "a/b", "a\tb"];
        for bad in devices.iter().chain(&others) {
            assert!(check(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn every_new_part_of_a_path_is_checked() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(check_new(&folder.path().join("new/../a.scene")), Ok(()));
        assert_eq!(
            check_new(&folder.path().join("prn/a.scene")).unwrap_err(),
            "\"prn\" cannot be a file's name: Windows keeps it for a device"
        );
    }
}
