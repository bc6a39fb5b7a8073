//! A small game that uses the ECS's features together, and that must have one future however it is
//! saved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use filbert_ecs::prelude::*;
use filbert_ecs::{On, Relation, Relations, Single, State, not};
use filbert_scene::{ChildOf, Transform};

#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
enum Place {
    #[default]
    Town,
    Dungeon,
}

#[derive(SystemSet, Debug, PartialEq, Eq)]
enum Phase {
    Act,
    Suffer,
}

#[derive(Clone, Default, Reflect)]
struct Health(i32);

#[derive(Clone, Default, Reflect)]
struct Hero;

#[derive(Clone, Default, Reflect)]
struct Limb;

#[derive(Clone, Default, Reflect)]
struct Gem(u32);

#[derive(Clone, Default, Reflect)]
struct Poisoned;

#[derive(Clone, Default, Reflect)]
struct PartOf;

impl Relation for PartOf {
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct CarriedBy;

impl Relation for CarriedBy {}

#[derive(Clone, Default, Reflect)]
struct Hates(u32);

impl Relation for Hates {
    const MANY_TARGETS: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSourceIfLast;
}

struct Damage(i32);

#[derive(Clone, Default, Reflect)]
struct Died(u32);

#[derive(Clone, Default, Reflect)]
struct Market {
    offers: BinaryHeap<Reverse<(u32, u32)>>,
    sales: BTreeMap<u32, VecDeque<u32>>,
}

/// Everything that happened, in order.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Story(Vec<(char, i64)>);

#[derive(Bundle)]
struct Monster {
    health: Health,
    transform: Transform,
    scope: DespawnOnExit<Place>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Victim {
    health: Mut<'static, Health>,
    poisoned: FlagMut<'static, Poisoned>,
}

#[derive(QueryFilter)]
struct Ailing(Flagged<Poisoned>, Without<Hero>);

fn populate<Body: Relation + Default>(hero: Single<Entity, With<Hero>>, mut commands: Commands) {
    for strength in 0..9 {
        let monster = commands.spawn(Monster {
            health: Health(4 + strength * 3),
            transform: Transform::from_xyz(strength as f32, 0.0, 0.0),
            scope: DespawnOnExit(Place::Dungeon),
        });
        let limb = commands.spawn((Limb, Transform::default()));
        let gem = commands.spawn((Gem(strength as u32 % 4),));
        commands.relate(limb, Body::default(), monster);
        commands.relate(gem, CarriedBy, monster);
        commands.relate(monster, Hates(strength as u32), *hero);
    }
}

fn strike(limbs: Query<Entity, With<Limb>>, mut turn: Local<u32>, mut commands: Commands) {
    *turn += 1;
    for limb in limbs.iter().skip(*turn as usize % 3).step_by(2) {
        commands.trigger(limb, Damage(3));
    }
}

fn fester(ailing: Query<Entity, Ailing>, mut commands: Commands) {
    ailing.iter().for_each(|entity| commands.trigger(entity, Damage(1)));
}

fn worsen(mut damage: On<Damage, Flagged<Poisoned>>, mut count: Local<i32>) {
    *count += 1;
    damage.0 += *count % 2;
}

fn wound(
    damage: On<Damage, With<Health>>,
    hero: Single<Entity, With<Hero>>,
    mut victims: Query<Victim>,
    carried: Res<Relations<CarriedBy>>,
    mut deaths: EventWriter<Died>,
    mut commands: Commands,
) {
    let mut victim = victims.get_mut(damage.entity()).unwrap();
    victim.health.0 -= damage.0;
    victim.poisoned.set(victim.health.0 % 3 == 0);
    if victim.health.0 <= 0 {
        carried.sources(damage.entity()).for_each(|gem| commands.relate(gem, CarriedBy, *hero));
        deaths.send(Died(damage.entity().index()));
        commands.despawn(damage.entity());
    }
}

type Healths<'w> = Query<'w, &'static Health, Changed<Health>>;

fn feed(
    mut set: ParamSet<(Healths, Single<&mut Health, With<Hero>>)>,
    hates: Res<Relations<Hates>>,
    mut story: ResMut<Story>,
) {
    let meal: i32 = set.p0().iter().map(|health| health.0 % 5).sum();
    set.p1().0 += meal;
    story.0.push(('f', meal.into()));
    story.0.push(('h', hates.iter().count() as i64));
}

fn mourn(deaths: EventReader<Died>, lost: Removed<Limb>, mut story: ResMut<Story>) {
    story.0.extend(deaths.iter().map(|death| ('d', death.0.into())));
    story.0.extend(lost.iter().map(|limb| ('l', limb.index().into())));
}

fn offer(
    hero: Single<Entity, With<Hero>>,
    gems: Query<&Gem>,
    carried: Res<Relations<CarriedBy>>,
    mut market: ResMut<Market>,
    mut commands: Commands,
) {
    for gem in carried.sources(*hero) {
        market.offers.push(Reverse((gems.get(gem).unwrap().0, gem.index())));
    }
    commands.despawn_batch(carried.sources(*hero));
}

fn sell(mut market: ResMut<Market>) {
    if let Some(Reverse((price, gem))) = market.offers.pop() {
        market.sales.entry(price).or_default().push_back(gem);
    }
}

fn audit(market: Res<Market>, mut story: ResMut<Story>) {
    story.0.push(('m', market.sales.values().flatten().map(|&gem| i64::from(gem)).sum()));
}

fn travel(place: Res<State<Place>>, mut next: ResMut<NextState<Place>>, mut days: Local<u32>) {
    *days += 1;
    match (place.get(), *days % 8) {
        (Place::Town, 2) => next.set(Place::Dungeon),
        (Place::Dungeon, 7) => next.set(Place::Town),
        _ => {}
    }
}

fn rules<Body: Relation + Default>(world: &mut World, schedule: &mut Schedule) {
    schedule.set_always_parallel(true).add_state(world, Place::Town);
    let phases = (Phase::Act, Phase::Suffer).chain().run_if(in_state(Place::Dungeon));
    schedule
        .configure_sets(Stage::Update, phases)
        .add(OnEnter(Place::Dungeon), populate::<Body>)
        .add(OnExit(Place::Dungeon), offer)
        .add(Stage::Update, (fester, feed).chain().in_set(Phase::Suffer))
        .add(Stage::Update, (strike.in_set(Phase::Act), travel))
        .add(Stage::FixedUpdate, sell.run_if(not(in_state(Place::Dungeon))))
        .add(Stage::PreUpdate, mourn.run_if(on_event::<Died>.or(state_changed::<Place>)))
        .add(Stage::PreUpdate, audit.run_if(resource_changed::<Market>));
}

/// The game before its first frame, with limbs that are joined by `Body`.
fn game<Body: Relation + Default>(
    install: fn(&mut World, &mut Schedule),
    threads: usize,
) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_pool(Pool::new(threads));
    install(&mut world, &mut schedule);
    world.register::<Health>();
    world.register::<Hero>();
    world.register::<Limb>();
    world.register::<Gem>();
    world.register_flag::<Poisoned>();
    world.register_state::<Died>();
    world.register_state::<Market>();
    world.register_state::<Story>();
    world.register_relation::<CarriedBy>();
    world.register_relation::<Hates>();
    world.init_resource::<Market>();
    world.init_resource::<Story>();
    world.bubble_along::<Damage, Body>();
    world.add_observer(worsen).unwrap();
    world.add_observer(wound).unwrap();
    world.spawn((Hero, Health(20)));
    rules::<Body>(&mut world, &mut schedule);
    (world, schedule)
}

fn play(world: &mut World, schedule: &mut Schedule, frames: usize) -> (Story, u64) {
    (0..frames).for_each(|_| schedule.run(world).unwrap());
    (world.resource::<Story>().unwrap().clone(), world.state_hash().unwrap())
}

fn has_one_future<Body: Relation + Default>(install: fn(&mut World, &mut Schedule)) {
    const FRAMES: usize = 20;
    let (mut world, mut schedule) = game::<Body>(install, 1);
    let end = play(&mut world, &mut schedule, FRAMES);
    assert!("fhdlm".chars().all(|kind| end.0.0.iter().any(|it| it.0 == kind && it.1 > 0)));

    for (cut, threads) in (0..FRAMES).zip([1, 2, 3, 8, 16].into_iter().cycle()) {
        let (mut world, mut schedule) = game::<Body>(install, threads);
        let middle = play(&mut world, &mut schedule, cut);
        let (snapshot, image) = (world.snapshot().unwrap(), world.image().unwrap());
        let mut fork = world.fork().unwrap();
        let rest = FRAMES - cut;
        assert_eq!(play(&mut world, &mut schedule, rest), end, "the run, cut at {cut}");

        world.restore(&snapshot).unwrap();
        assert_eq!(play(&mut world, &mut schedule, 0), middle, "the snapshot of {cut}");
        assert_eq!(play(&mut world, &mut schedule, rest), end, "after the snapshot of {cut}");

        let (mut loaded, mut new) = game::<Body>(install, 2);
        new.restore_image(&mut loaded, &image).unwrap();
        assert_eq!(play(&mut loaded, &mut new, rest), end, "after the checkpoint of {cut}");

        let (_, mut new) = game::<Body>(install, 1);
        assert_eq!(play(&mut fork, &mut new, rest), end, "after the fork of {cut}");
    }
}

#[test]
fn a_bare_world_has_one_future() {
    has_one_future::<PartOf>(|world, _| {
        world.register::<Transform>();
        world.register_relation::<PartOf>();
    });
}

#[test]
fn a_scene_has_one_future() {
    has_one_future::<ChildOf>(filbert_scene::install);
}
