//! Compiles a loop once for each width of vector, and runs the copy that suits the CPU.
//!
//! Rust neither fuses nor reorders float operations, so every copy gives the same results.

/// A set of vector instructions that a world's loops may use. All give the same results.
///
/// By default a world uses the [`preferred`](Self::preferred) one. If that is AVX-512, it times each
/// loop's first few runs, and keeps to AVX2 in the loops where AVX-512 is no faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// What the program was compiled for: SSE2 or NEON, unless its flags ask for more.
    Baseline,
    /// The 256-bit vectors of most x86-64 CPUs.
    Avx2,
    /// The 512-bit vectors of recent x86-64 CPUs.
    Avx512,
}

/// Whether this is an x86-64 CPU with all of these features.
macro_rules! cpu_has {
    ($($feature:tt),*) => {{
        #[cfg(target_arch = "x86_64")]
        let has_all = $(is_x86_feature_detected!($feature))&&*;
        #[cfg(not(target_arch = "x86_64"))]
        let has_all = false;
        has_all
    }};
}

impl SimdLevel {
    /// Whether this CPU can run it.
    pub fn is_supported(self) -> bool {
        match self {
            Self::Baseline => true,
            Self::Avx2 => cpu_has!("avx2", "bmi1", "bmi2", "popcnt"),
            Self::Avx512 => {
                Self::Avx2.is_supported() && cpu_has!("avx512f", "avx512bw", "avx512dq", "avx512vl")
            }
        }
    }

    /// The levels that this CPU can run, narrowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512].into_iter().filter(|level| level.is_supported())
    }

    /// The widest supported level, except on the first CPUs that had AVX-512. Those lower their
    /// clock to run it, which slows the rest of the program, so they get AVX2.
    pub fn preferred() -> Self {
        // VBMI2 came with Ice Lake and Zen 4, so it tells the later CPUs from the first.
        let suits = |&level: &Self| level != Self::Avx512 || cpu_has!("avx512vbmi2");
        Self::supported().filter(suits).last().unwrap_or(Self::Baseline)
    }
}

/// Calls `work`, and has the optimiser inline it here however large it is, and however many copies
/// of this call there are.
///
/// The optimiser inlines a large closure only if it has a single caller. So `work` has one caller,
/// `whole`. The closure is inlined into `whole` first, and `whole` is then inlined everywhere.
/// Calling `whole` through a function pointer delays that second step until the first is done. If a
/// compiler ever sees through this, only speed is lost, and the `heavy_parallel` benchmark shows it.
#[inline(always)]
pub(super) fn call_inlined<R, W: FnOnce() -> R>(work: W) -> R {
    #[inline(always)]
    fn whole<R, W: FnOnce() -> R>(work: W) -> R {
        work()
    }

    // The compiler's first inlining pass skips a function whose target features differ from its
    // caller's.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "sse2"))]
    unsafe fn call<R, W>(function: &mut fn(W) -> R, work: W) -> R {
        function(work)
    }

    // SAFETY: `call` needs only SSE2, and only on x86-64, where every CPU has it.
    unsafe { call(&mut (whole::<R, W> as fn(W) -> R), work) }
}

/// Runs the copy of `work` for `level`. Each copy has the closures that `work` calls inlined.
///
/// # Safety
/// The CPU supports `level`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) unsafe fn dispatch_simd<R>(level: SimdLevel, work: impl FnOnce() -> R) -> R {
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
    fn avx512_copy<R>(work: impl FnOnce() -> R) -> R {
        call_inlined(work)
    }

    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn avx2_copy<R>(work: impl FnOnce() -> R) -> R {
        call_inlined(work)
    }

    #[inline]
    fn baseline_copy<R>(work: impl FnOnce() -> R) -> R {
        call_inlined(work)
    }

    // A program whose flags already ask for a level needs no separate copy for it.
    // SAFETY: the caller guarantees that the CPU supports `level`, and `is_supported` tests for the
    // features that the level's copy enables.
    unsafe {
        match level {
            SimdLevel::Avx512 if !cfg!(target_feature = "avx512vl") => avx512_copy(work),
            SimdLevel::Avx2 if !cfg!(target_feature = "avx2") => avx2_copy(work),
            _ => baseline_copy(work),
        }
    }
}

/// Other CPUs have one width of vector, and so one copy.
///
/// # Safety
/// It asks for nothing, and is unsafe only to match the version for x86-64.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) unsafe fn dispatch_simd<R>(_: SimdLevel, work: impl FnOnce() -> R) -> R {
    work()
}
