//! Why a value did not fit its target.

use std::fmt;

use super::{Name, Step, Value};

/// A value that does not fit, with the path to it: `color[2]: expected a number, found text "a"`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReflectError {
    path: Vec<Step>,
    cause: String,
}

impl ReflectError {
    /// An error with this cause.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { path: Vec::new(), cause: cause.into() }
    }

    /// A value of the wrong kind.
    pub fn expected(wanted: impl fmt::Display, found: &Value) -> Self {
        let found = match found {
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::UInt(value) => value.to_string(),
            Value::F32(value) => format!("{value:?}"),
            Value::F64(value) => format!("{value:?}"),
            Value::String(text) => format!("text \"{:.40}\"", text.escape_debug().to_string()),
            Value::Entity(_) => "an entity".into(),
            Value::Asset(_) => "an asset".into(),
            Value::Option(None) => "none".into(),
            Value::Option(Some(_)) => "an optional value".into(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Struct(_) => "named fields".into(),
            Value::Variant(name, _) => format!("`{name}`"),
        };
        Self::new(format!("expected {wanted}, found {found}"))
    }

    /// The error for a `name` that is not one of an enum's `variants`. It lists the valid names.
    pub fn unknown_variant(name: &str, variants: &[&str]) -> Self {
        Self::new(format!("expected one of {}, found `{name}`", variants.join(", ")))
    }

    /// Adds a field to the start of the error's path.
    pub fn in_field(mut self, name: impl Into<Name>) -> Self {
        self.path.insert(0, Step::Field(name.into()));
        self
    }

    /// Adds an item of a list to the start of the error's path.
    pub fn in_item(mut self, index: usize) -> Self {
        self.path.insert(0, Step::Index(index));
        self
    }

    /// The path to the value that did not fit, from the outermost value inwards.
    pub fn path(&self) -> &[Step] {
        &self.path
    }
}

impl fmt::Display for ReflectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.path.iter().enumerate() {
            match step {
                Step::Field(name) if position == 0 => write!(f, "{name}")?,
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        let separator = if self.path.is_empty() { "" } else { ": " };
        write!(f, "{separator}{}", self.cause)
    }
}

impl std::error::Error for ReflectError {}
