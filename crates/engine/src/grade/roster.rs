//! A class list as an LMS exports it, and which of its rows a submission belongs to.

use std::collections::HashMap;
use std::path::Path;

use super::archive;
use super::table::{self, Row};
use crate::error::{Error, Result};
use crate::text::{self, caseless};

/// Canvas's user id and Moodle's participant, which are the ids in their downloads.
const LMS_IDS: [&str; 2] = ["ID", "Identifier"];
const OTHER_IDS: [&str; 9] = [
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "ID number",
    "Email address",
    "Email",
    "Username",
    "Login",
    "Student ID",
];
const FULL_NAMES: [&str; 3] = ["Student", "Full name", "Name"];
const NAME_PARTS: [&str; 3] = ["First name", "Last name", "Surname"];
/// How many rows of titles may stand above the headings.
const MAX_TITLES: usize = 20;

#[derive(Debug, Default)]
pub struct Roster {
    /// As messages give it.
    pub file: String,
    pub headings: Vec<String>,
    /// Canvas's row of what each assignment is out of.
    pub points_possible: Option<Row>,
    pub learners: Vec<Row>,
    pub id_columns: Vec<usize>,
    pub name_columns: Vec<usize>,
    lms_id_column: Option<usize>,
    /// Each of these gives indices into `learners`.
    by_lms_id: HashMap<String, Vec<usize>>,
    by_id: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
}

/// A heading without its case, spaces and punctuation.
fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A name in any order, without the punctuation that a file's name cannot have.
fn name_key(name: &str) -> String {
    let name = text::plain(name);
    let mut words: Vec<String> = name.split([' ', ',', '_']).map(letters).filter(|word| !word.is_empty()).collect();
    words.sort();
    words.join(" ")
}

fn position(headings: &[String], wanted: &str) -> Option<usize> {
    let wanted = letters(wanted);
    headings.iter().position(|heading| letters(heading) == wanted)
}

