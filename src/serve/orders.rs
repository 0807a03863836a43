//! What an instructor can do to a class, from its page or from the command line.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::classroom::Classroom;
use super::lti::orders::LtiOrder;
use super::secrets::Holder;
use crate::error::{Error, Result};
use crate::report::csv;
use crate::seat::protocol::Purpose;

#[derive(Serialize, Deserialize)]
#[serde(tag = "order", rename_all = "kebab-case")]
pub enum Order {
    /// Gives a `ClassView`.
    View,
    /// Gives a `Report`.
    Marks {
        assignment: String,
        learner: Option<i64>,
    },
    Reset {
        assignment: String,
        learner: i64,
        step: String,
    },
    Add {
        name: String,
    },
    Remove {
        learner: i64,
    },
    Link {
        learner: i64,
    },
    Revoke {
        learner: i64,
    },
    Links {
        /// Also for those who have had one, which goes on working.
        #[serde(default)]
        all: bool,
    },
    JoinLink,
    RevokeJoinLink,
    InstructorLink,
    Lti(LtiOrder),
}

impl Classroom {
    pub async fn perform(self: &Arc<Self>, order: Order) -> Result<Value> {
        let known = |learner| self.database.learner(learner).map(|_| Holder::Learner(learner));
        let replace_link =
            |holder| self.revoke(holder).and_then(|()| self.new_link(holder)).map(|url| json!({ "url": url }));
        let nothing = |()| json!({});
        match order {
            Order::View => Ok(json!(self.view()?)),
            Order::Marks { assignment, learner } => {
                Ok(json!(self.report(self.class.assignment(Some(&assignment))?, learner).await?))
            }
            Order::Reset { assignment, learner, step } => self.reset(&assignment, learner, step).await.map(nothing),
            Order::Add { name } => replace_link(Holder::Learner(self.add_learner(&name)?)),
            Order::Remove { learner } => {
                self.revoke(known(learner)?)?;
                // If the rest is cut short, the next start removes the seats, which now have no learner.
                self.database.remove_learner(learner)?;
                self.remove_seats(|seat| seat.learner() == Some(learner)).await.map(nothing)
            }
            Order::Link { learner } => replace_link(known(learner)?),
            Order::Revoke { learner } => self.revoke(known(learner)?).map(nothing),
            Order::Links { all } => Ok(json!({ "csv": self.links(all)? })),
            Order::JoinLink if self.class.roster.is_some() => {
                Err(Error::usage("a class with a roster has personal links, and no join link"))
            }
            Order::JoinLink => replace_link(Holder::Newcomer),
            Order::RevokeJoinLink => self.revoke(Holder::Newcomer).map(nothing),
            Order::InstructorLink => replace_link(Holder::Instructor),
            Order::Lti(order) => self.perform_lti(order).await,
        }
    }

    async fn reset(self: &Arc<Self>, assignment: &str, learner: i64, step: String) -> Result<()> {
        let seat = self.seat_of(self.class.assignment(Some(assignment))?, learner).filter(|seat| seat.has_begun());
        let seat = seat.ok_or_else(|| Error::usage("that learner has not begun this assignment"))?;
        let _not_to_sleep = seat.marking.lock().await;
        self.awake(&seat).await?;
        self.note_visit(&seat)?;
        seat.ask(Purpose::Reset { step }).await
    }

    /// A table with a link for each learner who has never had one, or for `all` whose links were not revoked.
    fn links(&self, all: bool) -> Result<String> {
        let mut rows = vec![["name", "id", "email", "link"].map(str::to_owned).to_vec()];
        for learner in
            self.database.learners()?.into_iter().filter(|learner| !learner.was_given_link || all && learner.can_enter)
        {
            let id = learner.roster_id.unwrap_or_default();
            let email = self.class.roster.as_ref().map_or("", |roster| {
                let row = roster.candidates(&id, None).into_iter().map(|index| &roster.learners[index]);
                let own = row.filter(|row| roster.ids(row).next() == Some(&id));
                own.flat_map(|row| roster.ids(row)).find(|id| id.contains('@')).unwrap_or_default()
            });
            let link = self.new_link(Holder::Learner(learner.id))?;
            rows.push(vec![csv::text(&learner.name), csv::text(&id), csv::text(email), link]);
        }
        if rows.len() == 1 {
            return Err(Error::usage("no learner is waiting for their first link").with_help(
                "`labrun class links --all` makes one more for everyone, and their old ones go on working",
            ));
        }
        csv::table(rows.into_iter())
    }

    /// How many learners have never had a link.
    pub fn unlinked(&self) -> Result<usize> {
        Ok(self.database.learners()?.iter().filter(|learner| !learner.was_given_link).count())
    }

    /// Puts every seat to sleep, for a command that has opened the class by itself.
    pub async fn close(self: &Arc<Self>) -> Result<()> {
        for seat in self.all_seats() {
            seat.put_to_sleep();
            seat.finish_sleeping().await;
        }
        self.store_progress().await
    }
}
