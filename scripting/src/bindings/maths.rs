//! The functions that replace `Math` and `MathF` in scripts. .NET calls the platform's C library,
//! whose last bits differ between systems and CPUs. Those of the `libm` crate don't.

/// The functions of one precision. It must match `LibmFunctions` in `Libm.cs`.
///
/// C# calls them without telling its garbage collector, so they must be brief and never block.
#[repr(C)]
struct Functions<T> {
    unary: [extern "system" fn(T) -> T; 20],
    atan2: extern "system" fn(T, T) -> T,
    pow: extern "system" fn(T, T) -> T,
}

/// The functions for `float`, and then those for `double`.
#[repr(C)]
pub(crate) struct Libm(Functions<f32>, Functions<f64>);

macro_rules! functions {
    ($number:ty) => {
        functions!($number: sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
            exp exp2 expm1 log log1p log2 log10 cbrt)
    };
    ($number:ty: $($unary:ident)*) => {{
        type Library = libm::Libm<$number>;

        $(extern "system" fn $unary(x: $number) -> $number {
            Library::$unary(x)
        })*

        extern "system" fn atan2(y: $number, x: $number) -> $number {
            Library::atan2(y, x)
        }

        extern "system" fn pow(x: $number, y: $number) -> $number {
            Library::pow(x, y)
        }

        Functions { unary: [$($unary),*], atan2, pow }
    }};
}

pub(crate) static LIBM: Libm = Libm(functions!(f32), functions!(f64));
