//! Builds the engine's C# on first use, into a folder that is named after the hash of its sources.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use filbert_files::{WorkFolder, open_lock, rename};
use filbert_scene::script_api::CSharpSource;
use xxhash_rust::xxh3::Xxh3;

use super::{Dotnet, Toolchain};
use crate::ScriptError;

/// The path and text of each source under `dotnet/`.
const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The embedded sources, and then the sources that features contribute to `Filbert.dll`.
static SOURCES: LazyLock<Vec<(String, Cow<'static, str>)>> = LazyLock::new(|| {
    let own = EMBEDDED.iter().map(|&(path, text)| (path.into(), text.into()));
    let contributed = CSharpSource::all().into_iter();
    own.chain(contributed.map(|it| (format!("Filbert/{}", it.path), (it.text)().into()))).collect()
});

/// The prefix of the temporary folder in which a build runs.
const WORK_PREFIX: &str = ".tmp";
const API: &str = "Filbert.dll";
const COMPILER: &str = "Filbert.Compiler.dll";
const DOCS: &str = "Filbert.xml";
const RUNTIME_CONFIG: &str = "Filbert.runtimeconfig.json";
/// The files that running scripts needs: the API, and the runtime's settings.
pub(crate) const HOST_FILES: [&str; 2] = [API, RUNTIME_CONFIG];
const OUTPUT_FILES: [&str; 4] = [API, COMPILER, RUNTIME_CONFIG, DOCS];

/// The same settings as in `Directory.Build.props`, except that warnings are off, so that a newer
/// compiler's warnings can't stop a user.
const FLAGS: &[&str] = &["-optimize", "-deterministic", "-unsafe", "-nullable:enable", "-warn:0"];

impl Dotnet {
    /// A command that runs the SDK's C# compiler to build a library against .NET's base library.
    /// Add the sources, `-out:` and any other flags. It is much faster than `dotnet build`.
    pub fn library_compiler(&self) -> Result<Command, ScriptError> {
        let base_library = fs::read_dir(self.references())
            .map_err(ScriptError::io(self.references()))?
            .filter_map(|entry| Some(PathBuf::from(entry.ok()?.file_name())))
            .filter(|path| path.extension().is_some_and(|extension| extension == "dll"))
            .map(|path| path_argument("-r:", &path));
        let mut command = Command::new(self.program());
        command
            .arg(self.roslyn().join("csc.dll"))
            .args(["-nologo", "-noconfig", "-nostdlib", "-target:library"])
            // Naming the folder once keeps the command within Windows' 32,767 characters.
            .arg(path_argument("-lib:", self.references()))
            .args(base_library)
            .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
            .env("DOTNET_gcServer", "0")
            .stdin(Stdio::null());
        #[cfg(windows)]
        {
            // Without this, a program that has no console would open one for the compiler.
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        Ok(command)
    }
}

impl Toolchain {
    pub fn compiler(&self) -> PathBuf {
        self.folder.join(COMPILER)
    }
}

/// The folder of the built assemblies: under `cache`, or a temporary one if that is unwritable.
pub(super) fn assemblies(dotnet: &Dotnet, cache: Option<&Path>) -> Result<PathBuf, ScriptError> {
    match cache.map(|cache| build_once(dotnet, &cache.join("dotnet"))) {
        Some(Err(error @ ScriptError::Io { .. })) => {
            log::warn!("{error}; without that cache, scripts are slow to start");
        }
        Some(result) => return result,
        None => {}
    }
    build_in_temp_folder(dotnet, &std::env::temp_dir())
}

/// Builds into a temporary folder that stays locked while this process lives. Such folders of
/// processes that have ended are removed first.
fn build_in_temp_folder(dotnet: &Dotnet, parent: &Path) -> Result<PathBuf, ScriptError> {
    let private = WorkFolder::new(parent, "filbert-dotnet-").map_err(ScriptError::io(parent))?;
    let folder = build_once(dotnet, private.path())?;
    std::mem::forget(private);
    Ok(folder)
}

fn build_once(dotnet: &Dotnet, parent: &Path) -> Result<PathBuf, ScriptError> {
    let folder = parent.join(key(dotnet));
    if is_intact(&folder) {
        return Ok(folder);
    }
    // The lock only avoids duplicate work. Readers are kept safe by the final rename.
    let lock = fs::create_dir_all(parent)
        .and_then(|()| open_lock(&parent.join("lock")))
        .map_err(ScriptError::io(parent))?;
    _ = lock.lock();
    if is_intact(&folder) {
        return Ok(folder);
    }
    log::info!("building the C# API with .NET {}, which is needed only once", dotnet.sdk_version());
    let work = WorkFolder::new(parent, WORK_PREFIX).map_err(ScriptError::io(parent))?;
    write_sources(work.path()).map_err(ScriptError::io(work.path()))?;
    compile(dotnet, work.path(), API, &[path_argument("-doc:", &work.path().join(DOCS))])?;
    let roslyn = |name| path_argument("-r:", &dotnet.roslyn().join(name));
    let references = [
        path_argument("-r:", &work.path().join(API)),
        roslyn("Microsoft.CodeAnalysis.dll"),
        roslyn("Microsoft.CodeAnalysis.CSharp.dll"),
    ];
    compile(dotnet, work.path(), COMPILER, &references)?;
    publish(work.path(), &folder).map_err(ScriptError::io(&folder))?;
    Ok(folder)
}

fn key(dotnet: &Dotnet) -> String {
    format!("{}-{:016x}", dotnet.sdk_version(), api_version())
}

/// The path and text of each source of `Filbert.dll`.
pub(crate) fn api_sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    sources_of(API)
}

