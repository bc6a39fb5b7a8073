//! A scene as plain data, between a file and a world.

mod absent;
mod capture;
mod check;
mod colors;
mod copy;
mod grid;
mod model;
mod order;
mod prefab;
mod spawn;
mod text;
mod tiled;
mod unrecognized;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use filbert_scene::StableId;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use absent::Absent;
pub use check::Findings;
pub(crate) use colors::overbright_color;
pub(crate) use prefab::refresh_instances;
pub use prefab::{OverrideScope, Overrides, Prefab, PrefabLink};
pub use unrecognized::Unrecognized;
pub(crate) use unrecognized::unknown_fields;

use crate::data::{Data, DataFields};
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
    /// As a file holds an instance of a prefab.
    instance: Option<Box<prefab::Instance>>,
    /// In a file, where `parent` is an instance: the part of it that is the real parent.
    parent_part: Option<StableId>,
    /// As a world holds an instance or a part.
    link: Option<Box<PrefabLink>>,
    comments: Vec<String>,
    line: Origin<u32>,
}

/// A component in a [`Scene`].
#[derive(Clone, Debug, PartialEq)]
pub struct SceneComponent {
    /// The name that it is registered under.
    pub name: Cow<'static, str>,
    /// Its value. Fields left out take their defaults.
    pub data: Data,
    comments: Vec<String>,
    line: Origin<u32>,
}

/// What a file holds besides entities. A world keeps it as a resource until the next save.
#[derive(Clone, Debug, Default, PartialEq)]
struct Extras {
    opening_comments: Vec<String>,
    /// Lines such as a later version's scene settings.
    settings: Vec<SceneComponent>,
    closing_comments: Vec<String>,
}

/// Where something was read from. It is only for messages, so it makes no two scenes differ.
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
            instance: None,
            parent_part: None,
            link: None,
            comments: Vec::new(),
            line: Origin(0),
        }
    }

    /// The value of the component with this name.
    pub fn component(&self, name: &str) -> Option<&Data> {
        self.components.iter().find(|component| component.name == name).map(|found| &found.data)
    }

    pub(crate) fn at_line(self, line: u32) -> Self {
        Self { line: Origin(line), ..self }
    }
}

impl SceneComponent {
    /// A component by name and value.
    pub fn new(name: impl Into<Cow<'static, str>>, data: Data) -> Self {
        Self { name: name.into(), data, comments: Vec::new(), line: Origin(0) }
    }

    pub(crate) fn at_line(self, line: u32) -> Self {
        Self { line: Origin(line), ..self }
    }
}

impl Scene {
    /// Gives every entity a new id, as a paste must. References between them follow.
    pub fn renumber(&mut self, mut new_id: impl FnMut() -> StableId) {
        let new: FxHashMap<_, _> = self.entities.iter().map(|old| (old.id, new_id())).collect();
        self.map_ids(&new);
    }

    fn map_ids(&mut self, new: &FxHashMap<StableId, StableId>) {
        let update = |id: &mut StableId| *id = new.get(id).copied().unwrap_or(*id);
        for entity in &mut self.entities {
            if let Some(instance) = &mut entity.instance {
                instance.first_id.get_or_insert(entity.id);
                let orders = instance.parts.iter_mut().flat_map(|part| &mut part.order);
                orders.chain(&mut instance.order).for_each(update);
            }
            update(&mut entity.id);
            entity.parent.iter_mut().for_each(update);
        }
        self.visit_data(|data| {
            if let Data::Entity(Some(id)) = data {
                update(id);
            }
        });
    }

    /// The entities read from a file. Where an id repeats, the first keeps it and the others
    /// get ids that derive from their places, so that every load gives the same ones.
    pub(crate) fn from_entities(mut entities: Vec<SceneEntity>, file: Option<&Path>) -> Self {
        let mut taken: FxHashSet<_> = entities.iter().map(|entity| entity.id).collect();
        if taken.len() < entities.len() {
            let mut seen = FxHashSet::default();
            for (place, entity) in entities.iter_mut().enumerate() {
                if !seen.insert(entity.id) {
                    while !taken.insert(entity.id) {
                        let old = entity.id.0.to_le_bytes();
                        entity.id = StableId(xxh3_64_with_seed(&old, place as u64));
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
        fn links(data: &Data) -> bool {
            let any = |fields: &DataFields| fields.iter().any(|(_, field)| links(field));
            match data {
                Data::Asset(link) => !link.path.is_empty(),
                Data::Option(inner) => inner.as_deref().is_some_and(links),
                Data::List(items) => items.iter().any(links),
                Data::Struct(fields) | Data::Variant(_, fields) => any(fields),
                _ => false,
            }
        }
        let components = self.entities.iter().flat_map(|entity| &entity.components);
        self.has_instances()
            || components.chain(&self.extras.settings).any(|component| links(&component.data))
    }

    /// Respells asset paths that start from one folder to start from another.
    pub(crate) fn rebase_assets(&mut self, from: &Path, to: &Path) {
        self.visit_data(|data| {
            if let Data::Asset(link) = data
                && !link.path.is_empty()
            {
                link.path = paths::spell(to, &paths::join(from, link.path.as_ref()));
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
