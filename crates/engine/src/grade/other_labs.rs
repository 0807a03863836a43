//! Recognising work that was done for another lab.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use labrun_core::hand_in::RECORD_FILE;

use super::submissions::{self, base_name};
use crate::attempt::{MARKER, Marker};
use crate::lab::{DEFAULT_LANGUAGE, Lab};
use crate::library::Library;
use crate::{store, text};

pub struct OtherLabs {
    library: Arc<Library>,
    names: Vec<String>,
    /// Each lab's id and the names of its files. Most classes never need them.
    files: OnceLock<Vec<(String, HashSet<String>)>>,
}

fn file_names(lab: &Lab) -> HashSet<String> {
    submissions::paths(lab).into_iter().map(|path| base_name(path).to_owned()).collect()
}

impl OtherLabs {
    pub fn new(library: &Arc<Library>, lab: &Lab) -> Self {
        let names = library.names().into_iter().filter(|name| *name != lab.id).collect();
        Self { library: Arc::clone(library), names, files: OnceLock::new() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    /// Why the files in `folder` are not work for `lab`, if they are another lab's. A hand-in names its lab itself.
    pub fn objection(&self, folder: &Path, lab: &Lab) -> Option<String> {
        let workspace = submissions::open(folder, lab).ok()?.ok()?;
        if workspace.root().join(RECORD_FILE).exists() {
            return None;
        }
        let marker = workspace.read(MARKER).ok()?.ok().and_then(|text| store::parse::<Marker>(text.as_bytes()).ok());
        let (other, evidence) = match marker {
            Some(marker) => (text::shorten(&marker.lab, 80), format!("its {MARKER} says so")),
            None => (self.by_files(folder, lab)?.to_owned(), "it has that lab's files, and none of this one's".into()),
        };
        let id = &lab.id;
        (other != *id)
            .then(|| format!("This is work for the lab {other}, not {id}: {evidence}. Hand in that for {id}."))
    }

    fn by_files(&self, folder: &Path, lab: &Lab) -> Option<&str> {
        let contents = submissions::contents(folder);
        let held: HashSet<String> = contents.iter().map(|entry| entry.file_name().display().to_string()).collect();
        if held.is_empty() || !held.is_disjoint(&file_names(lab)) {
            return None;
        }
        let load = |name: &String| Lab::load(&self.library.find(name).ok()?, "", DEFAULT_LANGUAGE).ok();
        let labs = self.names.iter().filter_map(load).map(|lab| (lab.id.clone(), file_names(&lab)));
        let shared = self.files.get_or_init(|| labs.collect()).iter().filter_map(|(id, files)| {
            let count = files.intersection(&held).count();
            // One common name, such as notes.txt, shows nothing.
            (count >= files.len().clamp(1, 2)).then_some((count, id.as_str()))
        });
        shared.max().map(|(_, id)| id)
    }
}
