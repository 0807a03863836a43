//! A temporary folder that is filled with a learner's files, whatever their names and sizes.
//!
//! It only ever holds folders and ordinary files, so no name can lead out of it through a link.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use labrun_core::hand_in::{MAX_RECORD, RECORD_FILE};
use tempfile::TempDir;

use super::archive;
use super::submissions::MAX_ENTRIES;
use crate::error::{Error, Result};
use crate::evidence::{MAX_FILE, is_clutter};
use crate::host::Host;
use crate::text;

/// In bytes, of a file as it was uploaded, and of all that a submission's tarballs expand to.
pub const MAX_UPLOAD: u64 = 512 << 20;
/// In bytes, of an archive in another.
pub const MAX_INNER_ARCHIVE: u64 = 64 << 20;
const MAX_WRITTEN: u64 = 256 << 20;
const MAX_ARCHIVES: usize = 20;
/// In bytes, of one part of a path and of all of it.
const MAX_NAME: usize = 255;
const MAX_PATH: usize = 768;

/// What one submission has used of its limits, over all of its archives.
#[derive(Default)]
pub struct Usage {
    written: u64,
    expanded: u64,
    archives: usize,
}

impl Usage {
    pub fn count_archive(&mut self) -> Result<()> {
        self.archives += 1;
        ensure(self.archives <= MAX_ARCHIVES, || format!("it comes after the limit of {MAX_ARCHIVES} archives"))
    }

    pub fn count_expanded(&mut self, bytes: u64) -> Result<()> {
        self.expanded = self.expanded.saturating_add(bytes);
        ensure(self.expanded <= MAX_UPLOAD, || format!("it expands to more than the limit of {} MiB", MAX_UPLOAD >> 20))
    }

    fn count_written(&mut self, bytes: u64) -> Result<()> {
        self.written += bytes;
        ensure(self.written <= MAX_WRITTEN, || {
            format!("it unpacks to more than the limit of {} MiB", MAX_WRITTEN >> 20)
        })
    }
}

/// Blames the submission unless `holds`.
pub fn ensure(holds: bool, why: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::submission(why())) }
}

/// Only the system's own errors are the machine's fault. A seek to an absurd place is one that the archive caused.
pub fn blame(error: io::Error) -> Error {
    if error.raw_os_error().is_some() && error.kind() != ErrorKind::InvalidInput {
        Error::environment(error)
    } else {
        Error::submission(format!("it is damaged or cut short ({})", text::shorten(&error.to_string(), 160)))
    }
}

/// How much of a file grading reads. One byte past a limit shows that the file is too large.
pub fn bytes_read_of(path: &Path) -> u64 {
    1 + if path.ends_with(RECORD_FILE) { MAX_RECORD } else { MAX_FILE }
}

pub struct Unpacked {
    dir: TempDir,
    folders: HashSet<PathBuf>,
    files: usize,
    /// For the instructor.
    pub notes: Vec<String>,
    has_left_out: bool,
}

impl Unpacked {
    pub fn new(host: &Host) -> Result<Self> {
        Ok(Self { dir: host.scratch_dir()?, folders: HashSet::new(), files: 0, notes: Vec::new(), has_left_out: false })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Writes a file in place of any of that name, unless it is clutter.
    pub fn add(&mut self, name: &str, modified: SystemTime, content: impl Read, usage: &mut Usage) -> Result<()> {
        let Some(parts) = parts(name) else { return Ok(()) };
        if name.len() > MAX_PATH || name.contains('\0') || parts.iter().any(|part| part.len() > MAX_NAME) {
            self.leave_out(name, "has a name that no file can have");
            return Ok(());
        }
        let relative: PathBuf = parts.iter().collect();
        self.folders.extend(relative.ancestors().skip(1).take(parts.len() - 1).map(Path::to_owned));
        self.files += 1;
        ensure(self.files + self.folders.len() <= MAX_ENTRIES, || {
            format!("it holds more than the limit of {MAX_ENTRIES} files and folders")
        })?;

        let path = self.path().join(&relative);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&path));
        let mut file = made.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::IsADirectory | ErrorKind::NotADirectory => {
                Error::submission(format!("it has a file and a folder of one name, at {}", text::shorten(name, 80)))
            }
            _ => Error::environment(error),
        })?;
        let most = if archive::stem(name).is_some() { MAX_INNER_ARCHIVE + 1 } else { bytes_read_of(&relative) };
        usage.count_written(io::copy(&mut content.take(most), &mut file).map_err(blame)?)?;
        file.set_modified(modified).map_err(Error::environment)
    }

    /// Notes the first entry that is neither written nor clutter.
    pub fn leave_out(&mut self, name: &str, why: &str) {
        if parts(name).is_some() && !std::mem::replace(&mut self.has_left_out, true) {
            self.notes.push(format!("{} {why}, so it and any like it were left out.", text::shorten(name, 80)));
        }
    }
}

/// The parts of an entry's name, unless it is a folder's or clutter. A root and `..` are dropped, as `unzip` does.
pub fn parts(name: &str) -> Option<Vec<&str>> {
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)).collect();
    let is_file = !parts.is_empty() && !name.ends_with(['/', '\\']);
    (is_file && !parts.iter().any(|part| is_clutter(part.as_ref()))).then_some(parts)
}
