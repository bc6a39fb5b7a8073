//! Turns files into a pack's entries, following each to the files that it uses.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use filbert_ecs::World;
use filbert_ecs::reflect::{Encoder, Reflect};
use filbert_scene::{AssetId, kind};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::select::{self, Root, Selection, Use};
use super::{Content, Listing, Note, Pack, PackWriter, PackedFile, Reason, encode, source_code};
use crate::data::Data;
use crate::database::{Asset, Sidecar, has_shared_extension, is_asset};
use crate::error::{Error, Result};
use crate::files::{self, FileKind, paths};
use crate::import::{FileRef, Format, Imported, Role};
use crate::texture::Embedded;
use crate::{Assets, Scene};

impl Pack {
    /// Packs a project's scenes and assets, and every file that they refer to, wherever it is.
    /// `new_world` gives an empty world with the game's components and with `assets` installed.
    /// A missing or broken asset is an error.
    pub fn cook(
        assets: &Assets,
        path: impl AsRef<Path>,
        mut new_world: impl FnMut() -> World,
    ) -> Result<()> {
        let selection = Selection::of_assets(assets.project());
        Self::write(path, |pack| {
            Cook::new(assets, pack, &selection).add_roots(&mut || Some(new_world()))
        })
    }
}

/// Gives a world to store a scene's columns from, if they are wanted.
type NewWorld<'a> = dyn FnMut() -> Option<World> + 'a;

pub(super) struct Cook<'a, 'b> {
    assets: &'a Assets,
    pack: &'a mut PackWriter<'b>,
    selection: &'a Selection,
    /// That of the root which is being followed.
    usage: Use,
    /// Each asset that is packed or about to be, and why.
    wanted: Vec<(AssetId, Reason)>,
    seen: FxHashSet<AssetId>,
    queue: VecDeque<(AssetId, Reason)>,
    /// Files that were read into an asset, as an MTL is into its model, and that asset.
    merged: Vec<(PathBuf, AssetId)>,
    broken: FxHashMap<AssetId, Error>,
    /// The assets that the game will ask for by their paths.
    named: FxHashSet<AssetId>,
    /// The project's files that may be grids, by their names in lower case.
    tables: FxHashMap<String, &'a Path>,
    /// The names that the last map's files are packed under, where they are not their own.
    aliases: FxHashMap<String, String>,
}

impl<'a, 'b> Cook<'a, 'b> {
    pub fn new(assets: &'a Assets, pack: &'a mut PackWriter<'b>, selection: &'a Selection) -> Self {
        let roots = selection.roots.iter();
        let named = roots.filter(|it| matches!(it.reason, Reason::NamedIn(_) | Reason::Included));
        let is_table = |file: &&PathBuf| ["csv", "tsv", "txt"].contains(&&*paths::extension(file));
        let name = |file: &Path| paths::spell(assets.project().root(), file).to_lowercase();
        Self {
            assets,
            pack,
            selection,
            usage: Use::Certain,
            wanted: Vec::new(),
            seen: FxHashSet::default(),
            queue: VecDeque::new(),
            merged: Vec::new(),
            broken: FxHashMap::default(),
            named: named.map(|root| assets.id_of(&root.path)).collect(),
            tables: selection.files.iter().filter(is_table).map(|it| (name(it), &**it)).collect(),
            aliases: FxHashMap::default(),
        }
    }

    pub fn add_roots(&mut self, new_world: &mut NewWorld<'_>) -> Result<()> {
        for Root { path, reason, usage } in &self.selection.roots {
            let (entries, wanted, merged) =
                (self.pack.entry_count(), self.wanted.len(), self.merged.len());
            let id = self.assets.id_of(path);
            self.usage = *usage;
            self.want(id, || reason.clone());
            let Err(error) = self.add_queued(new_world) else { continue };
            if *usage == Use::Certain {
                return Err(error);
            }
            self.pack.truncate(entries)?;
            self.queue.clear();
            self.merged.truncate(merged);
            self.wanted.drain(wanted..).for_each(|(id, _)| _ = self.seen.remove(&id));
            if !has_shared_extension(path) {
                log::warn!("{error}; {} is left out", self.assets.name_of(id).unwrap_or_default());
            }
            self.broken.insert(id, error);
        }
        Ok(())
    }

