//! The editor's world and schedule.

use std::path::{Path, PathBuf};

use filbert::ecs::prelude::*;
use filbert::render::{Gpu, RenderTarget};
use filbert::{Engine, Error, wgpu};

use crate::dialogs::{self, Dialogs};
use crate::edit::EntityCommands;
use crate::gui::input::{self, EventQueue};
use crate::gui::painter::{self, Display, Painter};
use crate::panels::{self, Layout, Panel, SceneView, Thumbnails, Tool};
use crate::{Actions, Document, Edits, Event, Gui, Selection, Session, edit, session};

/// The editor, as [`run_in_window`](crate::run_in_window) and [`Offscreen`](crate::Offscreen) host it.
///
/// A thread can have one at a time, and those of other threads wait their turn, because imgui has
/// one context a process.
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
        world.insert_non_send(Session::new(engine.with_gpu(gpu.clone())));
        world.insert_transient(Display::default());
        world.insert_transient(EventQueue::default());
        world.insert_transient(Selection::default());
        world.insert_transient(Edits::default());
        world.insert_transient(EntityCommands::default());
        world.insert_transient(Actions::default());
        world.insert_transient(Dialogs::default());

        schedule.add(Stage::PreUpdate, input::deliver_events.named("deliver events"));
        schedule.add(Stage::PreUpdate, panels::save_layout.named("save layout"));
        schedule.add(Stage::PreUpdate, painter::begin_frame.named("begin interface"));
        schedule.add(Stage::PreUpdate, session::refresh_files.named("refresh files"));
        schedule.add(Stage::Update, session::read_shortcuts.named("read shortcuts"));
        let mut editor = Self { world, schedule };
        panels::install(&mut editor);
        let schedule = &mut editor.schedule;
        schedule.add(Stage::Update, dialogs::dialog.named("dialog"));
        schedule.add(Stage::PostUpdate, edit::perform_entity_commands.named("entity commands"));
        schedule.add(Stage::PostUpdate, edit::apply_edits.named("apply edits"));
        schedule.add(Stage::PostUpdate, session::perform_actions.named("perform actions"));
        schedule.add(Stage::PreUpdate, session::read_live_scripts.named("read live scripts"));
        schedule.add(Stage::PostUpdate, panels::follow_files.named("follow files"));
        schedule.add(Stage::PostUpdate, session::collect_scripts.named("collect scripts"));
        schedule.add(Stage::PostUpdate, session::autosave.named("autosave"));
        let paint = painter::paint_frame.named("paint interface").label(painter::PaintInterface);
        schedule.add(Stage::Render, paint);
        editor
    }

    /// Adds a panel to the layout and to the View menu. `system` runs while the panel is open and
    /// there is a document, and fills [`Gui::panel`].
    pub fn add_panel<M>(&mut self, panel: Panel, system: impl IntoSystem<M>) -> &mut Self {
        self.resource_mut::<Layout>().add(panel);
        let is_due = move |layout: Res<Layout>, session: NonSend<Session>| {
            layout.is_open(panel) && session.document().is_some()
        };
        self.schedule.add(Stage::Update, system.named(panel.title().to_lowercase()).run_if(is_due));
        self
    }

    /// Adds a tool to the viewport's toolbar. `system` runs while it is the chosen one, and works
    /// through [`SceneView::canvas`].
    pub fn add_tool<M>(&mut self, tool: Tool, system: impl IntoSystem<M>) -> &mut Self {
        self.resource_mut::<SceneView>().add_tool(tool);
        let is_due = move |view: Res<SceneView>| view.tool() == tool;
        let name = format!("{} tool", tool.name().to_lowercase());
        self.schedule.add(Stage::Update, system.named(name).run_if(is_due));
        self
    }

    /// Restores the panels' layout from a file, and saves it there whenever it changes. Call it
    /// after adding panels. [`run_in_window`](crate::run_in_window) does so for you.
    #[doc(hidden)]
    pub fn keep_layout_in(&mut self, file: PathBuf) {
        if let Some(arrangement) = self.resource_mut::<Layout>().keep_in(file) {
            self.gui_mut().arrange(&arrangement);
        }
    }

    /// Keeps autosaves and the list of recent projects in this folder, and offers the work that a
    /// killed editor has left there. [`run_in_window`](crate::run_in_window) does so for you.
    #[doc(hidden)]
    pub fn remember_work_in(&mut self, folder: &Path) {
        self.session_mut().remember_work_in(folder);
    }

    /// Opens a project or a scene at once, dropping whatever is open.
    pub fn open(&mut self, path: &Path) -> Result<(), Error> {
        self.session_mut().open(path)
    }

    /// The open document; `None` on the start page.
    pub fn document(&self) -> Option<&Document> {
        self.session().document()
    }

    /// What a window should be called: the scene, with `*` if it is unsaved, and its project.
    #[doc(hidden)]
    pub fn title(&self) -> String {
        self.session().title()
    }

    /// Connects a clipboard, in place of one that only this editor sees.
    #[doc(hidden)]
    pub fn set_clipboard(&mut self, clipboard: impl imgui::ClipboardBackend) {
        self.gui_mut().set_clipboard(clipboard);
    }

    /// Has File > Export ship this program, whose `main` is [`filbert::run::main`], in place of the
    /// `filbert-player` beside the editor. A project with a crate always ships that crate.
    pub fn set_player(&mut self, program: PathBuf) {
        self.world.non_send_mut::<Session>().expect(INSTALLED).player = Some(program);
    }

    /// Chooses the program in which scripts open. In a window, it starts as [`crate::Ide::find`].
    #[doc(hidden)]
    pub fn set_ide(&mut self, ide: crate::Ide) {
        self.world.non_send_mut::<Session>().expect(INSTALLED).ide = ide;
    }

    /// Queues an event for the coming frames.
    pub fn send(&mut self, event: Event) {
        self.resource_mut::<EventQueue>().push(event);
    }

    /// Runs a frame that lasts `seconds`, and draws it with `scale` pixels to a point.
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
            is_ending: false,
        })
    }

    /// For an editor that is ending without the user's say. It autosaves, then takes in the events
    /// that still wait and the value that is being dragged or typed, and autosaves those too.
    pub(crate) fn wind_down(&mut self) {
        self.session_mut().autosave_at_once();
        let &mut Display { size, scale, delta, .. } = self.resource_mut();
        let mut last_frames = if size == (0, 0) { 0 } else { 2 };
        while last_frames > 0 && !self.has_quit() {
            let is_ending = self.resource_mut::<EventQueue>().is_empty();
            last_frames -= u32::from(is_ending);
            match self.run(Display { target: None, size, scale, delta, is_ending }) {
                // Edits need no GPU.
                Ok(()) | Err(Error::Render(_)) => {}
                Err(_) => break,
            }
        }
        self.session_mut().autosave_at_once();
    }

    pub(crate) fn run(&mut self, display: Display) -> Result<(), Error> {
        *self.resource_mut() = display;
        let gpu = self.world.non_send::<Painter>().expect(INSTALLED).gpu().clone();
        let result = gpu.guard(|| self.schedule.run(&mut self.world));
        // A window's texture must not outlive its frame.
        self.resource_mut::<Display>().target = None;
        Ok(result??)
    }

    /// Compiles the project's scripts in the background if they have changed, and reloads them.
    #[doc(hidden)]
    pub fn refresh_scripts(&mut self) {
        self.session_mut().refresh_scripts();
    }

    /// Whether the user has quit, with nothing left to ask.
    #[doc(hidden)]
    pub fn has_quit(&self) -> bool {
        self.session().has_quit()
    }

    /// Whether the next frame would differ from the last even with no new event.
    pub(crate) fn is_changing(&self) -> bool {
        self.document().is_some_and(|open| open.is_playing() && !open.is_paused())
            || self.world.resource::<EventQueue>().is_some_and(|queue| !queue.is_empty())
            || self.world.resource().is_some_and(panels::Pictures::is_moving)
            || self.is_settling()
    }

    /// Whether glyphs or tabs are still to appear.
    pub(crate) fn is_settling(&self) -> bool {
        self.gui().awaits_glyphs() || self.world.resource().is_some_and(Layout::is_changing)
    }

    /// Whether scripts, thumbnails or imports are on their way.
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

    pub(crate) fn session_mut(&mut self) -> &mut Session {
        self.world.non_send_mut().expect(INSTALLED)
    }

    pub(crate) fn session(&self) -> &Session {
        self.world.non_send().expect(INSTALLED)
    }

    fn resource_mut<R: Send + Sync + 'static>(&mut self) -> &mut R {
        self.world.resource_mut().expect(INSTALLED)
    }
}

const INSTALLED: &str = "the editor's own resources are never removed";
