//! Gives a component that was described at run time a new description, as a script's reload does.

use super::World;
use crate::component::{ComponentId, PlainComponent};
use crate::reflect::Value;
use crate::{Entity, WorldError};

impl World {
    /// Like [`register_plain`](Self::register_plain), but it may take over the name of an earlier
    /// plain component.
    ///
    /// If the two differ, the component gets a new id, and each entity's value is carried over by
    /// field name. A field that no longer fits gets its default. The values in an older snapshot
    /// are converted in the same way when it is restored.
    pub fn redefine_plain(&mut self, plain: PlainComponent) -> Result<ComponentId, WorldError> {
        let id = self.components.redefine_plain(plain)?;
        self.migrate_redefined();
        Ok(id)
    }

    pub(super) fn migrate_redefined(&mut self) {
        for (old, new) in self.components.redefined() {
            let tables = self.state.tables.as_slice().iter().filter(|table| table.has(old));
            let entities: Vec<_> = tables.flat_map(|table| table.entities()).copied().collect();
            for entity in entities {
                self.migrate(entity, old, new);
            }
        }
    }

    /// A hook may have despawned the entity meanwhile, so errors are ignored.
    fn migrate(&mut self, entity: Entity, old: ComponentId, new: ComponentId) {
        let Some(value) = self.get_value(entity, old) else { return };
        _ = self.remove_by_id(entity, old);
        if self.insert_value(entity, new, &value).is_err() {
            _ = self.insert_value(entity, new, &Value::default());
            for (name, field) in value.fields() {
                _ = self.set_value(entity, new, &Value::with_field(name.clone(), field.clone()));
            }
        }
    }
}
