//! Turns functions into systems.

use std::marker::PhantomData;

use super::{BoxError, Context, ParamError, Setup, System, SystemParam};
use crate::World;
use crate::misuse::Check;

/// What a system or a queued command may return: `()` or `Result<(), E>`.
#[diagnostic::on_unimplemented(
    message = "a system or a command returns `()` or `Result<(), E>`, not `{Self}`",
    note = "to discard the value, end its last expression with `;`"
)]
pub trait SystemOutput {
    #[doc(hidden)]
    fn into_result(self) -> Result<(), BoxError>;
}

impl SystemOutput for () {
    #[inline]
    fn into_result(self) -> Result<(), BoxError> {
        Ok(())
    }
}

impl<E: Into<BoxError>> SystemOutput for Result<(), E> {
    #[inline]
    fn into_result(self) -> Result<(), BoxError> {
        self.map_err(Into::into)
    }
}

/// A function of up to 16 [`SystemParam`](trait@SystemParam)s. `Marker` is its signature.
pub trait SystemFunction<Marker>: Send + 'static {
    /// Its parameters, as a tuple.
    type Params: SystemParam;
    /// What it returns.
    type Output;

    #[doc(hidden)]
    fn call(&mut self, params: <Self::Params as SystemParam>::Item<'_>) -> Self::Output;
}

/// `FnMut` with its arguments as a tuple. Asking for this, rather than for `FnMut` itself, also
/// admits a system that is returned as `impl FnMut(…)`.
#[doc(hidden)]
pub trait Call<Arguments, Output> {
    fn call_with(&mut self, arguments: Arguments) -> Output;
}

macro_rules! impl_system_function {
    ($($T:ident $index:tt),*) => {
        #[allow(unused_variables)]
        impl<Function: FnMut($($T),*) -> Output, Output, $($T),*> Call<($($T,)*), Output> for Function {
            #[inline]
            fn call_with(&mut self, arguments: ($($T,)*)) -> Output {
                self($(arguments.$index),*)
            }
        }

        // The first bound infers the parameters' types. The second allows a call with any lifetime.
        impl<Function, Output, Verdict, $($T: SystemParam),*>
            SystemFunction<(fn($($T),*) -> Output, Verdict)> for Function
        where
            ($($T,)*): Check<Verdict>,
            Function: FnMut($($T),*) -> Output + Send + 'static,
            Function: for<'w> Call<($($T::Item<'w>,)*), Output>,
        {
            type Params = ($($T,)*);
            type Output = Output;

            #[inline]
            fn call(&mut self, params: <Self::Params as SystemParam>::Item<'_>) -> Output {
                self.call_with(params)
            }
        }
    };
}

for_each_tuple!(impl_system_function);

/// Runs a function as a system. It is a trait of the function, because the compiler then puts `run`
/// in the same codegen unit as the function, and can inline the function into it.
trait Run<Marker>: SystemFunction<Marker> {
    /// Fetches the parameters and calls the function.
    ///
    /// # Safety
    /// `init` made the state for this world, and the caller holds the access that it declared.
    unsafe fn run(
        &mut self,
        state: &mut <Self::Params as SystemParam>::State,
        cx: &Context<'_>,
    ) -> Result<Self::Output, ParamError>;
}

impl<Marker, F: SystemFunction<Marker>> Run<Marker> for F {
    #[inline(never)]
    unsafe fn run(
        &mut self,
        state: &mut <F::Params as SystemParam>::State,
        cx: &Context<'_>,
    ) -> Result<F::Output, ParamError> {
        // SAFETY: the caller guarantees that `init` made this state for this world, and holds the
        // access that it declared.
        let mut work = move || Ok(self.call(unsafe { F::Params::get(state, cx) }?));
        if F::Params::HAS_QUERY {
            // A `for` loop's body is part of the function, so the whole function is compiled for
            // each width of vector.
            cx.world.simd.run(work)
        } else {
            work()
        }
    }
}

/// A function, with `finish` to convert what it returns.
pub(crate) struct FunctionSystem<Marker, F: SystemFunction<Marker>, Finish> {
    function: F,
    finish: Finish,
    state: Option<<F::Params as SystemParam>::State>,
    marker: PhantomData<fn() -> Marker>,
}

impl<Marker, F: SystemFunction<Marker>, Finish> FunctionSystem<Marker, F, Finish> {
    pub fn new(function: F, finish: Finish) -> Self {
        Self { function, finish, state: None, marker: PhantomData }
    }
}

impl<Marker: 'static, F, Finish, Output> System for FunctionSystem<Marker, F, Finish>
where
    F: SystemFunction<Marker>,
    Finish: Fn(F::Output) -> Output + Send + 'static,
{
    type Output = Output;

    fn init(&mut self, setup: &mut Setup<'_>) -> Result<(), ParamError> {
        self.state = None;
        self.state = Some(F::Params::init(setup)?);
        Ok(())
    }

    unsafe fn run(&mut self, cx: &Context<'_>) -> Result<Output, ParamError> {
        let state = self.state.as_mut().expect("systems are prepared before they run");
        // SAFETY: the caller guarantees that `init` made this state for this world, and holds the
        // access that it declared.
        unsafe { self.function.run(state, cx) }.map(&self.finish)
    }

    fn apply(&mut self, world: &mut World, report: &mut dyn FnMut(BoxError)) {
        if let Some(state) = &mut self.state {
            F::Params::apply(state, world, report);
        }
    }
}

/// A system that takes `&mut World`, and so runs alone.
pub(crate) struct ExclusiveSystem<F>(pub F);

impl<F, Output> System for ExclusiveSystem<F>
where
    F: FnMut(&mut World) -> Output + Send + 'static,
    Output: SystemOutput,
{
    type Output = Result<(), BoxError>;

    fn init(&mut self, setup: &mut Setup<'_>) -> Result<(), ParamError> {
        // This bypasses `Setup::add`, since exclusive access conflicts with everything, even an
        // empty access.
        setup.access.exclusive = true;
        Ok(())
    }

    unsafe fn run(&mut self, _: &Context<'_>) -> Result<Self::Output, ParamError> {
        unreachable!("exclusive systems run alone")
    }

    fn run_exclusive(&mut self, world: &mut World) -> Self::Output {
        (self.0)(world).into_result()
    }
}
