//! The frame loop of a game in a window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use filbert_render::{Gpu, WindowSurface};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowAttributes, WindowId};

use super::{Gamepads, cause, event_loop, input_event, open};
use crate::{Error, Player, Recording};

/// A longer gap between frames is a stall, such as a laptop's sleep, and not time to catch up on.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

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
    let mut handler = Handler { start: Some((attributes, make_player)), game: None, error: None };
    let ended = event_loop()?.run_app(&mut handler);
    if let Some(error) = handler.error {
        return Err(error);
    }
    ended.map_err(|error| Error::Window(cause(&error)))?;
    let game = handler.game.ok_or_else(|| Error::Window("it was never opened".to_owned()))?;
    Ok(game.player)
}

struct Game {
    player: Player,
    surface: WindowSurface,
    window: Arc<Window>,
    gamepads: Gamepads,
    last_frame: Option<Instant>,
    next_frame: Instant,
}

impl Game {
    fn frame(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let measured = self.last_frame.replace(now).map(|last| (now - last).min(LONGEST_FRAME));

        self.gamepads.poll(|event| self.player.input(event));
        let size = self.window.inner_size();
        if self.surface.size() != size.into() {
            self.surface.resize(size.width, size.height);
        }
        let is_hidden = self.window.is_minimized() == Some(true);
        let picture = if is_hidden { None } else { self.surface.acquire() };
        self.player.app.set_target(picture.as_ref().map(|picture| picture.target().clone()));
        let played = self.player.frame(measured.map_or(Recording::FRAME, |it| it.as_secs_f64()));
        self.player.app.set_target(None);
        let seconds = played?;

        // The display paces live frames that are shown; the clock must pace the others.
        let pause = match (&self.player.replay, &picture) {
            (Some(_), _) => seconds,
            (None, None) => Recording::FRAME,
            (None, Some(_)) => 0.0,
        };
        self.next_frame = (self.next_frame + Duration::from_secs_f64(pause)).max(now);
        if let Some(picture) = picture {
            self.window.pre_present_notify();
            picture.present();
        }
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
        let game = open(event_loop, attributes).and_then(|(window, gpu, surface)| {
            let player = make_player(gpu)?;
            let gamepads = Gamepads::open();
            Ok(Game {
                player,
                surface,
                window,
                gamepads,
                last_frame: None,
                next_frame: Instant::now(),
            })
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
            && let Some(event) = input_event(&event)
        {
            game.player.input(event);
        }
    }

    // Frames run here, not on redraw requests, which some systems withhold from a hidden window.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(game) = self.game.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if game.player.is_finished() {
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
