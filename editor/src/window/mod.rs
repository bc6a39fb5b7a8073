//! The editor in a window on the desktop. It draws only while something changes.

mod clipboard;
mod keys;
mod watch;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use filbert::glam::{Vec2, vec2};
use filbert::run::Interrupt;
use filbert::window::{DesktopWindow, Gamepads, check_display};
use filbert::winit::application::ApplicationHandler;
use filbert::winit::dpi::{LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize};
use filbert::winit::event::{DeviceEvent, DeviceId, Ime, KeyEvent, MouseScrollDelta, WindowEvent};
use filbert::winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use filbert::winit::keyboard::PhysicalKey;
use filbert::winit::window::{CursorIcon, Window, WindowId};
use filbert::{Engine, Error, Size};
use imgui::MouseCursor;

use self::clipboard::SystemClipboard;
use self::watch::Watch;
use crate::{Document, Editor, Event, Rect};

/// How long drawing continues after an event: enough for a layout to settle and a tooltip to
/// appear.
const REDRAW_AFTER_EVENT: Duration = Duration::from_millis(700);
/// How often to poll background work, or a window that cannot be drawn.
const POLL: Duration = Duration::from_millis(100);
/// How often an idle editor checks whether another program has written its scene.
const IDLE_POLL: Duration = Duration::from_secs(1);
/// Frame times are clamped to this. A longer gap is idleness or a stall, which a game must not
/// catch up on.
const MAX_FRAME_TIME: Duration = Duration::from_millis(100);
/// The distance on a touchpad that counts as one notch of a wheel.
const POINTS_PER_LINE: f32 = 40.0;

/// Shows an editor until the user quits. `prepare` may open a document or add panels before the
/// first frame. Call it once, from the main thread.
///
/// If the editor ends in any other way, unsaved work is autosaved first. After Ctrl+C, SIGTERM or
/// SIGHUP, this function then ends the process instead of returning.
pub fn run_in_window(
    engine: Engine,
    size: Option<Size>,
    mut prepare: impl FnMut(&mut Editor) -> Result<(), Error>,
) -> Result<(), Error> {
    let interrupt = Interrupt::listen();
    let event_loop = filbert::window::event_loop()?;
    let waker = event_loop.create_proxy();
    let mut handler = Handler {
        engine,
        waker,
        prepare: &mut prepare,
        size,
        interrupt: &interrupt,
        open: None,
        error: None,
    };
    let ended =
        panic::catch_unwind(AssertUnwindSafe(|| filbert::window::run(event_loop, &mut handler)));
    // The window is still open only after a panic. No more frames may run then, so only autosave.
    handler.close(Editor::flush_autosave);
    let ended = ended.unwrap_or_else(|panic| panic::resume_unwind(panic));
    let ended = ended.and(handler.error.map_or(Ok(()), Err));
    interrupt.exit_if_requested(ended)
}

struct Handler<'a> {
    engine: Engine,
    waker: EventLoopProxy<()>,
    prepare: &'a mut dyn FnMut(&mut Editor) -> Result<(), Error>,
    size: Option<Size>,
    interrupt: &'a Interrupt,
    open: Option<OpenWindow>,
    error: Option<Error>,
}

struct OpenWindow {
    editor: Editor,
    watch: Watch,
    /// Gamepads are opened when a game first plays.
    gamepads: Option<Gamepads>,
    window: DesktopWindow,
    is_interrupted: Arc<AtomicBool>,
    last_frame: Instant,
    awake_until: Instant,
    /// The frames still to be drawn after the last event, however long they take.
    pending_frames: u32,
    title: String,
    text_input_area: Option<Rect>,
}

