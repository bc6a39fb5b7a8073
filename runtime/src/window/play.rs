//! The frame loop of a game in a window.

use std::time::{Duration, Instant};

use filbert_input::InputEvent;
use filbert_render::Gpu;
use glam::vec2;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{WindowAttributes, WindowId};

use super::{DesktopWindow, Gamepads, check_display, event_loop, input_event, run};
use crate::{Error, Player, Recording};

/// The longest that a frame can last. A longer gap is a stall, such as a laptop's sleep, and the
/// game doesn't catch up on it.
const MAX_FRAME_LENGTH: Duration = Duration::from_millis(250);

/// Opens a window, makes a player with its GPU, and plays until the window is closed or the player
/// is finished. Call it once, from the main thread.
///
/// ```no_run
/// use filbert::prelude::*;
/// use filbert::{Player, window, winit::window::Window};
///
/// let mut engine = Engine::new(Pool::new(4));
/// let opened = engine.open("my-project".as_ref())?;
/// window::play(Window::default_attributes().with_title("My game"), |gpu| {
///     let mut app = App::new(&engine.with_gpu(gpu));
///     app.load(&opened.scene)?;
///     Ok(Player::new(app))
/// })?;
/// # Ok::<(), filbert::Error>(())
/// ```
pub fn play(
    attributes: WindowAttributes,
    make_player: impl FnOnce(Gpu) -> Result<Player, Error>,
) -> Result<Player, Error> {
    let (player, ended) = play_to_end(attributes, make_player)?;
    ended.map(|()| player)
}

/// Like [`play`], but returns the player even if the game ends with an error.
pub(crate) fn play_to_end(
    attributes: WindowAttributes,
    make_player: impl FnOnce(Gpu) -> Result<Player, Error>,
) -> Result<(Player, Result<(), Error>), Error> {
    let mut handler = Handler { start: Some((attributes, make_player)), game: None, error: None };
    let ended = run(event_loop()?, &mut handler).and(handler.error.map_or(Ok(()), Err));
    match handler.game {
        Some(game) => Ok((game.player, ended)),
        None => ended.and(Err(Error::Window("it was never opened".to_owned()))),
    }
}

struct Game {
    player: Player,
    window: DesktopWindow,
    gamepads: Gamepads,
    last_frame: Option<Instant>,
    next_frame: Instant,
}

impl Game {
    fn frame(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let measured = self.last_frame.replace(now).map(|last| (now - last).min(MAX_FRAME_LENGTH));

        self.gamepads.poll(|event| self.player.input(event));
        let is_hidden = self.window.window().is_minimized() == Some(true);
        let frame = if is_hidden { None } else { self.window.acquire()? };
        self.player.app.set_target(frame.as_ref().map(|frame| frame.target().clone()));
        let played = self.player.frame(measured.map_or(Recording::FRAME, |it| it.as_secs_f64()));
        self.player.app.set_target(None);
        let is_shown = frame.map(|frame| self.window.present(frame)).is_some();
        let seconds = played?;

        // The display sets the pace of live frames that are shown. Replayed or hidden frames are
        // paced by a timer instead.
        let pause = match (&self.player.replay, is_shown) {
            (Some(_), _) => seconds,
            (None, false) => Recording::FRAME,
            (None, true) => 0.0,
        };
        self.next_frame = (self.next_frame + Duration::from_secs_f64(pause)).max(now);
        Ok(())
    }
}

struct Handler<F> {
    start: Option<(WindowAttributes, F)>,
    game: Option<Game>,
    error: Option<Error>,
}

impl<F> Handler<F> {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.error = Some(error);
        event_loop.exit();
    }
}

impl<F: FnOnce(Gpu) -> Result<Player, Error>> ApplicationHandler for Handler<F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((attributes, make_player)) = self.start.take() else { return };
        let game = DesktopWindow::open(event_loop, attributes).and_then(|window| {
            let mut player = make_player(window.gpu().clone())?;
            if let Some(at) = window.pointer() {
                player.input(InputEvent::MouseMove(vec2(at.x as f32, at.y as f32)));
            }
            let gamepads = Gamepads::open();
            Ok(Game { player, window, gamepads, last_frame: None, next_frame: Instant::now() })
        });
        match game {
            Ok(game) => self.game = Some(game),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed) {
            event_loop.exit();
        } else if let Some(game) = &mut self.game
            && let Some(event) = game.window.window_event(event)
            && let Some(event) = input_event(&event)
        {
            game.player.input(event);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.game.iter_mut().for_each(|game| game.window.device_event(&event));
    }

    // Frames run here, not on redraw requests, which some systems withhold from a hidden window.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(game) = self.game.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if game.player.is_finished() || check_display().is_err() {
            event_loop.exit();
        } else if Instant::now() < game.next_frame {
            event_loop.set_control_flow(ControlFlow::WaitUntil(game.next_frame));
        } else if let Err(error) = game.frame() {
            self.fail(event_loop, error);
        } else {
            event_loop.set_control_flow(ControlFlow::Poll);
        }
    }
}
