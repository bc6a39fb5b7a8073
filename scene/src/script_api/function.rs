//! Turns a typed Rust function into one that takes and gives bytes.

use std::any::Any;
use std::fmt::Display;
use std::mem;
use std::sync::Arc;

use filbert_ecs::query::WorldView;
use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, Shape};
use filbert_ecs::{Entity, World};

/// Why a call from C# throws.
#[derive(Debug)]
pub enum Failure {
    /// An argument is an entity that has been destroyed.
    Destroyed,
    /// The function refused the call, with this message.
    Refused(String),
}

impl Failure {
    pub(super) fn needs_whole_world() -> Self {
        Self::Refused("A system can't call this function, which needs the whole world.".into())
    }
}

impl From<DecodeError> for Failure {
    fn from(error: DecodeError) -> Self {
        Self::Refused(match error {
            DecodeError::Invalid("variant") => "An enum's value is none of its members.".into(),
            _ => format!("the scripts were compiled for another version of this API: {error}"),
        })
    }
}

/// A function on encoded values. It reads its arguments, and then writes those that are passed by
/// reference, followed by its result.
pub type RawFunction =
    Arc<dyn Fn(&mut World, &mut Decoder<'_>, &mut Encoder) -> Result<(), Failure> + Send + Sync>;

/// Like a [`RawFunction`], for one that only reads.
pub type RawReader =
    Arc<dyn Fn(WorldView<'_>, &mut Decoder<'_>, &mut Encoder) -> Result<(), Failure> + Send + Sync>;

/// A function on encoded values, by what it may do to the world.
#[derive(Clone)]
pub enum Function {
    Writes(RawFunction),
    Reads(RawReader),
}

/// A function that C# can call: `Fn(&mut World, A, B, …) -> R`, with up to eight arguments.
///
/// One that only reads can take `&World` instead, which makes a call cheaper. One that takes a
/// [`WorldView`] can also be [called by systems](super::ScriptApi::add_for_systems).
///
/// An argument is any [`Reflect`] type, or `&mut` one. The result is `()`, a `Reflect` type, or a
/// `Result` of either, whose error becomes an exception.
pub trait ScriptFunction<Marker>: Send + Sync + 'static {
    /// Each parameter's shape and whether it is `&mut`, and the result's shape.
    #[doc(hidden)]
    fn shapes() -> (Vec<(Shape, bool)>, Option<Shape>);

    /// Wraps the function so that it takes and gives bytes. C# sends no value for the `out`
    /// parameters, whose bits are set in `out_mask`.
    #[doc(hidden)]
    fn erase(self, out_mask: u8) -> Function;
}

// Marker types, which keep the blanket implementations of the traits below from overlapping.
pub struct ByValue;
pub struct ByReference;
pub struct NoResult;
pub struct TakesMut;
pub struct TakesRef;
pub struct TakesView;

/// A parameter of a script function. It is decoded as `Stored`, and then passed as `Passed`.
pub trait Argument<Marker> {
    type Stored: Reflect;
    type Passed<'a>;
    const IS_REFERENCE: bool;

    fn pass(stored: &mut Self::Stored) -> Self::Passed<'_>;
}

impl<T: Reflect> Argument<ByValue> for T {
    type Stored = T;
    type Passed<'a> = T;
    const IS_REFERENCE: bool = false;

    fn pass(stored: &mut T) -> T {
        mem::take(stored)
    }
}

impl<T: Reflect> Argument<ByReference> for &mut T {
    type Stored = T;
    type Passed<'a> = &'a mut T;
    const IS_REFERENCE: bool = true;

    fn pass(stored: &mut T) -> &mut T {
        stored
    }
}

/// What a script function may return.
pub trait Reply<Marker> {
    fn result_shape() -> Option<Shape>;
    fn write(self, reply: &mut Encoder) -> Result<(), Failure>;
}

impl<T: Reflect> Reply<ByValue> for T {
    fn result_shape() -> Option<Shape> {
        Some(T::shape())
    }

    fn write(self, reply: &mut Encoder) -> Result<(), Failure> {
        self.encode(reply);
        Ok(())
    }
}

impl Reply<NoResult> for () {
    fn result_shape() -> Option<Shape> {
        None
    }

