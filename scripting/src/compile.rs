//! Asks the compiler for an assembly. `ScriptCompiler.cs` answers.

use std::path::Path;

use crate::{
    Diagnostic, ScriptError, Source,
    host::{
        Runtime,
        wire::{Reader, Writer},
    },
    source::{Files, Library},
    toolchain::Toolchain,
};

const SCRIPTS: &str = "Scripts";
/// The assembly of the sources that the engine generates.
const GENERATED: &str = "Filbert.Generated";

/// What the compiler made of a project.
pub(crate) struct Output {
    pub warnings: Vec<Diagnostic>,
    /// The libraries that it was given.
    pub libraries: Vec<Library>,
    /// The assembly and its description, for `ScriptAssembly::read`.
    pub product: Vec<u8>,
}

pub(crate) fn scripts(
    root: &Path,
    files: &Files,
    generated: &[Source],
) -> Result<Output, ScriptError> {
    let mut libraries = Vec::new();
    if !generated.is_empty() {
        // It is long and seldom changes, so compiling it apart keeps a reload quick.
        let (_, product) = ask(GENERATED, Path::new(""), generated, &[])?;
        libraries.push(Library::new(GENERATED, Reader(&product).bytes(), &[]));
    }
    libraries.extend(files.libraries.iter().cloned());
    let (warnings, product) = ask(SCRIPTS, root, &files.sources, &libraries)?;
    Ok(Output { warnings, libraries, product })
}

/// Has the compiler's own code loaded and compiled, which takes seconds the first time.
pub(crate) fn warm_up() -> Result<(), ScriptError> {
    const SAMPLE: &str = "using Filbert; using System.Collections.Generic;
        public class Sample : Entity {
            /// <summary>A number.</summary>
            [Range(0, 9)] public float Speed = 1;
            List<Vector3> path = new();
            void OnUpdate(float delta) {
                foreach (var step in path) { if (step.X > 0) Translation += step * Speed * delta; }
                Log.Info($\"{Name} {Speed}\");
            }
        }";
    let request = request(Toolchain::get()?, SCRIPTS, &[Source::new("Sample.cs", SAMPLE)], &[]);
    Runtime::get()?.compile(&request).map(drop)
}

fn ask(
    name: &str,
    root: &Path,
    sources: &[Source],
    libraries: &[Library],
) -> Result<(Vec<Diagnostic>, Vec<u8>), ScriptError> {
    let toolchain = Toolchain::get()?;
    let request = request(toolchain, name, sources, libraries);
    let reply = toolchain.compile_cached(&request, || Runtime::get()?.compile(&request))?;
    let mut reply = Reader(&reply);
    let diagnostics = reply.list(|reply| Diagnostic {
        is_error: reply.flag(),
        code: reply.text(),
        message: reply.text(),
        location: reply.location(root),
    });
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
        return Err(ScriptError::Compile(diagnostics));
    }
    Ok((diagnostics, reply.0.to_vec()))
}

fn request(sdk: &Toolchain, name: &str, sources: &[Source], libraries: &[Library]) -> Vec<u8> {
    let mut request = Writer::default();
    request.text(&sdk.dotnet.roslyn().to_string_lossy());
    request.text(&sdk.dotnet.references().to_string_lossy());
    request.text(name);
    request.list(sources, |request, source| {
        request.text(&source.path.to_string_lossy());
        request.text(&source.text);
        request.write(source.has_invalid_bytes);
    });
    request.list(libraries, |request, library| {
        request.text(&library.path);
        request.bytes(&library.image);
    });
    request.0
}
