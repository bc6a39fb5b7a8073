//! Casts and overlaps. The solver only finds the parts that are near; the rest is the same for both.

use filbert_ecs::prelude::*;
use glam::Vec2;

use crate::components::{CastHit, Collider, ColliderFilter, Probe};
use crate::filter::one_way::{STEP_UP, faces};
use crate::geometry::{Bounds, Hull, Outline, Pose, cast, outwards};
use crate::mirror::PartLink;
use crate::simulation::Simulation;

/// In metres. A cast starts this far back, since what rests on the ground has sunk into it a little.
const SKIN: f32 = 0.01;
/// In metres. A long cast looks along a stretch at a time: the box round all of it may hold the world.
const STRETCH: f32 = 4.0;
const MOST_STRETCHES: f32 = 64.0;
const LIMIT: f32 = 1e6;

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// Physics isn't installed in the world, or this isn't the thread that installed it.
    #[error("physics doesn't run in this world, or on this thread")]
    NoPhysics,
    /// The probe can't be placed.
    #[error(
        "a probe's numbers must be within ±1000000, and its sizes not negative, but it is {0:?}"
    )]
    BadProbe(Probe),
    /// The cast goes nowhere, or too far.
    #[error("a cast's travel must be from 0.000001 to 1000000 m long, but it is {0}")]
    BadTravel(Vec2),
}

/// The first collider that `probe` meets as it moves by `travel`.
///
/// A ray doesn't meet the collider that it starts inside. Any other probe that starts in a collider
/// meets it at once, unless it is moving along it or out of it.
///
/// A ray counts as inside if it starts more than 1 cm deep. A cast meets chains, tiles and one-way
/// platforms only on the side that stops bodies. A zero-length cast or a bad probe is an error.
///
/// Every query must run on the thread that runs the schedule. Queries see the world as of the last
/// step or the end of `Start`, give the same answers on both solvers, and allocate nothing once
/// their buffers have grown.
pub fn cast(
    world: &World,
    probe: Probe,
    travel: Vec2,
    filter: ColliderFilter,
) -> Result<Option<CastHit>, QueryError> {
    let mut first: Option<CastHit> = None;
    Search::new(world, probe, filter)?.along(travel, |hit| {
        let first = first.insert(first.filter(|it| order(it, &hit).is_le()).unwrap_or(hit));
        first.fraction
    })?;
    Ok(first)
}

/// Visits each entity's colliders that [`cast`] would meet, once and nearest first.
pub fn cast_all(
    world: &World,
    probe: Probe,
    travel: Vec2,
    filter: ColliderFilter,
    visit: &mut dyn FnMut(CastHit),
) -> Result<(), QueryError> {
    let search = Search::new(world, probe, filter)?;
    let mut hits = search.simulation.found.hits.take();
    search.along(travel, |hit| {
        hits.push(hit);
        1.0
    })?;
    hits.sort_unstable_by(|a, b| a.collider.cmp(&b.collider).then(order(a, b)));
    hits.dedup_by_key(|hit| hit.collider);
    hits.sort_unstable_by(order);
    hits.drain(..).for_each(visit);
    search.simulation.found.hits.set(hits);
    Ok(())
}

/// Visits each entity whose colliders `probe` overlaps, once and in the order of their ids.
pub fn overlap(
    world: &World,
    probe: Probe,
    filter: ColliderFilter,
    visit: &mut dyn FnMut(Collider),
) -> Result<(), QueryError> {
    let search = Search::new(world, probe, filter)?;
    let mut colliders = search.simulation.found.colliders.take();
    search.near(search.bounds, Vec2::ZERO, |link, _, probe| {
        let overlaps = match link.part.interior_of {
            Some(_) => search.simulation.mirror.is_in_tiles(link, probe.points[0]),
            None => cast::gap(probe, link.part.outline.hull()).distance <= 0.0,
        };
        colliders.extend(overlaps.then_some(link.collider));
    });
    colliders.sort_unstable();
    colliders.dedup();
    colliders.drain(..).for_each(visit);
    search.simulation.found.colliders.set(colliders);
    Ok(())
}

/// A dynamic body's mass in kilograms, and 0 for other kinds, once it is in the solver.
pub fn mass(world: &World, body: Entity) -> Option<f32> {
    let simulation = world.non_send::<Simulation>()?;
    simulation.mirror.body_ids.get(&body).map(|&id| simulation.solver.mass(id))
}

fn order(a: &CastHit, b: &CastHit) -> std::cmp::Ordering {
    let by_normal = || a.normal.y.total_cmp(&b.normal.y).reverse();
    a.fraction.total_cmp(&b.fraction).then(a.collider.cmp(&b.collider)).then_with(by_normal)
}

struct Search<'w> {
    simulation: &'w Simulation,
    filter: ColliderFilter,
    probe: Probe,
    /// The first `count` are the probe's core, from its position.
    corners: [Vec2; 4],
    count: usize,
    bounds: Bounds,
}

