//! `check --watch`.

use std::time::Duration;

use crate::attempt::{Attempt, Watcher};
use crate::check::{Status, StepVerdict};
use crate::error::{Fault, Result};
use crate::lab::{Lab, Step};
use crate::report::pane::{Frame, Key, Pane};
use crate::report::{self, markdown};

const PAUSE: Duration = Duration::from_millis(300);

/// Follows `only` that step, or else the current one, until none is left. Gives false if the learner quits before.
pub(super) async fn watch(attempt: &mut Attempt, lab: &Lab, only: Option<&Step>, reveal: bool) -> Result<bool> {
    let (mut pane, mut watcher) = (Pane::open(), Watcher::default());
    let mut shown: Option<(usize, String)> = None;
    loop {
        // Other commands check, solve and reset meanwhile.
        *attempt = attempt.reopen()?;
        let Some(step) = only.or(attempt.current_step(lab)) else { return Ok(true) };
        let frame = |attempt: &Attempt, checks: &str| {
            let hints = markdown::hints(step, attempt.hints_given(step));
            let task = markdown::step(lab, step) + if hints.is_empty() { "" } else { "\n" } + &hints;
            Frame { heading: report::attempt::strip(attempt, lab, step), task, checks: checks.to_owned() }
        };
        let last = shown.take().filter(|(number, _)| *number == step.number);
        let last_checks = last.as_ref().map_or("Checking\n", |(_, checks)| checks);
        if !pane.show(frame(attempt, last_checks)) {
            return Ok(false);
        }

        let judged = {
            // A hint is shown at once, however long the check takes.
            let mut hinted = attempt.reopen()?;
            let mut judging = std::pin::pin!(async {
                if last.is_some() {
                    tokio::time::sleep(PAUSE).await;
                }
                watcher.verdict(attempt, lab, step).await
            });
            loop {
                tokio::select! {
                    judged = &mut judging => break judged,
                    key = pane.key() => {
                        if key == Key::Quit {
                            return Ok(false);
                        }
                        hinted.take_hint(step)?;
                        pane.show(frame(&hinted, last_checks));
                    }
                }
            }
        };
        attempt.record.hints = attempt.reopen()?.record.hints;
        let judged = judged.and_then(|verdict| attempt.note_verdicts(std::slice::from_ref(&verdict)).map(|()| verdict));
        let checks = match &judged {
            Ok(verdict) => report::attempt::checks(&withheld(verdict.clone(), reveal)),
            Err(error) if error.fault == Fault::Lab => return Err(error.clone()),
            Err(error) => report::attempt::trouble(&attempt.with_remedy(error.clone())),
        };
        if !pane.show(frame(attempt, &checks)) {
            return Ok(false);
        }
        if only.is_some() && judged.is_ok_and(|verdict| verdict.status == Status::Passed) {
            return Ok(true);
        }
        shown = Some((step.number, checks));
    }
}

fn withheld(mut verdict: StepVerdict, reveal: bool) -> StepVerdict {
    verdict.checks.iter_mut().filter(|_| !reveal).for_each(|check| check.expected = None);
    verdict
}
