//! `filbert doctor`: what this machine has of what the engine can use.

use filbert::export::Platform;
use filbert::render::Gpu;
use filbert::scripting::Dotnet;
use filbert::{Speakers, wgpu};

/// A paragraph each on the GPU, .NET, the audio device and each other platform: what was found, or
/// how to get it.
pub(super) fn report() -> Vec<String> {
    let own =
        [format!("GPU: {}", gpu()), format!(".NET: {}", dotnet()), format!("Audio: {}", audio())];
    let others = Platform::ALL.into_iter().filter(|platform| !platform.is_current());
    own.into_iter().chain(others.map(|it| format!("Export for {it}: {}", target(it)))).collect()
}

fn target(target: Platform) -> String {
    match crate::export::missing_for(target).join(" or ").as_str() {
        "" => "ready".to_owned(),
        parts => format!("no {parts}\n  If you need it, run: filbert target add {target}"),
    }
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
        let plugin = ", and install ALSA's plugin for your sound server, as with \
                      `sudo apt install pipewire-alsa`";
        let plugin = if cfg!(target_os = "linux") { plugin } else { "" };
        missing(format!("Games play without sound. Connect an output{plugin}."))
    })
}

fn missing(advice: impl std::fmt::Display) -> String {
    format!("none\n  {}", advice.to_string().replace('\n', "\n  "))
}
