//! Sorts a stage's systems: in the order that they were added, except as `before`, `after`, chains
//! and sets require.
//!
//! The graph has a vertex for each node, and two for each set: its start and its end. An order
//! between two sets is then one edge, and holds even through a set that is empty.

use std::sync::Arc;

use super::label::{Label, Order, Placement};
use super::node::Node;
use super::sets::{Set, ancestors, parents};
use super::stage::StageSystems;
use super::{SystemError, SystemErrorKind};

/// An edge from an earlier vertex, or node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub from: usize,
    /// Whether the later one must see the earlier one's commands.
    pub syncs: bool,
}

/// A node or a set, as its first and last vertices.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Item {
    start: usize,
    end: usize,
}

struct Graph<'a> {
    nodes: &'a [Node],
    sets: &'a [Set],
    /// For each vertex, the edges that lead to it.
    edges: Vec<Vec<Edge>>,
}

impl<'a> Graph<'a> {
    fn new(nodes: &'a [Node], sets: &'a [Set], auto_sync: bool) -> Self {
        let edges = vec![Vec::new(); nodes.len() + 2 * sets.len()];
        let mut graph = Self { nodes, sets, edges };
        let gates = Vec::from_iter(nodes.iter().enumerate().filter_map(|(index, node)| {
            Some((index, sets.iter().position(|set| Some(set.id) == node.gated_set())?))
        }));
        for &(gate, set) in &gates {
            graph.add(graph.set(set).start, gate, false);
        }
        for (item, placement) in Vec::from_iter(graph.items()) {
            if item.start != item.end {
                graph.add(item.start, item.end, false);
            }
            for parent in parents(sets, placement) {
                graph.add(graph.set(parent).start, item.start, false);
                graph.add(item.end, graph.set(parent).end, false);
                for &(gate, _) in gates.iter().filter(|&&(_, set)| set == parent) {
                    graph.add(gate, item.start, false);
                }
            }
            placement.orders.iter().for_each(|order| graph.add_order(item, order, auto_sync));
        }
        graph.edges.iter_mut().for_each(|edges| edges.sort());
        graph
    }

    fn set(&self, index: usize) -> Item {
        let start = self.nodes.len() + 2 * index;
        Item { start, end: start + 1 }
    }

    fn items(&self) -> impl Iterator<Item = (Item, &'a Placement)> {
        let nodes = self.nodes.iter().enumerate();
        let sets = self.sets.iter().enumerate().map(|(index, it)| (self.set(index), &it.placement));
        nodes.map(|(start, node)| (Item { start, end: start }, &node.placement)).chain(sets)
    }

