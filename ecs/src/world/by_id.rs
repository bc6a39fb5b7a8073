//! Components by run-time id or name, through reflection: for editors, files and scripts.
#![allow(unsafe_code)]

use std::convert::Infallible;

use super::World;
use crate::component::{ComponentId, ComponentInfo, Reflector, Role};
use crate::reflect::{DecodeError, Decoder, Encoder, Value};
use crate::storage::{BlobVec, Edge};
use crate::{Entity, WorldError};

impl World {
    /// The ids of the components in an entity's table, in order; empty if it is dead.
    /// [`all_components_of`](Self::all_components_of) adds its flags and relationships.
    pub fn components_of(&self, entity: Entity) -> &[ComponentId] {
        self.state.slots.locate(entity).map_or(&[], |at| self.state.tables[at.table].components())
    }

    pub(super) fn reflected(&self, id: ComponentId) -> Result<&ComponentInfo, WorldError> {
        let info = self.components.get(id);
        let info = info.ok_or_else(|| WorldError::UnknownComponent(format!("#{}", id.index())))?;
        info.shape().map(|_| info).ok_or_else(|| WorldError::NotReflected(info.name().into()))
    }

    /// Calls `read` with the address of an entity's reflected component, or of a copy if it is
    /// stored outside the tables. The address holds an initialised value of the reflector's type,
    /// which nothing writes during the call.
    #[inline]
    fn with_reflected<T>(
        &self,
        entity: Entity,
        id: ComponentId,
        read: impl FnOnce(&dyn Reflector, *const u8) -> T,
    ) -> Option<T> {
        let reflector = self.components.get(id)?.reflector()?;
        match self.cell(entity, id) {
            Some((column, row)) => Some(read(reflector, column.item(row))),
            None => self.read_external(entity, id).map(|copy| read(reflector, copy.item(0))),
        }
    }

    /// A copy of a reflected component's value.
    pub fn get_value(&self, entity: Entity, id: ComponentId) -> Option<Value> {
        // SAFETY: `with_reflected` passes a value of the reflector's type that nothing is writing.
        self.with_reflected(entity, id, |reflector, value| unsafe { reflector.to_value(value) })
    }

    /// Sets the fields that `value` holds in a component that the entity has.
    pub fn set_value(
        &mut self,
        entity: Entity,
        id: ComponentId,
        value: &Value,
    ) -> Result<(), WorldError> {
        let (info, _) = (self.reflected(id)?, self.locate(entity)?);
        if let Some(copy) = self.read_external(entity, id) {
            return self.insert_erased(entity, self.applied(copy, value)?);
        }
        let component = || info.name().to_owned();
        let (Some((column, row)), Some(reflector)) = (self.cell(entity, id), info.reflector())
        else {
            return Err(WorldError::MissingComponent { entity, component: component() });
        };
        column.stamp_changed(row, self.state.tick);
        // SAFETY: `cell` found an existing row in the column of this reflector's type, and
        // `&mut self` rules out other borrows.
        unsafe { reflector.apply(column.item(row), value) }
            .map_err(|error| WorldError::BadValue { component: component(), error })
    }

    /// Adds or replaces a component: its default, with the fields that `value` holds.
    /// An empty struct, which is `Value::default()`, gives the default of any type.
    pub fn insert_value(
        &mut self,
        entity: Entity,
        id: ComponentId,
        value: &Value,
    ) -> Result<(), WorldError> {
        self.insert_erased(entity, self.new_value(id, value)?)
    }

    /// One default value of a reflected component, with the fields that `value` holds.
    pub(super) fn new_value(&self, id: ComponentId, value: &Value) -> Result<BlobVec, WorldError> {
        let info = self.reflected(id)?;
        let new = info.reflector().expect("it is reflected").new_default(info);
        let is_default = matches!(value, Value::Struct(fields) if fields.is_empty());
        if is_default { Ok(new) } else { self.applied(new, value) }
    }

    /// Sets the fields that `value` holds in `new`, which is one value of a reflected type.
    fn applied(&self, new: BlobVec, value: &Value) -> Result<BlobVec, WorldError> {
        let info = &self.components[new.id()];
        assert!(new.len() == 1 && new.is_of(info));
        // SAFETY: `new` holds one value of this type, which nothing else sees.
        unsafe { info.reflector().expect("it is reflected").apply(new.item(0), value) }
            .map_err(|error| WorldError::BadValue { component: info.name().into(), error })?;
        Ok(new)
    }

