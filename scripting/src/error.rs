//! Errors in compiling or loading scripts, and the compiler's diagnostics.

use std::{fmt, io, path::PathBuf};

/// The commands that install the .NET SDK on this platform, where it will then be found.
const INSTALL_COMMANDS: &str = if cfg!(windows) {
    "winget install Microsoft.DotNet.SDK.10"
} else if cfg!(target_os = "linux") {
    "micromamba create -p ~/.local/share/filbert/dotnet -c conda-forge dotnet-sdk=10\n  \
     sudo apt install dotnet-sdk-10.0    (Ubuntu)"
} else {
    "micromamba create -p ~/.local/share/filbert/dotnet -c conda-forge dotnet-sdk=10"
};

/// Why scripts could not be compiled or loaded. Its text is a whole message for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScriptError {
    /// No usable .NET SDK is installed.
    #[error(
        "C# scripts need the .NET 10 SDK, and none was found.{rejected}\n\
         Install it in one of these ways:\n  \
         {INSTALL_COMMANDS}\n  \
         https://dotnet.microsoft.com/download/dotnet/10.0\n\
         If it is installed in an unusual place, set DOTNET_ROOT to the folder that holds `dotnet`.",
        rejected = .rejected.iter().map(|reason| format!("\n  {reason}")).collect::<String>(),
    )]
    DotnetMissing {
        /// What was wrong with each installation that was found.
        rejected: Vec<String>,
    },
    /// The scripts have errors. Warnings are in the list too.
    #[error("the scripts don't compile:{}", Errors(.0))]
    Compile(Vec<Diagnostic>),
    /// Compiled scripts were loaded to be played, but no .NET runtime is installed.
    #[error(
        "this game needs the .NET 10 runtime, and none was found. Install it from \
         https://dotnet.microsoft.com/download/dotnet/10.0, or set DOTNET_ROOT to where it is."
    )]
    RuntimeMissing,
    /// Some of the scripts' components or systems don't fit the world that they were given to.
    #[error("{}", .0.join("; "))]
    Unfit(Vec<String>),
    /// A file or folder could not be read or written.
    #[error("{}: {cause}", .path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// .NET is installed, but it failed.
    #[error(".NET failed: {0}")]
    Dotnet(String),
}

impl ScriptError {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }
}

/// A position in a script's source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The source file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1. Faults have none.
    pub column: Option<u32>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}

/// An error or warning from the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// False for a warning.
    pub is_error: bool,
    /// C#'s code, such as `CS0103`, or one of Filbert's, such as `FIL001`.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// Where in the source the problem is.
    pub location: Option<Location>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{} [{}]", self.message, self.code)
    }
}

/// The first errors of a list, one to a line.
struct Errors<'a>(&'a [Diagnostic]);

impl fmt::Display for Errors<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        let mut errors = self.0.iter().filter(|diagnostic| diagnostic.is_error);
        errors.by_ref().take(SHOWN).try_for_each(|error| write!(f, "\n{error}"))?;
        match errors.count() {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}
