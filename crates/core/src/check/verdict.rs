//! What checking found. This is also the JSON report, so a field once released must stay.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::overrides::{self, Overridden};
use crate::error::{Error, Exit, Fault};

/// The version of the JSON report.
pub const REPORT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// The learner's work falls short.
    Failed,
    /// The environment or the lab failed, so there is no verdict.
    Error,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Status {
    fn worst(statuses: impl IntoIterator<Item = Self>) -> Self {
        statuses.into_iter().max().unwrap_or(Self::Passed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub lab: String,
    pub lab_version: u32,
    /// Whether each submission has steps of its own, drawn from a pool.
    #[serde(default, skip_serializing_if = "is_false")]
    pub draws_tasks: bool,
    /// Set if this is one shard of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardOf>,
    pub submissions: Vec<Submission>,
}

/// Which shard a report is, and of what. The shards of one run differ only in `index`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardOf {
    /// Counted from 1.
    pub index: usize,
    pub count: usize,
    pub class_size: usize,
    /// Of the names of the whole class.
    pub class_digest: String,
    /// Of the lab's files.
    pub lab_digest: String,
    /// The release that graded it.
    pub labrun: String,
}

/// Where the record that a submission was judged by came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judged {
    /// The learner's running attempt.
    Live,
    /// What was recorded of an attempt when its exam ended.
    AtEnd,
    /// What `labrun submit` wrote.
    HandIn,
    /// A replay of the learner's files on a new cluster.
    Files,
}

