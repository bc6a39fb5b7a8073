//! Checks a schedule's systems, and readies them for one world.

use super::label::Order;
use super::node::Node;
use super::segment::Segment;
use super::stage::StageSystems;
use super::{Schedule, ScheduleError, Stage, SystemError, SystemErrorKind};
use crate::system::Claim;
use crate::{SerializationError, SerializedWorld, World};

impl Schedule {
    /// Checks the systems and readies them for this world. Running does so when needed.
    #[inline]
    pub fn prepare(&mut self, world: &mut World) -> Result<(), ScheduleError> {
        if self.is_prepared(world) { Ok(()) } else { self.plan(world) }
    }

    #[inline]
    pub(super) fn is_prepared(&self, world: &World) -> bool {
        self.planned && self.world.as_ref() == Some(&world.id)
    }

    /// Like [`World::restore_image`], but it also fails, with the world unchanged, if this
    /// schedule's systems could not tell whose the saved `Local`s are. It first
    /// [prepares](Self::prepare) the schedule, which registers the types of those.
    pub fn restore_image(
        &mut self,
        world: &mut World,
        serialized: &SerializedWorld,
    ) -> Result<(), SerializationError> {
        // A fault in the schedule is not one of the checkpoint's, and the next run reports it.
        _ = self.prepare(world);
        let claims = self.claims();
        world.restore_image_if(serialized, |records| {
            let outcome = records.check_claims(&claims, self.trusts_order);
            outcome.map_err(|name| SerializationError::AmbiguousSystem(name.into()))
        })
    }

    fn claims(&self) -> Vec<Claim<'_>> {
        self.stages.iter().flat_map(|stage| &stage.nodes).map(Node::claim).collect()
    }

    #[cold]
    fn plan(&mut self, world: &mut World) -> Result<(), ScheduleError> {
        self.planned = false;
        if self.world.as_ref() != Some(&world.id) {
            for systems in &mut self.stages {
                systems.segments = None;
                systems.nodes.iter_mut().for_each(Node::forget_world);
            }
            self.world = Some(world.id.clone());
        }
        let mut errors = Vec::new();
        for index in 0..self.stages.len() {
            if !self.stages[index].is_sorted {
                let checked = if self.is_one_shot { Ok(()) } else { self.check_names(index) };
                errors.extend(checked.and_then(|()| self.stages[index].sort(self.auto_sync)).err());
            }
        }
        // Systems find their records by their sets and order, so those must be known first.
        ScheduleError::from_list(std::mem::take(&mut errors))?;
        if !self.is_one_shot {
            world.state.records.adopt(&self.claims(), self.trusts_order).map_err(|name| {
                let kind = SystemErrorKind::AmbiguousLocals;
                ScheduleError::from_one(SystemError { system: name.into(), kind })
            })?;
        }
        for systems in self.stages.iter_mut().filter(|systems| systems.segments.is_none()) {
            let known = errors.len();
            errors.extend(systems.nodes.iter_mut().filter_map(|node| node.prepare(world).err()));
            if errors.len() == known {
                mark_outside(systems, world, self.is_one_shot);
                systems.segments = Some(Segment::split(&mut systems.nodes));
            }
        }
        self.add_tracks();
        self.planned = errors.is_empty();
        ScheduleError::from_list(errors)
    }

    /// Fails if something in a stage is ordered against a name that nothing has, there or in the
    /// stages on that side. The compiler catches a misspelt type, but not a misspelt string.
    fn check_names(&mut self, index: usize) -> Result<(), SystemError> {
        let is_unknown = |order: &&Order| {
            let stages =
                if order.is_before { &self.stages[index..] } else { &self.stages[..=index] };
            !order.is_checked
                && order.other.as_name().is_some()
                && !stages.iter().any(|stage| stage.knows(&order.other))
        };
        for (name, placement) in self.stages[index].placements() {
            if let Some(order) = placement.orders.iter().find(is_unknown) {
                let (name_asked, is_before) = (order.other.text.clone(), order.is_before);
                let kind = SystemErrorKind::UnknownName { name: name_asked, is_before };
                return Err(SystemError { system: name.into(), kind });
            }
        }
        let stage = &mut self.stages[index];
        let nodes = stage.nodes.iter_mut().map(|node| &mut node.placement);
        for placement in nodes.chain(stage.sets.iter_mut().map(|set| &mut set.placement)) {
            placement.orders.iter_mut().for_each(|order| order.is_checked = true);
        }
        Ok(())
    }
}

/// Hashes leave out a system that only presents, and one that keeps nothing between runs. A set's
/// conditions only present if all of its systems do.
fn mark_outside(systems: &StageSystems, world: &mut World, is_one_shot: bool) {
    let writes = |node: &Node| node.access().can_write_hashed_state(&world.components);
    for node in &systems.nodes {
        let mut guarded = systems.nodes.iter().filter(|other| node.guards(other));
        let only_presents = systems.stage == Stage::Render && !writes(node) && !guarded.any(writes);
        world.state.records.set_outside(node.system_id(), only_presents || is_one_shot);
    }
}
