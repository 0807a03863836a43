//! Matching the items of two lists without holding each against every other.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

/// Whether each item of `a`, taking the first that is left, matches one of its own in `b`, and none is left over.
/// Items that match must have one of their `keys` in common.
pub fn pair_up<K: IntoIterator<Item = u64>>(
    a: &[Value],
    b: &[Value],
    keys: impl Fn(&Value) -> K,
    matches: impl Fn(&Value, &Value) -> bool,
) -> bool {
    if a.len() != b.len() || a.len() < 2 {
        return a.len() == b.len() && a.iter().zip(b).all(|(a, b)| matches(a, b));
    }
    let keys_of_b: Vec<Vec<u64>> = b.iter().map(|item| keys(item).into_iter().collect()).collect();
    let mut unmatched: HashMap<u64, BTreeSet<usize>> = HashMap::new();
    for (position, keys) in keys_of_b.iter().enumerate() {
        for key in keys {
            unmatched.entry(*key).or_default().insert(position);
        }
    }
    a.iter().all(|item| {
        let first = |key| unmatched.get(&key)?.iter().copied().find(|position| matches(item, &b[*position]));
        let Some(position) = keys(item).into_iter().filter_map(first).min() else { return false };
        for key in &keys_of_b[position] {
            unmatched.entry(*key).or_default().remove(&position);
        }
        true
    })
}

/// A hash that is blind to the order of keys and items, and to keys whose value is null.
pub fn unordered_hash(value: &Value, scalar: &impl Fn(&Value) -> u64) -> u64 {
    match value {
        Value::Object(map) => {
            let entries = map.iter().filter(|(_, value)| !value.is_null());
            entries.map(|(key, value)| hash((key, unordered_hash(value, scalar)))).fold(1, u64::wrapping_add)
        }
        Value::Array(items) => items.iter().map(|item| hash(unordered_hash(item, scalar))).fold(2, u64::wrapping_add),
        _ => scalar(value),
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
