//! The secrets in links and cookies. Only their digests are stored.

use labrun_core::random;
use rusqlite::params;
use sha2::{Digest, Sha256};

use super::database::Database;
use crate::error::Result;

const SECRET_BYTES: usize = 24;
/// Of each kind, for one holder. The first stays, since it may be the one that was handed out, and else the latest.
const MAX_KEPT: i64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Learner(i64),
    Instructor,
    /// Whoever has a join link.
    Newcomer,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Link,
    Cookie,
}

impl Holder {
    fn columns(self) -> (&'static str, Option<i64>) {
        match self {
            Self::Learner(id) => ("learner", Some(id)),
            Self::Instructor => ("instructor", None),
            Self::Newcomer => ("newcomer", None),
        }
    }
}

impl Kind {
    fn column(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Cookie => "cookie",
        }
    }
}

pub fn new_secret() -> Result<String> {
    random::hex(SECRET_BYTES)
}

pub fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

impl Database {
    pub fn add_secret(&self, kind: Kind, holder: Holder) -> Result<String> {
        let (secret, (holder, learner), kind) = (new_secret()?, holder.columns(), kind.column());
        let own = "FROM secrets WHERE kind = ?1 AND holder = ?2 AND learner IS ?3";
        let prune = format!(
            "DELETE {own} AND id > (SELECT min(id) {own}) AND id NOT IN (SELECT id {own} ORDER BY id DESC LIMIT {MAX_KEPT})"
        );
        self.transaction(|database| {
            let insert = "INSERT INTO secrets (kind, holder, learner, sha256) VALUES (?, ?, ?, ?)";
            database.execute(insert, params![kind, holder, learner, digest(&secret)])?;
            let note = "UPDATE learners SET was_given_link = 1, is_revoked = is_revoked AND ? != 'link' WHERE id = ?";
            database.execute(note, params![kind, learner])?;
            database.execute(&prune, params![kind, holder, learner])
        })?;
        Ok(secret)
    }

    pub fn holder(&self, kind: Kind, secret: &str) -> Result<Option<Holder>> {
        let sql = "SELECT holder, learner FROM secrets WHERE kind = ? AND sha256 = ?";
        self.one(sql, [kind.column(), &digest(secret)], |row| {
            Ok(match row.get_ref(0)?.as_str()? {
                "instructor" => Holder::Instructor,
                "newcomer" => Holder::Newcomer,
                _ => Holder::Learner(row.get(1)?),
            })
        })
    }

    pub fn remove_secret(&self, secret: &str) -> Result<()> {
        self.execute("DELETE FROM secrets WHERE sha256 = ?", [digest(secret)]).map(drop)
    }

    /// Ends every link and cookie of the holder. A learner's launches are refused too, until they get a new link.
    pub fn revoke(&self, holder: Holder) -> Result<()> {
        self.transaction(|database| {
            database.execute("UPDATE learners SET is_revoked = 1 WHERE id = ?", [holder.columns().1])?;
            database.execute("DELETE FROM secrets WHERE holder = ? AND learner IS ?", holder.columns()).map(drop)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_counts_only_as_what_it_was_made_for_and_the_first_outlasts_a_flood() {
        let database = Database::open(":memory:".as_ref()).unwrap();
        let [one, other] = ["a", "b"].map(|name| Holder::Learner(database.add_learner(name, name).unwrap().unwrap()));
        let others = database.add_secret(Kind::Link, other).unwrap();
        let links = Vec::from_iter((0..MAX_KEPT + 2).map(|_| database.add_secret(Kind::Link, one).unwrap()));
        let holder = |secret: &str| database.holder(Kind::Link, secret).unwrap();
        assert_eq!([holder(&links[0]), holder(&links[1]), holder(&links[2])], [Some(one), None, Some(one)]);
        assert_eq!(database.holder(Kind::Cookie, &links[0]).unwrap(), None);
        database.revoke(one).unwrap();
        assert_eq!([holder(&links[0]), holder(&others)], [None, Some(other)]);
    }
}
