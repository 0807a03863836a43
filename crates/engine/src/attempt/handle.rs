//! An attempt under a policy. Every way in for a front end is here, or goes through [`Attempt::run`].

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use serde::Serialize;

use super::find::attempts_dir;
use super::solve::SolveOutcome;
use super::start::{StartKind, StartOptions};
use super::state::AttemptState;
use super::view::{Overview, ShellEnvironment, Solution, StepView, Summary};
use crate::check::{Judged, Report, Submission};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::event::{Event, EventKind, Observer, Progress};
use crate::lab::Lab;
use crate::operations::Operation;
use crate::policy::{Action, Policy};

/// It holds no progress of its own: each operation reads the attempt as it is on disk then.
#[derive(Clone)]
pub struct Attempt {
    pub(super) engine: Engine,
    id: String,
    pub(super) policy: Policy,
    language: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub report: Report,
    pub overview: Overview,
    /// Why the work could not be judged, which the report then says too; or why its verdicts could not be saved.
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Solved {
    pub outcome: SolveOutcome,
    pub overview: Overview,
}

pub type ShowSolution = Box<dyn FnOnce(&StepView, Solution) + Send>;

/// Passes on only the events that a policy shows.
struct Filtered(Arc<dyn Observer>, Policy);

impl Observer for Filtered {
    fn event(&self, event: &Event) {
        if self.1.shows_event(&event.kind) {
            self.0.event(event);
        }
    }

    fn progress(&self, progress: &Progress) {
        self.0.progress(progress);
    }
}

impl Engine {
    /// Begins an attempt or resumes one, and starts its cluster unless that is running.
    pub fn start(&self, options: StartOptions, policy: Policy) -> Operation<(Attempt, Overview, StartKind)> {
        let policy = policy.within(self.limit());
        self.run(async move |engine| {
            policy.permit(Action::Work, Timestamp::now())?;
            let (mut state, lab, kind) = AttemptState::prepare(&engine.host, &engine.library, options).await?;
            state.boot(&lab).await?;
            let lab = policy.within(state.limit()).filter_lab(lab);
            state.begin_current(&lab, &policy.within(state.limit())).await?;
            state.start_clock()?;
            let overview = Overview::new(&state, &lab, &policy.within(state.limit()));
            Ok((Attempt::new(engine, &state, policy), overview, kind))
        })
    }

    /// The attempt with this [`Attempt::id`].
    pub fn open(&self, id: &str, policy: Policy) -> Operation<Attempt> {
        let id = id.to_owned();
        self.run(async move |engine| {
            let dir = attempts_dir(&engine.host).join(&id);
            let is_id = id.chars().all(|digit| digit.is_ascii_hexdigit());
            let state = if is_id { AttemptState::open(&engine.host, dir)? } else { None };
            let state = state.ok_or_else(|| Error::usage(format!("there is no attempt `{id}`")))?;
            Ok(Attempt::new(engine, &state, policy))
        })
    }

    /// The attempt in `workspace`; without one, that of the current folder or one above it, or else the only one running.
    pub fn find(&self, workspace: Option<PathBuf>, policy: Policy) -> Operation<Attempt> {
        self.run(async move |engine| {
            Ok(Attempt::new(engine, &AttemptState::find(&engine.host, workspace.as_deref())?, policy))
        })
    }
}

impl Attempt {
    fn new(engine: &Engine, state: &AttemptState, policy: Policy) -> Self {
        let policy = policy.within(engine.limit());
        let engine = engine.with_observer(Arc::new(Filtered(Arc::clone(&engine.host.observer), policy)));
        let id = state.dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { engine, id, policy, language: None }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The same attempt, with the lab's text in `language` if one is given.
    pub fn in_language(self, language: Option<String>) -> Self {
        Self { language, ..self }
    }

    /// Runs one operation, if the policy permits `action`. One that only looks at the attempt or ends it has none.
    pub(super) fn run<T: Send + 'static>(
        &self,
        action: Option<Action>,
        work: impl AsyncFnOnce(&Self, AttemptState) -> Result<T> + Send + 'static,
    ) -> Operation<T> {
        let mut attempt = self.clone();
        let operation = self.engine.run(async move |engine| {
            let permit = |policy: Policy| action.map_or(Ok(()), |action| policy.permit(action, Timestamp::now()));
            permit(attempt.policy)?;
            let state = AttemptState::reopen(&engine.host, attempts_dir(&engine.host).join(&attempt.id))?;
            permit(state.limit())
                .map_err(|error| error.with_help("`labrun finish` ends the exam and shows its result"))?;
            attempt.policy = attempt.policy.within(state.limit());
            work(&attempt, state).await
        });
        Box::pin(tracing::Instrument::instrument(operation, tracing::info_span!("attempt", id = self.id)))
    }

    pub(super) fn lab(&self, state: &AttemptState) -> Result<Lab> {
        state.lab(&self.engine.library, self.language.as_deref()).map(|lab| self.policy.filter_lab(lab))
    }

    pub(super) fn lab_to_check(&self, state: &AttemptState) -> Result<Lab> {
        let lab = self.lab(state)?;
        if lab.is_seeded() {
            state.ensure_own_seed()?;
        }
        Ok(lab)
    }

    pub fn summary(&self) -> Operation<Summary> {
        self.run(None, async |_, state| Ok(Summary::new(&state)))
    }

    pub fn overview(&self) -> Operation<Overview> {
        self.run(None, async |attempt, state| Ok(Overview::new(&state, &attempt.lab(&state)?, &attempt.policy)))
    }

    /// What has happened to the attempt, oldest first.
    pub fn events(&self) -> Operation<Vec<Event>> {
        self.run(None, async |attempt, state| {
            Ok(state.events()?.into_iter().filter(|event| attempt.policy.shows_event(&event.kind)).collect())
        })
    }

