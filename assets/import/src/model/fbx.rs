//! FBX, text or binary, through ufbx, which converts its units and axes.
//!
//! A light's intensity of 100 becomes 1. Parsing may use 1,024 times the file's size, from 64 MiB
//! to 2 GiB, for scratch memory, and as much again for the result.

use std::collections::BTreeMap;

use filbert_assets::model::{
    Lens, Light, LightKind, Material, Mesh, Model, Node, PartBuilder, Shading, TextureSlot, Vertex,
};
use filbert_assets::{Error, ImageSource, Result, Wrap, excerpt};
use rustc_hash::FxHashMap;

use super::material::{linear, set_bottom_left_transform, set_opacity};
use crate::limits::{self, Budget};
use crate::sources::Sources;

pub fn read(sources: &mut Sources) -> Result<Model> {
    let mut bytes = sources.read()?;
    // A text FBX may have been through an editor, and gained a byte-order mark.
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        bytes = sources.read_text()?.into_string().into_bytes();
    }
    let scene = load(&bytes)?;
    if scene.metadata.ascii && has_open_braces(&bytes) {
        return Err(Error::new("the FBX is cut short"));
    }
    limits::check(scene.nodes.len() as u64, limits::NODES, "nodes")?;
    warn_of_unused(&scene, sources);
    let mut model = Model::default();
    for material in &scene.materials {
        let material = read_material(material, &mut model, sources)?;
        model.materials.push(material);
    }

    let mut triangles = Budget::new(limits::TRIANGLES, "triangles");
    // Instances of one mesh may differ in their materials.
    let mut meshes = FxHashMap::default();
    let mut waiting: Vec<(&ufbx::Node, _)> = children(&scene.root_node, None).collect();
    while let Some((from, parent)) = waiting.pop() {
        let ufbx::Transform { translation, rotation, scale } = from.local_transform;
        let mut node = Node {
            parent,
            translation: [translation.x, translation.y, translation.z].map(without_residue),
            rotation: [rotation.x, rotation.y, rotation.z, rotation.w].map(without_residue),
            scale: vector(scale),
            visible: from.visible,
            camera: from.camera.as_deref().map(lens),
            light: from.light.as_deref().map(light),
            ..Node::new(&*from.element.name)
        };
        if let Some(mesh) = &from.mesh {
            let materials =
                if from.materials.is_empty() { &mesh.materials } else { &from.materials };
            let materials: Vec<_> = materials.into_iter().map(|m| m.element.typed_id).collect();
            let key = (mesh.element.typed_id, materials);
            let next = model.meshes.len() as u32;
            let index = *meshes.entry(key.clone()).or_insert(next);
            if index == next {
                triangles.spend(mesh.num_triangles as u64)?;
                model.meshes.push(read_mesh(mesh, &key.1)?);
            }
            node.mesh = Some(index);
        }
        waiting.extend(children(from, Some(model.nodes.len() as u32)));
        model.nodes.push(node);
    }
    Ok(model)
}

/// A node's children in reverse, so that a stack gives them in order.
fn children(
    node: &ufbx::Node,
    index: Option<u32>,
) -> impl Iterator<Item = (&ufbx::Node, Option<u32>)> {
    node.children.as_ref().iter().rev().map(move |child| (&**child, index))
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    // Deflate expands about a thousandfold at most, so a small file can't need much.
    let memory_limit = bytes.len().saturating_mul(1024).clamp(1 << 26, 1 << 31);
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let axes = ufbx::CoordinateAxes::right_handed_y_up;
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: axes(),
        target_camera_axes: axes(),
        target_light_axes: axes(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        skip_skin_vertices: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| {
        let cause = format!("{} {}", error.description, error.info());
        Error::new(format!("the FBX cannot be read: {}", cause.trim().to_lowercase()))
    })?;
    // ufbx reads any text without an error, even text that isn't FBX at all.
    if scene.nodes.len() <= 1 && scene.materials.is_empty() && scene.anim_stacks.is_empty() {
        return Err(Error::new("the FBX holds no objects"));
    }
    Ok(scene)
}