    /// An asset's name in the pack. The path to a distant file would tell of the author's machine.
    pub fn name_of(&self, id: AssetId) -> String {
        if let Some(path) =
            self.assets.path_of(id).filter(|it| self.selection.absolute.contains(it))
        {
            return path.to_string_lossy().into_owned();
        }
        let name = self.assets.name_of(id).unwrap_or_default();
        let is_distant = name.starts_with("../../") || Path::new(&name).has_root();
        if is_distant && !self.named.contains(&id) { alias(id, &name) } else { name }
    }

    pub fn into_listing(self) -> Listing {
        let (assets, project) = (self.assets, self.assets.project());
        let name = |id| assets.name_of(id).unwrap_or_default();
        let wanted =
            self.wanted.into_iter().filter_map(|(id, why)| Some((assets.path_of(id)?, why)));
        let merged = self.merged.into_iter().map(|(path, id)| (path, Reason::UsedBy(name(id))));
        let scripts =
            self.selection.scripts.iter().flatten().map(|it| (it.clone(), Reason::Script));
        let mut packed = BTreeMap::new();
        for (path, reason) in wanted.chain(merged).chain(scripts) {
            let (name, real_path) = (paths::spell(project.root(), &path), paths::real(&path));
            let is_outside = select::is_outside(project, &real_path);
            packed.entry(name.clone()).or_insert(PackedFile {
                name,
                real_path,
                is_outside,
                reason,
            });
        }
        let faults: FxHashMap<_, _> =
            self.broken.into_iter().map(|(id, it)| (name(id), it)).collect();
        let is_content = |file: &&PathBuf| {
            FileKind::of(file) != Some(FileKind::Sidecar) && Some(file.as_path()) != project.file()
        };
        let names = self
            .selection
            .files
            .iter()
            .filter(is_content)
            .map(|it| paths::spell(project.root(), it));
        let mut left_out: Vec<_> = names
            .filter(|name| !packed.contains_key(name))
            .map(|name| (name.clone(), faults.get(&name).cloned()))
            .collect();
        left_out.sort_by(|a, b| a.0.cmp(&b.0));
        Listing { packed: packed.into_values().collect(), left_out }
    }

    fn want(&mut self, id: AssetId, reason: impl FnOnce() -> Reason) {
        if self.seen.insert(id) {
            let wanted = (id, reason());
            self.wanted.push(wanted.clone());
            self.queue.push_back(wanted);
        }
    }

    fn want_for(&mut self, user: AssetId, id: AssetId) {
        let assets = self.assets;
        self.want(id, || Reason::UsedBy(assets.name_of(user).unwrap_or_default()));
    }

    fn add_queued(&mut self, new_world: &mut NewWorld<'_>) -> Result<()> {
        while let Some((id, reason)) = self.queue.pop_front() {
            self.broken.get(&id).cloned().map_or(Ok(()), Err)?;
            let added = self.add(id, &reason, new_world);
            added.inspect_err(|error| _ = self.broken.insert(id, error.clone()))?;
        }
        Ok(())
    }

    fn add(&mut self, id: AssetId, reason: &Reason, new_world: &mut NewWorld<'_>) -> Result<()> {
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
        // A scene is written with each comment on a line of its own.
        let text = scene.to_text();
        let lines = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//"));
        let text: String = lines.collect();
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

/// A name that keeps only the last part of a path.
fn alias(id: AssetId, name: &str) -> String {
    format!("../outside/{id}/{}", paths::name_of(name.as_ref()))
}
