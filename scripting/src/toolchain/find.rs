//! Finds a .NET SDK on this machine, without loading it.

use std::{
    env::{self, consts},
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use filbert_files::paths;

use super::DotnetRuntime;
use crate::ScriptError;

pub(super) const MAJOR_VERSION: u32 = 10;

/// Where installers put .NET, each as an environment variable and a path under its folder.
const USUAL_PLACES: &[(&str, &str)] = if cfg!(windows) {
    &[
        ("CONDA_PREFIX", ""),
        ("USERPROFILE", ".dotnet"),
        ("LOCALAPPDATA", "Microsoft/dotnet"),
        // Windows on ARM keeps the .NET for x86-64 programs apart from its own.
        #[cfg(target_arch = "x86_64")]
        ("ProgramFiles", "dotnet/x64"),
        ("ProgramFiles", "dotnet"),
    ]
} else {
    // The advice in `ScriptError::DotnetMissing` names the first, whatever XDG_DATA_HOME is.
    &[("HOME", ".local/share/filbert/dotnet"), ("CONDA_PREFIX", ""), ("HOME", ".dotnet")]
};

/// Where a conda environment keeps the whole installation.
const IN_CONDA: &str = if cfg!(windows) { "dotnet" } else { "lib/dotnet" };

const UNIX_FOLDERS: &[&str] = &[
    "/usr/lib/dotnet",
    "/usr/lib64/dotnet",
    "/usr/share/dotnet",
    "/usr/local/share/dotnet",
    "/opt/dotnet",
    "/snap/dotnet-sdk/current",
];

/// An installed .NET SDK.
#[derive(Clone, Debug)]
pub struct Dotnet {
    runtime: DotnetRuntime,
    sdk_version: String,
    references: PathBuf,
}

impl DotnetRuntime {
    /// Uses the runtime in `bundled` if there is one, and otherwise looks where [`Dotnet::find`]
    /// does.
    pub(crate) fn find(bundled: &Path) -> Result<Self, ScriptError> {
        let elsewhere = |_| search(&Machine::current(), Self::at);
        Self::at(bundled).or_else(elsewhere).map_err(|_| ScriptError::RuntimeMissing)
    }

    fn at(root: &Path) -> Result<Self, &'static str> {
        Self::with_host(root, &format!("{}hostfxr{}", consts::DLL_PREFIX, consts::DLL_SUFFIX))
    }

    /// The runtime in a folder, or the name of the part that is missing. It may be another
    /// platform's, which is told by the file name of its host library, such as `hostfxr.dll`.
    pub fn with_host(root: &Path, host_library: &str) -> Result<Self, &'static str> {
        let root = paths::real(root);
        let (_, base_library) = newest(
            &root.join("shared/Microsoft.NETCore.App"),
            is_supported_version,
            "System.Runtime.dll",
        )
        .ok_or("runtime")?;
        let is_new_enough = |major| major >= MAJOR_VERSION;
        let (_, hostfxr) =
            newest(&root.join("host/fxr"), is_new_enough, host_library).ok_or("host")?;
        let libraries = paths::folder_of(&base_library).to_owned();
        Ok(Self { root, hostfxr, libraries })
    }
}

impl Dotnet {
    /// Takes the first .NET 10 SDK in `DOTNET_ROOT`, on `PATH`, in Filbert's data folder or in
    /// one of the usual places. If `FILBERT_DOTNET` names a folder, it looks nowhere else.
    pub fn find() -> Result<Self, ScriptError> {
        Self::find_in(&Machine::current())
    }

    /// The folder that holds the `dotnet` program.
    pub fn root(&self) -> &Path {
        &self.runtime.root
    }

    /// The SDK's version, such as `10.0.100`.
    pub fn sdk_version(&self) -> &str {
        &self.sdk_version
    }

    /// The `dotnet` program.
    pub fn program(&self) -> PathBuf {
        program_in(self.root())
    }

    /// The runtime that comes with it.
    pub fn runtime(&self) -> &DotnetRuntime {
        &self.runtime
    }

    /// The folder of the base library's reference assemblies.
    pub(crate) fn references(&self) -> &Path {
        &self.references
    }

    /// The folder of the C# compiler.
    pub(crate) fn roslyn(&self) -> PathBuf {
        self.root().join("sdk").join(&self.sdk_version).join("Roslyn/bincore")
    }

