//! Verdicts that are saved as they are reached, so that a run that is cut short can be carried on.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::grader::Grader;
use super::opener::Opened;
use super::received::Received;
use super::submissions;
use super::unpacked::bytes_read_of;
use crate::check::Submission;
use crate::host::Host;
use crate::{lab, store};

pub fn saved_verdicts_dir(host: &Host) -> PathBuf {
    host.config.state_dir.join("verdicts")
}

/// A file for each submission of one lab. Without them grading still works, so no failure here is an error.
pub(super) struct SavedVerdicts {
    dir: PathBuf,
    lab_id: String,
    /// Of all that a verdict depends on, besides the submission.
    run_digest: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    digest: String,
    verdict: Submission,
}

impl SavedVerdicts {
    pub fn new(Grader { host, source, outline, backend, rules, .. }: &Grader) -> Self {
        let config = &host.config;
        // The program holds the built-in checks and the judging itself, and builds can share a version number.
        let program = config.labrun.metadata().ok().map(|found| (found.len(), found.modified().ok()));
        let settings = (
            program,
            backend,
            rules,
            &config.programs_dir,
            &config.kind.node_image,
            config.limits,
            &config.current_dir,
        );
        let run_digest = lab::digest([source.digest().as_str(), &format!("{settings:?}")]);
        Self { dir: saved_verdicts_dir(host), lab_id: outline.id.clone(), run_digest }
    }

    fn path(&self, received: &Received) -> PathBuf {
        let place = format!("{:?}{}", received.path, received.lms_id().unwrap_or_default());
        self.dir.join(lab::digest([self.lab_id.as_str(), &place]) + ".json")
    }

    /// Changes whenever the verdict could, and not with the temporary folder that an archive is unpacked in.
    pub fn digest(&self, grader: &Grader, Opened { entry, unpacked }: &Opened) -> String {
        let mut digest = Sha256::new();
        let mut add = |bytes: &[u8]| {
            digest.update((bytes.len() as u64).to_be_bytes());
            digest.update(bytes);
        };
        let root = entry.path.canonicalize().unwrap_or_default();
        let place = unpacked.is_none().then_some(&root);
        add(format!("{:?}", (&self.run_digest, &entry.name, place, grader.seeds.get(&entry.name))).as_bytes());
        let mut paths: Vec<PathBuf> =
            submissions::contents(&root).iter().map(|found| found.path().to_owned()).collect();
        paths.sort();
        // A link to a folder can lead to files that are not listed.
        paths.extend(grader.outline.steps.iter().flat_map(lab::Step::paths).map(|path| root.join(path)));
        let mut hashed = HashSet::new();
        for path in paths {
            let real = path.canonicalize().ok().filter(|real| real.starts_with(&root) && real.is_file());
            let below = [Some(&path), real.as_ref()].map(|path| path?.strip_prefix(&root).ok());
            add(format!("{:?}", (below, fs::read_link(&path).ok(), path.is_dir())).as_bytes());
            if let Some(real) = real.filter(|real| hashed.insert(real.clone())) {
                let content = content(&real);
                add(&[u8::from(content.is_some())]);
                add(&content.unwrap_or_default());
            }
        }
        hex::encode(digest.finalize())
    }

    pub fn load(&self, received: &Received, digest: &str) -> Option<Submission> {
        let record: Record = store::load(&self.path(received)).ok()??;
        (record.digest == digest).then_some(record.verdict)
    }

    pub fn save(&self, received: &Received, digest: String, verdict: &Submission) {
        let record = Record { digest, verdict: verdict.clone() };
        if let Err(error) = store::private_dir(&self.dir).and_then(|()| store::save(&self.path(received), &record)) {
            tracing::info!("if this run is cut short, {} must be graded again: {error}", received.name);
        }
    }

    pub fn forget(&self, received: &Received) {
        let _ = fs::remove_file(self.path(received));
    }
}

/// As much of a file as grading reads.
fn content(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(bytes_read_of(path)).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
