//! Loads and packs maps, tilesets and grids.

use filbert_assets::{
    Asset, AssetType, FileRef, FileRole, ImageSource, Packable, PackedAsset, Result, Source,
};

use super::{LayerContent, Object, Properties, Property, TileGrid, TileMap, Tileset};
use crate::kind;

filbert_assets::register!(AssetType::of::<kind::TileMap>().with_folder("maps"));

impl Asset for kind::TileMap {
    type Data = TileMap;

    fn import(source: &mut Source<'_>) -> Result<TileMap> {
        source.import::<Self>()
    }

    fn placeholder() -> TileMap {
        TileMap::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<TileMap>> {
        packed.imported::<Self, _>()
    }
}

filbert_assets::register!(AssetType::of::<kind::Tileset>().with_folder("maps"));

impl Asset for kind::Tileset {
    type Data = Tileset;

    fn import(source: &mut Source<'_>) -> Result<Tileset> {
        source.import::<Self>()
    }

    fn placeholder() -> Tileset {
        Tileset::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Tileset>> {
        packed.imported::<Self, _>()
    }
}

filbert_assets::register!(AssetType::of::<kind::TileGrid>().with_folder("maps"));

impl Asset for kind::TileGrid {
    type Data = TileGrid;

    fn import(source: &mut Source<'_>) -> Result<TileGrid> {
        source.import::<Self>()
    }

    fn placeholder() -> TileGrid {
        TileGrid::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<TileGrid>> {
        packed.imported::<Self, _>()
    }
}

impl Packable for TileMap {
    const TAG: u32 = 2;
    const PACKS_OUTSIDE_FILES_WHEN_UNUSED: bool = false;

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        let mut found = References(Vec::new());
        found.map(self);
        found.0
    }
}

impl Packable for Tileset {
    const TAG: u32 = 3;
    const PACKS_OUTSIDE_FILES_WHEN_UNUSED: bool = false;

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        let mut found = References(Vec::new());
        found.tileset(self);
        found.0
    }
}

impl Packable for TileGrid {
    const TAG: u32 = 4;
}

/// Collects each mention of a file in a map or a tileset.
struct References<'a>(Vec<(&'a mut FileRef, FileRole)>);

impl<'a> References<'a> {
    fn image(&mut self, image: &'a mut ImageSource) {
        self.0.extend(image.file_mut().map(|file| (file, FileRole::Required)));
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
                Property::File(Some(file)) => self.0.push((file, FileRole::Property)),
                Property::Class(members) => self.properties(members),
                _ => {}
            }
        }
    }
}
