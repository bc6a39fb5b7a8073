//! `filbert doctor`: what this machine has of what the engine can use.

use filbert::render::Gpu;
use filbert::scripting::Dotnet;
use filbert::{Speakers, wgpu};

/// A paragraph each on the GPU, .NET and the audio device: what was found, or how to get it.
pub(super) fn report() -> Vec<String> {
    vec![format!("GPU: {}", gpu()), format!(".NET: {}", dotnet()), format!("Audio: {}", audio())]
}

fn gpu() -> String {
    match Gpu::new() {
        Ok(gpu) if gpu.adapter().get_info().device_type == wgpu::DeviceType::Cpu => format!(
            "{}\n  It draws on the CPU, slowly. If there is a graphics card, install its Vulkan driver.",
            gpu.description()
        ),
        Ok(gpu) => gpu.description(),
        Err(error) => missing(error),
    }
}

fn dotnet() -> String {
    match Dotnet::find() {
        Ok(dotnet) => format!("SDK {} in {}", dotnet.sdk_version(), dotnet.root().display()),
        Err(error) => missing(error),
    }
}

fn audio() -> String {
    Speakers::default_device().unwrap_or_else(|| {
        missing(
            "Games play without sound. Connect an output; on Linux, also install ALSA's plugin \
             for your sound server, as with `sudo apt install pipewire-alsa`.",
        )
    })
}

fn missing(advice: impl std::fmt::Display) -> String {
    format!("none\n  {}", advice.to_string().replace('\n', "\n  "))
}
