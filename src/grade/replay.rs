//! Taking a fresh cluster through a lab with a submission's files, so that one mistake costs one step.

use std::collections::BTreeMap;

use http::Method;
use serde_json::{Value, json};

use super::manifests::{Expected, expected};
use crate::attempt::Judge;
use crate::check::{Detail, Status, StepVerdict};
use crate::cluster::{Address, Api, User};
use crate::error::{Doing, Error, Result};
use crate::evidence::{Depth, Site, Workspace, write_files};
use crate::lab::{Apply, Check, Step};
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
    outwaited: Option<(usize, String)>,
}

#[derive(PartialEq)]
pub(super) enum Ending {
    Finished,
    /// An object of the learner's, though it passed its own step, may be what keeps the lab's own files from working.
    NeedsNewCluster,
}

pub(super) struct Replay<'a> {
    site: &'a Site<'a>,
    judge: Judge<'a>,
    learner: Api,
    /// The files of the steps so far, as replay scripts get them.
    so_far: Files,
    /// Failed steps whose reference state is still to be made. That waits until a later step can use it.
    owed: Vec<&'a Step>,
    /// Each object of the last step replayed, and what the cluster had in its place before.
    displaced: Vec<(Value, String, Option<Value>)>,
    /// Whether the cluster holds objects of the learner's from steps that are done.
    has_learners_objects: bool,
    /// Whether the lab's own files are being replayed.
    is_paying: bool,
    progress: &'a mut Progress,
}

impl<'a> Replay<'a> {
    pub async fn new(site: &'a Site<'a>, workspace: &'a Workspace, progress: &'a mut Progress) -> Result<Self> {
        let judge = Judge { site, workspace, on_wait: Some(&|_| {}) };
        let so_far = site.lab.files_in("starter").map(|(path, text)| (path.to_owned(), text.to_owned())).collect();
        let learner = site.cluster.api(User::Learner).await?;
        Ok(Self {
            site,
            judge,
            learner,
            so_far,
            owed: Vec::new(),
            displaced: Vec::new(),
            has_learners_objects: false,
            is_paying: false,
            progress,
        })
    }

    /// Judges the steps that have no verdict yet.
    pub async fn run(mut self) -> Result<Ending> {
        let (done, to_do) = self.site.lab.steps.split_at(self.progress.verdicts.len());
        self.owed.extend(done);
        let judged = async {
            // On a cluster with nothing of the learner's in it, a failure can only be the lab's or the environment's.
            self.pay_debts().await?;
            for step in to_do {
                let (verdict, stalled) = self.step(step).await?;
                let failed = verdict.status == Status::Failed;
                self.progress.verdicts.push(verdict);
                if stalled {
                    self.pay_debts().await?;
                    self.progress.doubtful |= failed;
                }
            }
            Ok(())
        };
        match judged.await {
            Err(_) if self.is_paying && self.has_learners_objects && self.site.expect_working().await.is_ok() => {
                Ok(Ending::NeedsNewCluster)
            }
            other => other.map(|()| Ending::Finished),
        }
    }

    /// Goes only as deep as the step is still passing, since a doomed replay may wait long for what never comes.
    /// Also says whether the replay script failed or a wait ran out, which only the lab's own files can lay at the learner's door.
    async fn step(&mut self, step: &'a Step) -> Result<(StepVerdict, bool)> {
        let is_doomed = |verdict: &StepVerdict| verdict.faults().next().is_some();
        let verdict = self.judge.at_depth(step, Depth::Files).await?;
        if is_doomed(&verdict) {
            self.owed.push(step);
            return Ok((verdict, false));
        }

        self.pay_debts().await?;
        let mut files = Files::new();
        for path in step.paths() {
            files.extend(self.judge.workspace.read(path)?.ok().map(|text| (path.to_owned(), text)));
        }
        let refused = self.apply(step, files).await?;
        let applied_by_script = step.manifests.iter().any(|manifest| manifest.apply == Apply::Replay);
        if !applied_by_script || refused.is_some() {
            let mut verdict = self.judge.at_depth(step, Depth::Applied).await?;
            if let Some(why) = refused.filter(|_| !is_doomed(&verdict)) {
                verdict
                    .checks
                    .insert(0, crate::check::CheckVerdict::new("The manifests can be used", Status::Failed, why));
                verdict = StepVerdict::new(step, verdict.checks);
            }
            if is_doomed(&verdict) {
                self.owed.push(step);
                return Ok((verdict, false));
            }
        }

        if let Some(failed) = self.perform(step).await? {
            let mut verdict = Judge { on_wait: None, ..self.judge }.step(step).await?;
            let first = verdict.checks.iter_mut().find(|check| check.is_fault());
            first
                .into_iter()
                .for_each(|check| check.details.push(Detail { label: "replay".to_owned(), text: failed.summary() }));
            self.owed.push(step);
            return Ok((verdict, true));
        }

        let verdict = self.judge.step(step).await?;
        let faults = || step.checks.iter().zip(&verdict.checks).filter(|(_, verdict)| verdict.is_fault());
        let on_cluster_alone = |check: &Check| check.reads.iter().all(|source| source.file().is_none());
        let outwaited = faults().next().filter(|(check, _)| check.wait.is_some() && on_cluster_alone(check));
        self.progress.outwaited = outwaited.map(|(check, _)| (step.number, check.title.clone()));
        // A wrong answer in a file leaves the cluster as it should be.
        if faults().all(|(check, _)| step.is_about_an_answer(check)) {
            self.has_learners_objects |= !step.manifests.is_empty();
            self.displaced.clear();
        } else {
            self.owed.push(step);
        }
        Ok((verdict, self.progress.outwaited.is_some()))
    }

