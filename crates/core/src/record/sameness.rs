//! Whether two versions of an object say the same. Unlike `alike`, this tells `"2"` from `2`, as the API server does.

use serde_json::Value;

use crate::expr::pairing::{hash, pair_up, unordered_hash};

/// The lists whose order changes what a container does.
const ORDERED: [&str; 3] = ["command", "args", "initContainers"];

/// A null is the same as no key, and the order of most lists does not matter.
pub fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys().filter(|key| !own.contains_key(*key))).all(|key| {
                let is_in_order = |(a, b): (&Vec<Value>, &Vec<Value>)| {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
                };
                let ordered = a[key].as_array().zip(b[key].as_array()).filter(|_| ORDERED.contains(&key.as_str()));
                ordered.map_or_else(|| is_same(&a[key], &b[key]), is_in_order)
            })
        }
        (Value::Array(a), Value::Array(b)) => pair_up(a, b, |item| [unordered_hash(item, &scalar_hash)], is_same),
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        _ => a == b,
    }
}

fn scalar_hash(value: &Value) -> u64 {
    // Adding zero makes one number of 0.0 and -0.0.
    hash((value.as_str(), value.as_bool(), value.as_f64().map(|number| (number + 0.0).to_bits())))
}

/// Whether `whole` has all of `part`. It may have more keys, and more items at the end of a list.
pub fn has_part(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(map) => map.iter().all(|(key, part)| has_part(&whole[key], part)),
        Value::Array(items) => items.iter().enumerate().all(|(index, part)| has_part(&whole[index], part)),
        _ => part.is_null() || is_same(whole, part),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_edit_that_the_server_would_see_is_a_difference() {
        assert!(is_same(&json!({"verbs": ["a", "b"], "n": 1.0, "x": null}), &json!({"n": 1, "verbs": ["b", "a"]})));
        for (a, b) in [(json!("2"), json!(2)), (json!("1.1"), json!("1.10")), (json!(["a", "b"]), json!(["b", "a"]))] {
            let (a, b) = (json!({ "args": a }), json!({ "args": b }));
            assert!(!is_same(&a, &b) && !has_part(&a, &b), "{a}");
        }
        assert!(has_part(&json!({"a": [1, 2], "b": 3}), &json!({"a": [1]})));
    }
}
