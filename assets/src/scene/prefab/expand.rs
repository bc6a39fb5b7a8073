//! Expands instances, as a file holds them, into plain entities.

use std::borrow::Cow;
use std::sync::Arc;

use filbert_ecs::World;
use filbert_scene::StableId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::template::{Template, follow};
use super::{Instance, PrefabLink, Source, patch};
use crate::data::AssetLink;
use crate::error::Result;
use crate::scene::diagnostic::{Diagnostic, Severity};
use crate::scene::values::Normalizer;
use crate::scene::{Origin, Scene, SceneComponent, SceneEntity};

/// A scene with each instance's parts as entities, which share components with their prefabs.
pub(in crate::scene) struct Expansion<'a> {
    pub scene: Cow<'a, Scene>,
    pub diagnostics: Vec<Diagnostic>,
    /// Maps old ids to new ones, for references that must change because a prefab has a new root.
    pub redirects: FxHashMap<StableId, StableId>,
}

impl Expansion<'_> {
    /// Applies all pending overrides.
    pub fn overridden(mut self) -> Self {
        if let Cow::Owned(scene) = &mut self.scene {
            scene.entities.iter_mut().for_each(SceneEntity::apply_pending_overrides);
        }
        self
    }
}

impl Scene {
    /// The scene with each instance's parts as entities. Their fields are completed from `world`'s
    /// component types.
    pub(crate) fn expand(&self, world: &World) -> Result<Cow<'_, Self>> {
        let mut scene = self.expansion(world)?.overridden().scene;
        if let Cow::Owned(scene) = &mut scene {
            scene.entities.iter_mut().for_each(SceneEntity::unshare);
        }
        Ok(scene)
    }

    pub(in crate::scene) fn expansion(&self, world: &World) -> Result<Expansion<'_>> {
        if !self.has_instances() {
            let (diagnostics, redirects) = Default::default();
            return Ok(Expansion { scene: Cow::Borrowed(self), diagnostics, redirects });
        }
        let mut expander = Expander::new(world);
        self.check_nesting(&expander.normalizer.assets, None)?;
        let mut scene = self.clone();
        let redirects = expander.retarget(&mut scene);
        let scene = Cow::Owned(expander.flatten(scene));
        Ok(Expansion { scene, diagnostics: expander.diagnostics, redirects })
    }
}

pub(super) struct Expander<'w> {
    pub normalizer: Normalizer<'w>,
    pub diagnostics: Vec<Diagnostic>,
    /// Each prefab's template, which is `None` while it is being built.
    templates: FxHashMap<AssetLink, Option<Arc<Template>>>,
}

/// The entities and orders that expanding a scene's instances adds to it.
#[derive(Default)]
struct Added {
    parts: Vec<SceneEntity>,
    /// The parts that the scene's own entities name as parents, and whether each part exists.
    parents: FxHashMap<StableId, bool>,
    orders: Vec<(StableId, Vec<StableId>)>,
}

impl<'w> Expander<'w> {
    pub fn new(world: &'w World) -> Self {
        let (diagnostics, templates) = Default::default();
        Self { normalizer: Normalizer::new(world), diagnostics, templates }
    }

    pub fn template(&mut self, link: &AssetLink) -> Arc<Template> {
        let known = self.templates.get(link).cloned();
        if let Some(Some(template)) = known {
            return template;
        }
        self.templates.insert(link.clone(), None);
        let prefab = follow(&self.normalizer.assets, link);
        let file = self.normalizer.assets.get(prefab);
        // A prefab that is still being built contains itself. That can happen if it reloaded after
        // the nesting was checked, and it then counts as empty.
        let mut scene = if known.is_some() { Scene::default() } else { file.scene.clone() };
        self.retarget(&mut scene);
        let mut flat = self.flatten(scene);
        flat.entities.iter_mut().for_each(SceneEntity::apply_pending_overrides);
        let mut new = |flat| {
            Template::new((prefab, file.clone()), flat, &self.normalizer, &mut self.diagnostics)
        };
        let template = Arc::new(new(flat).unwrap_or_else(|error| {
            log::warn!("{error}; the prefab's instances are left empty");
            let mut empty = new(Scene::default()).expect("it is empty");
            empty.is_placeholder = true;
            empty
        }));
        self.templates.insert(link.clone(), Some(template.clone()));
        template
    }

    fn flatten(&mut self, mut scene: Scene) -> Scene {
        if !scene.has_instances() {
            return scene;
        }
        let mut own = std::mem::take(&mut scene.entities);
        let written = own.iter().map(|entity| entity.id).collect();
        let wanted_parent = |entity: &SceneEntity| {
            entity.parent.zip(entity.parent_part).map(|(it, part)| PrefabLink::part_id(it, part))
        };
        let parents = own.iter().filter_map(wanted_parent).map(|id| (id, false)).collect();
        let mut added = Added { parents, ..Added::default() };
        for entity in &mut own {
            if let Some(instance) = entity.instance.take() {
                self.instance(entity, *instance, &written, &mut added);
            }
        }
        for entity in &mut own {
            let Some((id, part)) = wanted_parent(entity).zip(entity.parent_part.take()) else {
                continue;
            };
            if added.parents[&id] {
                entity.parent = Some(id);
            } else {
                entity.link.get_or_insert_default().awaited_parent = Some(part);
            }
        }
        self.report_awaited_parents(&own, &scene);
        // Parts come first, so that they are before the children that the scene adds.
        scene.entities = added.parts;
        scene.entities.append(&mut own);
        reorder(&mut scene.entities, &added.orders);
        scene
    }

