//! Gathering a step's evidence and checking it, again and again while a controller has yet to act.

use std::time::{Duration, Instant};

use crate::check::{self, StepVerdict};
use crate::error::Result;
use crate::evidence::{self, Depth, Facts, Site, Workspace};
use crate::lab::{Check, Step};

pub struct Judge<'a> {
    pub site: &'a Site<'a>,
    pub workspace: &'a Workspace,
    /// Told of each check that is being waited for. Without it, nothing is waited for.
    pub on_wait: Option<&'a dyn Fn(&Check)>,
}

impl Judge<'_> {
    /// The step's verdict. Scripts are run only once the checks before them pass.
    pub async fn step(&self, step: &Step) -> Result<StepVerdict> {
        let (verdict, _) = self.wait(step, |verdict, facts| check::worth_waiting_for(step, verdict, facts)).await?;
        if check::ready_for_scripts(step, &verdict) { self.at_depth(step, Depth::Scripts).await } else { Ok(verdict) }
    }

    /// What the evidence down to `depth` shows now. Checks that need more are skipped.
    pub async fn at_depth(&self, step: &Step, depth: Depth) -> Result<StepVerdict> {
        let facts = evidence::gather(self.site, self.workspace, step, depth).await?;
        Ok(check::check_step(step, &facts, self.site.replayed))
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
        let started = Instant::now();
        loop {
            let facts = evidence::gather(self.site, self.workspace, step, Depth::Cluster).await?;
            let mut verdict = check::check_step(step, &facts, self.site.replayed);
            let (Some(check), Some(on_wait)) = (pending(&verdict, &facts), self.on_wait) else {
                return Ok((verdict, None));
            };
            if Some(started.elapsed()) >= check.wait {
                // The controller may not have acted because it is gone.
                self.site.expect_working().await?;
                verdict.checks.iter_mut().for_each(|check| check.waiting = false);
                return Ok((verdict, Some(check)));
            }
            on_wait(check);
            tokio::time::sleep((started.elapsed() / 10).clamp(Duration::from_millis(40), Duration::from_millis(400)))
                .await;
        }
    }
}