fn id_columns(headings: &[String]) -> Vec<usize> {
    LMS_IDS.iter().chain(&OTHER_IDS).filter_map(|wanted| position(headings, wanted)).collect()
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &table::read(path)?)
    }

    pub fn parse(file: &str, text: &str) -> Result<Self> {
        table::ensure_utf8(file, text)?;
        let under_headings = |delimiter: u8| {
            let mut rows = table::rows(text, delimiter);
            let headings = rows.by_ref().take(MAX_TITLES + 1).find(|row| !id_columns(&row.cells).is_empty())?;
            Some((headings.cells, rows))
        };
        let readings = [b'\t', b';', b','].into_iter().filter_map(under_headings);
        let Some((headings, rows)) = readings.max_by_key(|(headings, _)| id_columns(headings).len()) else {
            return Err(Error::usage(format!("{file}:1: no row of headings has a column of ids")).with_help(format!(
                "give the LMS's export, in English; it needs one of: {}, {}",
                LMS_IDS.join(", "),
                OTHER_IDS.join(", ")
            )));
        };
        let columns = |wanted: [&str; 3]| wanted.map(|wanted| position(&headings, wanted)).into_iter().flatten();
        let name_columns = columns(FULL_NAMES).next().map_or_else(|| columns(NAME_PARTS).collect(), |full| vec![full]);
        let id_columns = id_columns(&headings);
        let lms_id_column = LMS_IDS.iter().find_map(|wanted| position(&headings, wanted));
        let mut roster =
            Self { file: file.to_owned(), headings, id_columns, name_columns, lms_id_column, ..Self::default() };
        for row in rows {
            let has_id = roster.ids(&row).next().is_some();
            if !has_id && row.cells.iter().any(|cell| letters(cell) == "pointspossible") {
                roster.points_possible = Some(row);
            } else if row.cells != roster.headings {
                roster.enrol(row)?;
            }
        }
        if roster.learners.is_empty() {
            return Err(Error::usage(format!("{file} has headings, but no learners")));
        }
        Ok(roster)
    }

    fn enrol(&mut self, row: Row) -> Result<()> {
        let index = self.learners.len();
        let file = &self.file;
        if row.cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::usage(format!("{file}:{}: this row has more cells than there are headings", row.line))
                .with_help("put a name that holds a comma in double quotes"));
        }
        if self.id_columns.iter().chain(&self.name_columns).any(|column| row.cell(*column).contains('\n')) {
            return Err(Error::usage(format!("{file}:{}: a name or an id goes on over several lines", row.line))
                .with_help("look for a double quote that is not closed"));
        }
        // No gradebook can import a row without an id, such as Canvas's of posting policies, or one of totals.
        if self.ids(&row).next().is_none() {
            return Ok(());
        }
        for column in self.id_columns.iter().copied().filter(|column| !row.cell(*column).is_empty()) {
            let (id, key) = (row.cell(column), caseless(row.cell(column)));
            let holders = self.by_id.entry(key.clone()).or_default();
            let mut earlier = holders.iter().filter_map(|holder| self.learners.get(*holder));
            if let Some(earlier) = earlier.find(|earlier| caseless(earlier.cell(column)) == key) {
                let (heading, line) = (&self.headings[column], row.line);
                return Err(Error::usage(format!(
                    "{file}:{line}: the {heading} {id} is also on line {}",
                    earlier.line
                ))
                .with_help("keep one row for each learner"));
            }
            holders.push(index);
        }
        if let Some(id) = self.lms_id(&row) {
            self.by_id.entry(id.to_owned()).or_default().push(index);
            self.by_lms_id.entry(id.to_owned()).or_default().push(index);
        }
        self.by_name.entry(name_key(&self.name(&row))).or_default().push(index);
        self.learners.push(row);
        Ok(())
    }

    /// The column with this heading, however that is capitalised and spaced.
    pub fn column(&self, heading: &str) -> Option<usize> {
        position(&self.headings, heading)
    }

    /// Empty if there is no such column.
    pub fn cell<'a>(&self, row: &'a Row, heading: &str) -> &'a str {
        self.column(heading).map_or("", |column| row.cell(column))
    }

    pub fn name(&self, row: &Row) -> String {
        let parts: Vec<&str> = self.name_columns.iter().map(|column| row.cell(*column)).collect();
        parts.join(" ").trim().to_owned()
    }

    pub fn ids<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        self.id_columns.iter().map(|column| row.cell(*column)).chain(self.lms_id(row)).filter(|id| !id.is_empty())
    }

    /// Moodle writes `Participant 501`.
    pub fn lms_id<'a>(&self, row: &'a Row) -> Option<&'a str> {
        row.cell(self.lms_id_column?).split_whitespace().next_back()
    }

    pub(super) fn has_lms_ids(&self) -> bool {
        !self.by_lms_id.is_empty()
    }

    pub(super) fn has_lms_id(&self, id: &str) -> bool {
        self.by_lms_id.contains_key(id)
    }

    /// The learners that a submission may be from, as indices. It has a row only if there is just one.
    pub fn candidates(&self, name: &str, lms_id: Option<&str>) -> Vec<usize> {
        let found = |index: &HashMap<String, Vec<usize>>, key: &str| index.get(key).cloned().unwrap_or_default();
        let mut rows = match lms_id {
            Some(id) if self.has_lms_ids() => found(&self.by_lms_id, id),
            // Moodle's gradebook export has no participant numbers.
            Some(id) => {
                let key = name_key(name.strip_suffix(id).unwrap_or(name));
                if key.is_empty() { Vec::new() } else { found(&self.by_name, &key) }
            }
            None => {
                let parts = name.split('/').flat_map(|part| [part, archive::stem(part).unwrap_or(part)]);
                parts.flat_map(|part| found(&self.by_id, &caseless(part))).collect()
            }
        };
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,lab (7)\n,,,,,Manual Posting\n    \
        Points Possible,,,,,80\n\"One, Student\",101,s1,one,A,\n\n\"Two, Student\",102,101,two,A,\n,,,,,\nTotal,,,,,7\n";

    fn refusal(text: &str) -> String {
        Roster::parse("r.csv", text).unwrap_err().message
    }

    #[test]
    fn a_roster_reads_as_spreadsheets_save_it() {
        let with = |delimiter: &str| CANVAS.replace(',', delimiter).replace(&format!("{delimiter} "), ", ");
        for text in [with(","), with(";"), with("\t"), format!("sep=;\nMarks, spring\n\n{}", with(";"))] {
            let roster = Roster::parse("r.csv", &text).unwrap();
            let names: Vec<String> = roster.learners.iter().map(|row| roster.name(row)).collect();
            assert_eq!(names, ["One, Student", "Two, Student"], "{text}");
            assert_eq!(roster.points_possible.unwrap().cell(5), "80");
        }
    }

    #[test]
    fn a_bad_roster_is_refused_with_its_line() {
        assert_eq!(refusal(&CANVAS.replace("102", "101")), "r.csv:6: the ID 101 is also on line 4");
        assert!(refusal(&CANVAS.replace("Two", "Tw\u{fffd}")).starts_with("r.csv:6: this line is not UTF-8"));
        assert!(refusal("Student,ID\nOne, Student,101\n").starts_with("r.csv:2: this row has more cells"));
        assert!(refusal("Student,ID\n\"One,101\nTwo,102\n").starts_with("r.csv:2: a name or an id goes on"));
        assert!(refusal("a,b\n1,2\n").contains("no row of headings"));
    }

    #[test]
    fn a_submission_is_matched_by_its_lms_id_or_else_by_any_id() {
        let roster = Roster::parse("r.csv", CANVAS).unwrap();
        assert_eq!(roster.candidates("x_101", Some("101")), [0]);
        assert!(roster.candidates("One Student_9", Some("9")).is_empty());
        for name in ["102", "TWO", "two.zip", "two/work"] {
            assert_eq!(roster.candidates(name, None), [1], "{name}");
        }
        assert_eq!(roster.candidates("101", None), [0, 1]);
    }

    #[test]
    fn moodles_exports_match_by_participant_or_by_name() {
        let worksheet = Roster::parse("r.csv", "Identifier,Full name\nParticipant 501,A B\n").unwrap();
        assert_eq!(worksheet.candidates("Other_501", Some("501")), [0]);
        let export = "First name,Last name,Email address\nÖne,O'Student,a@x\nTwo,Student,b@x\nTwo,Student,c@x\n";
        let export = Roster::parse("r.csv", export).unwrap();
        assert_eq!(export.candidates("OStudent O\u{308}ne_501", Some("501")), [0]);
        assert_eq!(export.candidates("Two Student_502", Some("502")), [1, 2]);
    }
}
