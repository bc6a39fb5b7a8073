//! Calls from Rust into C#, by name. They use .NET's reflection, so they are for occasional use.

use filbert_ecs::{
    Entity, World,
    reflect::{DecodeError, Decoder, Encoder, Reflect, Value},
};

use super::Request;

/// An object or class in a world's scripts.
///
/// Values convert to the type that C# wants: numbers, strings, entities, assets, enums by name,
/// vectors, arrays and `List`s from lists, and structs and classes from fields, whose names match
/// whatever their case and underscores. Null is `Value::Option(None)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptObject(Target);

#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
enum Target {
    #[default]
    Nothing,
    Class(String),
    Script(Entity, String),
    Made(u64),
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

    /// Makes an object of any class. It belongs to no entity and no snapshot, and lasts until it
    /// is released or the scripts are loaded afresh.
    pub fn create(world: &mut World, class: &str, arguments: &[Value]) -> Result<Self, CallError> {
        let id = Self::class(class).ask(world, Request::Create, "", arguments)?;
        Ok(Self(Target::Made(id)))
    }

    /// Calls the first method of this name, public or not, that the arguments fit. Those that are
    /// `ref` or `out` are replaced; pass anything for an `out`. `void` gives `Value::default()`.
    pub fn call(
        &self,
        world: &mut World,
        method: &str,
        arguments: &mut [Value],
    ) -> Result<Value, CallError> {
        let values: Vec<Option<Value>> = self.ask(world, Request::Call, method, arguments)?;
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
        self.ask(world, Request::Get, member, &[])
    }

    /// Writes a field or property, public or not.
    pub fn set(&self, world: &mut World, member: &str, value: Value) -> Result<(), CallError> {
        self.ask::<[u8; 0]>(world, Request::Set, member, &[value]).map(drop)
    }

    /// Lets .NET collect an object from [`create`](Self::create).
    pub fn release(self, world: &mut World) {
        // If it fails, the object has gone already.
        _ = self.ask::<[u8; 0]>(world, Request::Release, "", &[]);
    }

    /// The request and the reply are laid out for `Objects.cs`.
    fn ask<T: Reflect>(
        &self,
        world: &mut World,
        what: Request,
        member: &str,
        values: &[Value],
    ) -> Result<T, CallError> {
        let mut request = Encoder::new();
        self.0.encode(&mut request);
        request.text(member);
        request.length(values.len());
        values.iter().for_each(|value| value.encode(&mut request));
        let reply = crate::play::request(world, what, request.as_bytes());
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
