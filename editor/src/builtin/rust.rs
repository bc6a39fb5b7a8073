//! What the `rust` template has besides its folder: a manifest, and the engine's source.
//!
//! The source goes into the project, since a path to a checkout or a URL would stop working when
//! that moved, and would let the engine drift from the command that edits the scenes.

use super::template::File;
use super::{files_under, text_of};

/// The folder for the engine's source. It is hidden, so that the samples and C# files in it aren't
/// taken for the project's own.
const ENGINE: &str = ".engine";

pub(super) fn files(project: &str) -> Vec<File> {
    let own = [
        ("Cargo.toml", manifest(project)),
        // The lock file makes Cargo use the versions that the engine was tested with.
        ("Cargo.lock", text_of("Cargo.lock").to_owned()),
        (".cargo/config.toml", ALIASES.to_owned()),
    ];
    let own = own.into_iter().map(|(path, text)| (path.to_owned(), text.into_bytes().into()));
    let engine = files_under("").map(|(path, bytes)| (format!("{ENGINE}/{path}"), bytes.into()));
    own.chain(engine).collect()
}

/// A crate whose one program, `game-player`, is the stock player.
pub(crate) fn player_crate() -> Vec<File> {
    let main = ("src/main.rs".to_owned(), text_of("editor/src/player.rs").as_bytes().into());
    files("player").into_iter().chain([main]).collect()
}

const ALIASES: &str = "[alias]\neditor = \"run --features editor --bin editor\"\n";

fn manifest(project: &str) -> String {
    let words = project.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
    // The prefix keeps it clear of Rust's keywords and of the engine's own crates.
    let name = format!("game-{}", words.join("-"));
    let name = name.trim_end_matches('-');
    let rust = env!("CARGO_PKG_RUST_VERSION");
    // Cargo reads profiles only from the root workspace, so copy the engine's. They are the last
    // sections of its manifest.
    let engine = text_of("Cargo.toml");
    let profiles = &engine[engine.find("[profile.").unwrap_or(engine.len())..];
    format!(
        r#"[package]
name = "{name}"
version = "0.1.0"
edition = "2024"
rust-version = "{rust}"
default-run = "{name}"

[features]
# Off by default, so that the game has no editor in it. `cargo editor` turns it on.
editor = ["dep:filbert-editor"]

[[bin]]
name = "editor"
path = "src/editor.rs"
required-features = ["editor"]

[dependencies]
filbert = {{ path = "{ENGINE}/runtime" }}
filbert-editor = {{ path = "{ENGINE}/editor", optional = true }}

[workspace]
exclude = ["{ENGINE}"]

{profiles}"#
    )
}
