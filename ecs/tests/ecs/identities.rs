//! A new schedule's systems find their own locals in a copy of a world, or refuse to guess.

use filbert_ecs::prelude::*;
use filbert_ecs::schedule::SystemConfig;
use filbert_ecs::{On, SerializationError};

use crate::Log;
use crate::sets::{frame, logging_world, note};

/// A new closure that adds `$step` to its local, and logs that.
macro_rules! counter {
    ($step:expr) => {
        (|mut total: Local<u64>, mut log: ResMut<Log>| {
            *total += $step;
            log.0.push(*total);
        })
    };
}

mod ones {
    use super::*;

    pub fn count(mut total: Local<u64>, mut log: ResMut<Log>) {
        *total += 1;
        log.0.push(*total);
    }
}

mod tens {
    use super::*;

    pub fn count(mut total: Local<u64>, mut log: ResMut<Log>) {
        *total += 10;
        log.0.push(*total);
    }
}

fn schedule_from(systems: impl IntoIterator<Item = SystemConfig>) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add(Stage::Update, Vec::from_iter(systems));
    schedule
}

/// Runs `old` for a frame, and gives the log of the next frame under `new`. A fork and a checkpoint
/// must agree. `edit` may change the checkpoint's bytes, and then the fork is left out.
fn continued(
    mut old: Schedule,
    new: impl Fn() -> Schedule,
    edit: Option<fn(&mut Vec<u8>)>,
) -> Result<Vec<u64>, String> {
    let mut world = logging_world(1);
    frame(&mut old, &mut world);
    let mut image = world.image().unwrap();
    edit.inspect(|edit| edit(&mut image.bytes));

    let (mut loaded, mut schedule) = (logging_world(1), new());
    schedule.prepare(&mut loaded).unwrap();
    let before = loaded.state_hash().unwrap();
    let outcome = match schedule.restore_image(&mut loaded, &image) {
        Ok(()) => Ok(frame(&mut schedule, &mut loaded)),
        Err(SerializationError::AmbiguousSystem(name)) => {
            assert_eq!(loaded.state_hash().unwrap(), before);
            Err(name)
        }
        Err(other) => panic!("{other}"),
    };
    if edit.is_none() {
        let mut fork = world.fork().unwrap();
        let forked = new().run(&mut fork).map(|()| Log::take(&mut fork));
        assert_eq!(forked.map_err(|error| error.errors()[0].system.clone()), outcome);
    }
    outcome
}

fn reversed<const N: usize>(
    systems: impl Fn() -> [SystemConfig; N],
    edit: Option<fn(&mut Vec<u8>)>,
) -> Result<Vec<u64>, String> {
    continued(schedule_from(systems()), || schedule_from(systems().into_iter().rev()), edit)
}

fn section_of(bytes: &[u8]) -> usize {
    bytes.windows(12).position(|it| it == b"identities 1").unwrap()
}

/// Changes the number that names the build, which follows the section's tag and a `Some`.
const REBUILT: Option<fn(&mut Vec<u8>)> = Some(|bytes| {
    let at = section_of(bytes) + 16;
    bytes[at] ^= 1;
});

fn closures() -> [SystemConfig; 2] {
    [counter!(1).into_config(), counter!(10).into_config()]
}

fn made(step: u64) -> SystemConfig {
    (move |mut total: Local<u64>, mut log: ResMut<Log>| {
        *total += step;
        log.0.push(*total);
    })
    .into_config()
}

#[test]
fn closures_keep_their_locals_within_a_build_and_are_refused_across_builds() {
    assert_eq!(reversed(closures, None), Ok(vec![20, 2]));
    assert_eq!(reversed(closures, REBUILT), Err("closures::{{closure}}".into()));
}

#[test]
fn modules_parameters_stages_sets_and_names_tell_systems_apart_in_any_build() {
    fn generic<const STEP: u64>(total: Local<u64>, log: ResMut<Log>) {
        counter!(STEP)(total, log);
    }
    let cases: [fn() -> [SystemConfig; 2]; 5] = [
        || [ones::count.into_config(), tens::count.into_config()],
        || [generic::<1>.into_config(), generic::<10>.into_config()],
        || {
            let other = |a: Local<u64>, b: ResMut<Log>, _: &Pool| tens::count(a, b);
            [counter!(1).into_config(), other.into_config()]
        },
        || [made(1).in_set("a"), made(10).in_set("b")],
        || [made(1).named("a"), made(10).named("b")],
    ];
    for (index, case) in cases.into_iter().enumerate() {
        assert_eq!(reversed(case, None), Ok(vec![20, 2]), "case {index}");
        if ![1, 4].contains(&index) {
            assert_eq!(reversed(case, REBUILT), Ok(vec![20, 2]), "case {index}");
        }
    }
    let staged = || {
        let mut schedule = schedule_from([made(1)]);
        schedule.add(Stage::Custom("x"), made(10));
        schedule
    };
    let moved = || {
        let mut schedule = staged();
        schedule.add_stage_before(Stage::Update, Stage::Custom("x"));
        schedule
    };
    assert_eq!(continued(staged(), moved, REBUILT), Ok(vec![20, 2]));
}

