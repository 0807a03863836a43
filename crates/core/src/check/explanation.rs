//! Putting a failed check into words.

use serde_json::Value;

use super::bindings::{Bindings, FilePosition};
use super::{CheckVerdict, Detail, Status};
use crate::expr::{Expr, Failure};
use crate::lab::{Check, Source};
use crate::text::{self, Path, brief};

const MAX_DETAIL_LINES: usize = 12;

/// How a test was not met.
#[derive(Default)]
pub(super) struct Shortfall {
    /// What labrun can say of it, to go before the lab's own message.
    pub fact: Option<String>,
    /// What to say if the lab has no message.
    pub fallback: Option<String>,
    /// Why the test had no value, to follow the check's title if the lab has no message.
    pub cause: Option<String>,
    /// Whether `fact` says it all, so that the lab's message about a wrong value would mislead.
    pub complete: bool,
    /// Whether `fact` is of a value that was worked out, which only the check's title can name.
    pub is_nameless: bool,
    /// Whether the test was given up, so that nothing is known of the learner's mistakes.
    pub is_unjudged: bool,
    /// Whether no controller will change it, so that the check's `wait` would be in vain.
    pub is_settled: bool,
    pub stall: Option<super::Stall>,
    /// What the lab says of this very mistake.
    pub mistake: Option<String>,
    /// Where it is, below the test's first expression.
    pub path: Path,
    pub expected: Option<String>,
}

pub(super) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// An error is the lab's fault.
pub(super) fn explain(check: &Check, bindings: &Bindings, shortfall: Shortfall) -> Result<CheckVerdict, String> {
    // What only adds to a message may read evidence that is not there.
    let optional = |expr: &Expr| match bindings.eval(expr) {
        Err(Failure::Broken(why)) if check.each.is_none() => Err(why),
        other => Ok(other.ok()),
    };
    let mut mistake = shortfall.mistake;
    for (when, message) in &check.mistakes {
        if mistake.is_none() && !shortfall.is_unjudged && optional(when)? == Some(Value::Bool(true)) {
            mistake = Some(message.clone());
        }
    }
    let mut obstacle = None;
    for (when, message) in &check.obstacles {
        if obstacle.is_none() && !shortfall.is_unjudged && optional(when)? == Some(Value::Bool(true)) {
            obstacle = Some(message.clone());
        }
    }
    let waiting = check.wait.is_some() && !shortfall.is_unjudged && !shortfall.is_settled && obstacle.is_none();
    let mut details = Vec::new();
    for (label, expr) in &check.show {
        details.extend(optional(expr)?.map(|value| Detail { label: label.clone(), text: excerpt(&value) }));
    }

    let Shortfall { fact, fallback, cause, complete, is_nameless, path, expected, .. } = shortfall;
    let own = check.message.clone().filter(|_| !complete).or(fallback);
    let title = (is_nameless && own.is_none()).then(|| format!("This does not hold: {}.", check.title));
    let sentences = [title, fact, own, obstacle.or(mistake)].into_iter().flatten();
    let mut sentences: Vec<String> = sentences
        .map(|text| if bindings.replayed { without_attempt_advice(&text) } else { text.trim().to_owned() })
        .collect();
    sentences.retain(|text| !text.is_empty());
    if sentences.is_empty() {
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        sentences.push(format!("This does not hold: {}{cause}.", check.title));
    }
    let position =
        check.test.exprs().into_iter().take(1).chain(&check.each).find_map(|expr| bindings.position(expr, &path));
    sentences.extend(position.as_ref().and_then(FilePosition::odd_character));
    let (line, found) = position.as_ref().and_then(FilePosition::line).unzip();
    let script = check.reads.iter().find(|source| matches!(source, Source::Run(_))).and_then(Source::file);
    Ok(CheckVerdict {
        waiting,
        stall: shortfall.stall,
        file: position.map(|position| position.file).or(script).map(str::to_owned),
        line,
        found: found.flatten(),
        expected,
        details,
        look: check.look.clone(),
        ..CheckVerdict::new(&check.title, Status::Failed, sentences.join(" "))
    })
}

/// Whoever reads a grade has no attempt to reset or solve, so a lab's sentences about that are left out.
fn without_attempt_advice(message: &str) -> String {
    let marked = message.replace(". ", ". \0").replace("? ", "? \0").replace('。', "。\0").replace(".\n", ".\n\0");
    marked.split('\0').filter(|sentence| !needs_an_attempt(sentence)).collect::<String>().trim().to_owned()
}

pub(super) fn needs_an_attempt(advice: &str) -> bool {
    advice.contains("labrun reset") || advice.contains("labrun solve")
}

fn excerpt(value: &Value) -> String {
    let line = |value: &Value| if value.is_object() { brief(value) } else { plain(value) };
    let whole =
        value.as_array().map_or_else(|| line(value), |items| items.iter().map(line).collect::<Vec<_>>().join("\n"));
    let mut lines: Vec<String> =
        whole.trim_end().lines().take(MAX_DETAIL_LINES + 1).map(|line| text::shorten(line, 200)).collect();
    if let Some(last) = lines.get_mut(MAX_DETAIL_LINES) {
        "…".clone_into(last);
    }
    if lines.is_empty() { "(nothing)".to_owned() } else { lines.join("\n") }
}
