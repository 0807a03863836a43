//! The seeds that an instructor has given out, which count over those that submissions claim.

use std::collections::HashMap;
use std::path::Path;

use super::archive;
use super::received::Received;
use super::roster::Roster;
use super::table::{self, Row};
use crate::error::{Error, Result};
use crate::text;

/// A seed for each submission, by its name.
pub type Seeds = HashMap<String, String>;

fn row_of<'a>(roster: &'a Roster, received: &Received) -> Option<&'a Row> {
    match roster.candidates(&received.name, received.lms_id())[..] {
        [only] => Some(&roster.learners[only]),
        _ => None,
    }
}

/// Reads rows of `name,seed`, where any of a learner's ids will do for the name. A heading is just a row that nobody uses.
///
/// Everyone must have a seed, except for uploads that match nobody.
pub fn read(path: &Path, class: &[Received], roster: Option<&Roster>) -> Result<Seeds> {
    let file = path.display().to_string();
    let wrong = |why: String| Error::usage(format!("{file}{why}"));
    let text = table::read(path)?;
    let given = parse(&text).map_err(wrong)?;
    let (mut seeds, mut missing) = (Seeds::new(), Vec::new());
    for received in class {
        let name = received.name.as_str();
        let row = roster.and_then(|roster| row_of(roster, received));
        let ids = roster.zip(row).into_iter().flat_map(|(roster, row)| roster.ids(row));
        let moodle_folder =
            received.path.file_name().and_then(|name| name.to_str()).filter(|own| own.starts_with(name));
        let aliases = ids.chain(received.lms_id()).chain(archive::stem(name)).chain(moodle_folder);
        let keys: Vec<&str> = if given.contains_key(name) {
            vec![name]
        } else {
            aliases.filter(|key| given.contains_key(*key)).collect()
        };
        let Some(first) = keys.first() else {
            let is_stranger = row.is_none() && (roster.is_some() || received.lms_id().is_some());
            missing.push((name, is_stranger));
            continue;
        };
        if let Some(other) = keys.iter().find(|key| given[**key] != given[*first]) {
            return Err(wrong(format!(" has one seed for {first} and another for {other}, and both are {name}")));
        }
        seeds.insert(name.to_owned(), given[*first].clone());
    }
    if !missing.is_empty() || seeds.values().any(|seed| seed.contains(char::REPLACEMENT_CHARACTER)) {
        table::ensure_utf8(&file, &text)?;
    }
    // A file that has a seed for nobody is the wrong file.
    missing.retain(|(_, is_stranger)| !is_stranger || (seeds.is_empty() && roster.is_none()));
    if missing.is_empty() {
        return Ok(seeds);
    }
    let names: Vec<&str> = missing.into_iter().map(|(name, _)| name).collect();
    Err(wrong(format!(" has no seed for {}", text::shorten(&names.join(", "), 400)))
        .with_help("add a row `name,seed` for each, with the submission's name or one of the learner's ids"))
}

/// Takes the seed of everyone who is on the roster from one of its columns.
pub fn from_column(roster: &Roster, heading: &str, class: &[Received]) -> Result<Seeds> {
    let file = &roster.file;
    let column = roster.column(heading).ok_or_else(|| {
        Error::usage(format!("{file} has no column `{heading}` to take seeds from"))
            .with_help(text::suggest(heading, roster.headings.iter().map(String::as_str)))
    })?;
    let enrolled = class.iter().filter_map(|received| Some((&received.name, row_of(roster, received)?)));
    let seed = |(name, row): (&String, &Row)| match row.cell(column) {
        "" => Err(Error::usage(format!("{file}:{}: {name} has no seed, since `{heading}` is empty", row.line))),
        seed => Ok((name.clone(), seed.to_owned())),
    };
    enrolled.map(seed).collect()
}

fn parse(text: &str) -> Result<Seeds, String> {
    // Spreadsheets save with whichever of these the locale has.
    let first = text.trim_start().lines().next().unwrap_or_default();
    let delimiter = [b'\t', b';'].into_iter().find(|mark| first.as_bytes().contains(mark)).unwrap_or(b',');
    let mut seeds = Seeds::new();
    for row in table::rows(text, delimiter) {
        let line = row.line;
        match (row.cell(0), row.cell(1)) {
            ("", "") => {}
            ("", _) | (_, "") => return Err(format!(":{line}: a row must have a name and then a seed")),
            // Names that differ only in bytes that were not UTF-8 look alike here, and match nobody.
            (name, _) if name.contains(char::REPLACEMENT_CHARACTER) => {}
            (name, seed) => {
                if seeds.insert(name.to_owned(), seed.to_owned()).is_some_and(|earlier| earlier != seed) {
                    return Err(format!(":{line}: {name} has another seed on an earlier line"));
                }
            }
        }
    }
    Ok(seeds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_read_as_spreadsheets_save_them() {
        for text in ["name,seed\n\"a, b\",007,more\n,\n", "name;seed\na, b; 007\n", "a, b\t007"] {
            assert_eq!(parse(text).unwrap()["a, b"], "007", "{text}");
        }
        assert!(parse("a,1\nb\n").unwrap_err().starts_with(":2: a row must"));
        assert!(parse("a,1\na,2\n").unwrap_err().starts_with(":2: a has another seed"));
    }

    #[test]
    fn seeds_follow_any_id_and_a_stranger_needs_none() {
        let roster = Roster::parse("r.csv", "ID,Login,Seed\n1,één,x\n2,two,\n").unwrap();
        let received = |name: &str| Received { name: name.into(), path: name.into(), uploads: Vec::new() };
        let class = ["1", "stranger"].map(received);
        let file = tempfile::NamedTempFile::new().unwrap();
        let seeds = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            read(file.path(), &class, Some(&roster)).map_err(|error| error.message)
        };
        let wanted = Seeds::from([("1".into(), "x".into())]);
        assert_eq!(seeds("één,x".as_bytes()).unwrap(), wanted);
        assert!(seeds(b"two,y\n\xe9\xe9n,x").unwrap_err().contains(":2: this line is not UTF-8"));
        assert!(seeds(b"two,y").unwrap_err().ends_with("has no seed for 1"));
        assert_eq!(from_column(&roster, "seed", &class).unwrap(), wanted);
        assert!(from_column(&roster, "seed", &[received("two")]).unwrap_err().message.starts_with("r.csv:3: two has"));
    }
}
