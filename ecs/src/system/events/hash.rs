//! Hashes waiting events, and how far each reader has got.

use super::{Channel, Channels, Topic};
use crate::reflect::Reflect;
use crate::system::SystemId;
use crate::world::{HashKey, StateHasher};
use crate::{Entity, Tick, WorldError};

impl Channel {
    fn events_up_to(&self, tick: Tick) -> usize {
        self.start_of(self.batches_up_to(tick))
    }
}

impl Channels {
    /// Adds all the events that are kept, since [`World::events`](crate::World::events) shows them.
    pub fn hash(&self, hasher: &mut StateHasher<'_>) -> Result<(), WorldError> {
        for (index, (topic, _)) in self.channels.iter().enumerate() {
            if let Topic::Events(_) = topic {
                // Those from before the frame's end are dropped a frame earlier than the rest.
                let channel = self.get(index);
                let key = HashKey::new("events").at(channel.events_up_to(self.last_frame_end));
                hasher.add_values(key, &channel.values)?;
            }
        }
        Ok(())
    }

    /// Adds what a system that last ran at `since` has yet to read. `key` names the system.
    pub fn hash_unread(
        &self,
        reader: SystemId,
        since: Tick,
        key: impl Fn() -> HashKey,
        hasher: &mut StateHasher<'_>,
    ) {
        for (index, &(topic, _)) in self.channels.iter().enumerate() {
            let channel = self.get(index);
            if !channel.is_read_by(reader) {
                continue;
            }
            let missed = Tick::NEVER < since && since < channel.dropped;
            let key = |kind, name| key().named(kind).named(name).at(missed.into());
            match topic {
                Topic::Events(id) => {
                    let (info, read) = (&hasher.components[id], channel.events_up_to(since));
                    if info.is_hashed() && (read != 0 || missed) {
                        hasher.add_number(key("events", info.name()), read);
                    }
                }
                // A log of removals exists only if something reads it, which may be a renderer. So
                // it counts only through its readers.
                Topic::Removals(id) => {
                    let unread = channel.since::<Entity>(since);
                    if !unread.is_empty() || missed {
                        let key = key("removals", hasher.components[id].name());
                        hasher.add(key, |out| Entity::encode_slice(unread, out));
                    }
                }
            }
        }
    }
}
