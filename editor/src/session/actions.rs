//! What the user asks of the editor as a whole, and the questions that keep work from being lost.

use std::path::{Path, PathBuf};

use filbert::ecs::prelude::*;

use super::{Budget, Document, Mode, Orphan, Play, Selection, Session};
use crate::Sample;
use crate::dialogs::{Dialog, Dialogs, ExportDialog, PathDialog, ProjectDialog};
use crate::edit::Changes;

/// A request to the editor. Those that would lose work ask first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// Starts an empty scene in the same project.
    NewScene,
    /// Asks for a folder and a template, and opens a new project there.
    NewProject,
    /// Asks which project or scene to open.
    ChooseFile,
    /// Opens a project or a scene.
    Open(PathBuf),
    /// Opens the user's copy of a sample.
    OpenSample(Sample),
    /// Opens a script or a shader in the user's IDE, having written the C# project that it needs.
    OpenSource {
        /// Absolute, or from the project's root.
        file: PathBuf,
        /// The line to go to, from 1.
        line: Option<u32>,
    },
    /// Saves, asking where if the scene has no file of its own.
    Save,
    /// Asks where, and saves.
    SaveAs,
    /// Asks where, and exports the project as a game.
    Export,
    /// Takes back the last step.
    Undo,
    /// Makes the last undone step again.
    Redo,
    /// Plays a copy of the scene.
    Play,
    /// Plays a copy of the scene in which only physics runs.
    Simulate,
    /// Drops the playing copy. Edits that were made to it are then offered for keeping.
    Stop,
    /// Stops, and asks which edits made in play, and which values of the selection, to keep.
    KeepChanges,
    /// Pauses the game, or lets it go on. After a rewind it goes on from there, with live input.
    Pause,
    /// Pauses the game and runs one frame of it.
    Step,
    /// Pauses the game one frame earlier.
    StepBack,
    /// Pauses the game as it was after this many frames, or as near to that as the timeline goes.
    Rewind(u64),
    /// Plays the rest of the timeline with its recorded input, and pauses at the end.
    Replay,
    /// Asks where, and saves the input of the present or the last play for `filbert run --input`.
    SaveInput,
    /// Closes the editor.
    Quit,
}

/// A way of leaving the open scene, which may have to wait for a save.
#[derive(Clone, Debug)]
pub(crate) enum Departure {
    NewScene,
    Open(PathBuf),
    OpenSample(Sample),
    Quit,
}

/// An action, or the answer to a question that one raised.
pub(crate) enum Request {
    Action(Action),
    Keep(Changes),
    DismissChanges,
    Reload(PathBuf),
    IgnoreChangeOnDisk,
    WriteInput(PathBuf),
    RewindBudget(Budget),
    Recover(Orphan),
    DiscardDraft(Orphan),
    Save { path: Option<PathBuf>, then: Option<Departure> },
    Depart(Departure),
}

/// The actions of this frame, which are performed after its edits.
#[derive(Default)]
pub struct Actions(Vec<Request>);

impl Actions {
    /// Queues an action.
    pub fn push(&mut self, action: Action) {
        self.0.push(Request::Action(action));
    }

    pub(crate) fn request(&mut self, request: Request) {
        self.0.push(request);
    }

    /// Saves, to `path` without any question if it is given, and leaves only if that worked.
    pub(crate) fn save(&mut self, path: Option<PathBuf>, then: Option<Departure>) {
        self.0.push(Request::Save { path, then });
    }

    /// Leaves, whether or not the scene is saved.
    pub(crate) fn depart(&mut self, departure: Departure) {
        self.0.push(Request::Depart(departure));
    }
}

pub(crate) fn perform_actions(
    mut actions: ResMut<Actions>,
    mut session: NonSendMut<Session>,
    mut dialogs: ResMut<Dialogs>,
    mut selection: ResMut<Selection>,
) {
    let opened = session.opened();
    let mut performer =
        Performer { session: &mut session, dialogs: &mut dialogs, selection: &selection };
    actions.0.drain(..).for_each(|request| performer.grant(request));
    if session.opened() != opened {
        selection.set(None);
    }
}

struct Performer<'a> {
    session: &'a mut Session,
    dialogs: &'a mut Dialogs,
    selection: &'a Selection,
}

