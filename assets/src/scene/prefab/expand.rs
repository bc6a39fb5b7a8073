//! From instances as a file holds them to plain entities.

use std::borrow::Cow;
use std::sync::Arc;

use filbert_ecs::World;
use filbert_scene::StableId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{self, Completer};
use super::template::{Template, follow};
use super::{Instance, PrefabLink, Source};
use crate::data::AssetLink;
use crate::error::Result;
use crate::scene::{Origin, Scene, SceneComponent, SceneEntity};

impl Scene {
    /// The scene with each instance's parts as entities, completed by `world`'s components.
    pub(crate) fn expand(&self, world: &World) -> Result<Cow<'_, Self>> {
        if !self.has_instances() {
            return Ok(Cow::Borrowed(self));
        }
        let completer = Completer::new(world);
        self.check_nesting(&completer.assets, None)?;
        Ok(Cow::Owned(Expander { completer, templates: FxHashMap::default() }.scene(self)))
    }
}

struct Expander<'w> {
    completer: Completer<'w>,
    /// `None` while it is being made.
    templates: FxHashMap<AssetLink, Option<Arc<Template>>>,
}

/// What the instances of one scene add to it.
#[derive(Default)]
struct Added<'a> {
    parts: Vec<SceneEntity>,
    /// By the ids of the instance and of the part in its prefab.
    ids: FxHashMap<(StableId, StableId), StableId>,
    orders: Vec<(StableId, &'a [StableId])>,
}

impl Expander<'_> {
    fn template(&mut self, link: &AssetLink) -> Arc<Template> {
        let known = self.templates.get(link).cloned();
        if let Some(Some(template)) = known {
            return template;
        }
        self.templates.insert(link.clone(), None);
        let prefab = follow(&self.completer.assets, link);
        let file = self.completer.assets.get(prefab);
        // A reload since the nesting was checked may have closed a loop.
        let flat = if known.is_some() { Scene::default() } else { self.scene(&file.scene) };
        let mut template = Template::new(prefab, &flat, &self.completer).unwrap_or_else(|error| {
            log::warn!("{error}; the prefab's instances are left empty");
            Template::new(prefab, &Scene::default(), &self.completer).expect("it is empty")
        });
        let nested = flat.entities.iter().filter_map(|it| it.link.as_ref()?.source.as_ref());
        template.files.extend(nested.flat_map(|source| source.template.files.clone()));
        template.files.insert(prefab, file);
        let template = Arc::new(template);
        self.templates.insert(link.clone(), Some(template.clone()));
        template
    }

    fn scene(&mut self, scene: &Scene) -> Scene {
        let written = scene.entities.iter().map(|entity| entity.id).collect();
        let mut added = Added::default();
        let mut own: Vec<_> = (scene.entities.iter())
            .map(|entity| match &entity.instance {
                Some(instance) => self.instance(entity, instance, &written, &mut added),
                None => entity.clone(),
            })
            .collect();
        for entity in &mut own {
            let Some((parent, part)) = entity.parent.zip(entity.parent_part.take()) else {
                continue;
            };
            match added.ids.get(&(parent, part)) {
                Some(&id) => entity.parent = Some(id),
                None => entity.link.get_or_insert_default().awaited_parent = Some(part),
            }
        }
        // Parts come first, so that they are before the children that the scene adds.
        let mut entities = added.parts;
        entities.append(&mut own);
        reorder(&mut entities, &added.orders);
        Scene { entities, extras: scene.extras.clone(), file: scene.file.clone() }
    }

    /// Adds an instance's parts, and returns its root.
    fn instance<'a>(
        &mut self,
        entity: &SceneEntity,
        instance: &'a Instance,
        written: &FxHashSet<StableId>,
        added: &mut Added<'a>,
    ) -> SceneEntity {
        let template = self.template(&instance.prefab);
        let ids = [entity.id, instance.first_id.unwrap_or(entity.id)];
        let overrides: FxHashMap<_, _> = instance.parts.iter().map(|it| (it.id, it)).collect();
        added.ids.insert((entity.id, template.entities[0].id), entity.id);
        added.orders.push((entity.id, &instance.order));
        for (place, part) in template.entities.iter().enumerate().skip(1) {
            let (id, own) = (template.id_in(ids, part.id), overrides.get(&part.id).copied());
            let parent = part.parent.and_then(|parent| added.ids.get(&(entity.id, parent)));
            // A part that was moved out of its place is in the file, under the id that it had.
            if parent.is_none() || written.contains(&id) || own.is_some_and(|own| own.is_removed) {
                continue;
            }
            let patches = own.map_or(&[][..], |own| &own.components);
            added.parts.push(SceneEntity {
                parent: parent.copied(),
                components: self.overlay(template.components_in(ids, place), patches, entity.line),
                link: Some(Box::new(PrefabLink { part: Some(part.id), ..PrefabLink::default() })),
                line: entity.line,
                ..SceneEntity::new(id)
            });
            added.ids.insert((entity.id, part.id), id);
            added.orders.extend(own.map(|own| (id, &own.order[..])));
        }
        let components =
            self.overlay(template.components_in(ids, 0), &entity.components, entity.line);
        let mut root = entity.clone();
        let root_overrides = std::mem::replace(&mut root.components, components);
        let source = Source { template, instance: instance.clone(), root_overrides };
        let link = PrefabLink { source: Some(Arc::new(source)), ..PrefabLink::default() };
        SceneEntity { instance: None, link: Some(Box::new(link)), ..root }
    }

    fn overlay(
        &self,
        mut components: Vec<SceneComponent>,
        patches: &[SceneComponent],
        line: Origin<u32>,
    ) -> Vec<SceneComponent> {
        components.iter_mut().for_each(|component| component.line = line);
        for patch in patches {
            let name = self.completer.name(&patch.name);
            let place = components.iter().position(|component| component.name == name);
            let data = patch::apply(place.map(|place| components.remove(place).data), &patch.data);
            let new = |data| SceneComponent::new(name.to_owned(), data).at_line(patch.line.0);
            components.extend(data.map(new));
        }
        components
    }
}

/// Puts the children of some parents in a given order. Those that it doesn't name go last.
fn reorder(entities: &mut [SceneEntity], orders: &[(StableId, &[StableId])]) {
    let orders = orders.iter().filter(|(_, order)| !order.is_empty());
    let mut families: FxHashMap<_, _> = orders.map(|&(id, order)| (id, (order, vec![]))).collect();
    for (place, entity) in entities.iter().enumerate() {
        if let Some((_, places)) = entity.parent.and_then(|parent| families.get_mut(&parent)) {
            places.push(place);
        }
    }
    for (order, places) in families.into_values() {
        let ranks: FxHashMap<_, _> = order.iter().zip(0..).collect();
        let mut children: Vec<_> = places.iter().map(|&place| entities[place].clone()).collect();
        children.sort_by_key(|child| ranks.get(&child.id).copied().unwrap_or(usize::MAX));
        places.into_iter().zip(children).for_each(|(place, child)| entities[place] = child);
    }
}
