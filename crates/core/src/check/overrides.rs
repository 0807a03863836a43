//! An instructor's score in place of the one that the checks gave.

use serde::{Deserialize, Serialize};

use super::{Status, StepVerdict, Submission};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overridden {
    /// The score without it, if there is one.
    pub was: Option<u32>,
    pub reason: String,
}

fn ensure_within(score: u32, most: u32) -> Result<()> {
    if score <= most {
        Ok(())
    } else {
        Err(Error::usage(format!("{score} is more than the {most} points that it has")))
    }
}

pub(super) fn status_of(score: Option<u32>, most: u32) -> Status {
    if score == Some(most) { Status::Passed } else { Status::Failed }
}

impl Submission {
    /// Gives the step with this id that score, or without one the whole. The whole must come last.
    pub fn override_score(&mut self, step: Option<&str>, score: u32, reason: &str) -> Result<()> {
        let overridden = |was| Some(Overridden { was, reason: reason.to_owned() });
        let Some(id) = step else {
            ensure_within(score, self.max_score)?;
            self.overridden = overridden(self.score.replace(score));
            (self.status, self.error) = (status_of(self.score, self.max_score), None);
            return Ok(());
        };
        let step = self.steps.iter_mut().find(|step| step.id == id);
        let step = step.ok_or_else(|| Error::usage(format!("the work has no step `{id}`")))?;
        ensure_within(score, step.max_score)?;
        step.overridden = overridden(step.score.replace(score));
        self.score = self.steps.iter().map(|step| step.score).sum();
        self.status = self.steps.iter().map(StepVerdict::outcome).max().unwrap_or(Status::Passed);
        self.error.take_if(|_| self.score.is_some());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn submission(statuses: [(&str, Option<u32>); 2]) -> Submission {
        let step = |(id, (status, score))| {
            let checks = [json!({ "title": "", "status": status, "message": "why" })];
            json!({ "number": 1, "id": id, "title": "", "status": status, "score": score, "max_score": 10, "checks": checks })
        };
        Submission::new("", serde_json::from_value(["a", "b"].into_iter().zip(statuses).map(step).collect()).unwrap())
    }

    #[test]
    fn a_steps_score_goes_into_the_total_and_can_stand_for_a_broken_check() {
        let mut mark = submission([("passed", Some(10)), ("error", None)]);
        mark.override_score(Some("a"), 4, "copied").unwrap();
        assert_eq!((mark.score, mark.status, mark.error.is_some()), (None, Status::Error, true));
        mark.override_score(Some("b"), 10, "seen").unwrap();
        assert_eq!((mark.score, mark.status, mark.error.is_some()), (Some(14), Status::Failed, false));
        assert_eq!(Vec::from_iter(mark.steps.iter().map(StepVerdict::outcome)), [Status::Failed, Status::Passed]);
    }

    #[test]
    fn the_total_can_be_set_up_to_full_marks() {
        let mut mark = submission([("passed", Some(10)), ("failed", Some(0))]);
        assert!(mark.override_score(None, 21, "").is_err() && mark.override_score(Some("b"), 11, "").is_err());
        assert!(mark.override_score(Some("c"), 1, "").is_err());
        mark.override_score(None, 20, "appeal").unwrap();
        assert_eq!((mark.score, mark.status), (Some(20), Status::Passed));
        assert_eq!(mark.overridden, Some(Overridden { was: Some(10), reason: "appeal".to_owned() }));
    }
}
