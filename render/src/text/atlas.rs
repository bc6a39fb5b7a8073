//! The glyph atlas. A glyph's distance field is added when it is first drawn, and all are evicted
//! when the atlas grows too large.

use filbert_ecs::prelude::*;
use filbert_scene::{AssetId, Region};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::Typesetter;
use super::fonts::{Fonts, GlyphId};
use super::sdf::{Sdf, TEXELS_PER_EM};
use crate::Gpu;
use crate::textures::{GpuTexture, TextureCache, TextureRef};

const PAGE_SIZE: u32 = 1024;
/// Shelves come in multiples of this height, so that glyphs of about one size share them.
const SHELF_STEP: u32 = 8;

/// A glyph's region in the atlas, and its quad in ems from the glyph's origin.
#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub page: TextureRef,
    pub region: Region,
    pub center: Vec2,
    pub size: Vec2,
}

#[derive(Clone, Copy, Default)]
struct AtlasPosition {
    page: u32,
    at: UVec2,
}

#[derive(Default)]
pub(super) struct Atlas {
    glyphs: FxHashMap<GlyphId, Option<Glyph>>,
    /// For each shelf height, the next free position on the shelf that is being filled.
    shelves: FxHashMap<u32, AtlasPosition>,
    next_shelf: AtlasPosition,
    pending_uploads: Vec<(AtlasPosition, Sdf)>,
    pages: Vec<wgpu::Texture>,
    /// How many pages the first frame after an eviction filled. It estimates the room that the
    /// glyphs in use need.
    pages_in_use: Option<usize>,
    /// How many pages are registered with the [`TextureCache`]. After an eviction, this can exceed
    /// the number of pages.
    registered_pages: u32,
}

/// The texture id of a page. It is not a valid UUID, so no asset can have it.
fn page_id(page: u32) -> TextureRef {
    AssetId::from_u128(u128::from_be_bytes(*b"glyph\0\0\0\0\0\0\0\0\0\0\0") | u128::from(page))
        .into()
}

impl Atlas {
    /// Empties the atlas if it is over `budget` bytes, and has doubled since it last held only
    /// glyphs that were in use. If this returns true, every text must be written again in this
    /// frame.
    pub fn evict_if_grown(&mut self, budget: u64) -> bool {
        if self.pages.is_empty() {
            return false;
        }
        let in_use = *self.pages_in_use.get_or_insert(self.pages.len());
        let has_grown = self.bytes() > budget && self.pages.len() >= 2 * in_use;
        if has_grown {
            *self = Self { registered_pages: self.registered_pages, ..Self::default() };
        }
        has_grown
    }

    pub fn bytes(&self) -> u64 {
        self.pages.len() as u64 * u64::from(4 * PAGE_SIZE * PAGE_SIZE)
    }

    /// Finds a glyph, or adds it to the atlas. `None` if it has nothing to draw.
    pub fn glyph(&mut self, fonts: &mut Fonts, id: GlyphId) -> Option<Glyph> {
        if let Some(&cached) = self.glyphs.get(&id) {
            return cached;
        }
        let sdf = fonts.outline(id, TEXELS_PER_EM).and_then(|outline| Sdf::new(&outline));
        let glyph = sdf.map(|sdf| self.add(sdf));
        self.glyphs.insert(id, glyph);
        glyph
    }

    fn add(&mut self, sdf: Sdf) -> Glyph {
        let position = self.allocate(sdf.size);
        let [x, y, width, height] =
            [position.at.x, position.at.y, sdf.size.x, sdf.size.y].map(|n| n as u16);
        let size = sdf.size.as_vec2() / TEXELS_PER_EM;
        let center = sdf.corner / TEXELS_PER_EM + size / 2.0;
        self.pending_uploads.push((position, sdf));
        Glyph { page: page_id(position.page), region: Region { x, y, width, height }, center, size }
    }

    fn allocate(&mut self, size: UVec2) -> AtlasPosition {
        let height = size.y.next_multiple_of(SHELF_STEP);
        let open = self
            .shelves
            .get(&height)
            .copied()
            .filter(|position| position.at.x + size.x <= PAGE_SIZE);
        let position = open.unwrap_or_else(|| {
            if self.next_shelf.at.y + height > PAGE_SIZE {
                self.next_shelf = AtlasPosition { page: self.next_shelf.page + 1, at: UVec2::ZERO };
            }
            let shelf = self.next_shelf;
            self.next_shelf.at.y += height;
            shelf
        });
        self.shelves
            .insert(height, AtlasPosition { at: position.at + UVec2::X * size.x, ..position });
        position
    }
}

/// Uploads the glyphs that were added in this frame.
pub(crate) fn upload_glyphs(
    gpu: Res<Gpu>,
    mut typesetter: ResMut<Typesetter>,
    mut textures: ResMut<TextureCache>,
) {
    let Atlas { pending_uploads, pages, registered_pages, .. } = &mut typesetter.atlas;
    (pages.len() as u32..*registered_pages)
        .for_each(|page| textures.remove_generated(page_id(page)));
    for (AtlasPosition { page, at }, sdf) in pending_uploads.drain(..) {
        if page as usize == pages.len() {
            let texture = new_page(&gpu);
            let view = texture.create_view(&Default::default());
            let sampling = (PAGE_SIZE - 1) | (PAGE_SIZE - 1) << 14;
            textures.insert_generated(page_id(page), GpuTexture { view, sampling });
            pages.push(texture);
        }
        let UVec2 { x: width, y: height } = sdf.size;
        let origin = wgpu::Origin3d { x: at.x, y: at.y, z: 0 };
        gpu.queue().write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..pages[page as usize].as_image_copy() },
            sdf.texels.as_flattened(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }
    *registered_pages = pages.len() as u32;
}

fn new_page(gpu: &Gpu) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("glyphs"),
        size: wgpu::Extent3d { width: PAGE_SIZE, height: PAGE_SIZE, depth_or_array_layers: 1 },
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
        let allocated: Vec<_> = sizes.map(|size| (atlas.allocate(size), size)).collect();
        assert!((4..7).contains(&atlas.next_shelf.page));
        for (n, &(position, size)) in allocated.iter().enumerate() {
            assert!((position.at + size).max_element() <= PAGE_SIZE);
            assert!(allocated[..n].iter().all(|&(other, other_size)| other.page != position.page
                || (position.at + size).cmple(other.at).any()
                || (other.at + other_size).cmple(position.at).any()));
        }
    }
}
