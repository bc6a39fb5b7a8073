//! Imports files that are dropped from the desktop, one at a time in the background.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use filbert::Error;
use filbert::assets::import::{self, ImportSettings};
use filbert::assets::{Assets, Image, PROJECT_FILE, Sidecars, check_new_path, import_into};
use filbert::ecs::prelude::*;
use filbert::jobs::{Background, Task};
use filbert_files::{WorkFolder, paths, rename};

use super::Browser;
use crate::dialogs::{Dialog, Dialogs};
use crate::edit::FileEdit;
use crate::files::{free_path, list_folder};
use crate::gui::input::EventQueue;
use crate::panels::file_type::FileType;
use crate::{Action, Actions, Edit, Edits, Event, Session};

#[derive(Default)]
pub(crate) struct Imports {
    /// Each file, with the project and the folder that were open when it was dropped.
    waiting: VecDeque<(PathBuf, Assets, PathBuf)>,
    task: Option<Task<Result<Vec<PathBuf>, Error>>>,
}

impl Imports {
    pub fn is_busy(&self) -> bool {
        self.task.is_some() || !self.waiting.is_empty()
    }
}

/// The resources that an import changes.
#[derive(SystemParam)]
pub(super) struct ImportParams<'w> {
    imports: ResMut<'w, Imports>,
    browser: ResMut<'w, Browser>,
    edits: ResMut<'w, Edits>,
    actions: ResMut<'w, Actions>,
    dialogs: ResMut<'w, Dialogs>,
}

pub(super) fn import_dropped(
    session: NonSend<Session>,
    queue: Res<EventQueue>,
    background: Res<Background>,
    params: ImportParams,
) {
    let ImportParams { mut imports, mut browser, mut edits, mut actions, mut dialogs } = params;
    for event in &queue.events {
        let Event::FileDropped(file) = event else { continue };
        let is_project =
            FileType::of(file) == FileType::Project || file.join(PROJECT_FILE).exists();
        match session.document().filter(|_| !is_project) {
            Some(_) if file.starts_with(&browser.root) => browser.reveal(file),
            Some(document) => {
                let job = (file.clone(), document.assets().clone(), browser.folder.clone());
                imports.waiting.push_back(job);
            }
            None => actions.push(Action::Open(file.clone())),
        }
    }
    if let Some(result) = imports.task.as_ref().and_then(Task::try_take) {
        imports.task = None;
        browser.changes += 1;
        match result {
            Ok(mut written) => {
                // Another project may have been opened meanwhile.
                written.retain(|file| file.starts_with(&browser.root));
                written.iter().take(1).for_each(|file| browser.reveal(file));
                edits.extend(written.into_iter().map(FileEdit::Imported).map(Edit::File));
            }
            Err(error) => dialogs.show(Dialog::failure("That cannot be imported", &error)),
        }
    }
    if imports.task.is_none()
        && let Some((file, assets, folder)) = imports.waiting.pop_front()
    {
        imports.task = Some(background.spawn(move || import_file(&file, &assets, &folder)));
    }
}

/// Imports a file, and returns the paths that were written. A folder or a self-contained file is
/// copied into `folder`. A file that may refer to others is put, with them, where `filbert import`
/// would put it.
fn import_file(file: &Path, assets: &Assets, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let root = assets.project().root();
    let copy = free_path(&folder.join(file.file_name().unwrap_or_default()));
    assets.check_writable(&copy)?;
    check_new_path(&copy)?;
    let is_self_contained = match FileType::of(file) {
        FileType::TEXTURE => Image::load(file).map(|_| true)?,
        FileType::SOUND | FileType::FONT => {
            import::import(file, &ImportSettings::default()).map(|_| true)?
        }
        kind => {
            matches!(kind, FileType::Folder | FileType::Script | FileType::SHADER | FileType::TEXT)
        }
    };
    let written = if is_self_contained {
        let copied = match copy.starts_with(paths::real(file)) {
            true => Err(std::io::Error::other("a folder cannot be copied into itself")),
            false => copy_atomically(file, &copy, folder),
        };
        copied.map_err(|cause| Error::Write { path: copy.clone(), cause })?;
        vec![copy]
    } else {
        import_into(file, root)?.written
    };
    assets.refresh_files(&written, Sidecars::Maintain);
    match written.len() {
        0 => log::info!("The project has {} already", file.display()),
        _ => log::info!("Imported {}", file.display()),
    }
    Ok(written)
}

/// Copies a file or a folder atomically: the copy appears in `folder` only once it is complete.
fn copy_atomically(from: &Path, to: &Path, folder: &Path) -> std::io::Result<()> {
    let work = WorkFolder::new(folder, ".importing-")?;
    let partial = work.path().join("copy");
    copy_all(from, &partial)?;
    rename(&partial, to)
}

/// Copies recursively. It skips hidden files, sidecars, symbolic links and special files.
fn copy_all(from: &Path, to: &Path) -> std::io::Result<()> {
    if from.is_dir() {
        let entries = list_folder(from)?;
        fs::create_dir(to)?;
        for entry in entries.iter().filter(|entry| !entry.path.is_symlink()) {
            copy_all(&entry.path, &to.join(entry.path.file_name().unwrap_or_default()))?;
        }
    } else if from.metadata()?.is_file() {
        std::io::copy(&mut fs::File::open(from)?, &mut fs::File::create_new(to)?)?;
    }
    Ok(())
}
