//! Serialises the systems' records.

use std::sync::Arc;

use super::{SystemId, SystemRecord, SystemRecords};
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};
use crate::world::{SerializationError, WorldReader, WorldWriter};

impl SystemId {
    pub fn serialize(self, out: &mut Encoder) {
        self.0.encode(out);
    }
}

impl SystemRecords {
    pub fn serialize(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        out.bytes.length(self.0.len());
        for (index, record) in self.0.iter().enumerate() {
            out.bytes.text(&record.name);
            [record.is_abandoned(), record.runs_once].encode(&mut out.bytes);
            out.tick(self.last_run(SystemId(index)));
            out.bytes.length(record.locals.len());
            record.locals.iter().try_for_each(|local| out.single(local))?;
        }
        Ok(())
    }

    pub fn deserialize(input: &mut WorldReader<'_>) -> Result<Self, DecodeError> {
        let nobody = Arc::downgrade(&Arc::<str>::from(""));
        let records = input.list(|input| {
            let name = input.bytes.text()?.into();
            let [abandoned, runs_once] = <[bool; 2]>::decode(&mut input.bytes)?;
            let (last_run, locals) = (input.tick()?.0.into(), input.list(WorldReader::single)?);
            let (owner, (watches, local_counts, identity)) = (nobody.clone(), Default::default());
            Ok(SystemRecord {
                owner,
                name,
                unclaimed: !abandoned,
                runs_once,
                last_run,
                locals,
                watches,
                local_counts,
                identity,
            })
        });
        records.map(Self)
    }

    /// Reads a system's id, and checks that it has a record.
    pub fn read_id(&self, input: &mut Decoder<'_>) -> Result<SystemId, DecodeError> {
        let index = usize::decode(input)?;
        (index < self.0.len()).then_some(SystemId(index)).ok_or(DecodeError::Invalid("reader"))
    }
}
