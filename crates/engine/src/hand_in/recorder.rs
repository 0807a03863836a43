//! Making a record from a running cluster and a workspace.

use jiff::Timestamp;

use super::{Files, Head, LabStamp, Redactor, StepRecord, StepSummary, is_bound_to_cluster};
use crate::attempt::MARKER;
use crate::error::Result;
use crate::evidence::{self, Depth, Facts, LabCluster, Workspace};
use crate::judge::Judge;
use crate::lab::{Lab, Source, Step};

pub struct Recorder<'a> {
    /// As the learner has it.
    lab: &'a Lab,
    lab_cluster: &'a LabCluster<'a>,
    redactor: Redactor,
}

impl<'a> Recorder<'a> {
    pub fn new(lab: &'a Lab, lab_cluster: &'a LabCluster<'a>) -> Self {
        Self { lab, lab_cluster, redactor: Redactor { tokens: lab_cluster.cluster.tokens() } }
    }

    /// Waits as `check` does. The scripts whose outcome is recorded all run, since the grader's lab may reach one that this one does not.
    pub async fn gather(&self, judge: &Judge<'_>, step: &Step) -> Result<StepRecord> {
        let (_, mut facts) = judge.without_scripts(step).await?;
        let is_kept = |source: &Source| matches!(source, Source::Script(_)) || is_bound_to_cluster(step, source);
        facts.extend(evidence::gather_some(self.lab_cluster, judge.workspace, step, Depth::Scripts, is_kept).await?);
        self.keep(step, facts).await
    }

    /// The record of evidence that has been gathered.
    pub async fn keep(&self, step: &Step, facts: Facts) -> Result<StepRecord> {
        let deleted = evidence::deletion(self.lab_cluster, step).await?;
        Ok(StepRecord::new(self.lab, step, facts, deleted, &self.redactor))
    }

    /// The files that the lab asks for, and the other text files, which a script may read, unless they look private.
    pub fn files(&self, workspace: &Workspace) -> Result<Files> {
        let folder = workspace.root().file_name().and_then(|name| name.to_str()).unwrap_or(&self.lab.id);
        let mut files = Files { folder: folder.to_owned(), ..Files::default() };
        let is_private = |path: &str| path.split('/').any(|part| part.starts_with('.'));
        let is_kubeconfig =
            |text: &str| text.contains("current-context") && text.contains("clusters") && text.contains("users");
        files.texts = workspace.some_texts([MARKER], |path| !is_private(path));
        files.texts.retain(|_, text| !is_kubeconfig(text));
        for path in self.lab.steps.iter().flat_map(Step::paths) {
            match evidence::read(self.lab, workspace, path)? {
                Ok(text) => files.texts.insert(path.to_owned(), text),
                Err(missing) => files.unread.insert(path.to_owned(), missing.message),
            };
        }
        files.texts.values_mut().for_each(|text| *text = self.redactor.text(text));
        Ok(files)
    }

    /// The head of a record of these steps, with nothing of what labrun did for the learner.
    pub fn head<'s>(&self, steps: impl IntoIterator<Item = &'s Step>, workspace: Files) -> Result<Head> {
        Ok(Head {
            labrun: env!("CARGO_PKG_VERSION").to_owned(),
            lab: LabStamp { id: self.lab.id.clone(), version: self.lab.version, ..LabStamp::default() },
            unseen_seed: self.lab.unseen_seed.clone(),
            attempt: self.lab_cluster.cluster.fingerprint()?,
            submitted: Timestamp::now(),
            steps: steps
                .into_iter()
                .map(|step| StepSummary { id: step.id.clone(), ..StepSummary::default() })
                .collect(),
            workspace,
            ..Head::default()
        })
    }
}
