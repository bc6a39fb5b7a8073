//! Windows: opening one, playing in it, and turning its events into input.

mod gamepads;
mod input;
mod play;

use std::sync::Arc;

use filbert_render::{Gpu, WindowSurface};
#[doc(hidden)]
pub use gamepads::Gamepads;
#[doc(hidden)]
pub use input::{input_event, key, mouse_button};
pub use play::play;
use winit::error::EventLoopError;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowAttributes};

use crate::Error;

/// Connects to the display. A process can do so once, on its main thread.
#[doc(hidden)]
pub fn event_loop() -> Result<EventLoop<()>, Error> {
    EventLoop::new().map_err(|error| match error {
        EventLoopError::RecreationAttempt => Error::Window(cause(&error)),
        _ => Error::NoDisplay(display_problem(&error)),
    })
}

/// Opens a window, with a GPU that can draw to it.
#[doc(hidden)]
pub fn open(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
) -> Result<(Arc<Window>, Gpu, WindowSurface), Error> {
    let window = event_loop.create_window(attributes);
    let window = Arc::new(window.map_err(|error| Error::Window(cause(&error)))?);
    let size = window.inner_size();
    let (gpu, surface) = Gpu::for_window(window.clone(), size.width, size.height)?;
    Ok((window, gpu, surface))
}

fn display_problem(error: &EventLoopError) -> String {
    let named = ["WAYLAND_DISPLAY", "DISPLAY"].into_iter().find_map(|name| {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty())?;
        Some(format!("{name} is \"{value}\", but that failed ({})", cause(error)))
    });
    named.unwrap_or_else(|| cause(error))
}

/// winit's message without the place in winit's source that it starts with.
fn cause(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    let message = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    message.map_or(text.as_str(), |(_, message)| message).trim_end_matches('.').to_owned()
}
