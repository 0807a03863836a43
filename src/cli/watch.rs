//! `check --watch`.

use std::time::Duration;

use labrun_engine::attempt::{Attempt, Overview};

use crate::check::Status;
use crate::error::{Fault, Result};
use crate::report::pane::{Frame, Key, Pane};
use crate::report::{self, markdown};

const PAUSE: Duration = Duration::from_millis(300);

/// Follows `only` that step, or else the current one, until none is left. Gives false if the learner quits before.
pub(super) async fn watch(attempt: &Attempt, only: Option<&str>) -> Result<bool> {
    let watch = attempt.watch().await?;
    let mut pane = Pane::open();
    let mut shown: Option<(usize, String)> = None;
    loop {
        let overview = watch.overview().await?;
        let Some(step) = overview.step_or_current(only)? else { return Ok(true) };
        let frame = |overview: &Overview, checks: &str| {
            let step = &overview.steps[step.number - 1];
            let hints = markdown::hints(step);
            let task = markdown::step(overview, step) + if hints.is_empty() { "" } else { "\n" } + &hints;
            Frame { heading: report::attempt::strip(overview, step), task, checks: checks.to_owned() }
        };
        let last = shown.take().filter(|(number, _)| *number == step.number);
        let last_checks = last.as_ref().map_or("Checking\n", |(_, checks)| checks);
        if !pane.show(frame(&overview, last_checks)) {
            return Ok(false);
        }
        let mut judging = std::pin::pin!(async {
            if last.is_some() {
                tokio::time::sleep(PAUSE).await;
            }
            watch.begin(&step.id).await?;
            watch.verdict(&step.id).await
        });
        let judged = loop {
            tokio::select! {
                judged = &mut judging => break judged,
                key = pane.key() => {
                    if key == Key::Quit {
                        return Ok(false);
                    }
                    // A hint is shown at once, however long the check takes.
                    attempt.hint(Some(step.id.clone())).await?;
                    pane.show(frame(&watch.overview().await?, last_checks));
                }
            }
        };
        let checks = match &judged {
            Ok(verdict) => report::attempt::checks(verdict),
            Err(error) if error.fault == Fault::Lab => return Err(error.clone()),
            Err(error) => report::attempt::trouble(error),
        };
        if !pane.show(frame(&watch.overview().await?, &checks)) {
            return Ok(false);
        }
        if only.is_some() && judged.is_ok_and(|verdict| verdict.status == Status::Passed) {
            return Ok(true);
        }
        shown = Some((step.number, checks));
    }
}
