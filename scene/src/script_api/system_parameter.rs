//! The parameters through which C# systems call features' functions.

use filbert_ecs::query::Reads;

use super::function::ScriptFunction;
use super::registry::ScriptApi;

/// A type of parameter for C# systems, such as `SystemPhysics`. Its methods are Rust functions that
/// take a [`WorldView`](filbert_ecs::query::WorldView).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemParameter {
    /// The name of its C# type.
    pub name: String,
    /// Its documentation.
    pub doc: String,
    /// What its functions read, and so what a system that takes it waits for.
    pub reads: Reads,
}

impl ScriptApi {
    /// Declares a parameter for C# systems, in place of any with that name.
    /// [`add_for_systems`](Self::add_for_systems) gives it methods.
    ///
    /// ```
    /// use filbert_ecs::{World, query::{Reads, WorldView}};
    /// use filbert_scene::script_api::ScriptApi;
    ///
    /// struct Wind(f32);
    ///
    /// ScriptApi::of(&mut World::new())
    ///     .add_system_parameter("SystemWind", "The wind.", Reads::new().resource::<Wind>())
    ///     .add_for_systems("SystemWind", "Wind.At(height)", "Its speed.", |world: WorldView<'_>, height: f32| {
    ///         world.resource::<Wind>().map_or(0.0, |wind| wind.0 * height)
    ///     });
    /// ```
    pub fn add_system_parameter(&mut self, name: &str, doc: &str, reads: Reads) -> &mut Self {
        let parameters = &mut self.edit().system_parameters;
        parameters.retain(|it| it.name != name);
        parameters.push(SystemParameter { name: name.into(), doc: doc.into(), reads });
        self
    }

    /// Like [`add`](Self::add), and also makes the function a method of a system parameter. There,
    /// `this` becomes the first argument, entities are `EntityId`s, and an `out` list is a span.
    ///
    /// # Panics
    /// Where `add` does, and if the parameter has not been declared.
    #[track_caller]
    pub fn add_for_systems<M>(
        &mut self,
        parameter: &str,
        signature: &str,
        doc: &str,
        function: impl ScriptFunction<M>,
    ) -> &mut Self {
        assert!(self.system_parameter(parameter).is_some(), "`{parameter}` has not been declared");
        self.add(signature, doc, function);
        let added = self.edit().signatures.last_mut().expect("it was just added");
        added.system_parameter = Some(parameter.into());
        self
    }

    /// The parameter with this name.
    pub fn system_parameter(&self, name: &str) -> Option<&SystemParameter> {
        self.system_parameters().iter().find(|it| it.name == name)
    }
}
