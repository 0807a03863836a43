//! Turning a submission, however it came, into a folder that holds the work.

use std::cmp::Reverse;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::archive;
use super::other_labs::OtherLabs;
use super::received::Received;
use super::submissions::{self, Entry, MAX_ENTRIES, Work, escape};
use super::unpacked::{MAX_INNER_ARCHIVE, Unpacked, Usage, ensure};
use crate::error::{Error, Fault, Result};
use crate::evidence::Workspace;
use crate::host::Host;
use crate::lab::Lab;
use crate::text;

/// How many archives deep the work may lie.
const MAX_DEPTH: usize = 3;
/// How many of the archives in one folder are looked into.
const MAX_TRIED: usize = 8;
/// What `labrun submit` puts in a zip's name, after the lab's id.
pub const HAND_IN: &str = "-hand-in";

pub struct Opened {
    pub entry: Entry,
    /// Holds `entry`'s folder, unless that is the one that was given.
    pub unpacked: Option<Unpacked>,
}

/// What the instructor is told of how a submission came, even if it cannot be opened.
#[derive(Default)]
pub struct Receipt {
    pub notes: Vec<String>,
    pub late: bool,
}

/// For one submission.
pub struct Opener<'a> {
    pub host: &'a Host,
    pub lab: &'a Lab,
    pub other_labs: &'a OtherLabs,
    pub usage: Usage,
    pub receipt: Receipt,
}

/// Puts the file's name into an error of unpacking it.
pub fn in_file(name: &str) -> impl Fn(Error) -> Error {
    move |error| Error { message: format!("{name} cannot be opened: {}", error.message), ..error }
}

