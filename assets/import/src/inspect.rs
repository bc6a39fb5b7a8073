//! Summarises any asset for `filbert inspect`, from the data that its importer made.

use std::fmt;
use std::path::Path;

use filbert_assets::{AssetType, Assets, FileKind, Image, Project, Result, files};
use filbert_scene::kind;
use filbert_tiles::map::{LayerContent, TileMap};
use serde::Serialize;

use crate::format::Format;
use crate::imported::{ImportSettings, Imported, import};
use crate::text::{Json, Lines};

/// What `filbert inspect` prints: a line for each fact, or [JSON](Self::to_json).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Facts {
    /// A PNG or JPEG.
    Image {
        /// Its width in pixels.
        width: u32,
        /// Its height in pixels.
        height: u32,
        /// The mean of each channel, from 0 to 255.
        mean_rgba: [f32; 4],
    },
    /// A scene, or a project's start scene.
    Scene {
        /// How many entities the file has. An instance of a prefab counts as one.
        entities: usize,
    },
    /// A model.
    Model {
        /// How many triangles are drawn, counting a mesh once for each node that shows it.
        triangles: u64,
        /// The minimum corner of its bounding box, unless it is empty.
        bounds_min: Option<[f32; 3]>,
        /// The maximum corner of its bounding box, unless it is empty.
        bounds_max: Option<[f32; 3]>,
        /// How many nodes show a mesh.
        mesh_instances: usize,
        /// How many materials it has.
        materials: usize,
        /// How many images those use.
        images: usize,
        /// How many nodes have a camera.
        cameras: usize,
        /// How many nodes have a light.
        lights: usize,
    },
    /// A `.material` or `.mat`.
    Material {
        /// Its shader's name, which is empty if it has none.
        shader: String,
        /// How many textures it refers to.
        textures: usize,
    },
    /// A Tiled map or a text grid.
    TileMap {
        /// Its columns.
        width: u32,
        /// Its rows.
        height: u32,
        /// How many cells hold a tile, over all layers.
        nonempty_tiles: usize,
        /// How many cells are flipped or rotated.
        flipped_tiles: usize,
        /// How many objects it has.
        objects: usize,
        /// The sum of all cells' tile ids, as a checksum.
        gid_sum: u64,
        /// How many layers hold tiles.
        tile_layers: usize,
        /// How many tilesets it lists.
        tilesets: usize,
    },
    /// A Tiled tileset.
    Tileset {
        /// How many tiles it has.
        tile_count: u32,
        /// A tile's width in pixels.
        tile_width: u32,
        /// A tile's height in pixels.
        tile_height: u32,
    },
    /// A sprite sheet.
    SpriteSheet {
        /// How many frames it has.
        frames: usize,
        /// How many of them are stored rotated.
        rotated: usize,
        /// How many of them are trimmed.
        trimmed: usize,
        /// How many tags it has.
        tags: usize,
        /// Its image's path, from the sheet's folder.
        image: String,
        /// Its width in pixels.
        width: u32,
        /// Its height in pixels.
        height: u32,
    },
    /// A sound.
    Sound {
        /// How many frames it has in a second.
        sample_rate: u32,
        /// How many channels it has.
        channels: u16,
        /// Its length, in samples of each channel.
        sample_frames: usize,
    },
    /// A font.
    Font {
        /// Its family's name.
        family: String,
        /// How many glyphs it has.
        glyphs: u16,
        /// The font's units in one em.
        units_per_em: u16,
    },
    /// A file that another crate reads, through its own [`AssetType`] or importer.
    #[serde(untagged)]
    Other {
        /// The name of its kind of asset, such as `Forecast`.
        kind: &'static str,
        /// How many other files it depends on directly.
        dependencies: usize,
    },
}

/// Loads an asset, a scene or a project's start scene, and counts what it holds. Any
/// warnings are logged.
pub fn inspect(path: impl AsRef<Path>, settings: &ImportSettings) -> Result<Facts> {
    let path = path.as_ref();
    let is_folder = files::metadata(path)?.is_dir();
    match if is_folder { Some(FileKind::Project) } else { FileKind::of(path) } {
        Some(FileKind::Texture) => Ok(Facts::of_image(&Image::load(path)?)),
        Some(kind) if kind.is_scene() || kind.is_project() => {
            Ok(Facts::Scene { entities: filbert_assets::open(path)?.scene.entities.len() })
        }
        Some(FileKind::Material) => Facts::of_material(&files::paths::in_real_folder(path)),
        None if let Some(kind) = kind_read_elsewhere(path) => {
            Facts::of_other(kind, &files::paths::in_real_folder(path))
        }
        _ => {
            let import = import(path, settings)?;
            import.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            Ok(Facts::of(&import.asset))
        }
    }
}

/// A file's kind of asset, unless the file is in one of this crate's formats for that kind.
fn kind_read_elsewhere(path: &Path) -> Option<AssetType> {
    let kind = AssetType::of_file(path)?;
    Format::of(path).is_none_or(|format| format.kind_name() != kind.name()).then_some(kind)
}

