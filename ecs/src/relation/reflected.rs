//! Reflection of a store, for checkpoints and hashes.
//!
//! The stored form has only what users can see: the links, and the order at each end. Where chunks
//! lie in memory is left out, so it cannot change a hash.

use super::authored::Draft;
use super::store::LAST;
use super::value::Link;
use super::{Relation, Relations};
use crate::Entity;
use crate::reflect::{DecodeError, Decoder, Encoder, Name, Reflect, ReflectError, Shape, Value};

#[derive(Clone, Default, Reflect)]
struct LinkedEntity<R> {
    entity: Entity,
    links: Vec<Link<R>>,
    sources: Vec<Entity>,
    drafts: Option<Vec<Draft<R>>>,
}

/// An item for each entity index, up to the last that has a link. The gaps take a byte each, so the
/// size of a damaged input bounds the memory that it can ask for.
type Stored<R> = Vec<Option<LinkedEntity<R>>>;

impl<R: Relation> Relations<R> {
    /// The entity at each index of the stored form.
    fn stored_entities(&self) -> impl ExactSizeIterator<Item = Option<Entity>> {
        let last = (0..self.extent()).rfind(|&index| self.entity_at(index).is_some());
        (0..last.map_or(0, |last| last + 1)).map(|index| self.entity_at(index))
    }

    pub(super) fn copy_links(&self, source: Entity) -> Vec<Link<R>> {
        self.links_from(source).map(|(target, data)| Link { target, data: data.clone() }).collect()
    }

    /// `None` if the stored links contradict each other, or break the kind's rules.
    fn from_stored(mut stored: Stored<R>) -> Option<Self> {
        let is_listed = |entity: Entity| {
            let item = stored.get(entity.index() as usize).and_then(Option::as_ref);
            item.is_some_and(|item| item.entity == entity)
        };
        let mut count = 0;
        for (item, index) in stored.iter().zip(0..) {
            let Some(item) = item else { continue };
            count += item.links.len();
            if item.entity.index() != index || !item.links.iter().all(|it| is_listed(it.target)) {
                return None;
            }
        }
        let links = stored.iter_mut().flatten().flat_map(|item| {
            let source = item.entity;
            item.links.drain(..).map(move |link| (source, link.data, link.target))
        });
        let mut new = Self::from_links(links).ok().filter(|new| new.len() == count)?;
        for LinkedEntity { entity, sources, drafts, .. } in stored.into_iter().flatten() {
            new.set_drafts(entity, drafts);
            sources.iter().for_each(|&source| new.move_source(source, entity, LAST));
            new.sources(entity).eq(sources).then_some(())?;
        }
        Some(new)
    }
}

impl<R: Relation> Reflect for Relations<R> {
    fn name() -> Name {
        format!("Relations<{}>", R::name()).into()
    }

    fn shape() -> Shape {
        Stored::<R>::shape()
    }

    fn to_value(&self) -> Value {
        let item = |entity| LinkedEntity {
            entity,
            links: self.copy_links(entity),
            sources: self.sources(entity).collect(),
            drafts: self.drafts(entity).cloned(),
        };
        self.stored_entities().map(|entity| entity.map(item)).collect::<Stored<R>>().to_value()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let new = Self::from_stored(Stored::<R>::from_value(value)?);
        *self = new.ok_or_else(|| ReflectError::new("the links do not fit the relationship"))?;
        Ok(())
    }

    /// Writes what the stored form would, without building it.
    fn encode(&self, out: &mut Encoder) {
        let entities = self.stored_entities();
        out.length(entities.len());
        for entity in entities {
            entity.encode(out);
            let Some(entity) = entity else { continue };
            out.length(self.targets(entity).len());
            for (target, data) in self.links_from(entity) {
                target.encode(out);
                data.encode(out);
            }
            out.length(self.sources(entity).len());
            self.sources(entity).for_each(|source| source.encode(out));
            let drafts = self.drafts(entity);
            drafts.is_some().encode(out);
            drafts.into_iter().for_each(|drafts| drafts.encode(out));
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Self::from_stored(Stored::<R>::decode(input)?).ok_or(DecodeError::Invalid("relationship"))
    }
}
