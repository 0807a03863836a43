//! Reading a lab's files, within the limits. Whatever is wrong with a file here is the lab's fault.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use include_dir::Dir;

use crate::error::{Error, Result};
use crate::lab::{LAB_FILE, LabSource, TESTS_FILE};

const MAX_TEXT_FILE: usize = 1 << 20;
const MAX_BINARY_FILE: usize = 16 << 20;
const MAX_FILES: usize = 2000;
const MAX_SIZE: usize = 64 << 20;
/// Links can make a few folders seem to be millions.
const MAX_ENTRIES: usize = 10 * MAX_FILES;

fn refuse(path: &Path, why: impl Display) -> Error {
    Error::lab(format!("cannot read {}: {why}", path.display()))
}

struct Reading {
    root: PathBuf,
    source: LabSource,
    count: usize,
    size: usize,
}

impl Reading {
    fn new(source: LabSource) -> Self {
        Self { root: PathBuf::from(&source.location), source, count: 0, size: 0 }
    }

    fn add(&mut self, name: &str, content: impl Read) -> Result<()> {
        let (path, mut bytes) = (self.root.join(name), Vec::new());
        content.take(MAX_BINARY_FILE as u64 + 1).read_to_end(&mut bytes).map_err(|error| refuse(&path, error))?;
        self.count += 1;
        self.size += bytes.len();
        let most = match self.source.add(name, &bytes) {
            Ok(()) => MAX_TEXT_FILE,
            Err(why) if must_be_text(name) && bytes.len() <= MAX_TEXT_FILE => return Err(refuse(&path, why)),
            Err(_) if must_be_text(name) => MAX_TEXT_FILE,
            Err(_) => MAX_BINARY_FILE,
        };
        if bytes.len() > most {
            Err(refuse(&path, format!("it is larger than the limit of {} MiB", most >> 20)))
        } else if self.count > MAX_FILES {
            Err(refuse(&self.root, format!("it holds more than the limit of {MAX_FILES} files")))
        } else if self.size > MAX_SIZE {
            Err(refuse(&self.root, format!("it holds more than the limit of {} MiB", MAX_SIZE >> 20)))
        } else {
            Ok(())
        }
    }
}

pub(super) fn built_in(dir: &Dir, source: LabSource) -> Result<LabSource> {
    let mut reading = Reading::new(source);
    super::embedded_bytes(dir).into_iter().try_for_each(|(name, bytes)| reading.add(&name, bytes))?;
    Ok(reading.source)
}

pub(super) fn folder(root: &Path, source: LabSource) -> Result<LabSource> {
    let is_hidden =
        |path: &Path| path != root && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let walk =
        walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry.path()));
    let mut reading = Reading::new(source);
    for (index, entry) in walk.enumerate() {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock file is a hidden link that leads nowhere.
            Err(error) if error.path().is_some_and(is_hidden) => continue,
            Err(error) => return Err(refuse(error.path().unwrap_or(root), why_unreadable(&error))),
        };
        let path = entry.path();
        if index > MAX_ENTRIES {
            return Err(refuse(path, format!("a lab holds at most {MAX_ENTRIES} files and folders, links followed")));
        }
        if entry.file_type().is_file() {
            let file = File::open(path).map_err(|error| refuse(path, error))?;
            reading.add(&path.strip_prefix(root).unwrap_or(path).to_string_lossy(), file)?;
        }
    }
    Ok(reading.source)
}

/// The lab is at the zip's top, or in the one folder that a file manager has zipped.
pub(super) fn zip(path: &Path, source: LabSource) -> Result<LabSource> {
    let file = File::open(path).map_err(|error| refuse(path, error))?;
    let mut archive = zip::ZipArchive::new(file).map_err(|error| refuse(path, error))?;
    if archive.len() > MAX_ENTRIES {
        return Err(refuse(path, format!("a lab holds at most {MAX_ENTRIES} files and folders")));
    }
    let is_hidden = |name: &Path| name.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| refuse(path, error))?;
        names
            .extend(entry.enclosed_name().filter(|name| entry.is_file() && !is_hidden(name)).map(|name| (index, name)));
    }
    let tops = names.iter().filter(|(_, name)| name.ends_with(LAB_FILE)).filter_map(|(_, name)| name.parent());
    let Some(top) = tops.min_by_key(|top| top.iter().count()) else {
        return Err(Error::usage(format!("{} is not a lab: it holds no {LAB_FILE}", path.display())));
    };
    let mut reading = Reading::new(source);
    for (index, name) in names.iter().filter_map(|(index, name)| Some((*index, name.strip_prefix(top).ok()?))) {
        reading.add(&name.to_string_lossy(), archive.by_index(index).map_err(|error| refuse(path, error))?)?;
    }
    Ok(reading.source)
}

/// Whether labrun reads or runs the file by its name, so that taking it for a binary file would change the lab.
fn must_be_text(name: &str) -> bool {
    match name.split('/').collect::<Vec<_>>()[..] {
        [LAB_FILE | TESTS_FILE | "setup.sh"] | ["steps", _, "solve.sh" | "replay.sh"] => true,
        ["checks", file] => file.ends_with(".yaml"),
        ["text", _, file] => file.ends_with(".md") || file == "messages.yaml",
        _ => false,
    }
}

fn why_unreadable(error: &walkdir::Error) -> String {
    match (error.io_error(), error.path()) {
        (Some(cause), Some(path)) if path.is_symlink() => format!("it is a link that cannot be followed: {cause}"),
        (Some(cause), _) => cause.to_string(),
        (None, _) => "it is a link to a folder that holds it, which makes a loop".to_owned(),
    }
}
