//! Writes packs, one asset at a time.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use filbert_ecs::World;
use filbert_scene::{AssetId, kind};
use rustc_hash::FxHashSet;

use super::{Content, Entry, HEADER_BYTES, MAGIC, Pack, VERSION, encode, scene};
use crate::data::Data;
use crate::database::{Asset, is_asset};
use crate::error::{Error, Result};
use crate::files::{self, FileKind};
use crate::import::{FileRef, Format, Imported};
use crate::texture::Embedded;
use crate::{Assets, Scene, Texture};

/// A pack that is being written; see [`Pack::write`].
#[derive(Debug)]
pub struct PackWriter<'a> {
    file: &'a mut File,
    path: &'a Path,
    length: u64,
    entries: Vec<Entry>,
}

impl Pack {
    /// Writes a pack of whatever `fill` adds, atomically.
    pub fn write(
        path: impl AsRef<Path>,
        fill: impl FnOnce(&mut PackWriter<'_>) -> Result<()>,
    ) -> Result<()> {
        let (path, mut filled) = (path.as_ref(), Ok(()));
        let written = files::stream_atomically(path, |file| {
            file.write_all(&[0; HEADER_BYTES])?;
            let length = HEADER_BYTES as u64;
            let mut writer = PackWriter { file, path, length, entries: Vec::new() };
            filled = fill(&mut writer);
            filled.clone().map_err(io::Error::other)?;
            let PackWriter { file, length, entries, .. } = writer;
            file.write_all(&encode(&entries))?;
            file.seek(SeekFrom::Start(0))?;
            file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes()].concat())
        });
        filled.and(written)
    }

    /// Packs a project's scenes and assets, and every file that they refer to, wherever it is.
    /// `new_world` gives an empty world with the game's components and with `assets` installed.
    /// A missing or broken asset is an error.
    pub fn cook(
        assets: &Assets,
        path: impl AsRef<Path>,
        mut new_world: impl FnMut() -> World,
    ) -> Result<()> {
        let files = assets.project().asset_files();
        Self::write(path, |pack| pack.add_files(assets, &files, || Some(new_world())))
    }
}

impl PackWriter<'_> {
    /// Adds files, and all that they refer to. Scenes get columns too if there is a world for them.
    pub(super) fn add_files(
        &mut self,
        assets: &Assets,
        files: &[PathBuf],
        mut new_world: impl FnMut() -> Option<World>,
    ) -> Result<()> {
        let mut cook = Cook { assets, queue: Vec::new(), seen: FxHashSet::default() };
        for file in files {
            cook.want(assets.id_of(file));
        }
        let pack = self;
        while let Some(id) = cook.queue.pop() {
            let name = assets.name_of(id).unwrap_or_default();
            let path = assets.path_of(id);
            let path =
                path.ok_or_else(|| Error::new(format!("no asset in the project has the id {id}")))?;
            match FileKind::of(&path) {
                Some(FileKind::Texture) => cook.texture(pack, id, &name)?,
                None if Embedded::at(&path).is_some() => cook.texture(pack, id, &name)?,
                Some(kind) if kind.is_scene() => cook.scene(pack, id, &name, new_world())?,
                Some(FileKind::Material) => cook.material(pack, id, &name)?,
                _ => cook.other(pack, id, &name, &path)?,
            }
        }
        Ok(())
    }
}

/// The assets that are still to be packed.
struct Cook<'a> {
    assets: &'a Assets,
    queue: Vec<AssetId>,
    seen: FxHashSet<AssetId>,
}

