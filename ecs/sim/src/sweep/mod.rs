//! Many runs of one model, over parameters and replicates.

mod journal;
mod shard;

pub use shard::Shard;

use std::collections::HashSet;
use std::fmt;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use filbert_ecs::Reflect;
use filbert_ecs::reflect::Encoder;
use indicatif::{ProgressBar, ProgressStyle};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Error;
use crate::files::write_atomically;
use crate::record::{Columns, text_cell, value_text};
use journal::{Description, Journal, Outcome, Outcomes};

/// The most runs in a sweep. There is a limit because the runs and their results are held in
/// memory.
const MAX_RUNS: usize = 10_000_000;

/// Where and how to [`run`](Sweep::run) a sweep. Flatten it into a `clap` parser, or call `new`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct SweepOptions {
    /// The folder for journals and results.csv; runs that it already holds are not repeated
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,
    /// How many runs at a time; by default one for each core
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Do only part I of N, counted from 1, and leave results.csv to --merge
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Run nothing, and write results.csv from the shards' journals
    #[arg(long, conflicts_with = "shard")]
    pub merge: bool,
}

impl SweepOptions {
    /// The whole sweep, on every core.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), threads: None, shard: None, merge: false }
    }
}

/// The outcome of a sweep, or of one shard.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SweepSummary {
    /// How many runs it has.
    pub runs: usize,
    /// How many were run now, rather than found in a journal.
    pub ran: usize,
    /// How many returned an error or panicked. They are tried again the next time.
    pub failed: usize,
    /// Whether it took results from a journal that is older than this program. They are stale if
    /// the model has changed since.
    pub may_be_stale: bool,
    /// The path of `results.csv`, unless this was a shard.
    pub results: Option<PathBuf>,
}

impl fmt::Display for SweepSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} runs: {} done now, {} failed", self.runs, self.ran, self.failed)?;
        self.results.iter().try_for_each(|path| write!(f, "; results in {}", path.display()))?;
        if self.may_be_stale {
            f.write_str(
                "; some come from an earlier build, so use a new folder if the model changed",
            )?;
        }
        Ok(())
    }
}

/// A list of parameter values, each to be run several times with different seeds.
#[derive(Clone, Debug)]
pub struct Sweep<P> {
    points: Vec<P>,
    replicates: usize,
    seed: u64,
}

#[derive(Clone, Copy)]
struct Run {
    point: usize,
    replicate: usize,
    /// A hash of the sweep's seed, the parameters and the replicate. It does not depend on the
    /// run's position, so a sweep can be extended.
    key: u64,
}

impl Run {
    /// The seed has 48 bits, so it survives a tool that reads every number as a float.
    fn seed(self) -> u64 {
        self.key >> 16
    }
}

impl<P: Reflect> Sweep<P> {
    /// One run of each point, with seeds derived from 0.
    pub fn new(points: impl IntoIterator<Item = P>) -> Self {
        Self { points: points.into_iter().collect(), replicates: 1, seed: 0 }
    }

    /// Runs each point this many times.
    pub fn replicates(self, replicates: usize) -> Self {
        Self { replicates, ..self }
    }

    /// Sets the seed that each run's own is derived from.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Calls `model` with the parameters and seed of each run that has not yet succeeded, and
    /// writes `results.csv`: the fields of `P`, `replicate`, `seed`, the fields of `R`, and `error`.
    ///
    /// The table has the same bytes however the sweep was threaded, split or interrupted. A run that
    /// fails or panics gets its message in `error`, and the others go on.
    pub fn run<R: Reflect, E: fmt::Display>(
        &self,
        options: &SweepOptions,
        model: impl Fn(&P, u64) -> Result<R, E> + Sync,
    ) -> Result<SweepSummary, Error> {
        let (inputs, outputs) = (Columns::of::<P>()?, Columns::of::<R>()?);
        let names = inputs.names().chain(["replicate", "seed"]).chain(outputs.names());
        let header = Columns::header(names.chain(["error"]))?;
        let (parameters, results) = (P::shape().fingerprint(), R::shape().fingerprint());
        let description = Description {
            text: format!("seed {}, parameters {parameters} and results {results}", self.seed),
            result_cells: outputs.names().len(),
        };
        let (folder, shard) = (&options.out, options.shard.unwrap_or(Shard::WHOLE));
        let runs = self.runs(shard)?;

        if !options.merge {
            std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        }
        let mut outcomes = journal::read_all(folder, &description)?;
        let mut due = Vec::new();
        if !options.merge {
            due.extend(runs.iter().filter(|run| !matches!(outcomes.get(&run.key), Some(Ok(_)))));
            let journal = Journal::open(folder, shard, &description)?;
            outcomes.extend(execute(&due, runs.len(), journal, options.threads, |run| {
                let result =
                    model(&self.points[run.point], run.seed()).map_err(|e| e.to_string())?;
                let mut cells = Vec::new();
                outputs.push_cells(&result.to_value(), &mut cells);
                Ok(cells)
            })?);
        }
        self.check_complete(folder, &runs, &outcomes)?;

        let results = options.shard.is_none().then(|| folder.join("results.csv"));
        if let Some(path) = &results {
            write_atomically(path, |out| {
                let mut table = csv::Writer::from_writer(out);
                table.write_record(&header)?;
                for run in &runs {
                    table.write_record(self.row(
                        *run,
                        &outcomes[&run.key],
                        &inputs,
                        header.len(),
                    ))?;
                }
                table.flush()
            })?;
        }
        let failed = runs.iter().filter(|run| outcomes[&run.key].is_err()).count();
        let may_be_stale = due.len() < runs.len() && journal::any_is_older_than_program(folder)?;
        Ok(SweepSummary { runs: runs.len(), ran: due.len(), failed, may_be_stale, results })
    }

