//! The files that an imported asset still refers to. Those that were read into it, such as an
//! OBJ's MTL, are not among them.

use super::{
    FileRef, ImageSource, Imported, LayerContent, Object, Properties, Property, TileMap, Tileset,
};

impl Imported {
    /// Each file once, in order of name.
    pub(crate) fn references(&self) -> Vec<&FileRef> {
        let mut found = Found(Vec::new());
        match self {
            Self::Model(model) => model.images.iter().for_each(|image| found.image(image)),
            Self::Material(material) => {
                found.0.extend(&material.shader_file);
                found.0.extend(material.textures.iter().flat_map(|(_, image)| image));
            }
            Self::TileMap(map) => found.map(map),
            Self::Tileset(tileset) => found.tileset(tileset),
            Self::SpriteSheet(sheet) => found.0.push(&sheet.image),
            Self::TileGrid(_) | Self::Sound(_) | Self::Font(_) => {}
        }
        found.0.sort_by(|a, b| a.0.cmp(&b.0));
        found.0.dedup();
        found.0
    }
}

struct Found<'a>(Vec<&'a FileRef>);

impl<'a> Found<'a> {
    fn image(&mut self, image: &'a ImageSource) {
        if let ImageSource::File(file) = image {
            self.0.push(file);
        }
    }

    fn map(&mut self, map: &'a TileMap) {
        self.properties(&map.properties);
        map.tilesets.iter().for_each(|tileset| self.tileset(tileset));
        for layer in &map.layers {
            self.properties(&layer.properties);
            self.objects(layer.content.objects());
            if let LayerContent::Image { image: Some(image), .. } = &layer.content {
                self.image(&image.source);
            }
        }
    }

    fn tileset(&mut self, tileset: &'a Tileset) {
        self.properties(&tileset.properties);
        tileset.image.iter().for_each(|image| self.image(&image.source));
        for tile in tileset.tiles.values() {
            self.properties(&tile.properties);
            self.objects(&tile.shapes);
            tile.image.iter().for_each(|(image, _)| self.image(&image.source));
        }
    }

    fn objects(&mut self, objects: &'a [Object]) {
        objects.iter().for_each(|object| self.properties(&object.properties));
    }

    fn properties(&mut self, properties: &'a Properties) {
        for property in properties.values() {
            match property {
                Property::File(file) => self.0.extend(file),
                Property::Class(members) => self.properties(members),
                _ => {}
            }
        }
    }
}
