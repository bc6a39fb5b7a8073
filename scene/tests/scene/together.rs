//! One seeded simulation that uses the ECS's features together, and must have one history.

use std::collections::{BTreeMap, HashSet, VecDeque};

use filbert_ecs::prelude::*;
use filbert_ecs::schedule::common_conditions::{on_event, resource_changed};
use filbert_ecs::state::{DespawnOnExit, NextState, OnEnter, OnExit, State, in_state};
use filbert_ecs::{
    On, OnTargetDespawn, ParamSet, Relation, Relations, SerializedWorld, SimdLevel, Single,
    SystemSet,
};
use filbert_scene::{ChildOf, Hierarchy, SceneCommands, Transform, WorldTransform};

use crate::support::{Random, with_watchdog};

const FRAMES: usize = 24;
/// Enough for several batches of several blocks each.
const HERD: usize = 400;

#[derive(Clone, Copy, Default, Reflect)]
struct Energy(f32);

#[derive(Clone, Copy, Default, Reflect)]
struct Speed(f32);

#[derive(Clone, Default, Reflect)]
struct Leader;

#[derive(Clone, Default, Reflect)]
struct Sun(f32);

/// A flag.
#[derive(Clone, Default, Reflect)]
struct Tired;

#[derive(Clone, Default, Reflect)]
struct Likes(f32);

impl Relation for Likes {
    const MANY_TARGETS: bool = true;
}

#[derive(Clone, Default, Reflect)]
struct Follows;

