//! The kinds of asset that this feature adds.

filbert_scene::asset_kinds! {
    /// Frames within an image.
    SpriteSheet,
}
