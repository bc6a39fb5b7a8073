//! What C# is told when scripts come, go or move.

use filbert_ecs::Entity;

use super::{ScriptId, Seen};
use crate::host::wire::Writer;

/// One message's worth of changes.
#[derive(Default)]
pub(super) struct Changes {
    pub destroyed: Vec<(usize, ScriptId)>,
    pub created: Vec<(usize, ScriptId, Entity)>,
    pub values: Vec<(ScriptId, Writer)>,
}

impl Changes {
    pub fn destroy(&mut self, slots: impl IntoIterator<Item = Seen>) {
        self.destroyed.extend(slots.into_iter().filter_map(|seen| Some((seen.class, seen.id?))));
    }

    pub fn into_message(mut self, orders: &[Order]) -> Vec<u8> {
        // The sorts are stable, which leaves each class in row order.
        self.destroyed.sort_by_key(|&(class, _)| class);
        self.created.sort_by_key(|&(class, ..)| class);
        let mut message = Writer::default();
        message.list(&self.destroyed, |message, &(_, id)| message.write(id));
        message.list(&self.created, |message, &(class, id, entity)| {
            message.write(id);
            message.count(class);
            message.write(entity.to_bits());
        });
        message.list(&self.values, |message, (id, values)| {
            message.write(*id);
            message.bytes(&values.0);
        });
        message.list(orders, |message, order| {
            message.count(order.length);
            message.list(&order.moved, |message, &position| {
                message.count(position);
                message.write(order.ids[position]);
            });
        });
        message.0
    }
}

/// One class's calling order. It is written over the one before, so that C# need hear only of the
/// places that differ.
#[derive(Clone, Default)]
pub(super) struct Order {
    ids: Vec<ScriptId>,
    length: usize,
    moved: Vec<usize>,
}

impl Order {
    pub fn begin(&mut self) {
        self.ids.truncate(std::mem::take(&mut self.length));
        self.moved.clear();
    }

    #[inline]
    pub fn push(&mut self, id: ScriptId) {
        if self.ids.get(self.length) != Some(&id) {
            match self.ids.get_mut(self.length) {
                Some(old) => *old = id,
                None => self.ids.push(id),
            }
            self.moved.push(self.length);
        }
        self.length += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
}
