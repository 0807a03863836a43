//! The wrong answers and the alternative right ones that an author has written down.

use super::solved::{Copy, Solved};
use super::{Files, Finding, SelfTest, Trial, labs_fault};
use crate::check::{Status, StepVerdict};
use crate::error::{Error, Result};
use crate::lab::{Lab, Step, Variant};

/// Whether the variant changes only answers, which leave the cluster as the solution does.
pub(super) fn needs_no_new_cluster(variant: &Variant, lab: &Lab) -> bool {
    let is_answer = |path: &str| {
        lab.steps.iter().flat_map(Step::paths).any(|own| own == path)
            && lab.steps.iter().all(|step| step.manifest(path).is_none())
    };
    variant.solve.is_empty() && variant.paths().all(is_answer)
}

/// A variant's verdicts, and where a hand-in of it would be judged otherwise than by `check`.
type Judged = (Vec<StepVerdict>, Vec<Finding>);

impl SelfTest<'_> {
    pub(super) async fn variant_on_solved(
        &self,
        name: &str,
        variant: &Variant,
        seed: &str,
        solved: &Solved<'_>,
    ) -> Result<Trial> {
        super::announce(self.host, &format!("Checking: {name}"));
        trial(name, variant, self.check_on_solved(variant, seed, solved).await)
    }

    /// For a variant with other manifests, whose verdicts only a replay can give. Here they are written and not applied.
    pub(super) async fn disagreements_on_solved(
        &self,
        variant: &Variant,
        seed: &str,
        solved: &Solved<'_>,
    ) -> Result<Vec<Finding>> {
        if !variant.solve.is_empty() {
            return Ok(Vec::new());
        }
        // The replay will report a variant that cannot be made.
        Ok(labs_fault(self.check_on_solved(variant, seed, solved).await)?.map(|(_, found)| found).unwrap_or_default())
    }

    async fn check_on_solved(&self, variant: &Variant, seed: &str, solved: &Solved<'_>) -> Result<Judged> {
        let copy = Copy::of(solved.host(), &changed(variant, &solved.files)?)?;
        let is_changed = |path: &str| variant.paths().any(|own| own == path);
        let (mut verdicts, mut touched) = (Vec::new(), Vec::new());
        for step in &solved.lab_cluster.lab.steps {
            let is_touched = step.paths().any(is_changed) || variant.fails_step(&step.id);
            let (verdict, facts) = solved.check_with_facts(step, &copy, is_changed, |_| is_touched).await?;
            touched.extend(is_touched.then(|| (verdict.clone(), facts)));
            verdicts.push(verdict);
        }
        Ok((verdicts, self.disagreements(seed, solved.lab_cluster, &copy.workspace, &touched).await?))
    }

    pub(super) async fn variant_on_new(
        &self,
        name: &str,
        variant: &Variant,
        seed: &str,
        solved: &Files,
        disagreements: Vec<Finding>,
    ) -> Result<Trial> {
        let mut lab = self.load(seed)?;
        if variant.solve.is_empty() {
            let judged = async { Ok((self.replay(&lab, &changed(variant, solved)?, name).await?, disagreements)) };
            return trial(name, variant, judged.await);
        }
        // Later solutions count on the reference state, so the lab ends with the last step that the variant names.
        let is_named = |step: &Step| variant.solve.contains_key(&step.id) || variant.fails_step(&step.id);
        let last = lab.steps.iter().rposition(is_named);
        lab.steps.truncate(last.map_or(0, |index| index + 1));
        for step in &lab.steps {
            lab.files.extend(variant.solve.get(&step.id).map(|script| (step.own("solve.sh"), script.clone())));
        }
        let judged = self.on_new_cluster(&lab, async |judge| {
            super::announce(self.host, &format!("Solving: {name}"));
            let (mut verdicts, mut disagreements) = (Vec::new(), Vec::new());
            // An exam's tasks do not count on each other.
            for step in lab.steps.iter().filter(|step| lab.exam.is_none() || is_named(step)) {
                judge.lab_cluster.solve(step, judge.workspace.root()).await?;
                let mut checked = vec![judge.step_with_facts(step).await?];
                disagreements.extend(self.disagreements(seed, judge.lab_cluster, judge.workspace, &checked).await?);
                verdicts.push(checked.remove(0).0);
            }
            Ok((verdicts, disagreements))
        });
        trial(name, variant, judged.await)
    }
}

