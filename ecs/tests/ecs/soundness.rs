//! Panics, odd layouts, stale ids and swapped worlds, none of which may corrupt anything.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Field, Shape, Value};
use filbert_ecs::{CommandBuffer, LayoutVersion, PlainComponent, WorldError};

use crate::support::{panic_of, sorted};
use crate::{A, B, C, Log, schedule_of, world_on};

/// Notes its drop, and panics there if it is number 1. The box shows a second drop to a sanitizer.
struct Fragile(Box<u64>, Drops);

#[derive(Clone, Default)]
struct Drops(Arc<Mutex<Vec<u64>>>);

impl Drops {
    fn fragile(&self, number: u64) -> Fragile {
        Fragile(Box::new(number), self.clone())
    }

    fn sorted(&self) -> Vec<u64> {
        sorted(self.0.lock().unwrap().clone())
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        self.1.0.lock().unwrap().push(*self.0);
        assert!(*self.0 != 1, "fragile");
    }
}

#[test]
fn a_panicking_drop_drops_nothing_twice_and_spares_the_rest() {
    type Operation = fn(&mut World, Entity, &Drops);
    // Each with the numbers that are left in the world.
    let operations: [(Operation, &[u64]); 9] = [
        (|world, middle, _| _ = world.despawn(middle), &[0, 2]),
        (|world, middle, drops| _ = world.insert_one(middle, drops.fragile(3)), &[0, 2, 3]),
        (|world, middle, _| _ = world.remove::<(Fragile,)>(middle), &[0, 2]),
        (|world, middle, _| _ = world.remove_one::<Fragile>(middle), &[0, 2]),
        (
            |world, e, _| _ = world.remove_by_id(e, world.component_id::<Fragile>().unwrap()),
            &[0, 2],
        ),
        (|world, _, _| world.clear(), &[]),
        (|world, _, _| world.remove_all::<(), (Fragile,)>(), &[]),
        (|world, _, _| *world = World::new(), &[]),
        (
            |world, middle, drops| {
                let mut commands = CommandBuffer::new();
                commands.despawn(middle);
                commands.spawn((drops.fragile(3),));
                _ = commands.apply(world);
            },
            &[0, 2],
        ),
    ];
    for (index, (operation, left)) in operations.into_iter().enumerate() {
        let (mut world, drops) = (world_on(1), Drops::default());
        let entities = [0, 1, 2].map(|n| world.spawn((A(n), drops.fragile(n))));
        assert_eq!(panic_of(|| operation(&mut world, entities[1], &drops)), "fragile");
        assert_eq!(sorted(world.iter::<&Fragile>().map(|f| *f.0)), left, "operation {index}");
        for (entity, n) in entities.into_iter().zip(0..).filter(|(_, n)| left.contains(n)) {
            assert_eq!(
                (world.get(entity), *world.get::<Fragile>(entity).unwrap().0),
                (Some(&A(n)), n)
            );
        }
        world.spawn((A(4), drops.fragile(4)));
        drop(world);
        let dropped = drops.sorted();
        assert!(matches!(dropped[..], [0, 1, 2, 4] | [0, 1, 2, 3, 4]), "{index}: {dropped:?}");
    }
}

#[test]
fn an_event_whose_drop_panics_leaves_later_events_readable() {
    let (mut world, drops) = (world_on(1), Drops::default());
    Log::install(&mut world);
    let mut schedule = schedule_of(|events: EventReader<Fragile>, mut log: ResMut<Log>| {
        log.0.extend(events.iter().map(|event| *event.0));
    });
    world.send(drops.fragile(1));
    schedule.run(&mut world).unwrap();
    world.send(drops.fragile(2));
    assert_eq!(panic_of(|| schedule.run(&mut world)), "fragile");
    world.send(drops.fragile(3));
    (0..3).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(Log::take(&mut world), [1, 2, 3]);
    assert_eq!(drops.sorted(), [1, 2, 3]);
}

/// Cloning it panics once its fuse has burnt down.
#[derive(Default, Reflect)]
struct Fused {
    #[reflect(skip)]
    fuse: Arc<AtomicUsize>,
}

impl Clone for Fused {
    fn clone(&self) -> Self {
        assert!(self.fuse.fetch_sub(1, Relaxed) != 0, "burnt");
        Self { fuse: self.fuse.clone() }
    }
}

