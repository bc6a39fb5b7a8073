//! Chooses the files that a pack starts from. Whatever those use is packed with them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Reason;
use super::pattern::Pattern;
use super::source_code::{self, Language, UNKNOWN};
use crate::data_asset::is_data_asset;
use crate::database::{is_asset, is_loadable};
use crate::error::{Error, Result};
use crate::files::{self, FileKind, paths};
use crate::project::{Project, ProjectKind, own_file_in};
use crate::text_asset::TextAsset;

/// How certain it is that the game uses a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// The game uses it, so a fault in it stops the cooking.
    Certain,
    /// It is a prefab or a data asset, or its name matches one that a script builds. If it has a
    /// fault, it is left out.
    Likely,
    /// Nothing refers to it. If it has a fault, it is left out. Only the files that it requires are
    /// packed with it.
    Possible,
}

pub(super) struct Root {
    pub path: PathBuf,
    pub reason: Reason,
    pub certainty: Certainty,
}

#[derive(Default)]
pub(super) struct Selection {
    /// The files to start from, with the most certain first.
    pub roots: Vec<Root>,
    /// All the project's files.
    pub files: Vec<PathBuf>,
    /// The files that a script names by their absolute paths.
    pub absolute: FxHashSet<PathBuf>,
    /// The C# files that are compiled into the game, or `None` if the pack is not a game.
    pub scripts: Option<Vec<PathBuf>>,
    /// Whether the game's code mentions `TextAsset`.
    reads_text: bool,
}

impl Selection {
    /// Whether the game may read a file as text, given its path. A string doesn't say what it is
    /// loaded as, so that is assumed of every text file in a game that reads any.
    pub fn may_read_as_text(&self, file: &Path) -> bool {
        self.reads_text && TextAsset::has_extension(file)
    }

    /// Selects every asset in the project.
    pub fn of_assets(project: &Project) -> Self {
        let mut selection = Self::default();
        selection.add(project.asset_files(), &Reason::Own, Certainty::Certain);
        selection
    }

    pub fn of_game(project: &Project, start: &Path, crate_folder: Option<&Path>) -> Result<Self> {
        let all = project.own_folder().map(paths::walk).unwrap_or_default();
        let (mut selection, settings) = (Self::default(), &project.settings().export);
        selection.add([start.to_owned()], &Reason::StartScene, Certainty::Certain);
        selection.add(project.icon(), &Reason::Icon, Certainty::Certain);

        let excluded = settings.exclude.iter().flat_map(|it| files_at(project, it));
        let excluded: FxHashSet<_> = excluded.collect();
        for written in &settings.include {
            let mut found = files_at(project, written);
            if found.is_empty() {
                let cause = format!("export.include: no file fits {written:?}");
                return Err(Error::about(project.file().unwrap_or(project.root()), cause));
            }
            found.retain(|file| !excluded.contains(file));
            selection.add(found, &Reason::Included, Certainty::Certain);
        }

        let scripts = project.script_files();
        let mut sources = crate_folder.map(paths::walk).unwrap_or_default();
        sources.retain(|file| paths::extension(file) == "rs");
        let mentions_text = |it| files::read_text(it).is_ok_and(|code| code.contains("TextAsset"));
        selection.reads_text = scripts.iter().chain(&sources).any(mentions_text);
        let names: Vec<_> = all.iter().map(|file| paths::relative(project.root(), file)).collect();
        for (source, strings) in strings_in(scripts.iter().chain(&sources)) {
            let reason = Reason::NamedIn(paths::relative(project.root(), source));
            for string in strings {
                let file = file_named(project, &string);
                selection
                    .absolute
                    .extend(file.clone().filter(|_| Path::new(&string).is_absolute()));
                selection.add(file, &reason, Certainty::Certain);
                let Some((pattern, has_extension)) = pattern_of(&string) else { continue };
                let fitting = all.iter().zip(&names).filter(|(_, name)| pattern.matches(name));
                let fitting = fitting.map(|(file, _)| file.clone()).filter(|file| {
                    !excluded.contains(file)
                        && !is_source(file)
                        && (has_extension || selection.may_read_as_text(file) || is_loadable(file))
                });
                selection.add(Vec::from_iter(fitting), &reason, Certainty::Likely);
            }
        }
        // These come last, so that a file has this reason only if nothing names it.
        for file in all.iter().filter(|it| !excluded.contains(*it) && is_own_asset(project, it)) {
            let certainty = match FileKind::of(file).is_some_and(FileKind::is_scene) {
                true if paths::extension(file) == files::PREFAB_EXTENSION => Certainty::Likely,
                // A game can be started at any scene.
                true => Certainty::Certain,
                false if is_data_asset(file) => Certainty::Likely,
                false => Certainty::Possible,
            };
            selection.add([file.clone()], &Reason::Own, certainty);
        }
        selection.roots.sort_by_key(|root| root.certainty);
        Ok(Self { files: all, scripts: Some(scripts), ..selection })
    }

    fn add(
        &mut self,
        files: impl IntoIterator<Item = PathBuf>,
        reason: &Reason,
        certainty: Certainty,
    ) {
        self.roots.extend(files.into_iter().map(|path| Root {
            path,
            reason: reason.clone(),
            certainty,
        }));
    }
}

