//! Matches the items of a list's old version to those of its new version, since items have no ids.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::data::Data;

/// Two items are never matched if they have different text in one of these fields.
const NAMING_FIELDS: [&str; 4] = ["class", "name", "id", "key"];

/// The class of a script's slot.
pub fn class_of(item: &Data) -> Option<&str> {
    match item.field("class")? {
        Data::String(class) if class.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
            Some(class)
        }
        _ => None,
    }
}

/// For each old item, its index in the new list. Items are matched by the following evidence,
/// strongest first:
///
/// 1. All of their values are equal.
/// 2. They share a label that no other item has.
/// 3. They are much the same, and share a number that no other item has.
/// 4. They are much the same, and lie between the same neighbours.
///
/// A *label* is a value that says what an item is rather than how much: text, a variant, an asset
/// or an entity.
pub fn align(old: &[Data], new: &[Data]) -> Vec<Option<usize>> {
    let mut alignment = Alignment {
        indices: vec![None; old.len()],
        is_taken: vec![false; new.len()],
        old: old.iter().map(Item::of).collect(),
        new: new.iter().map(Item::of).collect(),
    };
    alignment.pair_unchanged();
    if alignment.indices.contains(&None) {
        alignment.pair_by_unique_values(true);
        alignment.pair_by_unique_values(false);
        alignment.pair_by_neighbours();
    }
    alignment.indices
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FieldHash<'a> {
    name: &'a str,
    hash: u64,
    is_naming: bool,
    is_label: bool,
}

struct Item<'a>(Vec<FieldHash<'a>>);

impl<'a> Item<'a> {
    fn of(item: &'a Data) -> Self {
        let field = |name: &'a str, data: &Data| FieldHash {
            name,
            hash: hash(data),
            is_label: matches!(
                data.unwrapped(),
                Data::String(_) | Data::Variant(..) | Data::Asset(_) | Data::Entity(_)
            ),
            is_naming: matches!(data, Data::String(_))
                && NAMING_FIELDS.iter().any(|naming| naming.eq_ignore_ascii_case(name)),
        };
        let item = item.unwrapped();
        let mut fields: Vec<_> =
            item.fields().iter().map(|(name, data)| field(name, data)).collect();
        match item {
            Data::Struct(_) => {}
            Data::Variant(name, _) => {
                fields.push(FieldHash {
                    is_naming: true,
                    ..field("", &Data::String(name.to_string()))
                });
            }
            other => fields.push(field("", other)),
        }
        Self(fields)
    }

    /// Each field that both items have, and whether they agree on it. Other fields are ignored,
    /// since types gain and lose fields.
    fn compare(&self, other: &Self) -> impl Iterator<Item = (FieldHash<'a>, bool)> {
        self.0.iter().filter_map(|own| {
            let theirs = other.0.iter().find(|theirs| theirs.name == own.name)?;
            Some((*own, own.hash == theirs.hash))
        })
    }

    fn is_unchanged(&self, other: &Self) -> bool {
        self.compare(other).next().is_some() && self.compare(other).all(|(_, agree)| agree)
    }

    fn has_other_name(&self, other: &Self) -> bool {
        self.compare(other).any(|(field, agree)| field.is_naming && !agree)
    }

    fn resembles(&self, other: &Self) -> bool {
        let changed = || self.compare(other).filter(|(_, agree)| !agree);
        let count = self.compare(other).count();
        let most = match changed().any(|(field, _)| field.is_label) {
            true => count.saturating_sub(1) / 2,
            false => (count / 2).max(1),
        };
        changed().count() <= most && !self.has_other_name(other)
    }
}

/// A hash that is the same however a value is written, as with `1` and `1.0`. An asset is hashed as
/// the name of its file.
fn hash(data: &Data) -> u64 {
    let number = |number: f64| FxBuildHasher.hash_one((number as f32).to_bits());
    match data {
        Data::Bool(flag) => FxBuildHasher.hash_one(flag),
        Data::Int(whole) => number(*whole as f64),
        Data::UInt(whole) => number(*whole as f64),
        Data::F32(float) => number(f64::from(*float)),
        Data::F64(float) => number(*float),
        Data::String(text) => FxBuildHasher.hash_one(text.as_str()),
        Data::Asset(link) => FxBuildHasher.hash_one(link.file_name()),
        Data::Entity(id) => FxBuildHasher.hash_one(id),
        Data::Option(inner) => inner.as_deref().map_or(0, hash),
        Data::List(items) => FxBuildHasher.hash_one(Vec::from_iter(items.iter().map(hash))),
        Data::Struct(fields) | Data::Variant(_, fields) => {
            let each = fields.iter().map(|(name, data)| FxBuildHasher.hash_one((name, hash(data))));
            let name = if let Data::Variant(name, _) = data { name } else { "" };
            each.fold(FxBuildHasher.hash_one(name), u64::wrapping_add)
        }
    }
}

