//! A run that is stopped in the middle of any write, and started again, leaves what a clean run does.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use filbert_sim::prelude::*;

use crate::support::{Animal, herd};

fn run(folder: &Path, steps: u64) -> Result<u64, Error> {
    let mut sim = herd(6, false);
    let energies = |world: &World| world.iter::<&Animal>().map(|it| it.energy).collect::<Vec<_>>();
    sim.add_table(folder.join("animals.csv"), energies)?;
    let mut options = RunOptions::default();
    options.csv = Some(folder.join("run.csv"));
    options.plot = Some(folder.join("run.svg"));
    options.checkpoint = Some(folder.join("run.state"));
    (options.steps, options.checkpoint_every) = (steps, 4.try_into().unwrap());
    sim.run(&options, |world| world.len())
}

fn files(folder: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn an_added_table_has_each_steps_rows() {
    let folder = tempfile::tempdir().unwrap();
    let mut sim = Simulation::new(0);
    let count_up = |world: &World| (0..world.resource::<Step>().unwrap().0).collect::<Vec<_>>();
    sim.add_table(folder.path().join("a.csv"), count_up).unwrap();
    let mut options = RunOptions::default();
    (options.steps, options.checkpoint) = (2, Some(folder.path().join("a.state")));
    sim.run(&options, |_| 0).unwrap();
    assert_eq!(files(folder.path())[&OsString::from("a.csv")], b"step,value\n1,0\n2,0\n2,1\n");

    let error = Simulation::new(0).run(&options, |_| 0).unwrap_err().to_string();
    assert!(error.ends_with("its run had 1 added tables; this one has 0"), "{error}");
}

#[test]
fn unfinished_rows_and_files_are_cleared_away() {
    let [clean, stopped] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    run(stopped.path(), 4).unwrap();
    // The second time, no checkpoint is due that would replace the unfinished one.
    for _ in 0..2 {
        for (name, unfinished) in
            [("run.csv", "5,"), ("animals.csv", "5,0.5\n5"), ("run.state.partial", "filb")]
        {
            let path = stopped.path().join(name);
            let before = fs::read(&path).unwrap_or_default();
            fs::write(path, [&before, unfinished.as_bytes()].concat()).unwrap();
        }
        assert_eq!(run(stopped.path(), 10).unwrap(), run(clean.path(), 10).unwrap());
        assert_eq!(files(stopped.path()), files(clean.path()));
    }
}

fn sweep(folder: &Path) -> Result<(), Error> {
    let mut options = SweepOptions::new(folder);
    options.threads = Some(1.try_into().unwrap());
    #[derive(Clone, Default, Reflect)]
    struct Outcome {
        square: u32,
    }
    let model = |side: &u32, _| Ok::<_, Error>(Outcome { square: side * side });
    Sweep::new(0..100).run(&options, model).map(drop)
}

/// The test starts itself again with a limit on the size of files. Passing the limit kills the
/// process, or if that signal is ignored, fails the write as a full disk does.
#[test]
#[cfg(unix)]
fn a_kill_or_a_full_disk_within_any_file_leaves_no_trace() {
    const FOLDER: &str = "FILBERT_TEST_LIMITED_FOLDER";
    let work = |folder: &Path| run(folder, 30).and_then(|_| sweep(folder));
    if let Some(folder) = std::env::var_os(FOLDER) {
        std::process::exit(i32::from(work(folder.as_ref()).is_err()));
    }
    let clean = tempfile::tempdir().unwrap();
    work(clean.path()).unwrap();
    let expected = files(clean.path());
    // The limit counts blocks of 512 bytes.
    let largest = expected.values().map(Vec::len).max().unwrap();
    for blocks in 0..largest.div_ceil(512) {
        for (signal, code) in [("-", None), ("''", Some(1))] {
            let folder = tempfile::tempdir().unwrap();
            let script =
                format!("trap {signal} XFSZ; ulimit -c 0; ulimit -f {blocks}; exec \"$@\"");
            let mut limited = std::process::Command::new("sh");
            limited.args(["-c", &script, "sh"]).arg(std::env::current_exe().unwrap());
            limited.arg("a_kill_or_a_full_disk").env(FOLDER, folder.path());
            assert_eq!(limited.output().unwrap().status.code(), code, "{blocks} blocks");
            work(folder.path()).unwrap();
            assert_eq!(files(folder.path()), expected, "{blocks} blocks");
        }
    }
}
