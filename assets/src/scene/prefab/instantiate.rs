//! Makes instances of prefabs while a game runs, from a cache of compiled prefabs.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{AssetId, AssetRef, Hierarchy, StableId, StableIds, Transform, kind};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::compiled::CompiledPrefab;
use super::template::PrefabRef;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::scene::{Scene, SceneEntity, prepare_world};

/// A compiled prefab is dropped after a whole period of this many frames without use, so that its
/// asset can unload.
const FRAMES_BETWEEN_SWEEPS: u32 = 3600;

/// Makes an instance of a prefab, as the last child of `parent` or the last root, and returns it.
///
/// The prefab is compiled on first use, and again whenever it changes. After that an instance is a
/// copy of ready values. Hooks run once all of its entities have all of their components, and
/// before they have their parents. On an error, no entity is added.
pub fn instantiate(
    world: &mut World,
    prefab: AssetRef<kind::Prefab>,
    parent: Option<Entity>,
) -> Result<Entity> {
    with_compiled(world, prefab, |world, ready| ready.spawn(world, parent, None))
}

/// Like [`instantiate`], once for each translation, and appends the instances to `instances`.
///
/// A root with no [`Transform`] gets one if any of its children has one, and otherwise this fails.
/// The instances that were made before an error stay.
pub fn instantiate_many(
    world: &mut World,
    prefab: AssetRef<kind::Prefab>,
    translations: impl IntoIterator<Item = Vec3>,
    parent: Option<Entity>,
    instances: &mut Vec<Entity>,
) -> Result<()> {
    let mut translations = translations.into_iter().peekable();
    while translations.peek().is_some() {
        with_compiled(world, prefab, |world, ready| {
            // A hook may change the world's types, and then the prefab must be compiled again.
            while let Some(translation) = translations.next_if(|_| ready.compiled.fits(world)) {
                instances.push(ready.spawn(world, parent, Some(translation))?);
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Like [`instantiate`], with this translation in place of the prefab's own.
#[inline]
pub(crate) fn instantiate_at(
    world: &mut World,
    prefab: PrefabRef,
    translation: Vec3,
    parent: Option<Entity>,
) -> Result<Entity> {
    with_compiled(world, prefab, |world, ready| ready.spawn(world, parent, Some(translation)))
}

/// A database, and its revision at some moment.
#[derive(Clone)]
struct Revision(Assets, u64);

impl Revision {
    #[inline]
    fn is_current(&self, assets: &Assets) -> bool {
        self.0.is(assets) && self.1 == assets.revision()
    }
}

/// A compiled prefab, and scratch space for the entities of one instance.
struct Ready {
    prefab: PrefabRef,
    compiled: Arc<CompiledPrefab>,
    /// The database, as it was when the prefab was last checked against it.
    seen: Revision,
    entities: Vec<Entity>,
}

impl Ready {
    #[inline(always)]
    fn is_current(&self, world: &World) -> bool {
        self.compiled.fits(world) && world.resource().is_some_and(|it| self.seen.is_current(it))
    }

    #[inline(always)]
    fn spawn(
        &mut self,
        world: &mut World,
        parent: Option<Entity>,
        translation: Option<Vec3>,
    ) -> Result<Entity> {
        if parent.is_some_and(|parent| !world.contains(parent)) {
            return Err(Error::new("The parent was destroyed."));
        }
        let ids = world.resource_mut::<StableIds>().ok_or_else(|| {
            Error::new("the world cannot hold a scene: `filbert_scene::install` was not called")
        })?;
        let id = ids.next_id();
        let root = match self.compiled.can_spawn(ids, id) {
            true => self.compiled.spawn(world, id, parent, &mut self.entities)?,
            false => expand(world, self.prefab, id, parent)?,
        };
        let Some(translation) = translation else { return Ok(root) };
        match world.get_mut::<Transform>(root) {
            Some(transform) => transform.translation = translation,
            None => place_group(world, root, self.prefab, translation)?,
        }
        Ok(root)
    }
}

/// Places an instance whose root has no [`Transform`], as when its prefab has several roots. It
/// gets one if that would move any of its children. If not, it is despawned.
#[cold]
fn place_group(world: &mut World, root: Entity, prefab: PrefabRef, at: Vec3) -> Result<()> {
    let mut children = world.resource::<Hierarchy>().into_iter().flat_map(|it| it.children(root));
    let can_move = children.any(|child| world.has::<Transform>(child));
    drop(children);
    if can_move {
        return world.insert_one(root, Transform::from_translation(at)).map_err(Error::new);
    }
    _ = world.despawn(root);
    let name = prefab.id().and_then(|id| world.resource::<Assets>()?.name_of(id));
    Err(Error::new(format!(
        "\"{}\" can't be placed: it has no Transform.",
        name.unwrap_or_default()
    )))
}

/// Lends out a prefab's compiled form. Instances tend to come in bursts, so the latest form is kept
/// at hand.
#[inline]
fn with_compiled<T>(
    world: &mut World,
    prefab: PrefabRef,
    work: impl FnOnce(&mut World, &mut Ready) -> Result<T>,
) -> Result<T> {
    let latest = world.resource_mut::<CompiledPrefabs>().and_then(|it| it.latest.take());
    let mut ready = match latest {
        Some(ready) if ready.prefab == prefab && ready.is_current(world) => ready,
        other => prepare(world, prefab, other)?,
    };
    let result = work(world, &mut ready);
    if let Some(cache) = world.resource_mut::<CompiledPrefabs>() {
        cache.latest = Some(ready);
    }
    result
}

/// Gets a prefab ready, reusing the memory of the one that was.
fn prepare(world: &mut World, prefab: PrefabRef, old: Option<Box<Ready>>) -> Result<Box<Ready>> {
    let compiled = compiled(world, prefab)?;
    let seen = world.resource().and_then(|cache: &CompiledPrefabs| cache.seen.clone());
    let seen = seen.expect("compiling checks the cache");
    let new = Ready { prefab, compiled, seen, entities: Vec::new() };
    let Some(mut ready) = old else { return Ok(Box::new(new)) };
    *ready = Ready { entities: std::mem::take(&mut ready.entities), ..new };
    Ok(ready)
}

/// Fails unless the reference is to a prefab or a scene that loads.
pub(crate) fn require_loaded(world: &World, prefab: PrefabRef) -> Result<&Assets> {
    let assets =
        world.resource::<Assets>().ok_or_else(|| Error::new("This world has no assets."))?;
    let id = prefab.id().ok_or_else(|| Error::new("The Prefab has not been set."))?;
    if !assets.get(prefab).is_placeholder {
        return Ok(assets);
    }
    let name = assets.name_of(id).unwrap_or_else(|| id.to_string());
    Err(Error::new(format!("\"{name}\" is missing, or is not a prefab or a scene.")))
}

/// Makes an instance as loading a scene does, which is many times slower than copying one.
#[cold]
fn expand(
    world: &mut World,
    prefab: PrefabRef,
    id: StableId,
    parent: Option<Entity>,
) -> Result<Entity> {
    let mut scene = Scene::default();
    scene.entities.push(SceneEntity::instance(id, prefab, require_loaded(world, prefab)?));
    Ok(scene.insert(world, parent, None)?[0])
}

/// The prefabs that a world has instantiated lately. It is a cache, so it is outside the state.
#[derive(Default)]
pub(in crate::scene) struct CompiledPrefabs {
    by_id: FxHashMap<AssetId, Entry>,
    /// The database that they came from, and its revision when they were last checked.
    seen: Option<Revision>,
    frames_since_sweep: u32,
    /// The prefab that was used last, unless it is in use now.
    latest: Option<Box<Ready>>,
}

struct Entry {
    compiled: Arc<CompiledPrefab>,
    /// Whether it has been used since the last sweep.
    is_used: bool,
}

impl CompiledPrefabs {
    /// Counts a frame, and now and then drops the prefabs that have long been unused.
    pub fn begin_frame(&mut self) {
        self.frames_since_sweep = (self.frames_since_sweep + 1) % FRAMES_BETWEEN_SWEEPS;
        if self.frames_since_sweep == 0 {
            self.latest = None;
            self.by_id.retain(|_, entry| std::mem::take(&mut entry.is_used));
        }
    }

    fn is_checked_against(&self, assets: &Assets) -> bool {
        self.seen.as_ref().is_some_and(|seen| seen.is_current(assets))
    }

    /// Drops the prefabs whose files have changed.
    fn check_against(&mut self, assets: &Assets) {
        if !self.is_checked_against(assets) {
            // The revision is read first, so that a reload on another thread is not missed.
            self.seen = Some(Revision(assets.clone(), assets.revision()));
            self.by_id.retain(|_, entry| !entry.compiled.is_outdated(assets));
        }
    }
}

#[inline]
fn compiled(world: &mut World, prefab: PrefabRef) -> Result<Arc<CompiledPrefab>> {
    let ready = || {
        let cache = world.resource::<CompiledPrefabs>()?;
        let entry = cache.by_id.get(&prefab.id()?).filter(|entry| entry.is_used)?;
        let is_current = cache.is_checked_against(world.resource()?) && entry.compiled.fits(world);
        is_current.then(|| entry.compiled.clone())
    };
    ready().map_or_else(|| check_or_compile(world, prefab), Ok)
}

#[cold]
fn check_or_compile(world: &mut World, prefab: PrefabRef) -> Result<Arc<CompiledPrefab>> {
    let (assets, id) = (require_loaded(world, prefab)?.clone(), prefab.id().unwrap_or_default());
    if world.resource::<CompiledPrefabs>().is_none() {
        prepare_world(world, assets.clone());
    }
    let cache = world.resource_mut::<CompiledPrefabs>().expect("the world is prepared");
    cache.check_against(&assets);
    let compiled = match cache.by_id.remove(&id).filter(|entry| entry.compiled.fits(world)) {
        Some(entry) => entry.compiled,
        None => Arc::new(CompiledPrefab::new(world, &assets, prefab)?),
    };
    let cache = world.resource_mut::<CompiledPrefabs>().expect("the world is prepared");
    cache.by_id.insert(id, Entry { compiled: compiled.clone(), is_used: true });
    Ok(compiled)
}
