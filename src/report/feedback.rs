//! A page for each learner, to send back to them.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::markup::{self, BASE_STYLE, Templates};
use super::wording::count;
use super::{Destination, Folder, audience, visible};
use crate::check::{Report, Status};
use crate::error::{Error, Result};

const STYLE: &str = include_str!("html/feedback.css");
/// In bytes, of the part of a file's name that comes from the learner's.
const MAX_STEM: usize = 100;

/// Refuses a report that a page could replace, or that could be sent out as one.
pub fn ensure_apart(folder: &Folder, destination: &Destination) -> Result<()> {
    let Destination::File(path) = destination else { return Ok(()) };
    if path.parent() == Some(folder.path()) && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("html")) {
        return Err(Error::usage(format!("{destination} would lie among the pages of feedback"))
            .with_help("give --feedback a folder of its own"));
    }
    Ok(())
}

/// Writes every page that can be written, and gives the first failure.
pub fn write(report: &Report, reveal: bool, folder: &Folder) -> Result<()> {
    let templates = Templates::new()?;
    let mut view = report.clone();
    audience::for_learners(&mut view, reveal);
    visible::throughout(&mut view);
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    let mut written = Ok(());
    for (original, submission) in report.submissions.iter().zip(&view.submissions) {
        let passed = submission.steps.iter().filter(|step| step.outcome() == Status::Passed).count();
        let mut page = markup::submission(submission);
        page["lab"] = json!(view.lab);
        page["tally"] = json!(format!("{passed} of {} passed", count(submission.steps.len(), "step")));
        page["style"] = json!(format!("{BASE_STYLE}{STYLE}"));
        let name = match namesakes.entry(&original.name).and_modify(|seen| *seen += 1).or_insert(1) {
            1 => format!("{}.html", stem(&original.name)),
            nth => format!("{}+{nth}.html", stem(&original.name)),
        };
        written = written.and(folder.write(&name, &(templates.render("feedback.html", &page)? + "\n")));
    }
    written
}

/// It depends on this name alone, so that neither another shard nor a later run writes over a classmate's page.
/// A name that some disk might change, refuse or take for another gets a digest.
fn stem(name: &str) -> String {
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| pattern("^[a-z0-9][a-z0-9._@-]*$"));
    static WINDOWS_DEVICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(con|prn|aux|nul|com\d|lpt\d)(\.|$)"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\pL\pN][\pL\pM\pN_]*"));
    if name.len() <= MAX_STEM && PLAIN.is_match(name) && !WINDOWS_DEVICE.is_match(name) {
        return name.to_owned();
    }
    let words = WORD.find_iter(name).map(|word| word.as_str()).collect::<Vec<_>>().join("-");
    let words = if words.is_empty() { "submission" } else { &words[..words.floor_char_boundary(MAX_STEM)] };
    let digest: String = Sha256::digest(name)[..5].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{words}~{digest}")
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
