//! A stage, and the systems and sets that were added to it.

use std::fmt;

use super::config::Body;
use super::label::{Label, Placement};
use super::node::Node;
use super::profiling::StageTracks;
use super::segment::Segment;
use super::sets::{Set, ancestors};
use super::{Schedule, SystemConfig, SystemErrorKind};
use crate::World;

/// A part of the frame. Commands are applied at the end of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Each of its systems runs once, before the first frame.
    Start,
    /// Input and housekeeping.
    PreUpdate,
    /// Changes of [state](crate::state), with their exit and enter systems.
    StateTransition,
    /// Simulation. It runs once a frame, unless [`Schedule::repeat_while`] drives it by a clock.
    FixedUpdate,
    /// Logic that runs once a frame.
    Update,
    /// Derived state, such as world transforms.
    PostUpdate,
    /// Drawing.
    Render,
    /// One of your own. It comes last, unless placed by [`Schedule::add_stage_after`].
    Custom(&'static str),
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Custom(name) => f.write_str(name),
            built_in => fmt::Debug::fmt(built_in, f),
        }
    }
}

/// When systems run: in a [`Stage`], or at a change of state, such as
/// [`OnEnter`](crate::state::OnEnter).
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say when systems run",
    note = "use a `Stage`, or `OnEnter`, `OnExit` or `OnTransition` with a state"
)]
pub trait ScheduleLabel {
    /// Does the work of [`Schedule::add`].
    fn add_to(self, schedule: &mut Schedule, systems: SystemConfig);
}

impl ScheduleLabel for Stage {
    fn add_to(self, schedule: &mut Schedule, systems: SystemConfig) {
        let stage = schedule.edit(self);
        stage.insert(stage.nodes.len(), systems, true);
    }
}

type Repeat = Box<dyn FnMut(&mut World) -> bool + Send>;

pub(super) struct StageSystems {
    pub stage: Stage,
    /// In running order, once sorted.
    pub nodes: Vec<Node>,
    pub sets: Vec<Set>,
    /// Numbers the sets, and the calls of `insert`.
    next_id: usize,
    pub is_sorted: bool,
    /// Absent until planned, and after any change.
    pub segments: Option<Vec<Segment>>,
    pub repeat: Option<Repeat>,
    /// Called each time before `repeat` is asked.
    pub between_runs: Vec<fn(&mut World)>,
    /// Present while the schedule is profiled.
    pub tracks: Option<StageTracks>,
}

impl StageSystems {
    pub fn new(stage: Stage) -> Self {
        let (nodes, sets, next_id, is_sorted, segments, repeat, between_runs, tracks) =
            Default::default();
        Self { stage, nodes, sets, next_id, is_sorted, segments, repeat, between_runs, tracks }
    }

    /// Whether a repeating stage runs once more.
    #[inline]
    pub fn repeats(&mut self, world: &mut World) -> bool {
        let Some(again) = &mut self.repeat else { return false };
        self.between_runs.iter().for_each(|hook| hook(world));
        again(world)
    }

    fn new_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    /// Adds systems or sets, as if straight after the first `place` nodes were added.
    pub fn insert(&mut self, place: usize, config: SystemConfig, has_systems: bool) {
        let (batch, known) = (has_systems.then(|| self.new_id()), self.nodes.len());
        self.flatten(config, batch);
        let (old, new) = self.nodes.split_at_mut(known);
        if place < known {
            old.iter_mut().filter(|it| it.added >= place).for_each(|it| it.added += new.len());
        }
        for (node, added) in new.iter_mut().zip(place..) {
            (node.added, node.batch) = (added, batch);
        }
    }

    /// Turns a tree of tuples into nodes and sets. Returns the id of its own set, if it is one.
    fn flatten(&mut self, config: SystemConfig, batch: Option<usize>) -> Option<usize> {
        let (value, members, chain_syncs) = match config.body {
            Body::Set(value) => (Some(value), Vec::new(), None),
            Body::Group { members, chain_syncs } => (None, members, chain_syncs),
            Body::System(..) | Body::SyncPoint => {
                self.nodes.push(Node::new(config, self.stage));
                return None;
            }
        };
        let id = self.add_to_set(value, &config.name, config.placement, batch);
        if !config.conditions.is_empty() {
            self.nodes.push(Node::gate(id, &config.name, config.conditions, self.stage));
        }
        let mut previous = None;
        for mut member in members {
            // Each link is a set, so that a chain holds when a system in it is removed.
            if chain_syncs.is_some() && matches!(member.body, Body::System(..) | Body::SyncPoint) {
                member = SystemConfig::group(vec![member]);
            }
            member.main_thread |= config.main_thread;
            member.placement.labels.push(Label::set_id(id));
            if let Some(previous) = previous.filter(|_| chain_syncs.is_some()) {
                member.placement.order(Label::set_id(previous), false, chain_syncs);
            }
            previous = self.flatten(member, batch);
        }
        Some(id)
    }

    /// Finds or makes a set, adds to its labels and order, and returns its id.
    fn add_to_set(
        &mut self,
        value: Option<Label>,
        name: &str,
        placement: Placement,
        batch: Option<usize>,
    ) -> usize {
        let known = value.as_ref().and_then(|value| {
            self.sets.iter_mut().find(|set| set.value.is_some() && set.is(value))
        });
        if let Some(set) = known {
            set.placement.labels.extend(placement.labels);
            set.placement.orders.extend(placement.orders);
            return set.id;
        }
        let id = self.new_id();
        self.sets.push(Set { id, name: name.into(), value, placement, batch });
        id
    }

    /// The systems that `label` names, directly or through their sets.
    ///
    /// Panics if there is no telling.
    pub fn labelled<'a>(&'a self, label: &'a Label) -> impl Iterator<Item = &'a Node> {
        let unclear = SystemErrorKind::IncomparableLabel(label.text.clone());
        assert!(!self.is_confusable(label), "the call {unclear}");
        self.nodes.iter().filter(move |node| {
            let sets = || ancestors(&self.sets, &node.placement).into_iter();
            node.has_label(label) || sets().any(|set| self.sets[set].has(label))
        })
    }

    /// Whether a system or a set has a label that cannot be told from this one.
    pub fn is_confusable(&self, label: &Label) -> bool {
        let nodes = self.nodes.iter().map(|node| &node.placement);
        let placements = nodes.chain(self.sets.iter().map(|set| &set.placement));
        let mut held = placements.flat_map(|placement| &placement.labels);
        label.is_opaque() && held.any(|held| label.is_confusable_with(held))
    }

    /// Removes the nodes that were added at these places, and the tuples that this leaves empty.
    pub fn remove(&mut self, places: &[usize]) {
        self.nodes.retain(|node| !places.contains(&node.added));
        let systems = self.nodes.iter().filter(|node| node.gate.is_none());
        let batches = Vec::from_iter(systems.map(|node| node.batch));
        let is_in_use = |batch: Option<usize>| batch.is_none() || batches.contains(&batch);
        self.sets.retain(|set| is_in_use(set.batch));
        self.nodes.retain(|node| is_in_use(node.batch));
        self.nodes.sort_by_key(|node| node.added);
        self.nodes.iter_mut().enumerate().for_each(|(place, node)| node.added = place);
    }
}
