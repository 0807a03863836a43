//! The functions that labrun adds to CEL.

use std::collections::HashMap;
use std::rc::Rc;

use cel::ExecutionError;
use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::budget::{Budget, Outcome};
use super::compare::{alike, includes, quantity};
use super::evaluator::Evaluator;
use super::fields::{field_path, last_applied, owners};
use super::means;
use super::over_time::{at, over_time};
use super::value::{Val, text_size};
use crate::kubernetes::{self, Unmet, Work};
use crate::text::{self, Path};

const STEPS_TO_COMPILE: usize = 1000;
/// The bytes that a compiled pattern may take, each with the further steps that trying it costs.
const REGEX_SIZES: [(usize, usize); 3] = [(16 << 10, 0), (256 << 10, 4000), (10 << 20, 200_000)];
const MAX_COMPILED: usize = 32;

pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    /// It is given as many arguments as it has parameters.
    run: fn(&mut Evaluator, &[Val]) -> Outcome,
}

pub const FUNCTIONS: &[Function] = &[
    Function { name: "alike", parameters: &["a", "b"], run: |evaluator, pair| compare(evaluator, pair, alike) },
    Function { name: "at", parameters: &["history", "entry"], run: at },
    Function { name: "captures", parameters: &["text", "regex"], run: captures },
    Function { name: "condition", parameters: &["object", "type"], run: condition },
    Function {
        name: "glob",
        parameters: &["pattern", "text"],
        run: |evaluator, pair| {
            Ok(Val::Bool(text::matches_glob(text_of(evaluator, &pair[0])?, text_of(evaluator, &pair[1])?)))
        },
    },
    Function {
        name: "includes",
        parameters: &["value", "part"],
        run: |evaluator, pair| {
            let read = under_keys_of(&pair[0], &pair[1]);
            compare(evaluator, &[read, pair[1].clone()], includes)
        },
    },
    Function {
        name: "lastApplied",
        parameters: &["object"],
        run: |evaluator, object| Ok(Val::from_json(&last_applied(&json(evaluator, &object[0])?))),
    },
    Function {
        name: "means",
        parameters: &["answer", "value"],
        run: |evaluator, pair| compare(evaluator, pair, means),
    },
    Function { name: "overTime", parameters: &["start", "changes"], run: over_time },
    Function {
        name: "owners",
        parameters: &["object", "field"],
        run: |evaluator, arguments| {
            let field = text_of(evaluator, &arguments[1])?;
            let path = evaluator.compiled.path(field, &mut evaluator.budget)?.map_err(ExecutionError::InternalError)?;
            Ok(Val::from_json(&owners(&json(evaluator, &arguments[0])?, &path).into()))
        },
    },
    Function {
        name: "quantity",
        parameters: &["value"],
        run: |evaluator, arguments| {
            let value = json(evaluator, &arguments[0])?;
            let amount = quantity(&value).map(Val::Double);
            amount.ok_or_else(|| bad_data(format!("{} is not a number or a quantity", text::brief(&value))))
        },
    },
    Function { name: "same", parameters: &["saved", "served"], run: same },
    Function {
        name: "squeeze",
        parameters: &["text"],
        run: |evaluator, arguments| {
            let plain = text::plain(text_of(evaluator, &arguments[0])?);
            Ok(Val::text(&plain.split_whitespace().collect::<Vec<_>>().join(" ")))
        },
    },
    Function { name: "whyNot", parameters: &["rule", "given"], run: why_not },
];

/// Gives nothing if the function is not one of labrun's.
pub(super) fn call(evaluator: &mut Evaluator, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
    let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else { return Ok(None) };
    if arguments.len() != function.parameters.len() {
        return Err(ExecutionError::invalid_argument_count(function.parameters.len(), arguments.len()));
    }
    let value = (function.run)(evaluator, arguments)?;
    evaluator.budget.admit(value).map(Some)
}

/// The patterns and field names that one evaluation has read, so that a loop reads each once.
#[derive(Default)]
pub(super) struct Compiled {
    regexes: Cache<Regex>,
    paths: Cache<Path>,
}

type Cache<T> = HashMap<String, Result<Rc<T>, String>>;

impl Compiled {
    pub fn regex(&mut self, pattern: &str, budget: &mut Budget) -> Outcome<Result<Rc<Regex>, String>> {
        cached(&mut self.regexes, pattern, budget, compile_regex)
    }

    fn path(&mut self, field: &str, budget: &mut Budget) -> Outcome<Result<Rc<Path>, String>> {
        cached(&mut self.paths, field, budget, |field, _| Ok(field_path(field)))
    }
}

fn cached<T>(
    cache: &mut Cache<T>,
    source: &str,
    budget: &mut Budget,
    compile: fn(&str, &mut Budget) -> Outcome<Result<T, String>>,
) -> Outcome<Result<Rc<T>, String>> {
    budget.spend(text_size(source.len()))?;
    if !cache.contains_key(source) {
        budget.spend(STEPS_TO_COMPILE + source.len())?;
        if cache.len() == MAX_COMPILED {
            cache.clear();
        }
        cache.insert(source.to_owned(), compile(source, budget)?.map(Rc::new));
    }
    Ok(cache[source].clone())
}

