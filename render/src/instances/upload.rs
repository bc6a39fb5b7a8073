//! Writing stale blocks in parallel, straight into staging memory.

use filbert_ecs::prelude::Pool;
use wgpu::util::StagingBelt;

use super::KeyChanges;
use super::slots::Block;
use crate::Gpu;
use crate::gpu::Idle;

/// The unit of upload: 64 sprites.
pub(super) const BLOCK_BYTES: usize = 4096;
/// Blocks in one job, enough to be worth waking a thread for.
const GRAIN: usize = 32;

/// Staging buffers that are used again, as fresh ones cost a page fault every 4 KB.
pub(super) struct Uploader {
    belt: StagingBelt,
    /// The most blocks that the belt has had to hold.
    most_blocks: usize,
    idle: Idle,
}

impl Uploader {
    pub fn new(gpu: &Gpu) -> Self {
        let belt = StagingBelt::new(gpu.device().clone(), 64 << 10);
        Self { belt, most_blocks: 0, idle: Idle::default() }
    }

    /// Has `fill` make the bytes of each block, and copies them to their places in `buffer`.
    pub fn write<K: Send>(
        &mut self,
        gpu: &Gpu,
        pool: &Pool,
        buffer: &wgpu::Buffer,
        blocks: Vec<Block<'_, K>>,
        fill: impl Fn(&mut Block<'_, K>, &mut [u8; BLOCK_BYTES]) -> KeyChanges + Sync,
    ) -> KeyChanges {
        let bytes = |blocks: usize| (blocks * BLOCK_BYTES) as u64;
        self.most_blocks = self.most_blocks.max(blocks.len());
        if self.idle.has_rested(blocks.len() > self.most_blocks / 4) {
            *self = Self::new(gpu);
        }
        if blocks.is_empty() {
            return KeyChanges::default();
        }
        // The belt keeps every buffer that it makes, so sizes are rounded to keep them few.
        let size = bytes(blocks.len().next_power_of_two()).min(buffer.size());
        let size = wgpu::BufferSize::new(size).expect("there is a block");
        let staging = self.belt.allocate(size, const { wgpu::BufferSize::new(16).unwrap() });

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut from = staging.offset();
        for run in blocks.chunk_by(|a, b| a.index + 1 == b.index) {
            let (to, size) = (bytes(run[0].index), bytes(run.len()));
            encoder.copy_buffer_to_buffer(staging.buffer(), from, buffer, to, size);
            from += size;
        }

        let mut mapped = staging.get_mapped_range_mut();
        let (places, _) = mapped.slice(..).into_chunks::<BLOCK_BYTES>();
        let mut jobs: Vec<_> = (blocks.into_iter().zip(places))
            .map(|(block, place)| (block, Some(place), KeyChanges::default()))
            .collect();
        pool.for_each_chunk_mut(&mut jobs, GRAIN, |_, jobs| {
            // Staging memory may be write-combined, and is fastest written whole and in order.
            let mut bytes = [0; BLOCK_BYTES];
            for (block, place, changes) in jobs {
                *changes = fill(block, &mut bytes);
                place.take().expect("each job runs once").write(bytes);
            }
        });
        let changes = jobs.into_iter().map(|job| job.2).fold(Default::default(), KeyChanges::union);
        drop(mapped);

        self.belt.finish();
        gpu.queue().submit([encoder.finish()]);
        self.belt.recall();
        changes
    }
}
