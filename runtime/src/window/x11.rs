//! What winit doesn't offer on X11: the pointer's position, the layout's alphabet, and surviving a
//! lost connection.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use winit::dpi::PhysicalPosition;
use winit::raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle,
};
use winit::window::Window;
use x11_dl::xlib::{Display, Xlib};

static IS_DISCONNECTED: AtomicBool = AtomicBool::new(false);

/// Whether the X server has gone, or has closed this program's connection.
pub(super) fn is_disconnected() -> bool {
    IS_DISCONNECTED.load(SeqCst)
}

/// A window's connection to an X server.
pub(super) struct X11<'a> {
    xlib: Xlib,
    display: *mut Display,
    id: x11_dl::xlib::Window,
    /// Borrowing the window keeps `display` open.
    _window: &'a Window,
}

impl<'a> X11<'a> {
    /// The window's X11 connection, or `None` on Wayland.
    pub fn of(window: &'a Window) -> Option<Self> {
        let handles =
            (window.display_handle().ok()?.as_raw(), window.window_handle().ok()?.as_raw());
        let (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(id)) = handles else {
            return None;
        };
        let display = display.display?.as_ptr().cast();
        Some(Self { xlib: Xlib::open().ok()?, display, id: id.window, _window: window })
    }

    /// Makes a broken connection set [`is_disconnected`] instead of ending the process. This does
    /// nothing before Xlib 1.7, which always ends the process.
    pub fn survive_disconnection(&self) {
        type ExitHandler = extern "C" fn(*mut Display, *mut c_void);
        type SetExitHandler = unsafe extern "C" fn(*mut Display, ExitHandler, *mut c_void);
        extern "C" fn on_io_error(_: *mut Display) -> c_int {
            IS_DISCONNECTED.store(true, SeqCst);
            0
        }
        extern "C" fn do_not_exit(_: *mut Display, _: *mut c_void) {}

        // SAFETY: both names end in NUL. The library is the one that winit has loaded, and as it is
        // never closed here, the address stays valid.
        let address = unsafe {
            let library = libc::dlopen(c"libX11.so.6".as_ptr(), libc::RTLD_LAZY);
            libc::dlsym(library, c"XSetIOErrorExitHandler".as_ptr())
        };
        if !address.is_null() {
            // SAFETY: `SetExitHandler` is that function's signature in Xlib.h. The display is open,
            // and the handlers are plain functions that call nothing in Xlib.
            unsafe {
                let set = std::mem::transmute::<*mut c_void, SetExitHandler>(address);
                set(self.display, do_not_exit, std::ptr::null_mut());
                (self.xlib.XSetIOErrorHandler)(Some(on_io_error));
            }
        }
    }

    /// The pointer's position from the window's top left, unless it is on another screen.
    pub fn pointer(&self) -> Option<PhysicalPosition<f64>> {
        self.query_pointer().0
    }

    /// Whether the keyboard's current layout uses an alphabet other than Latin.
    pub fn has_non_latin_layout(&self) -> bool {
        const D_KEY: u8 = 40;
        // Bits 13 and 14 of the keyboard's state hold the layout's number.
        let layout = (self.query_pointer().1 >> 13 & 3) as c_int;
        // SAFETY: the borrowed window keeps the display open, and Xlib checks the other arguments' ranges.
        let symbol = unsafe { (self.xlib.XkbKeycodeToKeysym)(self.display, D_KEY, layout, 0) };
        // The keysyms of the Latin alphabets all lie below 0x400.
        symbol >= 0x400
    }

    /// The pointer's place, and the state of the keyboard.
    fn query_pointer(&self) -> (Option<PhysicalPosition<f64>>, u32) {
        let (mut root, mut child, mut state) = (0, 0, 0);
        let [mut root_x, mut root_y, mut x, mut y] = [0; 4];
        // SAFETY: the borrowed window keeps the display open, and each pointer is to a local of the
        // type that Xlib writes.
        let is_here = unsafe {
            (self.xlib.XQueryPointer)(
                self.display,
                self.id,
                &mut root,
                &mut child,
                &mut root_x,
                &mut root_y,
                &mut x,
                &mut y,
                &mut state,
            )
        };
        ((is_here != 0).then(|| PhysicalPosition::new(x.into(), y.into())), state)
    }
}
