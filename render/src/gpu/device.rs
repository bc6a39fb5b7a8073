//! Opening a device, on the first adapter that works.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::adapters::Adapters;
use super::loss::catch;
use super::{Cache, WindowSurface};
use crate::RenderError;

/// What a shader needs in order to index an array of textures by instance.
const BINDING_ARRAYS: wgpu::Features = wgpu::Features::TEXTURE_BINDING_ARRAY
    .union(wgpu::Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

/// How many textures one draw call can bind, with binding arrays and without them.
const ARRAY_SLOTS: u32 = 128;
const SEPARATE_SLOTS: u32 = 32;

/// An open graphics device. Clones share it, and any number of worlds can draw with one.
#[derive(Clone)]
pub struct Gpu(Arc<Inner>);

struct Inner {
    instance: wgpu::Instance,
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    /// The first uncaptured error since the last readback.
    first_error: Arc<Mutex<Option<String>>>,
    /// Why the device was lost, once it has been.
    lost_reason: Arc<OnceLock<String>>,
    shared: Cache<TypeId, Arc<dyn Any + Send + Sync>>,
}

impl Gpu {
    /// Opens the fastest adapter, with no window. If that fails, it logs a warning and tries the
    /// next, which may have another backend.
    ///
    /// `WGPU_POWER_PREF=low` prefers the low-power adapter. `WGPU_BACKEND=dx12,vulkan` names the
    /// backends to try, in order.
    pub fn new() -> Result<Self, RenderError> {
        Self::open_first(&Adapters::new()?, None)
    }

    /// Opens the fastest adapter that can draw to `window`, whose size is given in pixels.
    pub fn for_window(
        window: impl Into<wgpu::SurfaceTarget<'static>>,
        width: u32,
        height: u32,
    ) -> Result<(Self, WindowSurface), RenderError> {
        let adapters = Adapters::new()?;
        let surface = match adapters.instance.create_surface(window) {
            Ok(surface) => surface,
            Err(error) => {
                // A missing driver also makes surface creation fail, so check for that first.
                adapters.ranked(None)?;
                return Err(RenderError::Surface(error.to_string()));
            }
        };
        let gpu = Self::open_first(&adapters, Some(&surface))?;
        let surface = WindowSurface::new(&gpu, surface, width, height)?;
        Ok((gpu, surface))
    }

    fn open_first(
        adapters: &Adapters,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, RenderError> {
        let name = |it: &wgpu::Adapter| {
            let info = it.get_info();
            format!("{} with {:?}", info.name, info.backend)
        };
        let try_to_open = |adapter: &wgpu::Adapter| {
            let opened = catch(|| Self::open(adapters.instance.clone(), adapter.clone()));
            let opened = opened.unwrap_or_else(|_| Err("its driver failed".to_owned()));
            opened.map_err(|cause| RenderError::Device { adapter: name(adapter), cause })
        };
        let ranked = adapters.ranked(surface)?;
        let mut opened = try_to_open(&ranked[0]);
        for next in &ranked[1..] {
            let Err(error) = &opened else { break };
            log::warn!("{error}. Trying {}", name(next));
            opened = try_to_open(next);
        }
        opened
    }

    fn open(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self, String> {
        let limits = adapter.limits();
        let has_arrays = adapter.features().contains(BINDING_ARRAYS)
            && limits.max_binding_array_elements_per_shader_stage >= ARRAY_SLOTS
            && std::env::var_os("FILBERT_NO_BINDING_ARRAYS").is_none();
        let arrays = if has_arrays { BINDING_ARRAYS } else { wgpu::Features::empty() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("Filbert"),
            required_features: arrays | (adapter.features() & wgpu::Features::TIMESTAMP_QUERY),
            required_limits: limits.clone(),
            // This hint makes wgpu allocate small blocks, so dropping a large staging buffer really
            // frees its memory.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|error| error.to_string())?;
        compile_trial_shader(&device)?;

        let lost_reason = Arc::new(OnceLock::new());
        let slot = Arc::clone(&lost_reason);
        device.set_device_lost_callback(move |reason, message| {
            slot.get_or_init(|| match reason {
                wgpu::DeviceLostReason::Destroyed => "the device was destroyed".to_owned(),
                wgpu::DeviceLostReason::Unknown => message,
            });
        });

        // wgpu's default handler panics, which would lose the user's unsaved work.
        let first_error = Arc::new(Mutex::new(None));
        let (slot, reason) = (Arc::clone(&first_error), Arc::clone(&lost_reason));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| {
                // After the device is lost every call fails, and the loss has its own message.
                if reason.get().is_none() {
                    log::error!("the GPU reported an error: {error}");
                }
                error.to_string()
            });
        }));
        let shared = Cache::default();
        Ok(Self(Arc::new(Inner {
            instance,
            adapter,
            device,
            queue,
            limits,
            first_error,
            lost_reason,
            shared,
        })))
    }

    /// The wgpu instance.
    pub fn instance(&self) -> &wgpu::Instance {
        &self.0.instance
    }

    /// The adapter that was chosen.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.0.adapter
    }

    /// The device, opened with all of the adapter's limits.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// The adapter's name, backend and driver, for people to read.
    pub fn description(&self) -> String {
        let info = self.adapter().get_info();
        format!("{} ({:?}, {})", info.name, info.backend, info.driver_info)
    }

    /// Whether sprites index one array of textures, or fall back on a binding for each.
    pub fn has_binding_arrays(&self) -> bool {
        self.device().features().contains(BINDING_ARRAYS)
    }

    /// Whether the profiler can measure each pass's time on the GPU.
    pub fn has_timestamps(&self) -> bool {
        self.device().features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// Waits until the work submitted so far is done, or [the device is lost](Self::check).
    pub fn wait(&self) {
        _ = self.poll(wgpu::PollType::wait_indefinitely());
    }

    /// How many different textures one draw call of sprites can use. Sprites that use more than
    /// this are split over several calls, so packing textures into atlases then saves calls.
    pub fn texture_slots(&self) -> u32 {
        if self.has_binding_arrays() {
            ARRAY_SLOTS
        } else {
            SEPARATE_SLOTS.min(self.limits().max_sampled_textures_per_shader_stage)
        }
    }

    pub(crate) fn limits(&self) -> &wgpu::Limits {
        &self.0.limits
    }

    pub(super) fn lost_reason(&self) -> Option<&str> {
        self.0.lost_reason.get().map(String::as_str)
    }

    pub(crate) fn take_error(&self) -> Option<String> {
        self.0.first_error.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Returns this device's shared `T`, and builds it on first use. Pipelines are cached here, so
    /// that a second world (such as the editor's Play) compiles no shaders.
    ///
    /// A `T` must not hold the `Gpu`: that reference cycle would never be freed.
    pub(crate) fn shared<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> Arc<T> {
        let any = self.0.shared.get_or_build(TypeId::of::<T>(), || Arc::new(build()));
        any.downcast().expect("values are stored under their own type")
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.description()).finish()
    }
}

/// Some drivers open a device, and then fail on every shader.
fn compile_trial_shader(device: &wgpu::Device) -> Result<(), String> {
    const SHADER: &str = "@group(0) @binding(0) var<storage, read_write> number: u32;
        @compute @workgroup_size(1) fn main() { number += 1u; }";
    let scopes = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation]
        .map(|filter| device.push_error_scope(filter));
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("trial"),
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    _ = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("trial"),
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
    // Every scope must be popped, the innermost first.
    match Vec::from_iter(errors).first() {
        Some(error) => {
            log::debug!("{error}");
            Err("it cannot compile shaders".to_owned())
        }
        None => Ok(()),
    }
}
