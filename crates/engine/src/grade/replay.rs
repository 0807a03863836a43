//! Taking a fresh cluster through a lab with a submission's files, so that one mistake costs one step.

use std::collections::BTreeMap;
use std::path::PathBuf;

use http::Method;
use serde_json::Value;

use super::apply::Applier;
use super::manifests::{self, ManifestObject};
use crate::check::{self, Detail, Status, StepVerdict};
use crate::cluster::{Address, Backend, Cluster, Plan, TemporaryCluster, User};
use crate::error::{Error, Fault, Result};
use crate::evidence::{Depth, LabCluster, Workspace};
use crate::host::Host;
use crate::judge::Judge;
use crate::lab::{Apply, Check, Lab, Manifest, Step};
use crate::process::Outcome;
use crate::replay::{Author, Next, Reach, ReplayState, Replayed};
use crate::store::write_files;

/// A step's files by path.
type Files = BTreeMap<String, String>;

/// What a replay is about to do.
pub(super) enum Stage<'a> {
    /// Bring a cluster to where the next step begins.
    Preparing,
    /// Judge the next step of this state with the learner's files.
    Judging(&'a ReplayState),
    /// Wait for the cluster to finish the step with this number, which has its verdict, by checks that read the learner's files.
    Settling(&'a ReplayState, usize),
    /// Look again at a check that is waiting for a controller.
    Waiting,
}

pub(super) struct Replay<'a> {
    pub host: &'a Host,
    pub lab: &'a Lab,
    pub backend: Backend,
    pub workspace: &'a Workspace,
    /// Folders that no learner's script may see.
    pub secrets: &'a [PathBuf],
    pub on_stage: &'a dyn Fn(Stage),
}

/// Replays files that can be trusted, in this process.
pub async fn replay(host: &Host, lab: &Lab, backend: Backend, workspace: &Workspace) -> Result<Vec<StepVerdict>> {
    let replay = Replay { host, lab, backend, workspace, secrets: &[], on_stage: &|_| {} };
    Ok(replay.finish(ReplayState::default()).await?.verdicts)
}

/// A cluster on which the lab's own files have done every step.
pub async fn solved_cluster(host: &Host, lab: &Lab, backend: Backend) -> Result<TemporaryCluster> {
    let (temporary, empty) = (Cluster::temporary(host, Plan::for_replay(backend, lab)).await?, host.scratch_dir()?);
    let replay =
        Replay { host, lab, backend, workspace: &Workspace::open(empty.path())?, secrets: &[], on_stage: &|_| {} };
    let mut state = ReplayState::with_pending_steps(lab.steps.len());
    let solved = replay.with_run(&temporary.cluster, &mut state, async |mut run| run.redo_pending_steps().await).await;
    temporary.cluster.explain(solved).await.map(|()| temporary)
}

#[derive(PartialEq)]
enum Ending {
    Finished,
    /// What the learner's files did in earlier steps may be why a later one does not work.
    NeedsNewCluster,
}

impl Replay<'_> {
    /// Judges the steps that have no verdict yet, on as many new clusters as that takes.
    pub async fn finish(&self, mut state: ReplayState) -> Result<ReplayState> {
        if self.lab.steps.iter().all(|step| self.lab.needs_hand_in(step)) {
            state.verdicts = self.lab.steps.iter().map(check::needing_hand_in).collect();
            return Ok(state);
        }
        loop {
            (self.on_stage)(Stage::Preparing);
            let temporary = Cluster::temporary(self.host, Plan::for_replay(self.backend, self.lab)).await?;
            state.begin_cluster();
            let ending = self.with_run(&temporary.cluster, &mut state, async |run| run.judge_steps().await).await;
            if temporary.cluster.explain(ending).await? == Ending::Finished {
                let verdicts = self.lab.steps.iter().zip(std::mem::take(&mut state.verdicts));
                state.verdicts =
                    verdicts.map(|(step, verdict)| check::without_labs_own_work(self.lab, step, verdict)).collect();
                return Ok(state);
            }
            tracing::debug!(step = state.next_step(), "going on with a new cluster");
        }
    }

    /// Sets the lab up on a new cluster, and does `work` there.
    async fn with_run<T>(
        &self,
        cluster: &Cluster,
        state: &mut ReplayState,
        work: impl AsyncFnOnce(ClusterRun<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut lab_cluster = LabCluster::new(self.lab, cluster).await?;
        lab_cluster.replayed = true;
        lab_cluster.secrets = self.secrets.to_vec();
        lab_cluster.set_up().await?;
        let on_wait = |_: &Check| (self.on_stage)(Stage::Waiting);
        let run = ClusterRun {
            lab_cluster: &lab_cluster,
            judge: Judge { lab_cluster: &lab_cluster, workspace: self.workspace, on_wait: Some(&on_wait) },
            applier: Applier::new(&lab_cluster).await?,
            so_far: self.lab.files_in("starter").map(|(path, text)| (path.to_owned(), text.to_owned())).collect(),
            applied: Vec::new(),
            state,
            on_stage: self.on_stage,
        };
        let done = work(run).await?;
        lab_cluster.ensure_working().await.map(|()| done)
    }
}

