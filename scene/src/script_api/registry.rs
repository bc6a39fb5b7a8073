//! The functions that a world offers to its scripts.

use std::sync::Arc;

use filbert_ecs::reflect::{Encoder, Reflect, Shape};
use filbert_ecs::{ComponentId, World};
use rustc_hash::FxHashMap;

use crate::script_api::callback::{Callback, CallbackSignature};
use crate::script_api::function::{Failure, Function, RawFunction, ScriptFunction};
use crate::script_api::signature::{MemberKind, Signature};
use crate::script_api::{FunctionTable, SystemParameter};

/// The Rust functions that a world's scripts can call. Their C# declarations are generated, along
/// with a class for each reflected component.
///
/// ```
/// use filbert_ecs::World;
/// use filbert_scene::script_api::ScriptApi;
///
/// let mut world = World::new();
/// ScriptApi::of(&mut world).add(
///     "Words.TryParse(text, out number)",
///     "Reads a whole number.",
///     |_: &mut World, text: String, number: &mut i32| text.parse().map(|n| *number = n).is_ok(),
/// );
/// ```
///
/// It is a transient resource, so it is no part of a snapshot or a hash. A fork gets a clone.
#[derive(Clone, Default)]
pub struct ScriptApi(Arc<Registry>);

#[derive(Clone, Default)]
pub(super) struct Registry {
    functions: FunctionTable,
    pub signatures: Vec<Signature>,
    pub system_parameters: Vec<SystemParameter>,
    callbacks: Vec<CallbackSignature>,
    types: Vec<Shape>,
    /// Documentation, by the name of a C# class.
    class_descriptions: FxHashMap<String, String>,
    /// Pairs of a component's name and a field's.
    hidden_fields: Vec<(String, &'static str)>,
    /// How many types the world had when `hide_registered_state` was last called.
    hidden_state: usize,
    callback_handler: Option<CallbackHandler>,
    key_reader: Option<fn(&World, &mut [u8])>,
}

impl ScriptApi {
    /// The world's registry, which is added if the world has none.
    pub fn of(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            world.insert_transient(Self::default());
            world.clone_into_forks::<Self>();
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
        self.declare(signature, doc, function, (MemberKind::Method, 0));
        self
    }

    /// Like [`add`](Self::add), but keeps the methods that already have that name. Its parameters'
    /// types must differ from theirs.
    #[track_caller]
    pub fn add_overload<M, F: ScriptFunction<M>>(
        &mut self,
        signature: &str,
        doc: &str,
        function: F,
    ) -> &mut Self {
        let overload = self.0.signatures.iter().filter(|it| it.is_named_as(signature)).count();
        self.declare(signature, doc, function, (MemberKind::Method, overload));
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
        self.declare(signature, doc, get, (MemberKind::Getter, 0));
        self
    }

    /// Adds a property. `set` takes the same parameters as `get`, followed by the new value.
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
        let key = self.declare(signature, doc, get, (MemberKind::Property, 0)).setter_key();
        self.add_undeclared(&key, set)
    }

    /// Adds a function for which no C# is generated. Hand-written C#, such as a generic method,
    /// calls it by this name.
    pub fn add_undeclared<M>(&mut self, name: &str, function: impl ScriptFunction<M>) -> &mut Self {
        self.edit().functions.insert(name, function.erase(0));
        self
    }

    /// Like [`add_undeclared`](Self::add_undeclared), for a function that decodes its own arguments
    /// because their types are known only at run time.
    pub fn add_raw(&mut self, name: &str, function: RawFunction) -> &mut Self {
        self.edit().functions.insert(name, Function::Writes(function));
        self
    }

    /// Declares a callback, in place of any with that name and type of argument. The C# reference
    /// then lists it, and its argument's type is generated.
    ///
    /// # Panics
    /// If one of its names is not an identifier, or if scripts can't receive its argument's type.
    #[track_caller]
    pub fn add_callback<T>(&mut self, callback: Callback<T>) -> &mut Self {
        let signature = match callback.signature() {
            Ok(signature) => signature,
            Err(problem) => panic!("the callback `{}` is wrong: {problem}", callback.name),
        };
        let (registry, shape) = (self.edit(), signature.argument_shape());
        registry.types.extend(shape.cloned());
        registry.callbacks.retain(|it| it.name != signature.name || it.argument_shape() != shape);
        registry.callbacks.push(signature);
        self
    }

    /// Generates a C# type for `T`, such as an argument that is passed to
    /// [`Callbacks::add_with`](crate::script_api::Callbacks::add_with).
    pub fn add_type<T: Reflect>(&mut self) -> &mut Self {
        self.edit().types.push(T::shape());
        self
    }

