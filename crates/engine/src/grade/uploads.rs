//! Putting one folder together from all that a learner uploaded to an LMS.

use std::collections::BTreeMap;
use std::io::{self, Read};

use labrun_core::hand_in::RECORD_FILE;

use super::archive;
use super::download::Upload;
use super::opener::{Opener, in_file};
use super::submissions::{self, Work, base_name};
use super::unpacked::{MAX_UPLOAD, Unpacked, blame};
use super::upload_name::without_copy_number;
use crate::attempt::MARKER;
use crate::error::{Error, Fault, Result};
use crate::lab::Step;
use crate::text;

/// The latest upload of each loose file, by its path in the workspace.
type Loose<'a> = BTreeMap<String, &'a Upload>;

impl Opener<'_> {
    /// `uploads` are oldest first.
    pub(super) fn assemble(&mut self, uploads: &[Upload]) -> Result<Unpacked> {
        self.receipt.late = uploads.last().is_some_and(|upload| upload.name.late);
        let files: Vec<&Upload> = uploads.iter().filter(|upload| upload.name.file.is_some()).collect();
        if files.is_empty() {
            return Err(Error::submission("only text or a link was handed in, and no file"));
        }
        let mut own: Vec<&str> = self.lab.steps.iter().flat_map(Step::paths).collect();
        own.extend(self.lab.files_in("starter").map(|(path, _)| path).chain([MARKER, RECORD_FILE]));
        own.sort_unstable();
        own.dedup();
        let (mut archives, mut loose) = (Vec::new(), Loose::new());
        for upload in &files {
            let path = place(upload.file(), &own);
            if archive::stem(&path).is_some() && !own.contains(&path.as_str()) {
                archives.push(*upload);
            } else {
                loose.insert(path, upload);
            }
        }

        let (archive, mut unpacked) = match self.newest_with_work(&archives, &loose)? {
            Some((archive, unpacked)) => (Some(archive), unpacked),
            None => (None, Unpacked::new(self.host)?),
        };
        let root = self.root_of(&unpacked)?;
        let mut graded = Vec::from_iter(archive);
        for (path, upload) in &loose {
            let name = format!("{root}{path}");
            if archive.is_none_or(|archive| upload.order() > archive.order()) || !unpacked.path().join(&name).exists() {
                let added = upload.read(|content| unpacked.add(&name, upload.modified, content, &mut self.usage));
                added.map_err(in_file(&upload.title()))?;
                // A README that came late does not make the work late.
                graded.extend(own.iter().any(|own| base_name(own) == base_name(path)).then_some(*upload));
            }
        }
        if submissions::work(unpacked.path(), self.lab) == Work::HandIn {
            // Only the record is graded.
            let record = graded
                .iter()
                .copied()
                .find(|upload| loose.get(RECORD_FILE).is_some_and(|own| std::ptr::eq(*own, *upload)));
            graded = Vec::from_iter(record.or(archive));
        }
        if !graded.is_empty() {
            self.receipt.late = graded.iter().any(|upload| upload.name.late);
            let had_choice = files.len() > loose.len() && files.len() > 1;
            self.receipt.notes.extend(had_choice.then(|| choice(graded, files.len())));
        }
        Ok(unpacked)
    }

    /// Failing that and any loose work, the newest archive of all, which may show what was handed in instead.
    fn newest_with_work<'a>(
        &mut self,
        archives: &[&'a Upload],
        loose: &Loose,
    ) -> Result<Option<(&'a Upload, Unpacked)>> {
        let wanted = submissions::paths(self.lab);
        let mut newest = None;
        for (index, archive) in archives.iter().enumerate().rev() {
            match self.unpack_upload(archive).map_err(in_file(&archive.title())) {
                Ok(unpacked) if submissions::work(unpacked.path(), self.lab).is_some() => {
                    return Ok(Some(
                        self.hand_in_beside(&archives[..index], &unpacked)?.unwrap_or((archive, unpacked)),
                    ));
                }
                Ok(unpacked) => newest = newest.or(Some((*archive, unpacked))),
                Err(error) => {
                    let came_since = |path: &str| loose.get(path).is_some_and(|file| file.order() >= archive.order());
                    let resent = wanted.iter().filter(|path| came_since(path)).count();
                    if error.fault != Fault::Submission || !(came_since(RECORD_FILE) || resent * 2 > wanted.len()) {
                        self.receipt.late = archive.name.late;
                        return Err(error);
                    }
                    self.receipt.notes.push(format!("{}. The loose files were graded instead.", error.message));
                    return Ok(None);
                }
            }
        }
        Ok(newest.filter(|_| !wanted.iter().chain([&RECORD_FILE]).any(|path| loose.contains_key(*path))))
    }

    /// The newest hand-in among `earlier`, unless `later` is one, or is a new version of most of the work.
    fn hand_in_beside<'a>(
        &mut self,
        earlier: &[&'a Upload],
        later: &Unpacked,
    ) -> Result<Option<(&'a Upload, Unpacked)>> {
        let Work::Files(held) = submissions::work(later.path(), self.lab) else { return Ok(None) };
        let wanted = submissions::paths(self.lab);
        for archive in earlier.iter().rev() {
            let unpacked = match self.unpack_upload(archive) {
                Ok(unpacked) if submissions::work(unpacked.path(), self.lab) == Work::HandIn => unpacked,
                Err(error) if error.fault != Fault::Submission => return Err(error),
                _ => continue,
            };
            let (Ok(old), Ok(new)) =
                (submissions::open(unpacked.path(), self.lab)?, submissions::open(later.path(), self.lab)?)
            else {
                return Ok(Some((archive, unpacked)));
            };
            let mut has_changed = false;
            for path in &wanted {
                has_changed |= new.read(path)?.is_ok_and(|text| !old.read(path).is_ok_and(|own| own == Ok(text)));
            }
            return Ok((!has_changed || held * 2 <= wanted.len()).then_some((archive, unpacked)));
        }
        Ok(None)
    }

    fn unpack_upload(&mut self, upload: &Upload) -> Result<Unpacked> {
        let mut file = tempfile::tempfile_in(&self.host.config.temp_dir).map_err(Error::environment)?;
        upload.read(|content| io::copy(&mut content.take(MAX_UPLOAD + 1), &mut file).map_err(blame))?;
        self.unpack(file, 1)
    }
}

