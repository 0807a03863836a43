//! The names that an LMS gives to uploads in its bulk download.

use std::sync::LazyLock;

use regex::Regex;

/// Smaller numbers are more often part of a learner's or a file's name than one of Canvas's ids.
const LIKELY_ID: u64 = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UploadName {
    pub learner: String,
    /// Canvas's user id, or Moodle's participant number.
    pub lms_id: String,
    /// Canvas's, which grows with time.
    pub upload_id: Option<u64>,
    pub late: bool,
    /// What the learner called the file. Empty for Moodle's folder, and `None` for text that was typed in or a link.
    pub file: Option<String>,
}

impl UploadName {
    /// `is_enrolled` says whether an id is on the roster, which settles a name that can be read in several ways.
    pub fn parse(name: &str, is_enrolled: &dyn Fn(&str) -> bool) -> Option<Self> {
        moodle(name).or_else(|| canvas(name, is_enrolled))
    }

    /// Whether the name is unlikely to be anything but an upload's, even with no others beside it.
    pub fn is_distinctive(&self) -> bool {
        self.upload_id.is_none_or(|id| id >= LIKELY_ID)
    }

    /// Whether its user is Moodle's, or has an id that is no mere number of a lab or a week.
    pub fn has_likely_user(&self) -> bool {
        self.upload_id.is_none() || self.lms_id.parse().is_ok_and(|id: u64| id >= LIKELY_ID)
    }
}

/// `NAME_PARTICIPANT_assignsubmission_KIND[_FILE]`
fn moodle(name: &str) -> Option<UploadName> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)^(.*?)_([0-9]+)_assignsubmission_([a-z]+)_?(.*)$").expect("the pattern is valid")
    });
    let (_, [learner, lms_id, kind, file]) = NAME.captures(name)?.extract();
    let file = (kind == "file").then(|| file.to_owned());
    Some(UploadName { learner: learner.to_owned(), lms_id: lms_id.to_owned(), file, ..UploadName::default() })
}

/// `NAME_[LATE_]USER-ID_UPLOAD-ID_FILE`, or `NAME_[LATE_]USER-ID_text.html`
fn canvas(name: &str, is_enrolled: &dyn Fn(&str) -> bool) -> Option<UploadName> {
    let words: Vec<&str> = name.split('_').collect();
    let id = |word: &str| word.parse::<u64>().ok().filter(|id| id.to_string() == word);
    let is_text = |words: &[&str]| matches!(words, ["text.html" | "link.html"]);
    let reading = |at: usize| {
        let user = id(words[at])?;
        let (upload_id, file) = match &words[at + 1..] {
            rest if is_text(rest) => (None, None),
            [upload, rest @ ..] if !rest.is_empty() => (Some(id(upload)?), (!is_text(rest)).then(|| rest.join("_"))),
            _ => return None,
        };
        let late = at > 1 && words[at - 1].eq_ignore_ascii_case("late");
        let learner = words[..at - usize::from(late)].join("_");
        let upload = UploadName { learner, lms_id: words[at].to_owned(), upload_id, late, file };
        Some(((!late, !is_enrolled(words[at]), user < LIKELY_ID || !upload.is_distinctive()), upload))
    };
    (1..words.len()).filter_map(reading).min_by_key(|(doubts, _)| *doubts).map(|(_, upload)| upload)
}

/// A file's name without the last `-1` or ` (1)` that an LMS or a browser gave to a second copy.
pub fn without_copy_number(name: &str) -> Option<String> {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?)(?:-[0-9]{1,2}|[ _+]?\([0-9]{1,2}\))((?:\.[^.]*)?)$").expect("the pattern is valid")
    });
    let (_, [stem, ending]) = NUMBERED.captures(name)?.extract();
    Some(format!("{stem}{ending}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> Option<String> {
        let UploadName { learner, lms_id, upload_id, late, file } = UploadName::parse(name, &|id| id == "7")?;
        let late = if late { " late" } else { "" };
        Some(format!("{learner}|{lms_id}|{}|{}{late}", upload_id.unwrap_or(0), file.as_deref().unwrap_or("-")))
    }

    #[test]
    fn names_are_taken_apart() {
        for (name, parts) in [
            ("one_101_9001_work.zip", "one|101|9001|work.zip"),
            ("one_LATE_101_9100_my_work-1.zip", "one|101|9100|my_work-1.zip late"),
            ("group_2_101_9001_3_4_a.txt", "group_2|101|9001|3_4_a.txt"),
            ("class_2025_LATE_101_9001_a", "class_2025|101|9001|a late"),
            ("class_2025_7_9001_a", "class_2025|7|9001|a"),
            ("_101_9001__labrun.json", "|101|9001|_labrun.json"),
            ("one_101_text.html", "one|101|0|-"),
            ("one_LATE_101_9001_link.html", "one|101|9001|- late"),
            ("Student Öne_501_assignsubmission_file", "Student Öne|501|0|"),
            ("A_1_2_B_501_assignsubmission_file_", "A_1_2_B|501|0|"),
            ("One_501_assignsubmission_file_a_1.txt", "One|501|0|a_1.txt"),
            ("One_501_assignsubmission_onlinetext_onlinetext.html", "One|501|0|-"),
        ] {
            assert_eq!(read(name).as_deref(), Some(parts));
        }
        for other in ["work.zip", "one_101_work.zip", "notes_2025_01_02.txt", "101_9001_a", "a_1_+2_b"] {
            assert_eq!(read(other), None, "{other}");
        }
    }

    #[test]
    fn a_copy_loses_one_number_at_a_time() {
        for (copy, original) in [("a-1.txt", "a.txt"), ("a (2).b", "a.b"), ("a-1-12.b", "a-1.b"), ("Make-1", "Make")] {
            assert_eq!(without_copy_number(copy).as_deref(), Some(original));
        }
        assert_eq!(["a.txt", "a1.txt", "a-2025.txt"].map(without_copy_number), [None, None, None]);
    }
}