    /// Like [`insert_value`](Self::insert_value), by the component's present or former name.
    pub fn insert_by_name(
        &mut self,
        entity: Entity,
        name: &str,
        value: &Value,
    ) -> Result<(), WorldError> {
        let info = self.components.by_name(name);
        let id = info.ok_or_else(|| WorldError::UnknownComponent(name.into()))?.id();
        self.insert_value(entity, id, value)
    }

    /// Appends the binary form of an entity's component, as [`Reflect::encode`] writes it.
    ///
    /// Returns false, and appends nothing, if the entity lacks the component or its type is not
    /// reflected. The bytes have no field names, so only a type with the same
    /// [`fingerprint`](crate::reflect::Shape::fingerprint) can decode them.
    ///
    /// [`Reflect::encode`]: crate::reflect::Reflect::encode
    pub fn encode_component(&self, entity: Entity, id: ComponentId, out: &mut Encoder) -> bool {
        // SAFETY: `with_reflected` passes a value of the reflector's type that nothing is writing.
        self.with_reflected(entity, id, |it, value| unsafe { it.encode(value, out) }).is_some()
    }

    /// Appends one field of a component, if the entity has it and its type can: see
    /// [`Reflect::encode_field`](crate::reflect::Reflect::encode_field).
    pub fn encode_field(
        &self,
        entity: Entity,
        id: ComponentId,
        index: usize,
        out: &mut Encoder,
    ) -> bool {
        // SAFETY: `with_reflected` passes a value of the reflector's type that nothing is writing.
        self.with_reflected(entity, id, |it, value| unsafe { it.encode_field(value, index, out) })
            .unwrap_or(false)
    }

    /// Adds or replaces a component from what [`encode_component`](Self::encode_component) wrote.
    ///
    /// It fails, and leaves the entity as it was, if the entity is dead, the type is not reflected,
    /// or the bytes hold no valid value.
    pub fn insert_encoded(
        &mut self,
        entity: Entity,
        id: ComponentId,
        input: &mut Decoder<'_>,
    ) -> Result<(), WorldError> {
        let info = self.reflected(id)?;
        let (reflector, mut new) = (info.reflector().expect("it is reflected"), BlobVec::new(info));
        // SAFETY: on success, `decode` has written one value of this type.
        unsafe { new.extend_with(1, |target| reflector.decode(target, input)) }.map_err(
            |error: DecodeError| WorldError::BadValue {
                component: info.name().into(),
                error: crate::reflect::ReflectError::new(error.to_string()),
            },
        )?;
        self.insert_erased(entity, new)
    }

    /// `new` holds one value of a component.
    fn insert_erased(&mut self, entity: Entity, mut new: BlobVec) -> Result<(), WorldError> {
        let (at, id) = (self.locate(entity)?, new.id());
        // A hook's command may have swapped in another world since the value was made.
        if !self.components.get(id).is_some_and(|info| new.is_of(info)) {
            return Err(WorldError::UnknownComponent(format!("#{}", id.index())));
        }
        if let Some(external) = self.external(id) {
            (external.write)(self, entity, new)?;
            self.flush_hooks();
            return Ok(());
        }
        assert_eq!(new.len(), 1);
        let plan = self.plan(Edge::InsertId(id), at.table, |_| vec![id]);
        // SAFETY: the entity is at `at`, and the plan has one write, to a column of `new`'s type.
        // The swap leaves any replaced value in `new`, which is forgotten if there was none.
        unsafe {
            self.insert_planned(entity, at, plan, |table, plan, row| {
                let column = table.column_at(plan.writes[0].column);
                let [a, b] = [column.item(row), new.item(0)]
                    .map(<*mut u8>::cast::<std::mem::MaybeUninit<u8>>);
                std::ptr::swap_nonoverlapping(a, b, column.item_size());
                if !plan.writes[0].replaces {
                    new.leak();
                }
                new
            });
        }
        Ok(())
    }

