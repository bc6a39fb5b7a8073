//! Copies a file into a project, with everything that it refers to.
//!
//! Destinations are built from real files' names, never from text inside an asset, and each is
//! checked to lie in the project. No file that is there already is replaced.

mod data_assets;
mod dependencies;
mod plan;
mod scenes;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use filbert_scene::{AssetId, kind};
use rustc_hash::FxHashMap;

use self::data_assets::IncomingData;
use self::plan::{Content, Plan};
use self::scenes::{IncomingScene, Target};
use crate::cook::files_named_in;
use crate::data::Data;
use crate::data_asset::is_data_asset;
use crate::database::{AssetType, Assets, identify, read_dependencies};
use crate::error::{Error, Result};
use crate::files::{self, FileKind, SCENE_EXTENSION, paths};
use crate::project::{Project, ProjectSettings, own_file_in, write_project_file};
use crate::references::Dependency;
use crate::scene::open;
use crate::texture::Image;

/// What [`import_into`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// The project.
    pub project: Project,
    /// The files that were written, not counting sidecars. Files that the project had already are
    /// not listed.
    pub written: Vec<PathBuf>,
}

/// The file to import. It is read and checked before anything is written.
enum Input {
    /// A file that names no others, and the folder for its kind.
    Standalone(&'static Path),
    /// A `.material`, with the assets of the project that it is in.
    Material(Assets),
    /// Any other asset, the files that it names, and the folder for its kind.
    Other(Vec<Dependency>, &'static Path),
    /// A scene or a data asset, or with `None` a whole project, with that project's assets.
    Scenes(Assets, Option<PathBuf>),
}

/// Copies an asset, a scene or a whole project into the project at `folder`, which is created if
/// need be. The files that it refers to are copied too, and another engine's scenes become
/// Filbert's. No file is replaced, and running the same import again writes nothing.
///
/// A new project starts at the imported scene, with the source project's settings and an id of its
/// own. An existing project keeps its settings, with a warning for each input action that it
/// lacks. A model or a map gets no scene, and the files that it names keep their layout.
///
/// An existing file is reused if its bytes and import settings are equal. Otherwise the imported
/// file is renamed to `name 2`, and imported references follow it. A model or map that would then
/// find another asset's files moves to a folder of its own. A reference to a missing file becomes
/// empty.
///
/// Nothing is written outside the project, whatever paths an asset holds. A link that leads out of
/// the project is refused.
pub fn import_into(file: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<ImportReport> {
    let (file, mut folder) = (paths::in_real_folder(file.as_ref()), folder.as_ref());
    let input = Input::read(&file)?;
    if FileKind::of(folder) == Some(FileKind::Project) && !folder.is_dir() {
        folder = paths::folder_of(folder);
    }
    let existing = own_file_in(folder);
    let is_new = existing.is_none();
    crate::project::check_new_path(folder)?;
    let project = existing.map_or_else(|| Ok(Project::unwritten(folder)), Project::open)?;
    let (targets, unread, scene_count, data_assets) = Default::default();
    let plan = Plan::new(Assets::new(project.clone()));
    let mut copier = Copier { plan, targets, unread, scene_count, data_assets };

    let mut settings = project.settings().clone();
    match input {
        Input::Standalone(kind_folder) => {
            _ = copier.file(&file, &kind_folder.join(paths::name_of(&file)))?
        }
        Input::Material(_) if file.starts_with(project.root()) => {}
        Input::Material(source) => {
            let destination = folder_for(&file).join(paths::name_of(&file));
            copier.material(&source, source.id_of(&file), &destination)?;
        }
        Input::Other(dependencies, kind_folder) => {
            _ = copier.copy_to_own_folder(&file, &dependencies, kind_folder)?
        }
        Input::Scenes(source, scene) => {
            let start = copier.scenes(&source, scene)?;
            let source_settings = source.project().settings();
            let is_known = |name: &str| settings.actions.iter().any(|own| own.name == name);
            for action in source_settings.actions.iter().filter(|it| !is_new && !is_known(&it.name))
            {
                let name = &action.name;
                log::warn!("the scripts may need the action {name:?}; add it to the settings");
            }
            let start_scene = start.map(|start| paths::relative(project.root(), &start));
            let ProjectSettings { name, id, saves_from, icon, .. } = settings;
            settings = ProjectSettings {
                name,
                id,
                saves_from,
                icon,
                start_scene,
                ..source_settings.clone()
            };
        }
    }
    let written = copier.plan.write()?;
    copier.plan.assets.write_sidecars().iter().for_each(|error| log::warn!("{error}"));
    // The project file is written last. After a failure the folder is then still not a project, and
    // a second attempt still gives it the settings.
    if let Some(file) = project.file().filter(|_| is_new) {
        write_project_file(file, &settings)?;
    }
    Ok(ImportReport { project: Project::open(project.root())?, written })
}

impl Input {
    fn read(file: &Path) -> Result<Self> {
        let is_folder = files::metadata(file)?.is_dir();
        match if is_folder { Some(FileKind::Project) } else { FileKind::of(file) } {
            Some(FileKind::Texture) => {
                Image::load(file).map(|_| Self::Standalone(folder_for(file)))
            }
            Some(FileKind::Shader) => {
                files::read_text(file).map(|_| Self::Standalone(folder_for(file)))
            }
            Some(FileKind::Material) => {
                let source = Assets::new(Project::around(file)?);
                source.read_afresh::<kind::Material>(file)?;
                Ok(Self::Material(source))
            }
            Some(kind) if kind.is_project() => {
                Ok(Self::Scenes(Assets::new(Project::open(file)?), None))
            }
            Some(kind) if kind.is_scene() => {
                Ok(Self::Scenes(Assets::new(open(file)?.project), Some(file.to_owned())))
            }
            None if is_data_asset(file) => {
                let source = Assets::new(Project::around(file)?);
                source.read_afresh::<kind::DataAsset>(file)?;
                Ok(Self::Scenes(source, Some(file.to_owned())))
            }
            None if let Some(kind) = AssetType::by_extension(file) => {
                let source = Assets::new(Project::around(file)?);
                Ok(Self::Other(dependencies::of_own_format(&source, kind, file)?, kind.folder()))
            }
            _ => {
                let (dependencies, warnings) = read_dependencies(file)?;
                warnings.iter().for_each(|warning| log::warn!("{warning}"));
                let kind = identify(file).ok_or_else(|| Error::about(file, "it has changed"))?;
                Ok(Self::Other(dependencies, kind.folder()))
            }
        }
    }
}

struct Copier {
    plan: Plan,
    /// Where each of the source's assets goes.
    targets: FxHashMap<AssetId, Target>,
    /// The scenes that have been given an index, and are still to be read.
    unread: VecDeque<AssetId>,
    scene_count: usize,
    /// The data assets that have paths. Their text waits for the paths of the scenes.
    data_assets: Vec<IncomingData>,
}

impl Copier {
    fn root(&self) -> &Path {
        self.plan.root()
    }

    fn copy(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.plan.add(to, Content::Copy(from.to_owned()))
    }

    fn file(&mut self, from: &Path, destination: &Path) -> Result<PathBuf> {
        if from.starts_with(self.root()) {
            return Ok(from.to_owned());
        }
        let to = self.plan.find_path(destination, |to| self.plan.can_hold(to, from));
        self.copy(from, &to).map(|()| to)
    }

    /// Copies a file and those that it names into a folder of their own, keeping their relative
    /// paths so that the references still work.
    fn copy_to_own_folder(
        &mut self,
        file: &Path,
        dependencies: &[Dependency],
        kind_folder: &Path,
    ) -> Result<PathBuf> {
        let found = || dependencies.iter().filter(|it| it.found && it.path.is_file());
        if file.starts_with(self.root()) && found().all(|it| it.path.starts_with(self.root())) {
            return Ok(file.to_owned());
        }
        // Pairs of a file and its path in the new layout. A file that is named by an absolute path
        // goes beside the file that names it.
        let mut layout = vec![(file, file.to_owned())];
        for dependency in found() {
            let referrer = layout.iter().find(|(from, _)| *from == dependency.referrer);
            let folder = paths::folder_of(referrer.map_or(file, |(_, destination)| destination));
            let name = match dependency.absolute || referrer.is_none() {
                true => paths::name_of(&dependency.path),
                false => paths::relative(paths::folder_of(&dependency.referrer), &dependency.path),
            };
            let destination = if dependency.absolute || referrer.is_some() {
                paths::join(folder, name.as_ref())
            } else {
                dependency.path.clone()
            };
            layout.push((&dependency.path, destination));
        }
        let holds_all =
            |top: &&Path| layout.iter().all(|(_, destination)| destination.starts_with(top));
        let top = file.ancestors().skip(1).find(holds_all);
        let top = top.ok_or_else(|| Error::about(file, "its files are on different drives"))?;
        let under = |folder: &Path, destination: &Path| {
            folder.join(destination.strip_prefix(top).unwrap_or(destination))
        };

        if layout.len() == 1 {
            return self.file(file, &kind_folder.join(paths::name_of(file)));
        }
        // A leading dot would hide the folder, and dots alone would climb out of it.
        let name = file.file_stem().unwrap_or_default().to_string_lossy().replace(['.', '\\'], "_");
        let is_usable = |folder: &Path| {
            !folder.is_file()
                && layout.iter().all(|(from, destination)| {
                    self.plan.can_hold(&under(folder, destination), from)
                })
        };
        let folder = self.plan.find_path(&kind_folder.join(name), is_usable);
        layout
            .iter()
            .try_for_each(|(from, destination)| self.copy(from, &under(&folder, destination)))?;
        Ok(under(&folder, file))
    }

    /// Copies a project's file and those that it names. Each keeps its path within the project. If
    /// one of those paths is taken, all go to a folder of their own instead.
    fn copy_with_dependencies(&mut self, assets: &Assets, file: &Path) -> Result<PathBuf> {
        let source = assets.project();
        let named = match AssetType::by_extension(file) {
            Some(kind) => {
                let mut named = dependencies::of_own_format(assets, kind, file).unwrap_or_default();
                // Scenes and materials hold references, which a plain copy would not update.
                let has_references = |it: &mut Dependency| {
                    let kind = FileKind::of(&it.path).filter(|_| it.found);
                    kind.is_some_and(|kind| kind.is_scene() || kind == FileKind::Material)
                };
                for dependency in named.extract_if(.., has_references) {
                    self.asset(assets, assets.id_of(dependency.path))?;
                }
                Some((named, kind))
            }
            None => identify(file).and_then(|kind| Some((read_dependencies(file).ok()?.0, kind))),
        };
        let Some((dependencies, kind)) = named.filter(|it| !it.0.is_empty()) else {
            return self.file(file, &destination_of(source, file));
        };
        let found = || dependencies.iter().filter(|it| it.found);
        let members = || found().map(|it| it.path.as_path()).chain([file]);
        let root = self.root().to_owned();
        let home =
            |from: &Path| paths::resolve(&root, &destination_of(source, from).to_string_lossy());
        let fits = |from: &Path| {
            from.starts_with(source.asset_folder()) && self.plan.can_hold(&home(from), from)
        };
        if file.starts_with(&root) || found().any(|it| it.absolute) || !members().all(fits) {
            return self.copy_to_own_folder(file, &dependencies, kind.folder());
        }
        members().try_for_each(|from| self.copy(from, &home(from)))?;
        Ok(home(file))
    }

    /// Copies one scene or data asset, or a whole project, along with the scripts. Returns the
    /// start scene.
    fn scenes(&mut self, source: &Assets, only: Option<PathBuf>) -> Result<Option<PathBuf>> {
        let project = source.project();
        for script in project.script_files() {
            let to = self.root().join(destination_of(project, &script));
            if script.starts_with(self.root()) {
                continue;
            } else if !self.plan.can_hold(&to, &script) {
                // The script is not renamed, since two copies would define its classes twice.
                log::warn!("{}: this differs from {}, and stays", to.display(), script.display());
            }
            self.copy(&script, &to)?;
        }
        let everything = project.own_folder().filter(|_| only.is_none()).map(paths::walk);
        let is_wanted = |file: &PathBuf| match FileKind::of(file) {
            Some(kind) => kind.is_asset(),
            None => true,
        };
        let build_folder = project.foreign_format().and_then(|format| format.build_folder());
        let is_build = |file: &PathBuf| {
            build_folder.is_some_and(|folder| destination_of(project, file).starts_with(folder))
                && FileKind::of(file).is_none()
        };
        for file in everything.into_iter().flatten().filter(|it| is_wanted(it) && !is_build(it)) {
            self.asset(source, source.id_of(file))?;
        }
        let start = only.or_else(|| project.start_scene()).filter(|start| start.is_file());
        let start = start.map(|start| self.asset(source, source.id_of(start))).transpose()?;
        let mut incoming = Vec::new();
        while let Some(id) = self.unread.pop_front() {
            incoming.push(self.read_scene(source, id)?);
        }
        let destinations = scenes::choose_paths(&mut self.plan, &incoming)?;
        self.plan_data_assets(source, &destinations)?;
        self.warn_of_new_names(source, &destinations);
        Ok(start
            .filter(|start| !is_data_asset(start.path(&destinations)))
            .map(|start| start.path(&destinations).to_owned()))
    }

    /// Warns of renamed files that a script loads by path, since the script would get another file
    /// or none.
    fn warn_of_new_names(&self, source: &Assets, destinations: &[PathBuf]) {
        let scripts = source.project().script_files();
        let named = files_named_in(source.project(), &scripts);
        for (file, script) in named {
            let Some(target) = self.targets.get(&source.id_of(&file)) else { continue };
            let old = paths::relative(source.project().root(), &file);
            let new = paths::relative(self.root(), target.path(destinations));
            if !old.eq_ignore_ascii_case(&new) {
                log::warn!(
                    "{}: it names {old:?}, which is now {new:?}; change its copy",
                    script.display()
                );
            }
        }
    }

    fn asset(&mut self, source: &Assets, id: AssetId) -> Result<Target> {
        if let Some(target) = self.targets.get(&id) {
            return Ok(target.clone());
        }
        let from = source.path_of(id).unwrap_or_default();
        let (destination, kind) = (destination_of(source.project(), &from), FileKind::of(&from));
        let is_here = from.starts_with(self.root());
        let target = if !from.is_file() {
            log::warn!("{}: no such file; the reference to it is kept", from.display());
            // The project may have an unrelated file of that name.
            let to = self.plan.find_path(&destination, |to| self.plan.is_free(to));
            self.plan.add(&to, Content::Reserved)?;
            Target::Missing(to)
        } else if kind == Some(FileKind::Scene) && is_here && source.project().root() == self.root()
        {
            Target::File(from)
        } else if kind.is_some_and(FileKind::is_scene) {
            self.unread.push_back(id);
            self.scene_count += 1;
            Target::Scene(self.scene_count - 1)
        } else if kind == Some(FileKind::Material) && !is_here {
            Target::File(self.material(source, id, &destination)?)
        } else if is_data_asset(&from) && !is_here {
            Target::File(self.data_asset(source, id, &destination)?)
        } else {
            Target::File(self.copy_with_dependencies(source, &from)?)
        };
        self.targets.insert(id, target.clone());
        Ok(target)
    }

    fn read_scene(&mut self, source: &Assets, id: AssetId) -> Result<IncomingScene> {
        let from = source.path_of(id).unwrap_or_default();
        let mut destination = destination_of(source.project(), &from);
        if FileKind::of(&from) != Some(FileKind::Scene) {
            destination.set_extension(SCENE_EXTENSION);
        }
        let mut scene = source.project().load_scene(&from)?;
        scene.check_nesting(source, Some(id.into()))?;
        scene.name_overrides(source);
        let (mut links, mut outcome) = (FxHashMap::default(), Ok(()));
        scene.visit_data(|data| match data {
            Data::Asset(link)
                if !link.path.is_empty() && outcome.is_ok() && !links.contains_key(link) =>
            {
                let target = self.asset(source, source.follow(link));
                outcome = target.map(|target| _ = links.insert(link.clone(), target));
            }
            _ => {}
        });
        outcome.map(|()| IncomingScene { scene, destination, links })
    }

    fn material(&mut self, source: &Assets, id: AssetId, destination: &Path) -> Result<PathBuf> {
        let mut material = source.try_import::<kind::Material>(id).loaded()?;
        // The material's target is recorded first, so that one which refers to itself is not
        // followed for ever.
        self.targets.insert(id, Target::File(self.root().join(destination)));
        let mut outcome = Ok(());
        material.map_assets(|id| match self.asset(source, id) {
            Ok(Target::File(to) | Target::Missing(to)) => self.plan.assets.id_of(to),
            Ok(Target::Scene(_)) => id,
            Err(error) => {
                outcome = Err(error);
                id
            }
        });
        outcome?;
        let Plan { assets, .. } = &self.plan;
        let to = self.plan.find_path(destination, |to| {
            let there = || assets.try_import::<kind::Material>(assets.id_of(to)).data;
            self.plan.is_free(to) || (to.is_file() && there().as_ref() == Some(&material))
        });
        self.plan.add(&to, Content::Material(Box::new(material))).map(|()| to)
    }
}

/// The relative path to copy a file to: its path within the source project, or `imported/` if it
/// lies outside.
fn destination_of(project: &Project, file: &Path) -> PathBuf {
    let inside = file.strip_prefix(project.asset_folder()).or(file.strip_prefix(project.root()));
    inside.map_or_else(|_| Path::new("imported").join(paths::name_of(file)), Path::to_owned)
}

/// The folder that a file of one of Filbert's own formats is copied to.
fn folder_for(file: &Path) -> &'static Path {
    AssetType::of_file(file).map_or(Path::new(""), AssetType::folder)
}
