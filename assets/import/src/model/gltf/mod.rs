//! glTF 2.0 and GLB. `gltf-json` parses the document; every index and range is checked here.

mod accessor;
mod document;
mod materials;
mod meshes;

use document::{Document, known, lookup};
use filbert_assets::model::{Lens, Light, LightKind, Model, Node};
use filbert_assets::{Error, Result, excerpt};
use glam::{Mat3, Mat4, Quat, Vec3};
use gltf_json::camera::Type as CameraType;
use gltf_json::extensions::scene::khr_lights_punctual::Type as LightType;
use rustc_hash::FxHashMap;

use crate::limits;
use crate::sources::Sources;
use crate::text::{Json, Lines};

const SUPPORTED: [&str; 6] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub fn read(sources: &mut Sources) -> Result<Model> {
    let (text, binary) = document::unpack(sources)?;
    let lines = Lines::new(&text);
    let document = Document::new(Json::root(&lines)?, binary, sources)?;
    check_extensions(&document, sources)?;
    warn_of_unused(&document, sources);

    let root = &document.root;
    let images =
        document.each("images", &root.images, |i| materials::image(&document, i, sources))?;
    let materials =
        document.each("materials", &root.materials, |m| materials::read(&document, m, sources))?;
    let mut model = Model { images, materials, ..Model::default() };

    let mut reader = meshes::Meshes::new();
    let mut meshes = FxHashMap::default();
    for (index, parent) in placed_nodes(&document)? {
        let from = &root.nodes[index];
        let mut node = document.in_item("nodes", index, read_node(&document, from, sources))?;
        node.parent = parent;
        if let Some(index) = from.mesh.map(|mesh| mesh.value()) {
            let next = model.meshes.len() as u32;
            node.mesh = Some(*meshes.entry(index).or_insert(next));
            if node.mesh == Some(next) {
                let mesh = reader.read(&document, &root.meshes[index], sources);
                model.meshes.push(document.in_item("meshes", index, mesh)?);
            }
        }
        model.nodes.push(node);
    }
    model.pools = reader.pools;
    Ok(model)
}

fn check_extensions(document: &Document<'_>, sources: &mut Sources) -> Result<()> {
    let unsupported = |name: &&String| !SUPPORTED.contains(&name.as_str());
    // An unsupported extension for materials or textures is not fatal, since the model still has
    // its shape.
    let cosmetic = |name: &&String| name.contains("_materials_") || name.contains("_texture_");
    let root = &document.root;
    if let Some(name) = root.extensions_required.iter().filter(unsupported).find(|n| !cosmetic(n)) {
        let name = excerpt(name);
        return Err(Error::new(format!("it needs the extension {name}; export it without that")));
    }
    sources.unused("these extensions", root.extensions_used.iter().filter(unsupported).cloned());
    Ok(())
}

fn warn_of_unused(document: &Document<'_>, sources: &mut Sources) {
    let name =
        |(index, name): (usize, &Option<String>)| name.clone().unwrap_or(format!("#{index}"));
    let root = &document.root;
    sources.unused("skins", root.skins.iter().map(|skin| &skin.name).enumerate().map(name));
    sources.unused("animations", root.animations.iter().map(|a| &a.name).enumerate().map(name));
    let morphs = |mesh: &gltf_json::Mesh| mesh.primitives.iter().any(|p| p.targets.is_some());
    let morphing = root.meshes.iter().enumerate().filter(|(_, mesh)| morphs(mesh));
    sources.unused("morph targets", morphing.map(|(index, mesh)| name((index, &mesh.name))));
    let others = root.scenes.iter().map(|scene| &scene.name).enumerate();
    let others = others.filter(|&(index, _)| index != root.scene.unwrap_or(0));
    sources.unused("scenes other than the default", others.map(name));
}

