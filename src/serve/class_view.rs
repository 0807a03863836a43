//! The class as its instructor and each of its learners see it, as in `web/src/protocol.ts`.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::class::{Assignment, Phase};
use super::class_file::Mode;
use super::classroom::Classroom;
use super::seats::DatedProgress;
use crate::error::Result;
use crate::seat::lock;
use crate::seat::protocol::SeatState;

#[derive(Serialize, Deserialize)]
pub struct ClassView {
    pub title: String,
    pub has_roster: bool,
    pub assignments: Vec<AssignmentView>,
    pub learners: Vec<LearnerView>,
}

#[derive(Serialize, Deserialize)]
pub struct AssignmentView {
    pub id: String,
    pub title: String,
    pub mode: Mode,
    pub opens: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    pub state: Phase,
    pub steps: Vec<StepOutline>,
}

#[derive(Serialize, Deserialize)]
pub struct StepOutline {
    pub id: String,
    pub title: String,
    pub points: u32,
}

#[derive(Serialize, Deserialize)]
pub struct LearnerView {
    pub id: i64,
    pub name: String,
    pub roster_id: Option<String>,
    pub has_link: bool,
    /// By assignment.
    pub seats: BTreeMap<String, SeatView>,
}

#[derive(Serialize, Deserialize)]
pub struct SeatView {
    pub state: String,
    pub online: bool,
    pub progress: Option<DatedProgress>,
}

#[derive(Serialize)]
pub struct Me {
    pub title: String,
    pub name: String,
    pub local: bool,
    pub assignments: Vec<MyAssignment>,
}

#[derive(Serialize)]
pub struct MyAssignment {
    #[serde(flatten)]
    pub assignment: AssignmentView,
    pub score: Option<u32>,
}

impl AssignmentView {
    /// It has the points that learners are told of, which are without those of hidden checks.
    fn new(assignment: &Assignment) -> Self {
        let Assignment { id, shown: lab, mode, opens, closes, .. } = assignment;
        let steps = lab.steps.iter().map(|step| StepOutline {
            id: step.id.clone(),
            title: step.title.clone(),
            points: step.points,
        });
        Self {
            id: id.clone(),
            title: lab.title.clone(),
            mode: *mode,
            opens: *opens,
            closes: *closes,
            state: assignment.phase(),
            steps: steps.collect(),
        }
    }
}

impl Classroom {
    pub fn view(&self) -> Result<ClassView> {
        let mut seats: HashMap<Option<i64>, BTreeMap<String, SeatView>> = HashMap::new();
        for seat in self.all_seats() {
            let state = match *seat.state.borrow() {
                SeatState::Asleep => "asleep",
                SeatState::Queued { .. } => "queued",
                SeatState::Starting => "starting",
                SeatState::Awake => "awake",
                SeatState::Failed { .. } => "failed",
            };
            let standing = lock(&seat.standing);
            let view =
                SeatView { state: state.to_owned(), online: standing.pages > 0, progress: standing.progress.clone() };
            seats.entry(standing.learner).or_default().insert(seat.assignment.id.clone(), view);
        }
        let learners = self.database.learners()?.into_iter().map(|learner| LearnerView {
            id: learner.id,
            name: learner.name,
            roster_id: learner.roster_id,
            has_link: learner.can_enter,
            seats: seats.remove(&Some(learner.id)).unwrap_or_default(),
        });
        Ok(ClassView {
            title: self.class.title.clone(),
            has_roster: self.class.roster.is_some(),
            assignments: self.class.assignments.iter().map(|assignment| AssignmentView::new(assignment)).collect(),
            learners: learners.collect(),
        })
    }

    pub(super) fn view_for(&self, learner: i64) -> Result<Me> {
        let assignments = self.class.assignments.iter().map(|assignment| {
            let mut view = AssignmentView::new(assignment);
            if view.state == Phase::Upcoming {
                view.steps.iter_mut().for_each(|step| (step.id, step.title) = Default::default());
            }
            let seat = self.seat_of(assignment, learner);
            let score =
                seat.and_then(|seat| lock(&seat.standing).progress.as_ref().map(|dated| dated.progress.score()));
            MyAssignment { assignment: view, score }
        });
        let name = self.database.learner(learner)?.name;
        Ok(Me { title: self.class.title.clone(), name, local: false, assignments: assignments.collect() })
    }
}
