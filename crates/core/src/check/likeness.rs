//! Signs that two submissions came from one attempt. They become notes for the instructor and never change a score.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::{Report, Submission};

const SAME_UID: &str = "Saved objects carry the same uid as those of ";
const SAME_SEED: &str = "Has the same seed as ";
const SAME_ATTEMPT: &str = "Was made in the same attempt, on the same cluster, as ";
/// A report keeps this many uids of one submission.
const MAX_UIDS: usize = 200;
/// A note names this many others, so that a class that all share one thing still gets short notes.
const MAX_NAMED: usize = 5;

/// The object uids in `texts`, as YAML, JSON or `kubectl describe` write them. No two clusters issue the same one.
pub fn uids<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    static UID: LazyLock<Regex> = LazyLock::new(|| {
        // Only the random kind (version 4) that the API server makes; a placeholder such as all zeros shows nothing.
        let uuid = "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}";
        Regex::new(&format!(r#"(?i-u)\buid[\\"']*\s*[:=][\s\\"']*({uuid})\b"#)).expect("the pattern is valid")
    });
    let found = texts.into_iter().flat_map(|text| UID.captures_iter(text)).map(|found| found[1].to_lowercase());
    found.collect::<BTreeSet<_>>().into_iter().take(MAX_UIDS).collect()
}

impl Report {
    /// Notes who shares an attempt, a uid or a seed with whom, in place of any such notes from a smaller class.
    pub fn note_likeness(&mut self) {
        let notes = [
            shared(&self.submissions, SAME_ATTEMPT, |submission| {
                submission.attempt.as_ref().map_or(&[], |attempt| std::slice::from_ref(&attempt.id))
            }),
            shared(&self.submissions, SAME_UID, |submission| &submission.uids),
            shared(&self.submissions, SAME_SEED, |submission| submission.seed.as_slice()),
        ];
        for (index, submission) in self.submissions.iter_mut().enumerate() {
            submission.withhold_likeness();
            submission.notes.extend(notes.iter().filter_map(|notes| notes[index].clone()));
        }
    }
}

impl Submission {
    /// Removes the notes that name other learners.
    pub fn withhold_likeness(&mut self) {
        self.notes.retain(|note| !names_others(note));
    }

    /// The strongest sign that it is shared with another learner.
    pub fn likeness(&self) -> Option<&str> {
        self.notes.iter().map(String::as_str).find(|note| names_others(note))
    }
}

fn names_others(note: &str) -> bool {
    [SAME_ATTEMPT, SAME_UID, SAME_SEED].iter().any(|opening| note.starts_with(opening))
}

/// For each submission, a note that names the others with one of its `marks`.
fn shared(class: &[Submission], opening: &str, marks: fn(&Submission) -> &[String]) -> Vec<Option<String>> {
    let mut holders: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for submission in class {
        for mark in marks(submission) {
            holders.entry(mark).or_default().insert(&submission.name);
        }
    }
    let note = |submission: &Submission| {
        let others =
            |mark: &String| holders[mark.as_str()].iter().filter(|name| **name != submission.name).take(MAX_NAMED + 1);
        let example = marks(submission).iter().find(|mark| others(mark).next().is_some())?;
        let names: BTreeSet<&str> = marks(submission).iter().flat_map(others).copied().collect();
        let more = if names.len() > MAX_NAMED { " and others" } else { "" };
        let names: Vec<&str> = names.into_iter().take(MAX_NAMED).collect();
        Some(format!("{opening}{}{more} ({example}).", names.join(", ")))
    };
    class.iter().map(note).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uids_are_found_however_the_object_was_saved() {
        let uid = "50407146-535e-482b-9aca-eaaa3f735734";
        for shape in ["  uid: @", "uid: '@'", r#"{"uid":"@"}"#, r#"{\"uid\": \"@\"}"#, "UID:      @", "metadata.uid=@"]
        {
            assert_eq!(uids([shape.replace('@', uid).as_str(), &format!("uid: {}", uid.to_uppercase())]), [uid]);
            assert_eq!(uids([shape.replace('@', uid).as_str()]), [uid], "{shape}");
        }
        let others = format!("guid: {uid}\nname: {uid}\nuid: 1000\nuid: 00000000-0000-0000-0000-000000000000");
        assert_eq!(uids([others.as_str()]), [""; 0]);
    }
}
