//! Hashes a stream of encoded bytes with XXH3, on the widest vectors that the CPU has.
//!
//! `xxhash-rust` chooses its vectors at compile time, and cannot look for NaNs while it reads. The
//! loops here do both, and give the same value as that library, which serves every other CPU.
#![allow(unsafe_code)]

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_secret};

use crate::query::SimdLevel;

/// A stream is hashed in pieces of this size, so that a buffer for one stays in the fastest cache.
pub(super) const PIECE: usize = 16 << 10;

/// XXH3's key. Any bytes that look random will do, so these come from SplitMix64.
const SECRET: [u8; 192] = {
    let (mut bytes, mut index) = ([0; 192], 0);
    while index < bytes.len() {
        let mut bits = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bytes[index] = (bits >> 56) as u8;
        index += 1;
    }
    bytes
};

/// A hash of two numbers, in order.
#[inline]
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    xxh3_64(&(u128::from(first) << 64 | u128::from(second)).to_le_bytes())
}

/// The floats that some bytes may hold, each at a multiple of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Floats {
    None,
    F32,
    F64,
}

impl Floats {
    /// The bits of eight bytes that tell a NaN, and the most that either half of them can be in
    /// any other float. An infinite `f64` counts as a NaN, since its upper half cannot tell.
    fn mask_and_limit(self) -> (u64, u32) {
        match self {
            Self::None => (0, 0),
            Self::F32 => (0x7FFF_FFFF_7FFF_FFFF, 0x7F80_0000),
            Self::F64 => (0x7FFF_FFFF_0000_0000, 0x7FEF_FFFF),
        }
    }

    /// The same test as the kernels', in operations that the narrowest vectors have too.
    fn may_be_nan(self, bytes: &[u8]) -> bool {
        let (mask, limit) = self.mask_and_limit();
        // Adding this carries into a half's top bit just if the half is over the limit.
        let margin = u64::from(0x7FFF_FFFF - limit) * 0x1_0000_0001;
        let carries = |word: [u8; 8]| (u64::from_le_bytes(word) & mask) + margin;
        let ((words, rest), mut last) = (bytes.as_chunks(), [0; 8]);
        last[..rest.len()].copy_from_slice(rest);
        let any = || words.iter().fold(carries(last), |any, &word| any | carries(word));
        self != Self::None && any() & 0x8000_0000_8000_0000 != 0
    }
}

/// Hashes a piece of over 240 bytes, and returns the greatest masked four bytes in it too.
type Kernel = unsafe fn(&[u8], u64) -> (u64, u32);

/// The hash of the pieces of a stream so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digest {
    hash: u64,
    /// It is set only to a kernel that this CPU can run.
    kernel: Option<Kernel>,
}

impl Digest {
    /// The digest of no bytes. It uses no wider vectors than `level`, and its values are the same at
    /// every level.
    pub fn new(level: SimdLevel) -> Self {
        Self { hash: 0, kernel: kernels(level).next() }
    }

    /// Adds whole pieces, or the end of the stream. Gives `None` if one of `floats` may be a NaN.
    #[inline]
    pub fn with(mut self, bytes: &[u8], floats: Floats) -> Option<Self> {
        let (mask, limit) = floats.mask_and_limit();
        for piece in bytes.chunks(PIECE) {
            let hash = match self.kernel.filter(|_| piece.len() > 240) {
                Some(kernel) => {
                    // SAFETY: `kernel` came from `kernels`, which lists only those whose target
                    // features this CPU has.
                    let (hash, most) = unsafe { kernel(piece, mask) };
                    (most <= limit).then_some(hash)?
                }
                None if floats.may_be_nan(piece) => return None,
                None => xxh3_64_with_secret(piece, &SECRET),
            };
            self.hash = mix(self.hash, hash);
        }
        Some(self)
    }

    /// Adds whole pieces, or the end of the stream, as they are.
    #[inline]
    pub fn with_bytes(self, bytes: &[u8]) -> Self {
        self.with(bytes, Floats::None).expect("only floats can be NaNs")
    }

    /// Returns the hash, and starts a new stream.
    pub fn finish(&mut self) -> u64 {
        std::mem::take(&mut self.hash)
    }
}

