//! Diagnostics: faults in a scene that don't stop it from loading.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::{Origin, Scene};
use crate::error::Error;
use crate::sync::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Severity {
    /// The problem may be intended, as with a component that only the game's own build knows.
    Warning,
    /// It fails a check.
    Fault,
    /// It fails a check, and stops an export.
    Error,
}

#[derive(Clone, Debug)]
pub(super) struct Diagnostic {
    pub severity: Severity,
    /// What the diagnostic is about, such as a field. A load reports each subject once.
    subject: String,
    pub error: Error,
}

impl Diagnostic {
    pub fn new(severity: Severity, subject: String, cause: String) -> Self {
        Self { severity, subject, error: Error::new(cause) }
    }

    pub fn unknown_component(name: &str) -> Self {
        let cause = format!("unknown component `{name}`; it is kept, but does nothing");
        Self::new(Severity::Warning, name.to_owned(), cause)
    }

    pub fn at(self, scene: &Scene, line: Origin<u32>) -> Self {
        Self { error: scene.error(line, self.error.cause()), ..self }
    }
}

/// The subjects that have been reported. Copies of a scene, for play or for undo, share them.
#[derive(Clone, Debug, Default)]
pub(super) struct Reported(Arc<Mutex<FxHashSet<String>>>);

impl Reported {
    /// Marks the diagnostic's subject as reported, and returns whether it is new.
    pub fn insert(&self, diagnostic: &Diagnostic) -> bool {
        let mut subjects = lock(&self.0);
        !subjects.contains(&diagnostic.subject) && subjects.insert(diagnostic.subject.clone())
    }

    pub fn warn_once(&self, diagnostic: &Diagnostic) {
        if self.insert(diagnostic) {
            log::warn!("{}", diagnostic.error);
        }
    }
}
