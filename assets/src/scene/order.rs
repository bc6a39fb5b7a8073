//! Checks a scene's parent links, and sorts its entities depth first.

use rustc_hash::FxHashMap;

use super::Scene;
use crate::error::Result;

/// An entity and its parent, as indices into [`Scene::entities`].
#[derive(Clone, Copy)]
pub(super) struct TreeNode {
    pub entity: usize,
    pub parent: Option<usize>,
}

impl Scene {
    /// The entities depth first. It is an error if they don't form trees.
    pub(super) fn depth_first(&self) -> Result<Vec<TreeNode>> {
        let mut indices = FxHashMap::default();
        for (index, entity) in self.entities.iter().enumerate() {
            if indices.insert(entity.id, index).is_some() {
                return Err(
                    self.error(entity.line, format!("two entities have id {}", entity.id.0))
                );
            }
        }
        // Both are filled in reverse, so that popping the stack gives siblings in order.
        let mut children = vec![Vec::new(); self.entities.len()];
        let mut stack = Vec::new();
        for (index, entity) in self.entities.iter().enumerate().rev() {
            match entity.parent {
                None => stack.push(TreeNode { entity: index, parent: None }),
                Some(parent) => {
                    let Some(&found) = indices.get(&parent) else {
                        let cause = format!("the parent, entity {}, is not in the scene", parent.0);
                        return Err(self.error(entity.line, cause));
                    };
                    children[found].push(TreeNode { entity: index, parent: Some(found) });
                }
            }
        }
        let mut nodes = Vec::with_capacity(self.entities.len());
        while let Some(node) = stack.pop() {
            stack.append(&mut children[node.entity]);
            nodes.push(node);
        }
        // Any entity that no root reached is in or below a cycle. Following its parents for long
        // enough ends inside that cycle.
        let Some(stranded) = children.iter().position(|left| !left.is_empty()) else {
            return Ok(nodes);
        };
        let climb = |entity: &super::SceneEntity| entity.parent.map(|id| indices[&id]);
        let start = (0..self.entities.len()).try_fold(stranded, |at, _| climb(&self.entities[at]));
        let entity = &self.entities[start.unwrap_or(stranded)];
        Err(self.error(entity.line, format!("entity {} is its own ancestor", entity.id.0)))
    }
}