    /// Documents a generated class. Use it for a static class that functions are added to, or for a
    /// component whose reflection carries no documentation, such as a newtype.
    pub fn describe_class(&mut self, class: &str, doc: &str) -> &mut Self {
        self.edit().class_descriptions.insert(class.into(), doc.into());
        self
    }

    /// Generates no property for one field of the component `T`. Use it for a field whose encoding
    /// doesn't follow its shape, and add functions that reach its contents instead.
    pub fn hide_field<T: Reflect>(&mut self, field: &'static str) -> &mut Self {
        self.edit().hidden_fields.push((T::name().into(), field));
        self
    }

    /// Generates no class for the types that `register_state` has registered so far. The engine
    /// calls this before a game's plugins, since its own state is resources and events.
    pub fn hide_registered_state(world: &mut World) {
        let count = world.components().iter().len();
        Self::of(world).edit().hidden_state = count;
    }

    /// Sets the function that writes the state of every key, a byte each, by key code. Scripts read
    /// keys so often that the host sends them all with each batch of calls.
    pub fn set_key_reader(&mut self, read: fn(&World, &mut [u8])) -> &mut Self {
        self.edit().key_reader = Some(read);
        self
    }

    pub(super) fn edit(&mut self) -> &mut Registry {
        Arc::make_mut(&mut self.0)
    }

    #[track_caller]
    fn declare<M, F: ScriptFunction<M>>(
        &mut self,
        text: &str,
        doc: &str,
        function: F,
        (kind, overload): (MemberKind, usize),
    ) -> &Signature {
        let signature = match Signature::parse(text, doc, F::shapes(), kind) {
            Ok(signature) if signature.can_cross() => Signature { overload, ..signature },
            Ok(_) => panic!("`{text}` uses a `Value` or an `Option<Option<_>>`, which C# can't"),
            Err(problem) => panic!("the signature `{text}` is wrong: {problem}"),
        };
        self.edit().functions.insert(&signature.key(), function.erase(signature.out_mask()));
        let signatures = &mut self.edit().signatures;
        signatures.retain(|other| !other.has_same_key(&signature));
        signatures.push(signature);
        &signatures[signatures.len() - 1]
    }
}

/// The methods that a scripting host calls.
impl ScriptApi {
    /// The members to generate, in the order in which they were added.
    pub fn signatures(&self) -> &[Signature] {
        &self.0.signatures
    }

    /// The functions, for a host that calls them by number.
    #[inline]
    pub fn functions(&self) -> &FunctionTable {
        &self.0.functions
    }

    /// The parameters from [`add_system_parameter`](Self::add_system_parameter).
    pub fn system_parameters(&self) -> &[SystemParameter] {
        &self.0.system_parameters
    }

    /// The callbacks from [`add_callback`](Self::add_callback).
    pub fn callbacks(&self) -> &[CallbackSignature] {
        &self.0.callbacks
    }

    /// The types from [`add_type`](Self::add_type), and those of the callbacks' arguments.
    pub fn types(&self) -> &[Shape] {
        &self.0.types
    }

    /// The documentation from [`describe_class`](Self::describe_class).
    pub fn class_description(&self, class: &str) -> Option<&str> {
        self.0.class_descriptions.get(class).map(String::as_str)
    }

    /// Whether [`hide_field`](Self::hide_field) has hidden this field.
    pub fn is_field_hidden(&self, component: &str, field: &str) -> bool {
        self.0.hidden_fields.iter().any(|hidden| hidden.0 == component && hidden.1 == field)
    }

    /// Whether [`hide_registered_state`](Self::hide_registered_state) covers this type.
    pub fn is_state_hidden(&self, id: ComponentId) -> bool {
        id.index() < self.0.hidden_state
    }

    /// Calls the function with this [key](Signature::key), and appends its reply.
    pub fn call(
        world: &mut World,
        key: &[u8],
        arguments: &[u8],
        reply: &mut Encoder,
    ) -> Result<(), Failure> {
        let api = Self::of(world).clone();
        api.functions().call(world, api.functions().number_of(key)?, arguments, reply)
    }

    /// Runs the world's [key reader](Self::set_key_reader), if it has one.
    pub fn read_keys(world: &World, states: &mut [u8]) {
        if let Some(read) = world.resource().and_then(|api: &Self| api.0.key_reader) {
            read(world, states);
        }
    }

    /// Sets the function that delivers [`Callbacks`](crate::script_api::Callbacks). Without one
    /// they are dropped.
    pub fn set_callback_handler(&mut self, handler: CallbackHandler) {
        self.edit().callback_handler = Some(handler);
    }

    pub(super) fn callback_handler(&self) -> Option<CallbackHandler> {
        self.0.callback_handler
    }
}

/// Delivers a batch of encoded callbacks. Each is an entity, a method's name, the name of the
/// argument's type (empty if it has none), and the argument's length and bytes.
pub type CallbackHandler = fn(&mut World, &[u8]);
