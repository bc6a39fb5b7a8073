//! The files that an imported asset still refers to. Those that were read into it, such as an
//! OBJ's MTL, are not among them.

use super::{
    FileRef, ImageSource, Imported, LayerContent, Object, Properties, Property, TileMap, Tileset,
};

/// Why an asset names a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It can't be shown without it.
    Part,
    /// A custom property holds it, for the game to make what it will of.
    Property,
}

impl Imported {
    /// Each mention of a file.
    pub(crate) fn references(&mut self) -> Vec<(&mut FileRef, Role)> {
        let mut found = Found(Vec::new());
        match self {
            Self::Model(model) => model.images.iter_mut().for_each(|image| found.image(image)),
            Self::Material(material) => {
                let images = material.textures.iter_mut().flat_map(|(_, image)| image);
                found.0.extend(images.chain(&mut material.shader_file).map(|it| (it, Role::Part)));
            }
            Self::TileMap(map) => found.map(map),
            Self::Tileset(tileset) => found.tileset(tileset),
            Self::SpriteSheet(sheet) => found.0.push((&mut sheet.image, Role::Part)),
            Self::TileGrid(_) | Self::Sound(_) | Self::Font(_) => {}
        }
        found.0
    }
}

struct Found<'a>(Vec<(&'a mut FileRef, Role)>);

impl<'a> Found<'a> {
    fn image(&mut self, image: &'a mut ImageSource) {
        if let ImageSource::File(file) = image {
            self.0.push((file, Role::Part));
        }
    }

    fn map(&mut self, map: &'a mut TileMap) {
        self.properties(&mut map.properties);
        map.tilesets.iter_mut().for_each(|tileset| self.tileset(tileset));
        for layer in &mut map.layers {
            self.properties(&mut layer.properties);
            match &mut layer.content {
                LayerContent::Objects { objects, .. } => self.objects(objects),
                LayerContent::Image { image: Some(image), .. } => self.image(&mut image.source),
                _ => {}
            }
        }
    }

    fn tileset(&mut self, tileset: &'a mut Tileset) {
        self.properties(&mut tileset.properties);
        tileset.image.iter_mut().for_each(|image| self.image(&mut image.source));
        for tile in tileset.tiles.values_mut() {
            self.properties(&mut tile.properties);
            self.objects(&mut tile.shapes);
            tile.image.iter_mut().for_each(|(image, _)| self.image(&mut image.source));
        }
    }

    fn objects(&mut self, objects: &'a mut [Object]) {
        objects.iter_mut().for_each(|object| self.properties(&mut object.properties));
    }

    fn properties(&mut self, properties: &'a mut Properties) {
        for property in properties.values_mut() {
            match property {
                Property::File(Some(file)) => self.0.push((file, Role::Property)),
                Property::Class(members) => self.properties(members),
                _ => {}
            }
        }
    }
}
