//! Settings that graphics drivers take only from the environment.

use std::path::Path;
use std::{env, fs};

/// Stops Mesa printing a false error where `XDG_RUNTIME_DIR` isn't set, as in containers and CI.
///
/// Call it first in `main`. It does nothing once the process has a second thread.
///
/// It turns off Mesa's layer for choosing a GPU, unless `DRI_PRIME` or `MESA_VK_DEVICE_SELECT` is
/// set.
pub fn quiet_drivers() {
    // Mesa's layer for choosing a GPU connects to Wayland, which prints an error if that folder
    // isn't set.
    let has_folder = env::var_os("XDG_RUNTIME_DIR").is_some_and(|it| Path::new(&it).is_absolute());
    let needs_layer = ["DRI_PRIME", "MESA_VK_DEVICE_SELECT", "NODEVICE_SELECT"]
        .iter()
        .any(|name| env::var_os(name).is_some());
    if !has_folder && !needs_layer && is_the_only_thread() {
        // SAFETY: `is_the_only_thread` has just found no other thread, and this one has started
        // none since, so nothing else can read or write the environment.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn is_the_only_thread() -> bool {
    cfg!(target_os = "linux")
        && fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1)
}
