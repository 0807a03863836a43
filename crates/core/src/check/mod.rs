//! Checks and evidence in, verdicts out. Nothing here does I/O.

mod bindings;
mod explanation;
mod judging;
mod likeness;
mod moments;
mod overrides;
mod partial_credit;
mod requirement;
mod short_forms;
mod stall;
#[cfg(test)]
mod tests;
mod typed_answer;
mod verdict;

pub use bindings::Bindings;
pub use likeness::uids;
pub use overrides::Overridden;
pub use partial_credit::{needing_hand_in, without_labs_own_work};
pub use stall::{Stall, give_up_on_stalls};
pub use verdict::{
    AttemptSummary, CheckVerdict, Detail, DomainScore, Judged, REPORT_VERSION, Report, ShardOf, Status, StepVerdict,
    Submission,
};

use crate::lab::{Check, Credit, Source, Step, Test};
use crate::record::{Depth, Fact, Facts, Missing};

/// Judges a step. `replayed` says that the learner's files were made on another cluster.
pub fn check_step(step: &Step, facts: &Facts, replayed: bool) -> StepVerdict {
    let mut scopes: Vec<Bindings> =
        step.scopes.iter().map(|check_scope| Bindings::bind(check_scope, facts, replayed)).collect();
    let mut reported: Vec<(Option<&str>, &Missing)> = Vec::new();
    let mut undone: Vec<Credit> = Vec::new();
    let mut has_begun = true;
    let verdicts = step.checks.iter().map(|check| {
        let unavailable = check.reads.iter().filter_map(|source| match facts.get(source) {
            Some(Fact::Missing(missing)) => Some((source.file(), missing)),
            _ => None,
        });
        let why = "Not checked, because another check of this step has to pass first.";
        let skipped = || CheckVerdict { skipped: true, ..CheckVerdict::new(&check.title, Status::Failed, why) };
        // One missing file is said once, however many checks read it.
        let mut verdict = match unavailable.clone().find(|missing| !reported.contains(missing)) {
            _ if !has_begun => skipped(),
            Some((file, missing)) => {
                reported.push((file, missing));
                lacking(check, file, missing)
            }
            None if unavailable.count() > 0
                || check.reads.iter().any(|source| !matches!(facts.get(source), Some(Fact::Found(_)))) =>
            {
                skipped()
            }
            None => match judging::run(check, &mut scopes[check.scope]) {
                // A right prediction must not be called wrong because what it predicts has yet to be done.
                failed if failed.status == Status::Failed && undone.iter().any(|work| needs_the_work(check, *work)) => {
                    CheckVerdict { waiting: failed.waiting && failed.file.is_none(), stall: failed.stall, ..skipped() }
                }
                verdict => verdict,
            },
        };
        verdict.id.clone_from(&check.id);
        verdict.hidden = check.credit.is_hidden;
        verdict.look.take_if(|look| replayed && explanation::needs_an_attempt(look));
        has_begun &= !(matches!(check.test, Test::Begun { .. }) && verdict.is_fault());
        undone.extend((verdict.is_fault() && !step.is_about_an_answer(check)).then_some(check.credit));
        verdict
    });
    let mut verdicts: Vec<CheckVerdict> = verdicts.collect();
    partial_credit::give_points(step, &mut verdicts);
    StepVerdict::new(step, verdicts)
}

/// Adds to a failed verdict what the learner has deleted, in words that follow "You deleted".
pub fn name_deletion(verdict: &mut StepVerdict, what: &str, advice: Option<&str>) {
    // A mistake in a file is still a mistake, and stays the first thing to be said.
    let is_mistake = verdict.faults().next().is_some_and(|first| first.line.is_some());
    let at = if is_mistake { verdict.checks.len() } else { 0 };
    let advice = advice.map(|advice| format!(" {advice}")).unwrap_or_default();
    verdict.add_failure(at, "The cluster has what the step needs", format!("You deleted {what}.{advice}"));
}

/// Whether the check compares a file with the cluster, or waits for a controller to act on work with that credit.
/// Work with other points of its own is another part of the task, and no reason for losing these.
fn needs_the_work(check: &Check, work: Credit) -> bool {
    let is_apart = work != check.credit && work.points.is_some() && check.credit.points.is_some();
    let reads_file = check.reads.iter().any(|source| matches!(source, Source::File(_)));
    check.wait.is_some() && !is_apart
        || reads_file && check.reads.iter().any(|source| Depth::of(source) == Depth::Cluster)
}

fn lacking(check: &Check, file: Option<&str>, missing: &Missing) -> CheckVerdict {
    CheckVerdict {
        waiting: check.wait.is_some() && file.is_none(),
        stall: matches!(check.test, Test::Why(_)).then(|| crate::kubernetes::stall_without(&check.reads)),
        file: file.map(str::to_owned),
        line: missing.line,
        found: missing.found.clone(),
        look: missing.look.clone().or_else(|| check.look.clone()),
        ..CheckVerdict::new(&check.title, Status::Failed, &missing.message)
    }
}

/// The first check that is waiting for a controller, unless nothing that the controller does can change the score.
pub fn worth_waiting_for<'a>(step: &'a Step, verdict: &StepVerdict, facts: &Facts) -> Option<&'a Check> {
    let mut faults = step.checks.iter().zip(&verdict.checks).filter(|(_, verdict)| verdict.is_fault());
    if step.has_partial_credit() {
        let waiting = step.checks.iter().zip(&verdict.checks).filter(|(_, verdict)| verdict.waiting);
        let may_yet_earn = waiting.map(|(check, _)| check).filter(|check| check.credit.points.is_some());
        if let Some(longest) = may_yet_earn.max_by_key(|check| check.wait) {
            return Some(longest);
        }
    }
    let (first, _) = faults.next().filter(|(_, verdict)| verdict.waiting)?;
    let is_lacking_file =
        |source: &Source| source.file().is_some() && matches!(facts.get(source), Some(Fact::Missing(_)));
    let is_settled = |check: &Check| {
        check.reads.iter().any(is_lacking_file) || check.reads.iter().all(|source| Depth::of(source) <= Depth::Applied)
    };
    (!faults.any(|(check, _)| is_settled(check))).then_some(first)
}

/// Whether the step runs scripts, and every check before the first that does has passed or they may earn points anyway.
pub fn ready_for_scripts(step: &Step, verdict: &StepVerdict) -> bool {
    let first =
        step.checks.iter().position(|check| check.reads.iter().any(|source| Depth::of(source) == Depth::Scripts));
    first.is_some_and(|first| step.has_partial_credit() || !verdict.checks[..=first].iter().any(CheckVerdict::is_fault))
}
