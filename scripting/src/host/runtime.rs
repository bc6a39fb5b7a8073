//! Starts .NET, once in a process. It can't be stopped or started again, so all worlds share it.

use std::{
    error::Error,
    mem::{ManuallyDrop, MaybeUninit},
    path::Path,
    sync::Mutex,
};

use filbert_files::paths::verbatim_if_long;
use netcorehost::{
    hostfxr::{Hostfxr, HostfxrContext, InitializedForRuntimeConfig},
    pdcstr,
    pdcstring::PdCString,
};

use super::{
    abi::{EngineFunctions, ManagedFunctions},
    engine,
};
use crate::{
    ScriptError,
    toolchain::{self, DotnetRuntime, Toolchain, TryOnce},
};

static RUNTIME: TryOnce<Runtime> = TryOnce::new();

type Start = fn(*const EngineFunctions, *mut ManagedFunctions) -> bool;
type Compile = fn(*const u8, usize, *mut Vec<u8>) -> bool;

pub(crate) struct Runtime {
    functions: ManagedFunctions,
    /// The hostfxr context. It is never dropped, since that would unload the host library while the
    /// runtime is using it.
    context: Mutex<Context>,
    /// The compiler is loaded on first use, since an exported game doesn't include it.
    compiler: TryOnce<extern "system" fn(*const u8, usize, *mut Vec<u8>) -> bool>,
}

struct Context(ManuallyDrop<HostfxrContext<InitializedForRuntimeConfig>>);

// SAFETY: hostfxr's functions may be called from any thread, and the mutex around the context keeps
// two threads from calling them at once.
unsafe impl Send for Context {}

impl Runtime {
    /// Returns the runtime, and starts it from the SDK if it isn't running yet.
    pub fn get() -> Result<&'static Self, ScriptError> {
        RUNTIME.get_or_try(|| {
            let sdk = Toolchain::get()?;
            Self::start(sdk.dotnet.runtime(), &sdk.folder)
        })
    }

    /// Returns the runtime. If it isn't running yet, it is started with the engine's C# files in
    /// `folder`.
    pub fn get_from(folder: &Path) -> Result<&'static Self, ScriptError> {
        RUNTIME.get_or_try(|| {
            let folder = std::path::absolute(folder).map_err(ScriptError::io(folder))?;
            Self::start(&DotnetRuntime::find(&folder.join("dotnet"))?, &folder)
        })
    }

    /// Passes an encoded `CompilerRequest` to the compiler, and returns its reply.
    pub fn compile(&self, request: &[u8]) -> Result<Vec<u8>, ScriptError> {
        prepare_thread();
        let sdk = Toolchain::get()?;
        let compile = self.compiler.get_or_try(|| -> Result<_, Box<dyn Error + '_>> {
            let context = &self.context.lock()?.0;
            context.load_assembly_from_path(PdCString::from_os_str(sdk.compiler())?)?;
            Ok(*context
                .get_delegate_loader()?
                .get_function_with_unmanaged_callers_only::<Compile>(
                    pdcstr!("Filbert.Compiler.Exports, Filbert.Compiler"),
                    pdcstr!("Compile"),
                )?)
        });
        let compile = compile
            .map_err(|cause| ScriptError::Dotnet(format!("loading the compiler: {cause}")))?;
        let mut reply = Vec::new();
        if compile(request.as_ptr(), request.len(), &raw mut reply) {
            return Ok(reply);
        }
        Err(ScriptError::Dotnet(format!("in the compiler: {}", String::from_utf8_lossy(&reply))))
    }

    /// C#'s functions. This also prepares the current thread for calling them.
    pub(super) fn functions(&self) -> &ManagedFunctions {
        prepare_thread();
        &self.functions
    }

    fn start(dotnet: &DotnetRuntime, folder: &Path) -> Result<Self, ScriptError> {
        Self::try_start(dotnet, folder).map_err(|cause| {
            let root = dotnet.root.display();
            ScriptError::Dotnet(format!("starting the runtime in {root}: {cause}"))
        })
    }

    fn try_start(dotnet: &DotnetRuntime, folder: &Path) -> Result<Self, Box<dyn Error>> {
        prepare_thread();
        // .NET joins its assemblies' paths into one list, as in `PATH`.
        let separator = if cfg!(windows) { ';' } else { ':' };
        if dotnet.root.to_string_lossy().contains(separator) {
            return Err(format!(
                "it can't run from a folder with '{separator}' in its path. Rename the folder"
            )
            .into());
        }
        let [api, config] = toolchain::HOST_FILES.map(|it| PdCString::from_os_str(folder.join(it)));
        let root = PdCString::from_os_str(&dotnet.root)?;
        let context = Hostfxr::load_from_path(verbatim_if_long(&dotnet.hostfxr))?
            .initialize_for_runtime_config_with_dotnet_root(config?, root)?;
        let context = ManuallyDrop::new(context);
        // Loading by path puts the API in the default load context, where scripts can find it.
        context.load_assembly_from_path(api?)?;
        let start =
            context.get_delegate_loader()?.get_function_with_unmanaged_callers_only::<Start>(
                pdcstr!("Filbert.Hosting.Exports, Filbert"),
                pdcstr!("Start"),
            )?;
        let mut functions = MaybeUninit::uninit();
        if !start(&engine::FUNCTIONS, functions.as_mut_ptr()) {
            return Err("the C# API belongs to another version of the engine".into());
        }
        // SAFETY: `Start` returned true, which it only does after writing every field of the table.
        let functions = unsafe { functions.assume_init() };
        Ok(Self { functions, context: Mutex::new(Context(context)), compiler: TryOnce::new() })
    }
}

/// Runs .NET's garbage collector, and counts the copies of scripts that are still in memory.
///
/// Each world that is playing has one. Any others are kept alive by something that a script left
/// behind, such as a thread. This is slow, and is meant for finding such leaks.
pub fn loaded_copies() -> usize {
    RUNTIME.get().map_or(0, |runtime| (runtime.functions().count_loaded)() as usize)
}

/// Gives this thread a larger signal stack. .NET turns a null dereference into an exception inside
/// a signal handler, which overflows the small stack that Rust sets up.
fn prepare_thread() {
    #[cfg(unix)]
    {
        use netcorehost::utils::altstack::{self, State};

        thread_local! {
            static PREPARED: () = {
                if let Err(error) = altstack::set(State::Enabled { size: 256 << 10 }) {
                    log::warn!("a null reference in a script may end the process: {error}");
                }
            };
        }
        PREPARED.with(|()| {});
    }
}
