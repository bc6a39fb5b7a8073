//! Data assets: files that hold values for the fields of a C# class.
//!
//! The asset database reads the files and knows no classes. The scripting host knows the classes
//! and reads no files. These types are what the two share.

use std::path::PathBuf;
use std::sync::Arc;

use filbert_ecs::World;
use filbert_ecs::reflect::{Name, Value};

use crate::{AssetRef, kind};

/// The contents of a `.dataasset` file. It is plain data, so it outlives a class or field that goes
/// missing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DataAsset {
    /// The class's name, with its namespace. It is empty in the placeholder for a broken file.
    pub class: String,
    /// A struct of the fields that the file gives a value; the rest keep the class's defaults.
    pub fields: Value,
    /// The file that it was read from, for messages.
    pub file: PathBuf,
    /// The line of that file on which each field, and `class`, begins.
    pub lines: Vec<(Name, u32)>,
}

impl DataAsset {
    /// An asset of a class, with a [`Value::Struct`] of values for its fields.
    pub fn new(class: impl Into<String>, fields: Value) -> Self {
        Self { class: class.into(), fields, ..Self::default() }
    }

    /// Where a field is written, as `file:line`.
    pub fn place_of(&self, field: &str) -> String {
        match self.lines.iter().find(|(name, _)| name == field) {
            Some((_, line)) => format!("{}:{line}", self.file.display()),
            None => self.file.display().to_string(),
        }
    }

    /// The class that a script's field accepts, given the kind of asset in the field's shape. That
    /// kind is written `DataAsset<Weapon>`. Returns `None` for any other kind.
    pub fn class_in_kind(kind: &str) -> Option<&str> {
        kind.strip_prefix("DataAsset<")?.strip_suffix('>')
    }
}

/// A transient resource through which scripts get data assets. The asset database inserts it.
#[derive(Clone, Copy, Debug)]
pub struct DataAssetReader {
    /// Loads an asset, and keeps it loaded so that a change to its file is noticed. The error says
    /// why it can't be read.
    pub read: ReadDataAsset,
    /// A number that changes whenever `read` may give other values than before.
    pub revision: fn(&World) -> u64,
}

type ReadDataAsset = fn(&mut World, AssetRef<kind::DataAsset>) -> Result<Arc<DataAsset>, String>;
