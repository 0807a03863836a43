//! What the instructor has decided for an exam, and so whether a learner can begin it.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::sitting::Terms;
use crate::error::{Error, Result};
use crate::serve::class::{Assignment, Phase};
use crate::serve::database::Database;

#[derive(Default)]
pub struct ExamState {
    pub is_released: bool,
    pub extra_for_all: u32,
    /// In minutes, by learner. It comes on top of that for all.
    pub extra: HashMap<i64, u32>,
}

impl Database {
    pub fn exam(&self, assignment: &Assignment) -> Result<ExamState> {
        let sql = "SELECT is_released, extra_minutes FROM exams WHERE assignment = ?";
        let (is_released, extra_for_all) = self.one(sql, [&assignment.id], |row| row.try_into())?.unwrap_or_default();
        let sql = "SELECT learner, minutes FROM extra_time WHERE assignment = ?";
        let extra = self.all(sql, [&assignment.id], |row| row.try_into())?.into_iter().collect();
        Ok(ExamState { is_released, extra_for_all, extra })
    }
}

impl ExamState {
    pub fn own_extra(&self, learner: Option<i64>) -> u32 {
        learner.and_then(|learner| self.extra.get(&learner)).copied().unwrap_or(0)
    }

    pub fn terms(&self, assignment: &Assignment, learner: Option<i64>) -> Terms {
        let minutes = |count: u32| SignedDuration::from_mins(count.into());
        Terms {
            limit: minutes(assignment.minutes.unwrap_or(0)),
            closes: assignment.closes,
            extra: minutes(self.extra_for_all + self.own_extra(learner)),
        }
    }

    /// The window as it is at `time` for someone who has not begun. A release closes it.
    pub fn phase(&self, assignment: &Assignment, learner: Option<i64>, time: Timestamp) -> Phase {
        if assignment.opens.is_some_and(|opens| time < opens) {
            Phase::Upcoming
        } else if self.is_released || self.terms(assignment, learner).own_close().is_some_and(|closes| closes <= time) {
            Phase::Closed
        } else {
            Phase::Open
        }
    }

    pub fn ensure_unreleased(&self) -> Result<()> {
        if self.is_released { Err(Error::usage("the results of this exam have been released")) } else { Ok(()) }
    }
}
