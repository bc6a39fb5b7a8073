//! What systems remember, in an [`Image`](crate::Image).

use std::sync::Arc;

use super::{Memories, Memory, MemoryId};
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};
use crate::world::{ImageError, ImageReader, ImageWriter};

impl MemoryId {
    pub fn write_image(self, out: &mut Encoder) {
        self.0.encode(out);
    }
}

impl Memories {
    pub fn write_image(&self, out: &mut ImageWriter<'_>) -> Result<(), ImageError> {
        out.bytes.length(self.0.len());
        for (index, memory) in self.0.iter().enumerate() {
            out.bytes.text(&memory.name);
            [memory.is_abandoned(), memory.runs_once].encode(&mut out.bytes);
            out.tick(self.last_run(MemoryId(index)));
            out.bytes.length(memory.locals.len());
            memory.locals.iter().try_for_each(|local| out.single(local))?;
        }
        Ok(())
    }

    pub fn read_image(input: &mut ImageReader<'_>) -> Result<Self, DecodeError> {
        let nobody = Arc::downgrade(&Arc::<str>::from(""));
        let memories = input.list(|input| {
            let name = input.bytes.text()?.into();
            let [abandoned, runs_once] = <[bool; 2]>::decode(&mut input.bytes)?;
            let (last_run, locals) = (input.tick()?.0.into(), input.list(ImageReader::single)?);
            let owner = nobody.clone();
            Ok(Memory { owner, name, unclaimed: !abandoned, runs_once, last_run, locals })
        });
        memories.map(Self)
    }

    /// Reads the id of one of these.
    pub fn read_id(&self, input: &mut Decoder<'_>) -> Result<MemoryId, DecodeError> {
        let index = usize::decode(input)?;
        (index < self.0.len()).then_some(MemoryId(index)).ok_or(DecodeError::Invalid("reader"))
    }
}
