//! Steps Box2D v3, and reads what it did.

use std::ffi::c_void;

use boxdd_sys::ffi as b2;
use glam::Vec2;

use super::handles::Handles;
use super::{Box2dV3, from_b2};
use crate::geometry::Pose;
use crate::solver::{ContactFilter, ContactPoint, Motion, StepOutput};

/// The number of sub-steps that Box2D recommends.
const SUB_STEPS: i32 = 4;

/// What `pre_solve` reads. Box2D's threads share it, and both halves are `Sync`.
type Context<'a> = (&'a Handles, &'a dyn ContactFilter);

unsafe extern "C" fn pre_solve(
    a: b2::b2ShapeId,
    b: b2::b2ShapeId,
    point: b2::b2Pos,
    normal: b2::b2Vec2,
    context: *mut c_void,
) -> bool {
    // SAFETY: `advance` installs this function only while the context on its stack is alive.
    let (handles, filter) = unsafe { *context.cast::<Context<'_>>() };
    let touch = ContactPoint { point: from_b2(point), normal: from_b2(normal) };
    handles.pair(a, b).is_none_or(|shapes| filter.allows(shapes, touch))
}

/// Borrows one of Box2D's arrays.
///
/// # Safety
/// Unless `count` is 0, `first` must point to that many values, which must not change during `'a`.
unsafe fn slice<'a, T>(first: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller guarantees `count` values at `first` that don't change during `'a`. An
    // empty array may be null, so it isn't read.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

impl Box2dV3 {
    pub(super) fn advance(&mut self, seconds: f32, filter: &dyn ContactFilter) {
        let context: Context<'_> = (&self.handles, filter);
        let shared = std::ptr::from_ref(&context).cast_mut().cast();
        // SAFETY: the world lives as long as `self`. A step joins its threads before it returns,
        // and the callback is removed before `context` goes out of scope.
        unsafe {
            b2::b2World_SetPreSolveCallback(*self.world, Some(pre_solve), shared);
            b2::b2World_Step(*self.world, seconds, SUB_STEPS);
            b2::b2World_SetPreSolveCallback(*self.world, None, std::ptr::null_mut());
        }
    }

    /// Adds the bodies that the step moved to `output`. Call it straight after [`Self::advance`].
    pub(super) fn report_motions(&self, output: &mut StepOutput) {
        // SAFETY: the world lives as long as `self`. Its events stay valid until it is changed,
        // which needs `&mut self`.
        let moves = unsafe {
            let events = b2::b2World_GetBodyEvents(*self.world);
            slice(events.moveEvents, events.moveCount)
        };
        output.motions.extend(moves.iter().map(|event| {
            let id = self.handles.body_id(event.bodyId);
            let body = self.handles.bodies[id];
            // SAFETY: `handles` holds only live ids.
            let (linear, angular_velocity) = unsafe {
                (b2::b2Body_GetLinearVelocity(body), b2::b2Body_GetAngularVelocity(body))
            };
            let b2::b2Transform { p, q } = event.transform;
            let pose = Pose { position: from_b2(p), rotation: Vec2::new(q.c, q.s) };
            (id, Motion { pose, linear_velocity: from_b2(linear), angular_velocity })
        }));
    }

    /// Adds the contacts that began or ended to `output`. Call it straight after [`Self::advance`].
    pub(super) fn report_contacts(&self, output: &mut StepOutput) {
        // SAFETY: the world lives as long as `self`. Its events stay valid until it is changed,
        // which needs `&mut self`.
        let (begins, ends) = unsafe {
            let events = b2::b2World_GetContactEvents(*self.world);
            (slice(events.beginEvents, events.beginCount), slice(events.endEvents, events.endCount))
        };
        let ends = ends.iter().filter_map(|end| self.handles.pair(end.shapeIdA, end.shapeIdB));
        output.contact_changes.extend(ends.map(|shapes| (shapes, None)));
        for begin in begins {
            // SAFETY: the contact is live. A step destroys contacts only before it lists those that
            // began, and the world hasn't changed since.
            let contact = unsafe { b2::b2Contact_GetData(begin.contactId) };
            let deepest = points(&contact).min_by(|a, b| a.separation.total_cmp(&b.separation));
            let touch =
                deepest.and_then(|point| self.contact_point(&contact, point)).unwrap_or_default();
            let shapes = self.handles.pair(contact.shapeIdA, contact.shapeIdB);
            output.contact_changes.extend(shapes.map(|shapes| (shapes, Some(touch))));
        }
    }

    pub(super) fn visit_contacts(&self, visit: &mut dyn FnMut(ContactPoint)) {
        let mut contacts = Vec::new();
        for (_, &body) in self.handles.bodies.iter() {
            contacts.clear();
            // SAFETY: `handles` holds only live ids. Box2D writes no more contacts than there is
            // room for, and returns how many it wrote.
            unsafe {
                let room = b2::b2Body_GetContactCapacity(body);
                contacts.reserve(room as usize);
                let count = b2::b2Body_GetContactData(body, contacts.as_mut_ptr(), room);
                contacts.set_len(count as usize);
            }
            // Both bodies list each contact, so visit it only from the first.
            let is_first = |it: &&b2::b2ContactData| {
                self.body_of(it.shapeIdA).is_some_and(|first| first.index1 == body.index1)
            };
            for contact in contacts.iter().filter(is_first) {
                points(contact)
                    .filter_map(|it| self.contact_point(contact, it))
                    .for_each(&mut *visit);
            }
        }
    }

    fn body_of(&self, shape: b2::b2ShapeId) -> Option<b2::b2BodyId> {
        // SAFETY: the shape is live, since `handles` has it.
        self.handles.shape_id(shape).map(|_| unsafe { b2::b2Shape_GetBody(shape) })
    }

    /// The world position of a manifold point. The anchors are from before the step moved the
    /// bodies, so the slower body's anchor is the more accurate.
    fn contact_point(
        &self,
        contact: &b2::b2ContactData,
        point: &b2::b2ManifoldPoint,
    ) -> Option<ContactPoint> {
        let place = |shape, anchor| {
            let body = self.body_of(shape)?;
            // SAFETY: `body_of` returns only the body of a live shape, which is live too.
            let (velocity, centre) =
                unsafe { (b2::b2Body_GetLinearVelocity(body), b2::b2Body_GetWorldCenter(body)) };
            Some((from_b2(velocity).length_squared(), from_b2(centre) + from_b2(anchor)))
        };
        let a = place(contact.shapeIdA, point.anchorA)?;
        let b = place(contact.shapeIdB, point.anchorB)?;
        let point = if a.0 <= b.0 { a.1 } else { b.1 };
        Some(ContactPoint { point, normal: from_b2(contact.manifold.normal) })
    }
}

fn points(contact: &b2::b2ContactData) -> impl Iterator<Item = &b2::b2ManifoldPoint> {
    contact.manifold.points.iter().take(contact.manifold.pointCount as usize)
}
