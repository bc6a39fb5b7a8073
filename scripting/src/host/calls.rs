//! The two engine functions behind the scripting API. `Call.cs` is the other half.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use filbert_ecs::{Entity, World, reflect::Encoder};
use filbert_scene::script_api::{Failure, ScriptApi};

use super::abi::{Bytes, Frame};
use crate::{ScriptAssembly, roster::Roster};

/// What lets a script's new entities have their scripts at once.
pub(crate) struct Newcomers<'a> {
    pub roster: &'a mut Roster,
    pub assembly: &'a ScriptAssembly,
}

impl<'w> Frame<'w> {
    pub fn admitting(self, newcomers: &'w mut Newcomers<'w>) -> Self {
        Self { newcomers, ..self }
    }
}

#[repr(u8)]
pub(super) enum Status {
    Done,
    Destroyed,
    /// The reply is the reason.
    Refused,
}

thread_local! {
    /// The latest reply, which C# has finished with by its next call on the thread.
    static REPLY: Cell<Encoder> = Cell::default();
    static IS_IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Whether a script on this thread is calling Rust.
pub(crate) fn is_in_call() -> bool {
    IS_IN_CALL.get()
}

pub(super) extern "system" fn call(
    frame: &mut Frame,
    name: Bytes,
    arguments: Bytes,
    reply: &mut Bytes,
) -> Status {
    answer(frame, reply, |world, _, out| ScriptApi::call(world, name.get(), arguments.get(), out))
}

/// Replies with a message for `ScriptSet.Admit`, or with nothing. `removed` is the class whose
/// first slot `root` has just lost, or is negative.
pub(super) extern "system" fn admit(
    frame: &mut Frame,
    root: u64,
    removed: i32,
    reply: &mut Bytes,
) -> Status {
    answer(frame, reply, |world, newcomers, out| {
        if let (Some(Newcomers { roster, assembly }), Some(root)) =
            (newcomers, Entity::from_bits(root))
        {
            out.bytes(&roster.admit(world, assembly, root, removed.try_into().ok()));
        }
        Ok(())
    })
}

fn answer(
    frame: &mut Frame,
    reply: &mut Bytes,
    work: impl FnOnce(&mut World, Option<&mut Newcomers>, &mut Encoder) -> Result<(), Failure>,
) -> Status {
    // SAFETY: the frame borrows both exclusively, and C# only calls on the thread that it is lent
    // to. It holds no reference to either, and looks its pointers up again if the layout changes.
    let (world, newcomers) = unsafe { (&mut *frame.world, frame.newcomers.as_mut()) };
    let mut out = REPLY.take();
    out.clear();
    let was_in_call = IS_IN_CALL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(world, newcomers, &mut out)));
    IS_IN_CALL.set(was_in_call);
    let panicked = |_| Err(Failure::Refused("a Rust function panicked".into()));
    let status = match outcome.unwrap_or_else(panicked) {
        Ok(()) => Status::Done,
        Err(Failure::Destroyed) => Status::Destroyed,
        Err(Failure::Refused(reason)) => {
            out.clear();
            out.bytes(reason.as_bytes());
            Status::Refused
        }
    };
    frame.follow_world();
    // SAFETY: the bytes stay on the heap, unchanged, until the thread's next call.
    *reply = Bytes::new(unsafe { &*std::ptr::from_ref(out.as_bytes()) });
    REPLY.set(out);
    status
}
