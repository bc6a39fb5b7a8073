//! Times passes on the GPU, for the profiler.

use std::time::{Duration, Instant};

use filbert_ecs::profile::Scopes;

use crate::Gpu;

/// The most passes that one submission times. Any further passes are not timed.
const MAX_PASSES: usize = 128;
/// The size of a pass's two timestamps.
const PASS_BYTES: usize = 2 * wgpu::QUERY_SIZE as usize;

/// Times the passes of one encoder. It does nothing unless the system is being profiled and the
/// adapter has timestamps.
pub(crate) struct PassTimer<'a> {
    gpu: &'a Gpu,
    scopes: Option<&'a Scopes>,
    queries: Option<wgpu::QuerySet>,
    names: Vec<&'static str>,
}

impl<'a> PassTimer<'a> {
    pub fn new(gpu: &'a Gpu, scopes: impl Into<Option<&'a Scopes>>) -> Self {
        let scopes = scopes.into();
        let queries = (scopes.is_some_and(Scopes::is_on) && gpu.has_timestamps()).then(|| {
            gpu.device().create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("pass times"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MAX_PASSES as u32,
            })
        });
        Self { gpu, scopes, queries, names: Vec::new() }
    }

    /// The timestamp writes for a render pass's descriptor. The pass must then be recorded.
    pub fn render_pass_writes(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let query_set = self.queries.as_ref().filter(|_| self.names.len() < MAX_PASSES)?;
        let first = 2 * self.names.len() as u32;
        self.names.push(name);
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    /// Like [`render_pass_writes`](Self::render_pass_writes), for a compute pass.
    pub fn compute_pass_writes(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.render_pass_writes(name).map(|writes| wgpu::ComputePassTimestampWrites {
            query_set: writes.query_set,
            beginning_of_pass_write_index: writes.beginning_of_pass_write_index,
            end_of_pass_write_index: writes.end_of_pass_write_index,
        })
    }

    /// Submits the encoder without waiting. The times reach the profile at the first submission or
    /// [`Gpu::wait`] after the GPU has finished.
    pub fn submit(self, mut encoder: wgpu::CommandEncoder) {
        let Self { gpu, scopes, queries, names } = self;
        let Some((queries, scopes)) = queries.zip(scopes).filter(|_| !names.is_empty()) else {
            gpu.queue().submit([encoder.finish()]);
            return;
        };
        let buffer = |usage| {
            gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("pass times"),
                size: (names.len() * PASS_BYTES) as u64,
                usage,
                mapped_at_creation: false,
            })
        };
        let resolved = buffer(wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let readable = buffer(wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        encoder.resolve_query_set(&queries, 0..2 * names.len() as u32, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, None);
        let commands = encoder.finish();
        let submitted = Instant::now();
        gpu.queue().submit([commands]);

        let (scopes, times) = (scopes.clone(), readable.clone());
        let nanoseconds_per_tick = f64::from(gpu.queue().get_timestamp_period());
        readable.map_async(wgpu::MapMode::Read, .., move |mapped| {
            if mapped.is_err() {
                return;
            }
            for (name, pass) in names.iter().zip(times.get_mapped_range(..).chunks(PASS_BYTES)) {
                let [start, end] = bytemuck::pod_read_unaligned::<[u64; 2]>(pass);
                // A GPU's clock can restart when it changes its power state.
                if let Some(ticks) = end.checked_sub(start) {
                    let time = Duration::from_nanos((ticks as f64 * nanoseconds_per_tick) as u64);
                    scopes.record_gpu(name, submitted, time);
                }
            }
        });
    }
}
