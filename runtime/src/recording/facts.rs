//! The outside values that a run read, such as the contents of saved files.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use filbert_scene::Fact;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const BAD_FACT: &str = "a fact is as in: fact 0 \"name\" \"value\"";

/// The values of each named fact, keyed by frame and by the number of earlier reads in that frame.
/// Only changes are kept, so reading one file in every frame stores one copy of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Facts(BTreeMap<String, BTreeMap<(u64, u32), Arc<[u8]>>>);

impl Facts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each fact's value at the start of a frame, and its changes during that frame.
    pub fn of_frame(&self, frame: u64) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (name, changes) in &self.0 {
            let before = changes.range(..(frame, 0)).next_back().map(|(_, value)| (0, value));
            let during = changes.range((frame, 0)..=(frame, u32::MAX));
            let all = before.into_iter().chain(during.map(|(&(_, nth), value)| (nth, value)));
            facts.extend(all.map(|(nth, value)| Fact {
                name: name.clone(),
                nth,
                value: value.clone(),
            }));
        }
        facts
    }

    /// Adds a frame's facts. The frame must not be earlier than any added so far.
    pub fn push(&mut self, frame: u64, facts: &[Fact]) {
        for Fact { name, nth, value } in facts {
            let changes = self.0.entry(name.clone()).or_default();
            if changes.values().next_back() != Some(value) {
                changes.insert((frame, *nth), value.clone());
            }
        }
    }

    pub fn truncate(&mut self, frames: u64) {
        self.0.retain(|_, changes| {
            changes.split_off(&(frames, 0));
            !changes.is_empty()
        });
    }

    /// Parses the words that follow `fact` on a line.
    pub fn parse(&mut self, frame: u64, words: &[&str]) -> Result<(), &'static str> {
        let bytes = |word: &str| {
            Some(Vec::from_iter(percent_decode_str(word.strip_prefix('"')?.strip_suffix('"')?)))
        };
        let [nth, name, value] = words else { return Err(BAD_FACT) };
        let name = bytes(name).and_then(|name| String::from_utf8(name).ok()).ok_or(BAD_FACT)?;
        let (nth, value) = (nth.parse().map_err(|_| BAD_FACT)?, bytes(value).ok_or(BAD_FACT)?);
        self.0.entry(name).or_default().insert((frame, nth), value.into());
        Ok(())
    }
}

impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, changes) in &self.0 {
            for ((frame, nth), value) in changes {
                let [name, value] =
                    [name.as_bytes(), value].map(|it| percent_encode(it, NON_ALPHANUMERIC));
                writeln!(f, "{frame} fact {nth} \"{name}\" \"{value}\"")?;
            }
        }
        Ok(())
    }
}
