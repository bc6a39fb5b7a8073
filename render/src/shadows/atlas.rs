//! The one texture that holds every shadow map.

use glam::UVec2;

use super::views::ShadowView;
use crate::Gpu;
use crate::gpu::{DEPTH_FORMAT, PassKey, create_attachment};

/// The atlas's greatest side in texels, at which it takes 256 MB. If more maps are needed, they
/// shrink to fit.
const MAX_SIDE: u32 = 8192;
const MIN_CELL_SIZE: u32 = 64;

/// The square of the atlas that one shadow map occupies, in texels.
#[derive(Clone, Copy)]
pub(super) struct AtlasTile {
    pub corner: UVec2,
    pub size: u32,
}

impl AtlasTile {
    /// Restricts the pass to this tile, and clears the tile's depth.
    pub fn set_viewport_and_clear(self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>) {
        let Self { corner, size } = self;
        pass.set_viewport(corner.x as f32, corner.y as f32, size as f32, size as f32, 0.0, 1.0);
        pass.set_scissor_rect(corner.x, corner.y, size, size);
        pass.set_pipeline(&gpu.shared(|| ClearPipeline::new(gpu)).0);
        pass.draw(0..3, 0..1);
    }
}

/// A grid of square cells, each of which holds one large map or up to four small ones.
pub(super) struct Atlas {
    texture: wgpu::TextureView,
    columns: u32,
    cell_size: u32,
    /// The view that was drawn into each quarter of each cell. A large map is listed in its cell's
    /// first quarter.
    cells: Vec<[Option<ShadowView>; 4]>,
}

impl Atlas {
    pub fn new(gpu: &Gpu) -> Self {
        Self { cells: Vec::new(), ..Self::with_grid(gpu, UVec2::ONE, 1) }
    }

    fn with_grid(gpu: &Gpu, grid: UVec2, cell_size: u32) -> Self {
        let texture =
            create_attachment(gpu, grid * cell_size, PassKey { format: DEPTH_FORMAT, samples: 1 });
        let cells = vec![[None; 4]; grid.element_product() as usize];
        Self { texture, columns: grid.x, cell_size, cells }
    }

    pub fn texture(&self) -> &wgpu::TextureView {
        &self.texture
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture.texture().width(), self.texture.texture().height())
    }

    /// Makes room for `cells` cells of `size` texels a side, or smaller if those don't fit, and
    /// returns the size used. The number of cells never shrinks, so lights that come and go cost no
    /// new texture.
    pub fn reserve(&mut self, gpu: &Gpu, cells: usize, size: u32) -> u32 {
        let side = MAX_SIDE.min(gpu.limits().max_texture_dimension_2d);
        let cells = (cells.max(self.cells.len()) as u32).min((side / MIN_CELL_SIZE).pow(2));
        let columns = (cells - 1).isqrt() + 1;
        let size = size.clamp(MIN_CELL_SIZE, side / columns) & !1;
        if size != self.cell_size || cells as usize > self.cells.len() {
            *self = Self::with_grid(gpu, UVec2::new(columns, cells.div_ceil(columns)), size);
        }
        size
    }

    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    pub fn retain(&mut self, keep: impl Fn(&ShadowView) -> bool) {
        for quarter in self.cells.as_flattened_mut() {
            quarter.take_if(|map| !keep(map));
        }
    }

    pub fn find(&self, map: &ShadowView) -> Option<AtlasTile> {
        let index =
            self.cells.as_flattened().iter().position(|it| it.as_ref() == Some(map))? as u32;
        let (cell, quarter) = (index / 4, index % 4);
        let corner = UVec2::new(cell % self.columns, cell / self.columns) * self.cell_size
            + UVec2::new(quarter % 2, quarter / 2) * (self.cell_size / 2);
        Some(AtlasTile { corner, size: self.cell_size >> u32::from(map.is_small) })
    }

    /// Allocates a tile for each map that has none, and returns those maps, which must be drawn.
    pub fn allocate<'m>(
        &mut self,
        maps: impl Iterator<Item = &'m ShadowView> + Clone,
    ) -> Vec<(AtlasTile, ShadowView)> {
        let allocated = self.allocate_missing(maps.clone());
        if maps.clone().all(|map| self.find(map).is_some()) {
            return allocated;
        }
        // Small maps have fragmented the cells that large ones need, so lay everything out again.
        self.clear();
        self.allocate_missing(maps)
    }

    fn allocate_missing<'m>(
        &mut self,
        maps: impl Iterator<Item = &'m ShadowView>,
    ) -> Vec<(AtlasTile, ShadowView)> {
        let allocate_one = |map: &ShadowView| {
            let index = self.find(map).is_none().then(|| self.find_free_quarter(map))??;
            self.cells.as_flattened_mut()[index] = Some(*map);
            Some((self.find(map)?, *map))
        };
        maps.filter_map(allocate_one).collect()
    }

    fn find_free_quarter(&self, map: &ShadowView) -> Option<usize> {
        let shared = self.cells.iter().enumerate().find_map(|(index, cell)| {
            let quarter = cell.iter().position(Option::is_none)?;
            (map.is_small && cell.iter().flatten().any(|it| it.is_small))
                .then_some(index * 4 + quarter)
        });
        shared.or_else(|| Some(self.cells.iter().position(|cell| *cell == [None; 4])? * 4))
    }
}

/// Clears a tile by drawing the far depth over it, since a pass's load operation can only clear the
/// whole texture.
struct ClearPipeline(wgpu::RenderPipeline);

impl ClearPipeline {
    fn new(gpu: &Gpu) -> Self {
        let module = &gpu.device().create_shader_module(wgpu::include_wgsl!("clear.wgsl"));
        Self(gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("clear shadow map"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: None,
            multiview_mask: None,
            cache: None,
        }))
    }
}