    fn find_in(machine: &Machine<'_>) -> Result<Self, ScriptError> {
        let found = search(machine, Self::at);
        found.map_err(|rejected| ScriptError::DotnetMissing { rejected })
    }

    /// The SDK in this folder, or the name of the part that is missing.
    fn at(root: &Path) -> Result<Self, &'static str> {
        let (sdk_version, _) =
            newest(&root.join("sdk"), is_supported_version, "Roslyn/bincore/csc.dll")
                .ok_or("SDK")?;
        let runtime = DotnetRuntime::at(root)?;
        let packs = runtime.root.join("packs/Microsoft.NETCore.App.Ref");
        let framework = format!("ref/net{MAJOR_VERSION}.0");
        let (_, references) =
            newest(&packs, is_supported_version, &framework).ok_or("targeting pack")?;
        Ok(Self { runtime, sdk_version, references })
    }
}

fn is_supported_version(major: u32) -> bool {
    major == MAJOR_VERSION
}

/// The environment variables and folders that a search uses. Tests substitute their own.
struct Machine<'a> {
    variable: &'a dyn Fn(&str) -> Option<OsString>,
    data_folder: Option<PathBuf>,
    system_folders: &'a [&'a str],
}

impl Machine<'_> {
    fn current() -> Self {
        let data_folder = filbert_files::user::data();
        let system_folders = if cfg!(windows) { &[] } else { UNIX_FOLDERS };
        Self { variable: &|name| env::var_os(name), data_folder, system_folders }
    }
}

