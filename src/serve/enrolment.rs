//! Bringing the class's learners in line with its roster, which may since have been exported in another form.

use std::collections::{HashMap, HashSet};

use labrun_engine::grade::Roster;
use rusqlite::params;

use super::database::Database;
use crate::error::Result;
use crate::text;

struct Person {
    id: String,
    name: String,
    /// One on each line.
    all_ids: String,
}

impl Person {
    /// An email address is one person's. Another id may be of two kinds that happen to agree, so it needs the name too.
    fn keys(&self) -> HashSet<String> {
        let plain = |text: &str| text::plain(text).to_lowercase();
        let name = plain(&self.name);
        let mut words =
            Vec::from_iter(name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
        words.sort_unstable();
        let key = |id: &str| if id.contains('@') { plain(id) } else { format!("{}\n{}", plain(id), words.join(" ")) };
        self.all_ids.lines().map(key).collect()
    }
}

impl Database {
    /// Adds those who are new, and brings the others' names and ids up to date. Nobody is removed.
    pub fn enrol(&self, roster: &Roster) -> Result<()> {
        let listed = Vec::from_iter(roster.learners.iter().filter_map(|row| {
            let (id, name) = (roster.ids(row).next()?.to_owned(), roster.name(row));
            let all_ids = Vec::from_iter(roster.ids(row)).join("\n");
            Some(Person { name: if name.is_empty() { id.clone() } else { name }, id, all_ids })
        }));
        let known = self.all("SELECT roster_id, name, other_ids FROM learners WHERE roster_id NOTNULL", [], |row| {
            row.try_into().map(|(id, name, all_ids)| Person { id, name, all_ids })
        })?;
        let ids = |people: &[Person]| HashSet::<String>::from_iter(people.iter().map(|person| person.id.clone()));
        let (listed_ids, known_ids) = (ids(&listed), ids(&known));
        let mut unlisted: HashMap<String, Vec<&str>> = HashMap::new();
        for person in known.iter().filter(|person| !listed_ids.contains(&person.id)) {
            person.keys().into_iter().for_each(|key| unlisted.entry(key).or_default().push(&person.id));
        }

        self.transaction(|database| {
            for person in &listed {
                let keys = if known_ids.contains(&person.id) { HashSet::new() } else { person.keys() };
                let former: HashSet<&str> =
                    keys.iter().filter_map(|key| unlisted.get(key)).flatten().copied().collect();
                if let [former] = Vec::from_iter(former)[..] {
                    database.execute("UPDATE learners SET roster_id = ? WHERE roster_id = ?", [&person.id, former])?;
                }
                let sql = "INSERT INTO learners (roster_id, name, other_ids) VALUES (?1, ?2, ?3)
                    ON CONFLICT DO UPDATE SET name = ?2, other_ids = ?3";
                database.execute(sql, params![person.id, person.name, person.all_ids])?;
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
}
