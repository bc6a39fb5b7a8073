//! Overrides as patches: computing the difference between two values, and applying it.
//!
//! A struct overrides only the fields that it names, [`items`] only some items of a list, and
//! `removed` takes a field or a component away. Anything else replaces the value.

use std::borrow::Cow;

use filbert_ecs::Reflect;
use filbert_scene::Transform;

use super::items::{self, ITEMS};
use crate::data::{Data, DataFields};
use crate::scene::SceneComponent;
use crate::scene::values::class_of;

const REMOVED: &str = "removed";

/// The name of a field, or the key of an item.
pub type Key = Cow<'static, str>;
/// A path within an override.
pub type KeyPath = Vec<Key>;

pub fn removed() -> Data {
    Data::Variant(REMOVED.into(), Vec::new())
}

pub fn is_removed(patch: &Data) -> bool {
    matches!(patch, Data::Variant(name, fields) if name == REMOVED && fields.is_empty())
}

/// Whether an override changes items of a list, at any depth.
pub fn has_items(patch: &Data) -> bool {
    items::entries(patch).is_some() || patch.fields().iter().any(|(_, inner)| has_items(inner))
}

/// Whether an override may set only some of a component's fields, and so relies on the prefab for
/// the rest. A `Transform` never counts, since any instance may have one. Nor does an override of
/// list items, whose lost targets [`lost`] finds.
pub fn is_partial(name: &str, patch: &Data) -> bool {
    matches!(patch, Data::Struct(fields) if !fields.is_empty())
        && name != Transform::name()
        && !has_items(patch)
}

/// Applies an override to `base`. In both `base` and the result, `None` stands for an absent value.
pub fn apply(base: Option<Data>, patch: &Data) -> Option<Data> {
    Some(match (base, patch) {
        _ if is_removed(patch) => return None,
        (base, Data::Variant(name, entries))
            if name == ITEMS && (!entries.is_empty() || matches!(base, Some(Data::List(_)))) =>
        {
            return items::apply(base, entries);
        }
        (Some(Data::Struct(fields)), Data::Struct(patch)) => Data::Struct(apply_to(fields, patch)),
        (_, Data::Struct(patch)) => Data::Struct(apply_to(Vec::new(), patch)),
        (Some(Data::Variant(was, fields)), Data::Variant(name, patch)) if was == *name => {
            Data::Variant(was, apply_to(fields, patch))
        }
        (_, Data::Variant(name, patch)) => Data::Variant(name.clone(), apply_to(Vec::new(), patch)),
        _ => patch.clone(),
    })
}

fn apply_to(mut fields: DataFields, patches: &DataFields) -> DataFields {
    for (name, patch) in patches {
        let index = fields.iter().position(|(field, _)| field == name);
        let new = apply(index.map(|index| fields.remove(index).1), patch);
        if let Some(new) = new {
            fields.insert(index.unwrap_or(fields.len()), (name.clone(), new));
        }
    }
    fields
}

/// Merges two overrides, so that `first` has the effect of applying itself and then `second`.
pub fn combine(first: &mut Data, second: Data) {
    match (first, second) {
        (Data::Struct(fields), Data::Struct(more)) => {
            more.into_iter().for_each(|(name, patch)| add_field(fields, name, patch));
        }
        (Data::Variant(was, fields), Data::Variant(name, more)) if *was == name => {
            more.into_iter().for_each(|(name, patch)| add_field(fields, name, patch));
        }
        (first @ Data::List(_), second) if items::entries(&second).is_some() => {
            *first = apply(Some(first.clone()), &second).unwrap_or(second);
        }
        (first, second) => *first = second,
    }
}

pub fn add_field(fields: &mut DataFields, name: Key, patch: Data) {
    match fields.iter_mut().find(|(field, _)| *field == name) {
        Some((_, first)) => combine(first, patch),
        None => fields.push((name, patch)),
    }
}

pub fn add_component(patches: &mut Vec<SceneComponent>, patch: SceneComponent) {
    match patches.iter_mut().find(|first| first.name == patch.name) {
        Some(first) => combine(&mut first.data, patch.data),
        None => patches.push(patch),
    }
}

/// The entries of an override, if `path` goes further into it. An added item counts as one
/// indivisible override.
fn branch<'a>(patch: &'a Data, path: &[Key]) -> Option<&'a [(Key, Data)]> {
    let is_whole = path.is_empty() || items::is_added(patch);
    Some(patch.fields())
        .filter(|all| !is_whole && (!all.is_empty() || matches!(patch, Data::Struct(_))))
}

/// Whether an override does anything at `path`.
pub fn affects(patch: &Data, path: &[Key]) -> bool {
    branch(patch, path).is_none()
        || patch.field(&path[0]).is_some_and(|inner| affects(inner, &path[1..]))
}

