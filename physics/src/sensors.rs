//! Finds what entered, left or passed through a sensor in a step.
//!
//! A solver would look only at where bodies end up, and the two differ in which kinds of body they
//! notice. So to them a sensor is a shape that collides with nothing, and the paths are tested here.

use crate::geometry::Bounds;
use crate::geometry::motion::{Moving, turn_rate};
use crate::mirror::{BodyLink, Mirror, PartLink, Simulation};
use crate::slots::PartId;
use crate::solver::Spot;
use crate::touches::Pair;

/// In metres. A body that goes no farther in a step is found near where it ends up.
const SLOW: f32 = 0.25;
/// In metres: parts this near overlap.
const TOUCHING: f32 = 2e-4;
/// In metres. Box2D 2.4 pads polygons and edges, so a foot rests this far above the ground.
const V2_PADDING: f32 = 0.01;
const MOST_REACH: f32 = TOUCHING + 2.0 * V2_PADDING;

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The parts that look for others near them.
    seekers: Vec<PartId>,
    /// Sensors, and then other parts, each with the bounds of its path.
    paths: [Vec<(PartId, Bounds)>; 2],
    /// Sensors and visitors that may have met or parted.
    candidates: Vec<[PartId; 2]>,
}

/// Adds the sensors' news to the step's report.
pub(crate) fn sense(simulation: &mut Simulation, buffers: &mut Buffers) {
    if simulation.mirror.sensors.is_empty() {
        return;
    }
    find_candidates(simulation, buffers);
    let padding = if simulation.is_v3() { 0.0 } else { V2_PADDING };
    let Simulation { mirror, report, .. } = simulation;
    for &parts in &buffers.candidates {
        let [sensor, visitor] = parts.map(|id| path(mirror, id));
        let flat_sided = [sensor, visitor].iter().filter(|it| it.hull.radius == 0.0).count();
        let reach = TOUCHING + padding * flat_sided as f32;
        let link = &mirror.parts[parts[1]];
        let is_inside = match link.part.interior_of {
            Some(_) => {
                let point = sensor.to.relative_to(visitor.to).place(sensor.hull.points[0]);
                mirror.is_in_tiles(link, point)
            }
            None => sensor.final_distance(visitor) <= reach,
        };
        let was_inside = mirror.contacts.are_touching(parts);
        let has_met =
            || is_inside || link.part.interior_of.is_none() && sensor.meets(visitor, reach);
        let has_entered = !was_inside && has_met();
        if has_entered {
            report.touches.push((parts, Some(Spot::default())));
        }
        if (was_inside || has_entered) && !is_inside {
            report.touches.push((parts, None));
        }
    }
}

fn find_candidates(Simulation { mirror, solver, .. }: &Simulation, buffers: &mut Buffers) {
    let Buffers { seekers, paths, candidates } = buffers;
    seekers.clear();
    paths.iter_mut().for_each(Vec::clear);
    candidates.clear();
    let mut consider = |a: PartId, b: PartId| {
        let parts = if mirror.parts[a].part.is_sensor { [a, b] } else { [b, a] };
        let [sensor, visitor] = parts.map(|id| &mirror.parts[id]);
        let is_new = |id: PartId| {
            mirror.has_moved(mirror.parts[id].body) || mirror.placed.binary_search(&id).is_ok()
        };
        let is_near = || {
            let [ours, theirs] = parts.map(|id| path(mirror, id).bounds());
            ours.grown(MOST_REACH).overlaps(theirs)
        };
        if sensor.part.is_sensor
            && Pair::of(mirror, parts).is_some()
            && sensor.part.meets(&visitor.part)
            && (is_new(a) || is_new(b))
            && (mirror.contacts.are_touching(parts) || is_near())
        {
            candidates.push(parts);
        }
    };

    // Either every sensor looks for visitors, or all that moved looks around: whichever is fewer.
    let sensors_seek = mirror.sensors.len() <= mirror.moved.len() + mirror.placed.len();
    let mut list = |id: PartId| {
        let bounds = path(mirror, id).bounds().grown(MOST_REACH);
        paths[usize::from(!mirror.parts[id].part.is_sensor)].push((id, bounds));
        bounds
    };
    let mut any_is_fast = false;
    for &body in &mirror.moved {
        let is_fast = is_fast(&mirror.bodies[body]);
        any_is_fast |= is_fast;
        if !sensors_seek {
            seekers.extend(mirror.parts_of(body));
        } else if is_fast {
            let solids = mirror.parts_of(body).filter(|&id| !mirror.parts[id].part.is_sensor);
            solids.for_each(|id| _ = list(id));
        }
    }
    match sensors_seek {
        true => seekers.extend(&mirror.sensors),
        false => seekers.extend(&mirror.placed),
    }
    for &id in &*seekers {
        solver.parts_near(list(id).grown(SLOW), &mut |other| consider(id, other));
        mirror.contacts.partners(id).for_each(|other| consider(id, other));
    }
    // The solver knows only where a fast part ended up, so paths are compared with each other too.
    if any_is_fast {
        sweep_and_prune(paths, &mut consider);
    }
    candidates.sort_unstable();
    candidates.dedup();
}

/// Visits each part of one list with each of the other whose bounds overlap it.
fn sweep_and_prune(lists: &mut [Vec<(PartId, Bounds)>; 2], visit: &mut impl FnMut(PartId, PartId)) {
    for list in lists.iter_mut() {
        list.sort_unstable_by(|a, b| a.1.min.x.total_cmp(&b.1.min.x));
    }
    let mut rest = lists.each_ref().map(Vec::as_slice);
    while let [[a, ..], [b, ..]] = rest {
        let first = usize::from(b.1.min.x < a.1.min.x);
        let (id, bounds) = rest[first][0];
        rest[first] = &rest[first][1..];
        let within = rest[1 - first].iter().take_while(|it| it.1.min.x <= bounds.max.x);
        within.filter(|it| it.1.overlaps(bounds)).for_each(|it| visit(id, it.0));
    }
}

fn is_fast(link: &BodyLink) -> bool {
    let (from, to) = (link.previous, link.frame.pose);
    from.position.distance(to.position) + turn_rate(from, to) * link.reach > SLOW
}

fn path(mirror: &Mirror, id: PartId) -> Moving<'_> {
    let PartLink { part, body, .. } = &mirror.parts[id];
    let link = &mirror.bodies[*body];
    let from = if mirror.has_moved(*body) { link.previous } else { link.frame.pose };
    Moving { hull: part.outline.hull(), from, to: link.frame.pose }
}
