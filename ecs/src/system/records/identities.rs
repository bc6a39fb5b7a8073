//! Serialises the systems' identities, in an optional section. A file without it holds only names.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use rustc_hash::FxHashSet;

use super::origin::{Identity, Origin, hash};
use super::{SystemRecord, SystemRecords};
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};

/// Starts the section, and gives its version.
const SECTION: &[u8] = b"identities 1";

impl SystemRecords {
    fn live(&self) -> impl Iterator<Item = &SystemRecord> {
        self.0.iter().filter(|record| !record.is_abandoned())
    }

    fn is_shared(&self, name: &str) -> bool {
        self.live().filter(|record| *record.name == *name).count() > 1
    }

    /// Whether a system or a condition shares its name with another.
    fn has_namesakes(&self) -> bool {
        self.live().any(|record| {
            let mut conditions = record.identity.iter().flat_map(|it| &it.conditions);
            let mut names = FxHashSet::default();
            self.is_shared(&record.name)
                || !conditions.all(|condition| names.insert(condition.name))
        })
    }

    pub fn serialize_identities(&self, out: &mut Encoder) {
        if self.0.is_empty() {
            return;
        }
        // Types' ids differ between builds, so they are written only if something may need them.
        let build = self.has_namesakes().then(this_build);
        out.bytes(SECTION);
        build.flatten().encode(out);
        for record in &self.0 {
            let identity = record.identity.iter();
            let origins = identity.flat_map(|it| [&it.system].into_iter().chain(&it.conditions));
            out.length(origins.clone().count());
            for (place, mut origin) in origins.copied().enumerate() {
                *origin.code() *= u64::from(build.is_some());
                // A name that only one system has says all, so its function may change freely.
                if place == 0 && !self.is_shared(&record.name) {
                    origin.forget_function();
                }
                origin.encode(out);
            }
            record.local_counts.encode(out);
        }
    }

    pub fn deserialize_identities(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        if !input.take_prefix(SECTION) {
            return Ok(());
        }
        // Another build's ids still say which saved systems were alike, but must match none here.
        let build = Option::<u64>::decode(input)?;
        let disguise = if build.is_some() && build == this_build() { 0 } else { u64::MAX };
        for record in &mut self.0 {
            let origins = (0..input.length()?).map(|_| Origin::decode(input));
            let mut origins = origins.collect::<Result<Vec<_>, _>>()?;
            origins.iter_mut().for_each(|origin| *origin.code() ^= disguise);
            record.identity = origins.split_first().map(|(&system, conditions)| {
                Arc::new(Identity { system, conditions: conditions.to_vec() })
            });
            record.local_counts = Vec::decode(input)?;
        }
        Ok(())
    }
}

/// Tells this build of the program from others. A closure's type comes from its place in the
/// source, so in another build the same id may mean another closure.
fn this_build() -> Option<u64> {
    let file = (!cfg!(miri)).then(std::env::current_exe)?.ok()?.metadata().ok()?;
    let modified = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(hash(&format!("{} {}", file.len(), modified.as_nanos())))
}
