//! The profiler. Times are checked only against lower bounds, which no load can break.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::{Arc, Barrier};
use std::thread::sleep;
use std::time::{Duration, Instant};

use filbert_ecs::prelude::*;
use filbert_ecs::profile::{Device, Lane, Scopes, Span, SpanKind, SystemBench};

use crate::support::meter::Meter;
use crate::{A, B, C, Log, schedule_of, world_on};

const MS: Duration = Duration::from_millis(1);

fn run(schedule: &mut Schedule, world: &mut World, frames: usize) {
    (0..frames).for_each(|_| schedule.run(world).unwrap());
}

fn calls(schedule: &Schedule, name: &str) -> u64 {
    schedule.profile().unwrap().system(name).map_or(0, |system| system.timing.calls)
}

fn every_other(mut turn: Local<u64>) -> bool {
    *turn += 1;
    turn.is_multiple_of(2)
}

#[test]
fn every_kind_of_system_is_counted_only_when_it_runs() {
    for threads in [1, 3] {
        let (mut world, mut schedule) = (world_on(threads), schedule_of((|| ()).named("plain")));
        schedule.add(Stage::Start, (|| ()).named("once"));
        schedule.add(Stage::Update, (|| ()).named("half").run_if(every_other));
        schedule.add(Stage::Update, (|| ()).named("never").run_if(|| false));
        schedule.add(Stage::Update, (|_: &mut World| ()).named("alone").run_if(every_other));
        schedule.add(Stage::Update, |mut commands: Commands| _ = commands.spawn((A(1),)));
        schedule.add(Stage::Update, SyncPoint);
        assert!(schedule.profile().is_none());

        run(schedule.start_profiling(), &mut world, 6);
        schedule.add(Stage::Custom("Late"), (|| ()).named("newcomer"));
        run(&mut schedule, &mut world, 4);
        let names = ["plain", "once", "half", "never", "alone", "sync point", "apply commands"];
        assert_eq!(names.map(|name| calls(&schedule, name)), [10, 1, 5, 0, 5, 10, 10]);
        assert_eq!(calls(&schedule, "newcomer"), 4);
        let profile = schedule.profile().unwrap();
        assert_eq!((profile.frames.calls, profile.threads), (10, threads));
        assert_eq!(profile.stages.last().unwrap().stage, Stage::Custom("Late"));
        assert!(schedule.trace().is_none());

        run(schedule.start_profiling(), &mut world, 2);
        assert_eq!(calls(&schedule, "plain"), 2);
        run(schedule.stop_profiling(), &mut world, 2);
        assert!(schedule.profile().is_none());
    }
}

#[test]
fn a_planted_system_outranks_one_with_a_slow_first_call() {
    let mut is_loaded = false;
    let load = move || {
        if !std::mem::replace(&mut is_loaded, true) {
            sleep(100 * MS);
        }
    };
    let mut schedule = schedule_of(load.named("load"));
    schedule.add(Stage::Update, (|| sleep(2 * MS)).named("planted")).start_profiling();
    run(&mut schedule, &mut world_on(1), 20);

    let profile = schedule.profile().unwrap();
    let timing = profile.systems[0].timing;
    assert!(2 * MS <= timing.mean && timing.mean <= timing.p99 && timing.p99 <= timing.max);
    assert!(profile.system("load").unwrap().timing.max >= 100 * MS);
    assert!(profile.frames.total >= timing.total + 100 * MS);
    assert!(profile.to_string().lines().nth(1).unwrap().ends_with("Update  planted"), "{profile}");
}