impl Relation for Follows {
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSourceIfLast;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
enum Season {
    #[default]
    Summer,
    Winter,
}

#[derive(Debug, PartialEq, Eq, SystemSet)]
enum Phase {
    Live,
    Meet,
    Count,
}

struct Hit(f32);

#[derive(Clone, Default, Reflect)]
struct Died(Entity);

#[derive(Clone, Default, Reflect)]
struct Dice(u64);

#[derive(Clone, Default, Reflect)]
struct Weather(f32);

/// Everything that the systems have seen, so that a different answer shows in the hash.
#[derive(Clone, Default, Reflect)]
struct Diary {
    /// For each topic, how often it came up, and a digest of its numbers in order.
    topics: BTreeMap<String, (u64, u64)>,
    latest_deaths: VecDeque<Entity>,
    ever_hit: HashSet<Entity>,
}

impl Diary {
    fn note(&mut self, topic: &str, number: impl Into<u64>) {
        let (count, digest) = self.topics.entry(topic.into()).or_default();
        (*count, *digest) = (count.wrapping_add(1), Random(*digest ^ number.into()).bits());
    }
}

#[derive(Bundle)]
struct Animal {
    energy: Energy,
    speed: Speed,
    transform: Transform,
}

impl Animal {
    fn new(random: &mut Random) -> Self {
        let [energy, speed, x] = [9.0, 2.0, 50.0].map(|most| random.between(0.1, most));
        let transform = Transform::from_xyz(x, 0.0, 0.0);
        Self { energy: Energy(energy), speed: Speed(speed), transform }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Runner {
    energy: &'static mut Energy,
    speed: &'static Speed,
}

#[derive(QueryFilter)]
struct Fresh(Unflagged<Tired>, Without<Leader>);

fn shine(mut sun: Single<&mut Sun>, weather: Res<Weather>, mut diary: ResMut<Diary>) {
    sun.0 = sun.0 * 0.9 + weather.0;
    diary.note("weather is changed", weather.is_changed());
}

fn run(mut runners: Query<Runner, Fresh>, sun: Single<&Sun>) {
    for runner in &mut runners {
        runner.energy.0 = (runner.energy.0 * 0.93 + sun.0 * 0.01) - runner.speed.0.sqrt() * 0.1;
    }
}

fn tire(mut all: Query<(Mut<Energy>, FlagMut<Tired>)>) {
    all.par_iter_mut().min_rows(64).for_each(|(mut energy, mut tired)| {
        if tired.get() {
            energy.0 += 1.3;
        }
        tired.set(energy.0 < 2.0);
    });
}

fn feed_leaders(
    mut set: ParamSet<(Query<&Energy, Changed<Energy>>, Query<&mut Energy, With<Leader>>)>,
) {
    let total = set.p0().par_iter().min_rows(64).sum(|energy| energy.0);
    set.p1().iter_mut().for_each(|energy| energy.0 = total / 300.0);
}

fn race(mut leaders: Query<(&Energy, Mut<Speed>), With<Leader>>) {
    leaders.iter_combinations_mut().for_each(|[(a, mut speed), (b, _)]| {
        if a.0 >= b.0 {
            speed.0 = speed.0 * 0.99 + 0.02;
        }
    });
}

fn meddle(all: Query<Entity, With<Energy>>, mut dice: ResMut<Dice>, mut commands: Commands) {
    let (all, mut random) = (Vec::from_iter(&all), Random(dice.0));
    for _ in 0..all.len().min(60) {
        let [a, b] = [(); 2].map(|()| random.pick(&all));
        match random.below(12) {
            0..3 => commands.relate(a, Likes(random.between(0.0, 1.0)), b),
            3 => commands.relate_at(a, Follows, b, random.below(2)),
            4 => commands.unrelate_all::<Likes>(a),
            // A link that would close a cycle is refused, which is a result like any other.
            5 => commands.queue(move |world| _ = world.relate(a, ChildOf, b)),
            6 => _ = commands.spawn_child(a, Animal::new(&mut random)),
            7 => commands.insert_one(a, Speed(random.between(0.1, 2.0))),
            8 => commands.set_enabled(a, random.below(4) != 0),
            9 => commands.set_flag::<Tired>(a, true),
            _ => commands.trigger(a, Hit(random.between(0.0, 4.0))),
        }
    }
    commands.spawn_batch((0..5).map(|_| Animal::new(&mut random)));
    if random.below(3) == 0 {
        commands.insert_resource(Weather(random.between(0.0, 1.0)));
    }
    dice.0 = random.bits();
}

fn take_hit(
    mut hit: On<Hit, With<Energy>>,
    mut all: Query<Mut<Energy>>,
    mut died: EventWriter<Died>,
    mut commands: Commands,
) {
    let Some(mut energy) = all.get_mut(hit.entity()) else { return hit.stop_bubbling() };
    energy.0 -= hit.0;
    hit.0 *= 0.5;
    if energy.0 < 0.0 {
        died.send(Died(hit.entity()));
        commands.despawn(hit.entity());
    }
}

fn watch_hits(
    hit: On<Hit>,
    changed: Query<(), Changed<Speed>>,
    lost: Removed<Energy>,
    mut hits: Local<u64>,
    mut diary: ResMut<Diary>,
) {
    *hits = hits.wrapping_add(1);
    diary.note("hit", *hits ^ ((changed.count() * 1000 + lost.iter().len()) as u64));
    diary.ever_hit.insert(hit.entity());
    if hit.entity() != hit.original_entity() {
        diary.note("bubbled", hit.entity().to_bits());
    }
}

fn gossip(
    likes: Res<Relations<Likes>>,
    follows: Res<Relations<Follows>>,
    tired: Query<Entity, Flagged<Tired>>,
    mut diary: ResMut<Diary>,
) {
    diary.note("follows is changed", follows.is_changed());
    for (fan, liking) in tired.iter().flat_map(|entity| likes.links_to(entity)) {
        diary.note("fan", fan.to_bits() ^ u64::from(liking.0.to_bits()));
    }
}

fn mourn(died: EventReader<Died>, mut diary: ResMut<Diary>) {
    for &Died(entity) in died.iter() {
        diary.note("death", entity.to_bits());
        diary.latest_deaths.push_front(entity);
        diary.latest_deaths.truncate(5);
    }
}

fn turn_season(now: Res<State<Season>>, mut next: ResMut<NextState<Season>>, mut days: Local<u8>) {
    *days = days.wrapping_add(1);
    if days.is_multiple_of(2) {
        next.set(if **now == Season::Summer { Season::Winter } else { Season::Summer });
    }
}

fn survey(world: &mut World) -> Result<(), ScheduleError> {
    let added = world.iter_filtered::<Entity, Added<Energy>>().count() as u64;
    world.run_system(
        move |placed: Query<(Entity, &WorldTransform)>,
              hierarchy: Res<Hierarchy>,
              mut diary: ResMut<Diary>| {
            diary.note("added", added);
            for (_, at) in placed.iter().filter(|it| hierarchy.parent(it.0).is_some()) {
                diary.note("child", at.0.translation.x.to_bits());
            }
        },
    )
}

struct Simulation {
    world: World,
    schedule: Schedule,
}

impl Simulation {
    /// The program, with no entities. The thread count also decides the order of registration.
    fn new(threads: usize, level: SimdLevel) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_pool(Pool::new(threads));
        world.set_simd_level(level);
        filbert_scene::install(&mut world, &mut schedule);
        let mut registrations: [fn(&mut World); 11] = [
            |world| _ = world.register::<Energy>(),
            |world| _ = world.register::<Speed>(),
            |world| _ = world.register::<Leader>(),
            |world| _ = world.register::<Sun>(),
            |world| _ = world.register_flag::<Tired>(),
            |world| _ = world.register_relation::<Likes>(),
            |world| world.register_state_relation::<Follows>(),
            |world| _ = world.register_state::<Died>(),
            |world| _ = world.register_state::<Dice>(),
            |world| _ = world.register_state::<Weather>(),
            |world| _ = world.register_state::<Diary>(),
        ];
        if threads.is_multiple_of(2) {
            registrations.reverse();
        }
        registrations.into_iter().for_each(|register| register(&mut world));

        world.add_observer(take_hit).unwrap();
        world.add_observer(watch_hits).unwrap();
        world.bubble_along::<Hit, ChildOf>();
        world.on_replaced::<Speed>(|hook, _, old, new| {
            let change = (new.0 - old.0).to_bits();
            hook.resource_mut::<Diary>().into_iter().for_each(|it| it.note("speed", change));
        });
        world.on_unrelate::<Likes>(|hook, fan, _| hook.commands().trigger(fan, Hit(1.0)));

        let snow = |mut commands: Commands| {
            commands.spawn((Speed(0.0), DespawnOnExit(Season::Winter)));
        };
        let thaw = |mut diary: ResMut<Diary>| diary.note("thaw", 0_u8);
        let forecast = |mut diary: ResMut<Diary>| diary.note("forecast", 0_u8);
        let update = Stage::Update;
        schedule
            .set_always_parallel(threads != 3)
            .add_state(&mut world, Season::Summer)
            .add(OnEnter(Season::Winter), snow)
            .add(OnExit(Season::Winter), thaw)
            .configure_sets(update, (Phase::Live, Phase::Meet, Phase::Count).chain())
            .add(update, (mourn.run_if(on_event::<Died>), gossip).in_set(Phase::Count))
            .add(update, forecast.run_if(resource_changed::<Weather>).in_set(Phase::Count))
            .add(update, (shine, run, tire, feed_leaders).chain().in_set(Phase::Live))
            .add(update, (race.run_if(in_state(Season::Summer)), meddle).in_set(Phase::Meet))
            .add(update, turn_season)
            .add(Stage::PostUpdate, survey.after(filbert_scene::propagate_transforms));
        // A shared query cannot switch tracking on.
        world.query_filtered::<(), Added<Energy>>();
        schedule.prepare(&mut world).unwrap();
        Self { world, schedule }
    }

    fn seeded(mut self, seed: u64) -> Self {
        let (world, mut random) = (&mut self.world, Random(seed));
        world.spawn((Sun(1.0),));
        world.spawn_batch((0..HERD).map(|_| Animal::new(&mut random)));
        world.spawn_batch((0..6).map(|_| Animal::new(&mut random).and((Leader,))));
        world.insert_resource(Dice(random.bits()));
        world.insert_resource(Weather(0.5));
        world.insert_resource(Diary::default());
        self
    }

    fn step(&mut self) -> u64 {
        self.schedule.run(&mut self.world).unwrap();
        self.world.state_hash().unwrap()
    }

    /// Goes on from a copy, which is made in one of four ways, or from the world itself.
    fn copy(&mut self, way: usize) {
        let mut new = Self::new(self.world.pool().threads(), self.world.simd_level());
        match way {
            0 => {
                let snapshot = self.world.snapshot().unwrap();
                self.step();
                self.world.restore(&snapshot).unwrap();
            }
            1 => self.world = self.world.fork().unwrap(),
            2 => (self.world, self.schedule) = (self.world.fork().unwrap(), new.schedule),
            3 => {
                new.schedule.restore_image(&mut new.world, &self.world.image().unwrap()).unwrap();
                *self = new;
            }
            _ => {}
        }
    }
}

#[test]
fn one_history_on_any_threads_and_vectors_and_through_any_copy() {
    for (level, seed) in [SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512].iter().zip(1..) {
        if !level.is_supported() {
            continue;
        }
        let mut plain = Simulation::new(1, SimdLevel::Baseline).seeded(seed);
        let expected = Vec::from_iter((0..FRAMES).map(|_| plain.step()));
        // Every topic came up, so no feature sat idle.
        let topics = &plain.world.resource::<Diary>().unwrap().topics;
        assert_eq!(topics.len(), 11, "{:?}", topics.keys());

        let mut timed = Simulation::new(2, *level).seeded(seed);
        timed.world.set_vector_dispatch(true);
        assert_eq!(Vec::from_iter((0..FRAMES).map(|_| timed.step())), expected);

        for threads in [1, 2, 3, 8, 16] {
            let mut simulation = Simulation::new(threads, *level).seeded(seed);
            for (frame, &hash) in expected.iter().enumerate() {
                let way = (frame + threads) % 5;
                let at = format!("frame {frame}, {threads} threads, {level:?}, way {way}");
                assert_eq!(simulation.step(), hash, "after {at}");
                simulation.copy(way);
                assert_eq!(simulation.world.state_hash(), Ok(hash), "in the copy of {at}");
            }
        }
    }
}

#[test]
fn a_damaged_checkpoint_is_refused_or_gives_a_world_that_runs() {
    with_watchdog(|| {
        let mut simulation = Simulation::new(1, SimdLevel::Baseline).seeded(7);
        simulation.step();
        // A small world puts more of the damage in the bookkeeping.
        let herd = Vec::from_iter(simulation.world.entities().skip(30));
        herd.into_iter().rev().for_each(|entity| _ = simulation.world.despawn(entity));
        (0..2).for_each(|_| _ = simulation.step());
        let (good, mut random) = (simulation.world.image().unwrap(), Random(7));

        let mut accepted = 0;
        for _ in 0..600 {
            let mut bytes = good.bytes.clone();
            bytes[random.below(good.bytes.len())] ^= 1 << random.below(8);
            let damaged = SerializedWorld { bytes, types: good.types.clone() };
            let Simulation { world, schedule } = &mut simulation;
            if schedule.restore_image(world, &damaged).is_ok() {
                accepted += 1;
                _ = schedule.run(world);
                world.state_hash().unwrap();
                world.clear();
            }
        }
        assert!((1..600).contains(&accepted), "{accepted} were accepted");
    });
}
