//! A window with its GPU, as both games and the editor use it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use filbert_render::{Gpu, RenderError, WindowFrame, WindowSurface};
use winit::dpi::PhysicalPosition;
use winit::event::{DeviceEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::PhysicalKey;
use winit::window::{Window, WindowAttributes};

use super::cause;
#[cfg(target_os = "linux")]
use super::x11::X11;
use crate::Error;

/// How long to keep recreating a surface that is lost again each time.
const SURFACE_TIMEOUT: Duration = Duration::from_secs(3);

/// A window, and a GPU that draws to it. Forward winit's events to it from the handler that you
/// pass to [`run`](super::run).
#[derive(Debug)]
pub struct DesktopWindow {
    surface: WindowSurface,
    window: Arc<Window>,
    gpu: Gpu,
    /// When the surface was first lost, if it has given no frame since.
    lost_since: Option<Instant>,
    /// Keys that went down in another window, and have not come up yet.
    keys_pressed_elsewhere: HashSet<PhysicalKey>,
}

impl DesktopWindow {
    /// Opens a window, and finds a GPU that can draw to it.
    pub fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self, Error> {
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|error| Error::Window(cause(&error)))?);
        #[cfg(target_os = "linux")]
        if let Some(x11) = X11::of(&window) {
            x11.survive_disconnection();
            // `device_event` must get raw key presses even before winit has seen the window gain
            // the focus.
            event_loop.listen_device_events(winit::event_loop::DeviceEvents::Always);
        }
        let size = window.inner_size();
        let (gpu, surface) = Gpu::for_window(window.clone(), size.width, size.height)?;
        Ok(Self { surface, window, gpu, lost_since: None, keys_pressed_elsewhere: HashSet::new() })
    }

    /// winit's window.
    pub fn window(&self) -> &Window {
        &self.window
    }

    /// The GPU.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The format of each frame's display view.
    pub fn display_format(&self) -> wgpu::TextureFormat {
        self.surface.display_format()
    }

    /// The pointer's position on X11, which sends no event for it until the pointer moves. It is
    /// `None` on other systems.
    pub fn pointer(&self) -> Option<PhysicalPosition<f64>> {
        #[cfg(target_os = "linux")]
        if let Some(x11) = X11::of(&self.window) {
            return x11.pointer();
        }
        None
    }

    /// Whether the keyboard's layout is known to use an alphabet other than Latin.
    pub fn has_non_latin_layout(&self) -> bool {
        #[cfg(target_os = "linux")]
        if let Some(x11) = X11::of(&self.window) {
            return x11.has_non_latin_layout();
        }
        false
    }

    /// Handles an event, and returns it for the caller to use. Returns `None` for the events of a
    /// key that was pressed in another window.
    pub fn window_event(&mut self, event: WindowEvent) -> Option<WindowEvent> {
        match &event {
            WindowEvent::Resized(size) => self.surface.resize(size.width, size.height),
            WindowEvent::Focused(false) => self.keys_pressed_elsewhere.clear(),
            // When the focus changes, winit sends synthetic events for the keys that are held, such
            // as the Tab of Alt+Tab.
            WindowEvent::KeyboardInput { event, is_synthetic: true, .. } => {
                self.keys_pressed_elsewhere
                    .extend(event.state.is_pressed().then_some(event.physical_key));
                return None;
            }
            // A key that was pressed elsewhere then auto-repeats, and winit reports the first
            // repeat as a press.
            WindowEvent::KeyboardInput { event, .. } => match event.state.is_pressed() {
                true if self.keys_pressed_elsewhere.contains(&event.physical_key) => return None,
                _ => _ = self.keys_pressed_elsewhere.remove(&event.physical_key),
            },
            _ => {}
        }
        Some(event)
    }

    /// Handles a raw device event.
    pub fn device_event(&mut self, event: &DeviceEvent) {
        // winit reports the held keys when it handles a change of focus. After a slow frame, that
        // includes keys pressed here since the change. A raw event shows that a press was real.
        if let DeviceEvent::Key(key) = event {
            self.keys_pressed_elsewhere.remove(&key.physical_key);
        }
    }

    /// Waits for the next frame, which must then be [presented](Self::present). `None` means that
    /// the window can't be drawn just now. A lost surface is recreated, but a lost GPU is an error.
    pub fn acquire(&mut self) -> Result<Option<WindowFrame>, Error> {
        if self.surface.is_lost() {
            if self.lost_since.get_or_insert_with(Instant::now).elapsed() > SURFACE_TIMEOUT {
                return Err(RenderError::Surface("its surface keeps being lost".into()).into());
            }
            if let Err(error) = self.surface.recreate(self.window.clone()) {
                log::debug!("{error}");
            }
        }
        self.gpu.check()?;
        let frame = self.surface.acquire();
        if !self.surface.is_lost() {
            self.lost_since = None;
        }
        Ok(frame)
    }

    /// Shows a frame.
    pub fn present(&self, frame: WindowFrame) {
        self.window.pre_present_notify();
        frame.present();
    }
}
