//! Tables that a run records beside its main one, with any number of rows for each step.

use std::path::PathBuf;

use filbert_ecs::reflect::Value;
use filbert_ecs::{Reflect, World};

use super::Columns;
use crate::{Error, Simulation};

pub(crate) struct Table {
    pub path: PathBuf,
    pub columns: Columns,
    pub observe: Box<dyn Fn(&World) -> Vec<Value> + Send + Sync>,
}

impl Simulation {
    /// Has [`run`](Self::run) write another CSV file, with the rows that `observe` gives at the
    /// start and after each step. Like the main one, it is the same if the run is killed and resumed.
    pub fn add_table<Row: Reflect>(
        &mut self,
        path: impl Into<PathBuf>,
        observe: impl Fn(&World) -> Vec<Row> + Send + Sync + 'static,
    ) -> Result<&mut Self, Error> {
        let observe =
            Box::new(move |world: &World| observe(world).iter().map(Row::to_value).collect());
        self.tables.push(Table { path: path.into(), columns: Columns::of::<Row>()?, observe });
        Ok(self)
    }
}
