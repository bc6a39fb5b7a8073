//! Pages of glyphs' distance fields, filled as glyphs are first drawn, and emptied as they pile up.

use filbert_ecs::prelude::*;
use filbert_scene::{AssetId, Region};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::Typesetter;
use super::field::{Field, TEXELS_PER_EM};
use super::fonts::{Fonts, GlyphId};
use crate::Gpu;
use crate::textures::{GpuTexture, TextureRef, Textures};

const SIDE: u32 = 1024;
/// Shelves come in multiples of this height, so that glyphs of about one size share them.
const SHELF_STEP: u32 = 8;

/// Where a glyph is kept, and the rectangle that shows it, in ems from its origin.
#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub page: TextureRef,
    pub region: Region,
    pub center: Vec2,
    pub size: Vec2,
}

#[derive(Clone, Copy, Default)]
struct Spot {
    page: u32,
    at: UVec2,
}

#[derive(Default)]
pub(super) struct Atlas {
    glyphs: FxHashMap<GlyphId, Option<Glyph>>,
    /// The next free spot on the open shelf of each height.
    shelves: FxHashMap<u32, Spot>,
    next_shelf: Spot,
    unsent: Vec<(Spot, Field)>,
    pages: Vec<wgpu::Texture>,
    /// How many pages were filled in the first frame since it was last empty.
    pages_in_use: Option<usize>,
    /// How many pages the renderer has been given, some of which may since have been emptied.
    provided: u32,
}

/// Not a valid UUID, so no asset has it.
fn page_id(page: u32) -> TextureRef {
    AssetId::from_u128(u128::from_be_bytes(*b"glyph\0\0\0\0\0\0\0\0\0\0\0") | u128::from(page))
        .into()
}

impl Atlas {
    /// Empties the atlas if it is over `budget` bytes, and has doubled since it last held only
    /// glyphs that were in use. After `true`, every text must be written again in this frame.
    pub fn evict_if_grown(&mut self, budget: u64) -> bool {
        if self.pages.is_empty() {
            return false;
        }
        let in_use = *self.pages_in_use.get_or_insert(self.pages.len());
        let has_grown = self.bytes() > budget && self.pages.len() >= 2 * in_use;
        if has_grown {
            *self = Self { provided: self.provided, ..Self::default() };
        }
        has_grown
    }

    pub fn bytes(&self) -> u64 {
        self.pages.len() as u64 * u64::from(4 * SIDE * SIDE)
    }

    /// `None` if there is nothing to draw.
    pub fn glyph(&mut self, fonts: &mut Fonts, id: GlyphId) -> Option<Glyph> {
        if let Some(&known) = self.glyphs.get(&id) {
            return known;
        }
        let field = fonts.outline(id, TEXELS_PER_EM).and_then(|outline| Field::new(&outline));
        let glyph = field.map(|field| self.add(field));
        self.glyphs.insert(id, glyph);
        glyph
    }

    fn add(&mut self, field: Field) -> Glyph {
        let spot = self.allocate(field.size);
        let [x, y, width, height] =
            [spot.at.x, spot.at.y, field.size.x, field.size.y].map(|n| n as u16);
        let size = field.size.as_vec2() / TEXELS_PER_EM;
        let center = field.corner / TEXELS_PER_EM + size / 2.0;
        self.unsent.push((spot, field));
        Glyph { page: page_id(spot.page), region: Region { x, y, width, height }, center, size }
    }

    fn allocate(&mut self, size: UVec2) -> Spot {
        let height = size.y.next_multiple_of(SHELF_STEP);
        let open = self.shelves.get(&height).copied().filter(|spot| spot.at.x + size.x <= SIDE);
        let spot = open.unwrap_or_else(|| {
            if self.next_shelf.at.y + height > SIDE {
                self.next_shelf = Spot { page: self.next_shelf.page + 1, at: UVec2::ZERO };
            }
            let shelf = self.next_shelf;
            self.next_shelf.at.y += height;
            shelf
        });
        self.shelves.insert(height, Spot { at: spot.at + UVec2::X * size.x, ..spot });
        spot
    }
}

pub(crate) fn upload_glyphs(
    gpu: Res<Gpu>,
    mut typesetter: ResMut<Typesetter>,
    mut textures: ResMut<Textures>,
) {
    let Atlas { unsent, pages, provided, .. } = &mut typesetter.atlas;
    (pages.len() as u32..*provided).for_each(|page| textures.withdraw(page_id(page)));
    for (Spot { page, at }, field) in unsent.drain(..) {
        if page as usize == pages.len() {
            let texture = new_page(&gpu);
            let view = texture.create_view(&Default::default());
            let sampling = (SIDE - 1) | (SIDE - 1) << 14;
            textures.provide(page_id(page), GpuTexture { view, sampling });
            pages.push(texture);
        }
        let UVec2 { x: width, y: height } = field.size;
        let origin = wgpu::Origin3d { x: at.x, y: at.y, z: 0 };
        gpu.queue().write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..pages[page as usize].as_image_copy() },
            field.texels.as_flattened(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }
    *provided = pages.len() as u32;
}

fn new_page(gpu: &Gpu) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("glyphs"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_never_overlap_or_leave_their_page() {
        let mut atlas = Atlas::default();
        let sizes = (0..900).map(|n| UVec2::new(25 + n * 37 % 90, 25 + n * 53 % 70));
        let placed: Vec<_> = sizes.map(|size| (atlas.allocate(size), size)).collect();
        assert!((4..7).contains(&atlas.next_shelf.page));
        for (n, &(spot, size)) in placed.iter().enumerate() {
            assert!((spot.at + size).max_element() <= SIDE);
            assert!(placed[..n].iter().all(|&(other, its_size)| other.page != spot.page
                || (spot.at + size).cmple(other.at).any()
                || (other.at + its_size).cmple(spot.at).any()));
        }
    }
}
