//! Grading one submission: finding its files and its seed, and having it judged.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use tokio::sync::OnceCell;

use super::hand_in;
use super::pool::Pool;
use super::seeds::Seeds;
use super::submissions::{self, Entry};
use super::worker::{self, Order};
use crate::attempt::{MARKER, Marker};
use crate::check::{self, CheckVerdict, Judged, Status, StepVerdict, Submission};
use crate::cluster::Backend;
use crate::error::{Error, Fault, Result};
use crate::evidence::Workspace;
use crate::host::Host;
use crate::lab::{Lab, LabSource};
use crate::replay::ReplayState;
use crate::{addon, store};

/// What an instructor decides.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Whether a step that labrun solved earns its points.
    pub credit_solved: bool,
    /// Whether files without a record earn nothing.
    pub require_hand_in: bool,
}

pub(super) struct Grader {
    pub host: Host,
    pub source: LabSource,
    /// The lab under any seed.
    pub outline: Lab,
    pub backend: Backend,
    /// Folders that no learner's script may see.
    pub secrets: Vec<PathBuf>,
    /// A submission that is not here is graded with the seed in its own marker.
    pub seeds: Seeds,
    pub rules: Rules,
    pub shared: Shared,
}

/// What is made when a submission first needs it, and then serves the others.
#[derive(Default)]
pub(super) struct Shared {
    pub pool: Pool,
    /// Those of the lab and of the learners' copy of it.
    pub lab_digests: OnceLock<Vec<String>>,
    pub fetched: OnceCell<Result<()>>,
}

/// Names the marker's seed as the cause of failures, where it is known to be edited or where that would explain them.
fn blame_seed(steps: &mut [StepVerdict], is_edited: Option<bool>, seed: &str) -> Option<String> {
    let seed = crate::text::shorten(seed, 80);
    let has_wrong_value = |step: &&StepVerdict| step.faults().any(|check| check.line.is_some());
    match is_edited {
        Some(true) => {
            let why = format!(
                "The seed in {MARKER} was edited, to {seed}. The task's numbers and names come from the seed, so this work \
                 was judged by other ones than it was made with. Put back the seed that `labrun start` wrote."
            );
            let failed = steps.iter_mut().filter(|step| step.status == Status::Failed);
            failed.for_each(|step| step.add_failure(0, "The seed is the attempt's own", &why));
            Some(format!("The seed in {MARKER} was edited."))
        }
        None if steps.iter().filter(has_wrong_value).count() * 3 > steps.len() => Some(format!(
            "Judged by the seed {seed} in {MARKER}. If that was edited, or is from another attempt, it is why so many values differ."
        )),
        _ => None,
    }
}

impl Grader {
    /// A failure of the environment is tried once more, and then reported as such.
    pub async fn grade(&self, entry: &Entry) -> Submission {
        let started = Instant::now();
        let graded = match self.try_once(entry).await {
            Ok((submission, false)) => Ok(submission),
            Err(error) if error.fault != Fault::Environment => Err(error),
            first => {
                tracing::info!(submission = entry.name, error = ?first.err().map(|error| error.message), "grading once more");
                self.try_once(entry).await.map(|(submission, _)| submission)
            }
        };
        let submission =
            graded.unwrap_or_else(|error| Submission::unjudged(&entry.name, self.outline.steps_for(""), &error));
        submission.timed(started.elapsed())
    }

    /// The verdict, and whether a passing fault of the environment could be behind it.
    async fn try_once(&self, entry: &Entry) -> Result<(Submission, bool)> {
        let workspace = match submissions::open(&entry.path, &self.outline)? {
            Ok(workspace) => workspace,
            Err(why) => return Ok((self.refuse(entry, &why), false)),
        };
        let folder = submissions::folder(&workspace, &self.host.config.current_dir);
        let (submission, doubtful) = if hand_in::has_record(&workspace) {
            (self.grade_hand_in(entry, &workspace).await?, false)
        } else if self.rules.require_hand_in {
            (
                Submission::new(
                    &entry.name,
                    self.outline.steps_for("").into_iter().map(check::needing_hand_in).collect(),
                ),
                false,
            )
        } else {
            self.replay(entry, &workspace).await?
        };
        Ok((Submission { folder, judged: submission.judged.or(Some(Judged::Files)), ..submission }, doubtful))
    }

