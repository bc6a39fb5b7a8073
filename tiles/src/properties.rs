//! The custom properties that a map's author set in Tiled.

use filbert_ecs::Reflect;
use filbert_ecs::reflect::Value;
use glam::Vec2;

/// The class, shape and custom properties of a map, layer or object from Tiled, for a game to read.
///
/// # How a map becomes entities
///
/// - Layers lie just behind the root's Z, 0.001 apart. A group's opacity, tint, visibility and
///   parallax are folded into its layers.
/// - A tile object becomes a `TileLayer` of one cell, and not a `Sprite`, if it has parallax, an
///   animation or several collision shapes.
/// - Words such as `solid` count as the class of a layer, an object or a tile.
/// - An image that is embedded in the map is a texture with a path such as `level.tmx#0`.
/// - Where isometric tiles are wider than their cells, the left one covers the right, unlike in
///   Tiled.
/// - In a collection of images whose tiles are drawn at the grid's size, only the largest fills
///   its cell.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct MapProperties {
    /// The class that the author gave it.
    pub class: String,
    /// An object's outline or path, relative to the entity.
    pub points: Vec<Vec2>,
    /// The custom properties. A class's members are named `property.member`.
    pub values: Vec<MapProperty>,
}

/// One custom property.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct MapProperty {
    /// Its name.
    pub name: String,
    /// A flag, a number, text, a colour as four numbers, a file's path or an object's id.
    pub value: Value,
}

impl MapProperties {
    /// The name under which a map's root has its background colour, if it has one.
    pub const BACKGROUND: &str = "background color";

    /// The value of the property with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|property| property.name == name).map(|property| &property.value)
    }
}
