//! The report of a script that failed while it ran.

use std::{fmt, path::Path};

use filbert_ecs::{Entity, World};
use filbert_scene::{EntityDisplay, Name, StableId};

use crate::{Location, messages::FaultReport};

/// An exception, endless loop or endless recursion. The script is not called again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The script's class, or an empty string if that isn't known.
    pub class: String,
    /// The script's entity. A fault on a thread that a script started has none.
    pub entity: Option<Entity>,
    /// That entity's id in its scene, if it has one.
    pub entity_id: Option<StableId>,
    /// That entity's name, or an empty string.
    pub entity_name: String,
    /// What happened.
    pub message: String,
    /// The innermost line of script code that was running.
    pub location: Option<Location>,
}

impl Fault {
    /// A fault that belongs to no particular script.
    pub(crate) fn general(message: String) -> Self {
        let (class, entity_name) = Default::default();
        Self { class, entity: None, entity_id: None, entity_name, message, location: None }
    }

    pub(crate) fn new(report: FaultReport, world: &World, root: &Path) -> Self {
        let FaultReport { class, entity, message, location } = report;
        let name = entity.and_then(|entity| world.get::<Name>(entity));
        let entity_name = name.map(|name| name.0.clone()).unwrap_or_default();
        let entity_id = entity.and_then(|entity| world.get(entity).copied());
        let location = location.map(|location| location.under(root));
        Self { class, entity, entity_id, entity_name, message, location }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        let Self { class, entity_name, message, .. } = self;
        match self.entity {
            Some(entity) if entity_name.is_empty() => {
                let named = EntityDisplay::new(entity, self.entity_id.as_ref(), None);
                write!(f, "script {class} on {named} is disabled: {message}")
            }
            Some(_) => write!(f, "script {class} on \"{entity_name}\" is disabled: {message}"),
            None if class.is_empty() => f.write_str(message),
            None => write!(f, "script {class} failed on a thread of its own: {message}"),
        }
    }
}