    /// The `OnEnter`, `OnExit` or `OnTransition` that the item was added to.
    fn scope(&self, item: Item) -> Option<&'a Label> {
        let (nodes, sets) = (self.nodes, self.sets);
        let own = match item.start.checked_sub(nodes.len()) {
            Some(vertex) => &sets[vertex / 2].placement,
            None => &nodes[item.start].placement,
        };
        let around = ancestors(sets, own).into_iter().map(|set| &sets[set].placement);
        [own].into_iter().chain(around).flat_map(|it| &it.labels).find(|label| label.is_scope)
    }

    fn add(&mut self, from: usize, to: usize, syncs: bool) {
        self.edges[to].push(Edge { from, syncs });
    }

    fn add_order(&mut self, item: Item, order: &Order, auto_sync: bool) {
        let label = &order.other;
        let (mut others, mut is_set) = (Vec::new(), false);
        for (other, placement) in self.items().filter(|_| label.as_set_id().is_none()) {
            let is_named = self.nodes.get(other.start).is_some_and(|node| node.has_label(label));
            others.extend((is_named || placement.has(label)).then_some(other));
            is_set |= placement.labels.iter().any(|held| held.is_set && held.matches(label));
        }
        // What has the label itself is ordered against the others that have it.
        if others.contains(&item) {
            others.retain(|&other| other != item);
        } else {
            let sets = (0..self.sets.len()).filter(|&set| self.sets[set].is(label));
            others.extend(sets.map(|set| self.set(set)));
        }
        // One function may serve several transitions, and each has its own order.
        if others.len() > 1
            && let Some(scope) = self.scope(item)
        {
            let is_near = |&other: &Item| self.scope(other).is_some_and(|it| it.matches(scope));
            if others.iter().any(is_near) {
                others.retain(is_near);
            }
        }
        let syncs = order.syncs.unwrap_or(auto_sync || is_set);
        for other in others {
            let (first, second) = if order.is_before { (item, other) } else { (other, item) };
            self.add(first.end, second.start, syncs);
        }
    }

    /// Each vertex's place in the order. One that must precede an earlier one moves up to just
    /// before it.
    fn ranks(&self) -> Result<Vec<usize>, SystemError> {
        // A set's conditions are placed by its systems, so that they are asked as late as can be.
        let is_system = |&it: &usize| self.nodes.get(it).is_some_and(|node| node.gate.is_none());
        let all = 0..self.edges.len();
        let mut ranks = vec![None; all.len()];
        let (mut next_rank, mut path) = (0, Vec::new());
        for start in all.clone().filter(is_system).chain(all) {
            path.extend(ranks[start].is_none().then_some(start));
            while let Some(&last) = path.last() {
                let mut earlier = self.edges[last].iter().map(|edge| edge.from);
                let Some(earlier) = earlier.find(|&it| ranks[it].is_none()) else {
                    ranks[last] = Some(next_rank);
                    next_rank += 1;
                    path.pop();
                    continue;
                };
                if let Some(position) = path.iter().position(|&on_path| on_path == earlier) {
                    path[position + 1..].reverse();
                    return Err(self.cycle(&path[position..]));
                }
                path.push(earlier);
            }
        }
        Ok(ranks.into_iter().flatten().collect())
    }

    /// The error for these vertices, of which each must precede the next, and the last the first.
    fn cycle(&self, vertices: &[usize]) -> SystemError {
        let describe = |&vertex: &usize| match self.nodes.get(vertex) {
            Some(node) => node.gate.is_none().then_some((vertex, node.name())),
            None => {
                let index = (vertex - self.nodes.len()) / 2;
                let set = &self.sets[index];
                // A tuple is named only if it is an end of an order. Other tuples would be noise.
                let is_ordered =
                    set.placement.orders.iter().any(|it| it.other.as_set_id().is_none());
                (set.value.is_some() || is_ordered).then_some((self.set(index).start, &*set.name))
            }
        };
        let mut steps = Vec::from_iter(vertices.iter().filter_map(describe));
        steps.dedup();
        if steps.len() > 1 && steps.first() == steps.last() {
            steps.pop();
        }
        let (first, name) = steps.first().copied().unwrap_or_default();
        let names = steps.iter().map(|step| step.1).chain([name]).map(String::from).collect();
        let kind = match first < self.nodes.len() {
            true => SystemErrorKind::Cycle(names),
            false => SystemErrorKind::SetCycle(names),
        };
        SystemError { system: name.into(), kind }
    }

    /// The nodes that lead to this one through nothing but sets.
    fn earlier_nodes(&self, node: usize) -> Vec<Edge> {
        let mut seen = vec![[false; 2]; self.edges.len()];
        let (mut found, mut open) = (Vec::new(), self.edges[node].clone());
        while let Some(Edge { from, syncs }) = open.pop() {
            if std::mem::replace(&mut seen[from][usize::from(syncs)], true) {
                continue;
            }
            if from < self.nodes.len() {
                found.push(Edge { from, syncs });
            } else {
                let further = self.edges[from].iter();
                open.extend(further.map(|it| Edge { from: it.from, syncs: syncs || it.syncs }));
            }
        }
        found
    }
}

