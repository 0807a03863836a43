//! Gathering a step's evidence and checking it, again and again while a controller has yet to act.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::check::{self, Status, StepVerdict};
use crate::cluster::StallMonitor;
use crate::error::Result;
use crate::evidence::{self, Depth, Facts, LabCluster, Workspace};
use crate::lab::{Check, Step};

pub struct Judge<'a> {
    pub lab_cluster: &'a LabCluster<'a>,
    pub workspace: &'a Workspace,
    /// Told of each check that is being waited for. Without it, nothing is waited for.
    pub on_wait: Option<&'a dyn Fn(&Check)>,
}

impl Judge<'_> {
    /// The step's verdict. Scripts are run only once the checks before them pass.
    pub async fn step(&self, step: &Step) -> Result<StepVerdict> {
        Ok(self.step_with_facts(step).await?.0)
    }

    /// Also gives the very evidence that gave the verdict.
    pub async fn step_with_facts(&self, step: &Step) -> Result<(StepVerdict, Facts)> {
        let (mut verdict, mut facts) = self.without_scripts(step).await?;
        if check::ready_for_scripts(step, &verdict) {
            facts = evidence::gather(self.lab_cluster, self.workspace, step, Depth::Scripts).await?;
            verdict = check::check_step(step, &facts, self.lab_cluster.replayed);
        }
        Ok((self.naming_deletion(step, verdict).await?, facts))
    }

    /// The verdict down to [`Depth::Cluster`] and its evidence, once nothing is worth waiting for.
    pub async fn without_scripts(&self, step: &Step) -> Result<(StepVerdict, Facts)> {
        let (verdict, facts, _) =
            self.wait(step, |verdict, facts| check::worth_waiting_for(step, verdict, facts)).await?;
        Ok((verdict, facts))
    }

    /// Adds to a failed verdict what the learner has deleted, if the step needs it.
    pub async fn naming_deletion(&self, step: &Step, mut verdict: StepVerdict) -> Result<StepVerdict> {
        if verdict.status == Status::Failed
            && let Some(what) = self.deletion(step).await?
        {
            let reset = if self.lab_cluster.lab.is_packed || self.lab_cluster.lab.exam.is_some() {
                "`labrun reset` makes the cluster anew, at the start of the lab".to_owned()
            } else {
                format!("`labrun reset {}` makes the cluster anew, at the start of this step", step.number)
            };
            check::name_deletion(&mut verdict, &what, Some(&format!("If you cannot put that back, {reset}.")));
        }
        Ok(verdict)
    }

    async fn deletion(&self, step: &Step) -> Result<Option<String>> {
        if self.lab_cluster.replayed { Ok(None) } else { evidence::deletion(self.lab_cluster, step).await }
    }

    /// What the evidence down to `depth` shows now. Checks that need more are skipped.
    pub async fn at_depth(&self, step: &Step, depth: Depth) -> Result<StepVerdict> {
        let facts = evidence::gather(self.lab_cluster, self.workspace, step, depth).await?;
        Ok(check::check_step(step, &facts, self.lab_cluster.replayed))
    }

    /// Waits for the controllers to finish a step, whatever the workspace holds. Gives the check that never came to hold, if any.
    pub async fn settle<'s>(&self, step: &'s Step) -> Result<Option<&'s Check>> {
        let waiting = |verdict: &StepVerdict, _: &Facts| {
            let pending = |(check, verdict): &(&Check, &check::CheckVerdict)| {
                verdict.waiting && verdict.file.is_none() && check.wait.is_some()
            };
            step.checks.iter().zip(&verdict.checks).find(pending).map(|(check, _)| check)
        };
        Ok(self.wait(step, waiting).await?.2)
    }

    fn give_up_on_stalls(&self, step: &Step, verdict: &mut StepVerdict, now: Timestamp) -> Result<()> {
        if verdict.checks.iter().any(|check| check.waiting && check.stall.is_some()) {
            let LabCluster { lab, cluster, histories, replayed, is_for_marks, .. } = self.lab_cluster;
            let history = histories.of_log(cluster.audit_log())?;
            check::give_up_on_stalls(step, verdict, &history, now, &lab.needs, *replayed || *is_for_marks);
        }
        Ok(())
    }

    /// Also gives the evidence, and the check whose wait ran out.
    async fn wait<'s>(
        &self,
        step: &'s Step,
        pending: impl Fn(&StepVerdict, &Facts) -> Option<&'s Check>,
    ) -> Result<(StepVerdict, Facts, Option<&'s Check>)> {
        let (started, stall_monitor) = (Instant::now(), StallMonitor::start(&self.lab_cluster.api));
        let mut is_first_look = true;
        loop {
            // Read first, so that the last look begins after the time is up, and not during a stall.
            let waited = started.elapsed().saturating_sub(stall_monitor.stalled());
            let now = Timestamp::now() - stall_monitor.stalled();
            let facts = evidence::gather(self.lab_cluster, self.workspace, step, Depth::Cluster).await?;
            let mut verdict = check::check_step(step, &facts, self.lab_cluster.replayed);
            let unmet = pending(&verdict, &facts);
            self.give_up_on_stalls(step, &mut verdict, now)?;
            let (Some(unmet), Some(on_wait)) = (unmet, self.on_wait) else {
                return Ok((verdict, facts, None));
            };
            let hopeful = pending(&verdict, &facts);
            let check = hopeful.unwrap_or(unmet);
            let is_futile = std::mem::take(&mut is_first_look) && self.deletion(step).await?.is_some();
            if is_futile || hopeful.is_none() || Some(waited) >= check.wait {
                // The controller may not have acted because it is gone.
                self.lab_cluster.ensure_working().await?;
                verdict.checks.iter_mut().for_each(|check| check.waiting = false);
                return Ok((verdict, facts, Some(check)));
            }
            on_wait(check);
            tokio::time::sleep((started.elapsed() / 25).clamp(Duration::from_millis(25), Duration::from_millis(400)))
                .await;
        }
    }
}
