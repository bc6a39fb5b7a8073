//! The workloads that run systems.

use filbert_bench_workloads::Workload;

use super::*;

struct Sum(Checksum);
pub(super) struct Count(pub usize);
struct Paused(bool);
struct Moved(Vector);

pub(super) fn add_cases(suite: &mut Suite) {
    use Stage::Update;
    let both = |s: &mut State| [positions(s), sum(s)].concat();
    add(suite, ForLoop, filled, |s| s.add(Update, advance), positions);
    add(suite, ForSum, filled, |s| s.add(Update, add_up), sum);
    add(suite, SmallFrame, filled, small_frame, both);
    add(suite, ChangedAll, filled, |s| s.add(Update, write_all).add(Update, add_up_changed), both);
    add(suite, ChangedTenth, filled, changed_tenth, both);
    add(suite, Events, filled, |s| s.add(Update, send).add(Update, receive), sum);
    add(suite, CommandsSpawn, empty, |s| s.add(Update, spawn_or_despawn), |s| digests(&s.world));
    add(suite, CommandsInsert, filled, |s| s.add(Update, insert_or_remove), healths);
    add(suite, Conditions, filled, conditions, count);

    let set_up = |count| {
        let mut state = access::many_archetypes(count);
        state.world.insert_resource(Sum(Checksum::default()));
        state
    };
    suite.add(RunSystem, "filbert", set_up, |s, _| s.world.run_system(find).unwrap(), sum);
}

fn sum(s: &mut State) -> Vec<Vector> {
    s.world.resource::<Sum>().unwrap().0.rows()
}

pub(super) fn count(s: &mut State) -> Vec<Vector> {
    data::count(s.world.resource::<Count>().unwrap().0)
}

/// Adds a case whose step is one frame of some systems.
pub(super) fn add(
    suite: &mut Suite,
    workload: Workload,
    set_up: fn(usize) -> State,
    add_systems: fn(&mut Schedule) -> &mut Schedule,
    read: fn(&mut State) -> Vec<Vector>,
) {
    let set_up = move |count| {
        let (mut state, mut schedule) = (set_up(count), Schedule::new());
        add_systems(&mut schedule);
        state.world.insert_resource(Sum(Checksum::default()));
        state.world.insert_resource(Count(if workload == CommandsSpawn { count } else { 0 }));
        if workload == ChangedTenth {
            // A system's first run sees everything as changed, so that run writes nothing.
            state.world.insert_resource(Paused(true));
            schedule.run(&mut state.world).unwrap();
        }
        state.world.insert_resource(Paused(false));
        (state, schedule)
    };
    let step = |(s, schedule): &mut (State, Schedule), _| schedule.run(&mut s.world).unwrap();
    suite.add(workload, "filbert", set_up, step, move |(state, _)| read(state));
}

fn advance(mut movers: Query<(&mut Position, &Velocity)>) {
    for (p, v) in &mut movers {
        data::advance(&mut p.0, &v.0);
    }
}

fn add_up(positions: Query<&Position>, mut out: ResMut<Sum>) {
    let mut sum = Checksum::default();
    for p in &positions {
        sum = sum.plus(&p.0);
    }
    out.0 = sum;
}

fn small_frame(schedule: &mut Schedule) -> &mut Schedule {
    (0..data::ROUNDS)
        .fold(schedule, |s, _| s.add(Stage::Update, advance).add(Stage::Update, add_up))
}

fn write_all(mut positions: Query<Mut<Position>>) {
    positions.iter_mut().for_each(|mut p| data::nudge(&mut p.0));
}

fn changed_tenth(schedule: &mut Schedule) -> &mut Schedule {
    schedule.add(Stage::Update, write_tenth).add(Stage::Update, add_up_changed)
}

fn write_tenth(mut positions: Query<Mut<Position>>, paused: Res<Paused>) {
    if !paused.0 {
        positions.iter_mut().for_each(|mut p| {
            if data::is_tenth(&p.0) {
                data::nudge(&mut p.0);
            }
        });
    }
}

fn add_up_changed(changed: Query<&Position, Changed<Position>>, mut out: ResMut<Sum>) {
    out.0 = changed.iter().fold(Checksum::default(), |sum, p| sum.plus(&p.0));
}

fn send(positions: Query<&Position>, mut moved: EventWriter<Moved>) {
    for p in &positions {
        moved.send(Moved(p.0));
    }
}

fn receive(moved: EventReader<Moved>, mut out: ResMut<Sum>) {
    out.0 = moved.iter().fold(Checksum::default(), |sum, event| sum.plus(&event.0));
}

fn spawn_or_despawn(all: Query<Entity, With<Position>>, count: Res<Count>, mut commands: Commands) {
    if all.is_empty() {
        (0..count.0).for_each(|index| _ = commands.spawn(body(index)));
    }
    all.iter().for_each(|entity| commands.despawn(entity));
}

fn insert_or_remove(all: Query<(Entity, Has<Health>), With<Position>>, mut commands: Commands) {
    for (entity, has_health) in &all {
        match has_health {
            true => commands.remove::<(Health,)>(entity),
            false => commands.insert_one(entity, Health(data::HEALTH)),
        }
    }
}

fn conditions(schedule: &mut Schedule) -> &mut Schedule {
    (0..tiny::SYSTEMS).fold(schedule, |schedule, index| {
        let (wanted, system) = (index.is_multiple_of(2), |mut count: ResMut<Count>| count.0 += 1);
        schedule.add(Stage::Update, system.run_if(move |p: Res<Paused>| p.0 == wanted))
    })
}

fn find(found: Query<(&Position, &Health)>, mut out: ResMut<Sum>) {
    out.0 = found.iter().fold(Checksum::default(), |sum, (p, _)| sum.plus(&p.0));
}
