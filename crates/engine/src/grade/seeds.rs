//! The seeds that an instructor has given out, which count over those that submissions claim.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use super::submissions::Entry;
use crate::error::{Error, Result};
use crate::text;

const MAX_FILE: u64 = 4 << 20;

/// A seed for each submission, by its name.
pub type Seeds = HashMap<String, String>;

/// Reads rows of `name,seed`. Every entry must have one; a heading is just a row that no entry uses.
pub fn read(path: &Path, entries: &[Entry]) -> Result<Seeds> {
    let wrong = |why: String| Error::usage(format!("{}{why}", path.display()));
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| wrong(format!(" cannot be read: {error}")))? as u64 > MAX_FILE {
        return Err(wrong(format!(" is larger than the limit of {} MiB", MAX_FILE >> 20)));
    }
    let text = text::decode(&bytes).map_err(|why| wrong(format!(" cannot be read: {why}")))?;
    let seeds = parse(&text).map_err(wrong)?;
    let missing: Vec<&str> =
        entries.iter().map(|entry| entry.name.as_str()).filter(|name| !seeds.contains_key(*name)).collect();
    if missing.is_empty() {
        return Ok(seeds);
    }
    Err(wrong(format!(" has no seed for {}", text::shorten(&missing.join(", "), 400)))
        .with_help("add a row `name,seed` for each, where the name is that of the submission's folder"))
}

fn parse(text: &str) -> Result<Seeds, String> {
    // Spreadsheets save with whichever of these the locale has.
    let first = text.trim_start().lines().next().unwrap_or_default();
    let delimiter = [b'\t', b';'].into_iter().find(|mark| first.as_bytes().contains(mark)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let mut seeds = Seeds::new();
    for row in reader.from_reader(text.as_bytes()).records() {
        let row = row.map_err(|error| format!(": {error}"))?;
        let line = row.position().map_or(1, csv::Position::line);
        match (row.get(0).unwrap_or_default(), row.get(1).unwrap_or_default()) {
            ("", "") => {}
            ("", _) | (_, "") => return Err(format!(":{line}: a row must have a name and then a seed")),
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
    fn a_roster_reads_as_spreadsheets_save_it() {
        for text in ["name,seed\n\"a, b\",007,more\n,\n", "name;seed\na, b; 007\n", "a, b\t007"] {
            assert_eq!(parse(text).unwrap()["a, b"], "007", "{text}");
        }
        assert!(parse("a,1\nb\n").unwrap_err().starts_with(":2: a row must"));
        assert!(parse("a,1\na,2\n").unwrap_err().starts_with(":2: a has another seed"));
    }
}
