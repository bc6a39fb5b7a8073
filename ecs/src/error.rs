//! Why an operation on a world failed.

use crate::Entity;
use crate::reflect::ReflectError;

/// Why an operation on a [`World`](crate::World) failed. The world is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum WorldError {
    #[error("entity {0} does not exist")]
    NoSuchEntity(Entity),
    #[error("entity {entity} has no `{component}`")]
    MissingComponent { entity: Entity, component: String },
    #[error("no component is registered as `{0}`")]
    UnknownComponent(String),
    #[error("`{0}` is not reflected; register it first")]
    NotReflected(String),
    #[error("{component}: {error}")]
    BadValue { component: String, error: ReflectError },
    #[error("component `{component}` cannot be registered: {cause}")]
    BadDescription { component: String, cause: String },
    #[error(
        "`{0}` cannot be copied or hashed; derive Reflect and register it, use `register_cloned`, \
         or declare it transient"
    )]
    Undescribed(String),
    #[error(
        "`{0}` is only cloned, so it cannot be hashed; give it a function that hashes it, with \
         `register_cloned_with_hash` or #[reflect(clone, hash = …)]"
    )]
    CloneOnly(String),
    #[error("the snapshot is of a world that numbers `{0}` differently")]
    ForeignSnapshot(String),
    #[error("the world has no store for the relationship `{0}`; call `register_relation` first")]
    UnregisteredRelation(String),
    #[error("a `{relation}` link from entity {from} to {to} would make a cycle")]
    RelationCycle { relation: String, from: Entity, to: Entity },
}
