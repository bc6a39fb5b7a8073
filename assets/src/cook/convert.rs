//! Turns one file into a pack's entries, and queues the files that it uses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use filbert_ecs::reflect::{Encoder, Reflect, Shape};
use filbert_scene::{AssetId, ScriptShapes, kind};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::cooker::{Cooker, NewWorld, alias};
use super::select::{self, Certainty};
use super::text_fields::{TextLinks, Use};
use super::{Reason, source_code};
use crate::data::Data;
use crate::data_asset::{DataFile, is_data_asset};
use crate::database::{
    Asset, AssetType, EmbeddedImage, has_shared_extension, has_text_extension, identify, is_asset,
    is_loadable,
};
use crate::error::{Error, Result};
use crate::files::{self, FileKind, paths};
use crate::ids::Sidecar;
use crate::pack::{Content, ImportedData, Metadata, encode};
use crate::references::{FileRef, FileRole};
use crate::scene::{Scene, scene_format_of};

impl Cooker<'_, '_> {
    pub(super) fn add(
        &mut self,
        id: AssetId,
        reason: &Reason,
        new_world: &mut NewWorld<'_>,
    ) -> Result<()> {
        let unknown = || Error::new(format!("no asset in the project has the id {id}"));
        let (path, name) = (self.assets.path_of(id).ok_or_else(unknown)?, self.name_of(id));
        match FileKind::of(&path) {
            Some(FileKind::Texture) => self.texture(id, &name),
            None if EmbeddedImage::at(&path).is_some() => self.texture(id, &name),
            Some(kind) if kind.is_scene() => {
                let scene = self.prefab(id, &name)?;
                new_world().map_or(Ok(()), |world| self.pack.add_scene(&name, &scene, world))
            }
            Some(FileKind::Material) => self.material(id, &name),
            Some(FileKind::Shader) if self.selection.scripts.is_some() => {
                let text = source_code::without_comments(&self.import::<kind::Shader>(id)?.0.text);
                self.pack.add(id, &name, Content::File, &encode(&text.as_bytes()))
            }
            None if is_data_asset(&path) => self.data_asset(id, &name, &path),
            None if let Some(kind) = AssetType::by_extension(&path) => {
                let ((), dependencies) = kind.try_import(self.assets, id).faultless()?;
                for file in dependencies.into_iter().filter(|file| file.is_file()) {
                    self.enqueue_for(id, self.assets.id_of(file));
                }
                self.plain_file(id, &name, &path)
            }
            _ => self.foreign_or_plain_file(id, &name, &path, reason),
        }
    }

    /// Imports an asset that must have no faults. Returns it, and the other files that it depends
    /// on.
    fn import<K: Asset>(&self, id: AssetId) -> Result<(K::Data, Vec<PathBuf>)> {
        self.assets.try_import::<K>(id).faultless()
    }

    fn texture(&mut self, id: AssetId, name: &str) -> Result<()> {
        let (texture, _) = self.import::<kind::Texture>(id)?;
        self.pack.add_texture(id, name, &texture)?;
        if texture.settings.grid.is_some() {
            for outcome in AssetType::of_grids().filter_map(|it| it.import_grid(self.assets, id)) {
                self.imported(id, name, (outcome.faultless()?.0, Vec::new()))?;
            }
        }
        Ok(())
    }

    fn material(&mut self, id: AssetId, name: &str) -> Result<()> {
        let (mut material, _) = self.import::<kind::Material>(id)?;
        material.map_assets(|used| {
            self.enqueue_for(id, used);
            used
        });
        self.pack.add(id, name, Content::File, &encode(&material.to_bytes()))
    }

    fn prefab(&mut self, id: AssetId, name: &str) -> Result<Scene> {
        let mut scene = self.import::<kind::Prefab>(id)?.0.scene;
        scene.strip_comments();
        self.game.inspect(|world| scene.strip_unused_values(world));
        let mut text_links = TextLinks::default();
        scene.visit_data(|data| self.follow_references(id, data, &mut text_links));
        let text = scene.to_text();
        self.pack.add(id, name, Content::Prefab, text.as_bytes())?;
        self.pack.add_metadata(id, Metadata::Hash, &xxh3_64(text.as_bytes()).to_le_bytes())?;
        Ok(scene)
    }

    fn data_asset(&mut self, id: AssetId, name: &str, path: &Path) -> Result<()> {
        let mut file = DataFile::read(path)?;
        file.strip_comments();
        let class = self.game.and_then(|it| it.resource::<ScriptShapes>()?.class(&file.class));
        if let Some((_, Shape::Struct(class))) = class {
            file.fields.retain(|entry| class.field(&entry.name).is_some());
        }
        // A missing file is a fault only in a field that the game reads.
        let is_kept = |line| file.fields.iter().any(|entry| Some(entry.line) == line);
        let faults = self.assets.try_import::<kind::DataAsset>(id).faults;
        faults.into_iter().find(|it| is_kept(it.line())).map_or(Ok(()), Err)?;
        let mut text_links = TextLinks::default();
        for entry in &mut file.fields {
            self.text_fields.note(&entry.name, &entry.data, &mut text_links);
            entry.data.visit_mut(&mut |data| self.follow_references(id, data, &mut text_links));
        }
        self.pack.add(id, name, Content::File, &encode(&file.to_string().as_bytes()))
    }

