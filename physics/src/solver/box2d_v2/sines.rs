//! Gives `box2d-rs` the same sines on every platform.
//!
//! It calls `f32::sin` and `f32::cos`, and offers no way to replace them. Those compile to calls of
//! the C library's functions, whose last bits vary between systems. The linker prefers a program's
//! own definitions, so these take their place, for all the code in the program.
//!
//! The compiler may merge a sine and a cosine into one `sincosf`, so all three share their code.

use filbert_scene::portable::libm;

// SAFETY: this has the signature and the meaning of the C function that it replaces.
#[unsafe(no_mangle)]
extern "C" fn sinf(angle: f32) -> f32 {
    libm::sincosf(angle).0
}

// SAFETY: this has the signature and the meaning of the C function that it replaces.
#[unsafe(no_mangle)]
extern "C" fn cosf(angle: f32) -> f32 {
    libm::sincosf(angle).1
}

/// # Safety
/// Both pointers must be valid for writes.
// SAFETY: this has the signature and the meaning of the C function that it replaces.
#[unsafe(no_mangle)]
unsafe extern "C" fn sincosf(angle: f32, sin: *mut f32, cos: *mut f32) {
    // SAFETY: the caller guarantees that both pointers are valid for writes.
    unsafe { (*sin, *cos) = libm::sincosf(angle) };
}

/// MinGW keeps this in one object file with `sincosf`. If a program took it from there, it would
/// have two of those, and would not link.
///
/// # Safety
/// Both pointers must be valid for writes.
// SAFETY: this has the signature and the meaning of the C function that it replaces.
#[cfg(all(windows, target_env = "gnu"))]
#[unsafe(no_mangle)]
unsafe extern "C" fn sincos(angle: f64, sin: *mut f64, cos: *mut f64) {
    // SAFETY: the caller guarantees that both pointers are valid for writes.
    unsafe { (*sin, *cos) = libm::sincos(angle) };
}
