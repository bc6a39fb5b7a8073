//! Stands in for the scripting host, so that bindings and callbacks are tested with no .NET.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder};
use filbert_scene::script_api::{Failure, ScriptApi};

/// A call to a script function, built up one argument at a time.
pub struct Call<'w> {
    world: &'w mut World,
    key: &'static str,
    arguments: Encoder,
}

/// Starts a call. The key is `Class.Name/N`, where `N` counts the parameters other than `this`.
pub fn call<'w>(world: &'w mut World, key: &'static str) -> Call<'w> {
    Call { world, key, arguments: Encoder::new() }
}

impl Call<'_> {
    pub fn with(mut self, argument: impl Reflect) -> Self {
        argument.encode(&mut self.arguments);
        self
    }

    pub fn with_text(self, text: &str) -> Self {
        self.with(text.to_owned())
    }

    /// Makes a call that must succeed and return nothing.
    #[track_caller]
    pub fn run(self) {
        assert_eq!(self.send().unwrap(), []);
    }

    /// Makes a call that must succeed, and decodes its result.
    #[track_caller]
    pub fn get<T: Reflect>(self) -> T {
        T::decode(&mut Decoder::new(&self.send().unwrap())).unwrap()
    }

    /// Makes a call that must be refused, and returns the exception's message.
    #[track_caller]
    pub fn refusal(self) -> String {
        match self.send() {
            Err(Failure::Refused(message)) => message,
            other => panic!("expected a refusal, found {other:?}"),
        }
    }

    pub fn send(self) -> Result<Vec<u8>, Failure> {
        let mut reply = Encoder::new();
        ScriptApi::call(self.world, self.key.as_bytes(), self.arguments.as_bytes(), &mut reply)?;
        Ok(reply.into_bytes())
    }
}

/// A callback as the host receives it.
#[derive(Debug, PartialEq)]
pub struct Callback {
    pub entity: Entity,
    pub method: String,
    pub argument_type: String,
    pub argument: Vec<u8>,
}

impl Callback {
    #[track_caller]
    pub fn argument<T: Reflect>(&self) -> T {
        assert_eq!(self.argument_type, T::name());
        T::decode(&mut Decoder::new(&self.argument)).unwrap()
    }
}

/// Has the world keep its callbacks for [`take_callbacks`].
pub fn record_callbacks(world: &mut World) {
    world.insert_transient(Vec::<Callback>::new());
    ScriptApi::of(world).set_callback_handler(|world, batch| {
        let mut input = Decoder::new(batch);
        while input.remaining() > 0 {
            let entity = Entity::decode(&mut input).unwrap();
            let [method, argument_type] = [(); 2].map(|()| input.text().unwrap().to_owned());
            let length = input.length().unwrap();
            let argument = input.bytes(length).unwrap().to_vec();
            let callback = Callback { entity, method, argument_type, argument };
            world.resource_mut::<Vec<Callback>>().unwrap().push(callback);
        }
    });
}

pub fn take_callbacks(world: &mut World) -> Vec<Callback> {
    std::mem::take(world.resource_mut().unwrap())
}

/// The entity and method of each callback.
pub fn targets(callbacks: &[Callback]) -> Vec<(Entity, &str)> {
    callbacks.iter().map(|callback| (callback.entity, callback.method.as_str())).collect()
}
