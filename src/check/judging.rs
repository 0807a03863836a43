//! Running one check's test, and explaining a failure.

use serde_json::Value;

use super::names::{Names, Spot, broken};
use super::{CheckVerdict, Detail, Status};
use crate::evidence::Fact;
use crate::expr::{Expr, Failure, Mismatch, alike, means, mismatch, quantity};
use crate::lab::{Check, Shape, Source, Test};
use crate::text::{self, Path, Segment, brief, path_text};

const MAX_DETAIL_LINES: usize = 12;

/// How a test was not met.
#[derive(Default)]
struct Shortfall {
    /// What labrun can say of it, to go before the lab's own message.
    fact: Option<String>,
    /// What to say if the lab has no message.
    fallback: Option<String>,
    /// Why the test had no value, to follow the check's title if the lab has no message.
    cause: Option<String>,
    /// Whether `fact` says it all, so that the lab's message about a wrong value would mislead.
    complete: bool,
    /// Whether `fact` is of a value that was worked out, which only the check's title can name.
    is_nameless: bool,
    /// Where it is, below the test's first expression.
    path: Path,
    expected: Option<String>,
}

/// Why a test did not pass.
enum Stop {
    Short(Box<Shortfall>),
    LabFault(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Broken(why) => Self::LabFault(why),
            Failure::Data(why) | Failure::Type(why) => {
                short(Shortfall { cause: Some(why.trim_end_matches('.').to_owned()), ..Shortfall::default() })
            }
        }
    }
}

fn short(shortfall: Shortfall) -> Stop {
    Stop::Short(Box::new(shortfall))
}

pub(super) fn run(check: &Check, names: &mut Names) -> CheckVerdict {
    let explained = match test_each(check, names) {
        Ok(()) => return CheckVerdict::new(&check.title, Status::Passed, ""),
        Err(Stop::Short(shortfall)) => explain(check, names, *shortfall),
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
        Value::Array(_) | Value::Object(_) | Value::Null => {
            Err(Failure::Data("there is nothing to check yet".to_owned()).into())
        }
        other => Err(broken(list, &format!("it gives {}, not a list", brief(&other))).into()),
    }
}

fn test(test: &Test, names: &Names) -> Result<(), Stop> {
    let comparison = |actual: &Expr| if names.reads_typed_answer(actual) { means } else { alike };
    match test {
        Test::Present => Ok(()),
        Test::That(claim) => {
            claim.all_of().map(|list| some_items(&list, names)).transpose()?;
            match names.eval(claim)? {
                Value::Bool(true) => Ok(()),
                Value::Bool(false) | Value::Null => Err(short(Shortfall::default())),
                other => Err(broken(claim, &format!("it gives {}, not true or false", brief(&other))).into()),
            }
        }
        Test::Is(actual, wanted) => {
            let found = learners_value(actual, names).or_else(|stop| {
                if wanted.is_null() && matches!(stop, Stop::Short(_)) { Ok(Value::Null) } else { Err(stop) }
            })?;
            if comparison(actual)(&found, wanted) {
                return Ok(());
            }
            // Of two maps, the first field that differs is the one to name.
            let field = mismatch(&found, wanted).filter(|_| found.is_object()).or_else(|| surplus(&found, wanted));
            Err(required(actual, names, field.unwrap_or(Mismatch { path: Vec::new(), found, wanted: wanted.clone() })))
        }
        Test::Has(actual, fields) => mismatch(&learners_value(actual, names)?, fields)
            .map_or(Ok(()), |found| Err(required(actual, names, found))),
        Test::Equals(actual, observed) => {
            let found = learners_value(actual, names)?;
            among(&found, &[names.eval(observed)?], comparison(actual))
        }
        Test::OneOf(actual, observed) => {
            let found = learners_value(actual, names)?;
            among(&found, &some_items(observed, names)?, comparison(actual))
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
fn learners_value(actual: &Expr, names: &Names) -> Result<Value, Stop> {
    names.eval(actual).map_err(|failure| match names.spot(actual, &[]) {
        Some(spot) if spot.value().is_none() && !matches!(failure, Failure::Broken(_)) => {
            short(Shortfall { fact: Some(absent(&spot)), complete: true, ..Shortfall::default() })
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
fn required(actual: &Expr, names: &Names, Mismatch { mut path, found, mut wanted }: Mismatch) -> Stop {
    let is_left_out = actual.as_path().is_some() && names.spot(actual, &path).is_some_and(|spot| spot.is_default());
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
    if observed.iter().any(|value| !is_nothing(value) && matches(found, value)) {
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

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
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

    let Shortfall { fact, fallback, cause, complete, is_nameless, path, expected } = shortfall;
    let own = check.message.clone().filter(|_| !complete).or(fallback);
    let title = (is_nameless && own.is_none()).then(|| format!("This does not hold: {}.", check.title));
    let sentences = [title, fact, own, mistake].into_iter().flatten();
    let mut sentences: Vec<String> = sentences
        .map(|text| if names.replayed { without_attempt_advice(&text) } else { text.trim().to_owned() })
        .collect();
    sentences.retain(|text| !text.is_empty());
    if sentences.is_empty() {
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        sentences.push(format!("This does not hold: {}{cause}.", check.title));
    }
    let spot = check.test.exprs().into_iter().take(1).chain(&check.each).find_map(|expr| names.spot(expr, &path));
    sentences.extend(spot.as_ref().and_then(Spot::odd_character));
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
