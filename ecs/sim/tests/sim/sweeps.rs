//! A sweep's table is the same however it was run.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use filbert_sim::prelude::*;
use filbert_sim::{Shard, SweepSummary};

#[derive(Clone, Default, Reflect)]
struct Point {
    size: u32,
}

#[derive(Clone, Default, Reflect)]
struct Outcome {
    sum: f64,
}

fn model(point: &Point, seed: u64) -> Result<Outcome, String> {
    let mut rng = Random::new(seed).shared("sum");
    Ok(Outcome { sum: (0..point.size).map(|_| rng.random::<f64>()).sum() })
}

fn sweep(points: u32) -> Sweep<Point> {
    Sweep::new((1..=points).map(|size| Point { size })).replicates(3).seed(9)
}

fn options(folder: &Path, threads: usize, shard: Option<&str>) -> SweepOptions {
    let mut options = SweepOptions::new(folder);
    (options.threads, options.shard) = (threads.try_into().ok(), shard.map(|s| s.parse().unwrap()));
    options
}

fn table(summary: SweepSummary) -> String {
    fs::read_to_string(summary.results.unwrap()).unwrap()
}

fn plain_table() -> String {
    let folder = tempfile::tempdir().unwrap();
    table(sweep(5).run(&options(folder.path(), 1, None), model).unwrap())
}

#[test]
fn each_row_has_its_own_seed_and_the_result_for_it() {
    let (table, mut seeds) = (plain_table(), std::collections::HashSet::new());
    assert_eq!(table.lines().next(), Some("size,replicate,seed,sum,error"));
    for (line, run) in table.lines().skip(1).zip(0..) {
        let (size, seed) = (run / 3 + 1, line.split(',').nth(2).unwrap().parse().unwrap());
        let sum = model(&Point { size }, seed).unwrap().sum;
        assert_eq!(line, format!("{size},{},{seed},{sum:?},", run % 3));
        seeds.insert(seed);
    }
    assert_eq!(seeds.len(), 15);
}

#[test]
fn merged_shards_equal_the_single_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut merge = SweepOptions::new(folder.path());
    merge.merge = true;
    for (shard, missing) in [("3/4", 15), ("1/4", 11), ("4/4", 7), ("2/4", 4)] {
        let error = sweep(5).run(&merge, model).unwrap_err().to_string();
        assert!(error.contains(&format!("{missing} of 15 runs are in no journal")), "{error}");
        let summary = sweep(5).run(&options(folder.path(), 3, Some(shard)), model).unwrap();
        assert_eq!(summary.results, None);
    }
    assert_eq!(table(sweep(5).run(&merge, model).unwrap()), plain_table());
}

#[test]
fn failed_runs_do_not_end_the_rest_and_are_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let options = options(folder.path(), 2, None);
    let summary = sweep(5).run(&options, |point, seed| match point.size {
        2 => Err("=too, small".into()),
        4 => panic!("size {}", point.size),
        _ => model(point, seed),
    });
    let summary = summary.unwrap();
    assert_eq!((summary.ran, summary.failed), (15, 6));
    let rows = table(summary);
    assert_eq!(rows.matches(",,\"'=too, small\"\n").count(), 3);
    assert_eq!(rows.matches(",,panicked: size 4\n").count(), 3);

    let summary = sweep(5).run(&options, model).unwrap();
    assert_eq!((summary.ran, summary.failed), (6, 0));
    assert_eq!(table(summary), plain_table());
}

#[test]
fn a_journal_cut_anywhere_resumes_to_the_same_table() {
    let (folder, expected) = (tempfile::tempdir().unwrap(), plain_table());
    let (options, journal) =
        (options(folder.path(), 1, None), folder.path().join("shard-1-of-1.journal"));
    sweep(5).run(&options, model).unwrap();
    let whole = fs::read(&journal).unwrap();
    for length in (0..whole.len()).step_by(17).chain([whole.len() - 1]) {
        fs::write(&journal, &whole[..length]).unwrap();
        let summary = sweep(5).run(&options, model).unwrap();
        assert!(length < whole.len() - 1 || summary.ran == 1);
        assert_eq!(table(summary), expected);
        assert_eq!(fs::read(&journal).unwrap(), whole);
    }
}

#[test]
fn an_extended_sweep_runs_only_what_is_new_and_another_sweep_is_refused() {
    let (folder, calls) = (tempfile::tempdir().unwrap(), AtomicUsize::new(0));
    let options = options(folder.path(), 2, None);
    sweep(4).replicates(2).run(&options, model).unwrap();
    let summary = sweep(5).run(&options, |point, seed| {
        calls.fetch_add(1, Relaxed);
        model(point, seed)
    });
    assert_eq!((table(summary.unwrap()), calls.into_inner()), (plain_table(), 7));

    let error = sweep(5).seed(1).run(&options, model).unwrap_err();
    assert!(error.to_string().contains("it is of a sweep with seed 9"));
}

#[test]
fn one_shard_cannot_run_twice_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let options = options(folder.path(), 1, None);
    let summary =
        sweep(1).run(&options, |_, _| sweep(1).run(&options, model).map(|_| Outcome::default()));
    assert!(table(summary.unwrap()).contains("shard 1/1 is running already"));
}

#[test]
fn senseless_sweeps_and_shards_are_refused() {
    for text in ["0/4", "5/4", "1/0", "1", "a/b", "-1/2", ""] {
        assert!(text.parse::<Shard>().is_err(), "{text}");
    }
    let folder = tempfile::tempdir().unwrap();
    let options = SweepOptions::new(folder.path());
    let refusal = |sweep: Sweep<Point>| sweep.run(&options, model).unwrap_err().to_string();
    assert!(refusal(sweep(0)).contains("not 0"));
    assert!(refusal(sweep(2).replicates(usize::MAX)).contains("1 to 10000000 runs"));
    assert!(refusal(Sweep::new(vec![Point { size: 1 }; 2])).contains("{ size: 1 } twice"));
    let clash = sweep(1).run(&options, |point, _| Ok::<_, Error>(point.clone()));
    assert!(clash.unwrap_err().to_string().contains("two columns are named `size`"));
}

#[test]
fn results_from_before_the_program_was_built_are_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let run = || sweep(2).run(&options(folder.path(), 1, None), model).unwrap();
    assert!(!run().may_be_stale && !run().may_be_stale);
    let journal = fs::File::options().append(true).open(folder.path().join("shard-1-of-1.journal"));
    journal.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(run().to_string().contains("some come from an earlier build"));
}
