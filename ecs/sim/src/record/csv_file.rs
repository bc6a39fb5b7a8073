//! A CSV file that tracks its length and checksum, so that a resumed run can truncate it to a
//! checkpoint's position.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

/// The length and checksum of the start of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CsvPosition {
    length: u64,
    checksum: u64,
}

struct HashingFile {
    file: File,
    length: u64,
    checksum: Xxh3Default,
}

impl HashingFile {
    fn new(file: File) -> Self {
        Self { file, length: 0, checksum: Xxh3Default::new() }
    }

    fn count(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.checksum.update(bytes);
    }

    fn position(&self) -> CsvPosition {
        CsvPosition { length: self.length, checksum: self.checksum.digest() }
    }
}

impl Write for HashingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| self.count(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub(crate) struct CsvFile {
    path: PathBuf,
    writer: csv::Writer<HashingFile>,
}

impl CsvFile {
    pub fn create(path: &Path, header: &[String]) -> Result<Self, Error> {
        let file = HashingFile::new(File::create(path).map_err(Error::io(path))?);
        let mut new = Self { path: path.into(), writer: csv::Writer::from_writer(file) };
        new.write(header).map(|()| new)
    }

    /// Drops the rows written after `position`, provided that those before it are as they were.
    pub fn resume(path: &Path, header: &[String], position: CsvPosition) -> Result<Self, Error> {
        let file = File::options().read(true).write(true).open(path).map_err(Error::io(path))?;
        let (hashed, saved_header) = scan(file, position.length).map_err(Error::io(path))?;
        if hashed.position() != position {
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
        let mut file = &hashed.file;
        file.set_len(position.length)
            .and_then(|()| file.seek(SeekFrom::End(0)))
            .map_err(Error::io(path))?;
        Ok(Self { path: path.into(), writer: csv::Writer::from_writer(hashed) })
    }

    pub fn write(&mut self, cells: &[String]) -> Result<(), Error> {
        self.writer.write_record(cells).map_err(Error::io(&self.path))
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::io(&self.path))
    }

    /// Waits until the rows are on disk.
    pub fn sync(&mut self) -> Result<CsvPosition, Error> {
        self.flush()?;
        let hashed = self.writer.get_ref();
        hashed.file.sync_data().map(|()| hashed.position()).map_err(Error::io(&self.path))
    }
}

/// Hashes the first `length` bytes, and reads the header.
fn scan(file: File, length: u64) -> io::Result<(HashingFile, Vec<String>)> {
    let mut hashed = HashingFile::new(file.try_clone()?);
    let mut start = BufReader::new((&file).take(length));
    while let bytes @ [_, ..] = start.fill_buf()? {
        hashed.count(bytes);
        let read = bytes.len();
        start.consume(read);
    }
    (&file).rewind()?;
    let mut reader = csv::Reader::from_reader((&file).take(length));
    let header = reader.byte_headers()?.iter().map(|name| String::from_utf8_lossy(name).into());
    Ok((hashed, header.collect()))
}