fn choice(mut graded: Vec<&Upload>, uploads: usize) -> String {
    graded.sort_by_key(|upload| std::cmp::Reverse(upload.order()));
    let titles: Vec<String> = graded.iter().map(|upload| upload.title()).collect();
    format!("Of {uploads} uploads, graded {}.", text::shorten(&titles.join(", "), 400))
}

/// Where in the workspace a loose file belongs. `own` are the paths that the lab knows.
fn place(file: &str, own: &[&str]) -> String {
    let (folder, name) = file.split_at(file.len() - base_name(file).len());
    // An LMS drops a leading dot or replaces it, and may number the file.
    if name.chars().filter(|letter| letter.is_alphabetic()).eq(MARKER.chars().filter(|letter| *letter != '.')) {
        return format!("{folder}{MARKER}");
    }
    let mut name = name.to_owned();
    loop {
        let namesakes: Vec<&str> = own.iter().copied().filter(|path| base_name(path) == name).collect();
        match (namesakes.as_slice(), without_copy_number(&name)) {
            ([only], _) if folder.is_empty() => return (*only).to_owned(),
            ([], Some(shorter)) => name = shorter,
            _ => return format!("{folder}{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_file_gets_its_name_and_folder_back() {
        let own = ["a.txt", "part-1.txt", "app/web.yaml", "x/same.yaml", "y/same.yaml", RECORD_FILE];
        for (file, path) in [
            ("a-1.txt", "a.txt"),
            ("a (2)-1.txt", "a.txt"),
            ("part-1.txt", "part-1.txt"),
            ("part-1-3.txt", "part-1.txt"),
            ("web-1.yaml", "app/web.yaml"),
            ("same.yaml", "same.yaml"),
            ("work/a (1).txt", "work/a.txt"),
            ("hand-in-2.labrun", RECORD_FILE),
            ("labrun.json", MARKER),
            ("_labrun-1.json", MARKER),
            (".labrun (1).json", MARKER),
        ] {
            assert_eq!(place(file, &own), path);
        }
    }
}
