//! A model's tree as a scene, so that it can be opened, or placed as a prefab is.

use std::path::Path;

use filbert_assets::files::paths;
use filbert_assets::model::{Lens, Light, LightKind, Model, Node};
use filbert_assets::{
    AssetLink, Data, Error, Result, Scene, SceneComponent, SceneEntity, sidecar_settings,
};
use filbert_ecs::Reflect;
use filbert_scene::{
    AssetId, Camera, Color, DirectionalLight, Mesh, MeshRenderer, Name, PointLight, Projection,
    SpotLight, StableId, Transform,
};
use glam::Quat;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::entity::entity;
use crate::imported::{ImportSettings, Imported, import};

const ROOT: StableId = StableId(1);
/// A light with no range is cut off where its illuminance falls to this many lux, which is too
/// faint to see.
const CUTOFF_LUX: f32 = 0.001;

/// Reads a model for a project whose root is `root`.
pub(super) fn read(path: &Path, root: &Path) -> Result<Scene> {
    // The import's warnings and the sidecar's faults are logged later, when the meshes load.
    let settings =
        ImportSettings { model: sidecar_settings(path).unwrap_or_default(), ..Default::default() };
    let Imported::Model(model) = import(path, &settings)?.asset else {
        return Err(Error::about(path, "this is not a model"));
    };
    let link = AssetLink { path: paths::relative(root, &paths::in_real_folder(path)), id: None };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Scene::from_entities(entities(&model, &name, &link), Some(path)))
}

/// The entities for a model's nodes. Each id derives from the names on the path to its node, so
/// overrides survive a re-export that adds nodes.
fn entities(model: &Model, name: &str, link: &AssetLink) -> Vec<SceneEntity> {
    let components =
        vec![component(&Name(name.to_owned()), link), component(&Transform::IDENTITY, link)];
    let mut entities = vec![entity(ROOT, None, components)];
    let mut taken = FxHashSet::from_iter([ROOT]);
    for (place, node) in model.nodes.iter().enumerate() {
        let parent = node.parent.map_or(ROOT, |parent| entities[parent as usize + 1].id);
        let mut id = StableId(xxh3_64_with_seed(node.name.as_bytes(), parent.0));
        while !taken.insert(id) {
            id = StableId(xxh3_64_with_seed(&id.0.to_le_bytes(), place as u64));
        }
        let components = components_of(node, model, link);
        entities.push(entity(id, Some(parent), components));
    }
    entities
}

fn components_of(node: &Node, model: &Model, link: &AssetLink) -> Vec<SceneComponent> {
    let mesh_name = node.mesh.map_or("", |mesh| &model.meshes[mesh as usize].name);
    let name = [&node.name, mesh_name].into_iter().find(|name| !name.is_empty()).unwrap_or("Node");
    let transform = Transform {
        translation: node.translation.into(),
        rotation: Quat::from_array(node.rotation),
        scale: node.scale.into(),
    };
    let mut all = vec![component(&Name(name.to_owned()), link), component(&transform, link)];
    if let Some(index) = node.mesh {
        // Any id will do, as `component` puts the link in its place.
        let mesh = Mesh::Model { model: AssetId::from_u128(1).into(), index };
        all.push(component(
            &MeshRenderer { visible: node.visible, ..MeshRenderer::new(mesh) },
            link,
        ));
    }
    if let Some(lens) = node.camera {
        let projection = match lens {
            Lens::Perspective { fov_y, near, far } => {
                Projection::Perspective { fov_y, near, far: far.unwrap_or(near * 1e6) }
            }

            Lens::Orthographic { height, near, far } => {
                Projection::Orthographic { height, near, far }
            }
            _ => Projection::default(),
        };
        // Placing a model must not take over the screen.
        all.push(component(&Camera { projection, active: false, ..Camera::default() }, link));
    }
    all.extend(node.light.filter(|_| node.visible).map(|it| light(it, link)));
    all
}

fn light(
    Light { kind, color: [r, g, b], intensity, range }: Light,
    link: &AssetLink,
) -> SceneComponent {
    let color = Color::from_linear([r, g, b, 1.0]);
    let range = range.unwrap_or((intensity / CUTOFF_LUX).sqrt());
    match kind {
        LightKind::Directional => {
            component(&DirectionalLight { color, intensity, ..Default::default() }, link)
        }
        LightKind::Spot { inner_angle, outer_angle } => {
            let spot = SpotLight { inner_angle, outer_angle, ..Default::default() };
            component(&SpotLight { color, intensity, range, ..spot }, link)
        }
        _ => component(&PointLight { color, intensity, range, ..Default::default() }, link),
    }
}

fn component<T: Reflect>(value: &T, model: &AssetLink) -> SceneComponent {
    SceneComponent::new(T::name(), Data::detach(value.to_value(), &|_| None, &|_| model.clone()))
}
