//! Which panels there are, which of them are open, and the file that remembers where.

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
    /// Panels to bring to the front, each after some frames: a window must exist first.
    raising: Vec<(Panel, u8)>,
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
        self.raising.push((panel, 1));
    }

    pub(crate) fn is_changing(&self) -> bool {
        !self.raising.is_empty()
    }

    pub(crate) fn add(&mut self, panel: Panel) {
        self.panels.push((panel, panel.starts_open));
        self.is_built = false;
    }

    fn set_open(&mut self, panel: Panel, is_open: bool) {
        self.panels.iter_mut().filter(|(it, _)| *it == panel).for_each(|it| it.1 = is_open);
        self.has_changed = true;
    }

    /// The rows of the View menu.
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

    /// Reads the file if it is sound and knows every panel, and returns imgui's part of it.
    pub(crate) fn keep_in(&mut self, file: PathBuf) -> Option<String> {
        let text = read_text(self.file.insert(file)).ok()?.replace('\r', "");
        let (header, body) = text.split_once('\n')?;
        // imgui aborts on a docking tree that makes no sense, so it gets only what it wrote.
        if header != header_of(body) {
            log::warn!("the saved layout is damaged or of another version, so it starts afresh");
            return None;
        }
        let (panels, arrangement) = body.split_once("\n\n")?;
        let saved = |&(panel, _): &(Panel, bool)| {
            let is_saved = |&is_open: &bool| panels.lines().any(|it| it == line(panel, is_open));
            Some((panel, [true, false].into_iter().find(is_saved)?))
        };
        self.panels = self.panels.iter().map(saved).collect::<Option<_>>()?;
        self.is_built = true;
        Some(arrangement.to_owned())
    }
}

fn line(panel: Panel, is_open: bool) -> String {
    format!("{} {}", if is_open { "open" } else { "closed" }, panel.title)
}

/// It ends in the FNV-1a hash of the rest of the file.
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
    let Layout { top, panels, is_built, raising, .. } = &mut *layout;
    let places = (!std::mem::replace(is_built, true)).then(|| {
        // The last tab to appear would be in front; the first of each place should be.
        let open = panels.iter().filter(|(_, is_open)| *is_open).map(|&(panel, _)| panel);
        let covered = open.clone().filter_map(|panel| {
            open.clone().find(|first| first.place == panel.place).filter(|&first| first != panel)
        });
        raising.extend(covered.zip(1..));
        Vec::from_iter(panels.iter().map(|(panel, _)| (panel.title, panel.place)))
    });
    dock::dock_space(&ui, *top, places.as_deref());
    raising.extract_if(.., |(_, frames)| *frames == 0).for_each(|it| dock::focus(&ui, it.0.title));
    raising.iter_mut().for_each(|(_, frames)| *frames -= 1);
}

pub(crate) fn save_layout(mut gui: NonSendMut<Gui>, mut layout: ResMut<Layout>) {
    if !layout.is_built || layout.file.is_none() {
        return;
    }
    let has_changed = std::mem::take(&mut layout.has_changed);
    let arrangement = gui.take_arrangement().or_else(|| has_changed.then(|| gui.arrangement()));
    let (Some(arrangement), Some(file)) = (arrangement, &layout.file) else { return };
    let lines = layout.panels.iter().map(|&(panel, is_open)| line(panel, is_open) + "\n");
    let body = format!("{}\n{arrangement}", lines.collect::<String>());
    if let Err(error) = write_atomically(file, format!("{}\n{body}", header_of(&body)).as_bytes()) {
        log::warn!("the layout will not be remembered: {error}");
        layout.file = None;
    }
}
