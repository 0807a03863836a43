//! Running one check's test.

use std::collections::HashSet;

use serde_json::Value;

use super::bindings::{Bindings, FilePosition, broken};
use super::explanation::{Shortfall, explain, plain};
use super::{CheckVerdict, Status};
use crate::expr::{Expr, Failure, Mismatch, alike, means, mismatch, quantity};
use crate::lab::{Check, Shape, Source, Test};
use crate::record::Fact;
use crate::text::{self, Segment, brief, path_text};

/// Why a test did not pass.
enum Stop {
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

fn short(shortfall: Shortfall) -> Stop {
    Stop::Short(Box::new(shortfall))
}

pub(super) fn run(check: &Check, bindings: &mut Bindings) -> CheckVerdict {
    let explained = match test_each(check, bindings) {
        Ok(()) => return CheckVerdict::new(&check.title, Status::Passed, ""),
        Err(Stop::Short(shortfall)) => explain(check, bindings, *shortfall),
        Err(Stop::LabFault(why)) => Err(why),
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
            Err(required(
                actual,
                bindings,
                field.unwrap_or(Mismatch { path: Vec::new(), found, wanted: wanted.clone() }),
            ))
        }
        Test::Has(actual, fields) => mismatch(&learners_value(actual, bindings)?, fields)
            .map_or(Ok(()), |found| Err(required(actual, bindings, found))),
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
fn learners_value(actual: &Expr, bindings: &Bindings) -> Result<Value, Stop> {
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

/// The first field of the map `found` that is not exactly as in the map `wanted`.
fn surplus(found: &Value, wanted: &Value) -> Option<Mismatch> {
    wanted.as_object()?;
    let (key, value) = found.as_object()?.iter().find(|(key, value)| !alike(value, &wanted[key.as_str()]))?;
    let whole = || Mismatch { path: Vec::new(), found: value.clone(), wanted: wanted[key].clone() };
    let mut inner = surplus(value, &wanted[key]).unwrap_or_else(whole);
    inner.path.insert(0, key.as_str().into());
    Some(inner)
}

/// A requirement of the task is no secret, so the message gives it.
fn required(actual: &Expr, bindings: &Bindings, Mismatch { mut path, found, mut wanted }: Mismatch) -> Stop {
    let is_left_out =
        actual.as_path().is_some() && bindings.position(actual, &path).is_some_and(|position| position.is_default());
    // Where a whole part is missing, its first value stands for it.
    while found.is_null() {
        let (segment, inner) = match &wanted {
            Value::Object(map) => {
                map.iter().find(|(_, inner)| !inner.is_null()).map(|(key, inner)| (key.as_str().into(), inner))
            }
            Value::Array(items) => {
                items.first().filter(|first| first.is_object()).map(|first| (Segment::Index(0), first))
            }
            _ => None,
        }
        .unzip();
        let Some((segment, inner)) = segment.zip(inner.cloned()) else { break };
        path.push(segment);
        wanted = inner;
    }
    let whole = [actual.as_path().map(|(_, start)| start).unwrap_or_default(), path.clone()].concat();
    let name = if whole.is_empty() { "The value".to_owned() } else { path_text(&whole) };
    let is_nameless = actual.as_path().is_none();
    let fact = match (&found, &wanted) {
        (Value::Null, Value::Object(_)) => format!("{name} is missing, and the task asks for it."),
        (Value::Null, _) => format!("{name} is missing, and the task asks for {}.", brief(&wanted)),
        (_, Value::Null) => format!("{name} is {}, and the task asks you to leave it out.", brief(&found)),
        _ if is_left_out => {
            format!(
                "The file does not set {name}, so it is {}, and the task asks for {}.",
                brief(&found),
                brief(&wanted)
            )
        }
        _ => format!("{name} is {}, and the task asks for {}.", brief(&found), brief(&wanted)),
    };
    short(Shortfall { fact: Some(fact), is_nameless, path, ..Shortfall::default() })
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
