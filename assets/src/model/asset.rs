//! Models as assets.

use filbert_scene::{Mesh, kind};
use glam::Vec3;

use super::{Model, ModelSettings};
use crate::database::{Asset, AssetType, Assets, Source};
use crate::error::Result;
use crate::pack::{Packable, PackedAsset};
use crate::references::{FileRef, FileRole, ImageSource};

inventory::submit!(
    AssetType::of::<kind::Model>().with_settings::<ModelSettings>().with_folder("models")
);

impl Asset for kind::Model {
    type Data = Model;

    fn import(source: &mut Source<'_>) -> Result<Model> {
        source.import::<Self>()
    }

    fn placeholder() -> Model {
        Model::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Model>> {
        packed.imported::<Self, _>()
    }
}

impl Packable for Model {
    const TAG: u32 = 0;

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        let files = self.images.iter_mut().filter_map(ImageSource::file_mut);
        files.map(|file| (file, FileRole::Required)).collect()
    }
}

impl Assets {
    /// The minimum and maximum corners of a mesh's bounding box, or `None` if the mesh is empty or
    /// missing.
    pub fn mesh_bounds(&self, mesh: Mesh) -> Option<[Vec3; 2]> {
        let half = match mesh {
            Mesh::Model { model, index } => {
                return self.get(model).meshes.get(index as usize)?.bounds();
            }
            Mesh::Plane => Vec3::new(0.5, 0.0, 0.5),
            _ => Vec3::splat(0.5),
        };
        Some([-half, half])
    }
}
