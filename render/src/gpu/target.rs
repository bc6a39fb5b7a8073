//! Colour textures to draw into, and reading them back.

use std::sync::mpsc;

use super::{Gpu, Picture};
use crate::RenderError;

/// A handle to a colour texture that a world can be drawn into. To resize one, make another.
#[derive(Clone, Debug)]
pub struct RenderTarget {
    texture: wgpu::Texture,
    /// Encodes linear light as sRGB when written.
    scene_view: wgpu::TextureView,
    display_view: wgpu::TextureView,
}

impl RenderTarget {
    /// A texture that can be drawn into, sampled and read back.
    pub fn offscreen(gpu: &Gpu, width: u32, height: u32) -> Result<Self, RenderError> {
        let limit = gpu.limits().max_texture_dimension_2d;
        if !(1..=limit).contains(&width) || !(1..=limit).contains(&height) {
            return Err(RenderError::TargetSize { width, height, limit });
        }
        Ok(Self::with_format(gpu, width, height, wgpu::TextureFormat::Rgba8Unorm))
    }

    pub(super) fn with_format(
        gpu: &Gpu,
        width: u32,
        height: u32,
        format: wgpu::TextureFormat,
    ) -> Self {
        Self::from_texture(gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen target"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: format.add_srgb_suffix(),
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[format.remove_srgb_suffix()],
        }))
    }

    /// Wraps a texture, which must allow views both with and without sRGB encoding.
    pub(super) fn from_texture(texture: wgpu::Texture) -> Self {
        let view = |format| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                format: Some(format),
                ..Default::default()
            })
        };
        let scene_view = view(texture.format().add_srgb_suffix());
        let display_view = view(texture.format().remove_srgb_suffix());
        Self { texture, scene_view, display_view }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.texture.width(), self.texture.height())
    }

    /// The texture itself.
    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// A view of the stored bytes with no sRGB conversion, which is what imgui should sample or
    /// draw into.
    pub fn display_view(&self) -> &wgpu::TextureView {
        &self.display_view
    }

    /// The format of [`display_view`](Self::display_view): `Rgba8Unorm` when offscreen.
    pub fn display_format(&self) -> wgpu::TextureFormat {
        self.texture.format().remove_srgb_suffix()
    }

    pub(crate) fn scene_view(&self) -> &wgpu::TextureView {
        &self.scene_view
    }

    pub(crate) fn scene_format(&self) -> wgpu::TextureFormat {
        self.texture.format().add_srgb_suffix()
    }

    /// Waits for the GPU and copies an offscreen target's pixels out. Fails if the GPU has
    /// reported an error since the last read, as the picture may then be incomplete.
    pub fn read(&self, gpu: &Gpu) -> Result<Picture, RenderError> {
        if !self.texture.usage().contains(wgpu::TextureUsages::COPY_SRC)
            || self.display_format() != wgpu::TextureFormat::Rgba8Unorm
        {
            return Err(RenderError::Readback("only offscreen targets can be read".into()));
        }
        let (width, height) = self.size();
        Ok(Picture::new(width, height, read_texels(gpu, &self.texture)?))
    }
}

/// Waits for the GPU and copies out a texture that has four bytes a texel.
pub(crate) fn read_texels(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>, RenderError> {
    let texels = gpu.guard(|| copy_to_host(gpu, texture))?;
    // A device that was lost during the copy is reported only once the queue is empty.
    gpu.poll(wgpu::PollType::wait_indefinitely())?;
    texels
}

fn copy_to_host(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>, RenderError> {
    let (width, height) = (texture.width(), texture.height());
    let row = width * 4;
    let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size: u64::from(stride) * u64::from(height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    gpu.queue().submit([encoder.finish()]);
    if let Some(error) = gpu.take_error() {
        return Err(RenderError::Readback(error));
    }

    let (sender, mapped) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).map_err(readback_error)?;
    mapped.recv().map_err(readback_error)?.map_err(readback_error)?;
    let mut pixels = Vec::with_capacity(row as usize * height as usize);
    for padded in buffer.get_mapped_range(..).chunks_exact(stride as usize) {
        pixels.extend_from_slice(&padded[..row as usize]);
    }
    Ok(pixels)
}

fn readback_error(error: impl ToString) -> RenderError {
    RenderError::Readback(error.to_string())
}
