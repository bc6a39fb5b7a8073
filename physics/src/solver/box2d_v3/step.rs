//! Steps Box2D v3, and reads what it did.

use std::ffi::c_void;

use boxdd_sys::ffi as b2;
use glam::Vec2;

use super::names::Names;
use super::{Box2dV3, from_b2};
use crate::geometry::Pose;
use crate::solver::{ContactFilter, Motion, Report, Spot};

/// The count that Box2D recommends.
const SUB_STEPS: i32 = 4;

/// What `pre_solve` reads. Box2D's threads share it, and both halves are `Sync`.
type Context<'a> = (&'a Names, &'a dyn ContactFilter);

unsafe extern "C" fn pre_solve(
    a: b2::b2ShapeId,
    b: b2::b2ShapeId,
    point: b2::b2Pos,
    normal: b2::b2Vec2,
    context: *mut c_void,
) -> bool {
    // SAFETY: `advance` installs this function only while the context on its stack is alive.
    let (names, filter) = unsafe { *context.cast::<Context<'_>>() };
    let spot = Spot { point: from_b2(point), normal: from_b2(normal) };
    names.pair(a, b).is_none_or(|parts| filter.holds(parts, spot))
}

/// # Safety
/// Unless `count` is 0, `first` must point to that many values, which must not change during `'a`.
unsafe fn slice<'a, T>(first: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller vouches for the values. An empty array may be null, so it isn't read.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

impl Box2dV3 {
    pub(super) fn advance(&mut self, seconds: f32, filter: &dyn ContactFilter) {
        let context: Context<'_> = (&self.names, filter);
        let shared = std::ptr::from_ref(&context).cast_mut().cast();
        // SAFETY: the world is live. A step joins its threads before it returns, and the callback
        // is taken out before the context goes.
        unsafe {
            b2::b2World_SetPreSolveCallback(*self.world, Some(pre_solve), shared);
            b2::b2World_Step(*self.world, seconds, SUB_STEPS);
            b2::b2World_SetPreSolveCallback(*self.world, None, std::ptr::null_mut());
        }
    }

    /// Call it straight after [`Self::advance`].
    pub(super) fn report_motions(&self, report: &mut Report) {
        // SAFETY: the world is live, and its events last until it is changed, which takes `&mut`.
        let moves = unsafe {
            let events = b2::b2World_GetBodyEvents(*self.world);
            slice(events.moveEvents, events.moveCount)
        };
        report.motions.extend(moves.iter().map(|event| {
            let id = self.names.body_id(event.bodyId);
            let body = self.names.bodies[id];
            // SAFETY: the body is live.
            let (linear, angular_velocity) = unsafe {
                (b2::b2Body_GetLinearVelocity(body), b2::b2Body_GetAngularVelocity(body))
            };
            let b2::b2Transform { p, q } = event.transform;
            let pose = Pose { position: from_b2(p), rotation: Vec2::new(q.c, q.s) };
            (id, Motion { pose, linear_velocity: from_b2(linear), angular_velocity })
        }));
    }

    /// Call it straight after [`Self::advance`].
    pub(super) fn report_touches(&self, report: &mut Report) {
        // SAFETY: the world is live, and its events last until it is changed, which takes `&mut`.
        let (begins, ends) = unsafe {
            let events = b2::b2World_GetContactEvents(*self.world);
            (slice(events.beginEvents, events.beginCount), slice(events.endEvents, events.endCount))
        };
        let ends = ends.iter().filter_map(|end| self.names.pair(end.shapeIdA, end.shapeIdB));
        report.touches.extend(ends.map(|parts| (parts, None)));
        for begin in begins {
            // SAFETY: Box2D destroys contacts only before it lists those that began.
            let contact = unsafe { b2::b2Contact_GetData(begin.contactId) };
            let deepest = points(&contact).min_by(|a, b| a.separation.total_cmp(&b.separation));
            let spot = deepest.and_then(|point| self.spot(&contact, point)).unwrap_or_default();
            let parts = self.names.pair(contact.shapeIdA, contact.shapeIdB);
            report.touches.extend(parts.map(|parts| (parts, Some(spot))));
        }
    }

    pub(super) fn visit_contacts(&self, visit: &mut dyn FnMut(Spot)) {
        let mut contacts = Vec::new();
        for (_, &body) in self.names.bodies.iter() {
            contacts.clear();
            // SAFETY: the body is live. Box2D writes no more contacts than there is room for, and
            // returns how many it wrote.
            unsafe {
                let room = b2::b2Body_GetContactCapacity(body);
                contacts.reserve(room as usize);
                let count = b2::b2Body_GetContactData(body, contacts.as_mut_ptr(), room);
                contacts.set_len(count as usize);
            }
            // Both bodies list a contact.
            let is_first = |it: &&b2::b2ContactData| {
                self.body_of(it.shapeIdA).is_some_and(|first| first.index1 == body.index1)
            };
            for contact in contacts.iter().filter(is_first) {
                points(contact).filter_map(|it| self.spot(contact, it)).for_each(&mut *visit);
            }
        }
    }

    fn body_of(&self, shape: b2::b2ShapeId) -> Option<b2::b2BodyId> {
        // SAFETY: the shape is live, since `names` has it.
        self.names.part_id(shape).map(|_| unsafe { b2::b2Shape_GetBody(shape) })
    }

    /// Anchors date from before the step moved their bodies, so the slower body's is the truer.
    fn spot(&self, contact: &b2::b2ContactData, point: &b2::b2ManifoldPoint) -> Option<Spot> {
        let place = |shape, anchor| {
            let body = self.body_of(shape)?;
            // SAFETY: a live shape's body is live.
            let (velocity, centre) =
                unsafe { (b2::b2Body_GetLinearVelocity(body), b2::b2Body_GetWorldCenter(body)) };
            Some((from_b2(velocity).length_squared(), from_b2(centre) + from_b2(anchor)))
        };
        let a = place(contact.shapeIdA, point.anchorA)?;
        let b = place(contact.shapeIdB, point.anchorB)?;
        let point = if a.0 <= b.0 { a.1 } else { b.1 };
        Some(Spot { point, normal: from_b2(contact.manifold.normal) })
    }
}

fn points(contact: &b2::b2ContactData) -> impl Iterator<Item = &b2::b2ManifoldPoint> {
    contact.manifold.points.iter().take(contact.manifold.pointCount as usize)
}