/// The path and text of each of an assembly's sources, which are in the folder that has its name.
fn sources_of(assembly: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let folder = Path::new(assembly).with_extension("");
    let all = SOURCES.iter().map(|(path, text)| (&**path, &**text));
    all.filter(move |(path, _)| Path::new(path).starts_with(&folder))
}

/// A hash of the engine's C#.
pub(crate) fn api_version() -> u64 {
    let mut hash = Xxh3::new();
    let sources = SOURCES.iter().flat_map(|(path, text)| [&**path, &**text]);
    for part in sources.chain(FLAGS.iter().copied()) {
        hash.update(part.as_bytes());
        hash.update(&[0]);
    }
    hash.digest()
}

fn checksum(folder: &Path) -> io::Result<[u8; 8]> {
    let mut hash = Xxh3::new();
    for name in OUTPUT_FILES {
        hash.update(&fs::read(folder.join(name))?);
    }
    Ok(hash.digest().to_le_bytes())
}

/// Whether a folder's files match its checksum. Cache cleaners and power cuts leave folders with
/// files missing or cut short.
fn is_intact(folder: &Path) -> bool {
    matches!((checksum(folder), fs::read(folder.join("checksum"))), (Ok(a), Ok(b)) if a == *b)
}

fn write_sources(work: &Path) -> io::Result<()> {
    SOURCES.iter().try_for_each(|(path, text)| {
        let path = work.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, &**text)
    })
}

fn compile(
    dotnet: &Dotnet,
    work: &Path,
    assembly: &str,
    extra: &[String],
) -> Result<(), ScriptError> {
    // Windows can't start a program in a folder with a long path, so each file is named in full.
    // That is too much for a command line, so the compiler reads its arguments from a file.
    let sources = sources_of(assembly).map(|(path, _)| path_argument("", &work.join(path)));
    let arguments = sources.chain([path_argument("-out:", &work.join(assembly))]);
    let arguments = Vec::from_iter(arguments.chain(extra.iter().cloned()));
    let file = work.join("arguments.rsp");
    fs::write(&file, arguments.join("\n")).map_err(ScriptError::io(&file))?;
    let output =
        dotnet.library_compiler()?.args(FLAGS).arg(path_argument("@", &file)).output().map_err(
            |cause| ScriptError::Dotnet(format!("{}: {cause}", dotnet.program().display())),
        )?;
    if output.status.success() {
        return Ok(());
    }
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    Err(ScriptError::Dotnet(format!("building {assembly}: {}\n{}", output.status, printed.trim())))
}

/// An argument for the compiler, which would split a path with no quotes at its commas.
fn path_argument(flag: &str, path: &Path) -> String {
    format!("{flag}\"{}\"", path.display())
}

fn publish(work: &Path, folder: &Path) -> io::Result<()> {
    let staged = work.join("staged");
    fs::create_dir(&staged)?;
    OUTPUT_FILES.iter().try_for_each(|name| rename(&work.join(name), &staged.join(name)))?;
    fs::write(staged.join("checksum"), checksum(&staged)?)?;
    if folder.exists() && !is_intact(folder) {
        fs::remove_dir_all(folder)?;
    }
    rename(&staged, folder).or_else(|error| if is_intact(folder) { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `dotnet build` checks the files in `dotnet/`, but can't see the sources of features.
    #[test]
    fn the_sources_that_features_contribute_compile_without_warnings() {
        use filbert as _;

        assert!(api_sources().any(|(_, text)| text.contains("enum KeyCode")));
        let work = tempfile::tempdir().unwrap();
        write_sources(work.path()).unwrap();
        let docs = path_argument("-doc:", &work.path().join(DOCS));
        let strict = [docs, "-warn:9999".into(), "-warnaserror".into()];
        compile(&Dotnet::find().unwrap(), work.path(), API, &strict).unwrap();
    }

    #[test]
    fn racing_builders_share_one_folder_and_repair_a_damaged_one() {
        let dotnet = Dotnet::find().unwrap();
        let temp = tempfile::tempdir().unwrap();
        // This is longer than the 260 characters that Windows allows by default.
        let cache = temp.path().join("a cache, é").join("long".repeat(60));
        let expected = cache.join("dotnet").join(key(&dotnet));
        fs::create_dir_all(&expected).unwrap();
        for name in OUTPUT_FILES.into_iter().chain(["checksum"]) {
            fs::write(expected.join(name), "").unwrap();
        }
        fs::create_dir(cache.join("dotnet/.tmpKilled")).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    assert_eq!(assemblies(&dotnet, Some(&cache)).unwrap(), expected);
                    assert!(fs::read(expected.join(COMPILER)).unwrap().starts_with(b"MZ"));
                });
            }
        });
        assert_eq!(fs::read_dir(cache.join("dotnet")).unwrap().count(), 2, "it and the lock");
    }
}