/// Whether a path is outside the project. Its links must have been resolved.
pub(super) fn is_outside(project: &Project, real_path: &Path) -> bool {
    !real_path.starts_with(project.root()) && !real_path.starts_with(project.asset_folder())
}

/// Whether a file is the project's own art, sound, scene or prefab.
fn is_own_asset(project: &Project, file: &Path) -> bool {
    let is_wanted = match FileKind::of(file) {
        Some(FileKind::Shader) => false,
        Some(FileKind::Scene) => !files::is_foreign(file),
        Some(kind) if kind.is_scene() => project.kind() != ProjectKind::Filbert,
        _ => is_asset(file),
    };
    is_wanted && {
        // A link may lead anywhere, and a folder may hold another project, such as a backup.
        let real_path = paths::real(file);
        let is_inner = |folder: &&Path| ![project.root(), project.asset_folder()].contains(folder);
        let mut folders = real_path.ancestors().skip(1).take_while(is_inner);
        !is_outside(project, &real_path)
            && folders.all(|it| !paths::name_of(it).starts_with('.') && own_file_in(it).is_none())
    }
}

/// Whether a file is source code, a project file or a sidecar. A running game never loads these.
fn is_source(file: &Path) -> bool {
    use FileKind::{Script, Sidecar};
    FileKind::of(file).is_some_and(|kind| kind.is_project() || matches!(kind, Script | Sidecar))
        || paths::extension(file) == "rs"
}

/// The files that an `include` or `exclude` setting names: one file, the files under a folder, or
/// the files that match a pattern.
fn files_at(project: &Project, written: &str) -> Vec<PathBuf> {
    let written = written.replace('\\', "/");
    let after_folder = |star| written[..star].rfind('/').map_or(0, |slash| slash + 1);
    let (fixed, rest) = written.split_at(written.find('*').map_or(written.len(), after_folder));
    let base = paths::resolve(project.root(), fixed);
    if base.is_file() || written.is_empty() {
        return Vec::from_iter(base.is_file().then_some(base));
    }
    let patterns = [rest, &format!("{}/**", rest.trim_end_matches('/'))].map(Pattern::new);
    let fits = |name: String| rest.is_empty() || patterns.iter().any(|it| it.matches(&name));
    let mut found = paths::walk(&base);
    found.retain(|file| !is_source(file) && fits(paths::relative(&base, file)));
    found
}

/// Pairs each source file with its strings.
fn strings_in<'a>(
    sources: impl Iterator<Item = &'a PathBuf> + Clone,
) -> impl Iterator<Item = (&'a PathBuf, BTreeSet<String>)> {
    let read = |source: &PathBuf| {
        let is_rust = paths::extension(source) == "rs";
        let language = if is_rust { Language::Rust } else { Language::CSharp };
        (files::read_text(source).unwrap_or_default(), language)
    };
    sources.clone().zip(source_code::strings(&Vec::from_iter(sources.map(read))))
}

/// Each file whose whole path is a string in one of `sources`, paired with that source.
pub(crate) fn files_named_in<'a>(
    project: &Project,
    sources: &'a [PathBuf],
) -> Vec<(PathBuf, &'a Path)> {
    let named = |(source, strings): (&'a PathBuf, BTreeSet<String>)| {
        let files = strings.into_iter().filter_map(|it| file_named(project, &it));
        files.map(move |file| (file, source.as_path()))
    };
    strings_in(sources.iter()).flat_map(named).collect()
}

fn file_named(project: &Project, string: &str) -> Option<PathBuf> {
    if string.contains(char::is_control) || !string.contains(['.', '/', '\\']) {
        return None;
    }
    let file = paths::resolve(project.root(), string);
    // An absolute or hidden path is most likely meant for the system's own file functions, unless
    // it names an asset.
    let is_hidden = |part: &str| part.starts_with('.') && ![".", ".."].contains(&part);
    let is_private = Path::new(string).is_absolute() || string.split(['/', '\\']).any(is_hidden);
    (file.is_file() && !is_source(&file) && (!is_private || is_loadable(&file))).then_some(file)
}

/// The pattern of the files that a string built at run time may name, and whether its extension is
/// fixed. It is `None` if the pattern would match unrelated files, as `{name}.txt` would.
fn pattern_of(string: &str) -> Option<(Pattern, bool)> {
    let (start, end) = (string.split_once(UNKNOWN)?.0, string.rsplit_once(UNKNOWN)?.1);
    let extension = end.rsplit_once('.').map(|(_, extension)| extension);
    let extension = extension.filter(|it| !it.is_empty() && it.chars().all(char::is_alphanumeric));
    let is_specific = match extension {
        Some(extension) => string[..string.len() - extension.len()].contains(char::is_alphanumeric),
        None => start.contains(['/', '\\']) && start.contains(char::is_alphanumeric),
    };
    let parts: Vec<_> = string.split(UNKNOWN).filter(|part| !part.is_empty()).collect();
    // An unknown part at the start may be a whole folder path.
    let (before, after) =
        (if start.is_empty() { "**" } else { "" }, if end.is_empty() { "*" } else { "" });
    let pattern = Pattern::new(&format!("{before}{}{after}", parts.join("*")));
    (is_specific && !string.contains('*')).then_some((pattern, extension.is_some()))
}
