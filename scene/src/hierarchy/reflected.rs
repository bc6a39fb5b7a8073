//! Reflection of the hierarchy, which takes in only links that form trees.
//!
//! Propagation gives subtrees to threads, so an entity under two parents would be a data race.

use filbert_ecs::Entity;
use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};

use super::{Ends, Hierarchy, Links, NONE, SCENE};

/// What is left of a hierarchy without its derived parts.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "Hierarchy")]
struct Forest {
    links: Vec<Links>,
    roots: Ends,
}

impl Forest {
    /// Whether the links agree with each other, and lead from the top to each entity just once.
    fn is_sound(&self) -> bool {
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
        // An entity passes only after the one parent and the one sibling that it names.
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
        let is_sound = self.is_sound();
        let Self { links, roots } = self;
        is_sound.then(|| Hierarchy { links, roots, version, ..Hierarchy::default() })
    }
}

impl Hierarchy {
    fn to_forest(&self) -> Forest {
        Forest { links: self.links.clone(), roots: self.roots }
    }
}

impl Reflect for Hierarchy {
    fn shape() -> Shape {
        Forest::shape()
    }

    fn to_value(&self) -> Value {
        self.to_forest().to_value()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let mut forest = self.to_forest();
        forest.apply(value)?;
        let checked = forest.into_hierarchy(self.version + 1);
        *self = checked.ok_or_else(|| ReflectError::new("the links do not form trees"))?;
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        self.links.encode(out);
        self.roots.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Forest::decode(input)?.into_hierarchy(0).ok_or(DecodeError::Invalid("hierarchy"))
    }
}
