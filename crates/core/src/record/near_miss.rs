//! The file that a learner most likely meant by a name that is missing.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// What browsers, file managers, editors and LMSs add to the name of a copy.
static COPY_MARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^copy-of-|(-*\(\d+\)|-+copy(-\d+)?|-+のコピー|-+コピー|-\d+|-final|-new|~)+$")
        .expect("the pattern is valid")
});

pub fn find(wanted: &str, others: impl Iterator<Item = String>) -> Option<String> {
    others.filter_map(|other| Some((distance(Path::new(wanted), Path::new(&other))?, other))).min().map(|(_, it)| it)
}

/// How far `other` is from `wanted`, if it is near at all.
fn distance(wanted: &Path, other: &Path) -> Option<u8> {
    let fold =
        |text: &std::ffi::OsStr| text::plain(&text.to_string_lossy()).trim().to_lowercase().replace(['_', ' '], "-");
    // Where steps have folders of their own, a file of the same name in another is that step's.
    let folder = |path: &Path| path.parent()?.file_name().map(fold);
    if folder(wanted).zip(folder(other)).is_some_and(|(own, other)| text::slips(&own, &other, 1).is_none()) {
        return None;
    }
    let (name, own_name) = (fold(other.file_name()?), fold(wanted.file_name()?));
    let (stem, own_stem) = (fold(other.file_stem()?), fold(wanted.file_stem()?));
    // A script and a table often share their stem with the output that belongs to them.
    let has_own_type = |path: &Path| path.extension().is_some_and(|extension| extension == "sh" || extension == "tsv");
    let may_be_same_type = other.extension() == wanted.extension() || !(has_own_type(other) || has_own_type(wanted));
    let signs = [
        name == own_name,
        stem == own_name || COPY_MARKS.replace_all(&name, "") == own_name,
        may_be_same_type && (stem == own_stem || COPY_MARKS.replace_all(&stem, "") == own_stem),
        name.ends_with(&format!("-{own_name}")),
        text::slips(&name, &own_name, (own_name.len() / 8).clamp(1, 2)).is_some(),
    ];
    (0..).zip(signs).find(|(_, holds)| *holds).map(|(rank, _)| rank)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_near(wanted: &str, other: &str) -> bool {
        find(wanted, [other.to_owned()].into_iter()).is_some()
    }

    #[test]
    fn copies_and_slips_are_near() {
        for other in [
            "my-notes (1).txt",
            "my-notes(2).txt",
            "my-notes - Copy (2).txt",
            "my-notes copy 2.txt",
            "Copy of my-notes.txt",
            "my-notes-1.txt",
            "my-notes.txt~",
            "my-notes.txt.txt",
            "my-notes.rtf",
            "my-notes",
            "My_Notes.TXT",
            "ｍｙ-notes.txt ",
            "my-ntoes.txt",
            "ada_123_my-notes.txt",
            "deep/er/my-notes.txt",
        ] {
            assert!(is_near("my-notes.txt", other), "{other}");
        }
    }

    #[test]
    fn another_file_is_not() {
        for (wanted, other) in [("audit.txt", "audit.sh"), ("a.txt", "notes.txt"), ("1-one/a.yaml", "2-two/a.yaml")] {
            assert!(!is_near(wanted, other), "{other}");
        }
    }
}
