//! The links of one kind, indexed from both ends.

use rustc_hash::FxHashMap;

use super::authored::Draft;
use super::lists::{Lists, NONE};
use super::paged_vec::PagedVec;
use super::{Related, Relation};
use crate::{Entity, WorldError};

/// A position that is past the end of any list.
pub(super) const LAST: usize = usize::MAX;

#[derive(Clone)]
struct Link<R> {
    source: Entity,
    target: Entity,
    /// The chunk that lists the source among the target's sources.
    source_chunk: u32,
    /// The chunk that lists the target among the source's targets, in a kind with many.
    target_chunk: u32,
    data: R,
}

/// Finds a link by its ends. A kind uses only one of the two fields.
#[derive(Clone, Default)]
struct Links<R> {
    /// By the source's index, in a kind with one target.
    by_source: PagedVec<Option<Link<R>>>,
    /// In a kind with many targets. Nothing iterates over this, so its order never shows.
    by_pair: FxHashMap<(Entity, Entity), Link<R>>,
}

impl<R: Relation> Links<R> {
    /// The only link of a source, in a kind with one target.
    #[inline]
    fn only(&self, source: Entity) -> Option<&Link<R>> {
        self.by_source.get(source.index() as usize)?.as_ref().filter(|link| link.source == source)
    }

    #[inline]
    fn get(&self, source: Entity, target: Entity) -> Option<&Link<R>> {
        match R::MANY_TARGETS {
            true => self.by_pair.get(&(source, target)),
            false => self.only(source).filter(|link| link.target == target),
        }
    }

    #[inline]
    fn get_mut(&mut self, source: Entity, target: Entity) -> Option<&mut Link<R>> {
        if R::MANY_TARGETS {
            return self.by_pair.get_mut(&(source, target));
        }
        let link = self.by_source.get_mut(source.index() as usize)?.as_mut();
        link.filter(|link| (link.source, link.target) == (source, target))
    }

    #[inline]
    fn insert(&mut self, link: Link<R>) {
        let (source, target) = (link.source, link.target);
        match R::MANY_TARGETS {
            true => _ = self.by_pair.insert((source, target), link),
            false => *self.by_source.slot(source) = Some(link),
        }
    }

    #[inline]
    fn remove(&mut self, source: Entity, target: Entity) -> Option<Link<R>> {
        if R::MANY_TARGETS {
            return self.by_pair.remove(&(source, target));
        }
        let slot = self.by_source.get_mut(source.index() as usize)?;
        slot.take_if(|link| (link.source, link.target) == (source, target))
    }

    /// Records the new chunks of the sources of `target`.
    fn moved_sources(&mut self, target: Entity) -> impl FnMut(Entity, u32) {
        move |source, chunk| {
            self.get_mut(source, target).expect("it is listed").source_chunk = chunk
        }
    }

    /// Records the new chunks of the targets of `source`.
    fn moved_targets(&mut self, source: Entity) -> impl FnMut(Entity, u32) {
        move |target, chunk| {
            self.get_mut(source, target).expect("it is listed").target_chunk = chunk
        }
    }
}

/// Every link of the kind `R`. It is a resource, so a system takes `Res<Relations<R>>` to read it,
/// or `ResMut<Relations<R>>` to change links' data too.
///
/// Make and break links with [`World::relate`](crate::World::relate) and
/// [`World::unrelate`](crate::World::unrelate), or with the commands of the same names.
#[derive(Clone, Default)]
pub struct Relations<R> {
    links: Links<R>,
    pub(super) sources: Lists,
    /// It stays empty in a kind with one target.
    targets: Lists,
    len: usize,
    /// Each source that has drafts, by its index. It stays empty unless the kind is authored.
    drafts: PagedVec<Option<(Entity, Vec<Draft<R>>)>>,
}

impl<R: Relation> Relations<R> {
    /// A store of these links, each a source, its data and its target, as if they were made in this
    /// order. It is for decoding a resource that [contains a store](Relation::store).
    ///
    /// It fails if an entity is dangling, or if an acyclic kind would have a cycle. The memory used
    /// grows with the highest entity index, so check indices that come from a file.
    pub fn from_links(
        links: impl IntoIterator<Item = (Entity, R, Entity)>,
    ) -> Result<Self, WorldError> {
        let mut new = Self::default();
        for (source, data, target) in links {
            if source == Entity::DANGLING || target == Entity::DANGLING {
                return Err(WorldError::NoSuchEntity(Entity::DANGLING));
            }
            new.link(source, data, target, LAST);
        }
        match R::ACYCLIC.then(|| new.link_below_cycle()).flatten() {
            Some((from, to)) => Err(Self::cycle_error(from, to)),
            None => Ok(new),
        }
    }

