//! What a page can ask of a seat.

use std::sync::{Arc, mpsc};

use labrun_engine::attempt::{SolveOutcome, Solved};
use serde::Serialize;
use serde_json::{Value, json};

use super::files::Files;
use super::prose::Prose;
use super::protocol::{FromSeat, Request, Task};
use super::screen::Size;
use super::{Role, Seat};
use crate::error::{Context, Error, Result};
use crate::report::markdown::solution_parts;
use crate::text::strip_escapes;

impl Seat {
    pub(super) async fn answer(self: &Arc<Self>, request: Request) -> Result<Value> {
        match request {
            Request::OpenTerminal { columns, rows } => Ok(self.open_terminal(Size::new(columns, rows))?.into()),
            Request::Read { path } => self.with_files(move |files| files.read(&path)).await,
            Request::Write { path, text, version } => {
                self.ensure_open()?;
                self.sandbox.iter().try_for_each(|sandbox| sandbox.ensure_room())?;
                self.with_files(move |files| files.write(&path, &text, version.as_deref())).await
            }
            Request::Remove { path } => {
                self.ensure_open()?;
                self.with_files(move |files| files.remove(&path)).await
            }
            Request::Rename { path, to } => {
                self.ensure_open()?;
                self.with_files(move |files| files.rename(&path, &to)).await
            }
            Request::Hint { step } => {
                let overview = self.working_attempt().await?.hint(Some(step)).await?;
                self.board.set_lab(self.describe(&overview, &self.checking.language()));
                self.changed.notify_one();
                Ok(Value::Null)
            }
            Request::Flag { step, flagged } => {
                self.working_attempt().await?.flag(step, flagged).await?;
                self.changed.notify_one();
                Ok(Value::Null)
            }
            Request::Check => {
                let checked = self.working_attempt().await?.check(None).await?;
                checked.error.map_or(Ok(()), Err)?;
                checked.report.submissions.iter().flat_map(|own| &own.steps).for_each(|step| self.show_verdict(step));
                self.changed.notify_one();
                Ok(Value::Null)
            }
            Request::Solve { step } => self.in_turn(Task::Solve, self.solve(step)).await,
            Request::Reset { step } => self.reset(Role::Learner, step).await.map(|()| Value::Null),
        }
    }

    async fn with_files<T: Serialize>(&self, work: impl FnOnce(Files) -> Result<T> + Send + 'static) -> Result<Value> {
        let files = self.files();
        tokio::task::spawn_blocking(|| work(files).map(|done| json!(done))).await.context("use the workspace")?
    }

    /// Runs a reset or a solution, and tells the pages.
    pub(super) async fn in_turn<T>(&self, task: Task, work: impl Future<Output = Result<T>>) -> Result<T> {
        let _turn = self.turn.try_lock().map_err(|_| Error::usage("a reset or a solution is running; wait for it"))?;
        self.board.set("busy", &FromSeat::Busy { with: Some(task) });
        let done = work.await;
        if self.attempt.ensure_ready().await.is_ok() {
            self.give_credentials().await;
        }
        self.board.set("busy", &FromSeat::Busy { with: None });
        self.note_activity();
        self.changed.notify_one();
        done
    }

    pub(super) async fn reset(&self, role: Role, step: String) -> Result<()> {
        let reset = async { self.working_attempt().await?.reset(step.clone()).await };
        let (overview, _) = self.in_turn(Task::Reset, reset).await?;
        if role == Role::Instructor {
            let number = overview.step(&step)?.number;
            let text = format!(
                "Your instructor has reset you to step {number}. Your files from there on are in .labrun-kept/."
            );
            self.board.announce(&FromSeat::Notice { text: &text });
        }
        Ok(())
    }

    async fn solve(&self, step: String) -> Result<Value> {
        let (sender, shown) = mpsc::channel();
        let attempt = self.working_attempt().await?;
        let Solved { outcome, .. } =
            attempt.solve(step, Box::new(move |_, solution| drop(sender.send(solution)))).await?;
        let parts = shown.try_iter().flat_map(|solution| solution_parts(&solution));
        let solution = parts.flat_map(|(title, text)| [Prose::element("h4", &title), Prose::element("pre", &text)]);
        let (outcome, printed) = match outcome {
            SolveOutcome::AlreadyPassed => ("already-passed", String::new()),
            SolveOutcome::Failed { why } => ("failed", why),
            SolveOutcome::Ran { printed, verdict } => {
                self.show_verdict(&verdict);
                ("ran", printed)
            }
        };
        Ok(json!({ "solution": Vec::from_iter(solution), "outcome": outcome, "printed": strip_escapes(&printed) }))
    }
}