impl<'w> Search<'w> {
    fn new(world: &'w World, probe: Probe, filter: ColliderFilter) -> Result<Self, QueryError> {
        let simulation = world.non_send().ok_or(QueryError::NoPhysics)?;
        let Probe { position, angle, half_extents: half, radius } = probe;
        let sizes = [position.x.abs(), position.y.abs(), angle.abs(), half.x, half.y, radius];
        if !sizes.iter().all(|size| (0.0..=LIMIT).contains(size)) {
            return Err(QueryError::BadProbe(probe));
        }
        let (flipped, rotation) = (Vec2::new(-half.x, half.y), Vec2::from_angle(angle));
        let (corners, count) = match (half.x > 0.0, half.y > 0.0) {
            (true, true) => ([half, flipped, -half, -flipped], 4),
            (false, false) => ([Vec2::ZERO; 4], 1),
            _ => ([half, -half, half, -half], 2),
        };
        let bounds = Hull { points: &corners, radius }.bounds(Pose { position, rotation });
        let corners = corners.map(|corner| rotation.rotate(corner));
        Ok(Self { simulation, filter, probe, corners, count, bounds })
    }

    /// Visits the parts that pass the filter, each with its body's pose, and with the probe in that
    /// body's frame once it is moved by `shift`.
    fn near(&self, bounds: Bounds, shift: Vec2, mut visit: impl FnMut(&PartLink, Pose, Hull<'_>)) {
        let (mirror, filter) = (&self.simulation.mirror, self.filter);
        self.simulation.solver.parts_near(bounds, &mut |id| {
            let link @ PartLink { part, collider, .. } = &mirror.parts[id];
            let is_ignored =
                filter.ignore.is_some_and(|it| it == collider.entity || it == collider.body);
            if part.layers.layers & filter.mask != 0
                && (filter.sensors || !part.is_sensor)
                && !is_ignored
            {
                let pose = mirror.bodies[link.body].frame.pose;
                let centre = self.probe.position - pose.position + shift;
                let points = self.corners.map(|corner| pose.unturn(centre + corner));
                visit(
                    link,
                    pose,
                    Hull { points: &points[..self.count], radius: self.probe.radius },
                );
            }
        });
    }

    /// Visits hits, some more than once. `visit` gives the fraction beyond which it wants no more.
    fn along(&self, travel: Vec2, mut visit: impl FnMut(CastHit) -> f32) -> Result<(), QueryError> {
        let length = travel.length();
        if !(1e-6..=LIMIT).contains(&length) {
            return Err(QueryError::BadTravel(travel));
        }
        let direction = travel / length;
        let stretches = (length / STRETCH).ceil().min(MOST_STRETCHES);
        let mut wanted = 1.0;
        for stretch in 0..stretches as u32 {
            let [from, to] = [stretch, stretch + 1].map(|it| it as f32 / stretches);
            if from > wanted {
                break;
            }
            let Bounds { min, max } = Bounds::around([travel * from, travel * to]).grown(SKIN);
            let bounds = Bounds { min: self.bounds.min + min, max: self.bounds.max + max };
            self.near(bounds, -direction * SKIN, |link, pose, probe| {
                let met = meet(link, probe, pose.unturn(direction));
                if let Some(met) = met.filter(|met| met.distance - SKIN <= length) {
                    let fraction = ((met.distance - SKIN) / length).max(0.0);
                    let (point, normal) = (pose.place(met.point), pose.rotation.rotate(met.normal));
                    wanted = visit(CastHit::new(link.collider, point, normal, fraction));
                }
            });
        }
        Ok(())
    }
}

/// Where a probe meets a part, on a side that would stop a body.
fn meet(PartLink { part, .. }: &PartLink, probe: Hull<'_>, direction: Vec2) -> Option<cast::Gap> {
    /// The cosine below which a probe is taken to graze a surface, and not to meet it.
    const GRAZING: f32 = 0.02;
    if part.interior_of.is_some() {
        return None;
    }
    let (hull, is_ray) = (part.outline.hull(), probe.points.len() == 1 && probe.radius == 0.0);
    let start = cast::gap(probe, hull);
    let met = if start.distance > 0.0 {
        cast::sweep(probe, direction, hull)?
    } else {
        let is_passing = part.one_way.is_some() && start.distance < -STEP_UP;
        let is_entering = start.normal.dot(direction) < -GRAZING;
        (is_entering && !is_ray && !is_passing).then_some(cast::Gap { distance: 0.0, ..start })?
    };
    let is_in_front = match part.outline {
        Outline::Edge([_, from, to, _]) => outwards([from, to]).dot(met.normal) > GRAZING,
        _ => true,
    };
    (is_in_front && part.one_way.is_none_or(|up| faces(met.normal, up))).then_some(met)
}
