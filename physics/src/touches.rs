//! From the solver's news of parts to one begin and one end for each pair of entities.

use filbert_ecs::prelude::*;

use crate::components::{ContactEvent, SensorEvent, TouchPhase};
use crate::mirror::{Contacts, Pair};
use crate::sensors;
use crate::simulation::Simulation;
use crate::slots::PartId;
use crate::solver::Spot;

/// The pairs that have begun and not ended, in order. This is part of the world's state, so the
/// events still pair up when the solver is rebuilt.
#[derive(Clone, Default, Reflect)]
pub(crate) struct Touching(Vec<Pair>);

/// A pair that gained or lost a contact.
struct Change {
    pair: Pair,
    parts: [PartId; 2],
    met: Option<Spot>,
}

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    changes: Vec<Change>,
    merged: Vec<Pair>,
    sensing: sensors::Buffers,
}

pub(crate) fn report_touches(
    mut simulation: NonSendMut<Simulation>,
    mut touching: ResMut<Touching>,
    mut contacts: EventWriter<ContactEvent>,
    mut sensed: EventWriter<SensorEvent>,
    mut buffers: Scratch<Buffers>,
) {
    let Buffers { changes, merged, sensing } = &mut *buffers;
    sensors::sense(&mut simulation, sensing);
    simulation.mirror.placed.clear();
    gather(&mut simulation, &touching, changes);
    if changes.is_empty() {
        return;
    }
    let mut send = |Pair { a, b, is_sensor }, phase, Spot { point, normal }| match is_sensor {
        true => sensed.send(SensorEvent::new(phase, a, b)),
        false => contacts.send(ContactEvent::new(phase, a, b, point, normal)),
    };

    changes.sort_unstable_by_key(|it| (it.pair, it.met.is_none(), it.parts));
    merged.clear();
    let mut rest = &touching.0[..];
    for group in changes.chunk_by(|a, b| a.pair == b.pair) {
        let Change { pair, met, .. } = group[0];
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|&other| other < pair));
        merged.extend_from_slice(before);
        let was_touching = rest.first() == Some(&pair);
        rest = &rest[usize::from(was_touching)..];

        if let Some(spot) = met.filter(|_| !was_touching) {
            send(pair, TouchPhase::Began, spot);
        }
        if simulation.mirror.contacts.has_pair(pair) {
            merged.push(pair);
        } else if was_touching || met.is_some() {
            send(pair, TouchPhase::Ended, Spot::default());
        }
    }
    merged.extend_from_slice(rest);
    std::mem::swap(&mut touching.0, merged);
}

fn gather(
    Simulation { mirror, report, .. }: &mut Simulation,
    touching: &Touching,
    changes: &mut Vec<Change>,
) {
    changes.clear();
    let lost = |pair| Change { pair, parts: Default::default(), met: None };
    changes.extend(mirror.contacts.forgotten.drain(..).map(lost));
    for &(parts @ [first, second], spot) in &report.touches {
        let Some(Spot { point, normal }) = spot else {
            changes.extend(mirror.contacts.remove(parts).map(lost));
            continue;
        };
        if let Some(pair) = Pair::of(mirror, parts)
            && mirror.contacts.insert(parts, pair)
        {
            let normal = if mirror.parts[first].collider == pair.a { normal } else { -normal };
            let parts = [first.min(second), first.max(second)];
            changes.push(Change { pair, parts, met: Some(Spot { point, normal }) });
        }
    }

    let Contacts { counts, is_reconciled, .. } = &mut mirror.contacts;
    for change in &*changes {
        let count = counts.entry(change.pair).or_default();
        *count = if change.met.is_some() { *count + 1 } else { *count - 1 };
        if *count == 0 {
            counts.remove(&change.pair);
        }
    }
    if !std::mem::replace(is_reconciled, true) {
        changes.extend(touching.0.iter().copied().map(lost));
    }
}
