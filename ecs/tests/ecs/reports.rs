//! The schedule report, against cases worked out on paper.

use std::time::Duration;

use filbert_ecs::prelude::*;
use filbert_ecs::schedule::{Reason, ScheduleReport};

use crate::{A, B, C, Log, world_on};

/// The report, with each system's cost in milliseconds.
fn costed(schedule: &mut Schedule, costs: &[u64]) -> ScheduleReport {
    let mut report = schedule.report(&mut world_on(1)).unwrap();
    let systems: Vec<_> = report.stages.iter_mut().flat_map(|stage| &mut stage.systems).collect();
    assert_eq!(systems.len(), costs.len());
    systems.into_iter().zip(costs).for_each(|(it, &cost)| it.cost = Duration::from_millis(cost));
    report
}

fn frames<const N: usize>(report: &ScheduleReport, cores: [usize; N]) -> [u128; N] {
    cores.map(|cores| report.predict(cores).unwrap().frame.as_millis())
}

/// walk and spin feed mix; mix and count feed show.
fn diamond() -> ScheduleReport {
    fn walk(_: Query<&mut A>) {}
    fn spin(_: Query<&mut B>) {}
    fn mix(_: Query<(&A, &B, &mut C)>) {}
    fn count(_: ResMut<Log>) {}
    fn show(_: Query<(&A, &C)>, _: Res<Log>) {}
    let mut schedule = Schedule::new();
    schedule.add(Stage::Update, walk).add(Stage::Update, spin).add(Stage::Update, mix);
    schedule.add(Stage::Update, count).add(Stage::Update, show);
    costed(&mut schedule, &[4, 3, 2, 1, 1])
}

#[test]
fn the_text_says_what_orders_each_pair() {
    let report = diamond();
    // On two cores count fits in after spin, so the 11 ms of work take the path's 4 + 2 + 1.
    assert_eq!(frames(&report, [0, 1, 2, usize::MAX]), [11, 11, 7, 7]);
    assert_eq!(
        report.to_string(),
        "Update
  1 walk (4.00 ms)
      can run beside 2 spin, 4 count
  2 spin (3.00 ms)
      can run beside 1 walk, 4 count
  3 mix (2.00 ms)
      after 1 walk: component A
      after 2 spin: component B
      can run beside 4 count
  4 count (1.00 ms)
      can run beside 1 walk, 2 spin, 3 mix
  5 show (1.00 ms)
      after 1 walk: component A
      after 3 mix: component C
      after 4 count: resource Log
  critical path, 7.00 ms: 1 walk -> 3 mix -> 5 show

A frame's systems take 11.0 ms; its critical path takes 7.00 ms.
Predicted speed-up over one system at a time (a prediction, not a measurement):
  4 cores: 1.57x, 7.00 ms a frame
  16 cores: 1.57x, 7.00 ms a frame
  64 cores: 1.57x, 7.00 ms a frame
It takes each system's cost as fixed, though parallel loops may gain more,
and leaves out waking threads and sharing memory."
    );
}