/// The indices of the default scene's nodes, depth first. Each comes with its parent's position in
/// this list.
fn placed_nodes(document: &Document<'_>) -> Result<Vec<(usize, Option<u32>)>> {
    let nodes = &document.root.nodes;
    limits::check(nodes.len() as u64, limits::NODES, "nodes")?;
    let fault = |index, cause: &str| document.in_item("nodes", index, Err(Error::new(cause)));
    let children = |index: usize| nodes[index].children.iter().flatten();
    let mut has_parent = vec![false; nodes.len()];
    for index in 0..nodes.len() {
        for &child in children(index) {
            document.in_item("nodes", index, lookup(nodes, child, "node"))?;
            if std::mem::replace(&mut has_parent[child.value()], true) {
                return fault(child.value(), "the node has two parents, or is its own ancestor");
            }
        }
    }
    let walk = |roots: &[usize]| {
        let (mut order, mut seen) = (Vec::new(), vec![false; nodes.len()]);
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
        while let Some((index, parent)) = waiting.pop() {
            if !std::mem::replace(&mut seen[index], true) {
                let place = Some(order.len() as u32);
                waiting.extend(children(index).rev().map(|child| (child.value(), place)));
                order.push((index, parent));
            }
        }
        (order, seen)
    };
    let roots: Vec<_> = (0..nodes.len()).filter(|&index| !has_parent[index]).collect();
    let (everything, seen) = walk(&roots);
    if let Some(index) = seen.iter().position(|seen| !seen) {
        return fault(index, "the node is in a cycle: a node is its own ancestor");
    }
    let index = document.root.scene.unwrap_or(0);
    match document.root.scenes.get(index) {
        Some(scene) => {
            let check = |&root| lookup(nodes, root, "node").map(|_| root.value());
            let roots: Result<Vec<_>> = scene.nodes.iter().map(check).collect();
            Ok(walk(&document.in_item("scenes", index, roots)?).0)
        }
        None if index == 0 => Ok(everything),
        None => Err(Error::new(format!("the default scene, {index}, does not exist"))),
    }
}

fn read_node(
    document: &Document<'_>,
    from: &gltf_json::Node,
    sources: &mut Sources,
) -> Result<Node> {
    let root = &document.root;
    let mut node = Node::new(from.name.clone().unwrap_or_default());
    if let Some(matrix) = from.matrix.as_ref().map(Mat4::from_cols_array) {
        set_matrix(&mut node, matrix);
        let size = (0..3).map(|axis| matrix.col(axis).abs().max_element()).fold(0.0, f32::max);
        if !node.matrix().abs_diff_eq(matrix, size * 1e-3) {
            sources.warn(0, format!("the shear of the node {} is dropped", excerpt(&node.name)));
        }
    } else {
        node.translation = from.translation.unwrap_or(node.translation);
        node.rotation = from.rotation.map_or(node.rotation, |rotation| rotation.0);
        node.scale = from.scale.unwrap_or(node.scale);
    }
    from.mesh.map(|mesh| lookup(&root.meshes, mesh, "mesh")).transpose()?;
    if let Some(camera) = from.camera {
        node.camera = Some(lens(lookup(&root.cameras, camera, "camera")?)?);
    }
    if let Some(light) = from.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref()) {
        let lights = root.extensions.khr_lights_punctual.as_ref().map_or(&[][..], |l| &l.lights);
        let light = lookup(lights, light.light, "light")?;
        let kind = match known(&light.type_, "light's type")? {
            LightType::Directional => LightKind::Directional,
            LightType::Point => LightKind::Point,
            LightType::Spot => {
                let (inner_angle, outer_angle) = (light.spot.as_ref())
                    .map_or((0.0, std::f32::consts::FRAC_PI_4), |spot| {
                        (spot.inner_cone_angle, spot.outer_cone_angle)
                    });
                LightKind::Spot { inner_angle, outer_angle }
            }
        };
        let (color, intensity, range) = (light.color, light.intensity, light.range);
        node.light = Some(Light { kind, color, intensity, range });
    }
    Ok(node)
}

/// Decomposes a matrix into a node's translation, rotation and scale. Unlike glam's decomposition,
/// this copes with an axis whose scale is zero.
fn set_matrix(node: &mut Node, matrix: Mat4) {
    let columns = [0, 1, 2].map(|axis| matrix.col(axis).truncate());
    node.translation = matrix.w_axis.truncate().into();
    node.scale = columns.map(Vec3::length);
    let mut axes = columns.map(Vec3::normalize_or_zero);
    for axis in 0..3 {
        if axes[axis] == Vec3::ZERO {
            let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
            let other = (next + last).normalize_or(Vec3::Y);
            axes[axis] = next.cross(last).normalize_or(other.any_orthonormal_vector());
        }
    }
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        (axes[0], node.scale[0]) = (-axes[0], -node.scale[0]);
    }
    node.rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).to_array();
}

fn lens(camera: &gltf_json::Camera) -> Result<Lens> {
    match (known(&camera.type_, "camera's type")?, &camera.perspective, &camera.orthographic) {
        (CameraType::Perspective, Some(lens), _) => {
            Ok(Lens::Perspective { fov_y: lens.yfov, near: lens.znear, far: lens.zfar })
        }
        (CameraType::Orthographic, _, Some(lens)) => {
            Ok(Lens::Orthographic { height: lens.ymag * 2.0, near: lens.znear, far: lens.zfar })
        }
        _ => Err(Error::new("the camera lacks the projection that its type names")),
    }
}