    /// Queues the file that one value in the asset `user` refers to. Values must be given from the
    /// outside in.
    fn follow_references(&mut self, user: AssetId, data: &mut Data, text_links: &mut TextLinks) {
        match data {
            // Every link is given its id, so that the game never searches the player's disk.
            Data::Asset(link) if !link.path.is_empty() || link.id.is_some() => {
                let (used, usage) = (self.assets.follow(link), text_links.take(link));
                if usage != Use::Other {
                    self.enqueue_text_for(user, used);
                }
                if usage != Use::Text {
                    self.enqueue_for(user, used);
                }
                (link.id, link.path) = (Some(used), self.name_of(used));
            }
            Data::String(text) => {
                // A script's field may hold the path of a grid or of other text.
                let file = self.text_files.get(&text.replace('\\', "/").to_lowercase()).copied();
                if let Some(file) = file.filter(|_| self.certainty != Certainty::Possible) {
                    if has_text_extension(file) && is_loadable(file) {
                        self.enqueue_for(user, self.assets.id_of(file));
                    } else if self.selection.may_read_as_text(file) {
                        self.enqueue_text_for(user, self.assets.id_of(file));
                    }
                }
                self.aliases.get(text).inspect(|alias| text.clone_from(alias));
            }
            _ => {
                for (name, value) in data.fields() {
                    self.text_fields.note(name, value, text_links);
                }
            }
        }
    }

    fn foreign_or_plain_file(
        &mut self,
        id: AssetId,
        name: &str,
        path: &Path,
        reason: &Reason,
    ) -> Result<()> {
        let is_asset = is_asset(path);
        let run_importer = |kind| self.assets.try_import_with(kind, id, |it| it.run_importer());
        match identify(path).map(|kind| run_importer(kind).faultless()) {
            Some(Ok((data, _)))
                if self.pack.compresses && data.prefers_original(files::metadata(path)?.len()) => {}
            Some(Ok(imported)) => {
                self.imported(id, name, imported)?;
                if scene_format_of(path).is_some() {
                    self.prefab(id, name)?;
                }
                if is_asset {
                    return Ok(());
                }
            }
            // A `.json` that code or the settings name may be in the game's own format.
            Some(Err(error)) if is_asset => match reason {
                Reason::NamedIn(_) | Reason::Included
                    if has_shared_extension(path) && self.certainty == Certainty::Certain =>
                {
                    if !self.selection.may_read_as_text(path) {
                        log::warn!("{error}; it is packed as a plain file");
                    }
                }
                _ => return Err(error),
            },
            None if scene_format_of(path).is_some() => return self.prefab(id, name).map(drop),
            // The extension doesn't say what this file is, so it may be an image under another
            // name.
            _ if self.import::<kind::Texture>(id).is_ok() => self.texture(id, name)?,
            _ => {}
        }
        self.plain_file(id, name, path)
    }

    /// Packs a file as it is. Its sidecar's settings go with it, since a kind of asset that reads
    /// its own files needs them when it loads.
    pub(super) fn plain_file(&mut self, id: AssetId, name: &str, path: &Path) -> Result<()> {
        self.pack.add(id, name, Content::File, &encode(&files::read(path)?))?;
        let lines = Sidecar::read(path)?.settings;
        if lines.is_empty() {
            return Ok(());
        }
        let settings = Data::Struct(lines.into_iter().map(|it| (it.name, it.data)).collect());
        let settings = settings.attach(&|_| None, &mut |link| link.id);
        let mut encoder = Encoder::new();
        settings.encode(&mut encoder);
        self.pack.add_metadata(id, Metadata::Settings, &encoder.into_bytes())
    }

    fn imported(
        &mut self,
        id: AssetId,
        name: &str,
        (mut imported, read): (ImportedData, Vec<PathBuf>),
    ) -> Result<()> {
        let (assets, owner) = (self.assets, self.assets.path_of(id).unwrap_or_default());
        let is_outside = |path: &Path| select::is_outside(assets.project(), &paths::real(path));
        let (is_owner_outside, mut parts) = (is_outside(&owner), Vec::new());
        let (mut links, mut referred) = (BTreeMap::new(), FxHashSet::default());
        self.aliases.clear();
        let must_stay_inside =
            self.certainty == Certainty::Possible && !imported.packs_outside_files_when_unused();
        for (file, role) in imported.references() {
            let used = assets.id_within(id, file);
            let (path, own_name) = (
                assets.path_of(used).unwrap_or_default(),
                assets.name_of(used).unwrap_or_default(),
            );
            // A map's property may name a folder, or a file that the game has yet to write, so a
            // missing file is skipped. The import has already reported any required file that is
            // missing.
            if path.is_file()
                && (role == FileRole::Required || self.certainty != Certainty::Possible)
            {
                self.enqueue_for(id, used);
            }
            parts.extend((role == FileRole::Required).then(|| path.clone()));
            referred.insert(path);
            let packed_name = self.name_of(used);
            if (is_owner_outside || packed_name != own_name) && file.0.contains('/') {
                file.0 = alias(used, &own_name);
            }
            self.aliases.extend((packed_name != own_name).then_some((own_name, packed_name)));
            links.insert(file.0.clone(), used.to_u128());
        }
        let merged = read.into_iter().filter(|it| !referred.contains(it));
        self.merged.extend(merged.inspect(|it| parts.push(it.clone())).map(|it| (it, id)));
        if must_stay_inside && let Some(part) = parts.iter().find(|it| is_outside(it)) {
            let cause = format!("nothing uses it, and it needs {}, from outside", part.display());
            return Err(Error::about(&owner, cause));
        }
        let links = links.into_iter().map(|(file, id)| (FileRef(file), id)).collect();
        self.pack.add(id, name, Content::Imported { links }, &imported.to_bytes())
    }
}
