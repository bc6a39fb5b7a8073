//! Generates the C# declarations of the callbacks, from which the reference lists them.

use filbert_scene::script_api::CallbackSignature;

use super::{members::declaration, names::doc, types::Types};

/// An interface with a method for each callback. Nothing implements it, and `file` hides it from
/// scripts. `Reference/CallbackSection.cs` finds it by its name.
pub(super) fn interface(callbacks: &[CallbackSignature], types: &mut Types) -> String {
    let method = |callback: &CallbackSignature| {
        let parameter = callback.parameter.as_ref().map(|it| declaration(it, types));
        let (about, parameter) = (doc(&callback.doc), parameter.unwrap_or_default());
        format!("\n    {about}\n    void @{}({parameter});\n", callback.name)
    };
    let body: String = callbacks.iter().map(method).collect();
    format!("\nfile interface Callbacks_\n{{{body}}}\n")
}
