//! One look at a project's folder, which settles every file's id and writes nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use filbert_scene::AssetId;
use rustc_hash::FxHashMap;
use uuid::Builder;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use super::kinds::{default_settings, is_asset};
use super::sidecar::Sidecar;
use crate::error::{Error, Result};
use crate::files::{FileKind, paths};
use crate::project::Project;

/// The id that a file starts with. It must never change, as users' files may hold one.
pub fn derived_id(name: &str) -> AssetId {
    AssetId(Builder::from_custom_bytes(xxh3_128(name.as_bytes()).to_be_bytes()).into_uuid())
}

/// The first of a name's ids that is free. A file that has moved away keeps the very first.
pub fn free_id(name: &str, is_taken: impl Fn(AssetId) -> bool) -> AssetId {
    let ids = (0..).map(|round| derived_id(&format!("{name}{}", "\0".repeat(round))));
    ids.into_iter().find(|&id| !is_taken(id)).expect("the rounds have no end")
}

#[derive(Default)]
pub struct Survey {
    pub files: BTreeMap<PathBuf, Record>,
    pub paths: FxHashMap<AssetId, PathBuf>,
}

pub struct Record {
    pub id: AssetId,
    /// The file whose sidecar this one uses: itself, or what it was called before a move.
    pub owner: PathBuf,
    /// `None` if it can't be read. It is then left as it is.
    pub sidecar: Option<Sidecar>,
}

impl Record {
    pub fn is_in_sidecar(&self) -> bool {
        self.sidecar.as_ref().is_some_and(|sidecar| sidecar.id == Some(self.id))
    }
}

impl Survey {
    /// `known` is where ids were last seen, for telling an original from its copy.
    pub fn take(project: &Project, known: &FxHashMap<AssetId, PathBuf>) -> Self {
        let spell = |path: &Path| paths::spell(project.root(), path);
        let all = project.own_folder().map(paths::walk).unwrap_or_default();
        let (sidecars, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|path| FileKind::of(path) == Some(FileKind::Sidecar));
        let owners = sidecars.iter().map(|sidecar| sidecar.with_extension(""));
        let (mut described, orphans): (Vec<_>, Vec<_>) = owners
            .map(|owner| (Sidecar::read(&owner).ok(), owner))
            .filter(|(_, owner)| !owner.is_dir())
            .partition(|(_, owner)| owner.is_file());

        let mut survey = Self::default();
        let mut unnamed = Vec::new();
        described.sort_by_cached_key(|(sidecar, path)| {
            let (id, was_at) = sidecar.as_ref().map_or((None, None), |it| (it.id, it.path.clone()));
            (was_at != Some(spell(path)), id.and_then(|id| known.get(&id)) != Some(path))
        });
        for (sidecar, path) in described {
            match sidecar.as_ref().and_then(|it| it.id).filter(|id| !survey.has(*id)) {
                Some(id) => survey.add(path.clone(), Record { id, owner: path, sidecar }),
                None => unnamed.push((path, sidecar)),
            }
        }
        let mut bare = others;
        bare.retain(|path| !Sidecar::path(path).exists() && is_asset(path));
        survey.reunite(orphans, &mut bare);
        unnamed.extend(bare.into_iter().map(|path| (path, Some(Sidecar::default()))));
        for (path, sidecar) in unnamed {
            let id = free_id(&spell(&path), |id| survey.has(id));
            survey.add(path.clone(), Record { id, owner: path, sidecar });
        }
        survey
    }

    fn has(&self, id: AssetId) -> bool {
        self.paths.contains_key(&id)
    }

    fn add(&mut self, path: PathBuf, record: Record) {
        self.paths.insert(record.id, path.clone());
        self.files.insert(path, record);
    }

