//! A CSV file that knows how much it holds, so that a resumed run can cut it back to there.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

/// The length and checksum of the start of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Progress {
    length: u64,
    checksum: u64,
}

struct Counted {
    file: File,
    length: u64,
    checksum: Xxh3Default,
}

impl Counted {
    fn new(file: File) -> Self {
        Self { file, length: 0, checksum: Xxh3Default::new() }
    }

    fn count(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.checksum.update(bytes);
    }

    fn progress(&self) -> Progress {
        Progress { length: self.length, checksum: self.checksum.digest() }
    }
}

impl Write for Counted {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| self.count(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub(crate) struct CsvFile {
    path: PathBuf,
    writer: csv::Writer<Counted>,
}

impl CsvFile {
    pub fn create(path: &Path, header: &[String]) -> Result<Self, Error> {
        let file = Counted::new(File::create(path).map_err(Error::io(path))?);
        let mut new = Self { path: path.into(), writer: csv::Writer::from_writer(file) };
        new.write(header).map(|()| new)
    }

    /// Drops the rows written after `progress`, provided that those before it are as they were.
    pub fn resume(path: &Path, header: &[String], progress: Progress) -> Result<Self, Error> {
        let file = File::options().read(true).write(true).open(path).map_err(Error::io(path))?;
        let (counted, saved_header) = scan(file, progress.length).map_err(Error::io(path))?;
        if counted.progress() != progress {
            let cause = "it no longer starts with the rows that the checkpoint's run wrote";
            return Err(Error::mismatch(path, cause));
        }
        if saved_header != header {
            let (saved, now) = (saved_header.join(", "), header.join(", "));
            return Err(Error::mismatch(
                path,
                format!("its columns are {saved}; this run's are {now}"),
            ));
        }
        let mut file = &counted.file;
        file.set_len(progress.length)
            .and_then(|()| file.seek(SeekFrom::End(0)))
            .map_err(Error::io(path))?;
        Ok(Self { path: path.into(), writer: csv::Writer::from_writer(counted) })
    }

    pub fn write(&mut self, cells: &[String]) -> Result<(), Error> {
        self.writer.write_record(cells).map_err(Error::io(&self.path))
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::io(&self.path))
    }

    /// Waits until the rows are on disk.
    pub fn sync(&mut self) -> Result<Progress, Error> {
        self.flush()?;
        let counted = self.writer.get_ref();
        counted.file.sync_data().map(|()| counted.progress()).map_err(Error::io(&self.path))
    }
}

/// Counts the first `length` bytes, and reads the header.
fn scan(file: File, length: u64) -> io::Result<(Counted, Vec<String>)> {
    let mut counted = Counted::new(file.try_clone()?);
    let mut start = BufReader::new((&file).take(length));
    while let bytes @ [_, ..] = start.fill_buf()? {
        counted.count(bytes);
        let read = bytes.len();
        start.consume(read);
    }
    (&file).rewind()?;
    let mut reader = csv::Reader::from_reader((&file).take(length));
    let header = reader.byte_headers()?.iter().map(|name| String::from_utf8_lossy(name).into());
    Ok((counted, header.collect()))
}
