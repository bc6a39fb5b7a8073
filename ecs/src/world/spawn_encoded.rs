//! Spawns many entities from encoded columns, for cooked scenes.
#![allow(unsafe_code)]

use std::convert::Infallible;

use super::World;
use crate::component::ComponentId;
use crate::reflect::{Decoder, ReflectError};
use crate::storage::{BlobVec, Edge, TableId};
use crate::{Entity, WorldError};

impl World {
    /// Spawns `count` entities that have the same components, straight into their table.
    ///
    /// Each column is a reflected component's id, and what
    /// [`encode_component`](Self::encode_component) wrote for each entity in turn. After an error,
    /// the world is unchanged. A link that would close a cycle stays in its source's value, but is
    /// not made.
    ///
    /// # Panics
    /// If a component is listed twice.
    pub fn spawn_encoded(
        &mut self,
        count: usize,
        columns: &[(ComponentId, &[u8])],
    ) -> Result<Vec<Entity>, WorldError> {
        let (encoded, mut columns) = (columns, Vec::with_capacity(columns.len()));
        for &(id, bytes) in encoded {
            columns.push(self.decode_column(id, bytes, count)?);
        }
        if count == 0 {
            return Ok(Vec::new());
        }
        let is_external = |values: &mut BlobVec| self.external(values.id()).is_some();
        let external: Vec<_> = columns.extract_if(.., is_external).collect();
        let ids: Vec<_> = columns.iter().map(BlobVec::id).collect();
        let edge = Edge::insert_ids(ids.iter().copied());
        let number = self.plan(edge, TableId::EMPTY, |_| ids.clone());
        let (plan, state) = (&self.caches.plans[number], &mut self.state);
        let held = state.tables[plan.target].components();
        assert!(plan.writes.iter().map(|write| held[write.column]).eq(ids), "hashes collide");

        state.slots.reserve(count);
        state.tables.reserve(plan.target, count);
        let table = &state.tables[plan.target];
        let first = table.len();
        // SAFETY: the assertion checked that each write's column has the type of its values, and
        // `reserve` made room. The values are moved in, and the required components fill the other
        // columns before the rows are added.
        unsafe {
            for (write, values) in plan.writes.iter().zip(&mut columns) {
                let column = table.column_at(write.column);
                let bytes = count * column.item_size();
                std::ptr::copy_nonoverlapping(values.item(0), column.item(first), bytes);
                values.leak();
            }
            table.write_required(plan, first..first + count);
            state.tables.spawn_rows(plan.target, count, &mut state.slots);
        }
        let table = &state.tables[plan.target];
        table.stamp_appended(plan, first, state.tick);
        let entities = table.entities()[first..].to_vec();
        let hooked = self.hooks.observes_any(table.components());
        // Links are made last, and hooks' commands applied after that, so no row moves meanwhile.
        let written = self.defer_links(|world| {
            let written = external.into_iter().try_for_each(|it| world.write_each(&entities, it));
            if hooked {
                entities.iter().for_each(|&entity| world.trigger_on_add(entity, number));
            }
            written
        });
        if let Ok(Err(error)) = written {
            entities.iter().rev().for_each(|&entity| _ = self.despawn(entity));
            return Err(error);
        }
        self.flush_hooks();
        Ok(entities)
    }

    /// Gives each entity one of the values of a component that is stored outside the tables.
    fn write_each(&mut self, entities: &[Entity], mut values: BlobVec) -> Result<(), WorldError> {
        let (id, count) = (values.id(), values.len());
        let write = self.external(id).expect("it is stored outside the tables").write;
        // The values are moved out one by one, so an early return only leaks the rest.
        values.leak();
        for (index, &entity) in (0..count).zip(entities) {
            let info = &self.components[id];
            let mut value = BlobVec::new(info);
            // SAFETY: `values` still has the bytes of `count` values of this type, which it will no
            // longer drop. Each is moved once, into room for one.
            let Ok(()) = unsafe {
                value.extend_with::<Infallible>(1, |room| {
                    room.copy_from_nonoverlapping(values.item(index), info.layout().size());
                    Ok(())
                })
            };
            write(self, entity, value)?;
        }
        Ok(())
    }

    fn decode_column(
        &self,
        id: ComponentId,
        bytes: &[u8],
        count: usize,
    ) -> Result<BlobVec, WorldError> {
        let info = self.reflected(id)?;
        let reflector = info.reflector().expect("it is reflected");
        let bad = |cause: String| WorldError::BadValue {
            component: info.name().into(),
            error: ReflectError::new(cause),
        };
        let (mut values, mut input) = (BlobVec::new(info), Decoder::new(bytes));
        // The count may come from a damaged file.
        values.reserve(count.min(bytes.len()));
        for _ in 0..count {
            // SAFETY: on success, `decode` has written one value of this type.
            unsafe { values.extend_with(1, |target| reflector.decode(target, &mut input)) }
                .map_err(|error| bad(error.to_string()))?;
        }
        match input.remaining() {
            0 => Ok(values),
            left => Err(bad(format!("{left} bytes are left over"))),
        }
    }
}
