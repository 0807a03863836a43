//! Running one check's test, and explaining a failure.

use serde_json::Value;

use super::names::{Names, Spot, broken};
use super::{CheckVerdict, Detail, Status};
use crate::evidence::Fact;
use crate::expr::{Expr, Failure, Mismatch, alike, mismatch};
use crate::lab::{Check, Shape, Source, Test};
use crate::text::{self, Path, Segment, path_text};

const MAX_DETAIL_LINES: usize = 12;

/// How a test was not met.
#[derive(Default)]
struct Shortfall {
    /// What labrun can say of it, to go before the lab's own message.
    fact: Option<String>,
    /// What to say if the lab has no message.
    fallback: Option<String>,
    /// Whether `fact` says it all, so that the lab's message about a wrong value would mislead.
    complete: bool,
    /// Where it is, below the test's first expression.
    path: Path,
    expected: Option<String>,
}

/// Why a test did not pass.
enum Stop {
    Short(Shortfall),
    LabFault(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Broken(why) => Self::LabFault(why),
            Failure::Data(why) | Failure::Type(why) => {
                unmet(&format!("This cannot be confirmed: {}.", why.trim_end_matches('.')))
            }
        }
    }
}

fn unmet(fallback: &str) -> Stop {
    Stop::Short(Shortfall { fallback: Some(fallback.to_owned()), ..Shortfall::default() })
}

pub(super) fn run(check: &Check, names: &mut Names) -> CheckVerdict {
    let explained = match test_each(check, names) {
        Ok(()) => return CheckVerdict::new(&check.title, Status::Passed, ""),
        Err(Stop::Short(shortfall)) => explain(check, names, shortfall),
        Err(Stop::LabFault(why)) => Err(why),
    };
    explained.unwrap_or_else(|why| {
        CheckVerdict::new(&check.title, Status::Error, format!("This is the lab's fault, not the learner's: {why}"))
    })
}

/// On a failure, `item` is left as the item that failed.
fn test_each(check: &Check, names: &mut Names) -> Result<(), Stop> {
    let Some(each) = &check.each else { return test(&check.test, names) };
    names.set_item(&Value::Null);
    some_items(each, names)?.iter().try_for_each(|item| {
        names.set_item(item);
        test(&check.test, names)
    })
}

/// A check that selects nothing fails.
fn some_items(list: &Expr, names: &Names) -> Result<Vec<Value>, Stop> {
    match names.eval(list)? {
        Value::Array(items) if !items.is_empty() => Ok(items),
        Value::Object(map) if !map.is_empty() => Ok(map.keys().map(|key| key.as_str().into()).collect()),
        Value::Array(_) | Value::Object(_) => Err(unmet("There is nothing to check this against yet.")),
        other => Err(broken(list, &format!("it gives {other}, not a list")).into()),
    }
}

fn test(test: &Test, names: &Names) -> Result<(), Stop> {
    match test {
        Test::Present => Ok(()),
        Test::That(claim) => {
            claim.all_of().map(|list| some_items(&list, names)).transpose()?;
            match names.eval(claim)? {
                Value::Bool(true) => Ok(()),
                Value::Bool(false) => Err(Stop::Short(Shortfall::default())),
                other => Err(broken(claim, &format!("it gives {other}, not true or false")).into()),
            }
        }
        Test::Is(actual, wanted) => {
            let found = learners_value(actual, names).or_else(|stop| {
                if wanted.is_null() && matches!(stop, Stop::Short(_)) { Ok(Value::Null) } else { Err(stop) }
            })?;
            if alike(&found, wanted) {
                Ok(())
            } else {
                Err(required(actual, Mismatch { path: Vec::new(), found, wanted: wanted.clone() }))
            }
        }
        Test::Has(actual, fields) => {
            mismatch(&learners_value(actual, names)?, fields).map_or(Ok(()), |found| Err(required(actual, found)))
        }
        Test::Equals(actual, observed) => {
            let found = learners_value(actual, names)?;
            among(&found, &[names.eval(observed)?])
        }
        Test::OneOf(actual, observed) => {
            let found = learners_value(actual, names)?;
            among(&found, &some_items(observed, names)?)
        }
        Test::Script(path) => {
            let outcome = match names.fact(&Source::Script(path.clone())) {
                Some(Fact::Known(known)) => &known.document.value,
                _ => &Value::Null,
            };
            // Under `set -e` any slip in the script can exit 1 too, but only a real verdict gives a reason.
            match (outcome["code"].as_i64(), outcome["stdout"].as_str().unwrap_or_default()) {
                (Some(0), _) => Ok(()),
                (Some(1), said) if !said.is_empty() => {
                    Err(Stop::Short(Shortfall { fact: Some(text::shorten(said, 1000)), ..Shortfall::default() }))
                }
                _ => Err(Stop::LabFault(format!(
                    "{path} must exit 0, or print a reason and exit 1, but it {}",
                    plain(&outcome["summary"])
                ))),
            }
        }
    }
}

