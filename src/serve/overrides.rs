//! An instructor's scores in place of the checks'. They are kept apart from the mark, so they outlast a regrade.

use std::sync::Arc;

use rusqlite::params;

use super::classroom::Classroom;
use super::log::{self, Origin};
use super::seats::Seat;
use crate::check::Submission;
use crate::error::{Error, Result};
use crate::lab::step_index;
use crate::report::wording;
use crate::seat::lock;

impl Classroom {
    pub(super) fn has_overrides(&self, seat: &Seat) -> Result<bool> {
        Ok(!self.overrides(seat)?.is_empty())
    }

    /// Each with its step and its reason. The whole mark's comes last.
    fn overrides(&self, seat: &Seat) -> Result<Vec<(Option<String>, u32, String)>> {
        let sql = "SELECT nullif(step, ''), score, reason FROM overrides WHERE seat = ? ORDER BY step DESC";
        self.database.all(sql, [seat.id], |row| row.try_into())
    }

    pub(super) fn with_overrides(&self, seat: &Seat, mut mark: Submission) -> Result<Submission> {
        for (step, score, reason) in self.overrides(seat)? {
            if let Err(why) = mark.override_score(step.as_deref(), score, &reason) {
                mark.notes.push(format!("An override no longer fits the lab, and does not count: {why}."));
            }
        }
        mark.notes.extend(mark.overridden.as_ref().map(wording::overridden));
        Ok(mark)
    }

    /// Sets the score of the step with this number or id, or else of the whole. Without a score, takes that back.
    /// Gives what it has logged.
    pub(super) async fn set_override(
        self: &Arc<Self>,
        seat: &Arc<Seat>,
        step: Option<&str>,
        score: Option<u32>,
        reason: &str,
        origin: Origin,
    ) -> Result<String> {
        let (reason, assignment) = (log::reason(reason)?, &seat.assignment);
        let marked = self.mark(seat).await;
        // No sitting opens again from here on.
        let _timekeeping = lock(&self.timekeeping);
        if seat.is_sitting() {
            return Err(Error::usage("that learner is still sitting the exam"));
        }
        let judged = match marked {
            Err(error) if step.is_none() => seat.unjudged(&error),
            marked => marked?,
        };
        let ids = Vec::from_iter(judged.steps.iter().map(|step| step.id.as_str()));
        let index = step.map(|name| step_index("that learner's work", &ids, name)).transpose()?;
        let id = index.map(|index| ids[index]);
        let score_in = |mark: &Submission| match index.map(|index| &mark.steps[index]) {
            Some(step) => wording::points(step.score, step.max_score),
            None => wording::points(mark.score, mark.max_score),
        };
        let before = score_in(&self.with_overrides(seat, judged.clone())?);

        let mut others = self.overrides(seat)?;
        let had_one = others.extract_if(.., |(own, ..)| own.as_deref() == id).count() > 0;
        if score.is_none() && !had_one {
            return Err(Error::usage("that score has not been overridden"));
        }
        if id.is_some() && score.is_some() && others.iter().any(|(own, ..)| own.is_none()) {
            return Err(Error::usage("the whole mark is overridden, so a step's score would not count")
                .with_help("take that override back first"));
        }
        let mut after = judged.clone();
        for (step, score, _) in others {
            let _ = after.override_score(step.as_deref(), score, "");
        }
        score.map(|score| after.override_score(id, score, "")).transpose()?;

        let what = id.map_or("the mark".to_owned(), |id| format!("step {id}"));
        let verb = if score.is_some() { "Overrode" } else { "Took back the override of" };
        let change = format!("{verb} {what}, from {before} to {}: {reason}", score_in(&after));
        let learner = seat.learner();
        self.database.transaction(|database| {
            let step = id.unwrap_or_default();
            match score {
                Some(score) => database
                    .execute("REPLACE INTO overrides VALUES (?, ?, ?, ?)", params![seat.id, step, score, reason]),
                None => database.execute("DELETE FROM overrides WHERE seat = ? AND step = ?", params![seat.id, step]),
            }?;
            origin.log(database, &assignment.id, learner, &change)
        })?;
        self.note_mark(seat).map(|()| change)
    }
}
