//! Doing a step for a learner who is stuck.

use std::collections::BTreeSet;

use super::{Attempt, Judge, KeptFiles};
use crate::check::Status;
use crate::error::{Error, Result};
use crate::lab::{Lab, Step};

/// The files that a step's solution is known to write.
pub(super) fn written_by<'a>(lab: &'a Lab, step: &'a Step) -> BTreeSet<&'a str> {
    step.paths().chain(lab.files_in(&step.own("solution")).map(|(path, _)| path)).collect()
}

impl Attempt {
    /// Refuses a step whose solution would have nothing to build on.
    pub async fn ensure_reached(&self, lab: &Lab, step: &Step) -> Result<()> {
        let (lab_cluster, workspace) = (self.lab_cluster(lab).await?, self.workspace()?);
        let judge = Judge { lab_cluster: &lab_cluster, workspace: &workspace, on_wait: None };
        // A reset has brought the cluster through the steps before its own.
        let done_by_reset = self.record.resets.last().map_or(0, |reset| reset.step - 1);
        for earlier in lab.steps[..step.number - 1].iter().skip(done_by_reset) {
            let begun = self.record.passed.contains(&earlier.id)
                || self.record.solved.contains(&earlier.id)
                || earlier.paths().any(|path| workspace.root().join(path).exists());
            if !begun && judge.step(earlier).await?.status != Status::Passed {
                let (first, wanted) = (earlier.number, step.number);
                return Err(Error::usage(format!("step {wanted} builds on step {first}, which is not begun"))
                    .with_help(format!(
                        "do step {first} or run `labrun solve {first}`; `labrun reset {wanted}` skips the cluster ahead"
                    )));
            }
        }
        Ok(())
    }

    /// Runs the step's solution in the workspace, and gives what it printed. `tell` hears of the files that it replaced.
    pub async fn solve(&mut self, lab: &Lab, step: &Step, tell: impl FnOnce(&KeptFiles)) -> Result<String> {
        let _turn = self.take_turn().await?;
        let workspace = self.record.workspace.clone();
        let mut kept = KeptFiles::new(&workspace, &format!("solve-{}", step.number));
        for path in written_by(lab, step) {
            kept.clear_the_way(&workspace, path)?;
        }
        // A script may write any other file too.
        kept.copy_all(&workspace, "")?;
        self.keep_clones(&mut kept)?;
        self.note_solved(step)?;

        let printed = self.lab_cluster(lab).await?.solve(step, &workspace).await;
        kept.prune();
        tell(&kept);
        printed
    }

    /// Copies the files of the Git clones that add-ons give the learner to work in.
    pub(super) fn keep_clones(&self, kept: &mut KeptFiles) -> Result<()> {
        for (name, value) in self.variables()? {
            let folder = std::path::Path::new(&value);
            if folder.starts_with(self.cluster.dir()) && folder.join(".git").is_dir() {
                kept.copy_all(folder, &format!("{name}/"))?;
            }
        }
        Ok(())
    }
}
