//! Reflection of the hierarchy, which accepts only links that form valid trees.
//!
//! The stored form is a doubly linked list of siblings for each parent, and one for the roots. It
//! depends only on what users can see, so equal hierarchies have equal hashes.

use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use filbert_ecs::{Entity, Relations};

use crate::hierarchy::{ChildOf, Hierarchy, LAST, Siblings};

/// Stands in for an entity index where there is no entity.
const NONE: u32 = u32::MAX;
/// The parent index of the scene's top-level entities.
const SCENE: u32 = u32::MAX - 1;

/// The first and last entity index of a list of siblings.
#[derive(Clone, Copy, PartialEq, Reflect)]
struct ListEnds {
    first: u32,
    last: u32,
}

impl Default for ListEnds {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

/// One entity's relatives, by entity index.
#[derive(Clone, Copy, PartialEq, Reflect)]
struct Links {
    entity: Entity,
    parent: u32,
    previous: u32,
    next: u32,
    children: ListEnds,
}

impl Default for Links {
    fn default() -> Self {
        let (entity, children) = Default::default();
        Self { entity, parent: NONE, previous: NONE, next: NONE, children }
    }
}

/// The part of a hierarchy that is stored. The rest is derived from it.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "Hierarchy")]
struct StoredHierarchy {
    links: Vec<Links>,
    roots: ListEnds,
}

impl StoredHierarchy {
    /// Whether the links agree with each other, and reach each entity exactly once from the roots.
    fn is_valid(&self) -> bool {
        let (mut lists, mut reached) = (vec![(SCENE, self.roots)], 0);
        for (links, index) in self.links.iter().zip(0..) {
            let is_unused = *links == Links::default();
            if !is_unused && (links.entity.index() != index || links.entity == Entity::DANGLING) {
                return false;
            }
            if (links.parent, links.previous, links.next) == (NONE, NONE, NONE) {
                lists.push((index, links.children));
                reached += 1;
            }
        }
        // An entity is accepted only when it is reached through the parent and the previous sibling
        // that it names itself. So none is counted twice, and a cycle is never reached.
        while let Some((parent, ends)) = lists.pop() {
            let (mut previous, mut index) = (NONE, ends.first);
            while let Some(links) = self.links.get(index as usize) {
                if (links.parent, links.previous) != (parent, previous) {
                    return false;
                }
                lists.push((index, links.children));
                (previous, index, reached) = (index, links.next, reached + 1);
            }
            if (index, ends.last) != (NONE, previous) {
                return false;
            }
        }
        reached == self.links.len()
    }

    /// The entities of a list, which must be valid.
    fn list(&self, ends: ListEnds) -> impl Iterator<Item = Entity> {
        let at = |index: u32| self.links.get(index as usize);
        std::iter::successors(at(ends.first), move |links| at(links.next)).map(|links| links.entity)
    }

    fn into_hierarchy(self, version: u64) -> Option<Hierarchy> {
        self.is_valid().then_some(())?;
        let links = self.links.iter().flat_map(|parent| {
            self.list(parent.children).map(|child| (child, ChildOf, parent.entity))
        });
        let links = Relations::from_links(links).ok()?;
        let mut hierarchy = Hierarchy { links, version, ..Hierarchy::default() };
        self.list(self.roots).for_each(|root| hierarchy.roots.insert(LAST, root));
        Some(hierarchy)
    }

    fn links_mut(&mut self, entity: Entity) -> &mut Links {
        let index = entity.index() as usize;
        self.links.resize(self.links.len().max(index + 1), Links::default());
        self.links[index].entity = entity;
        &mut self.links[index]
    }

    fn add_list(&mut self, parent: u32, siblings: Siblings<'_>) -> ListEnds {
        siblings.fold(ListEnds::default(), |ListEnds { first, last }, entity| {
            let (links, index) = (self.links_mut(entity), entity.index());
            (links.parent, links.previous) = (parent, last);
            self.links.get_mut(last as usize).into_iter().for_each(|links| links.next = index);
            ListEnds { first: if first == NONE { index } else { first }, last: index }
        })
    }
}

impl Hierarchy {
    fn to_stored(&self) -> StoredHierarchy {
        let mut stored = StoredHierarchy::default();
        stored.roots = stored.add_list(SCENE, self.roots());
        for (_, _, parent) in self.links.iter() {
            if stored.links_mut(parent).children.first == NONE {
                stored.links_mut(parent).children =
                    stored.add_list(parent.index(), self.children(parent));
            }
        }
        stored
    }
}

impl Reflect for Hierarchy {
    fn shape() -> Shape {
        StoredHierarchy::shape()
    }

    fn to_value(&self) -> Value {
        self.to_stored().to_value()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let mut stored = self.to_stored();
        stored.apply(value)?;
        let checked = stored.into_hierarchy(self.version + 1);
        *self = checked.ok_or_else(|| ReflectError::new("the links do not form trees"))?;
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        if !out.is_for_hash() {
            return self.to_stored().encode(out);
        }
        // The lists of siblings say all that the stored form does, and need not be built.
        let mut encode_list = |parent: Entity, siblings: Siblings<'_>| {
            parent.encode(out);
            siblings.for_each(|entity| entity.encode(out));
            Entity::DANGLING.encode(out);
        };
        encode_list(Entity::DANGLING, self.roots());
        for (child, _, parent) in self.links.iter() {
            let children = self.children(parent);
            if children.clone().next() == Some(child) {
                encode_list(parent, children);
            }
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        StoredHierarchy::decode(input)?.into_hierarchy(0).ok_or(DecodeError::Invalid("hierarchy"))
    }
}
