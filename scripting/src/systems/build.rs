//! Builds the ECS system that calls one C# system.

use filbert_ecs::{
    ComponentId,
    prelude::*,
    query::{DynamicQuery, DynamicSystem, Reads},
    schedule::SystemConfig,
};
use filbert_scene::{Effects, PlaySeed, Time, Transform, script_api::ScriptApi};

use crate::{
    ScriptAssembly,
    host::{Column, Lent, Lookup, Request, SystemRunner},
    layout::layout_hash,
    messages::{Access, Filters, ItemInfo, SystemInfo},
    neighbours::NeighbourGrid,
    play::{self, LoadedScripts},
};

/// What a world offers to the systems of one assembly.
pub(super) struct SystemBuilder<'a> {
    pub world: &'a World,
    pub api: &'a ScriptApi,
    pub scripts: &'a ScriptAssembly,
    /// The components that the scripts have declared structs for, and `Transform`.
    pub structs: &'a [(&'a str, ComponentId)],
}

impl SystemBuilder<'_> {
    /// Builds the system at `index` in the scripts. The error completes a sentence that starts with
    /// the system's name.
    pub fn build(&self, index: usize) -> Result<SystemConfig, String> {
        let info = &self.scripts.systems()[index];
        let reads = self.reads(info)?;
        let mut system = DynamicSystem::new(reads.clone());
        let (query, columns) = self.spans(info)?;
        let mut written = query.written().map(|id| &self.world.components()[id]);
        if let Some(both) =
            written.find(|it| reads.components().any(|read| Some(read) == it.type_id()))
        {
            return Err(format!("can't write {}, which one of its parameters reads", both.name()));
        }
        drop(written);
        let mut runner = SystemRunner {
            index: index as u32,
            query: (!columns.is_empty()).then(|| system.add_query(query)),
            columns,
            lookups: self.lookups(info, &mut system)?,
            grids: self.grids(info, &mut system)?,
            is_serial: info.writes_resource || reads.has_non_send(),
            api: self.api.clone(),
            addresses: Default::default(),
        };
        if info.has_commands {
            system.add_commands();
        }
        let scripts = self.scripts.clone();
        Ok(system.build(info.name(), move |run| {
            let loaded =
                run.view().resource::<LoadedScripts>().filter(|it| it.assembly.is(&scripts));
            let Some(session) = loaded.map(|it| it.session.clone()) else { return };
            if runner.run(&session, run)
                && let Some(commands) = run.commands()
            {
                let request = runner.index.to_le_bytes();
                commands
                    .queue(move |world| _ = play::request(world, Request::ApplyCommands, &request));
            }
        }))
    }

    fn reads(&self, info: &SystemInfo) -> Result<Reads, String> {
        let mut reads = Reads::new()
            .resource::<LoadedScripts>()
            .resource::<Time>()
            .resource::<Effects>()
            .resource::<PlaySeed>();
        for name in &info.parameters {
            reads = reads.and(&self.api.system_parameter(name).ok_or_else(|| lacks(name))?.reads);
        }
        Ok(if info.grids.is_empty() { reads } else { reads.and(&NeighbourGrid::reads()) })
    }

    fn spans(&self, info: &SystemInfo) -> Result<(DynamicQuery, Vec<Column>), String> {
        let (mut query, mut columns) = (self.filtered(&info.filters)?, Vec::new());
        for span in &info.spans {
            if span.access == Access::Entities {
                columns.push(Column::Entities);
                continue;
            }
            let is_written = span.access == Access::Write;
            let (id, lent) = self.lend(&span.item, is_written)?;
            query = if is_written { query.write_optional(id) } else { query.read_optional(id) };
            query = if span.is_optional { query } else { query.with(id) };
            columns.push(Column::Component(lent));
        }
        Ok((query, columns))
    }

    fn lookups(
        &self,
        info: &SystemInfo,
        system: &mut DynamicSystem,
    ) -> Result<Vec<Lookup>, String> {
        let lookups = info.lookups.iter().map(|lookup| {
            // A look-up sees whole tables, and a flag divides a table's rows.
            let is_flag =
                |name: &&String| self.id_of(name).is_ok_and(|id| !self.world.is_in_tables(id));
            if let Some(name) = lookup.filters.names().find(is_flag) {
                return Err(format!("can't filter a look-up by {name}, a flag"));
            }
            let (id, component) = self.lend(&lookup.item, false)?;
            let query = self.filtered(&lookup.filters)?.read(id).include_disabled();
            Ok(Lookup { component, query: system.add_query(query) })
        });
        lookups.collect()
    }

    fn grids(
        &self,
        info: &SystemInfo,
        system: &mut DynamicSystem,
    ) -> Result<Vec<NeighbourGrid>, String> {
        let grids = info.grids.iter().map(|grid| {
            let transform =
                self.world.component_id::<Transform>().ok_or_else(|| lacks("Transform"))?;
            Ok(NeighbourGrid::new(system, transform, self.id_of(&grid.component)?, grid.radius))
        });
        grids.collect()
    }

    fn filtered(&self, filters: &Filters) -> Result<DynamicQuery, String> {
        let mut query = DynamicQuery::new();
        for name in &filters.with {
            query = query.with(self.id_of(name)?);
        }
        for name in &filters.without {
            query = query.without(self.id_of(name)?);
        }
        Ok(query)
    }

    /// Finds a component to filter by.
    fn id_of(&self, name: &str) -> Result<ComponentId, String> {
        let id = self.world.components().by_name(name).ok_or_else(|| lacks(name))?.id();
        if self.world.relation_ids().any(|it| it == id) {
            return Err(format!("can't filter by {name}, a relationship"));
        }
        Ok(id)
    }

    /// Finds the component that a struct stands for, if it is laid out as the struct is.
    fn lend(&self, item: &ItemInfo, is_written: bool) -> Result<(ComponentId, Lent), String> {
        let components = self.world.components();
        let info = match item.layout_hash {
            0 => self
                .structs
                .iter()
                .rfind(|(name, _)| *name == item.name)
                .map(|it| &components[it.1]),
            hash => components.by_name(&item.name).filter(|info| layout_hash(info) == hash),
        };
        let info = info.filter(|info| self.world.is_in_tables(info.id()));
        let lent =
            info.and_then(|it| Some((it.id(), Lent::new(it, item.size as usize, is_written)?)));
        lent.ok_or_else(|| lacks(&item.name))
    }
}

fn lacks(name: &str) -> String {
    format!("can't run without {name}")
}
