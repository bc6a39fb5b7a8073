//! One ordered list of entities that belongs to no target.

use super::Related;
use super::lists::{Chunks, Head};
use super::paged_vec::PagedVec;
use crate::Entity;

/// An ordered set of entities, with the same costs and iterator as a target's sources.
///
/// It suits a list that goes with a relationship but has no target, such as the roots of a forest.
/// It is a plain collection, so a despawned entity stays until it is removed, or until another
/// entity with its index is inserted.
#[derive(Clone, Default)]
pub struct OrderedEntities {
    head: Head,
    chunks: Chunks,
    /// Each member and its chunk, by the member's index.
    members: PagedVec<Option<(Entity, u32)>>,
}

fn record_in(members: &mut PagedVec<Option<(Entity, u32)>>) -> impl FnMut(Entity, u32) {
    |entity, chunk| *members.slot(entity) = Some((entity, chunk))
}

impl OrderedEntities {
    /// The entities, in order.
    #[inline]
    pub fn iter(&self) -> Related<'_> {
        self.chunks.iter(self.head)
    }

    fn member_at(&self, index: u32) -> Option<(Entity, u32)> {
        *self.members.get(index as usize)?
    }

    /// Whether `entity` is in the set.
    pub fn contains(&self, entity: Entity) -> bool {
        self.member_at(entity.index()).is_some_and(|(member, _)| member == entity)
    }

    /// Puts `entity` at `position`, or last if that is past the end. A member is moved there.
    ///
    /// # Panics
    /// If the entity is [`Entity::DANGLING`].
    pub fn insert(&mut self, position: usize, entity: Entity) {
        assert!(entity != Entity::DANGLING, "a dangling entity cannot be listed");
        if let Some((member, _)) = self.member_at(entity.index()) {
            self.remove(member);
        }
        let mut record = record_in(&mut self.members);
        let chunk = self.chunks.insert(&mut self.head, entity, position, &mut record);
        record(entity, chunk);
    }

    /// Takes `entity` out, and says whether it was in the set.
    pub fn remove(&mut self, entity: Entity) -> bool {
        let slot = self.members.get_mut(entity.index() as usize);
        let Some((_, chunk)) = slot.and_then(|slot| slot.take_if(|it| it.0 == entity)) else {
            return false;
        };
        self.chunks.remove(&mut self.head, entity, chunk, record_in(&mut self.members));
        true
    }
}

impl std::fmt::Debug for OrderedEntities {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.iter().fmt(f)
    }
}