    pub(super) fn ensure_solutions(&self, what: &str) -> Result<()> {
        self.outline.ensure_whole().map_err(|error| Error::usage(format!("{what} takes the whole lab, and {error}")))
    }

    /// Only a submission that needs a cluster fetches what one takes.
    pub(super) async fn fetch_programs(&self) -> Result<()> {
        self.shared
            .fetched
            .get_or_init(|| addon::fetch_with_images(&self.host, self.backend, &self.outline))
            .await
            .clone()
    }

    pub(super) fn order(&self, workspace: &Workspace, seed: &str) -> Order {
        // There is one for each submission, so they are sent only where they are of use.
        let secrets = self.secrets.iter().filter(|_| self.outline.runs_learner_scripts());
        Order {
            config: (*self.host.config).clone(),
            lab: self.source.clone(),
            seed: seed.to_owned(),
            backend: self.backend,
            workspace: workspace.root().into(),
            secrets: secrets.map(Into::into).collect(),
            state: ReplayState::default(),
            by_record: false,
            cluster: None,
        }
    }

    async fn replay(&self, entry: &Entry, workspace: &Workspace) -> Result<(Submission, bool)> {
        self.ensure_solutions("replaying files that have no hand-in")?;
        let fixed = self.seeds.get(&entry.name);
        // The work may have been moved into a folder of the workspace.
        let top = Workspace::open(&entry.path)?;
        let has_marker = |folder: &&Workspace| folder.root().join(MARKER).exists();
        let marker = match self.marker([workspace, &top].into_iter().find(has_marker).unwrap_or(workspace))? {
            Err(why) if self.outline.is_seeded() && fixed.is_none() => {
                let advice =
                    "It holds the seed of your numbers, so hand it in with the other files; `labrun start` wrote it.";
                return Ok((self.refuse(entry, &format!("{why} {advice}")), false));
            }
            marker => marker.ok(),
        };
        let version = self.outline.version;
        let stale = marker.iter().filter(|marker| marker.version != version);
        let mut notes: Vec<String> = stale
            .map(|marker| {
                format!("Made with version {} of the lab, and graded with version {version}.", marker.version)
            })
            .collect();
        let is_edited = marker.as_ref().map(Marker::is_edited).filter(|_| fixed.is_none() && self.outline.is_seeded());
        let claimed = marker.map(|marker| marker.seed);
        if let Some((claimed, fixed)) = claimed.as_ref().zip(fixed).filter(|(claimed, fixed)| claimed != fixed) {
            let claimed = crate::text::shorten(claimed, 80);
            notes.push(format!("Made with the seed {claimed}, and graded with the seed {fixed} that was given out."));
        }
        let seed = fixed.cloned().or(claimed);
        self.fetch_programs().await?;
        let order = self.order(workspace, seed.as_deref().unwrap_or_default());
        let no_cluster = async || Err(Error::environment("a replay makes its own clusters"));
        let (ReplayState { verdicts: mut steps, doubtful, .. }, uids) = worker::judge(order, no_cluster).await?;
        if let Some((is_edited, seed)) = is_edited.zip(seed.as_deref()) {
            notes.extend(blame_seed(&mut steps, is_edited, seed));
        }
        Ok((Submission { seed, uids, notes, ..Submission::new(&entry.name, steps) }, doubtful))
    }

    /// The submission's marker, or why it has none that is of use.
    fn marker(&self, workspace: &Workspace) -> Result<Result<Marker, String>> {
        let id = &self.outline.id;
        Ok(workspace.read(MARKER)?.map_err(|missing| missing.message).and_then(|text| {
            let marker: Marker =
                store::parse(text.as_bytes()).map_err(|why| format!("{MARKER} cannot be read: {why}."))?;
            if marker.lab == *id {
                Ok(marker)
            } else {
                Err(format!("{MARKER} is from the lab {}, not {id}.", marker.lab))
            }
        }))
    }

    /// Fails every step for one reason.
    pub fn refuse(&self, entry: &Entry, why: &str) -> Submission {
        let failed =
            |step| StepVerdict::new(step, vec![CheckVerdict::new("The submission can be graded", Status::Failed, why)]);
        Submission {
            judged: Some(Judged::Files),
            ..Submission::new(&entry.name, self.outline.steps_for("").into_iter().map(failed).collect())
        }
    }
}
