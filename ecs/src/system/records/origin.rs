//! Pairs a new schedule's systems with the records of a restored or forked world.
//!
//! A name is usually enough. Systems that share one are told apart by their code, module,
//! parameters, stage, sets and conditions. Where nothing tells them apart and they have locals,
//! pairing fails, since any guess could hand one system's state to another.

use std::any::{TypeId, type_name};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_64;

use crate::Reflect;
use crate::names::short_type_name;

/// The function's type. It means something only within one build of the program.
const CODE: u8 = 1;
/// The function's name with its modules.
const PATH: u8 = 2;
const SIGNATURE: u8 = 4;
const STAGE: u8 = 8;
/// The labels, sets and conditions.
const CONTEXT: u8 = 16;
const ALL_BUT_CODE: u8 = PATH | SIGNATURE | STAGE | CONTEXT;

/// The facts to compare beside the name, from the surest evidence to the weakest.
const KEYS: [u8; 9] = [
    CODE | ALL_BUT_CODE,
    CODE | PATH | SIGNATURE,
    ALL_BUT_CODE,
    PATH | SIGNATURE | STAGE,
    PATH | SIGNATURE,
    PATH | STAGE,
    PATH,
    STAGE,
    0,
];

/// What is known of where a system or a condition comes from, as hashes.
#[derive(Clone, Copy, Default, Reflect)]
pub(crate) struct Origin {
    pub(super) name: u64,
    /// One for each bit of a key, from [`CODE`] up.
    pub(super) facts: [u64; 5],
    /// Two closures of one type may differ in what they captured, which nothing here can see.
    pub(super) has_captures: bool,
    pub(super) runs_once: bool,
}

pub(super) fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

impl Origin {
    pub fn of<F: 'static, Signature>() -> Self {
        let code = FxBuildHasher.hash_one(TypeId::of::<F>());
        Self {
            name: hash(&short_type_name::<F>()),
            facts: [code, hash(type_name::<F>()), hash(type_name::<Signature>()), 0, 0],
            has_captures: size_of::<F>() != 0,
            runs_once: false,
        }
    }

    /// The origin of a system once it is in a schedule.
    pub fn placed<'a>(
        self,
        name: &str,
        stage: &str,
        runs_once: bool,
        labels: impl Iterator<Item = &'a str>,
    ) -> Self {
        let labels = labels.filter(|text| !text.is_empty()).map(hash).fold(0, u64::wrapping_add);
        let [code, path, signature, ..] = self.facts;
        let facts = [code, path, signature, hash(stage), labels];
        Self { name: hash(name), facts, runs_once, ..self }
    }

    pub(super) fn forget_function(&mut self) {
        self.facts[..3].fill(0);
    }

    pub(super) fn code(&mut self) -> &mut u64 {
        &mut self.facts[0]
    }

    fn key(&self, bits: u8) -> (u64, [u64; 5]) {
        (self.name, std::array::from_fn(|at| self.facts[at] * u64::from(bits >> at & 1)))
    }
}

/// The origins of a system and of its conditions.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    pub(super) system: Origin,
    pub(super) conditions: Vec<Origin>,
}

impl Identity {
    pub fn new(mut system: Origin, conditions: Vec<Origin>) -> Self {
        // Sums leave out the order of the conditions.
        for Origin { facts: [code, path, signature, ..], has_captures, .. } in &conditions {
            let [own_code, .., context] = &mut system.facts;
            *own_code = own_code.wrapping_add(*code);
            *context = context.wrapping_add(path ^ signature.rotate_left(1));
            system.has_captures |= has_captures;
        }
        Self { system, conditions }
    }
}

/// An origin that a world has kept.
pub(super) struct Saved {
    pub origin: Origin,
    /// Whether giving it to the wrong system would give away locals.
    pub needs_proof: bool,
}

struct Pairs<'a> {
    new: &'a [Origin],
    saved: &'a [Saved],
    saved_of: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs<'_> {
    /// Among origins that agree in these facts, pairs the free ones in order, as `allows` lets it.
    /// That is given the saved origin, the new one, and whether they are the only two that agree.
    fn by(&mut self, bits: u8, allows: impl Fn(usize, usize, bool) -> bool) {
        let mut groups = FxHashMap::<_, [Vec<usize>; 2]>::default();
        for (index, origin) in self.new.iter().enumerate() {
            groups.entry(origin.key(bits)).or_default()[0].push(index);
        }
        for (index, saved) in self.saved.iter().enumerate() {
            groups.entry(saved.origin.key(bits)).or_default()[1].push(index);
        }
        for [all_new, all_saved] in groups.values() {
            let is_alone = all_new.len() == 1 && all_saved.len() == 1;
            for &new in all_new {
                let is_free =
                    |&saved: &usize| !self.is_taken[saved] && allows(saved, new, is_alone);
                if self.saved_of[new].is_none()
                    && let Some(saved) = all_saved.iter().copied().find(is_free)
                {
                    (self.saved_of[new], self.is_taken[saved]) = (Some(saved), true);
                }
            }
        }
    }

    /// Whether all that look like this one are the same code with nothing captured. Their order
    /// is then all there is to them.
    fn are_interchangeable(&self, one: &Origin) -> bool {
        let is_uniform = |all: &mut dyn Iterator<Item = &Origin>| {
            let mut alike = all.filter(|it| it.key(ALL_BUT_CODE) == one.key(ALL_BUT_CODE));
            alike.next().is_some_and(|first| {
                !first.has_captures && alike.all(|it| it.key(CODE) == first.key(CODE))
            })
        };
        is_uniform(&mut self.new.iter()) && is_uniform(&mut self.saved.iter().map(|it| &it.origin))
    }
}

/// For each new origin, the index of the saved one that it continues. The error is the index of a
/// new origin for which there is no telling.
pub(super) fn pair(new: &[Origin], saved: &[Saved]) -> Result<Vec<Option<usize>>, usize> {
    let (saved_of, is_taken) = (vec![None; new.len()], vec![false; saved.len()]);
    let mut pairs = Pairs { new, saved, saved_of, is_taken };
    for bits in KEYS {
        pairs.by(bits, |_, _, is_alone| is_alone);
        if !pairs.saved_of.contains(&None) {
            return Ok(pairs.saved_of);
        }
    }
    let is_safe = |it: &Saved| !it.needs_proof || pairs.are_interchangeable(&it.origin);
    let is_safe = Vec::from_iter(saved.iter().map(is_safe));
    for bits in [CODE | ALL_BUT_CODE, ALL_BUT_CODE] {
        pairs.by(bits, |saved, _, _| is_safe[saved]);
    }
    let is_in_doubt = |origin: &Origin| {
        let mut free = saved.iter().zip(&pairs.is_taken).filter(|(_, is_taken)| !**is_taken);
        free.any(|(it, _)| it.needs_proof && it.origin.name == origin.name)
    };
    if let Some(at) =
        (0..new.len()).find(|&at| pairs.saved_of[at].is_none() && is_in_doubt(&new[at]))
    {
        return Err(at);
    }
    for bits in KEYS {
        pairs.by(bits, |old, at, _| saved[old].origin.runs_once == new[at].runs_once);
    }
    Ok(pairs.saved_of)
}
