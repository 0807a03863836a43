//! Finding labs: built in, on the search path, or in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry};
use indexmap::IndexSet;

use crate::error::{Context, Error, Result};
use crate::lab::{LAB_FILE, LabSource, TESTS_FILE};
use crate::text;

const MAX_FILE: u64 = 1 << 20;
const MAX_FILES: usize = 2000;
const MAX_TEXT: usize = 64 << 20;
/// Links can make a few folders seem to be millions.
const MAX_ENTRIES: usize = 10 * MAX_FILES;

#[derive(Clone, Debug)]
pub struct Library {
    /// A folder for each built-in lab.
    pub labs: &'static Dir<'static>,
    /// The built-in reusable checks.
    pub checks: &'static Dir<'static>,
    /// Folders of further labs.
    pub search_path: Vec<PathBuf>,
    /// Where relative paths start.
    pub current_dir: PathBuf,
}

impl Library {
    pub fn built_in_names(&self) -> Vec<&'static str> {
        self.labs.dirs().filter_map(|dir| dir.path().to_str()).collect()
    }

    /// The labs that can be given by name: the built-in ones, then those on the search path.
    pub fn names(&self) -> Vec<String> {
        let entries = self.searched().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let labs = entries.filter(|entry| entry.path().join(LAB_FILE).is_file());
        let mut found: Vec<String> = labs.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        found.sort();
        let all: IndexSet<String> = self.built_in_names().into_iter().map(str::to_owned).chain(found).collect();
        all.into_iter().collect()
    }

    fn searched(&self) -> impl Iterator<Item = PathBuf> {
        self.search_path.iter().map(|folder| self.current_dir.join(folder))
    }

    /// The built-in lab of this name, or the lab at this path, or the first of this name on the search path.
    pub fn find(&self, name: &str) -> Result<LabSource> {
        if let Some(dir) = self.labs.dirs().find(|dir| dir.path().as_os_str() == name) {
            return Ok(self.source(name, embedded_files(dir)));
        }
        let path = self.current_dir.join(name);
        let path = if path.ends_with(LAB_FILE) { path.with_file_name(".") } else { path };
        let searched = self.searched().filter(|_| !name.contains('/')).map(|folder| folder.join(name));
        let has_lab_file = |path: &PathBuf| path.join(LAB_FILE).symlink_metadata().is_ok_and(|found| !found.is_dir());
        if let Some(path) = std::iter::once(path).chain(searched).find(has_lab_file) {
            let root = path.canonicalize().context(format!("find {name}"))?;
            return Ok(self.source(&root.to_string_lossy(), read_files(&root)?));
        }
        let advice = text::suggest(name, self.names().iter().map(String::as_str));
        Err(Error::usage(format!("`{name}` is neither a built-in lab nor a folder with a {LAB_FILE}"))
            .with_help(advice))
    }

    /// A lab of these files, which may use the built-in checks.
    pub fn source(&self, location: &str, files: BTreeMap<String, String>) -> LabSource {
        let shown_as = Path::new(location).strip_prefix(&self.current_dir).unwrap_or(Path::new(location));
        LabSource {
            location: location.to_owned(),
            shown_as: shown_as.to_string_lossy().into_owned(),
            files,
            catalogue: embedded_files(self.checks),
        }
    }
}

/// Whatever is wrong with a file here is the lab's fault.
fn read_files(root: &Path) -> Result<BTreeMap<String, String>> {
    let refuse = |path: &Path, why: String| Error::lab(format!("cannot read {}: {why}", path.display()));
    let is_hidden =
        |path: &Path| path != root && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let walk =
        walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry.path()));
    let mut files = BTreeMap::new();
    let mut size = 0;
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
        if !entry.file_type().is_file() {
            continue;
        }
        let length = path.metadata().map_err(|error| refuse(path, error.to_string()))?.len();
        if length > MAX_FILE {
            return Err(refuse(path, format!("it is larger than the limit of {} MiB", MAX_FILE >> 20)));
        } else if files.len() >= MAX_FILES {
            return Err(refuse(root, format!("it holds more than the limit of {MAX_FILES} files")));
        } else if size > MAX_TEXT {
            return Err(refuse(root, format!("it holds more than the limit of {} MiB of text", MAX_TEXT >> 20)));
        }
        let bytes = std::fs::read(path).map_err(|error| refuse(path, error.to_string()))?;
        let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
        match text::decode(&bytes) {
            Ok(content) => {
                size += content.len();
                files.insert(name, content);
            }
            Err(why) if must_be_text(&name) => return Err(refuse(path, why)),
            // Pictures and the like are for people; labrun has no use for them.
            Err(_) => {}
        }
    }
    Ok(files)
}

/// Whether labrun reads or runs the file by its name, so that passing over it would change the lab.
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

/// The text files below a built-in folder, by their path inside it.
pub fn embedded_files(root: &Dir) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut pending: Vec<&DirEntry> = root.entries().iter().collect();
    while let Some(entry) = pending.pop() {
        pending.extend(entry.children());
        if let Some(Ok(text)) = entry.as_file().map(|file| text::decode(file.contents())) {
            let path = entry.path().strip_prefix(root.path()).unwrap_or(entry.path());
            files.insert(path.to_string_lossy().into_owned(), text);
        }
    }
    files
}
