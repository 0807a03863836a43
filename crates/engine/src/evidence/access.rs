//! What the authorizer says that a user may do now.

use std::collections::HashMap;

use http::Method;
use serde_json::{Value, json};

use super::{Fact, LabCluster};
use crate::cluster::escape;
use crate::error::{Context, Error, Result};
use crate::lab::format::AccessSource;

const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

pub(super) async fn gather(lab_cluster: &LabCluster<'_>, source: &AccessSource) -> Result<Fact> {
    let groups = groups_of(&source.user, &source.groups);
    let mut answers = serde_json::Map::new();
    let mut served = HashMap::new();
    for request in &source.to {
        if !served.contains_key(&request.group) {
            served.insert(&request.group, resources(lab_cluster, &request.group).await?);
        }
        if let Some(fix) = misspelling(&request.resource, &request.group, &served[&request.group]) {
            return Err(Error::lab(format!("the lab asks about `{}`, which names no resource: {fix}", request.words)));
        }
        let attributes = json!({
            "verb": request.verb, "group": request.group, "resource": request.resource, "name": request.name,
            "subresource": request.subresource, "namespace": request.namespace.as_ref().unwrap_or(&lab_cluster.lab.namespace),
        });
        let review = json!({ "spec": { "user": source.user, "groups": groups, "resourceAttributes": attributes } });
        let answer = lab_cluster.api.request(Method::POST, REVIEWS, Some(("application/json", &review))).await?;
        let answer = answer.context(format!("ask whether {} can {}", source.user, request.words))?;
        answers.insert(request.words.clone(), (answer["status"]["allowed"] == true).into());
    }
    Ok(Value::from(answers).into())
}

/// `given`, and the groups that the API server puts `user` in. A review, unlike a real request, gets none by itself.
pub(super) fn groups_of(user: &str, given: &[String]) -> Vec<String> {
    let mut groups = [given, &["system:authenticated".to_owned()]].concat();
    if let Some((namespace, _)) = user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':')) {
        groups.extend(["system:serviceaccounts".to_owned(), format!("system:serviceaccounts:{namespace}")]);
    }
    groups
}

/// What discovery lists for a group. It is nothing for a group that the learner has yet to add.
async fn resources(lab_cluster: &LabCluster<'_>, group: &str) -> Result<Vec<Value>> {
    let path = if group.is_empty() {
        "/api/v1".to_owned()
    } else {
        let found = lab_cluster.api.get_path(&format!("/apis/{}", escape(group))).await?.unwrap_or_default();
        let Some(version) = found["preferredVersion"]["groupVersion"].as_str() else { return Ok(Vec::new()) };
        format!("/apis/{version}")
    };
    Ok(lab_cluster.api.get_path(&path).await?.unwrap_or_default()["resources"].as_array().cloned().unwrap_or_default())
}

/// The authorizer refuses any name that it has no rule for, so "cannot" would hold of a misspelt one whatever the learner did.
fn misspelling(resource: &str, group: &str, served: &[Value]) -> Option<String> {
    // The last two exist only to be impersonated.
    if served.iter().any(|found| found["name"] == resource) || ["*", "users", "groups"].contains(&resource) {
        return None;
    }
    let is_alias = |found: &&Value| {
        found["singularName"] == resource
            || found["shortNames"].as_array().is_some_and(|names| names.iter().any(|name| name == resource))
    };
    match served.iter().find(is_alias).and_then(|found| found["name"].as_str()) {
        Some(plural) => Some(format!("write `{plural}`")),
        None => group.is_empty().then(|| "write the plural with its group, as in `deployments.apps`".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_no_rule_could_match_is_caught() {
        let served = [json!({"name": "configmaps", "singularName": "configmap", "shortNames": ["cm"]})];
        for resource in ["configmap", "cm"] {
            assert_eq!(misspelling(resource, "", &served).as_deref(), Some("write `configmaps`"));
        }
        assert!(misspelling("deployments", "", &served).is_some());
        assert_eq!([misspelling("configmaps", "", &served), misspelling("widgets", "example.com", &[])], [None, None]);
    }
}