#[test]
fn instances_of_one_closure_are_refused_unless_their_order_is_vouched_for() {
    let build = || schedule_from([made(1), made(10)]);
    assert_eq!(continued(build(), build, None), Err("made::{{closure}}".into()));
    let trusting = || {
        let mut schedule = build();
        schedule.trust_system_order();
        schedule
    };
    assert_eq!(continued(build(), trusting, None), Ok(vec![2, 20]));

    // Copies of one function differ only in their order, and these others have no locals.
    let twice = || [ones::count.into_config(), ones::count.into_config()];
    assert_eq!(reversed(twice, REBUILT), Ok(vec![2, 2]));
    assert_eq!(reversed(|| [1, 2].map(|n| note(n).named("same")), None), Ok(vec![2, 1]));
}

#[test]
fn a_new_namesake_takes_nothing_from_an_old_system() {
    let more = || schedule_from([tens::count.into_config(), ones::count.into_config()]);
    let old = || schedule_from([ones::count.into_config()]);
    let mut world = logging_world(1);
    let mut schedule = old();
    frame(&mut schedule, &mut world);
    assert_eq!(frame(&mut more(), &mut world.fork().unwrap()), [10, 2]);
    // A checkpoint knows a system that had no namesake only by its name and place.
    assert_eq!(continued(old(), more, Some(|_| {})), Err("count".into()));
}

#[test]
fn observers_keep_their_locals_or_are_refused() {
    let build = |is_reversed: bool, are_alike: bool| {
        // Both closures are directly in this one, so they have the same name.
        let step = 1;
        let ones = move |_: On<u8>, total: Local<u64>, log: ResMut<Log>| counter!(step)(total, log);
        let tens = |_: On<u8>, total: Local<u64>, log: ResMut<Log>| tens::count(total, log);
        let mut world = logging_world(1);
        for is_first in [!is_reversed, is_reversed] {
            match (is_first, are_alike) {
                (true, _) | (_, true) => world.add_observer(ones).unwrap(),
                (false, false) => world.add_observer(tens).unwrap(),
            }
        }
        world
    };
    let continued = |are_alike| {
        let (mut saved, mut loaded) = (build(false, are_alike), build(true, are_alike));
        let entity = saved.spawn(());
        saved.trigger(entity, 0_u8).unwrap();
        loaded.restore_image(&saved.image().unwrap())?;
        loaded.trigger(entity, 0_u8).unwrap();
        Ok(Log::take(&mut loaded))
    };
    assert_eq!(continued(false), Ok(vec![1, 10, 20, 2]));
    assert!(matches!(continued(true), Err(SerializationError::AmbiguousObserver(_))));
}

#[test]
fn conditions_keep_their_locals_when_they_are_reordered_added_or_removed() {
    fn low(total: Local<u64>, log: ResMut<Log>) -> bool {
        counter!(100)(total, log);
        true
    }
    fn high(total: Local<u64>, log: ResMut<Log>) -> bool {
        counter!(1000)(total, log);
        true
    }
    let with = |old: SystemConfig, new: fn() -> SystemConfig| {
        continued(schedule_from([old]), || schedule_from([new()]), None)
    };
    let both = || ones::count.run_if(low).run_if(high);
    assert_eq!(with(both(), || ones::count.run_if(high.and(low))), Ok(vec![2000, 200, 2]));
    assert_eq!(with(both(), || ones::count.run_if(high)), Ok(vec![2000, 2]));
    assert_eq!(with(ones::count.into_config(), both), Ok(vec![100, 1000, 2]));
    let set = || (ones::count,).run_if(low);
    assert_eq!(with(set(), set), Ok(vec![200, 2]));

    fn every(period: u64) -> impl FnMut(Local<u64>) -> bool {
        move |mut calls| {
            *calls += 1;
            calls.is_multiple_of(period)
        }
    }
    let alike = || ones::count.run_if(every(2)).run_if(every(3));
    assert_eq!(with(alike(), alike), Err("count".into()));
}

#[test]
fn a_checkpoint_that_holds_only_names_goes_by_order() {
    // The tracking flags of its two types, `Log` and `u64`, end the file.
    let strip = |bytes: &mut Vec<u8>| drop(bytes.drain(section_of(bytes)..bytes.len() - 4));
    let build = || schedule_from([made(1), made(10)]);
    assert_eq!(continued(build(), build, Some(strip)), Ok(vec![2, 20]));
}
