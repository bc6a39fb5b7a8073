//! A whole run, with its CSV file, checkpoints and plot, which can be killed and started again.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use filbert_ecs::reflect::Value;
use filbert_ecs::{Pool, Reflect, World};

use crate::checkpoint::OutputPositions;
use crate::files::remove_partial;
use crate::record::{Columns, CsvFile, CsvPosition, Table};
use crate::{Error, Plot, Simulation};

const DEFAULT_STEPS: u64 = 200;
const DEFAULT_INTERVAL: NonZeroU64 = NonZeroU64::new(100).unwrap();

/// How to [`run`](Simulation::run). Flatten it into a `clap` parser, or change the default.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct RunOptions {
    /// Stop after this many steps in all
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS)]
    pub steps: u64,
    /// Threads, which never change the result; by default as the program chooses
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Write a row for each step to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Draw the CSV file's columns to this SVG file at the end
    #[arg(long, value_name = "FILE", requires = "csv")]
    pub plot: Option<PathBuf>,
    /// Save the state here now and then, and resume from here if the file exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Steps between checkpoints
    #[arg(long, value_name = "N", default_value_t = DEFAULT_INTERVAL)]
    pub checkpoint_every: NonZeroU64,
}

impl Default for RunOptions {
    fn default() -> Self {
        let (threads, csv, plot, checkpoint) = Default::default();
        Self {
            steps: DEFAULT_STEPS,
            threads,
            csv,
            plot,
            checkpoint,
            checkpoint_every: DEFAULT_INTERVAL,
        }
    }
}

impl RunOptions {
    /// Asks for a thread for each core, unless [`threads`](Self::threads) is set. Otherwise a run
    /// with no number of threads keeps the world's pool.
    #[must_use]
    pub fn or_all_cores(self) -> Self {
        Self { threads: threads_or_cores(self.threads), ..self }
    }

    fn check(&self, tables: &[Table]) -> Result<(), Error> {
        if self.plot.is_some() && self.csv.is_none() {
            return Err(Error::Invalid(
                "a plot is drawn from the CSV file, so name one too".into(),
            ));
        }
        let paths = [&self.csv, &self.plot, &self.checkpoint].into_iter().flatten();
        let paths = paths.chain(tables.iter().map(|table| &table.path));
        let paths: Vec<_> = paths.flat_map(std::path::absolute).collect();
        // Check the paths now, before the CSV file is replaced and hours of steps have run.
        for path in &paths {
            if path.is_dir() {
                return Err(Error::mismatch(path, "it is a folder; name a file"));
            }
            if !path.parent().is_some_and(Path::is_dir) {
                return Err(Error::mismatch(path, "its folder does not exist"));
            }
        }
        match (1..paths.len()).find(|&index| paths[..index].contains(&paths[index])) {
            Some(index) => Err(Error::mismatch(&paths[index], "it is named for two outputs")),
            None => Ok(()),
        }
    }
}

fn threads_or_cores(threads: Option<NonZeroUsize>) -> Option<NonZeroUsize> {
    threads.or_else(|| std::thread::available_parallelism().ok())
}

/// A pool of this many threads, or of one for each core.
pub(crate) fn pool(threads: Option<NonZeroUsize>) -> Pool {
    Pool::new(threads_or_cores(threads).map_or(1, usize::from))
}

impl Simulation {
    /// Has [`run`](Self::run) write another CSV file, with the rows that `observe` gives at the
    /// start and after each step. Like the main one, it is the same if the run is killed and resumed.
    pub fn add_table<Row: Reflect>(
        &mut self,
        path: impl Into<PathBuf>,
        observe: impl Fn(&World) -> Vec<Row> + Send + Sync + 'static,
    ) -> Result<&mut Self, Error> {
        let observe =
            Box::new(move |world: &World| observe(world).iter().map(Row::to_value).collect());
        self.tables.push(Table { path: path.into(), columns: Columns::of::<Row>()?, observe });
        Ok(self)
    }

