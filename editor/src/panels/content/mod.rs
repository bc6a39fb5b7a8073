//! The content browser, for finding and arranging the project's files and dragging them into the
//! scene.

mod creating;
mod grid;
mod importing;
mod toolbar;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filbert::assets::{Project, ProjectKind};
use filbert::ecs::prelude::*;
use filbert::scene::Key;

pub(crate) use self::importing::Imports;
use super::Thumbnails;
use super::file_type::FileType;
use crate::edit::{ChangedFiles, FileEdit};
use crate::files::{Entry, file_time, follow_move, list_folder, list_tree};
use crate::gui::input::{Chord, EventQueue};
use crate::trash::{Trash, Trashed};
use crate::{
    Action, Actions, Document, Edit, Edits, Event, Gui, Layout, Panel, Place, Selection, Session,
};

pub(super) const PANEL: Panel = Panel::new("Content", Place::BottomLeft);

/// The resource that holds the content browser's folder, search and selected file.
#[derive(Default)]
pub(crate) struct Browser {
    root: PathBuf,
    folder: PathBuf,
    /// The folders that Back leads to.
    visited: Vec<PathBuf>,
    search: String,
    selected: Option<PathBuf>,
    /// Whether the selected file still has to be scrolled into view.
    needs_scroll: bool,
    renaming: Option<Renaming>,
    /// What the trash holds, while its menu is open.
    trashed: Vec<Trashed>,
    changes: u64,
}

struct Renaming {
    path: PathBuf,
    /// The name being typed, without a file's extension.
    text: String,
    has_focus: bool,
}

struct Item {
    path: PathBuf,
    name: String,
    kind: FileType,
}

/// The listed items, and the folder, time and search that they were read for.
#[derive(Default)]
struct Listing {
    stamp: (PathBuf, Option<SystemTime>, u64),
    /// All the project's files, once a search has needed them.
    tree: Option<Vec<Entry>>,
    search: String,
    items: Vec<Item>,
    problem: Option<String>,
}

impl Browser {
    /// The file that was clicked last, which the inspector shows while no entity is selected.
    pub(super) fn selected(&self) -> Option<&Path> {
        self.selected.as_deref()
    }

    /// A counter that increases whenever files may have changed.
    pub(super) fn changes(&self) -> u64 {
        self.changes
    }

    /// Opens a file's folder, and selects the file.
    pub(super) fn reveal(&mut self, path: &Path) {
        if let Some(folder) = path.parent().filter(|folder| folder.starts_with(&self.root)) {
            self.enter(folder.to_owned());
            (self.selected, self.needs_scroll) = (Some(path.to_owned()), true);
        }
    }

    fn enter(&mut self, folder: PathBuf) {
        if folder != self.folder {
            self.visited.push(std::mem::replace(&mut self.folder, folder));
        }
        self.search.clear();
        self.renaming = None;
    }

    fn start_renaming(&mut self, path: PathBuf) {
        let text = if path.is_dir() { path.file_name() } else { path.file_stem() };
        let text = text.unwrap_or_default().to_string_lossy().into_owned();
        (self.selected, self.needs_scroll) = (Some(path.clone()), true);
        self.renaming = Some(Renaming { path, text, has_focus: false });
    }
}

impl Listing {
    fn update(&mut self, browser: &Browser, project: &Project) {
        let stamp = (browser.folder.clone(), file_time(&browser.folder), browser.changes);
        let search = browser.search.trim().to_lowercase();
        if stamp != self.stamp {
            (self.stamp, self.tree) = (stamp, None);
        } else if search == self.search {
            return;
        }
        let found = if search.is_empty() {
            list_folder(&browser.folder)
        } else {
            let tree = self.tree.get_or_insert_with(|| list_tree(project));
            Ok(tree.iter().filter(|it| it.name.to_lowercase().contains(&search)).cloned().collect())
        };
        let item = |Entry { path, name, .. }| Item { kind: FileType::of(&path), path, name };
        self.problem = found.as_ref().err().map(|cause| format!("Cannot be read: {cause}"));
        self.items = found.into_iter().flatten().map(item).collect();
        self.search = search;
    }
}

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(Browser::default());
    world.insert_transient(Imports::default());
    schedule.add(Stage::Update, follow_project.named("follow project"));
    schedule.add(Stage::Update, importing::import_dropped.named("import dropped files"));
    super::add_panel(world, schedule, PANEL, content_browser);
}

fn follow_project(session: NonSend<Session>, queue: Res<EventQueue>, mut browser: ResMut<Browser>) {
    let Some(root) = session.document().map(|open| open.project().asset_folder()) else { return };
    let changes = browser.changes + u64::from(queue.events.contains(&Event::FocusGained));
    if browser.root != root {
        *browser = Browser { root: root.into(), folder: root.into(), ..Browser::default() };
    }
    browser.changes = changes;
}

