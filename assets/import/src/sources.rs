//! Tracks the files of one import. It finds the files that are referred to, and records them along
//! with the warnings.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use filbert_assets::files::{self, Text, paths};
use filbert_assets::{Dependency, Error, FileRef, Place, Result, excerpt};
use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::{self, Budget};
use crate::text::{self, AtLine};

pub(crate) struct Sources {
    /// The imported file's folder.
    root: PathBuf,
    /// The file being read: references start from it, and warnings name it.
    file: PathBuf,
    located: FxHashMap<(PathBuf, String), Dependency>,
    listed: FxHashSet<PathBuf>,
    dependencies: Vec<Dependency>,
    /// The lines of each text file that hold invalid bytes, in order.
    invalid_lines: FxHashMap<PathBuf, Vec<u32>>,
    warned: FxHashSet<String>,
    warnings: Vec<Error>,
    pub bytes: Budget,
}

impl Sources {
    pub fn new(file: &Path) -> Self {
        Self {
            root: paths::real(paths::folder_of(file)),
            file: file.to_owned(),
            located: FxHashMap::default(),
            listed: FxHashSet::default(),
            dependencies: Vec::new(),
            invalid_lines: FxHashMap::default(),
            warned: FxHashSet::default(),
            warnings: Vec::new(),
            bytes: Budget::new(limits::TOTAL_BYTES, "bytes of files"),
        }
    }

