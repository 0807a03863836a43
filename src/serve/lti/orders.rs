//! What an instructor can ask about the LMS, as in `web/src/lti/protocol.ts`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::configuration::Lms;
use super::outbox::Entry;
pub use super::outbox::Points;
use crate::error::{Context, Result};
use crate::serve::classroom::Classroom;
use crate::serve::marks::Score;

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum LtiOrder {
    /// Gives text.
    Configuration {
        lms: Lms,
    },
    /// Gives `Deliveries`, of one assignment or of all.
    Scores {
        assignment: Option<String>,
    },
    /// The same, after trying all that have not been delivered.
    Retry {
        assignment: Option<String>,
    },
    /// Gives the LMS account of one learner to another. Gives the assignments that both have begun.
    Relink {
        from: i64,
        to: i64,
    },
    Unlink {
        learner: i64,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Deliveries {
    pub is_registered: bool,
    pub scores: Vec<ScoreView>,
}

#[derive(Serialize, Deserialize)]
pub struct ScoreView {
    pub name: String,
    pub assignment: String,
    /// What the LMS should have.
    pub points: Option<Points>,
    pub is_provisional: bool,
    #[serde(flatten)]
    pub state: DeliveryState,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum DeliveryState {
    Delivered {
        at: Timestamp,
    },
    Queued,
    Failed {
        error: String,
        next_try: Timestamp,
    },
    /// There is none to publish now. The LMS may have an earlier one.
    NoScore {
        earlier: Option<Points>,
    },
    /// No launch of this assignment by the learner had one.
    NoLineItem,
    /// The learner has only ever come by a link.
    NoLaunch,
}

fn delivery_state(entry: &Entry, points: Option<Points>) -> DeliveryState {
    let time = |second| Timestamp::from_second(second).unwrap_or_default();
    match &entry.error {
        _ if points.is_none() => DeliveryState::NoScore { earlier: entry.confirmed },
        _ if points == entry.delivered => DeliveryState::Delivered { at: time(entry.sent_at) },
        Some(error) => {
            DeliveryState::Failed { error: error.clone(), next_try: time(entry.next_try).max(Timestamp::now()) }
        }
        None => DeliveryState::Queued,
    }
}

impl Classroom {
    pub(in crate::serve) async fn perform_lti(self: &Arc<Self>, order: LtiOrder) -> Result<Value> {
        let assignment = match order {
            LtiOrder::Configuration { lms } => return Ok(json!(self.lti_configuration(lms)?)),
            LtiOrder::Relink { from, to } => return self.relink(from, to).await.map(|left| json!(left)),
            LtiOrder::Unlink { learner } => return self.unlink(learner).map(|()| json!({})),
            LtiOrder::Scores { assignment } => assignment,
            LtiOrder::Retry { assignment } => self.retry_now().await.map(|()| assignment)?,
        };
        let room = Arc::clone(self);
        let scores = tokio::task::spawn_blocking(move || room.score_views(assignment.as_deref())).await;
        Ok(json!(Deliveries { is_registered: !self.class.lti.is_empty(), scores: scores.context("list the scores")?? }))
    }

    /// One for each line item of each seat that has begun, or one that says why the seat has none.
    fn score_views(&self, only: Option<&str>) -> Result<Vec<ScoreView>> {
        if self.class.lti.is_empty() {
            return Ok(Vec::new());
        }
        only.map(|id| self.class.assignment(Some(id))).transpose()?;
        let launched = self.database.all("SELECT learner FROM lti_accounts", [], |row| row.get(0))?;
        let launched: HashSet<i64> = launched.into_iter().collect();
        let mut outbox: HashMap<(i64, String), Vec<Entry>> = HashMap::new();
        for entry in self.database.outbox()? {
            outbox.entry((entry.learner, entry.assignment.clone())).or_default().push(entry);
        }
        let (learners, mut views) = (self.database.learners()?, Vec::new());
        for assignment in self.class.assignments.iter().filter(|one| only.is_none_or(|id| id == one.id)) {
            for learner in &learners {
                let Some(seat) = self.seat_of(assignment, learner.id).filter(|seat| seat.has_begun()) else { continue };
                let score = self.score_to_publish(&seat)?;
                let points = score.map(Points::from);
                let states = match outbox.get(&(learner.id, assignment.id.clone())) {
                    Some(entries) => entries.iter().map(|entry| delivery_state(entry, points)).collect(),
                    None if launched.contains(&learner.id) => vec![DeliveryState::NoLineItem],
                    None => vec![DeliveryState::NoLaunch],
                };
                views.extend(states.into_iter().map(|state| ScoreView {
                    name: learner.name.clone(),
                    assignment: assignment.id.clone(),
                    points,
                    is_provisional: matches!(score, Some(Score { is_provisional: true, .. })),
                    state,
                }));
            }
        }
        Ok(views)
    }
}
