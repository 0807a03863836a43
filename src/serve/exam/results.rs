//! An exam's marks, and releasing them to its learners.

use std::sync::Arc;

use jiff::Timestamp;
use labrun_core::policy::Policy;
use rusqlite::params;
use serde::Serialize;
use serde_json::{Value, json};

use crate::check::{Overridden, StepVerdict, Submission};
use crate::error::{Error, Fault, Result};
use crate::report::wording::count;
use crate::seat::lock;
use crate::seat::protocol::Purpose;
use crate::serve::class::{Assignment, Phase};
use crate::serve::classroom::Classroom;
use crate::serve::log::Origin;
use crate::serve::seats::Seat;

/// What a learner is shown of their mark.
#[derive(Serialize)]
pub struct Results {
    score: Option<u32>,
    max_score: u32,
    overridden: Option<Overridden>,
    domains: Value,
    steps: Vec<StepVerdict>,
}

impl Results {
    pub fn new(mark: Submission) -> Self {
        let domains = json!(mark.by_domain());
        let steps = mark.steps.into_iter().map(|step| Policy::PRACTICE.filter(step)).collect();
        Self { score: mark.score, max_score: mark.max_score, overridden: mark.overridden, domains, steps }
    }
}

impl Classroom {
    /// Judges an ended sitting by the lab as it is now. The caller holds the seat's `marking`.
    pub(super) async fn judge_sitting(self: &Arc<Self>, seat: &Arc<Seat>, ended: Timestamp) -> Result<Submission> {
        seat.finish_sleeping().await;
        self.awake(seat).await?;
        let judged = self.judge(seat, Purpose::MarkEnded(ended)).await;
        if !seat.is_sitting() && (self.is_extra(seat) || lock(&seat.standing).pages == 0) {
            seat.put_to_sleep();
            seat.finish_sleeping().await;
        }
        judged
    }

    /// It is made once, and then changes only by a regrade.
    pub(in crate::serve) async fn mark_of_sitting(self: &Arc<Self>, seat: &Arc<Seat>) -> Result<Submission> {
        let _turn = seat.marking.lock().await;
        let still_sitting = || Error::usage("the exam is still being sat");
        let ended = seat.sitting().and_then(|sitting| sitting.ended).ok_or_else(still_sitting)?;
        if let Some(stored) = self.database.mark(seat.id)? {
            return Ok(stored);
        }
        let mark = self.judge_sitting(seat, ended).await?;
        let _timekeeping = lock(&self.timekeeping);
        if seat.sitting().and_then(|sitting| sitting.ended) != Some(ended) {
            return Err(still_sitting());
        }
        // A check that is broken stays so until the lab is mended, and an override can stand for it meanwhile.
        if mark.error.as_ref().is_none_or(|error| error.fault == Fault::Lab) {
            self.database.set_mark(seat.id, &mark, Some(&seat.assignment.digest))?;
            lock(&seat.standing).is_marked = true;
            self.note_mark(seat)?;
        }
        Ok(mark)
    }

    pub(in crate::serve) fn results(&self, assignment: &Assignment, learner: i64) -> Result<Results> {
        if !self.database.exam(assignment)?.is_released {
            return Err(Error::usage("the results of this exam have not been released"));
        }
        let seat = self.seat_of(assignment, learner).filter(|seat| seat.sitting().is_some());
        let seat = seat.ok_or_else(|| Error::usage("you did not sit this exam"))?;
        let mark = self.stored_mark(&seat)?.filter(|mark| mark.score.is_some()).ok_or_else(|| {
            Error::usage("your work has no mark yet, which is not your fault").with_help("ask your instructor")
        })?;
        Ok(Results::new(mark))
    }

    /// Shows learners their results and sends the scores on, or with `undo` hides them again. Gives what it has logged.
    pub(in crate::serve) fn release(&self, assignment: &Assignment, undo: bool, origin: Origin) -> Result<String> {
        let _turn = lock(&self.timekeeping);
        let exam = self.database.exam(assignment)?;
        if exam.is_released != undo {
            return Err(Error::usage(format!("the results are {} released", if undo { "not" } else { "already" })));
        }
        let seats = Vec::from_iter(self.seats_of(assignment).into_iter().filter(|seat| seat.sitting().is_some()));
        if let running @ 1.. = seats.iter().filter(|seat| seat.is_sitting()).count() {
            return Err(Error::usage(format!("the exam is still being sat, by {}", count(running, "learner")))
                .with_help("wait until their time is up, or end their sittings"));
        }
        if seats.is_empty() && !undo {
            return Err(Error::usage("nobody has sat this exam"));
        }
        let change = if undo {
            "Withdrew the results; a score that has reached an LMS stays there".to_owned()
        } else {
            let unmarked =
                seats.iter().filter(|seat| lock(&seat.standing).mark.is_none_or(|mark| mark.score.is_none())).count();
            let could_begin = |learner: i64| {
                exam.phase(assignment, Some(learner), Timestamp::now()) == Phase::Open
                    && !seats.iter().any(|seat| seat.learner() == Some(learner))
            };
            let shut_out = self.database.learners()?.iter().filter(|learner| could_begin(learner.id)).count();
            let remarks = [(unmarked, "with no mark yet"), (shut_out, "can no longer begin")];
            let remarks = remarks.iter().filter(|(number, _)| *number > 0);
            let remarks: String =
                remarks.map(|(number, what)| format!("; {} {what}", count(*number, "learner"))).collect();
            format!("Released the results of {}{remarks}", count(seats.len(), "sitting"))
        };
        self.database.transaction(|database| {
            let sql = "REPLACE INTO exams (assignment, extra_minutes, is_released) VALUES (?, ?, ?)";
            database.execute(sql, params![assignment.id, exam.extra_for_all, !undo])?;
            origin.log(database, &assignment.id, None, &change)
        })?;
        self.scores_changed();
        Ok(change)
    }
}
