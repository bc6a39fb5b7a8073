//! Receives the calls that scripts make to Rust. `Call.cs` sends them.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use filbert_ecs::{Entity, World, reflect::Encoder};
use filbert_scene::script_api::{Failure, ScriptApi};

use super::abi::{Bytes, Frame, Status};

thread_local! {
    /// The latest reply. C# has finished reading it by the time of its next call on this thread.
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
    handle(frame, reply, |world, _, out| ScriptApi::call(world, name.get(), arguments.get(), out))
}

/// Replies with a message for `ScriptSet.CreateAdded`, or with nothing if no script has changed.
/// `removed_class` is the class of a slot that `root` has just lost, or is negative.
pub(super) extern "system" fn create_added(
    frame: &mut Frame,
    root: u64,
    removed_class: i32,
    reply: &mut Bytes,
) -> Status {
    handle(frame, reply, |world, frame, out| {
        if let (Some(create), Some(root)) = (&mut frame.script_creator, Entity::from_bits(root)) {
            create(world, root, removed_class.try_into().ok(), out);
        }
        Ok(())
    })
}

/// Runs one call from C#, and turns its error or panic into a status and a message.
fn handle(
    frame: &mut Frame,
    reply: &mut Bytes,
    work: impl FnOnce(&mut World, &mut Frame, &mut Encoder) -> Result<(), Failure>,
) -> Status {
    // SAFETY: the frame holds an exclusive borrow of the world, and C# only calls this on the thread
    // that the frame was passed to. C# is waiting for this call, so it doesn't use its pointers into
    // the world meanwhile, and it looks them up again if the layout changes.
    let world = unsafe { &mut *frame.world };
    let mut out = REPLY.take();
    out.clear();
    let was_in_call = IS_IN_CALL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(world, frame, &mut out)));
    IS_IN_CALL.set(was_in_call);
    let panicked = |_| Err(Failure::Refused("a Rust function panicked".into()));
    let status = match outcome.unwrap_or_else(panicked) {
        Ok(()) => Status::Done,
        Err(Failure::Destroyed) => Status::Destroyed,
        Err(Failure::Refused(reason)) => {
            out.clear();
            out.bytes(reason.as_bytes());
            Status::Failed
        }
    };
    frame.sync_with_world();
    // SAFETY: the bytes are on the heap, owned by `REPLY`, which doesn't change or free them until
    // this thread's next call. C# has finished reading them by then.
    *reply = Bytes::new(unsafe { &*std::ptr::from_ref(out.as_bytes()) });
    REPLY.set(out);
    status
}
