//! No file makes loading panic, ask for much memory, or leave an unsound world.

use std::fs;

use filbert_sim::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::{Animal, heap_of, herd};

const HEADER: usize = 36;

/// A small file loads in far less. bincode's lists may each reserve a megabyte before they fail.
const MEMORY_LIMIT: isize = 3 << 20;

struct Trial {
    file: tempfile::NamedTempFile,
    good: Vec<u8>,
}

impl Trial {
    fn new() -> Self {
        let (mut sim, file) = (herd(6, false), tempfile::NamedTempFile::new().unwrap());
        sim.run_to(7).unwrap();
        sim.save(&file).unwrap();
        Self { good: fs::read(&file).unwrap(), file }
    }

    fn load(&self, bytes: &[u8]) -> Result<Simulation, Error> {
        fs::write(&self.file, bytes).unwrap();
        let (mut sim, mut result) = (herd(6, false), Ok(()));
        let before = sim.hash().unwrap();
        let heap = heap_of(|| result = sim.load(&self.file));
        assert!(heap.peak < MEMORY_LIMIT, "{heap:?}");
        // Preparing the schedule gives its systems their locals, which the hash counts.
        let mut prepared = herd(6, false);
        prepared.schedule.prepare(&mut prepared.world).unwrap();
        assert!(
            result.is_ok() || [before, prepared.hash().unwrap()].contains(&sim.hash().unwrap())
        );
        result.map(|()| sim)
    }
}

#[test]
fn a_truncated_altered_newer_or_foreign_file_says_so() {
    let trial = Trial::new();
    let good = &trial.good;
    trial.load(good).unwrap();
    for length in (0..50).chain((50..good.len()).step_by(37)).chain([good.len() - 1]) {
        let error = trial.load(&good[..length]).unwrap_err();
        assert!(error.to_string().contains("truncated"), "{length} bytes: {error}");
    }
    for at in (28..good.len()).step_by(13) {
        let mut altered = good.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(trial.load(&altered).unwrap_err().to_string().contains("altered"), "byte {at}");
    }
    let message = |parts: &[&[u8]]| trial.load(&parts.concat()).unwrap_err().to_string();
    assert!(message(&[good, b"x"]).contains("altered"));
    assert!(
        message(&[&good[..16], &[99], &good[17..]]).contains("format 99, from a newer Filbert")
    );
    assert!(message(&[&good[..20], &[0xFF; 8], &good[28..]]).contains("truncated"));
    assert!(message(&[b"step,infected\n0,50\n"]).contains("not a Filbert checkpoint"));
}

/// With its checksum put right, a wrong file reaches every check of the structure.
#[test]
fn a_wrong_body_with_a_right_checksum_gives_an_error_or_a_sound_world() {
    let trial = Trial::new();
    let mut rng = Random::new(1).shared("damage");
    let (mut loaded, mut refused) = (0, 0);
    for at in HEADER..trial.good.len() {
        let mut bytes = trial.good.clone();
        match rng.random_range(0..4) {
            0 => bytes[at] = bytes[at].wrapping_add(1),
            1 => bytes[at] = bytes[at].wrapping_sub(1),
            2 => bytes[at] = rng.random(),
            _ => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 0xFD),
        }
        let checksum = xxh3_64(&bytes[HEADER..]).to_le_bytes();
        bytes[HEADER - 8..HEADER].copy_from_slice(&checksum);
        match trial.load(&bytes) {
            Ok(sim) => {
                assert_sound(sim.world);
                loaded += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(loaded > 100 && refused > 100, "{loaded} loaded and {refused} were refused");
}

/// Slots and rows agree, and go on agreeing while entities come and go.
fn assert_sound(mut world: World) {
    let fresh: Vec<_> = (0..20).map(|_| world.spawn((Animal::default(),))).collect();
    let mut rows: Vec<_> = world.iter_filtered::<Entity, IncludeDisabled>().collect();
    rows.sort();
    assert_eq!(rows, world.entities().collect::<Vec<_>>());
    assert_eq!(rows.len(), world.len());
    assert!(fresh.iter().all(|entity| rows.contains(entity)));
    for (entity, animal) in world.iter::<(Entity, &Animal)>() {
        assert!(std::ptr::eq(world.get::<Animal>(entity).unwrap(), animal));
    }
    world.query_filtered::<Entity, Added<Animal>>().count();
    (0..2).for_each(|_| world.end_frame());
    rows.into_iter().for_each(|entity| world.despawn(entity).unwrap());
    assert!(world.is_empty());
}