impl Facts {
    /// The facts as one JSON object, on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("facts are numbers and text under fixed keys")
    }

    fn of_material(path: &Path) -> Result<Self> {
        let assets = Assets::new(Project::around(path)?);
        let mut material = assets.read_afresh::<kind::Material>(path)?;
        let (shader, mut textures) = (material.shader.id(), 0);
        material.map_assets(|id| {
            textures += usize::from(Some(id) != shader);
            id
        });
        let shader = shader.and_then(|id| assets.name_of(id)).unwrap_or_default();
        Ok(Self::Material { shader, textures })
    }

    fn of_other(kind: AssetType, path: &Path) -> Result<Self> {
        let dependencies = kind.dependencies(&Assets::new(Project::around(path)?), path)?;
        Ok(Self::Other { kind: kind.name(), dependencies: dependencies.len() })
    }

    /// Counts what was imported.
    pub fn of(asset: &Imported) -> Self {
        match asset {
            Imported::Model(model) => {
                let (bounds_min, bounds_max) = model.bounds().map(Into::into).unzip();
                Self::Model {
                    triangles: model.triangles(),
                    bounds_min,
                    bounds_max,
                    mesh_instances: count(&model.nodes, |node| node.mesh.is_some()),
                    materials: model.materials.len(),
                    images: model.images.len(),
                    cameras: count(&model.nodes, |node| node.camera.is_some()),
                    lights: count(&model.nodes, |node| node.light.is_some()),
                }
            }
            Imported::Material(material) => Self::Material {
                shader: material.shader.clone(),
                textures: count(&material.textures, |(_, image)| image.is_some()),
            },
            Imported::TileMap(map) => Self::of_map(map),
            Imported::Tileset(set) => Self::Tileset {
                tile_count: set.tile_count,
                tile_width: set.tile_size[0],
                tile_height: set.tile_size[1],
            },
            Imported::TileGrid(grid) => Self::TileMap {
                width: grid.width,
                height: grid.height,
                nonempty_tiles: count(&grid.cells, |&cell| cell != 0),
                flipped_tiles: 0,
                objects: 0,
                gid_sum: grid.cells.iter().map(|&cell| u64::from(cell)).sum(),
                tile_layers: 1,
                tilesets: 0,
            },
            Imported::SpriteSheet(sheet) => Self::SpriteSheet {
                frames: sheet.frames.len(),
                rotated: count(&sheet.frames, |frame| frame.rotated),
                trimmed: count(&sheet.frames, |frame| frame.trimmed),
                tags: sheet.tags.len(),
                image: sheet.image.0.clone(),
                width: sheet.size[0],
                height: sheet.size[1],
            },
            Imported::Sound(sound) => Self::Sound {
                sample_rate: sound.sample_rate,
                channels: sound.channels,
                sample_frames: sound.frames(),
            },
            Imported::Font(font) => Self::Font {
                family: font.family.clone(),
                glyphs: font.glyphs,
                units_per_em: font.units_per_em,
            },
        }
    }

    fn of_image(image: &Image) -> Self {
        let (pixels, _) = image.pixels.as_chunks::<4>();
        let mean = |channel: usize| {
            let sum: u64 = pixels.iter().map(|pixel| u64::from(pixel[channel])).sum();
            (sum as f64 / pixels.len() as f64) as f32
        };
        Self::Image { width: image.width, height: image.height, mean_rgba: [0, 1, 2, 3].map(mean) }
    }

    fn of_map(map: &TileMap) -> Self {
        let chunks = || map.layers.iter().flat_map(|layer| layer.content.chunks());
        let cells = || chunks().flat_map(|chunk| &chunk.cells);
        Self::TileMap {
            width: map.size[0],
            height: map.size[1],
            nonempty_tiles: count(cells(), |cell| cell.id() != 0),
            flipped_tiles: count(cells(), |cell| cell.flips() != Default::default()),
            objects: map.layers.iter().map(|layer| layer.content.objects().len()).sum(),
            gid_sum: cells().map(|cell| u64::from(cell.id())).sum(),
            tile_layers: count(&map.layers, |l| matches!(l.content, LayerContent::Tiles(_))),
            tilesets: map.first_ids.len(),
        }
    }
}

impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = self.to_json();
        let lines = Lines::new(&json);
        let facts = Json::root(&lines).and_then(|root| root.entries()).map_err(|_| fmt::Error)?;
        facts.iter().try_for_each(|(key, fact)| {
            let text =
                if fact.is_array() { fact.text.replace(',', ", ") } else { fact.text.into() };
            writeln!(f, "{key}: {}", text.trim_matches('"'))
        })
    }
}

fn count<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, test: impl Fn(&T) -> bool) -> usize {
    items.into_iter().filter(|item| test(item)).count()
}
