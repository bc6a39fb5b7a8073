//! Random numbers that depend on the entity, the step and the purpose, but not on threads or on
//! order.

use std::convert::Infallible;

use filbert_ecs::{Entity, Reflect};
use rand::TryRng;
use rand::rand_core::utils::fill_bytes_via_next_word;

/// The source of a run's random streams: a resource that holds only the seed and the step.
///
/// A stream is a pure function of the seed, the step, an entity and a purpose. Asking twice with
/// the same four gives the same numbers, so give each use in a step a purpose of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(name = "sim::Random")]
pub struct Random {
    seed: u64,
    step: u64,
}

impl Random {
    /// The streams of step 0. A [`Simulation`](crate::Simulation) makes and advances its own.
    pub fn new(seed: u64) -> Self {
        Self { seed, step: 0 }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Moves on to the next step's streams.
    pub fn advance(&mut self) {
        self.step = self.step.wrapping_add(1);
    }

    /// This entity's numbers for this step and purpose. It costs nothing until one is drawn.
    #[inline]
    pub fn stream(&self, entity: Entity, purpose: &str) -> Stream {
        self.keyed(entity.to_bits(), purpose)
    }

    /// This step's numbers for a purpose that belongs to no entity, such as setting up.
    #[inline]
    pub fn shared(&self, purpose: &str) -> Stream {
        // No entity's bits are zero, so this stream belongs to none of them.
        self.keyed(0, purpose)
    }

    #[inline]
    fn keyed(&self, owner: u64, purpose: &str) -> Stream {
        // FNV-1a, which the compiler works out for a literal.
        let purpose = purpose.bytes().fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        });
        let (key, counter) = ([self.seed, purpose], [0, owner, self.step, 0]);
        Stream { key, counter, block: [0; 4], used: 4 }
    }
}

/// A generator for `rand`'s traits and distributions: Philox4x64-10, which is not cryptographic.
///
/// Its key is the seed and the purpose, and its counter holds the entity and the step, so streams
/// never run into each other.
#[derive(Clone, Debug)]
pub struct Stream {
    key: [u64; 2],
    counter: [u64; 4],
    block: [u64; 4],
    used: usize,
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        if self.used >= self.block.len() {
            (self.block, self.used) = (philox(self.counter, self.key), 0);
            self.counter[0] += 1;
        }
        self.used += 1;
        Ok(self.block[self.used - 1])
    }

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|bits| (bits >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// From Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#[inline]
fn philox(mut words: [u64; 4], mut key: [u64; 2]) -> [u64; 4] {
    for _ in 0..10 {
        let (low_0, high_0) = words[0].carrying_mul(0xD2E7_470E_E14C_6C93, 0);
        let (low_2, high_2) = words[2].carrying_mul(0xCA5A_8263_9512_1157, 0);
        words = [high_2 ^ words[1] ^ key[0], low_2, high_0 ^ words[3] ^ key[1], low_0];
        key[0] = key[0].wrapping_add(0x9E37_79B9_7F4A_7C15);
        key[1] = key[1].wrapping_add(0xBB67_AE85_84CA_A73B);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::philox;

    /// The answers are those of NumPy's `Philox`.
    #[test]
    fn philox_gives_the_known_answers() {
        assert_eq!(
            philox([0; 4], [0; 2]),
            [0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b]
        );
        assert_eq!(
            philox([u64::MAX; 4], [u64::MAX; 2]),
            [0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0]
        );
    }
}
