//! The message that tells `ScriptSet.cs` which scripts to create, update, reorder and destroy.

use filbert_ecs::{Entity, Reflect, reflect::Encoder};

use super::{Order, ScriptId, TrackedSlot};
use crate::messages::SharedBytes;

#[derive(Clone, Default, Reflect)]
pub(super) struct Changes {
    /// Scripts whose slots were removed in the middle of a stage. They are destroyed when it ends.
    pub removed: Vec<ScriptId>,
    pub destroyed: Vec<Destroyed>,
    pub created: Vec<Created>,
    pub values: Vec<SavedValues>,
}

#[derive(Clone, Default, Reflect)]
pub(super) struct Destroyed {
    pub id: ScriptId,
    /// It is only used for sorting.
    #[reflect(skip)]
    class: usize,
}

#[derive(Clone, Default, Reflect)]
pub(super) struct Created {
    pub id: ScriptId,
    pub class: u32,
    pub entity: Entity,
}

#[derive(Clone, Default, Reflect)]
pub(super) struct SavedValues {
    pub id: ScriptId,
    /// An encoded list of member names, each followed by a `Value`. It is nested as bytes so that C#
    /// can skip the rest of it if a property's setter throws.
    pub members: SharedBytes,
}

impl Changes {
    pub fn destroy(&mut self, slots: impl IntoIterator<Item = TrackedSlot>) {
        let running = |slot: TrackedSlot| Some(Destroyed { id: slot.id?, class: slot.class });
        self.destroyed.extend(slots.into_iter().filter_map(running));
    }

    /// Encodes the changes, with the scripts grouped by class.
    pub fn write(mut self, message: &mut Encoder) {
        // The sorts are stable, which leaves each class's scripts in row order.
        self.destroyed.sort_by_key(|it| it.class);
        self.created.sort_by_key(|it| it.class);
        self.encode(message);
    }

    /// The message for `ScriptSet.Change`: the changes, and then each class's update order.
    pub fn into_message(self, orders: &mut [Order]) -> Vec<u8> {
        let mut message = Encoder::new();
        self.write(&mut message);
        message.length(orders.len());
        orders.iter_mut().for_each(|order| order.commit(&mut message));
        message.into_bytes()
    }
}