#[test]
fn the_graph_has_the_direct_waits_and_marks_the_critical_ones() {
    let (mut report, mut dot) = (diamond(), Vec::new());
    report.stages[0].systems[1].name = "\"]; x -> y [\\N".into();
    report.write_dot(&mut dot).unwrap();
    let dot = String::from_utf8(dot).unwrap();
    let edges = dot.lines().filter(|line| line.contains(" -> s0_"));
    let edges: Vec<_> = edges.map(|line| (&line[4..16], line.contains("penwidth"))).collect();
    assert_eq!(
        edges,
        [
            ("s0_0 -> s0_2", true),
            ("s0_1 -> s0_2", false),
            ("s0_2 -> s0_4", true),
            ("s0_3 -> s0_4", false)
        ]
    );
    assert!(dot.contains(r#"s0_1 [label="\"]; x -> y [\\N\n3.00 ms\n","#), "{dot}");
    assert!(dot.contains(r#"s0_3 -> s0_4 [label="resource Log\n"]"#), "{dot}");
    assert!(dot.contains("a prediction, not a measurement"));
}

#[test]
fn every_reason_is_listed_and_disjoint_queries_have_none() {
    fn first(_: Query<(&mut A, &mut B), With<C>>, _: EventWriter<C>, _: EntityIds) {}
    fn second(_: Query<(&A, &B)>, _: Query<&A>, _: EventReader<C>, _: EntityIds) {}
    fn disjoint(_: Query<&A, Without<C>>, _: Commands) {}
    let mut schedule = Schedule::new();
    schedule.add(Stage::Update, second.after(first)).add(Stage::Update, first);
    let report = schedule.add(Stage::Update, disjoint).report(&mut world_on(1)).unwrap();

    let systems = &report.stages[0].systems;
    let [a, b] = ["A", "B"].map(|name| Reason::Component(name.into()));
    let reasons = [a, b, Reason::Events("C".into()), Reason::EntityIds, Reason::Declared];
    assert_eq!(systems[1].waits[0].reasons, reasons);
    assert_eq!((systems[2].waits.len(), &systems[2].beside[..]), (0, &[0, 1][..]));
    assert_eq!((&*systems[3].name, systems[3].beside.len()), ("apply commands", 0));
    assert_eq!(report.predict(4), None);
    assert!(
        report.to_string().ends_with("Profile some frames to get a critical path and predictions.")
    );
}

#[test]
fn independent_systems_run_in_waves_and_a_lone_one_limits_the_gain() {
    let mut schedule = Schedule::new();
    (0..20).for_each(|_| _ = schedule.add(Stage::Update, |_: Query<&A>| ()));
    let report = costed(&mut schedule, &[1; 20]);
    assert_eq!(
        [4, 16, 64].map(|cores| report.predict(cores).unwrap().speed_up.round()),
        [4.0, 10.0, 20.0]
    );

    // The waves take 5, 2 and 1 ms; then come 5 ms alone, 1 ms behind them, and a stage of 2 ms.
    schedule.add(Stage::Update, |_: &mut World| ()).add(Stage::Update, || ());
    schedule.add(Stage::Render, || ());
    let report = costed(&mut schedule, &[&[1; 20][..], &[5, 1, 2]].concat());
    assert_eq!(frames(&report, [1, 4, 16, 64]), [28, 13, 10, 9]);
    assert_eq!(report.stages[0].critical_path().systems, [0, 20, 21]);
}

#[test]
fn main_thread_systems_share_one_core() {
    let mut schedule = Schedule::new();
    schedule.add(Stage::Update, || ());
    (0..3).for_each(|_| _ = schedule.add(Stage::Update, (|| ()).on_main_thread()));
    let report = costed(&mut schedule, &[5, 2, 2, 2]);
    assert_eq!(frames(&report, [1, 2, 64]), [11, 6, 6]);
    assert_eq!(report.stages[0].critical_path().cost, Duration::from_millis(5));
}

#[test]
fn measured_costs_are_for_a_whole_frame() {
    let (mut world, mut schedule) = (world_on(1), Schedule::new());
    let nap = || std::thread::sleep(Duration::from_millis(1));
    let mut turn = 0_u32;
    schedule.add(Stage::Start, nap).add(Stage::FixedUpdate, nap.named("step"));
    schedule.start_profiling().repeat_while(Stage::FixedUpdate, move |_| {
        turn += 1;
        !turn.is_multiple_of(4)
    });
    (0..5).for_each(|_| schedule.run(&mut world).unwrap());

    let (report, profile) = (schedule.report(&mut world).unwrap(), schedule.profile().unwrap());
    let step = profile.system("step").unwrap().timing;
    assert_eq!((step.calls, report.measured_on_threads), (15, Some(1)));
    assert_eq!(report.stages[0].systems[0].cost, Duration::ZERO);
    assert!(report.work().abs_diff((step.total - step.max) * 3 / 14) < Duration::from_micros(1));
}
