//! The editor's world and schedule.

use std::path::{Path, PathBuf};

use filbert::ecs::prelude::*;
use filbert::jobs::Background;
use filbert::render::{Gpu, RenderTarget};
use filbert::{Engine, Error, wgpu};

use crate::autosave::Autosave;
use crate::dialogs::{self, Dialogs};
use crate::export::CustomPlayer;
use crate::gui::input::{self, EventQueue};
use crate::gui::painter::{self, Display, Painter};
use crate::panels::{self, Layout, Panel, Thumbnails, Tool};
use crate::play::RewindBudget;
use crate::recent::RecentProjects;
use crate::selection_commands::{SelectionCommands, perform_selection_commands};
use crate::systems::{self, HasQuit, Opener};
use crate::{Actions, Document, Edits, Event, Gui, Ide, Selection, Session};

/// The editor itself. [`run_in_window`](crate::run_in_window) or [`Offscreen`](crate::Offscreen)
/// hosts it.
///
/// imgui has one context for the whole process, so only one editor exists at a time. Creating a
/// second one blocks until the first is dropped, or panics if they are on the same thread.
#[non_exhaustive]
pub struct Editor {
    /// The editor's state. The scene is not in here, but in its [`Session`].
    pub world: World,
    /// The editor's systems. Those that build the interface go in `Stage::Update`.
    pub schedule: Schedule,
}

impl Editor {
    /// An editor on its start page, which will draw on targets of the given display format.
    pub(crate) fn new(engine: Engine, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        let mut gui = Gui::new();
        world.insert_non_send(Painter::new(&mut gui, gpu, format));
        world.insert_non_send(gui);
        let background = Background::new(2);
        world.insert_non_send(Session::new(engine.with_gpu(gpu.clone()), background.clone()));
        world.insert_transient(Autosave::new(background.clone()));
        world.insert_transient(background);
        world.insert_transient(RecentProjects::default());
        world.insert_transient(RewindBudget::default());
        world.insert_transient(CustomPlayer::default());
        world.insert_transient(Ide::default());
        world.insert_transient(HasQuit::default());
        world.insert_transient(Display::default());
        world.insert_transient(EventQueue::default());
        world.insert_transient(Selection::default());
        world.insert_transient(Edits::default());
        world.insert_transient(SelectionCommands::default());
        world.insert_transient(Actions::default());
        world.insert_transient(Dialogs::default());

        schedule.add(Stage::PreUpdate, input::deliver_events.named("deliver events"));
        schedule.add(Stage::PreUpdate, panels::save_layout.named("save layout"));
        schedule.add(Stage::PreUpdate, painter::begin_frame.named("begin interface"));
        schedule.add(Stage::PreUpdate, systems::refresh_files.named("refresh files"));
        schedule.add(Stage::Update, systems::read_shortcuts.named("read shortcuts"));
        panels::install(&mut world, &mut schedule);
        schedule.add(Stage::Update, dialogs::dialog.named("dialog"));
        schedule.add(Stage::PostUpdate, perform_selection_commands.named("entity commands"));
        schedule.add(Stage::PostUpdate, systems::apply_edits.named("apply edits"));
        schedule.add(Stage::PostUpdate, systems::perform_actions.named("perform actions"));
        schedule.add(Stage::PreUpdate, systems::read_script_values.named("read live scripts"));
        schedule.add(Stage::PostUpdate, panels::follow_files.named("follow files"));
        schedule.add(Stage::PostUpdate, systems::collect_scripts.named("collect scripts"));
        schedule.add(Stage::PostUpdate, systems::autosave.named("autosave"));
        let paint = painter::paint_frame.named("paint interface").label(painter::PaintInterface);
        schedule.add(Stage::Render, paint);
        Self { world, schedule }
    }

    /// Adds a panel to the layout and to the View menu. `system` runs while the panel is open and
    /// there is a document, and fills [`Gui::panel`].
    pub fn add_panel<M>(&mut self, panel: Panel, system: impl IntoSystem<M>) -> &mut Self {
        panels::add_panel(&mut self.world, &mut self.schedule, panel, system);
        self
    }

