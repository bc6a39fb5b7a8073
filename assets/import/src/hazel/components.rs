//! Converts Hazel's components to Filbert's. A key that a file lacks takes Hazel's default.

use filbert_assets::Result;
use filbert_physics::components::{BodyKind, BoxCollider, CircleCollider, RigidBody};
use filbert_scene::{Camera, Circle, Color, Projection, Sprite, Surface, Text, Transform};
use glam::{Quat, Vec2, Vec3};

use super::yaml::Node;

/// The clear colour of Hazel's editor.
const BACKGROUND: Color = Color { r: 0.1, g: 0.1, b: 0.1, a: 1.0 };

pub fn transform(node: &Node<'_>) -> Result<Transform> {
    let [x, y, z] = node.or("Rotation", Node::floats, [0.0; 3])?;
    Ok(Transform {
        translation: node.or("Translation", Node::floats, [0.0; 3])?.into(),
        // Hazel rotates about the fixed X axis, then Y, and then Z.
        rotation: Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x),
        scale: node.or("Scale", Node::floats, [1.0; 3])?.into(),
    })
}

pub fn camera(node: &Node<'_>) -> Result<Camera> {
    let lens = node.require("Camera")?;
    let number = |key, default| lens.or(key, Node::float, default);
    let is_perspective = |kind: &Node<'_>| match kind.text()?.as_str() {
        "0" => Ok(true),
        "1" => Ok(false),
        _ => Err(kind.expected("0 (perspective) or 1 (orthographic)")),
    };
    let projection = if lens.or("ProjectionType", is_perspective, false)? {
        Projection::Perspective {
            fov_y: number("PerspectiveFOV", std::f32::consts::FRAC_PI_4)?,
            near: number("PerspectiveNear", 0.01)?,
            far: number("PerspectiveFar", 1000.0)?,
        }
    } else {
        Projection::Orthographic {
            height: number("OrthographicSize", 10.0)?,
            near: number("OrthographicNear", -1.0)?,
            far: number("OrthographicFar", 1.0)?,
        }
    };
    Ok(Camera {
        projection,
        active: node.or("Primary", Node::bool, true)?,
        clear_color: BACKGROUND,
        ..Default::default()
    })
}

/// Converts a sprite, except for its texture, which the caller finds by its path.
pub fn sprite(node: &Node<'_>) -> Result<Sprite> {
    let tiling = Vec2::splat(node.or("TilingFactor", Node::float, 1.0)?);
    Ok(Sprite { color: color(node)?, tiling, ..Default::default() })
}

pub fn circle(node: &Node<'_>) -> Result<Circle> {
    Ok(Circle {
        color: color(node)?,
        thickness: node.or("Thickness", Node::float, 1.0)?,
        fade: node.or("Fade", Node::float, 0.005)?,
        ..Default::default()
    })
}

pub fn text(node: &Node<'_>) -> Result<Text> {
    /// The height of a line in ems, in both Hazel's font and the built-in one. Hazel makes a line
    /// one unit high.
    const LINE: f32 = 1.362;
    Ok(Text {
        text: node.or("TextString", Node::text, String::new())?,
        size: LINE.recip(),
        color: color(node)?,
        letter_spacing: node.or("Kerning", Node::float, 0.0)?,
        line_spacing: node.or("LineSpacing", Node::float, 0.0)?,
        ..Default::default()
    })
}

pub fn rigid_body(node: &Node<'_>) -> Result<RigidBody> {
    let kind = |kind: &Node<'_>| match kind.text()?.to_ascii_lowercase().as_str() {
        "static" => Ok(BodyKind::Static),
        "dynamic" => Ok(BodyKind::Dynamic),
        "kinematic" => Ok(BodyKind::Kinematic),
        _ => Err(kind.expected("Static, Dynamic or Kinematic")),
    };
    Ok(RigidBody {
        kind: node.or("BodyType", kind, BodyKind::Static)?,
        fixed_rotation: node.or("FixedRotation", Node::bool, false)?,
        ..Default::default()
    })
}

pub fn box_collider(node: &Node<'_>, scale: Vec3) -> Result<BoxCollider> {
    Ok(BoxCollider {
        offset: offset(node, scale)?,
        half_extents: node.or("Size", Node::floats, [0.5; 2])?.into(),
        material: surface(node)?,
    })
}

pub fn circle_collider(node: &Node<'_>, scale: Vec3) -> Result<CircleCollider> {
    Ok(CircleCollider {
        offset: offset(node, scale)?,
        radius: node.or("Radius", Node::float, 0.5)?,
        material: surface(node)?,
    })
}

/// A collider's offset. Filbert scales an offset with its entity and Hazel doesn't, so the scale is
/// divided out.
fn offset(node: &Node<'_>, scale: Vec3) -> Result<Vec2> {
    let [x, y] = node.or("Offset", Node::floats, [0.0; 2])?;
    let unscale = |length: f32, scale: f32| if scale.is_normal() { length / scale } else { length };
    Ok(Vec2::new(unscale(x, scale.x), unscale(y, scale.y)))
}

fn surface(node: &Node<'_>) -> Result<Surface> {
    Ok(Surface {
        density: node.or("Density", Node::float, 1.0)?,
        friction: node.or("Friction", Node::float, 0.5)?,
        restitution: node.or("Restitution", Node::float, 0.0)?,
        restitution_threshold: node.or("RestitutionThreshold", Node::float, 0.5)?,
    })
}

fn color(node: &Node<'_>) -> Result<Color> {
    let [r, g, b, a] = node.or("Color", Node::floats, [1.0; 4])?;
    Ok(Color { r, g, b, a })
}