    fn runs(&self, shard: Shard) -> Result<Vec<Run>, Error> {
        let count = self.points.len().saturating_mul(self.replicates);
        if !(1..=MAX_RUNS).contains(&count) {
            return Err(Error::Invalid(format!("a sweep has 1 to {MAX_RUNS} runs, not {count}")));
        }
        let (mut keys, mut seen) = (Vec::new(), HashSet::new());
        for point in &self.points {
            let mut bytes = Encoder::new();
            point.encode(&mut bytes);
            keys.push(xxh3_64_with_seed(bytes.as_bytes(), self.seed));
            if !seen.insert(bytes.into_bytes()) {
                let point = value_text(&point.to_value());
                return Err(Error::Invalid(format!(
                    "the sweep lists {point} twice; use replicates"
                )));
            }
        }
        let runs = (0..count).filter(|&index| shard.has(index)).map(|index| {
            let (point, replicate) = (index / self.replicates, index % self.replicates);
            let key = xxh3_64_with_seed(&(replicate as u64).to_le_bytes(), keys[point]);
            Run { point, replicate, key }
        });
        Ok(runs.collect())
    }

    fn check_complete(&self, folder: &Path, runs: &[Run], done: &Outcomes) -> Result<(), Error> {
        let mut missing = runs.iter().filter(|run| !done.contains_key(&run.key));
        let Some(first) = missing.next() else { return Ok(()) };
        let cause = format!(
            "{} of {} runs are in no journal, such as replicate {} of {}; finish every shard first",
            missing.count() + 1,
            runs.len(),
            first.replicate,
            value_text(&self.points[first.point].to_value()),
        );
        Err(Error::mismatch(folder, cause))
    }

    fn row(&self, run: Run, outcome: &Outcome, inputs: &Columns, width: usize) -> Vec<String> {
        let mut cells = Vec::new();
        inputs.push_cells(&self.points[run.point].to_value(), &mut cells);
        cells.extend([run.replicate.to_string(), run.seed().to_string()]);
        cells.extend(outcome.iter().flatten().cloned());
        cells.resize(width - 1, String::new());
        cells.push(outcome.as_ref().err().map(|error| text_cell(error)).unwrap_or_default());
        cells
    }
}

/// Performs the `due` runs, out of `total`, and appends each to the journal as it ends.
fn execute(
    due: &[Run],
    total: usize,
    journal: Journal,
    threads: Option<NonZeroUsize>,
    work: impl Fn(Run) -> Outcome + Sync,
) -> Result<Outcomes, Error> {
    // It draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left");
    let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
    bar.set_position((total - due.len()) as u64);
    bar.reset_eta();

    let (pool, next) = (crate::run::pool(threads), AtomicUsize::new(0));
    let done = Mutex::new((journal, Ok(Outcomes::new())));
    // Runs are taken one at a time, since their lengths can differ widely.
    pool.for_each(pool.threads(), |_| {
        while let Some(&run) = due.get(next.fetch_add(1, Relaxed)) {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(run))).unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
                Err(format!("panicked: {}", text.unwrap_or("no message")))
            });
            let (journal, result) = &mut *done.lock().unwrap_or_else(PoisonError::into_inner);
            let Ok(outcomes) = result else { return };
            if let Err(error) = journal.append(run.key, &outcome) {
                *result = Err(error);
                return;
            }
            outcomes.insert(run.key, outcome);
            bar.inc(1);
        }
    });
    bar.finish_and_clear();
    done.into_inner().unwrap_or_else(PoisonError::into_inner).1
}
