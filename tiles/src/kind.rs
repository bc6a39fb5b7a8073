//! The kinds of asset that this feature adds.

filbert_scene::asset_kinds! {
    /// A Tiled map.
    TileMap,
    /// A Tiled tileset.
    Tileset,
    /// Tile numbers in a text file.
    TileGrid,
}
