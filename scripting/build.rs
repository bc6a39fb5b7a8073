//! Lists the C# sources for embedding, so that an installed engine needs no checkout.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=dotnet");
    let mut files = Vec::new();
    collect("dotnet", &mut files)?;
    files.sort();
    let entries: String = files
        .iter()
        .map(|path| {
            let name = &path["dotnet/".len()..];
            format!(
                "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"
            )
        })
        .collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("embedded.rs"), format!("&[\n{entries}]"))
}

fn collect(folder: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        if entry.path().is_dir() && name != "bin" && name != "obj" && !name.starts_with('.') {
            collect(&path, files)?;
        } else if name.ends_with(".cs") || name.ends_with(".runtimeconfig.json") {
            files.push(path);
        }
    }
    Ok(())
}
