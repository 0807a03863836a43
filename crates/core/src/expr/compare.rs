//! Comparing values as a person would: `"5"` is `5`, `500m` is `0.5`, and a list's order does not matter.

use serde_json::Value;

use crate::text::{Path, Segment};

/// The number that a Kubernetes quantity such as `250m` or `1Gi` stands for.
pub fn quantity(value: &Value) -> Option<f64> {
    let Value::String(text) = value else { return value.as_f64() };
    let digits = text.trim_end_matches(char::is_alphabetic);
    let number: f64 = digits.trim_end().parse().ok()?;
    let power =
        |letters: &str, letter: &str| letters.find(letter).filter(|_| letter.len() == 1).map(|index| index as i32 + 1);
    let amount = match &text[digits.len()..] {
        "" => number,
        unit if unit.ends_with('i') => number * 1024_f64.powi(power("KMGTPE", &unit[..unit.len() - 1])?),
        unit => match power("mun", unit) {
            Some(power) => number / 1000_f64.powi(power),
            None => number * 1000_f64.powi(power("kMGTPE", unit)?),
        },
    };
    // Infinity would be within any tolerance of every number.
    amount.is_finite().then_some(amount)
}

pub fn alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys().filter(|key| !a.contains_key(*key)))
            .all(|key| alike(a.get(key).unwrap_or(&Value::Null), b.get(key).unwrap_or(&Value::Null))),
        (Value::Array(a), Value::Array(b)) => pair_up(a, b, alike),
        (Value::Bool(flag), Value::String(text)) | (Value::String(text), Value::Bool(flag)) => {
            text.eq_ignore_ascii_case(&flag.to_string())
        }
        _ => a == b || quantity(a).zip(quantity(b)).is_some_and(|(a, b)| (a - b).abs() <= a.abs() * 1e-15),
    }
}

/// Whether each item of `a` matches one of its own in `b`, and none is left over.
pub fn pair_up(a: &[Value], b: &[Value], matches: fn(&Value, &Value) -> bool) -> bool {
    let mut unmatched: Vec<&Value> = b.iter().collect();
    a.len() == b.len()
        && a.iter().all(|item| {
            unmatched.iter().position(|other| matches(item, other)).map(|at| unmatched.remove(at)).is_some()
        })
}

/// The first place where a value lacks what is wanted of it.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    pub path: Path,
    /// `Null` where there is nothing.
    pub found: Value,
    /// `Null` where there should be nothing.
    pub wanted: Value,
}

/// Where `actual` does not include `wanted`. It may hold more keys and more list items.
pub fn mismatch(actual: &Value, wanted: &Value) -> Option<Mismatch> {
    mismatches(actual, wanted).into_iter().next()
}

fn mismatches(actual: &Value, wanted: &Value) -> Vec<Mismatch> {
    let under = |segment: Segment, mut found: Vec<Mismatch>| {
        found.iter_mut().for_each(|mismatch| mismatch.path.insert(0, segment.clone()));
        found
    };
    let here = || vec![Mismatch { path: Vec::new(), found: actual.clone(), wanted: wanted.clone() }];
    match (actual, wanted) {
        (Value::Object(_), Value::Object(wanted)) => wanted
            .iter()
            .flat_map(|(key, wanted)| under(key.as_str().into(), mismatches(&actual[key], wanted)))
            .collect(),
        (Value::Array(items), Value::Array(wanted)) if !items.is_empty() => {
            // An item is held against the one with its key, or else against the one that it is closest to.
            let closest = |wanted: &Value| {
                let keyed = |item: &Value| {
                    ["name", "type"].iter().any(|key| !wanted[key].is_null() && item[key] == wanted[key])
                };
                let tried = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| (under(index.into(), mismatches(item, wanted)), keyed(item)));
                tried
                    .min_by_key(|(found, keyed)| (!found.is_empty(), !keyed, found.len()))
                    .map(|(found, _)| found)
                    .unwrap_or_default()
            };
            wanted.iter().flat_map(closest).collect()
        }
        _ if alike(actual, wanted) => Vec::new(),
        _ => here(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::text::path_text;

    #[test]
    fn spellings_of_one_value_are_alike() {
        for (a, b) in [
            (json!("5"), json!(5)),
            (json!("500m"), json!(0.5)),
            (json!("1Gi"), json!("1024Mi")),
            (json!("True"), json!(true)),
        ] {
            assert!(alike(&a, &b), "{a} {b}");
        }
        for (a, b) in [
            (json!(""), json!(0)),
            (json!("1G"), json!("1Gi")),
            (json!("nan"), json!("NaN")),
            (json!("1e999"), json!(6)),
            (json!("-1e999"), json!("300m")),
            (json!("1e308Ei"), json!(6)),
            (json!("1e999"), json!("2e999")),
            (json!([1, 1]), json!([1, 2])),
            (json!({"a": {}}), json!({})),
        ] {
            assert!(!alike(&a, &b), "{a} {b}");
        }
    }

    #[test]
    fn lists_match_by_key() {
        let actual = json!({"list": [{"name": "b", "size": 1}, {"name": "a", "size": 2, "more": true}]});
        assert_eq!(mismatch(&actual, &json!({"list": [{"name": "a", "size": 2}]})), None);
        let found = mismatch(&actual, &json!({"list": [{"name": "a", "size": 1}]})).unwrap();
        assert_eq!((path_text(&found.path), found.found), ("list[1].size".to_owned(), json!(2)));
    }

    #[test]
    fn null_means_absent_and_an_empty_map_means_present() {
        assert_eq!(mismatch(&json!({"a": 1}), &json!({"b": null})), None);
        assert!(mismatch(&json!({"b": 1}), &json!({"b": null})).is_some());
        assert!(mismatch(&json!({"a": 1}), &json!({"b": {}})).is_some());
        assert!(mismatch(&json!({"a": []}), &json!({"a": [1]})).is_some());
    }
}
