//! The benchmark workloads on legion, hecs, Bevy and flecs.
//!
//! They are compiled here, apart from Filbert, so that changing the engine doesn't rebuild them.
//! Where a library has several ways to do a workload each is a case, and the fastest counts.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod bevy_boids;
#[cfg(feature = "peers")]
mod bevy_tree;
#[cfg(feature = "peers")]
mod by_hand;
#[cfg(feature = "peers")]
mod flecs;
#[cfg(feature = "peers")]
mod hecs;
#[cfg(feature = "peers")]
mod legion;

/// Adds every peer's cases.
#[cfg(feature = "peers")]
pub fn add_cases(suite: &mut filbert_bench_workloads::Suite) {
    legion::add_cases(suite);
    hecs::add_cases(suite);
    bevy::add_cases(suite);
    bevy_tree::add_cases(suite);
    flecs::add_cases(suite);
    by_hand::add_cases(suite);
}

/// Adds nothing: the peers are built only with the `peers` feature.
#[cfg(not(feature = "peers"))]
pub fn add_cases(_: &mut filbert_bench_workloads::Suite) {}

/// The peers' cases of the boids workload; none without the `peers` feature.
pub const BOIDS: &[filbert_bench_workloads::boids::Case] = cfg_select! {
    feature = "peers" => { bevy_boids::CASES }
    _ => { &[] }
};
