//! [`Assets`], the public handle to a project's assets.
//!
//! The handle only connects parts that don't know of each other:
//!
//! | Part | Job |
//! |---|---|
//! | [`Catalog`] | Which id belongs to which file |
//! | [`Store`] | One loaded copy of each asset |
//! | [`LoadQueue`] | Loading in the background |
//! | [`Pack`] | The cooked assets of an exported game |
//! | [`LiveSettings`] | The project's settings, kept up to date with their file |
//! | [`FaultCache`] | What imports have found wrong, so that a check runs once |

mod asset;
mod asset_type;
mod check;
mod fault_cache;
mod handle;
mod importer;
mod loading;
mod reload;
mod settings_type;
mod source;
mod textures;
mod watch;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use filbert_scene::AssetId;

pub use self::asset::Asset;
pub use self::asset_type::AssetType;
pub(crate) use self::asset_type::{default_settings, is_asset, is_loadable};
use self::fault_cache::FaultCache;
pub use self::handle::Handle;
pub use self::importer::Importer;
pub(crate) use self::importer::{
    has_shared_extension, has_text_extension, identify, read_dependencies,
};
pub(crate) use self::loading::ImportOutcome;
pub use self::settings_type::SettingsType;
pub use self::source::Source;
pub use self::textures::EmbeddedImage;
pub use self::watch::{Sidecars, Watcher};
use crate::data::AssetLink;
use crate::error::{Error, Result};
use crate::files::{self, paths};
use crate::ids::{Catalog, FileRules};
use crate::load_queue::LoadQueue;
use crate::pack::Pack;
use crate::project::{LiveSettings, Project, ProjectKind};
use crate::references::FileRef;
use crate::store::Store;
use crate::sync::lock;

/// A project's assets, as a resource. Clones share one database, so the world being edited and the
/// one being played hold one copy of each asset between them. It writes a file only when it is
/// asked to.
#[derive(Clone)]
pub struct Assets(Arc<Database>);

struct Database {
    project: Project,
    settings: LiveSettings,
    pack: Option<Pack>,
    catalog: Mutex<Catalog>,
    store: Store<Assets>,
    queue: LoadQueue,
    faults: FaultCache,
    /// This lock is held throughout a reload, so that an older reload never overwrites a newer one.
    reloading: Mutex<()>,
}

impl Assets {
    /// An empty database for a project. Files are read when they are first asked for.
    pub fn new(project: Project) -> Self {
        Self::open(project, None)
    }

    /// A database that takes assets from a pack, and those that the pack lacks from the project.
    pub fn with_pack(project: Project, pack: Pack) -> Self {
        Self::open(project, Some(pack))
    }

    fn open(project: Project, pack: Option<Pack>) -> Self {
        let rules = FileRules { is_asset, default_settings };
        let catalog = Catalog::new(project.clone(), rules, pack.iter().flat_map(Pack::names));
        Self(Arc::new(Database {
            settings: LiveSettings::of(&project),
            project,
            pack,
            catalog: Mutex::new(catalog),
            store: Store::new(),
            queue: LoadQueue::default(),
            faults: FaultCache::default(),
            reloading: Mutex::default(),
        }))
    }

    /// Whether the two share one database.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The project that the assets belong to.
    pub fn project(&self) -> &Project {
        &self.0.project
    }

    /// The id of the file at `path`, which is absolute or starts from the project's root. It is
    /// the one in the file's sidecar, or else derived from the path.
    pub fn id_of(&self, path: impl AsRef<Path>) -> AssetId {
        let root = self.project().root();
        let path = paths::resolve(root, &path.as_ref().to_string_lossy());
        // The caller may have reached the project through a symbolic link.
        let path = if path.starts_with(root) { path } else { paths::in_real_folder(&path) };
        self.catalog().register(path)
    }

    /// The id of the file at `path`, if it exists. The answer is kept until the next refresh, so
    /// asking again doesn't touch the disk.
    pub(crate) fn find(&self, path: &str) -> Option<AssetId> {
        if let Some(&id) = self.catalog().found.get(path) {
            return Some(id);
        }
        let id = Some(self.id_of(path)).filter(|&id| self.contains(id))?;
        self.catalog().found.insert(path.into(), id);
        Some(id)
    }

    /// The id of a file that the asset `owner` refers to, such as a model's image.
    pub fn id_within(&self, owner: AssetId, file: &FileRef) -> AssetId {
        let packed = self.pack().and_then(|pack| pack.link(owner, file));
        packed.or_else(|| Some(self.id_of(file.path(self.path_of(owner)?)))).unwrap_or_default()
    }