/// Updates the browser's and the document's paths after this frame's file edits, and recompiles the
/// scripts if any may have changed.
pub(crate) fn follow_files(mut session: NonSendMut<Session>, mut browser: ResMut<Browser>) {
    let Some(document) = session.document_mut() else { return };
    let changed = document.shown_mut().app.world.resource_mut::<ChangedFiles>();
    let mut has_scripts = false;
    for [from, to] in changed.map(|changed| std::mem::take(&mut changed.0)).unwrap_or_default() {
        has_scripts |= matches!(FileType::of(&to), FileType::Script | FileType::Folder);
        let Browser { folder, visited, selected, changes, .. } = &mut *browser;
        *changes += 1;
        if Trash::of(document.project()).holds(&to) {
            selected.take_if(|selected| selected.starts_with(&from));
            visited.retain(|visited| !visited.starts_with(&from));
            while folder.starts_with(&from) && folder.pop() {}
        } else {
            document.file_mut().follow_move(&from, &to);
            for path in visited.iter_mut().chain(selected).chain([folder]) {
                follow_move(path, &from, &to);
            }
        }
    }
    if has_scripts {
        document.recompile_scripts();
    }
}

/// Everything that the content browser borrows while it is drawn.
struct Content<'a> {
    ui: &'a Gui,
    document: &'a Document,
    browser: &'a mut Browser,
    thumbnails: &'a mut Thumbnails,
    selection: &'a mut Selection,
    edits: &'a mut Edits,
    actions: &'a mut Actions,
    layout: &'a mut Layout,
}

/// The resources that the content browser changes.
#[derive(SystemParam)]
struct ContentParams<'w> {
    browser: ResMut<'w, Browser>,
    thumbnails: ResMut<'w, Thumbnails>,
    edits: ResMut<'w, Edits>,
    actions: ResMut<'w, Actions>,
    selection: ResMut<'w, Selection>,
    layout: ResMut<'w, Layout>,
}

fn content_browser(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    queue: Res<EventQueue>,
    params: ContentParams,
    mut listing: Scratch<Listing>,
) {
    let ContentParams {
        mut browser,
        mut thumbnails,
        mut edits,
        mut actions,
        mut selection,
        mut layout,
    } = params;
    let Some(document) = session.document() else { return };
    let Some(_window) = ui.panel(PANEL.title()) else { return };
    listing.update(&browser, document.project());
    let mut content = Content {
        ui: &ui,
        document,
        browser: &mut browser,
        thumbnails: &mut thumbnails,
        selection: &mut selection,
        edits: &mut edits,
        actions: &mut actions,
        layout: &mut layout,
    };
    content.toolbar();
    content.grid(&listing);
    if ui.has_spare_keys() {
        content.read_keys(&queue.chords, &listing.items);
    }
}

impl Content<'_> {
    fn is_writable(&self) -> bool {
        self.document.project().kind() == ProjectKind::Filbert
    }

    fn read_keys(&mut self, chords: &[Chord], items: &[Item]) {
        let is_pressed = |key| chords.contains(&Chord::plain(key));
        if is_pressed(Key::Backspace) {
            self.go_back();
        }
        let selected = items.iter().find(|item| Some(&*item.path) == self.browser.selected());
        let Some(item) = selected else { return };
        if is_pressed(Key::Enter) {
            self.open(item);
        } else if is_pressed(Key::F2) && self.is_movable(item) {
            self.browser.start_renaming(item.path.clone());
        } else if is_pressed(Key::Delete) && self.is_movable(item) {
            self.delete(item);
        }
    }

    fn go_back(&mut self) {
        if let Some(folder) = self.browser.visited.pop() {
            self.browser.folder = folder;
            self.browser.search.clear();
        }
    }

    fn is_movable(&self, item: &Item) -> bool {
        self.is_writable() && item.kind != FileType::Project
    }

    fn open(&mut self, Item { path, kind, .. }: &Item) {
        match *kind {
            FileType::Folder => self.browser.enter(path.clone()),
            FileType::Scene | FileType::Prefab => self.actions.push(Action::Open(path.clone())),
            FileType::Script | FileType::SHADER | FileType::TEXT => {
                self.actions.push(Action::OpenSource { file: path.clone(), line: None });
            }
            _ => self.layout.show(super::inspector::PANEL),
        }
    }

    fn delete(&mut self, Item { path, name, .. }: &Item) {
        if self.document.path().is_some_and(|scene| scene.starts_with(path)) {
            return log::warn!("{name} is not deleted, because the open scene would go with it");
        }
        // The settings may have changed since the project was opened.
        let start =
            Project::open(self.document.project().root()).ok().and_then(|it| it.start_scene());
        if start.is_some_and(|scene| scene.starts_with(path)) {
            return log::warn!("{name} is not deleted, because the start scene would go with it");
        }
        self.edits.push(Edit::File(FileEdit::Trash(path.clone())));
    }

    /// Handles a drop on the last widget: a file is moved into `folder`, and an entity is saved
    /// there as a prefab.
    fn receive_into(&mut self, folder: &Path) {
        if !self.is_writable() {
            return;
        }
        let dropped = super::drag_drop::receive_file(self.ui, |kind| kind != FileType::Project);
        if let Some(from) = dropped.and_then(|(id, _)| self.document.assets().path_of(id))
            && from != folder
            && from.parent() != Some(folder)
        {
            let to = folder.join(from.file_name().unwrap_or_default());
            self.edits.push(Edit::File(FileEdit::Move { from, to }));
        }
        self.receive_entity(folder);
    }
}
