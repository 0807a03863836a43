//! Proving that a hand-in gets the verdict that `check` gave, and that doing nothing earns nothing.

use super::{Files, Finding, SelfTest, Trial, labs_fault};
use crate::check::StepVerdict;
use crate::error::{Context, Fault, Result};
use crate::evidence::{Facts, LabCluster, Workspace};
use crate::grade;
use crate::hand_in::{Record, RecordJudge, Recorder, ScriptCluster};
use crate::judge::Judge;
use crate::lab::{DEFAULT_LANGUAGE, Lab, Step};

/// What `check` said of some steps, each with the evidence that it went by.
pub(super) type Checked = Vec<(StepVerdict, Facts)>;

impl SelfTest<'_> {
    /// What `labrun submit` would record of that evidence, in the learners' copy of the lab.
    pub(super) async fn record(
        &self,
        seed: &str,
        lab_cluster: &LabCluster<'_>,
        workspace: &Workspace,
        checked: &Checked,
    ) -> Result<Record> {
        let copy = Lab::load_as_seen(&self.learners_copy, seed, &lab_cluster.lab.unseen_seed, DEFAULT_LANGUAGE)?;
        let recorder = Recorder::new(&copy, lab_cluster);
        let step = |verdict: &StepVerdict| &copy.steps[verdict.number - 1];
        let mut steps = Vec::new();
        for (verdict, facts) in checked {
            steps.push(recorder.keep(step(verdict), facts.clone()).await?);
        }
        let head = recorder.head(checked.iter().map(|(verdict, _)| step(verdict)), recorder.files(workspace)?)?;
        Record::decode(Record::encode(&head, &steps)?)
    }

    async fn grade_record(
        &self,
        seed: &str,
        record: &Record,
        scripts: Option<ScriptCluster<'_>>,
    ) -> Result<Result<Vec<StepVerdict>, Finding>> {
        let lab_as_seen = &Lab::load_as_seen(self.folder, seed, &record.head.unseen_seed, DEFAULT_LANGUAGE)?;
        match (RecordJudge { host: self.host, lab: &self.load(seed)?, lab_as_seen, record, scripts }).all().await {
            Err(error) if error.fault != Fault::Environment => {
                Ok(Err(Finding::new(format!("a hand-in gets no score: {error}"))))
            }
            judged => judged.map(Ok),
        }
    }

    /// Where a hand-in of this work would be judged otherwise. Its scripts run on the same cluster.
    pub(super) async fn disagreements(
        &self,
        seed: &str,
        lab_cluster: &LabCluster<'_>,
        workspace: &Workspace,
        checked: &Checked,
    ) -> Result<Vec<Finding>> {
        let record = self.record(seed, lab_cluster, workspace, checked).await?;
        let scripts = ScriptCluster { cluster: lab_cluster.cluster, secrets: &[] };
        let graded = match self.grade_record(seed, &record, Some(scripts)).await? {
            Ok(graded) => graded,
            Err(finding) => return Ok(vec![finding]),
        };
        let gist = |verdict: &StepVerdict| {
            (verdict.status, verdict.score, verdict.faults().map(|check| check.id.clone()).collect::<Vec<_>>())
        };
        let differing = checked.iter().zip(&graded).filter(|((live, _), graded)| gist(live) != gist(graded));
        Ok(differing
            .map(|((live, _), graded)| {
                Finding::about(format!("`check` says {}, and the hand-in gets another verdict", live.status), graded)
            })
            .collect())
    }

    /// Grades the solution's hand-in as `grade` does, with any script on a cluster that the learner never had.
    pub(super) async fn solved_hand_in(&self, name: String, seed: &str, record: &Record) -> Result<Trial> {
        let lab = self.load(seed)?;
        let graded = if lab.runs_learner_scripts() {
            let _turn = self.clusters.acquire().await.context("wait for a cluster")?;
            super::announce(self.host, &format!("Grading: {name}"));
            match labs_fault(grade::solved_cluster(self.host, &lab, self.backend).await)? {
                Ok(temporary) => {
                    self.grade_record(seed, record, Some(ScriptCluster { cluster: &temporary.cluster, secrets: &[] }))
                        .await?
                }
                Err(finding) => Err(finding),
            }
        } else {
            self.grade_record(seed, record, None).await?
        };
        let findings = graded.map_or_else(
            |finding| vec![finding],
            |verdicts| Finding::of_failed("`check` passes this step, and `grade` refuses its hand-in", &verdicts),
        );
        Ok(Trial::new(name, "the solution's hand-in gets full marks", findings))
    }

    /// Grades an empty folder, and the hand-in of someone who has only started the learners' copy.
    pub(super) async fn nothing_done(&self, seed: &str) -> Result<Trial> {
        let (lab, copy) = (self.load(seed)?, Lab::load(&self.learners_copy, seed, DEFAULT_LANGUAGE)?);
        let name = "nothing done";
        let untouched = self.on_new_cluster(&copy, async |judge| {
            super::announce(self.host, &format!("Grading: {name}"));
            let (recorder, mut steps) = (Recorder::new(&copy, judge.lab_cluster), Vec::new());
            for step in copy.steps.iter().filter(|_| copy.exam.is_some()) {
                judge.lab_cluster.begin(step, true).await?;
            }
            for step in &copy.steps {
                steps.push(recorder.gather(&Judge { on_wait: None, ..*judge }, step).await?);
            }
            let head = recorder.head(&copy.steps, recorder.files(judge.workspace)?)?;
            let record = Record::decode(Record::encode(&head, &steps)?)?;
            self.grade_record(seed, &record, Some(ScriptCluster { cluster: judge.lab_cluster.cluster, secrets: &[] }))
                .await
        });
        let untouched = labs_fault(untouched.await)?.flatten();
        let empty = labs_fault(self.replay_as_graded(&lab, &Files::new(), "an empty folder").await)?;
        let junk: Files =
            lab.steps.iter().flat_map(Step::paths).map(|path| (path.to_owned(), "x\n".to_owned())).collect();
        let junk = if lab.steps.iter().any(|step| lab.may_reward_any_file(step)) {
            let is_doubtful = |verdict: &StepVerdict| lab.may_reward_any_file(&lab.steps[verdict.number - 1]);
            labs_fault(self.replay_as_graded(&lab, &junk, "files with no work in them").await)?
                .map(|verdicts| verdicts.into_iter().filter(is_doubtful).collect())
        } else {
            Ok(Vec::new())
        };

        let mut findings = Vec::new();
        for (what, graded) in [
            ("an empty folder", empty),
            ("a folder whose files hold only `x`", junk),
            ("a hand-in with no work in it", untouched),
        ] {
            let finding = |verdict: &StepVerdict| match verdict.score {
                Some(0) => None,
                Some(score) => Some(Finding::new(format!(
                    "{what} scores {score} in step {}; check that the work was done, too",
                    verdict.id
                ))),
                None => Some(Finding::about(format!("a check breaks for {what}"), verdict)),
            };
            findings.extend(
                graded.map_or_else(|finding| vec![finding], |verdicts| verdicts.iter().filter_map(finding).collect()),
            );
        }
        Ok(Trial::new(name, "an empty folder scores nothing, and so does a hand-in with no work in it", findings))
    }
}
