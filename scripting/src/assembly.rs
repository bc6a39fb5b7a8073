//! A project's scripts, compiled.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use xxhash_rust::xxh3::Xxh3;

use crate::{
    Diagnostic, ScriptClass, ScriptError, Source, class, compile,
    components::ScriptStruct,
    host::{Runtime, Session},
    messages::{self, CompiledScripts, OpenRequest, SystemBinding, SystemInfo},
    source::Files,
    stored,
};

/// Compiled scripts, and a description of their classes, components and systems. Clones are cheap.
///
/// Compiling runs none of the scripts' code. To play them, give them to a world with
/// [`set_scripts`](crate::set_scripts); each world loads a copy of its own, with fresh statics.
///
/// Debug symbols are loaded with the code, and name files relative to the asset folder. The guards
/// that the compiler adds show in the text that `[CallerArgumentExpression]` gives for a lambda.
#[derive(Clone)]
pub struct ScriptAssembly(Arc<Compiled>);

struct Compiled {
    origin: Origin,
    warnings: Vec<Diagnostic>,
    scripts: CompiledScripts,
    /// A hash of the code.
    fingerprint: u128,
    classes: Vec<ScriptClass>,
    data_classes: Vec<ScriptClass>,
    structs: Vec<ScriptStruct>,
}

enum Origin {
    Memory,
    Folder(PathBuf, Files),
    Stored(PathBuf),
}

impl ScriptAssembly {
    /// Compiles every `.cs` file under a folder against the .NET libraries there, skipping `bin`,
    /// `obj` and hidden folders. If there are no such files, it returns `None` without looking for
    /// .NET. Warnings are logged.
    pub fn compile_folder(folder: &Path) -> Result<Option<Self>, ScriptError> {
        Self::compile_folder_with(folder, &[])
    }

    /// Like [`compile_folder`](Self::compile_folder), with generated code for the scripts to use.
    pub fn compile_folder_with(
        folder: &Path,
        generated: &[Source],
    ) -> Result<Option<Self>, ScriptError> {
        let files = Files::read(folder)?;
        if files == Files::default() {
            return Ok(None);
        }
        let (scripts, warnings) = compile::scripts(folder, &files, generated)?;
        Ok(Some(Self::new(Origin::Folder(folder.to_owned(), files), scripts, warnings)))
    }

    /// Compiles sources held in memory. Warnings are logged.
    pub fn compile(sources: &[Source]) -> Result<Self, ScriptError> {
        Self::compile_with(sources, &[])
    }

    /// Like [`compile`](Self::compile), with generated code for the scripts to use.
    pub fn compile_with(sources: &[Source], generated: &[Source]) -> Result<Self, ScriptError> {
        let files = Files { sources: sources.to_vec(), ..Files::default() };
        let (scripts, warnings) = compile::scripts(Path::new(""), &files, generated)?;
        Ok(Self::new(Origin::Memory, scripts, warnings))
    }

    /// Loads and runs the compiler once, so that the first edit of a script compiles as quickly as
    /// later ones. It takes seconds, so call it on another thread.
    pub fn warm_up() -> Result<(), ScriptError> {
        compile::warm_up()
    }

    /// Writes the scripts, their libraries and the engine's C# API into a folder, from which
    /// [`load`](Self::load) reads them.
    pub fn save(&self, folder: &Path) -> Result<(), ScriptError> {
        stored::save(folder, self.stored_in(), &self.0.scripts)
    }

    /// Reads scripts that the same version of the engine has [saved](Self::save). Playing them
    /// needs only the .NET runtime, which is first looked for in the folder's `dotnet` subfolder.
    pub fn load(folder: &Path) -> Result<Self, ScriptError> {
        Ok(Self::new(Origin::Stored(folder.to_owned()), stored::load(folder)?, Vec::new()))
    }

    /// Starts .NET now, so that a game which can't run its scripts finds out before it plays.
    pub fn start_runtime(&self) -> Result<(), ScriptError> {
        self.stored_in().map_or_else(Runtime::get, Runtime::get_from).map(drop)
    }

    /// The classes that can be attached to an entity, in order of name.
    pub fn classes(&self) -> &[ScriptClass] {
        &self.0.classes
    }

    /// The class with this name, namespace included.
    pub fn class(&self, name: &str) -> Option<&ScriptClass> {
        Some(&self.classes()[self.class_index(name)?])
    }

    /// The `[DataAsset]` classes that a file can hold, in order of name.
    pub fn data_classes(&self) -> &[ScriptClass] {
        &self.0.data_classes
    }

    /// The `[DataAsset]` class with this current or former name, namespace included.
    pub fn data_class(&self, name: &str) -> Option<&ScriptClass> {
        let all = || self.data_classes().iter();
        let renamed = || all().find(|it| it.former_names.iter().any(|former| former == name));
        all().find(|it| it.name == name).or_else(renamed)
    }

