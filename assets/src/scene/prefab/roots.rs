//! Keeps overrides with their entity when a prefab's root changes.
//!
//! An instance stands for whichever entity is its prefab's root, so a save records which that was.
//! If the old root has become a part, its overrides, children and references go with it. Only the
//! instance's *placement* stays: where it is, and whether it is inactive or persistent.
//!
//! A version 2 scene does not record the root. If only the root has changed, the old one is
//! recognised by the scripts that the instance overrides.

use filbert_ecs::Reflect;
use filbert_scene::portable::rotate;
use filbert_scene::{Inactive, StableId, Transform};
use rustc_hash::FxHashMap;

use super::template::{ADDED_ROOT, Template};
use super::{Part, items, patch};
use crate::data::Data;
use crate::scene::diagnostic::{Diagnostic, Severity};
use crate::scene::values::Normalizer;
use crate::scene::{SceneComponent, SceneEntity};

const POSE: [&str; 2] = ["translation", "rotation"];

/// The references and parents that must be updated because overrides have moved.
#[derive(Default)]
pub struct Moves {
    pub references: FxHashMap<StableId, StableId>,
    /// Maps an instance's id and an old parent part to the new parent part. `None` stands for the
    /// root.
    pub parents: FxHashMap<(StableId, Option<StableId>), Option<StableId>>,
}

/// Moves an instance's overrides to the entities that they were made on. Returns a warning if those
/// entities are ambiguous.
pub fn follow(
    entity: &mut SceneEntity,
    template: &Template,
    normalizer: &Normalizer<'_>,
    moves: &mut Moves,
) -> Option<Diagnostic> {
    let (id, root) = (entity.id, template.root());
    let instance = entity.instance.as_mut()?;
    let recorded = instance.root.replace(template.lasting_id(root));
    let old_root = match recorded {
        Some(recorded) => template.find(recorded).unwrap_or(0),
        None => infer_root(&entity.components, template, 0).unwrap_or(0),
    };
    let ambiguity = match (recorded, old_root) {
        (None, 0) => ambiguity(&entity.components, template, normalizer),
        _ => None,
    };
    let target = |part: &Part| {
        let recorded = part.root.filter(|_| !part.is_removed).and_then(|id| template.find(id));
        let inferred = || {
            let index = template.find(part.id)?;
            let is_unrecorded = part.root.is_none() && template.lasting_id(part.id) != part.id;
            Some(
                is_unrecorded
                    .then(|| infer_root(&part.components, template, index))
                    .flatten()
                    .unwrap_or(index),
            )
        };
        recorded.or_else(inferred).filter(|&it| it > 0 || !part.is_removed)
    };
    let stays = |part: &Part| {
        target(part).is_none_or(|index| index > 0 && template.entities[index].id == part.id)
    };
    let was_added = recorded == Some(ADDED_ROOT) && root != ADDED_ROOT;
    if old_root != 0 || was_added || !instance.parts.iter().all(stays) {
        let mut moved = MovedOverrides { template, instance: id, all: Vec::new(), moves };
        for part in std::mem::take(&mut instance.parts) {
            match target(&part) {
                Some(index) => moved.add(Some(part.id), part, index),
                None => moved.all.push(part),
            }
        }
        let components = std::mem::take(&mut entity.components);
        let order = std::mem::take(&mut instance.order);
        let mut own = Part { id: root, components, order, line: entity.line, ..Part::default() };
        if was_added {
            let inner = moved.all.iter().find(|part| part.id == root).map(|it| &it.components[..]);
            let pose = pose_of(&template.entities[0], inner.unwrap_or_default());
            adjust_pose(&mut own.components, pose, Transform::IDENTITY, false);
        } else if root == ADDED_ROOT && old_root != 0 {
            let pose = pose_of(&template.entities[old_root], &[]);
            adjust_pose(&mut own.components, pose, pose, true);
        }
        moved.add(None, own, old_root);
        let is_root = |part: &mut Part| part.id == root && !part.is_removed;
        for part in moved.all.extract_if(.., is_root) {
            (entity.components, instance.order) = (part.components, part.order);
            entity.comments.extend(part.comments);
        }
        instance.parts = moved.all;
    }
    for part in instance.parts.iter_mut().filter(|part| template.indices.contains_key(&part.id)) {
        part.root = Some(template.lasting_id(part.id)).filter(|&lasting| lasting != part.id);
    }
    ambiguity
}

