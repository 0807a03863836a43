//! Doing a lab with its manifests put into the cluster by other commands than `kubectl apply`.

use std::collections::HashSet;

use super::{Files, Finding, SelfTest, Trial, labs_fault};
use crate::check::Status;
use crate::cluster::{path_string, pins};
use crate::error::{Error, Result};
use crate::lab::{Apply, Step, Tests, Way};
use crate::store::write_files;

/// The solution's own trial has covered `apply`.
pub(super) const OTHER_WAYS: [Way; 4] = [Way::Create, Way::Replace, Way::ServerSide, Way::Export];

const LOG: &str = "done";

impl SelfTest<'_> {
    /// Gives nothing if no step can be done in this way. `solved` are the files that `grade` is tried on anyway.
    pub(super) async fn way(
        &self,
        way: Way,
        name: String,
        seed: &str,
        tests: &Tests,
        solved: &Files,
    ) -> Result<Option<Trial>> {
        let (mut lab, shim) = (self.load(seed)?, self.host.scratch_dir()?);
        write_files(shim.path(), [("kubectl", include_str!("kubectl.sh"))])?;
        let (folder, real) = (path_string(shim.path())?, path_string(&pins::KUBECTL.bin(self.host).join("kubectl"))?);
        let mut scripts = Files::new();
        for step in lab.steps.iter().filter(|step| tests.ways.get(&step.id).is_none_or(|ways| ways.contains(&way))) {
            let applied = step.manifests.iter().filter(|manifest| manifest.apply != Apply::Never);
            let paths: Vec<&str> = applied.map(|manifest| manifest.path.as_str()).collect();
            if !paths.is_empty() {
                let quote = |text: &str| shlex::try_quote(text).map(String::from).map_err(Error::lab);
                let (folder, real, paths) = (quote(&folder)?, quote(&real)?, quote(&paths.join("\n"))?);
                let name = way.name();
                let settings = format!(
                    "export PATH={folder}:$PATH WAY={name} WAY_KUBECTL={real} WAY_FILES={paths} WAY_LOG={folder}/{LOG}"
                );
                scripts.insert(step.own("solve.sh"), format!("{settings}\n{}", lab.commands(step)));
            }
        }
        if scripts.is_empty() {
            return Ok(None);
        }
        lab.files.extend(scripts);

        let checked = self.on_new_cluster(&lab, async |judge| {
            super::announce(self.host, &format!("Solving: {name}"));
            // Each step is checked when it is done, and all of them once more at the end.
            for (step, is_due) in
                lab.steps.iter().map(|step| (step, true)).chain(lab.steps.iter().map(|step| (step, false)))
            {
                if is_due {
                    judge.lab_cluster.solve(step, judge.workspace.root()).await?;
                }
                let verdict = judge.step(step).await?;
                if verdict.status != Status::Passed {
                    let why = "`check` refuses this way; if the task rules it out, say so under `ways` in tests.yaml";
                    return Ok(Err(Finding::about(why, &verdict)));
                }
            }
            Ok(Ok(judge.workspace.texts(lab.steps.iter().flat_map(Step::paths))))
        });
        let findings = match labs_fault(checked.await)?.flatten() {
            Err(finding) => vec![finding],
            Ok(files) if files == *solved => Vec::new(),
            Ok(files) => match labs_fault(self.replay(&lab, &files, &name).await)? {
                Ok(verdicts) => Finding::of_failed("`check` passes this way, and `grade` refuses its files", &verdicts),
                Err(finding) => vec![finding],
            },
        };
        let log = std::fs::read_to_string(shim.path().join(LOG)).unwrap_or_default();
        let done = log.lines().collect::<HashSet<_>>().len();
        let claim = format!("`check` and `grade` both give full marks (manifests done this way: {done})");
        Ok((done > 0 || !findings.is_empty()).then(|| Trial::new(name, claim, findings)))
    }
}