    fn write(self, _: &mut Encoder) -> Result<(), Failure> {
        Ok(())
    }
}

impl<T: Reply<Marker>, E: Display, Marker> Reply<(Marker,)> for Result<T, E> {
    fn result_shape() -> Option<Shape> {
        T::result_shape()
    }

    fn write(self, reply: &mut Encoder) -> Result<(), Failure> {
        self.map_err(|error| Failure::Refused(error.to_string()))?.write(reply)
    }
}

/// Decodes one argument. It refuses a destroyed entity, so no function has to check for one.
#[inline]
pub fn read_argument<'w, T: Reflect>(
    world: impl Into<WorldView<'w>>,
    input: &mut Decoder<'_>,
) -> Result<T, Failure> {
    let value = T::decode(input)?;
    match (&value as &dyn Any).downcast_ref::<Entity>() {
        Some(&entity) if !world.into().contains(entity) => Err(Failure::Destroyed),
        _ => Ok(value),
    }
}

/// Implements the trait for functions whose first parameter is `$World`. `$lend` makes one from what
/// the erased function is given, and `$view` lends it for reading.
macro_rules! function {
    (
        $Marker:ident, $Kind:ident, $World:ty, |$world:ident| $lend:expr, $view:expr;
        $($index:literal $name:ident $A:ident $M:ident),*
    ) => {
        impl<F, R, RM, $($A, $M),*> ScriptFunction<($Marker, fn($($A),*) -> R, RM, ($($M,)*))> for F
        where
            F: Fn($World, $($A),*) -> R + Send + Sync + 'static,
            F: for<'a> Fn($World, $(<$A as Argument<$M>>::Passed<'a>),*) -> R,
            R: Reply<RM>,
            $($A: Argument<$M>,)*
        {
            fn shapes() -> (Vec<(Shape, bool)>, Option<Shape>) {
                (vec![$((<$A::Stored>::shape(), $A::IS_REFERENCE)),*], R::result_shape())
            }

            #[allow(unused_variables)]
            fn erase(self, out_mask: u8) -> Function {
                // `F` has two `Fn` bounds, so a direct call would be ambiguous. This helper picks
                // one.
                fn call<R, $($A),*>(
                    function: &impl Fn($World, $($A),*) -> R,
                    world: $World,
                    ($($name,)*): ($($A,)*),
                ) -> R {
                    function(world, $($name),*)
                }
                Function::$Kind(Arc::new(move |$world, input, reply| {
                    $(let mut $name: $A::Stored = match out_mask & 1 << $index {
                        0 => read_argument($view, input)?,
                        _ => Default::default(),
                    };)*
                    if input.remaining() != 0 {
                        return Err(DecodeError::Invalid("number of arguments").into());
                    }
                    let arguments = ($($A::pass(&mut $name),)*);
                    let result = call::<R, $($A::Passed<'_>),*>(&self, $lend, arguments);
                    $(if $A::IS_REFERENCE {
                        $name.encode(reply);
                    })*
                    result.write(reply)
                }))
            }
        }
    };
}

macro_rules! functions {
    ($(($($arguments:tt)*))*) => {$(
        function!(TakesMut, Writes, &mut World, |world| world, &*world; $($arguments)*);
        function!(TakesView, Reads, WorldView<'_>, |world| world, world; $($arguments)*);
        function!(
            TakesRef, Reads, &World,
            |world| world.whole().ok_or_else(Failure::needs_whole_world)?, world;
            $($arguments)*
        );
    )*};
}

functions! {
    ()
    (0 a A AM)
    (0 a A AM, 1 b B BM)
    (0 a A AM, 1 b B BM, 2 c C CM)
    (0 a A AM, 1 b B BM, 2 c C CM, 3 d D DM)
    (0 a A AM, 1 b B BM, 2 c C CM, 3 d D DM, 4 e E EM)
    (0 a A AM, 1 b B BM, 2 c C CM, 3 d D DM, 4 e E EM, 5 g G GM)
    (0 a A AM, 1 b B BM, 2 c C CM, 3 d D DM, 4 e E EM, 5 g G GM, 6 h H HM)
    (0 a A AM, 1 b B BM, 2 c C CM, 3 d D DM, 4 e E EM, 5 g G GM, 6 h H HM, 7 i I IM)
}
