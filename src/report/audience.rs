//! What is taken out of a report that learners read.

use crate::check::{CheckVerdict, Report, Status, Submission};

/// Removes the notes that name classmates and, unless `reveal`, the observed answers and what hidden checks say.
pub fn for_learners(report: &mut Report, reveal: bool) {
    report.submissions.iter_mut().for_each(Submission::withhold_likeness);
    if !reveal {
        report.withhold();
        report.submissions.iter_mut().for_each(mask_hidden_checks);
    }
}

fn mask_hidden_checks(submission: &mut Submission) {
    let checks = submission.steps.iter_mut().flat_map(|step| &mut step.checks);
    for check in checks.filter(|check| check.hidden) {
        // A check that breaks lends its message to the submission.
        if let Some(error) = &mut submission.error
            && check.status == Status::Error
            && error.message.contains(&check.message)
        {
            error.message = "a hidden check could not be judged".to_owned();
        }
        let blank = CheckVerdict::new("A hidden check", check.status, "");
        *check = CheckVerdict { id: String::new(), points: check.points, skipped: check.skipped, ..blank };
    }
}