/// An instance's overrides, grouped by the entities that they now apply to.
struct MovedOverrides<'a> {
    template: &'a Template,
    instance: StableId,
    all: Vec<Part>,
    moves: &'a mut Moves,
}

impl MovedOverrides<'_> {
    /// Moves overrides to the template's entity at `index`. `written` is the part that they were
    /// written for, or `None` for the root.
    fn add(&mut self, written: Option<StableId>, mut part: Part, index: usize) {
        let (template, instance) = (self.template, self.instance);
        let (old, new) = (part.id, template.entities[index].id);
        if old != new || (written.is_some() && index == 0) {
            let old_id = written.map_or(instance, |it| super::PrefabLink::part_id(instance, it));
            self.moves.references.insert(old_id, template.id_in(instance, new));
            self.moves.parents.insert((instance, written), (index > 0).then_some(new));
        }
        if old != new && template.indices.contains_key(&old) {
            let components = take_placement(&mut part.components);
            self.merge(Part { id: old, components, line: part.line, ..Part::default() });
        }
        self.merge(Part { id: new, ..part });
    }

    fn merge(&mut self, part: Part) {
        let Some(first) = self.all.iter_mut().find(|first| first.id == part.id) else {
            return self.all.push(part);
        };
        part.components.into_iter().for_each(|it| patch::add_component(&mut first.components, it));
        first.is_removed |= part.is_removed;
        first.order.extend(part.order);
        first.comments.extend(part.comments);
    }
}

fn take_placement(overrides: &mut Vec<SceneComponent>) -> Vec<SceneComponent> {
    let is_whole = |it: &mut SceneComponent| it.name == Inactive::name() || it.name == "Persistent";
    let mut placement: Vec<_> = overrides.extract_if(.., is_whole).collect();
    overrides.retain_mut(|component| match &mut component.data {
        Data::Struct(fields) if component.name == Transform::name() => {
            let pose = fields.extract_if(.., |(name, _)| POSE.contains(&&**name)).collect();
            placement.push(SceneComponent::new(Transform::name(), Data::Struct(pose)));
            !fields.is_empty()
        }
        _ => true,
    });
    placement
}

fn transform_in(overrides: &[SceneComponent]) -> Option<&Data> {
    overrides.iter().find(|it| it.name == Transform::name()).map(|it| &it.data)
}

fn apply_to(mut transform: Transform, data: Option<&Data>) -> Transform {
    // Errors are ignored here, since loading the scene reports them.
    data.inspect(|data| _ = transform.apply(&data.attach(&|_| None, &mut |_| None)));
    transform.with_scale(glam::Vec3::ONE)
}

fn pose_of(entity: &SceneEntity, overrides: &[SceneComponent]) -> Transform {
    let own = apply_to(Transform::IDENTITY, entity.component(&Transform::name()));
    apply_to(own, transform_in(overrides))
}

/// Keeps an entity where an instance placed it, when a root is added above it (`adds`) or taken
/// away. `pose` is the entity's own transform, and `default` is the transform that the instance's
/// placement overrides.
fn adjust_pose(overrides: &mut [SceneComponent], pose: Transform, default: Transform, adds: bool) {
    let placed = apply_to(default, transform_in(overrides));
    let Some(transform) = overrides.iter_mut().find(|it| it.name == Transform::name()) else {
        return;
    };
    if pose == Transform::IDENTITY || POSE.iter().all(|it| transform.data.field(it).is_none()) {
        return;
    }
    let rotation = placed.rotation * if adds { pose.rotation.inverse() } else { pose.rotation };
    let offset = if adds {
        -rotate(rotation, pose.translation)
    } else {
        rotate(placed.rotation, pose.translation)
    };
    let values = [Data::of(&(placed.translation + offset)), Data::of(&rotation)];
    let fields = POSE.into_iter().map(Into::into).zip(values).collect();
    patch::combine(&mut transform.data, Data::Struct(fields));
}

