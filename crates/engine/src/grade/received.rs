//! From the folders and files on the command line to the submissions of a class, each with a name of its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::archive;
use super::download::{Downloads, Upload};
use super::opener::HAND_IN;
use super::submissions::escape;
use crate::error::{Context, Error, Result};
use crate::text;

/// A submission as it came.
#[derive(Clone)]
pub struct Received {
    pub name: String,
    /// The folder or file. For uploads, the first thing given that holds one of them.
    pub path: PathBuf,
    /// A learner's part of an LMS's download, oldest first. Empty for any other submission.
    pub uploads: Vec<Upload>,
}

impl Received {
    pub fn lms_id(&self) -> Option<&str> {
        self.uploads.first().map(|upload| upload.name.lms_id.as_str())
    }
}

pub struct Gathered {
    pub class: Vec<Received>,
    /// Everything that was given.
    pub paths: Vec<PathBuf>,
    /// For the instructor.
    pub remarks: Vec<String>,
}

pub fn gather(current_dir: &Path, given: &[PathBuf], downloads: &Downloads) -> Result<Gathered> {
    let paths = resolve(current_dir, given)?;
    let is_part = |uploads: &Vec<Upload>| !uploads.is_empty() && uploads.iter().all(|one| one.name.is_distinctive());
    let mut parts: Vec<_> = paths.iter().map(|path| downloads.uploads_at(path).filter(is_part)).collect();
    if !downloads.are_from_an_lms(parts.iter().flatten().flatten()) {
        parts.fill(None);
    }

    let (mut single, mut remarks) = (Vec::new(), Vec::new());
    let ids: HashSet<&str> = parts.iter().flatten().flatten().map(|upload| upload.name.lms_id.as_str()).collect();
    if let (1, count @ 2..) = (ids.len(), parts.iter().flatten().count()) {
        remarks.push(format!(
            "Took {count} of the things given for one learner's uploads, by their names. If they are not, rename them."
        ));
    }
    let mut learners: BTreeMap<String, Received> = BTreeMap::new();
    for (path, part) in paths.iter().zip(parts) {
        let listed = || {
            let mut download = downloads.list(path)?;
            if paths.len() > 1 {
                // What is in a learner's own folder must not be able to pass for a classmate's upload unseen.
                let ids: HashSet<&str> = download.uploads.iter().map(|upload| upload.name.lms_id.as_str()).collect();
                remarks.push(format!("Took {} for an LMS's download. Learners in it: {}", path.display(), ids.len()));
            }
            download.strays.sort();
            download.strays.dedup();
            if !download.strays.is_empty() {
                let strays = text::shorten(&download.strays.join(", "), 400);
                remarks.push(format!("Passed over in {}, as not named like uploads: {strays}", path.display()));
            }
            Some(download.uploads)
        };
        let Some(uploads) = part.or_else(listed) else {
            single.push(path.clone());
            continue;
        };
        for upload in uploads {
            let unnamed = || Received { name: String::new(), path: path.clone(), uploads: Vec::new() };
            learners.entry(upload.name.lms_id.clone()).or_insert_with(unnamed).uploads.push(upload);
        }
    }
    let mut learners: Vec<Received> = learners.into_values().map(in_order).collect();
    learners.sort_by(|one, other| one.name.cmp(&other.name));

    let single =
        names(&single).into_iter().zip(single).map(|(name, path)| Received { name, path, uploads: Vec::new() });
    let mut class: Vec<Received> = single.chain(learners).collect();
    number_namesakes(&mut class);
    Ok(Gathered { class, paths, remarks })
}

