//! The importers, and the scenes and assets that come from them.

mod corpus;
mod encodings;
mod gltf;
mod hazel;
mod maps;
mod media;
mod models;
mod mutations;
mod packs;
mod registry;
mod sheets;
#[allow(dead_code, reason = "the tests of the assets crate use the rest")]
#[path = "../../../tests/assets/support.rs"]
mod support;
mod tiles;

use std::path::Path;

use filbert_import::{Import, ImportSettings, import};

use crate::support::Folder;

fn load(path: impl AsRef<Path>) -> Import {
    import(path, &ImportSettings::default()).unwrap()
}

/// The asset within an import, which must be of this kind.
macro_rules! asset {
    ($kind:ident, $import:expr) => {
        match $import.asset.clone() {
            filbert_import::Imported::$kind(asset) => asset,
            other => panic!("{other:?} is not a {}", stringify!($kind)),
        }
    };
}
use asset;

fn causes(import: &Import) -> Vec<&str> {
    import.warnings.iter().map(|warning| warning.cause()).collect()
}

/// Checks that a file is refused with a message that names it, its line and this cause.
#[track_caller]
fn refused(name: &str, contents: impl AsRef<[u8]>, line: Option<u32>, cause: &str) {
    let folder = Folder::new();
    let path = folder.write(name, contents);
    let error = import(&path, &ImportSettings::default()).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some(path.as_path()), line), "{error}");
    assert!(error.cause().contains(cause), "{error}");
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], slack: f32) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= slack);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn base64(bytes: &[u8]) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes)
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Saves a clear image.
fn blank_png(folder: &Folder, name: &str, [width, height]: [u32; 2]) {
    let pixels = vec![0; (width * height * 4) as usize];
    filbert_assets::Image { width, height, pixels }.save_png(folder.path(name)).unwrap();
}
