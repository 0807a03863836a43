//! Running one check's test.

use std::collections::HashSet;

use serde_json::Value;

use super::bindings::{Bindings, FilePosition, broken};
use super::explanation::{Shortfall, explain, plain};
use super::requirement::{of_mismatch, surplus};
use super::{CheckVerdict, Status, short_forms};
use crate::expr::{Expr, Failure, Mismatch, alike, means, mismatch, quantity};
use crate::lab::{Check, Shape, Source, Test};
use crate::record::Fact;
use crate::text::{self, Segment, brief, path_text};

/// Why a test did not pass.
pub(super) enum Stop {
    Short(Box<Shortfall>),
    LabFault(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Broken(why) => Self::LabFault(why),
            Failure::Limit(why) => {
                short(Shortfall { fact: Some(why), complete: true, is_unjudged: true, ..Shortfall::default() })
            }
            Failure::Data(why) | Failure::Type(why) => {
                short(Shortfall { cause: Some(why.trim_end_matches('.').to_owned()), ..Shortfall::default() })
            }
        }
    }
}

pub(super) fn short(shortfall: Shortfall) -> Stop {
    Stop::Short(Box::new(shortfall))
}

pub(super) fn run(check: &Check, bindings: &mut Bindings) -> CheckVerdict {
    let explained = match (test_each(check, bindings), &check.test) {
        (Ok(()), _) => return CheckVerdict::new(&check.title, Status::Passed, ""),
        (Err(Stop::Short(shortfall)), Test::Answer(answer)) => {
            bindings.with_typed(&answer.typed, |bindings| explain(check, bindings, *shortfall))
        }
        (Err(Stop::Short(shortfall)), _) => explain(check, bindings, *shortfall),
        (Err(Stop::LabFault(why)), _) => Err(why),
    };
    explained.unwrap_or_else(|why| {
        CheckVerdict::new(&check.title, Status::Error, format!("This is the lab's fault, not the learner's: {why}"))
    })
}

/// On a failure, `item` is left as the item that failed.
fn test_each(check: &Check, bindings: &mut Bindings) -> Result<(), Stop> {
    let Some(each) = &check.each else { return test(&check.test, bindings) };
    bindings.set_item(&Value::Null);
    let items = some_items(each, bindings)?;
    bindings.share_budget(true);
    let outcome = items.iter().try_for_each(|item| {
        bindings.set_item(item);
        test(&check.test, bindings)
    });
    bindings.share_budget(false);
    outcome
}

/// A check that selects nothing fails.
fn some_items(list: &Expr, bindings: &Bindings) -> Result<Vec<Value>, Stop> {
    match bindings.eval(list)? {
        Value::Array(items) if !items.is_empty() => Ok(items),
        Value::Object(map) if !map.is_empty() => Ok(map.keys().map(|key| key.as_str().into()).collect()),
        Value::Array(_) | Value::Object(_) | Value::Null => {
            Err(Failure::Data("there is nothing to check yet".to_owned()).into())
        }
        other => Err(broken(list, &format!("it gives {}, not a list", brief(&other))).into()),
    }
}

