//! Which graphics backends are used, and the order in which their adapters are tried.

use wgpu::{Adapter, Backend, Backends, DeviceType, PowerPreference};

use crate::RenderError;

/// The backends that Filbert draws with, best first. OpenGL gives wrong results for some kinds of
/// texture, without an error.
const SUPPORTED: [Backend; 3] = [Backend::Vulkan, Backend::Dx12, Backend::Metal];

/// A wgpu instance, and its backends in order of preference.
pub(super) struct Adapters {
    pub instance: wgpu::Instance,
    backends: Vec<Backend>,
    /// Whether `WGPU_BACKEND` gave the order.
    is_chosen: bool,
}

impl Adapters {
    pub fn new() -> Result<Self, RenderError> {
        let chosen = std::env::var("WGPU_BACKEND").ok().filter(|names| !names.trim().is_empty());
        let backends = match &chosen {
            Some(names) => names.split(',').map(backend_named).collect::<Result<_, _>>()?,
            None => {
                let built = wgpu::Instance::enabled_backend_features();
                Vec::from_iter(SUPPORTED.into_iter().filter(|&it| built.contains(it.into())))
            }
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: backends.iter().copied().map(Backends::from).collect(),
            flags: wgpu::InstanceFlags::empty().with_env(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        Ok(Self { instance, backends, is_chosen: chosen.is_some() })
    }

    /// The adapters that can draw to `surface`, in the order to try them. There is at least one.
    pub fn ranked(&self, surface: Option<&wgpu::Surface<'_>>) -> Result<Vec<Adapter>, RenderError> {
        let mut adapters = pollster::block_on(self.instance.enumerate_adapters(Backends::all()));
        adapters.retain(|it| surface.is_none_or(|surface| it.is_surface_supported(surface)));
        let saves_power = PowerPreference::from_env() == Some(PowerPreference::LowPower);
        adapters.sort_by_cached_key(|adapter| {
            let info = adapter.get_info();
            let speed = match info.device_type {
                DeviceType::IntegratedGpu if saves_power => 0,
                DeviceType::DiscreteGpu => 1,
                DeviceType::IntegratedGpu => 2,
                DeviceType::Other => 3,
                DeviceType::VirtualGpu => 4,
                DeviceType::Cpu => 5,
            };
            let backend = self.backends.iter().position(|&it| it == info.backend);
            (backend.filter(|_| self.is_chosen), speed, backend)
        });
        let Some(best) = adapters.first().map(|adapter| adapter.get_info().backend) else {
            let tried =
                Vec::from_iter(self.backends.iter().map(|it| format!("{it:?}"))).join(" or ");
            let reason = if self.is_chosen { ", which WGPU_BACKEND names" } else { "" };
            return Err(RenderError::NoAdapter(format!("none works with {tried}{reason}")));
        };
        let first = self.backends[0];
        if adapters.iter().all(|adapter| adapter.get_info().backend != first) {
            log::warn!("no GPU works with {first:?}, so {best:?} is tried");
        }
        Ok(adapters)
    }
}

fn backend_named(name: &str) -> Result<Backend, RenderError> {
    let named = Backends::from_comma_list(name);
    let backend = SUPPORTED.into_iter().find(|&it| named == it.into());
    backend.ok_or_else(|| RenderError::Backend(name.trim().to_owned()))
}
