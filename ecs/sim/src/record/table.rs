//! Tables that a run records beside its main one, with any number of rows for each step.

use std::path::PathBuf;

use filbert_ecs::World;
use filbert_ecs::reflect::Value;

use super::Columns;

pub(crate) struct Table {
    pub path: PathBuf,
    pub columns: Columns,
    pub observe: Box<dyn Fn(&World) -> Vec<Value> + Send + Sync>,
}
