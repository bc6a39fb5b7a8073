//! Tests of the whole product. They are a target of the editor's package, which builds the command.

mod architecture;
mod compatibility;
mod editor;
mod inspect;
mod links;
mod prelude;
mod run;
mod support;
