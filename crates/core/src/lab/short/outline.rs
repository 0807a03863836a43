//! What the learners' copy keeps of a hidden short form: enough to gather its evidence, and no field or answer that it requires.

use serde_json::{Value, json};

/// The keys that stand for the short form of `entry`, if it has one.
pub(in crate::lab) fn outline(entry: &Value) -> impl Iterator<Item = (&'static str, Value)> {
    let given = |key: &str| entry.get(key).filter(|value| !value.is_null());
    let outlines = [
        ("objects", given("objects").map(|objects| each(objects, |expected| Some(object(expected))))),
        ("answers", given("answers").map(|files| each(files, |keys| Some(answers(keys))))),
        (
            "happened",
            given("happened").map(|happened| only(happened, &["write", "create", "delete", "read", "namespace", "by"])),
        ),
        ("manifest", given("manifest").cloned()),
        ("has", given("manifest").map(|_| json!({}))),
        ("as", given("manifest").and(given("as")).cloned()),
    ];
    outlines.into_iter().filter_map(|(key, outline)| Some((key, outline?)))
}

fn each(map: &Value, outline: impl Fn(&Value) -> Option<Value>) -> Value {
    map.as_object().into_iter().flatten().filter_map(|(key, value)| Some((key, outline(value)?))).collect()
}

fn only(map: &Value, keys: &[&str]) -> Value {
    keys.iter().filter_map(|key| Some((*key, map.get(key)?.clone()))).collect()
}

fn object(expected: &Value) -> Value {
    if !expected.is_object() {
        return expected.clone();
    }
    let mut outline = only(expected, &["apiVersion", "absent"]);
    outline["metadata"] = only(&expected["metadata"], &["namespace"]);
    if !expected["ready"].is_null() {
        outline["ready"] = true.into();
    }
    outline
}

/// Only an answer that is a field of an object has evidence of its own.
fn answers(keys: &Value) -> Value {
    each(keys, |answer| {
        let field = answer.as_object()?.values().find(|right| right.get("of").is_some())?;
        let mut right = only(field, &["of", "apiVersion", "namespace"]);
        right["field"] = "kind".into();
        let mut outline = only(answer, &["if"]);
        outline["text"] = right;
        Some(outline)
    })
}
