//! A Tiled map as a scene, so that it can be opened, or placed as a prefab is.
//!
//! The root is at the map's top left, and a cell is one unit wide.

mod objects;
mod properties;
mod shapes;
mod tilesets;

use std::path::Path;

use filbert_assets::files::paths;
use filbert_assets::{
    AssetLink, Data, EmbeddedImage, Error, ImageSource, Result, Scene, SceneComponent, SceneEntity,
    limits,
};
use filbert_ecs::Reflect;
use filbert_scene::{AssetId, AssetRef, Color, Name, StableId, Transform, kind};
use filbert_tiles::map::{self, Chunk, Layer, LayerContent, Orientation, TileImage, TileMap};
use filbert_tiles::{
    CellShape, Cells, Stagger, Tile, TileCollision, TileLayer, TileLayout, Tileset,
};
use glam::{IVec2, UVec2, Vec2, Vec3};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::properties::CollisionFlags;
use super::entity::entity;
use crate::imported::{ImportSettings, Imported, import};

const ROOT: StableId = StableId(1);
/// The distance in Z between layers. All layers lie behind the root, and so behind whatever a game
/// adds.
const LAYER_DEPTH: f32 = 0.001;

/// Reads a map for a project whose root is `root`.
pub(super) fn read(path: &Path, root: &Path) -> Result<Scene> {
    let import = import(path, &ImportSettings::default())?;
    import.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    let Imported::TileMap(map) = import.asset else {
        return Err(Error::about(path, "this is not a Tiled map"));
    };
    let mut builder = Builder::new(&map, path, root);
    builder.add_map().map_err(|error| error.in_file(path))?;
    Ok(Scene::from_entities(builder.entities, Some(path)))
}

/// A layer's appearance and collision, combined with those of the groups that it is in.
#[derive(Clone, Copy)]
struct Style {
    color: Color,
    visible: bool,
    parallax: Vec2,
    flags: CollisionFlags,
}

struct Builder<'a> {
    map: &'a TileMap,
    file: &'a Path,
    root: &'a Path,
    /// The map's cell layout, in pixels.
    layout: TileLayout,
    /// Pixels per world unit.
    scale: f32,
    tilesets: Vec<Tileset>,
    /// Links to the images. Until a component is converted to `Data`, it holds an image's index
    /// here, plus one, as its asset id.
    links: Vec<AssetLink>,
    entities: Vec<SceneEntity>,
    ids: FxHashSet<StableId>,
}

impl<'a> Builder<'a> {
    fn new(map: &'a TileMap, file: &'a Path, root: &'a Path) -> Self {
        let layout = layout_of(map);
        let (tilesets, links, entities, ids) = Default::default();
        Self { map, file, root, layout, scale: layout.cell_size.x, tilesets, links, entities, ids }
    }

    fn add_map(&mut self) -> Result<()> {
        let map = self.map;
        self.tilesets = map.tilesets.iter().map(|tileset| self.tileset(tileset)).collect();
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        self.add(ROOT, None, &name, Transform::IDENTITY);
        self.attach_properties("", Vec::new(), &map.properties, map.background);

        let top = Style {
            color: Color::WHITE,
            visible: true,
            parallax: Vec2::ONE,
            flags: CollisionFlags::default(),
        };
        let step = LAYER_DEPTH.min(0.5 / map.layers.len() as f32);
        let mut done: Vec<(StableId, Style)> = Vec::new();
        for (place, layer) in map.layers.iter().enumerate() {
            let (parent, style) = layer.parent.map_or((ROOT, top), |group| done[group as usize]);
            let style = style.with(layer);
            // Ids derive from names, so that overrides still apply after other layers are added.
            let id = StableId(xxh3_64_with_seed(layer.name.as_bytes(), parent.0));
            let mut position = self.to_units(layer.offset.into()).extend(0.0);
            if layer.content != LayerContent::Group {
                position.z = (place as f32 - map.layers.len() as f32) * step;
            }
            if !matches!(layer.content, LayerContent::Group | LayerContent::Image { .. }) {
                position += self.grid_origin();
            }
            let name = if layer.name.is_empty() { "Layer" } else { &layer.name };
            let id = self.add(id, Some(parent), name, Transform::from_translation(position));
            self.attach_properties(&layer.class, Vec::new(), &layer.properties, None);
            match &layer.content {
                LayerContent::Tiles(chunks) => {
                    let in_layer = |cause| Error::new(format!("layer {name:?}: {cause}"));
                    self.attach_tiles(chunks, style).map_err(in_layer)?;
                }
                LayerContent::Image { image: Some(image), repeat } => {
                    self.attach_image(image, *repeat, style)
                }
                LayerContent::Objects { objects, sort_by_y } => {
                    if self.entities.len() + objects.len() > limits::ENTITIES {
                        return Err(Error::new(format!(
                            "a scene holds at most {} entities",
                            limits::ENTITIES
                        )));
                    }
                    self.add_objects(id, objects, *sort_by_y, style, step);
                }
                _ => {}
            }
            done.push((id, style));
        }
        Ok(())
    }

