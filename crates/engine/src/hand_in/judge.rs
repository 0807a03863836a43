//! Judging a step by a record. Only a learner's script needs a cluster, since it is run again on inputs that it has not seen.

use std::path::PathBuf;

use tempfile::TempDir;

use super::{Files, Record, StepRecord, describe, is_bound_to_cluster};
use crate::check::{self, Status, StepVerdict};
use crate::cluster::Cluster;
use crate::error::{Error, Result};
use crate::evidence::{self, Depth, Fact, Facts, LabCluster, Workspace};
use crate::host::Host;
use crate::lab::{Lab, Source, Step};
use crate::{addon, store};

/// A record's files, in a folder that is removed when this is dropped.
struct Unpacked {
    workspace: Workspace,
    _dir: TempDir,
}

impl Unpacked {
    fn new(host: &Host, files: &Files) -> Result<Self> {
        let dir = host.scratch_dir()?;
        let root = dir.path().join(&files.folder);
        store::write_files(&root, &files.texts)?;
        Ok(Self { workspace: Workspace::open(&root)?, _dir: dir })
    }
}

/// Where a learner's scripts run.
#[derive(Clone, Copy)]
pub struct ScriptCluster<'a> {
    pub cluster: &'a Cluster,
    /// Folders that no script may see.
    pub secrets: &'a [PathBuf],
}

pub struct RecordJudge<'a> {
    pub host: &'a Host,
    pub lab: &'a Lab,
    /// The same lab with the record's `unseen` values, for a step whose recorded evidence depends on them.
    pub lab_as_seen: &'a Lab,
    pub record: &'a Record,
    pub scripts: Option<ScriptCluster<'a>>,
}

impl RecordJudge<'_> {
    /// The verdict on the step with this number. Gives nothing if that takes a cluster for scripts, and there is none.
    pub async fn step(&self, number: usize) -> Result<Option<StepVerdict>> {
        let step = &self.lab.steps[number - 1];
        let has_recorded_run = step.sources().iter().any(|source| is_bound_to_cluster(step, source));
        let fresh = (!has_recorded_run).then(|| self.facts(self.lab, number).ok()).flatten();
        let (lab, step, recorded, mut facts) = fresh.map_or_else(|| self.facts(self.lab_as_seen, number), Ok)?;
        let mut verdict = check::check_step(step, &facts, false);
        if check::ready_for_scripts(step, &verdict) {
            let Some(outcomes) = self.scripts(lab, step, &recorded, &facts).await? else { return Ok(None) };
            facts.extend(outcomes);
            verdict = check::check_step(step, &facts, false);
        }
        verdict.checks.iter_mut().for_each(|check| check.waiting = false);
        if let Some(what) = recorded.deleted.filter(|_| verdict.status == Status::Failed) {
            check::name_deletion(&mut verdict, &crate::text::shorten(&what, 400), None);
        }
        Ok(Some(verdict))
    }

    /// Every step, where there is a cluster for scripts.
    pub async fn all(&self) -> Result<Vec<StepVerdict>> {
        let mut verdicts = Vec::new();
        for step in self.lab.steps.iter().filter(|step| self.record.head.step(&step.id).is_some()) {
            let verdict = self.step(step.number).await?;
            verdicts
                .push(verdict.ok_or_else(|| Error::environment("there is no cluster to run the learner's script on"))?);
        }
        Ok(verdicts)
    }

    fn facts<'l>(&self, lab: &'l Lab, number: usize) -> Result<(&'l Lab, &'l Step, StepRecord, Facts)> {
        let step = &lab.steps[number - 1];
        let mut recorded = self.record.step(&step.id)?.unwrap_or_default();
        let facts = recorded.take_facts(step, &self.record.head.workspace).map_err(|source| lacking(step, source))?;
        Ok((lab, step, recorded, facts))
    }

    async fn scripts(&self, lab: &Lab, step: &Step, recorded: &StepRecord, facts: &Facts) -> Result<Option<Facts>> {
        let is_due = |source: &Source| matches!((source, facts.get(source)), (Source::Run(_), Some(Fact::Deferred)));
        let is_to_run = |source: &Source| is_due(source) && !is_bound_to_cluster(step, source);
        let unpacked = Unpacked::new(self.host, &self.record.head.workspace)?;
        let mut outcomes = Facts::new();
        if facts.keys().any(is_to_run) {
            let Some(ScriptCluster { cluster, secrets }) = self.scripts else { return Ok(None) };
            let mut lab_cluster = LabCluster::new(lab, cluster).await?;
            lab_cluster.secrets = secrets.to_vec();
            let gathered =
                evidence::gather_some(&lab_cluster, &unpacked.workspace, step, Depth::Scripts, is_to_run).await;
            outcomes = cluster.explain(gathered).await?;
        }
        for source in facts.keys().filter(|source| is_due(source) && !is_to_run(source)) {
            outcomes.insert(source.clone(), recorded.run(source).ok_or_else(|| lacking(step, source))?);
        }
        for check in &step.checks {
            let [source @ Source::Script(path)] = check.reads.as_slice() else { continue };
            let outcome = if check.credit.is_hidden {
                for bundle in addon::tools(&[]) {
                    bundle.fetch(self.host).await?;
                }
                evidence::probe_files(self.host, lab, &unpacked.workspace, path).await?
            } else {
                recorded.script(lab, path).ok_or_else(|| lacking(step, source))?
            };
            outcomes.insert(source.clone(), outcome);
        }
        Ok(Some(outcomes))
    }
}

fn lacking(step: &Step, source: &Source) -> Error {
    Error::submission(format!(
        "The hand-in has no record of {}, which step {} checks: it was made with another version of the lab. \
         It can be graded with that version, or made again with `labrun start NEW-COPY --dir WORKSPACE` and `labrun submit`.",
        describe(source),
        step.number
    ))
}
