//! The one texture that holds every shadow map.

use glam::UVec2;

use super::maps::Map;
use crate::Gpu;
use crate::gpu::{DEPTH_FORMAT, PassKey, new_attachment};

/// 256 MB. Past it, maps shrink to fit.
const LARGEST_SIDE: u32 = 8192;
const SMALLEST_CELL: u32 = 64;

/// A map's texels.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub corner: UVec2,
    pub size: u32,
}

impl Tile {
    /// Confines the pass to this tile, and empties it.
    pub fn begin(self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>) {
        let Self { corner, size } = self;
        pass.set_viewport(corner.x as f32, corner.y as f32, size as f32, size as f32, 0.0, 1.0);
        pass.set_scissor_rect(corner.x, corner.y, size, size);
        pass.set_pipeline(&gpu.shared(|| Eraser::new(gpu)).0);
        pass.draw(0..3, 0..1);
    }
}

/// A grid of square cells, each with one large map or up to four small ones.
pub(super) struct Atlas {
    texture: wgpu::TextureView,
    columns: u32,
    cell_size: u32,
    /// What has been drawn where. A large map is listed in its cell's first quarter.
    cells: Vec<[Option<Map>; 4]>,
}

impl Atlas {
    pub fn new(gpu: &Gpu) -> Self {
        Self { cells: Vec::new(), ..Self::with_grid(gpu, UVec2::ONE, 1) }
    }

    fn with_grid(gpu: &Gpu, grid: UVec2, cell_size: u32) -> Self {
        let texture =
            new_attachment(gpu, grid * cell_size, PassKey { format: DEPTH_FORMAT, samples: 1 });
        let cells = vec![[None; 4]; grid.element_product() as usize];
        Self { texture, columns: grid.x, cell_size, cells }
    }

    pub fn texture(&self) -> &wgpu::TextureView {
        &self.texture
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture.texture().width(), self.texture.texture().height())
    }

    /// Makes room for `cells`, of `size` texels across if they fit, and returns the size they got.
    /// It never gives cells back, so lights that come and go cost no new texture.
    pub fn reserve(&mut self, gpu: &Gpu, cells: usize, size: u32) -> u32 {
        let side = LARGEST_SIDE.min(gpu.limits().max_texture_dimension_2d);
        let cells = (cells.max(self.cells.len()) as u32).min((side / SMALLEST_CELL).pow(2));
        let columns = (cells - 1).isqrt() + 1;
        let size = size.clamp(SMALLEST_CELL, side / columns) & !1;
        if size != self.cell_size || cells as usize > self.cells.len() {
            *self = Self::with_grid(gpu, UVec2::new(columns, cells.div_ceil(columns)), size);
        }
        size
    }

    pub fn forget(&mut self) {
        self.keep_only(|_| false);
    }

    pub fn keep_only(&mut self, is_good: impl Fn(&Map) -> bool) {
        for place in self.cells.as_flattened_mut() {
            place.take_if(|map| !is_good(map));
        }
    }

    pub fn find(&self, map: &Map) -> Option<Tile> {
        let place =
            self.cells.as_flattened().iter().position(|it| it.as_ref() == Some(map))? as u32;
        let (cell, quarter) = (place / 4, place % 4);
        let corner = UVec2::new(cell % self.columns, cell / self.columns) * self.cell_size
            + UVec2::new(quarter % 2, quarter / 2) * (self.cell_size / 2);
        Some(Tile { corner, size: self.cell_size >> u32::from(map.is_small) })
    }

    /// Gives a tile to each map that has none, and returns those, which must be drawn.
    pub fn admit<'m>(&mut self, maps: impl Iterator<Item = &'m Map> + Clone) -> Vec<(Tile, Map)> {
        let admitted = self.fill(maps.clone());
        if maps.clone().all(|map| self.find(map).is_some()) {
            return admitted;
        }
        // Small maps have been left scattered over the cells that large ones need.
        self.forget();
        self.fill(maps)
    }

    fn fill<'m>(&mut self, maps: impl Iterator<Item = &'m Map>) -> Vec<(Tile, Map)> {
        let place = |map: &Map| {
            let place = self.find(map).is_none().then(|| self.find_room(map))??;
            self.cells.as_flattened_mut()[place] = Some(*map);
            Some((self.find(map)?, *map))
        };
        maps.filter_map(place).collect()
    }

    fn find_room(&self, map: &Map) -> Option<usize> {
        let shared = self.cells.iter().enumerate().find_map(|(index, cell)| {
            let quarter = cell.iter().position(Option::is_none)?;
            (map.is_small && cell.iter().flatten().any(|it| it.is_small))
                .then_some(index * 4 + quarter)
        });
        shared.or_else(|| Some(self.cells.iter().position(|cell| *cell == [None; 4])? * 4))
    }
}

/// Writes the farthest depth, since a pass can clear only the whole texture.
struct Eraser(wgpu::RenderPipeline);

impl Eraser {
    fn new(gpu: &Gpu) -> Self {
        let module = &gpu.device().create_shader_module(wgpu::include_wgsl!("erase.wgsl"));
        Self(gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("erase shadow map"),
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
