//! Compiles a loop twice: plainly, and for the wide vectors that most x86 CPUs have.
//!
//! Rust neither fuses nor reorders float operations, so both copies give the same results.

/// Whether the wide copy can run here.
pub(crate) fn cpu_has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Runs one of two copies of `work`, each with the closures that it calls inlined.
///
/// The optimiser inlines a large closure only into its sole caller. So `work` has one caller,
/// `whole`, which absorbs it first and is then copied into both. Reaching `whole` through a pointer
/// is what delays that copy. If a compiler ever sees through it, only speed is lost; the
/// `heavy_parallel` benchmark shows it.
///
/// # Safety
/// `wide` is set only if the CPU has wide vectors.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) unsafe fn with_vectors<R, W: FnOnce() -> R>(wide: bool, work: W) -> R {
    #[inline(always)]
    fn whole<R, W: FnOnce() -> R>(work: W) -> R {
        work()
    }

    // The compiler's earliest inliner leaves alone a function whose features are not its caller's.
    #[inline]
    #[target_feature(enable = "sse2")]
    fn call<R, W>(function: &mut fn(W) -> R, work: W) -> R {
        function(work)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn wide_copy<R, W: FnOnce() -> R>(work: W) -> R {
        call(&mut (whole::<R, W> as fn(W) -> R), work)
    }

    #[inline]
    fn plain_copy<R, W: FnOnce() -> R>(work: W) -> R {
        // SAFETY: every x86-64 CPU has SSE2.
        unsafe { call(&mut (whole::<R, W> as fn(W) -> R), work) }
    }

    // SAFETY: by the contract.
    unsafe { if wide { wide_copy(work) } else { plain_copy(work) } }
}

/// Other CPUs have one width of vector, and so one copy.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(super) unsafe fn with_vectors<R>(_wide: bool, work: impl FnOnce() -> R) -> R {
    work()
}

/// Folds over a tuple of slices. Each column is an argument of its own, since only an argument
/// tells the optimiser that it overlaps nothing else.
macro_rules! row_loop {
    ($slice:ident, $len:ident, $sum:ident, $step:ident; $($T:ident $index:tt)*) => {{
        // As in `with_vectors`: inlined too early, the arguments would lose that meaning.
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
        // SAFETY: the caller's contract.
        unsafe { rows::<$($T,)* _, _>($($slice.$index,)* $len, $sum, $step) }
    }};
}

pub(super) use row_loop;
