//! `filbert check`: finds a project's faults without running any of it.

#[cfg(feature = "scripting")]
mod saved_values;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use filbert_assets::{
    AssetType, Assets, FileKind, Findings, Material, Project, Scene, is_data_asset,
};
use filbert_ecs::prelude::*;
use filbert_scene::{AssetId, MeshRenderer, SceneCheck, StableId, kind};

use crate::{App, Engine, Error};

/// What [`check()`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One message for each fault, which names its file and place.
    pub faults: Vec<String>,
    /// How many scenes, assets and scripts were looked at.
    pub files: usize,
    /// The faults that stop an export: a scene or a data asset would not load as it was written.
    pub(crate) fatal_faults: Vec<String>,
    /// The materials whose values have been checked against their shaders.
    materials: HashSet<AssetId>,
}

/// Checks a whole project, one scene with what it uses, or one asset. Scripts are compiled and
/// not run, and nothing is written in the project. `engine` supplies a game's own components.
pub fn check(mut engine: Engine, path: &Path) -> Result<Report, Error> {
    let mut report = Report::default();
    let kind = if path.is_dir() { Some(FileKind::Project) } else { FileKind::of(path) };
    match kind {
        Some(FileKind::Project | FileKind::HazelProject) => {
            engine.set_project(Project::open(path)?);
            engine.assets().assume_unchanged();
            report.project(&mut engine);
        }
        Some(kind) if kind.is_scene() => {
            let scene = engine.open(path)?.scene;
            engine.assets().assume_unchanged();
            let scripts_compiled = report.scripts(&mut engine);
            report.scene(&engine, &scene, scripts_compiled);
        }
        _ => {
            if AssetType::of_file(path).is_none() {
                // This fails, with the importer's own reason why the file can't be read.
                filbert_import::import(path, &Default::default())?;
            }
            let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            if kind == Some(FileKind::Material) || is_data_asset(&path) {
                engine.set_project(Project::around(&path)?);
            }
            report.asset(&engine, &path, &engine.assets().check(&path));
            if is_data_asset(&path) && report.scripts(&mut engine) {
                report.data_asset(&engine, engine.assets().id_of(&path));
            }
            if kind == Some(FileKind::Shader) && report.faults.is_empty() {
                let shader = engine.assets().id_of(&path).into();
                report.shader(engine.assets(), &Material { shader, ..Material::default() }, &path);
            }
        }
    }
    Ok(report.without_repeats())
}

impl Report {
    /// Checks an export's scenes, materials and data assets. The scripts have compiled, and the
    /// other files have been imported.
    #[cfg(feature = "cli")]
    pub(crate) fn of_export(engine: &Engine, files: &[filbert_assets::PackedFile]) -> Self {
        let (mut report, assets) = (Self::default(), engine.assets());
        report.actions(assets.project());
        for file in files {
            match FileKind::of(&file.name) {
                Some(FileKind::Material) => report.material(assets, assets.id_of(&file.name)),
                Some(kind) if kind.is_scene() => {
                    let path = assets.path_of(assets.id_of(&file.name)).unwrap_or_default();
                    let before = report.fatal_faults.len();
                    report.scene_file(engine, &path, cfg!(feature = "scripting"));
                    // A scene that nothing uses only has to load.
                    let load = |scene: Scene| scene.spawn(&mut App::preview(engine).world);
                    if report.fatal_faults.len() > before
                        && file.reason == filbert_assets::Reason::Own
                        && assets.project().load_scene(&path).and_then(load).is_ok()
                    {
                        report.fatal_faults.truncate(before);
                    }
                }
                None if is_data_asset(file.name.as_ref()) => {
                    let before = report.faults.len();
                    report.data_asset(engine, assets.id_of(&file.name));
                    if file.reason != filbert_assets::Reason::Own {
                        report.fatal_faults.extend_from_slice(&report.faults[before..]);
                    }
                }
                _ => {}
            }
        }
        report.without_repeats()
    }

    fn without_repeats(mut self) -> Self {
        for faults in [&mut self.faults, &mut self.fatal_faults] {
            let mut seen = HashSet::new();
            faults.retain(|fault| seen.insert(fault.clone()));
        }
        self
    }

    fn project(&mut self, engine: &mut Engine) {
        let scripts_compiled = self.scripts(engine);
        let project = engine.assets().project();
        for (what, path) in [("start scene", project.start_scene()), ("icon", project.icon())] {
            if let Some(path) = path.filter(|path| !path.is_file()) {
                let (file, path) =
                    (project.file().unwrap_or(project.root()).display(), path.display());
                self.faults.push(format!("{file}: its {what} is missing: no such file as {path}"));
            }
        }
        self.actions(project);
        project.unportable_names().iter().for_each(|warning| log::warn!("{warning}"));
        self.faults.extend(engine.assets().ambiguities().iter().map(ToString::to_string));
        for file in project.asset_files() {
            match FileKind::of(&file).is_some_and(FileKind::is_scene) {
                true => self.scene_file(engine, &file, scripts_compiled),
                false => self.asset(engine, &file, &engine.assets().check_unused(&file)),
            }
            if scripts_compiled && is_data_asset(&file) {
                self.data_asset(engine, engine.assets().id_of(&file));
            }
        }
    }

    fn scene_file(&mut self, engine: &Engine, file: &Path, scripts_compiled: bool) {
        match engine.assets().project().load_scene(file) {
            Ok(scene) => self.scene(engine, &scene, scripts_compiled),
            Err(error) => {
                self.faults.push(error.to_string());
                self.fatal_faults.push(error.to_string());
            }
        }
    }

