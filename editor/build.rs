//! Bundles the samples, the templates and the engine's source, so that an installed command needs
//! no checkout. `src/builtin/mod.rs` reads the bundle. It also links C++'s library into a MinGW build.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use xxhash_rust::xxh3::Xxh3;

const ROOT: &str = "..";
/// What building needs from outside the crates. `filbert-sim` includes its page of the manual.
const LOOSE_FILES: [&str; 4] =
    ["Cargo.lock", "Cargo.toml", "docs/simulations.md", "scripts/notices"];
/// A new file in these folders changes no other file, so Cargo must watch the whole folder.
const DATA: [&str; 3] = ["samples", "editor/templates", "scripting/dotnet"];
/// Build output, and what a game doesn't need to build the engine.
const LEFT_OUT: [&str; 5] = ["__pycache__", "bin", "obj", "target", "tests"];

fn main() -> io::Result<()> {
    let mut files = Vec::from(LOOSE_FILES.map(String::from));
    for name in names_in("")? {
        let is_crate = Path::new(ROOT).join(&name).join("Cargo.toml").exists();
        if name == "samples" || (is_crate && name != "benches" && name != "examples") {
            collect(&name, &mut files)?;
        }
    }
    for path in files.iter().map(String::as_str).chain(DATA) {
        println!("cargo::rerun-if-changed={ROOT}/{path}");
    }

    let (mut bundle, mut engine_hash) = (Vec::new(), Xxh3::new());
    for path in &files {
        for part in [path.as_bytes(), &fs::read(Path::new(ROOT).join(path))?] {
            bundle.extend((part.len() as u64).to_le_bytes());
            bundle.extend(part);
            if !path.starts_with("editor/") && !path.starts_with("samples/") {
                engine_hash.update(part);
            }
        }
    }
    // A player carries this, so that one built from other sources is never exported.
    println!("cargo::rustc-env=FILBERT_SOURCE_HASH={:016x}", engine_hash.digest());
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-windows-gnu")) {
        link_cpp_library_statically(Path::new(&out))?;
    }
    fs::write(Path::new(&out).join("bundle"), bundle)
}

/// imgui needs libstdc++, whose DLL only machines with MinGW have. The linker takes the first folder
/// that has the library in either form, so it is given one that holds only the static form.
fn link_cpp_library_statically(out: &Path) -> io::Result<()> {
    const LIBRARY: &str = "libstdc++.a";
    let usual = if cfg!(windows) { "gcc" } else { "x86_64-w64-mingw32-gcc" };
    let linker = env::var_os("RUSTC_LINKER").unwrap_or(usual.into());
    let found = Command::new(linker).arg(format!("-print-file-name={LIBRARY}")).output()?;
    fs::copy(String::from_utf8_lossy(&found.stdout).trim(), out.join(LIBRARY))?;
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}

fn collect(folder: &str, files: &mut Vec<String>) -> io::Result<()> {
    for name in names_in(folder)? {
        let path = format!("{folder}/{name}");
        if Path::new(ROOT).join(&path).is_dir() {
            collect(&path, files)?;
        } else {
            files.push(path);
        }
    }
    Ok(())
}

fn names_in(folder: &str) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join(folder))? {
        names.extend(entry?.file_name().into_string());
    }
    names.retain(|name| !name.starts_with('.') && !LEFT_OUT.contains(&name.as_str()));
    names.sort();
    Ok(names)
}
