//! From the solver's news of parts to one begin and one end for each pair of entities.

use std::collections::BTreeSet;

use filbert_ecs::prelude::*;
use rustc_hash::FxHashMap;

use crate::components::{BodyKind, Collider, ContactEvent, SensorEvent, TouchPhase};
use crate::mirror::{Mirror, Simulation};
use crate::sensors;
use crate::slots::{Id, PartId};
use crate::solver::Spot;

/// Two entities' colliders: a sensor and its visitor, or else the lesser first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub(crate) struct Pair {
    a: Collider,
    b: Collider,
    is_sensor: bool,
}

impl Pair {
    /// Gives `None` for parts whose meeting is no news.
    pub fn of(mirror: &Mirror, parts: [PartId; 2]) -> Option<Self> {
        let mut parts = parts.map(|id| &mirror.parts[id]);
        parts.sort_unstable_by_key(|it| (!it.part.is_sensor, it.collider));
        let [a, b] = parts;
        let moves = parts.iter().any(|it| mirror.bodies[it.body].body.kind != BodyKind::Static);
        let pair = Self { a: a.collider, b: b.collider, is_sensor: a.part.is_sensor };
        (moves && a.body != b.body && !b.part.is_sensor).then_some(pair)
    }
}

/// The pairs that have begun and not ended, in order. This is part of the world's state, so the
/// events still pair up when the solver is rebuilt.
#[derive(Clone, Default, Reflect)]
pub(crate) struct Touching(Vec<Pair>);

/// The parts that touch in the solver.
#[derive(Clone, Default)]
pub(crate) struct Contacts {
    pairs: FxHashMap<[PartId; 2], Pair>,
    counts: FxHashMap<Pair, u32>,
    /// The keys of `pairs` both ways round, to find what one part touches.
    partners: BTreeSet<[PartId; 2]>,
    /// A pair for each contact of the parts that were removed since the last step.
    forgotten: Vec<Pair>,
    /// Whether [`Touching`] has been compared with this solver's contacts.
    is_reconciled: bool,
}

impl Contacts {
    pub fn forget(&mut self, part: PartId) {
        for other in self.partners(part).collect::<Vec<_>>() {
            let pair = self.remove([part, other]);
            self.forgotten.extend(pair);
        }
    }

    /// The parts that touch this one.
    pub fn partners(&self, part: PartId) -> impl Iterator<Item = PartId> {
        let all = [part, PartId::new(0)]..[PartId::new(part.index() + 1), PartId::new(0)];
        self.partners.range(all).map(|&[_, other]| other)
    }

    pub fn are_touching(&self, [a, b]: [PartId; 2]) -> bool {
        self.pairs.contains_key(&[a.min(b), a.max(b)])
    }

    /// Whether any of its parts touched in the last step.
    pub fn has_pair(&self, pair: Pair) -> bool {
        self.counts.contains_key(&pair)
    }

    /// Returns whether the contact is new.
    fn insert(&mut self, [a, b]: [PartId; 2], pair: Pair) -> bool {
        self.partners.extend([[a, b], [b, a]]);
        self.pairs.insert([a.min(b), a.max(b)], pair).is_none()
    }

    fn remove(&mut self, [a, b]: [PartId; 2]) -> Option<Pair> {
        self.partners.remove(&[a, b]);
        self.partners.remove(&[b, a]);
        self.pairs.remove(&[a.min(b), a.max(b)])
    }
}

/// A pair that gained or lost a contact.
pub(crate) struct Change {
    pair: Pair,
    parts: [PartId; 2],
    met: Option<Spot>,
}

pub(crate) fn report_touches(
    mut simulation: NonSendMut<Simulation>,
    mut touching: ResMut<Touching>,
    mut contacts: EventWriter<ContactEvent>,
    mut sensed: EventWriter<SensorEvent>,
    mut buffers: Scratch<(Vec<Change>, Vec<Pair>, sensors::Buffers)>,
) {
    let (changes, merged, sensing) = &mut *buffers;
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
