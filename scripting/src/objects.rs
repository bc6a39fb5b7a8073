//! Calls from Rust into C#, by name. They use .NET's reflection, so they are for occasional use.

use filbert_ecs::{
    Entity, World,
    reflect::{DecodeError, Decoder, Reflect, Value},
};

use crate::{host::Request, messages};

/// An object or class in a world's scripts.
///
/// Values are converted to the C# type that is expected: numbers, strings, entities, assets, enums
/// by name, vectors, arrays and `List`s from lists, and structs and classes from fields. Field
/// names match regardless of case and underscores. Null is `Value::Option(None)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptObject(Target);

#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
enum Target {
    #[default]
    Nothing,
    Class(String),
    Script(Entity, String),
    Created(u64),
}

/// The message that `Objects.cs` reads.
#[derive(Clone, Default, Reflect)]
struct ObjectRequest {
    target: Target,
    member: String,
    values: Vec<Value>,
}

/// Why a call into C# failed. No script is disabled for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The world has no scripts that load, or one of them is in the middle of calling Rust.
    #[error("this world's scripts are not loaded, or are running")]
    Unavailable,
    /// There is no such class, object or member, or the values don't fit it.
    #[error("{0}")]
    Mismatch(String),
    /// The C# code threw this, at this file and line.
    #[error("{0}")]
    Exception(String),
}

impl ScriptObject {
    /// The static members of any class, by its full name.
    pub fn class(name: &str) -> Self {
        Self(Target::Class(name.into()))
    }

    /// An entity's first script of this class.
    pub fn script(entity: Entity, class: &str) -> Self {
        Self(Target::Script(entity, class.into()))
    }

    /// Creates an object of any class. It belongs to no entity and no snapshot, and lives until it
    /// is released or the scripts are loaded again.
    pub fn create(world: &mut World, class: &str, arguments: &[Value]) -> Result<Self, CallError> {
        let id = Self::class(class).request_as(world, Request::Create, "", arguments)?;
        Ok(Self(Target::Created(id)))
    }

    /// Calls the overload of a method, public or not, that best fits the arguments. Arguments for
    /// `ref` and `out` parameters are overwritten; pass any value for an `out`. A `void` method
    /// returns `Value::default()`.
    pub fn call(
        &self,
        world: &mut World,
        method: &str,
        arguments: &mut [Value],
    ) -> Result<Value, CallError> {
        let values: Vec<Option<Value>> =
            self.request_as(world, Request::Call, method, arguments)?;
        let mut values = values.into_iter();
        for (argument, new) in arguments.iter_mut().zip(&mut values) {
            if let Some(new) = new {
                *argument = new;
            }
        }
        Ok(values.next().flatten().unwrap_or_default())
    }

    /// Reads a field or property, public or not.
    pub fn get(&self, world: &mut World, member: &str) -> Result<Value, CallError> {
        self.request_as(world, Request::Get, member, &[])
    }

    /// Writes a field or property, public or not.
    pub fn set(&self, world: &mut World, member: &str, value: Value) -> Result<(), CallError> {
        self.request_as::<[u8; 0]>(world, Request::Set, member, &[value]).map(drop)
    }

    /// Lets .NET collect an object from [`create`](Self::create).
    pub fn release(self, world: &mut World) {
        // A failure means that the object is already gone.
        _ = self.request_as::<[u8; 0]>(world, Request::Release, "", &[]);
    }

    /// Sends a request about this object, and decodes the result. The reply is a status byte,
    /// followed by the result or an error message.
    fn request_as<T: Reflect>(
        &self,
        world: &mut World,
        what: Request,
        member: &str,
        values: &[Value],
    ) -> Result<T, CallError> {
        let (target, member, values) = (self.0.clone(), member.into(), values.into());
        let request = messages::encode(&ObjectRequest { target, member, values });
        let reply = crate::play::request(world, what, &request);
        let reply = reply.ok_or(CallError::Unavailable)?;
        let read = |reply: &mut Decoder<'_>| -> Result<_, DecodeError> {
            Ok(match u8::decode(reply)? {
                0 => Ok(T::decode(reply)?),
                1 => Err(CallError::Mismatch(String::decode(reply)?)),
                _ => Err(CallError::Exception(String::decode(reply)?)),
            })
        };
        read(&mut Decoder::new(&reply)).map_err(|error| CallError::Mismatch(error.to_string()))?
    }
}
