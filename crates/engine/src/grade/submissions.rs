//! From folders on the command line to named workspaces.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::attempt::MARKER;
use crate::error::{Context, Error, Result};
use crate::evidence::{KEPT, Workspace};
use crate::lab::{Lab, Step};

const MAX_ENTRIES: usize = 2000;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
}

/// Names each folder by its own name, with as many of its parents as it takes to tell it from the others.
pub fn entries(current_dir: &Path, folders: &[PathBuf]) -> Result<Vec<Entry>> {
    let (mut seen, mut paths) = (HashSet::new(), Vec::new());
    for folder in folders {
        let whole = current_dir.join(folder);
        if !whole.is_dir() {
            let what = if whole.exists() { "is not a folder" } else { "does not exist" };
            return Err(Error::usage(format!("{} {what}", folder.display())).with_help(
                "a submission is a folder; unpack an archive first, and write DIR/*/ for every folder in DIR",
            ));
        }
        // A folder is named as it was given, even through a link, unless that was `.` or `..`.
        let dotted =
            folder.components().any(|part| part == std::path::Component::ParentDir) || folder.file_name().is_none();
        let path = if dotted { whole.canonicalize() } else { std::path::absolute(whole) };
        let path: PathBuf = path.context(format!("find {}", folder.display()))?.components().collect();
        if seen.insert(path.clone()) {
            paths.push(path);
        }
    }
    let ending =
        |path: &Path, parts: usize| path.iter().skip(path.iter().count().saturating_sub(parts)).collect::<PathBuf>();
    let mut names: Vec<Option<PathBuf>> = vec![None; paths.len()];
    for parts in 1..=paths.iter().map(|path| path.iter().count()).max().unwrap_or(0) {
        let mut counts: HashMap<PathBuf, usize> = HashMap::new();
        paths.iter().for_each(|path| *counts.entry(ending(path, parts)).or_default() += 1);
        for (name, path) in names.iter_mut().zip(&paths).filter(|(name, _)| name.is_none()) {
            *name = Some(ending(path, parts)).filter(|ending| counts[ending] == 1);
        }
    }
    Ok(paths
        .into_iter()
        .zip(names)
        .map(|(path, name)| Entry { name: name.unwrap_or_else(|| path.clone()).to_string_lossy().into_owned(), path })
        .collect())
}

/// What is below `path`, up to just past the limit.
pub(super) fn contents(path: &Path) -> Vec<walkdir::DirEntry> {
    let walk = walkdir::WalkDir::new(path).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    walk.flatten().take(MAX_ENTRIES + 1).collect()
}

/// The folder that holds the lab's files: `path`, or the fullest one below it, as archives unpack. Or why it is refused.
pub(super) fn open(path: &Path, lab: &Lab) -> Result<Result<Workspace, String>> {
    let entries = contents(path);
    if entries.len() > MAX_ENTRIES {
        return Ok(Err(format!(
            "The submission holds more than the limit of {MAX_ENTRIES} files and folders, not counting .git. Hand in only the lab's workspace."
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
    let is_aside = |folder: &Path| folder.iter().any(|part| part == KEPT || part == "__MACOSX");
    let below = entries.iter().filter(|entry| entry.file_type().is_dir()).map(walkdir::DirEntry::path);
    let below = below.filter(|folder| !folder.strip_prefix(path).is_ok_and(is_aside));
    let mut below: Vec<(usize, &Path)> =
        below.map(|folder| (held(folder), folder)).filter(|(count, _)| *count > 0).collect();
    // A backup is usually inside the folder that it is a copy of.
    below.sort_by_key(|(count, folder)| (std::cmp::Reverse(*count), folder.iter().count(), *folder));
    let mut fullest = below.iter().filter(|(count, _)| *count == below[0].0).map(|(_, folder)| *folder);
    let root = match fullest.next() {
        // A stray file at the top does not hide the lab further down, but a workspace there is the learner's choice.
        Some(first) if held(path) * 2 < held(first) && !(path.join(MARKER).exists() && held(path) > 1) => match fullest
            .find(|other| !other.starts_with(first))
        {
            None => first,
            Some(_) if held(path) > 0 => path,
            Some(second) => {
                let name = |folder: &Path| folder.strip_prefix(path).unwrap_or(folder).to_string_lossy().into_owned();
                return Ok(Err(format!(
                    "Both {} and {} hold the lab's files, so it is not clear which to grade. Hand in one, or grade each as a submission.",
                    name(first),
                    name(second)
                )));
            }
        },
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_of_one_name_are_told_apart() {
        let root = tempfile::tempdir().unwrap();
        let folders =
            ["a/x/work", "b/x/work", "c/work", "solo", "solo/", "solo/../solo"].map(|folder| root.path().join(folder));
        folders.iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
        let names: Vec<String> = entries(root.path(), &folders).unwrap().into_iter().map(|entry| entry.name).collect();
        assert_eq!(names, ["a/x/work", "b/x/work", "c/work", "solo"]);
    }
}
