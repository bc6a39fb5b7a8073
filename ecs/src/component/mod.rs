//! Run-time descriptions of components. Rust types are a typed view of these.

mod bundle;
mod cloned;
mod info;
mod plain;
mod reflector;
mod registry;
mod type_map;
mod usage;

pub use bundle::Bundle;
pub(crate) use info::DropFn;
pub use info::{ComponentId, ComponentInfo, Role};
pub use plain::PlainComponent;
pub(crate) use reflector::Reflector;
pub use registry::Components;
pub(crate) use usage::Usage;

use crate::Reflect;

/// Any type that can be shared between threads. It is implemented automatically.
pub trait Component: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Component for T {}

/// A tag that hides its entity from every query that does not mention it.
///
/// See [`IncludeDisabled`](crate::IncludeDisabled).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Disabled;