impl Cook<'_> {
    fn want(&mut self, id: AssetId) {
        self.queue.extend(self.seen.insert(id).then_some(id));
    }

    fn texture(&mut self, pack: &mut PackWriter<'_>, id: AssetId, name: &str) -> Result<()> {
        let texture = import::<kind::Texture>(self.assets, id)?;
        pack.add_texture(id, name, &texture)?;
        if texture.settings.grid.is_some() {
            let sheet = import::<kind::SpriteSheet>(self.assets, id)?;
            self.imported(pack, id, name, &Imported::SpriteSheet(sheet))?;
        }
        Ok(())
    }

    fn material(&mut self, pack: &mut PackWriter<'_>, id: AssetId, name: &str) -> Result<()> {
        let mut material = import::<kind::Material>(self.assets, id)?;
        material.map_assets(|id| {
            self.want(id);
            id
        });
        pack.add(id, name, Content::File, &encode(&material.to_bytes()))
    }

    fn scene(
        &mut self,
        pack: &mut PackWriter<'_>,
        id: AssetId,
        name: &str,
        world: Option<World>,
    ) -> Result<()> {
        let scene = self.prefab(pack, id, name)?;
        world.map_or(Ok(()), |world| pack.add_scene(name, &scene, world))
    }

    fn prefab(&mut self, pack: &mut PackWriter<'_>, id: AssetId, name: &str) -> Result<Scene> {
        let mut scene = import::<kind::Prefab>(self.assets, id)?.scene;
        // With every id spelled out, nothing is looked for on the player's disk.
        scene.visit_data(|data| match data {
            Data::Asset(link) if !link.path.is_empty() || link.id.is_some() => {
                let id = self.assets.follow(link);
                self.want(id);
                link.id = Some(id);
            }
            _ => {}
        });
        pack.add(id, name, Content::Prefab, scene.to_text().as_bytes())?;
        Ok(scene)
    }

    fn other(
        &mut self,
        pack: &mut PackWriter<'_>,
        id: AssetId,
        name: &str,
        path: &Path,
    ) -> Result<()> {
        let imported = Format::of(path).map(|format| import_as(format, self.assets, id));
        if matches!(imported, Some(Ok(_))) && Format::makes_scene(path) {
            self.prefab(pack, id, name)?;
        }
        if let Some(imported) = imported.as_ref().filter(|_| is_asset(path)) {
            return self.imported(pack, id, name, imported.as_ref().map_err(Error::clone)?);
        }
        // The name doesn't tell what this is: text may be a grid, and anything may be an image.
        match imported {
            Some(Ok(grid)) => self.imported(pack, id, name, &grid)?,
            _ if import::<kind::Texture>(self.assets, id).is_ok() => {
                self.texture(pack, id, name)?
            }
            _ => {}
        }
        pack.add(id, name, Content::File, &encode(&files::read(path)?))
    }

    fn imported(
        &mut self,
        pack: &mut PackWriter<'_>,
        id: AssetId,
        name: &str,
        imported: &Imported,
    ) -> Result<()> {
        let link = |file: &FileRef| {
            let target = self.assets.id_within(id, file);
            // A map's property may name a folder, or a file that the game has yet to write.
            // Files that the asset needs were looked for by its import.
            if self.assets.path_of(target).is_some_and(|path| path.is_file()) {
                self.want(target);
            }
            (file.clone(), target.to_u128())
        };
        let links = imported.references().into_iter().map(link).collect();
        pack.add(id, name, Content::Imported { links }, &encode(imported))
    }
}

fn import_as(format: Format, assets: &Assets, id: AssetId) -> Result<Imported> {
    match format {
        Format::Gltf | Format::Obj | Format::Fbx | Format::Mesh => {
            import::<kind::Model>(assets, id).map(Imported::Model)
        }
        Format::Material => {
            import::<kind::Material>(assets, id)?;
            let path = assets.path_of(id).unwrap_or_default();
            Ok(crate::import::import(path, &Default::default())?.asset)
        }
        Format::TiledMap => import::<kind::TileMap>(assets, id).map(Imported::TileMap),
        Format::TiledTileset => import::<kind::Tileset>(assets, id).map(Imported::Tileset),
        Format::TileGrid => import::<kind::TileGrid>(assets, id).map(Imported::TileGrid),
        Format::SpriteSheet => import::<kind::SpriteSheet>(assets, id).map(Imported::SpriteSheet),
        Format::Sound => import::<kind::Sound>(assets, id).map(Imported::Sound),
        Format::Font => import::<kind::Font>(assets, id).map(Imported::Font),
    }
}

fn import<K: Asset>(assets: &Assets, id: AssetId) -> Result<K::Data> {
    let (data, faults) = assets.try_import::<K>(id);
    faults.into_iter().next().map_or_else(|| Ok(data.expect("a failure is a fault")), Err)
}

impl PackWriter<'_> {
    /// Adds a texture. `name` is its path as scenes spell it.
    pub fn add_texture(&mut self, id: AssetId, name: &str, texture: &Texture) -> Result<()> {
        let (width, height, settings) =
            (texture.image.width, texture.image.height, texture.settings.clone());
        self.add(id, name, Content::Texture { width, height, settings }, texture.pixels())
    }

    /// Adds a scene, by spawning it in `world`, which is empty and has the game's components.
    /// What the world doesn't recognise is left out.
    pub fn add_scene(&mut self, name: &str, scene: &Scene, mut world: World) -> Result<()> {
        let roots = scene.spawn(&mut world)?;
        self.add(AssetId::NONE, name, Content::Scene, &scene::cook(&mut world, &roots))
    }

    pub(super) fn add(
        &mut self,
        id: AssetId,
        name: &str,
        content: Content,
        bytes: &[u8],
    ) -> Result<()> {
        let refused = |error| Error::about(self.path, format!("cannot be saved: {error}"));
        self.file.write_all(bytes).map_err(refused)?;
        let start = self.length;
        self.length += bytes.len() as u64;
        let (id, name) = (id.to_u128(), name.to_owned());
        self.entries.push(Entry { id, name, bytes: start..self.length, content });
        Ok(())
    }
}