    pub fn finish(mut self) -> (Vec<Dependency>, Vec<Error>) {
        if let more @ 1.. = self.warned.len() - self.warnings.len() {
            self.warnings.push(Error::about(&self.file, format!("and {more} more warnings")));
        }
        (self.dependencies, self.warnings)
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The file's name with no extension.
    pub fn stem(&self) -> String {
        self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn read(&mut self) -> Result<Vec<u8>> {
        self.bytes.spend(files::metadata(&self.file)?.len())?;
        let bytes = files::read(&self.file)?;
        text::refuse_empty_or_lfs(&bytes)?;
        Ok(bytes)
    }

    pub fn read_text(&mut self) -> Result<Text> {
        self.bytes.spend(files::metadata(&self.file)?.len())?;
        let text = text::read(&self.file)?;
        self.invalid_lines.insert(self.file.clone(), text.invalid_lines().collect());
        Ok(text)
    }

    /// Whether a line of the current file holds invalid bytes.
    pub fn is_invalid(&self, line: u32) -> bool {
        self.invalid_lines.get(&self.file).is_some_and(|lines| lines.binary_search(&line).is_ok())
    }

    /// Adds advice to a message about a line that holds invalid bytes, or about a whole file that does.
    pub fn with_encoding_advice(&self, error: Error) -> Error {
        let lines = error.file().and_then(|file| self.invalid_lines.get(file));
        let line =
            lines.and_then(|lines| lines.iter().find(|&&it| error.line().unwrap_or(it) == it));
        match line {
            Some(line) if !error.cause().ends_with("UTF-8") => {
                error.and(&format!("line {line} is not UTF-8 text, so save the file as UTF-8"))
            }
            _ => error,
        }
    }

    /// Makes `file` the current file while `work` runs.
    pub fn within<T>(
        &mut self,
        file: &Path,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.file, file.to_owned());
        let result = work(self).map_err(|error| error.in_file(file));
        self.file = outer;
        result
    }

    /// Adds a warning, unless there is one with the same cause. Line 0 stands for the whole file.
    pub fn warn(&mut self, line: u32, cause: impl Display) {
        if self.warned.insert(cause.to_string()) && self.warnings.len() < limits::WARNINGS {
            let warning = Place::line(line).error(cause).in_file(&self.file);
            let is_garbled = self.is_invalid(line);
            self.warnings.push(if is_garbled {
                self.with_encoding_advice(warning)
            } else {
                warning
            });
        }
    }

    /// Warns of content that Filbert has no use for yet, naming the first few of its kind.
    pub fn unused(&mut self, kind: &str, names: impl IntoIterator<Item = String>) {
        const MAX_LISTED: usize = 8;
        let names: Vec<_> = names.into_iter().collect();
        let mut list: Vec<_> = names.iter().take(MAX_LISTED).map(|name| excerpt(name)).collect();
        if names.len() > MAX_LISTED {
            list.push(format!("and {} more", names.len() - MAX_LISTED));
        }
        if !list.is_empty() {
            self.warn(0, format!("Filbert does not use {kind} yet: {}", list.join(", ")));
        }
    }

    /// Finds a file that the import cannot do without.
    pub fn require(&mut self, what: &str, written: &str, line: u32) -> Result<PathBuf> {
        let dependency = self.locate(written, line)?;
        if !dependency.found {
            return Err(Place::line(line).error(missing(what, written)));
        }
        Ok(dependency.path)
    }

    /// Finds a file that is optional. If it is missing, that is only a warning.
    pub fn optional(&mut self, what: &str, written: &str, line: u32) -> Result<Dependency> {
        let dependency = self.locate(written, line)?;
        if !dependency.found {
            self.warn(line, missing(what, written));
        }
        Ok(dependency)
    }

    pub fn image(&mut self, written: &str, line: u32) -> Result<FileRef> {
        let dependency = self.optional("image", written, line)?;
        if dependency.found && image_size(&dependency.path).is_none() {
            self.warn(line, format!("the image {} is not a PNG or JPEG", excerpt(written)));
        }
        Ok(self.reference(&dependency.path))
    }

    pub fn reference(&self, path: &Path) -> FileRef {
        FileRef(paths::relative(&self.root, path))
    }

    pub fn image_size(&self, image: &FileRef) -> Option<[u32; 2]> {
        image_size(&paths::resolve(&self.root, &image.0))
    }

    /// Whether a reference would be found. It is not recorded.
    pub fn exists(&self, written: &str) -> bool {
        written.len() <= MAX_PATH_BYTES && search(&self.folder(), written).is_some()
    }

    pub fn folder(&self) -> PathBuf {
        paths::real(paths::folder_of(&self.file))
    }

    fn locate(&mut self, written: &str, line: u32) -> Result<Dependency> {
        let key = (self.file.clone(), written.to_owned());
        if let Some(known) = self.located.get(&key) {
            return Ok(known.clone());
        }
        limits::check(self.located.len() as u64 + 1, limits::DEPENDENCIES, "files").at(line)?;
        limits::check(written.len() as u64, MAX_PATH_BYTES as u64, "bytes in a path").at(line)?;
        let folder = self.folder();
        let (path, how) = search(&folder, written).unwrap_or_else(|| {
            let written = written.replace('\\', "/");
            let name = written.rsplit('/').next().filter(|_| is_absolute(&written));
            (paths::join(&folder, Path::new(name.unwrap_or(&written))), Found::Nowhere)
        });
        if how == Found::Elsewhere {
            let instead = paths::relative(&folder, &path);
            self.warn(line, format!("{} is missing; using `{instead}`", excerpt(written)));
        }
        let dependency = Dependency {
            path,
            referrer: paths::in_real_folder(&self.file),
            found: how != Found::Nowhere,
            absolute: how == Found::ByAbsolutePath,
        };
        if self.listed.insert(dependency.path.clone()) {
            self.dependencies.push(dependency.clone());
        }
        self.located.insert(key, dependency.clone());
        Ok(dependency)
    }
}

const MAX_PATH_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Found {
    AsMeant,
    ByAbsolutePath,
    Elsewhere,
    Nowhere,
}

fn search(folder: &Path, written: &str) -> Option<(PathBuf, Found)> {
    let decoded = percent_decode_str(written).decode_utf8_lossy();
    let mut spellings = vec![written.replace('\\', "/"), decoded.replace('\\', "/")];
    spellings.dedup();
    let file = |path: &str| Some(paths::resolve(folder, path)).filter(|path| path.is_file());
    // Tries ever shorter tails of the path, down to the bare name, and then the usual folders for
    // images.
    let nearby = |path: &String| {
        let slashes = path.rmatch_indices('/').take(4).map(|(at, _)| at + 1);
        let tails: Vec<_> = slashes.map(|start| &path[start..]).collect();
        let name = tails.first().copied().unwrap_or(path);
        let usual_paths = ["textures", "../textures"].map(|home| format!("{home}/{name}"));
        let tails = tails.into_iter().rev().filter(|tail| !is_absolute(tail));
        tails.chain(usual_paths.iter().map(String::as_str)).find_map(file)
    };
    let as_written = || {
        let local = |path: &String| file(path.strip_prefix("file://").unwrap_or(path));
        spellings.iter().find_map(local)
    };
    let near = || spellings.iter().find_map(nearby);
    // An absolute path refers to the author's disk, so a copy near the imported file is preferred.
    if spellings.iter().any(|path| is_absolute(path)) {
        let near = near().map(|path| (path, Found::AsMeant));
        near.or_else(|| Some((as_written()?, Found::ByAbsolutePath)))
    } else {
        let exact = as_written().map(|path| (path, Found::AsMeant));
        exact.or_else(|| Some((near()?, Found::Elsewhere)))
    }
}

/// Whether a path with forward slashes starts from a root, a drive or a URL's scheme.
fn is_absolute(path: &str) -> bool {
    path.split_once('/').is_some_and(|(first, _)| first.is_empty() || first.ends_with(':'))
}

fn missing(what: &str, written: &str) -> String {
    format!("the {what} `{}` is missing", written.replace(char::is_control, "?"))
}

/// The size in a PNG's or JPEG's header.
fn image_size(path: &Path) -> Option<[u32; 2]> {
    if !path.is_file() {
        return None;
    }
    let reader = image::ImageReader::open(path).ok()?.with_guessed_format().ok()?;
    reader.into_dimensions().ok().map(Into::into)
}
