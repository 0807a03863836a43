//! Label selectors.

use serde_json::Value;

use super::{entries, items, listed, number, plain, text};

/// Whether `labels` has each of `wanted`, as a Service's selector and a `nodeSelector` ask.
pub fn has_labels(labels: &Value, wanted: &Value) -> bool {
    entries(wanted).all(|(key, value)| labels[key] == *value)
}

/// An empty selector selects everything, and an absent one nothing.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |requirement: &Value| admits(requirement, labels[text(&requirement["key"])].as_str());
    selector.is_object()
        && has_labels(labels, &selector["matchLabels"])
        && items(&selector["matchExpressions"]).iter().all(holds)
}

/// Whether one of `matchExpressions` holds where its label has this value, or is absent.
pub fn admits(requirement: &Value, value: Option<&str>) -> bool {
    let is_listed = || value.is_some_and(|value| items(&requirement["values"]).iter().any(|own| own == value));
    let numbers = || value?.parse::<i64>().ok().zip(number(&requirement["values"][0]));
    match text(&requirement["operator"]) {
        "In" => is_listed(),
        "NotIn" => !is_listed(),
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
        _ => false,
    }
}

/// As in `app=web, tier=front`.
pub fn in_words(labels: &Value) -> String {
    listed(entries(labels).map(|(key, value)| match value {
        Value::Null => key.clone(),
        Value::Array(values) => format!("{key}={}", values.iter().map(plain).collect::<Vec<_>>().join(" or ")),
        value => format!("{key}={}", plain(value)),
    }))
}
