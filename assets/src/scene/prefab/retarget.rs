//! Retargeting: finds each override's target in the prefab as it is now, and rewrites the override
//! to name it.

use filbert_ecs::{ComponentInfo, World};
use filbert_scene::StableId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::Expander;
use super::roots::{self, Moves};
use super::template::Template;
use super::{Instance, PrefabLink, items, patch, script_overrides};
use crate::data::Data;
use crate::database::Assets;
use crate::scene::diagnostic::{Diagnostic, Severity};
use crate::scene::{Origin, Scene, SceneComponent, SceneEntity};

impl Scene {
    /// Rewrites overrides that go by position, as in format version 2, so that they name their
    /// targets in the prefabs as they are now.
    pub(crate) fn name_overrides(&mut self, assets: &Assets) {
        let mut world = World::new();
        world.insert_transient(assets.clone());
        Expander::new(&world).retarget(self);
    }

    /// Empties the overrides whose targets are gone, for a game's pack.
    pub(in crate::scene) fn strip_lost_overrides(&mut self, world: &World) {
        let mut expander = Expander::new(world);
        if self.check_nesting(&expander.normalizer.assets, None).is_err() {
            return;
        }
        expander.retarget(self);
        for entity in &mut self.entities {
            let Some(instance) = &mut entity.instance else { continue };
            let template = expander.template(&instance.prefab);
            let parts = instance.parts.iter_mut().map(|part| (part.id, &mut part.components));
            for (id, patches) in parts.chain([(template.root(), &mut entity.components)]) {
                let Some(&index) = template.indices.get(&id) else {
                    patches.clear();
                    continue;
                };
                for SceneComponent { name, data, .. } in patches {
                    for path in patch::lost(data, template.entities[index].component(name)) {
                        let lost =
                            path.iter().try_fold(&mut *data, |data, key| data.field_mut(key));
                        lost.into_iter().for_each(|lost| *lost = Data::Struct(Vec::new()));
                    }
                }
            }
        }
    }

    /// Whether the scene or its prefabs name a component that `world` lacks, or override something
    /// that can't be found. Scripts that have yet to be compiled may supply either.
    pub fn has_unknown_names(&self, world: &World) -> bool {
        let parts = self.entities.iter().flat_map(|it| &it.instance).flat_map(|it| &it.parts);
        let own = self.entities.iter().flat_map(|entity| &entity.components);
        let mut components = own.chain(parts.flat_map(|part| &part.components));
        let mut expander = Expander::new(world);
        let is_unknown = |it: &SceneComponent| {
            expander.normalizer.info(&it.name).is_none()
                || script_overrides::has_script_by_index(it)
        };
        if components.any(is_unknown) {
            return true;
        }
        if self.has_instances() && self.check_nesting(&expander.normalizer.assets, None).is_ok() {
            expander.retarget(&mut self.clone());
        }
        !expander.diagnostics.is_empty()
    }

    /// Whether an instance was written by hand or in format version 2, and not saved since.
    pub(crate) fn has_unnamed_overrides(&self) -> bool {
        self.entities.iter().any(|it| it.instance.as_ref().is_some_and(|it| it.root.is_none()))
    }
}

