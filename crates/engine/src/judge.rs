//! Gathering a step's evidence and checking it, again and again while a controller has yet to act.

use std::time::{Duration, Instant};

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
        let (mut verdict, _) = self.wait(step, |verdict, facts| check::worth_waiting_for(step, verdict, facts)).await?;
        if check::ready_for_scripts(step, &verdict) {
            verdict = self.at_depth(step, Depth::Scripts).await?;
        }
        self.naming_deletion(step, verdict).await
    }

    /// Adds to a failed verdict what the learner has deleted, if the step needs it.
    pub async fn naming_deletion(&self, step: &Step, mut verdict: StepVerdict) -> Result<StepVerdict> {
        if verdict.status == Status::Failed
            && let Some(what) = self.deletion(step).await?
        {
            // A mistake in a file is still a mistake, and stays the first thing to be said.
            let is_mistake = verdict.faults().next().is_some_and(|first| first.line.is_some());
            let reset = format!(
                "If you cannot put that back, `labrun reset {}` makes the cluster anew, at the start of this step.",
                step.number
            );
            let at = if is_mistake { verdict.checks.len() } else { 0 };
            verdict.add_failure(at, "The cluster has what the step needs", format!("You deleted {what}. {reset}"));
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
        Ok(self.wait(step, waiting).await?.1)
    }

    /// Also gives the check whose wait ran out.
    async fn wait<'s>(
        &self,
        step: &'s Step,
        pending: impl Fn(&StepVerdict, &Facts) -> Option<&'s Check>,
    ) -> Result<(StepVerdict, Option<&'s Check>)> {
        let (started, stall_monitor) = (Instant::now(), StallMonitor::start(&self.lab_cluster.api));
        let mut is_first_look = true;
        loop {
            // Read first, so that the last look begins after the time is up, and not during a stall.
            let waited = started.elapsed().saturating_sub(stall_monitor.stalled());
            let facts = evidence::gather(self.lab_cluster, self.workspace, step, Depth::Cluster).await?;
            let mut verdict = check::check_step(step, &facts, self.lab_cluster.replayed);
            let (Some(check), Some(on_wait)) = (pending(&verdict, &facts), self.on_wait) else {
                return Ok((verdict, None));
            };
            let is_futile = std::mem::take(&mut is_first_look) && self.deletion(step).await?.is_some();
            if is_futile || Some(waited) >= check.wait {
                // The controller may not have acted because it is gone.
                self.lab_cluster.ensure_working().await?;
                verdict.checks.iter_mut().for_each(|check| check.waiting = false);
                return Ok((verdict, Some(check)));
            }
            on_wait(check);
            tokio::time::sleep((started.elapsed() / 10).clamp(Duration::from_millis(40), Duration::from_millis(400)))
                .await;
        }
    }
}
