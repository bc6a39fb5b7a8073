//! Shadow maps, which are cached in an atlas and redrawn only when their light or a caster in them
//! changes.

mod atlas;
mod views;

use filbert_ecs::prelude::*;
use filbert_scene::LightSettings;

use crate::Gpu;
use crate::cameras::Views;
use crate::lights::{Lights, ShadowBindings, ShadowLight, ShadowMap};
use crate::meshes::Meshes;
use crate::render_context::RenderContext;
use atlas::{Atlas, AtlasTile};
use views::ShadowView;

/// Each light with shadows has this many entries in a view's table, whether or not it uses them
/// all.
const MAPS_PER_LIGHT: usize = 6;

/// The shadow atlas, and the maps in it that this frame must redraw.
pub(crate) struct Shadows {
    atlas: Atlas,
    /// The tiles to redraw, each with the id of its list of casters.
    to_redraw: Vec<(AtlasTile, usize)>,
    has_warned: bool,
}

impl Shadows {
    pub fn install(world: &mut World, gpu: &Gpu) {
        let atlas = Atlas::new(gpu);
        world.insert_transient(ShadowBindings {
            atlas: atlas.texture().clone(),
            tables: Vec::new(),
        });
        world.insert_transient(Self { atlas, to_redraw: Vec::new(), has_warned: false });
    }

    pub fn redraw_count(&self) -> u32 {
        self.to_redraw.len() as u32
    }

    /// Redraws the maps that are out of date, and returns the number of draw calls.
    pub fn draw(&self, context: &mut RenderContext<'_>, meshes: &Meshes) -> u32 {
        if self.to_redraw.is_empty() {
            return 0;
        }
        let gpu = context.gpu;
        let depth_ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let mut pass = context.begin_pass("shadows", None, Some((self.atlas.texture(), depth_ops)));
        let redraw = |(tile, casters): &(AtlasTile, usize)| {
            tile.set_viewport_and_clear(gpu, &mut pass);
            meshes.draw_casters(gpu, &mut pass, *casters)
        };
        self.to_redraw.iter().map(redraw).sum()
    }
}

/// The resources that decide which shadow maps a frame needs.
#[derive(SystemParam)]
pub(crate) struct ShadowInputs<'w> {
    settings: Res<'w, LightSettings>,
    views: Res<'w, Views>,
    lights: Res<'w, Lights>,
}

/// Allocates this frame's shadow maps, and culls the casters of those that must be redrawn.
pub(crate) fn prepare_shadows(
    gpu: Res<Gpu>,
    pool: &Pool,
    ShadowInputs { settings, views, lights }: ShadowInputs,
    mut meshes: ResMut<Meshes>,
    mut shadows: ResMut<Shadows>,
    mut bindings: ResMut<ShadowBindings>,
) {
    let Shadows { atlas, to_redraw, has_warned } = &mut *shadows;
    let ShadowBindings { atlas: bound_atlas, tables } = &mut *bindings;
    to_redraw.clear();
    tables.resize_with(views.all.len(), Vec::new);
    for table in tables.iter_mut() {
        table.clear();
        table.resize(lights.shadow_lights.len() * MAPS_PER_LIGHT, ShadowMap::default());
    }
    if lights.shadow_lights.is_empty() || !meshes.has_casters() {
        return atlas.clear();
    }
    if lights.shadow_lights_over_limit > 0 && !std::mem::replace(has_warned, true) {
        log::warn!(
            "{} lights in view ask for shadows, and only {} get them: turn `shadows` off on some, \
             or raise `shadowed_lights` in the project's `lights` settings",
            lights.shadow_lights.len() + lights.shadow_lights_over_limit,
            lights.shadow_lights.len(),
        );
    }

    let cells = lights.shadow_lights.iter().map(|light| light.cell_count(views.all.len())).sum();
    let size = atlas.reserve(&gpu, cells, settings.shadow_size);
    // Reserving may have replaced the texture.
    bound_atlas.clone_from(atlas.texture());

    // Each entry is a view's index, a light's index, and that light's maps for that view.
    let mut wanted: Vec<(usize, usize, Vec<ShadowView>)> = Vec::new();
    for (index, view) in views.all.iter().enumerate().filter(|(_, view)| view.viewport.can_see()) {
        let views_of =
            |(slot, light): (usize, &ShadowLight)| (index, slot, light.shadow_views(view, size));
        wanted.extend(lights.shadow_lights.iter().enumerate().map(views_of));
    }
    // A cached map stays if it is still wanted, and no caster inside it has changed.
    let changed = (!meshes.all_casters_changed()).then(|| meshes.changed_casters());
    atlas.retain(|map| {
        wanted.iter().any(|(.., maps)| maps.contains(map))
            && changed.is_some_and(|changed| {
                !changed.iter().any(|&(center, radius)| map.intersects_sphere(center, radius))
            })
    });
    for (tile, map) in atlas.allocate(wanted.iter().flat_map(|(.., maps)| maps)) {
        to_redraw.push((tile, meshes.cull_casters(&gpu, pool, map.clip_from_world)));
    }
    for (view, slot, maps) in &wanted {
        for (map, entry) in maps.iter().zip(&mut tables[*view][slot * MAPS_PER_LIGHT..]) {
            let Some(tile) = atlas.find(map) else { continue };
            let half_size = tile.size as f32 / 2.0 / atlas.size().as_vec2();
            *entry = ShadowMap {
                clip_from_world: map.clip_from_world,
                center: tile.corner.as_vec2() / atlas.size().as_vec2() + half_size,
                half_size,
                texel_size: map.texel_size,
                inner_extent: views::inner_extent(tile.size),
                count: maps.len() as u32,
                padding: 0,
            };
        }
    }
}
