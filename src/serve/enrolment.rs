//! Bringing the class's learners in line with its roster, which may since have been exported in another form.

use labrun_engine::grade::Roster;
use rusqlite::params;

use super::database::Database;
use super::people::{Person, recognise};
use crate::error::Result;

impl Database {
    /// Adds those who are new, and brings the others' names and ids up to date. Nobody is removed.
    pub fn enrol(&self, roster: &Roster) -> Result<()> {
        let sql = "SELECT id, coalesce(roster_id, ''), name, other_ids, lms_id FROM learners WHERE name_key ISNULL";
        let known: Vec<(i64, Person)> = self.all(sql, [], |row| {
            row.try_into().map(|(learner, id, name, all_ids, lms_id)| (learner, Person { id, name, all_ids, lms_id }))
        })?;
        let (learners, known): (Vec<i64>, Vec<Person>) = known.into_iter().unzip();
        let listed = Person::all_in(roster);
        self.transaction(|database| {
            for (person, index) in listed.iter().zip(recognise(&known, &listed)) {
                // In this roster the id may be someone else's than it was.
                database.execute("UPDATE learners SET roster_id = NULL WHERE roster_id = ?", [&person.id])?;
                let sql = "INSERT INTO learners (id, roster_id, name, other_ids, lms_id) VALUES (?1, ?2, ?3, ?4, ?5)
                    ON CONFLICT (id) DO UPDATE SET roster_id = ?2, name = ?3, other_ids = ?4, lms_id = ?5";
                let learner = index.map(|index| learners[index]);
                database.execute(sql, params![learner, person.id, person.name, person.all_ids, person.lms_id])?;
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learner_is_found_again_in_a_roster_of_another_form_and_a_stranger_is_not() {
        let database = Database::open(":memory:".as_ref()).unwrap();
        let enrol = |text: &str| {
            database.enrol(&Roster::parse("r.csv", text).unwrap()).unwrap();
            Vec::from_iter(database.learners().unwrap().into_iter().map(|learner| learner.roster_id.unwrap())).join(" ")
        };
        let plain = "Name,Email,Student ID\nStudent One,One@example.invalid,\nStudent Two,,7\nStudent Three,,8\n";
        assert_eq!(enrol(plain), "One@example.invalid 7 8");
        let canvas = "Student,ID,SIS User ID,SIS Login ID\nRenamed,101,,one@example.invalid\n\"Two, Student\",102,7,\nOther,103,8,\n";
        assert_eq!(enrol(canvas), "101 102 8 103");
        assert_eq!(enrol(plain), "One@example.invalid 7 8 103");
    }

    #[test]
    fn an_id_that_was_a_classmates_does_not_bring_their_work() {
        let database = Database::open(":memory:".as_ref()).unwrap();
        let enrol = |text: &str| {
            database.enrol(&Roster::parse("r.csv", text).unwrap()).unwrap();
            let mut learners = database.learners().unwrap();
            learners.sort_by_key(|learner| learner.id);
            Vec::from_iter(
                learners.into_iter().map(|one| format!("{}={}", one.name, one.roster_id.unwrap_or_default())),
            )
        };
        assert_eq!(enrol("Name,Student ID\nOne,101\nTwo,102\n"), ["One=101", "Two=102"]);
        assert_eq!(enrol("Student,ID,SIS User ID\nTwo,101,102\nOne,205,101\n"), ["One=205", "Two=101"]);
        assert_eq!(enrol("Name,Student ID\nOne,101\n"), ["One=101", "Two="]);
        assert_eq!(enrol("Name,Student ID\nRenamed,101\nTwo,102\n"), ["Renamed=101", "Two=102"]);
        assert_eq!(enrol("Student,ID\nNewcomer,101\n"), ["Renamed=", "Two=102", "Newcomer=101"]);
        assert_eq!(enrol("Student,ID\nMarried,101\n"), ["Renamed=", "Two=102", "Married=101"]);
    }
}
