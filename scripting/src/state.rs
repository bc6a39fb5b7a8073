//! Running scripts as part of a world's state: captured for snapshots and hashes, and brought back
//! after a restore or under new code.

use std::sync::Arc;

use filbert_ecs::{
    prelude::*,
    reflect::{DecodeError, Decoder, Encoder, ReflectError, Shape, StructShape, Value},
};

use filbert_scene::{Effects, StepKind};

use crate::{
    Fault, ScriptAssembly, ScriptSettings, api,
    host::{Frame, Session, wire::Reader},
    play::Playback,
};

/// A world's copy of the scripts. It is transient, so a restore need not load them again.
pub(crate) struct Loaded {
    pub assembly: ScriptAssembly,
    pub session: Session,
}

impl Playback {
    /// Brings .NET into step, if the world has been restored or given other scripts.
    pub(crate) fn follow_world(&mut self, world: &mut World) {
        match (world.resource::<ScriptAssembly>(), &self.assembly) {
            (Some(wanted), Some(running)) if wanted.is(running) && self.captured.is_none() => {}
            (Some(wanted), _) => self.load(wanted.clone(), world),
            (None, Some(_)) => self.stop(world),
            (None, None) => {}
        }
    }

    /// What the scripts hold, unless they aren't running.
    fn capture(&self) -> Option<Arc<Vec<u8>>> {
        self.captured.clone().or_else(|| Some(Arc::new(self.session.as_ref()?.capture())))
    }

    fn load(&mut self, wanted: ScriptAssembly, world: &mut World) {
        self.report_faults(world);
        let is_reload = self.assembly.as_ref().is_some_and(|running| !running.is(&wanted));
        let kept = world.resource::<Loaded>().filter(|it| it.assembly.is(&wanted));
        let settings = world.resource::<ScriptSettings>().cloned().unwrap_or_default();
        let opened = match kept
            .filter(|it| self.captured.as_ref().is_some_and(|state| it.session.can_restore(state)))
        {
            Some(loaded) => Ok(loaded.session.clone()),
            None => wanted.open(&settings),
        };
        let mut session = match opened {
            Ok(session) => session,
            Err(error) => {
                log::error!("{error}");
                self.faults.push(Fault::general(error.to_string()));
                match self.assembly.clone().filter(|_| self.session.is_some()) {
                    Some(running) => world.insert_transient(running),
                    None => {
                        (self.assembly, self.captured) = (Some(wanted), None);
                        self.roster = Default::default();
                    }
                }
                return;
            }
        };
        let state = self.capture().unwrap_or_default();
        let mut restore =
            |world: &mut World| session.restore(&mut Frame::new(world), &state, is_reload);
        let unstarted = match (state.is_empty(), is_reload) {
            (true, _) => restore(world),
            (false, true) => isolated(world, StepKind::Recorded, restore),
            (false, false) => isolated(world, StepKind::Repeated, restore),
        };
        match &self.assembly {
            _ if state.is_empty() => {
                self.roster = Default::default();
                api::end_all_timers(world);
            }
            Some(old) if is_reload => {
                let ids = (!unstarted.is_empty()).then(|| Reader(&unstarted).list(Reader::read));
                self.roster.migrate(old, &wanted, &ids.unwrap_or_default());
            }
            _ => self.roster.invalidate(),
        }
        world.insert_transient(Loaded { assembly: wanted.clone(), session: session.clone() });
        (self.assembly, self.session, self.captured) = (Some(wanted), Some(session), None);
    }
}

/// Bringing scripts back runs some of their initialisers and constructors again. Those must neither
/// repeat their effects nor use up the game's random numbers, which start over for them.
fn isolated<T>(world: &mut World, kind: StepKind, work: impl FnOnce(&mut World) -> T) -> T {
    let random = world.remove_resource::<api::ScriptRandom>();
    let effects = std::mem::take(Effects::of(world));
    Effects::of(world).begin_step(0, kind, Vec::new());
    let result = work(world);
    *Effects::of(world) = effects;
    match random {
        Some(random) => world.insert_resource(random),
        None => _ = world.remove_resource::<api::ScriptRandom>(),
    }
    result
}

/// The copy holds no object of .NET's, which would keep old code in memory.
impl Clone for Playback {
    fn clone(&self) -> Self {
        Self {
            assembly: self.assembly.clone(),
            session: None,
            captured: self.capture(),
            roster: self.roster.clone(),
            faults: self.faults.clone(),
        }
    }
}

impl Reflect for Playback {
    fn shape() -> Shape {
        Shape::Struct(StructShape::new(Self::name(), Vec::new()))
    }

    fn name() -> filbert_ecs::reflect::Name {
        "RunningScripts".into()
    }

    fn to_value(&self) -> Value {
        Value::default()
    }

    fn apply(&mut self, _: &Value) -> Result<(), ReflectError> {
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        let state = self.capture().unwrap_or_default();
        out.length(state.len());
        out.bytes(&state);
    }

    /// Bytes from a file are not trusted with .NET's memory, so the scripts start afresh.
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let length = input.length()?;
        input.bytes(length).map(|_| Self::default())
    }
}
