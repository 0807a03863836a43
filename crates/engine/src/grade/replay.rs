//! Taking a fresh cluster through a lab with a submission's files, so that one mistake costs one step.

use std::collections::{BTreeMap, BTreeSet};

use http::Method;
use serde_json::Value;

use super::apply::Applier;
use super::manifests::{self, ManifestObject};
use crate::attempt::Judge;
use crate::check::{Detail, Status, StepVerdict};
use crate::cluster::{Address, User};
use crate::error::{Error, Result};
use crate::evidence::{Depth, LabCluster, Workspace, write_files};
use crate::lab::{Apply, Check, Manifest, Step};
use crate::process::Outcome;
use crate::store;

/// A step's files by path.
type Files = BTreeMap<String, String>;

/// What has been found so far. It outlasts a cluster that has to be given up.
#[derive(Default)]
pub struct Progress {
    pub verdicts: Vec<StepVerdict>,
    /// A step's replay stalled with the learner's files and then worked with the lab's, which a hiccup could also cause.
    pub doubtful: bool,
    /// The step and the title of a check whose wait has just run out.
    timed_out_check: Option<(usize, String)>,
    /// The steps that a new cluster is taken through with the learner's own files, since those did them rightly.
    sound_steps: BTreeSet<usize>,
}

#[derive(PartialEq)]
pub(super) enum Ending {
    Finished,
    /// What the learner's files did in earlier steps may be why a later one does not work.
    NeedsNewCluster,
}

/// How far a step got with the learner's files.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Its files are wrong on any cluster.
    Files,
    /// The API server refused one of its objects.
    Refused,
    /// It was judged by what the cluster did.
    Cluster,
    /// Its script failed or a wait ran out, which only the lab's own files can lay at the learner's door.
    Stalled,
}

/// An object that the step being replayed has applied.
struct Applied {
    object: Value,
    namespace: String,
    /// What the cluster had in its place.
    before: Option<Value>,
    has_leftovers: bool,
}

pub(super) struct Replay<'a> {
    lab_cluster: &'a LabCluster<'a>,
    judge: Judge<'a>,
    applier: Applier<'a>,
    /// The files of the steps so far, as replay scripts get them.
    so_far: Files,
    /// Judged steps that the cluster has yet to be taken through. That waits until a later step can use it.
    pending_steps: Vec<&'a Step>,
    applied: Vec<Applied>,
    /// Whether the cluster holds objects of the learner's from steps that are done.
    has_learners_objects: bool,
    /// Whether a failed step has reached the cluster. Its objects are taken back, but not what controllers did with them.
    is_spoilt: bool,
    progress: &'a mut Progress,
}

impl<'a> Replay<'a> {
    pub async fn new(
        lab_cluster: &'a LabCluster<'a>,
        workspace: &'a Workspace,
        progress: &'a mut Progress,
    ) -> Result<Self> {
        Ok(Self {
            lab_cluster,
            judge: Judge { lab_cluster, workspace, on_wait: Some(&|_| {}) },
            applier: Applier::new(lab_cluster).await?,
            so_far: lab_cluster
                .lab
                .files_in("starter")
                .map(|(path, text)| (path.to_owned(), text.to_owned()))
                .collect(),
            pending_steps: lab_cluster.lab.steps[..progress.verdicts.len()].iter().collect(),
            applied: Vec::new(),
            has_learners_objects: false,
            is_spoilt: false,
            progress,
        })
    }

    /// Judges the steps that have no verdict yet.
    pub async fn run(mut self) -> Result<Ending> {
        if !self.catch_up().await? {
            return Ok(Ending::NeedsNewCluster);
        }
        for step in &self.lab_cluster.lab.steps[self.progress.verdicts.len()..] {
            // A doomed replay may wait long for what never comes.
            let verdict = self.judge.at_depth(step, Depth::Files).await?;
            if is_doomed(&verdict) {
                self.pending_steps.push(step);
                self.progress.verdicts.push(verdict);
                continue;
            }
            if !self.catch_up().await? {
                return Ok(Ending::NeedsNewCluster);
            }
            let (verdict, reach) = self.replay(step).await?;
            let failed = verdict.status == Status::Failed;
            if failed && self.is_spoilt && reach != Reach::Files {
                return Ok(Ending::NeedsNewCluster);
            }
            // A wrong answer in a file leaves the cluster as it should be.
            if reach == Reach::Cluster && faults(step, &verdict).all(|check| step.is_about_an_answer(check)) {
                self.progress.sound_steps.insert(step.number);
                self.has_learners_objects |= !step.manifests.is_empty();
                self.applied.clear();
            } else {
                // A manifest that is never applied reaches the cluster through the script.
                let was_performed = matches!(reach, Reach::Cluster | Reach::Stalled);
                self.is_spoilt |= !self.applied.is_empty() || (was_performed && !step.manifests.is_empty());
                self.pending_steps.push(step);
            }
            self.progress.verdicts.push(verdict);
            self.progress.doubtful |= failed && reach == Reach::Stalled;
            if reach == Reach::Stalled && !self.catch_up().await? {
                return Ok(Ending::NeedsNewCluster);
            }
        }
        Ok(Ending::Finished)
    }

