//! Overrides of the items of a list.
//!
//! In `items { key: override }`, a script's key is its class. Any other item's key is its index in
//! the *record*, `of: [..]`, which is a copy of the list as the prefab had it.
//!
//! After the prefab changes, [`retarget`] uses the record to find each item again, and then renews
//! the record. From then on a key is an index into the prefab's list, or lies past its end if the
//! item is gone.

use rustc_hash::FxHashMap;

use super::patch::{self, Key};
use crate::data::{Data, DataFields};
use crate::scene::values::{align, class_of};

pub const ITEMS: &str = "items";
/// Marks an item that the instance adds after the prefab's.
pub const ADDED: &str = "added";
pub const RECORD: &str = "of";

/// The entries of an `items` override.
pub fn entries(patch: &Data) -> Option<&DataFields> {
    match patch {
        Data::Variant(name, entries) if name == ITEMS => Some(entries),
        _ => None,
    }
}

pub fn is_added(patch: &Data) -> bool {
    matches!(patch, Data::Variant(name, _) if name == ADDED)
}

pub fn is_record((key, data): &(Key, Data)) -> bool {
    key == RECORD && matches!(data, Data::List(_))
}

/// The entries that override or remove an item of the prefab's.
pub fn overriding(entries: &DataFields) -> impl Iterator<Item = &(Key, Data)> {
    entries.iter().filter(|entry| !is_record(entry) && !is_added(&entry.1))
}

fn record(entries: &DataFields) -> &[Data] {
    entries.iter().find(|entry| is_record(entry)).map_or(&[], |(_, list)| list.items())
}

/// The index of the item that a key names, or `None` unless exactly one item matches.
pub fn find(items: &[Data], key: &str) -> Option<usize> {
    if let Ok(index) = key.parse() {
        return (index < items.len()).then_some(index);
    }
    let mut named = (0..items.len()).filter(|&index| class_of(&items[index]) == Some(key));
    named.next().filter(|_| named.next().is_none())
}

fn keys(items: &[Data]) -> Vec<Key> {
    let mut counts = FxHashMap::<_, usize>::default();
    items.iter().filter_map(class_of).for_each(|class| *counts.entry(class).or_default() += 1);
    let key = |(index, item): (usize, &Data)| match class_of(item) {
        Some(class) if counts[class] == 1 && class != RECORD => class.to_owned().into(),
        _ => index.to_string().into(),
    };
    items.iter().enumerate().map(key).collect()
}

/// The key of the item that is at `index` once the entries have been applied.
pub fn key_at(base: &[Data], entries: &DataFields, index: usize) -> Option<Key> {
    let is_removed = |key: &Key| entries.iter().any(|it| it.0 == *key && patch::is_removed(&it.1));
    let added = entries.iter().filter(|(_, patch)| is_added(patch)).map(|(key, _)| key.clone());
    keys(base).into_iter().filter(|key| !is_removed(key)).chain(added).nth(index)
}

/// Applies the entries to the list `base`. An override of an item that the list lacks does nothing.
pub fn apply(base: Option<Data>, entries: &DataFields) -> Option<Data> {
    let added = entries.iter().filter(|(_, patch)| is_added(patch));
    let mut added = added.map(|(_, item)| Data::Struct(item.fields().to_vec())).peekable();
    let items = match base {
        Some(Data::List(items)) => items,
        None if added.peek().is_some() => Vec::new(),
        other => return other,
    };
    let mut patches = vec![None; items.len()];
    for (key, patch) in overriding(entries) {
        find(&items, key).into_iter().for_each(|index| patches[index] = Some(patch));
    }
    let patched = items.into_iter().zip(patches).filter_map(|(item, patch)| match patch {
        Some(patch) => patch::apply(Some(item), patch),
        None => Some(item),
    });
    Some(Data::List(patched.chain(added).collect()))
}

