//! Reading Kubernetes objects that are plain JSON.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::expr::quantity;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

pub fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

pub fn annotation<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][key].as_str()
}

pub fn is_deleting(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// The entry of `list` whose `key` is `value`, or null.
pub fn entry<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    items(list).iter().find(|item| item[key] == value).unwrap_or(&Value::Null)
}

pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    entry(&object["status"]["conditions"], "type", kind)
}

pub fn is_ready(object: &Value) -> bool {
    condition(object, "Ready")["status"] == "True"
}

/// A condition for `object`, which keeps its time if its status stays the same.
pub fn next_condition(object: &Value, kind: &str, holds: bool) -> Value {
    let (old, status) = (condition(object, kind), if holds { "True" } else { "False" });
    let since = if old["status"] == status { old["lastTransitionTime"].clone() } else { now().into() };
    json!({ "type": kind, "status": status, "lastTransitionTime": since })
}

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// Whether a Pod has neither ended nor been told to.
pub fn is_live(pod: &Value) -> bool {
    !is_deleting(pod) && !matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

pub fn node_of(pod: &Value) -> &str {
    text(&pod["spec"]["nodeName"])
}

/// The kind and name of what controls `pod`. A Deployment's ReplicaSet is named after it and its Pods' template hash.
pub fn workload_of(pod: &Value) -> Option<(&str, &str)> {
    let owner = items(&pod["metadata"]["ownerReferences"]).iter().find(|owner| owner["controller"] == true)?;
    let (kind, name) = (text(&owner["kind"]), text(&owner["name"]));
    let hash = pod["metadata"]["labels"]["pod-template-hash"].as_str().filter(|_| kind == "ReplicaSet");
    let deployment = hash.and_then(|hash| name.strip_suffix(hash)?.strip_suffix('-'));
    Some(deployment.map_or((kind, name), |name| ("Deployment", name)))
}

/// A quantity of `resource` in the unit that the scheduler counts: millicores of CPU, and whole ones of the rest.
pub fn amount(resource: &str, value: &Value) -> Option<i64> {
    let number = quantity(value)?;
    // The cap leaves room to add amounts up. The allowance keeps 0.07 from rounding up to 71m.
    Some((number * if resource == "cpu" { 1e3 } else { 1.0 } - 1e-6).ceil().clamp(0.0, 1e15) as i64)
}

/// An [`amount`] as Kubernetes writes it.
pub fn written(resource: &str, amount: i64) -> String {
    let units: &[(i64, &str)] = match resource {
        "cpu" => &[(1000, ""), (1, "m")],
        _ => &[(1 << 30, "Gi"), (1 << 20, "Mi"), (1 << 10, "Ki")],
    };
    let unit = units.iter().find(|(size, _)| amount != 0 && amount % size == 0);
    unit.map_or_else(|| amount.to_string(), |(size, suffix)| format!("{}{suffix}", amount / size))
}

/// Whether a label selector selects `labels`. A null selector selects nothing, and an empty one everything.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let selector = LabelSelector::deserialize(selector).ok().and_then(|selector| Selector::try_from(selector).ok());
    selector.is_some_and(|selector| selector.matches(&label_map(labels)))
}

pub fn has_labels(wanted: &Value, labels: &Value) -> bool {
    Selector::from_iter(label_map(wanted)).matches(&label_map(labels))
}

/// Whether `labels` meet one requirement of a node selector, which can also compare numbers.
pub fn meets(rule: &Value, labels: &Value) -> bool {
    let number = |value: &Value| text(value).parse::<i64>().ok();
    let numbers = || number(&labels[text(&rule["key"])]).zip(number(&rule["values"][0]));
    match text(&rule["operator"]) {
        "Gt" => numbers().is_some_and(|(found, bound)| found > bound),
        "Lt" => numbers().is_some_and(|(found, bound)| found < bound),
        _ => selects(&json!({ "matchExpressions": [rule] }), labels),
    }
}

fn label_map(labels: &Value) -> BTreeMap<String, String> {
    BTreeMap::deserialize(labels).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_exact_and_survive_being_written() {
        for millis in 0..4000 {
            assert_eq!(amount("cpu", &written("cpu", millis).into()), Some(millis));
            assert_eq!(amount("cpu", &format!("{}.{:03}", millis / 1000, millis % 1000).into()), Some(millis));
        }
        assert_eq!(amount("cpu", &json!(2)), Some(2000));
        assert_eq!(amount("memory", &json!("1.5Gi")).map(|bytes| written("memory", bytes)).unwrap(), "1536Mi");
        assert_eq!(amount("memory", &json!("lots")), None);
    }

    #[test]
    fn a_pod_belongs_to_its_deployment_and_not_to_one_with_a_shorter_name() {
        let pod = |labels| {
            let owner = json!({ "kind": "ReplicaSet", "name": "web-canary-5f7", "controller": true });
            json!({ "metadata": { "labels": labels, "ownerReferences": [owner] } })
        };
        assert_eq!(workload_of(&pod(json!({ "pod-template-hash": "5f7" }))), Some(("Deployment", "web-canary")));
        assert_eq!(workload_of(&pod(json!({}))), Some(("ReplicaSet", "web-canary-5f7")));
        assert_eq!(workload_of(&json!({})), None);
    }

    #[test]
    fn selectors_follow_the_api() {
        let labels = json!({ "app": "web" });
        let rule =
            |key, operator| json!({ "matchExpressions": [{ "key": key, "operator": operator, "values": ["web"] }] });
        for (selector, selected) in [
            (Value::Null, false),
            (json!({}), true),
            (json!({ "matchLabels": { "app": "db" } }), false),
            (rule("app", "In"), true),
            (rule("app", "NotIn"), false),
            (rule("tier", "NotIn"), true),
            (rule("tier", "Exists"), false),
        ] {
            assert_eq!(selects(&selector, &labels), selected, "{selector}");
        }
    }

    #[test]
    fn node_selectors_also_compare_numbers() {
        let labels = json!({ "cores": "8" });
        for (operator, met) in [("Gt", true), ("Lt", false), ("In", false), ("NotIn", true), ("Near", false)] {
            let rule = json!({ "key": "cores", "operator": operator, "values": ["4"] });
            assert_eq!(meets(&rule, &labels), met, "{operator}");
        }
        assert!(has_labels(&Value::Null, &labels));
        assert!(!has_labels(&labels, &Value::Null));
    }
}
