//! The play controls: a toolbar in the menu bar, and the Game menu.

use filbert::glam::vec2;
use lucide_icons::Icon;

use crate::actions::Request;
use crate::gui::theme::{self, Rgba};
use crate::play::{Play, PlayMode, RewindBudget};
use crate::shortcuts::Command;
use crate::{Action, Actions, Document, Gui, Rect};

/// A square button that queues an action.
pub(super) struct ActionButton {
    pub icon: Icon,
    pub color: Rgba,
    /// Its widget name, and the start of its tooltip.
    pub name: &'static str,
    pub about: &'static str,
    pub command: Option<Command>,
    pub action: Action,
    pub is_on: bool,
    pub is_enabled: bool,
}

impl ActionButton {
    pub fn new(icon: Icon, name: &'static str, command: Option<Command>, action: Action) -> Self {
        let color = theme::TEXT;
        Self { icon, color, name, about: "", command, action, is_on: false, is_enabled: true }
    }

    /// Draws the button, and leaves the cursor on the same line.
    pub fn show(self, ui: &Gui, actions: &mut Actions) {
        // A highlighted button is not greyed out, even if clicking it does nothing.
        let enabled = ui.begin_enabled(self.is_enabled || self.is_on);
        let background = if self.is_on { theme::faded(self.color, 0.22) } else { theme::CLEAR };
        if ui.square_button(self.icon, [self.color, background], self.name) && self.is_enabled {
            actions.push(self.action);
        }
        drop(enabled);
        let keys = self.command.map_or(String::new(), |it| format!(" ({})", it.shortcut()));
        ui.hint(format!("{}{keys}\n{}", self.name, self.about).trim_end());
        ui.same_line();
    }
}

pub(super) fn toolbar(ui: &Gui, document: &Document, bar_height: f32, actions: &mut Actions) {
    let (play, is_starting) = (document.play(), document.is_about_to_play());
    let is_paused = play.is_some_and(|play| !play.is_running() && !play.is_replaying());
    let start_button = |mode, control: ActionButton| {
        let is_on = play.map_or(is_starting && mode == PlayMode::Play, |play| play.mode() == mode);
        ActionButton {
            color: theme::PLAYING,
            is_on,
            is_enabled: if is_on { is_paused } else { play.is_none() && !is_starting },
            action: if is_on { Action::Pause } else { control.action.clone() },
            ..control
        }
    };
    let simulate = Some(Command::SimulateOrStop);
    let pause = if is_paused { "Resume" } else { "Pause" };
    let controls = [
        start_button(
            PlayMode::Play,
            ActionButton::new(Icon::Play, "Play", Some(Command::PlayOrStop), Action::Play),
        ),
        ActionButton {
            about: "Runs physics alone, with no scripts.",
            ..start_button(
                PlayMode::Simulate,
                ActionButton::new(Icon::Atom, "Simulate", simulate, Action::Simulate),
            )
        },
        ActionButton {
            color: if is_paused { theme::ACCENT } else { theme::TEXT },
            is_on: is_paused,
            is_enabled: play.is_some(),
            ..ActionButton::new(Icon::Pause, pause, Some(Command::Pause), Action::Pause)
        },
        ActionButton {
            is_enabled: play.is_some(),
            ..ActionButton::new(
                Icon::StepForward,
                "Step one frame",
                Some(Command::Step),
                Action::Step,
            )
        },
        ActionButton {
            color: if play.is_some() || is_starting { theme::ERROR } else { theme::TEXT },
            is_enabled: play.is_some() || is_starting,
            ..ActionButton::new(Icon::Square, "Stop", Some(Command::PlayOrStop), Action::Stop)
        },
    ];

    let (side, gap) = (ui.frame_height(), 6.0);
    let width = controls.len() as f32 * (side + gap) - gap;
    let left = ((ui.window_size()[0] - width) / 2.0).max(ui.cursor_pos()[0] + gap).round();
    let corner = vec2(left, ((bar_height - side) / 2.0).round());
    let margin = vec2(gap, 1.0);
    let background = Rect { min: corner - margin, max: corner + vec2(width, side) + margin };
    ui.paint_box(
        background,
        if play.is_some() { theme::faded(theme::PLAYING, 0.14) } else { theme::PANEL },
    );
    for (index, control) in controls.into_iter().enumerate() {
        ui.set_cursor_screen_pos((corner + vec2(index as f32 * (side + gap), 0.0)).to_array());
        control.show(ui, actions);
    }
}

pub(super) fn menu(
    ui: &Gui,
    document: &Document,
    rewind_budget: RewindBudget,
    actions: &mut Actions,
) {
    let play = document.play();
    let is_busy = play.is_some() || document.is_about_to_play();
    let is_moving = play.is_none_or(|play| play.is_running() || play.is_replaying());
    let can_rewind = play.is_some_and(Play::can_rewind);
    let mut row = |label: &str, command: Option<Command>, action: Action, enabled: bool| {
        if ui.command(label, &command.map(Command::shortcut).unwrap_or_default(), false, enabled) {
            actions.push(action);
        }
    };
    let first = if is_busy { "Stop" } else { "Play" };
    row(first, Some(Command::PlayOrStop), Command::PlayOrStop.action(Some(document)), true);
    row("Simulate", Some(Command::SimulateOrStop), Action::Simulate, !is_busy);
    ui.separator();
    row(
        if is_moving { "Pause" } else { "Resume" },
        Some(Command::Pause),
        Action::Pause,
        play.is_some(),
    );
    row("Step one frame", Some(Command::Step), Action::Step, play.is_some());
    row("Step back", Some(Command::StepBack), Action::StepBack, can_rewind);
    row("Replay", None, Action::Replay, can_rewind);
    ui.separator();
    let keep =
        if play.is_some() { "Stop and keep changes…" } else { "Keep changes from play…" };
    let can_keep = play.is_some() || !document.play_changes().0.is_empty();
    row(keep, Some(Command::KeepChanges), Action::KeepChanges, can_keep);
    row("Save recorded input…", None, Action::SaveInput, document.has_recorded_input());
    ui.menu("Memory for rewind", || {
        for budget in RewindBudget::CHOICES {
            if ui.command(&budget.to_string(), "", budget == rewind_budget, true) {
                actions.request(Request::SetRewindBudget(budget));
            }
        }
    });
    ui.mark("menu/Memory for rewind");
}
