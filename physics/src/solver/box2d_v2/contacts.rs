//! Box2D 2.4's callbacks. The world is locked while they run, so they only record what happened.

use std::sync::Arc;

use box2d_rs::b2_collision::{B2manifold, B2worldManifold};
use box2d_rs::b2_contact::{B2contact, B2contactDynTrait};
use box2d_rs::b2_fixture::FixturePtr;
use box2d_rs::b2_world_callbacks::{B2contactFilter, B2contactImpulse, B2contactListener};
use rustc_hash::FxHashSet;

use super::time_of_impact::ImpactTracker;
use super::{FixtureData, UserData, fixture_data, from_b2};
use crate::ids::ShapeId;
use crate::solver::{ContactFilter, ContactPoint, layers_match};

/// Filters contacts by their 32 collision layers. Box2D 2.4's own filter has only 16.
pub(super) struct LayerFilter;

impl B2contactFilter<UserData> for LayerFilter {
    fn should_collide(&self, a: FixturePtr<UserData>, b: FixturePtr<UserData>) -> bool {
        let (a, b) = (fixture_data(&a), fixture_data(&b));
        // Box2D has no contact between two edges, and `box2d-rs` panics if asked for one.
        layers_match(a.layers, b.layers) && !(a.is_edge && b.is_edge)
    }
}

#[derive(Default)]
pub(super) struct Listener {
    /// The pre-solve filter, which is set only during a step.
    pub filter: Option<Arc<dyn ContactFilter>>,
    /// The pairs that Box2D considers touching, but whose contact the filter has disabled.
    disabled: FxHashSet<[ShapeId; 2]>,
    pub contact_changes: Vec<([ShapeId; 2], Option<ContactPoint>)>,
    pub impacts: ImpactTracker,
}

impl Listener {
    /// Asks the filter, if either fixture is filtered, and records any change in its answer.
    fn allows(&mut self, contact: &B2contact<UserData>) -> bool {
        let fixtures = fixtures_of(contact);
        let Some(filter) =
            self.filter.as_ref().filter(|_| fixtures.iter().any(|it| it.is_filtered))
        else {
            return true;
        };
        let shapes = fixtures.map(|it| it.id);
        let touch = contact_points(contact).next().filter(|&touch| filter.allows(shapes, touch));
        let has_changed = match touch {
            Some(_) => self.disabled.remove(&shapes),
            None => self.disabled.insert(shapes),
        };
        self.contact_changes.extend(has_changed.then_some((shapes, touch)));
        touch.is_some()
    }
}

impl B2contactListener<UserData> for Listener {
    fn begin_contact(&mut self, contact: &mut dyn B2contactDynTrait<UserData>) {
        let fixtures = fixtures_of(contact.get_base());
        let shapes = fixtures.map(|it| it.id);
        if fixtures.iter().any(|it| it.is_filtered) {
            // Count the contact as disabled for now. Box2D calls `pre_solve` next, which reports
            // its beginning if the filter allows it.
            self.disabled.insert(shapes);
        } else {
            self.contact_changes.push((shapes, contact_points(contact.get_base()).next()));
        }
    }

    fn end_contact(&mut self, contact: &mut dyn B2contactDynTrait<UserData>) {
        let shapes = fixtures_of(contact.get_base()).map(|it| it.id);
        self.disabled.remove(&shapes);
        self.contact_changes.push((shapes, None));
    }

    fn pre_solve(&mut self, contact: &mut dyn B2contactDynTrait<UserData>, _: &B2manifold) {
        let contact = contact.get_base_mut();
        contact.set_enabled(self.allows(contact) && self.impacts.try_add_contact(contact));
    }

    fn post_solve(&mut self, _: &mut dyn B2contactDynTrait<UserData>, _: &B2contactImpulse) {
        self.impacts.on_island_solved();
    }
}

fn fixtures_of(contact: &B2contact<UserData>) -> [FixtureData; 2] {
    [fixture_data(&contact.get_fixture_a()), fixture_data(&contact.get_fixture_b())]
}

pub(super) fn contact_points(
    contact: &B2contact<UserData>,
) -> impl Iterator<Item = ContactPoint> + use<> {
    let mut manifold = B2worldManifold::default();
    contact.get_world_manifold(&mut manifold);
    let touch =
        move |point| ContactPoint { point: from_b2(point), normal: from_b2(manifold.normal) };
    manifold.points.into_iter().take(contact.get_manifold().point_count).map(touch)
}
