//! Damaged files give an error that names them, or an asset that holds together; never a panic.

use filbert_import::{Facts, ImportSettings, Imported, Model, import};

use super::{blank_png, gltf, media, models, sheets, tiles};
use crate::support::{Folder, Random, samples};

const NUMBERS: [&str; 10] =
    ["0", "1", "-1", "3", "65536", "4294967295", "18446744073709551615", "1e39", "1e30", "nan"];

fn mutate(original: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=random.below(2) {
        let start = random.below(bytes.len());
        let end = (start + random.below(12)).min(bytes.len() - 1);
        match random.below(7) {
            0 | 1 => bytes[start] = random.bits() as u8,
            2 => bytes[start..end].fill([0, 0x7f, 0xff][random.below(3)]),
            3 => drop(bytes.drain(start..end)),
            4 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            // A number changed for another gets past the syntax, to the checks behind it.
            _ => {
                let start =
                    (start..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(0);
                let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                bytes.splice(start..start + digits, NUMBERS[random.below(NUMBERS.len())].bytes());
            }
        }
    }
    if bytes.starts_with(b"OggS") {
        repair_checksums(&mut bytes);
    }
    bytes
}

/// Lets damage reach the Vorbis decoder.
fn repair_checksums(mut bytes: &mut [u8]) {
    while let Some(lengths) =
        bytes.get(26).and_then(|&count| bytes.get(27..27 + usize::from(count)))
    {
        let length = 27 + lengths.iter().map(|&length| 1 + usize::from(length)).sum::<usize>();
        let Some((page, rest)) = bytes.split_at_mut_checked(length) else { return };
        page[22..26].fill(0);
        let shift = |sum: u32, _| (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7);
        let sum =
            page.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ (u32::from(byte) << 24), shift));
        page[22..26].copy_from_slice(&sum.to_le_bytes());
        bytes = rest;
    }
}

fn check_model(model: &Model) {
    for part in model.meshes.iter().flat_map(|mesh| &mesh.parts) {
        let count = part.positions.len();
        assert!(part.indices.iter().all(|&index| (index as usize) < count));
        assert!(part.material.is_none_or(|index| (index as usize) < model.materials.len()));
        let lengths = [part.normals.len(), part.tangents.len(), part.uvs.len(), part.colors.len()];
        assert!(lengths.iter().all(|&length| length == 0 || length == count));
        assert!(part.triangles() == 0 || part.normals.len() == count);
    }
}

/// Damages the file `name` and imports `opened`. Set `FILBERT_MUTATIONS` for a longer run.
fn survives(name: &str, original: impl AsRef<[u8]>, opened: &str) {
    let rounds = std::env::var("FILBERT_MUTATIONS").map_or(150, |rounds| rounds.parse().unwrap());
    let (folder, mut random, mut loaded) = (Folder::new(), Random(5), 0);
    folder.project("");
    folder.write("a.obj", models::OBJ);
    blank_png(&folder, "tiles.png", [6, 6]);
    for round in 0..rounds {
        folder.write(name, mutate(original.as_ref(), &mut random));
        match import(folder.path(opened), &ImportSettings::default()) {
            Ok(import) => {
                if let Imported::Model(model) = &import.asset {
                    check_model(model);
                }
                assert!(Facts::of(&import.asset).to_string().starts_with("kind: "));
                loaded += 1;
            }
            Err(error) => {
                assert!(error.file().is_some(), "{error}");
                // The importer catches panics, but only those of the sound decoder are not ours to fix.
                let panicked = error.cause().contains("stopped its parser");
                assert!(!panicked || name.ends_with(".ogg"), "round {round}: {error}");
            }
        }
    }
    assert!(loaded > 0 && loaded < rounds, "{name}: {loaded} of {rounds} loaded");
}

fn alone(name: &str, original: impl AsRef<[u8]>) {
    survives(name, original, name);
}

#[test]
fn gltf() {
    alone("a.gltf", gltf::embedded());
    alone("a.glb", gltf::glb());
}

#[test]
fn other_models() {
    alone("a.obj", models::OBJ);
    survives("my things.mtl", models::MTL, "a.obj");
    alone("a.fbx", models::WALL);
    alone("a.mesh", models::mesh(true, true));
    alone("a.mat", models::MAT);
}

#[test]
fn maps_and_sheets() {
    alone("a.tmx", tiles::TMX);
    alone("a.tmj", tiles::TMJ);
    for how in ["zlib", "zstd"] {
        alone("a.tmx", tiles::map(64, &tiles::packed_layer(how, &[1, 0, 0, 0].repeat(64))));
    }
    alone("a.csv", "Level 1\n1,0,2\n0,,3\n4,5,6\n7,8,9\n10,11,12\n");
    alone("a.json", sheets::SHEET);
}

#[test]
fn sounds_and_fonts() {
    alone("a.wav", media::wav(1, 16, &[1; 40]));
    alone("a.ttf", notosans::REGULAR_TTF);
}

#[test]
#[ignore = "needs the corpus"]
fn real_binary_files() {
    for sample in ["fbx", "audio"].into_iter().flat_map(samples) {
        let name = sample.path.file_name().unwrap().to_str().unwrap();
        if ["maya_cube_7500_binary.fbx", "land.ogg"].contains(&name) {
            alone(name, std::fs::read(&sample.path).unwrap());
        }
    }
}
