//! Sends sources to the C# compiler. `ScriptCompiler.cs` handles the requests.

use std::path::Path;

use filbert_ecs::Reflect;

use crate::{
    Diagnostic, ScriptError, Source,
    host::Runtime,
    messages::{
        self, CompiledScripts, CompilerJob, CompilerReply, CompilerRequest, Library, SourceFile,
    },
    source::Files,
    toolchain::Toolchain,
};

/// Compiles a project's scripts, and returns them with the compiler's warnings.
pub(crate) fn scripts(
    root: &Path,
    files: &Files,
    generated: &[Source],
) -> Result<(CompiledScripts, Vec<Diagnostic>), ScriptError> {
    let mut libraries = Vec::new();
    if !generated.is_empty() {
        // The generated code is long and rarely changes. As a separate, cached library it adds
        // nothing to the time of a reload.
        let reply: CompilerReply = run(CompilerJob::Library, generated, &[])?;
        check(&reply, Path::new(""))?;
        let (path, image) = ("Filbert.Generated".into(), reply.image);
        libraries.push(Library { path, image, ..Library::default() });
    }
    libraries.extend(files.libraries.iter().cloned());

    let reply: CompilerReply = run(CompilerJob::Scripts, &files.sources, &libraries)?;
    let warnings = check(&reply, root)?;
    let metadata = reply.metadata.expect("scripts without errors are described");
    libraries.retain(|library| metadata.used_libraries.contains(&library.path));
    let own = Library { path: String::new(), image: reply.image, symbols: reply.symbols };
    let assemblies = [own].into_iter().chain(libraries).collect();
    Ok((CompiledScripts { assemblies, metadata }, warnings))
}

/// Compiles a sample script, so that .NET loads and JIT-compiles Roslyn. That takes seconds.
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
    let sample = [Source::new("Sample.cs", SAMPLE)];
    let request = request(Toolchain::get()?, CompilerJob::Scripts, &sample, &[]);
    Runtime::get()?.compile(&request).map(drop)
}

/// The names of the files in a runtime's `folder` that these assemblies and the engine's own need.
pub(crate) fn reached_files(
    folder: &Path,
    assemblies: &[Library],
) -> Result<Vec<String>, ScriptError> {
    run(CompilerJob::RuntimeReach { folder: folder.to_string_lossy().into() }, &[], assemblies)
}

/// Runs a compiler job and decodes its reply, which may come from the cache.
pub(crate) fn run<Reply: Reflect>(
    job: CompilerJob,
    sources: &[Source],
    libraries: &[Library],
) -> Result<Reply, ScriptError> {
    let toolchain = Toolchain::get()?;
    let request = request(toolchain, job, sources, libraries);
    let reply = toolchain.compile_cached(&request, || Runtime::get()?.compile(&request))?;
    messages::decode(&reply)
        .map_err(|cause| ScriptError::Dotnet(format!("reading the compiler's reply: {cause}")))
}

/// Returns a reply's warnings, or fails if it has errors.
fn check(reply: &CompilerReply, root: &Path) -> Result<Vec<Diagnostic>, ScriptError> {
    let diagnostics = Vec::from_iter(reply.diagnostics.iter().map(|it| Diagnostic {
        is_error: it.is_error,
        code: it.code.clone(),
        message: it.message.clone(),
        location: it.location.as_ref().map(|location| location.under(root)),
    }));
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
        return Err(ScriptError::Compile(diagnostics));
    }
    Ok(diagnostics)
}

fn request(
    sdk: &Toolchain,
    job: CompilerJob,
    sources: &[Source],
    libraries: &[Library],
) -> Vec<u8> {
    let file = |source: &Source| SourceFile {
        path: filbert_files::paths::with_slashes(&source.path),
        text: source.text.clone(),
        has_invalid_bytes: source.has_invalid_bytes,
    };
    messages::encode(&CompilerRequest {
        roslyn_folder: sdk.dotnet.roslyn().to_string_lossy().into(),
        reference_folder: sdk.dotnet.references().to_string_lossy().into(),
        job,
        sources: sources.iter().map(file).collect(),
        libraries: libraries.to_vec(),
    })
}
