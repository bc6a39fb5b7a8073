//! Windows: opening one, playing in it, and turning its events into input.

mod desktop;
mod gamepads;
mod input;
mod play;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod x11;

use std::panic::{self, AssertUnwindSafe};

pub use desktop::DesktopWindow;
pub use gamepads::Gamepads;
pub use input::{input_event, key, mouse_button};
pub use play::play;
#[cfg(feature = "cli")]
pub(crate) use play::play_to_end;
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

use crate::Error;

/// Connects to the display, for [`run`]. A process can call this only once. Except on Linux, it
/// must do so on its main thread.
pub fn event_loop() -> Result<EventLoop<()>, Error> {
    let mut builder = EventLoop::builder();
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    builder.build().map_err(|error| match error {
        EventLoopError::RecreationAttempt => Error::Window(cause(&error)),
        _ => Error::NoDisplay(display_problem(&error)),
    })
}

/// Runs the event loop until the handler exits it. The handler must exit once [`check_display`]
/// fails.
pub fn run(event_loop: EventLoop<()>, handler: &mut impl ApplicationHandler) -> Result<(), Error> {
    let ended = panic::catch_unwind(AssertUnwindSafe(|| event_loop.run_app(handler)));
    // winit panics on some requests to a display that has gone.
    check_display()?;
    let ended = ended.unwrap_or_else(|panic| panic::resume_unwind(panic));
    ended.map_err(|error| Error::Window(cause(&error)))
}

/// Fails once the connection to the X server has broken, which winit itself doesn't notice.
pub fn check_display() -> Result<(), Error> {
    #[cfg(target_os = "linux")]
    if x11::is_disconnected() {
        return Err(Error::Window("the connection to the display was lost".to_owned()));
    }
    Ok(())
}

fn display_problem(error: &EventLoopError) -> String {
    let named = ["WAYLAND_DISPLAY", "DISPLAY"].into_iter().find_map(|name| {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty())?;
        Some(format!("{name} is \"{value}\", but that failed ({})", cause(error)))
    });
    named.unwrap_or_else(|| cause(error))
}

/// winit's error message, without the source location that it starts with.
fn cause(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    let message = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    message.map_or(text.as_str(), |(_, message)| message).trim_end_matches('.').to_owned()
}