    /// Drops a component, if the entity has it.
    pub fn remove_by_id(&mut self, entity: Entity, id: ComponentId) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        if let Some(external) = self.external(id) {
            (external.remove)(self, entity, id);
            self.flush_hooks();
            return Ok(());
        }
        let plan = self.plan(Edge::RemoveId(id), at.table, |_| vec![id]);
        // SAFETY: `locate` found the entity at `at`, and the plan removes from that table. The move
        // leaves the removed value past the table's last row, where `drop_removed` expects it.
        unsafe { self.remove_planned(entity, at, plan, |table, plan| table.drop_removed(plan, 1)) };
        Ok(())
    }

    /// Gives `target` a clone of each of `source`'s components for which `wanted` is true, and
    /// likewise its wanted flags and authored links.
    ///
    /// Transient components get their default value instead. If a wanted component's type has not
    /// been registered, it fails before changing anything. Entity handles inside the components are
    /// copied as they are; [`map_entities`](Self::map_entities) can redirect them.
    pub fn copy_components(
        &mut self,
        source: Entity,
        target: Entity,
        wanted: impl Fn(&ComponentInfo) -> bool,
    ) -> Result<(), WorldError> {
        let (at, _) = (self.locate(source)?, self.locate(target)?);
        let mut copies = Vec::new();
        for (id, column) in self.state.tables[at.table].columns() {
            let info = &self.components[id];
            if !wanted(info) {
                continue;
            } else if info.role() == Role::Undescribed {
                return Err(WorldError::Undescribed(info.name().into()));
            }
            let mut copy = BlobVec::new(info);
            // SAFETY: `locate` found the row, so it holds a value of this type. `copy` was made for
            // the same type, and `copy_values` initialises its one new value.
            let Ok(()) = unsafe {
                copy.extend_with::<Infallible>(1, |room| {
                    info.copy_values(column.item(at.row), room, 1);
                    Ok(())
                })
            };
            copies.push(copy);
        }
        let external =
            self.external_components_of(source).filter(|&id| wanted(&self.components[id]));
        copies.splice(..0, external.filter_map(|id| self.read_external(source, id)));
        copies.into_iter().try_for_each(|copy| self.insert_erased(target, copy))
    }

    /// Replaces each entity handle in the reflected fields of an entity's components.
    ///
    /// Its authored links are redirected too. One that would then close a cycle stays in the
    /// component's value, but is not made.
    pub fn map_entities(&mut self, entity: Entity, mut map: impl FnMut(Entity) -> Entity) {
        let Some(at) = self.state.slots.locate(entity) else { return };
        for (id, column) in self.state.tables[at.table].columns() {
            let Some(reflector) = self.components[id].reflector() else { continue };
            let mut stamping = |old| {
                column.stamp_changed(at.row, self.state.tick);
                map(old)
            };
            // SAFETY: `locate` found the row, the column holds this reflector's type, and
            // `&mut self` rules out other borrows.
            unsafe { reflector.map_entities(column.item(at.row), &mut stamping) }
        }
        for id in Vec::from_iter(self.external_components_of(entity)) {
            let (copy, mut changed) = (self.read_external(entity, id), false);
            let reflector = self.components.get(id).and_then(ComponentInfo::reflector);
            let Some((copy, reflector)) = copy.zip(reflector) else { continue };
            let mut noting = |old| {
                let new = map(old);
                changed |= new != old;
                new
            };
            // SAFETY: `read_external` gave one value of this reflector's type, which nothing else
            // sees.
            unsafe { reflector.map_entities(copy.item(0), &mut noting) }
            if changed {
                _ = self.defer_links(|world| world.insert_erased(entity, copy));
            }
        }
    }

    /// The bytes of a [`PlainComponent`](crate::PlainComponent), padding included.
    ///
    /// Returns `None` if the entity lacks the component, or the component has a Rust type.
    pub fn plain_bytes(&self, entity: Entity, id: ComponentId) -> Option<&[u8]> {
        let (column, row) = self.cell(entity, id)?;
        let is_plain = self.components[id].type_id().is_none();
        // SAFETY: `cell` found an existing row, every byte of a plain component is initialised, and
        // `&self` rules out writers.
        is_plain
            .then(|| unsafe { std::slice::from_raw_parts(column.item(row), column.item_size()) })
    }

    /// Like [`plain_bytes`](Self::plain_bytes), for writing. It counts as a change.
    pub fn plain_bytes_mut(&mut self, entity: Entity, id: ComponentId) -> Option<&mut [u8]> {
        let (length, (column, row)) = (self.plain_bytes(entity, id)?.len(), self.cell(entity, id)?);
        column.stamp_changed(row, self.state.tick);
        // SAFETY: `plain_bytes` showed that the row exists and that the component is plain, so any
        // bytes are valid for it. `&mut self` rules out other borrows.
        Some(unsafe { std::slice::from_raw_parts_mut(column.item(row), length) })
    }
}
