//! Finds what each override is for in its prefab as that is now, and rewrites it to say so.

use filbert_ecs::reflect::{Reflect, Shape};
use filbert_ecs::{ComponentInfo, World};
use filbert_scene::{Scripts, StableId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::Expander;
use super::roots::{self, Moves};
use super::template::Template;
use super::{Instance, PrefabLink, items, patch};
use crate::data::{Data, DataFields};
use crate::database::Assets;
use crate::scene::diagnostic::{Notice, Severity};
use crate::scene::values::class_of;
use crate::scene::{Origin, Scene, SceneComponent, SceneEntity};

impl Scene {
    /// Makes overrides that go by position, as those of format version 2 do, name what they
    /// override in the prefabs as they are now.
    pub(crate) fn name_overrides(&mut self, assets: &Assets) {
        let mut world = World::new();
        world.insert_transient(assets.clone());
        Expander::new(&world).retarget(self);
    }

    pub(in crate::scene) fn empty_lost_overrides(&mut self, world: &World) {
        let mut expander = Expander::new(world);
        if self.check_nesting(&expander.completer.assets, None).is_err() {
            return;
        }
        expander.retarget(self);
        for entity in &mut self.entities {
            let Some(instance) = &mut entity.instance else { continue };
            let template = expander.template(&instance.prefab);
            let parts = instance.parts.iter_mut().map(|part| (part.id, &mut part.components));
            for (id, patches) in parts.chain([(template.root(), &mut entity.components)]) {
                let Some(&place) = template.places.get(&id) else {
                    patches.clear();
                    continue;
                };
                for SceneComponent { name, data, .. } in patches {
                    for path in patch::lost(data, template.entities[place].component(name)) {
                        let lost =
                            path.iter().try_fold(&mut *data, |data, key| data.field_mut(key));
                        lost.into_iter().for_each(|lost| *lost = Data::Struct(Vec::new()));
                    }
                }
            }
        }
    }

    /// Whether it or its prefabs name a component that `world` lacks, or override something that
    /// can't be found. Scripts that have yet to be compiled may supply either.
    pub fn has_unknown_names(&self, world: &World) -> bool {
        let parts = self.entities.iter().flat_map(|it| &it.instance).flat_map(|it| &it.parts);
        let own = self.entities.iter().flat_map(|entity| &entity.components);
        let mut components = own.chain(parts.flat_map(|part| &part.components));
        let mut expander = Expander::new(world);
        let is_unknown = |it: &SceneComponent| {
            expander.completer.info(&it.name).is_none() || has_script_by_place(it)
        };
        if components.any(is_unknown) {
            return true;
        }
        if self.has_instances() && self.check_nesting(&expander.completer.assets, None).is_ok() {
            expander.retarget(&mut self.clone());
        }
        !expander.notices.is_empty()
    }

    /// Whether an instance was written by hand or in format version 2, and not saved since.
    pub(crate) fn has_unnamed_overrides(&self) -> bool {
        self.entities.iter().any(|it| it.instance.as_ref().is_some_and(|it| it.root.is_none()))
    }
}

impl Expander<'_> {
    /// Returns where references that were made before lead now.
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

    /// The ids of a pasted instance's parts derive from its new id, and references must follow.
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
            let doubt = roots::follow(entity, &template, &self.completer, &mut moves);
            self.notices.extend(doubt.map(|notice| notice.at(scene, entity.line)));
            let root = template.root();
            for (&alias, &id) in [(&root, &root)].into_iter().chain(&template.aliases) {
                aliases.insert(PrefabLink::part_id(instance, alias), template.id_in(instance, id));
            }
        }
        scene.entities = entities;
        self.follow_parents(scene, &moves);
        // An order lists an instance whatever its root, so it follows only the aliases.
        scene.map_orders(&aliases);
        aliases.extend(moves.references);
        scene.map_entity_values(&aliases);
        aliases
    }

    /// Keeps the scene's own entities under the entities of prefabs that they were put under.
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
                && let Some(place) = template.find(part)
            {
                entity.parent_part = (place > 0).then(|| template.entities[place].id);
            }
        }
    }

    fn follow_parts(&mut self, instance: &mut Instance, target: &Target<'_>) {
        for part in &mut instance.parts {
            match target.template.places.get(&part.id) {
                Some(&place) if place > 0 => self.follow_items(&mut part.components, target, place),
                Some(_) => self.report(target, part.line, &format!("part {} as a part", part.id)),
                None if part.is_removed => {}
                None => self.report(target, part.line, &format!("part {}", part.id)),
            }
        }
    }

    fn follow_items(&mut self, patches: &mut [SceneComponent], target: &Target<'_>, place: usize) {
        let mut base = None;
        for SceneComponent { name, data, is_added, line, .. } in patches {
            let info = self.completer.info(name);
            if let Some(info) = info.filter(|info| info.name() != name) {
                *name = info.name().to_owned().into();
            }
            let (renames, shape) = (self.completer.renames, info.and_then(ComponentInfo::shape));
            shape.inspect(|shape| renames.apply(data, shape));
            if patch::is_partial(name, data) && !target.template.is_placeholder {
                let is_alone = target.template.entities[place].component(name).is_none();
                *is_added = is_alone && (*is_added || !target.was_saved);
                if is_alone && !*is_added {
                    self.report_lost_component(target, *line, name);
                }
            }
            if !patch::has_items(data) {
                continue;
            }
            let base =
                base.get_or_insert_with(|| target.template.entity_in(target.instance, place));
            let base = base.component(name);
            if let Some(base) = base {
                let doubtful = self.take_misplaced_scripts(name, data, base);
                patch::retarget(data, base);
                // Only now is it known which class an override by position is for.
                if let Some(shape) = shape.filter(|_| renames.affect_scripts()) {
                    renames.apply(data, shape);
                    patch::retarget(data, base);
                }
                if let Some(Data::Variant(_, entries)) = data.field_mut("slots") {
                    for (key, patch) in doubtful {
                        let what =
                            format!("script at place {key} with the fields that are overridden");
                        self.report(target, *line, &what);
                        patch::add_field(entries, key, patch);
                    }
                }
            }
            if let Some(slots) = data.field("slots").filter(|_| *name == Scripts::name()) {
                self.report_lost_fields(slots, target, *line);
            }
            for path in patch::lost(data, base) {
                let [list @ .., key] = &path[..] else { continue };
                let entries = list.iter().try_fold(&*data, |data, key| data.field(key));
                let record =
                    entries.and_then(|it| it.field(items::RECORD)).map_or(&[][..], Data::items);
                let item = match key.parse::<usize>().map(|place| record.get(place)) {
                    Ok(Some(item)) => format!("item like {item}"),
                    Ok(None) => format!("item at place {key}"),
                    Err(_) => format!("single `{key}`"),
                };
                self.report(target, *line, &format!("{item} in {name}.{}", list.join(".")));
            }
        }
    }

    /// Takes out the overrides by place whose script there has none of their fields. The prefab
    /// may have been reordered by hand, so they must not be given that script's name.
    fn take_misplaced_scripts(&self, name: &str, data: &mut Data, base: &Data) -> DataFields {
        let classes = self.completer.script_shapes().filter(|_| name == Scripts::name());
        let slots = base.field("slots").map_or(&[][..], Data::items);
        let (Some(classes), Some(Data::Variant(_, entries))) = (classes, data.field_mut("slots"))
        else {
            return DataFields::new();
        };
        if entries.iter().any(items::is_record) {
            return DataFields::new();
        }
        let is_misplaced = |(key, patch): &mut (patch::Key, Data)| {
            let slot = key.parse().ok().and_then(|place: usize| slots.get(place));
            let class = slot.and_then(class_of).and_then(|class| classes.class(class));
            let fields = patch.field("fields").map_or(&[][..], Data::fields);
            matches!(class, Some((_, Shape::Struct(shape)))
                if !fields.is_empty() && fields.iter().all(|(name, _)| shape.field(name).is_none()))
        };
        entries.extract_if(.., is_misplaced).collect()
    }

    fn report_lost_fields(&mut self, slots: &Data, target: &Target<'_>, line: Origin<u32>) {
        let Some(classes) = self.completer.script_shapes() else { return };
        for (key, patch) in items::entries(slots).into_iter().flat_map(items::overriding) {
            let Some((class, Shape::Struct(shape))) = classes.class(class_of(patch).unwrap_or(key))
            else {
                continue;
            };
            for (name, value) in patch.field("fields").map_or(&[][..], Data::fields) {
                if shape.field(name).is_none() && !patch::is_removed(value) {
                    self.report(target, line, &format!("field `{name}` in its script `{class}`"));
                }
            }
        }
    }

    /// Only a warning, since the line may have been written by hand, to add the component.
    fn report_lost_component(&mut self, target: &Target<'_>, line: Origin<u32>, name: &str) {
        let subject = format!("{} has no `{name}` to override", self.prefab_name(target));
        let cause =
            format!("{subject}, so this adds one; remove it, or write `added` before its `{{`");
        self.notices.push(Notice::new(Severity::Warning, subject, cause).at(target.scene, line));
    }

    fn prefab_name(&self, target: &Target<'_>) -> String {
        let id = target.template.prefab.id();
        id.and_then(|id| self.completer.assets.name_of(id)).unwrap_or_default()
    }

    fn report(&mut self, target: &Target<'_>, line: Origin<u32>, what: &str) {
        // A missing prefab has had its own warning.
        if !target.template.is_placeholder {
            let subject = format!("{} has no {what}", self.prefab_name(target));
            let cause = format!("{subject}; the override is kept, but does nothing");
            self.notices.push(Notice::new(Severity::Fault, subject, cause).at(target.scene, line));
        }
    }
}

fn has_script_by_place(component: &SceneComponent) -> bool {
    let slots = component.data.field("slots").filter(|_| component.name == Scripts::name());
    let entries = slots.and_then(items::entries).filter(|all| !all.iter().any(items::is_record));
    entries.is_some_and(|all| all.iter().any(|(key, _)| key.parse::<usize>().is_ok()))
}

/// One instance in a scene.
struct Target<'a> {
    template: &'a Template,
    instance: StableId,
    /// Whether a save has marked the components that it adds.
    was_saved: bool,
    scene: &'a Scene,
}