    /// The compiler's warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Whether a script or library in the source folder has been added, removed or changed since
    /// this was compiled. It reads every file.
    pub fn is_outdated(&self) -> bool {
        let Origin::Folder(folder, files) = &self.0.origin else { return false };
        !Files::read(folder).is_ok_and(|now| now == *files)
    }

    /// Whether two assemblies hold the same code.
    pub fn is(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }

    /// Whether a scene loads to the same entities under both versions of the scripts. If it
    /// doesn't, scenes that were loaded under the other version must be loaded again.
    ///
    /// This is true if both have the same `[Component]` structs and, where either renames a script
    /// class or field with `[FormerName]`, the same classes. `None` stands for no scripts.
    pub fn reads_scenes_like(&self, other: Option<&Self>) -> bool {
        let shapes =
            |it: &Self| Some(class::shapes(it.classes())).filter(|it| it.has_former_names());
        self.structs() == other.map_or(&[][..], Self::structs)
            && shapes(self) == other.and_then(shapes)
    }

    pub(crate) fn class_index(&self, name: &str) -> Option<usize> {
        self.classes().binary_search_by(|class| class.name.as_str().cmp(name)).ok()
    }

    /// The scripts' own assembly, and then the libraries that it uses.
    pub(crate) fn assemblies(&self) -> &[messages::Library] {
        &self.0.scripts.assemblies
    }

    pub(crate) fn structs(&self) -> &[ScriptStruct] {
        &self.0.structs
    }

    pub(crate) fn systems(&self) -> &[SystemInfo] {
        &self.0.scripts.metadata.systems
    }

    /// The folder that source paths are relative to.
    pub(crate) fn root(&self) -> &Path {
        if let Origin::Folder(folder, _) = &self.0.origin { folder } else { Path::new("") }
    }

    pub(crate) fn uses_async(&self) -> bool {
        self.0.scripts.metadata.uses_async
    }

    /// Loads a new copy of the scripts into .NET.
    pub(crate) fn open(&self, loop_limit: Duration) -> Result<Session, ScriptError> {
        let bind = |system: &SystemInfo| SystemBinding {
            class: system.class.clone(),
            method: system.method.clone(),
            condition: system.condition.clone(),
            item_sizes: (system.spans.iter().map(|span| span.item.size))
                .chain(system.lookups.iter().map(|lookup| lookup.item.size))
                .collect(),
        };
        let request = OpenRequest {
            loop_limit_ms: loop_limit.as_millis().try_into().unwrap_or(u32::MAX),
            uses_async: self.uses_async(),
            assemblies: self.0.scripts.assemblies.clone(),
            classes: self.classes().iter().map(|class| class.name.clone()).collect(),
            systems: self.systems().iter().map(bind).collect(),
        };
        let runtime = self.stored_in().map_or_else(Runtime::get, Runtime::get_from)?;
        Session::open(runtime, &messages::encode(&request))
    }

    fn stored_in(&self) -> Option<&Path> {
        if let Origin::Stored(folder) = &self.0.origin { Some(folder) } else { None }
    }

    fn new(origin: Origin, scripts: CompiledScripts, warnings: Vec<Diagnostic>) -> Self {
        warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let mut hash = Xxh3::new();
        scripts.assemblies.iter().for_each(|assembly| hash.update(&assembly.image));
        let classes = sorted_classes(&scripts.metadata.classes);
        let data_classes = sorted_classes(&scripts.metadata.data_classes);
        let mut structs = Vec::from_iter(scripts.metadata.structs.iter().map(ScriptStruct::new));
        remove_ambiguous_names(
            structs.iter_mut().map(|it| (&*it.name, &mut it.former_names)).collect(),
        );
        let fingerprint = hash.digest128();
        Self(Arc::new(Compiled {
            origin,
            warnings,
            scripts,
            fingerprint,
            classes,
            data_classes,
            structs,
        }))
    }
}

fn sorted_classes(infos: &[messages::ClassInfo]) -> Vec<ScriptClass> {
    let mut classes = Vec::from_iter(infos.iter().map(ScriptClass::new));
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    remove_ambiguous_names(
        classes.iter_mut().map(|it| (&*it.name, &mut it.former_names)).collect(),
    );
    classes
}

/// Removes each former name that several types claim, since it is ambiguous.
fn remove_ambiguous_names(mut types: Vec<(&str, &mut Vec<String>)>) {
    let mut claims = BTreeMap::<String, Vec<&str>>::new();
    for (name, former_names) in &types {
        former_names.iter().for_each(|it| claims.entry(it.clone()).or_default().push(name));
    }
    for (former, claimants) in claims.into_iter().filter(|(_, claimants)| claimants.len() > 1) {
        let claimants = claimants.join(" and ");
        log::warn!("{claimants} each have the former name {former}, so none takes over its values");
        types.iter_mut().for_each(|(_, names)| names.retain(|name| *name != former));
    }
}

impl fmt::Debug for ScriptAssembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let classes: Vec<_> = self.classes().iter().map(|class| &class.name).collect();
        f.debug_struct("ScriptAssembly").field("classes", &classes).finish_non_exhaustive()
    }
}
