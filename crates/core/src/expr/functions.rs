//! The functions that labrun adds to CEL.

use serde_json::Value;

use super::compare::{alike, mismatch, quantity};
use super::fields::{field_path, last_applied, owners};
use super::{Failure, means};
use crate::text;

pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub(super) run: fn(&Call) -> Result<Value, Failure>,
}

pub(super) struct Call {
    /// As many as the function has parameters.
    pub arguments: Vec<Value>,
    pub replayed: bool,
}

impl Call {
    fn text(&self, index: usize) -> Result<&str, Failure> {
        let value = &self.arguments[index];
        value.as_str().ok_or_else(|| Failure::Type(format!("{} is not text", text::brief(value))))
    }
}

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "alike",
        parameters: &["a", "b"],
        run: |call| Ok(alike(&call.arguments[0], &call.arguments[1]).into()),
    },
    Function { name: "at", parameters: &["history", "entry"], run: at },
    Function { name: "captures", parameters: &["text", "regex"], run: captures },
    Function { name: "condition", parameters: &["object", "type"], run: condition },
    Function {
        name: "includes",
        parameters: &["value", "part"],
        run: |call| Ok(mismatch(&call.arguments[0], &call.arguments[1]).is_none().into()),
    },
    Function { name: "lastApplied", parameters: &["object"], run: |call| Ok(last_applied(&call.arguments[0])) },
    Function {
        name: "means",
        parameters: &["answer", "value"],
        run: |call| Ok(means(&call.arguments[0], &call.arguments[1]).into()),
    },
    Function {
        name: "owners",
        parameters: &["object", "field"],
        run: |call| Ok(owners(&call.arguments[0], &field_path(call.text(1)?).map_err(Failure::Broken)?).into()),
    },
    Function {
        name: "quantity",
        parameters: &["value"],
        run: |call| {
            let value = &call.arguments[0];
            quantity(value)
                .map(Value::from)
                .ok_or_else(|| Failure::Data(format!("{} is not a number or a quantity", text::brief(value))))
        },
    },
    Function { name: "same", parameters: &["saved", "served"], run: same },
    Function {
        name: "squeeze",
        parameters: &["text"],
        run: |call| Ok(text::plain(call.text(0)?).split_whitespace().collect::<Vec<_>>().join(" ").into()),
    },
];

/// The object as it stood when `entry` happened: the last successful response up to then, or an empty map.
fn at(call: &Call) -> Result<Value, Failure> {
    if call.arguments.contains(&Value::Null) {
        return Err(Failure::Data("a value is empty (null)".to_owned()));
    }
    let (Some(history), Some(moment)) = (call.arguments[0].as_array(), call.arguments[1]["n"].as_i64()) else {
        return Err(Failure::Broken("at() takes a history and one entry of a history".to_owned()));
    };
    let counts =
        |entry: &&Value| entry["ok"] == true && entry["dryRun"] == false && entry["n"].as_i64() <= Some(moment);
    Ok(history.iter().rfind(counts).map_or_else(|| serde_json::json!({}), |entry| entry["response"].clone()))
}

fn captures(call: &Call) -> Result<Value, Failure> {
    let pattern = regex::Regex::new(call.text(1)?).map_err(|error| Failure::Broken(error.to_string()))?;
    let groups = |found: regex::Captures| {
        found.iter().skip(1).map(|group| group.map_or("", |group| group.as_str())).collect::<Value>()
    };
    Ok(pattern.captures_iter(call.text(0)?).map(groups).collect())
}

fn condition(call: &Call) -> Result<Value, Failure> {
    let (object, wanted) = (&call.arguments[0], call.text(1)?);
    let found = object["status"]["conditions"].as_array().into_iter().flatten().find(|found| found["type"] == wanted);
    let name = object["metadata"]["name"].as_str().unwrap_or("the object");
    found.cloned().ok_or_else(|| Failure::Data(format!("{name} has no {wanted} condition")))
}

/// Whether a saved object is the one that the server sent.
fn same(call: &Call) -> Result<Value, Failure> {
    let [saved, served] = [0, 1].map(|index| {
        let mut object = call.arguments[index].clone();
        // kubectl leaves these out unless asked.
        object.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| metadata.remove("managedFields"));
        if call.replayed {
            drop_incidental(&mut object);
        }
        object
    });
    Ok(alike(&saved, &served).into())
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