/// An object that the step being replayed has applied.
struct Applied {
    object: Value,
    namespace: String,
    /// What the cluster had in its place.
    before: Option<Value>,
    has_leftovers: bool,
}

/// The part of a replay that one cluster serves for.
struct ClusterRun<'a> {
    lab_cluster: &'a LabCluster<'a>,
    judge: Judge<'a>,
    applier: Applier<'a>,
    /// The files of the steps so far, as replay scripts get them.
    so_far: Files,
    applied: Vec<Applied>,
    state: &'a mut ReplayState,
    on_stage: &'a dyn Fn(Stage),
}

impl<'a> ClusterRun<'a> {
    async fn judge_steps(mut self) -> Result<Ending> {
        if !self.catch_up().await? {
            return Ok(Ending::NeedsNewCluster);
        }
        for step in &self.lab_cluster.lab.steps[self.state.next_step() - 1..] {
            if self.lab_cluster.lab.needs_hand_in(step) {
                self.state.fail_unreplayed(check::needing_hand_in(step));
                continue;
            }
            // Replaying files that are wrong may wait long for what never comes.
            (self.on_stage)(Stage::Judging(self.state));
            let verdict = self.judge.at_depth(step, Depth::Files).await?;
            if has_fault(&verdict) && (!step.has_partial_credit() || self.learners_files(step)?.is_empty()) {
                self.state.fail_unreplayed(verdict);
                continue;
            }
            if !self.catch_up().await? {
                return Ok(Ending::NeedsNewCluster);
            }
            // The learner's files of an earlier step may have left the cluster unfit for it, and the verdict then says so.
            match self.lab_cluster.begin(step, true).await {
                Err(error) if error.fault == Fault::Lab && step.number > 1 => tracing::debug!("{error}"),
                other => other?,
            }
            (self.on_stage)(Stage::Judging(self.state));
            let (verdict, reach) = self.replay(step).await?;
            let replayed = Replayed {
                verdict,
                reach,
                replays_files: self.lab_cluster.lab.replays_files(step),
                applied_objects: !self.applied.is_empty(),
            };
            match self.state.record(replayed) {
                Next::Keep => self.applied.clear(),
                Next::Defer => {}
                Next::RedoNow if self.catch_up().await? => {}
                Next::RedoNow | Next::NewCluster => return Ok(Ending::NeedsNewCluster),
            }
        }
        (self.on_stage)(Stage::Preparing);
        Ok(Ending::Finished)
    }

    /// Does one step with the learner's files, going only as deep as it can still earn something.
    async fn replay(&mut self, step: &'a Step) -> Result<(StepVerdict, Reach)> {
        let refused = self.apply(step, self.learners_files(step)?).await?;
        if step.has_partial_credit() {
            let (mut verdict, reach) = self.perform_in_any_way(step).await?;
            if let Some(why) = refused.filter(|_| !has_fault(&verdict)) {
                verdict.add_failure(0, "The manifests can be used", why);
                return Ok((verdict, Reach::Cluster { is_right: false }));
            }
            return Ok((verdict, reach));
        }
        if refused.is_some() || step.manifests.iter().all(|manifest| manifest.apply != Apply::Replay) {
            let mut verdict = self.judge.at_depth(step, Depth::Applied).await?;
            let reach = if refused.is_some() { Reach::Refused } else { Reach::Files };
            if let Some(why) = refused.filter(|_| !has_fault(&verdict)) {
                verdict.add_failure(0, "The manifests can be used", why);
            }
            if has_fault(&verdict) {
                return Ok((verdict, reach));
            }
        }
        self.perform_in_any_way(step).await
    }