    fn attach_tiles(&mut self, chunks: &[Chunk], style: Style) -> Result<(), String> {
        let (mut cells, mut row) = (Cells::default(), Vec::new());
        for chunk in chunks {
            for (y, ids) in (0..).zip(chunk.cells.chunks(chunk.size[0].max(1) as usize)) {
                row.clear();
                for &id in ids {
                    row.push(self.map.tile(id).map_or(Ok(Tile::EMPTY), tilesets::tile)?);
                }
                let first = IVec2::from(chunk.origin).saturating_add(IVec2::new(0, y));
                cells.set_row(first, &row).map_err(|error| error.to_string())?;
            }
        }
        let is_orthogonal = self.layout.shape == CellShape::Orthogonal;
        let [left_in_front, top_in_front] = self.map.reversed.map(|it| it && is_orthogonal);
        let layer = TileLayer {
            layout: TileLayout { cell_size: self.layout.cell_size / self.scale, ..self.layout },
            left_in_front,
            top_in_front,
            collision: style.flags.collision().unwrap_or_default(),
            tilesets: self.tilesets.iter().take(256).cloned().collect(),
            cells,
            ..TileLayer::default()
        };
        self.attach_layer(layer, style);
        Ok(())
    }

    /// Attaches an image as a layer of one tile, since only a layer supports parallax and
    /// repeating.
    fn attach_image(&mut self, image: &TileImage, [repeat_x, repeat_y]: [bool; 2], style: Style) {
        let Some(texture) = self.texture(image) else { return };
        let size = UVec2::from(image.size).max(UVec2::ONE);
        let transparent = image.transparent.map(color_of);
        let mut layer = TileLayer::new(Tileset { transparent, ..Tileset::new(texture, size) });
        layer.layout.cell_size = size.as_vec2() / self.scale;
        layer.cells = one_cell(Tile::new(0));
        self.attach_layer(TileLayer { repeat_x, repeat_y, ..layer }, style);
    }

    fn attach_layer(&mut self, mut layer: TileLayer, style: Style) {
        // A layer with parallax gets no collision, since bodies would hit it where it is not drawn.
        if style.parallax != Vec2::ONE || style.flags.solid == Some(false) {
            layer.collision = TileCollision::None;
            let infos = layer.tilesets.iter_mut().flat_map(|tileset| &mut tileset.tiles);
            infos.for_each(|info| info.collision = None);
        }
        let Style { color, visible, parallax, .. } = style;
        let parallax_origin = self.to_units(self.map.parallax_origin.into());
        self.attach(&TileLayer { color, visible, parallax, parallax_origin, ..layer });
    }

