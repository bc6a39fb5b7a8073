//! The trees of the tree workloads, and how they change.
//!
//! Nodes are numbered tree by tree, parents first.

use crate::Workload;
use crate::data::{RandomSubsets, Vector};
use crate::workload::TREE_NODES;

/// A node's parent. Each has up to four children.
pub fn parent(node: usize) -> Option<usize> {
    let within = node % TREE_NODES;
    (within > 0).then(|| node - within + (within - 1) / 4)
}

/// A node's parent in the workloads that have a single tree.
pub fn single_parent(node: usize) -> Option<usize> {
    Some(node.checked_sub(1)? / 4)
}

/// A node's first local translation.
pub fn translation(node: usize) -> Vector {
    [1.0 + (node % 4) as f32, (node / TREE_NODES % 16) as f32, 0.5]
}

/// A node's first local rotation about Z, in radians.
pub fn angle(node: usize) -> f32 {
    (node % 7) as f32 * 0.1
}

/// What each step changes. `T` is the library's handle for a node.
pub struct Motion<T> {
    roots: Vec<T>,
    few: Option<RandomSubsets<T>>,
}

impl<T: Copy> Motion<T> {
    /// The motion of one of [`Workload::TREES`].
    pub fn new(workload: Workload, nodes: &[T]) -> Self {
        let roots_move = workload == Workload::TreeRootsMove;
        Self {
            roots: nodes.iter().step_by(TREE_NODES).filter(|_| roots_move).copied().collect(),
            few: (workload == Workload::TreeFewMove)
                .then(|| RandomSubsets::new(nodes, nodes.len() / 100)),
        }
    }

    /// The nodes to turn in `step`, and their new angle about Z.
    pub fn turns(&self, step: usize) -> (&[T], f32) {
        (&self.roots, (1 + step % 61) as f32 * 0.1)
    }

    /// The nodes to move in `step`, and their new local X.
    pub fn moves(&self, step: usize) -> (&[T], f32) {
        (self.few.as_ref().map_or(&[], |few| few.of(step)), 5.0 + (step % 61) as f32 * 0.1)
    }
}

/// Every node's world translation after `steps` steps, by plane geometry.
pub(crate) fn expected(workload: Workload, steps: usize) -> Vec<Vector> {
    let nodes: Vec<usize> = (0..workload.entities()).collect();
    let mut poses: Vec<_> = nodes.iter().map(|&node| (translation(node), angle(node))).collect();
    let motion = Motion::new(workload, &nodes);
    for step in 0..steps {
        let ((turned, angle), (moved, x)) = (motion.turns(step), motion.moves(step));
        turned.iter().for_each(|&node| poses[node].1 = angle);
        moved.iter().for_each(|&node| poses[node].0[0] = x);
    }
    world_translations(poses, parent)
}

/// Turns local poses, each a translation and an angle, into world translations.
fn world_translations(
    mut poses: Vec<(Vector, f32)>,
    parent: impl Fn(usize) -> Option<usize>,
) -> Vec<Vector> {
    for node in 0..poses.len() {
        let Some(parent) = parent(node) else { continue };
        let (([px, py, pz], turn), ([x, y, z], angle)) = (poses[parent], poses[node]);
        let (sin, cos) = turn.sin_cos();
        poses[node] = ([px + cos * x - sin * y, py + sin * x + cos * y, pz + z], turn + angle);
    }
    poses.into_iter().map(|(translation, _)| translation).collect()
}

/// The children that `tree_spawn` adds.
pub const NEW_CHILDREN: usize = 100;

/// The row that a workload with no transforms reads for a node.
pub fn link(node: usize, parent: Option<usize>) -> Vector {
    [node as f32, parent.map_or(-1.0, |parent| parent as f32), 0.0]
}

/// Whether the nodes of one of [`Workload::TREE_EDITS`] have transforms.
pub fn has_transforms(workload: Workload) -> bool {
    !matches!(workload, Workload::BareTreeReparent | Workload::BareTreeSpawn | Workload::DeepChain)
}

/// The edits that a library makes to a tree. It numbers its nodes in the order of spawning.
pub trait Edit {
    /// Adds a node, with the pose that [`translation`] and [`angle`] give for its number.
    fn spawn(&mut self, parent: Option<usize>);
    /// Gives a node another parent, and keeps its local pose.
    fn reparent(&mut self, node: usize, parent: usize);
    /// Despawns a node and its descendants.
    fn despawn(&mut self, node: usize);
    /// Forgets the numbers from `len` on, whose nodes have been despawned.
    fn truncate(&mut self, len: usize);
}

fn build(tree: &mut impl Edit, count: usize) {
    (0..count).for_each(|node| tree.spawn(single_parent(node)));
}

/// Makes the first state of one of [`Workload::TREE_EDITS`], or of `tree_walk`.
pub fn set_up(workload: Workload, count: usize, tree: &mut impl Edit) {
    if !matches!(workload, Workload::TreeBuild | Workload::DeepChain) {
        build(tree, count);
    }
}

/// Makes one step's edits.
#[inline]
pub fn edit(workload: Workload, count: usize, step: usize, tree: &mut impl Edit) {
    use Workload::*;
    // The first fifth of the nodes all have children, and the last half have none.
    let inner = |number: usize| number * 7919 % (count / 5);
    match (workload, step.is_multiple_of(2)) {
        (TreeReparent | BareTreeReparent, _) => {
            tree.reparent(count - 1 - step * 613 % (count / 2), inner(step));
        }
        (TreeSpawn | BareTreeSpawn, true) => {
            (0..NEW_CHILDREN).for_each(|child| tree.spawn(Some(inner(step + child))));
        }
        (TreeSpawn | BareTreeSpawn, false) => {
            (count..count + NEW_CHILDREN).for_each(|node| tree.despawn(node));
            tree.truncate(count);
        }
        (TreeBuild, _) => build(tree, count),
        (DeepChain, true) => (0..count).for_each(|node| tree.spawn(node.checked_sub(1))),
        _ => {
            tree.despawn(0);
            tree.truncate(0);
        }
    }
}

/// Each node's parent.
impl Edit for Vec<Option<usize>> {
    fn spawn(&mut self, parent: Option<usize>) {
        self.push(parent);
    }

    fn reparent(&mut self, node: usize, parent: usize) {
        self[node] = Some(parent);
    }

    /// The `truncate` that always follows removes the nodes.
    fn despawn(&mut self, _: usize) {}

    fn truncate(&mut self, len: usize) {
        Vec::truncate(self, len);
    }
}

/// What one of [`Workload::TREE_EDITS`] reads after `steps` steps.
pub(crate) fn expected_after_edits(workload: Workload, steps: usize) -> Vec<Vector> {
    let (count, mut parents) = (workload.entities(), Vec::new());
    set_up(workload, count, &mut parents);
    (0..steps).for_each(|step| edit(workload, count, step, &mut parents));
    let nodes = 0..parents.len();
    if has_transforms(workload) {
        let poses = nodes.map(|node| (translation(node), angle(node))).collect();
        world_translations(poses, |node| parents[node])
    } else {
        nodes.map(|node| link(node, parents[node])).collect()
    }
}