fn test(test: &Test, bindings: &Bindings) -> Result<(), Stop> {
    let comparison = |actual: &Expr| if bindings.reads_typed_answer(actual) { means } else { alike };
    match test {
        Test::Present => Ok(()),
        Test::Begun { marks, number } => short_forms::begun(marks, *number, bindings),
        Test::Fits { object, fields, what } => short_forms::fits(object, fields, what.as_deref(), bindings),
        Test::Absent { object, what } => short_forms::absent(object, what, bindings),
        Test::Happened { moments, index } => short_forms::happened(moments, *index, bindings),
        Test::Answer(answer) => short_forms::answer(answer, bindings),
        Test::Why(reason) => match bindings.eval(reason)? {
            Value::String(text) if text.is_empty() => Ok(()),
            Value::String(text) => {
                Err(short(Shortfall { fact: Some(text::shorten(&text, 1000)), ..Shortfall::default() }))
            }
            Value::Object(said) if said.get("why").is_some_and(Value::is_string) => Err(short(Shortfall {
                fact: Some(text::shorten(&plain(&said["why"]), 1000)),
                stall: said.get("stall").and_then(|stall| serde_json::from_value(stall.clone()).ok()),
                ..Shortfall::default()
            })),
            other => Err(broken(reason, &format!("it gives {}, not text", brief(&other))).into()),
        },
        Test::That(claim) => {
            claim.all_of().map(|list| some_items(&list, bindings)).transpose()?;
            match bindings.eval(claim)? {
                Value::Bool(true) => Ok(()),
                Value::Bool(false) | Value::Null => Err(short(Shortfall::default())),
                other => Err(broken(claim, &format!("it gives {}, not true or false", brief(&other))).into()),
            }
        }
        Test::Is(actual, wanted) => {
            let found = learners_value(actual, bindings).or_else(|stop| {
                if wanted.is_null() && matches!(&stop, Stop::Short(shortfall) if !shortfall.is_unjudged) {
                    Ok(Value::Null)
                } else {
                    Err(stop)
                }
            })?;
            if comparison(actual)(&found, wanted) {
                return Ok(());
            }
            // Of two maps, the first field that differs is the one to name.
            let field = mismatch(&found, wanted).filter(|_| found.is_object()).or_else(|| surplus(&found, wanted));
            let field = field.unwrap_or(Mismatch { path: Vec::new(), found, wanted: wanted.clone() });
            Err(short(of_mismatch(actual, bindings, field)))
        }
        Test::Has(actual, fields) => mismatch(&learners_value(actual, bindings)?, fields)
            .map_or(Ok(()), |found| Err(short(of_mismatch(actual, bindings, found)))),
        Test::Equals(actual, observed) => {
            let found = learners_value(actual, bindings)?;
            among(&found, &[bindings.eval(observed)?], comparison(actual))
        }
        Test::OneOf(actual, observed) => {
            let found = learners_value(actual, bindings)?;
            among(&found, &some_items(observed, bindings)?, comparison(actual))
        }
        Test::Script(path) => {
            let outcome = match bindings.fact(&Source::Script(path.clone())) {
                Some(Fact::Found(found)) => &found.document.value,
                _ => &Value::Null,
            };
            // Under `set -e` any slip in the script can exit 1 too, but only a real verdict gives a reason.
            match (outcome["code"].as_i64(), outcome["stdout"].as_str().unwrap_or_default()) {
                (Some(0), _) => Ok(()),
                (Some(1), said) if !said.is_empty() => {
                    Err(short(Shortfall { fact: Some(text::shorten(said, 1000)), ..Shortfall::default() }))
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
pub(super) fn learners_value(actual: &Expr, bindings: &Bindings) -> Result<Value, Stop> {
    bindings.eval(actual).map_err(|failure| match bindings.position(actual, &[]) {
        Some(position) if position.value().is_none() && !matches!(failure, Failure::Broken(_) | Failure::Limit(_)) => {
            short(Shortfall { fact: Some(absent(&position)), complete: true, ..Shortfall::default() })
        }
        _ => failure.into(),
    })
}

fn absent(position: &FilePosition) -> String {
    let ([Segment::Key(key)], Shape::KeyValue) = (position.path.as_slice(), position.shape) else {
        return format!("{} is missing.", path_text(&position.path));
    };
    let keys = position.found.document.value.as_object().into_iter().flat_map(|map| map.keys().map(String::as_str));
    let text = position.found.text.as_deref().unwrap_or_default();
    match text::nearest(key, keys) {
        Some(other) => format!("There is no {key}= line, but there is {other}=. The key must be spelt as in the task."),
        None if text.contains(&format!("{key}=")) => format!("{key}= must start a line of its own."),
        None if text.lines().any(|line| line.trim_start().starts_with(&format!("{key}:"))) => {
            format!("There is no {key}= line. Write = after {key}, and not a colon.")
        }
        None => format!("There is no {key}= line."),
    }
}

/// Nothing is never a right answer, even where the cluster said nothing.
fn among(found: &Value, observed: &[Value], matches: fn(&Value, &Value) -> bool) -> Result<(), Stop> {
    let is_nothing = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    let mut tried = HashSet::new();
    if observed.iter().any(|value| !is_nothing(value) && tried.insert(value) && matches(found, value)) {
        return Ok(());
    }
    let mut distinct: Vec<String> = observed.iter().map(plain).collect();
    distinct.dedup();
    // Whatever the lab has to say of a wrong number would mislead.
    let is_wordy = found.is_string() && quantity(found).is_none() && observed.iter().all(Value::is_number);
    Err(short(Shortfall {
        fact: is_wordy.then(|| "Write one number, in digits, with no words after it.".to_owned()),
        complete: is_wordy,
        fallback: (!is_wordy).then(|| "That is not what the cluster said.".to_owned()),
        expected: Some(text::shorten(&distinct.join(" or "), 1000)),
        ..Shortfall::default()
    }))
}