#[test]
fn profiling_changes_no_hash() {
    let hash = |threads, is_profiled: fn(usize) -> bool| {
        let mut world = world_on(threads);
        let mut schedule = schedule_of(|mut commands: Commands, mut count: Local<u64>| {
            *count += 1;
            commands.spawn((A(*count), B(0)));
        });
        schedule.add(Stage::Update, |mut new: Query<(&A, &mut B), Changed<A>>, scopes: &Scopes| {
            let _scope = scopes.enter("add");
            new.iter_mut().for_each(|(a, b)| b.0 += a.0);
        });
        schedule.add(Stage::Update, |world: &mut World| _ = world.spawn((C(world.len() as u64),)));
        for frame in 0..12 {
            match (is_profiled(frame), schedule.is_profiling()) {
                (true, false) => _ = schedule.start_profiling_with_trace(16),
                (false, true) => _ = schedule.stop_profiling(),
                _ => {}
            }
            schedule.run(&mut world).unwrap();
            if is_profiled(frame) {
                schedule.report(&mut world).unwrap();
            }
        }
        (world.state_hash().unwrap(), world.tick())
    };
    for threads in [1, 4] {
        assert_eq!(hash(threads, |_| true), hash(1, |_| false));
        assert_eq!(hash(threads, |frame| frame % 5 < 2), hash(1, |_| false));
    }
}

#[test]
fn scopes_show_under_their_system_in_the_table_and_the_csv() {
    fn parts(scopes: &Scopes, pool: &Pool) {
        pool.for_each(3, |_| drop(scopes.enter("piece")));
        scopes.record_gpu("=pass, \"1\"", Instant::now(), 7 * MS);
    }
    fn alone(world: &mut World) {
        let scopes = world.scopes();
        let _scope = scopes.enter("wait");
        sleep(MS);
    }
    let (mut world, mut schedule) = (world_on(2), schedule_of(parts));
    run(schedule.add(Stage::Update, alone), &mut world, 1);
    run(schedule.start_profiling(), &mut world, 4);
    assert!(!world.scopes().is_on());

    let profile = schedule.profile().unwrap();
    let scopes = |name| {
        let scopes = profile.system(name).unwrap().scopes.iter();
        scopes.map(|it| (&*it.name, (it.device == Device::Gpu, it.timing.calls))).collect()
    };
    let expected = BTreeSet::from([("=pass, \"1\"", (true, 4)), ("piece", (false, 12))]);
    assert_eq!(expected, scopes("parts"));
    assert_eq!(BTreeSet::from([("wait", (false, 4))]), scopes("alone"));
    let alone = profile.system("alone").unwrap();
    assert!((4 * MS..=alone.timing.total).contains(&alone.scopes[0].timing.total));

    let row = "       4   28.0 ms   7.00 ms   7.00 ms   7.00 ms            =pass, \"1\" (GPU)\n";
    assert!(profile.to_string().contains(row), "{profile}");
    let mut csv = Vec::new();
    profile.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    let row = "\nUpdate,parts,\"'=pass, \"\"1\"\"\",gpu,4,28000000,7000000,7000000,7000000\n";
    assert!(csv.contains(row) && csv.contains("\nUpdate,alone,,cpu,4,"), "{csv}");
    assert_eq!(csv.lines().count(), 6);
}

#[test]
fn systems_in_a_row_each_get_their_own_time() {
    let nap = |time: u32| move || sleep(time * MS);
    let scoped = |scopes: &Scopes| drop(scopes.enter("part"));
    let mut schedule = schedule_of(nap(1).named("short"));
    schedule.add(Stage::Update, nap(9).named("long")).add(Stage::Update, scoped.named("scoped"));
    schedule.add(Stage::Update, nap(3).named("last")).start_profiling_with_trace(10);
    run(&mut schedule, &mut world_on(1), 1);

    let trace = schedule.trace().unwrap();
    let [_, stage, short, long, scoped, part, last] = &trace.spans[..] else { panic!("{trace:?}") };
    assert!(short.duration >= MS && long.duration >= 9 * MS && last.duration >= 3 * MS);
    let end = |span: &Span| span.start + span.duration;
    let (before, within) = ([end(short), long.start, end(long)], [part.start, end(part)]);
    let after = [end(scoped), last.start, end(last), end(stage)];
    assert!([&before[..], &[scoped.start], &within, &after].concat().is_sorted(), "{trace:?}");
}

