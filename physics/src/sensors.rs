//! Finds what entered, left or passed through a sensor in a step.
//!
//! A solver would look only at where bodies end up, and the two differ in which kinds of body they
//! notice. So to them a sensor is a shape that collides with nothing, and the paths are tested here.

use crate::geometry::Bounds;
use crate::mirror::Pair;
use crate::paths::Paths;
use crate::simulation::Simulation;
use crate::slots::PartId;
use crate::solver::Spot;

/// In metres. A body that goes no farther in a step is found near where it ends up.
const SLOW: f32 = 0.25;
/// In metres: parts this near overlap.
const TOUCHING: f32 = 2e-4;
/// In metres. Box2D 2.4 pads polygons and edges, so a foot rests this far above the ground.
const V2_PADDING: f32 = 0.01;
/// Looking around a part costs about as much as considering this many that are found.
const SEARCH_COST: usize = 4;
const MOST_REACH: f32 = TOUCHING + 2.0 * V2_PADDING;

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The parts that look for others near them.
    seekers: Vec<PartId>,
    /// Sensors, and then other parts, each with the bounds of its path.
    swept: [Vec<(PartId, Bounds)>; 2],
    /// Sensors and visitors that may have met or parted.
    candidates: Vec<[PartId; 2]>,
    news: Vec<([PartId; 2], Option<Spot>)>,
}

/// Adds the sensors' news to the step's report.
pub(crate) fn sense(simulation: &mut Simulation, buffers: &mut Buffers) {
    if simulation.mirror.sensors.is_empty() {
        return;
    }
    simulation.mirror.near_sensors = find_candidates(simulation, buffers);
    let padding = if simulation.is_v3() { 0.0 } else { V2_PADDING };
    let Simulation { mirror, report, .. } = simulation;
    let paths = Paths { mirror, report };
    for &parts in &buffers.candidates {
        let [sensor, visitor] = parts.map(|id| paths.of(id));
        let flat_sided = [&sensor, &visitor].iter().filter(|it| it.hull.radius == 0.0).count();
        let reach = TOUCHING + padding * flat_sided as f32;
        let link = &mirror.parts[parts[1]];
        let is_inside = match link.part.interior_of {
            Some(_) => {
                let point = sensor.end().relative_to(visitor.end()).place(sensor.hull.points[0]);
                mirror.is_in_tiles(link, point)
            }
            None => sensor.final_distance(&visitor) <= reach,
        };
        let was_inside = mirror.contacts.are_touching(parts);
        let has_met =
            || is_inside || link.part.interior_of.is_none() && sensor.meets(&visitor, reach);
        let has_entered = !was_inside && has_met();
        if has_entered {
            buffers.news.push((parts, Some(Spot::default())));
        }
        if (was_inside || has_entered) && !is_inside {
            buffers.news.push((parts, None));
        }
    }
    report.touches.append(&mut buffers.news);
}

/// Gives the latest count of the parts that lie near sensors.
fn find_candidates(simulation: &Simulation, buffers: &mut Buffers) -> usize {
    let Simulation { mirror, solver, report, .. } = simulation;
    let paths = Paths { mirror, report };
    let Buffers { seekers, swept, candidates, .. } = buffers;
    seekers.clear();
    swept.iter_mut().for_each(Vec::clear);
    candidates.clear();
    let mut consider = |a: PartId, b: PartId| {
        let parts = if mirror.parts[a].part.is_sensor { [a, b] } else { [b, a] };
        let [sensor, visitor] = parts.map(|id| &mirror.parts[id]);
        let is_new = |id: PartId| {
            paths.has_moved(mirror.parts[id].body) || mirror.placed.binary_search(&id).is_ok()
        };
        let is_near = || {
            let [ours, theirs] = parts.map(|id| paths.of(id).bounds());
            ours.grown(MOST_REACH).overlaps(theirs)
        };
        if sensor.part.is_sensor
            && !visitor.part.is_sensor
            && Pair::of(mirror, parts).is_some()
            && sensor.part.meets(&visitor.part)
            && (is_new(a) || is_new(b))
            && (mirror.contacts.are_touching(parts) || is_near())
        {
            candidates.push(parts);
        }
    };

    // Either every sensor looks for visitors, or all that moved looks around: whichever costs
    // less. Both find the same. One sensor may cover a whole map, so what they find counts too.
    let moved: usize = paths.movers().map(|id| mirror.bodies[id].part_count as usize).sum();
    let sensors_seek =
        mirror.sensors.len() + mirror.near_sensors / SEARCH_COST <= moved + mirror.placed.len();
    let mut list = |id: PartId| {
        let bounds = paths.of(id).bounds().grown(MOST_REACH);
        swept[usize::from(!mirror.parts[id].part.is_sensor)].push((id, bounds));
        bounds
    };
    let mut any_is_fast = false;
    for body in paths.movers() {
        let is_fast = !paths.stays_within(body, SLOW);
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
    let mut found = 0;
    for &id in &*seekers {
        solver.parts_near(list(id).grown(SLOW), &mut |other| {
            found += 1;
            consider(id, other);
        });
        mirror.contacts.partners(id).for_each(|other| consider(id, other));
    }
    // The solver knows only where a fast part ended up, so paths are compared with each other too.
    if any_is_fast {
        sweep_and_prune(swept, &mut consider);
    }
    candidates.sort_unstable();
    candidates.dedup();
    if sensors_seek { found } else { mirror.near_sensors }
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
