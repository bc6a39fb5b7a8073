//! The list of panels, which of them are open, and the file that saves their layout.

use std::path::PathBuf;

use filbert::assets::{read_text, write_atomically};
use filbert::ecs::prelude::*;

use crate::gui::dock;
use crate::{Gui, Place, Session};

const HEADER: &str = "filbert layout 1";

/// A window that docks among the others. See [`Editor::add_panel`](crate::Editor::add_panel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panel {
    title: &'static str,
    place: Place,
    starts_open: bool,
}

impl Panel {
    /// A panel that starts open. Its title must be unique.
    pub const fn new(title: &'static str, place: Place) -> Self {
        Self { title, place, starts_open: true }
    }

    /// The same panel, but closed until the user or [`Layout::show`] opens it.
    #[must_use]
    pub const fn closed(self) -> Self {
        Self { starts_open: false, ..self }
    }

    /// The name of its window.
    pub const fn title(self) -> &'static str {
        self.title
    }
}

/// The resource that opens and closes panels.
#[derive(Default)]
pub struct Layout {
    /// The height of the menu bar.
    pub(super) top: f32,
    panels: Vec<(Panel, bool)>,
    is_built: bool,
    /// Panels to bring to the front, each after a number of frames, because its window must exist
    /// first.
    pending_focus: Vec<(Panel, u8)>,
    file: Option<PathBuf>,
    has_changed: bool,
}

impl Layout {
    /// Whether a panel is open, though it may be a tab behind another.
    pub fn is_open(&self, panel: Panel) -> bool {
        self.panels.contains(&(panel, true))
    }

    /// Opens a panel, and brings its tab to the front.
    pub fn show(&mut self, panel: Panel) {
        self.set_open(panel, true);
        self.pending_focus.push((panel, 1));
    }

    pub(crate) fn is_changing(&self) -> bool {
        !self.pending_focus.is_empty()
    }

    pub(crate) fn add(&mut self, panel: Panel) {
        self.panels.push((panel, panel.starts_open));
        self.is_built = false;
    }

    fn set_open(&mut self, panel: Panel, is_open: bool) {
        self.panels.iter_mut().filter(|(it, _)| *it == panel).for_each(|it| it.1 = is_open);
        self.has_changed = true;
    }

    /// Draws the View menu's items for the panels.
    pub(super) fn menu(&mut self, ui: &Gui) {
        for (panel, is_open) in self.panels.clone() {
            match (ui.command(panel.title, "", is_open, true), is_open) {
                (true, true) => self.set_open(panel, false),
                (true, false) => self.show(panel),
                (false, _) => {}
            }
        }
        ui.separator();
        if ui.command("Reset the layout", "", false, true) {
            self.panels.iter_mut().for_each(|(panel, is_open)| *is_open = panel.starts_open);
            (self.is_built, self.has_changed) = (false, true);
        }
    }

    /// Saves the layout in `file` from now on. If the file is valid and lists every panel, restores
    /// which are open and returns imgui's settings from it.
    pub(crate) fn set_file(&mut self, file: PathBuf) -> Option<String> {
        let text = read_text(self.file.insert(file)).ok()?.replace('\r', "");
        let (header, body) = text.split_once('\n')?;
        // imgui aborts on a malformed docking tree, so the checksum must show that imgui wrote this
        // text.
        if header != header_of(body) {
            log::warn!("the saved layout is damaged or of another version, so it starts afresh");
            return None;
        }
        let (panels, ini) = body.split_once("\n\n")?;
        let saved = |&(panel, _): &(Panel, bool)| {
            let is_saved = |&is_open: &bool| panels.lines().any(|it| it == line(panel, is_open));
            Some((panel, [true, false].into_iter().find(is_saved)?))
        };
        self.panels = self.panels.iter().map(saved).collect::<Option<_>>()?;
        self.is_built = true;
        Some(ini.to_owned())
    }
}

fn line(panel: Panel, is_open: bool) -> String {
    format!("{} {}", if is_open { "open" } else { "closed" }, panel.title)
}

/// The file's first line, which ends in the FNV-1a hash of the rest of the file.
fn header_of(body: &str) -> String {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{HEADER} {:08x}", body.bytes().fold(0x811c_9dc5, mix))
}

pub(super) fn dock_space(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    mut layout: ResMut<Layout>,
) {
    if session.document().is_none() {
        return;
    }
    let closed = ui.take_closed_panel();
    if let Some(&(panel, _)) = layout.panels.iter().find(|(it, _)| Some(it.title) == closed) {
        layout.set_open(panel, false);
    }
    let Layout { top, panels, is_built, pending_focus, .. } = &mut *layout;
    let places = (!std::mem::replace(is_built, true)).then(|| {
        // imgui puts the last tab to appear in front, but the first one in each place should be.
        let open = panels.iter().filter(|(_, is_open)| *is_open).map(|&(panel, _)| panel);
        let covered = open.clone().filter_map(|panel| {
            open.clone().find(|first| first.place == panel.place).filter(|&first| first != panel)
        });
        pending_focus.extend(covered.zip(1..));
        Vec::from_iter(panels.iter().map(|(panel, _)| (panel.title, panel.place)))
    });
    dock::dock_space(&ui, *top, places.as_deref());
    pending_focus
        .extract_if(.., |(_, frames)| *frames == 0)
        .for_each(|it| dock::focus(&ui, it.0.title));
    pending_focus.iter_mut().for_each(|(_, frames)| *frames -= 1);
}

pub(crate) fn save_layout(mut gui: NonSendMut<Gui>, mut layout: ResMut<Layout>) {
    if !layout.is_built || layout.file.is_none() {
        return;
    }
    let has_changed = std::mem::take(&mut layout.has_changed);
    let ini = gui.take_changed_ini().or_else(|| has_changed.then(|| gui.save_ini()));
    let (Some(ini), Some(file)) = (ini, &layout.file) else { return };
    let lines = layout.panels.iter().map(|&(panel, is_open)| line(panel, is_open) + "\n");
    let body = format!("{}\n{ini}", lines.collect::<String>());
    if let Err(error) = write_atomically(file, format!("{}\n{body}", header_of(&body)).as_bytes()) {
        log::warn!("the layout will not be remembered: {error}");
        layout.file = None;
    }
}