    fn report_awaited_parents(&mut self, own: &[SceneEntity], scene: &Scene) {
        let mut broken = None;
        for entity in own {
            let Some(part) = entity.link.as_ref().and_then(|link| link.awaited_parent) else {
                continue;
            };
            // A missing prefab has had its own warning.
            let broken: &FxHashSet<_> = broken.get_or_insert_with(|| {
                let source = |it: &SceneEntity| it.link.as_ref()?.source.clone();
                let is_broken =
                    |it: &&SceneEntity| source(it).is_some_and(|it| it.template.is_placeholder);
                own.iter().filter(is_broken).map(|it| it.id).collect()
            });
            if entity.parent.is_some_and(|parent| !broken.contains(&parent)) {
                let cause = format!(
                    "the parent, part {part}, is not in the instance; the entity waits for it at the root"
                );
                let diagnostic =
                    Diagnostic::new(Severity::Fault, format!("parent part {part}"), cause);
                self.diagnostics.push(diagnostic.at(scene, entity.line));
            }
        }
    }

    /// Expands one instance. Its parts go into `added`, and `root` gets the components of the
    /// prefab's root.
    fn instance(
        &mut self,
        root: &mut SceneEntity,
        instance: Instance,
        written: &FxHashSet<StableId>,
        added: &mut Added,
    ) {
        let template = self.template(&instance.prefab);
        let overrides: FxHashMap<_, _> = instance.parts.iter().map(|it| (it.id, it)).collect();
        let mut left_out = FxHashSet::default();
        for (index, original) in template.entities.iter().enumerate().skip(1) {
            let (mut part, own) = (template.entity_in(root.id, index), overrides.get(&original.id));
            // Skip a part that is removed, or whose parent was skipped. Also skip one that was
            // moved to another parent, since the file then holds it whole, under the same id.
            if original.parent.is_some_and(|parent| left_out.contains(&parent))
                || written.contains(&part.id)
                || own.is_some_and(|own| own.is_removed)
            {
                left_out.insert(original.id);
                continue;
            }
            part.line = root.line;
            part.link =
                Some(Box::new(PrefabLink { part: Some(original.id), ..PrefabLink::default() }));
            if let Some(own) = own {
                overlay(&mut part, &own.components);
                added.orders.extend((!own.order.is_empty()).then(|| (part.id, own.order.clone())));
            }
            added.parents.entry(part.id).and_modify(|is_made| *is_made = true);
            added.parts.push(part);
        }
        added
            .orders
            .extend((!instance.order.is_empty()).then(|| (root.id, instance.order.clone())));

        let SceneEntity { components, shared, .. } = template.entity_in(root.id, 0);
        let root_overrides = std::mem::replace(&mut root.components, components);
        root.shared = shared;
        // Overrides that refer to entities are applied now, since renumbering updates only an
        // entity's own components.
        root.has_pending_overrides = root_overrides.iter().all(|it| !it.data.refers_to_entity());
        if !root.has_pending_overrides {
            overlay(root, &root_overrides);
        }
        let source = Some(Arc::new(Source { template, instance, root_overrides }));
        root.link = Some(Box::new(PrefabLink { source, ..PrefabLink::default() }));
    }
}

impl SceneEntity {
    /// Applies the overrides of an instance's root, if they are still pending. In a large scene
    /// most entities have some, so loading applies them to one entity at a time.
    pub(in crate::scene) fn apply_pending_overrides(&mut self) {
        let source = self.link.as_ref().and_then(|link| link.source.clone());
        if let Some(source) = source.filter(|_| std::mem::take(&mut self.has_pending_overrides)) {
            overlay(self, &source.root_overrides);
        }
    }
}

fn overlay(entity: &mut SceneEntity, patches: &[SceneComponent]) {
    for SceneComponent { name, data, line: Origin(line), .. } in patches {
        let new = patch::apply(entity.component(name).cloned(), data);
        if new.is_none() {
            entity.unshare();
        }
        entity.components.retain(|component| component.name != *name);
        entity
            .components
            .extend(new.map(|new| SceneComponent::new(name.clone(), new).at_line(*line)));
    }
}

/// Sorts the children of each listed parent into the given order. Children that the order doesn't
/// name go last.
fn reorder(entities: &mut [SceneEntity], orders: &[(StableId, Vec<StableId>)]) {
    let mut children_of: FxHashMap<_, _> =
        orders.iter().map(|(id, it)| (*id, (it, vec![]))).collect();
    for (index, entity) in entities.iter().enumerate() {
        if let Some((_, indices)) = entity.parent.and_then(|parent| children_of.get_mut(&parent)) {
            indices.push(index);
        }
    }
    for (order, indices) in children_of.into_values() {
        let ranks: FxHashMap<_, _> = order.iter().zip(0..).collect();
        let mut children: Vec<_> = indices.iter().map(|&index| entities[index].clone()).collect();
        children.sort_by_key(|child| ranks.get(&child.id).copied().unwrap_or(usize::MAX));
        indices.into_iter().zip(children).for_each(|(index, child)| entities[index] = child);
    }
}
