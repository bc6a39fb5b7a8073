//! Box2D 2.4's callbacks. The world is locked while they run, so they only take notes.

use std::sync::Arc;

use box2d_rs::b2_collision::{B2manifold, B2worldManifold};
use box2d_rs::b2_contact::{B2contact, B2contactDynTrait};
use box2d_rs::b2_fixture::FixturePtr;
use box2d_rs::b2_world_callbacks::{B2contactFilter, B2contactImpulse, B2contactListener};
use rustc_hash::FxHashSet;

use super::impacts::Impacts;
use super::{Data, Tag, from_b2, tag};
use crate::slots::PartId;
use crate::solver::{ContactFilter, Spot, layers_meet};

/// Box2D 2.4's own filter has only 16 layers.
pub(super) struct LayerFilter;

impl B2contactFilter<Data> for LayerFilter {
    fn should_collide(&self, a: FixturePtr<Data>, b: FixturePtr<Data>) -> bool {
        let (a, b) = (tag(&a), tag(&b));
        // Box2D has no contact between two edges, and `box2d-rs` panics if asked for one.
        layers_meet(a.layers, b.layers) && !(a.is_edge && b.is_edge)
    }
}

#[derive(Default)]
pub(super) struct Listener {
    /// Only during a step.
    pub filter: Option<Arc<dyn ContactFilter>>,
    /// Parts that touch for Box2D, but whose contact the filter doesn't let hold.
    refused: FxHashSet<[PartId; 2]>,
    pub touches: Vec<([PartId; 2], Option<Spot>)>,
    pub impacts: Impacts,
}

impl Listener {
    /// Asks the filter, if it has a say, and notes any change in its answer.
    fn holds(&mut self, contact: &B2contact<Data>) -> bool {
        let tags = tags(contact);
        let Some(filter) = self.filter.as_ref().filter(|_| tags.iter().any(|it| it.is_filtered))
        else {
            return true;
        };
        let parts = tags.map(|tag| tag.id);
        let spot = spots(contact).next().filter(|&spot| filter.holds(parts, spot));
        let is_news = match spot {
            Some(_) => self.refused.remove(&parts),
            None => self.refused.insert(parts),
        };
        self.touches.extend(is_news.then_some((parts, spot)));
        spot.is_some()
    }
}

impl B2contactListener<Data> for Listener {
    fn begin_contact(&mut self, contact: &mut dyn B2contactDynTrait<Data>) {
        let tags = tags(contact.get_base());
        let parts = tags.map(|tag| tag.id);
        if tags.iter().any(|tag| tag.is_filtered) {
            // `pre_solve` follows at once, and decides.
            self.refused.insert(parts);
        } else {
            self.touches.push((parts, spots(contact.get_base()).next()));
        }
    }

    fn end_contact(&mut self, contact: &mut dyn B2contactDynTrait<Data>) {
        let parts = tags(contact.get_base()).map(|tag| tag.id);
        self.refused.remove(&parts);
        self.touches.push((parts, None));
    }

    fn pre_solve(&mut self, contact: &mut dyn B2contactDynTrait<Data>, _: &B2manifold) {
        let contact = contact.get_base_mut();
        contact.set_enabled(self.holds(contact) && self.impacts.admit(contact));
    }

    fn post_solve(&mut self, _: &mut dyn B2contactDynTrait<Data>, _: &B2contactImpulse) {
        self.impacts.solved();
    }
}

fn tags(contact: &B2contact<Data>) -> [Tag; 2] {
    [tag(&contact.get_fixture_a()), tag(&contact.get_fixture_b())]
}

pub(super) fn spots(contact: &B2contact<Data>) -> impl Iterator<Item = Spot> + use<> {
    let mut manifold = B2worldManifold::default();
    contact.get_world_manifold(&mut manifold);
    let spot = move |point| Spot { point: from_b2(point), normal: from_b2(manifold.normal) };
    manifold.points.into_iter().take(contact.get_manifold().point_count).map(spot)
}
