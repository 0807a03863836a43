//! A solved lab, and checking other files against its cluster.
//!
//! What the cluster said is kept from the moment when every step passed, so only the files can change a verdict.

use super::Files;
use super::hand_in::Checked;
use crate::check::{self, StepVerdict};
use crate::error::Result;
use crate::evidence::{self, Depth, Facts, LabCluster, Workspace};
use crate::host::Host;
use crate::lab::{Source, Step};
use crate::store::write_files;

pub(super) struct Solved<'a> {
    pub lab_cluster: &'a LabCluster<'a>,
    pub workspace: &'a Workspace,
    pub files: Files,
    /// For each step, evidence on which it passes.
    pub facts: Vec<Facts>,
}

/// A workspace that is removed when it is dropped.
pub(super) struct Copy {
    pub workspace: Workspace,
    _dir: tempfile::TempDir,
}

impl Copy {
    pub fn of(host: &Host, files: &Files) -> Result<Self> {
        let dir = host.scratch_dir()?;
        write_files(dir.path(), files)?;
        Ok(Self { workspace: Workspace::open(dir.path())?, _dir: dir })
    }
}

impl Solved<'_> {
    pub fn host(&self) -> &Host {
        &self.lab_cluster.cluster.host
    }

    pub fn checked(&self) -> Checked {
        let steps = self.lab_cluster.lab.steps.iter().zip(&self.facts);
        steps.map(|(step, facts)| (check::check_step(step, facts, false), facts.clone())).collect()
    }

    /// The steps that ask for this file.
    pub fn steps_with<'s>(&'s self, path: &'s str) -> impl Iterator<Item = &'s Step> {
        self.lab_cluster.lab.steps.iter().filter(move |step| step.paths().any(|own| own == path))
    }

    /// The files that the steps ask for, each once, with its text.
    pub fn handed_in(&self) -> Vec<(&str, &str)> {
        let paths: indexmap::IndexSet<&str> = self.lab_cluster.lab.steps.iter().flat_map(Step::paths).collect();
        paths.into_iter().filter_map(|path| Some((path, self.files.get(path)?.as_str()))).collect()
    }

    /// The step's evidence, with what is `stale` gathered again from `copy`, as far as `depth` goes.
    pub async fn facts(
        &self,
        step: &Step,
        copy: &Copy,
        depth: Depth,
        stale: impl Fn(&Source) -> bool,
    ) -> Result<Facts> {
        let mut facts = self.facts[step.number - 1].clone();
        let fresh = evidence::gather_some(self.lab_cluster, &copy.workspace, step, depth, stale).await?;
        facts.extend(fresh.into_iter().filter(|(_, fact)| !matches!(fact, evidence::Fact::Deferred)));
        Ok(facts)
    }

    /// The verdict on a copy in which `changed` files differ. Scripts, which are slow, run only where `check` would run them.
    pub async fn check(
        &self,
        step: &Step,
        copy: &Copy,
        changed: impl Fn(&str) -> bool,
        rerun: impl Fn(&Source) -> bool,
    ) -> Result<StepVerdict> {
        Ok(self.check_with_facts(step, copy, changed, rerun).await?.0)
    }

    pub async fn check_with_facts(
        &self,
        step: &Step,
        copy: &Copy,
        changed: impl Fn(&str) -> bool,
        rerun: impl Fn(&Source) -> bool,
    ) -> Result<(StepVerdict, Facts)> {
        let is_changed = |source: &Source| source.file().is_some_and(&changed);
        let mut facts = self.facts(step, copy, Depth::Applied, is_changed).await?;
        let verdict = check::check_step(step, &facts, false);
        let is_due = |source: &Source| Depth::of(source) == Depth::Scripts && rerun(source);
        if !check::ready_for_scripts(step, &verdict) || !facts.keys().any(is_due) {
            return Ok((verdict, facts));
        }
        facts.extend(evidence::gather_some(self.lab_cluster, &copy.workspace, step, Depth::Scripts, is_due).await?);
        Ok((check::check_step(step, &facts, false), facts))
    }
}
