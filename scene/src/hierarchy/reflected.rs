//! Reflection of the hierarchy, which accepts only links that form valid trees.
//!
//! Propagation gives subtrees to threads, so an entity under two parents would be a data race.

use filbert_ecs::Entity;
use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};

use crate::hierarchy::{Hierarchy, Links, ListEnds, NONE, SCENE};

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

    fn into_hierarchy(self, version: u64) -> Option<Hierarchy> {
        let is_valid = self.is_valid();
        let Self { links, roots } = self;
        is_valid.then(|| Hierarchy { links, roots, version, ..Hierarchy::default() })
    }
}

impl Hierarchy {
    fn to_stored(&self) -> StoredHierarchy {
        StoredHierarchy { links: self.links.clone(), roots: self.roots }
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
        self.links.encode(out);
        self.roots.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        StoredHierarchy::decode(input)?.into_hierarchy(0).ok_or(DecodeError::Invalid("hierarchy"))
    }
}
