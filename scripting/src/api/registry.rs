//! The functions that a world offers to its scripts.

use filbert_ecs::{
    World,
    reflect::{Decoder, Encoder, Reflect, Shape},
};
use rustc_hash::FxHashMap;

use super::{
    Failure, ScriptFunction, builtin,
    function::Erased,
    generate,
    signature::{Form, Signature},
};
use crate::Source;

/// The Rust functions that a world's scripts can call. Their C# declarations are generated, along
/// with a class for each reflected component: see [`source`](Self::source).
///
/// ```
/// use filbert_ecs::World;
/// use filbert_scripting::ScriptApi;
///
/// let mut world = World::new();
/// ScriptApi::of(&mut world).add(
///     "Words.TryParse(text, out number)",
///     "Reads a whole number.",
///     |_: &mut World, text: String, number: &mut i32| text.parse().map(|n| *number = n).is_ok(),
/// );
/// ```
///
/// It is a transient resource, so give a fork a clone.
#[derive(Clone)]
pub struct ScriptApi {
    functions: FxHashMap<Box<[u8]>, Erased>,
    pub(super) signatures: Vec<Signature>,
    /// Types that C# needs though no function or component mentions them.
    pub(super) shapes: Vec<Shape>,
    /// How many of the world's types were registered when `hide_state` was last called.
    pub(super) hidden_state: usize,
}

impl ScriptApi {
    /// The world's functions, which start as those that [`install`](crate::install) provides.
    pub fn of(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            let (functions, signatures, shapes) = Default::default();
            let mut api = Self { functions, signatures, shapes, hidden_state: 0 };
            builtin::add(&mut api);
            world.insert_transient(api);
        }
        world.resource_mut().expect("it was just inserted")
    }

    /// Adds a method, in place of any with that name and number of parameters.
    ///
    /// The signature is C# without its types: `Class.Name(a, ref b, out c, d = 1)`. The method is
    /// static, unless the class is a component or `Entity` and the first parameter is `this`. An
    /// `out` list becomes a `List<T>` that the caller passes and the call refills.
    ///
    /// An argument that is a destroyed entity throws before the function is called.
    ///
    /// # Panics
    /// If the signature doesn't fit the function.
    #[track_caller]
    pub fn add<M, F: ScriptFunction<M>>(
        &mut self,
        signature: &str,
        doc: &str,
        function: F,
    ) -> &mut Self {
        self.declare(signature, doc, function, (Form::Method, 0));
        self
    }

    /// Like [`add`](Self::add), but beside the methods that have that name already. Its parameters'
    /// types must differ from theirs.
    #[track_caller]
    pub fn add_overload<M, F: ScriptFunction<M>>(
        &mut self,
        signature: &str,
        doc: &str,
        function: F,
    ) -> &mut Self {
        let overload = self.signatures.iter().filter(|it| it.is_named_as(signature)).count();
        self.declare(signature, doc, function, (Form::Method, overload));
        self
    }

    /// Adds a read-only property: `Class.Name`, or `Class.Name(this)`. It panics as `add` does.
    #[track_caller]
    pub fn add_getter<M>(
        &mut self,
        signature: &str,
        doc: &str,
        get: impl ScriptFunction<M>,
    ) -> &mut Self {
        self.declare(signature, doc, get, (Form::Getter, 0));
        self
    }

    /// Adds a property. `set` takes what `get` takes, and then what `get` gives.
    #[track_caller]
    pub fn add_property<GM, G: ScriptFunction<GM>, SM, S: ScriptFunction<SM>>(
        &mut self,
        signature: &str,
        doc: &str,
        get: G,
        set: S,
    ) -> &mut Self {
        let (mut expected, result) = G::shapes();
        expected.extend(result.map(|shape| (shape, false)));
        assert!(S::shapes().0 == expected, "the setter of `{signature}` doesn't fit its getter");
        let key = self.declare(signature, doc, get, (Form::Property, 0)).setter_key();
        self.add_undeclared(&key, set)
    }

    /// Adds a function that hand-written C# calls by this name. Nothing is generated for it.
    #[doc(hidden)]
    pub fn add_undeclared<M>(&mut self, name: &str, function: impl ScriptFunction<M>) -> &mut Self {
        self.add_erased(name, function.erase(0))
    }

    /// Generates a C# type for `T`, such as the argument of one of a game's [`Callbacks`](crate::Callbacks).
    pub fn add_type<T: Reflect>(&mut self) -> &mut Self {
        self.shapes.push(T::shape());
        self
    }

    /// Generates no class for what `register_state` has registered so far. The engine calls this
    /// before a game's plugins, since its own state is resources and events.
    #[doc(hidden)]
    pub fn hide_state(world: &mut World) {
        let count = world.components().iter().len();
        Self::of(world).hidden_state = count;
    }

    /// The C# for a world's components and functions, to compile together with its scripts.
    pub fn source(world: &mut World) -> Source {
        let api = Self::of(world).clone();
        Source::new(generate::FILE_NAME, generate::source(&api, world.components().iter()))
    }

    pub(super) fn add_erased(&mut self, name: &str, function: Erased) -> &mut Self {
        self.functions.insert(name.as_bytes().into(), function);
        self
    }

    pub(crate) fn call(
        world: &mut World,
        name: &[u8],
        arguments: &[u8],
        reply: &mut Encoder,
    ) -> Result<(), Failure> {
        let Some(function) = Self::of(world).functions.get(name).cloned() else {
            let name = String::from_utf8_lossy(name);
            let name = name.split(['/', '=']).next().unwrap_or_default();
            return Err(Failure::Refused(format!("{name} is not available in this world")));
        };
        function(world, &mut Decoder::new(arguments), reply)
    }

    #[track_caller]
    fn declare<M, F: ScriptFunction<M>>(
        &mut self,
        text: &str,
        doc: &str,
        function: F,
        (form, overload): (Form, usize),
    ) -> &Signature {
        let signature = match Signature::parse(text, doc, F::shapes(), form) {
            Ok(signature) if generate::can_declare(&signature) => {
                Signature { overload, ..signature }
            }
            Ok(_) => panic!("`{text}` uses a `Value` or an `Option<Option<_>>`, which C# can't"),
            Err(problem) => panic!("the signature `{text}` is wrong: {problem}"),
        };
        let key = signature.key();
        self.add_erased(&key, function.erase(signature.outs()));
        self.signatures.retain(|other| other.key() != key);
        self.signatures.push(signature);
        &self.signatures[self.signatures.len() - 1]
    }
}