    /// Gives each sidecar that was left behind to a file that has none: one with the same bytes,
    /// preferring the same name, or failing that the only one of that name.
    fn reunite(&mut self, orphans: Vec<(Option<Sidecar>, PathBuf)>, bare: &mut Vec<PathBuf>) {
        let mut left: Vec<_> = orphans.into_iter().filter_map(|(it, at)| Some((it?, at))).collect();
        for (by_bytes, by_name) in [(true, true), (true, false), (false, true)] {
            for (sidecar, owner) in std::mem::take(&mut left) {
                let Some(id) = sidecar.id.filter(|&id| !self.has(id)) else { continue };
                let mut matches = (0..bare.len()).filter(|&place| {
                    (!by_name || bare[place].file_name() == owner.file_name())
                        && (!by_bytes || has_content(&bare[place], &sidecar))
                });
                match matches.next().filter(|_| by_bytes || matches.next().is_none()) {
                    Some(place) => {
                        self.add(bare.remove(place), Record { id, owner, sidecar: Some(sidecar) });
                    }
                    None => left.push((sidecar, owner)),
                }
            }
        }
    }

    /// Makes the sidecars say what was found, and returns what went wrong.
    pub fn write(self, project: &Project) -> Vec<Error> {
        let write = |(path, record): (PathBuf, Record)| record.write(&path, project).err();
        self.files.into_iter().filter_map(write).collect()
    }
}

impl Record {
    fn write(self, path: &Path, project: &Project) -> Result<()> {
        let is_named = self.is_in_sidecar();
        let Some(mut sidecar) = self.sidecar else { return Ok(()) };
        let (old_file, file) = (Sidecar::path(&self.owner), Sidecar::path(path));
        // A link may lead to a folder or a file that is not the project's to change.
        if ![&old_file, &file].iter().all(|it| paths::real(it).starts_with(project.root())) {
            return Ok(());
        }
        let modified = |path: &Path| path.metadata().and_then(|facts| facts.modified()).ok();
        let is_current = modified(path) < modified(&old_file) && has_size(path, &sidecar);
        let content = if is_current { sidecar.content.clone() } else { fingerprint(path) };
        let spelled = Some(paths::spell(project.root(), path));
        if self.owner != path {
            let refused = |error| Error::about(&old_file, format!("cannot be moved: {error}"));
            fs::rename(&old_file, &file).map_err(refused)?;
        } else if is_named && sidecar.path == spelled && sidecar.content == content {
            return Ok(());
        } else if !file.exists() {
            sidecar.settings = default_settings(path);
        }
        (sidecar.id, sidecar.path, sidecar.content) = (Some(self.id), spelled, content);
        sidecar.write(path)
    }
}

/// A file's size and hash. A scene is known by how its first entity begins instead, or any two
/// edits of it would conflict in its sidecar.
fn fingerprint(path: &Path) -> Option<String> {
    if is_scene(path) {
        let lines = BufReader::new(File::open(path).ok()?).lines().map_while(Result::ok);
        let start = lines.skip_while(|line| !line.trim_start().starts_with("entity")).take(2);
        let start: String = start.map(|line| line.trim().to_owned()).collect();
        return Some(format!("start-{:016x}", xxh3_64(start.as_bytes())));
    }
    let (mut file, mut hasher) = (File::open(path).ok()?, Xxh3::new());
    let (mut buffer, mut size) = (vec![0; 1 << 16], 0);
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(format!("{size}-{:016x}", hasher.digest())),
            count => {
                hasher.update(&buffer[..count]);
                size += count;
            }
        }
    }
}

fn has_size(path: &Path, sidecar: &Sidecar) -> bool {
    let size = sidecar.content.as_ref().and_then(|it| it.split_once('-')?.0.parse::<u64>().ok());
    size.is_some_and(|size| path.metadata().is_ok_and(|facts| facts.len() == size))
}

fn has_content(path: &Path, sidecar: &Sidecar) -> bool {
    (is_scene(path) || has_size(path, sidecar))
        && fingerprint(path).is_some_and(|it| Some(it) == sidecar.content)
}

fn is_scene(path: &Path) -> bool {
    FileKind::of(path) == Some(FileKind::Scene)
}