#[test]
fn a_panicking_clone_leaves_the_world_as_it_was() {
    // Static, so that the clones that a panic leaks do not count as leaked memory.
    static FUSE: std::sync::LazyLock<Arc<AtomicUsize>> = std::sync::LazyLock::new(Arc::default);
    let (mut world, fused) = (world_on(1), || Fused { fuse: FUSE.clone() });
    world.register::<Fused>();
    world.spawn_batch((0..5).map(|n| (A(n),)));
    world.spawn_batch((0..5).map(|n| (B(n), fused())));
    FUSE.store(5, Relaxed);
    let (snapshot, hash) = (world.snapshot().unwrap(), world.state_hash());
    let operations: [&dyn Fn(&mut World); 4] = [
        &|world| world.insert_all::<With<A>>((fused(),)),
        &|world| _ = world.snapshot(),
        &|world| _ = world.fork(),
        &|world| _ = world.restore(&snapshot),
    ];
    for operation in operations {
        FUSE.store(3, Relaxed);
        assert_eq!(panic_of(|| operation(&mut world)), "burnt");
        assert_eq!(world.state_hash(), hash);
    }
}

#[test]
fn a_panicking_or_lying_iterator_spawns_what_it_gave() {
    struct Liar(std::ops::Range<u64>, usize);
    impl Iterator for Liar {
        type Item = (A,);
        fn next(&mut self) -> Option<(A,)> {
            self.0.next().inspect(|&n| assert!(n != 200, "enough")).map(|n| (A(n),))
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }
    let mut world = world_on(1);
    assert_eq!(world.spawn_batch(Liar(0..100, 1)).len(), 100);
    assert_eq!(world.spawn_batch(Liar(100..101, 500)).len(), 1);
    assert_eq!(panic_of(|| world.spawn_batch(Liar(101..300, 199)).len()), "enough");
    assert!(panic_of(|| world.spawn_batch(Liar(0..1, usize::MAX)).len()).contains("at most"));
    assert!(world.iter::<&A>().map(|a| a.0).eq(0..200));
}

#[test]
fn a_panicking_hook_leaves_a_consistent_world() {
    let mut world = world_on(1);
    world.on_add::<B>(|_, _| panic!("added"));
    world.on_remove::<B>(|_, _| panic!("removed"));
    let entity = world.spawn((A(1),));
    assert_eq!(panic_of(|| world.insert_one(entity, B(2))), "added");
    assert_eq!(panic_of(|| world.remove::<(B,)>(entity)), "removed");
    assert_eq!(panic_of(|| world.despawn(entity)), "removed");
    assert_eq!(world.query::<(&A, &B)>().single(), Some((&A(1), &B(2))));
}

#[test]
fn over_aligned_components_are_aligned_and_dropped_once() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    #[repr(align(64))]
    struct Tag;
    #[repr(align(4096))]
    struct Page(u64);
    impl Drop for Tag {
        fn drop(&mut self) {
            assert!(std::hint::black_box(&raw const *self).is_aligned());
            DROPS.fetch_add(1, Relaxed);
        }
    }
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    for n in 0..40 {
        let entity = world.spawn((A(n), Tag, Page(n)));
        commands.spawn((1u8, A(n), Page(n), Tag));
        commands.insert(entity, (B(n), Tag));
    }
    commands.apply(&mut world).unwrap();
    world.insert_all::<()>((C(0),));
    assert_eq!(world.query::<(&Tag, &Page)>().count(), 80);
    for (a, tag, page) in world.query::<(&A, &Tag, &Page)>() {
        let (tag, address) = std::hint::black_box((&raw const *tag, &raw const *page));
        assert!(tag.is_aligned() && address.is_aligned() && page.0 == a.0);
    }
    world.remove_all::<With<B>, (Tag,)>();
    assert_eq!(DROPS.load(Relaxed), 80);
    drop(world);
    assert_eq!(DROPS.load(Relaxed), 120);
}

