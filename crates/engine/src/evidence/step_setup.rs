//! Running a step's `setup`, once, and noting that in the history.

use http::Method;
use serde_json::Value;

use super::LabCluster;
use crate::cluster::{Address, User, wait_until};
use crate::error::{Error, Result};
use crate::lab::{Step, setup};

/// How far a step's `setup` has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetupState {
    /// It has succeeded, or the step has none.
    Done,
    Due,
    /// It has failed, and the learner has done nothing since.
    Stuck,
}

impl LabCluster<'_> {
    fn marks(&self, step: &Step) -> Result<Vec<Value>> {
        Ok(self.histories.of_step(&self.segments, step.number)?.select(&setup::marks(step), ""))
    }

    pub fn setup_state(&self, step: &Step) -> Result<SetupState> {
        if step.setup.is_none() {
            return Ok(SetupState::Done);
        }
        let marks = self.marks(step)?;
        Ok(match setup::outcome(&marks) {
            None => SetupState::Due,
            Some(Ok(())) => SetupState::Done,
            Some(Err(_)) => {
                let latest = self.histories.of_step(&self.segments, step.number)?.learners(&[]).next_back();
                let place = |entry: Option<&Value>| entry.and_then(|entry| entry["n"].as_u64());
                if place(latest.as_ref()) > place(marks.last()) { SetupState::Due } else { SetupState::Stuck }
            }
        })
    }

    /// Runs the step's `setup` unless it has succeeded. Its failure is an error of the lab's, which the history then has too.
    /// `is_reached` says that every earlier step has passed.
    pub async fn begin(&self, step: &Step, is_reached: bool) -> Result<()> {
        let Some(path) = &step.setup else { return Ok(()) };
        let before = self.marks(step)?;
        if setup::outcome(&before) == Some(Ok(())) {
            return Ok(());
        }
        let dir = self.cluster.host.scratch_dir()?;
        let outcome = if setup::is_manifest(path) {
            let file = vec![("MANIFEST".to_owned(), path.clone())];
            Some(self.run_bash(path, r#"kubectl apply -f "$LAB_DIR/$MANIFEST""#, User::Lab, dir.path(), file).await?)
        } else {
            self.run_script(path, User::Lab, dir.path()).await?
        };
        let failed = outcome.filter(|outcome| !outcome.succeeded());
        let why = failed.as_ref().map(|failed| setup::cause(&failed.stderr, failed.code));
        let history = self.histories.of_step(&self.segments, step.number)?;
        let failure = why.as_deref().map(|said| setup::SetupFailure::new(said, is_reached, history.learners(&[])));

        // The history has the request whatever the answer, so a learner's admission policy cannot stand in the way.
        let mark = setup::mark(step, failure);
        let address = Address { name: None, ..Address::of(&mark, "") };
        let api = self.cluster.api(User::Lab).await?;
        let _ = api.send(Method::POST, address, "?dryRun=All", Some(("application/json", &mark))).await?;
        wait_until("note that the step has begun", || async { Ok(self.marks(step)?.len() > before.len()) }).await?;
        failed.map_or(Ok(()), |failed| Err(Error::lab(format!("the lab's {path} {}", failed.summary()))))
    }
}
