//! A model that uses every part of the state, and an allocator that counts.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use filbert_sim::prelude::*;

#[derive(Clone, Default, Reflect)]
pub struct Animal {
    pub energy: f32,
    pub name: String,
    pub mother: Option<Entity>,
    pub meals: Vec<u8>,
}

#[derive(Clone, Copy, Default, Reflect)]
pub struct Sick;

#[derive(Clone, Copy, Default, Reflect)]
pub struct Fed(u32);

#[derive(Default)]
pub struct Glow(pub String);

#[derive(Clone, Default, Reflect)]
pub struct Born(Entity);

/// Folds in all that the systems see, in order, so that any difference reaches the hash.
#[derive(Clone, Default, Reflect)]
pub struct Diary(u64);

impl Diary {
    fn note(&mut self, number: u64) {
        self.0 = (self.0 ^ number).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(17);
    }
}

/// `backwards` registers the types in the other order, which numbers them differently.
pub fn herd(size: usize, backwards: bool) -> Simulation {
    let mut sim = Simulation::new(5);
    let mut registrations: [fn(&mut World) -> _; 5] = [
        World::register::<Animal>,
        World::register_state::<Sick>,
        World::register_derived::<Fed>,
        World::register_transient::<Glow>,
        World::register_state::<Born>,
    ];
    if backwards {
        registrations.reverse();
    }
    registrations.iter().for_each(|register| _ = register(&mut sim.world));
    sim.insert_state(Diary(0));
    sim.schedule.add(Stage::Start, move |mut commands: Commands| {
        (0..size).for_each(|_| _ = commands.spawn((Animal::default(), Fed(0))));
    });
    // The readers come first and run seldom, so that events, logs and changes wait across steps.
    sim.add_system(census.run_if(|step: Res<Step>| step.0.is_multiple_of(4)));
    sim.add_system(live).add_system(feed);
    sim
}

fn census(
    mut diary: ResMut<Diary>,
    mut runs: Local<u32>,
    born: EventReader<Born>,
    cured: Removed<Sick>,
    fed: Query<Entity, Changed<Fed>>,
    new: Query<Entity, Added<Animal>>,
) {
    *runs += 1;
    diary.note(u64::from(*runs));
    let seen = born.iter().map(|born| born.0).chain(cured.iter()).chain(&fed).chain(&new);
    seen.for_each(|entity| diary.note(entity.to_bits()));
}

fn live(
    mut animals: Query<(Entity, &mut Animal)>,
    random: Res<Random>,
    mut diary: ResMut<Diary>,
    mut commands: Commands,
    mut born: EventWriter<Born>,
) {
    for (me, animal) in &mut animals {
        let mut rng = random.stream(me, "fate");
        animal.energy += rng.random::<f32>();
        diary.note(me.to_bits());
        match rng.random_range(0..12) {
            0 => commands.despawn(me),
            1 => {
                let name = format!("{me}é");
                let young = Animal { name, mother: Some(me), meals: vec![1, 2], energy: 0.0 };
                commands.spawn((young, Fed(0)));
                born.send(Born(me));
            }
            2 => commands.insert_one(me, Sick),
            3 => commands.remove::<(Sick, Glow)>(me),
            4 => commands.insert_one(me, Glow("warm".into())),
            _ => {}
        }
    }
}

fn feed(mut animals: Query<(Entity, Mut<Fed>)>, random: Res<Random>) {
    for (me, mut fed) in &mut animals {
        if random.stream(me, "food").random_bool(0.1) {
            fed.0 += 1;
        }
    }
}

/// What this thread has allocated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heap {
    pub live: isize,
    pub peak: isize,
    pub calls: usize,
}

thread_local! {
    static HEAP: Cell<Heap> = const { Cell::new(Heap { live: 0, peak: 0, calls: 0 }) };
}

/// What `work` adds to this thread's heap.
pub fn heap_of(work: impl FnOnce()) -> Heap {
    HEAP.set(Heap::default());
    work();
    HEAP.get()
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Heap { live, peak, calls } = HEAP.get();
        let live = live + layout.size() as isize;
        HEAP.set(Heap { live, peak: peak.max(live), calls: calls + 1 });
        // SAFETY: the caller guarantees that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set(Heap { live: HEAP.get().live - layout.size() as isize, ..HEAP.get() });
        // SAFETY: the caller passes a block that `alloc` got from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}
