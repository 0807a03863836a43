//! Which of a submission's objects may reach the cluster, and in what form.

use serde_json::Value;

use crate::evidence::{as_written, find_object};
use crate::lab::Manifest;

/// An object that a step expects, taken from a manifest.
pub(super) struct Expected<'a> {
    pub manifest: &'a Manifest,
    /// As the lab names it: `Kind/name` or `Kind`.
    pub name: &'a str,
    /// The object, or why it is not let through.
    pub object: Result<Value, String>,
}

/// The objects that the lab expects in `text`. Whatever else the file holds is left out.
pub(super) fn expected<'a>(manifest: &'a Manifest, text: &str) -> Vec<Expected<'a>> {
    let take = |name: &'a String| {
        let found = find_object(text, name).map_err(|lack| lack.message).map(|found| as_written(&found.value));
        Expected {
            manifest,
            name,
            object: found.and_then(|object| objection(&object).map_or(Ok(object), |why| Err(why.to_owned()))),
        }
    };
    manifest.objects.iter().map(take).collect()
}

fn objection(object: &Value) -> Option<&'static str> {
    let calls_out = match object["kind"].as_str()? {
        "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" | "APIService" => true,
        "CustomResourceDefinition" => object["spec"]["conversion"]["strategy"] == "Webhook",
        _ => false,
    };
    if calls_out {
        Some("it would make the API server call another server, which grading does not allow")
    } else if !object["apiVersion"].is_string() {
        Some("it has no apiVersion")
    } else if !object["metadata"]["name"].is_string() {
        Some("it has no metadata.name")
    } else if object.get("items").is_some() {
        // kubectl takes any object with `items` for a list, and would apply what is in it.
        Some("it has an `items` field")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::Apply;

    fn take(name: &str, text: &str) -> Result<Value, String> {
        let manifest =
            Manifest { path: "m.yaml".into(), objects: vec![name.into()], namespace: None, apply: Apply::Auto };
        expected(&manifest, text).remove(0).object
    }

    #[test]
    fn what_a_server_added_is_dropped() {
        let object = take(
            "Pod/a",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: a, uid: u, resourceVersion: '7'}\nstatus: {phase: Running}",
        );
        assert_eq!(object, Ok(serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}})));
    }

    #[test]
    fn nothing_that_calls_out_is_let_through() {
        for (kind, rest) in [
            ("APIService", ""),
            ("MutatingWebhookConfiguration", ""),
            ("CustomResourceDefinition", "spec: {conversion: {strategy: Webhook}}"),
        ] {
            let refused = take(kind, &format!("apiVersion: x/v1\nkind: {kind}\nmetadata: {{name: a}}\n{rest}"));
            assert!(refused.unwrap_err().contains("call another server"), "{kind}");
        }
    }
}
