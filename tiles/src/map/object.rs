//! What a map holds besides cells: objects, and the values that authors attach to things.

use std::collections::BTreeMap;

use filbert_assets::FileRef;
use serde::{Deserialize, Serialize};

use super::Tile;

/// A shape, text or tile placed freely, with what it takes from its template filled in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// Its id within the map.
    pub id: u32,
    /// Its name.
    pub name: String,
    /// The author's own type for it.
    pub class: String,
    /// Its top left, or a tile's [anchor](super::Tileset::object_anchor).
    pub position: [f32; 2],
    /// Its width and height.
    pub size: [f32; 2],
    /// Degrees clockwise about its position.
    pub rotation: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// What it is.
    pub shape: ObjectShape,
    /// The author's own values.
    pub properties: Properties,
}

/// What an object is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ObjectShape {
    /// A rectangle of its size.
    #[default]
    Rectangle,
    /// The ellipse within that.
    Ellipse,
    /// That rectangle with its short sides rounded.
    Capsule,
    /// Only a position.
    Point,
    /// A closed outline, relative to its position.
    Polygon(Vec<[f32; 2]>),
    /// An open one.
    Polyline(Vec<[f32; 2]>),
    /// A tile, stretched to its size.
    Tile(Tile),
    /// Text within its rectangle.
    Text(ObjectText),
}

/// The text of an object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectText {
    /// What it says.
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
    /// Across, and down.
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
    /// From side to side.
    Justify,
}

/// An author's own values, by name.
pub type Properties = BTreeMap<String, Property>;

/// A value that an author attached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Property {
    /// Text.
    String(String),
    /// A whole number.
    Int(i64),
    /// Any number.
    Float(f64),
    /// A flag.
    Bool(bool),
    /// A colour, unless it was left unset.
    Color(Option<[u8; 4]>),
    /// A file, unless it was left unset.
    File(Option<FileRef>),
    /// An object's id, or 0.
    Object(u32),
    /// Members, by name.
    Class(Properties),
}