    /// It can be had while the cluster is stopped. See [`Self::ensure_ready`].
    pub fn shell_environment(&self) -> Operation<ShellEnvironment> {
        self.run(Some(Action::Work), async |_, state| ShellEnvironment::new(&state))
    }

    /// Fails unless the cluster is running and the workspace is there.
    pub fn ensure_ready(&self) -> Operation<()> {
        self.run(None, async |_, state| state.ensure_running().and_then(|()| state.workspace()).map(drop))
    }

    /// Also fails if the cluster does not answer.
    pub fn ensure_working(&self) -> Operation<()> {
        self.run(None, async |_, state| {
            state.ensure_running()?;
            state.cluster.ensure_answering().await.map_err(|error| state.with_remedy(error))
        })
    }

    /// Judges the step with this number or id, or else every step. It waits for what a controller has yet to write.
    pub fn check(&self, step: Option<String>) -> Operation<Checked> {
        self.run(Some(Action::Check), async move |attempt, mut state| {
            let started = Instant::now();
            let lab = attempt.lab_to_check(&state)?;
            let only = step.map(|name| lab.step(&name)).transpose()?;
            let steps = only.map_or(lab.steps.as_slice(), std::slice::from_ref);
            let name = state.record.workspace.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let judged = state.begin_and_judge(&lab, only, &attempt.policy).await;
            let (submission, error) = match judged.map_err(|error| state.with_remedy(error)) {
                Ok(verdicts) => {
                    let unsaved = state.note_verdicts(&verdicts).err();
                    let shown = verdicts.into_iter().map(|verdict| attempt.policy.filter(verdict));
                    (Submission::new(&name, shown.collect()), unsaved)
                }
                Err(error) => (Submission::unjudged(&name, steps, &error), Some(error)),
            };
            let submission = Submission {
                seed: Some(state.record.seed.clone()),
                judged: Some(Judged::Live),
                ..submission.timed(started.elapsed())
            };
            let overview = Overview::new(&state, &lab, &attempt.policy);
            Ok(Checked { report: Report::new(&lab, vec![submission]), overview, error })
        })
    }

    /// Gives one more hint for the step with this number or id, or else for the current one, if it has one more.
    pub fn hint(&self, step: Option<String>) -> Operation<Overview> {
        self.run(Some(Action::Hint), async move |attempt, mut state| {
            let lab = attempt.lab(&state)?;
            if let Some(step) = Overview::new(&state, &lab, &attempt.policy).step_or_current(step.as_deref())? {
                state.take_hint(&lab.steps[step.number - 1])?;
            }
            Ok(Overview::new(&state, &lab, &attempt.policy))
        })
    }

    /// Puts a flag on the step with this number or id, or takes it off.
    pub fn flag(&self, step: String, is_flagged: bool) -> Operation<()> {
        self.run(Some(Action::Work), async move |attempt, mut state| {
            if attempt.policy.shows_verdicts() {
                return Err(Error::usage("tasks are flagged only in an exam"));
            }
            // Loading a whole pool would be a wait at each click.
            let id =
                if state.record.tasks.contains(&step) { step } else { attempt.lab(&state)?.step(&step)?.id.clone() };
            state.update(|record| {
                let _ = if is_flagged { record.flagged.insert(id) } else { record.flagged.remove(&id) };
            })
        })
    }

    /// Hands a step's solution to `show`, and then runs it unless the step passes.
    pub fn solve(&self, step: String, show: ShowSolution) -> Operation<Solved> {
        self.run(Some(Action::Solve), async move |attempt, mut state| {
            let lab = attempt.lab(&state)?;
            let step = lab.step(&step)?;
            let show = |state: &AttemptState| {
                show(&Overview::new(state, &lab, &attempt.policy).steps[step.number - 1], Solution::new(&lab, step));
            };
            let outcome = match state.solve(&lab, step, show).await.map_err(|error| state.with_remedy(error))? {
                SolveOutcome::Ran { printed, verdict } => {
                    SolveOutcome::Ran { printed, verdict: attempt.policy.filter(verdict) }
                }
                other => other,
            };
            state.begin_current(&lab, &attempt.policy).await?;
            Ok(Solved { outcome, overview: Overview::new(&state, &lab, &attempt.policy) })
        })
    }

    /// Goes back to the start of a step on a new cluster. Also gives the numbers of the earlier steps that then fail.
    pub fn reset(&self, step: String) -> Operation<(Overview, Vec<usize>)> {
        self.run(Some(Action::Work), async move |attempt, mut state| {
            let lab = attempt.lab(&state)?;
            let step = lab.step(&step)?;
            state.ensure_may_reset(&lab, step, &attempt.policy)?;
            // The new cluster would pass hidden checks too, so it matters whether the learner's own work had.
            let whole = state.lab(&attempt.engine.library, attempt.language.as_deref())?;
            let failing = state.reset(&whole, &whole.steps[step.number - 1]).await?;
            state.begin(&lab, step, &attempt.policy).await?;
            state.begin_all(&lab, &attempt.policy).await?;
            Ok((Overview::new(&state, &lab, &attempt.policy), failing))
        })
    }

    /// Stops the cluster, and keeps all that it holds.
    pub fn stop(&self) -> Operation<()> {
        self.run(None, async |_, state| {
            state.cluster.stop().await?;
            // A full disk is a reason to stop, so it must not make stopping fail.
            state.emit(EventKind::Stopped).unwrap_or_else(|error| tracing::warn!("{error}"));
            Ok(())
        })
    }

    /// Removes the cluster, the progress and the events. The workspace stays.
    pub fn delete(&self) -> Operation<()> {
        self.run(None, async |_, state| state.delete().await)
    }
}
