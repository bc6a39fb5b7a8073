//! `filbert doctor`: what this machine has of what the engine can use.

use filbert_render::Gpu;

/// A paragraph each on the GPU, .NET and the audio device: what was found, or how to get it.
pub fn doctor() -> Vec<String> {
    vec![
        format!("GPU: {}", gpu()),
        #[cfg(feature = "scripting")]
        format!(".NET: {}", dotnet()),
        #[cfg(feature = "audio")]
        format!("Audio: {}", audio()),
    ]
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

#[cfg(feature = "scripting")]
fn dotnet() -> String {
    match filbert_scripting::Dotnet::find() {
        Ok(dotnet) => format!("SDK {} in {}", dotnet.sdk_version(), dotnet.root().display()),
        Err(error) => missing(error),
    }
}

#[cfg(feature = "audio")]
fn audio() -> String {
    use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait};

    // ALSA names a default device even where there is no sound card, so ask it something.
    let describe = |device: kira::backend::cpal::cpal::Device| {
        let rate = device.default_output_config().ok()?.sample_rate();
        Some(format!("{}, {rate} Hz", device.description().ok()?.name()))
    };
    let device = kira::backend::cpal::cpal::default_host().default_output_device();
    device.and_then(describe).unwrap_or_else(|| {
        missing(
            "Games play without sound. Connect an output; on Linux, also install ALSA's plugin \
             for your sound server, as with `sudo apt install pipewire-alsa`.",
        )
    })
}

fn missing(advice: impl std::fmt::Display) -> String {
    format!("none\n  {}", advice.to_string().replace('\n', "\n  "))
}
