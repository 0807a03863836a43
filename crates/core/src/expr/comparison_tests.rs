//! The comparisons against versions that hold each item against every other.

use std::cell::Cell;

use fastrand::Rng;
use serde_json::{Value, json};

use super::pairing::{pair_up, unordered_hash};
use super::{Mismatch, alike, compare::AlikeKeys, includes, means, mismatch, quantity};
use crate::arbitrary::{self, pick};
use crate::record::sameness::is_same;
use crate::text::Segment;

type Comparison = fn(&Value, &Value) -> bool;

fn pairs() -> impl Iterator<Item = (Value, Value)> {
    (0..1500).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let original = arbitrary::value(&mut rng, 1 + seed as usize % 3);
        (arbitrary::variant(&mut rng, &original), original)
    })
}

fn naive_pair_up(a: &[Value], b: &[Value], matches: Comparison) -> bool {
    let mut left: Vec<&Value> = b.iter().collect();
    a.len() == b.len()
        && a.iter().all(|item| left.iter().position(|other| matches(item, other)).map(|at| left.remove(at)).is_some())
}

fn naive_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => naive_pair_up(a, b, naive_alike),
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| naive_alike(&a[key], &b[key]))
        }
        _ => alike(a, b),
    }
}

fn naive_means(answer: &Value, value: &Value) -> bool {
    match (answer, value) {
        _ if naive_alike(answer, value) => true,
        (Value::Array(answers), Value::Array(values)) => naive_pair_up(answers, values, naive_means),
        _ => means(answer, value),
    }
}

fn naive_is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => naive_pair_up(a, b, naive_is_same),
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| match (&a[key], &b[key]) {
                (Value::Array(a), Value::Array(b)) if key == "args" => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| naive_is_same(a, b))
                }
                (a, b) => naive_is_same(a, b),
            })
        }
        _ => is_same(a, b),
    }
}

fn all_mismatches(actual: &Value, wanted: &Value) -> Vec<Mismatch> {
    let under = |segment: Segment, actual, wanted| {
        let mut found = all_mismatches(actual, wanted);
        found.iter_mut().for_each(|mismatch| mismatch.path.insert(0, segment.clone()));
        found
    };
    match (actual, wanted) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().flat_map(|(key, wanted)| under(key.as_str().into(), &actual[key], wanted)).collect()
        }
        (Value::Array(items), Value::Array(wanted)) if !items.is_empty() => {
            let closest = wanted.iter().map(|wanted| {
                let is_keyed = |item: &Value| {
                    ["name", "type"].iter().any(|key| !wanted[key].is_null() && item[key] == wanted[key])
                };
                let tried = items.iter().enumerate().map(|(at, item)| (under(at.into(), item, wanted), is_keyed(item)));
                tried.min_by_key(|(found, is_keyed)| (!found.is_empty(), !is_keyed, found.len())).unwrap().0
            });
            closest.flatten().collect()
        }
        _ if naive_alike(actual, wanted) => Vec::new(),
        _ => vec![Mismatch { path: Vec::new(), found: actual.clone(), wanted: wanted.clone() }],
    }
}

#[test]
fn each_comparison_agrees_with_its_naive_version() {
    let naive_includes = |actual: &Value, wanted: &Value| all_mismatches(actual, wanted).is_empty();
    let comparisons: [(Comparison, Comparison); 4] =
        [(alike, naive_alike), (means, naive_means), (is_same, naive_is_same), (includes, naive_includes)];
    for (number, (quick, naive)) in comparisons.into_iter().enumerate() {
        let mut lists_by_outcome = [0, 0];
        for (a, b) in pairs() {
            let outcome = quick(&a, &b);
            assert_eq!(outcome, naive(&a, &b), "comparison {number} of {a} and {b}");
            lists_by_outcome[usize::from(outcome)] += usize::from(b.as_array().is_some_and(|items| items.len() > 4));
        }
        assert!(lists_by_outcome.iter().all(|count| *count > 10), "comparison {number}: {lists_by_outcome:?}");
    }
}

#[test]
fn the_mismatch_is_the_first_of_all() {
    for (actual, wanted) in pairs() {
        assert_eq!(
            mismatch(&actual, &wanted),
            all_mismatches(&actual, &wanted).into_iter().next(),
            "{actual} {wanted}"
        );
    }
}

#[test]
fn each_comparison_is_at_least_as_lenient_as_the_one_before() {
    for (a, b) in pairs() {
        assert!(is_same(&a, &a) && alike(&a, &a), "{a}");
        assert_eq!((is_same(&a, &b), alike(&a, &b)), (is_same(&b, &a), alike(&b, &a)), "{a} {b}");
        assert!(!is_same(&a, &b) || alike(&a, &b), "{a} {b}");
        assert!(!alike(&a, &b) || means(&a, &b), "{a} {b}");
    }
}

#[test]
fn pairing_compares_each_item_once() {
    let a: Vec<Value> =
        (0..2000).map(|n| json!({ "name": format!("web-{}", n / 2), "cpu": format!("{n}000m") })).collect();
    let b: Vec<Value> = (0..2000).rev().map(|n| json!({ "cpu": n, "name": format!("web-{}", n / 2) })).collect();
    let (keys, comparisons) = (AlikeKeys::new(a.iter().chain(&b)), Cell::new(0));
    let counted = |a: &Value, b: &Value| {
        comparisons.set(comparisons.get() + 1);
        alike(a, b)
    };
    assert!(pair_up(&a, &b, |item| [keys.of(item)], counted));
    assert_eq!(comparisons.get(), a.len());
}

#[test]
fn the_unordered_hash_tells_which_key_has_which_value() {
    let hash = |value: Value| unordered_hash(&value, &|leaf| leaf.as_u64().unwrap());
    assert_eq!(hash(json!({"a": [1, 2], "b": 3, "c": null})), hash(json!({"b": 3, "a": [2, 1]})));
    assert_ne!(hash(json!({"a": 1, "b": 2})), hash(json!({"a": 2, "b": 1})));
}

#[test]
fn a_quantity_is_its_number_times_its_unit() {
    let units = [("", 1.0), ("n", 1e-9), ("u", 1e-6), ("m", 1e-3), ("k", 1e3), ("G", 1e9), ("Mi", 1_048_576.0)];
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let (number, (unit, factor)) = (f64::from(rng.i32(-99_999..99_999)) / 8.0, pick(&mut rng, &units));
        assert!(alike(&json!(format!("{number}{unit}")), &json!(number * factor)), "{number}{unit}");
    }
}

#[test]
fn no_text_is_a_quantity_that_is_not_finite() {
    let pieces = ["1", "999", "308", "e", "E", "i", "Ki", "m", ".", "-", " ", "inf", "NaN", "é", "５"];
    let mut rng = Rng::with_seed(2);
    for _ in 0..5000 {
        let text = json!(arbitrary::text(&mut rng, &pieces, 5));
        assert!(quantity(&text).is_none_or(f64::is_finite), "{text}");
        assert!(!(alike(&text, &json!(6)) && alike(&text, &json!(7))), "{text}");
    }
}
