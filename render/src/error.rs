//! The errors of opening a GPU and of reading pixels back from it.

const DRIVER_ADVICE: &str = if cfg!(windows) {
    "install your GPU's newest driver, for Vulkan or Direct3D 12"
} else {
    "install your GPU's Vulkan driver, or Mesa's software one \
     (on Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)"
};

/// A failure to set up the GPU, or to get a picture out of it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// Neither a GPU nor a software renderer is installed.
    #[error("no GPU adapter found: {DRIVER_ADVICE}. Details: {0}")]
    NoAdapter(String),
    /// `WGPU_BACKEND` names a backend that Filbert doesn't draw with.
    #[error("WGPU_BACKEND names {0:?}, but it takes only vulkan, dx12 and metal")]
    Backend(String),
    /// The adapter would not open a device.
    #[error("cannot open the GPU {adapter}: {cause}")]
    #[non_exhaustive]
    Device {
        /// The adapter's name.
        adapter: String,
        /// What its driver said.
        cause: String,
    },
    /// The device has stopped working permanently.
    #[error(
        "the GPU was lost ({0}). Its driver may have restarted or run out of memory; \
         start the program again"
    )]
    DeviceLost(String),
    /// The window cannot be drawn to.
    #[error("the GPU cannot draw to this window: {0}")]
    Surface(String),
    /// A target is empty, or larger than the GPU allows.
    #[error("cannot draw {width}x{height} pixels: each side must be 1 to {limit} on this GPU")]
    #[non_exhaustive]
    TargetSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
        /// The longest side that the GPU allows.
        limit: u32,
    },
    /// The GPU failed while drawing a picture or handing it over.
    #[error("cannot read the picture from the GPU: {0}")]
    Readback(String),
    /// A picture could not be written.
    #[error(transparent)]
    Save(filbert_assets::Error),
}