/// Whether a text FBX ends inside a block. ufbx doesn't report that, since it closes every open
/// block at the end of the file.
fn has_open_braces(text: &[u8]) -> bool {
    let (mut depth, mut skip_to) = (0_i64, None);
    for &byte in text {
        match (skip_to, byte) {
            (Some(end), _) => skip_to = skip_to.filter(|_| byte != end),
            (None, b'"') => skip_to = Some(b'"'),
            (None, b';') => skip_to = Some(b'\n'),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

fn warn_of_unused(scene: &ufbx::Scene, sources: &mut Sources) {
    let name = |element: &ufbx::Element| element.name.to_string();
    let skinned = scene
        .nodes
        .into_iter()
        .filter(|node| node.mesh.as_ref().is_some_and(|mesh| !mesh.skin_deformers.is_empty()));
    sources.unused("skins", skinned.map(|node| name(&node.element)));
    sources.unused("morph targets", scene.blend_channels.into_iter().map(|c| name(&c.element)));
    // Exporters write an empty animation stack into every file, so only real curves count.
    if !scene.anim_curves.is_empty() {
        sources.unused("animations", scene.anim_stacks.into_iter().map(|s| name(&s.element)));
    }
    let curves = scene.nurbs_curves.into_iter().map(|curve| name(&curve.element));
    let surfaces = scene.nurbs_surfaces.into_iter().map(|surface| name(&surface.element));
    sources.unused("NURBS", curves.chain(surfaces));
    for warning in &scene.metadata.warnings {
        use ufbx::WarningType::{IndexClamped, TruncatedArray, UnsupportedVersion};
        if matches!(warning.type_, IndexClamped | TruncatedArray | UnsupportedVersion) {
            sources.warn(0, format!("the FBX is doubtful: {}", excerpt(&warning.description)));
        }
    }
}

fn read_mesh(mesh: &ufbx::Mesh, materials: &[u32]) -> Result<Mesh> {
    limits::check(mesh.max_face_triangles as u64, limits::CORNERS, "corners of a face")?;
    let mut parts = BTreeMap::new();
    let mut corners = vec![0; mesh.max_face_triangles * 3];
    let second_uvs = mesh.uv_sets.get(1).map(|set| &set.vertex_uv);
    for (index, &face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
        let material = materials.get(slot).copied();
        let part = parts.entry(material).or_insert_with(|| PartBuilder::new(material));
        let count = mesh.triangulate_face(&mut corners, face) as usize * 3;
        for corner in corners[..count].iter().map(|&corner| corner as usize) {
            let uv = |set: &ufbx::VertexVec2| {
                let uv = attribute(&set.values, &set.indices, corner)?;
                Some([uv.x as f32, 1.0 - uv.y as f32])
            };
            let vec3 = |set: &ufbx::VertexVec3| attribute(&set.values, &set.indices, corner);
            let color = attribute(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner);
            part.push(Vertex {
                position: vec3(&mesh.vertex_position).map_or([0.0; 3], vector),
                normal: vec3(&mesh.vertex_normal).map(vector),
                tangent: None,
                uv: uv(&mesh.vertex_uv),
                second_uv: second_uvs.and_then(uv),
                color: color.map(|c| linear([c.x, c.y, c.z, c.w].map(|channel| channel as f32))),
            });
        }
    }
    let parts = parts.into_values().map(PartBuilder::finish).collect();
    Ok(Mesh::new(mesh.element.name.to_string(), parts))
}

fn attribute<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn read_material(
    from: &ufbx::Material,
    model: &mut Model,
    sources: &mut Sources,
) -> Result<Material> {
    let pbr = &from.pbr;
    let scalar = |map: &ufbx::MaterialMap, default| match map.has_value {
        true => map.value_vec4.x as f32,
        false => default,
    };
    // A texture takes the place of the colour that it is connected to.
    let color = |map: &ufbx::MaterialMap, factor, default| {
        let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
        let color = if map.has_value { [x, y, z].map(|part| part as f32) } else { [default; 3] };
        let color = if map.texture.is_some() { [1.0; 3] } else { color };
        color.map(|channel| channel * scalar(factor, 1.0))
    };
    let mut material = Material::plain(&*from.element.name);
    material.base_color[..3].copy_from_slice(&color(&pbr.base_color, &pbr.base_factor, 1.0));
    material.emissive = color(&pbr.emission_color, &pbr.emission_factor, 0.0);
    material.base_color_map = slot(&pbr.base_color, model, sources)?;
    material.emissive_map = slot(&pbr.emission_color, model, sources)?;
    material.normal_map = slot(&pbr.normal_map, model, sources)?;
    material.occlusion_map = slot(&pbr.ambient_occlusion, model, sources)?;
    material.shading = if from.features.pbr.enabled {
        let (metallic, roughness) = (scalar(&pbr.metalness, 0.0), scalar(&pbr.roughness, 0.5));
        Shading::MetallicRoughness { metallic, roughness, map: None }
    } else {
        Shading::BlinnPhong {
            specular: color(&from.fbx.specular_color, &from.fbx.specular_factor, 0.0),
            shininess: scalar(&from.fbx.specular_exponent, 1.0).max(1.0),
        }
    };
    // Exporters disagree on the transparency properties, but agree on `Opacity`.
    let opacity = from.element.props.find_prop("Opacity").map(|prop| prop.value_vec4.x as f32);
    set_opacity(&mut material, scalar(&pbr.opacity, opacity.unwrap_or(1.0)));
    let separate =
        [("metalness", &pbr.metalness), ("roughness", &pbr.roughness), ("opacity", &pbr.opacity)];
    for (kind, _) in separate.iter().filter(|(_, map)| map.texture.is_some()) {
        sources.unused(&format!("FBX {kind} maps"), [material.name.clone()]);
    }
    Ok(material)
}

fn slot(
    map: &ufbx::MaterialMap,
    model: &mut Model,
    sources: &mut Sources,
) -> Result<Option<TextureSlot>> {
    // For a layered or procedural texture, the first file within it is used.
    let Some(texture) = map.texture.as_ref().and_then(|t| t.file_textures.as_ref().first()) else {
        return Ok(None);
    };
    let image = if texture.content.is_empty() {
        let names = [&texture.relative_filename, &texture.absolute_filename, &texture.filename];
        let mut names = names.into_iter().filter(|name| !name.is_empty());
        let Some(name) = names.clone().find(|name| sources.exists(name)).or(names.next()) else {
            return Ok(None);
        };
        ImageSource::File(sources.image(name, 0)?)
    } else {
        sources.bytes.spend(texture.content.len() as u64)?;
        ImageSource::Embedded(texture.content.to_vec())
    };
    let mut slot = TextureSlot::new(model.add_image(image));
    slot.wrap = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Repeat => Wrap::Repeat,
        ufbx::WrapMode::Clamp => Wrap::Clamp,
    });
    if texture.has_uv_transform {
        let m = &texture.texture_to_uv;
        let columns = [[m.m00, m.m10], [m.m01, m.m11], [m.m03, m.m13]];
        set_bottom_left_transform(
            &mut slot,
            columns.map(|column| column.map(|number| number as f32)),
        );
    }
    Ok(Some(slot))
}

fn lens(camera: &ufbx::Camera) -> Lens {
    let (near, far) = (camera.near_plane as f32, camera.far_plane as f32);
    match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => {
            let fov_y = camera.field_of_view_deg.y.to_radians() as f32;
            Lens::Perspective { fov_y, near, far: Some(far) }
        }
        ufbx::ProjectionMode::Orthographic => {
            Lens::Orthographic { height: camera.orthographic_size.y as f32, near, far }
        }
    }
}

fn light(light: &ufbx::Light) -> Light {
    let half = |degrees: f64| (degrees / 2.0).to_radians() as f32;
    let kind = match light.type_ {
        ufbx::LightType::Directional => LightKind::Directional,
        ufbx::LightType::Spot => LightKind::Spot {
            inner_angle: half(light.inner_angle),
            outer_angle: half(light.outer_angle),
        },
        _ => LightKind::Point,
    };
    Light { kind, color: vector(light.color), intensity: light.intensity as f32, range: None }
}

/// A part of a node's placement. ufbx computes it with the system's sines, so where it should be
/// zero it holds a rounding error that differs between platforms.
fn without_residue(number: f64) -> f32 {
    if number.abs() < 1e-12 { 0.0 } else { number as f32 }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> [f32; 3] {
    [x as f32, y as f32, z as f32]
}
