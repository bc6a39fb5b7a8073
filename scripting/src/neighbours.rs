//! The grid behind a system's `Neighbours` parameter.

use filbert_ecs::{
    ComponentId, Entity,
    query::{DynamicQuery, DynamicRun, DynamicSystem, QueryIndex, Reads},
};
use filbert_scene::{Hierarchy, Transform, WorldTransform};
use filbert_sim::{Grid, Space};
use glam::Vec2;

/// The most positions that the grid's bounds are estimated from.
const SAMPLES: usize = 256;
/// The bounds are rounded out to this many cells, so that a moving crowd seldom needs a new grid.
const BOUNDS_STEP: f32 = 16.0;
/// Cells are made wider than the radius if there would be more than this many for each entity.
const MAX_CELLS_PER_ENTITY: f32 = 32.0;
/// Entities beyond this distance from the origin share the outermost cells.
const FARTHEST: f32 = 1e9;

/// The entities that have one component, sorted by their place in the XY plane.
pub(crate) struct NeighbourGrid {
    query: QueryIndex,
    transform: ComponentId,
    radius: f32,
    positions: Vec<(Entity, Vec2)>,
    grid: Option<Grid<2>>,
}

impl NeighbourGrid {
    /// What [`rebuild`](Self::rebuild) reads besides its query.
    pub(super) fn reads() -> Reads {
        Reads::new().resource::<Hierarchy>().component::<WorldTransform>()
    }

    pub(super) fn new(
        system: &mut DynamicSystem,
        transform: ComponentId,
        marker: ComponentId,
        radius: f32,
    ) -> Self {
        let query = system.add_query(DynamicQuery::new().read(transform).with(marker));
        Self { query, transform, radius, positions: Vec::new(), grid: None }
    }

    /// Sorts the entities as they are now. The result depends on nothing that went before, so a
    /// restored world finds its neighbours in the same order.
    pub fn rebuild(&mut self, run: &DynamicRun<'_>) -> &Grid<2> {
        self.collect_positions(run);
        let (space, cell) = self.choose_cells();
        self.grid.take_if(|grid| (*grid.space(), grid.radius()) != (space, cell));
        let new = || Grid::new(space, cell).expect("the compiler has checked the radius");
        let grid = self.grid.get_or_insert_with(new);
        grid.rebuild_from(run.pool(), &self.positions, |&(entity, at)| (entity, at.into(), []));
        grid
    }

    fn collect_positions(&mut self, run: &DynamicRun<'_>) {
        self.positions.clear();
        run.for_each_read(self.query, |rows, view| {
            let hierarchy = view.resource::<Hierarchy>();
            let transforms = rows.column::<Transform>(self.transform).unwrap_or_default();
            self.positions.extend(rows.entities().iter().zip(transforms).map(
                |(&entity, local)| {
                    let above = hierarchy.and_then(|it| {
                        it.ancestors(entity)
                            .find_map(|ancestor| view.get::<WorldTransform>(ancestor))
                    });
                    let at = above
                        .map_or(local.translation, |it| it.0.transform_point3(local.translation));
                    (entity, at.truncate())
                },
            ));
        });
    }

    /// The grid's bounds, and the width of its cells. The bounds leave out the few entities that are
    /// far from the rest, which would make every cell huge. A grid still finds what lies outside.
    fn choose_cells(&self) -> (Space<2>, f32) {
        let stride = self.positions.len().div_ceil(SAMPLES).max(1);
        let [(left, right), (bottom, top)] = [0, 1].map(|axis| {
            let (mut samples, mut count) = ([0.0; SAMPLES], 0);
            let all = self.positions.iter().step_by(stride).map(|(_, at)| at[axis]);
            for (sample, value) in samples.iter_mut().zip(all.filter(|it| !it.is_nan())) {
                (*sample, count) = (value.clamp(-FARTHEST, FARTHEST), count + 1);
            }
            let samples = &mut samples[..count.max(1)];
            samples.sort_unstable_by(f32::total_cmp);
            let (low, high) = (samples[count / 32], samples[samples.len() - 1 - count / 32]);
            let margin = (high - low) / 4.0;
            (low - margin, high + margin)
        });
        let most_cells = MAX_CELLS_PER_ENTITY * self.positions.len() as f32 + 4096.0;
        let mut cell = self.radius;
        loop {
            let step = cell * BOUNDS_STEP;
            let min = (Vec2::new(left, bottom) / step).floor() * step;
            let max = ((Vec2::new(right, top) / step).floor() + 1.0) * step;
            let fits = ((max - min) / cell).element_product() <= most_cells;
            // Far from the origin, rounding may leave the space no size until its cells are wider.
            match Space::bounded(min, max) {
                Ok(space) if fits => return (space, cell),
                _ => cell *= 2.0,
            }
        }
    }
}
