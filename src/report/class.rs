//! How far each learner of a served class is.

use super::layout::{self, BOLD};
use super::visible;
use crate::serve::class_view::{AssignmentView, ClassView, LearnerView};

pub fn status(class: &ClassView) -> String {
    let table = |assignment: &AssignmentView| {
        let titles = ["LEARNER", "ID", "SEAT", "SCORE", "STEP", "FAILING"].map(str::to_owned).to_vec();
        let rows =
            Vec::from_iter([titles].into_iter().chain(class.learners.iter().map(|learner| row(assignment, learner))));
        let state = format!("{:?}", assignment.state).to_lowercase();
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
    if let Some(progress) = seat.and_then(|seat| seat.progress.as_ref()).map(|dated| &dated.progress) {
        let current = (1..).zip(&progress.steps).find(|(_, step)| !step.passed);
        row.push(format!("{}/{}", progress.score(), assignment.steps.iter().map(|step| step.points).sum::<u32>()));
        row.push(current.map_or("done".to_owned(), |(number, _)| number.to_string()));
        row.extend(current.and_then(|(_, step)| step.failing.first()).map(|check| check.title.clone()));
    }
    row.iter().map(|cell| visible::line(cell)).collect()
}
