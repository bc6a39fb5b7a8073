//! A map's objects, and the custom properties that authors attach to any part of a map.

use std::collections::BTreeMap;

use filbert_assets::FileRef;
use serde::{Deserialize, Serialize};

use super::Tile;

/// A freely placed shape, text or tile. Any values from its template have been filled in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// Its id within the map.
    pub id: u32,
    /// Its name.
    pub name: String,
    /// The class that the author gave it.
    pub class: String,
    /// The position of its top left corner. For a tile, it is the position of the tileset's
    /// [anchor](super::Tileset::object_anchor).
    pub position: [f32; 2],
    /// Its width and height.
    pub size: [f32; 2],
    /// Its rotation about its position, in degrees clockwise.
    pub rotation: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// Its shape or content.
    pub shape: ObjectShape,
    /// The object's custom properties.
    pub properties: Properties,
}

/// An object's shape or content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ObjectShape {
    /// A rectangle of the object's size.
    #[default]
    Rectangle,
    /// The ellipse that fits the object's rectangle.
    Ellipse,
    /// The object's rectangle, with its short sides rounded.
    Capsule,
    /// Only a position.
    Point,
    /// A closed outline. Its points are relative to the object's position.
    Polygon(Vec<[f32; 2]>),
    /// An open path. Its points are relative to the object's position.
    Polyline(Vec<[f32; 2]>),
    /// A tile, stretched to the object's size.
    Tile(Tile),
    /// Text within the object's rectangle.
    Text(ObjectText),
}

/// The text of an object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectText {
    /// The text to show.
    pub text: String,
    /// The font's family.
    pub family: String,
    /// The font's size.
    pub pixel_size: f32,
    /// Its colour.
    pub color: [u8; 4],
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is italic.
    pub italic: bool,
    /// Whether long lines break.
    pub wrap: bool,
    /// The horizontal and vertical alignment.
    pub align: [Align; 2],
}

/// Where text sits along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Align {
    /// At the left or top.
    Start,
    /// In the middle.
    Center,
    /// At the right or bottom.
    End,
    /// Spread from one side to the other.
    Justify,
}

/// Custom properties, by name.
pub type Properties = BTreeMap<String, Property>;

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Property {
    /// Text.
    String(String),
    /// A whole number.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// A flag.
    Bool(bool),
    /// A colour, unless it was left unset.
    Color(Option<[u8; 4]>),
    /// A file, unless it was left unset.
    File(Option<FileRef>),
    /// The id of an object in the map, or 0 for none.
    Object(u32),
    /// A value of a custom class: its members, by name.
    Class(Properties),
}
