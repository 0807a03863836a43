//! Grading submissions from their files alone, each on a cluster of its own.

mod apply;
mod manifests;
mod replay;
pub mod seeds;
mod shard;
mod submissions;

use std::path::PathBuf;
use std::time::Instant;

use futures::{Stream, StreamExt, stream};

pub use shard::{Shard, ensure_whole};
pub use submissions::{Entry, entries};

use crate::attempt::{MARKER, Marker};
use crate::check::{CheckVerdict, Status, StepVerdict, Submission};
use crate::cluster::{Backend, Cluster, Plan};
use crate::error::{Fault, Result};
use crate::evidence::{LabCluster, Workspace};
use crate::lab::{DEFAULT_LANGUAGE, Lab, LabSource};
use crate::store;
use replay::{Ending, Progress, Replay};

/// What one submission needs at its peak, with room for its script.
const MEMORY_PER_JOB: u64 = 700 << 20;
/// What the scheduler and Argo CD's servers add to that.
const MEMORY_FOR_ADD_ONS: u64 = 400 << 20;

pub struct Grader<'a> {
    pub folder: &'a LabSource,
    /// The lab under any seed.
    pub outline: &'a Lab,
    pub backend: Backend,
    /// Folders that no learner's script may see.
    pub secrets: Vec<PathBuf>,
    /// A submission that is not here is graded with the seed in its own marker.
    pub seeds: seeds::Seeds,
}

/// The bytes that are free on this machine, or in this container.
pub fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let contained = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(contained.unwrap_or(u64::MAX).min(system.available_memory()))
}

/// As many jobs as the cores and memory allow. A job waits for part of its time, so one more than the cores keeps them busy.
pub fn default_jobs(backend: Backend, lab: &Lab) -> usize {
    let Some(memory) = free_memory() else { return 1 };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // A kind node keeps two cores busy while it starts.
    let jobs = if backend == Backend::Kind { cores / 2 } else { cores + cores / 2 };
    let each = MEMORY_PER_JOB + if lab.needs.is_empty() { 0 } else { MEMORY_FOR_ADD_ONS };
    jobs.min(usize::try_from(memory / each).unwrap_or(usize::MAX)).max(1)
}

/// Takes a new cluster through `lab` with the files of `workspace`. No learner's script may see `secrets`.
pub async fn replay_on_new_cluster(
    lab: &Lab,
    backend: Backend,
    workspace: &Workspace,
    secrets: &[PathBuf],
) -> Result<Progress> {
    let mut progress = Progress::default();
    loop {
        let temporary = Cluster::temporary(Plan::for_replay(backend, lab)).await?;
        let replay = async {
            let mut lab_cluster = LabCluster::new(lab, &temporary.cluster).await?;
            lab_cluster.replayed = true;
            lab_cluster.secrets = secrets.to_vec();
            lab_cluster.set_up().await?;
            let ending = Replay::new(&lab_cluster, workspace, &mut progress).await?.run().await?;
            lab_cluster.ensure_working().await.map(|()| ending)
        };
        if temporary.cluster.explain(replay.await).await? == Ending::Finished {
            return Ok(progress);
        }
    }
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

impl Grader<'_> {
    /// The verdicts as they come, each with the index of its entry. Dropping the stream ends every process.
    pub fn grade_all<'s>(&'s self, entries: &'s [Entry], jobs: usize) -> impl Stream<Item = (usize, Submission)> + 's {
        stream::iter(entries.iter().enumerate())
            .map(move |(index, entry)| async move { (index, self.grade(entry).await) })
            .buffer_unordered(jobs)
    }

    /// A failure of the environment is tried once more, and then reported as such.
    pub async fn grade(&self, entry: &Entry) -> Submission {
        let started = Instant::now();
        let graded = match self.attempt(entry).await {
            Ok((submission, false)) => Ok(submission),
            Err(error) if error.fault != Fault::Environment => Err(error),
            _ => self.attempt(entry).await.map(|(submission, _)| submission),
        };
        let submission = graded.unwrap_or_else(|error| Submission::unjudged(&entry.name, &self.outline.steps, &error));
        Submission { seconds: (started.elapsed().as_secs_f64() * 10.0).round() / 10.0, ..submission }
    }

    /// The verdict, and whether a passing fault of the environment could be behind it.
    async fn attempt(&self, entry: &Entry) -> Result<(Submission, bool)> {
        let workspace = match submissions::open(&entry.path, self.outline)? {
            Ok(workspace) => workspace,
            Err(why) => return Ok((self.refuse(entry, &why), false)),
        };
        let fixed = self.seeds.get(&entry.name);
        // The work may have been moved into a folder of the workspace.
        let top = Workspace::open(&entry.path)?;
        let has_marker = |folder: &&Workspace| folder.root().join(MARKER).exists();
        let marker = match self.marker([&workspace, &top].into_iter().find(has_marker).unwrap_or(&workspace))? {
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
        let lab = Lab::load(self.folder, seed.as_deref().unwrap_or_default(), DEFAULT_LANGUAGE)?;
        let Progress { verdicts: mut steps, doubtful, .. } =
            replay_on_new_cluster(&lab, self.backend, &workspace, &self.secrets).await?;
        if let Some((is_edited, seed)) = is_edited.zip(seed.as_deref()) {
            notes.extend(blame_seed(&mut steps, is_edited, seed));
        }
        let (uids, folder) = (submissions::uids(&workspace, &lab), submissions::folder(&workspace));
        Ok((Submission { seed, uids, folder, notes, ..Submission::new(&entry.name, steps) }, doubtful))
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
    fn refuse(&self, entry: &Entry, why: &str) -> Submission {
        let failed =
            |step| StepVerdict::new(step, vec![CheckVerdict::new("The submission can be graded", Status::Failed, why)]);
        Submission::new(&entry.name, self.outline.steps.iter().map(failed).collect())
    }
}
