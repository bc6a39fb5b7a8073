//! Runs the scene for the viewport: a still preview while editing, the game while playing.

use filbert::ecs::prelude::*;
use filbert::glam::Vec2;
use filbert::render::{Output, RenderError};
use filbert::scene::InputEvent;
use filbert::{Error, Size};

use super::SceneView;
use super::select::Picker;
use crate::dialogs::{Dialog, Dialogs};
use crate::gui::input::EventQueue;
use crate::gui::painter::Display;
use crate::play::{PlayMode, RewindBudget};
use crate::{Document, Event, Session};

/// The resources that say how the scene is run and drawn in this frame.
#[derive(SystemParam)]
pub(super) struct RunParams<'w> {
    viewport: Res<'w, SceneView>,
    picker: Res<'w, Picker>,
    queue: Res<'w, EventQueue>,
    display: Res<'w, Display>,
    budget: Res<'w, RewindBudget>,
}

pub(super) fn run_scene(
    mut session: NonSendMut<Session>,
    mut dialogs: ResMut<Dialogs>,
    params: RunParams,
    mut had_input: Scratch<bool>,
    mut last_pointer: Scratch<Option<Vec2>>,
) {
    let RunParams { viewport, picker, queue, display, budget } = params;
    let Some(document) = session.document_mut() else { return };
    // In the frame in which a game starts or stops, the panel's `is_playing` is out of date.
    let is_playing = document.is_playing();
    let is_game_view = match is_playing && !viewport.is_playing {
        true => viewport.starts_in_game_view(document),
        false => viewport.game_view[usize::from(is_playing)],
    };
    if let Some(output) = document.shown_mut().app.world.resource_mut::<Output>() {
        let is_seen = viewport.is_shown && (display.target.is_some() || picker.needs_render());
        output.target = viewport.image.as_ref().filter(|_| is_seen).map(|shown| shown.0.clone());
        output.camera = (!is_game_view).then(|| viewport.camera.viewpoint());
    }
    let Some(play) = document.play_mut() else {
        *last_pointer = None;
        // Only log a drawing error, so that the scene can still be saved.
        return match document.shown_mut().app.draw() {
            // A lost GPU ends the editor, which reports it then.
            Ok(()) | Err(Error::Render(RenderError::DeviceLost(_))) => {}
            Err(error) => log::error!("{error}"),
        };
    };

    if let Some((image, _)) = &viewport.image {
        let (width, height) = image.size();
        play.set_screen_size(Size { width, height });
    }
    if std::mem::replace(&mut *had_input, viewport.game_has_input()) && !*had_input {
        play.input(InputEvent::ReleaseAll);
    }
    // Send the pointer's position even if it moved before the game had the focus.
    let pointer = queue.pointer().map(|at| (at - viewport.area.min) * display.scale);
    let pointer = pointer.filter(|_| viewport.game_has_input() || !viewport.is_playing);
    if let Some(at) = pointer.filter(|_| pointer != *last_pointer) {
        play.input(InputEvent::MouseMove(at));
    }
    // Keep sending it while the game is not running, because a rewind restores an older position.
    *last_pointer = pointer.filter(|_| play.is_running());
    let events = queue.events.iter().filter_map(|event| viewport.for_game(event));
    events.for_each(|event| play.input(event));
    let seconds = (!dialogs.is_open()).then_some(display.delta);
    if let Err(error) = document.advance_play(seconds, *budget) {
        dialogs.show(Dialog::failure("The game has stopped", &error));
    }
}

impl SceneView {
    /// Play starts in the game view. A simulation keeps the view in which the scene was being
    /// edited.
    pub(super) fn starts_in_game_view(&self, document: &Document) -> bool {
        document.play().is_some_and(|play| play.mode() == PlayMode::Play) || self.game_view[0]
    }

    fn for_game(&self, event: &Event) -> Option<InputEvent> {
        Some(match *event {
            Event::Gamepad(event) => event,
            _ if !self.game_has_input() => return None,
            Event::Key { place, down: true, .. } => InputEvent::KeyDown(place),
            Event::Key { place, down: false, .. } => InputEvent::KeyUp(place),
            Event::Button(button, true) if self.is_hovered => InputEvent::MouseDown(button),
            Event::Button(button, false) => InputEvent::MouseUp(button),
            Event::Wheel(lines) if self.is_hovered => InputEvent::Scroll(lines),
            Event::FocusLost => InputEvent::ReleaseAll,
            _ => return None,
        })
    }
}
