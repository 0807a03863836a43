//! Telling who is who across two rosters, which may have ids of different kinds.

use std::collections::{HashMap, HashSet};

use labrun_engine::grade::Roster;

use crate::check::Report;
use crate::text::caseless;

pub(super) struct Person {
    pub id: String,
    pub name: String,
    /// One on each line.
    pub all_ids: String,
    pub lms_id: Option<String>,
}

impl Person {
    pub fn all_in(roster: &Roster) -> Vec<Self> {
        Vec::from_iter(roster.learners.iter().filter_map(|row| {
            let (id, name) = (roster.ids(row).next()?.to_owned(), roster.name(row));
            let (all_ids, lms_id) = (Vec::from_iter(roster.ids(row)).join("\n"), roster.lms_id(row).map(str::to_owned));
            Some(Self { name: if name.is_empty() { id.clone() } else { name }, id, all_ids, lms_id })
        }))
    }

    /// A gradebook finds its row by the id in it.
    pub fn submission_name(&self) -> String {
        format!("{}/{}", self.name, self.id)
    }

    /// The words of their name, in any order and case. None if the roster has no name for them.
    fn name_key(&self) -> Option<String> {
        let name = caseless(&self.name);
        let mut words =
            Vec::from_iter(name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
        words.sort_unstable();
        (self.all_ids.lines().next() != Some(&self.name)).then(|| words.join(" "))
    }

    /// An email address is one person's. Another id may be of two kinds that happen to agree, so it needs the name too.
    fn sure_keys(&self) -> Vec<String> {
        let name = self.name_key();
        let key = |id: &str| match id.contains('@') {
            true => Some(caseless(id)),
            false => name.as_ref().map(|name| format!("{}\n{name}", caseless(id))),
        };
        // A row that has not changed is the same person's, even without a name.
        let row = format!("{:?}", (&self.name, &self.all_ids, &self.lms_id));
        self.all_ids.lines().filter_map(key).chain([row]).collect()
    }

    /// Their ids without the name. An LMS numbers people by itself, so its number never stands for another id.
    fn id_keys(&self) -> Vec<String> {
        let is_lms_number = |id: &str| self.lms_id.as_deref() == Some(id) && id.parse::<u64>().is_ok();
        self.all_ids.lines().map(|id| if is_lms_number(id) { format!("\n{id}") } else { caseless(id) }).collect()
    }
}

/// For each of `people`, the indices of those in `others` who share one of their keys.
fn sharing<Keys: IntoIterator<Item = String>>(
    people: &[Person],
    others: &[Person],
    keys: fn(&Person) -> Keys,
) -> Vec<HashSet<usize>> {
    let mut holders: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, other) in others.iter().enumerate() {
        keys(other).into_iter().for_each(|key| holders.entry(key).or_default().push(index));
    }
    let shared = |person| keys(person).into_iter().filter_map(|key| holders.get(&key)).flatten().copied().collect();
    people.iter().map(shared).collect()
}

fn only(indices: &HashSet<usize>) -> Option<usize> {
    indices.iter().next().copied().filter(|_| indices.len() == 1)
}

/// Whether two who share an id, but no sure key, may be one person. `unclaimed` has the names still to be placed.
fn may_be_one(person: &Person, other: &Person, unclaimed: &HashSet<String>) -> bool {
    let (ids, other_ids) = (person.id_keys(), other.id_keys());
    // Moodle's `Participant 501` and `501` are one id.
    let shared: HashSet<&str> =
        ids.iter().filter(|id| other_ids.contains(id)).filter_map(|id| id.split_whitespace().next_back()).collect();
    let emails_differ = person.all_ids.contains('@') && other.all_ids.contains('@');
    let names_allow = match (person.name_key(), other.name_key()) {
        (Some(name), Some(_)) => person.id == other.id && !unclaimed.contains(&name),
        _ => true,
    };
    names_allow && (!emails_differ || shared.len() > 1)
}

/// For each of `people`, the one person in `others` whom an id shows them to be. `placed` are indices into `others`.
fn by_id_alone(people: &[Person], others: &[Person], placed: &HashSet<usize>) -> Vec<Option<usize>> {
    let unplaced = others.iter().enumerate().filter(|(index, _)| !placed.contains(index));
    let unclaimed: HashSet<String> = unplaced.filter_map(|(_, other)| other.name_key()).collect();
    let sharers = people.iter().zip(sharing(people, others, Person::id_keys));
    sharers
        .map(|(person, sharers)| only(&sharers).filter(|index| may_be_one(person, &others[*index], &unclaimed)))
        .collect()
}

/// For each of `listed`, their index in `known`. Nobody is taken twice, and an id without the name is the weakest sign.
pub(super) fn recognise(known: &[Person], listed: &[Person]) -> Vec<Option<usize>> {
    let sure = sharing(listed, known, Person::sure_keys);
    let with_same_id = |row: usize| sure[row].iter().copied().find(|index| known[*index].id == listed[row].id);
    let (mut found, mut taken) = (vec![None; listed.len()], HashSet::new());
    place(&mut found, &mut taken, with_same_id);
    place(&mut found, &mut taken, |row| only(&sure[row]));
    let placed_rows = (0..listed.len()).filter(|row| found[*row].is_some()).collect();
    let (weak, in_return) = (by_id_alone(listed, known, &taken), by_id_alone(known, listed, &placed_rows));
    place(&mut found, &mut taken, |row| weak[row].filter(|index| in_return[*index] == Some(row)));
    found
}

