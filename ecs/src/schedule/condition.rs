//! Run conditions, and the ways to combine them.
#![allow(unsafe_code)]

use std::convert::identity;

use crate::system::{Context, FunctionSystem, Origin, ParamError, System, SystemFunction};

/// Something that says whether systems run: a function of
/// [`SystemParam`](trait@crate::SystemParam)s that returns `bool`, or a combination of those.
///
/// [`common_conditions`](super::common_conditions) has the usual ones, and `not`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a run condition",
    note = "a condition takes up to 16 system parameters, and returns `bool`"
)]
pub trait Condition<Marker>: Sized {
    /// The condition with its type erased.
    fn into_condition(self) -> RunCondition;

    /// True if both are. `other` is asked only if this is true.
    fn and<M>(self, other: impl Condition<M>) -> RunCondition {
        RunCondition(Expression::And(both(self, other)))
    }

    /// True if either is. `other` is asked only if this is false.
    fn or<M>(self, other: impl Condition<M>) -> RunCondition {
        RunCondition(Expression::Or(both(self, other)))
    }

    /// True if exactly one is.
    fn xor<M>(self, other: impl Condition<M>) -> RunCondition {
        RunCondition(Expression::Xor(both(self, other)))
    }
}

fn both<A, B>(first: impl Condition<A>, second: impl Condition<B>) -> Box<[RunCondition; 2]> {
    Box::new([first.into_condition(), second.into_condition()])
}

/// A [`Condition`] with its type erased.
pub struct RunCondition(Expression);

pub(super) type BoxCondition = Box<dyn System<Output = bool>>;

enum Expression {
    Function(BoxCondition, Box<Origin>),
    Not(Box<RunCondition>),
    And(Box<[RunCondition; 2]>),
    Or(Box<[RunCondition; 2]>),
    Xor(Box<[RunCondition; 2]>),
}

impl Condition<()> for RunCondition {
    fn into_condition(self) -> Self {
        self
    }
}

impl<M: 'static, F: SystemFunction<M, Output = bool>> Condition<(M,)> for F {
    fn into_condition(self) -> RunCondition {
        let function = Box::new(FunctionSystem::new(self, identity));
        RunCondition(Expression::Function(function, Box::new(Origin::of::<F, M>())))
    }
}

impl RunCondition {
    pub(super) fn negated(self) -> Self {
        Self(Expression::Not(Box::new(self)))
    }

    /// Visits the functions that it is made of, from left to right.
    pub(super) fn for_each_function(&mut self, visit: &mut dyn FnMut(&mut BoxCondition, &Origin)) {
        match &mut self.0 {
            Expression::Function(function, origin) => visit(function, origin),
            Expression::Not(inner) => inner.for_each_function(visit),
            Expression::And(both) | Expression::Or(both) | Expression::Xor(both) => {
                both.iter_mut().for_each(|side| side.for_each_function(visit));
            }
        }
    }

    /// # Safety
    /// Each of its functions was prepared for this world, and the caller holds all their access.
    #[inline]
    pub(super) unsafe fn evaluate(&mut self, cx: &Context<'_>) -> Result<bool, ParamError> {
        // SAFETY: the caller prepared every function for this world and holds their access, and
        // they run one after another.
        unsafe {
            Ok(match &mut self.0 {
                Expression::Function(function, _) => match function.run(cx) {
                    Err(error) if error.is_skip() => false,
                    outcome => outcome?,
                },
                Expression::Not(inner) => !inner.evaluate(cx)?,
                Expression::And(both) => both[0].evaluate(cx)? && both[1].evaluate(cx)?,
                Expression::Or(both) => both[0].evaluate(cx)? || both[1].evaluate(cx)?,
                Expression::Xor(both) => both[0].evaluate(cx)? != both[1].evaluate(cx)?,
            })
        }
    }
}