    fn actions(&mut self, project: &Project) {
        let (file, mut names) = (project.file().unwrap_or(project.root()), HashSet::new());
        for (index, action) in project.settings().actions.iter().enumerate() {
            let cause = match action.name.as_str() {
                "" => "it has no name".to_owned(),
                name if !names.insert(name) => format!("it replaces an earlier {name:?}"),
                _ => continue,
            };
            self.faults.push(format!("{}: actions[{index}]: {cause}", file.display()));
        }
    }

    fn asset(&mut self, engine: &Engine, path: &Path, faults: &[filbert_assets::Error]) {
        self.files += 1;
        self.faults.extend(faults.iter().map(ToString::to_string));
        if faults.is_empty() && FileKind::of(path) == Some(FileKind::Material) {
            self.material(engine.assets(), engine.assets().id_of(path));
        }
    }

    /// Checks a data asset's values against its class. The scripts have compiled.
    #[cfg_attr(not(feature = "scripting"), allow(unused_variables))]
    fn data_asset(&mut self, engine: &Engine, id: AssetId) {
        #[cfg(feature = "scripting")]
        self.faults.extend(saved_values::data_asset_faults(engine, id));
    }

    fn material(&mut self, assets: &Assets, id: AssetId) {
        let path = assets.path_of(id).unwrap_or_default();
        if self.materials.insert(id) && assets.check(&path).is_empty() {
            self.shader(assets, &assets.get::<kind::Material>(id.into()), &path);
        }
    }

    /// Compiles the shader of the material at `path`, and checks the material's values against it.
    #[cfg(feature = "graphics")]
    fn shader(&mut self, assets: &Assets, material: &Material, path: &Path) {
        let shader = assets.get(material.shader);
        if shader.is_placeholder {
            return;
        }
        match filbert_render::ShaderInputs::of(&shader) {
            Ok(inputs) => {
                let faults = inputs.faults(&material.values);
                self.faults.extend(faults.map(|it| format!("{}: values.{it}", path.display())));
            }
            Err(error) => self.faults.push(error.to_string()),
        }
    }

    #[cfg(not(feature = "graphics"))]
    fn shader(&mut self, _: &Assets, _: &Material, _: &Path) {}

    fn scene(&mut self, engine: &Engine, scene: &Scene, scripts_compiled: bool) {
        self.files += 1;
        let mut app = App::preview(engine);
        let mut findings = scene.check(&mut app.world);
        self.fatal_faults.extend(findings.errors.iter().map(ToString::to_string));
        for fault in SceneCheck::run_all(&app.world, scripts_compiled) {
            findings.report(id_of(&app.world, fault.entity), fault.component, fault.message);
        }
        if scripts_compiled {
            check_classes(engine, &app.world, &mut findings);
        }
        findings.faults.sort_by_key(filbert_assets::Error::line);
        self.faults.extend(findings.faults.iter().map(ToString::to_string));
        let renderers = app.world.iter_filtered::<&MeshRenderer, IncludeDisabled>();
        let assets = engine.assets();
        for id in renderers.filter_map(|it| it.material.id()).collect::<BTreeSet<_>>() {
            self.material(assets, id);
        }
    }

    /// Compiles the scripts, and returns whether that succeeded.
    #[cfg(feature = "scripting")]
    fn scripts(&mut self, engine: &mut Engine) -> bool {
        self.files += engine.assets().project().script_files().len();
        let Err(error) = engine.compile_scripts() else { return true };
        match error {
            Error::Scripts(filbert_scripting::ScriptError::Compile(all)) => {
                self.faults.extend(all.iter().filter(|it| it.is_error).map(ToString::to_string));
            }
            // Report this as a fault, since a check must not pass without having read the scripts.
            error => self.faults.push(format!("the scripts cannot be checked: {error}")),
        }
        false
    }

    #[cfg(not(feature = "scripting"))]
    fn scripts(&mut self, _: &mut Engine) -> bool {
        false
    }
}

fn id_of(world: &World, entity: Entity) -> StableId {
    world.get(entity).copied().unwrap_or_default()
}

#[cfg(feature = "scripting")]
fn check_classes(engine: &Engine, world: &World, findings: &mut Findings) {
    let scripted = world.iter_filtered::<(Entity, &filbert_scene::Scripts), IncludeDisabled>();
    for (entity, scripts) in scripted {
        for slot in scripts.slots.iter().filter(|slot| !slot.class.is_empty()) {
            let (id, name) = (id_of(world, entity), &slot.class);
            let Some(class) = engine.scripts().and_then(|assembly| assembly.class(name)) else {
                let cause = format!("Scripts: no script defines the class `{name}`");
                findings.report(id, "Scripts", cause);
                continue;
            };
            for path in class.misfits(&slot.fields) {
                let cause = format!("Scripts: the value of {name}.{path} doesn't fit its type");
                findings.report(id, "Scripts", cause);
            }
            for (path, kind, asset) in class.assets_in(&slot.fields) {
                if let Some(cause) = saved_values::script_field_fault(engine, kind, asset) {
                    findings.report(id, "Scripts", format!("Scripts: {name}.{path}: {cause}"));
                }
            }
        }
    }
}

#[cfg(not(feature = "scripting"))]
fn check_classes(_: &Engine, _: &World, _: &mut Findings) {}
