//! Recognising an LMS's bulk download, zipped or not, and listing the uploads in it.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use labrun_core::hand_in::RECORD_FILE;

use super::archive::{self, Zip};
use super::opener::HAND_IN;
use super::roster::Roster;
use super::submissions::{self, escape};
use super::unpacked::parts;
use super::upload_name::{UploadName, without_copy_number};
use crate::attempt::MARKER;
use crate::error::{Error, Result};
use crate::evidence::is_clutter;
use crate::lab::{Lab, Step};

#[derive(Clone)]
pub struct Upload {
    pub name: UploadName,
    pub modified: SystemTime,
    place: Place,
}

#[derive(Clone)]
enum Place {
    File(PathBuf),
    /// The download is opened once for the whole class, since that reads the list of all its entries.
    Entry(Arc<Mutex<Zip>>, usize),
}

impl Upload {
    pub fn file(&self) -> &str {
        self.name.file.as_deref().unwrap_or_default()
    }

    /// Greater for a later upload.
    pub fn order(&self) -> (Option<u64>, SystemTime) {
        (self.name.upload_id, self.modified)
    }

    pub fn read<T>(&self, with: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        match &self.place {
            Place::File(path) => with(&mut File::open(path).map_err(Error::environment)?),
            Place::Entry(zip, index) => with(&mut zip.lock().unwrap_or_else(PoisonError::into_inner).read(*index)?),
        }
    }

    /// How a note names it.
    pub fn title(&self) -> String {
        let file = crate::text::shorten(self.file(), 80);
        self.name.upload_id.map_or_else(|| file.clone(), |id| format!("{file} (upload {id})"))
    }
}

#[derive(Default)]
pub struct Download {
    pub uploads: Vec<Upload>,
    /// The names in it that are no upload's.
    pub strays: Vec<String>,
    has_stray_work: bool,
}

pub struct Downloads<'a> {
    pub lab: &'a Lab,
    pub roster: Option<&'a Roster>,
}

