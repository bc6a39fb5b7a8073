//! A scene as plain data, between a file and a world.

mod capture;
mod check;
mod columns;
mod component_writer;
mod copy;
mod diagnostic;
mod files;
mod layout_hash;
mod links;
mod missing_entities;
mod order;
mod prefab;
mod redefine;
mod spawn;
mod strip;
mod text;
mod values;
mod world_setup;
mod world_values;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use filbert_scene::StableId;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use check::Findings;
pub(crate) use files::scene_format_of;
pub use files::{Opened, SceneFormat, open};
pub use prefab::{OverrideScope, Overrides, Prefab, PrefabLink, instantiate, instantiate_many};
pub(crate) use prefab::{instantiate_at, require_loaded};
pub use redefine::redefine_components;
pub use values::Unrecognized;
pub use world_setup::begin_frame;
pub(crate) use world_setup::prepare_world;

use self::diagnostic::{Diagnostic, Reported, Severity};
use self::missing_entities::MissingEntities;
use crate::data::Data;
use crate::error::{Error, Place};
use crate::files::paths;

/// Entities and their components as plain data: a whole scene, or some trees copied out of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The entities. Siblings take the order that they have here.
    pub entities: Vec<SceneEntity>,
    extras: Extras,
    file: Origin<Option<PathBuf>>,
}

/// An entity in a [`Scene`].
#[derive(Clone, Debug, PartialEq)]
pub struct SceneEntity {
    /// Its id, unique in the scene.
    pub id: StableId,
    /// Its parent, which is in the scene too.
    pub parent: Option<StableId>,
    /// Its components, known to this program or not.
    pub components: Vec<SceneComponent>,
    /// In an expanded instance: the prefab's components, which all its instances share. Those in
    /// `components` take precedence. None of them refers to an entity.
    shared: Option<Arc<[SceneComponent]>>,
    /// Whether the overrides in its `link` have yet to be applied to its components.
    has_pending_overrides: bool,
    /// In a file: the prefab and overrides, if this entity is an instance.
    instance: Option<Box<prefab::Instance>>,
    /// In a file, if `parent` is an instance: the part of that instance that is the real parent.
    parent_part: Option<StableId>,
    missing_parent: Option<Box<MissingParent>>,
    /// In a world: the link to the prefab, if this entity is an instance or a part of one.
    link: Option<Box<PrefabLink>>,
    comments: Vec<String>,
    line: Origin<u32>,
}

/// A parent that a file names but doesn't contain, as can happen after a merge. Until it is back,
/// its child is a root.
#[derive(Clone, Copy, Debug, PartialEq)]
struct MissingParent {
    id: StableId,
    part: Option<StableId>,
}

/// A component in a [`Scene`].
#[derive(Clone, Debug, PartialEq)]
pub struct SceneComponent {
    /// The name that it is registered under.
    pub name: Cow<'static, str>,
    /// Its value. Fields left out take their defaults.
    pub data: Data,
    /// In an instance: whether this adds a component, rather than overriding one of the prefab's.
    is_added: bool,
    comments: Vec<String>,
    line: Origin<u32>,
}

/// What a file holds besides entities. A world keeps it as a resource until the next save.
#[derive(Clone, Debug, Default, PartialEq)]
struct Extras {
    opening_comments: Vec<String>,
    /// Top-level lines other than entities, such as a later version's scene settings.
    settings: Vec<SceneComponent>,
    closing_comments: Vec<String>,
    reported: Origin<Reported>,
}

/// Where something was read from. It is used only in messages, so it is ignored when scenes are
/// compared.
#[derive(Clone, Copy, Debug, Default)]
struct Origin<T>(T);

impl<T> PartialEq for Origin<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl SceneEntity {
    /// A root with no components.
    pub fn new(id: StableId) -> Self {
        Self {
            id,
            parent: None,
            components: Vec::new(),
            shared: None,
            has_pending_overrides: false,
            instance: None,
            missing_parent: None,
            parent_part: None,
            link: None,
            comments: Vec::new(),
            line: Origin(0),
        }
    }

    /// The value of the component with this name.
    pub fn component(&self, name: &str) -> Option<&Data> {
        let mut all = self.components.iter().chain(self.shared.as_deref().unwrap_or_default());
        all.find(|component| component.name == name).map(|found| &found.data)
    }

    /// The shared components that none of its own replaces.
    fn inherited(&self) -> impl Iterator<Item = &SceneComponent> {
        let shared = self.shared.as_deref().unwrap_or_default().iter();
        shared.filter(|shared| self.components.iter().all(|own| own.name != shared.name))
    }

    /// Its own components and the inherited ones. An instance's come in the order of a saved file.
    fn all_components(&self) -> Vec<&SceneComponent> {
        let mut all: Vec<_> = self.components.iter().chain(self.inherited()).collect();
        if self.shared.is_some() {
            all.sort_by(|a, b| capture::component_order(&a.name, &b.name));
        }
        all
    }

    fn unshare(&mut self) {
        if self.shared.is_some() {
            self.components = self.all_components().into_iter().cloned().collect();
            self.shared = None;
        }
    }

    /// The line to report for a component. One that comes from a prefab has no line of its own, and
    /// gets the entity's.
    fn line_of(&self, component: &SceneComponent) -> Origin<u32> {
        if component.line.0 == 0 { self.line } else { component.line }
    }