/// A short pattern, such as `\w{100}`, can take megabytes and as long to make.
fn compile_regex(pattern: &str, budget: &mut Budget) -> Outcome<Result<Regex, String>> {
    let mut compiled = Err(regex::Error::CompiledTooBig(0));
    for (size, steps) in REGEX_SIZES {
        if matches!(compiled, Err(regex::Error::CompiledTooBig(_))) {
            budget.spend(steps)?;
            compiled = RegexBuilder::new(pattern).size_limit(size).build();
        }
    }
    Ok(compiled.map_err(|error| error.to_string()))
}

pub(super) fn bad_data(why: String) -> ExecutionError {
    ExecutionError::function_error("labrun", why)
}

fn json(evaluator: &mut Evaluator, value: &Val) -> Outcome<Value> {
    evaluator.budget.spend(value.size())?;
    Ok(value.to_json().unwrap_or_default())
}

fn text_of<'a>(evaluator: &mut Evaluator, value: &'a Val) -> Outcome<&'a str> {
    let Val::Text(text) = value else {
        return Err(bad_data(format!("{} is not text", text::brief(&json(evaluator, value)?))));
    };
    evaluator.budget.spend(value.size())?;
    Ok(text)
}

fn compare(evaluator: &mut Evaluator, pair: &[Val], matches: fn(&Value, &Value) -> bool) -> Outcome {
    Ok(Val::Bool(matches(&json(evaluator, &pair[0])?, &json(evaluator, &pair[1])?)))
}

/// `value` without the keys that `part` does not ask about.
fn under_keys_of(value: &Val, part: &Val) -> Val {
    let (Val::Map(_), Val::Map(part)) = (value, part) else { return value.clone() };
    let read = part.entries.iter().filter_map(|(key, part)| Some((key.clone(), under_keys_of(value.get(key)?, part))));
    Val::map(read.collect())
}

fn captures(evaluator: &mut Evaluator, arguments: &[Val]) -> Outcome {
    let pattern = text_of(evaluator, &arguments[1])?;
    let regex = evaluator.compiled.regex(pattern, &mut evaluator.budget)?.map_err(ExecutionError::InternalError)?;
    let (mut matches, mut size) = (Vec::new(), 0);
    for found in regex.captures_iter(text_of(evaluator, &arguments[0])?) {
        let groups = || found.iter().skip(1).map(|group| group.map_or("", |group| group.as_str()));
        let own_size = 1 + groups().map(|group| text_size(group.len())).sum::<usize>();
        size += own_size;
        evaluator.budget.spend(own_size)?;
        evaluator.budget.ensure_room(size)?;
        matches.push(Val::list(groups().map(Val::text).collect()));
    }
    Ok(Val::list(matches))
}

fn condition(evaluator: &mut Evaluator, arguments: &[Val]) -> Outcome {
    let (object, wanted) = (json(evaluator, &arguments[0])?, text_of(evaluator, &arguments[1])?);
    let found = object["status"]["conditions"].as_array().into_iter().flatten().find(|found| found["type"] == wanted);
    let name = object["metadata"]["name"].as_str().unwrap_or("the object");
    found.map(Val::from_json).ok_or_else(|| bad_data(format!("{name} has no {wanted} condition")))
}

fn why_not(evaluator: &mut Evaluator, arguments: &[Val]) -> Outcome {
    let rule = text_of(evaluator, &arguments[0])?;
    let given = json(evaluator, &arguments[1])?;
    let work = Work::new(evaluator.budget.left());
    let judged = kubernetes::judge(rule, given, &work);
    evaluator.budget.spend(work.spent())?;
    match judged {
        Ok(()) => Ok(Val::text("")),
        Err(Unmet::Because(why)) => Ok(Val::text(&why)),
        Err(Unmet::Stalled(why, stall)) => Ok(Val::from_json(&serde_json::json!({ "why": why, "stall": stall }))),
        Err(Unmet::BadParameter(why)) => Err(ExecutionError::InternalError(why)),
        Err(Unmet::TooMuchWork) => Err(ExecutionError::InternalError("it takes too much work".to_owned())),
    }
}

/// Whether a saved object is the one that the server sent.
fn same(evaluator: &mut Evaluator, pair: &[Val]) -> Outcome {
    let [saved, served] = [json(evaluator, &pair[0])?, json(evaluator, &pair[1])?].map(|mut object| {
        // kubectl leaves these out unless asked.
        object.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| metadata.remove("managedFields"));
        if evaluator.replayed {
            drop_incidental(&mut object);
        }
        object
    });
    Ok(Val::Bool(alike(&saved, &served)))
}

/// Removes what differs between two clusters that were put through the same steps.
fn drop_incidental(value: &mut Value) {
    const INCIDENTAL: [&str; 5] = [
        "uid",
        "resourceVersion",
        "generation",
        "observedGeneration",
        "kubectl.kubernetes.io/last-applied-configuration",
    ];
    match value {
        Value::Object(map) => {
            map.values_mut().for_each(drop_incidental);
            map.retain(|key, value| {
                let emptied = key == "annotations" && value.as_object().is_some_and(serde_json::Map::is_empty);
                !(emptied || INCIDENTAL.contains(&key.as_str()) || key.ends_with("Timestamp") || key.ends_with("Time"))
            });
        }
        Value::Array(items) => items.iter_mut().for_each(drop_incidental),
        _ => {}
    }
}