#[test]
fn a_trace_has_a_lane_for_each_thread_and_its_spans_nest() {
    let (mut world, mut schedule) = (world_on(3), Schedule::new());
    let together = Arc::new(Barrier::new(3));
    for _ in 0..3 {
        let together = together.clone();
        let meet = move |scopes: &Scopes| {
            let _scope = scopes.enter("wait");
            together.wait();
        };
        schedule.add(Stage::Update, meet.named("meet"));
    }
    run(schedule.set_always_parallel(true).start_profiling_with_trace(100), &mut world, 1);

    let trace = schedule.trace().unwrap();
    assert_eq!(trace.lanes, [0, 1, 2].map(Lane::Thread));
    let end = |span: &Span| span.start + span.duration;
    for &lane in &trace.lanes {
        let spans: Vec<_> = trace.spans.iter().filter(|span| span.lane == lane).collect();
        let names: Vec<_> = spans.iter().map(|span| &*span.name).collect();
        let outer = if lane == Lane::Thread(0) { 0 } else { 2 };
        assert_eq!(names, ["frame", "Update", "meet", "wait"][outer..]);
        assert!(spans.windows(2).all(|pair| end(pair[1]) <= end(pair[0])));
    }
}

#[test]
fn the_gpu_does_one_thing_at_a_time_in_a_trace() {
    let mut schedule = schedule_of(|scopes: &Scopes| {
        let now = Instant::now();
        ["first", "second"].iter().for_each(|name| scopes.record_gpu(name, now, MS));
    });
    run(schedule.start_profiling_with_trace(100), &mut world_on(1), 1);
    let mut trace = schedule.trace().unwrap();
    trace.spans.retain(|span| span.lane == Lane::Gpu);
    assert_eq!(trace.lanes, [Lane::Thread(0), Lane::Gpu]);
    assert_eq!(
        (&*trace.spans[1].name, trace.spans[1].start),
        ("second", trace.spans[0].start + MS)
    );
}

#[test]
fn a_long_run_keeps_its_latest_spans_in_bounded_memory() {
    static METER: Meter = Meter::new();
    let mut world = world_on(1);
    let mut schedule = schedule_of(|scopes: &Scopes, mut frame: Local<u64>| {
        *frame += 1;
        drop(scopes.enter(&format!("item {}", *frame)));
    });
    run(schedule.start_profiling_with_trace(40), &mut world, 2000);
    METER.watch(world.pool());
    run(&mut schedule, &mut world, 20_000);
    // Four histograms may still grow to hold a slower call; 20,000 frames' spans would take 2.5 MB.
    assert!(METER.live_bytes() < 4 * 32 * 1024, "{}", METER.live_bytes());

    let (profile, trace) = (schedule.profile().unwrap(), schedule.trace().unwrap());
    let scopes = &profile.systems[0].scopes;
    assert_eq!((scopes.len(), &*scopes[0].name), (1025, "(other scopes)"));
    assert_eq!(scopes.iter().map(|scope| scope.timing.calls).sum::<u64>(), 22_000);
    assert_eq!((trace.spans.len(), trace.dropped_spans), (40, 4 * 22_000 - 40));
    assert_eq!(trace.spans.iter().filter(|span| span.kind == SpanKind::Frame).count(), 10);
    assert!(trace.spans.last().unwrap().start >= profile.frames.total - profile.frames.max);
}

#[test]
fn the_table_report_names_each_archetype() {
    let mut world = world_on(1);
    world.spawn((C(0),));
    world.spawn_batch((0..1000).map(|i| (B(i), A(i))));
    let report = world.table_report();
    let largest = &report.tables[0];
    assert_eq!(largest.components, ["A", "B"]);
    assert_eq!((largest.rows, largest.used_bytes), (1000, 24_000));
    assert!(largest.allocated_bytes >= 24 * (1000 + largest.spare_rows));

    let text = report.to_string();
    let words = |line| text.lines().nth(line).unwrap().split_whitespace().collect::<Vec<_>>();
    assert!(matches!(words(1)[..], ["1000", _, "24.0", "kB", .., "A,", "B"]), "{text}");
    assert!(matches!(words(2)[..], ["1", _, "16", "B", .., "C"]), "{text}");
    assert!(matches!(words(3)[..], ["1001", _, "24.0", "kB", _, _, "in", "2", ..]), "{text}");
}

