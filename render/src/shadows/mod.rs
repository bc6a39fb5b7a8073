//! Shadow maps: choosing them, keeping them in one texture, and redrawing those that are stale.

mod atlas;
mod maps;

use bytemuck::{Pod, Zeroable};
use filbert_ecs::prelude::*;
use filbert_scene::LightSettings;
use glam::{Mat4, Vec2};

use crate::Gpu;
use crate::cameras::Views;
use crate::lights::{Caster, Lights};
use crate::meshes::Meshes;
use crate::recorder::Recorder;
use atlas::{Atlas, Tile};
use maps::Map;

/// Each shadowed light has this many entries in a view's table, used or not.
const MAPS_A_LIGHT: usize = 6;

/// The `ShadowMap` of `lights/shadows.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShadowMap {
    pub clip_from_world: Mat4,
    pub middle: Vec2,
    pub half_size: Vec2,
    pub texel: f32,
    pub inner: f32,
    pub count: u32,
    pub padding: u32,
}

/// This frame's shadows.
pub(crate) struct Shadows {
    atlas: Atlas,
    /// For each view, the maps of each of [`Lights::casters`].
    tables: Vec<Vec<ShadowMap>>,
    /// The maps to redraw, each with the id of its list of meshes.
    stale: Vec<(Tile, usize)>,
    has_warned: bool,
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Self {
        Self { atlas: Atlas::new(gpu), tables: Vec::new(), stale: Vec::new(), has_warned: false }
    }

    pub fn texture(&self) -> &wgpu::TextureView {
        self.atlas.texture()
    }

    pub fn table(&self, view: usize) -> &[ShadowMap] {
        &self.tables[view]
    }

    pub fn stale_count(&self) -> u32 {
        self.stale.len() as u32
    }

    /// Redraws the stale maps, and returns the number of draw calls.
    pub fn draw(&self, recorder: &mut Recorder<'_>, meshes: &Meshes) -> u32 {
        if self.stale.is_empty() {
            return 0;
        }
        let gpu = recorder.gpu;
        let keep = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let mut pass = recorder.pass("shadows", None, Some((self.texture(), keep)));
        let redraw = |(tile, casters): &(Tile, usize)| {
            tile.begin(gpu, &mut pass);
            meshes.draw_casters(gpu, &mut pass, *casters)
        };
        self.stale.iter().map(redraw).sum()
    }
}

pub(crate) fn plan_shadows(
    (gpu, settings): (Res<Gpu>, Res<LightSettings>),
    (views, lights): (Res<Views>, Res<Lights>),
    mut meshes: ResMut<Meshes>,
    mut shadows: ResMut<Shadows>,
    pool: &Pool,
) {
    let Shadows { atlas, tables, stale, has_warned } = &mut *shadows;
    stale.clear();
    tables.resize_with(views.all.len(), Vec::new);
    for table in tables.iter_mut() {
        table.clear();
        table.resize(lights.casters.len() * MAPS_A_LIGHT, ShadowMap::default());
    }
    if lights.casters.is_empty() || !meshes.has_casters() {
        return atlas.forget();
    }
    if lights.denied_shadows > 0 && !std::mem::replace(has_warned, true) {
        log::warn!(
            "{} lights in view ask for shadows, and only {} get them: turn `shadows` off on some, \
             or raise `shadowed_lights` in the project's `lights` settings",
            lights.casters.len() + lights.denied_shadows,
            lights.casters.len(),
        );
    }

    let cells = lights.casters.iter().map(|caster| caster.cells(views.all.len())).sum();
    let size = atlas.reserve(&gpu, cells, settings.shadow_size);
    let mut wanted: Vec<(usize, usize, Vec<Map>)> = Vec::new();
    for (index, view) in views.all.iter().enumerate().filter(|(_, view)| view.frame.can_see()) {
        let of_caster = |(slot, caster): (usize, &Caster)| (index, slot, caster.maps(view, size));
        wanted.extend(lights.casters.iter().enumerate().map(of_caster));
    }
    let moved = (!meshes.everything_moved()).then(|| meshes.moved_casters());
    atlas.keep_only(|map| {
        wanted.iter().any(|(.., maps)| maps.contains(map))
            && moved.is_some_and(|moved| !moved.iter().any(|&(at, radius)| map.sees(at, radius)))
    });
    for (tile, map) in atlas.admit(wanted.iter().flat_map(|(.., maps)| maps)) {
        stale.push((tile, meshes.cull_casters(&gpu, pool, map.clip_from_world)));
    }
    for (view, slot, maps) in &wanted {
        for (map, entry) in maps.iter().zip(&mut tables[*view][slot * MAPS_A_LIGHT..]) {
            let Some(tile) = atlas.find(map) else { continue };
            let half_size = tile.size as f32 / 2.0 / atlas.size().as_vec2();
            *entry = ShadowMap {
                clip_from_world: map.clip_from_world,
                middle: tile.corner.as_vec2() / atlas.size().as_vec2() + half_size,
                half_size,
                texel: map.texel,
                inner: maps::inner(tile.size),
                count: maps.len() as u32,
                padding: 0,
            };
        }
    }
}
