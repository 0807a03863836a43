//! JUnit XML: a suite for each submission and a case for each step.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::wording::{explain, how, judged, points, preamble, remarks, step_name};
use crate::check::{Report, Status, StepVerdict, Submission};
use crate::error::{Context, Result};

pub fn render(report: &Report) -> Result<String> {
    let mut document = quick_junit::Report::new(&report.lab);
    document.add_test_suites(report.submissions.iter().map(suite));
    document.to_string().context("write JUnit XML")
}

fn suite(submission: &Submission) -> TestSuite {
    let mut suite = TestSuite::new(&submission.name);
    suite.set_time(Duration::try_from_secs_f64(submission.seconds).unwrap_or_default());
    if let Some(score) = submission.score {
        suite.add_property(("score", score.to_string().as_str()));
    }
    suite.add_property(("max_score", submission.max_score.to_string().as_str()));
    suite.add_properties(submission.judged.map(|judged| ("judged", how(judged))));
    let preamble = preamble(submission);
    if !preamble.is_empty() {
        suite.set_system_out(preamble.join("\n"));
    }
    suite.add_test_cases(submission.steps.iter().map(|step| case(submission, step)));
    suite
}

fn case(submission: &Submission, step: &StepVerdict) -> TestCase {
    let mut status = match step.outcome() {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let fault = step.faults().find(|check| check.status == step.status);
    let remarks = remarks(step, submission.judged);
    if step.outcome() != Status::Passed {
        let said = fault.map(|check| if check.message.is_empty() { &check.title } else { &check.message });
        let message: Vec<&str> = remarks.iter().chain(said).map(String::as_str).collect();
        // GitLab shows the element's text and Jenkins the attribute. The XML writer would drop a tab.
        status.set_message(message.join(" ").replace(['\n', '\t'], " "));
        status.set_description(explain(step, submission.judged).replace('\t', "\\t"));
    }
    // GitLab keeps one case for each class name and name, and shows the class name as the suite.
    let mut case = TestCase::new(step_name(step), status);
    case.set_classname(&submission.name);
    if submission.score.is_some() {
        // Neither system shows a suite's properties.
        let score = format!("Score: {}.", points(step.score, step.max_score));
        case.set_system_out([score].into_iter().chain(remarks).chain(judged(submission)).collect::<Vec<_>>().join(" "));
    }
    if let Some(path) = fault.and_then(|check| submission.path_of(check)) {
        case.extra.insert("file".into(), path.into());
    }
    case
}
