//! Marking an attempt where it is, for an instructor who holds its record.

use std::time::Instant;

use jiff::Timestamp;

use super::handle::Attempt;
use super::state::Patience;
use crate::check::{AttemptSummary, Judged, StepVerdict, Submission};
use crate::event::{Event, EventKind};
use crate::operations::Operation;
use crate::policy::Action;

impl Attempt {
    /// Judges every check, hidden ones too. A step that labrun solved earns nothing.
    /// The attempt keeps no trace of the verdicts, so its learner finds out nothing from them.
    pub fn mark(&self) -> Operation<Submission> {
        self.run(Some(Action::Inspect), async |attempt, mut state| {
            let started = Instant::now();
            let _turn = state.take_turn().await?;
            let lab = attempt.lab(&state)?;
            let mut verdicts = state.judge(&lab, &lab.steps, Patience::ForMarks).await?;
            verdicts.iter_mut().filter(|verdict| verdict.solved).for_each(StepVerdict::forfeit);

            let is_hint = |event: &&Event| matches!(event.kind, EventKind::HintGiven { .. });
            let summary = AttemptSummary {
                id: state.cluster.fingerprint()?,
                started: state.record.created,
                submitted: Timestamp::now(),
                hints: state.events()?.iter().filter(is_hint).count(),
                resets: state.record.resets.len(),
            };
            Ok(Submission {
                judged: Some(Judged::Live),
                attempt: Some(summary),
                seed: Some(state.record.seed.clone()),
                ..Submission::new("", verdicts).timed(started.elapsed())
            })
        })
    }
}