/// What a hand-in says of the attempt that it was made from. The times are by the learner's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttemptSummary {
    /// The same in all hand-ins from one attempt, and so from one cluster.
    pub id: String,
    pub started: Option<Timestamp>,
    pub submitted: Timestamp,
    pub hints: usize,
    pub resets: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub name: String,
    /// The id that an LMS's download has for the learner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lms_id: Option<String>,
    /// Whether the LMS says that it came after the deadline. That changes no score.
    #[serde(default, skip_serializing_if = "is_false")]
    pub late: bool,
    /// Absent if it could not be opened, and from reports of the first release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judged: Option<Judged>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<AttemptSummary>,
    pub status: Status,
    /// Absent (`null`) when the status is `error`: a broken environment is never a score.
    pub score: Option<u32>,
    pub max_score: u32,
    /// Set if `score` is the instructor's, and not the sum of the steps'.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Overridden>,
    /// Why the status is `error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<SubmissionError>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<String>,
    /// The uids of the objects saved in its files. See [`Report::note_likeness`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uids: Vec<String>,
    /// Where its files are, from the folder that labrun ran in, if they are below that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// How long judging took.
    #[serde(default)]
    pub seconds: f64,
    /// Remarks for the instructor. They never change a score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub steps: Vec<StepVerdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DomainScore<'a> {
    pub title: &'a str,
    pub score: Option<u32>,
    pub max_score: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubmissionError {
    pub fault: Fault,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepVerdict {
    pub number: usize,
    pub id: String,
    pub title: String,
    /// The title of its domain in an exam's pool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    pub status: Status,
    /// Absent (`null`) when the status is `error`.
    pub score: Option<u32>,
    pub max_score: u32,
    /// Set if `score` is the instructor's, and not what the checks earn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Overridden>,
    /// labrun did the step for the learner. See [`StepVerdict::forfeit`].
    #[serde(default, skip_serializing_if = "is_false")]
    pub solved: bool,
    /// Files alone cannot show all of the step, and that part earns nothing.
    #[serde(default, skip_serializing_if = "is_false")]
    pub needs_hand_in: bool,
    /// How many hidden checks the step has besides `checks`. They are judged in `grade`, where this is 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub hidden_checks: usize,
    pub checks: Vec<CheckVerdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckVerdict {
    /// The same under every seed and language. Empty in a report that was saved without ids.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub title: String,
    pub status: Status,
    /// Why the check did not pass. Empty if it did.
    pub message: String,
    /// What it earns by passing, in a step with partial credit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<u32>,
    /// The learner's copy of the lab does not have this check.
    #[serde(default, skip_serializing_if = "is_false")]
    pub hidden: bool,
    /// Files alone cannot show whether it holds. Its status is `failed`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub needs_hand_in: bool,
    /// The check was not judged, because one before it has to pass first. Its status is `failed`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub skipped: bool,
    /// The check failed on a value that a controller may yet write.
    #[serde(default, skip_serializing_if = "is_false")]
    pub waiting: bool,
    /// Set if the failure is no work in progress, so that the wait may end early.
    #[serde(skip)]
    pub stall: Option<super::Stall>,
    /// The learner's file, relative to the workspace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// What stands there. This is the learner's own text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
    /// What the cluster really said. See [`Report::withhold`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// Labelled text that explains the failure, such as a script's input and output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Detail>,
    /// A command to look with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub label: String,
    pub text: String,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl CheckVerdict {
    /// Its id comes from the title, which suits a check that labrun adds. A lab's check has its own.
    pub fn new(title: &str, status: Status, message: impl Into<String>) -> Self {
        Self {
            id: crate::lab::slug(title),
            title: title.to_owned(),
            status,
            message: message.into(),
            points: None,
            hidden: false,
            needs_hand_in: false,
            skipped: false,
            waiting: false,
            stall: None,
            file: None,
            line: None,
            found: None,
            expected: None,
            details: Vec::new(),
            look: None,
        }
    }

    /// Whether the check was judged and did not pass.
    pub fn is_fault(&self) -> bool {
        self.status != Status::Passed && !self.skipped
    }
}

impl StepVerdict {
    pub fn new(step: &crate::lab::Step, checks: Vec<CheckVerdict>) -> Self {
        let verdict = Self {
            number: step.number,
            id: step.id.clone(),
            title: step.title.clone(),
            domain: step.domain.as_ref().map(|domain| domain.title.clone()),
            status: Status::worst(checks.iter().map(|check| check.status)),
            score: None,
            max_score: step.points,
            overridden: None,
            solved: false,
            needs_hand_in: false,
            hidden_checks: step.withheld,
            checks,
        };
        Self { score: verdict.earned(), ..verdict }
    }

    /// Fails the step with a check that the lab does not have, at this place among its own.
    pub fn add_failure(&mut self, at: usize, title: &str, message: impl Into<String>) {
        self.checks.insert(at, CheckVerdict::new(title, Status::Failed, message));
        self.status = self.status.max(Status::Failed);
        self.score = self.earned();
    }

    /// What the checks earn: the points of those that passed if any has points, and else all of the step's or none.
    pub fn earned(&self) -> Option<u32> {
        let passed = self.checks.iter().filter(|check| check.status == Status::Passed);
        match self.status {
            Status::Passed => Some(self.max_score),
            Status::Failed => Some(passed.filter_map(|check| check.points).fold(0, u32::saturating_add)),
            Status::Error => None,
        }
    }

    /// Whether the step passes, or has some of its points.
    pub fn has_earned(&self) -> bool {
        self.status == Status::Passed || self.score > Some(0)
    }

    /// Takes away the points of a step that labrun solved. Its status stays that of its checks.
    pub fn forfeit(&mut self) {
        self.score = self.score.map(|_| 0);
    }

    /// The step's status, except that one that passed and forfeited its points has failed.
    pub fn outcome(&self) -> Status {
        if self.overridden.is_some() {
            return overrides::status_of(self.score, self.max_score);
        }
        if self.score < Some(self.max_score) { self.status.max(Status::Failed) } else { self.status }
    }

    pub fn faults(&self) -> impl Iterator<Item = &CheckVerdict> {
        self.checks.iter().filter(|check| check.is_fault())
    }
}

impl Submission {
    pub fn new(name: &str, steps: Vec<StepVerdict>) -> Self {
        let broken = steps.iter().flat_map(|step| &step.checks).find(|check| check.status == Status::Error);
        Self {
            name: name.to_owned(),
            lms_id: None,
            late: false,
            judged: None,
            attempt: None,
            status: Status::worst(steps.iter().map(StepVerdict::outcome)),
            score: steps.iter().map(|step| step.score).sum(),
            max_score: steps.iter().map(|step| step.max_score).sum(),
            overridden: None,
            error: broken.map(|check| SubmissionError { fault: Fault::Lab, message: check.message.clone() }),
            seed: None,
            uids: Vec::new(),
            folder: None,
            seconds: 0.0,
            notes: Vec::new(),
            steps,
        }
    }

    /// A submission that could not be judged.
    pub fn unjudged<'a>(name: &str, steps: impl IntoIterator<Item = &'a crate::lab::Step>, error: &Error) -> Self {
        let unjudged = |step| {
            StepVerdict::new(step, vec![CheckVerdict::new("The step can be judged", Status::Error, &error.message)])
        };
        let trouble = SubmissionError { fault: error.fault, message: error.message.clone() };
        Self { error: Some(trouble), ..Self::new(name, steps.into_iter().map(unjudged).collect()) }
    }

    /// With how long judging took, to a tenth of a second.
    pub fn timed(self, taken: std::time::Duration) -> Self {
        Self { seconds: (taken.as_secs_f64() * 10.0).round() / 10.0, ..self }
    }

    /// In the order in which its steps first have each domain.
    pub fn by_domain(&self) -> Vec<DomainScore<'_>> {
        let mut domains = indexmap::IndexMap::new();
        for (title, step) in self.steps.iter().filter_map(|step| Some((step.domain.as_deref()?, step))) {
            let domain = domains.entry(title).or_insert(DomainScore { title, score: Some(0), max_score: 0 });
            domain.score = domain.score.zip(step.score).map(|(sum, own)| sum.saturating_add(own));
            domain.max_score = domain.max_score.saturating_add(step.max_score);
        }
        domains.into_values().collect()
    }

    /// The file that `check` is about, as a CI system knows it.
    pub fn path_of(&self, check: &CheckVerdict) -> Option<String> {
        let file = check.file.as_ref()?;
        Some(self.folder.as_ref().map_or_else(|| file.clone(), |folder| format!("{folder}/{file}")))
    }

    pub fn exit(&self) -> Exit {
        match self.status {
            Status::Passed => Exit::Passed,
            Status::Failed => Exit::FellShort,
            Status::Error => self.error.as_ref().map_or(Fault::Environment, |error| error.fault).exit(),
        }
    }
}

impl Report {
    pub fn new(lab: &crate::lab::Lab, submissions: Vec<Submission>) -> Self {
        let (lab_version, draws_tasks) = (lab.version, lab.draws_tasks());
        Self { version: REPORT_VERSION, lab: lab.id.clone(), lab_version, draws_tasks, shard: None, submissions }
    }

    /// Removes the observed answers, which a learner is meant to find.
    pub fn withhold(&mut self) {
        let steps = self.submissions.iter_mut().flat_map(|submission| &mut submission.steps);
        steps.flat_map(|step| &mut step.checks).for_each(|check| check.expected = None);
    }

    pub fn exit(&self) -> Exit {
        self.submissions.iter().map(Submission::exit).max().unwrap_or(Exit::Passed)
    }
}
