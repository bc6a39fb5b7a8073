//! The forest of the tree workloads, and how it moves. Nodes are numbered tree by tree, parents first.

use crate::Workload;
use crate::data::{RandomSubsets, Vector};
use crate::workload::TREE_NODES;

/// A node's parent. Each has up to four children.
pub fn parent(node: usize) -> Option<usize> {
    let within = node % TREE_NODES;
    (within > 0).then(|| node - within + (within - 1) / 4)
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
    for node in nodes {
        let Some(parent) = parent(node) else { continue };
        let (([px, py, pz], turn), ([x, y, z], angle)) = (poses[parent], poses[node]);
        let (sin, cos) = turn.sin_cos();
        poses[node] = ([px + cos * x - sin * y, py + sin * x + cos * y, pz + z], turn + angle);
    }
    poses.into_iter().map(|(translation, _)| translation).collect()
}
