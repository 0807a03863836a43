//! The outbox: for each learner and line item, the score that the platform should have and the one that it has.

use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::error::{Context, Result};
use crate::seat::protocol::json;
use crate::serve::database::Database;
use crate::serve::marks::Score;

const ENTRIES: &str =
    "SELECT id, learner, assignment, issuer, client_id, subject, line_item, wanted, delivered, confirmed, sent_at,
    failures, next_try, error FROM lti_outbox JOIN lti_accounts USING (learner)";
const PENDING: &str = "wanted NOTNULL AND wanted IS NOT delivered";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    pub score: f64,
    pub max_score: f64,
}

impl From<Score> for Points {
    fn from(Score { score, max_score, .. }: Score) -> Self {
        Self { score: score.into(), max_score: max_score.into() }
    }
}

/// As in `schema-2.sql`.
pub struct Entry {
    pub id: i64,
    pub learner: i64,
    pub assignment: String,
    pub issuer: String,
    pub client_id: String,
    pub subject: String,
    pub line_item: String,
    pub wanted: Option<Points>,
    pub delivered: Option<Points>,
    pub confirmed: Option<Points>,
    pub sent_at: i64,
    pub failures: u32,
    pub next_try: i64,
    pub error: Option<String>,
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    let points = |column| row.get(column).map(|text: Option<String>| serde_json::from_str(&text?).ok());
    Ok(Entry {
        id: row.get("id")?,
        learner: row.get("learner")?,
        assignment: row.get("assignment")?,
        issuer: row.get("issuer")?,
        client_id: row.get("client_id")?,
        subject: row.get("subject")?,
        line_item: row.get("line_item")?,
        wanted: points("wanted")?,
        delivered: points("delivered")?,
        confirmed: points("confirmed")?,
        sent_at: row.get("sent_at")?,
        failures: row.get("failures")?,
        next_try: row.get("next_try")?,
        error: row.get("error")?,
    })
}

impl Database {
    /// If the link has been given another assignment, the old one's score is no longer wanted.
    pub(super) fn add_line_item(&self, learner: i64, assignment: &str, client_id: &str, url: &str) -> Result<()> {
        let sql = "INSERT INTO lti_outbox (learner, assignment, client_id, line_item) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET assignment = ?2, client_id = ?3, wanted = iif(assignment = ?2, wanted, NULL)";
        self.execute(sql, params![learner, assignment, client_id, url]).map(drop)
    }

    /// The same for everyone who has that line item. Gives whether any had it for another assignment.
    pub(super) fn move_line_item(&self, assignment: &str, client_id: &str, url: &str) -> Result<bool> {
        let sql = "UPDATE lti_outbox SET assignment = ?1, wanted = NULL WHERE client_id = ?2 AND line_item = ?3 AND assignment != ?1";
        Ok(self.execute(sql, [assignment, client_id, url])? > 0)
    }

    pub(super) fn outbox(&self) -> Result<Vec<Entry>> {
        self.all(&format!("{ENTRIES} ORDER BY id"), [], entry)
    }

    /// Those that have failed least come first, so that one which always fails holds up no other.
    pub(super) fn due(&self, now: i64) -> Result<Vec<i64>> {
        let sql = format!("SELECT id FROM lti_outbox WHERE {PENDING} AND next_try <= ? ORDER BY failures, id");
        self.all(&sql, [now], |row| row.get(0))
    }

    pub(super) fn pending_entry(&self, id: i64) -> Result<Option<Entry>> {
        self.one(&format!("{ENTRIES} WHERE id = ? AND {PENDING}"), [id], entry)
    }

    /// A new score is due at once.
    pub(super) fn set_wanted(&self, changes: &[(&Entry, Option<Points>)]) -> Result<()> {
        let sql = "UPDATE lti_outbox SET wanted = ?, next_try = 0 WHERE id = ? AND assignment = ?";
        self.transaction(|database| {
            changes.iter().try_for_each(|(entry, points)| {
                database.execute(sql, params![points.as_ref().map(json), entry.id, entry.assignment]).map(drop)
            })
        })
    }

    /// Gives the request's timestamp. Moodle wants it later than the last in whole seconds.
    ///
    /// A request can take effect though its answer is lost, so from here on it is not known what the platform has.
    pub(super) fn begin_sending(&self, entry: &Entry) -> Result<Timestamp> {
        let time = Timestamp::now().max(Timestamp::from_second(entry.sent_at + 1).context("date the score")?);
        self.execute("UPDATE lti_outbox SET sent_at = ?, delivered = NULL WHERE id = ?", [time.as_second(), entry.id])?;
        Ok(time)
    }

    pub(super) fn note_delivery(&self, id: i64, points: Points) -> Result<()> {
        let sql = "UPDATE lti_outbox SET delivered = ?1, confirmed = ?1, failures = 0, next_try = 0, error = NULL WHERE id = ?2";
        self.execute(sql, params![json(&points), id]).map(drop)
    }

    pub(super) fn postpone(&self, id: i64, failures: u32, next_try: i64, error: &str) -> Result<()> {
        let sql = "UPDATE lti_outbox SET failures = ?, next_try = ?, error = ? WHERE id = ?";
        self.execute(sql, params![failures, next_try, error, id]).map(drop)
    }

    pub(super) fn make_all_due(&self) -> Result<()> {
        self.execute("UPDATE lti_outbox SET next_try = 0 WHERE next_try > 0", []).map(drop)
    }
}
