//! Fills a pack, following each file to those that it uses.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use filbert_ecs::World;
use filbert_scene::AssetId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::select::{self, Certainty, Root, Selection};
use super::text_fields::TextFields;
use super::{Listing, PackedFile, Reason};
use crate::database::{Assets, has_shared_extension, has_text_extension};
use crate::error::{Error, Result};
use crate::files::{FileKind, paths};
use crate::pack::{Pack, PackWriter};
use crate::text_asset::TextAsset;

impl Pack {
    /// Packs a project's scenes and assets, and every file that they refer to, wherever it is.
    /// `new_world` gives an empty world with the game's components and with `assets` installed.
    /// A missing or broken asset is an error.
    ///
    /// Grids named `.csv`, `.tsv` or `.txt`, and files that are not assets, such as shaders, are
    /// packed only if something packed refers to them.
    ///
    /// Scenes are stored as columns of components, with prefabs expanded and unknown components
    /// left out. Their entities get the same stable ids as from text, but different handles.
    pub fn cook(
        assets: &Assets,
        path: impl AsRef<Path>,
        mut new_world: impl FnMut() -> World,
    ) -> Result<()> {
        let selection = Selection::of_assets(assets.project());
        Self::write(path, |pack| {
            let mut cooker = Cooker::new(assets, pack, &selection);
            cooker.text_fields = TextFields::of(&new_world());
            cooker.add_roots(&mut || Some(new_world()))
        })
    }
}

/// Makes an empty world in which to convert a scene to columns, or returns `None` if scenes are not
/// to be stored that way.
pub(super) type NewWorld<'a> = dyn FnMut() -> Option<World> + 'a;

pub(super) struct Cooker<'a, 'b> {
    pub assets: &'a Assets,
    pub pack: &'a mut PackWriter<'b>,
    pub selection: &'a Selection,
    /// A world with the game's components, used to find the values in scenes that the game would
    /// ignore.
    pub game: Option<&'a World>,
    /// How certain it is that the game uses the root that is being packed.
    pub certainty: Certainty,
    /// Each asset that is packed or about to be, and why.
    wanted: Vec<(AssetId, Reason)>,
    seen: FxHashSet<AssetId>,
    queue: VecDeque<(AssetId, Reason)>,
    /// Each file whose contents were merged into an asset, as an MTL's are into its model, with
    /// that asset's id.
    pub merged: Vec<(PathBuf, AssetId)>,
    broken: FxHashMap<AssetId, Error>,
    /// The assets that the game will ask for by their paths.
    named: FxHashSet<AssetId>,
    /// The files that the game may read as text. Each is packed as it is, even if it is also
    /// imported as another kind of asset.
    texts: Vec<(AssetId, Reason)>,
    pub text_fields: TextFields,
    /// The project's files that a string in a scene may name, keyed by their names in lower case.
    /// They are grids, or any text if the game reads that.
    pub text_files: FxHashMap<String, &'a Path>,
    /// The files of the last imported asset that are packed under an alias: each file's own name,
    /// and its alias.
    pub aliases: FxHashMap<String, String>,
}

impl<'a, 'b> Cooker<'a, 'b> {
    pub fn new(assets: &'a Assets, pack: &'a mut PackWriter<'b>, selection: &'a Selection) -> Self {
        let roots = selection.roots.iter();
        let named = roots.filter(|it| matches!(it.reason, Reason::NamedIn(_) | Reason::Included));
        let is_text =
            |file: &&PathBuf| has_text_extension(file) || selection.may_read_as_text(file);
        let name = |file: &Path| paths::relative(assets.project().root(), file).to_lowercase();
        Self {
            assets,
            pack,
            selection,
            game: None,
            certainty: Certainty::Certain,
            wanted: Vec::new(),
            seen: FxHashSet::default(),
            queue: VecDeque::new(),
            merged: Vec::new(),
            broken: FxHashMap::default(),
            texts: Vec::new(),
            text_fields: TextFields::default(),
            named: named.map(|root| assets.id_of(&root.path)).collect(),
            text_files: selection
                .files
                .iter()
                .filter(is_text)
                .map(|it| (name(it), &**it))
                .collect(),
            aliases: FxHashMap::default(),
        }
    }