/// Absolute paths, each once.
fn resolve(current_dir: &Path, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut seen, mut paths) = (HashSet::new(), Vec::new());
    for thing in given {
        let whole = current_dir.join(thing);
        if !whole.is_dir() && !whole.is_file() {
            let what = if whole.exists() { "is neither a folder nor a file" } else { "does not exist" };
            return Err(Error::usage(format!("{} {what}", thing.display()))
                .with_help("give folders, archives or an LMS's download, and write DIR/* for everything in DIR"));
        }
        // A folder is named as it was given, even through a link, unless that was `.` or `..`.
        let dotted = thing.components().any(|part| part == Component::ParentDir) || thing.file_name().is_none();
        let path = if dotted { whole.canonicalize() } else { std::path::absolute(whole) };
        let path: PathBuf = path.context(format!("find {}", thing.display()))?.components().collect();
        if seen.insert(path.clone()) {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// Of two files of one time, a hand-in counts as the later, and so does one whose name has gained a number.
fn in_order(mut learner: Received) -> Received {
    learner.uploads.sort_by_cached_key(|upload| {
        let file = upload.file();
        (upload.order(), file.contains(HAND_IN), file.len(), file.to_owned())
    });
    if let Some(Upload { name, .. }) = learner.uploads.last() {
        learner.name = format!("{}_{}", name.learner, name.lms_id);
    }
    learner
}

/// Names each by its own name, without an archive's ending, and with as much more as tells it from the others.
fn names(paths: &[PathBuf]) -> Vec<String> {
    let whole: Vec<String> = paths.iter().map(|path| escape(path.as_os_str().as_encoded_bytes())).collect();
    let short = whole.iter().zip(paths).map(|(whole, path)| {
        archive::stem(whole).filter(|stem| path.is_file() && !stem.ends_with('/')).unwrap_or(whole)
    });
    let short: Vec<&str> = short.collect();
    let namesakes = tally(short.iter().copied());
    let paths =
        short.iter().zip(&whole).map(|(short, whole)| if namesakes[short] == 1 { short } else { whole.as_str() });
    let paths: Vec<&str> = paths.collect();

    let mut names: Vec<Option<&str>> = vec![None; paths.len()];
    for parts in 1..=paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0) {
        let counts = tally(paths.iter().map(|path| ending(path, parts)));
        for (name, path) in names.iter_mut().zip(&paths).filter(|(name, _)| name.is_none()) {
            *name = Some(ending(path, parts)).filter(|ending| !ending.is_empty() && counts[ending] == 1);
        }
    }
    names.into_iter().zip(paths).map(|(name, path)| name.unwrap_or(path).to_owned()).collect()
}

fn ending(path: &str, parts: usize) -> &str {
    path.rmatch_indices('/').nth(parts - 1).map_or(path, |(at, _)| &path[at + 1..])
}

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

/// A folder can be called what a learner in a download is, or what another's bytes are escaped to.
fn number_namesakes(class: &mut [Received]) {
    let mut taken = HashSet::new();
    for received in class {
        let (name, mut number) = (received.name.clone(), 1);
        while !taken.insert(received.name.clone()) {
            number += 1;
            received.name = format!("{name} ({number})");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn folders_of_one_name_are_told_apart() {
        let root = tempfile::tempdir().unwrap();
        let folders =
            ["a/x/work", "b/x/work", "c/work", "solo", "solo/", "solo/../solo"].map(|folder| root.path().join(folder));
        folders.iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
        assert_eq!(names(&resolve(root.path(), &folders).unwrap()), ["a/x/work", "b/x/work", "c/work", "solo"]);
    }

    #[test]
    fn an_archive_loses_its_ending_unless_that_tells_it_apart() {
        let root = tempfile::tempdir().unwrap();
        let paths = ["a", "a.zip", "b.tar.gz", "c.d.ZIP", "e.pdf", "f.zip"].map(|name| root.path().join(name));
        paths[1..5].iter().for_each(|file| std::fs::write(file, "").unwrap());
        assert_eq!(names(&paths), ["a", "a.zip", "b", "c.d", "e.pdf", "f.zip"]);
    }

    #[test]
    fn names_that_are_not_utf8_stay_apart() {
        let paths = [b"/class/caf\xe9", b"/class/caf\xe8"].map(|path| PathBuf::from(OsStr::from_bytes(path)));
        assert_eq!(names(&paths), [r"caf\xe9", r"caf\xe8"]);
    }
}
