//! Damaging each solved file in turn, to find what no check notices.
//!
//! A changed manifest always fails on the solved cluster, because it is not the one that was applied. That says nothing
//! about the checks, since a learner would apply it. So it is judged as if applied: in memory, then by a dry run, and
//! only if both let it through, by a real replay.

use std::collections::HashSet;

use futures::future::try_join_all;
use http::Method;
use serde_json::Value;

use super::damage::{self, Change, Content, Damage};
use super::edit::Edit;
use super::solved::{Copy, Solved};
use super::{Files, Finding, SelfTest, Trial, labs_fault};
use crate::check::{self, Status, StepVerdict};
use crate::cluster::Address;
use crate::error::Result;
use crate::evidence::{Depth, Fact, as_written, find_object, has_content_of, stored_alone};
use crate::lab::{Apply, Check, Manifest, Shape, Source, Step, TESTS_FILE, Tests};
use crate::text;

struct Mutant {
    path: String,
    damage: Damage,
    /// The numbers of the steps that ask for the file.
    steps: Vec<usize>,
}

enum MutantOutcome {
    Noticed,
    Unnoticed,
    /// The API server makes the same object of it, as when a key with its default value is deleted.
    Harmless,
    /// Only a cluster that has had the mutant applied can tell.
    Undecided,
    /// A check gave no verdict, so a learner who did this would get no score.
    Broke(Finding),
}

#[derive(Default)]
pub(super) struct Mutation {
    noticed: usize,
    free: usize,
    replayed: usize,
    findings: Vec<Finding>,
    reported: HashSet<(String, String)>,
    undecided: Vec<Mutant>,
}

impl Mutant {
    fn title(&self) -> String {
        let line = self.damage.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}  {}", self.path, self.damage.what)
    }

    fn put_into(&self, files: &mut Files) {
        match &self.damage.text {
            Some(text) => files.insert(self.path.clone(), text.clone()),
            None => files.remove(&self.path),
        };
    }

    fn outcome(&self, verdict: &StepVerdict) -> MutantOutcome {
        match verdict.status {
            Status::Passed => MutantOutcome::Unnoticed,
            Status::Failed => MutantOutcome::Noticed,
            Status::Error => MutantOutcome::Broke(Finding::about(format!("{} breaks a check", self.title()), verdict)),
        }
    }
}

impl Mutation {
    /// Judges every mutant that the solved cluster can.
    pub async fn begin(solved: &Solved<'_>, tests: &Tests) -> Result<Self> {
        let (mut mutation, mut used) = (Self::default(), HashSet::new());
        let rules = || tests.free.iter().flat_map(|(file, values)| values.iter().map(move |value| (file, value)));
        for (path, text) in solved.handed_in() {
            super::announce(solved.host(), &format!("Damaging {path}"));
            let manifests = solved.steps_with(path).filter_map(|step| step.manifest(path));
            let objects: Vec<&str> = manifests.flat_map(|manifest| &manifest.objects).map(String::as_str).collect();
            for damage in damage::all(text, Content::of(solved.lab_cluster.lab, path, text), &objects) {
                let frees = |(file, value): &(&String, &String)| {
                    text::matches_glob(file, path) && damage.names.iter().any(|name| covers(value, name))
                };
                if rules().any(|rule| frees(&rule)) {
                    used.extend(rules().filter(frees));
                    mutation.free += 1;
                    continue;
                }
                let steps = solved.steps_with(path).map(|step| step.number).collect();
                let mutant = Mutant { path: path.to_owned(), damage, steps };
                let outcome = judge(solved, &mutant).await?;
                mutation.note(mutant, outcome);
            }
        }
        let stale = rules().filter(|rule| !used.contains(rule));
        let stale =
            stale.map(|(file, value)| format!("{TESTS_FILE} calls `{value}` free, and {file} has no such value"));
        mutation.findings.extend(stale.map(Finding::new));
        Ok(mutation)
    }

    fn note(&mut self, mutant: Mutant, outcome: MutantOutcome) {
        match outcome {
            MutantOutcome::Noticed => self.noticed += 1,
            MutantOutcome::Unnoticed => self.report(&mutant),
            MutantOutcome::Harmless => {}
            MutantOutcome::Undecided => self.undecided.push(mutant),
            MutantOutcome::Broke(finding) => self.findings.push(finding),
        }
    }