/// The kernels that this CPU can run and that `level` allows, fastest first.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn kernels(level: SimdLevel) -> impl Iterator<Item = Kernel> {
    #[cfg(target_arch = "x86_64")]
    let all = [
        (level == SimdLevel::Avx512 && is_x86_feature_detected!("avx512f"))
            .then_some(x86::avx512 as Kernel),
        (level != SimdLevel::Baseline && is_x86_feature_detected!("avx2"))
            .then_some(x86::avx2 as Kernel),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let all: [Option<Kernel>; 0] = [];
    all.into_iter().flatten()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::SECRET;

    /// XXH3 reads stripes of this many bytes, and scrambles its sums after each block of stripes.
    const STRIPE: usize = 64;
    const STRIPES_IN_BLOCK: usize = 16;

    /// How many bytes ahead to fetch. The CPU's own prefetching stops at the end of each page.
    const AHEAD: usize = 4096;

    const PRIME_32: u64 = 0x9E37_79B1;
    const PRIME_64: u64 = 0x9E37_79B1_85EB_CA87;
    const FIRST_SUMS: [u64; 8] = [
        0xC2B2_AE3D,
        PRIME_64,
        0xC2B2_AE3D_27D4_EB4F,
        0x1656_67B1_9E37_79F9,
        0x85EB_CA77_C2B2_AE63,
        0x85EB_CA77,
        0x27D4_EB2F_1656_67C5,
        PRIME_32,
    ];

    #[inline(always)]
    fn key(offset: usize) -> &'static [u8; STRIPE] {
        SECRET[offset..].first_chunk().expect("the secret has a stripe there")
    }

    #[inline(always)]
    fn merge(sums: [u64; 8], length: usize) -> u64 {
        let key = key(11).as_chunks().0;
        let keyed = |lane: usize| u128::from(sums[lane] ^ u64::from_le_bytes(key[lane]));
        let mut hash = (length as u64).wrapping_mul(PRIME_64);
        for pair in 0..4 {
            let product = keyed(2 * pair) * keyed(2 * pair + 1);
            hash = hash.wrapping_add(product as u64 ^ (product >> 64) as u64);
        }
        let hash = (hash ^ hash >> 37).wrapping_mul(0x1656_6791_9E37_79F9);
        hash ^ hash >> 32
    }

    macro_rules! kernel {
        ($name:ident, $feature:literal, [$Vector:ty; $count:literal], $splat:ident, $and:ident,
         $xor:ident, $add:ident, $multiply:ident, $left:ident, $right:ident, $shuffle:ident,
         $max:ident) => {
            #[target_feature(enable = $feature)]
            pub fn $name(bytes: &[u8], mask: u64) -> (u64, u32) {
                type Lanes = [$Vector; $count];
                // SAFETY: both types are 64 bytes of integers, for which any bits are valid.
                let load = |bytes: &[u8; STRIPE]| unsafe { transmute::<[u8; 64], Lanes>(*bytes) };
                // SAFETY: both types are 64 bytes of integers, for which any bits are valid.
                let mut sums = unsafe { transmute::<[u64; 8], Lanes>(FIRST_SUMS) };
                let (mask, prime) = ($splat(mask as i64), $splat(PRIME_32 as i64));
                let mut most: Lanes = [$splat(0); $count];
                // XXH3 adds each stripe's product and its swapped words to one sum. Adding them up
                // apart gives the same, with a shorter chain of additions and a single swap.
                let mut accumulate = |sums: &mut Lanes, stripes: &[[u8; STRIPE]], offset: usize| {
                    let [mut products, mut words]: [Lanes; 2] = [[$splat(0); $count]; 2];
                    for (index, stripe) in stripes.iter().enumerate() {
                        _mm_prefetch::<_MM_HINT_T0>(stripe.as_ptr().wrapping_add(AHEAD).cast());
                        let (data, key) = (load(stripe), load(key(offset + 8 * index)));
                        for lane in 0..$count {
                            let keyed = $xor(data[lane], key[lane]);
                            let product = $multiply(keyed, $right::<32>(keyed));
                            products[lane] = $add(products[lane], product);
                            words[lane] = $add(words[lane], data[lane]);
                            most[lane] = $max(most[lane], $and(data[lane], mask));
                        }
                    }
                    for lane in 0..$count {
                        let swapped = $shuffle::<0b01_00_11_10>(words[lane]);
                        sums[lane] = $add(sums[lane], $add(products[lane], swapped));
                    }
                };

                let stripes = bytes[..bytes.len() - 1].as_chunks::<STRIPE>().0;
                let (blocks, rest) = stripes.as_chunks::<STRIPES_IN_BLOCK>();
                for block in blocks {
                    accumulate(&mut sums, block, 0);
                    for (sum, key) in sums.iter_mut().zip(load(key(SECRET.len() - STRIPE))) {
                        let keyed = $xor($xor(*sum, $right::<47>(*sum)), key);
                        let upper = $left::<32>($multiply($right::<32>(keyed), prime));
                        *sum = $add($multiply(keyed, prime), upper);
                    }
                }
                accumulate(&mut sums, rest, 0);
                let last = bytes.last_chunk().expect("a kernel is given over 240 bytes");
                accumulate(&mut sums, std::slice::from_ref(last), SECRET.len() - STRIPE - 7);

                // SAFETY: all three types are 64 bytes of integers, for which any bits are valid.
                let (sums, most) = unsafe {
                    (transmute::<Lanes, [u64; 8]>(sums), transmute::<Lanes, [u32; 16]>(most))
                };
                (merge(sums, bytes.len()), most.into_iter().fold(0, u32::max))
            }
        };
    }

    kernel! {
        avx512, "avx512f", [__m512i; 1], _mm512_set1_epi64, _mm512_and_si512, _mm512_xor_si512,
        _mm512_add_epi64, _mm512_mul_epu32, _mm512_slli_epi64, _mm512_srli_epi64,
        _mm512_shuffle_epi32, _mm512_max_epu32
    }
    kernel! {
        avx2, "avx2", [__m256i; 2], _mm256_set1_epi64x, _mm256_and_si256, _mm256_xor_si256,
        _mm256_add_epi64, _mm256_mul_epu32, _mm256_slli_epi64, _mm256_srli_epi64,
        _mm256_shuffle_epi32, _mm256_max_epu32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_digest() -> impl Iterator<Item = Digest> {
        kernels(SimdLevel::Avx512).map(Some).chain([None]).map(|kernel| Digest { hash: 0, kernel })
    }

    #[test]
    fn each_level_allows_one_more_kernel() {
        for (narrower, level) in SimdLevel::supported().enumerate() {
            assert_eq!(kernels(level).count(), narrower, "{level:?}");
        }
    }

    #[test]
    fn every_kernel_gives_the_librarys_hash() {
        let bytes = Vec::from_iter((0..PIECE as u64).map(|index| mix(index, 0) as u8));
        for length in (1..1100).step_by(3).chain([1024, 1025, 2048, 2049, PIECE - 1, PIECE]) {
            let expected = mix(0, xxh3_64_with_secret(&bytes[..length], &SECRET));
            for digest in every_digest() {
                assert_eq!(digest.with_bytes(&bytes[..length]).finish(), expected, "{length}");
            }
        }
    }

    #[test]
    fn every_kernel_finds_a_nan_wherever_it_is() {
        fn check<const N: usize>(floats: Floats, number: [u8; N], nan: [u8; N]) {
            for (digest, count) in every_digest().flat_map(|it| [(it, 5), (it, 299)]) {
                let mut values = vec![number; count];
                assert!(digest.with(values.as_flattened(), floats).is_some());
                for place in 0..count {
                    values[place] = nan;
                    assert!(digest.with(values.as_flattened(), floats).is_none());
                    values[place] = number;
                }
            }
        }
        check(Floats::F32, f32::NEG_INFINITY.to_le_bytes(), 0xFF80_0001_u32.to_le_bytes());
        check(Floats::F64, f64::MIN.to_le_bytes(), 0x7FF0_0000_0000_0001_u64.to_le_bytes());
    }
}
