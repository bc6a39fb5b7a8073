//! An exported game on Windows has no console. This borrows one, shows alerts in its place, and
//! reports the exceptions of a crash.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fs::File;
use std::mem::transmute;
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle, RawHandle};
use std::ptr::NonNull;
use std::thread::{self, JoinHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{EXCEPTION_STACK_OVERFLOW, FALSE};
use windows_sys::Win32::System::Console::{
    ATTACH_PARENT_PROCESS, AttachConsole, STD_ERROR_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_EXECUTE_HANDLER, EXCEPTION_POINTERS, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW, GetProcAddress,
    LoadLibraryA,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

use super::{LOG, note, note_call_stack, tell_of_crash, wants_output};

/// Windows calls each function that is listed in this section when a thread or the process ends. So
/// the log is closed even if the game calls `ExitProcess`, as C#'s `Environment.Exit` does.
#[used]
// SAFETY: the section holds pointers to functions of this signature.
#[unsafe(link_section = ".CRT$XLC")]
static CLOSE_AT_EXIT: extern "system" fn(*mut c_void, u32, *mut c_void) = {
    extern "system" fn on_event(_: *mut c_void, reason: u32, _: *mut c_void) {
        const PROCESS_DETACH: u32 = 0;
        if reason == PROCESS_DETACH {
            super::close();
        }
    }
    on_event
};

/// Prints to the console that started the game, if output is wanted. Redirected output stays so.
pub fn attach_console() {
    if wants_output() {
        // SAFETY: the call takes no pointer. If there is no such console, it only fails.
        unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
    }
}

pub fn copy_stderr() -> Option<File> {
    io::stderr().as_handle().try_clone_to_owned().ok().map(File::from)
}

/// Sends standard error to a file, and returns whether it did. The file must never be closed.
pub fn capture_stderr(file: &File) -> bool {
    _ = capture_c_stderr(file);
    // SAFETY: the call only stores the handle, whose file is kept in a static.
    unsafe { SetStdHandle(STD_ERROR_HANDLE, file.as_raw_handle()) != FALSE }
}

/// .NET prints through the Universal C Runtime, which has a standard error of its own. That library
/// is looked up by name, since MinGW links a program to another one.
fn capture_c_stderr(file: &File) -> Option<()> {
    type Stream = *mut c_void;
    type Any = unsafe extern "system" fn() -> isize;
    type StreamOf = unsafe extern "C" fn(u32) -> Stream;
    type Reopen = unsafe extern "C" fn(*const c_char, *const c_char, Stream) -> Stream;
    type Descriptor = unsafe extern "C" fn(Stream) -> c_int;
    type Adopt = unsafe extern "C" fn(RawHandle, c_int) -> c_int;
    type Duplicate = unsafe extern "C" fn(c_int, c_int) -> c_int;

    let handle = file.try_clone().ok()?.into_raw_handle();
    // SAFETY: every name ends with a zero, and each function is given the signature that C declares
    // for it. The stream is the library's own, and the library takes over the copy of the handle.
    unsafe {
        let library = LoadLibraryA(c"ucrtbase.dll".as_ptr().cast());
        let find = |name: &CStr| GetProcAddress(library, name.as_ptr().cast());
        let stderr = transmute::<Any, StreamOf>(find(c"__acrt_iob_func")?)(2);
        // With no console, the stream has no descriptor until it is opened on something.
        let stderr =
            transmute::<Any, Reopen>(find(c"freopen")?)(c"NUL".as_ptr(), c"wb".as_ptr(), stderr);
        let to = transmute::<Any, Descriptor>(find(c"_fileno")?)(NonNull::new(stderr)?.as_ptr());
        let from = transmute::<Any, Adopt>(find(c"_open_osfhandle")?)(handle, 0);
        let duplicate = transmute::<Any, Duplicate>(find(c"_dup2")?);
        (from >= 0 && duplicate(from, to) == 0).then_some(())
    }
}

/// Shows a message box, unless the message has a console to go to.
pub fn alert(message: &str) {
    if !wants_output() {
        let text = Vec::from_iter(message.trim_end().encode_utf16().chain([0]));
        // SAFETY: the text ends with a zero. A null window and a null title are both allowed.
        unsafe { MessageBoxW(ptr::null_mut(), text.as_ptr(), ptr::null(), MB_ICONERROR) };
    }
}

/// Call it before .NET is loaded, which passes exceptions on to the filter that it finds.
pub fn catch_faults() {
    // SAFETY: `report` has the signature that Windows expects, and may run on any thread.
    unsafe { SetUnhandledExceptionFilter(Some(report)) };
}

/// # Safety
///
/// `exception` must point to the description of an exception, as Windows gives it to a filter.
unsafe extern "system" fn report(exception: *const EXCEPTION_POINTERS) -> i32 {
    if let Some(log) = LOG.get() {
        log.file.become_crash_report();
        // SAFETY: Windows keeps the description and its record valid until the filter returns.
        let record = unsafe { &*(*exception).ExceptionRecord };
        let (code, address) = (record.ExceptionCode, record.ExceptionAddress.addr());
        let describe = move || {
            let place = place_of(ptr::without_provenance_mut(address));
            note(format_args!("The game crashed with exception {code:#010X} at {place}."));
        };
        if code == EXCEPTION_STACK_OVERFLOW {
            // This thread has too little stack left to do it.
            let report = thread::Builder::new().spawn(move || {
                describe();
                tell_of_crash(log);
            });
            _ = report.map(JoinHandle::join);
        } else {
            describe();
            note_call_stack();
            tell_of_crash(log);
        }
    }
    EXCEPTION_EXECUTE_HANDLER
}

/// Names an address by its library, such as a graphics driver, and its offset there.
fn place_of(address: *mut c_void) -> String {
    let (mut module, mut path) = (ptr::null_mut(), [0; 512]);
    // SAFETY: with this flag the address is only compared, and never read. Both outputs are live
    // variables, and the buffer has the length that is given.
    let length = unsafe {
        let flag = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
        if GetModuleHandleExW(flag, address.cast(), &mut module) == FALSE {
            return format!("{address:p}");
        }
        GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    let path = String::from_utf16_lossy(&path[..length as usize]);
    format!("{path}+{:#x}", address.addr() - module.addr())
}

/// Crashes as a faulty driver would.
#[cfg(test)]
pub fn fault() {
    use windows_sys::Win32::Foundation::EXCEPTION_ACCESS_VIOLATION;
    use windows_sys::Win32::System::Diagnostics::Debug::RaiseException;

    // SAFETY: the exception has no arguments, so the null pointer is not read.
    unsafe { RaiseException(EXCEPTION_ACCESS_VIOLATION as u32, 0, 0, ptr::null()) };
}
