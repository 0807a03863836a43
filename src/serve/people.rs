//! Telling who is who across two rosters, which may have ids of different kinds.

use std::collections::{HashMap, HashSet};

use labrun_engine::grade::Roster;

use crate::check::Report;
use crate::text;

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

    /// An email address is one person's. Another id may be of two kinds that happen to agree, so it needs the name too.
    fn keys(&self) -> impl Iterator<Item = String> {
        let plain = |text: &str| text::plain(text).to_lowercase();
        let name = plain(&self.name);
        let mut words =
            Vec::from_iter(name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
        words.sort_unstable();
        let words = words.join(" ");
        self.all_ids.lines().map(move |id| if id.contains('@') { plain(id) } else { format!("{}\n{words}", plain(id)) })
    }
}

/// For each of `listed`, their index in `known`. Nobody is taken twice, and the same first id is the weakest sign.
pub(super) fn recognise(known: &[Person], listed: &[Person]) -> Vec<Option<usize>> {
    let mut holders: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, person) in known.iter().enumerate() {
        person.keys().for_each(|key| holders.entry(key).or_default().push(index));
    }
    let by_id: HashMap<&str, usize> = known.iter().map(|person| person.id.as_str()).zip(0..).collect();
    let signs = Vec::from_iter(listed.iter().map(|person| {
        let by_key: HashSet<usize> = person.keys().filter_map(|key| holders.get(&key)).flatten().copied().collect();
        let same_id = by_id.get(person.id.as_str()).copied();
        let only = by_key.iter().next().copied().filter(|_| by_key.len() == 1);
        [same_id.filter(|index| by_key.contains(index)), only, same_id]
    }));
    let (mut found, mut taken) = (vec![None; listed.len()], HashSet::new());
    for strength in 0..3 {
        for (found, signs) in found.iter_mut().zip(&signs).filter(|(found, _)| found.is_none()) {
            *found = signs[strength].filter(|index| taken.insert(*index));
        }
    }
    found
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
