//! Fills dirty blocks in parallel, straight into staging memory.

use filbert_ecs::prelude::Pool;
use wgpu::util::StagingBelt;

use super::KeyChanges;
use super::slots::Block;
use crate::Gpu;
use crate::gpu::IdleTimer;

/// The unit of upload, which holds 64 sprites.
pub(super) const BLOCK_BYTES: usize = 4096;
/// How many blocks one job takes. Fewer are not worth waking a thread for.
const GRAIN: usize = 32;

/// Uploads blocks through reused staging buffers, since a new buffer costs a page fault for every 4
/// KB.
pub(super) struct Uploader {
    belt: StagingBelt,
    /// The most blocks that the belt has held at once.
    peak_blocks: usize,
    idle: IdleTimer,
}

impl Uploader {
    pub fn new(gpu: &Gpu) -> Self {
        let belt = StagingBelt::new(gpu.device().clone(), 64 << 10);
        Self { belt, peak_blocks: 0, idle: IdleTimer::default() }
    }

    /// Calls `fill` to make the bytes of each block, and copies them to the block's offset in
    /// `buffer`.
    pub fn write<K: Send>(
        &mut self,
        gpu: &Gpu,
        pool: &Pool,
        buffer: &wgpu::Buffer,
        blocks: Vec<Block<'_, K>>,
        fill: impl Fn(&mut Block<'_, K>, &mut [u8; BLOCK_BYTES]) -> KeyChanges + Sync,
    ) -> KeyChanges {
        let bytes = |blocks: usize| (blocks * BLOCK_BYTES) as u64;
        self.peak_blocks = self.peak_blocks.max(blocks.len());
        if self.idle.tick(blocks.len() > self.peak_blocks / 4) {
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
        let (destinations, _) = mapped.slice(..).into_chunks::<BLOCK_BYTES>();
        let mut jobs: Vec<_> = (blocks.into_iter().zip(destinations))
            .map(|(block, destination)| (block, Some(destination), KeyChanges::default()))
            .collect();
        pool.for_each_chunk_mut(&mut jobs, GRAIN, |_, jobs| {
            // Staging memory may be write-combined, so build each block on the stack and write it
            // once.
            let mut bytes = [0; BLOCK_BYTES];
            for (block, destination, changes) in jobs {
                *changes = fill(block, &mut bytes);
                destination.take().expect("each job runs once").write(bytes);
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