    /// Adds a tool to the viewport's toolbar. `system` runs while it is the active tool, and works
    /// through [`SceneView::canvas`](crate::SceneView::canvas).
    pub fn add_tool<M>(&mut self, tool: Tool, system: impl IntoSystem<M>) -> &mut Self {
        panels::add_tool(&mut self.world, &mut self.schedule, tool, system);
        self
    }

    /// Restores the panels' layout from a file, and saves it there whenever it changes. Call it
    /// after adding panels.
    ///
    /// [`run_in_window`](crate::run_in_window) calls it with a file in the user's settings folder.
    /// An [`Offscreen`](crate::Offscreen) editor saves no layout unless you call it.
    pub fn keep_layout_in(&mut self, file: PathBuf) {
        if let Some(ini) = self.resource_mut::<Layout>().set_file(file) {
            self.gui_mut().load_ini(&ini);
        }
    }

    /// Keeps autosaves and the list of recent projects in this folder, and offers to recover any
    /// work that a crashed editor has left there.
    ///
    /// [`run_in_window`](crate::run_in_window) calls it with the user's settings folder. An
    /// [`Offscreen`](crate::Offscreen) editor autosaves nothing unless you call it.
    pub fn remember_work_in(&mut self, folder: &Path) {
        self.with_opener(|Opener { session, autosave, recent }| {
            autosave.enable(folder.join("autosave"));
            recent.set_file(folder.join("recent.txt"));
            if let Some(document) = session.document() {
                recent.add(document.project());
            }
        });
    }

    /// Opens a project or a scene at once. Unsaved changes to the open scene are lost; to ask the
    /// user first, queue [`Action::Open`](crate::Action::Open) instead.
    pub fn open(&mut self, path: &Path) -> Result<(), Error> {
        self.with_opener(|mut opener| opener.open(path))
    }

    /// The open document; `None` on the start page.
    pub fn document(&self) -> Option<&Document> {
        self.world.non_send::<Session>().expect(INSTALLED).document()
    }

    /// The window's title, such as `main.scene* - My game - Filbert`, where `*` means unsaved.
    pub fn title(&self) -> String {
        let Some(document) = self.document() else { return "Filbert".into() };
        let mark = if document.is_saved() { "" } else { "*" };
        let project = &document.assets().project_settings().name;
        format!("{}{mark} - {project} - Filbert", document.name()).replace(char::is_control, " ")
    }

    /// Sets the clipboard for text fields and copied entities. An editor in a window starts with
    /// the desktop's clipboard, and an [`Offscreen`](crate::Offscreen) one with a private one.
    pub fn set_clipboard(&mut self, clipboard: impl imgui::ClipboardBackend) {
        self.gui_mut().set_clipboard(clipboard);
    }

    /// Makes File > Export ship this program, whose `main` is [`filbert::run::main`], in place of
    /// the `filbert-player` beside the editor. A project with a crate always ships that crate.
    pub fn set_player(&mut self, program: PathBuf) {
        self.resource_mut::<CustomPlayer>().0 = Some(program);
    }

    /// Sets the program in which scripts and shaders open. An editor in a window starts with
    /// [`Ide::find`], and an [`Offscreen`](crate::Offscreen) one with none.
    pub fn set_ide(&mut self, ide: Ide) {
        *self.resource_mut() = ide;
    }

    /// Queues an event for the coming frames.
    pub fn send(&mut self, event: Event) {
        self.resource_mut::<EventQueue>().push(event);
    }

    /// Runs a frame that lasts `seconds`, and draws it at `scale` pixels per point.
    pub(crate) fn frame(
        &mut self,
        target: &RenderTarget,
        scale: f32,
        seconds: f64,
    ) -> Result<(), Error> {
        self.run(Display {
            target: Some(target.clone()),
            size: target.size(),
            scale,
            delta: seconds,
            is_shutting_down: false,
        })
    }

