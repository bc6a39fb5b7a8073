//! Run-time descriptions of the kinds of asset, and which kind a file is.

use std::any::TypeId;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use filbert_ecs::Reflect;
use filbert_scene::{AssetId, AssetKind, kind};
use rustc_hash::FxHashSet;

use super::{
    Asset, Assets, ImportOutcome, SettingsType, has_text_extension, identify, read_dependencies,
};
use crate::data::Data;
use crate::data::syntax::Entry;
use crate::error::Result;
use crate::files::{FileKind, paths};
use crate::pack::{ImportedData, Packable};
use crate::project::Project;

/// Describes a kind of asset to code that doesn't know its Rust type: checking, sidecars, importing,
/// export and the editor.
///
/// The editor fills a field of a registered kind only with that kind's files: those with
/// [its extensions](Self::with_extensions), and those that an [`Importer`](crate::Importer)
/// identifies as it. Don't register a kind that reads files of any name.
///
/// [`register!`](crate::register) it once, beside the kind's [`Asset`] implementation:
///
/// ```
/// # use filbert_assets::{Asset, AssetType, Result, Source};
/// filbert_scene::asset_kinds! {
///     /// A line of dialogue.
///     Line,
/// }
///
/// impl Asset for Line {
///     type Data = String;
///
///     fn import(source: &mut Source<'_>) -> Result<String> {
///         source.read_text()
///     }
///
///     fn placeholder() -> String {
///         String::new()
///     }
/// }
///
/// filbert_assets::register!(AssetType::of::<Line>().with_extensions(&["line"]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct AssetType {
    pub(super) name: &'static str,
    pub(super) type_id: TypeId,
    extensions: &'static [&'static str],
    folder: &'static str,
    settings: Option<SettingsType>,
    try_import: fn(&Assets, AssetId) -> ImportOutcome<()>,
    import_grid: Option<fn(&Assets, AssetId) -> ImportOutcome<ImportedData>>,
}

inventory::collect!(AssetType);

/// Every registered kind. The list is sorted, since the order of registration depends on the
/// linker.
static REGISTERED: LazyLock<Vec<AssetType>> = LazyLock::new(|| {
    let mut all: Vec<_> = inventory::iter::<AssetType>().copied().collect();
    all.sort_by_key(|it| (it.name, it.extensions));
    all
});

impl AssetType {
    /// Describes the kind `K`, with no files of its own and no settings.
    pub const fn of<K: Asset>() -> Self {
        Self {
            name: K::NAME,
            type_id: TypeId::of::<K>(),
            extensions: &[],
            folder: "imported",
            settings: None,
            try_import: |assets, id| assets.try_import::<K>(id).map(drop),
            import_grid: None,
        }
    }

    /// Describes a kind `K` that is made from an image whose sidecar has a `grid`, as a sprite
    /// sheet is. Such an image is checked and packed both as a texture and as a `K`.
    pub const fn of_image_grids<K: Asset<Data: Packable>>() -> Self {
        Self {
            import_grid: Some(|assets, id| assets.try_import::<K>(id).map(ImportedData::new)),
            ..Self::of::<K>()
        }
    }

    /// Makes the files with these extensions assets of this kind, which [`Asset::import`] reads.
    /// Give them in lower case, without dots. A pack holds such a file as it is.
    pub const fn with_extensions(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    /// Makes each new sidecar list the fields of `S` with their defaults, to show what can be set.
    /// The editor's inspector edits them.
    pub const fn with_settings<S: Reflect>(self) -> Self {
        Self { settings: Some(SettingsType::of::<S>()), ..self }
    }

    /// Names the project's folder that [`import_into`](crate::import_into) copies such files to.
    pub const fn with_folder(self, folder: &'static str) -> Self {
        Self { folder, ..self }
    }

    /// The registered kind with this [`AssetKind::NAME`].
    pub fn named(name: &str) -> Option<Self> {
        REGISTERED.iter().find(|it| it.name == name).copied()
    }

    /// The registered kind that has this file's extension.
    pub(crate) fn by_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let is_own = |own: &&str| extension.eq_ignore_ascii_case(own);
        REGISTERED.iter().find(|it| it.extensions.iter().any(is_own)).copied()
    }

