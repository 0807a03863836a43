//! Comparing values as a person would: `"5"` is `5`, `500m` is `0.5`, and a list's order does not matter.

use std::cell::LazyCell;
use std::collections::HashMap;

use serde_json::Value;

use super::pairing::{hash, pair_up, unordered_hash};
use crate::text::{Path, Segment};

/// Two quantities this close, as a share of their size, differ only by rounding.
const TOLERANCE: f64 = 1e-15;
/// So few items are as quickly sought one by one as looked up.
const MAX_SOUGHT: usize = 4;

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
        (Value::Array(a), Value::Array(b)) => {
            let keys = LazyCell::new(|| AlikeKeys::new(a.iter().chain(b)));
            pair_up(a, b, |item| [keys.of(item)], alike)
        }
        (Value::Bool(flag), Value::String(text)) | (Value::String(text), Value::Bool(flag)) => {
            text.eq_ignore_ascii_case(&flag.to_string())
        }
        _ => a == b || quantity(a).zip(quantity(b)).is_some_and(|(a, b)| (a - b).abs() <= a.abs() * TOLERANCE),
    }
}

/// Hashes that are the same for any two of some values that are alike.
pub(super) struct AlikeKeys {
    /// The first of each run of quantities that lie within rounding of one another, in order.
    runs: Vec<f64>,
}

impl AlikeKeys {
    pub fn new<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        let mut amounts = Vec::new();
        values.for_each(|value| visit_leaves(value, 0, &mut |_, leaf| amounts.extend(quantity(leaf))));
        amounts.sort_by(f64::total_cmp);
        let runs = amounts.chunk_by(|a, b| b - a <= a.abs().max(b.abs()) * 2.0 * TOLERANCE);
        Self { runs: runs.map(|run| run[0]).collect() }
    }

    pub fn of(&self, value: &Value) -> u64 {
        unordered_hash(value, &|leaf| match (leaf, quantity(leaf)) {
            (_, Some(amount)) => hash(self.runs.partition_point(|start| *start <= amount)),
            (Value::Bool(flag), _) => hash(flag),
            (Value::String(text), _) if text.eq_ignore_ascii_case("true") => hash(true),
            (Value::String(text), _) if text.eq_ignore_ascii_case("false") => hash(false),
            _ => hash(leaf.as_str()),
        })
    }
}

/// Visits each scalar but null, with a hash of the keys that lead to it.
fn visit_leaves(value: &Value, place: u64, visit: &mut impl FnMut(u64, &Value)) {
    match value {
        Value::Object(map) => map.iter().for_each(|(key, value)| visit_leaves(value, hash((place, key)), visit)),
        Value::Array(items) => items.iter().for_each(|item| visit_leaves(item, place, visit)),
        Value::Null => {}
        leaf => visit(place, leaf),
    }
}

/// Whether `actual` has all that is `wanted`. It may hold more keys and more list items.
pub fn includes(actual: &Value, wanted: &Value) -> bool {
    match (actual, wanted) {
        (Value::Object(_), Value::Object(wanted)) => wanted.iter().all(|(key, wanted)| includes(&actual[key], wanted)),
        (Value::Array(items), Value::Array(wanted)) if !items.is_empty() => absent(items, wanted).next().is_none(),
        _ => alike(actual, wanted),
    }
}

/// Those of `wanted` that none of `items` includes.
fn absent<'a>(items: &'a [Value], wanted: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    let index = (wanted.len() > MAX_SOUGHT).then(|| LeafIndex::new(items, wanted));
    wanted.iter().filter(move |wanted| match index.as_ref().and_then(|index| index.candidates(wanted)) {
        Some(positions) => !positions.iter().any(|position| includes(&items[*position], wanted)),
        None => !items.iter().any(|item| includes(item, wanted)),
    })
}

/// Which items of a list have each scalar at each place.
struct LeafIndex {
    keys: AlikeKeys,
    holders: HashMap<(u64, u64), Vec<usize>>,
}

impl LeafIndex {
    fn new(items: &[Value], wanted: &[Value]) -> Self {
        let keys = AlikeKeys::new(items.iter().chain(wanted));
        let mut holders: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, item) in items.iter().enumerate() {
            visit_leaves(item, 0, &mut |place, leaf| holders.entry((place, keys.of(leaf))).or_default().push(position));
        }
        holders.values_mut().for_each(Vec::dedup);
        Self { keys, holders }
    }

    /// The items that have the rarest scalar of `wanted`, if it has any.
    fn candidates(&self, wanted: &Value) -> Option<&[usize]> {
        let mut holders: Vec<&[usize]> = Vec::new();
        visit_leaves(wanted, 0, &mut |place, leaf| {
            holders.push(self.holders.get(&(place, self.keys.of(leaf))).map_or(&[], Vec::as_slice));
        });
        holders.into_iter().min_by_key(|positions| positions.len())
    }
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

/// Where `actual` does not [include](includes) `wanted`.
pub fn mismatch(actual: &Value, wanted: &Value) -> Option<Mismatch> {
    let (segment, inner): (Segment, _) = match (actual, wanted) {
        (Value::Object(_), Value::Object(wanted)) => wanted
            .iter()
            .find_map(|(key, wanted)| mismatch(&actual[key], wanted).map(|it| (key.as_str().into(), it)))?,
        (Value::Array(items), Value::Array(wanted)) if !items.is_empty() => {
            let wanted = absent(items, wanted).next()?;
            let (position, _) = closest(items, wanted)?;
            (position.into(), mismatch(&items[position], wanted)?)
        }
        _ if alike(actual, wanted) => return None,
        _ => return Some(Mismatch { path: Vec::new(), found: actual.clone(), wanted: wanted.clone() }),
    };
    Some(Mismatch { path: [vec![segment], inner.path].concat(), ..inner })
}

/// What is wanted is held against the item with its key, or else the nearest. Also gives in how many places they differ.
fn closest(items: &[Value], wanted: &Value) -> Option<(usize, usize)> {
    let is_keyed = |item: &Value| ["name", "type"].iter().any(|key| !wanted[key].is_null() && item[key] == wanted[key]);
    let counts = items.iter().map(|item| count_mismatches(item, wanted)).enumerate();
    counts.min_by_key(|(position, count)| (!is_keyed(&items[*position]), *count))
}

fn count_mismatches(actual: &Value, wanted: &Value) -> usize {
    match (actual, wanted) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().map(|(key, wanted)| count_mismatches(&actual[key], wanted)).sum()
        }
        (Value::Array(items), Value::Array(wanted)) if !items.is_empty() => {
            absent(items, wanted).filter_map(|wanted| closest(items, wanted)).map(|(_, count)| count).sum()
        }
        _ => usize::from(!alike(actual, wanted)),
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
