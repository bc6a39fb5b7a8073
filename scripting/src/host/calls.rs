//! Receives the calls that scripts make to Rust. `Call.cs` sends them.

use std::{
    cell::{Cell, RefCell},
    panic::{self, AssertUnwindSafe},
};

use filbert_ecs::{
    Entity,
    reflect::{Encoder, Reflect},
};
use filbert_scene::script_api::{Failure, ScriptApi};

use super::abi::{Bytes, Frame, Status, SystemRun};

thread_local! {
    /// The buffer for replies to calls that come with no frame.
    static REPLY: RefCell<Encoder> = RefCell::default();
    static IS_IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Whether a script on this thread is calling Rust.
pub(crate) fn is_in_call() -> bool {
    IS_IN_CALL.get()
}

/// Replies with the number of the function that has this name.
pub(super) extern "system" fn bind(api: &ScriptApi, name: Bytes, reply: &mut Bytes) -> Status {
    let work = |out: &mut Encoder| api.functions().number_of(name.get()).map(|it| it.encode(out));
    REPLY.with_borrow_mut(|out| respond(out, reply, Status::Read, work))
}

pub(super) extern "system" fn call(
    frame: &mut Frame,
    function: u32,
    arguments: Bytes,
    reply: &mut Bytes,
) -> Status {
    // SAFETY: the frame holds an exclusive borrow of the world, and C# only calls this on the thread
    // that the frame was passed to. C# is waiting for this call, so it doesn't use its pointers into
    // the world meanwhile, and it looks them up again if the layout changes.
    let world = unsafe { &mut *frame.world };
    let functions = frame.api.functions();
    let may_write = functions.may_write(function);
    let success = if may_write { Status::Done } else { Status::Read };
    let work = |out: &mut Encoder| functions.call(world, function, arguments.get(), out);
    let status = respond(&mut frame.reply, reply, success, work);
    if may_write {
        frame.sync_with_world();
    }
    status
}

pub(super) extern "system" fn call_in_system(
    run: &SystemRun,
    function: u32,
    arguments: Bytes,
    reply: &mut Bytes,
) -> Status {
    let functions = run.api.functions();
    let work = |out: &mut Encoder| functions.call_in_view(run.view, function, arguments.get(), out);
    REPLY.with_borrow_mut(|out| respond(out, reply, Status::Read, work))
}

/// Replies with a message for `ScriptSet.CreateAdded`, or with nothing if no script has changed.
/// `removed_class` is the class of a slot that `root` has just lost, or is negative.
pub(super) extern "system" fn create_added(
    frame: &mut Frame,
    root: u64,
    removed_class: i32,
    reply: &mut Bytes,
) -> Status {
    // SAFETY: the frame holds an exclusive borrow of the world, and C# is waiting for this call on
    // the thread that the frame was passed to, so nothing writes the world meanwhile.
    let world = unsafe { &*frame.world };
    respond(&mut frame.reply, reply, Status::Read, |out| {
        if let (Some(create), Some(root)) = (&mut frame.script_creator, Entity::from_bits(root)) {
            create(world, root, removed_class.try_into().ok(), out);
        }
        Ok(())
    })
}

/// Runs one call from C#, and turns its error or panic into a status and a message.
#[inline(always)]
fn respond(
    out: &mut Encoder,
    reply: &mut Bytes,
    success: Status,
    work: impl FnOnce(&mut Encoder) -> Result<(), Failure>,
) -> Status {
    out.clear();
    let was_in_call = IS_IN_CALL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(out)));
    IS_IN_CALL.set(was_in_call);
    let panicked = |_| Err(Failure::Refused("a Rust function panicked".into()));
    let status = match outcome.unwrap_or_else(panicked) {
        Ok(()) => success,
        Err(Failure::Destroyed) => Status::Destroyed,
        Err(Failure::Refused(reason)) => {
            out.clear();
            out.bytes(reason.as_bytes());
            Status::Failed
        }
    };
    // SAFETY: the bytes are on the heap, owned by the frame or by `REPLY`. Neither changes or frees
    // them before this thread's next call, and C# has finished reading them by then.
    *reply = Bytes::new(unsafe { &*std::ptr::from_ref(out.as_bytes()) });
    status
}
