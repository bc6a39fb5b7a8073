//! Tiled's maps. JSON is first put in the shape of the XML, so that one reader serves both.

mod cells;
mod json;
mod objects;
mod tilesets;

use std::path::PathBuf;

use filbert_assets::Result;
use filbert_assets::files::paths::extension;
use filbert_tiles::map::{Layer, LayerContent, Orientation, Stagger, TileMap, Tileset};
use objects::{Template, properties};
use rustc_hash::FxHashMap;

use crate::limits::{self, Budget};
use crate::sources::Sources;
use crate::text::Element;

/// A map while it is read.
struct Reader {
    map: TileMap,
    cells: Budget,
    /// The index of each tileset that has a file.
    tileset_files: FxHashMap<PathBuf, u32>,
    templates: FxHashMap<PathBuf, Template>,
}

pub fn read_map(sources: &mut Sources) -> Result<TileMap> {
    let root = document(sources, "map")?;
    let orders = [
        ("right-down", [false, false]),
        ("right-up", [false, true]),
        ("left-down", [true, false]),
        ("left-up", [true, true]),
    ];
    let map = TileMap {
        orientation: orientation(&root)?,
        size: [root.required("width")?, root.required("height")?],
        tile_size: [root.required("tilewidth")?, root.required("tileheight")?],
        infinite: root.or("infinite", false)?,
        reversed: root.choice("renderorder", &orders)?,
        background: root.optional("backgroundcolor")?,
        parallax_origin: root.pair(["parallaxoriginx", "parallaxoriginy"], [0.0; 2])?,
        tilesets: Vec::new(),
        first_ids: Vec::new(),
        layers: Vec::new(),
        properties: properties(&root, sources)?,
    };
    if map.tile_size.contains(&0) {
        return Err(root.error("the map's tiles have no width or no height"));
    }
    let mut reader = Reader {
        map,
        cells: Budget::new(limits::CELLS, "cells"),
        tileset_files: FxHashMap::default(),
        templates: FxHashMap::default(),
    };
    let listed = root.all("tileset").map(|set| Ok((set.required::<u32>("firstgid")?, set)));
    let mut listed = listed.collect::<Result<Vec<_>>>()?;
    listed.sort_by_key(|&(first_id, _)| first_id);
    for (first_id, element) in listed {
        reader.add_tileset(element, sources)?;
        reader.map.first_ids.push(first_id);
    }
    reader.add_layers(&root, None, sources)?;
    Ok(reader.map)
}

pub fn read_tileset(sources: &mut Sources) -> Result<Tileset> {
    let root = document(sources, "tileset")?;
    if root.get("source").is_some() {
        return Err(root.error("a tileset's own file cannot refer to another, which could loop"));
    }
    tilesets::read(&root, sources)
}

/// Parses the current file as XML or JSON, going by its contents rather than its name.
fn document(sources: &mut Sources, root_name: &str) -> Result<Element> {
    let text = sources.read_text()?;
    let is_json = match text.trim_start().chars().next() {
        Some('{') => true,
        Some('<') => false,
        // The file is neither, so use its extension to choose the parser that reports the error.
        _ => ["tmj", "tsj", "tj", "json"].contains(&&*extension(sources.file())),
    };
    let root = match is_json {
        true => text.require_valid().and_then(|()| json::to_element(&text, root_name))?,
        false => Element::from_xml(&text)?,
    };
    root.expect(root_name)?;
    Ok(root)
}

fn orientation(map: &Element) -> Result<Orientation> {
    let stagger = Stagger {
        columns: map.choice("staggeraxis", &[("y", false), ("x", true)])?,
        even: map.choice("staggerindex", &[("odd", false), ("even", true)])?,
    };
    let choices = [
        ("orthogonal", Orientation::Orthogonal),
        ("isometric", Orientation::Isometric),
        ("staggered", Orientation::Staggered(stagger)),
        ("hexagonal", Orientation::Hexagonal(stagger, map.or("hexsidelength", 0)?)),
    ];
    map.choice("orientation", &choices)
}

impl Reader {
    /// Adds a tileset that is embedded or is in a file of its own, and returns its index.
    fn add_tileset(&mut self, element: &Element, sources: &mut Sources) -> Result<u32> {
        let index = self.map.tilesets.len() as u32;
        self.map.tilesets.push(match element.get("source") {
            Some(written) => {
                let path = sources.require("tileset", written, element.line)?;
                self.tileset_files.insert(path.clone(), index);
                sources.within(&path, read_tileset)?
            }
            None => tilesets::read(element, sources)?,
        });
        Ok(index)
    }

    /// Adds a group's layers, recursively. The parsers' limit on nesting bounds the depth.
    fn add_layers(
        &mut self,
        group: &Element,
        parent: Option<u32>,
        sources: &mut Sources,
    ) -> Result<()> {
        for layer in &group.children {
            let content = match layer.name.as_str() {
                "layer" => self.tile_layer(layer, sources)?,
                "objectgroup" => LayerContent::Objects {
                    objects: (layer.all("object").map(|object| self.object(object, sources)))
                        .collect::<Result<_>>()?,
                    sort_by_y: layer.get("draworder") != Some("index"),
                },
                "imagelayer" => LayerContent::Image {
                    image: tilesets::image(layer, sources)?,
                    repeat: layer.pair(["repeatx", "repeaty"], [false; 2])?,
                },
                "group" => LayerContent::Group,
                _ => continue,
            };
            // Before Tiled 0.15, image layers had a position instead of an offset.
            let is_image = layer.name == "imagelayer";
            let position = if is_image { layer.pair(["x", "y"], [0.0; 2])? } else { [0.0; 2] };
            if layer.get("mode").is_some_and(|mode| mode != "normal") {
                sources.unused("the blend modes of layers", [layer.string("name")]);
            }
            self.map.layers.push(Layer {
                name: layer.string("name"),
                class: layer.string("class"),
                parent,
                visible: layer.or("visible", true)?,
                opacity: layer.or("opacity", 1.0)?,
                tint: layer.or("tintcolor", [255; 4])?,
                offset: layer.pair(["offsetx", "offsety"], position)?,
                parallax: layer.pair(["parallaxx", "parallaxy"], [1.0; 2])?,
                content,
                properties: properties(layer, sources)?,
            });
            if layer.name == "group" {
                self.add_layers(layer, Some(self.map.layers.len() as u32 - 1), sources)?;
            }
        }
        Ok(())
    }

    fn tile_layer(&mut self, layer: &Element, sources: &mut Sources) -> Result<LayerContent> {
        let chunks = cells::read(layer, &self.map, &mut self.cells)?;
        let map = &self.map;
        let exists = |cell| {
            let tile = map.tile(cell);
            tile.and_then(|tile| map.tilesets[tile.tileset as usize].region(tile.id)).is_some()
        };
        let mut cells = chunks.iter().flat_map(|chunk| &chunk.cells);
        if let Some(cell) = cells.find(|&&cell| cell.id() != 0 && !exists(cell)) {
            sources
                .warn(layer.line, format!("tile {} is in no tileset, and is not drawn", cell.id()));
        }
        Ok(LayerContent::Tiles(chunks))
    }
}
