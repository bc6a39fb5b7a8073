//! Turns one file into a pack's entries, and asks for the files that it uses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use filbert_ecs::reflect::{Encoder, Reflect};
use filbert_scene::{AssetId, kind};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{Cook, NewWorld, alias};
use crate::Scene;
use crate::data::Data;
use crate::database::{Asset, Sidecar, has_shared_extension, is_asset};
use crate::error::{Error, Result};
use crate::files::{self, FileKind, paths};
use crate::import::{FileRef, Format, Imported, Role};
use crate::pack::select::{self, Use};
use crate::pack::{Content, Note, Reason, encode, source_code};
use crate::texture::Embedded;

impl Cook<'_, '_> {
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
            None if Embedded::at(&path).is_some() => self.texture(id, &name),
            Some(kind) if kind.is_scene() => {
                let scene = self.prefab(id, &name)?;
                new_world().map_or(Ok(()), |world| self.pack.add_scene(&name, &scene, world))
            }
            Some(FileKind::Material) => self.material(id, &name),
            Some(FileKind::Shader) if self.selection.scripts.is_some() => {
                let text = source_code::without_comments(&self.import::<kind::Shader>(id)?.0.text);
                self.pack.add(id, &name, Content::File, &encode(&text.as_bytes()))
            }
            _ => self.other(id, &name, &path, reason),
        }
    }

    /// Gives an asset, and the other files that it depends on.
    fn import<K: Asset>(&self, id: AssetId) -> Result<(K::Data, Vec<PathBuf>)> {
        let (data, faults, files) = self.assets.trace_import::<K>(id);
        faults
            .into_iter()
            .next()
            .map_or_else(|| Ok((data.expect("a failure is a fault"), files)), Err)
    }

    fn texture(&mut self, id: AssetId, name: &str) -> Result<()> {
        let (texture, _) = self.import::<kind::Texture>(id)?;
        self.pack.add_texture(id, name, &texture)?;
        if texture.settings.grid.is_some() {
            let (sheet, _) = self.import::<kind::SpriteSheet>(id)?;
            self.imported(id, name, (Imported::SpriteSheet(sheet), Vec::new()))?;
        }
        Ok(())
    }

    fn material(&mut self, id: AssetId, name: &str) -> Result<()> {
        let (mut material, _) = self.import::<kind::Material>(id)?;
        material.map_assets(|used| {
            self.want_for(id, used);
            used
        });
        self.pack.add(id, name, Content::File, &encode(&material.to_bytes()))
    }

    fn prefab(&mut self, id: AssetId, name: &str) -> Result<Scene> {
        let mut scene = self.import::<kind::Prefab>(id)?.0.scene;
        scene.empty_comments();
        self.game.inspect(|world| scene.empty_unused_values(world));
        scene.visit_data(|data| match data {
            // With every id spelled out, nothing is looked for on the player's disk.
            Data::Asset(link) if !link.path.is_empty() || link.id.is_some() => {
                let used = self.assets.follow(link);
                self.want_for(id, used);
                (link.id, link.path) = (Some(used), self.name_of(used));
            }
            Data::String(text) => {
                // A script's field may hold the path of a grid.
                let table = self.tables.get(&text.replace('\\', "/").to_lowercase());
                if let Some(table) =
                    table.filter(|it| self.usage != Use::Possible && select::is_loadable(it))
                {
                    self.want_for(id, self.assets.id_of(table));
                }
                self.aliases.get(text).inspect(|alias| text.clone_from(alias));
            }
            _ => {}
        });
        let text = scene.to_text();
        self.pack.add(id, name, Content::Prefab, text.as_bytes())?;
        self.pack.add_note(id, Note::Hash, &xxh3_64(text.as_bytes()).to_le_bytes())?;
        Ok(scene)
    }

    fn other(&mut self, id: AssetId, name: &str, path: &Path, reason: &Reason) -> Result<()> {
        let is_asset = is_asset(path);
        match Format::of(path).map(|format| self.import_as(format, id)) {
            Some(Ok(imported)) => {
                self.imported(id, name, imported)?;
                if Format::makes_scene(path) {
                    self.prefab(id, name)?;
                }
                if is_asset {
                    return Ok(());
                }
            }
            // Code that names a `.json` may mean to read it in its own way.
            Some(Err(error)) if is_asset => match reason {
                Reason::NamedIn(_) | Reason::Included
                    if has_shared_extension(path) && self.usage == Use::Certain =>
                {
                    log::warn!("{error}; it is packed as a plain file");
                }
                _ => return Err(error),
            },
            // The name doesn't tell what this is: text may be a grid, and anything may be an image.
            _ if self.import::<kind::Texture>(id).is_ok() => self.texture(id, name)?,
            _ => {}
        }
        self.pack.add(id, name, Content::File, &encode(&files::read(path)?))?;
        self.settings(id, path)
    }

    /// A game's own kinds of asset are imported when they load, and need their settings then.
    fn settings(&mut self, id: AssetId, path: &Path) -> Result<()> {
        let lines = Sidecar::read(path)?.settings;
        if lines.is_empty() {
            return Ok(());
        }
        let settings =
            Data::Struct(lines.into_iter().map(|it| (it.name.into(), it.data)).collect());
        let settings = settings.attach(&|_| None, &mut |link| link.id);
        let mut encoder = Encoder::new();
        settings.encode(&mut encoder);
        self.pack.add_note(id, Note::Settings, &encoder.into_bytes())
    }

    fn imported(
        &mut self,
        id: AssetId,
        name: &str,
        (mut imported, read): (Imported, Vec<PathBuf>),
    ) -> Result<()> {
        let (assets, owner) = (self.assets, self.assets.path_of(id).unwrap_or_default());
        let is_outside = |path: &Path| select::is_outside(assets.project(), &paths::real(path));
        let (is_owner_outside, mut parts) = (is_outside(&owner), Vec::new());
        let (mut links, mut referred) = (BTreeMap::new(), FxHashSet::default());
        self.aliases.clear();
        let is_spare_map = self.usage == Use::Possible
            && matches!(imported, Imported::TileMap(_) | Imported::Tileset(_));
        for (file, role) in imported.references() {
            let used = assets.id_within(id, file);
            let (path, own_name) = (
                assets.path_of(used).unwrap_or_default(),
                assets.name_of(used).unwrap_or_default(),
            );
            // A map's property may name a folder, or a file that the game has yet to write.
            // Files that the asset needs were looked for by its import.
            if path.is_file() && (role == Role::Part || self.usage != Use::Possible) {
                self.want_for(id, used);
            }
            parts.extend((role == Role::Part).then(|| path.clone()));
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
        if is_spare_map && let Some(part) = parts.iter().find(|it| is_outside(it)) {
            let cause = format!("nothing uses it, and it needs {}, from outside", part.display());
            return Err(Error::about(&owner, cause));
        }
        let links = links.into_iter().map(|(file, id)| (FileRef(file), id)).collect();
        self.pack.add(id, name, Content::Imported { links }, &encode(&imported))
    }

    fn import_as(&self, format: Format, id: AssetId) -> Result<(Imported, Vec<PathBuf>)> {
        match format {
            Format::Gltf | Format::Obj | Format::Fbx | Format::Mesh => {
                self.import_into::<kind::Model>(id, Imported::Model)
            }
            Format::Material => {
                let (_, files) = self.import::<kind::Material>(id)?;
                let path = self.assets.path_of(id).unwrap_or_default();
                Ok((crate::import::import(path, &Default::default())?.asset, files))
            }
            Format::TiledMap => self.import_into::<kind::TileMap>(id, Imported::TileMap),
            Format::TiledTileset => self.import_into::<kind::Tileset>(id, Imported::Tileset),
            Format::TileGrid => self.import_into::<kind::TileGrid>(id, Imported::TileGrid),
            Format::SpriteSheet => self.import_into::<kind::SpriteSheet>(id, Imported::SpriteSheet),
            Format::Sound => self.import_into::<kind::Sound>(id, Imported::Sound),
            Format::Font => self.import_into::<kind::Font>(id, Imported::Font),
        }
    }

    fn import_into<K: Asset>(
        &self,
        id: AssetId,
        wrap: fn(K::Data) -> Imported,
    ) -> Result<(Imported, Vec<PathBuf>)> {
        self.import::<K>(id).map(|(data, files)| (wrap(data), files))
    }
}