impl Handler<'_> {
    fn start(&mut self, event_loop: &ActiveEventLoop) -> Result<OpenWindow, Error> {
        let attributes = Window::default_attributes().with_title("Filbert");
        let attributes = match self.size {
            Some(size) => attributes.with_inner_size(PhysicalSize::new(size.width, size.height)),
            None => attributes.with_inner_size(LogicalSize::new(1366, 768)),
        };
        let window = DesktopWindow::open(event_loop, attributes)?;
        let engine = self.engine.clone().with_default_speakers();
        let mut editor = Editor::new(engine, window.gpu(), window.display_format());
        match SystemClipboard::connect() {
            Ok(clipboard) => editor.set_clipboard(clipboard),
            Err(error) => log::warn!("the clipboard is not available: {error}"),
        }
        editor.set_ide(crate::Ide::find());
        (self.prepare)(&mut editor)?;
        if let Some(folder) = filbert_files::user::config() {
            editor.keep_layout_in(folder.join("layout.txt"));
            editor.remember_work_in(&folder);
        }
        if let Some(at) = window.pointer() {
            editor.send(pointer_event(at, window.window()));
        }
        let now = Instant::now();
        Ok(OpenWindow {
            editor,
            watch: Watch::new(self.waker.clone()),
            gamepads: None,
            window,
            is_interrupted: self.interrupt.defer(),
            last_frame: now,
            awake_until: now,
            pending_frames: 3,
            title: String::new(),
            text_input_area: None,
        })
    }

    /// If the window is open, calls `save` to autosave the work and then closes the window.
    fn close(&mut self, save: impl FnOnce(&mut Editor)) {
        if let Some(mut open) = self.open.take() {
            self.interrupt.begin_saving();
            save(&mut open.editor);
            open.editor.report_unsaved_work();
        }
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.error = Some(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match self.start(event_loop) {
                Ok(open) => self.open = Some(open),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (&mut self.open, event) {
            (_, WindowEvent::Destroyed) => event_loop.exit(),
            (Some(open), event) => open.receive(event),
            (None, _) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.open.iter_mut().for_each(|open| open.window.device_event(&event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if open.is_interrupted.load(Relaxed) || check_display().is_err() {
            return event_loop.exit();
        }
        match open.advance() {
            Ok(_) if open.editor.has_quit() => event_loop.exit(),
            Ok(flow) => event_loop.set_control_flow(flow),
            Err(error) => self.fail(event_loop, error),
        }
    }

    // The surface must be dropped while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close(Editor::shut_down);
    }
}

fn pointer_event(at: PhysicalPosition<f64>, window: &Window) -> Event {
    Event::Pointer(vec2(at.x as f32, at.y as f32) / window.scale_factor() as f32)
}

impl OpenWindow {
    fn receive(&mut self, event: WindowEvent) {
        let Some(event) = self.window.window_event(event) else { return };
        self.awake_until = Instant::now() + REDRAW_AFTER_EVENT;
        self.pending_frames = 3;
        let scale = self.window.window().scale_factor() as f32;
        let event = match event {
            WindowEvent::CursorMoved { position, .. } => {
                pointer_event(position, self.window.window())
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let Some(button) = filbert::window::mouse_button(button) else { return };
                Event::Button(button, state.is_pressed())
            }
            WindowEvent::MouseWheel { delta, .. } => Event::Wheel(match delta {
                MouseScrollDelta::LineDelta(x, y) => vec2(x, y),
                MouseScrollDelta::PixelDelta(by) => {
                    Vec2::new(by.x as f32, by.y as f32) / (scale * POINTS_PER_LINE)
                }
            }),
            WindowEvent::KeyboardInput { event, .. } => return self.key(&event),
            WindowEvent::ModifiersChanged(now) => Event::Modifiers(keys::modifiers(now.state())),
            WindowEvent::Ime(Ime::Commit(text)) => Event::Text(text),
            WindowEvent::Focused(false) => Event::FocusLost,
            WindowEvent::Focused(true) => Event::FocusGained,
            WindowEvent::DroppedFile(path) => Event::FileDropped(path),
            WindowEvent::CloseRequested => Event::Close,
            _ => return,
        };
        self.editor.send(event);
    }

    fn key(&mut self, event: &KeyEvent) {
        let down = event.state.is_pressed();
        if let PhysicalKey::Code(code) = event.physical_key
            && let Some(place) = filbert::window::key(code)
            && !event.repeat
        {
            let printed = keys::printed(event, place, || self.window.has_non_latin_layout());
            self.editor.send(Event::Key { place, printed, down });
        }
        if let Some(text) = event.text.as_ref().filter(|_| down) {
            self.editor.send(Event::Text(text.to_string()));
        }
    }

    /// Draws a frame if one is due, and returns when the event loop should wake next.
    fn advance(&mut self) -> Result<ControlFlow, Error> {
        let now = Instant::now();
        self.poll_gamepads();
        if self.watch.poll(&mut self.editor) || self.editor.is_changing() || self.is_waiting() {
            self.pending_frames = 3;
        }
        if self.pending_frames == 0 && now > self.awake_until {
            return Ok(ControlFlow::WaitUntil(now + IDLE_POLL));
        }
        let Some(frame) = self.window.acquire()? else {
            return Ok(ControlFlow::WaitUntil(now + POLL));
        };
        let length = (now - std::mem::replace(&mut self.last_frame, now)).min(MAX_FRAME_TIME);
        let scale = self.window.window().scale_factor() as f32;
        let drawn = self.editor.frame(frame.target(), scale, length.as_secs_f64());
        self.window.present(frame);
        drawn?;
        self.pending_frames = self.pending_frames.saturating_sub(1);
        self.update_window();

        let only_waits = self.is_waiting() && !self.editor.is_changing();
        Ok(if only_waits && now > self.awake_until {
            ControlFlow::WaitUntil(Instant::now() + POLL)
        } else {
            ControlFlow::Poll
        })
    }

    fn is_waiting(&self) -> bool {
        self.editor.is_waiting() || self.editor.is_autosave_pending()
    }

    fn poll_gamepads(&mut self) {
        if self.editor.document().is_some_and(Document::is_playing) {
            let gamepads = self.gamepads.get_or_insert_with(Gamepads::open);
            gamepads.poll(|event| self.editor.send(Event::Gamepad(event)));
        } else if let Some(gamepads) = &mut self.gamepads {
            gamepads.poll(|_| ());
        }
    }

    fn update_window(&mut self) {
        let (window, title) = (self.window.window(), self.editor.title());
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        let (cursor, area) = self.editor.gui_mut().platform_requests();
        if std::mem::replace(&mut self.text_input_area, area) != area {
            // Allow an input method only while typing, or it would swallow a game's keys.
            window.set_ime_allowed(area.is_some());
            if let Some(area) = area {
                let size = LogicalSize::new(area.size().x, area.size().y);
                window.set_ime_cursor_area(LogicalPosition::new(area.min.x, area.min.y), size);
            }
        }
        window.set_cursor(match cursor {
            Some(MouseCursor::TextInput) => CursorIcon::Text,
            Some(MouseCursor::ResizeNS) => CursorIcon::NsResize,
            Some(MouseCursor::ResizeEW) => CursorIcon::EwResize,
            Some(MouseCursor::ResizeNESW) => CursorIcon::NeswResize,
            Some(MouseCursor::ResizeNWSE) => CursorIcon::NwseResize,
            _ => CursorIcon::Default,
        });
    }
}
