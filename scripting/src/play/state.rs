//! Makes running scripts part of a world's state. They are captured for snapshots and hashes, and
//! restored after a rewind or a hot reload.
//!
//! A restore leaves a running script's field as it is if the field is `[Transient]` or can't be
//! captured. If the object has to be created again, its constructor sets the field.
//!
//! A snapshot is plain bytes that describe their own types, so it keeps no old code in memory and
//! can be restored under newer code. A hot reload is such a restore. Fields are copied by offset,
//! without reflection or any of the script's code, and shared objects stay shared.
//!
//! So that taking a snapshot never changes a game, static initialisers run when play starts. That
//! includes each generic instantiation that the code names, such as `Singleton<Player>`, through
//! any number of generic methods. Each instantiation's statics are captured. One that only
//! reflection or a virtual generic method reaches is initialised at first use. Restoring to before
//! that use loads the scripts afresh, as a fork does. In a library, which the engine doesn't
//! compile, such an instantiation is not captured.

use std::sync::Arc;

use filbert_ecs::{
    prelude::*,
    reflect::{DecodeError, Decoder, Encoder, ReflectError, Shape, StructShape, Value},
};
use filbert_scene::{Effects, StepKind};

use super::{RunningScripts, ScriptSettings};
use crate::{
    Fault, ScriptAssembly, bindings,
    host::{Frame, Session},
    messages,
};

/// A world's loaded copy of the scripts. It is transient, so a restore can reuse it.
pub(crate) struct LoadedScripts {
    pub assembly: ScriptAssembly,
    pub session: Session,
}

impl RunningScripts {
    /// Loads, reloads or unloads the scripts if the world has been restored or given other scripts.
    pub(crate) fn sync_with_world(&mut self, world: &mut World) {
        match (world.resource::<ScriptAssembly>(), &self.assembly) {
            (Some(wanted), Some(running)) if wanted.is(running) && self.captured.is_none() => {}
            (Some(wanted), _) => self.load(wanted.clone(), world),
            (None, Some(_)) => self.stop(world),
            (None, None) => {}
        }
    }

    /// The scripts' state, or `None` if they aren't running.
    fn capture(&self) -> Option<Arc<Vec<u8>>> {
        self.captured.clone().or_else(|| Some(Arc::new(self.session.as_ref()?.capture())))
    }

    fn load(&mut self, wanted: ScriptAssembly, world: &mut World) {
        self.report_faults(world);
        let is_reload = self.assembly.as_ref().is_some_and(|running| !running.is(&wanted));
        let kept = world.resource::<LoadedScripts>().filter(|it| it.assembly.is(&wanted));
        let settings = world.resource::<ScriptSettings>().cloned().unwrap_or_default();
        let opened = match kept
            .filter(|it| self.captured.as_ref().is_some_and(|state| it.session.can_restore(state)))
        {
            Some(loaded) => Ok(loaded.session.clone()),
            None => wanted.open(settings.loop_limit),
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
                        self.tracker = Default::default();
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
            (false, true) => without_side_effects(world, StepKind::Recorded, restore),
            (false, false) => without_side_effects(world, StepKind::Repeated, restore),
        };
        match &self.assembly {
            _ if state.is_empty() => {
                self.tracker = Default::default();
                bindings::end_all_timers(world);
            }
            Some(old) if is_reload => {
                // There is no reply if restoring threw, which is reported as a fault.
                let ids: Vec<_> = messages::decode(&unstarted).unwrap_or_default();
                self.tracker.migrate(old, &wanted, &ids);
            }
            _ => self.tracker.invalidate(),
        }
        world
            .insert_transient(LoadedScripts { assembly: wanted.clone(), session: session.clone() });
        (self.assembly, self.session, self.captured) = (Some(wanted), Some(session), None);
    }
}

/// Runs `work` with a temporary effect queue and random generators. Restoring scripts runs some of
/// their initialisers and constructors again, and that must not repeat their effects or advance the
/// game's random numbers.
fn without_side_effects<T>(
    world: &mut World,
    kind: StepKind,
    work: impl FnOnce(&mut World) -> T,
) -> T {
    let effects = std::mem::take(Effects::of(world));
    Effects::of(world).begin_step(0, kind, Vec::new());
    let result = bindings::with_temporary_generators(world, work);
    *Effects::of(world) = effects;
    result
}

/// The clone holds only captured bytes. A .NET object would keep old code in memory.
impl Clone for RunningScripts {
    fn clone(&self) -> Self {
        Self {
            assembly: self.assembly.clone(),
            session: None,
            captured: self.capture(),
            tracker: self.tracker.clone(),
            faults: self.faults.clone(),
        }
    }
}

impl Reflect for RunningScripts {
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

    /// Skips the stored state, so the scripts restart. Bytes from a file can't be trusted to be
    /// copied into .NET's memory.
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let length = input.length()?;
        input.bytes(length).map(|_| Self::default())
    }
}