impl Performer<'_> {
    fn grant(&mut self, request: Request) {
        match (request, self.session.document.as_mut()) {
            (Request::Action(action), _) => self.perform(action),
            (Request::Save { path, then }, _) => self.save(path, then),
            (Request::Depart(departure), _) => self.depart(departure),
            (Request::RewindBudget(budget), _) => self.session.rewind_budget = budget,
            (Request::Recover(orphan), _) => {
                let result = self.session.recover(&orphan);
                self.report("The work cannot be recovered", result);
            }
            (Request::DiscardDraft(orphan), _) => self.session.autosave.discard(&orphan),
            (_, None) => {}
            (Request::Keep(changes), Some(document)) => document.keep(changes),
            (Request::DismissChanges, Some(document)) => document.changes = Changes::default(),
            (Request::Reload(path), Some(document)) => match document.is_saved() {
                true => self.depart(Departure::Open(path)),
                false => self.dialogs.show(Dialog::ChangedOnDisk { path, then: None }),
            },
            (Request::IgnoreChangeOnDisk, Some(document)) => document.ignore_change_on_disk(),
            (Request::WriteInput(path), Some(document)) => {
                let result = document.save_input(&path);
                self.report("The input was not saved", result);
            }
        }
    }

    fn report(&mut self, title: &'static str, result: Result<(), filbert::Error>) {
        if let Err(error) = result {
            self.dialogs.show(Dialog::failure(title, &error));
        }
    }

    fn perform(&mut self, action: Action) {
        let Session { document, background, player, ide, .. } = self.session;
        match (action, document.as_mut()) {
            (Action::NewScene, _) => self.ask_to_depart(Departure::NewScene),
            (Action::NewProject, _) => self.dialogs.show(Dialog::Project(ProjectDialog::new())),
            (Action::Open(path), _) => self.ask_to_depart(Departure::Open(path)),
            (Action::OpenSample(sample), _) => self.ask_to_depart(Departure::OpenSample(sample)),
            (Action::Quit, _) => self.ask_to_depart(Departure::Quit),
            (Action::ChooseFile, document) => {
                let folder = document.and_then(|document| document.path()?.parent());
                self.dialogs.show(Dialog::Path(PathDialog::open(folder)));
            }
            (_, None) => {}
            (Action::OpenSource { file, line }, Some(document)) => {
                ide.open(&document.engine, &file, line);
            }
            (Action::Save, _) => self.save(None, None),
            (Action::SaveAs, Some(document)) => self.dialogs.show(ask_where(document, None)),
            (Action::Export, Some(document)) => {
                let dialog = ExportDialog::new(document, player.clone());
                self.dialogs.show(Dialog::Export(dialog));
            }
            (action @ (Action::Undo | Action::Redo), Some(document)) => {
                let stage = document.stage_mut();
                let (history, world) = (&mut stage.history, &mut stage.app.world);
                let is_undo = matches!(action, Action::Undo);
                if let Err(error) = if is_undo { history.undo(world) } else { history.redo(world) }
                {
                    log::error!("{error}");
                }
            }
            (Action::Play, Some(document)) => {
                if !document.is_playing() {
                    document.compile_scripts(background).then_play = true;
                }
            }
            (Action::Simulate, Some(document)) => {
                if !document.is_playing() && !document.is_about_to_play() {
                    let result = document.start_playing(Mode::Simulate);
                    self.report("The scene cannot be simulated", result);
                }
            }
            (Action::Stop, Some(document)) => document.stop_playing(&Selection::default()),
            (Action::KeepChanges, Some(document)) => {
                document.stop_playing(self.selection);
                self.dialogs.show(Dialog::Keep(document.changes.clone()));
            }
            (Action::Pause, Some(document)) => document.control(Play::pause_or_resume),
            (Action::Step, Some(document)) => document.control(Play::step),
            (Action::StepBack, Some(document)) => document.control(Play::step_back),
            (Action::Rewind(frame), Some(document)) => document.control(|it| it.go_to(frame)),
            (Action::Replay, Some(document)) => document.control(Play::replay),
            (Action::SaveInput, Some(document)) => {
                if document.has_input() {
                    let dialog =
                        PathDialog::save_input(document.project().root(), &document.name());
                    self.dialogs.show(Dialog::Path(dialog));
                }
            }
        }
    }

    fn ask_to_depart(&mut self, departure: Departure) {
        match self.session.document().filter(|document| !document.is_saved()) {
            Some(document) => {
                self.dialogs.show(Dialog::Unsaved { name: document.name(), departure })
            }
            None => self.depart(departure),
        }
    }

    fn depart(&mut self, departure: Departure) {
        let session = &mut *self.session;
        let result = match departure {
            Departure::NewScene => {
                let engine = session.document().map_or(&session.engine, |open| &open.engine);
                session.show(Document::empty(engine.clone()));
                Ok(())
            }
            Departure::Open(path) => session.open(&path),
            Departure::OpenSample(sample) => {
                sample.unpack_for_editing().and_then(|folder| session.open(&folder))
            }
            Departure::Quit => {
                session.autosave.withdraw();
                session.has_quit = true;
                Ok(())
            }
        };
        self.report("That cannot be opened", result);
    }

    fn save(&mut self, chosen: Option<PathBuf>, then: Option<Departure>) {
        let Some(document) = self.session.document_mut() else { return };
        let own = document.path().filter(|_| !document.is_read_only()).map(Path::to_owned);
        let path = match (chosen, own) {
            (Some(path), _) => path,
            (None, None) => return self.dialogs.show(ask_where(document, then)),
            (None, Some(path)) if document.has_changed_on_disk() => {
                return self.dialogs.show(Dialog::ChangedOnDisk { path, then });
            }
            (None, Some(path)) => path,
        };
        if let Err(error) = document.save(&path) {
            return self.dialogs.show(Dialog::failure("The scene was not saved", &error));
        }
        log::info!("Saved {}", path.display());
        if let Some(departure) = then {
            self.depart(departure);
        }
    }
}

fn ask_where(document: &Document, then: Option<Departure>) -> Dialog {
    let project = document.project();
    let folder = match document.path() {
        Some(path) if !document.is_read_only() => path.parent(),
        _ => (!project.is_read_only()).then(|| project.asset_folder()),
    };
    Dialog::Path(PathDialog::save(folder, &document.name(), document.is_read_only(), then))
}
