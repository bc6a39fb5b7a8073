//! The traits' internals, for the code that the derives generate.

pub use std::any::TypeId;
pub use std::marker::PhantomData;
pub use std::option::Option;

pub use crate::access::{Columns, TableSet};
pub use crate::component::and::{And, ComponentField, Field, IntoBundle};
pub use crate::component::{Bundle, Component, ComponentId, Components};
pub use crate::misuse::{Composite, Inserted, check};
pub use crate::query::data::Span;
pub use crate::query::resolver::Resolver;
pub use crate::query::{QueryData, QueryFilter, ReadOnlyData};
pub use crate::storage::{Table, Tick, Write};
pub use crate::world::OldValues;

/// [`ReadOnlyData`], with an error that suits a field.
#[diagnostic::on_unimplemented(
    message = "the field `{Self}` can write, but its struct is read-only",
    label = "not `ReadOnlyData`",
    note = "add `#[query_data(mutable)]` to the struct"
)]
pub trait ReadOnlyField: ReadOnlyData {}

#[diagnostic::do_not_recommend]
impl<D: ReadOnlyData> ReadOnlyField for D {}

/// Fails to compile unless `D` only reads.
pub fn read_only<D: ReadOnlyField>() {}
