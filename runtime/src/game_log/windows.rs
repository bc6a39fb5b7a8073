//! An exported game on Windows has no console. This borrows one, shows alerts in its place, and
//! reports the exceptions of a crash.

use std::ffi::c_void;
use std::fs::File;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::System::Console::{
    ATTACH_PARENT_PROCESS, AttachConsole, STD_ERROR_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_EXECUTE_HANDLER, EXCEPTION_POINTERS, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW,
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
    // SAFETY: the call only stores the handle, whose file is kept in a static.
    unsafe { SetStdHandle(STD_ERROR_HANDLE, file.as_raw_handle()) != FALSE }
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
        let (code, place) = (record.ExceptionCode, place_of(record.ExceptionAddress));
        note(format_args!("The game crashed with exception {code:#010X} at {place}."));
        note_call_stack();
        tell_of_crash(log);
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
