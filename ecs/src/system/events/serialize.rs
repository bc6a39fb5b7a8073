//! Serialises waiting events, and the logs of removed components.

use super::{Channel, Channels, Shared, Topic};
use crate::Tick;
use crate::component::{ComponentId, Role};
use crate::reflect::{DecodeError, Reflect};
use crate::system::SystemRecords;
use crate::world::{SerializationError, WorldReader, WorldWriter};

impl Channels {
    pub fn serialize(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        let mut kept = Vec::new();
        for (index, &(topic, _)) in self.channels.iter().enumerate() {
            let (channel, Topic::Events(id) | Topic::Removals(id)) = (self.get(index), topic);
            let was_used = channel.values.len() != 0 || channel.dropped != Tick::NEVER;
            // An unused channel can be left out, since its readers open it again. Its type then
            // need not be registered.
            if was_used || out.components[id].role() != Role::Undescribed {
                kept.push((matches!(topic, Topic::Removals(_)), id, channel));
            }
        }

        out.tick(self.last_frame_end);
        out.bytes.length(kept.len());
        for (logs_removals, id, channel) in kept {
            logs_removals.encode(&mut out.bytes);
            out.type_of(id)?;
            out.tick(channel.dropped);
            out.bytes.length(channel.readers.len());
            channel.readers.iter().for_each(|reader| reader.serialize(&mut out.bytes));
            out.bytes.length(channel.batches.len());
            channel.batches.iter().for_each(|&(tick, _)| out.tick(tick));
            // One byte for each event, set where a batch starts. Even zero-sized events then take
            // up input, which bounds their number.
            let mut starts = vec![false; channel.values.len()];
            channel.batches.iter().for_each(|&(_, start)| starts[start] = true);
            starts.encode(&mut out.bytes);
            out.values(&channel.values);
        }
        Ok(())
    }

    /// `entity` is the id of the type that logs of removals hold.
    pub fn deserialize(
        input: &mut WorldReader<'_>,
        records: &SystemRecords,
        entity: ComponentId,
    ) -> Result<Self, DecodeError> {
        let mut new = Self { last_frame_end: input.tick()?, ..Self::default() };
        for index in 0..input.bytes.length()? {
            let (topic, item) = match (bool::decode(&mut input.bytes)?, input.saved_type()?.id) {
                (true, id) => (Topic::Removals(id), entity),
                (false, id) => (Topic::Events(id), id),
            };
            let dropped = input.tick()?;
            let readers = input.list(|input| records.read_id(&mut input.bytes))?;
            let ticks = input.list(WorldReader::tick)?;
            let is_start = Vec::<bool>::decode(&mut input.bytes)?;
            let starts = (0..is_start.len()).filter(|&event| is_start[event]);
            if starts.clone().count() != ticks.len() || new.by_topic.insert(topic, index).is_some()
            {
                return Err(DecodeError::Invalid("list of events"));
            }
            let batches = ticks.into_iter().zip(starts).collect();
            let values = input.values(item, is_start.len())?;
            new.channels
                .push((topic, Shared(Channel { values, batches, readers, dropped }.into())));
        }
        Ok(new)
    }
}
