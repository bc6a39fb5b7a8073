//! Run-time descriptions of components. Rust types are a typed view of these.

pub(crate) mod and;
mod bundle;
mod cloned;
mod info;
mod plain;
mod reflector;
mod registry;
mod usage;

pub use and::And;
pub use bundle::Bundle;
pub use filbert_ecs_derive::Bundle;
pub(crate) use info::DropFn;
pub use info::{ComponentId, ComponentInfo, Role};
pub use plain::PlainComponent;
pub(crate) use reflector::Reflector;
pub use registry::Components;
pub(crate) use usage::{Usage, refuse_relation};

use crate::Reflect;

/// Any type that can be shared between threads. It is implemented automatically, so there is
/// nothing to derive. A [`Bundle`](trait@Bundle) is never stored as one component.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a component, a resource or an event",
    label = "not `Send + Sync + 'static`",
    note = "threads share these, so use `Arc` for `Rc`, and `Mutex` or an atomic for `Cell`; a resource that must stay on its thread goes in with `insert_non_send`",
    note = "a filter such as `With<T>` is not a component: it goes in a query's second parameter, as in `Query<&A, With<T>>`"
)]
pub trait Component: Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Component for T {}

/// A tag that hides its entity from every query that does not mention it.
///
/// See [`IncludeDisabled`](crate::IncludeDisabled).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Disabled;
