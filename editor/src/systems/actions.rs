//! Performs the queued actions, and asks first wherever one would lose work.

use std::path::{Path, PathBuf};

use filbert::ecs::prelude::*;

use super::Opener;
use crate::actions::{AfterClose, Request};
use crate::autosave::Autosave;
use crate::dialogs::{Dialog, Dialogs, ExportDialog, PathDialog, ProjectDialog};
use crate::export::CustomPlayer;
use crate::play::{Play, PlayMode, RewindBudget};
use crate::recent::RecentProjects;
use crate::{Action, Actions, Document, Ide, Selection, Session};

/// The resource that says whether the user has quit, with no question left to answer.
#[derive(Default)]
pub(crate) struct HasQuit(pub bool);

/// Everything that an action can read or change.
#[derive(SystemParam)]
pub(crate) struct Performer<'w> {
    session: NonSendMut<'w, Session>,
    autosave: ResMut<'w, Autosave>,
    recent: ResMut<'w, RecentProjects>,
    dialogs: ResMut<'w, Dialogs>,
    selection: ResMut<'w, Selection>,
    rewind_budget: ResMut<'w, RewindBudget>,
    has_quit: ResMut<'w, HasQuit>,
    ide: Res<'w, Ide>,
    player: Res<'w, CustomPlayer>,
}

pub(crate) fn perform_actions(mut actions: ResMut<Actions>, mut performer: Performer) {
    let before = performer.session.document().map(Document::id);
    actions.drain().for_each(|request| performer.handle(request));
    if performer.session.document().map(Document::id) != before {
        performer.selection.set(None);
    }
}

