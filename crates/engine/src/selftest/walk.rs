//! Doing a lab on a new cluster, as a learner would.

use super::solved::Solved;
use super::{Finding, SelfTest, Trial, labs_fault, served};
use crate::check::{self, Status, StepVerdict};
use crate::cluster::{Cluster, Plan};
use crate::error::{Context, Result};
use crate::evidence::{self, Depth, Facts, LabCluster, Workspace};
use crate::judge::Judge;
use crate::lab::{Lab, Step};
use crate::store::write_files;

impl SelfTest<'_> {
    /// Solves every step, with a check before and after each, and at the end. If all is well, goes on to `then`.
    pub(super) async fn walk<T>(
        &self,
        lab: &Lab,
        name: String,
        then: impl AsyncFnOnce(&Solved<'_>) -> Result<T>,
    ) -> Result<(Trial, Option<T>)> {
        let mut findings = Vec::new();
        let walked = self.on_new_cluster(lab, async |judge| {
            let (lab_cluster, workspace) = (judge.lab_cluster, judge.workspace);
            for step in &lab.steps {
                super::announce(self.host, &format!("Step {} ({name})", step.id));
                lab_cluster.begin(step, true).await?;
                // In an exam no task is done after another's setup, and the end shows any that is in another's way.
                for earlier in
                    lab.steps[..step.number - 1].iter().filter(|_| step.setup.is_some() && lab.exam.is_none())
                {
                    let verdict = Judge { on_wait: None, ..*judge }.step(earlier).await?;
                    if verdict.status != Status::Passed {
                        let why = format!(
                            "the setup of step {} undoes this step, so it would be lost with that one",
                            step.id
                        );
                        findings.push(Finding::about(why, &verdict));
                    }
                }
                let before = Judge { on_wait: None, ..*judge }.step(step).await?;
                match before.status {
                    Status::Failed if before.score == Some(0) => {}
                    Status::Failed => {
                        let earning = before
                            .checks
                            .iter()
                            .filter(|check| check.status == Status::Passed && check.points > Some(0));
                        let titles: Vec<&str> = earning.map(|check| check.title.as_str()).collect();
                        findings.push(Finding::new(format!(
                            "step {} earns points before it is done: {}",
                            step.id,
                            titles.join("; ")
                        )));
                    }
                    Status::Passed => findings.push(Finding::new(format!("step {} passes before it is done", step.id))),
                    Status::Error => findings.push(Finding::about("a check breaks before the step is done", &before)),
                }
                lab_cluster.solve(step, workspace.root()).await?;
                // For the last step, the check at the end is this one.
                if step.number < lab.steps.len() {
                    let after = judge.step(step).await?;
                    if after.status != Status::Passed {
                        findings.push(Finding::about("the step does not pass after its solution", &after));
                        findings.extend(served::findings(lab_cluster, step.number).await?);
                        return Ok(None);
                    }
                }
            }
            let mut facts = Vec::new();
            for step in &lab.steps {
                let (verdict, gathered) = final_facts(judge, step).await?;
                if verdict.status != Status::Passed {
                    let why = if step.number < lab.steps.len() {
                        "the step no longer passes once the later ones are done; check its history, not the cluster now"
                    } else {
                        "the step does not pass after its solution"
                    };
                    findings.push(Finding::about(why, &verdict));
                }
                facts.push(gathered);
            }
            findings.extend(served::findings(lab_cluster, lab.steps.len()).await?);
            if !findings.is_empty() {
                return Ok(None);
            }
            let files = workspace.texts(lab.steps.iter().flat_map(Step::paths));
            then(&Solved { lab_cluster, workspace, files, facts }).await.map(Some)
        });
        let kept = labs_fault(walked.await)?.unwrap_or_else(|finding| {
            findings.push(finding);
            None
        });
        Ok((Trial::new(name, "each step fails before its solution, and passes from then on", findings), kept))
    }

    /// A task that needs another's setup or solution fails in one of the two orders.
    pub(super) async fn backwards(&self, seed: &str) -> Result<Trial> {
        let lab = self.load(seed)?;
        let ids = Vec::from_iter(lab.steps.iter().rev().map(|step| step.id.clone()));
        let (walked, _) = self.walk(&lab.with_tasks(&ids)?, "backwards".to_owned(), async |_| Ok(())).await?;
        Ok(Trial {
            claim: "no task needs another: they also pass when begun and done from last to first".to_owned(),
            ..walked
        })
    }

    /// Runs `work` where the lab begins: on a cluster that is set up, with a workspace that holds the starter files.
    pub(super) async fn on_new_cluster<T>(
        &self,
        lab: &Lab,
        work: impl AsyncFnOnce(&Judge<'_>) -> Result<T>,
    ) -> Result<T> {
        let _turn = self.clusters.acquire().await.context("wait for a cluster")?;
        let (temporary, dir) =
            (Cluster::temporary(self.host, Plan::new(self.backend, lab, false)).await?, self.host.scratch_dir()?);
        let done = async {
            let lab_cluster = LabCluster::new(lab, &temporary.cluster).await?;
            lab_cluster.set_up().await?;
            write_files(dir.path(), lab.contents_in("starter"))?;
            let workspace = Workspace::open(dir.path())?;
            let done = work(&Judge { lab_cluster: &lab_cluster, workspace: &workspace, on_wait: Some(&|_| {}) }).await;
            lab_cluster.ensure_working().await.and(done)
        };
        temporary.cluster.explain(done.await).await
    }
}

/// A step's verdict, with the very evidence that gave it.
async fn final_facts(judge: &Judge<'_>, step: &Step) -> Result<(StepVerdict, Facts)> {
    let look = async || {
        let facts = evidence::gather(judge.lab_cluster, judge.workspace, step, Depth::Scripts).await?;
        Ok((check::check_step(step, &facts, false), facts))
    };
    let first: Result<_> = look().await;
    match first? {
        (verdict, facts) if verdict.status == Status::Passed => Ok((verdict, facts)),
        (_, facts) => match judge.step(step).await? {
            waited if waited.status == Status::Passed => look().await,
            waited => Ok((waited, facts)),
        },
    }
}
