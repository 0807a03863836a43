//! An exam in a terminal: its tasks and time while it runs, and its result.

use std::fmt::Write;

use jiff::{SignedDuration, Timestamp};
use labrun_engine::attempt::Overview;

use super::layout::{BOLD, DIM};
use super::sanitize;
use super::text::{self, headline, score};
use super::wording::count;
use crate::check::{Status, Submission};

/// `1:05:09`, or `5:09`
pub fn clock(time: SignedDuration) -> String {
    let seconds = time.as_secs().max(0);
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

pub fn time_left(overview: &Overview) -> String {
    match overview.deadline.map(|ends| ends.duration_since(Timestamp::now())) {
        Some(left) if left.is_positive() => format!("{BOLD}Time left: {}{BOLD:#}\n", clock(left)),
        Some(_) => format!("{BOLD}The time is up.{BOLD:#}\n"),
        None => String::new(),
    }
}

/// What each task is worth, and which are flagged.
pub fn tasks(overview: &Overview) -> String {
    let mut text = String::new();
    for step in &overview.steps {
        let is_flagged = overview.summary.flagged.contains(&step.id);
        let sign = if is_flagged { format!("{BOLD}⚑{BOLD:#}") } else { format!("{DIM}·{DIM:#}") };
        let title = sanitize(&format!("{:<2} {}", step.number, step.title));
        text += &headline(&sign, &title, &count(step.points as usize, "point"));
    }
    text + "\n" + &time_left(overview)
}

/// The score in each domain, if the lab has domains.
pub fn domains(mark: &Submission) -> String {
    let line = |domain: crate::check::DomainScore| {
        headline(" ", &sanitize(domain.title), &score(domain.score, domain.max_score))
    };
    mark.by_domain().into_iter().map(line).collect()
}

/// Every task with all its faults, and then the totals.
pub fn result(mark: &Submission) -> String {
    let gap = |status| if status == Status::Passed { "" } else { "\n" };
    let mut text: String = mark.steps.iter().map(|step| text::step(step, usize::MAX) + gap(step.status)).collect();
    text = format!("{}\n\n{}", text.trim_end(), domains(mark));
    let percent = mark.score.map(|score| format!(" ({}%)", u64::from(score) * 100 / u64::from(mark.max_score.max(1))));
    let _ = writeln!(text, "{BOLD}Total: {}{}{BOLD:#}", score(mark.score, mark.max_score), percent.unwrap_or_default());
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_shows_whole_seconds_and_never_less_than_none() {
        let shown = [-5_000, 999, 309_000, 3_599_999, 3_909_000].map(|left| clock(SignedDuration::from_millis(left)));
        assert_eq!(shown, ["0:00", "0:00", "5:09", "59:59", "1:05:09"]);
    }
}