    pub fn add_roots(&mut self, new_world: &mut NewWorld<'_>) -> Result<()> {
        for Root { path, reason, certainty } in &self.selection.roots {
            let (entries, wanted, merged) =
                (self.pack.entry_count(), self.wanted.len(), self.merged.len());
            let id = self.assets.id_of(path);
            if matches!(reason, Reason::NamedIn(_) | Reason::Included)
                && self.selection.may_read_as_text(path)
            {
                self.texts.push((id, reason.clone()));
            }
            let texts = self.texts.len();
            self.certainty = *certainty;
            self.enqueue(id, || reason.clone());
            let Err(error) = self.add_queued(new_world) else { continue };
            if *certainty == Certainty::Certain {
                return Err(error);
            }
            self.pack.truncate(entries)?;
            self.queue.clear();
            self.merged.truncate(merged);
            self.texts.truncate(texts);
            self.wanted.drain(wanted..).for_each(|(id, _)| _ = self.seen.remove(&id));
            if !has_shared_extension(path) {
                log::warn!("{error}; {} is left out", self.assets.name_of(id).unwrap_or_default());
            }
            self.broken.insert(id, error);
        }
        self.add_texts()
    }

    /// Packs the texts that are not yet in the pack as they are.
    fn add_texts(&mut self) -> Result<()> {
        let mut packed: FxHashSet<_> = self.pack.files().collect();
        for (id, reason) in std::mem::take(&mut self.texts) {
            if packed.insert(id) {
                let path = self.assets.path_of(id).unwrap_or_default();
                self.plain_file(id, &self.name_of(id), &path)?;
                self.wanted.push((id, reason));
            }
        }
        Ok(())
    }

    /// An asset's name in the pack. A file far outside the project gets an alias, since its path
    /// would reveal the layout of the author's disk.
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
            let (name, real_path) = (paths::relative(project.root(), &path), paths::real(&path));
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
            .map(|it| paths::relative(project.root(), it));
        let mut left_out: Vec<_> = names
            .filter(|name| !packed.contains_key(name))
            .map(|name| (name.clone(), faults.get(&name).cloned()))
            .collect();
        left_out.sort_by(|a, b| a.0.cmp(&b.0));
        Listing { packed: packed.into_values().collect(), left_out }
    }

    fn enqueue(&mut self, id: AssetId, reason: impl FnOnce() -> Reason) {
        if self.seen.insert(id) {
            let wanted = (id, reason());
            self.wanted.push(wanted.clone());
            self.queue.push_back(wanted);
        }
    }

    pub fn enqueue_for(&mut self, user: AssetId, id: AssetId) {
        let assets = self.assets;
        self.enqueue(id, || Reason::UsedBy(assets.name_of(user).unwrap_or_default()));
    }

    /// Queues a file that `user` reads as text.
    pub fn enqueue_text_for(&mut self, user: AssetId, id: AssetId) {
        match self.assets.path_of(id).filter(|it| TextAsset::has_extension(it) && it.is_file()) {
            Some(_) => {
                let user = self.assets.name_of(user).unwrap_or_default();
                self.texts.push((id, Reason::UsedBy(user)));
            }
            // Any other file is packed as it is, or gives the error that it should.
            None => self.enqueue_for(user, id),
        }
    }

    fn add_queued(&mut self, new_world: &mut NewWorld<'_>) -> Result<()> {
        while let Some((id, reason)) = self.queue.pop_front() {
            self.broken.get(&id).cloned().map_or(Ok(()), Err)?;
            let added = self.add(id, &reason, new_world);
            added.inspect_err(|error| _ = self.broken.insert(id, error.clone()))?;
        }
        Ok(())
    }
}

/// A name for a file outside the project, which keeps only its file name.
pub(super) fn alias(id: AssetId, name: &str) -> String {
    format!("../outside/{id}/{}", paths::name_of(name.as_ref()))
}
