//! Drawing to a window, through resizes, minimising and lost surfaces.

use std::fmt;
use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Acquired;
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
use wgpu::util::TextureBlitter;

use super::{Gpu, RenderTarget};
use crate::RenderError;

/// A window's swap chain, made by [`Gpu::for_window`]. It presents at the display's rate.
pub struct WindowSurface {
    gpu: Gpu,
    /// The wgpu surface, or `None` once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Some drivers cannot view a window's texture both with and without sRGB encoding. On those,
    /// frames are drawn into `intermediate`, and this copies them to the window.
    blitter: Option<Arc<TextureBlitter>>,
    intermediate: Option<RenderTarget>,
}

impl WindowSurface {
    pub(super) fn new(
        gpu: &Gpu,
        surface: wgpu::Surface<'static>,
        width: u32,
        height: u32,
    ) -> Result<Self, RenderError> {
        let formats = surface.get_capabilities(gpu.adapter()).formats;
        let format = *formats
            .iter()
            .find(|format| matches!(format.remove_srgb_suffix(), Bgra8Unorm | Rgba8Unorm))
            .ok_or_else(|| RenderError::Surface(format!("no 8-bit format among {formats:?}")))?;
        let downlevel = gpu.adapter().get_downlevel_capabilities().flags;
        let is_direct = downlevel.contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS);
        let config = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format,
            width: 0,
            height: 0,
            present_mode: wgpu::PresentMode::AutoVsync,
            desired_maximum_frame_latency: 2,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: match is_direct {
                true => vec![format.add_srgb_suffix(), format.remove_srgb_suffix()],
                false => Vec::new(),
            },
        };
        let blitter = (!is_direct).then(|| Arc::new(TextureBlitter::new(gpu.device(), format)));
        let gpu = gpu.clone();
        let mut window = Self {
            gpu,
            surface: Some(surface),
            config,
            is_configured: false,
            blitter,
            intermediate: None,
        };
        window.resize(width, height);
        Ok(window)
    }

    /// Sets the window's size in pixels. While either side is zero, no frames are given.
    pub fn resize(&mut self, width: u32, height: u32) {
        let limit = self.gpu.limits().max_texture_dimension_2d;
        let size = (width.min(limit), height.min(limit));
        if size != self.size() {
            (self.config.width, self.config.height) = size;
            self.is_configured = false;
        }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.config.width, self.config.height)
    }

    /// The format of each frame's [`RenderTarget::display_view`].
    pub fn display_format(&self) -> wgpu::TextureFormat {
        self.config.format.remove_srgb_suffix()
    }

    /// Whether the system has taken the surface away. No frames are given until it is
    /// [recreated](Self::recreate).
    pub fn is_lost(&self) -> bool {
        self.surface.is_none()
    }

    /// Makes a new surface for the window that this was made for.
    pub fn recreate(
        &mut self,
        window: impl Into<wgpu::SurfaceTarget<'static>>,
    ) -> Result<(), RenderError> {
        // A window can have only one surface at a time.
        self.release();
        let surface = self.gpu.instance().create_surface(window);
        self.surface = Some(surface.map_err(|error| RenderError::Surface(error.to_string()))?);
        Ok(())
    }

    fn release(&mut self) {
        self.is_configured = false;
        let surface = self.surface.take();
        // A lost device can't take back an acquired frame, and wgpu panics if a surface is dropped
        // while it has one.
        if self.gpu.poll(wgpu::PollType::wait_indefinitely()).is_err() {
            std::mem::forget(surface);
        }
    }

    /// Waits for the next frame. `None` means that the window cannot be shown just now: skip
    /// drawing, and ask again next time.
    pub fn acquire(&mut self) -> Option<WindowFrame> {
        if self.config.width == 0 || self.config.height == 0 {
            return None;
        }
        // If the swap chain is out of date, configure it again and retry once.
        let texture = self.try_acquire().or_else(|| match self.is_configured {
            true => None,
            false => self.try_acquire(),
        })?;
        let target = match &self.intermediate {
            Some(target) => target.clone(),
            None => RenderTarget::from_texture(texture.texture.clone()),
        };
        Some(WindowFrame { target, texture, blitter: self.blitter.clone(), gpu: self.gpu.clone() })
    }

    fn try_acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        if !self.is_configured && !self.configure() {
            return None;
        }
        match self.surface.as_ref()?.get_current_texture() {
            Acquired::Success(texture) => Some(texture),
            Acquired::Suboptimal(texture) => {
                self.is_configured = false;
                Some(texture)
            }
            Acquired::Timeout | Acquired::Occluded => None,
            Acquired::Lost | Acquired::Validation => {
                self.release();
                None
            }
            Acquired::Outdated => {
                self.is_configured = false;
                None
            }
        }
    }

    /// Configures the swap chain. Returns false if the window is gone or the device is lost, in
    /// which case wgpu would panic if asked for a texture.
    fn configure(&mut self) -> bool {
        let Some(surface) = &self.surface else { return false };
        let scope = self.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        surface.configure(self.gpu.device(), &self.config);
        if let Some(error) = pollster::block_on(scope.pop()) {
            log::debug!("cannot set up the window's frames: {error}");
            self.release();
            return false;
        }
        // On a lost device, `configure` fails without reporting an error.
        if self.gpu.poll(wgpu::PollType::wait_indefinitely()).is_err() {
            return false;
        }
        if self.blitter.is_some() {
            let wgpu::SurfaceConfiguration { width, height, format, .. } = self.config;
            self.intermediate = Some(RenderTarget::with_format(&self.gpu, width, height, format));
        }
        self.is_configured = true;
        true
    }
}

impl Drop for WindowSurface {
    fn drop(&mut self) {
        self.release();
    }
}

impl fmt::Debug for WindowSurface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WindowSurface").field("config", &self.config).finish_non_exhaustive()
    }
}

/// One frame of a window. Draw into its target, then present it.
#[must_use = "a frame is shown only once it is presented"]
pub struct WindowFrame {
    target: RenderTarget,
    texture: wgpu::SurfaceTexture,
    blitter: Option<Arc<TextureBlitter>>,
    gpu: Gpu,
}

impl WindowFrame {
    /// Where to draw. Don't use a clone of it after the frame is presented.
    pub fn target(&self) -> &RenderTarget {
        &self.target
    }

    /// Shows the frame.
    pub fn present(self) {
        if let Some(blitter) = &self.blitter {
            let window = &self.texture.texture;
            let source = match window.format().is_srgb() {
                true => self.target.scene_view(),
                false => self.target.display_view(),
            };
            let device = self.gpu.device();
            let mut encoder = device.create_command_encoder(&Default::default());
            blitter.copy(device, &mut encoder, source, &window.create_view(&Default::default()));
            self.gpu.queue().submit([encoder.finish()]);
        }
        self.texture.present();
    }
}

impl fmt::Debug for WindowFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WindowFrame").field("target", &self.target).finish_non_exhaustive()
    }
}
