//! What a map's author attached to it.

use filbert_ecs::Reflect;
use filbert_ecs::reflect::Value;
use glam::Vec2;

/// The class, shape and custom properties of a map, layer or object from Tiled, for a game to read.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct MapProperties {
    /// The author's own type for it.
    pub class: String,
    /// An object's outline or path, relative to the entity.
    pub points: Vec<Vec2>,
    /// A class's members are named `property.member`.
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