    /// Runs to the last step, resuming from the checkpoint if there is one, and returns the
    /// final [`hash`](Self::hash).
    ///
    /// `observe` gives the CSV file's row for the start and for each step, with columns as in
    /// [`Recorder`](crate::Recorder). A run that is killed at any moment and started again leaves
    /// the same files and hash as one that was not.
    pub fn run<Row: Reflect>(
        &mut self,
        options: &RunOptions,
        observe: impl Fn(&World) -> Row,
    ) -> Result<u64, Error> {
        options.check(&self.tables)?;
        let columns = Columns::of::<Row>()?;
        // An unregistered type should stop the run now, not at its end.
        self.hash()?;
        if let Some(threads) = options.threads {
            self.world.set_pool(Pool::new(threads.get()));
        }

        let checkpoint = options.checkpoint.as_deref();
        let resumed = match checkpoint {
            Some(path) if path.try_exists().map_err(Error::io(path))? => {
                Some(self.resume(path, options)?)
            }
            _ => None,
        };
        [checkpoint, options.plot.as_deref()].into_iter().flatten().for_each(remove_partial);

        let main_position = resumed.as_ref().and_then(|positions| positions.csv);
        let csv = options.csv.as_ref().map(|path| open(path, &columns, main_position));
        let mut csv = csv.transpose()?;
        let tables = self.tables.iter().enumerate().map(|(index, table)| {
            open(&table.path, &table.columns, resumed.as_ref().map(|it| it.tables[index]))
        });
        let mut tables = tables.collect::<Result<Vec<_>, _>>()?;

        let mut record = |simulation: &Self, is_first: bool| {
            let (step, world) = (simulation.steps(), &simulation.world);
            if let Some(csv) = &mut csv {
                write_rows(csv, &columns, step, &[observe(world).to_value()])?;
            }
            for (file, table) in tables.iter_mut().zip(&simulation.tables) {
                write_rows(file, &table.columns, step, &(table.observe)(world))?;
            }
            let is_due = is_first || step == options.steps || step % options.checkpoint_every == 0;
            let Some(path) = checkpoint.filter(|_| is_due) else { return Ok(()) };
            // The rows must reach the disk before the checkpoint that refers to them.
            let csv = csv.as_mut().map(CsvFile::sync).transpose()?;
            let tables = tables.iter_mut().map(CsvFile::sync).collect::<Result<_, _>>()?;
            simulation.save_with(path, OutputPositions { csv, tables })
        };

        if resumed.is_none() {
            record(self, true)?;
        }
        for _ in self.steps()..options.steps {
            self.step()?;
            record(self, false)?;
        }
        if let (Some(csv), Some(plot)) = (&options.csv, &options.plot) {
            Plot::from_csv(csv)?.save(plot)?;
        }
        self.hash()
    }

    fn resume(&mut self, path: &Path, options: &RunOptions) -> Result<OutputPositions, Error> {
        let positions = self.load_with(path)?;
        let (saved, wanted) = (self.steps(), options.steps);
        let cause = match (positions.csv, &options.csv) {
            _ if saved > wanted => format!("it is at step {saved}, past the {wanted} asked for"),
            (None, Some(_)) => {
                "its run wrote no CSV file, so the earlier rows would be missing".into()
            }
            (Some(_), None) if saved < wanted => "its run wrote a CSV file; name that too".into(),
            _ if positions.tables.len() != self.tables.len() => {
                let (saved, now) = (positions.tables.len(), self.tables.len());
                format!("its run had {saved} added tables; this one has {now}")
            }
            _ => return Ok(positions),
        };
        Err(Error::mismatch(path, cause))
    }
}

/// Creates a table's file, or resumes it from the position that a checkpoint recorded.
fn open(path: &Path, columns: &Columns, position: Option<CsvPosition>) -> Result<CsvFile, Error> {
    let header = Columns::header(["step"].into_iter().chain(columns.names()))?;
    match position {
        Some(position) => CsvFile::resume(path, &header, position),
        None => CsvFile::create(path, &header),
    }
}

fn write_rows(
    file: &mut CsvFile,
    columns: &Columns,
    step: u64,
    rows: &[Value],
) -> Result<(), Error> {
    for row in rows {
        let mut cells = vec![step.to_string()];
        columns.push_cells(row, &mut cells);
        file.write(&cells)?;
    }
    file.flush()
}
