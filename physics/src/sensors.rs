//! Finds what entered, left or passed through a sensor in a step.
//!
//! A solver would test only where bodies end up, and the two solvers differ in which kinds of body
//! their sensors notice. So a solver sees a sensor as a shape that collides with nothing, and the
//! shapes' whole paths are tested here.

use crate::geometry::Aabb;
use crate::ids::ShapeId;
use crate::paths::Paths;
use crate::registry::ColliderPair;
use crate::simulation::Simulation;
use crate::solver::ContactPoint;

/// A body that moves at most this many metres in a step is found by searching near its final pose.
const SLOW_DISTANCE: f32 = 0.25;
/// Shapes this close, in metres, count as overlapping.
const TOUCH_DISTANCE: f32 = 2e-4;
/// Box2D 2.4 pads each polygon and edge by this many metres, so resting shapes don't quite touch.
const V2_PADDING: f32 = 0.01;
/// One broad-phase search costs about as much as considering this many of its results.
const SEARCH_COST: usize = 4;
const MAX_REACH: f32 = TOUCH_DISTANCE + 2.0 * V2_PADDING;

/// Buffers that are kept between steps.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The shapes around which the broad phase is searched.
    searchers: Vec<ShapeId>,
    /// A list of sensors and a list of other shapes. Each entry has the bounds of the shape's path.
    swept: [Vec<(ShapeId, Aabb)>; 2],
    /// Pairs of a sensor and a visitor that may have begun or ceased to overlap.
    candidates: Vec<[ShapeId; 2]>,
    changes: Vec<([ShapeId; 2], Option<ContactPoint>)>,
}

/// Adds the sensor overlaps that began or ended to the step's output.
pub(crate) fn detect_overlaps(simulation: &mut Simulation, buffers: &mut Buffers) {
    if simulation.registry.sensors.is_empty() {
        return;
    }
    simulation.registry.near_sensors = find_candidates(simulation, buffers);
    let padding = if simulation.is_v3() { 0.0 } else { V2_PADDING };
    let Simulation { registry, output, .. } = simulation;
    let paths = Paths { registry, output };
    for &shapes in &buffers.candidates {
        let [sensor, visitor] = shapes.map(|id| paths.of(id));
        let flat_sided = [&sensor, &visitor].iter().filter(|it| it.hull.radius == 0.0).count();
        let reach = TOUCH_DISTANCE + padding * flat_sided as f32;
        let record = &registry.shapes[shapes[1]];
        let is_inside = match record.shape.interior_of {
            Some(_) => {
                let point =
                    sensor.end().relative_to(visitor.end()).transform_point(sensor.hull.points[0]);
                registry.is_in_tiles(record, point)
            }
            None => sensor.final_distance(&visitor) <= reach,
        };
        let was_inside = registry.contacts.are_touching(shapes);
        let has_met =
            || is_inside || record.shape.interior_of.is_none() && sensor.meets(&visitor, reach);
        let has_entered = !was_inside && has_met();
        if has_entered {
            buffers.changes.push((shapes, Some(ContactPoint::default())));
        }
        if (was_inside || has_entered) && !is_inside {
            buffers.changes.push((shapes, None));
        }
    }
    output.contact_changes.append(&mut buffers.changes);
}

/// Fills `buffers.candidates`. Returns the latest count of the shapes that lie near sensors.
fn find_candidates(simulation: &Simulation, buffers: &mut Buffers) -> usize {
    let Simulation { registry, solver, output, .. } = simulation;
    let paths = Paths { registry, output };
    let Buffers { searchers, swept, candidates, .. } = buffers;
    searchers.clear();
    swept.iter_mut().for_each(Vec::clear);
    candidates.clear();
    let mut consider = |a: ShapeId, b: ShapeId| {
        let shapes = if registry.shapes[a].shape.is_sensor { [a, b] } else { [b, a] };
        let [sensor, visitor] = shapes.map(|id| &registry.shapes[id]);
        let is_new = |id: ShapeId| {
            paths.has_moved(registry.shapes[id].body)
                || registry.placed_shapes.binary_search(&id).is_ok()
        };
        let is_near = || {
            let [ours, theirs] = shapes.map(|id| paths.of(id).bounds());
            ours.expanded(MAX_REACH).overlaps(theirs)
        };
        if sensor.shape.is_sensor
            && !visitor.shape.is_sensor
            && ColliderPair::of(registry, shapes).is_some()
            && sensor.shape.layers_match(&visitor.shape)
            && (is_new(a) || is_new(b))
            && (registry.contacts.are_touching(shapes) || is_near())
        {
            candidates.push(shapes);
        }
    };

    // Search either around every sensor, or around every shape that moved, whichever is cheaper.
    // Both find the same pairs. One sensor may cover a whole map, so the number of results counts
    // towards the cost.
    let moved: usize = paths.movers().map(|id| registry.bodies[id].shape_count as usize).sum();
    let sensors_search = registry.sensors.len() + registry.near_sensors / SEARCH_COST
        <= moved + registry.placed_shapes.len();
    let mut list = |id: ShapeId| {
        let bounds = paths.of(id).bounds().expanded(MAX_REACH);
        swept[usize::from(!registry.shapes[id].shape.is_sensor)].push((id, bounds));
        bounds
    };
    let mut any_is_fast = false;
    for body in paths.movers() {
        let is_fast = !paths.stays_within(body, SLOW_DISTANCE);
        any_is_fast |= is_fast;
        if !sensors_search {
            searchers.extend(registry.shapes_of(body));
        } else if is_fast {
            let solids =
                registry.shapes_of(body).filter(|&id| !registry.shapes[id].shape.is_sensor);
            solids.for_each(|id| _ = list(id));
        }
    }
    match sensors_search {
        true => searchers.extend(&registry.sensors),
        false => searchers.extend(&registry.placed_shapes),
    }
    let mut found = 0;
    for &id in &*searchers {
        solver.shapes_near(list(id).expanded(SLOW_DISTANCE), &mut |other| {
            found += 1;
            consider(id, other);
        });
        registry.contacts.partners(id).for_each(|other| consider(id, other));
    }
    // The broad phase knows only where a fast shape ended up, so the paths' bounds are also
    // compared with each other.
    if any_is_fast {
        sweep_and_prune(swept, &mut consider);
    }
    candidates.sort_unstable();
    candidates.dedup();
    if sensors_search { found } else { registry.near_sensors }
}

/// Visits each pair of shapes, one from each list, whose bounds overlap.
fn sweep_and_prune(
    lists: &mut [Vec<(ShapeId, Aabb)>; 2],
    visit: &mut impl FnMut(ShapeId, ShapeId),
) {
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
