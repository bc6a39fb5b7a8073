//! Run-time descriptions of import settings.

use std::path::Path;

use filbert_ecs::Reflect;
use filbert_ecs::reflect::{Shape, Value};

use crate::data::Data;
use crate::error::Result;
use crate::ids::sidecar_settings;

/// Describes a kind's import settings to code that doesn't know their Rust type, such as an editor.
/// [`AssetType::settings`](crate::AssetType::settings) gives one.
#[derive(Clone, Copy, Debug)]
pub struct SettingsType {
    shape: fn() -> Shape,
    defaults: fn() -> Data,
    read: fn(&Path) -> Result<Value>,
    complete: fn(&Value) -> Option<Value>,
}

impl SettingsType {
    pub(super) const fn of<S: Reflect>() -> Self {
        Self {
            shape: S::shape,
            defaults: || Data::of(&S::default()),
            read: |asset| Ok(sidecar_settings::<S>(asset)?.to_value()),
            complete: |value| Some(S::from_value(value).ok()?.to_value()),
        }
    }

    /// The settings' fields.
    pub fn shape(self) -> Shape {
        (self.shape)()
    }

    /// Reads the settings in a file's sidecar, in the form that
    /// [`Assets::save_settings`](crate::Assets::save_settings) takes. A file with no sidecar has
    /// the defaults.
    pub fn read(self, asset: &Path) -> Result<Value> {
        (self.read)(asset)
    }

    /// Fills in a value's missing fields with their defaults. Returns `None` if it doesn't fit.
    pub fn complete(self, value: &Value) -> Option<Value> {
        (self.complete)(value)
    }

    pub(super) fn defaults(self) -> Data {
        (self.defaults)()
    }
}