    /// Does one step with the learner's files, going only as deep as it is still passing.
    async fn replay(&mut self, step: &'a Step) -> Result<(StepVerdict, Reach)> {
        self.progress.timed_out_check = None;
        let refused = self.apply(step, self.learners_files(step)?).await?;
        if refused.is_some() || step.manifests.iter().all(|manifest| manifest.apply != Apply::Replay) {
            let mut verdict = self.judge.at_depth(step, Depth::Applied).await?;
            let reach = if refused.is_some() { Reach::Refused } else { Reach::Files };
            if let Some(why) = refused.filter(|_| !is_doomed(&verdict)) {
                verdict.add_failure(0, "The manifests can be used", why);
            }
            if is_doomed(&verdict) {
                return Ok((verdict, reach));
            }
        }
        let first = self.perform_and_judge(step).await?;
        if first.0.status != Status::Failed || !self.applied.iter().any(|applied| applied.has_leftovers) {
            return Ok(first);
        }
        // The files cannot tell whether the learner applied them, or replaced the objects, or patched and exported them.
        for Applied { object, namespace, .. } in self.applied.iter().filter(|applied| applied.has_leftovers) {
            let _ = self.applier.replace(object, namespace).await?;
        }
        self.perform_and_judge(step).await
    }

    async fn perform_and_judge(&mut self, step: &Step) -> Result<(StepVerdict, Reach)> {
        if let Some(failed) = self.perform(step).await? {
            let mut verdict = Judge { on_wait: None, ..self.judge }.step(step).await?;
            verdict.checks.iter_mut().for_each(|check| check.waiting = false);
            if let Some(first) = verdict.checks.iter_mut().find(|check| check.is_fault()) {
                first.details.push(Detail { label: "replay".to_owned(), text: failed.summary() });
            }
            return Ok((verdict, Reach::Stalled));
        }
        let verdict = self.judge.step(step).await?;
        let on_cluster_alone = |check: &Check| check.reads.iter().all(|source| source.file().is_none());
        let timed_out = faults(step, &verdict).next().filter(|check| check.wait.is_some() && on_cluster_alone(check));
        self.progress.timed_out_check = timed_out.map(|check| (step.number, check.title.clone()));
        let reach = if timed_out.is_some() { Reach::Stalled } else { Reach::Cluster };
        Ok((verdict, reach))
    }

    fn learners_files(&self, step: &Step) -> Result<Files> {
        let mut files = Files::new();
        for path in step.paths() {
            files.extend(self.judge.workspace.read(path)?.ok().map(|text| (path.to_owned(), text)));
        }
        Ok(files)
    }

    /// Takes the cluster through the pending steps. Gives false if that fails where a new cluster might do better.
    async fn catch_up(&mut self) -> Result<bool> {
        let Err(error) = self.redo_pending_steps().await else { return Ok(true) };
        // On a cluster with nothing of the learner's in it, a failure can only be the lab's or the environment's.
        if !(self.is_spoilt || self.has_learners_objects) || self.lab_cluster.ensure_working().await.is_err() {
            return Err(error);
        }
        if !self.is_spoilt {
            // An object of the learner's, though it passed its own step, may keep the lab's own files from working.
            self.progress.sound_steps.clear();
        }
        Ok(false)
    }

    /// Takes back the last failed replay, then does each pending step: with the lab's own files, unless it is sound.
    async fn redo_pending_steps(&mut self) -> Result<()> {
        self.undo().await?;
        for step in std::mem::take(&mut self.pending_steps) {
            let files = if self.progress.sound_steps.contains(&step.number) {
                self.has_learners_objects |= !step.manifests.is_empty();
                self.learners_files(step)?
            } else {
                let solution = self.lab_cluster.lab.files_in(&step.own("solution"));
                solution.map(|(path, text)| (path.to_owned(), text.to_owned())).collect()
            };
            self.so_far.retain(|path, _| !step.files.contains(path));
            if let Some(why) = self.apply(step, files).await? {
                return Err(Error::lab(format!("the lab's own solution to step {} is refused: {why}", step.id)));
            }
            if let Some(failed) = self.perform(step).await? {
                return Err(Error::lab(format!("the lab's {} {}", step.own("replay.sh"), failed.summary())));
            }
            let timed_out_before =
                |check: &&Check| self.progress.timed_out_check == Some((step.number, check.title.clone()));
            if let Some(check) =
                self.judge.settle(step).await?.filter(|check| self.is_spoilt || timed_out_before(check))
            {
                let message = format!("even with the lab's own files, this never came to hold: {}", check.title);
                return Err(Error::environment(message));
            }
            self.applied.clear();
        }
        Ok(())
    }

