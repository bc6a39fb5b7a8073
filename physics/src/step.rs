//! The step itself, with the gravity and the pushes that act in it.

use filbert_ecs::prelude::*;
use filbert_scene::{BodyKind, Forces, Name, Named, Push, StableId, Time};
use glam::Vec2;

use crate::describe::validate::{self, Checked};
use crate::mirror::Simulation;
use crate::slots::PartId;
use crate::solver::Gates;
use crate::touches::Touching;
use crate::{Gravity, one_way};

pub(crate) fn step(
    mut simulation: NonSendMut<Simulation>,
    (gravity, time, touching): (Res<Gravity>, Res<Time>, Res<Touching>),
    mut forces: ResMut<Forces>,
    (ids, names): (Query<&StableId>, Query<&Name>),
    mut gates: Scratch<Gates<PartId>>,
) {
    let simulation = &mut *simulation;
    set_gravity(simulation, gravity.0);
    let Simulation { solver, mirror, report, .. } = simulation;
    for (entity, push) in forces.drain() {
        let Some(&id) = mirror.body_ids.get(&entity) else { continue };
        match check(push) {
            Ok(()) if mirror.bodies[id].body.kind == BodyKind::Dynamic => solver.push(id, push),
            Err(problem) if mirror.badly_pushed.insert(entity) => {
                let named = Named(entity, ids.get(entity), names.get(entity));
                log::warn!("physics ignores a push on {named}: {problem}");
            }
            _ => {}
        }
    }
    one_way::set_gates(mirror, &**solver, &touching, time.delta(), &mut gates);
    report.motions.clear();
    report.touches.clear();
    solver.step(time.delta(), &gates, report);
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