#[test]
fn impossible_run_time_layouts_are_refused() {
    let at = |offset| vec![Field::new("x", Shape::F64).at(offset)];
    let empty = Shape::Struct(filbert_ecs::reflect::StructShape::new("Empty", Vec::new()));
    for (size, align, fields, cause) in [
        (12, 8, at(0), "multiple of its alignment"),
        (12, 3, at(0), "power of two"),
        (8, 0, at(0), "power of two"),
        (1 << 40, 8, at(0), "neither may pass"),
        (8, 8, at(1), "x: it ends past"),
        (8, 8, at(usize::MAX), "x: it ends past"),
        (8, 8, vec![Field::new("x", empty).at(9)], "x: it ends past"),
        (8, 8, vec![Field::new("x", Shape::F32)], "x: it has no offset"),
        (32, 8, vec![Field::new("x", Shape::String).at(0)], "x: it is not plain data"),
    ] {
        let plain = PlainComponent::new("Odd", size, align, fields);
        let error = World::new().register_plain(plain).unwrap_err().to_string();
        assert!(error.contains("`Odd`") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_queued_command_does_not_reach_a_recycled_id() {
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let old = world.spawn((A(1),));
    commands.insert_one(old, B(2));
    commands.despawn(old);
    world.despawn(old).unwrap();
    let new = world.spawn((A(3),));
    assert_eq!(new.index(), old.index());
    commands.apply(&mut world).unwrap();
    assert_eq!((world.get::<A>(new), world.get::<B>(new)), (Some(&A(3)), None));
}

#[test]
fn a_skipped_insert_spills_nothing_into_the_next() {
    let (mut world, mut commands, drops) = (world_on(1), CommandBuffer::new(), Drops::default());
    let [dead, live] = [(); 2].map(|()| world.spawn((A(0),)));
    world.despawn(dead).unwrap();
    commands.insert_one(dead, drops.fragile(7));
    commands.insert_one(live, B(1));
    commands.remove::<(A,)>(live);
    commands.apply(&mut world).unwrap();
    assert_eq!(world.components_of(live), [world.component_id::<B>().unwrap()]);
    assert_eq!(drops.sorted(), [7]);
}

#[test]
fn forged_handles_reach_nothing() {
    let mut world = world_on(1);
    let [freed, live] = [0, 1].map(|n| world.spawn((A(n),)));
    world.despawn(freed).unwrap();
    // What the free slot will be called next, and every near miss of the living entity.
    let next = world.fork().unwrap().spawn(());
    let misses = (0..64).filter_map(|bit| Entity::from_bits(live.to_bits() ^ 1 << bit));
    for forged in misses.chain([next, Entity::DANGLING]) {
        assert!(!world.contains(forged) && world.get_mut::<A>(forged).is_none());
        assert!(world.query::<Option<&mut A>>().get_mut(forged).is_none());
        assert_eq!(world.insert_one(forged, B(0)), Err(WorldError::NoSuchEntity(forged)));
        assert_eq!(world.despawn(forged), Err(WorldError::NoSuchEntity(forged)));
    }
}

#[test]
fn a_token_works_only_in_its_own_buffer_and_round() {
    let (mut world, mut own, mut other) = (world_on(1), CommandBuffer::new(), CommandBuffer::new());
    let token = own.spawn((A(0),));
    own.apply(&mut world).unwrap();
    for buffer in [&mut own, &mut other] {
        buffer.spawn((A(1),));
        buffer.despawn(token);
        assert!(buffer.apply(&mut world).unwrap_err().to_string().contains("outside the buffer"));
    }
    assert_eq!(world.len(), 3);
}

/// A world with one entity, in which the ids of `A`, `B` and `C` mean other types.
fn stranger() -> World {
    let mut world = World::new();
    world.spawn((0u8, String::from("text"), vec![1u8]));
    world.spawn(());
    world
}

#[test]
fn a_copy_is_not_inserted_into_a_world_that_a_hook_swapped_in() {
    let mut world = world_on(1);
    let (source, target) = (world.spawn((A(1), B(2))), world.spawn(()));
    world.on_add::<A>(|hook, _| hook.commands().queue(|world| *world = stranger()));
    let error = world.copy_components(source, target, |_| true).unwrap_err();
    assert!(matches!(error, WorldError::UnknownComponent(_)), "{error}");
    assert!(world.components_of(target).is_empty());
}

#[test]
fn a_world_that_its_hook_swapped_out_still_applies_hooks_commands() {
    let (mut world, shelf) = (world_on(1), Arc::new(Mutex::new(World::new())));
    let shared = shelf.clone();
    world.on_add::<A>(move |hook, _| {
        let shelf = shared.clone();
        hook.commands().queue(move |world| std::mem::swap(world, &mut shelf.lock().unwrap()));
    });
    world.on_add::<B>(|hook, entity| hook.commands().insert_one(entity, C(1)));
    world.spawn((A(0),));
    std::mem::swap(&mut world, &mut shelf.lock().unwrap());
    let entity = world.spawn((B(0),));
    assert_eq!(world.get(entity), Some(&C(1)));
}

#[test]
fn systems_follow_a_world_that_is_swapped_in_mid_frame() {
    fn swap(world: &mut World) {
        let log = world.remove_resource::<Log>().unwrap();
        *world = stranger();
        world.spawn((A(7),));
        world.insert_resource(log);
    }
    fn read(all: Query<&A>, mut runs: Local<u64>, _: EventReader<B>, mut log: ResMut<Log>) {
        *runs += 1;
        log.0.extend(all.iter().map(|a| a.0 * 10 + *runs));
    }
    let by_command = |mut commands: Commands| commands.queue(swap);
    for swapper in [swap.into_config(), by_command.into_config()] {
        let (mut world, mut schedule) = (world_on(2), schedule_of(read));
        schedule.add(Stage::Update, swapper).add(Stage::Update, SyncPoint).add(Stage::Update, read);
        Log::install(&mut world);
        world.spawn((A(1),));
        (0..2).for_each(|_| schedule.run(&mut world).unwrap());
        assert_eq!(Log::take(&mut world), [11, 71, 71, 71]);
    }
}

#[test]
fn a_lent_resource_returns_after_a_panic_or_a_swap() {
    let mut world = world_on(1);
    world.insert_resource(B(1));
    panic_of(|| world.with_resource(|_, _: &mut B| panic!()));
    world.with_resource(|world, b: &mut B| (*world, b.0) = (stranger(), b.0 + 1));
    assert_eq!(world.resource(), Some(&B(2)));
}

#[test]
fn a_resource_tied_to_a_thread_is_out_of_reach_of_others() {
    let mut world = world_on(1);
    world.insert_non_send(std::rc::Rc::new(5));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            assert!(world.non_send::<std::rc::Rc<i32>>().is_none());
            assert!(world.remove_non_send::<std::rc::Rc<i32>>().is_none());
            let error = world.run_system(|_: NonSend<std::rc::Rc<i32>>| {}).unwrap_err();
            assert!(error.to_string().ends_with("`Rc<i32>`, which belongs to another thread"));
        });
    });
    assert_eq!(world.non_send::<std::rc::Rc<i32>>().map(|rc| **rc), Some(5));
}

