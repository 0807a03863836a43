//! Marking work whose time has ended, by a record of how it stood then.
//!
//! The record is made once. Every later mark reads it, so only a change to the lab can change the mark.

use std::time::Instant;

use jiff::Timestamp;

use super::handle::Attempt;
use super::state::{AttemptState, Patience};
use crate::check::{Judged, StepVerdict, Submission};
use crate::error::{Context, Fault, Result};
use crate::hand_in::{MAX_RECORD, Record, RecordJudge, Recorder, ScriptCluster};
use crate::judge::Judge;
use crate::lab::{Lab, Step, setup};
use crate::library::Library;
use crate::operations::Operation;
use crate::policy::Action;
use crate::store;

const SEALED: &str = "sealed.labrun";

impl Attempt {
    /// Like [`Self::mark`], for work that stopped at `ended`. It starts the cluster only if the record will not do.
    pub fn mark_ended(&self, ended: Timestamp) -> Operation<Submission> {
        self.run(Some(Action::Inspect), async move |attempt, mut state| {
            state.mark_ended(&attempt.engine.library, ended).await
        })
    }
}

impl AttemptState {
    pub(super) async fn mark_ended(&mut self, library: &Library, ended: Timestamp) -> Result<Submission> {
        let started = Instant::now();
        let _turn = store::lock(&self.dir.join("seal.lock")).await?;
        let lab = self.lab(library, None)?;
        let record = match self.sealed()?.filter(|record| record.head.submitted == ended) {
            Some(record) => Some(record),
            None => self.seal(&lab, ended).await?,
        };
        let as_seen = record.as_ref().map(|record| self.lab_as_seen(library, &record.head.unseen_seed)).transpose()?;
        let (mut verdicts, mut unrecorded) = (Vec::new(), Vec::new());
        for step in &lab.steps {
            let recorded = match record.as_ref().zip(as_seen.as_ref()) {
                Some((record, as_seen)) => self.judge_by_record(&lab, as_seen, record, step).await?,
                None => None,
            };
            if recorded.is_none() {
                unrecorded.push(step.number.to_string());
                self.boot(&lab).await?;
                verdicts.extend(self.judge(&lab, std::slice::from_ref(step), Patience::ForMarks).await?);
            }
            verdicts.extend(recorded);
        }
        let mut mark =
            Submission { judged: Some(Judged::AtEnd), ..self.submission(verdicts, ended)?.timed(started.elapsed()) };
        if !unrecorded.is_empty() {
            mark.notes.push(format!(
                "The record from the end lacks what these steps check, so they were judged on the kept cluster: {}.",
                unrecorded.join(", ")
            ));
        }
        Ok(mark)
    }

    fn sealed(&self) -> Result<Option<Record>> {
        let path = self.dir.join(SEALED);
        if !path.exists() {
            return Ok(None);
        }
        Record::decode(std::fs::read(&path).context(format!("read {}", path.display()))?).map(Some)
    }

    /// Gives nothing if the record would be too large.
    async fn seal(&mut self, lab: &Lab, ended: Timestamp) -> Result<Option<Record>> {
        self.boot(lab).await?;
        let _turn = self.take_turn().await?;
        let (mut lab_cluster, workspace) = (self.lab_cluster(lab).await?, self.workspace()?);
        lab_cluster.is_for_marks = true;
        let recorder = Recorder::new(lab, &lab_cluster);
        let files = recorder.files(&workspace)?;
        let at_once = Judge { lab_cluster: &lab_cluster, workspace: &workspace, on_wait: None };
        let mut steps = Vec::new();
        for step in &lab.steps {
            steps.push(recorder.gather(&at_once, step).await?);
        }
        // Controllers may finish what was asked of them in time. Only on their own machine can a learner still write.
        for (step, recorded) in lab.steps.iter().zip(&mut steps) {
            let settled = recorder.gather(&Judge { on_wait: Some(&|_| {}), ..at_once }, step).await?;
            let history = lab_cluster.histories.of_log(self.cluster.audit_log())?;
            let is_late = |entry: &serde_json::Value| {
                entry["time"].as_str().and_then(|time| time.parse::<Timestamp>().ok()).is_some_and(|time| time > ended)
            };
            if history.learners(&[]).rev().take_while(is_late).any(|entry| setup::changes_cluster(&entry)) {
                break;
            }
            *recorded = settled;
        }
        lab_cluster.ensure_working().await?;

        let mut head = recorder.head(&lab.steps, files)?;
        (head.seed, head.submitted) = (self.record.seed.clone(), ended);
        let bytes = Record::encode(&head, &steps)?;
        if bytes.len() as u64 > MAX_RECORD {
            return Ok(None);
        }
        store::replace(&self.dir.join(SEALED), &bytes)?;
        Record::decode(bytes).map(Some)
    }

    /// Gives nothing if the step has since been changed to look at what the record does not have.
    async fn judge_by_record(
        &mut self,
        lab: &Lab,
        lab_as_seen: &Lab,
        record: &Record,
        step: &Step,
    ) -> Result<Option<StepVerdict>> {
        let host = &self.host().clone();
        let judge = RecordJudge { host, lab, lab_as_seen, record, scripts: None };
        let judged = match judge.step(step.number).await {
            Ok(None) => {
                self.boot(lab).await?;
                let scripts = Some(ScriptCluster { cluster: &self.cluster, secrets: &[] });
                RecordJudge { scripts, ..judge }.step(step.number).await
            }
            judged => judged,
        };
        judged.or_else(|error| if error.fault == Fault::Submission { Ok(None) } else { Err(error) })
    }
}
