//! Turns the solver's contacts between shapes into one begin event and one end event for each pair
//! of entities.

use filbert_ecs::prelude::*;

use crate::components::{ContactEvent, SensorEvent, TouchPhase};
use crate::ids::ShapeId;
use crate::registry::{ColliderPair, ContactGraph};
use crate::sensors;
use crate::simulation::Simulation;
use crate::solver::ContactPoint;

/// The pairs that have had a begin event and no end event yet, sorted. This is part of the world's
/// state, so the events still pair up when the solver is rebuilt.
#[derive(Clone, Default, Reflect)]
pub(crate) struct Touching(Vec<ColliderPair>);

/// A pair that gained or lost a contact.
struct Change {
    pair: ColliderPair,
    shapes: [ShapeId; 2],
    /// The point of a contact that began, or `None` for one that ended.
    new_contact: Option<ContactPoint>,
}

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    changes: Vec<Change>,
    merged: Vec<ColliderPair>,
    sensor_buffers: sensors::Buffers,
}

/// Finds the step's sensor overlaps, sends the begin and end events, and updates [`Touching`].
pub(crate) fn send_events(
    mut simulation: NonSendMut<Simulation>,
    mut touching: ResMut<Touching>,
    mut contacts: EventWriter<ContactEvent>,
    mut sensor_events: EventWriter<SensorEvent>,
    mut buffers: Scratch<Buffers>,
) {
    let Buffers { changes, merged, sensor_buffers } = &mut *buffers;
    sensors::detect_overlaps(&mut simulation, sensor_buffers);
    simulation.registry.placed_shapes.clear();
    collect_changes(&mut simulation, &touching, changes);
    if changes.is_empty() {
        return;
    }
    let mut send =
        |ColliderPair { a, b, is_sensor }, phase, ContactPoint { point, normal }| match is_sensor {
            true => sensor_events.send(SensorEvent::new(phase, a, b)),
            false => contacts.send(ContactEvent::new(phase, a, b, point, normal)),
        };

    changes.sort_unstable_by_key(|it| (it.pair, it.new_contact.is_none(), it.shapes));
    merged.clear();
    let mut rest = &touching.0[..];
    for group in changes.chunk_by(|a, b| a.pair == b.pair) {
        let Change { pair, new_contact, .. } = group[0];
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|&other| other < pair));
        merged.extend_from_slice(before);
        let was_touching = rest.first() == Some(&pair);
        rest = &rest[usize::from(was_touching)..];

        if let Some(touch) = new_contact.filter(|_| !was_touching) {
            send(pair, TouchPhase::Began, touch);
        }
        if simulation.registry.contacts.has_pair(pair) {
            merged.push(pair);
        } else if was_touching || new_contact.is_some() {
            send(pair, TouchPhase::Ended, ContactPoint::default());
        }
    }
    merged.extend_from_slice(rest);
    std::mem::swap(&mut touching.0, merged);
}

/// Applies the step's contact changes to the registry's contact graph, and lists the pairs that
/// they affect in `changes`.
fn collect_changes(
    Simulation { registry, output, .. }: &mut Simulation,
    touching: &Touching,
    changes: &mut Vec<Change>,
) {
    changes.clear();
    let lost = |pair| Change { pair, shapes: Default::default(), new_contact: None };
    changes.extend(registry.contacts.removed_pairs.drain(..).map(lost));
    for &(shapes @ [first, second], touch) in &output.contact_changes {
        let Some(ContactPoint { point, normal }) = touch else {
            changes.extend(registry.contacts.remove(shapes).map(lost));
            continue;
        };
        if let Some(pair) = ColliderPair::of(registry, shapes)
            && registry.contacts.insert(shapes, pair)
        {
            let normal = if registry.shapes[first].collider == pair.a { normal } else { -normal };
            let shapes = [first.min(second), first.max(second)];
            changes.push(Change {
                pair,
                shapes,
                new_contact: Some(ContactPoint { point, normal }),
            });
        }
    }

    let ContactGraph { counts, is_reconciled, .. } = &mut registry.contacts;
    for change in &*changes {
        let count = counts.entry(change.pair).or_default();
        *count = if change.new_contact.is_some() { *count + 1 } else { *count - 1 };
        if *count == 0 {
            counts.remove(&change.pair);
        }
    }
    if !std::mem::replace(is_reconciled, true) {
        changes.extend(touching.0.iter().copied().map(lost));
    }
}
