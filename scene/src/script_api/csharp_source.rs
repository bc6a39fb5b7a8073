//! Hand-written C# that a feature adds to the engine's API.

/// A C# file that is compiled into `Filbert.dll`. Register one with `inventory::submit!`.
///
/// Most features need none, since the C# for their functions and components is generated. Use it
/// for what a signature can't express. It is registered at link time rather than with a world,
/// because `Filbert.dll` is built and loaded once for the whole process.
#[derive(Debug)]
pub struct CSharpSource {
    /// A relative path that no other source has, such as `Input/Input.cs`.
    pub path: &'static str,
    /// The types that it declares in the namespace `Filbert`. Generated types avoid these names,
    /// and functions that are added to one of them become extension members.
    pub types: &'static [&'static str],
    /// Returns the file's text.
    pub text: fn() -> String,
}

inventory::collect!(CSharpSource);

impl CSharpSource {
    /// Every source that is linked into this program, sorted by path.
    pub fn all() -> Vec<&'static Self> {
        let mut all = Vec::from_iter(inventory::iter::<Self>);
        all.sort_by_key(|source| source.path);
        all
    }
}
