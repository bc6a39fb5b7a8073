//! Running scripts as part of a world's state: captured for snapshots and hashes, and brought back
//! after a restore or under new code.

use std::sync::Arc;

use filbert_ecs::{
    prelude::*,
    reflect::{DecodeError, Decoder, Encoder, ReflectError, Shape, StructShape, Value},
};

use crate::{
    Fault, ScriptAssembly, ScriptSettings,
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
        let opened = match kept.filter(|_| self.captured.is_some()) {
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
        let unstarted = session.restore(&mut Frame::new(world), &state, is_reload);
        match &self.assembly {
            _ if state.is_empty() => self.roster = Default::default(),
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
