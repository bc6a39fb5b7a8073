//! Checks a scene's parent links, and sorts its entities depth first.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Scene;
use crate::error::Result;

/// Stands in for an index at the end of a list of siblings.
const NONE: usize = usize::MAX;

/// An entity and its parent, as indices into [`Scene::entities`].
#[derive(Clone, Copy)]
pub(super) struct TreeNode {
    pub entity: usize,
    pub parent: Option<usize>,
}

impl Scene {
    /// The entities depth first. It is an error if they don't form trees.
    pub(super) fn depth_first(&self) -> Result<Vec<TreeNode>> {
        let count = self.entities.len();
        let mut indices = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
        for (index, entity) in self.entities.iter().enumerate() {
            if indices.insert(entity.id, index).is_some() {
                return Err(
                    self.error(entity.line, format!("two entities have id {}", entity.id.0))
                );
            }
        }
        // Siblings form linked lists, which are built from their ends.
        let (mut first_child, mut next_sibling) = (vec![NONE; count], vec![NONE; count]);
        let mut first_root = NONE;
        for (index, entity) in self.entities.iter().enumerate().rev() {
            let first = match entity.parent {
                None => &mut first_root,
                Some(parent) => {
                    let Some(&found) = indices.get(&parent) else {
                        let cause = format!("the parent, entity {}, is not in the scene", parent.0);
                        return Err(self.error(entity.line, cause));
                    };
                    &mut first_child[found]
                }
            };
            next_sibling[index] = std::mem::replace(first, index);
        }
        let mut nodes = Vec::with_capacity(count);
        let mut stack = vec![TreeNode { entity: first_root, parent: None }];
        while let Some(node) = stack.pop() {
            if node.entity != NONE {
                let child = std::mem::replace(&mut first_child[node.entity], NONE);
                stack.push(TreeNode { entity: next_sibling[node.entity], ..node });
                stack.push(TreeNode { entity: child, parent: Some(node.entity) });
                nodes.push(node);
            }
        }
        // Any entity that no root reached is in or below a cycle. Following its parents for long
        // enough ends inside that cycle.
        let Some(stranded) = first_child.iter().position(|&left| left != NONE) else {
            return Ok(nodes);
        };
        let climb = |entity: &super::SceneEntity| entity.parent.map(|id| indices[&id]);
        let start = (0..count).try_fold(stranded, |at, _| climb(&self.entities[at]));
        let entity = &self.entities[start.unwrap_or(stranded)];
        Err(self.error(entity.line, format!("entity {} is its own ancestor", entity.id.0)))
    }
}