struct Alignment<'a> {
    old: Vec<Item<'a>>,
    new: Vec<Item<'a>>,
    indices: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Alignment<'_> {
    fn pair(&mut self, old: usize, new: usize) {
        (self.indices[old], self.is_taken[new]) = (Some(new), true);
    }

    fn pair_unchanged(&mut self) {
        // An item with few fields may also equal another item's match, so those with the most
        // fields are matched first.
        let most_fields = self.old.iter().map(|item| item.0.len()).max().unwrap_or(0);
        let mut order = Vec::from_iter(0..self.old.len());
        order.sort_by_key(|&old| most_fields - self.old[old].0.len());
        for group in order.chunk_by(|&a, &b| self.old[a].0.len() == self.old[b].0.len()) {
            let matches = |old: usize, new: usize, is_taken: &[bool]| {
                !is_taken[new] && self.old[old].is_unchanged(&self.new[new])
            };
            let (indices, is_taken, count) =
                (&mut self.indices, &mut self.is_taken, self.new.len());
            for &old in group.iter().filter(|_| self.old.len() == count) {
                if matches(old, old, is_taken) {
                    (indices[old], is_taken[old]) = (Some(old), true);
                }
            }
            // Each search starts where the last ended, which is quick unless the order changed.
            let mut next = 0;
            for &old in group {
                let mut candidates = (next..count).chain(0..next);
                if indices[old].is_none()
                    && let Some(new) = candidates.find(|&new| matches(old, new, is_taken))
                {
                    (indices[old], is_taken[new], next) = (Some(new), true, new + 1);
                }
            }
        }
    }

    fn pair_by_unique_values(&mut self, of_labels: bool) {
        let (old_owners, new_owners) = (sole_owners(&self.old), sole_owners(&self.new));
        let mut votes = FxHashMap::<(usize, usize), usize>::default();
        for (field, old) in old_owners {
            if let Some((old, new)) = old.zip(new_owners.get(&field).copied().flatten())
                && field.is_label == of_labels
                && self.indices[old].is_none()
                && !self.is_taken[new]
                && (of_labels || self.old[old].resembles(&self.new[new]))
                && !self.old[old].has_other_name(&self.new[new])
            {
                *votes.entry((old, new)).or_default() += 1;
            }
        }
        // A pair counts only if no other pair with either of its items has as many votes.
        let mut rivals = [vec![Vec::new(); self.old.len()], vec![Vec::new(); self.new.len()]];
        for (&(old, new), &count) in &votes {
            rivals[0][old].push(count);
            rivals[1][new].push(count);
        }
        for ((old, new), count) in votes {
            let wins = |all: &[usize]| all.iter().filter(|&&other| other >= count).count() == 1;
            if wins(&rivals[0][old]) && wins(&rivals[1][new]) {
                self.pair(old, new);
            }
        }
    }

    fn pair_by_neighbours(&mut self) {
        let (mut old, mut new) = (0, 0);
        while old < self.old.len() {
            if let Some(index) = self.indices[old] {
                (old, new) = (old + 1, index + 1);
                continue;
            }
            let run = self.indices[old..].iter().take_while(|index| index.is_none()).count();
            if run == self.is_taken[new..].iter().take_while(|is_taken| !**is_taken).count() {
                for step in 0..run {
                    if self.old[old + step].resembles(&self.new[new + step]) {
                        self.pair(old + step, new + step);
                    }
                }
            }
            old += run;
        }
    }
}

/// For each value of each field: the one item that has it, or `None` if several do.
fn sole_owners<'a>(items: &[Item<'a>]) -> FxHashMap<FieldHash<'a>, Option<usize>> {
    let mut owners = FxHashMap::default();
    for (index, item) in items.iter().enumerate() {
        for &field in &item.0 {
            let field = FieldHash { is_naming: false, ..field };
            owners.entry(field).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
    }
    owners
}
