//! Pins hashes that must be the same on every platform, in any build with any of the features.
//!
//! A change to the engine may change them. Take the new values from x86-64 Linux, and then run
//! these tests on the other platforms. `.ci/test-arm` does that for ARM.

mod exchange;
mod features;
mod game;
mod imports;
#[cfg(feature = "physics")]
mod physics;
mod simulations;

#[track_caller]
fn assert_pinned(what: &str, hash: u64, pinned: u64) {
    assert!(hash == pinned, "{what}: the hash is {hash:#018x}, not {pinned:#018x}");
}