    /// Starts an entity, and returns its id: the one asked for, unless that is taken.
    fn add(
        &mut self,
        mut id: StableId,
        parent: Option<StableId>,
        name: &str,
        transform: Transform,
    ) -> StableId {
        while !self.ids.insert(id) {
            id = StableId(xxh3_64_with_seed(&id.0.to_le_bytes(), self.entities.len() as u64));
        }
        self.entities.push(entity(id, parent, Vec::new()));
        self.attach(&Name(name.to_owned()));
        self.attach(&transform);
        id
    }

    /// Gives the newest entity a component.
    fn attach<T: Reflect>(&mut self, component: &T) {
        let link = |id: AssetId| self.links[id.to_u128() as usize - 1].clone();
        let data = Data::detach(component.to_value(), &|_| None, &link);
        if let Some(entity) = self.entities.last_mut() {
            entity.components.push(SceneComponent::new(T::name(), data));
        }
    }

    fn texture(&mut self, image: &TileImage) -> Option<AssetRef<kind::Texture>> {
        let path = match &image.source {
            ImageSource::File(file) => file.path(self.file),
            ImageSource::Embedded(bytes) => {
                let number = self.map.embedded_images().position(|it| it == bytes)?;
                EmbeddedImage { file: paths::in_real_folder(self.file), number }.path()
            }
        };
        self.links.push(AssetLink { path: paths::relative(self.root, &path), id: None });
        Some(AssetId::from_u128(self.links.len() as u128).into())
    }

    fn to_units(&self, pixels: Vec2) -> Vec2 {
        // Y is subtracted from zero rather than negated, so that no file gets a `-0.0`.
        Vec2::new(pixels.x, 0.0 - pixels.y) / self.scale
    }

    /// The position of the grid's origin relative to the map's top left. An isometric map's first
    /// cell is at the top of its diamond.
    fn grid_origin(&self) -> Vec3 {
        match self.layout.shape {
            CellShape::Isometric => Vec3::X * self.map.size[1] as f32 / 2.0,
            _ => Vec3::ZERO,
        }
    }
}

impl Style {
    fn with(self, layer: &Layer) -> Self {
        let (own, tint) = (self.color.to_array(), color_of(layer.tint).to_array());
        let mut color =
            Color::from_array(std::array::from_fn(|channel| own[channel] * tint[channel]));
        color.a *= layer.opacity;
        Self {
            color,
            visible: self.visible && layer.visible,
            parallax: self.parallax * Vec2::from(layer.parallax),
            flags: self.flags.with(&[&layer.name, &layer.class], &layer.properties),
        }
    }
}

fn color_of(bytes: [u8; 4]) -> Color {
    Color::from_array(bytes.map(|byte| f32::from(byte) / 255.0))
}

fn one_cell(tile: Tile) -> Cells {
    let mut cells = Cells::default();
    // Setting one cell at the origin can't exceed any limit.
    let _ = cells.set(IVec2::ZERO, tile);
    cells
}

/// The layout in pixels.
fn layout_of(map: &TileMap) -> TileLayout {
    let size = UVec2::from(map.tile_size).max(UVec2::ONE);
    // Tiled keeps shifted cells on whole pixels by rounding their sizes down.
    let even = (size & !1).max(UVec2::splat(2));
    let stagger_of = |map::Stagger { columns, even }| match (columns, even) {
        (false, false) => Stagger::OddRows,
        (false, true) => Stagger::EvenRows,
        (true, false) => Stagger::OddColumns,
        (true, true) => Stagger::EvenColumns,
    };
    let (shape, size) = match map.orientation {
        Orientation::Isometric => (CellShape::Isometric, size),
        Orientation::Staggered(stagger) => {
            (CellShape::Staggered { stagger: stagger_of(stagger) }, even)
        }
        Orientation::Hexagonal(stagger, side) => {
            let length = if stagger.columns { even.x } else { even.y };
            let side = (side.min(length) & !1) as f32 / length as f32;
            (CellShape::Hexagonal { stagger: stagger_of(stagger), side }, even)
        }
        _ => (CellShape::Orthogonal, size),
    };
    TileLayout { shape, cell_size: size.as_vec2() }
}
