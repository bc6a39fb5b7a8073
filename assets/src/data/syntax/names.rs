//! Shares the names of components, fields and variants, which a scene repeats for every entity.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use crate::sync::lock;

/// Shared names are never freed, so their number and length are limited. Any other name gets an
/// allocation for each use, which is slower and otherwise the same.
const MAX_NAMES: usize = 1 << 14;
const MAX_LENGTH: usize = 64;

static SHARED: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

/// The names that one text has used so far. A name is shared from its second use, so names that
/// never repeat use up none of the limit.
pub struct Names<'a> {
    numbers: FxHashMap<&'a str, NameId>,
    records: Vec<Record>,
}

/// A name's number among its text's [`Names`].
#[derive(Clone, Copy)]
pub struct NameId(usize);

impl NameId {
    /// Stands for all the names that have no number of their own.
    pub const OTHER: Self = Self(0);
}

#[derive(Default)]
struct Record {
    shared: Option<&'static str>,
    length: usize,
}

impl Default for Names<'_> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), records: vec![Record::default()] }
    }
}

impl<'a> Names<'a> {
    #[inline(always)]
    pub fn get(&mut self, name: &'a str) -> (Cow<'static, str>, NameId) {
        let id = match self.numbers.get(name) {
            Some(&id) if self.records[id.0].shared.is_some() => id,
            _ => self.add(name),
        };
        (self.records[id.0].shared.map_or_else(|| name.to_owned().into(), Cow::Borrowed), id)
    }

    /// How many items or fields the latest value with this name had. The next is likely to have as
    /// many.
    #[inline]
    pub fn length(&mut self, id: NameId) -> &mut usize {
        &mut self.records[id.0].length
    }

    #[cold]
    fn add(&mut self, name: &'a str) -> NameId {
        if let Some(&id) = self.numbers.get(name) {
            self.records[id.0].shared = share(&mut lock(&SHARED), name);
            return id;
        }
        if name.len() > MAX_LENGTH || self.records.len() > MAX_NAMES {
            return NameId::OTHER;
        }
        self.records.push(Record::default());
        *self.numbers.entry(name).or_insert(NameId(self.records.len() - 1))
    }
}

fn share(shared: &mut BTreeSet<&'static str>, name: &str) -> Option<&'static str> {
    if !shared.contains(name) && shared.len() < MAX_NAMES {
        shared.insert(name.to_owned().leak());
    }
    shared.get(name).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_short_names_that_repeat_are_shared() {
        let (long, mut names) = ("n".repeat(MAX_LENGTH + 1), Names::default());
        assert!(matches!(names.get("speed").0, Cow::Owned(name) if name == "speed"));
        assert!(matches!(names.get("speed").0, Cow::Borrowed("speed")));
        for _ in 0..3 {
            assert!(matches!(names.get(&long).0, Cow::Owned(name) if name == long));
        }
    }

    #[test]
    fn a_full_set_takes_no_more_names() {
        let mut shared = BTreeSet::new();
        (0..MAX_NAMES).for_each(|number| _ = share(&mut shared, &number.to_string()));
        assert_eq!((share(&mut shared, "7"), share(&mut shared, "new")), (Some("7"), None));
    }
}
