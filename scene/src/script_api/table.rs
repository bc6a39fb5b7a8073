//! The registry's functions, numbered so that a host looks each one up by name only once.

use std::hash::BuildHasher;

use filbert_ecs::World;
use filbert_ecs::query::WorldView;
use filbert_ecs::reflect::{Decoder, Encoder};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::function::{Failure, Function};

/// The functions of a [`ScriptApi`](super::ScriptApi).
#[derive(Clone, Default)]
pub struct FunctionTable {
    functions: Vec<Function>,
    by_key: FxHashMap<Box<[u8]>, u32>,
    version: u64,
}

impl FunctionTable {
    pub(super) fn insert(&mut self, key: &str, function: Function) {
        if let Ok(number) = self.number_of(key.as_bytes()) {
            self.functions[number as usize] = function;
            return;
        }
        self.by_key.insert(key.as_bytes().into(), self.functions.len() as u32);
        self.functions.push(function);
        self.version = FxBuildHasher.hash_one((self.version, key));
    }

    /// The number of the function with this [key](super::Signature::key).
    pub fn number_of(&self, key: &[u8]) -> Result<u32, Failure> {
        self.by_key.get(key).copied().ok_or_else(|| {
            let key = String::from_utf8_lossy(key);
            let name = key.split(['/', '=']).next().unwrap_or_default();
            Failure::Refused(format!("{name} is not available in this world"))
        })
    }

    /// Two tables with the same version give each function the same number.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Whether the function with this number may change the world.
    #[inline]
    pub fn may_write(&self, number: u32) -> bool {
        matches!(self.functions[number as usize], Function::Writes(_))
    }

    /// Calls the function with this number, and appends its reply.
    #[inline]
    pub fn call(
        &self,
        world: &mut World,
        number: u32,
        arguments: &[u8],
        reply: &mut Encoder,
    ) -> Result<(), Failure> {
        match &self.functions[number as usize] {
            Function::Writes(function) => function(world, &mut Decoder::new(arguments), reply),
            Function::Reads(function) => {
                function(world.into(), &mut Decoder::new(arguments), reply)
            }
        }
    }

    /// Like [`call`](Self::call), from a system. Only a function that takes a view can be called.
    #[inline]
    pub fn call_in_view(
        &self,
        view: WorldView<'_>,
        number: u32,
        arguments: &[u8],
        reply: &mut Encoder,
    ) -> Result<(), Failure> {
        match &self.functions[number as usize] {
            Function::Writes(_) => Err(Failure::needs_whole_world()),
            Function::Reads(function) => function(view, &mut Decoder::new(arguments), reply),
        }
    }
}