    fn missing_parent_diagnostic(&self, scene: &Scene) -> Option<Diagnostic> {
        let id = self.missing_parent.as_ref().filter(|_| self.parent.is_none())?.id;
        let cause = format!(
            "the parent, entity {id}, is not in the scene; entity {} is a root until it is",
            self.id
        );
        Some(Diagnostic::new(Severity::Error, format!("parent {id}"), cause).at(scene, self.line))
    }

    /// Records the line of the file that it was read from, for messages.
    pub fn at_line(self, line: u32) -> Self {
        Self { line: Origin(line), ..self }
    }
}

impl SceneComponent {
    /// A component by name and value.
    pub fn new(name: impl Into<Cow<'static, str>>, data: Data) -> Self {
        Self { name: name.into(), data, is_added: false, comments: Vec::new(), line: Origin(0) }
    }

    /// Records the line of the file that it was read from, for messages.
    pub fn at_line(self, line: u32) -> Self {
        Self { line: Origin(line), ..self }
    }
}

impl Scene {
    /// Gives every entity a new id, as a paste must. References between the entities are updated.
    pub fn renumber(&mut self, mut new_id: impl FnMut() -> StableId) {
        let new: FxHashMap<_, _> = self.entities.iter().map(|old| (old.id, new_id())).collect();
        self.map_ids(&new);
    }

    fn map_ids(&mut self, new: &FxHashMap<StableId, StableId>) {
        let update = |id: &mut StableId| *id = new.get(id).copied().unwrap_or(*id);
        for entity in &mut self.entities {
            if let Some(instance) = &mut entity.instance {
                instance.first_id.get_or_insert(entity.id);
            }
            update(&mut entity.id);
            entity.parent.iter_mut().for_each(update);
        }
        self.map_references(new);
    }

    fn map_references(&mut self, new: &FxHashMap<StableId, StableId>) {
        if new.is_empty() {
            return;
        }
        self.map_orders(new);
        self.map_entity_values(new);
    }

    fn map_entity_values(&mut self, new: &FxHashMap<StableId, StableId>) {
        self.visit_data(|data| {
            if let Data::Entity(Some(id)) = data {
                *id = new.get(id).copied().unwrap_or(*id);
            }
        });
    }

    /// Every entity's components, and the overrides of every part.
    fn components_mut(&mut self) -> impl Iterator<Item = &mut SceneComponent> {
        self.entities.iter_mut().flat_map(|entity| {
            let parts = entity.instance.iter_mut().flat_map(|instance| &mut instance.parts);
            parts.flat_map(|part| &mut part.components).chain(&mut entity.components)
        })
    }

    /// Replaces the ids in instances' `order` lists.
    fn map_orders(&mut self, new: &FxHashMap<StableId, StableId>) {
        for instance in self.entities.iter_mut().filter_map(|entity| entity.instance.as_mut()) {
            let orders = instance.parts.iter_mut().flat_map(|part| &mut part.order);
            orders
                .chain(&mut instance.order)
                .for_each(|id| *id = new.get(id).copied().unwrap_or(*id));
        }
    }

    /// A scene of the entities that were read from a file, which messages will name.
    ///
    /// Where an id repeats, the first entity keeps it. The others get ids that derive from their
    /// positions in the list, so that every load gives the same ones.
    pub fn from_entities(mut entities: Vec<SceneEntity>, file: Option<&Path>) -> Self {
        let mut taken: FxHashSet<_> = entities.iter().map(|entity| entity.id).collect();
        if taken.len() < entities.len() {
            let mut seen = FxHashSet::default();
            for (index, entity) in entities.iter_mut().enumerate() {
                if !seen.insert(entity.id) {
                    while !taken.insert(entity.id) {
                        let old = entity.id.0.to_le_bytes();
                        entity.id = StableId(xxh3_64_with_seed(&old, index as u64));
                    }
                }
            }
        }
        Self { entities, extras: Extras::default(), file: Origin(file.map(Path::to_owned)) }
    }

    pub(crate) fn visit_data(&mut self, mut visit: impl FnMut(&mut Data)) {
        let components = self.entities.iter_mut().flat_map(|entity| &mut entity.components);
        for component in components.chain(&mut self.extras.settings) {
            component.data.visit_mut(&mut visit);
        }
        let instances = self.entities.iter_mut().filter_map(|entity| entity.instance.as_mut());
        instances.for_each(|instance| instance.visit_data(&mut visit));
    }

    pub(crate) fn has_assets(&self) -> bool {
        let is_link = |data: &Data| matches!(data, Data::Asset(link) if !link.path.is_empty());
        let components = self.entities.iter().flat_map(|entity| &entity.components);
        self.has_instances()
            || components.chain(&self.extras.settings).any(|component| component.data.any(&is_link))
    }

    /// Rewrites asset paths that are relative to one folder to be relative to another.
    pub(crate) fn rebase_assets(&mut self, from: &Path, to: &Path) {
        self.visit_data(|data| {
            if let Data::Asset(link) = data
                && !link.path.is_empty()
            {
                link.path = paths::relative(to, &paths::join(from, link.path.as_ref()));
            }
        });
    }

    /// A message about a line of the file that the scene came from.
    fn error(&self, line: Origin<u32>, cause: impl std::fmt::Display) -> Error {
        let error = Place::line(line.0).error(cause);
        match &self.file.0 {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}
