//! The order in which one class's scripts are called, which is that of their entities' rows.

use filbert_ecs::{Reflect, RowPosition, reflect::Encoder};

use super::ScriptId;

/// One class's update order. It is edited a few rows at a time, and only the entries that then
/// differ are sent to C#.
#[derive(Clone, Default)]
pub(super) struct Order {
    /// Each script and its entity's row, sorted by row.
    entries: Vec<(RowPosition, ScriptId)>,
    /// The rows whose scripts `commit` will take out, sorted.
    cleared: Vec<RowPosition>,
    /// The scripts that `commit` will put in, sorted by row.
    added: Vec<(RowPosition, ScriptId)>,
}

/// An entry that differs from what C# has.
#[derive(Clone, Default, Reflect)]
struct Placement {
    index: u32,
    id: ScriptId,
}

impl Order {
    /// Takes out any scripts of a row. Rows must be given in ascending order.
    pub fn clear_row(&mut self, row: RowPosition) {
        self.cleared.push(row);
    }

    /// Adds a script, after the others of its row. Rows must be given in ascending order.
    pub fn add(&mut self, row: RowPosition, id: ScriptId) {
        self.added.push((row, id));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Applies the edits, and writes the new length and the entries that have changed.
    pub fn commit(&mut self, message: &mut Encoder) {
        let mut changed = Vec::new();
        let replaced = self.replace_in_place(&mut changed);
        self.merge_from(replaced, &mut changed);
        self.cleared.clear();
        self.added.clear();
        (self.entries.len() as u32).encode(message);
        changed.encode(message);
    }

    /// Applies the leading edits that replace a row's only script with one other, since they shift
    /// nothing. That is what a despawn does among like entities. Returns how many there were.
    fn replace_in_place(&mut self, changed: &mut Vec<Placement>) -> usize {
        let mut count = 0;
        for (&row, &(new_row, id)) in self.cleared.iter().zip(&self.added) {
            let index = self.entries.partition_point(|entry| entry.0 < row);
            let is_at = |list: &[(RowPosition, _)], index: usize| {
                list.get(index).is_some_and(|entry| entry.0 == row)
            };
            let had_one = is_at(&self.entries, index) && !is_at(&self.entries, index + 1);
            if new_row != row || !had_one || is_at(&self.added, count + 1) {
                break;
            }
            if std::mem::replace(&mut self.entries[index].1, id) != id {
                changed.push(Placement { index: index as u32, id });
            }
            count += 1;
        }
        count
    }

    /// Applies the edits after the first `done`, by rewriting the order from the first row that
    /// they touch.
    fn merge_from(&mut self, done: usize, changed: &mut Vec<Placement>) {
        let (cleared, added) = (&self.cleared[done..], &self.added[done..]);
        let firsts = cleared.first().into_iter().chain(added.first().map(|entry| &entry.0));
        let Some(&first) = firsts.min() else { return };
        let start = self.entries.partition_point(|entry| entry.0 < first);
        let old = self.entries.split_off(start);
        let (mut cleared, mut added) = (cleared.iter().peekable(), added.iter().peekable());
        for &(row, id) in &old {
            self.entries.extend(std::iter::from_fn(|| added.next_if(|entry| entry.0 < row)));
            while cleared.next_if(|&&cleared| cleared < row).is_some() {}
            if cleared.peek() != Some(&&row) {
                self.entries.push((row, id));
            }
        }
        self.entries.extend(added);
        for (offset, &(_, id)) in self.entries[start..].iter().enumerate() {
            if old.get(offset).is_none_or(|entry| entry.1 != id) {
                changed.push(Placement { index: (start + offset) as u32, id });
            }
        }
    }
}
