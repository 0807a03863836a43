//! Finding the workspace in a submission's folder.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use labrun_core::hand_in::RECORD_FILE;

use crate::attempt::MARKER;
use crate::error::{Context, Result};
use crate::evidence::{Workspace, is_clutter};
use crate::lab::{Lab, Step};

pub(super) const MAX_ENTRIES: usize = 2000;

/// A submission as a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
}

/// How much of the work a folder holds. More is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Work {
    /// How many of the names of the lab's files it has, at any depth.
    Files(usize),
    HandIn,
}

impl Work {
    pub fn is_some(self) -> bool {
        self != Self::Files(0)
    }
}

pub(super) fn work(folder: &Path, lab: &Lab) -> Work {
    let contents = contents(folder);
    if contents.iter().any(is_record) {
        return Work::HandIn;
    }
    let is_held = |path: &&str| contents.iter().any(|entry| entry.file_name() == base_name(path));
    Work::Files(paths(lab).into_iter().filter(is_held).count())
}

/// The files that the lab asks for.
pub(super) fn paths(lab: &Lab) -> BTreeSet<&str> {
    lab.steps.iter().flat_map(Step::paths).collect()
}

pub(super) fn base_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A name as text, with `\xe9` for each byte that is not UTF-8, so that two names stay two.
pub(super) fn escape(name: &[u8]) -> String {
    name.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

fn is_record(entry: &walkdir::DirEntry) -> bool {
    entry.file_name() == RECORD_FILE && !entry.file_type().is_dir()
}

/// What is below `path`, without clutter, up to just past the limit.
pub(super) fn contents(path: &Path) -> Vec<walkdir::DirEntry> {
    let walk = walkdir::WalkDir::new(path).min_depth(1).into_iter();
    walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.file_name()))
        .flatten()
        .take(MAX_ENTRIES + 1)
        .collect()
}

/// The folder that holds a hand-in's record, or else the lab's files: `path`, or the fullest one below it, as archives
/// unpack. Or why it is refused.
pub(super) fn open(path: &Path, lab: &Lab) -> Result<Result<Workspace, String>> {
    let entries = contents(path);
    if entries.len() > MAX_ENTRIES {
        return Ok(Err(format!(
            "The submission holds more than the limit of {MAX_ENTRIES} files and folders, not counting .git and the like. Hand in only the lab's workspace."
        )));
    }
    std::fs::read_dir(path).context(format!("read {}", path.display()))?;

    let held = |folder: &Path| {
        lab.steps
            .iter()
            .flat_map(Step::paths)
            .chain([MARKER])
            .filter(|file| folder.join(file).symlink_metadata().is_ok())
            .count()
    };
    let unclear = |first: &Path, second: &Path, what: &str| {
        let name = |folder: &Path| folder.strip_prefix(path).unwrap_or(folder).to_string_lossy().into_owned();
        Ok(Err(format!(
            "Both {} and {} hold {what}, so it is not clear which to grade. Hand in one, or grade each as a submission.",
            name(first),
            name(second)
        )))
    };

    let records: BTreeSet<&Path> =
        entries.iter().filter(|entry| is_record(entry)).filter_map(|entry| entry.path().parent()).collect();
    let is_outermost = |folder: &&Path| !folder.ancestors().skip(1).any(|above| records.contains(above));
    let mut outermost: Vec<&Path> = records.iter().copied().filter(is_outermost).collect();
    outermost.sort_by_cached_key(|folder| Reverse(held(folder)));
    match outermost[..] {
        [first, second, ..] if held(first) == held(second) => return unclear(first, second, "a hand-in"),
        [first, ..] => return Workspace::open(first).map(Ok),
        [] => {}
    }

    let below = entries.iter().filter(|entry| entry.file_type().is_dir()).map(walkdir::DirEntry::path);
    let mut below: Vec<(usize, &Path)> =
        below.map(|folder| (held(folder), folder)).filter(|(count, _)| *count > 0).collect();
    // A backup is usually inside the folder that it is a copy of.
    below.sort_by_key(|(count, folder)| (Reverse(*count), folder.iter().count(), *folder));
    let mut fullest = below.iter().filter(|(count, _)| *count == below[0].0).map(|(_, folder)| *folder);
    let root = match fullest.next() {
        // A stray file at the top does not hide the lab further down, but a workspace there is the learner's choice.
        Some(first) if held(path) * 2 < held(first) && !(path.join(MARKER).exists() && held(path) > 1) => {
            match fullest.find(|other| !other.starts_with(first)) {
                None => first,
                Some(_) if held(path) > 0 => path,
                Some(second) => return unclear(first, second, "the lab's files"),
            }
        }
        _ => path,
    };
    Workspace::open(root).map(Ok)
}

/// The uids in the files that the lab asks for. Any other file may quote an example that a whole class has seen.
pub(super) fn uids(workspace: &Workspace, lab: &Lab) -> Vec<String> {
    let texts: Vec<String> =
        lab.steps.iter().flat_map(Step::paths).filter_map(|path| workspace.read(path).ok()?.ok()).collect();
    crate::check::uids(texts.iter().map(String::as_str))
}

/// The workspace's path from the current folder, if it is below that.
pub(super) fn folder(workspace: &Workspace, current_dir: &Path) -> Option<String> {
    let below = workspace.root().strip_prefix(current_dir).ok().filter(|below| below.is_relative())?;
    below.to_str().filter(|below| !below.is_empty()).map(str::to_owned)
}