/// The first installation that `at` accepts, or what was wrong with each.
fn search<T>(
    machine: &Machine<'_>,
    at: fn(&Path) -> Result<T, &'static str>,
) -> Result<T, Vec<String>> {
    let folder =
        |name| (machine.variable)(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let only = folder("FILBERT_DOTNET");
    let (variable, chosen) = match &only {
        Some(only) => ("FILBERT_DOTNET", Some(only.clone())),
        None => ("DOTNET_ROOT", folder("DOTNET_ROOT")),
    };
    let path = folder("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path)
        // A relative entry could pick a program out of the project being opened.
        .filter(|folder| folder.is_absolute())
        .filter_map(|folder| Some(paths::canonical(&program_in(&folder)).ok()?.parent()?.into()));
    let elsewhere = on_path
        .chain(machine.data_folder.iter().map(|data| data.join("dotnet")))
        .chain(
            USUAL_PLACES
                .iter()
                .filter_map(|(name, rest)| Some(paths::join(&folder(name)?, rest.as_ref()))),
        )
        .chain(machine.system_folders.iter().map(PathBuf::from));
    let places = chosen.clone().into_iter().chain(elsewhere.take_while(|_| only.is_none()));

    let mut rejected = Vec::new();
    for place in places {
        let mut roots = [place.clone(), place.join(IN_CONDA)].into_iter();
        let reason = match roots.find(|root| program_in(root).is_file()) {
            Some(root) => match at(&root) {
                Ok(dotnet) => return Ok(dotnet),
                Err(part) => format!("{} has no .NET {MAJOR_VERSION} {part}", root.display()),
            },
            None if Some(&place) == chosen.as_ref() => {
                format!("{variable} is {}, which holds no `dotnet`", place.display())
            }
            None => continue,
        };
        if !rejected.contains(&reason) {
            rejected.push(reason);
        }
    }
    Err(rejected)
}

fn program_in(folder: &Path) -> PathBuf {
    folder.join("dotnet").with_extension(consts::EXE_EXTENSION)
}

/// Finds the newest version folder in `folder` that contains `wanted`. Returns the version, and the
/// path of `wanted` in it.
fn newest(folder: &Path, major: impl Fn(u32) -> bool, wanted: &str) -> Option<(String, PathBuf)> {
    let versions = fs::read_dir(folder).ok()?.filter_map(|entry| {
        let name = entry.ok()?.file_name().into_string().ok()?;
        let (release, preview) = name.split_once('-').unwrap_or((&name, ""));
        let numbers: Vec<u32> =
            release.split('.').map(|n| n.parse().ok()).collect::<Option<_>>()?;
        let (is_release, path) = (preview.is_empty(), folder.join(&name).join(wanted));
        (major(numbers[0]) && path.exists()).then_some((numbers, is_release, name, path))
    });
    versions.max().map(|(_, _, name, path)| (name, path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lay_out(root: &Path, sdks: &[&str]) {
        let fixed = [
            &format!("dotnet{}", consts::EXE_SUFFIX),
            &format!("host/fxr/10.0.1/{}hostfxr{}", consts::DLL_PREFIX, consts::DLL_SUFFIX),
            "shared/Microsoft.NETCore.App/10.0.1/System.Runtime.dll",
            "packs/Microsoft.NETCore.App.Ref/10.0.1/ref/net10.0/System.dll",
        ];
        let sdks = sdks.iter().map(|version| format!("sdk/{version}/Roslyn/bincore/csc.dll"));
        for file in sdks.chain(fixed.map(String::from)) {
            fs::create_dir_all(root.join(&file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "").unwrap();
        }
    }

    fn find(variables: &[(&str, PathBuf)]) -> Result<Dotnet, ScriptError> {
        let lookup = |name: &str| Some(variables.iter().find(|v| v.0 == name)?.1.clone().into());
        let data_folder =
            lookup("XDG_DATA_HOME").map(|it: OsString| Path::new(&it).join("filbert"));
        Dotnet::find_in(&Machine { variable: &lookup, data_folder, system_folders: &[] })
    }

    #[cfg(windows)]
    #[test]
    fn places_are_tried_in_order() {
        let temp = tempfile::tempdir().unwrap();
        let at = |path: &str| paths::real(temp.path()).join(path);
        let places = [
            ("DOTNET_ROOT", "chosen", "chosen"),
            ("PATH", "bin", "bin"),
            ("XDG_DATA_HOME", "data", "data/filbert/dotnet/dotnet"),
            ("CONDA_PREFIX", "conda", "conda/dotnet"),
            ("USERPROFILE", "home", "home/.dotnet"),
            ("LOCALAPPDATA", "local", "local/Microsoft/dotnet"),
            ("ProgramFiles", "programs", "programs/dotnet"),
        ];
        places.iter().for_each(|place| lay_out(&at(place.2), &["10.0.100"]));
        let variables = places.map(|(name, value, _)| (name, at(value)));
        for (first, place) in places.iter().enumerate() {
            assert_eq!(find(&variables[first..]).unwrap().root(), at(place.2));
        }
    }

    #[cfg(unix)]
    #[test]
    fn places_are_tried_in_order() {
        let temp = tempfile::tempdir().unwrap();
        let at = |path: &str| paths::real(temp.path()).join(path);
        let places = [
            ("DOTNET_ROOT", "chosen", "chosen"),
            ("PATH", "bin", "linked"),
            ("XDG_DATA_HOME", "data", "data/filbert/dotnet"),
            ("HOME", "home", "home/.local/share/filbert/dotnet/lib/dotnet"),
        ];
        places.iter().for_each(|place| lay_out(&at(place.2), &["10.0.100"]));
        fs::create_dir(at("bin")).unwrap();
        std::os::unix::fs::symlink(at("linked/dotnet"), at("bin/dotnet")).unwrap();
        let variables = places.map(|(name, value, _)| (name, at(value)));
        for (first, place) in places.iter().enumerate() {
            assert_eq!(find(&variables[first..]).unwrap().root(), at(place.2));
        }
        let moved_data = [("XDG_DATA_HOME", at("empty")), variables[3].clone()];
        assert_eq!(find(&moved_data).unwrap().root(), at(places[3].2));
        assert!(
            find(&[("FILBERT_DOTNET", at("none")), variables[0].clone(), variables[1].clone()])
                .is_err()
        );
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        let temp = tempfile::tempdir().unwrap();
        lay_out(temp.path(), &["9.0.300", "10.0.99", "10.0.100", "10.0.100-rc.2", "11.0.100"]);
        assert_eq!(find(&[("DOTNET_ROOT", temp.path().into())]).unwrap().sdk_version(), "10.0.100");
    }

    #[test]
    fn the_message_says_what_was_found_and_how_to_install() {
        let temp = tempfile::tempdir().unwrap();
        lay_out(&temp.path().join(".dotnet"), &["8.0.400"]);
        let (home, advice) = if cfg!(windows) {
            ("USERPROFILE", "winget install")
        } else {
            ("HOME", "dotnet-sdk=10")
        };
        let variables = [("DOTNET_ROOT", temp.path().join("typo")), (home, temp.path().into())];
        let message = find(&variables).unwrap_err().to_string();
        for part in ["typo, which holds no `dotnet`", ".dotnet has no .NET 10 SDK", advice] {
            assert!(message.contains(part), "{message}");
        }
    }
}
