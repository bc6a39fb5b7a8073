//! `filbert run`, as a user's script would call it, and the `filbert` crate under it.

mod app;
mod bullet_storm;
mod controls;
mod crash_reports;
#[cfg(target_os = "linux")]
mod cross_export;
mod cycles;
mod data_files;
mod determinism;
mod effects;
mod export;
mod failures;
mod hazel;
mod identity;
#[cfg(unix)]
mod interrupts;
mod models;
mod physics;
mod platformer;
mod profile;
mod projects;
mod reloading;
#[cfg(unix)]
mod reruns;
mod sample;
mod scripts;
mod sound;
mod trimming;
mod ui;
mod window;
#[cfg(target_os = "linux")]
pub mod wine;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use filbert::glam::Vec3;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::{filbert, write};

/// A folder that commands run in.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("filbert é ").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        write(&self.path(name), contents);
    }

    /// A desk that holds a copy of one of the repository's samples.
    fn with_sample(name: &str) -> Self {
        let (desk, sample) = (Self::new(), crate::support::repository().join("samples").join(name));
        for file in files_under(&sample) {
            let copy = desk.0.path().join(file.strip_prefix(&sample).unwrap());
            write(&copy, fs::read(&file).unwrap());
        }
        desk
    }

    /// A desk with a project, `p`, whose one entity has a script that runs `code` when it is created.
    fn with_script(settings: &str, code: &str) -> Self {
        let desk = Self::new();
        let project =
            "filbert project 1\nname: \"Nut é\"\nversion: \"1.2.3\"\nstart_scene: \"a.scene\"";
        desk.write("p/project.filbert", format!("{project}\n{settings}"));
        let script = "Scripts: { slots: [{ class: \"S\" }] }\n    Sprite:";
        desk.write("p/a.scene", SQUARE.replace("Sprite:", script));
        let usings = "using System; using System.Linq; using Filbert;";
        desk.write(
            "p/S.cs",
            format!("{usings} class S : Entity {{ void OnCreate() {{\n{code}\n}} }}"),
        );
        desk
    }

    /// `filbert run` with these words after it.
    pub fn run(&self, words: &str) -> Command {
        let mut command = filbert();
        command.current_dir(self.0.path()).arg("run").args(words.split_whitespace());
        command
    }

    pub fn json(&self, name: &str) -> Json {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    fn picture(&self, name: &str) -> image::RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }
}

/// What a command printed.
pub struct Printed {
    out: String,
    pub err: String,
}

impl Printed {
    fn hash(&self) -> &str {
        let hash = self.out.lines().last().and_then(|line| line.strip_prefix("hash="));
        hash.filter(|hash| u64::from_str_radix(hash, 16).is_ok()).expect("the last line is a hash")
    }

    #[track_caller]
    fn says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.err.contains(phrase), "no \"{phrase}\" in: {}", self.err);
        }
    }
}

#[track_caller]
pub fn exits_with(code: i32, command: &mut Command) -> Printed {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (out, err) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert_eq!(status.code(), Some(code), "{command:?}\n{err}");
    Printed { out, err }
}

#[track_caller]
pub fn entity<'a>(dump: &'a Json, name: &str) -> &'a Json {
    let mut entities = dump["entities"].as_array().unwrap().iter();
    entities.find(|entity| entity["name"] == name).expect("an entity has that name")
}

#[track_caller]
pub fn position(dump: &Json, name: &str) -> Vec3 {
    let numbers: [f32; 3] =
        serde_json::from_value(entity(dump, name)["world_translation"].clone()).unwrap();
    numbers.into()
}

#[track_caller]
fn assert_colour(picture: &image::RgbaImage, [x, y]: [u32; 2], expected: [f32; 3]) {
    let actual = picture.get_pixel(x, y).0;
    let is_near = (0..3).all(|i| (f32::from(actual[i]) - expected[i] * 255.0).abs() <= 1.5);
    assert!(is_near, "pixel ({x}, {y}) is {actual:?}, not {expected:?}");
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() { files.extend(files_under(&path)) } else { files.push(path) }
    }
    files.sort();
    files
}

/// A scene with a camera, and a red square on blue.
const SQUARE: &str = "filbert scene 1
entity 1 {
    Transform: {}
    Camera: { clear_color: [0, 0, 1, 1] }
}
entity 2 {
    Name: \"Square\"
    Transform: { scale: [4, 4, 1] }
    Sprite: { color: [1, 0, 0, 1] }
}
end
";
