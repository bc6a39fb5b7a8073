//! The loop over a run of rows, in a form that the optimiser can vectorise.

/// The optimiser unrolls no loop that has both branches and an unknown length. So a loop that is
/// known to stay scalar takes this many rows at a time, which spares most of its counting.
const UNROLLED_ROWS: usize = 4;

/// Folds over the rows `0..len` in order, in groups if the loop stays scalar.
#[inline(always)]
pub(super) fn fold_rows<B>(
    len: usize,
    is_scalar: bool,
    mut sum: B,
    mut step: impl FnMut(B, usize) -> B,
) -> B {
    let groups = if is_scalar { len / UNROLLED_ROWS } else { 0 };
    for group in 0..groups {
        for offset in 0..UNROLLED_ROWS {
            sum = step(sum, group * UNROLLED_ROWS + offset);
        }
    }
    for row in groups * UNROLLED_ROWS..len {
        sum = step(sum, row);
    }
    sum
}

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
            if const { false $(|| <$T>::IS_SCALAR.is_some())* } {
                use $crate::query::{rows::fold_rows, simd::call_inlined};
                let is_scalar = false $(|| <$T>::IS_SCALAR.is_some_and(|test| test($T)))*;
                return fold_rows(len, is_scalar, sum, #[inline(always)] |sum, row| {
                    // SAFETY: each slice has `len` rows, and each row is visited once.
                    let item = unsafe { ($(<$T>::item($T, row),)*) };
                    call_inlined(|| step(sum, item))
                });
            }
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
