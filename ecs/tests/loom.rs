//! Models of the ECS's lock-free writes, through every interleaving. `scripts/loom` runs these.

#![cfg(loom)]

#[path = "../src/query/flags/shared_word.rs"]
mod shared_word;

use loom::sync::Arc;
use loom::sync::atomic::{AtomicU64, Ordering::Relaxed};
use shared_word::set_bits;

#[test]
fn threads_that_share_a_word_of_flags_keep_each_others_bits() {
    loom::model(|| {
        let word = Arc::new(AtomicU64::new(0b0101_0101));
        let shared = word.clone();
        let other = loom::thread::spawn(move || {
            set_bits(&shared, 0b1111_0000, true);
            set_bits(&shared, 0b0010_0000, false);
        });
        set_bits(&word, 0b0000_1111, false);
        assert_eq!(word.load(Relaxed) & 0b1111, 0);
        set_bits(&word, 0b0000_0010, true);
        other.join().unwrap();
        assert_eq!(word.load(Relaxed), 0b1101_0010);
    });
}
