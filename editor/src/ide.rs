//! Opens source files in the user's own editor. No shell is involved.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use filbert::Engine;
use filbert::assets::{FileKind, ProjectKind};

const KNOWN: [&str; 5] = ["code", "codium", "rider", "zed", "subl"];
/// On Windows, `code` is a script for another shell, and `code.cmd` is the one to run.
const EXTENSIONS: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
const DESKTOP: &str = match std::env::consts::OS.as_bytes() {
    b"macos" => "open",
    b"windows" => "explorer",
    _ => "xdg-open",
};

/// The program in which scripts and shaders open; see [`Editor::set_ide`](crate::Editor::set_ide).
/// The default is no program.
#[derive(Clone, Debug, Default)]
pub struct Ide(Option<PathBuf>);

impl Ide {
    /// Uses this program, given as a path or as a name on `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self(Some(program.into()))
    }

    /// Uses the program that `FILBERT_IDE` names, or else a well-known IDE on `PATH`, or else the
    /// desktop's default application.
    pub fn find() -> Self {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let installed = |name: &str| {
            let in_folder = |folder: PathBuf| {
                EXTENSIONS.iter().map(move |it| folder.join(name).with_extension(it))
            };
            let mut files = std::env::split_paths(&folders).flat_map(in_folder);
            files.find(|file| file.is_absolute() && file.is_file())
        };
        let chosen = std::env::var_os("FILBERT_IDE").filter(|name| !name.is_empty());
        let found = chosen.map(PathBuf::from).or_else(|| KNOWN.into_iter().find_map(installed));
        Self::new(found.unwrap_or(DESKTOP.into()))
    }

    /// Opens a file of the engine's project in the background, and logs why if that fails.
    pub(crate) fn open(&self, engine: &Engine, file: &Path, line: Option<u32>) {
        let Some(program) = self.0.clone() else {
            return log::warn!("there is no IDE to open {} in", file.display());
        };
        let (root, engine) = (engine.assets().project().root(), engine.clone());
        let needs_csproj = FileKind::of(file) == Some(FileKind::Script)
            && engine.assets().project().kind() == ProjectKind::Filbert;
        let mut command = Command::new(&program);
        // The file's path is absolute, so it cannot be mistaken for an option.
        command.args(arguments(&program, root, &root.join(file), line.unwrap_or(1)));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Wait on a dedicated thread, because an IDE may run for hours.
        std::thread::spawn(move || {
            if needs_csproj && let Err(error) = engine.write_csproj() {
                log::warn!("the IDE will not know the engine's API: {error}");
            }
            drop(engine);
            if let Err(cause) = command.status() {
                let program = program.display();
                log::error!(
                    "cannot start {program}: {cause}; set FILBERT_IDE to your IDE's program"
                );
            }
        });
    }
}

fn arguments(program: &Path, root: &Path, file: &Path, line: u32) -> Vec<OsString> {
    let mut place = file.as_os_str().to_owned();
    place.push(format!(":{line}"));
    match program.file_stem().and_then(|name| name.to_str()) {
        Some("code" | "codium") => vec![root.into(), "--goto".into(), place],
        Some("zed" | "subl") => vec![root.into(), place],
        Some("rider") => vec!["--line".into(), line.to_string().into(), file.into()],
        _ => vec![file.into()],
    }
}