/// Evaluates `actual`, and names the key if the learner's file lacks it.
fn learners_value(actual: &Expr, names: &Names) -> Result<Value, Stop> {
    names.eval(actual).map_err(|failure| match names.spot(actual, &[]) {
        Some(spot) if spot.value().is_none() && !matches!(failure, Failure::Broken(_)) => {
            Stop::Short(Shortfall { fact: Some(absent(&spot)), complete: true, ..Shortfall::default() })
        }
        _ => failure.into(),
    })
}

fn absent(spot: &Spot) -> String {
    let ([Segment::Key(key)], Shape::KeyValue) = (spot.path.as_slice(), spot.shape) else {
        return format!("{} is missing.", path_text(&spot.path));
    };
    let keys = spot.known.document.value.as_object().into_iter().flat_map(|map| map.keys().map(String::as_str));
    let text = spot.known.text.as_deref().unwrap_or_default();
    match text::nearest(key, keys) {
        Some(other) => format!("There is no {key}= line, but there is {other}=. The key must be spelt as in the task."),
        None if text.contains(&format!("{key}=")) => format!("{key}= must start a line of its own."),
        None => format!("There is no {key}= line."),
    }
}

/// A requirement of the task is no secret, so the message gives it.
fn required(actual: &Expr, Mismatch { path, found, wanted }: Mismatch) -> Stop {
    let whole = [actual.as_path().map(|(_, start)| start).unwrap_or_default(), path.clone()].concat();
    let name = if whole.is_empty() { "The value".to_owned() } else { path_text(&whole) };
    let fact = match (&found, &wanted) {
        (Value::Null, _) => format!("{name} is missing, and the task asks for {}.", brief(&wanted)),
        (_, Value::Null) => format!("{name} is {}, and the task asks you to leave it out.", brief(&found)),
        _ => format!("{name} is {}, and the task asks for {}.", brief(&found), brief(&wanted)),
    };
    Stop::Short(Shortfall { fact: Some(fact), path, ..Shortfall::default() })
}

/// Nothing is never a right answer, even where the cluster said nothing.
fn among(found: &Value, observed: &[Value]) -> Result<(), Stop> {
    let is_nothing = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    if observed.iter().any(|value| !is_nothing(value) && alike(found, value)) {
        return Ok(());
    }
    let mut distinct: Vec<String> = observed.iter().map(plain).collect();
    distinct.dedup();
    let fallback = Some("That is not what the cluster said.".to_owned());
    Err(Stop::Short(Shortfall {
        fallback,
        expected: Some(text::shorten(&distinct.join(" or "), 1000)),
        ..Shortfall::default()
    }))
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn brief(value: &Value) -> String {
    if value == "" { "empty".to_owned() } else { text::shorten(&plain(value), 160) }
}

/// An error is the lab's fault.
fn explain(check: &Check, names: &Names, shortfall: Shortfall) -> Result<CheckVerdict, String> {
    // What only adds to a message may read evidence that is not there.
    let optional = |expr: &Expr| match names.eval(expr) {
        Err(Failure::Broken(why)) if check.each.is_none() => Err(why),
        other => Ok(other.ok()),
    };
    let mut mistake = None;
    for (when, message) in &check.mistakes {
        if mistake.is_none() && optional(when)? == Some(Value::Bool(true)) {
            mistake = Some(message.clone());
        }
    }
    let mut details = Vec::new();
    for (label, expr) in &check.show {
        details.extend(optional(expr)?.map(|value| Detail { label: label.clone(), text: excerpt(&value) }));
    }

    let Shortfall { fact, fallback, complete, path, expected } = shortfall;
    let own = check.message.clone().filter(|_| !complete).or(fallback);
    let mut sentences: Vec<String> =
        [fact, own, mistake].into_iter().flatten().map(|sentence| sentence.trim().to_owned()).collect();
    if sentences.is_empty() {
        sentences.push(format!("This does not hold yet: {}.", check.title));
    }
    let spot = check.test.exprs().into_iter().take(1).chain(&check.each).find_map(|expr| names.spot(expr, &path));
    let (line, found) = spot.as_ref().and_then(Spot::line).unzip();
    let script = check.reads.iter().find(|source| matches!(source, Source::Run(_))).and_then(Source::file);
    Ok(CheckVerdict {
        waiting: check.wait.is_some(),
        file: spot.map(|spot| spot.file).or(script).map(str::to_owned),
        line,
        found: found.flatten(),
        expected,
        details,
        look: check.look.clone(),
        ..CheckVerdict::new(&check.title, Status::Failed, sentences.join(" "))
    })
}

fn excerpt(value: &Value) -> String {
    let whole =
        value.as_array().map_or_else(|| plain(value), |items| items.iter().map(plain).collect::<Vec<_>>().join("\n"));
    let mut lines: Vec<String> =
        whole.trim_end().lines().take(MAX_DETAIL_LINES + 1).map(|line| text::shorten(line, 200)).collect();
    if let Some(last) = lines.get_mut(MAX_DETAIL_LINES) {
        "…".clone_into(last);
    }
    if lines.is_empty() { "(nothing)".to_owned() } else { lines.join("\n") }
}
