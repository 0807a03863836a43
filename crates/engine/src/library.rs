//! A lab's files, built in or on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use crate::error::{Context, Error, Result};
use crate::text;

static LABS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../labs");
static CHECKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../checks");

use crate::lab::{LAB_FILE, LabSource};
const MAX_FILE: u64 = 1 << 20;
const MAX_FILES: usize = 2000;

pub struct Library;

impl Library {
    pub fn built_in_names() -> Vec<&'static str> {
        LABS.dirs().filter_map(|dir| dir.path().to_str()).collect()
    }

    /// The labs that can be given by name: the built-in ones, then those on the search path.
    pub fn names() -> Vec<String> {
        let entries = search_path().into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let labs = entries.filter(|entry| entry.path().join(LAB_FILE).is_file());
        let mut found: Vec<String> = labs.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        found.sort();
        let all: indexmap::IndexSet<String> =
            Self::built_in_names().into_iter().map(str::to_owned).chain(found).collect();
        all.into_iter().collect()
    }

    /// The built-in lab of this name, or the lab at this path, or the first of this name on the search path.
    pub fn find(name: &str) -> Result<LabSource> {
        if let Some(dir) = LABS.dirs().find(|dir| dir.path().as_os_str() == name) {
            let mut files = BTreeMap::new();
            collect_built_in(dir, dir.path(), &mut files);
            return Ok(source(name.to_owned(), files));
        }
        let path = Path::new(name);
        let path = if path.ends_with(LAB_FILE) { path.with_file_name(".") } else { path.to_owned() };
        let searched = search_path().into_iter().filter(|_| !name.contains('/')).map(|folder| folder.join(name));
        if let Some(path) = std::iter::once(path).chain(searched).find(|path| path.join(LAB_FILE).is_file()) {
            return Self::read(&path.canonicalize().context(format!("find {name}"))?);
        }
        let advice = text::suggest(name, Self::names().iter().map(String::as_str));
        Err(Error::usage(format!("`{name}` is neither a built-in lab nor a folder with a {LAB_FILE}"))
            .with_help(advice))
    }

    fn read(root: &Path) -> Result<LabSource> {
        let mut files = BTreeMap::new();
        let visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        for entry in walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(visible) {
            let entry = entry.context(format!("read {}", root.display()))?;
            let (path, what) = (entry.path(), format!("read {}", entry.path().display()));
            if !entry.file_type().is_file() {
                continue;
            }
            if entry.metadata().context(&what)?.len() > MAX_FILE || files.len() >= MAX_FILES {
                let limits = format!("a lab holds at most {MAX_FILES} files of {} MiB each", MAX_FILE >> 20);
                return Err(Error::lab(format!("cannot {what}: {limits}")));
            }
            // Pictures and the like are for people; labrun has no use for them.
            if let Ok(content) = text::decode(&std::fs::read(path).context(what)?) {
                files.insert(path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned(), content);
            }
        }
        Ok(source(root.to_string_lossy().into_owned(), files))
    }
}

/// Folders of labs.
fn search_path() -> Vec<PathBuf> {
    let listed = std::env::var_os("LABRUN_PATH").unwrap_or_default();
    std::env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

pub fn collect_built_in(dir: &Dir, root: &Path, files: &mut BTreeMap<String, String>) {
    for entry in dir.entries() {
        match entry {
            DirEntry::Dir(inner) => collect_built_in(inner, root, files),
            DirEntry::File(file) => {
                let path = file.path().strip_prefix(root).unwrap_or(file.path());
                files
                    .extend(text::decode(file.contents()).ok().map(|text| (path.to_string_lossy().into_owned(), text)));
            }
        }
    }
}

pub fn source(location: String, files: BTreeMap<String, String>) -> LabSource {
    let mut catalogue = BTreeMap::new();
    collect_built_in(&CHECKS, Path::new(""), &mut catalogue);
    let here = std::env::current_dir().unwrap_or_default();
    let shown_as = Path::new(&location).strip_prefix(here).map_or(location.clone(), |path| path.display().to_string());
    LabSource { location, shown_as, files, catalogue }
}
