//! Saved files as a simulation uses them: changes are effects, and contents are recorded input.

use filbert_ecs::Reflect;
use filbert_scene::{Effect, Effects, StepKind};

use super::{Saves, file_name};
use crate::Error;

/// A game's [`Saves`], for use in a step that may be run again. A repeated step changes no file,
/// and reads the same contents as it did the first time.
///
/// ```no_run
/// use filbert::prelude::*;
/// use filbert::{Error, Saves, scene::Effects};
///
/// fn autosave(saves: Res<Saves>, mut effects: ResMut<Effects>) -> Result<(), Error> {
///     saves.in_step(&mut effects).write("best", b"9000")
/// }
/// ```
#[derive(Debug)]
pub struct StepSaves<'a> {
    saves: &'a Saves,
    effects: &'a mut Effects,
}

impl Saves {
    /// Gives access to the same files through a world's queue of effects. Systems should use this.
    pub fn in_step<'a>(&'a self, effects: &'a mut Effects) -> StepSaves<'a> {
        StepSaves { saves: self, effects }
    }
}

/// The outcome of a file operation, in a form that can be recorded.
#[derive(Clone, Default, Reflect)]
enum Answer {
    #[default]
    Nothing,
    Contents(Vec<u8>),
    Failure(String),
}

impl Answer {
    fn of(result: Result<Option<Vec<u8>>, Error>) -> Self {
        match result {
            Ok(contents) => contents.map_or(Self::Nothing, Self::Contents),
            Err(Error::Save(cause)) => Self::Failure(cause),
            Err(other) => Self::Failure(other.to_string()),
        }
    }

    fn into_result(self) -> Result<Option<Vec<u8>>, Error> {
        match self {
            Self::Nothing => Ok(None),
            Self::Contents(bytes) => Ok(Some(bytes)),
            Self::Failure(cause) => Err(Error::Save(cause)),
        }
    }
}

/// A write, or a deletion if it has no contents.
struct Change {
    saves: Saves,
    name: String,
    contents: Option<Vec<u8>>,
}

impl Change {
    fn apply(&self) -> Result<(), Error> {
        match &self.contents {
            Some(bytes) => self.saves.write(&self.name, bytes),
            None => self.saves.delete(&self.name),
        }
    }
}

impl Effect for Change {
    fn perform(self: Box<Self>) {
        if let Err(error) = self.apply() {
            log::error!("{error}");
        }
    }
}

impl StepSaves<'_> {
    /// Like [`Saves::write`]. In a step that isn't final, the write is deferred until the step is,
    /// and a failure is only logged.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.change(name, Some(bytes.to_vec()))
    }

    /// Like [`Saves::delete`]. It is deferred in the same way as [`write`](Self::write).
    pub fn delete(&mut self, name: &str) -> Result<(), Error> {
        self.change(name, None)
    }

    /// Like [`Saves::read`]. It sees writes that are still waiting in the queue.
    pub fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let is_of_file = |it: &&Change| it.name == name && it.saves.folder() == self.saves.folder();
        let waiting = self.effects.waiting().rfind(is_of_file).map(|it| it.contents.clone());
        if let Some(contents) = waiting {
            return Ok(contents);
        }
        let read = || Answer::of(self.saves.read(name));
        self.effects.input(&format!("read {name}"), read).into_result()
    }

    fn change(&mut self, name: &str, contents: Option<Vec<u8>>) -> Result<(), Error> {
        file_name(name)?;
        let change = Change { saves: self.saves.clone(), name: name.into(), contents };
        if !self.effects.is_final() {
            self.effects.when_final(change);
            return Ok(());
        }
        // A game may act on a failure, so the outcome is recorded as input too.
        let is_new = self.effects.kind() == StepKind::New;
        let apply = || Answer::of(if is_new { change.apply().map(|()| None) } else { Ok(None) });
        self.effects.input(&format!("change {name}"), apply).into_result().map(drop)
    }
}