impl Downloads<'_> {
    /// What is in `path`, if it is a download. Whatever cannot be read is left to fail as a submission.
    pub fn list(&self, path: &Path) -> Option<Download> {
        let download = if path.is_dir() { self.list_folder(path, true) } else { self.list_zip(path) }?;
        let name = escape(path.file_name()?.as_encoded_bytes());
        let is_a_learners = self.roster.is_some_and(|roster| !roster.candidates(&name, None).is_empty());
        let Download { uploads, strays, has_stray_work } = &download;
        let others = strays.iter().filter(|name| self.parse(name).is_none()).count();
        let is_download = !is_a_learners && !has_stray_work && uploads.len() >= others;
        (is_download && self.are_from_an_lms(uploads)).then_some(download)
    }

    /// Pictures, and the files of a course with numbers in its name, can be named as Canvas names uploads.
    pub fn are_from_an_lms<'u>(&self, uploads: impl IntoIterator<Item = &'u Upload>) -> bool {
        let uploads: Vec<&Upload> = uploads.into_iter().collect();
        let is_work = |upload: &&Upload| {
            let mut names = std::iter::successors(Some(upload.file().to_owned()), |name| without_copy_number(name));
            upload.name.upload_id.is_none() || names.any(|name| self.is_work(&name))
        };
        let has_work = uploads.iter().any(is_work);
        let has_archive = uploads.iter().any(|upload| archive::stem(upload.file()).is_some());
        let learners: HashSet<&str> = uploads.iter().map(|upload| upload.name.learner.as_str()).collect();
        let is_enrolled = |upload: &&Upload| self.roster.is_some_and(|roster| roster.has_lms_id(&upload.name.lms_id));
        let is_likely = if learners.len() > 1 {
            has_work || has_archive
        } else {
            // Archives alone are too little to go on, where the roster should have known the learner.
            uploads.iter().any(|upload| upload.name.has_likely_user())
                && (has_work || has_archive && !self.roster.is_some_and(Roster::has_lms_ids))
        };
        (is_likely || uploads.iter().any(is_enrolled)) && have_own_ids(uploads)
    }

    /// Whether this is the name of a hand-in, or of one of the lab's files.
    fn is_work(&self, name: &str) -> bool {
        let mut own = self.lab.steps.iter().flat_map(Step::paths).chain([MARKER, RECORD_FILE]);
        name.contains(HAND_IN) && archive::stem(name).is_some() || own.any(|path| submissions::base_name(path) == name)
    }

    /// The uploads at `path`, if it is one of the files or folders of a download.
    pub fn uploads_at(&self, path: &Path) -> Option<Vec<Upload>> {
        let name = self.parse(&escape(path.file_name()?.as_encoded_bytes()))?;
        let of_file = |file: &Path, below: &[&str]| {
            let modified = file.metadata().and_then(|found| found.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
            upload(name.clone(), below, modified, Place::File(file.to_owned()))
        };
        if !path.is_dir() {
            return path.is_file().then(|| vec![of_file(path, &[])]);
        }
        let below = |entry: &walkdir::DirEntry| {
            let below = escape(entry.path().strip_prefix(path).ok()?.as_os_str().as_encoded_bytes());
            entry.file_type().is_file().then(|| of_file(entry.path(), &[&below]))
        };
        name.upload_id.is_none().then(|| submissions::contents(path).iter().filter_map(below).collect())
    }

    fn parse(&self, name: &str) -> Option<UploadName> {
        UploadName::parse(name, &|id| self.roster.is_some_and(|roster| roster.has_lms_id(id)))
    }

    fn list_folder(&self, folder: &Path, may_descend: bool) -> Option<Download> {
        let entries = folder.read_dir().ok()?.flatten().filter(|entry| !is_clutter(&entry.file_name()));
        let entries: Vec<_> = entries.collect();
        let mut download = Download::default();
        for entry in &entries {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            match (!is_link).then(|| self.uploads_at(&entry.path())).flatten() {
                Some(uploads) => download.uploads.extend(uploads),
                None if may_descend && entries.len() == 1 && !is_link => return self.list_folder(&entry.path(), false),
                None => {
                    let below = if is_link { Vec::new() } else { submissions::contents(&entry.path()) };
                    let mut names = below.iter().map(|found| found.file_name().to_owned()).chain([entry.file_name()]);
                    let holds_work = names.any(|name| self.is_work(&name.to_string_lossy()));
                    self.add_stray(&mut download, escape(entry.file_name().as_encoded_bytes()), holds_work);
                }
            }
        }
        Some(download)
    }

    fn list_zip(&self, path: &Path) -> Option<Download> {
        let mut file = File::open(path).ok()?;
        let mut start = [0; 2];
        file.read_exact(&mut start).ok().filter(|()| start == *b"PK")?;
        let zip = Zip::open(file).ok()?;
        let entries = zip.entries().ok()?;
        let zip = Arc::new(Mutex::new(zip));
        let names: Vec<Vec<&str>> = entries.iter().map(|entry| parts(&entry.name)).collect::<Option<_>>()?;
        // A download that was unzipped and zipped again is inside one folder.
        let top = names.first()?[0];
        let is_wrapped = self.parse(top).is_none() && names.iter().all(|name| name.len() > 1 && name[0] == top);
        let mut download = Download::default();
        for (entry, name) in entries.iter().zip(&names) {
            let (first, below) = name[usize::from(is_wrapped)..].split_first()?;
            match self.parse(first).filter(|name| below.is_empty() || name.upload_id.is_none()) {
                Some(_) if entry.is_link => {}
                Some(name) => {
                    let place = Place::Entry(Arc::clone(&zip), entry.index);
                    download.uploads.push(upload(name, below, entry.modified, place));
                }
                None => self.add_stray(&mut download, (*first).to_owned(), self.is_work(below.last().unwrap_or(first))),
            }
        }
        Some(download)
    }

    /// A folder that is named like an upload is one that the instructor has unpacked there.
    fn add_stray(&self, download: &mut Download, name: String, holds_work: bool) {
        download.has_stray_work |= holds_work && self.parse(&name).is_none();
        download.strays.push(name);
    }
}

fn upload(mut name: UploadName, below: &[&str], modified: SystemTime, place: Place) -> Upload {
    if let Some(file) = name.file.as_mut().filter(|_| !below.is_empty()) {
        *file = below.join("/");
    }
    // Canvas's ids give the order, and its files' times are those of the download.
    let modified = if name.upload_id.is_some() { SystemTime::UNIX_EPOCH } else { modified };
    Upload { name, modified, place }
}

/// Canvas gives each upload an id of its own, unlike whoever names files `lab_1_2025_NAME.zip`.
fn have_own_ids<'a>(uploads: impl IntoIterator<Item = &'a Upload>) -> bool {
    let mut seen = HashSet::new();
    let mut names = uploads.into_iter().map(|upload| &upload.name).filter(|name| name.upload_id.is_some());
    names.all(|name| seen.insert((&name.lms_id, name.upload_id)))
}