/// Fails if a set is inside itself.
fn check_nesting(sets: &[Set]) -> Result<(), SystemError> {
    let is_inside = |inner: usize, outer| ancestors(sets, &sets[inner].placement).contains(&outer);
    let is_named = |&set: &usize| sets[set].value.is_some();
    let Some(first) = (0..sets.len()).filter(is_named).find(|&set| is_inside(set, set)) else {
        return Ok(());
    };
    let through = ancestors(sets, &sets[first].placement).into_iter().filter(is_named);
    let through = through.filter(|&set| set != first && is_inside(set, first));
    let names = [first].into_iter().chain(through).chain([first]);
    let kind = SystemErrorKind::SetNesting(names.map(|set| sets[set].name.clone()).collect());
    Err(SystemError { system: sets[first].name.clone(), kind })
}

impl StageSystems {
    /// The name and the placement of each system and set.
    pub fn placements(&self) -> impl Iterator<Item = (&str, &Placement)> {
        let nodes = self.nodes.iter().map(|node| (node.name(), &node.placement));
        nodes.chain(self.sets.iter().map(|set| (&*set.name, &set.placement)))
    }

    /// Whether `label` names any system or set here.
    pub fn knows(&self, label: &Label) -> bool {
        self.nodes.iter().any(|node| node.has_label(label))
            || self.sets.iter().any(|set| set.has(label))
    }

    fn check_labels(&self) -> Result<(), SystemError> {
        for (name, Placement { labels, orders }) in self.placements() {
            let mut all = labels.iter().chain(orders.iter().map(|order| &order.other));
            if let Some(label) = all.find(|label| self.is_confusable(label)) {
                let kind = SystemErrorKind::IncomparableLabel(label.text.clone());
                return Err(SystemError { system: name.into(), kind });
            }
        }
        Ok(())
    }

    /// Sorts the nodes, and tells each what it follows and which sets it is in.
    pub fn sort(&mut self, auto_sync: bool) -> Result<(), SystemError> {
        self.check_labels()?;
        check_nesting(&self.sets)?;
        self.nodes.sort_by_key(|node| node.added);
        let graph = Graph::new(&self.nodes, &self.sets, auto_sync);
        let ranks = graph.ranks()?;
        let mut sorted = Vec::from_iter(0..self.nodes.len());
        let earlier = Vec::from_iter(sorted.iter().map(|&node| graph.earlier_nodes(node)));
        sorted.sort_by_key(|&node| ranks[node]);
        let mut places = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        for (node, mut edges) in self.nodes.iter_mut().zip(earlier) {
            edges.iter_mut().for_each(|edge| edge.from = places[edge.from]);
            edges.sort();
            node.follows = edges;
        }
        self.nodes.sort_by_key(|node| places[node.added]);
        self.join_sets();
        self.is_sorted = true;
        Ok(())
    }

    fn join_sets(&mut self) {
        let gates = self.nodes.iter().filter_map(|node| node.gate.clone());
        let (gates, mut used) = (Vec::from_iter(gates), Vec::new());
        // Systems go first, to find the sets that have any.
        let (systems, gate_nodes): (Vec<_>, Vec<_>) =
            self.nodes.iter_mut().partition(|node| node.gate.is_none());
        for node in systems.into_iter().chain(gate_nodes) {
            let own = self.sets.iter().find(|set| Some(set.id) == node.gated_set());
            let sets = ancestors(&self.sets, own.map_or(&node.placement, |set| &set.placement));
            let sets = Vec::from_iter(sets.into_iter().map(|set| &self.sets[set]));
            let around = gates.iter().filter(|gate| sets.iter().any(|set| set.id == gate.set));
            let mut around = Vec::from_iter(around.cloned());
            match own {
                None => used.extend(around.iter().map(|gate| gate.set)),
                // A gate that never opens keeps an empty set's conditions from being asked.
                Some(set) if !used.contains(&set.id) => around.push(Arc::default()),
                Some(_) => {}
            }
            node.join(self.stage, &sets, around);
        }
    }
}
