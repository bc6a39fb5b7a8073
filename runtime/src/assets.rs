//! Projects, scene files, the asset database and packs. [`import`] reads other programs' files.

pub use filbert_animation::PlayAnimations;
pub use filbert_assets::*;
pub use filbert_import as import;
