//! Has Cargo build a program for another platform.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use filbert_files::user;

use super::Platform;
use crate::Error;

/// Box2D asks for this header, which MinGW has under another name.
const WINDOWS_H: &str = include_str!("../../../physics/mingw/Windows.h");

/// A build of one of a crate's programs for another platform.
#[derive(Debug)]
pub struct CrossBuild {
    platform: Platform,
    /// The command that will be run. Add flags such as `--release`, and any variables.
    pub cargo: Command,
}

impl CrossBuild {
    /// Prepares to build the program called `name`, of the crate in `folder`.
    pub fn new(platform: Platform, folder: &Path, name: &str) -> Self {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        // Cargo and rustup read their settings from the working directory.
        cargo.current_dir(folder).args(["build", "--bin", name, "--target", platform.triple()]);
        cargo.arg("--message-format=json-render-diagnostics");
        cargo.stdin(Stdio::null()).stderr(Stdio::inherit());
        Self { platform, cargo }
    }

    /// Builds the program, with Cargo's messages on standard error, and returns its path.
    pub fn run(mut self) -> Result<PathBuf, Error> {
        let platform = self.platform;
        if platform == Platform::WindowsX64 {
            self.add_windows_header()?;
        }
        let output = self.cargo.output();
        let output = output
            .map_err(|cause| Error::CrossBuild(format!("cargo cannot be started: {cause}")))?;
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let program = |it: serde_json::Value| it["executable"].as_str().map(PathBuf::from);
        let program = messages.flatten().filter_map(program).last();
        let tools = match platform {
            Platform::LinuxX64 => "a C compiler and a linker for it, with ALSA and udev",
            Platform::WindowsX64 => "MinGW (on Debian, gcc-mingw-w64-x86-64-posix)",
        };
        let triple = platform.triple();
        program.filter(|_| output.status.success()).ok_or_else(|| {
            Error::CrossBuild(format!(
                "see above. Such a build needs `rustup target add {triple}`, and {tools}"
            ))
        })
    }

    fn add_windows_header(&mut self) -> Result<(), Error> {
        let folder = user::cache().unwrap_or_else(env::temp_dir).join("mingw");
        let header = folder.join("Windows.h");
        if !fs::read(&header).is_ok_and(|text| text == WINDOWS_H.as_bytes()) {
            filbert_assets::write_atomically(header, WINDOWS_H.as_bytes())?;
        }
        let others = env::var_os("C_INCLUDE_PATH");
        let folders = others.iter().flat_map(env::split_paths).chain([folder]);
        self.cargo.envs(env::join_paths(folders).ok().map(|paths| ("C_INCLUDE_PATH", paths)));
        Ok(())
    }
}
