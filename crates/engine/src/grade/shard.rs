//! Splitting a class between machines that never talk, and making sure that their reports add up to it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::str::FromStr;

use super::received::Received;
use crate::check::{Report, ShardOf, Submission};
use crate::error::{Error, Result};
use crate::lab::{LabSource, digest};

const MAX_SHARDS: usize = 100_000;
/// How many shards an error names.
const MAX_NAMED: usize = 10;

/// The `I/N` of `--shard`. The index counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let (index, count) = numbers.ok_or("write it as I/N, such as 2/4 for the second of four shards")?;
        Self::new(index, count)
    }
}

impl Shard {
    fn new(index: usize, count: usize) -> Result<Self, String> {
        if !(1..=MAX_SHARDS).contains(&count) {
            Err(format!("the number of shards must be from 1 to {MAX_SHARDS}"))
        } else if !(1..=count).contains(&index) {
            Err(format!("shards count from 1, so I must be from 1 to {count}"))
        } else {
            Ok(Self { index, count })
        }
    }

    /// This shard's entries, and what its report must say for [`ensure_whole`].
    ///
    /// Names are sorted by their bytes and dealt out in turn, so neither the order of the arguments,
    /// the locale nor the place of the class matters, and no two shards differ by more than one.
    pub(super) fn take(self, class: &[Received], lab: &LabSource) -> (Vec<Received>, ShardOf) {
        let mut class = class.to_vec();
        class.sort_by(|a, b| a.name.cmp(&b.name));
        let of = ShardOf {
            index: self.index,
            count: self.count,
            class_size: class.len(),
            class_digest: digest(class.iter().map(|entry| entry.name.as_str())),
            lab_digest: lab.digest(),
            labrun: env!("CARGO_PKG_VERSION").to_owned(),
        };
        (class.into_iter().skip(self.index - 1).step_by(self.count).collect(), of)
    }
}

struct Part<'a> {
    file: std::path::Display<'a>,
    shard: &'a ShardOf,
    submissions: &'a [Submission],
}

/// Fails unless the shards among these reports, if there are any, are exactly those of one class. Each comes with its file's name.
pub fn ensure_whole<'a>(reports: impl IntoIterator<Item = (&'a Path, &'a Report)>) -> Result<()> {
    let part = |(file, report): (&'a Path, &'a Report)| {
        Some(Part { file: file.display(), shard: report.shard.as_ref()?, submissions: &report.submissions })
    };
    let parts: Vec<Part> = reports.into_iter().filter_map(part).collect();
    let Some(Part { file: first_file, shard: first, .. }) = parts.first() else { return Ok(()) };
    let mut files = BTreeMap::new();
    for Part { file, shard, .. } in &parts {
        Shard::new(shard.index, shard.count)
            .map_err(|why| Error::usage(format!("{file} names no real shard: {why}")))?;
        if let Some(how) = difference(first, shard) {
            return Err(Error::usage(format!("{first_file} and {file} are not shards of one run: {how}")).with_help(
                "grade every shard with the same labrun, lab, folders and N; leave out reports of earlier runs",
            ));
        }
        if let Some(other) = files.insert(shard.index, file) {
            return Err(Error::usage(format!(
                "shard {}/{} is given twice, in {other} and {file}",
                shard.index, shard.count
            ))
            .with_help("give each shard once"));
        }
    }

    let missing: Vec<String> = (1..=first.count)
        .filter(|index| !files.contains_key(index))
        .map(|index| format!("{index}/{}", first.count))
        .collect();
    if let Some(one) = missing.first() {
        let named = missing[..missing.len().min(MAX_NAMED)].join(", ");
        let message = match missing.len() {
            1 => format!("shard {named} is missing"),
            2..=MAX_NAMED => format!("shards {named} are missing"),
            all => format!("shards {named} and {} more are missing", all - MAX_NAMED),
        };
        return Err(Error::usage(message)
            .with_help(format!("give every shard's report; `labrun grade --shard {one}` makes that one again")));
    }
    ensure_everyone(&parts, first)
}

fn difference(a: &ShardOf, b: &ShardOf) -> Option<String> {
    if a.count != b.count {
        Some(format!("one is of {} shards and the other of {}", a.count, b.count))
    } else if a.class_size != b.class_size {
        Some(format!("one split a class of {} and the other a class of {}", a.class_size, b.class_size))
    } else if a.class_digest != b.class_digest {
        Some("they split classes with different names in them".to_owned())
    } else if a.lab_digest != b.lab_digest {
        Some("the lab's files differ".to_owned())
    } else if a.labrun != b.labrun {
        Some(format!("one was graded by labrun {} and the other by {}", a.labrun, b.labrun))
    } else {
        None
    }
}

