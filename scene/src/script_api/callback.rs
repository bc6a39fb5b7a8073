//! Declares a method that Rust calls on scripts.

use std::fmt;
use std::marker::PhantomData;

use filbert_ecs::reflect::{Reflect, Shape};

use crate::script_api::signature::{Parameter, Passing, can_cross, identifier};

/// A method that Rust calls on scripts, such as `OnCollisionEnter`. `T` is its argument's type.
///
/// Write it once as a constant. [`ScriptApi::add_callback`](super::ScriptApi::add_callback) lists
/// it in the C# reference, and a [`Callbacks`](super::Callbacks) batch calls it.
///
/// ```
/// use filbert_ecs::World;
/// use filbert_scene::script_api::{Callback, Callbacks, ScriptApi};
///
/// const ON_SPOKEN_TO: Callback<String> =
///     Callback::with_argument("OnSpokenTo", "words", "Called when the player talks to it.");
///
/// let mut world = World::new();
/// ScriptApi::of(&mut world).add_callback(ON_SPOKEN_TO);
///
/// let (guard, mut callbacks) = (world.spawn(()), Callbacks::default());
/// callbacks.queue_with(&world, guard, ON_SPOKEN_TO, &"Hello".to_owned());
/// callbacks.run(&mut world);
/// ```
pub struct Callback<T = ()> {
    pub(super) name: &'static str,
    doc: &'static str,
    argument: Option<Argument>,
    argument_type: PhantomData<fn(&T)>,
}

#[derive(Clone, Copy)]
struct Argument {
    name: &'static str,
    shape: fn() -> Result<Shape, String>,
}

/// A [`Callback`] as the registry holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallbackSignature {
    /// The method's name.
    pub name: String,
    /// The method's documentation.
    pub doc: String,
    /// The method's parameter, if it has one.
    pub parameter: Option<Parameter>,
}

impl Callback {
    /// A callback with no argument. `doc` says when it is called.
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        Self { name, doc, argument: None, argument_type: PhantomData }
    }
}

impl<T: Reflect> Callback<T> {
    /// A callback with one argument, which the reference calls `argument`. `T` is an `Entity`, a
    /// `String`, a struct with named fields, or an enum with fields.
    pub const fn with_argument(
        name: &'static str,
        argument: &'static str,
        doc: &'static str,
    ) -> Self {
        let argument = Some(Argument { name: argument, shape: argument_shape::<T> });
        Self { name, doc, argument, argument_type: PhantomData }
    }
}

impl<T> Callback<T> {
    /// Checks that a script could declare this method and receive its argument.
    pub(super) fn signature(self) -> Result<CallbackSignature, String> {
        let parameter = self.argument.map(Argument::parameter).transpose()?;
        Ok(CallbackSignature { name: identifier(self.name)?, doc: self.doc.into(), parameter })
    }
}

// Deriving these three would require the same traits of `T`.
impl<T> Copy for Callback<T> {}

impl<T> Clone for Callback<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Callback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Callback").field(&self.name).finish()
    }
}

impl Argument {
    fn parameter(self) -> Result<Parameter, String> {
        let (name, shape) = (identifier(self.name)?, (self.shape)()?);
        Ok(Parameter { name, passing: Passing::Value, default: None, shape })
    }
}

impl CallbackSignature {
    /// The type of the argument, if it has one.
    pub(super) fn argument_shape(&self) -> Option<&Shape> {
        self.parameter.as_ref().map(|parameter| &parameter.shape)
    }
}

/// The shape of `T`, if the host can pass a `T` to a callback. The host recognises an argument by
/// its type's name, which rules out a newtype: it has another type's shape under its own name.
fn argument_shape<T: Reflect>() -> Result<Shape, String> {
    let (name, shape) = (T::name(), T::shape());
    let is_recognised = match &shape {
        Shape::Entity => name == "Entity",
        Shape::String => name == "String",
        Shape::Struct(it) => name == it.name,
        Shape::Enum(it) => name == it.name && it.variants.iter().any(|it| !it.fields.is_empty()),
        _ => false,
    };
    if !is_recognised {
        Err(format!("scripts can't receive a `{name}`, so make it a named field of a struct"))
    } else if !can_cross(&shape) {
        Err(format!("`{name}` holds a `Value` or an `Option<Option<_>>`, which C# can't"))
    } else {
        Ok(shape)
    }
}
