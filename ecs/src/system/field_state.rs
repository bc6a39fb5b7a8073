//! What the code that `#[derive(SystemParam)]` generates is built from.

use super::{BoxError, Context, ParamError, Setup, SystemParam};
use crate::World;
use crate::misuse::Check;

/// The state of one field of a derived parameter.
///
/// It carries the field's type, so the generated methods infer that type instead of repeating it.
#[doc(hidden)]
pub struct FieldState<P: SystemParam>(P::State);

impl<P: SystemParam> FieldState<P> {
    /// Declares the field's access, and makes its state.
    pub fn init<Verdict>(setup: &mut Setup<'_>) -> Result<Self, ParamError>
    where
        P: Check<Verdict>,
    {
        P::init(setup).map(Self)
    }

    /// Fetches the field for one run.
    ///
    /// # Safety
    /// The state was made for this world, and the caller holds the declared access for `'w`.
    #[inline]
    pub unsafe fn get<'w>(&'w mut self, cx: &Context<'w>) -> Result<P::Item<'w>, ParamError> {
        // SAFETY: the caller made this state for this world, and holds the access that `P` declared.
        unsafe { P::get(&mut self.0, cx) }
    }

    /// Applies the field's queued commands.
    #[inline]
    pub fn apply(&mut self, world: &mut World, report: &mut dyn FnMut(BoxError)) {
        P::apply(&mut self.0, world, report);
    }
}