    /// The bytes of a file as it was written, such as a material's shader, from the pack or the
    /// disk.
    pub fn read_file(&self, id: AssetId) -> Result<Vec<u8>> {
        if let Some(file) = self.pack().and_then(|pack| pack.file(id)) {
            return file;
        }
        let unknown = || Error::new(format!("no file in the project has the id {id}"));
        files::read(&self.path_of(id).ok_or_else(unknown)?)
    }

    /// Whether an asset's file exists, or the pack holds it.
    pub fn contains(&self, id: AssetId) -> bool {
        self.pack().is_some_and(|pack| pack.asset(id).is_some())
            || self.path_of(id).is_some_and(|path| path.is_file())
    }

    /// The absolute path at which an asset was last seen.
    pub fn path_of(&self, id: AssetId) -> Option<PathBuf> {
        self.catalog().path(id).map(Path::to_owned)
    }

    /// An asset's path as scenes write it, such as `textures/crate.png`.
    pub fn name_of(&self, id: AssetId) -> Option<String> {
        Some(self.link_to(id).path).filter(|path| !path.is_empty())
    }

    /// Brings the project's sidecars up to date, and returns the errors. Every asset gets a
    /// sidecar, copies get ids of their own, and a sidecar that was left behind moves to its file.
    /// It does nothing unless the project is Filbert's.
    ///
    /// A new sidecar takes the id that its file's path gave, so scenes written before it also
    /// follow later moves. A sidecar that can't be read is left as it is. The player and
    /// `filbert check` identify files by the same rules as this, but write nothing:
    ///
    /// - A file that moved alone is found by its bytes. If those changed too, it is found as the
    ///   only file of its name with no sidecar.
    /// - Files that were renamed to each other's names are each found by their bytes. A new file
    ///   that takes the name left free gets a new id. If the last rename overwrote a file,
    ///   references to the overwritten file lead to the renamed one, with a warning.
    /// - A copy gets a new id, even if the original is then edited.
    /// - A project's `start_scene`, and references with no id, follow a move unless another file
    ///   now has the old path.
    pub fn write_sidecars(&self) -> Vec<Error> {
        if self.has_sidecars() { self.catalog().update(true) } else { Vec::new() }
    }

    /// Reports each sidecar that more than one file might belong to. No file is given its id.
    ///
    /// These sidecars are not written until the user has chosen. The ambiguous cases are:
    ///
    /// - Several files match a sidecar equally well, or one has its bytes and another its name.
    /// - Several copies of a sidecar might be the original.
    /// - One file was renamed alone and a new one took its name, so the old one may be a backup.
    ///   The same goes for a series of files that were copied over each other, and for a
    ///   renumbered series in which two files are equal.
    ///
    /// A rename is told from a copy by the file's timestamps, which a checkout or a copy of the
    /// project loses. A single renamed file whose name was reused then counts as a backup.
    pub fn ambiguities(&self) -> Vec<Error> {
        self.catalog().ambiguities()
    }

    /// A number that changes whenever [`get`](Self::get) may give different data than before. To
    /// see whether one asset has changed, get it again and compare with [`Arc::ptr_eq`].
    pub fn revision(&self) -> u64 {
        self.0.store.revision()
    }

    /// Resolves a link from a file to the asset's current id.
    pub(crate) fn follow(&self, link: &AssetLink) -> AssetId {
        self.catalog().follow(link)
    }

    /// The link that a file should hold for an asset.
    pub(crate) fn link_to(&self, id: AssetId) -> AssetLink {
        self.catalog().link_to(id)
    }

    /// Makes the next search for a moved asset look at the disk again.
    pub(crate) fn invalidate_scan(&self) {
        if !self.0.faults.is_enabled() {
            self.catalog().invalidate_scan();
        }
    }

    pub(crate) fn catalog(&self) -> MutexGuard<'_, Catalog> {
        lock(&self.0.catalog)
    }

    fn pack(&self) -> Option<&Pack> {
        self.0.pack.as_ref()
    }

    fn has_sidecars(&self) -> bool {
        self.project().kind() == ProjectKind::Filbert
    }
}

/// The assets of the current folder, with no project file.
impl Default for Assets {
    fn default() -> Self {
        Self::new(Project::bare("."))
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Assets").field(&self.project().root()).finish()
    }
}
