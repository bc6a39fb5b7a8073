//! Compiles a loop twice: for the baseline CPU, and for AVX2, which most x86 CPUs have.
//!
//! Rust neither fuses nor reorders float operations, so both copies give the same results.

/// Whether this CPU can run the AVX2 copy.
pub(crate) fn cpu_has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Runs one of two copies of `work`, each with the closures that it calls inlined.
///
/// The optimiser inlines a large closure only if it has a single caller. So `work` has one caller,
/// `whole`. The closure is inlined into `whole` first, and `whole` is then inlined into both
/// copies. Calling `whole` through a function pointer delays that second step until the first is
/// done. If a compiler ever sees through this, only speed is lost, and the `heavy_parallel`
/// benchmark shows it.
///
/// # Safety
/// `use_avx2` is true only if the CPU has AVX2.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) unsafe fn dispatch_simd<R, W: FnOnce() -> R>(use_avx2: bool, work: W) -> R {
    #[inline(always)]
    fn whole<R, W: FnOnce() -> R>(work: W) -> R {
        work()
    }

    // The compiler's first inlining pass skips a function whose target features differ from its
    // caller's.
    #[inline]
    #[target_feature(enable = "sse2")]
    fn call<R, W>(function: &mut fn(W) -> R, work: W) -> R {
        function(work)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn avx2_copy<R, W: FnOnce() -> R>(work: W) -> R {
        call(&mut (whole::<R, W> as fn(W) -> R), work)
    }

    #[inline]
    fn plain_copy<R, W: FnOnce() -> R>(work: W) -> R {
        // SAFETY: every x86-64 CPU has SSE2.
        unsafe { call(&mut (whole::<R, W> as fn(W) -> R), work) }
    }

    // SAFETY: the caller sets `use_avx2` only if the CPU has AVX2, which is all that `avx2_copy`
    // needs.
    unsafe { if use_avx2 { avx2_copy(work) } else { plain_copy(work) } }
}

/// Other CPUs have one width of vector, and so one copy.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(super) unsafe fn dispatch_simd<R>(_use_avx2: bool, work: impl FnOnce() -> R) -> R {
    work()
}

/// Folds over a tuple of slices. Each column is a separate argument, because only a function's
/// arguments tell the optimiser that they alias nothing else.
macro_rules! row_loop {
    ($slice:ident, $len:ident, $sum:ident, $step:ident; $($T:ident $index:tt)*) => {{
        // The target feature delays inlining, as in `dispatch_simd`. If this were inlined early,
        // the arguments would lose their `noalias` marks.
        #[inline]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "sse2"))]
        #[allow(clippy::too_many_arguments, clippy::extra_unused_lifetimes)]
        unsafe fn rows<'w, $($T: QueryData,)* B, G: FnMut(B, ($($T::Item<'w>,)*)) -> B>(
            $($T: $T::Slice<'w>,)* len: usize, mut sum: B, step: &mut G,
        ) -> B {
            $(let $T = <$T>::cursor($T);)*
            for row in 0..len {
                // SAFETY: each slice has `len` rows, and each row is visited once.
                sum = step(sum, unsafe { ($(<$T>::item($T, row),)*) });
            }
            sum
        }
        // SAFETY: the caller of `fold` guarantees that each slice has `len` rows, and every x86-64
        // CPU has SSE2.
        unsafe { rows::<$($T,)* _, _>($($slice.$index,)* $len, $sum, $step) }
    }};
}

pub(super) use row_loop;
