//! A timed exam that someone sets themselves. Once it is marked, the attempt goes on as practice.

use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::handle::Attempt;
use super::state::{AttemptState, RECORD, Record};
use crate::check::Submission;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::library::Library;
use crate::operations::Operation;
use crate::policy::Policy;
use crate::store;

const RESULT: &str = "exam-result.json";
/// `finish` may move the end.
const PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MockExam {
    pub minutes: u32,
    /// Absent until the cluster is ready.
    pub ends: Option<Timestamp>,
    pub is_marked: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredResult {
    mark: Submission,
}

impl MockExam {
    pub(super) fn new(lab: &Lab, minutes: Option<u32>) -> Result<Self> {
        let minutes = minutes.or(lab.exam.as_ref().and_then(|exam| exam.minutes)).ok_or_else(|| {
            Error::usage(format!("{} has no time limit of its own", lab.id)).with_help("give one with --minutes")
        })?;
        Ok(Self { minutes, ends: None, is_marked: false })
    }

    pub fn has_ended(&self) -> bool {
        self.ends.is_some_and(|ends| ends <= Timestamp::now())
    }

    /// The most that the attempt allows.
    pub fn policy(&self) -> Policy {
        if self.is_marked { Policy::UNLIMITED } else { Policy { deadline: self.ends, ..Policy::EXAM } }
    }
}

impl AttemptState {
    pub(super) fn limit(&self) -> Policy {
        self.record.mock_exam.map_or(Policy::UNLIMITED, |exam| exam.policy())
    }

    pub(super) fn start_clock(&mut self) -> Result<()> {
        self.update(|record| {
            if let Some(exam) = &mut record.mock_exam {
                exam.ends.get_or_insert(Timestamp::now() + SignedDuration::from_mins(exam.minutes.into()));
            }
        })
    }

    async fn finish(&mut self, library: &Library) -> Result<Submission> {
        let now = Timestamp::now();
        self.update(|record| {
            record.mock_exam.iter_mut().for_each(|exam| exam.ends = exam.ends.map(|ends| ends.min(now)));
        })?;
        let Some(ended) = self.record.mock_exam.and_then(|exam| exam.ends) else {
            return Err(Error::usage("this attempt is not a timed exam")
                .with_help("`labrun check` judges it, and `labrun start LAB --exam` begins an exam"));
        };
        let _turn = store::lock(&self.dir.join("finish.lock")).await?;
        let mark = match store::load(&self.dir.join(RESULT))? {
            Some(StoredResult { mark }) => mark,
            None => {
                let mark = self.mark_ended(library, ended).await?;
                let hide = |step| Policy::PRACTICE.filter(step);
                let mark = Submission { steps: mark.steps.iter().cloned().map(hide).collect(), ..mark };
                self.note_passes(&mark.steps)?;
                store::save(&self.dir.join(RESULT), &StoredResult { mark: mark.clone() })?;
                mark
            }
        };
        self.update(|record| record.mock_exam.iter_mut().for_each(|exam| exam.is_marked = true))?;
        Ok(mark)
    }
}

impl Attempt {
    /// Ends a mock exam unless its time has run out, and gives its result, which is the same from then on.
    pub fn finish(&self) -> Operation<Submission> {
        self.run(None, async |attempt, mut state| {
            state.finish(&attempt.engine.library).await.map_err(|error| state.with_remedy(error))
        })
    }
}

impl Engine {
    /// If the cluster in this folder is a mock exam's, marks that when its time runs out.
    pub async fn mark_mock_exam_in_time(&self, cluster_dir: &Path) -> Result<()> {
        let dir = cluster_dir.parent().unwrap_or(cluster_dir).to_owned();
        let mut is_due = false;
        while let Some(exam) = store::load::<Record>(&dir.join(RECORD))?.and_then(|record| record.mock_exam) {
            is_due = exam.has_ended() && !exam.is_marked;
            if exam.has_ended() {
                break;
            }
            let left = exam.ends.map(|ends| ends.duration_since(Timestamp::now()).unsigned_abs());
            tokio::time::sleep(left.map_or(PERIOD, |left| left.min(PERIOD))).await;
        }
        if !is_due {
            return Ok(());
        }
        self.run(async move |engine| {
            let mut state = AttemptState::reopen(&engine.host, dir)?;
            // A cluster that is only just starting was started by a command that will mark the exam itself.
            state.ensure_running()?;
            state.finish(&engine.library).await.map(drop)
        })
        .await
    }
}
