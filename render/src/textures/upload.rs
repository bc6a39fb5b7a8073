//! Uploads an image, and generates its mipmaps.

use filbert_assets::{Filter, Texture, Wrap};
use filbert_ecs::profile::Scopes;

use crate::Gpu;
use crate::gpu::Cache;
use crate::timer::PassTimer;

/// A side must fit in 14 bits of [`GpuTexture::sampling`].
const MAX_SIDE: u32 = 1 << 14;
/// A larger image is uploaded in strips of rows, so that a whole copy of it is never staged.
const STRIP_BYTES: u32 = 8 << 20;

/// What a texture's bytes mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    /// sRGB with premultiplied alpha, so that transparent texels never tint their neighbours.
    /// Sprites use it.
    Premultiplied,
    /// sRGB with straight alpha, since an opaque material shows the colour of transparent texels
    /// too.
    Color,
    /// Linear values that are not colours, such as normals.
    Data,
}

pub(crate) struct GpuTexture {
    pub view: wgpu::TextureView,
    /// The size, filter and wrap, packed as `unpack_sampling` in `sampling.wgsl` reads them.
    pub sampling: u32,
}

/// Premultiplies and downsamples images on the GPU, which converts to and from linear colour at no
/// extra cost.
#[derive(Clone)]
pub(crate) struct Mipmapper {
    format: wgpu::TextureFormat,
    first_level: wgpu::RenderPipeline,
    downsample: wgpu::RenderPipeline,
}

impl Mipmapper {
    pub fn of(gpu: &Gpu, encoding: Encoding) -> Self {
        gpu.shared(Cache::default).get_or_build(encoding, || Self::new(gpu, encoding))
    }

    fn new(gpu: &Gpu, encoding: Encoding) -> Self {
        let (format, first_entry) = match encoding {
            Encoding::Premultiplied => (wgpu::TextureFormat::Rgba8UnormSrgb, "premultiply"),
            Encoding::Color => (wgpu::TextureFormat::Rgba8UnormSrgb, "copy"),
            Encoding::Data => (wgpu::TextureFormat::Rgba8Unorm, "copy"),
        };
        let module = gpu.device().create_shader_module(wgpu::include_wgsl!("mipmap.wgsl"));
        let [first_level, downsample] = [first_entry, "downsample"].map(|entry| {
            gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        });
        Self { format, first_level, downsample }
    }

    /// Uploads a texture, with mipmaps if its settings call for them. Returns `None` if the GPU
    /// cannot hold the image.
    pub fn upload(&self, gpu: &Gpu, source: &Texture, scopes: &Scopes) -> Option<GpuTexture> {
        let (device, image) = (gpu.device(), &source.image);
        let sides = 1..=gpu.limits().max_texture_dimension_2d.min(MAX_SIDE);
        let (width, height) = (image.width, image.height);
        if !sides.contains(&width)
            || !sides.contains(&height)
            || source.pixels().len() != width as usize * height as usize * 4
        {
            return None;
        }
        let is_nearest = source.settings.filter == Filter::Nearest;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let base = wgpu::TextureDescriptor {
            label: Some("image"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let has_mipmaps = source.settings.mipmaps && !is_nearest;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: if has_mipmaps { size.max_mips(base.dimension) } else { 1 },
            usage: base.usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
            ..base
        });
        let level = |level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level: level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let strip = device.create_texture(&wgpu::TextureDescriptor {
            size: wgpu::Extent3d { height: height.min(STRIP_BYTES / (width * 4)), ..size },
            usage: base.usage | wgpu::TextureUsages::COPY_DST,
            ..base
        });
        self.write_first_level(gpu, scopes, source.pixels(), &strip, &level(0));

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut timer = PassTimer::new(gpu, scopes);
        for to in 1..texture.mip_level_count() {
            draw_level(
                device,
                &mut encoder,
                &mut timer,
                &self.downsample,
                &level(to - 1),
                &level(to),
                None,
            );
        }
        timer.submit(encoder);

        let wrap = match source.settings.wrap {
            Wrap::Clamp => 1,
            Wrap::Mirror => 2,
            _ => 0,
        };
        let sampling = (width - 1) | (height - 1) << 14 | u32::from(is_nearest) << 28 | wrap << 29;
        Some(GpuTexture { view: texture.create_view(&Default::default()), sampling })
    }

    /// Draws `pixels` into `target`, a strip at a time.
    fn write_first_level(
        &self,
        gpu: &Gpu,
        scopes: &Scopes,
        pixels: &[u8],
        strip: &wgpu::Texture,
        target: &wgpu::TextureView,
    ) {
        let (device, from) = (gpu.device(), strip.create_view(&Default::default()));
        let row_bytes = strip.width() * 4;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let tops = (0..).step_by(strip.height() as usize);
        for (rows, top) in pixels.chunks((row_bytes * strip.height()) as usize).zip(tops) {
            if top > 0 {
                // Waiting frees the previous strip's staging memory. A lost device is reported
                // elsewhere.
                _ = device.poll(wgpu::PollType::wait_indefinitely());
            }
            let size = wgpu::Extent3d { height: rows.len() as u32 / row_bytes, ..strip.size() };
            gpu.queue().write_texture(strip.as_image_copy(), rows, layout, size);
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut timer = PassTimer::new(gpu, scopes);
            let area = Some([top, size.width, size.height]);
            draw_level(device, &mut encoder, &mut timer, &self.first_level, &from, target, area);
            timer.submit(encoder);
        }
    }
}

/// Draws one mip level. If `strip` is given, only that part is drawn: it is the top row, width and
/// height.
fn draw_level(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    timer: &mut PassTimer<'_>,
    pipeline: &wgpu::RenderPipeline,
    from: &wgpu::TextureView,
    to: &wgpu::TextureView,
    strip: Option<[u32; 3]>,
) {
    let resource = wgpu::BindingResource::TextureView(from);
    let source = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("mip level"),
        timestamp_writes: timer.render_pass_writes("mip level"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: to,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        })],
        ..Default::default()
    });
    if let Some([top, width, height]) = strip {
        pass.set_scissor_rect(0, top, width, height);
    }
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &source, &[]);
    pass.draw(0..3, 0..1);
}
