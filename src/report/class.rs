//! A served class in a terminal: how far each learner is, and what has changed their marks.

use jiff::{SignedDuration, Timestamp};

use super::exam::clock;
use super::layout::{self, BOLD};
use super::visible;
use super::wording::points;
use crate::serve::class_view::{AssignmentView, ClassView, LearnerView};
use crate::serve::exam::Regrade;
use crate::serve::log::LogEntry;

pub fn status(class: &ClassView) -> String {
    let table = |assignment: &AssignmentView| {
        let last = if assignment.exam.is_some() { ["TIME", "NOTES"] } else { ["STEP", "FAILING"] };
        let titles = Vec::from_iter(["LEARNER", "ID", "SEAT", "SCORE"].into_iter().chain(last).map(str::to_owned));
        let rows =
            Vec::from_iter([titles].into_iter().chain(class.learners.iter().map(|learner| row(assignment, learner))));
        let mut state = format!("{:?}", assignment.state).to_lowercase();
        if let Some(exam) = &assignment.exam {
            state += &format!("; an exam of {} minutes", exam.minutes);
            state.extend((exam.extra_minutes > 0).then(|| format!(", and {} more for everyone", exam.extra_minutes)));
            state += if exam.released { "; released" } else { "; not released" };
        }
        format!("{BOLD}{}{BOLD:#} ({state})\n{}", assignment.id, layout::table(&rows))
    };
    Vec::from_iter(class.assignments.iter().map(table)).join("\n")
}

fn row(assignment: &AssignmentView, learner: &LearnerView) -> Vec<String> {
    let seat = learner.seats.get(&assignment.id);
    let mut row = vec![
        learner.name.clone(),
        learner.roster_id.clone().unwrap_or_default(),
        seat.map_or(if learner.has_link { "not begun" } else { "no link" }, |seat| &seat.state).to_owned(),
    ];
    let progress = seat.and_then(|seat| seat.progress.as_ref()).map(|dated| &dated.progress);
    row.push(match (seat.and_then(|seat| seat.mark), progress) {
        (Some(mark), _) => points(mark.score, mark.max_score),
        (None, Some(progress)) => points(Some(progress.score()), assignment.points),
        (None, None) => String::new(),
    });
    if assignment.exam.is_some() {
        row.extend(sitting(assignment, learner));
    } else if let Some(progress) = progress {
        let current = (1..).zip(&progress.steps).find(|(_, step)| !step.passed);
        row.push(current.map_or("done".to_owned(), |(number, _)| number.to_string()));
        row.extend(current.and_then(|(_, step)| step.failing.first()).map(|check| check.title.clone()));
    }
    row.iter().map(|cell| visible::line(cell)).collect()
}

/// Its time, and what else there is to say of it.
fn sitting(exam: &AssignmentView, learner: &LearnerView) -> [String; 2] {
    let seat = learner.seats.get(&exam.id);
    let (sitting, mark) = (seat.and_then(|seat| seat.sitting), seat.and_then(|seat| seat.mark));
    let time = sitting.map(|sitting| sitting.clock).map(|its| match its.ends.duration_since(Timestamp::now()) {
        _ if its.ended && mark.is_some() => "ended".to_owned(),
        _ if its.ended => "ended, not marked yet".to_owned(),
        left => format!("{} left{}", clock(left), if its.paused { ", paused" } else { "" }),
    });
    let given_back = sitting.map(|sitting| sitting.given_back_seconds).filter(|seconds| *seconds > 0);
    let notes = [
        learner
            .extra_minutes
            .get(&exam.id)
            .filter(|minutes| **minutes > 0)
            .map(|minutes| format!("+{minutes} minutes")),
        given_back.map(|seconds| format!("{} given back", clock(SignedDuration::from_secs(seconds)))),
        mark.filter(|mark| mark.overridden).map(|_| "overridden".to_owned()),
    ];
    [time.unwrap_or_default(), Vec::from_iter(notes.into_iter().flatten()).join(", ")]
}

pub fn log(entries: &[LogEntry]) -> String {
    let line = |LogEntry { time, origin, learner, change }: &LogEntry| {
        let whose = learner.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        visible::line(&format!("{time}  {origin:12}  {whose}{change}")) + "\n"
    };
    entries.iter().map(line).collect()
}

pub fn regrade(Regrade { judged, changes, failures }: &Regrade, is_accepted: bool) -> String {
    let changed = changes
        .iter()
        .map(|it| format!("{}: from {} to {} ({})", it.learner, it.before, it.after, it.tasks.join(", ")));
    let failed = failures.iter().map(|(learner, why)| format!("{learner}: not judged: {why}"));
    let verb = if is_accepted { "changed" } else { "would change" };
    let total = format!("Marks that {verb}: {} of {judged}", changes.len());
    changed.chain(failed).chain([total]).map(|line| visible::line(&line) + "\n").collect()
}
