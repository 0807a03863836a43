//! What a seat does in an exam, in place of showing verdicts. Only the server hears how the work is going.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use labrun_core::policy::Policy;
use labrun_engine::attempt::Overview;

use super::Seat;
use super::protocol::StepProgress;
use crate::error::{Error, Result};

const PERIOD: Duration = Duration::from_secs(2);
/// A cluster that takes longer to answer is of no use to the learner.
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// The least time between two looks at the work. It is longer if looking takes more than a tenth of the time.
const REST: Duration = Duration::from_secs(10);

impl Seat {
    /// It never ends.
    pub(super) async fn hold_exam(&self) {
        tokio::join!(self.keep_showing_tasks(), self.keep_cluster_up(), self.keep_glancing());
    }

    async fn keep_showing_tasks(&self) {
        let (mut shown, mut focus) = (None::<(String, Overview)>, None);
        loop {
            self.show_tasks(&mut shown, &mut focus).await.unwrap_or_else(|error| tracing::debug!("{error}"));
            let _ = tokio::time::timeout(PERIOD, self.changed.notified()).await;
        }
    }

    /// `shown` spares loading the lab each time. `begun` is the step that was last begun, with the resets before that.
    async fn show_tasks(
        &self,
        shown: &mut Option<(String, Overview)>,
        begun: &mut Option<(String, usize)>,
    ) -> Result<()> {
        let language = self.checking.language();
        let (_, overview) = match shown.take().filter(|(of, _)| *of == language) {
            Some(same) => shown.insert(same),
            None => {
                let overview = self.attempt.clone().in_language(Some(language.clone())).overview().await?;
                shown.insert((language.clone(), overview))
            }
        };
        overview.summary = self.attempt.summary().await?;
        self.board.set_lab(self.describe(overview, &language));

        let focus = self.checking.focus().filter(|id| overview.step(id).is_ok_and(|step| step.has_setup));
        if let Some(focus) = focus.map(|id| (id, overview.summary.resets))
            && begun.as_ref() != Some(&focus)
            && overview.summary.is_running
            // A pool's tasks have all begun.
            && !overview.is_pool
        {
            self.working_attempt().await?.begin(Some(focus.0.clone())).await?;
            *begun = Some(focus);
        }
        Ok(())
    }

    async fn keep_cluster_up(&self) {
        let (mut last_well, mut pause) = (Timestamp::now(), PERIOD);
        loop {
            // A reset is the learner's own doing, and once the time is up, the cluster is left as it stood.
            let is_wanted = || !self.is_closed() && self.turn.try_lock().is_ok();
            let mut outage = None;
            if is_wanted() {
                let answer = tokio::time::timeout(PATIENCE, self.attempt.ensure_working()).await;
                let answer = answer.unwrap_or_else(|_| Err(Error::environment("the cluster does not answer")));
                // The usual advice is to reset, which would cost far more than waiting.
                outage = answer.err().filter(|_| is_wanted()).map(|error| Error { help: None, ..error });
            }
            let is_ours = outage.is_some() && !self.has_learner_caused_outage().await;
            if !is_ours {
                last_well = Timestamp::now();
            }
            self.lost_since.send_if_modified(|known| {
                let since = is_ours.then(|| known.unwrap_or(last_well));
                std::mem::replace(known, since) != since
            });
            self.show_outage(outage.as_ref());
            match outage {
                Some(error) if self.recover(&error).await => continue,
                Some(_) => pause = LONGEST_RETRY.min(2 * pause),
                None => pause = PERIOD,
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn has_learner_caused_outage(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.was_cluster_overloaded())
            || self.attempt.summary().await.is_ok_and(|summary| summary.is_resetting)
    }

    async fn keep_glancing(&self) {
        let mut activity = self.last_active.subscribe();
        while self.sandbox.is_some() {
            let started = Instant::now();
            if !self.is_closed() {
                self.glance().await.unwrap_or_else(|error| tracing::debug!("{error}"));
            }
            tokio::time::sleep(REST.max(10 * started.elapsed())).await;
            // Controllers may still have been answering the last of it.
            if *activity.borrow_and_update() + REST < started {
                let _ = activity.changed().await;
            }
        }
    }

    async fn glance(&self) -> Result<()> {
        let verdicts = self.engine.open(self.attempt.id(), Policy::UNLIMITED).await?.glance().await?;
        let steps = verdicts.iter().map(StepProgress::new).collect();
        if !self.is_closed() {
            self.checking.progress.send_modify(|progress| progress.steps = steps);
        }
        Ok(())
    }
}
