//! Cuts a copy of the .NET runtime down to what a game can reach. `RuntimeReach.cs` finds that.

use std::{fs, io, path::Path};

use serde_json::Value;

use crate::{DotnetRuntime, ScriptAssembly, ScriptError, compile};

/// The runtime's list of its own files.
const FILE_LIST: &str = "Microsoft.NETCore.App.deps.json";

impl DotnetRuntime {
    /// Like [`copy_all`](Self::copy_all), but leaves out the assemblies that the scripts can't
    /// reach, and the debugger's libraries. An assembly is reached if a type in it is used, or if a
    /// string names it. It needs the SDK.
    pub fn copy_for(&self, scripts: &ScriptAssembly, to: &Path) -> Result<(), ScriptError> {
        let reached = compile::reached_files(&self.libraries, scripts.assemblies())?;
        let is_wanted = |name: &str| {
            name.ends_with(".json") || name == ".version" || reached.iter().any(|it| it == name)
        };
        self.copy(to, is_wanted)?;
        let list = self.place_in(to, &self.libraries.join(FILE_LIST));
        prune_file_list(&list, is_wanted).map_err(ScriptError::io(list))
    }
}

/// Removes the files that were left out from the list, since the host may check that each is there.
fn prune_file_list(path: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<()> {
    fn members(value: &mut Value) -> impl Iterator<Item = &mut Value> {
        value.as_object_mut().into_iter().flat_map(|object| object.values_mut())
    }
    let mut list: Value = serde_json::from_slice(&fs::read(path)?)?;
    // Each target holds packages, and each package holds its files, grouped by kind.
    let packages = list.get_mut("targets").into_iter().flat_map(members).flat_map(members);
    for files in packages.flat_map(members).filter_map(Value::as_object_mut) {
        files.retain(|name, _| is_wanted(name));
    }
    fs::write(path, list.to_string())
}