/// Gives each row that has nobody yet the person whom `sign` points to, unless they are taken.
fn place(found: &mut [Option<usize>], taken: &mut HashSet<usize>, sign: impl Fn(usize) -> Option<usize>) {
    for (row, found) in found.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
        *found = sign(row).filter(|index| taken.insert(*index));
    }
}

/// Gives the submissions of the people in `own` the names and ids that `other` has for them.
pub fn address_to(report: &mut Report, own: &Roster, other: &Roster) {
    let (own, other) = (Person::all_in(own), Person::all_in(other));
    let mut addresses: HashMap<String, (String, Option<String>)> =
        own.iter().map(|person| (person.submission_name(), (unlisted_name(&person.name, &person.id), None))).collect();
    for (person, index) in other.iter().zip(recognise(&own, &other)) {
        let address = (person.submission_name(), person.lms_id.clone());
        addresses.extend(index.map(|index| (own[index].submission_name(), address)));
    }
    for submission in &mut report.submissions {
        if let Some(address) = addresses.remove(&submission.name) {
            (submission.name, submission.lms_id) = address;
        }
    }
}

/// For someone whom the roster lacks. Their id may be another's there, so no gradebook finds it in this.
pub(super) fn unlisted_name(name: &str, id: &str) -> String {
    format!("{name} ({id})")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(known: &str, listed: &str) -> Vec<Option<usize>> {
        let people = |text| Person::all_in(&Roster::parse("r.csv", text).unwrap());
        recognise(&people(known), &people(listed))
    }

    #[test]
    fn an_id_alone_does_not_make_one_person_of_two() {
        let known = "Name,Student ID\nOne,101\nTwo,102\n";
        assert_eq!(found(known, "Student,ID\nTwo,101\nOne,205\n"), [None, None]);
        assert_eq!(found(known, "Student,ID\nNewcomer,101\n"), [None]);
        assert_eq!(found(known, "Name,Username\nTwo,101\n"), [None]);
        for known in ["Name,ID,Email\nOne,101,one@x\n", "ID,Email\n101,one@x\n"] {
            assert_eq!(found(known, "Name,ID,Email\nNewcomer,101,new@x\n"), [None], "{known}");
        }
        assert_eq!(found(known, "Name,Username\nNewcomer,101\nOne,205\n"), [None, None]);
    }

    #[test]
    fn a_new_name_under_the_same_id_is_the_same_person() {
        for heading in ["Student ID", "ID"] {
            let roster = |name| format!("Name,{heading}\nTwo,102\n{name},101\n");
            assert_eq!(found(&roster("One"), &roster("Renamed")), [Some(0), Some(1)], "{heading}");
        }
    }

    #[test]
    fn one_of_two_namesakes_may_be_renamed() {
        let (same, apart) = ("Name,Student ID\nSame,101\nSame,102\n", "Name,Student ID\nSame,101\nOther,102\n");
        assert_eq!(found(same, apart), [Some(0), Some(1)]);
        assert_eq!(found(apart, same), [Some(0), Some(1)]);
    }

    #[test]
    fn two_ids_outweigh_a_new_name_and_address() {
        let canvas = |name| format!("Student,ID,SIS User ID,SIS Login ID\n{name},101,s1,{name}@x\n");
        assert_eq!(found(&canvas("One"), &canvas("Renamed")), [Some(0)]);
        let moodle = |name| format!("Identifier,Full name,Email address\nParticipant 501,{name},{name}@x\n");
        assert_eq!(found(&moodle("One"), &moodle("Newcomer")), [None]);
    }

    #[test]
    fn a_roster_without_names_is_matched_by_an_id_that_one_row_has() {
        let canvas = "Student,ID,SIS User ID,SIS Login ID\nOne,7,8,one\nTwo,8,7,two\n";
        for nameless in ["Username\nTWO\none\n", "ID\ntwo\none\n", "Student ID\n7\n8\n", "ID\n8\n7\n"] {
            assert_eq!(found(nameless, canvas), [Some(1), Some(0)], "{nameless}");
            assert_eq!(found(canvas, nameless), [Some(1), Some(0)], "{nameless}");
        }
        assert_eq!(found("Username\n7\n", "Name,SIS User ID,SIS Login ID\nOne,7,one\nTwo,8,7\n"), [None, None]);
    }

    #[test]
    fn everyone_is_found_in_the_same_roster_even_where_ids_cross() {
        for roster in ["Username,Student ID\n7,8\n8,7\n", "Name,Username,Student ID\nSame,7,8\nSame,8,7\n"] {
            assert_eq!(found(roster, roster), [Some(0), Some(1)], "{roster}");
        }
    }
}