    async fn perform_in_any_way(&mut self, step: &Step) -> Result<(StepVerdict, Reach)> {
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
            return Ok((verdict, Reach::Stalled { timed_out_check: None }));
        }
        let verdict = self.judge.step(step).await?;
        let reach = match faults(step, &verdict).next() {
            Some((index, check)) if check.wait.is_some() && !check.reads_file() => {
                Reach::Stalled { timed_out_check: Some(index) }
            }
            _ => Reach::Cluster { is_right: faults(step, &verdict).all(|(_, check)| step.is_about_an_answer(check)) },
        };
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
        (self.on_stage)(Stage::Preparing);
        let Err(error) = self.redo_pending_steps().await else { return Ok(true) };
        let is_worth_retrying = self.lab_cluster.ensure_working().await.is_ok() && self.state.retries_pending_steps();
        if is_worth_retrying { Ok(false) } else { Err(error) }
    }

    /// Takes back the last failed replay, then does each pending step.
    async fn redo_pending_steps(&mut self) -> Result<()> {
        self.undo().await?;
        let steps = &self.lab_cluster.lab.steps;
        while let Some((number, author)) =
            self.state.take_pending_step(|number| self.lab_cluster.lab.replays_files(&steps[number - 1]))
        {
            let step = &steps[number - 1];
            self.lab_cluster.begin(step, true).await?;
            let files = if author == Author::Learner {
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
                return Err(Error::lab(format!(
                    "the lab's {} {}",
                    self.script(step).unwrap_or_default(),
                    failed.summary()
                )));
            }
            if let Some(index) =
                self.settle(step).await?.filter(|index| self.state.is_timeout_a_failure(number, *index))
            {
                let check = &step.checks[index];
                let message = format!("even with the lab's own files, this never came to hold: {}", check.title);
                return Err(Error::environment(message));
            }
            self.applied.clear();
        }
        Ok(())
    }

    /// Waits for the controllers to finish a step. Gives the position of the check that never came to hold, if any.
    async fn settle(&self, step: &Step) -> Result<Option<usize>> {
        let timed_out = if self.state.is_oversized(step.number) {
            // If the lab's own files pass the limit too, that is how it shows.
            let dir = self.lab_cluster.cluster.host.scratch_dir()?;
            write_files(dir.path(), &self.so_far)?;
            Judge { workspace: &Workspace::open(dir.path())?, ..self.judge }.settle(step).await?
        } else {
            (self.on_stage)(Stage::Settling(self.state, step.number));
            let timed_out = self.judge.settle(step).await?;
            (self.on_stage)(Stage::Preparing);
            timed_out
        };
        Ok(timed_out.and_then(|timed_out| step.checks.iter().position(|check| std::ptr::eq(check, timed_out))))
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
        let mut object = match found.object.clone() {
            Ok(object) if manifest.apply != Apply::Never => object,
            unapplied => return Ok(unapplied),
        };
        if let Some(placement) = &found.placement {
            object = placement.carry_over(&object, self.lab_cluster).await?;
        }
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

    /// A step that needs a hand-in is done only for the sake of later ones, and its solution will do for that.
    fn script(&self, step: &Step) -> Option<String> {
        let names = ["replay.sh"].into_iter().chain(self.lab_cluster.lab.needs_hand_in(step).then_some("solve.sh"));
        names.map(|name| step.own(name)).find(|path| self.lab_cluster.lab.files.contains_key(path))
    }

    /// Runs the step's replay script, if it has one, and gives its outcome if it failed.
    async fn perform(&self, step: &Step) -> Result<Option<Outcome>> {
        let Some(script) = self.script(step) else { return Ok(None) };
        let dir = self.lab_cluster.cluster.host.scratch_dir()?;
        write_files(dir.path(), self.lab_cluster.lab.binaries_in("starter"))?;
        write_files(dir.path(), &self.so_far)?;
        Ok(self
            .lab_cluster
            .run_script(&script, User::Learner, dir.path())
            .await?
            .filter(|outcome| !outcome.succeeded()))
    }
}

fn has_fault(verdict: &StepVerdict) -> bool {
    verdict.faults().next().is_some()
}

/// The step's checks that were judged and did not pass, each with its position.
fn faults<'s>(step: &'s Step, verdict: &'s StepVerdict) -> impl Iterator<Item = (usize, &'s Check)> {
    step.checks
        .iter()
        .enumerate()
        .zip(&verdict.checks)
        .filter(|(_, verdict)| verdict.is_fault())
        .map(|(check, _)| check)
}