/// Splits an override in two: the part at `path`, and the rest.
pub fn split(patch: &Data, path: &[Key]) -> [Option<Data>; 2] {
    let Some(fields) = branch(patch, path) else { return [Some(patch.clone()), None] };
    let record = items::entries(patch).and_then(|all| all.iter().find(|it| items::is_record(it)));
    let mut halves = [DataFields::new(), DataFields::new()];
    for (key, inner) in fields.iter().filter(|it| record.is_none() || !items::is_record(it)) {
        let parts =
            if *key == path[0] { split(inner, &path[1..]) } else { [None, Some(inner.clone())] };
        for (half, part) in halves.iter_mut().zip(parts) {
            half.extend(part.map(|part| (key.clone(), part)));
        }
    }
    halves.map(|mut fields| {
        (!fields.is_empty()).then(|| {
            fields.extend(record.cloned());
            match patch {
                Data::Variant(name, _) => Data::Variant(name.clone(), fields),
                _ => Data::Struct(fields),
            }
        })
    })
}

/// Rewrites the keys of an override's list items, so that they name the same items in `base`, the
/// prefab's current value.
pub fn retarget(patch: &mut Data, base: &Data) {
    match (patch, base) {
        (Data::Variant(name, entries), Data::List(base)) if name == ITEMS => {
            items::retarget(entries, base);
        }
        (Data::Struct(fields) | Data::Variant(_, fields), _) => {
            for (name, patch) in fields {
                base.field(name).into_iter().for_each(|base| retarget(patch, base));
            }
        }
        _ => {}
    }
}

/// The paths of the overridden list items that `base` lacks. An override that removes such an item
/// doesn't count, since it has nothing left to do.
pub fn lost(patch: &Data, base: Option<&Data>) -> Vec<KeyPath> {
    let mut found = Vec::new();
    let mut add = |key: &Key, inner: Vec<KeyPath>| {
        found.extend(inner.into_iter().map(|rest| [vec![key.clone()], rest].concat()));
    };
    if let Some(entries) = items::entries(patch) {
        let base = base.map_or(&[][..], Data::items);
        for (key, patch) in items::overriding(entries).filter(|it| !is_removed(&it.1)) {
            let index = items::find(base, key);
            add(key, index.map_or(vec![Vec::new()], |index| lost(patch, Some(&base[index]))));
        }
    } else {
        for (name, patch) in patch.fields() {
            add(name, lost(patch, base.and_then(|base| base.field(name))));
        }
    }
    found
}

/// The override that turns `base` into `now`. Whatever the earlier override `old` covers stays
/// overridden, even where `base` and `now` agree, since the prefab's value may change again.
pub fn diff(base: Option<&Data>, now: &Data, old: Option<&Data>) -> Option<Data> {
    if old.is_none() && base.is_some_and(|base| base.is_same(now)) {
        return None;
    }
    let within = |base: &[(Key, Data)]| {
        let base_field = |name: &str| base.iter().find(|it| it.0 == name).map(|it| &it.1);
        let old_field = |name: &str| old?.field(name).filter(|old| !is_removed(old));
        let changed = now.fields().iter().filter_map(|(name, data)| {
            Some((name.clone(), diff(base_field(name), data, old_field(name))?))
        });
        let gone = base.iter().filter(|(name, _)| now.field(name).is_none());
        let waiting = old.map_or(&[][..], Data::fields).iter().filter(|(name, patch)| {
            has_items(patch) && base_field(name).or(now.field(name)).is_none()
        });
        let all = changed.chain(gone.map(|(name, _)| (name.clone(), removed())));
        Some(all.chain(waiting.cloned()).collect::<DataFields>()).filter(|all| !all.is_empty())
    };
    match (base, now) {
        (Some(Data::Struct(base)), Data::Struct(_)) => within(base).map(Data::Struct),
        (None, Data::Struct(_)) => Some(Data::Struct(within(&[]).unwrap_or_default())),
        (Some(Data::Variant(was, base)), Data::Variant(name, fields))
            if was == name && !fields.is_empty() =>
        {
            within(base).map(|fields| Data::Variant(name.clone(), fields))
        }
        (Some(Data::List(_)) | None, Data::List(items)) if is_diffed_by_item(base, items, old) => {
            let base = base.map_or(&[][..], Data::items);
            match items::diff(base, items, old.and_then(items::entries)) {
                Some(entries) if entries.is_empty() && !base.is_empty() => None,
                Some(entries) if !entries.is_empty() => Some(Data::Variant(ITEMS.into(), entries)),
                _ => Some(now.clone()),
            }
        }
        _ => Some(now.clone()),
    }
}

/// Whether a list is overridden item by item, so that its other items follow the prefab.
fn is_diffed_by_item(base: Option<&Data>, now: &[Data], old: Option<&Data>) -> bool {
    let base = base.map_or(&[][..], Data::items);
    let was_by_item = old.and_then(items::entries).is_some();
    base.iter().chain(now).all(|item| matches!(item, Data::Struct(_)))
        && !matches!(old, Some(Data::List(_)))
        && (was_by_item || !base.is_empty() || now.iter().any(|item| class_of(item).is_some()))
}
