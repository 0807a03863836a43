//! What the authorizer says that a user may do now.

use std::collections::HashMap;

use http::Method;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use serde_json::{Value, json};

use super::{Fact, LabCluster};
use crate::error::{Context, Error, Result};
use crate::lab::format::AccessSource;

const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

pub(super) async fn gather(lab_cluster: &LabCluster<'_>, source: &AccessSource) -> Result<Fact> {
    let groups = groups_of(&source.user, &source.groups);
    let mut answers = serde_json::Map::new();
    let mut served = HashMap::new();
    for request in &source.to {
        if !served.contains_key(&request.group) {
            served.insert(&request.group, lab_cluster.api.discovery().preferred_resources(&request.group).await?);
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

/// The authorizer refuses any name that it has no rule for, so "cannot" would hold of a misspelt one whatever the learner did.
fn misspelling(resource: &str, group: &str, served: &[APIResource]) -> Option<String> {
    // The last two exist only to be impersonated.
    if served.iter().any(|found| found.name == resource) || ["*", "users", "groups"].contains(&resource) {
        return None;
    }
    let is_alias = |found: &&APIResource| {
        found.singular_name == resource || found.short_names.iter().flatten().any(|name| name == resource)
    };
    match served.iter().find(is_alias) {
        Some(found) => Some(format!("write `{}`", found.name)),
        None => group.is_empty().then(|| "write the plural with its group, as in `deployments.apps`".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_no_rule_could_match_is_caught() {
        let listed = json!({"name": "configmaps", "singularName": "configmap", "shortNames": ["cm"]});
        let served = [serde_json::from_value(listed).unwrap()];
        for resource in ["configmap", "cm"] {
            assert_eq!(misspelling(resource, "", &served).as_deref(), Some("write `configmaps`"));
        }
        assert!(misspelling("deployments", "", &served).is_some());
        assert_eq!([misspelling("configmaps", "", &served), misspelling("widgets", "example.com", &[])], [None, None]);
    }
}
