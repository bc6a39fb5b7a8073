//! The parts of a written value that a component couldn't hold, and how they go back into a file.

use super::align;
use crate::data::Data;

/// A component's value in three forms. Whatever is in `written` but not in `held` is preserved.
#[derive(Clone, Debug, PartialEq)]
pub struct Preserved {
    pub written: Data,
    /// The part of `written` that the component holds exactly, if any.
    pub held: Option<Data>,
    /// The whole component just after loading, with defaults standing in for the rest.
    pub loaded: Data,
    /// The reason why each preserved value is ignored, for an inspector to show.
    pub causes: Vec<String>,
}

impl Preserved {
    pub fn is_empty(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.is_same(&self.written))
    }

    /// Puts the preserved values back into the component as it is `now`. A value is dropped if the
    /// default that stood in for it has been edited, or if the item that held it is gone.
    pub fn restore(&self, now: &mut Data) {
        restore(now, &self.written, self.held.as_ref(), &self.loaded);
    }
}

fn restore(now: &mut Data, written: &Data, held: Option<&Data>, loaded: &Data) {
    let Some(held) = held else {
        if now.is_same(loaded) {
            now.clone_from(written);
        }
        return;
    };
    if written == held {
        return;
    }
    let [written, held, loaded] = [written, held, loaded].map(Data::unwrapped);
    match (now, written) {
        (Data::Option(Some(inner)), _) => restore(inner, written, Some(held), loaded),
        (Data::Variant(name, _), Data::Variant(was, _)) if name != was => {}
        (Data::Struct(fields), Data::Struct(all))
        | (Data::Variant(_, fields), Data::Variant(_, all)) => {
            for (name, written) in all {
                let index = fields.iter().position(|(field, _)| field == name);
                match (index, loaded.field(name), held.field(name)) {
                    (Some(index), Some(loaded), held) => {
                        restore(&mut fields[index].1, written, held, loaded);
                    }
                    (None, _, None) => fields.push((name.clone(), written.clone())),
                    _ => {}
                }
            }
        }
        (Data::List(items), Data::List(written)) => {
            let (Data::List(held), Data::List(loaded)) = (held, loaded) else { return };
            // Items may move twice: a type may sort them as it loads, and the user may edit the
            // list afterwards.
            let (on_loading, since) = (new_indices(held, loaded), new_indices(loaded, items));
            for ((written, held), index) in written.iter().zip(held).zip(on_loading) {
                if let Some((then, now)) = index.and_then(|index| Some((index, since[index]?))) {
                    restore(&mut items[now], written, Some(held), &loaded[then]);
                }
            }
        }
        _ => {}
    }
}

/// The new index of each old item. If the length is unchanged and no item is known to have moved,
/// every item is taken to have kept its index.
fn new_indices(old: &[Data], new: &[Data]) -> Vec<Option<usize>> {
    let indices = align(old, new);
    let has_moved = indices.iter().zip(0..).any(|(now, then)| now.is_some_and(|now| now != then));
    if has_moved || old.len() != new.len() { indices } else { (0..old.len()).map(Some).collect() }
}
