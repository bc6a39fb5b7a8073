//! The kinds of asset that this feature adds.

filbert_scene::asset_kinds! {
    /// A WAV or Ogg file.
    Sound,
}