impl Performer<'_> {
    fn handle(&mut self, request: Request) {
        match (request, self.session.document_mut()) {
            (Request::Action(action), _) => self.perform(action),
            (Request::Save { path, then }, _) => self.save(path, then),
            (Request::Close(next), _) => self.close(next),
            (Request::SetRewindBudget(budget), _) => *self.rewind_budget = budget,
            (Request::Recover(recoverable), _) => {
                let result = self.opener().recover(&recoverable);
                self.report("The work cannot be recovered", result);
            }
            (Request::DiscardAutosave(recoverable), _) => self.autosave.discard(&recoverable),
            (_, None) => {}
            (Request::KeepPlayChanges(kept), Some(document)) => document.keep_play_changes(kept),
            (Request::DiscardPlayChanges, Some(document)) => document.discard_play_changes(),
            (Request::Reload(path), Some(document)) => match document.is_saved() {
                true => self.close(AfterClose::Open(path)),
                false => self.dialogs.show(Dialog::ChangedOnDisk { path, then: None }),
            },
            (Request::IgnoreChangeOnDisk, Some(document)) => {
                document.file_mut().ignore_change_on_disk();
            }
            (Request::WriteInput(path), Some(document)) => {
                let result = document.save_recorded_input(&path);
                self.report("The input was not saved", result);
            }
        }
    }

    fn perform(&mut self, action: Action) {
        match (action, self.session.document_mut()) {
            (Action::NewScene, _) => self.ask_to_close(AfterClose::NewScene),
            (Action::NewProject, _) => self.dialogs.show(Dialog::Project(ProjectDialog::new())),
            (Action::Open(path), _) => self.ask_to_close(AfterClose::Open(path)),
            (Action::OpenSample(sample), _) => self.ask_to_close(AfterClose::OpenSample(sample)),
            (Action::Quit, _) => self.ask_to_close(AfterClose::Quit),
            (Action::ChooseFile, document) => {
                let folder = document.and_then(|document| document.path()?.parent());
                self.dialogs.show(Dialog::Path(PathDialog::open(folder)));
            }
            (_, None) => {}
            (Action::OpenSource { file, line }, Some(document)) => {
                self.ide.open(document.engine(), &file, line);
            }
            (Action::Save, _) => self.save(None, None),
            (Action::SaveAs, Some(document)) => self.dialogs.show(save_dialog(document, None)),
            (Action::Export, Some(document)) => {
                let dialog = ExportDialog::new(document, self.player.0.clone());
                self.dialogs.show(Dialog::Export(dialog));
            }
            (action @ (Action::Undo | Action::Redo), Some(document)) => {
                let scene = document.shown_mut();
                let (history, world) = (&mut scene.history, &mut scene.app.world);
                let is_undo = matches!(action, Action::Undo);
                if let Err(error) = if is_undo { history.undo(world) } else { history.redo(world) }
                {
                    log::error!("{error}");
                }
            }
            (Action::Play, Some(document)) => {
                if !document.is_playing() {
                    document.compile_and_play();
                }
            }
            (Action::Simulate, Some(document)) => {
                if !document.is_playing() && !document.is_about_to_play() {
                    let result = document.start_playing(PlayMode::Simulate);
                    self.report("The scene cannot be simulated", result);
                }
            }
            (Action::Stop, Some(document)) => document.stop_playing(&Selection::default()),
            (Action::KeepChanges, Some(document)) => {
                document.stop_playing(&self.selection);
                self.dialogs.show(Dialog::PlayChanges(document.play_changes().clone()));
            }
            (Action::Pause, Some(document)) => if_playing(document, Play::pause_or_resume),
            (Action::Step, Some(document)) => if_playing(document, Play::step),
            (Action::StepBack, Some(document)) => if_playing(document, Play::step_back),
            (Action::Rewind(frame), Some(document)) => if_playing(document, |it| it.go_to(frame)),
            (Action::Replay, Some(document)) => if_playing(document, Play::replay),
            (Action::SaveInput, Some(document)) => {
                if document.has_recorded_input() {
                    let dialog =
                        PathDialog::save_input(document.project().root(), &document.name());
                    self.dialogs.show(Dialog::Path(dialog));
                }
            }
        }
    }

    fn opener(&mut self) -> Opener<'_> {
        let Self { session, autosave, recent, .. } = self;
        Opener { session, autosave, recent }
    }

    fn report(&mut self, title: &'static str, result: Result<(), filbert::Error>) {
        if let Err(error) = result {
            self.dialogs.show(Dialog::failure(title, &error));
        }
    }

    fn ask_to_close(&mut self, next: AfterClose) {
        match self.session.document().filter(|document| !document.is_saved()) {
            Some(document) => self.dialogs.show(Dialog::Unsaved { name: document.name(), next }),
            None => self.close(next),
        }
    }

    fn close(&mut self, next: AfterClose) {
        let result = match next {
            AfterClose::NewScene => return self.opener().new_scene(),
            AfterClose::Open(path) => self.opener().open(&path),
            AfterClose::OpenSample(sample) => {
                sample.unpack_for_editing().and_then(|folder| self.opener().open(&folder))
            }
            AfterClose::Quit => {
                self.has_quit.0 = true;
                return self.autosave.disable();
            }
        };
        self.report("That cannot be opened", result);
    }

    fn save(&mut self, chosen: Option<PathBuf>, then: Option<AfterClose>) {
        let Some(document) = self.session.document_mut() else { return };
        let own = document.path().filter(|_| !document.is_read_only()).map(Path::to_owned);
        let path = match (chosen, own) {
            (Some(path), _) => path,
            (None, None) => return self.dialogs.show(save_dialog(document, then)),
            (None, Some(path)) if document.file().has_changed_on_disk() => {
                return self.dialogs.show(Dialog::ChangedOnDisk { path, then });
            }
            (None, Some(path)) => path,
        };
        if let Err(error) = document.save(&path) {
            return self.dialogs.show(Dialog::failure("The scene was not saved", &error));
        }
        log::info!("Saved {}", path.display());
        if let Some(next) = then {
            self.close(next);
        }
    }
}

fn if_playing(document: &mut Document, control: impl FnOnce(&mut Play)) {
    document.play_mut().map(control);
}

fn save_dialog(document: &Document, then: Option<AfterClose>) -> Dialog {
    let project = document.project();
    let folder = match document.path() {
        Some(path) if !document.is_read_only() => path.parent(),
        _ => (!project.is_read_only()).then(|| project.asset_folder()),
    };
    Dialog::Path(PathDialog::save(folder, &document.name(), document.is_read_only(), then))
}