/// Gives entries the keys that their items now have in `base`. An index with no record, as in
/// version 2 of the format, is taken as an index into `base`.
pub fn retarget(entries: &mut DataFields, base: &[Data]) {
    let old = std::mem::take(entries);
    let (recorded, keys) = (record(&old), keys(base));
    let indices = align(recorded, base);
    let mut gone = Vec::new();
    for (key, patch) in old.iter().filter(|entry| !is_record(entry)) {
        let mut patch = patch.clone();
        let index = match key.parse::<usize>() {
            Ok(index) if index < recorded.len() => indices[index].ok_or(Some(&recorded[index])),
            _ => find(base, key).ok_or(None),
        };
        let key = match index {
            Ok(index) => {
                // The prefab has gained the script that the instance had added.
                if is_added(&patch) {
                    patch = Data::Struct(patch.fields().to_vec());
                }
                patch::retarget(&mut patch, &base[index]);
                keys[index].clone()
            }
            Err(Some(item)) => {
                let is_in_use = |index: usize| {
                    index >= recorded.len() && old.iter().any(|it| it.0 == index.to_string())
                };
                while is_in_use(base.len() + gone.len()) {
                    gone.push(Data::Struct(Vec::new()));
                }
                gone.push(item.clone());
                (base.len() + gone.len() - 1).to_string().into()
            }
            Err(None) => key.clone(),
        };
        patch::add_field(entries, key, patch);
    }
    add_record(entries, base, &gone);
}

/// Adds the record, if any entry needs it. `gone` holds the items that the prefab has lost but that
/// entries still override.
fn add_record(entries: &mut DataFields, base: &[Data], gone: &[Data]) {
    let is_recorded = |key: &Key| key.parse().is_ok_and(|at: usize| at < base.len() + gone.len());
    if entries.iter().any(|(key, _)| is_recorded(key)) {
        let mut record = Data::List([base, gone].concat());
        // The record only tells items apart, and must not count as a use of an asset.
        record.visit_mut(&mut |data| {
            if let Data::Asset(link) = data {
                *data = Data::String(link.file_name().to_owned());
            }
        });
        entries.push((RECORD.into(), record));
    }
}

/// The entries that turn `base` into `now`, along with any entries of `old` whose items are gone.
/// Returns `None` if the items were reordered, since only a whole list can express that.
pub fn diff(base: &[Data], now: &[Data], old: Option<&DataFields>) -> Option<DataFields> {
    const NONE: &DataFields = &Vec::new();
    let old = old.unwrap_or(NONE);
    let (mut entries, keys) = (DataFields::new(), keys(base));
    let indices = current_indices(base, now, old, &keys)?;
    for ((key, item), index) in keys.into_iter().zip(base).zip(&indices) {
        let before = old.iter().find(|it| it.0 == key && !patch::is_removed(&it.1));
        let patch = match index {
            Some(index) => patch::diff(Some(item), &now[*index], before.map(|it| &it.1)),
            None => Some(patch::removed()),
        };
        entries.extend(patch.map(|patch| (key, patch)));
    }
    entries.extend(overriding(old).filter(|(key, _)| find(base, key).is_none()).cloned());
    for (number, item) in now[indices.iter().flatten().count()..].iter().enumerate() {
        let is_free = |class: &&str| {
            base.iter().all(|it| class_of(it) != Some(class))
                && entries.iter().all(|it| it.0 != *class)
        };
        let key = class_of(item).filter(is_free).map(str::to_owned);
        let key = key.unwrap_or_else(|| format!("new {}", number + 1));
        entries.push((key.into(), Data::Variant(ADDED.into(), item.fields().to_vec())));
    }
    add_record(&mut entries, base, record(old).get(base.len()..).unwrap_or_default());
    Some(entries)
}

/// The index of each of the prefab's items in the instance's list. Returns `None` unless they come
/// first in that list, and in order.
fn current_indices(
    base: &[Data],
    now: &[Data],
    old: &DataFields,
    keys: &[Key],
) -> Option<Vec<Option<usize>>> {
    // If the list has the length that it was loaded with, its items were most likely only edited.
    let mut next = 0..;
    let is_removed = |key: &Key| old.iter().any(|it| it.0 == *key && patch::is_removed(&it.1));
    let loaded = keys.iter().map(|key| if is_removed(key) { None } else { next.next() });
    let loaded: Vec<_> = loaded.collect();
    let length = loaded.iter().flatten().count() + old.iter().filter(|it| is_added(&it.1)).count();

    let aligned = align(base, now);
    let is_in_order = aligned.iter().flatten().copied().eq(0..aligned.iter().flatten().count());
    let has_moved = aligned.iter().zip(&loaded).any(|(now, then)| now.is_some() && now != then);
    let has_scripts = base.iter().any(|item| class_of(item).is_some());
    match length == now.len() {
        true if !is_in_order || !(has_moved || has_scripts) => Some(loaded),
        _ => is_in_order.then_some(aligned),
    }
}