    /// The kind that a file loads as, if any. An importer may read the file to tell.
    pub fn of_file(path: &Path) -> Option<Self> {
        match FileKind::of(path) {
            Some(FileKind::Texture) => Self::named(kind::Texture::NAME),
            Some(FileKind::Material) => Self::named(kind::Material::NAME),
            Some(FileKind::Shader) => Self::named(kind::Shader::NAME),
            Some(kind) if kind.is_scene() => Self::named(kind::Prefab::NAME),
            Some(_) => None,
            None => Self::by_extension(path).or_else(|| identify(path)),
        }
    }

    /// The kinds that an image with a `grid` also loads as.
    pub(crate) fn of_grids() -> impl Iterator<Item = Self> {
        REGISTERED.iter().filter(|it| it.reads_image_grids()).copied()
    }

    /// The kind's [`AssetKind::NAME`].
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The type of its import settings, if it has any.
    pub fn settings(self) -> Option<SettingsType> {
        self.settings
    }

    /// Whether an image loads as this kind too; see [`of_image_grids`](Self::of_image_grids).
    pub fn reads_image_grids(self) -> bool {
        self.import_grid.is_some()
    }

    /// Imports a file afresh as this kind, and returns the other files that it
    /// [depends on](crate::Source::depends_on) directly. Faults that don't stop it from loading
    /// are logged as warnings.
    pub fn dependencies(self, assets: &Assets, file: &Path) -> Result<Vec<PathBuf>> {
        let mut outcome = self.try_import(assets, assets.id_of(file));
        if outcome.data.is_some() {
            outcome.faults.iter().for_each(|fault| log::warn!("{fault}"));
        }
        let (root, mut seen) = (assets.project().root(), FxHashSet::default());
        let named = std::mem::take(&mut outcome.dependencies).into_iter();
        let files = named.map(|path| paths::resolve(root, &path.to_string_lossy()));
        outcome.loaded().map(|()| files.filter(|path| seen.insert(path.clone())).collect())
    }

    pub(crate) fn folder(self) -> &'static Path {
        Path::new(self.folder)
    }

    /// Imports an asset afresh as this kind, and discards the data.
    pub(crate) fn try_import(self, assets: &Assets, id: AssetId) -> ImportOutcome<()> {
        (self.try_import)(assets, id)
    }

    /// Imports an image that has a `grid` as this kind. Returns `None` if this kind isn't made from
    /// images.
    pub(crate) fn import_grid(
        self,
        assets: &Assets,
        id: AssetId,
    ) -> Option<ImportOutcome<ImportedData>> {
        Some(self.import_grid?(assets, id))
    }
}

/// Whether a file counts as an asset even if nothing refers to it. Plain text doesn't, since it may
/// be anything.
pub(crate) fn is_asset(path: &Path) -> bool {
    match FileKind::of(path) {
        Some(kind) => kind.is_asset(),
        None => {
            AssetType::by_extension(path).is_some()
                || (!has_text_extension(path) && identify(path).is_some())
        }
    }
}

/// Whether a file is an asset, or is plain text that can be imported as one.
pub(crate) fn is_loadable(path: &Path) -> bool {
    is_asset(path) || (has_text_extension(path) && read_dependencies(path).is_ok())
}

/// The lines of a file's new sidecar, which show what can be set.
pub(crate) fn default_settings(path: &Path) -> Vec<Entry> {
    let settings = AssetType::of_file(path).and_then(|it| it.settings);
    let Some(Data::Struct(fields)) = settings.map(SettingsType::defaults) else {
        return Vec::new();
    };
    fields.into_iter().map(|(name, data)| Entry::new(name, data)).collect()
}

impl Project {
    /// The project's scenes and other assets, sorted by path. The list is empty for the bare
    /// project of a lone scene.
    pub fn asset_files(&self) -> Vec<PathBuf> {
        let mut files = self.own_folder().map(paths::walk).unwrap_or_default();
        files.retain(|file| is_asset(file));
        files
    }
}