#[test]
fn each_iteration_of_a_benchmark_gets_a_fresh_world() {
    fn consume(all: Query<Entity, With<A>>, mut commands: Commands) {
        assert_eq!(all.iter().count(), 3);
        all.iter().for_each(|entity| commands.despawn(entity));
        sleep(MS);
    }
    let builds = Cell::new(0);
    let build = || {
        builds.set(builds.get() + 1);
        let mut world = world_on(1);
        world.spawn_batch((0..3).map(|i| (A(i),)));
        sleep(5 * MS);
        world
    };
    let start = Instant::now();
    let time = SystemBench::new(consume, build).time(4);
    assert!(time >= 4 * MS && time + 20 * MS <= start.elapsed());
    assert_eq!(builds.get(), 4);

    let mut world = build();
    let mut bench = SystemBench::on_forks(consume, &world).unwrap();
    assert_eq!([bench.outcome().len(), bench.outcome().len(), world.len()], [0, 0, 3]);
    drop(bench);
    struct Unknown;
    world.spawn((Unknown,));
    assert!(SystemBench::on_forks(consume, &world).err().unwrap().to_string().contains("Unknown"));
}

#[test]
#[should_panic(expected = "needs the resource `Log`")]
fn a_benchmark_refuses_to_time_a_system_that_cannot_run() {
    SystemBench::new(|_: Res<Log>| (), World::new).time(1);
}

#[cfg(feature = "tracing")]
mod tracing_spans {
    use std::sync::Mutex;

    use tracing::span::{Attributes, Id, Record};
    use tracing::{Event, Metadata, field::Field};

    use super::*;

    /// Each span's name, and the text of what was entered and left.
    #[derive(Default)]
    struct Outline(Mutex<Vec<String>>, Mutex<String>);

    impl tracing::Subscriber for Outline {
        fn new_span(&self, span: &Attributes<'_>) -> Id {
            let (mut names, mut name) = (self.0.lock().unwrap(), span.metadata().name().to_owned());
            span.record(&mut |_: &Field, it: &dyn std::fmt::Debug| name += &format!(" {it:?}"));
            names.push(name);
            Id::from_u64(names.len() as u64)
        }
        fn enter(&self, id: &Id) {
            let name = &self.0.lock().unwrap()[id.into_u64() as usize - 1];
            *self.1.lock().unwrap() += &format!("({name}");
        }
        fn exit(&self, _: &Id) {
            self.1.lock().unwrap().push(')');
        }
        fn enabled(&self, _: &Metadata<'_>) -> bool {
            true
        }
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &Event<'_>) {}
    }

    #[test]
    fn they_nest_without_the_profiler() {
        let outer = |scopes: &Scopes, _: Commands| drop(scopes.enter("part"));
        let mut schedule = schedule_of(outer.named("a"));
        schedule.add(Stage::Update, (|| ()).named("skipped").run_if(|| false));
        schedule.add(Stage::Update, (|_: &mut World| ()).named("b"));
        // With one subscriber alone, tracing asks only the thread that first meets a span.
        let _second = tracing::Dispatch::new(Outline::default());
        let outline = Arc::new(Outline::default());
        tracing::subscriber::with_default(outline.clone(), || {
            run(&mut schedule, &mut world_on(1), 1)
        });
        assert_eq!(
            *outline.1.lock().unwrap(),
            r#"(frame(stage Update(system "a"(scope "part"))(system "b")(commands "a")))"#
        );
    }
}
