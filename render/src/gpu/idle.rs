//! Decides when to free scratch memory.

/// Counts the frames since some scratch memory was last needed. Loading a level needs far more of
/// it than playing does, so the peak shouldn't be kept forever.
#[derive(Default)]
pub(crate) struct IdleTimer(u32);

impl IdleTimer {
    /// The timeout is long enough that periodic work keeps its memory.
    const TIMEOUT_FRAMES: u32 = 120;

    /// Counts one frame. Returns true once in each idle period, when the timeout is reached.
    pub fn tick(&mut self, is_busy: bool) -> bool {
        self.0 = if is_busy { 0 } else { self.0.saturating_add(1) };
        self.0 == Self::TIMEOUT_FRAMES
    }
}