#[test]
fn a_bundle_with_a_repeated_type_is_refused() {
    let mut world = world_on(1);
    assert_eq!(panic_of(|| world.spawn((A(0), B(0), A(1)))), "a bundle holds `A` twice");
    let entity = world.spawn(());
    let id = world.component_id::<A>().unwrap();
    assert!(world.insert_value(entity, id, &Value::Bool(true)).is_err());
    assert!(world.len() == 1 && world.components_of(entity).is_empty());
}

#[test]
fn a_slot_retires_before_its_generation_wraps() {
    let mut world = World::new();
    let first = world.spawn(());
    let (mut last, mut next) = (first, first);
    while next.index() == first.index() {
        world.despawn(next).unwrap();
        (last, next) = (next, world.spawn(()));
        assert!(next > last);
    }
    assert_eq!(last.generation(), (1 << 20) - 1);
    assert!(!world.contains(first) && !world.contains(last));
    assert!(world.entities().eq([next]));
}

#[test]
fn only_types_that_any_bytes_make_are_plain_data() {
    #[derive(Clone, Default, Reflect)]
    struct Pair<T>(u64, T);
    #[derive(Clone, Default, Reflect)]
    struct Skips(
        u64,
        #[reflect(skip)]
        #[expect(dead_code)]
        u64,
    );
    #[derive(Clone, Default, Reflect)]
    struct Guarded(#[reflect(set = Self::set)] u64);
    impl Guarded {
        fn set(&mut self, new: u64) {
            self.0 = new.min(9);
        }
    }
    #[derive(Clone, Default, Reflect)]
    enum Choice {
        #[default]
        One,
        Other,
    }
    fn is_plain<T: Reflect>() -> bool {
        let mut world = World::new();
        let id = world.register::<T>();
        world.components()[id].is_plain_data()
    }
    assert!(is_plain::<Pair<[f32; 2]>>() && is_plain::<Pair<Pair<i64>>>());
    let refused = [
        is_plain::<Pair<Box<u64>>>(),
        is_plain::<Pair<u8>>(),
        is_plain::<Pair<[bool; 8]>>(),
        is_plain::<Pair<[Choice; 8]>>(),
        is_plain::<Pair<Entity>>(),
        is_plain::<Skips>(),
        is_plain::<Guarded>(),
    ];
    assert_eq!(refused, [false; 7]);
}

#[test]
fn no_other_world_has_the_layout_version_of_this_one() {
    let (mut world, mut seen) = (World::new(), LayoutVersion::default());
    world.register::<u32>();
    world.spawn((1u32,));
    assert_eq!([seen.update(&world), seen.update(&world)], [true, false]);
    world = world.fork().unwrap();
    assert_eq!([seen.update(&world), seen.update(&world)], [true, false]);
    world.restore(&world.snapshot().unwrap()).unwrap();
    assert_eq!([seen.update(&world), seen.update(&world)], [true, false]);
}
