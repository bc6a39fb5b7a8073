//! Downloads another platform's .NET runtime, from conda-forge or from Microsoft.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use filbert::Error;
use filbert::export::Platform;
use filbert::scripting::DotnetRuntime;

use super::tools;

const VERSION: u32 = DotnetRuntime::VERSION;

/// A place that has the runtime. Its text says where that is.
pub(super) enum Download {
    /// conda-forge, through this program.
    Conda(&'static str),
    /// Microsoft's archive at this address, through `curl`.
    Microsoft(String),
}

impl Download {
    /// The places that this machine can use, in the order to try them.
    pub fn available(target: Platform) -> Vec<Self> {
        let conda = ["micromamba", "mamba", "conda"].into_iter().find(|it| tools::has(it));
        let file = if target == Platform::WindowsX64 { "win-x64.zip" } else { "linux-x64.tar.gz" };
        let address = format!("https://aka.ms/dotnet/{VERSION}.0/dotnet-runtime-{file}");
        conda.map(Self::Conda).into_iter().chain([Self::Microsoft(address)]).collect()
    }

    /// Downloads the runtime into an empty folder, and returns its root there.
    pub fn fetch(&self, target: Platform, folder: &Path) -> Result<PathBuf, Error> {
        let is_windows = target == Platform::WindowsX64;
        match self {
            Self::Conda(program) => {
                let (prefix, mut conda) = (folder.join("conda"), Command::new(program));
                conda.args(["create", "-y", "-q", "--no-deps", "-p"]).arg(&prefix);
                conda.args(["--override-channels", "-c", "conda-forge"]);
                conda.arg(format!("dotnet-runtime={VERSION}"));
                conda.env("CONDA_SUBDIR", if is_windows { "win-64" } else { "linux-64" });
                // Linux's packages ask for a glibc, which other platforms can't report.
                tools::run(conda.env("CONDA_OVERRIDE_GLIBC", "2.34"))?;
                Ok(prefix.join(if is_windows { "dotnet" } else { "lib/dotnet" }))
            }
            Self::Microsoft(address) => {
                let in_folder = |program: &str, arguments: &[&str]| {
                    tools::run(Command::new(program).args(arguments).current_dir(folder))
                };
                in_folder("curl", &["--proto", "=https", "-fsSL", "-o", "archive", address])?;
                match is_windows {
                    true => in_folder("unzip", &["-q", "archive"])?,
                    false => in_folder("tar", &["-xzf", "archive"])?,
                }
                Ok(folder.to_owned())
            }
        }
    }
}

impl fmt::Display for Download {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conda(program) => write!(f, "conda-forge, with {program}"),
            Self::Microsoft(address) => f.write_str(address),
        }
    }
}