impl Opener<'_> {
    pub fn open(&mut self, received: &Received) -> Result<Opened> {
        let Received { name, path, uploads } = received;
        let mut unpacked = if !uploads.is_empty() {
            Some(self.assemble(uploads)?)
        } else if path.is_dir() {
            self.inner_work(path, 0)?
        } else {
            let file = File::open(path).map_err(Error::environment);
            let name = escape(path.file_name().unwrap_or_default().as_encoded_bytes());
            Some(file.and_then(|file| self.unpack(file, 1)).map_err(in_file(&name))?)
        };
        self.receipt.notes.extend(unpacked.iter_mut().flat_map(|unpacked| unpacked.notes.drain(..)));
        let path = unpacked.as_ref().map_or(path.as_path(), Unpacked::path).to_owned();
        Ok(Opened { entry: Entry { name: name.clone(), path }, unpacked })
    }

    /// Unpacks an archive that lies in `depth - 1` others, and then the one in it that holds the work, if any does.
    pub(super) fn unpack(&mut self, file: File, depth: usize) -> Result<Unpacked> {
        let mut unpacked = Unpacked::new(self.host)?;
        archive::unpack(file, &mut unpacked, &mut self.usage)?;
        Ok(self.inner_work(unpacked.path(), depth)?.unwrap_or(unpacked))
    }

    /// The archive in `folder` that is a hand-in, or else holds more of the work than `folder` itself does.
    fn inner_work(&mut self, folder: &Path, depth: usize) -> Result<Option<Unpacked>> {
        let own = submissions::work(folder, self.lab);
        if own == Work::HandIn {
            return Ok(None);
        }
        let archives = self.archives_in(folder, own);
        let mut best: Option<(Work, Unpacked, &str)> = None;
        for (name, path) in archives.iter().take(MAX_TRIED) {
            let unpacked = match self.unpack_inner(path, depth + 1).map_err(in_file(name)) {
                Ok(unpacked) => unpacked,
                Err(error) => {
                    let has_work = own.is_some() || best.as_ref().is_some_and(|(work, ..)| work.is_some());
                    if error.fault != Fault::Submission || !has_work || name.contains(HAND_IN) {
                        return Err(error);
                    }
                    self.receipt.notes.push(format!("{}. It was passed over.", error.message));
                    continue;
                }
            };
            let work = submissions::work(unpacked.path(), self.lab);
            // Where nothing holds this lab's work, an archive may still show which lab's it is.
            let is_better = match &best {
                None => work > own || !own.is_some(),
                Some((held, ..)) => work == Work::HandIn || (work.is_some() && !held.is_some()),
            };
            if is_better {
                best = Some((work, unpacked, name));
            }
            if work == Work::HandIn {
                break;
            }
        }
        let Some((work, mut unpacked, name)) = best else { return Ok(None) };
        if work.is_some() && (own.is_some() || archives.len() > 1) {
            unpacked.notes.push(format!("Graded {name}, which is in the submission."));
        }
        self.lay_outer_files(folder, &mut unpacked, work == Work::HandIn)?;
        Ok(Some(unpacked))
    }

    /// Each with its name. Those named as hand-ins come first, this lab's before others, and then the newest.
    fn archives_in(&self, folder: &Path, own: Work) -> Vec<(String, PathBuf)> {
        let contents = submissions::contents(folder);
        let mut archives = Vec::new();
        for entry in contents.iter().filter(|entry| contents.len() <= MAX_ENTRIES && entry.file_type().is_file()) {
            let name = escape(entry.file_name().as_encoded_bytes());
            let lab = name.rsplit_once(HAND_IN).map(|(lab, _)| lab);
            let is_foreign = || own.is_some() && lab.is_some_and(|lab| self.other_labs.has(lab));
            if archive::stem(&name).is_some() && !is_foreign() {
                let rank = (lab == Some(&self.lab.id), lab.is_some(), modified(entry), name.len());
                archives.push((Reverse(rank), text::shorten(&name, 120), entry.path().to_owned()));
            }
        }
        archives.sort();
        archives.into_iter().map(|(_, name, path)| (name, path)).collect()
    }

    fn unpack_inner(&mut self, path: &Path, depth: usize) -> Result<Unpacked> {
        ensure(depth <= MAX_DEPTH, || format!("it lies deeper than the limit of {MAX_DEPTH} archives"))?;
        let file = File::open(path).map_err(Error::environment)?;
        ensure(depth == 1 || file.metadata().map_err(Error::environment)?.len() <= MAX_INNER_ARCHIVE, || {
            format!("it is larger than the limit of {} MiB for an archive in another", MAX_INNER_ARCHIVE >> 20)
        })?;
        self.unpack(file, depth)
    }

    /// Copies the workspace in `outer` to the one in `inner`, where it lacks a file or with `replace`.
    fn lay_outer_files(&self, outer: &Path, inner: &mut Unpacked, replace: bool) -> Result<()> {
        let Ok(from) = submissions::open(outer, self.lab)? else { return Ok(()) };
        let root = self.root_of(inner)?;
        // Archives that were passed over may have used up the submission's own allowance.
        let mut usage = Usage::default();
        for entry in submissions::contents(from.root()).iter().filter(|entry| entry.file_type().is_file()) {
            let below = entry.path().strip_prefix(from.root()).unwrap_or(entry.path());
            let name = format!("{root}{}", escape(below.as_os_str().as_encoded_bytes()));
            if archive::stem(&name).is_none() && (replace || !inner.path().join(&name).exists()) {
                let file = File::open(entry.path()).map_err(Error::environment);
                let added = file.and_then(|file| inner.add(&name, modified(entry), file, &mut usage));
                added.map_err(in_file(&name))?;
            }
        }
        Ok(())
    }

    /// What goes before the name of a file of the workspace in `unpacked`.
    pub(super) fn root_of(&self, unpacked: &Unpacked) -> Result<String> {
        let top = Workspace::open(unpacked.path())?;
        let workspace = submissions::open(unpacked.path(), self.lab)?.ok();
        let below = workspace.as_ref().and_then(|workspace| workspace.root().strip_prefix(top.root()).ok());
        Ok(below.into_iter().flatten().map(|part| format!("{}/", part.display())).collect())
    }
}

fn modified(entry: &walkdir::DirEntry) -> SystemTime {
    entry.metadata().ok().and_then(|found| found.modified().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
}