    #[cold]
    pub(super) fn cycle_error(from: Entity, to: Entity) -> WorldError {
        WorldError::RelationCycle { relation: R::name().into(), from, to }
    }

    /// How many links there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no links.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The target of `source`, or its first one if the kind has many.
    #[inline]
    pub fn target(&self, source: Entity) -> Option<Entity> {
        match R::MANY_TARGETS {
            true => self.targets.of(source).next(),
            false => self.links.only(source).map(|link| link.target),
        }
    }

    /// The targets of `source`, in the order that they were linked.
    #[inline]
    pub fn targets(&self, source: Entity) -> Related<'_> {
        match R::MANY_TARGETS {
            true => self.targets.of(source),
            false => Related::of_one(self.links.only(source).map(|link| &link.target)),
        }
    }

    /// The sources of `target`, in the order that they were linked or
    /// [placed](crate::World::relate_at).
    #[inline]
    pub fn sources(&self, target: Entity) -> Related<'_> {
        self.sources.of(target)
    }

    /// The source that follows `source` among the sources of `target`.
    #[inline]
    pub fn source_after(&self, source: Entity, target: Entity) -> Option<Entity> {
        self.sources.chunks.after(source, self.links.get(source, target)?.source_chunk)
    }

    /// Whether `source` is linked to `target`.
    #[inline]
    pub fn contains(&self, source: Entity, target: Entity) -> bool {
        self.links.get(source, target).is_some()
    }

    /// The data of the link from `source` to `target`.
    #[inline]
    pub fn get(&self, source: Entity, target: Entity) -> Option<&R> {
        self.links.get(source, target).map(|link| &link.data)
    }

    /// The data of the link from `source` to `target`, for writing.
    #[inline]
    pub fn get_mut(&mut self, source: Entity, target: Entity) -> Option<&mut R> {
        self.links.get_mut(source, target).map(|link| &mut link.data)
    }

    /// Each target of `source`, in order, with the link's data.
    #[inline]
    pub fn links_from(&self, source: Entity) -> impl Iterator<Item = (Entity, &R)> {
        self.targets(source).filter_map(move |target| Some((target, self.get(source, target)?)))
    }

    /// Each source of `target`, in order, with the link's data.
    #[inline]
    pub fn links_to(&self, target: Entity) -> impl Iterator<Item = (Entity, &R)> {
        self.sources(target).filter_map(move |source| Some((source, self.get(source, target)?)))
    }

    /// Every link's source, data and target: by the source's index, and then in its targets' order.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &R, Entity)> {
        let one = self.links.by_source.iter().flatten().map(|it| (it.source, &it.data, it.target));
        let sources = (0..self.targets.extent()).filter_map(|index| self.targets.owner_at(index));
        one.chain(sources.flat_map(|source| {
            self.links_from(source).map(move |(target, data)| (source, data, target))
        }))
    }

    /// Calls `visit` with every link, in the order of [`iter`](Self::iter), to change its data.
    pub fn for_each_mut(&mut self, mut visit: impl FnMut(Entity, &mut R, Entity)) {
        for link in self.links.by_source.iter_mut().flatten() {
            visit(link.source, &mut link.data, link.target);
        }
        for source in (0..self.targets.extent()).filter_map(|index| self.targets.owner_at(index)) {
            for target in self.targets.of(source) {
                let link = self.links.get_mut(source, target).expect("it is listed");
                visit(source, &mut link.data, target);
            }
        }
    }

    /// No linked entity has this index or a higher one.
    pub(super) fn extent(&self) -> usize {
        let sources = self.links.by_source.len().max(self.targets.extent()).max(self.drafts.len());
        sources.max(self.sources.extent())
    }

    /// The entity with this index, if it has links or drafts.
    #[inline]
    pub(super) fn entity_at(&self, index: usize) -> Option<Entity> {
        let source = match R::MANY_TARGETS {
            true => self.targets.owner_at(index),
            false => self.links.by_source.get(index).and_then(|it| Some(it.as_ref()?.source)),
        };
        let drafter = || Some(self.drafts.get(index)?.as_ref()?.0);
        source.or_else(|| self.sources.owner_at(index)).or_else(drafter)
    }

    /// Whether the entity has links or drafts.
    #[inline]
    pub(super) fn knows(&self, entity: Entity) -> bool {
        self.entity_at(entity.index() as usize) == Some(entity)
    }

    /// An earlier entity with this index that has left links behind. That happens only if it was
    /// despawned while this store was out of the world.
    #[inline]
    pub(super) fn predecessor(&self, entity: Entity) -> Option<Entity> {
        self.entity_at(entity.index() as usize).filter(|&it| it != entity)
    }

    /// The target that `source` loses when it is newly linked to `target`.
    #[inline]
    pub(super) fn displaced_by(&self, source: Entity, target: Entity) -> Option<Entity> {
        match R::MANY_TARGETS {
            true => self.contains(source, target).then_some(target),
            false => self.target(source),
        }
    }

    /// Adds a link at `position` among the sources. Returns the data of the one that it displaces.
    #[inline]
    pub(super) fn link(
        &mut self,
        source: Entity,
        data: R,
        target: Entity,
        position: usize,
    ) -> Option<R> {
        let displaced = self.displaced_by(source, target).and_then(|old| self.unlink(source, old));
        // An entity that has links already has no predecessor, and looking could miss the cache.
        if displaced.is_none() && self.targets.of(source).len() == 0 {
            self.evict_predecessor(source);
            if !R::MANY_TARGETS {
                self.set_drafts(source, None);
            }
        }
        if self.sources(target).len() == 0 {
            self.evict_predecessor(target);
        }
        let source_chunk =
            self.sources.insert(target, source, position, self.links.moved_sources(target));
        let target_chunk = match R::MANY_TARGETS {
            true => self.targets.insert(source, target, LAST, self.links.moved_targets(source)),
            false => NONE,
        };
        self.links.insert(Link { source, target, source_chunk, target_chunk, data });
        self.len += 1;
        displaced
    }

    #[inline]
    pub(super) fn unlink(&mut self, source: Entity, target: Entity) -> Option<R> {
        let link = self.links.remove(source, target)?;
        self.sources.remove(target, source, link.source_chunk, self.links.moved_sources(target));
        if R::MANY_TARGETS {
            let moved = self.links.moved_targets(source);
            self.targets.remove(source, target, link.target_chunk, moved);
        }
        self.len -= 1;
        Some(link.data)
    }

    /// Removes every link to or from `entity`, and its drafts.
    #[cold]
    pub(super) fn unlink_all(&mut self, entity: Entity) {
        self.set_drafts(entity, None);
        while let Some(source) = self.sources(entity).next() {
            self.unlink(source, entity);
        }
        while let Some(target) = self.target(entity) {
            self.unlink(entity, target);
        }
    }

    /// Removes what a [`predecessor`](Self::predecessor) has left.
    #[inline]
    fn evict_predecessor(&mut self, entity: Entity) {
        if let Some(former) = self.predecessor(entity) {
            self.unlink_all(former);
        }
    }

    pub(super) fn drafts(&self, source: Entity) -> Option<&Vec<Draft<R>>> {
        let (owner, drafts) = self.drafts.get(source.index() as usize)?.as_ref()?;
        (*owner == source).then_some(drafts)
    }

    #[inline]
    pub(super) fn set_drafts(&mut self, source: Entity, drafts: Option<Vec<Draft<R>>>) {
        if let Some(drafts) = drafts {
            self.evict_predecessor(source);
            *self.drafts.slot(source) = Some((source, drafts));
        } else if let Some(slot) = self.drafts.get_mut(source.index() as usize) {
            slot.take_if(|(owner, _)| *owner == source);
        }
    }

    /// Makes `target` the last of the targets of `source`, if it is one of several.
    pub(super) fn move_target_last(&mut self, source: Entity, target: Entity) {
        let link = self.links.get(source, target).filter(|_| R::MANY_TARGETS);
        let Some(chunk) = link.map(|link| link.target_chunk) else { return };
        self.targets.reinsert(source, target, chunk, LAST, self.links.moved_targets(source));
    }

    /// Moves `source` to `position` among the sources of `target`, if it is one of them.
    pub(super) fn move_source(&mut self, source: Entity, target: Entity, position: usize) {
        let Some(chunk) = self.links.get(source, target).map(|it| it.source_chunk) else { return };
        self.sources.reinsert(target, source, chunk, position, self.links.moved_sources(target));
    }
}

impl<R: Relation> std::fmt::Debug for Relations<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct(&<Self as crate::Reflect>::name())
            .field("links", &self.len)
            .finish_non_exhaustive()
    }
}
