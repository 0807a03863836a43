//! What the cluster has now.

use http::Method;
use serde_json::Value;

use super::{Fact, LabCluster, Missing};
use crate::cluster::{Address, escape};
use crate::error::Result;
use crate::lab::format::ObjectSource;

pub(super) async fn gather(lab_cluster: &LabCluster<'_>, source: &ObjectSource) -> Result<Fact> {
    let namespace =
        Some(source.namespace.as_deref().unwrap_or(&lab_cluster.lab.namespace)).filter(|namespace| *namespace != "*");
    let address =
        Address { api_version: &source.api_version, kind: &source.kind, namespace, name: source.name.as_deref() };

    let subresource = source.subresource.as_ref().map(|name| format!("/{}", escape(name))).unwrap_or_default();
    let selector =
        source.selector.as_ref().map(|labels| format!("?labelSelector={}", escape(labels))).unwrap_or_default();
    Ok(match lab_cluster.api.send(Method::GET, address, &format!("{subresource}{selector}"), None).await? {
        Ok(object) if source.name.is_some() => object.into(),
        Ok(mut list) => {
            let mut items = list.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
            // A lab about admission policies counts only the learner's.
            items.retain(|item| item["metadata"]["name"] != crate::addon::LIMITS);
            Value::from(items).into()
        }
        Err(refusal) if source.errors => refusal.status.into(),
        Err(refusal)
            if refusal.status["details"]["name"].as_str() == source.name.as_deref()
                && source.name.is_some()
                && source.subresource.is_none()
                && refusal.code == 404 =>
        {
            let place =
                source.namespace.as_ref().map(|namespace| format!(" in the namespace {namespace}")).unwrap_or_default();
            Fact::Missing(Missing::new(format!(
                "There is no {} {}{place}.",
                source.kind,
                source.name.as_deref().unwrap_or_default()
            )))
        }
        Err(refusal) => {
            let what = [source.kind.as_str(), source.name.as_deref().unwrap_or("objects")].join(" ");
            let part = source.subresource.as_ref().map(|name| format!("the {name} of ")).unwrap_or_default();
            Fact::Missing(Missing::new(format!("The cluster cannot give {part}{what}: {refusal}.")))
        }
    })
}
