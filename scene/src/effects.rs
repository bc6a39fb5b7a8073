//! The queue between a simulation and the outside world. Side effects leave through it, and outside
//! values come in through it so that they can be recorded.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder};
use rustc_hash::FxHashMap;

/// Whether a step is new, or why it is being run again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// It runs for the first time.
    #[default]
    New,
    /// It comes from a recording of an earlier run. It plays sounds and logs, but changes no files.
    Recorded,
    /// It runs again for someone to watch. It plays sounds, and has no other effect.
    Replayed,
    /// It runs again only to reach a later step, as in a seek or a rollback.
    Repeated,
}

/// Something that can't be taken back, such as writing a file. See [`Effects::when_final`].
pub trait Effect: Any + Send + Sync {
    /// Performs the effect. Its step may have ended long ago, so a failure can only be logged.
    fn perform(self: Box<Self>);
}

/// A value that a step read from outside the simulation. See [`Effects::input`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// The name that the value was read under.
    pub name: String,
    /// How many times the step had already read this name. Later reads get the same value, until
    /// another fact with this name replaces it.
    pub nth: u32,
    /// The value, in reflection's binary form.
    pub value: Arc<[u8]>,
}

/// The one queue for what leaves the process, so that running a step again repeats none of it.
///
/// It is a transient resource. The code that runs the world calls [`begin_step`](Self::begin_step)
/// before each step.
///
/// ```
/// use filbert_scene::{Effects, StepKind};
///
/// let (mut effects, mut messages) = (Effects::default(), 0);
/// for kind in [StepKind::New, StepKind::Repeated] {
///     effects.begin_step(7, kind, Vec::new());
///     effects.once(|| messages += 1);
/// }
/// assert_eq!(messages, 1);
/// ```
#[derive(Default)]
pub struct Effects {
    step: u64,
    kind: StepKind,
    /// The first step that is not final. If this is `None`, each step is final as it runs.
    first_unconfirmed_step: Option<u64>,
    /// The effects of steps that are not final, oldest first.
    waiting: VecDeque<(u64, Box<dyn Effect>)>,
    /// The facts from this step's first run, if it is being run again.
    recorded: Vec<Fact>,
    facts: Vec<Fact>,
    times_asked: FxHashMap<String, u32>,
}

impl Effects {
    /// The world's queue. One is added if the world has none, as is the case for a new fork.
    pub fn of(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            world.insert_transient(Self::default());
        }
        world.resource_mut().expect("it was just inserted")
    }

    /// The kind of the step that is running, or that ran last.
    pub fn kind(&self) -> StepKind {
        self.kind
    }

    /// Whether this step is sure not to be rolled back and run with other input.
    pub fn is_final(&self) -> bool {
        self.first_unconfirmed_step.is_none_or(|unconfirmed| self.step < unconfirmed)
    }

    /// Whether this process is running the step for the first time.
    pub fn is_first_run(&self) -> bool {
        matches!(self.kind, StepKind::New | StepKind::Recorded)
    }

    /// Whether someone is watching this step, so that its sounds should play.
    pub fn is_presented(&self) -> bool {
        self.kind != StepKind::Repeated
    }

    /// Runs a harmless effect, such as logging, at once. It is skipped if the step has run before.
    pub fn once(&self, effect: impl FnOnce()) {
        if self.is_first_run() {
            effect();
        }
    }

    /// Performs a lasting effect exactly once, when its step is final. In ordinary play that is at
    /// once. The effect is dropped if the step is rolled back first.
    pub fn when_final(&mut self, effect: impl Effect) {
        if !self.is_final() {
            self.waiting.push_back((self.step, Box::new(effect)));
        } else if self.kind == StepKind::New {
            Box::new(effect).perform();
        }
    }

    /// The effects of one type that wait for their steps to be final, oldest first.
    pub fn waiting<E: Effect>(&self) -> impl DoubleEndedIterator<Item = &E> {
        self.waiting.iter().filter_map(|(_, effect)| (&**effect as &dyn Any).downcast_ref())
    }

    /// Brings in a fact from outside, such as a file's contents or the date. When the step is run
    /// again, it gets the value that was recorded under this name, and `read` is not called.
    pub fn input<T: Reflect>(&mut self, name: &str, read: impl FnOnce() -> T) -> T {
        let times = self.times_asked.entry(name.into()).or_default();
        let nth = std::mem::replace(times, times.saturating_add(1));
        let recorded = self.recorded.iter().rfind(|fact| fact.name == name && fact.nth <= nth);
        let decode = |fact: &Fact| {
            let warn = |error: &_| log::warn!("the recorded \"{name}\" is not used: {error}");
            T::decode(&mut Decoder::new(&fact.value)).inspect_err(warn).ok()
        };
        let answer = recorded.and_then(decode).unwrap_or_else(read);

        let mut value = Encoder::new();
        answer.encode(&mut value);
        let last = self.facts.iter().rfind(|fact| fact.name == name);
        if last.is_none_or(|last| *last.value != *value.as_bytes()) {
            self.facts.push(Fact { name: name.into(), nth, value: value.as_bytes().into() });
        }
        answer
    }

    /// The facts that this step has read through [`input`](Self::input). Record them with the
    /// step's other input.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// Starts a step, with the [`facts`](Self::facts) of its first run if it has had one. Effects
    /// that still wait from an earlier run of this step, or of any later step, are dropped.
    pub fn begin_step(&mut self, step: u64, kind: StepKind, recorded: Vec<Fact>) {
        (self.step, self.kind, self.recorded) = (step, kind, recorded);
        self.waiting.truncate(self.waiting.partition_point(|&(earlier, _)| earlier < step));
        self.facts.clear();
        self.times_asked.clear();
    }

    /// Makes the steps before this one final, and performs their effects in order. Once this has
    /// been called, a step is final only when it is confirmed. Confirm a step only after its last
    /// run.
    pub fn confirm_before(&mut self, step: u64) {
        let unconfirmed =
            self.first_unconfirmed_step.map_or(step, |unconfirmed| unconfirmed.max(step));
        self.first_unconfirmed_step = Some(unconfirmed);
        while let Some((_, effect)) = self.waiting.pop_front_if(|(step, _)| *step < unconfirmed) {
            effect.perform();
        }
    }
}

impl fmt::Debug for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effects")
            .field("step", &self.step)
            .field("kind", &self.kind)
            .field("waiting", &self.waiting.len())
            .finish_non_exhaustive()
    }
}