fn changed(variant: &Variant, solved: &Files) -> Result<Files> {
    let mut files = solved.clone();
    files.extend(variant.write.clone());
    for replacement in &variant.replace {
        let (path, old) = (&replacement.file, &replacement.old);
        let text = files.get_mut(path).filter(|text| text.contains(old));
        let text = text.ok_or_else(|| Error::lab(format!("the solved {path} does not hold `{old}`")))?;
        *text = text.replace(old, &replacement.new);
    }
    for path in &variant.remove {
        files.remove(path).ok_or_else(|| Error::lab(format!("the solved workspace has no {path} to remove")))?;
    }
    if files == *solved { Err(Error::lab("its files are the same as the solution's")) } else { Ok(files) }
}

fn trial(name: &str, variant: &Variant, judged: Result<Judged>) -> Result<Trial> {
    let claim = if variant.fails.is_empty() {
        "it passes".to_owned()
    } else {
        format!("it fails only {}", variant.fails.join(", "))
    };
    let findings = match labs_fault(judged)? {
        Ok((verdicts, disagreements)) => compare(variant, &verdicts).into_iter().chain(disagreements).collect(),
        Err(finding) => vec![finding],
    };
    Ok(Trial::new(name, format!("{claim}, and its hand-in agrees"), findings))
}

fn compare(variant: &Variant, verdicts: &[StepVerdict]) -> Vec<Finding> {
    let surprise = |verdict: &StepVerdict| match (verdict.status, variant.fails_step(&verdict.id)) {
        (Status::Error, _) => Some(Finding::about("a check breaks", verdict)),
        (Status::Passed, true) => Some(Finding::new(format!("step {} passes, and it must fail", verdict.id))),
        (Status::Failed, false) => Some(Finding::about("this step fails, and it must pass", verdict)),
        (Status::Failed, true) => {
            let has_failed = |id: &str| verdict.faults().any(|check| Variant::names_check(id, &check.id));
            let spared = variant.failing_checks(&verdict.id).find(|id| !has_failed(id))?;
            let failed: Vec<&str> = verdict.faults().map(|check| check.id.as_str()).collect();
            Some(Finding::about(
                format!("this step fails on {}, and it must fail on {spared}", failed.join(", ")),
                verdict,
            ))
        }
        (Status::Passed, false) => None,
    };
    let findings: Vec<Finding> = verdicts.iter().filter_map(surprise).collect();
    let said = |words: &str| verdicts.iter().flat_map(StepVerdict::faults).any(|check| check.message.contains(words));
    match variant.says.as_deref().map(str::trim) {
        Some(words) if findings.is_empty() && !said(words) => {
            Finding::of_failed(&format!("the failure does not say `{words}`"), verdicts)
        }
        _ => findings,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_failure_for_another_reason_is_a_finding() {
        let check =
            |id, status, skipped| json!({"id": id, "title": "", "status": status, "message": "", "skipped": skipped});
        let checks = [check("saved", "passed", false), check("right", "failed", false), check("later", "failed", true)];
        let step = json!({"number": 1, "id": "a", "title": "", "status": "failed", "score": 0, "max_score": 1, "checks": checks});
        let verdicts = [serde_json::from_value(step).unwrap()];
        let findings = |fails: &str| {
            let variant = serde_json::from_value(json!({"fails": [fails]})).unwrap();
            compare(&variant, &verdicts).into_iter().map(|finding| finding.message).collect::<Vec<_>>()
        };
        assert!(findings("a").is_empty() && findings("a/right").is_empty());
        assert_eq!(findings("a/saved"), ["this step fails on right, and it must fail on saved"]);
        assert_eq!(findings("a/later"), ["this step fails on right, and it must fail on later"]);
    }
}
