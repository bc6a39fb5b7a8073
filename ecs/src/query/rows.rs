//! The loop over a run of rows, in a form that the optimiser can vectorise.

/// Folds over a tuple of slices. Each column is a separate argument, because only a function's
/// arguments tell the optimiser that they alias nothing else.
macro_rules! row_loop {
    ($slice:ident, $len:ident, $sum:ident, $step:ident; $($T:ident $index:tt)*) => {{
        // The target feature delays inlining, as in `call_inlined`. If this were inlined early,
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
