//! Knowing when to give working memory back.

/// Counts the frames since some memory was last needed. Loading a level takes far more than
/// playing it, and that much shouldn't be kept for good.
#[derive(Default)]
pub(crate) struct Idle(u32);

impl Idle {
    /// Long enough that work which comes every so often keeps its memory.
    const FRAMES: u32 = 120;

    /// Call it once a frame. It returns true once for each long rest.
    pub fn has_rested(&mut self, is_busy: bool) -> bool {
        self.0 = if is_busy { 0 } else { self.0.saturating_add(1) };
        self.0 == Self::FRAMES
    }
}
