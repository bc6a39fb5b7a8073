//! A `.hazel` file as a Filbert scene.

use std::path::Path;

use filbert_assets::files::{self, paths};
use filbert_assets::{
    AssetLink, Data, Project, Result, Scene, SceneComponent, SceneEntity, limits,
};
use filbert_ecs::prelude::*;
use filbert_physics::components::CollisionLayers;
use filbert_scene::{Name, StableId};
use rustc_hash::FxHashMap;

use super::yaml::{self, Node};
use super::{components, root_key, scripts, truncation};

pub fn read_scene(path: &Path, project: &Project) -> Result<Scene> {
    files::parse(path, |text| {
        let document = yaml::parse(text)?;
        root_key(&document, "Scene", "scene")?;
        let items = document.get("Entities")?.map_or(Ok(&[][..]), Node::items)?;
        if let Some(extra) = items.get(limits::ENTITIES) {
            return Err(extra.error(format!("a scene holds at most {} entities", limits::ENTITIES)));
        }
        let mut importer = Importer { project, textures: FxHashMap::default(), has_camera: false };
        let entities = items.iter().map(|item| importer.entity(item)).collect::<Result<_>>()?;
        if let Some(warning) = truncation::warning(text, &document) {
            log::warn!("{}", warning.in_file(path));
        }
        Ok(Scene::from_entities(entities, Some(path)))
    })
}

struct Importer<'a> {
    project: &'a Project,
    textures: FxHashMap<String, AssetLink>,
    has_camera: bool,
}

impl Importer<'_> {
    fn entity(&mut self, item: &Node<'_>) -> Result<SceneEntity> {
        let id = StableId(item.require("Entity")?.integer()?);
        let mut entity = SceneEntity::new(id).at_line(item.line);

        // Every Hazel entity has a tag and a transform.
        let tag = item.get("TagComponent")?.map(|tag| tag.or("Tag", Node::text, String::new()));
        let tag = tag.transpose()?.filter(|tag| !tag.is_empty());
        let transform = item.get("TransformComponent")?.map(components::transform);
        let transform = transform.transpose()?.unwrap_or_default();
        entity.components.push(component(&Name(tag.unwrap_or_else(|| "Entity".to_owned()))));
        entity.components.push(component(&transform));

        for (key, node) in item.entries()? {
            let converted = match key.as_ref() {
                "Entity" | "TagComponent" | "TransformComponent" => continue,
                "CameraComponent" => self.camera(node)?,
                "SpriteRendererComponent" => self.sprite(node)?,
                "CircleRendererComponent" => component(&components::circle(node)?),
                "TextComponent" => component(&components::text(node)?),
                "Rigidbody2DComponent" => component(&components::rigid_body(node)?),
                "BoxCollider2DComponent" => {
                    component(&components::box_collider(node, transform.scale)?)
                }
                "CircleCollider2DComponent" => {
                    component(&components::circle_collider(node, transform.scale)?)
                }
                "ScriptComponent" => scripts::scripts(node)?,
                _ => SceneComponent::new(key.to_string(), node.to_data()),
            };
            if entity.component(&converted.name).is_some() {
                return Err(node.error(format!("the entity has `{}` twice", converted.name)));
            }
            entity.components.push(converted.at_line(node.line));
        }
        // Hazel ignores a collider that has no body, where Filbert would make it static. So it is
        // set to collide with nothing.
        let has = |name| entity.component(name).is_some();
        if (has("BoxCollider") || has("CircleCollider")) && !has("RigidBody") {
            entity.components.push(component(&CollisionLayers { layers: 0, mask: 0 }));
        }
        Ok(entity)
    }

    fn camera(&mut self, node: &Node<'_>) -> Result<SceneComponent> {
        let mut camera = components::camera(node)?;
        // Hazel uses only the first primary camera.
        camera.active &= !self.has_camera;
        self.has_camera |= camera.active;
        let mut converted = component(&camera);
        if node.or("FixedAspectRatio", Node::bool, false)? {
            keep_field(&mut converted, "FixedAspectRatio", Data::Bool(true));
        }
        Ok(converted)
    }

    fn sprite(&mut self, node: &Node<'_>) -> Result<SceneComponent> {
        let mut converted = component(&components::sprite(node)?);
        let written = node.or("TexturePath", Node::text, String::new())?;
        if !written.is_empty() {
            let link = self.textures.entry(written).or_insert_with_key(|written| AssetLink {
                path: find_texture(self.project, written),
                id: None,
            });
            converted.data.visit_mut(&mut |data| {
                if let Data::Asset(texture) = data {
                    texture.clone_from(link);
                }
            });
        }
        // One branch of Hazel names textures by ids from a registry that Filbert doesn't read.
        match node.or("TextureHandle", Node::integer, 0)? {
            0 => {}
            handle => keep_field(&mut converted, "TextureHandle", Data::UInt(handle)),
        }
        Ok(converted)
    }
}

pub(super) fn component<T: Reflect>(value: &T) -> SceneComponent {
    SceneComponent::new(T::name(), Data::of(value))
}

fn keep_field(component: &mut SceneComponent, name: &'static str, data: Data) {
    if let Data::Struct(fields) = &mut component.data {
        fields.push((name.into(), data));
    }
}

/// A texture's path from the project's root. Hazel has written paths from the asset folder,
/// from the folder above it, and from the root of its author's disk.
fn find_texture(project: &Project, written: &str) -> String {
    let (root, assets) = (project.root(), project.asset_folder());
    let written = written.replace('\\', "/");
    let is_absolute = written.starts_with('/') || written.get(1..3) == Some(":/");
    let tails =
        written.match_indices('/').filter(|_| is_absolute).map(|(at, _)| &written[at + 1..]);
    let found = std::iter::once(written.as_str())
        .chain(tails)
        .flat_map(|tail| [assets, root].map(|base| paths::resolve(base, tail)))
        .find(|path| path.is_file());
    match found {
        Some(path) => paths::relative(root, &path),
        None if is_absolute => written,
        None => {
            let base = if project.file().is_some() { assets } else { root };
            paths::relative(root, &paths::resolve(base, &written))
        }
    }
}