impl Expander<'_> {
    /// Retargets every instance in a scene. Returns a map from the old ids of entities that have
    /// moved to their new ones.
    pub(super) fn retarget(&mut self, scene: &mut Scene) -> FxHashMap<StableId, StableId> {
        if !scene.has_instances() {
            return FxHashMap::default();
        }
        self.follow_renumbering(scene);
        let is_saved = |it: &SceneEntity| it.instance.as_ref().is_some_and(|it| it.root.is_some());
        let were_saved: Vec<_> = scene.entities.iter().map(is_saved).collect();
        let redirects = self.follow_roots(scene);
        let mut entities = std::mem::take(&mut scene.entities);
        for (entity, was_saved) in entities.iter_mut().zip(were_saved) {
            let Some(instance) = &mut entity.instance else { continue };
            let template = self.template(&instance.prefab);
            let target = Target { template: &template, instance: entity.id, was_saved, scene };
            self.follow_items(&mut entity.components, &target, 0);
            self.follow_parts(instance, &target);
        }
        scene.entities = entities;
        redirects
    }

    /// Updates the references to a pasted instance's parts, whose ids now derive from the
    /// instance's new id.
    fn follow_renumbering(&mut self, scene: &mut Scene) {
        let mut new = FxHashMap::default();
        for entity in &mut scene.entities {
            let Some(instance) = &mut entity.instance else { continue };
            let Some(first) = instance.first_id.take().filter(|&id| id != entity.id) else {
                continue;
            };
            let template = self.template(&instance.prefab);
            let ids =
                |part| (PrefabLink::part_id(first, part), PrefabLink::part_id(entity.id, part));
            new.extend(template.entities[1..].iter().map(|part| ids(part.id)));
            // A part that was moved out of the original isn't in the copy.
            for removed in instance.parts.iter().filter(|part| part.is_removed) {
                new.remove(&PrefabLink::part_id(first, removed.id));
            }
        }
        scene.map_references(&new);
    }

    fn follow_roots(&mut self, scene: &mut Scene) -> FxHashMap<StableId, StableId> {
        let (mut aliases, mut moves) = (FxHashMap::default(), Moves::default());
        let mut entities = std::mem::take(&mut scene.entities);
        for entity in &mut entities {
            let Some(link) = entity.prefab() else { continue };
            let (template, instance) = (self.template(link), entity.id);
            if template.is_placeholder {
                continue;
            }
            let ambiguity = roots::follow(entity, &template, &self.normalizer, &mut moves);
            self.diagnostics.extend(ambiguity.map(|diagnostic| diagnostic.at(scene, entity.line)));
            let root = template.root();
            for (&alias, &id) in [(&root, &root)].into_iter().chain(&template.aliases) {
                aliases.insert(PrefabLink::part_id(instance, alias), template.id_in(instance, id));
            }
        }
        scene.entities = entities;
        self.follow_parents(scene, &moves);
        // An `order` list names an instance by the instance's own id, whichever entity its root is.
        // So the aliases apply to these lists, but the moved roots don't.
        scene.map_orders(&aliases);
        aliases.extend(moves.references);
        scene.map_entity_values(&aliases);
        aliases
    }

    /// Updates the scene's own entities that are children of an instance, so that each stays under
    /// the same entity of the prefab.
    fn follow_parents(&mut self, scene: &mut Scene, moves: &Moves) {
        let has_part = |it: &SceneEntity| it.parent.filter(|_| it.parent_part.is_some());
        let parents: FxHashSet<_> = scene.entities.iter().filter_map(has_part).collect();
        let instances = scene.entities.iter().filter(|entity| parents.contains(&entity.id));
        let templates: FxHashMap<_, _> =
            instances.filter_map(|it| Some((it.id, self.template(it.prefab()?)))).collect();
        for entity in &mut scene.entities {
            let Some(parent) = entity.parent else { continue };
            if let Some(&part) = moves.parents.get(&(parent, entity.parent_part)) {
                entity.parent_part = part;
            } else if let Some((template, part)) = templates.get(&parent).zip(entity.parent_part)
                && let Some(index) = template.find(part)
            {
                entity.parent_part = (index > 0).then(|| template.entities[index].id);
            }
        }
    }

    fn follow_parts(&mut self, instance: &mut Instance, target: &Target<'_>) {
        for part in &mut instance.parts {
            match target.template.indices.get(&part.id) {
                Some(&index) if index > 0 => self.follow_items(&mut part.components, target, index),
                Some(_) => self.report(target, part.line, &format!("part {} as a part", part.id)),
                None if part.is_removed => {}
                None => self.report(target, part.line, &format!("part {}", part.id)),
            }
        }
    }

    fn follow_items(&mut self, patches: &mut [SceneComponent], target: &Target<'_>, index: usize) {
        let mut base = None;
        for SceneComponent { name, data, is_added, line, .. } in patches {
            let info = self.normalizer.info(name);
            if let Some(info) = info.filter(|info| info.name() != name) {
                *name = info.name().to_owned().into();
            }
            let (renames, shape) = (self.normalizer.renames, info.and_then(ComponentInfo::shape));
            shape.inspect(|shape| renames.apply(data, shape));
            if patch::is_partial(name, data) && !target.template.is_placeholder {
                let is_alone = target.template.entities[index].component(name).is_none();
                *is_added = is_alone && (*is_added || !target.was_saved);
                if is_alone && !*is_added {
                    self.report_lost_component(target, *line, name);
                }
            }
            if !patch::has_items(data) {
                continue;
            }
            let base =
                base.get_or_insert_with(|| target.template.entity_in(target.instance, index));
            let base = base.component(name);
            if let Some(base) = base {
                let misplaced =
                    script_overrides::take_misplaced(&self.normalizer, name, data, base);
                patch::retarget(data, base);
                // The class of an override by position is known only after retargeting, so its
                // fields are renamed now.
                if let Some(shape) = shape.filter(|_| renames.affect_scripts()) {
                    renames.apply(data, shape);
                    patch::retarget(data, base);
                }
                if let Some(Data::Variant(_, entries)) = data.field_mut("slots") {
                    for (key, patch) in misplaced {
                        let what =
                            format!("script at place {key} with the fields that are overridden");
                        self.report(target, *line, &what);
                        patch::add_field(entries, key, patch);
                    }
                }
            }
            for what in script_overrides::lost_fields(&self.normalizer, name, data) {
                self.report(target, *line, &what);
            }
            for path in patch::lost(data, base) {
                let [list @ .., key] = &path[..] else { continue };
                let entries = list.iter().try_fold(&*data, |data, key| data.field(key));
                let record =
                    entries.and_then(|it| it.field(items::RECORD)).map_or(&[][..], Data::items);
                let item = match key.parse::<usize>().map(|index| record.get(index)) {
                    Ok(Some(item)) => format!("item like {item}"),
                    Ok(None) => format!("item at place {key}"),
                    Err(_) => format!("single `{key}`"),
                };
                self.report(target, *line, &format!("{item} in {name}.{}", list.join(".")));
            }
        }
    }

    /// Reports an override of a component that the prefab lacks. This is only a warning, since the
    /// line may have been written by hand to add the component.
    fn report_lost_component(&mut self, target: &Target<'_>, line: Origin<u32>, name: &str) {
        let subject = format!("{} has no `{name}` to override", self.prefab_name(target));
        let cause =
            format!("{subject}, so this adds one; remove it, or write `added` before its `{{`");
        self.diagnostics
            .push(Diagnostic::new(Severity::Warning, subject, cause).at(target.scene, line));
    }

    fn prefab_name(&self, target: &Target<'_>) -> String {
        let id = target.template.prefab.id();
        id.and_then(|id| self.normalizer.assets.name_of(id)).unwrap_or_default()
    }

    fn report(&mut self, target: &Target<'_>, line: Origin<u32>, what: &str) {
        // A missing prefab has had its own warning.
        if !target.template.is_placeholder {
            let subject = format!("{} has no {what}", self.prefab_name(target));
            let cause = format!("{subject}; the override is kept, but does nothing");
            self.diagnostics
                .push(Diagnostic::new(Severity::Fault, subject, cause).at(target.scene, line));
        }
    }
}

/// One instance in a scene.
struct Target<'a> {
    template: &'a Template,
    instance: StableId,
    /// Whether the instance was saved in the current format, which marks the components that it
    /// adds.
    was_saved: bool,
    scene: &'a Scene,
}
