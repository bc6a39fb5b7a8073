//! One large tile layer under a moving camera. World units are cells.

use std::time::Instant;

use filbert::scene::{
    Camera, CellShape, Projection, StableId, Tile, TileFrame, TileInfo, TileLayer, Tileset, Time,
    Transform,
};
use filbert_assets::{Assets, Image, Scene};
use filbert_ecs::prelude::*;
use glam::{IVec2, UVec2, Vec2};

use crate::{Harness, Result, SCREEN, Settings, scatter};

const TILE_SIDE: u32 = 16;
const IMAGE_SIDE: u32 = 256;
const TILES: u32 = (IMAGE_SIDE / TILE_SIDE).pow(2);

/// The workload's size and kind.
#[derive(clap::Args)]
pub struct Options {
    /// Cells along each side.
    #[arg(long, default_value_t = 2048, value_parser = clap::value_parser!(i32).range(1..=8192))]
    pub side: i32,
    /// How many pixels high a cell is drawn. At 0.5, all of the default map is in view.
    #[arg(long, default_value_t = 16.0)]
    pub pixels: f32,
    /// How many cells, anywhere in the map, are set in each frame.
    #[arg(long, default_value_t = 1)]
    pub edits: u32,
    /// Lays the cells out as diamonds, which takes a quad for each.
    #[arg(long)]
    pub isometric: bool,
}

/// Every cell is random, which is the worst case for files. One tile in 16 is animated.
fn layer(assets: &Assets, options: &Options) -> Result<TileLayer> {
    let pixels = (0..IMAGE_SIDE * IMAGE_SIDE).flat_map(|at| {
        let texel = UVec2::new(at % IMAGE_SIDE, at / IMAGE_SIDE);
        let [r, g, b, _] =
            (texel / TILE_SIDE).dot(UVec2::new(1, 16)).wrapping_mul(0x9e37_79b9).to_be_bytes();
        let from_center = ((texel % TILE_SIDE).as_vec2() + 0.5) / TILE_SIDE as f32 - 0.5;
        [r, g, b, if options.isometric && from_center.abs().element_sum() > 0.5 { 0 } else { 255 }]
    });
    let image = Image { width: IMAGE_SIDE, height: IMAGE_SIDE, pixels: pixels.collect() };
    let mut tileset = Tileset::new(assets.add_texture("tiles", image), UVec2::splat(TILE_SIDE));
    tileset.tiles.extend((0..TILES).step_by(16).map(|index| {
        let animation = (index..index + 4).map(|index| TileFrame { index, seconds: 0.1 }).collect();
        TileInfo { index, animation, ..TileInfo::default() }
    }));
    let (mut layer, mut random) = (TileLayer::new(tileset), scatter(1));
    if options.isometric {
        layer.layout.shape = CellShape::Isometric;
    }
    for y in 0..options.side {
        let row: Vec<_> = (0..options.side).map(|_| random_tile(&mut random)).collect();
        layer.cells.set_row(IVec2::new(0, y), &row)?;
    }
    Ok(layer)
}

fn random_tile(random: &mut impl FnMut() -> f32) -> Tile {
    Tile::new(((random() + 0.5) * TILES as f32) as u32)
}

fn timed<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let result = work()?;
    println!("{what}: {:.1} ms", start.elapsed().as_secs_f64() * 1e3);
    Ok(result)
}

/// Prints the times to save the map, to load it, to draw its first frame, and to draw each later
/// frame.
pub fn measure(settings: &Settings, options: &Options) -> Result<()> {
    let Options { side, pixels, edits, .. } = *options;
    println!("{side}x{side} tiles of {pixels} pixels, {edits} set a frame");
    let mut harness = Harness::new(settings.threads, SCREEN)?;
    let layer = layer(&harness.assets, options)?;
    let center = layer.layout.cell_to_local(IVec2::splat(side / 2));
    let original = harness.world.spawn((StableId(1), Transform::IDENTITY, layer));
    let text = timed("to a scene's text", || Ok(Scene::capture(&harness.world).to_text()))?;
    println!("{} bytes of text", text.len());
    harness.world.despawn(original)?;
    timed("from that text", || Ok(Scene::from_text(&text)?.spawn(&mut harness.world)?))?;

    let projection = Projection::Orthographic { height: SCREEN.y / pixels, near: -1.0, far: 1.0 };
    harness.world.spawn((Transform::IDENTITY, Camera { projection, ..Camera::default() }));
    let pan = move |mut cameras: Query<&mut Transform, With<Camera>>, time: Res<Time>| {
        let place = center + Vec2::from_angle(time.elapsed() as f32) * 300.0 / pixels.max(8.0);
        cameras.iter_mut().for_each(|camera| camera.translation = place.extend(0.0));
    };
    let edit = move |mut layers: Query<&mut TileLayer>, time: Res<Time>| {
        let mut random = scatter(time.frame() as u32);
        for layer in layers.iter_mut() {
            for _ in 0..edits {
                let cell = ((Vec2::new(random(), random()) + 0.5) * side as f32).as_ivec2();
                layer.cells.set(cell, random_tile(&mut random)).expect("the cell is in the map");
            }
        }
    };
    harness.schedule.add(Stage::Update, pan.named("pan"));
    harness.schedule.add(Stage::Update, edit.named("set tiles"));
    timed("first frame, with shaders", || harness.run(1, false))?;
    let stats = harness.report(settings)?;
    println!("{} chunks drawn, {} built", stats.tile_chunks, stats.tile_chunks_built);
    if stats.tile_chunks == 0 { Err("nothing was drawn".into()) } else { Ok(()) }
}
