//! A project's scripts, compiled.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use xxhash_rust::xxh3::Xxh3;

use crate::{
    Diagnostic, ScriptClass, ScriptError, ScriptSettings, Source, class, compile,
    components::ScriptStruct,
    host::{
        Runtime, Session,
        wire::{Reader, Writer},
    },
    source::{Files, Library},
    stored,
    systems::ScriptSystem,
};

/// Compiled scripts, and a description of their classes, components and systems. Clones are cheap.
///
/// Compiling runs none of the scripts' code. To play them, give them to a world with
/// [`set_scripts`](crate::set_scripts); each world loads a copy of its own, with fresh statics.
#[derive(Clone)]
pub struct ScriptAssembly(Arc<Compiled>);

struct Compiled {
    origin: Origin,
    warnings: Vec<Diagnostic>,
    /// The compiler's reply, from which the rest is read.
    product: Vec<u8>,
    /// A hash of the code.
    fingerprint: u128,
    /// The scripts themselves, and then the libraries that they use.
    assemblies: Vec<Library>,
    uses_async: bool,
    classes: Vec<ScriptClass>,
    structs: Vec<ScriptStruct>,
    systems: Vec<ScriptSystem>,
}

enum Origin {
    Memory,
    Folder(PathBuf, Files),
    Stored(PathBuf),
}

impl ScriptAssembly {
    /// Compiles every `.cs` file under a folder, but for those in `bin`, `obj` and hidden folders,
    /// against the .NET libraries there. With neither it returns `None`, and doesn't look for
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
        let output = compile::scripts(folder, &files, generated)?;
        Ok(Some(Self::read(Origin::Folder(folder.to_owned(), files), output)))
    }

    /// Compiles sources held in memory. Warnings are logged.
    pub fn compile(sources: &[Source]) -> Result<Self, ScriptError> {
        Self::compile_with(sources, &[])
    }

    /// Like [`compile`](Self::compile), with generated code for the scripts to use.
    pub fn compile_with(sources: &[Source], generated: &[Source]) -> Result<Self, ScriptError> {
        let files = Files { sources: sources.to_vec(), ..Files::default() };
        Ok(Self::read(Origin::Memory, compile::scripts(Path::new(""), &files, generated)?))
    }

    /// Readies the compiler, so that the first change to a script compiles as quickly as later
    /// ones. It takes seconds: call it on another thread.
    pub fn warm_up() -> Result<(), ScriptError> {
        compile::warm_up()
    }

    /// Writes the scripts, their libraries and the engine's C# API into a folder, from which
    /// [`load`](Self::load) reads them.
    pub fn save(&self, folder: &Path) -> Result<(), ScriptError> {
        stored::save(folder, self.stored_in(), &self.0.assemblies[1..], &self.0.product)
    }

    /// Reads what this version of the engine has [saved](Self::save). Playing it needs only the
    /// .NET runtime, which is looked for in the folder's `dotnet` first.
    pub fn load(folder: &Path) -> Result<Self, ScriptError> {
        Ok(Self::read(Origin::Stored(folder.to_owned()), stored::load(folder)?))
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

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Whether a script or library in the folder that this was compiled from has been added,
    /// removed or changed since. It reads them all.
    pub fn is_outdated(&self) -> bool {
        let Origin::Folder(folder, files) = &self.0.origin else { return false };
        !Files::read(folder).is_ok_and(|now| now == *files)
    }

    /// Whether both hold the same code.
    pub fn is(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }

    /// Whether a scene loads alike under both: they have the same component structs, and the same
    /// classes if either has former names in those.
    #[doc(hidden)]
    pub fn reads_scenes_like(&self, other: Option<&Self>) -> bool {
        let shapes =
            |it: &Self| Some(class::shapes(it.classes())).filter(|it| it.has_former_names());
        self.structs() == other.map_or(&[][..], Self::structs)
            && shapes(self) == other.and_then(shapes)
    }

    pub(crate) fn class_index(&self, name: &str) -> Option<usize> {
        self.classes().binary_search_by(|class| class.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn structs(&self) -> &[ScriptStruct] {
        &self.0.structs
    }

    pub(crate) fn systems(&self) -> &[ScriptSystem] {
        &self.0.systems
    }

    /// The folder that source paths are relative to.
    pub(crate) fn root(&self) -> &Path {
        if let Origin::Folder(folder, _) = &self.0.origin { folder } else { Path::new("") }
    }

    pub(crate) fn uses_async(&self) -> bool {
        self.0.uses_async
    }

    /// Loads a fresh copy.
    pub(crate) fn open(&self, settings: &ScriptSettings) -> Result<Session, ScriptError> {
        let mut request = Writer::default();
        request.write(u32::try_from(settings.loop_limit.as_millis()).unwrap_or(u32::MAX));
        request.write(self.0.uses_async);
        request.list(&self.0.assemblies, |request, assembly| {
            request.bytes(&assembly.image);
            request.bytes(&assembly.symbols);
        });
        request.list(self.classes(), |request, class| request.text(&class.name));
        request.list(self.systems(), |request, system| system.write(request, self.structs()));
        let runtime = self.stored_in().map_or_else(Runtime::get, Runtime::get_from)?;
        Session::open(runtime, &request.0)
    }

    fn stored_in(&self) -> Option<&Path> {
        if let Origin::Stored(folder) = &self.0.origin { Some(folder) } else { None }
    }

    fn read(origin: Origin, output: compile::Output) -> Self {
        let compile::Output { warnings, libraries, product } = output;
        warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let mut reply = Reader(&product);
        let mut assemblies = vec![Library::new("", reply.bytes(), reply.bytes())];
        let used = reply.list(Reader::text);
        assemblies.extend(libraries.into_iter().filter(|library| used.contains(&library.path)));
        let mut hash = Xxh3::new();
        assemblies.iter().for_each(|assembly| hash.update(&assembly.image));
        let uses_async = reply.flag();
        let mut classes = reply.list(ScriptClass::read);
        classes.sort_by(|a, b| a.name.cmp(&b.name));
        let (mut structs, systems) =
            (reply.list(ScriptStruct::read), reply.list(ScriptSystem::read));
        drop_shared_names(classes.iter_mut().map(|it| (&*it.name, &mut it.former_names)).collect());
        drop_shared_names(structs.iter_mut().map(|it| (&*it.name, &mut it.former_names)).collect());
        Self(Arc::new(Compiled {
            origin,
            warnings,
            product,
            fingerprint: hash.digest128(),
            assemblies,
            uses_async,
            classes,
            structs,
            systems,
        }))
    }
}

/// A former name that several types claim leads to none of them.
fn drop_shared_names(mut types: Vec<(&str, &mut Vec<String>)>) {
    let mut claims = BTreeMap::<String, Vec<&str>>::new();
    for (name, former_names) in &types {
        former_names.iter().for_each(|it| claims.entry(it.clone()).or_default().push(name));
    }
    for (former, heirs) in claims.into_iter().filter(|(_, heirs)| heirs.len() > 1) {
        let heirs = heirs.join(" and ");
        log::warn!("{heirs} each have the former name {former}, so none takes over its values");
        types.iter_mut().for_each(|(_, names)| names.retain(|name| *name != former));
    }
}

impl fmt::Debug for ScriptAssembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let classes: Vec<_> = self.classes().iter().map(|class| &class.name).collect();
        f.debug_struct("ScriptAssembly").field("classes", &classes).finish_non_exhaustive()
    }
}
