//! Fingerprints, by which a file is recognised after it moves without its sidecar.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::sidecar::Sidecar;
use crate::files::{self, FileKind, Stamp};

/// This bit is set in the hash of a line that neither begins nor names an entity. Such lines change
/// often.
const DETAIL_BIT: u32 = 1 << 31;

/// For most files, the size and a hash of the contents.
///
/// A scene can't use that, since any two people's edits would then conflict in its sidecar. A scene
/// is recognised by the start of its first entity, and by a few lines that tell it from other
/// scenes with the same start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// `SIZE-HASH`, or for a scene `start-HASH`.
    pub key: String,
    /// The sorted hashes of a scene's lines. A file's fingerprint has all of them, and a sidecar
    /// stores a sample.
    pub lines: Vec<u32>,
}

impl Fingerprint {
    /// Reads a sidecar's `content`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let key = words.next()?.to_owned();
        let lines = words.map(|word| u32::from_str_radix(word, 16).ok()).collect::<Option<_>>()?;
        Some(Self { key, lines })
    }

    /// The file's size, or `None` for a scene.
    pub fn size(&self) -> Option<u64> {
        self.key.split_once('-')?.0.parse().ok()
    }

    /// Whether this fingerprint, from a sidecar, matches a file's.
    pub fn matches(&self, file: &Self) -> bool {
        self.key == file.key && self.lines.iter().all(|it| file.lines.binary_search(it).is_ok())
    }

    /// The sample of this fingerprint to store in the sidecar. `frequency` counts the scenes with
    /// the same start that have a given line. The sample from `before` is kept unless a new one
    /// would be more distinctive.
    pub fn sample(&self, before: Option<&Self>, frequency: impl Fn(u32) -> usize) -> Self {
        let rarest = |lines: &[u32]| lines.iter().map(|&line| frequency(line)).min();
        let is_good = |it: &&Self| it.matches(self) && rarest(&it.lines) == rarest(&self.lines);
        if let Some(before) = before.filter(is_good) {
            return before.clone();
        }
        let mut lines = self.lines.clone();
        lines.sort_by_cached_key(|&line| frequency(line));
        if lines.first().is_some_and(|line| line & DETAIL_BIT == 0) {
            lines.retain(|line| line & DETAIL_BIT == 0);
            lines.truncate(6);
        } else {
            lines.truncate(2);
        }
        lines.sort_unstable();
        Self { key: self.key.clone(), lines }
    }

    fn of_scene(text: &str) -> Self {
        let all = || text.lines().map(str::trim);
        let start: String = all().skip_while(|line| !line.starts_with("entity")).take(2).collect();
        let (mut lines, mut entity) = (Vec::new(), 0);
        for line in all().filter(|line| line.contains('{') || line.contains(':')) {
            if line.starts_with("entity") {
                entity = xxh3_64(line.as_bytes());
            }
            let hash = xxh3_64_with_seed(line.as_bytes(), entity) as u32;
            let is_outline = line.starts_with("entity") || line.starts_with("Name:");
            lines.push(if is_outline { hash & !DETAIL_BIT } else { hash | DETAIL_BIT });
        }
        lines.sort_unstable();
        lines.dedup();
        Self { key: format!("start-{:016x}", xxh3_64(start.as_bytes())), lines }
    }

    fn of_file(path: &Path) -> Option<Self> {
        if is_scene(path) {
            return Some(Self::of_scene(&files::read_text(path).ok()?));
        }
        let (mut file, mut hasher) = (File::open(path).ok()?, Xxh3::new());
        let (mut buffer, mut size) = (vec![0; 1 << 16], 0);
        while let count @ 1.. = file.read(&mut buffer).ok()? {
            hasher.update(&buffer[..count]);
            size += count;
        }
        Some(Self { key: format!("{size}-{:016x}", hasher.digest()), lines: Vec::new() })
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.key)?;
        self.lines.iter().try_for_each(|line| write!(f, " {line:08x}"))
    }
}

/// A cache of files' fingerprints. Each is kept until its file changes.
#[derive(Default)]
pub struct Fingerprints(FxHashMap<PathBuf, (Stamp, Arc<Fingerprint>)>);

impl Fingerprints {
    pub fn of(&mut self, path: &Path) -> Option<Arc<Fingerprint>> {
        let stamp = Stamp::of(path)?;
        if let Some((_, known)) = self.0.get(path).filter(|(then, _)| *then == stamp) {
            return Some(known.clone());
        }
        let (is_reliable, new) = (stamp.is_reliable(), Arc::new(Fingerprint::of_file(path)?));
        self.0.extend(is_reliable.then(|| (path.to_owned(), (stamp, new.clone()))));
        Some(new)
    }

    /// Whether a file has the contents that a sidecar describes. A file of another size is not
    /// read.
    pub fn has_content(&mut self, path: &Path, content: &Fingerprint) -> bool {
        content.size() == size_of_file(path) && self.of(path).is_some_and(|it| content.matches(&it))
    }

    /// Whether a file differs from what the sidecar beside it describes.
    pub fn has_changed(&mut self, path: &Path, sidecar: &Sidecar) -> bool {
        let content = sidecar.content.as_ref();
        content.is_some_and(|it| !is_current(path, path, it) && !self.has_content(path, it))
    }
}

/// Whether the timestamps alone show that a file is still as the sidecar of `owner` describes it.
pub fn is_current(path: &Path, owner: &Path, content: &Fingerprint) -> bool {
    let stamps = Stamp::of(path).zip(Stamp::of(&Sidecar::path(owner)));
    stamps.is_some_and(|(file, sidecar)| {
        file.changed_at < sidecar.changed_at && content.size() == Some(file.size)
    })
}

/// What [`Fingerprint::size`] would give for a file.
pub fn size_of_file(path: &Path) -> Option<u64> {
    if is_scene(path) { None } else { Some(path.metadata().ok()?.len()) }
}

pub fn is_scene(path: &Path) -> bool {
    FileKind::of(path) == Some(FileKind::Scene)
}
