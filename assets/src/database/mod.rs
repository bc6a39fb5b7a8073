//! The asset database: ids, and one loaded copy of each asset.

mod catalog;
mod check;
mod exchanges;
mod fingerprint;
mod imported;
mod kinds;
mod loading;
mod manage;
mod moves;
mod settings;
mod sidecar;
mod source;
mod store;
mod survey;
mod upkeep;
mod watch;

use std::any::TypeId;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use filbert_jobs::Background;
use filbert_scene::{AssetId, AssetRef, Mesh, kind};
use filbert_tiles::Terrain;
use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use self::catalog::Catalog;
pub use self::kinds::Asset;
pub(crate) use self::kinds::{default_settings, has_shared_extension, is_asset};
pub use self::loading::{Admission, Handle, Progress};
pub(crate) use self::sidecar::Sidecar;
pub use self::source::Source;
pub(crate) use self::survey::derived_id;
pub use self::watch::{Sidecars, Watcher};
use crate::data::AssetLink;
use crate::error::{Error, Result};
use crate::files::{self, paths};
use crate::import::FileRef;
use crate::pack::Pack;
use crate::project::{Project, ProjectKind};
use crate::texture::{Image, Texture, TextureSettings};

/// A project's assets, as a resource. Clones share one database, so the world being edited and
/// the one being played hold one copy of each asset between them. It writes no file unasked.
#[derive(Clone)]
pub struct Assets(Arc<Database>);

