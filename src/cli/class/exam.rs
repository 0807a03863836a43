//! The commands that change an exam's time, or any marks.

use serde_json::Value;

use super::{Access, OneLearner, WhichAssignment, WhichClass};
use crate::error::{Error, Exit, Result};
use crate::report::{self, class};
use crate::serve::Class;
use crate::serve::exam::Regrade;
use crate::serve::log::LogEntry;
use crate::serve::orders::Order;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add to an exam's limit and close, for one learner or for all
    ExtraTime {
        #[command(flatten)]
        which: WhichClass,
        /// How many to add; a negative number takes some back
        #[arg(allow_negative_numbers = true)]
        minutes: i32,
        /// Only for this learner, whose sitting opens again if it has ended
        #[arg(long, required_unless_present = "all")]
        learner: Option<String>,
        /// For everyone
        #[arg(long, conflicts_with = "learner")]
        all: bool,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
    /// End a learner's sitting of an exam before its time is up
    EndSitting {
        #[command(flatten)]
        one: OneLearner,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
    /// Show learners an exam's results, and send the scores to the LMS
    Release {
        #[command(flatten)]
        which: WhichClass,
        /// Hide the results again
        #[arg(long)]
        undo: bool,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
    /// Show whose marks in an exam would change by the lab as it is now
    Regrade {
        #[command(flatten)]
        which: WhichClass,
        /// Make the marks those that the last preview showed
        #[arg(long)]
        accept: bool,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
    /// Set a learner's mark, or their score for one step
    Override {
        #[command(flatten)]
        one: OneLearner,
        /// In whole points
        #[arg(required_unless_present = "clear")]
        score: Option<u32>,
        /// Only this step or task, by its number in their work or by its id
        #[arg(long, visible_alias = "task")]
        step: Option<String>,
        /// Why; it is logged, and in an exam the learner sees it
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// Take an override back
        #[arg(long, conflicts_with = "score")]
        clear: bool,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
    /// Show every change to an assignment's marks and time
    Log {
        #[command(flatten)]
        which: WhichClass,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
}

impl Command {
    pub(super) fn which(&self) -> (&WhichClass, &WhichAssignment) {
        match self {
            Self::ExtraTime { which, assignment, .. }
            | Self::Release { which, assignment, .. }
            | Self::Regrade { which, assignment, .. }
            | Self::Log { which, assignment } => (which, assignment),
            Self::EndSitting { one, assignment } | Self::Override { one, assignment, .. } => (&one.which, assignment),
        }
    }

    pub(super) async fn run(self, access: &mut Access, class: &Class) -> Result<Exit> {
        let assignment = class.assignment(self.which().1.assignment.as_deref())?.id.clone();
        let order = match self {
            Self::ExtraTime { minutes, learner: Some(name), .. } => {
                Order::ExtraTime { assignment, learner: Some(access.learner(&name).await?), minutes }
            }
            Self::ExtraTime { minutes, .. } => Order::ExtraTime { assignment, learner: None, minutes },
            Self::EndSitting { one, .. } => {
                Order::EndSitting { assignment, learner: access.learner(&one.learner).await? }
            }
            Self::Release { undo, .. } => Order::Release { assignment, undo },
            Self::Override { one, score, step, reason, .. } => {
                Order::Override { assignment, learner: access.learner(&one.learner).await?, step, score, reason }
            }
            Self::Regrade { accept, .. } => return regrade(access, assignment, accept).await,
            Self::Log { .. } => {
                let entries: Vec<LogEntry> = access.perform(Order::Log { assignment }).await?;
                if entries.is_empty() {
                    note!("Nothing has been changed.");
                }
                return report::print(&class::log(&entries)).map(|()| Exit::Passed);
            }
        };
        let answer: Value = access.perform(order).await?;
        note!("{}", report::sanitize(answer["change"].as_str().unwrap_or("Done.")));
        Ok(Exit::Passed)
    }
}

async fn regrade(access: &mut Access, assignment: String, accept: bool) -> Result<Exit> {
    let regrade: Regrade = access.perform(Order::Regrade { assignment, accept }).await?;
    report::print(&class::regrade(&regrade, accept))?;
    if !accept && regrade.judged > 0 {
        note!("No mark has changed yet. To accept these, run the same command with --accept.");
    }
    match regrade.failures.len() {
        0 => Ok(Exit::Passed),
        failed => {
            Err(Error::environment(format!("{failed} could not be judged, and would keep the marks that they have")))
        }
    }
}
