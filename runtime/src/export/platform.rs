//! The platforms that a game can be exported for.

use std::env::consts::{ARCH, EXE_EXTENSION, OS};
use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Error, data_folder};

/// A platform that a game can be exported for, from any other. It is displayed as `--target`
/// names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Platform {
    /// Linux on x86-64
    LinuxX64,
    /// Windows 10 or later on x86-64
    WindowsX64,
}

impl Platform {
    /// Every platform.
    pub const ALL: [Self; 2] = [Self::LinuxX64, Self::WindowsX64];

    /// Whether this program is running on it.
    pub fn is_current(self) -> bool {
        matches!(
            (self, OS, ARCH),
            (Self::LinuxX64, "linux", "x86_64") | (Self::WindowsX64, "windows", "x86_64")
        )
    }

    /// The target that Cargo is given to build for it from another platform.
    pub fn triple(self) -> &'static str {
        match self {
            Self::LinuxX64 => "x86_64-unknown-linux-gnu",
            Self::WindowsX64 => "x86_64-pc-windows-gnu",
        }
    }

    /// The file name of a program on a platform. `None` stands for this one.
    pub fn program_name(platform: Option<Self>, stem: &str) -> PathBuf {
        Path::new(stem).with_extension(match platform {
            Some(Self::LinuxX64) => "",
            Some(Self::WindowsX64) => "exe",
            None => EXE_EXTENSION,
        })
    }

    /// Whether a file's bytes start as its programs do.
    pub fn can_run(self, program: &[u8]) -> bool {
        match self {
            // The second part is the number of the processor.
            Self::LinuxX64 => program.starts_with(b"\x7fELF") && program.get(18) == Some(&0x3e),
            Self::WindowsX64 => program.starts_with(b"MZ"),
        }
    }

    /// The folder in which `filbert target add` keeps what exporting for it needs.
    pub fn folder(self) -> Result<PathBuf, Error> {
        Ok(data_folder()?.join("targets").join(self.to_string()))
    }

    /// The folder of the .NET runtime that `filbert target add` fetched for it.
    pub fn dotnet_folder(self) -> Result<PathBuf, Error> {
        Ok(self.folder()?.join("dotnet"))
    }

    /// The .NET runtime for it in a folder, if there is one.
    #[cfg(feature = "scripting")]
    pub fn dotnet_in(self, folder: &Path) -> Option<filbert_scripting::DotnetRuntime> {
        let host_library = match self {
            Self::LinuxX64 => "libhostfxr.so",
            Self::WindowsX64 => "hostfxr.dll",
        };
        filbert_scripting::DotnetRuntime::with_host(folder, host_library).ok()
    }

    /// The error for an export that needs something which `filbert target add` provides.
    pub fn lacks(self, what: &str) -> Error {
        Error::Export(format!("there is no {what} for {self}. Run: filbert target add {self}"))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LinuxX64 => "linux-x64",
            Self::WindowsX64 => "windows-x64",
        })
    }
}
