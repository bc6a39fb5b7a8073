//! Box2D 2.4's callbacks. The world is locked while they run, so they only take notes.

use box2d_rs::b2_collision::{B2manifold, B2worldManifold};
use box2d_rs::b2_contact::{B2contact, B2contactDynTrait};
use box2d_rs::b2_fixture::FixturePtr;
use box2d_rs::b2_world_callbacks::{B2contactFilter, B2contactListener};

use super::{Data, Tag, from_b2, tag};
use crate::slots::PartId;
use crate::solver::{Gates, Spot};

/// Box2D 2.4's own filter has only 16 layers.
pub(super) struct LayerFilter;

impl B2contactFilter<Data> for LayerFilter {
    fn should_collide(&self, a: FixturePtr<Data>, b: FixturePtr<Data>) -> bool {
        let (a, b) = (tag(&a).layers, tag(&b).layers);
        a.layers & b.mask != 0 && b.layers & a.mask != 0
    }
}

#[derive(Default)]
pub(super) struct Listener {
    gates: Gates<PartId>,
    pub touches: Vec<([PartId; 2], Option<Spot>)>,
}

impl Listener {
    pub fn prepare(&mut self, gates: &Gates<PartId>) {
        self.gates.copy_from(gates, |part| part);
        // These are of parts that were removed, whose ids may be others' by now.
        self.touches.clear();
    }
}

impl B2contactListener<Data> for Listener {
    fn begin_contact(&mut self, contact: &mut dyn B2contactDynTrait<Data>) {
        let (tags, spot) = (tags(contact.get_base()), spots(contact.get_base()).next());
        if spot.is_none() || !tags.iter().any(|tag| tag.is_one_way) {
            self.touches.push((tags.map(|tag| tag.id), Some(spot.unwrap_or_default())));
        }
    }

    fn end_contact(&mut self, contact: &mut dyn B2contactDynTrait<Data>) {
        self.touches.push((tags(contact.get_base()).map(|tag| tag.id), None));
    }

    fn pre_solve(&mut self, contact: &mut dyn B2contactDynTrait<Data>, _: &B2manifold) {
        if self.gates.ups.is_empty() {
            return;
        }
        let tags = tags(contact.get_base());
        if tags.iter().any(|tag| tag.is_one_way) {
            let parts = tags.map(|tag| tag.id);
            let spot =
                spots(contact.get_base()).next().filter(|it| self.gates.holds(parts, it.normal));
            contact.get_base_mut().set_enabled(spot.is_some());
            self.touches.push((parts, spot));
        }
    }
}

fn tags(contact: &B2contact<Data>) -> [Tag; 2] {
    [tag(&contact.get_fixture_a()), tag(&contact.get_fixture_b())]
}

/// A sensor's contact has none.
pub(super) fn spots(contact: &B2contact<Data>) -> impl Iterator<Item = Spot> + use<> {
    let mut manifold = B2worldManifold::default();
    contact.get_world_manifold(&mut manifold);
    let spot = move |point| Spot { point: from_b2(point), normal: from_b2(manifold.normal) };
    manifold.points.into_iter().take(contact.get_manifold().point_count).map(spot)
}