    /// A value that nothing checks is one finding, however many kinds of damage to it go unnoticed.
    fn report(&mut self, mutant: &Mutant) {
        let name = mutant.damage.names.first().filter(|_| mutant.damage.change.is_some());
        if self.reported.insert((mutant.path.clone(), name.cloned().unwrap_or_else(|| mutant.title()))) {
            self.findings.push(Finding::new(format!("unnoticed: {}", mutant.title())));
        }
    }

    /// Replays the rest. As one mistake costs one step, a replay takes a mutant for each step at once.
    pub async fn finish(mut self, name: String, self_test: &SelfTest<'_>, seed: &str, solved: &Files) -> Result<Trial> {
        self.replayed = self.undecided.len();
        while !self.undecided.is_empty() {
            let batches = batches(std::mem::take(&mut self.undecided));
            let replays = batches.into_iter().map(|batch| replay(self_test, seed, solved, batch));
            for (mutant, outcome) in try_join_all(replays).await?.into_iter().flatten() {
                self.note(mutant, outcome);
            }
        }
        let Self { noticed, free, replayed, findings, .. } = self;
        let mut claim = format!("all damage is noticed ({noticed} noticed, {free} free, {replayed} took a replay)");
        let steps = self_test.load(seed)?.steps;
        let fileless: Vec<&str> =
            steps.iter().filter(|step| step.paths().next().is_none()).map(|step| step.id.as_str()).collect();
        if !fileless.is_empty() {
            claim += &format!("; only variants can test the steps that leave no file: {}", fileless.join(", "));
        }
        Ok(Trial::new(name, claim, findings))
    }
}

/// Whether a pattern names this value or one above it.
fn covers(pattern: &str, name: &str) -> bool {
    ["", ".*", "[*"].iter().any(|below| text::matches_glob(&format!("{pattern}{below}"), name))
}

async fn judge(solved: &Solved<'_>, mutant: &Mutant) -> Result<MutantOutcome> {
    let mut files = solved.files.clone();
    mutant.put_into(&mut files);
    let (copy, mut outcome) = (Copy::of(solved.host(), &files)?, MutantOutcome::Unnoticed);
    for step in solved.steps_with(&mutant.path) {
        let here = match (step.manifest(&mutant.path), &mutant.damage.change) {
            (Some(manifest), Some(change)) => as_if_applied(solved, step, &copy, mutant, manifest, change).await?,
            _ => mutant.outcome(&solved.check(step, &copy, |path| path == mutant.path, |_| true).await?),
        };
        match here {
            MutantOutcome::Unnoticed => {}
            MutantOutcome::Undecided => outcome = here,
            MutantOutcome::Noticed | MutantOutcome::Harmless | MutantOutcome::Broke(_) => return Ok(here),
        }
    }
    Ok(outcome)
}

async fn as_if_applied(
    solved: &Solved<'_>,
    step: &Step,
    copy: &Copy,
    mutant: &Mutant,
    manifest: &Manifest,
    change: &Change,
) -> Result<MutantOutcome> {
    let mut facts = solved.facts(step, copy, Depth::Files, |source| source.file() == Some(&mutant.path)).await?;
    let namespace = manifest.namespace.as_ref().unwrap_or(&solved.lab_cluster.lab.namespace);
    // What a deleted key becomes, only the API server knows.
    let defaulted = match change.edit {
        Edit::Delete => stored_alone(&solved.lab_cluster.api, &change.after, namespace).await?.ok(),
        _ => None,
    };
    let is_changed =
        |name: &str| find_object(&solved.files[&mutant.path], name).is_ok_and(|found| found.value == change.before);
    for (source, fact) in &mut facts {
        if let (Source::File(file), Fact::Found(stored)) = (source, fact)
            && (file.path == mutant.path
                && file.shape == Shape::Applied
                && file.object.as_deref().is_some_and(is_changed))
        {
            // An object counts as applied only in the namespace that the lab names.
            if text::path_text(&change.path) == "metadata.namespace"
                && change.edit != Edit::Delete
                && stored.document.value["metadata"]["namespace"].is_string()
            {
                return Ok(MutantOutcome::Noticed);
            }
            let default = defaulted.as_ref().and_then(|defaulted| text::value_at(defaulted, &change.path));
            default.cloned().map_or(change.edit.clone(), Edit::Set).make(&mut stored.document.value, &change.path);
        }
    }
    // The cluster's side of the evidence is still that of the solution, so a check that reads it proves nothing here.
    let reads_cluster = |check: &Check| check.reads.iter().any(|source| Depth::of(source) > Depth::Applied);
    let verdict = check::check_step(step, &facts, false);
    let sound = step.checks.iter().zip(verdict.checks).filter(|(check, _)| !reads_cluster(check));
    let verdict = StepVerdict::new(step, sound.map(|(_, verdict)| verdict).collect());
    if verdict.status == Status::Failed {
        return Ok(MutantOutcome::Noticed);
    }
    if manifest.apply != Apply::Never && is_refused(solved, namespace, change).await? {
        return Ok(MutantOutcome::Noticed);
    }
    if let Some(defaulted) = defaulted
        && stored_alone(&solved.lab_cluster.api, &change.before, namespace)
            .await?
            .is_ok_and(|whole| has_content_of(&whole, &defaulted))
    {
        return Ok(MutantOutcome::Harmless);
    }
    Ok(if step.checks.iter().any(reads_cluster) { MutantOutcome::Undecided } else { mutant.outcome(&verdict) })
}

