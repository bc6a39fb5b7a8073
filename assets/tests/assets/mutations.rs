//! Damaged files give an error or a scene that saves and loads again, and never a panic.

use filbert_assets::{Scene, open};

use crate::support::{Folder, Random, world_of};

const PIECES: [&str; 20] = [
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ":",
    "\"",
    "\\",
    "\n",
    "\r",
    "//",
    "/*",
    "-",
    "é",
    "\0",
    "entity 2 {}",
    "1e999",
    " none ",
];

fn mutate(text: &str, random: &mut Random) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..=random.below(2) {
        let start = random.below(bytes.len());
        let end = (start + random.below(12)).min(bytes.len());
        match random.below(4) {
            0 => bytes[start] = random.bits() as u8 & 0x7f,
            1 => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            _ => drop(bytes.splice(start..start, PIECES[random.below(PIECES.len())].bytes())),
        }
    }
    bytes
}

/// Set `FILBERT_MUTATIONS` for a longer run.
fn survives(name: &str, text: &str) {
    let rounds = std::env::var("FILBERT_MUTATIONS").map_or(400, |rounds| rounds.parse().unwrap());
    let (folder, mut random, mut loaded) = (Folder::new(), Random(2), 0);
    let project = folder.project("");
    let through_a_world = |scene: &Scene| {
        let mut world = world_of(&project);
        scene.spawn(&mut world).map(|_| Scene::capture(&world).to_text())
    };
    for _ in 0..rounds {
        let path = folder.write(name, mutate(text, &mut random));
        match open(&path).and_then(|opened| through_a_world(&opened.scene)) {
            Ok(saved) => {
                let again = Scene::from_text(&saved).and_then(|scene| through_a_world(&scene));
                assert_eq!(again.as_ref(), Ok(&saved));
                loaded += 1;
            }
            Err(error) => assert_eq!(error.file(), Some(path.as_path()), "{error}"),
        }
    }
    assert!(loaded > rounds / 20 && loaded < rounds, "{loaded} of {rounds} loaded");
}

#[test]
fn filbert_scenes() {
    survives("a.scene", crate::text::VERSION_1);
}

#[test]
fn instances_of_prefabs() {
    survives("a.scene", include_str!("fixtures/version-2.scene"));
}

#[test]
fn hazel_scenes() {
    survives("a.hazel", include_str!("../../import/tests/import/fixtures/level.hazel"));
}
