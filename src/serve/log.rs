//! The log of all that changes a mark or an exam's time. An entry is written in one transaction with its change.

use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::database::Database;
use crate::error::{Error, Result};

const MAX_REASON: usize = 500;

/// Where a change came from.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    CommandLine,
    ClassPage,
    Learner,
    Server,
}

#[derive(Serialize, Deserialize)]
pub struct LogEntry {
    pub time: String,
    pub origin: String,
    pub learner: Option<String>,
    pub change: String,
}

impl Origin {
    fn name(self) -> &'static str {
        match self {
            Self::CommandLine => "command line",
            Self::ClassPage => "class page",
            Self::Learner => "learner",
            Self::Server => "server",
        }
    }

    pub(super) fn log(
        self,
        database: &Connection,
        assignment: &str,
        learner: Option<i64>,
        change: &str,
    ) -> rusqlite::Result<()> {
        let sql = "INSERT INTO log (time, origin, assignment, learner, change)
            VALUES (?, ?, ?, (SELECT name || coalesce(' (' || roster_id || ')', '') FROM learners WHERE id = ?), ?)";
        database
            .execute(sql, params![format!("{:.0}", Timestamp::now()), self.name(), assignment, learner, change])
            .map(drop)
    }
}

/// A reason as one line.
pub(super) fn reason(typed: &str) -> Result<String> {
    let reason = Vec::from_iter(typed.split_whitespace()).join(" ");
    if reason.is_empty() || reason.chars().count() > MAX_REASON {
        return Err(Error::usage(format!("a reason has from 1 to {MAX_REASON} characters")));
    }
    Ok(reason)
}

impl Database {
    /// Oldest first.
    pub fn log(&self, assignment: &str) -> Result<Vec<LogEntry>> {
        self.all(
            "SELECT time, origin, learner, change FROM log WHERE assignment = ? ORDER BY id",
            [assignment],
            |row| row.try_into().map(|(time, origin, learner, change)| LogEntry { time, origin, learner, change }),
        )
    }
}
