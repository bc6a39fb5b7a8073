//! Keeps older scenes correct when a prefab is saved. A scene of format version 2 overrides list
//! items by position, so changing the prefab could change what those overrides mean.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filbert_scene::StableId;

use crate::data::Data;
use crate::database::Assets;
use crate::error::Result;
use crate::files::{self, FileKind};
use crate::project::Project;
use crate::scene::Scene;
use crate::scene::prefab::patch;
use crate::scene::values::class_of;

/// A scene of format version 2. `named` is the same scene with its overrides resolved against the
/// prefab as it was before the save.
struct Dependent {
    path: PathBuf,
    written: Scene,
    named: Scene,
    modified: Option<SystemTime>,
}

impl Project {
    /// Calls `write` to replace the scene at `path` with `new`. Other scenes whose overrides would
    /// then mean something else are saved in the present format, where they keep their meaning.
    pub(super) fn replace_prefab(
        &self,
        path: &Path,
        new: &Scene,
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let is_reshaped = self.file().is_some()
            && !self.is_read_only()
            && path.extension().is_some_and(|it| it.eq_ignore_ascii_case(files::PREFAB_EXTENSION))
            && path.is_file()
            && self.load_scene(path).is_ok_and(|old| outline(&old) != outline(new));
        let dependents =
            if is_reshaped { self.scenes_with_unnamed_overrides(path) } else { Vec::new() };
        write()?;
        if dependents.is_empty() {
            return Ok(());
        }
        let assets = Assets::new(self.clone());
        for Dependent { path, mut written, named, modified } in dependents {
            let mut meant = named.clone();
            meant.name_overrides(&assets);
            written.name_overrides(&assets);
            if written.to_text() == meant.to_text() {
                continue;
            }
            match self.write_scene(&named, &path) {
                // The scene's meaning is unchanged. Restore its modification time, so that an
                // editor that has it open won't offer to reload it.
                Ok(()) => modified.into_iter().for_each(|time| {
                    _ = File::options()
                        .write(true)
                        .open(&path)
                        .and_then(|it| it.set_modified(time));
                }),
                Err(error) => {
                    log::warn!("{error}; check its overrides, as their prefab has changed")
                }
            }
        }
        Ok(())
    }

    fn scenes_with_unnamed_overrides(&self, except: &Path) -> Vec<Dependent> {
        let assets = Assets::new(self.clone());
        let except = files::paths::in_real_folder(except);
        let is_other =
            |path: &PathBuf| FileKind::of(path) == Some(FileKind::Scene) && *path != except;
        let read = |path: PathBuf| {
            let written = self.load_scene(&path).ok().filter(Scene::has_unnamed_overrides)?;
            written.check_nesting(&assets, None).ok()?;
            let (mut named, modified) = (written.clone(), path.metadata().ok()?.modified().ok());
            named.name_overrides(&assets);
            Some(Dependent { path, written, named, modified })
        };
        self.asset_files().into_iter().filter(is_other).filter_map(read).collect()
    }
}

/// A summary of all that overrides by position depend on: the prefab's roots, and the items of each
/// list of structs.
fn outline(scene: &Scene) -> Vec<(StableId, String)> {
    fn lists(data: &Data, found: &mut dyn FnMut(String)) {
        for item in data.items().iter().filter(|item| matches!(item, Data::Struct(_))) {
            found(class_of(item).map_or_else(|| item.to_string(), str::to_owned));
        }
        let inner = data.fields().iter().map(|(_, field)| field).chain(data.items());
        inner.for_each(|inner| lists(inner, found));
    }
    let mut outline = Vec::new();
    for entity in &scene.entities {
        outline.extend(entity.parent.is_none().then(|| (entity.id, String::new())));
        let parts = entity.instance.iter().flat_map(|instance| &instance.parts);
        for component in parts.flat_map(|part| &part.components).chain(&entity.components) {
            if entity.instance.is_some() && patch::has_items(&component.data) {
                outline.push((entity.id, component.data.to_string()));
            }
            lists(&component.data, &mut |item| outline.push((entity.id, item)));
        }
    }
    outline
}
