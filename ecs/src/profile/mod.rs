//! Where a schedule's time and a world's memory go.
//!
//! ```
//! use filbert_ecs::prelude::*;
//!
//! fn think() {}
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! schedule.add(Stage::Update, think).start_profiling();
//! for _ in 0..100 {
//!     schedule.run(&mut world)?;
//! }
//! let profile = schedule.profile().unwrap();
//! assert_eq!(profile.system("think").unwrap().timing.calls, 100);
//! println!("{profile}");
//! # Ok::<(), ScheduleError>(())
//! ```
//!
//! Nothing here is part of a world's state, so profiling never changes a result.

mod bench;
mod histogram;
mod laps;
mod recorder;
mod scopes;
mod summary;
mod tables;
pub(crate) mod text;
mod trace;

pub use bench::SystemBench;
pub use histogram::Timing;
pub(crate) use recorder::{Recorder, Sample, TrackId};
pub use scopes::{Device, Scope, Scopes};
pub use summary::{Profile, ScopeProfile, StageProfile, SystemProfile};
pub use tables::{TableReport, TableRow};
pub use trace::{Lane, Span, SpanKind, Trace};

/// The name under which the end of a stage shows, where its systems' commands are applied.
pub(crate) const APPLY_COMMANDS: &str = "apply commands";