/// The entities that may have been the root before it was given a sibling or a parent.
fn root_candidates(
    template: &Template,
    root: usize,
) -> impl Iterator<Item = (usize, &SceneEntity)> {
    let root = template.entities[root].id;
    template.entities.iter().enumerate().filter(move |(_, it)| it.parent == Some(root))
}

/// Guesses the old root, for a file that doesn't record it. An override of list items can only have
/// been made on an entity that has that list. So if the root lacks the component, and exactly one
/// child has it, that child was the root.
fn infer_root(overrides: &[SceneComponent], template: &Template, root: usize) -> Option<usize> {
    let is_orphan = |it: &&SceneComponent| {
        template.entities[root].component(&it.name).is_none()
            && !patch::lost(&it.data, None).is_empty()
    };
    let orphans: Vec<_> = overrides.iter().filter(is_orphan).collect();
    let only = |test: &dyn Fn(&Data, &Data) -> bool| {
        let mut fitting = root_candidates(template, root).filter(|(_, entity)| {
            orphans
                .iter()
                .all(|it| entity.component(&it.name).is_some_and(|base| test(&it.data, base)))
        });
        fitting.next().filter(|_| fitting.next().is_none()).map(|(index, _)| index)
    };
    if orphans.is_empty() {
        return None;
    }
    // A root that the prefab's author made may simply have lost the component, so its child must
    // have every overridden field. Under a root that was added automatically, having the overridden
    // items is enough.
    let has_items = |patch: &Data, base: &Data| patch::lost(patch, Some(base)).is_empty();
    let id = template.entities[root].id;
    let is_added =
        [ADDED_ROOT, super::PrefabLink::part_id(id, ADDED_ROOT)].contains(&template.lasting_id(id));
    only(&has_every_field).or_else(|| only(&has_items).filter(|_| is_added))
}

fn has_every_field(patch: &Data, base: &Data) -> bool {
    match items::entries(patch) {
        Some(entries) => items::overriding(entries).all(|(key, patch)| {
            items::find(base.items(), key)
                .is_some_and(|it| has_every_field(patch, &base.items()[it]))
        }),
        None => (patch.fields().iter())
            .all(|(name, patch)| base.field(name).is_some_and(|base| has_every_field(patch, base))),
    }
}

/// Warns of an ambiguous override in a prefab with several roots. If it gives only some fields of a
/// component that one root has, it may be meant for that root, or may add the component above all
/// the roots. A save would have written every field.
fn ambiguity(
    overrides: &[SceneComponent],
    template: &Template,
    normalizer: &Normalizer<'_>,
) -> Option<Diagnostic> {
    let is_added = template.root() == ADDED_ROOT;
    let (root, name) =
        root_candidates(template, 0).filter(|_| is_added).find_map(|(_, root)| {
            let partial = overrides.iter().filter(|it| it.name != Transform::name()).find(|it| {
                let base = root.component(normalizer.name(&it.name)).map_or(&[][..], Data::fields);
                !patch::has_items(&it.data) && (1..base.len()).contains(&it.data.fields().len())
            });
            Some((root.id, &partial?.name))
        })?;
    let cause = format!(
        "the prefab has several roots, so `{name}` is added above them; if it overrides that of \
         entity {root}, write `root {root}` before the instance's `{{`"
    );
    Some(Diagnostic::new(Severity::Warning, format!("root {root} {name}"), cause))
}
