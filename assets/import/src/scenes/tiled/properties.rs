//! Custom properties, and the few names that mean something to the engine.

use filbert_assets::Data;
use filbert_assets::files::paths;
use filbert_ecs::reflect::Value;
use filbert_tiles::map::{Properties, Property};
use filbert_tiles::{MapProperties, MapProperty, TileCollision};
use glam::Vec2;

use super::{Builder, color_of};

/// The collision settings that a map's author has given through names and properties.
#[derive(Clone, Copy, Default)]
pub struct CollisionFlags {
    pub solid: Option<bool>,
    pub one_way: bool,
    pub sensor: bool,
}

impl CollisionFlags {
    /// Adds the settings that any of `names`, or a boolean in `properties`, gives.
    pub fn with(mut self, names: &[&str], properties: &Properties) -> Self {
        let flags = properties.iter().filter_map(|(name, value)| match value {
            Property::Bool(flag) => Some((name.as_str(), *flag)),
            _ => None,
        });
        for (name, flag) in names.iter().map(|&name| (name, true)).chain(flags) {
            match name.to_ascii_lowercase().replace([' ', '_', '-'], "").as_str() {
                "solid" | "collision" | "collisions" | "collides" => self.solid = Some(flag),
                "oneway" => self.one_way = flag,
                "sensor" | "trigger" => self.sensor = flag,
                _ => {}
            }
        }
        self
    }

    /// Whether an object with these flags gets a collider.
    pub fn has_collider(self) -> bool {
        self.sensor || self.solid.unwrap_or(self.one_way)
    }

    /// The collision of a tile with these flags, if they specify one.
    pub fn collision(self) -> Option<TileCollision> {
        match self.solid {
            Some(false) => Some(TileCollision::None),
            _ if self.one_way => Some(TileCollision::OneWay),
            solid => solid.map(|_| TileCollision::Solid),
        }
    }
}

fn color_value(color: [u8; 4]) -> Value {
    Data::of(&color_of(color)).with_numbers_as_read().attach(&|_| None, &mut |_| None)
}

impl Builder<'_> {
    pub(super) fn attach_properties(
        &mut self,
        class: &str,
        points: Vec<Vec2>,
        properties: &Properties,
        background: Option<[u8; 4]>,
    ) {
        let mut all = MapProperties { class: class.to_owned(), points, values: Vec::new() };
        self.flatten("", properties, &mut all.values);
        if let Some(color) = background {
            let name = MapProperties::BACKGROUND.to_owned();
            all.values.push(MapProperty { name, value: color_value(color) });
        }
        if all != MapProperties::default() {
            self.attach(&all);
        }
    }

    fn flatten(&self, prefix: &str, properties: &Properties, values: &mut Vec<MapProperty>) {
        for (name, property) in properties {
            let name = format!("{prefix}{name}");
            let value = match property {
                Property::String(text) => Value::String(text.clone()),
                Property::Int(number) => Value::Int(*number),
                Property::Float(number) => Value::F64(*number),
                Property::Bool(flag) => Value::Bool(*flag),
                Property::Object(id) => Value::Int((*id).into()),
                Property::Color(Some(color)) => color_value(*color),
                Property::File(Some(file)) => {
                    Value::String(paths::relative(self.root, &file.path(self.file)))
                }
                Property::Class(members) => {
                    self.flatten(&format!("{name}."), members, values);
                    continue;
                }
                // A colour or a file that was left unset.
                _ => Value::Option(None),
            };
            values.push(MapProperty { name, value });
        }
    }
}