/// A report that was edited or cut down still says which shard it is.
fn ensure_everyone(parts: &[Part], class: &ShardOf) -> Result<()> {
    let damaged =
        |message: String| Err(Error::usage(message).with_help("use the shards' reports as `labrun grade` wrote them"));
    let mut names = Vec::new();
    for Part { file, shard: ShardOf { index, .. }, submissions } in parts {
        let held: HashSet<&str> = submissions.iter().map(|one| one.name.as_str()).collect();
        let due = class.class_size.saturating_sub(index - 1).div_ceil(class.count);
        if held.len() != due {
            return damaged(format!(
                "shard {index}/{} has {due} of the class, but {file} holds {}",
                class.count,
                held.len()
            ));
        }
        names.extend(submissions.iter().map(|one| one.name.as_str()));
    }
    names.sort_unstable();
    if digest(names) == class.class_digest {
        Ok(())
    } else {
        damaged("the names in the shards are not those of the class that was split".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::REPORT_VERSION;

    fn class(names: impl IntoIterator<Item = impl ToString>) -> Vec<Received> {
        names
            .into_iter()
            .map(|name| Received { name: name.to_string(), path: name.to_string().into(), uploads: Vec::new() })
            .collect()
    }

    fn graded(class: &[Received], shard: &str, lab_text: &str) -> Report {
        let lab = LabSource { files: [("lab.yaml".into(), lab_text.into())].into(), ..LabSource::default() };
        let (entries, of) = shard.parse::<Shard>().unwrap().take(class, &lab);
        let submissions: Vec<_> = entries.iter().map(|entry| Submission::new(&entry.name, Vec::new())).collect();
        let report = serde_json::json!({
            "version": REPORT_VERSION, "lab": "lab", "lab_version": 1, "shard": of, "submissions": submissions,
        });
        serde_json::from_value(report).unwrap()
    }

    fn names(report: &Report) -> Vec<&str> {
        report.submissions.iter().map(|one| one.name.as_str()).collect()
    }

    fn merged(reports: &[&Report]) -> Result<(), String> {
        let files = ["a.json", "b.json", "c.json"].map(Path::new).into_iter().cycle();
        ensure_whole(files.zip(reports.iter().copied())).map_err(|error| error.message)
    }

    /// Saved shards are merged by later releases, so neither the split nor the digest may change.
    #[test]
    fn the_split_is_fixed() {
        let class = class(["émile", "bo", "Zoe", "ann", "10", "9"]);
        let first = graded(&class, "1/2", "");
        assert_eq!(names(&first), ["10", "Zoe", "bo"]);
        assert_eq!(names(&graded(&class, "2/2", "")), ["9", "ann", "émile"]);
        assert_eq!(first.shard.unwrap().class_digest, "4cd03da93598722308b33b25");
    }

    #[test]
    fn any_split_of_any_class_in_any_order_adds_up() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let (size, count) = (random.usize(1..30), random.usize(1..12));
            let mut class = class((0..size).map(|number| format!("{}{number}", random.alphabetic())));
            let shard = |index| {
                random.shuffle(&mut class);
                graded(&class, &format!("{index}/{count}"), "")
            };
            let shards: Vec<Report> = (1..=count).map(shard).collect();
            assert!(shards.iter().all(|shard| [size / count, size.div_ceil(count)].contains(&shard.submissions.len())));
            assert_eq!(shards.iter().flat_map(names).collect::<HashSet<_>>().len(), size);
            assert_eq!(merged(&shards.iter().rev().collect::<Vec<_>>()), Ok(()));
        }
    }

    #[test]
    fn shards_that_do_not_add_up_are_refused_with_the_reason() {
        let ours = class(["a", "b", "c", "d"]);
        let (one, two) = (graded(&ours, "1/2", ""), graded(&ours, "2/2", ""));
        let edited = |edit: fn(&mut Report)| {
            let mut report = two.clone();
            edit(&mut report);
            report
        };
        for (other, why) in [
            (one.clone(), "shard 1/2 is given twice, in a.json and b.json"),
            (graded(&ours, "2/3", ""), "one is of 2 shards and the other of 3"),
            (graded(&ours[1..], "2/2", ""), "a class of 4 and the other a class of 3"),
            (graded(&class(["a", "b", "x", "d"]), "2/2", ""), "different names"),
            (graded(&ours, "2/2", "changed"), "the lab's files differ"),
            (edited(|report| report.shard.as_mut().unwrap().labrun = "0.0.0".into()), "the other by 0.0.0"),
            (edited(|report| report.shard = None), "shard 2/2 is missing"),
            (edited(|report| report.shard.as_mut().unwrap().index = 0), "b.json names no real shard"),
            (edited(|report| drop(report.submissions.pop())), "has 2 of the class, but b.json holds 1"),
            (edited(|report| report.submissions[0].name = "a".into()), "not those of the class"),
        ] {
            let refusal = merged(&[&one, &other]).unwrap_err();
            assert!(refusal.contains(why), "{refusal}");
        }
        assert_eq!(merged(&[&two]).unwrap_err(), "shard 1/2 is missing");
        assert!(merged(&[&graded(&ours, "1/500", "")]).unwrap_err().ends_with("11/500 and 489 more are missing"));
    }

    #[test]
    fn a_shard_is_i_of_n_from_one() {
        for bad in ["0/2", "3/2", "1/0", "2", "a/b", "-1/2", "1/2/3", "", "1/100001"] {
            assert!(bad.parse::<Shard>().is_err(), "{bad}");
        }
        assert_eq!("2/2".parse(), Ok(Shard { index: 2, count: 2 }));
    }
}