    /// Takes back the last failed replay, then replays each failed step with the lab's own files.
    async fn pay_debts(&mut self) -> Result<()> {
        self.is_paying = true;
        self.undo().await?;
        for step in std::mem::take(&mut self.owed) {
            let solution =
                self.site.lab.files_in(&step.own("solution")).map(|(path, text)| (path.to_owned(), text.to_owned()));
            self.so_far.retain(|path, _| !step.files.contains(path));
            if let Some(why) = self.apply(step, solution.collect()).await? {
                return Err(Error::lab(format!("the lab's own solution to step {} is refused: {why}", step.id)));
            }
            if let Some(failed) = self.perform(step).await? {
                return Err(Error::lab(format!("the lab's {} {}", step.own("replay.sh"), failed.summary())));
            }
            let pending = self.judge.settle(step).await?;
            if let Some(check) =
                pending.filter(|check| self.progress.outwaited == Some((step.number, check.title.clone())))
            {
                return Err(Error::environment(format!(
                    "even with the lab's own files, this never came to hold: {}",
                    check.title
                )));
            }
            self.displaced.clear();
        }
        self.is_paying = false;
        Ok(())
    }

    async fn undo(&mut self) -> Result<()> {
        for (object, namespace, before) in std::mem::take(&mut self.displaced).into_iter().rev() {
            let address = Address::of(&object, &namespace);
            match (before, self.site.api.get(address).await?) {
                (Some(mut before), Ok(now))
                    if now["metadata"]["resourceVersion"] != before["metadata"]["resourceVersion"] =>
                {
                    before["metadata"]["resourceVersion"] = now["metadata"]["resourceVersion"].clone();
                    // If this is refused, the reference manifest is still applied over what is there.
                    let _ = self.site.api.send(Method::PUT, address, "", Some(("application/json", &before))).await?;
                }
                (None, Ok(_)) => self.site.api.remove(address).await?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Cuts a step's manifests down to the expected objects, and applies those that are not the replay script's to apply.
    /// Gives the first reason why one could not be used.
    async fn apply(&mut self, step: &Step, mut files: Files) -> Result<Option<String>> {
        let mut first_refusal = None;
        for manifest in &step.manifests {
            let mut kept = Vec::new();
            for found in expected(manifest, files.get(&manifest.path).map_or("", String::as_str)) {
                match self.admit(&found).await? {
                    Ok(object) => kept.push(format!("{object:#}\n")),
                    Err(why) => {
                        first_refusal.get_or_insert_with(|| {
                            format!(
                                "The {} in {} cannot be applied: {why}",
                                found.name.replace('/', " "),
                                manifest.path
                            )
                        });
                        self.site.note_refusal(&manifest.path, found.name, why);
                    }
                }
            }
            files.insert(manifest.path.clone(), kept.join("---\n"));
        }
        self.so_far.append(&mut files);
        Ok(first_refusal)
    }

    async fn admit<'e>(&mut self, found: &'e Expected<'_>) -> Result<Result<&'e Value, String>> {
        let object = match &found.object {
            Ok(object) if found.manifest.apply == Apply::Never => return Ok(Ok(object)),
            Ok(object) => object,
            Err(why) => return Ok(Err(why.clone())),
        };
        let namespace = found.manifest.namespace.as_ref().unwrap_or(&self.site.lab.namespace);
        let address = Address::of(object, namespace);
        let before = self.site.api.get(address).await?.ok();
        self.displaced.push((object.clone(), namespace.clone(), before));
        if found.manifest.apply == Apply::Replay {
            return Ok(Ok(object));
        }
        let mut reply = self.learner.apply(object, namespace).await?;
        // Making the namespace is a command of the learner's that leaves no file.
        if reply.as_ref().is_err_and(|refusal| refusal.code == 404 && refusal.status["details"]["kind"] == "namespaces")
        {
            let made = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": namespace } });
            self.learner.apply(&made, "").await?.doing(format!("make the namespace {namespace}"))?;
            reply = self.learner.apply(object, namespace).await?;
        }
        Ok(reply.map(|_| object).map_err(|refusal| refusal.message))
    }

    /// Runs the step's replay script, if it has one, and gives its outcome if it failed.
    async fn perform(&self, step: &Step) -> Result<Option<Outcome>> {
        let script = step.own("replay.sh");
        if !self.site.lab.files.contains_key(&script) {
            return Ok(None);
        }
        let dir = store::scratch_dir()?;
        write_files(dir.path(), &self.so_far)?;
        Ok(self.site.run_script(&script, User::Learner, dir.path()).await?.filter(|outcome| !outcome.succeeded()))
    }
}
