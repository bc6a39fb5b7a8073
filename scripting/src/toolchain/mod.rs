//! The installed .NET SDK, and the assemblies that are built with it and kept in the user's cache.

mod build;
mod cache;
mod find;
mod runtime;

use std::{
    path::PathBuf,
    sync::{Mutex, OnceLock},
};

pub(crate) use build::{HOST_FILES, api_sources, api_version};
pub use find::Dotnet;
pub use runtime::DotnetRuntime;

use crate::ScriptError;

/// A .NET SDK, and the engine's own assemblies built with it.
pub(crate) struct Toolchain {
    pub dotnet: Dotnet,
    pub folder: PathBuf,
}

impl Toolchain {
    /// The process's toolchain. A failure isn't remembered, so installing .NET needs no restart.
    pub fn get() -> Result<&'static Self, ScriptError> {
        static TOOLCHAIN: TryOnce<Toolchain> = TryOnce::new();
        TOOLCHAIN.get_or_try(|| {
            let dotnet = Dotnet::find()?;
            let cache = filbert_files::user::cache();
            let folder = build::assemblies(&dotnet, cache.as_deref())?;
            Ok(Self { dotnet, folder })
        })
    }
}

/// A `OnceLock` whose initialiser may fail. Other callers wait for it, and retry after a failure.
pub(crate) struct TryOnce<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> TryOnce<T> {
    pub const fn new() -> Self {
        Self { value: OnceLock::new(), making: Mutex::new(()) }
    }

    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    pub fn get_or_try<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        let _making = self.making.lock();
        match self.value.get() {
            Some(value) => Ok(value),
            None => make().map(|value| self.value.get_or_init(|| value)),
        }
    }
}
