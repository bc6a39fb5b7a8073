//! GPU buffers that grow, and that are written only where their contents changed.

use bytemuck::Pod;

use super::Gpu;

/// A buffer that doubles when it is too small.
pub(crate) struct GrowingBuffer {
    label: &'static str,
    buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages, size: u64) -> Self {
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { label, buffer }
    }

    /// The largest storage buffer that a shader can bind, in bytes.
    pub fn max_size(gpu: &Gpu) -> u64 {
        gpu.limits().max_storage_buffer_binding_size.min(gpu.limits().max_buffer_size) & !15
    }

    /// Makes room for `size` bytes. Returns true if the buffer was replaced, which loses its
    /// contents.
    pub fn reserve(&mut self, gpu: &Gpu, size: u64) -> bool {
        let grows = size > self.buffer.size();
        if grows {
            let size = size.max((self.buffer.size() * 2).min(Self::max_size(gpu)));
            *self = Self::new(gpu, self.label, self.buffer.usage(), size);
        }
        grows
    }

    pub fn get(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

/// A buffer with a copy in host memory, so that only changed bytes are uploaded. It suits lists
/// that are rebuilt whole but seldom change.
pub(crate) struct MirroredBuffer {
    buffer: GrowingBuffer,
    mirror: Vec<u8>,
}

impl MirroredBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages, size: u64) -> Self {
        Self { buffer: GrowingBuffer::new(gpu, label, usage, size), mirror: Vec::new() }
    }

    /// Uploads the range of `items` that differs from the last write, and returns its size in
    /// bytes.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) -> u64 {
        const CHUNK_BYTES: usize = 256;
        let bytes: &[u8] = bytemuck::cast_slice(items);
        if self.buffer.reserve(gpu, bytes.len() as u64) {
            self.mirror.clear();
        }
        let span = |chunk: usize| chunk * CHUNK_BYTES..bytes.len().min((chunk + 1) * CHUNK_BYTES);
        let mut differing = (0..bytes.len().div_ceil(CHUNK_BYTES))
            .map(span)
            .filter(|span| self.mirror.get(span.clone()) != Some(&bytes[span.clone()]));
        let Some(first) = differing.next() else { return 0 };
        let changed = first.start..differing.next_back().map_or(first.end, |last| last.end);

        gpu.queue().write_buffer(self.get(), changed.start as u64, &bytes[changed.clone()]);
        self.mirror.resize(bytes.len(), 0);
        self.mirror[changed.clone()].copy_from_slice(&bytes[changed.clone()]);
        changed.len() as u64
    }

    /// Frees the host's copy. The next write then uploads everything.
    pub fn free_mirror(&mut self) {
        self.mirror = Vec::new();
    }

    pub fn get(&self) -> &wgpu::Buffer {
        self.buffer.get()
    }
}
