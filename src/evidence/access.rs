//! What the authorizer says that a user may do now.

use http::Method;
use serde_json::{Value, json};

use super::{Fact, Site};
use crate::error::{Doing, Result};
use crate::lab::format::AccessSource;

const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

pub(super) async fn gather(site: &Site<'_>, source: &AccessSource) -> Result<Fact> {
    // A review, unlike a real request, is given no group that it does not name.
    let mut groups = source.groups.clone();
    groups.push("system:authenticated".to_owned());
    if let Some((namespace, _)) =
        source.user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'))
    {
        groups.extend(["system:serviceaccounts".to_owned(), format!("system:serviceaccounts:{namespace}")]);
    }
    let mut answers = serde_json::Map::new();
    for request in &source.to {
        let attributes = json!({
            "verb": request.verb, "group": request.group, "resource": request.resource, "name": request.name,
            "subresource": request.subresource, "namespace": request.namespace.as_ref().unwrap_or(&site.lab.namespace),
        });
        let review = json!({ "spec": { "user": source.user, "groups": groups, "resourceAttributes": attributes } });
        let answer = site.api.request(Method::POST, REVIEWS, Some(("application/json", &review))).await?;
        let answer = answer.doing(format!("ask whether {} can {}", source.user, request.words))?;
        answers.insert(request.words.clone(), (answer["status"]["allowed"] == true).into());
    }
    Ok(Value::from(answers).into())
}