    /// Saves what can be saved when the editor is closed from outside, as by a signal. It
    /// autosaves, then handles the queued events and commits any value that is being dragged or
    /// typed, and autosaves again.
    pub(crate) fn shut_down(&mut self) {
        self.flush_autosave();
        let &mut Display { size, scale, delta, .. } = self.resource_mut();
        let mut last_frames = if size == (0, 0) { 0 } else { 2 };
        while last_frames > 0 && !self.has_quit() {
            let is_shutting_down = self.resource_mut::<EventQueue>().is_empty();
            last_frames -= u32::from(is_shutting_down);
            match self.run(Display { target: None, size, scale, delta, is_shutting_down }) {
                // Carry on after a GPU error, because applying edits doesn't need the GPU.
                Ok(()) | Err(Error::Render(_)) => {}
                Err(_) => break,
            }
        }
        self.flush_autosave();
    }

    pub(crate) fn run(&mut self, display: Display) -> Result<(), Error> {
        *self.resource_mut() = display;
        let gpu = self.world.non_send::<Painter>().expect(INSTALLED).gpu().clone();
        let result = gpu.guard(|| self.schedule.run(&mut self.world));
        // A window's texture must not outlive its frame.
        self.resource_mut::<Display>().target = None;
        Ok(result??)
    }

    /// Compiles the project's scripts in the background if they have changed, and reloads them in a
    /// later frame. An editor in a window watches the files and calls this itself. Call it after
    /// writing a script for an [`Offscreen`](crate::Offscreen) one.
    pub fn refresh_scripts(&mut self) {
        let session = self.world.non_send_mut::<Session>().expect(INSTALLED);
        session.document_mut().into_iter().for_each(Document::recompile_scripts);
    }

    /// Whether the user has quit, and has answered any question about unsaved changes. A host
    /// should then stop running frames.
    pub fn has_quit(&self) -> bool {
        self.resource::<HasQuit>().0
    }

    /// Autosaves any unsaved changes, and waits until they are on disk.
    pub(crate) fn flush_autosave(&mut self) {
        self.with_opener(|Opener { session, autosave, .. }| {
            session.document().into_iter().for_each(|document| autosave.flush(document));
        });
    }

    /// Logs whether unsaved changes can be recovered, unless the user chose to quit without them.
    pub(crate) fn report_unsaved_work(&self) {
        if let Some(document) = self.document().filter(|_| !self.has_quit()) {
            self.resource::<Autosave>().report_unsaved_work(document);
        }
    }

    /// Whether more frames must run to bring the autosave up to date.
    pub(crate) fn is_autosave_pending(&self) -> bool {
        self.resource::<Autosave>().is_pending()
    }

    /// Whether the next frame would differ from the last even with no new event.
    pub(crate) fn is_changing(&self) -> bool {
        self.document().is_some_and(|open| open.is_playing() && !open.is_paused())
            || self.world.resource::<EventQueue>().is_some_and(|queue| !queue.is_empty())
            || self.world.resource().is_some_and(panels::UiTextures::is_animating)
            || self.is_settling()
    }

    /// Whether glyphs or tabs are waiting for another frame before they appear.
    pub(crate) fn is_settling(&self) -> bool {
        self.gui().has_pending_glyphs() || self.world.resource().is_some_and(Layout::is_changing)
    }

    /// Whether scripts, thumbnails, an export or imports are being worked on in the background.
    pub(crate) fn is_waiting(&self) -> bool {
        self.document().is_some_and(Document::is_compiling)
            || self.world.resource::<Thumbnails>().is_some_and(Thumbnails::is_loading)
            || self.world.resource().is_some_and(Dialogs::is_working)
            || self.world.resource::<panels::Imports>().is_some_and(panels::Imports::is_busy)
    }

    pub(crate) fn gui(&self) -> &Gui {
        self.world.non_send().expect(INSTALLED)
    }

    pub(crate) fn gui_mut(&mut self) -> &mut Gui {
        self.world.non_send_mut().expect(INSTALLED)
    }

    fn with_opener<T>(&mut self, work: impl FnOnce(Opener<'_>) -> T) -> T {
        Opener::with(&mut self.world, work).expect(INSTALLED)
    }

    fn resource<R: Send + Sync + 'static>(&self) -> &R {
        self.world.resource().expect(INSTALLED)
    }

    fn resource_mut<R: Send + Sync + 'static>(&mut self) -> &mut R {
        self.world.resource_mut().expect(INSTALLED)
    }
}

const INSTALLED: &str = "the editor's own resources are never removed";