    async fn undo(&mut self) -> Result<()> {
        for Applied { object, namespace, before, .. } in std::mem::take(&mut self.applied).into_iter().rev() {
            let address = Address::of(&object, &namespace);
            match (before, self.lab_cluster.api.get(address).await?) {
                (Some(mut before), Ok(now))
                    if now["metadata"]["resourceVersion"] != before["metadata"]["resourceVersion"] =>
                {
                    before["metadata"]["resourceVersion"] = now["metadata"]["resourceVersion"].clone();
                    // If this is refused, the reference manifest is still applied over what is there.
                    let _ = self
                        .lab_cluster
                        .api
                        .send(Method::PUT, address, "", Some(("application/json", &before)))
                        .await?;
                }
                (None, Ok(_)) => self.lab_cluster.api.remove(address).await?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Applies a step's manifests, except the objects that are the replay script's to apply, and cuts each down to its
    /// expected objects for the script. Gives the first reason why one of those could not be used.
    async fn apply(&mut self, step: &Step, mut files: Files) -> Result<Option<String>> {
        let mut outcomes = Vec::new();
        for manifest in &step.manifests {
            for found in manifests::objects(manifest, files.get(&manifest.path).map_or("", String::as_str)) {
                // kubectl goes on after an object that is refused.
                outcomes.push((manifest, self.admit(manifest, &found).await?, found));
            }
            files.insert(manifest.path.clone(), String::new());
        }
        // One may need another that comes after it, and then a learner applies the files a second time.
        if outcomes.iter().skip_while(|(_, outcome, _)| outcome.is_ok()).any(|(_, outcome, _)| outcome.is_ok()) {
            for (manifest, outcome, found) in outcomes.iter_mut().filter(|(_, outcome, _)| outcome.is_err()) {
                *outcome = self.admit(manifest, found).await?;
            }
        }

        let mut first_refusal = None;
        for (Manifest { path, .. }, outcome, found) in outcomes {
            match (found.expected, outcome) {
                (Some(_), Ok(object)) => {
                    let kept = files.entry(path.clone()).or_default();
                    *kept += &format!("{}{object:#}\n", if kept.is_empty() { "" } else { "---\n" });
                }
                (Some(name), Err(why)) => {
                    let what = name.replace('/', " ");
                    first_refusal.get_or_insert_with(|| format!("The {what} in {path} cannot be applied: {why}"));
                    self.lab_cluster.note_refusal(path, name, why);
                }
                (None, _) => {}
            }
        }
        self.so_far.append(&mut files);
        Ok(first_refusal)
    }

    async fn admit(&mut self, manifest: &Manifest, found: &ManifestObject<'_>) -> Result<Result<Value, String>> {
        let object = match found.object.clone() {
            Ok(object) if manifest.apply != Apply::Never => object,
            unapplied => return Ok(unapplied),
        };
        let namespace = manifest.namespace.as_ref().unwrap_or(&self.lab_cluster.lab.namespace);
        let address = Address::of(&object, namespace);
        if found.expected.is_none() {
            let place = if self.lab_cluster.api.is_namespaced(address).await? { address.namespace } else { None };
            if !manifests::may_come_along(&object, place, self.lab_cluster.lab.runs_learner_scripts()) {
                return Ok(Ok(object));
            }
        }
        let before = self.lab_cluster.api.get(address).await?.ok();
        let mut has_leftovers = false;
        if manifest.apply == Apply::Auto || found.expected.is_none() {
            match self.applier.apply(&object, namespace, before.is_none()).await? {
                Ok(stored) => {
                    has_leftovers = before.is_some() && self.applier.has_leftovers(&object, &stored, namespace).await?
                }
                Err(refusal) => return Ok(Err(refusal.message)),
            }
        }
        self.applied.push(Applied { object: object.clone(), namespace: namespace.clone(), before, has_leftovers });
        Ok(Ok(object))
    }

    /// Runs the step's replay script, if it has one, and gives its outcome if it failed.
    async fn perform(&self, step: &Step) -> Result<Option<Outcome>> {
        let script = step.own("replay.sh");
        if !self.lab_cluster.lab.files.contains_key(&script) {
            return Ok(None);
        }
        let dir = store::scratch_dir()?;
        write_files(dir.path(), &self.so_far)?;
        Ok(self
            .lab_cluster
            .run_script(&script, User::Learner, dir.path())
            .await?
            .filter(|outcome| !outcome.succeeded()))
    }
}

fn is_doomed(verdict: &StepVerdict) -> bool {
    verdict.faults().next().is_some()
}

/// The step's checks that were judged and did not pass.
fn faults<'s>(step: &'s Step, verdict: &'s StepVerdict) -> impl Iterator<Item = &'s Check> {
    step.checks.iter().zip(&verdict.checks).filter(|(_, verdict)| verdict.is_fault()).map(|(check, _)| check)
}
