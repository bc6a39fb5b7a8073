//! The step itself, with the gravity and the pushes that act in it.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{EntityDisplay, Name, StableId, Time};
use glam::Vec2;

use crate::Gravity;
use crate::components::{BodyKind, Forces, Push};
use crate::describe::validate::{self, Checked};
use crate::filter::{StepFilter, seams};
use crate::landing::Landings;
use crate::mirror::Mirror;
use crate::simulation::Simulation;

/// Names entities in warnings.
#[derive(SystemParam)]
pub(crate) struct EntityNames<'w> {
    ids: Query<'w, &'static StableId>,
    names: Query<'w, &'static Name>,
}

impl EntityNames<'_> {
    fn of(&self, entity: Entity) -> EntityDisplay<'_> {
        EntityDisplay::new(entity, self.ids.get(entity), self.names.get(entity))
    }
}

pub(crate) fn step(
    mut simulation: NonSendMut<Simulation>,
    gravity: Res<Gravity>,
    time: Res<Time>,
    mut forces: ResMut<Forces>,
    names: EntityNames,
    mut landings: Scratch<Landings>,
) {
    let simulation = &mut *simulation;
    set_gravity(simulation, gravity.0);
    let Simulation { solver, mirror, report, filter, .. } = simulation;
    landings.pushed.clear();
    for (entity, push) in forces.drain() {
        let Some(&id) = mirror.body_ids.get(&entity) else { continue };
        match check(push) {
            Ok(()) if mirror.bodies[id].body.kind == BodyKind::Dynamic => {
                solver.push(id, push);
                landings.pushed.push(id);
            }
            Err(problem) if mirror.badly_pushed.insert(entity) => {
                log::warn!("physics ignores a push on {}: {problem}", names.of(entity));
            }
            _ => {}
        }
    }
    mirror.placed.sort_unstable();
    mirror.placed.dedup();
    mirror.placed.retain(|&id| mirror.parts.get(id).is_some());
    seams::find_neighbours(mirror, &**solver);
    mirror.steps += 1;
    report.motions.clear();
    report.touches.clear();
    report.touches.extend(mirror.dropped.drain(..).map(|parts| (parts, None)));
    report.waypoints.clear();
    swap_mirror(filter, mirror, time.delta());
    solver.step(time.delta(), filter.clone(), report);
    swap_mirror(filter, mirror, time.delta());
    landings.settle(&mut **solver, mirror, report, time.delta());
}

fn swap_mirror(filter: &mut Arc<StepFilter>, mirror: &mut Mirror, seconds: f32) {
    let filter = Arc::get_mut(filter).expect("a solver has the filter only during a step");
    std::mem::swap(&mut filter.mirror, mirror);
    filter.seconds = seconds;
}

fn set_gravity(Simulation { solver, mirror, .. }: &mut Simulation, gravity: Vec2) {
    let bits = gravity.to_array().map(f32::to_bits);
    if std::mem::replace(&mut mirror.gravity_bits, bits) == bits {
        return;
    }
    if let Err(problem) = validate::vector(("Gravity", "0"), gravity) {
        return log::warn!("physics keeps its previous gravity: {problem}");
    }
    solver.set_gravity(gravity);
    let falling = mirror.bodies.iter().filter(|(_, link)| link.body.kind == BodyKind::Dynamic);
    falling.for_each(|(id, _)| solver.wake(id));
}

fn check(push: Push) -> Checked {
    let (field, size, point) = match push {
        Push::Force { force, point } => ("force", force.length(), point),
        Push::Impulse { impulse, point } => ("impulse", impulse.length(), point),
        Push::Torque(torque) => ("torque", torque, None),
        Push::AngularImpulse(impulse) => ("angular_impulse", impulse, None),
    };
    validate::number(("Push", field), size.abs(), 0.0..=1e7)?;
    validate::vector(("Push", "point"), point.unwrap_or_default())
}
