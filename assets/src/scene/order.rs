//! Checks a scene's parent links, and sorts its entities depth first.

use rustc_hash::FxHashMap;

use super::Scene;
use crate::error::Result;

/// An entity and its parent, as indices into [`Scene::entities`].
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub entity: usize,
    pub parent: Option<usize>,
}

impl Scene {
    /// The entities depth first. It is an error if they don't form trees.
    pub(super) fn depth_first(&self) -> Result<Vec<Step>> {
        let mut places = FxHashMap::default();
        for (place, entity) in self.entities.iter().enumerate() {
            if places.insert(entity.id, place).is_some() {
                return Err(
                    self.error(entity.line, format!("two entities have id {}", entity.id.0))
                );
            }
        }
        // Both are filled in reverse, so that popping the stack gives siblings in order.
        let mut children = vec![Vec::new(); self.entities.len()];
        let mut stack = Vec::new();
        for (place, entity) in self.entities.iter().enumerate().rev() {
            match entity.parent {
                None => stack.push(Step { entity: place, parent: None }),
                Some(parent) => {
                    let Some(&found) = places.get(&parent) else {
                        let cause = format!("the parent, entity {}, is not in the scene", parent.0);
                        return Err(self.error(entity.line, cause));
                    };
                    children[found].push(Step { entity: place, parent: Some(found) });
                }
            }
        }
        let mut steps = Vec::with_capacity(self.entities.len());
        while let Some(step) = stack.pop() {
            stack.append(&mut children[step.entity]);
            steps.push(step);
        }
        // Any entity that no root reached is in or below a cycle. Following its parents for long
        // enough ends inside that cycle.
        let Some(stranded) = children.iter().position(|left| !left.is_empty()) else {
            return Ok(steps);
        };
        let climb = |entity: &super::SceneEntity| entity.parent.map(|id| places[&id]);
        let start = (0..self.entities.len()).try_fold(stranded, |at, _| climb(&self.entities[at]));
        let entity = &self.entities[start.unwrap_or(stranded)];
        Err(self.error(entity.line, format!("entity {} is its own ancestor", entity.id.0)))
    }
}