struct Database {
    project: Project,
    settings: Mutex<settings::Current>,
    pack: Option<Pack>,
    catalog: Mutex<Catalog>,
    slots: Mutex<FxHashMap<(TypeId, AssetId), Arc<store::Slot>>>,
    /// Held through a refresh, so that an older reload never lands on a newer one.
    refreshing: Mutex<()>,
    /// What each import has found wrong, once the files are taken not to change.
    faults: OnceLock<Mutex<check::Faults>>,
    lane: OnceLock<Background>,
    tally: loading::Tally,
    admission: Mutex<Admission>,
    frames: AtomicU64,
    revision: AtomicU64,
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
        let catalog = Mutex::new(Catalog::new(project.clone(), pack.iter().flat_map(Pack::names)));
        Self(Arc::new(Database {
            settings: Mutex::new(settings::Current::of(&project)),
            project,
            pack,
            catalog,
            slots: Mutex::default(),
            refreshing: Mutex::default(),
            faults: OnceLock::new(),
            lane: OnceLock::new(),
            tally: loading::Tally::default(),
            admission: Mutex::default(),
            frames: AtomicU64::new(0),
            revision: AtomicU64::new(0),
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
        // The caller may have reached the project through a link.
        let path = if path.starts_with(root) { path } else { paths::in_real_folder(&path) };
        lock(&self.0.catalog).register(path)
    }

    /// The id of a file that the asset `owner` refers to, such as a model's image.
    pub fn id_within(&self, owner: AssetId, file: &FileRef) -> AssetId {
        let packed = self.0.pack.as_ref().and_then(|pack| pack.link(owner, file));
        packed.or_else(|| Some(self.id_of(file.path(self.path_of(owner)?)))).unwrap_or_default()
    }

    /// The bytes of a file that is no asset, such as a material's shader, from the pack or the disk.
    pub fn read_file(&self, id: AssetId) -> Result<Vec<u8>> {
        if let Some(file) = self.0.pack.as_ref().and_then(|pack| pack.file(id)) {
            return file;
        }
        let unknown = || Error::new(format!("no file in the project has the id {id}"));
        files::read(&self.path_of(id).ok_or_else(unknown)?)
    }

    /// Whether an asset's file exists, or the pack holds it.
    pub fn contains(&self, id: AssetId) -> bool {
        self.0.pack.as_ref().is_some_and(|pack| pack.cooked(id).is_some())
            || self.path_of(id).is_some_and(|path| path.is_file())
    }

    /// The absolute path at which an asset was last seen.
    pub fn path_of(&self, id: AssetId) -> Option<PathBuf> {
        lock(&self.0.catalog).path(id).map(Path::to_owned)
    }

    /// An asset's path as scenes spell it, such as `textures/crate.png`.
    pub fn name_of(&self, id: AssetId) -> Option<String> {
        Some(self.link_to(id).path).filter(|path| !path.is_empty())
    }

    /// [`get`](Self::get) for a texture. A reference to none gives one white pixel.
    pub fn texture(&self, texture: AssetRef<kind::Texture>) -> Arc<Texture> {
        self.get(texture)
    }

    /// The least and greatest corners of the box around a mesh, if there is anything of it.
    pub fn mesh_bounds(&self, mesh: Mesh) -> Option<[Vec3; 2]> {
        let half = match mesh {
            Mesh::Model { model, index } => {
                return self.get(model).meshes.get(index as usize)?.bounds();
            }
            Mesh::Plane => Vec3::new(0.5, 0.0, 0.5),
            _ => Vec3::splat(0.5),
        };
        Some([-half, half])
    }

    /// The least and greatest corners of the box around a terrain, if there is anything of it.
    pub fn terrain_bounds(&self, terrain: &Terrain) -> Option<[Vec3; 2]> {
        let grid = self.get(terrain.grid);
        let of_grid = [IVec2::ZERO, IVec2::new(grid.width as i32, grid.height as i32) - 1];
        let both = terrain.cells.bounds().into_iter().chain((grid.width > 0).then_some(of_grid));
        let [first, last] = both.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let own = terrain.cells.iter().filter_map(|(_, tile)| tile.index());
        let height = own.chain(grid.cells.iter().copied()).max()?.min(Terrain::MAX_HEIGHT);
        let half = Vec3::new(0.5, 0.0, 0.5) * terrain.cell_size;
        Some([terrain.cell_to_local(first, 0) - half, terrain.cell_to_local(last, height) + half])
    }

    /// Adds a texture made in code, in place of any earlier one of that name.
    ///
    /// # Panics
    /// If the image doesn't have the pixels that its size calls for.
    pub fn add_texture(&self, name: &str, image: Image) -> AssetRef<kind::Texture> {
        if let Err(error) = image.check() {
            panic!("texture {name:?}: {error}");
        }
        self.add(name, Texture::new(image, TextureSettings::default()))
    }

    /// Gives every asset a sidecar, gives copies ids of their own, and moves sidecars that were
    /// left behind. It does nothing unless the project is Filbert's. Returns what failed.
    #[doc(hidden)]
    pub fn write_sidecars(&self) -> Vec<Error> {
        if self.has_sidecars() { lock(&self.0.catalog).update(true) } else { Vec::new() }
    }

    fn has_sidecars(&self) -> bool {
        self.project().kind() == ProjectKind::Filbert
    }

    /// The sidecars that more than one file might belong to. None of those files is chosen.
    pub fn ambiguities(&self) -> Vec<Error> {
        lock(&self.0.catalog).ambiguities()
    }

    /// Changes whenever [`get`](Self::get) may give a different answer than before. Ask
    /// again then, and compare with [`Arc::ptr_eq`].
    pub fn revision(&self) -> u64 {
        self.0.revision.load(Ordering::Acquire)
    }

    pub(crate) fn follow(&self, link: &AssetLink) -> AssetId {
        lock(&self.0.catalog).follow(link)
    }

    pub(crate) fn link_to(&self, id: AssetId) -> AssetLink {
        lock(&self.0.catalog).link_to(id)
    }

    /// Makes the next search for a moved asset look at the disk again.
    pub(crate) fn forget_survey(&self) {
        if self.0.faults.get().is_none() {
            lock(&self.0.catalog).forget_survey();
        }
    }
}

/// The maps stay whole through a panic, so poison means nothing here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
