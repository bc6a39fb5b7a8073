//! The interface through which other crates teach the database to read foreign formats.

use std::path::Path;
use std::sync::LazyLock;

use super::{AssetType, Source};
use crate::error::{Error, Result};
use crate::files::{self, paths};
use crate::pack::ImportedData;
use crate::references::Dependency;

/// Converts files of other programs' formats into the data of assets. A pack then holds that data,
/// and not the file.
///
/// Register one with `register!(&MyImporter as &dyn Importer)`. If several recognise a file, the
/// first by name reads it. A kind of asset that reads its own files needs no importer; see
/// [`AssetType::with_extensions`].
pub trait Importer: Sync {
    /// A unique name, which decides the order in which importers are asked.
    fn name(&self) -> &'static str;

    /// The kind of asset that this file imports as, with that kind's settings, or `None` if the
    /// file is not in one of this importer's formats. It is called for every file of a project, so
    /// it should go by the extension wherever it can.
    fn identify(&self, path: &Path) -> Option<AssetType>;

    /// Reads the source's file, and reports the other files that it uses to the source.
    fn import(&self, source: &mut Source<'_>) -> Result<ImportedData>;

    /// Reads a file that may be in no project, with the default settings. Returns the other files
    /// that it uses, and the warnings.
    fn dependencies(&self, path: &Path) -> Result<(Vec<Dependency>, Vec<Error>)>;

    /// Whether this importer is asked last, and is given the files that no other recognises, so
    /// that its error can say what is wrong with them. Filbert's own importer is a fallback.
    fn is_fallback(&self) -> bool {
        false
    }

    /// The extensions that this importer shares with unrelated programs, such as `json`. If such a
    /// file can't be imported and nothing uses it, that is not a fault.
    fn shared_extensions(&self) -> &[&str] {
        &[]
    }

    /// The extensions that this importer reads but that any text may have, such as `txt`. Such a
    /// file counts as an asset only once something refers to it.
    fn text_extensions(&self) -> &[&str] {
        &[]
    }

    /// Whether this file can hold images that load as textures; see
    /// [`EmbeddedImage`](crate::EmbeddedImage).
    fn embeds_images(&self, _path: &Path) -> bool {
        false
    }

    /// The PNG or JPEG bytes of one of the images in `file`, or `None` if it has no such image.
    fn embedded_image(
        &self,
        _file: &Path,
        _number: usize,
        _source: &mut Source<'_>,
    ) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

inventory::collect!(&'static dyn Importer);

/// Every registered importer. The list is sorted, since the order of registration depends on the
/// linker.
static IMPORTERS: LazyLock<Vec<&dyn Importer>> = LazyLock::new(|| {
    let mut all: Vec<_> = inventory::iter::<&dyn Importer>().copied().collect();
    all.sort_by_key(|it| (it.is_fallback(), it.name()));
    all
});

/// The importer to read a file with.
pub(super) fn importer_for(path: &Path) -> Result<&'static dyn Importer> {
    let found = IMPORTERS.iter().find(|it| it.is_fallback() || it.identify(path).is_some());
    found.copied().ok_or_else(|| {
        let missing = files::metadata(path).err();
        missing.unwrap_or_else(|| Error::about(path, "this program has no importer for this file"))
    })
}

/// The importer that reads the images inside a file.
pub(super) fn image_importer_for(path: &Path) -> Option<&'static dyn Importer> {
    IMPORTERS.iter().find(|it| it.embeds_images(path)).copied()
}

/// The kind of asset that an importer makes of a file.
pub(crate) fn identify(path: &Path) -> Option<AssetType> {
    IMPORTERS.iter().find_map(|it| it.identify(path))
}

/// See [`Importer::dependencies`].
pub(crate) fn read_dependencies(path: &Path) -> Result<(Vec<Dependency>, Vec<Error>)> {
    importer_for(path)?.dependencies(path)
}

/// See [`Importer::shared_extensions`].
pub(crate) fn has_shared_extension(path: &Path) -> bool {
    let extension = paths::extension(path);
    IMPORTERS.iter().any(|it| it.shared_extensions().contains(&&*extension))
}

/// See [`Importer::text_extensions`].
pub(crate) fn has_text_extension(path: &Path) -> bool {
    let extension = paths::extension(path);
    IMPORTERS.iter().any(|it| it.text_extensions().contains(&&*extension))
}