/// Whether the API server finds the mutant invalid, and the solution not. A create is validated before it can clash.
async fn is_refused(solved: &Solved<'_>, namespace: &str, change: &Change) -> Result<bool> {
    let is_valid = async |object: &Value| -> Result<bool> {
        let (object, query) = (as_written(object), "?dryRun=All&fieldValidation=Strict");
        let address = Address { name: None, ..Address::of(&object, namespace) };
        let reply =
            solved.lab_cluster.api.send(Method::POST, address, query, Some(("application/json", &object))).await?;
        Ok(reply.err().is_none_or(|refusal| refusal.code == 409))
    };
    Ok(!is_valid(&change.after).await? && is_valid(&change.before).await?)
}

/// Groups in which no two mutants share a step, each in the order of the steps.
fn batches(mut mutants: Vec<Mutant>) -> Vec<Vec<Mutant>> {
    mutants.sort_by(|a, b| a.steps.cmp(&b.steps));
    let mut batches: Vec<Vec<Mutant>> = Vec::new();
    for mutant in mutants {
        let has_room = |batch: &&mut Vec<Mutant>| batch.iter().all(|other| other.steps.last() < mutant.steps.first());
        match batches.iter_mut().find(has_room) {
            Some(batch) => batch.push(mutant),
            None => batches.push(vec![mutant]),
        }
    }
    batches
}

async fn replay(
    self_test: &SelfTest<'_>,
    seed: &str,
    solved: &Files,
    batch: Vec<Mutant>,
) -> Result<Vec<(Mutant, MutantOutcome)>> {
    let (mut lab, mut files) = (self_test.load(seed)?, solved.clone());
    batch.iter().for_each(|mutant| mutant.put_into(&mut files));
    lab.steps.truncate(batch.iter().flat_map(|mutant| &mutant.steps).max().copied().unwrap_or_default());
    let titles = batch.iter().map(Mutant::title).collect::<Vec<_>>().join("; ");
    let verdicts = labs_fault(self_test.replay(&lab, &files, &titles).await)?;

    // Damage that went unnoticed stays in the cluster, and may be why a later step failed.
    let mut tainted = false;
    let decide = |mutant: Mutant| {
        let worst = verdicts
            .as_ref()
            .map(|all| mutant.steps.iter().map(|number| &all[number - 1]).max_by_key(|verdict| verdict.status));
        let outcome = match worst.map(|worst| worst.map_or(MutantOutcome::Unnoticed, |verdict| mutant.outcome(verdict)))
        {
            Ok(MutantOutcome::Unnoticed) => MutantOutcome::Unnoticed,
            _ if tainted => MutantOutcome::Undecided,
            Ok(outcome) => outcome,
            Err(fault) => {
                MutantOutcome::Broke(Finding::new(format!("`grade` gives no score for {titles}: {}", fault.message)))
            }
        };
        tainted |= !matches!(outcome, MutantOutcome::Noticed);
        (mutant, outcome)
    };
    Ok(batch.into_iter().map(decide).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_free_value_covers_what_is_below_it_and_no_neighbour() {
        assert!(
            covers("spec.ports", "spec.ports[0].name") && covers("spec", "spec.a") && covers("*.image", "a[1].image")
        );
        assert!(!covers("spec.port", "spec.ports[0]") && !covers("name", "metadata.name"));
    }
}
