//! Finding a check of something that the cluster does not serve, which comes out the same whatever the learner does.

use super::Finding;
use crate::error::Result;
use crate::evidence::LabCluster;
use crate::lab::Source;
use crate::lab::format::ObjectSource;
use crate::record::history::History;
use crate::text;

/// It looks at the first `solved` steps, whose solutions have added the kinds that they need.
pub(super) async fn findings(lab_cluster: &LabCluster<'_>, solved: usize) -> Result<Vec<Finding>> {
    let (history, mut served) = (crate::evidence::history::read(&lab_cluster.cluster.audit_log())?, None);
    let mut findings = Vec::new();
    for step in &lab_cluster.lab.steps[..solved] {
        for (name, source) in step.scopes.iter().flat_map(|group| &group.evidence) {
            let (resource, subresource) = match source {
                Source::History(source) => (&source.resource, source.subresource.as_deref()),
                Source::Timeline(source) => (&source.resource, None),
                // An `absent` under `objects`. Evidence of the lab's own may well be after the server's refusal.
                Source::Object(source) if source.errors && name.starts_with('_') => {
                    if !was_ever_served(lab_cluster, &history, source).await? {
                        findings.push(Finding::new(format!(
                            "step {} asks that a {} be absent, but the cluster serves no such kind in {}; check its kind and apiVersion",
                            step.id, source.kind, source.api_version
                        )));
                    }
                    continue;
                }
                _ => continue,
            };
            let (plural, group) = resource.split_once('.').map_or((resource.as_str(), None), |(a, b)| (a, Some(b)));
            let subresource = subresource.filter(|name| *name != "*").unwrap_or_default();
            // A kind that a later step removes was served in its time.
            let is_recorded = history.entries(&[("resource", plural)]).any(|entry| {
                let is_named = entry["resource"] == plural && group.is_none_or(|group| entry["group"] == group);
                is_named && entry["ok"] == true && entry["subresource"] == subresource
            });
            if is_recorded {
                continue;
            }
            let served = match &served {
                Some(served) => served,
                None => served.insert(lab_cluster.api.discovery().resource_names().await?),
            };
            let wanted = if subresource.is_empty() { plural.to_owned() } else { format!("{plural}/{subresource}") };
            let in_group = || served.iter().filter(|(_, own)| group.is_none_or(|group| group == own));
            if !in_group().any(|(name, _)| *name == wanted) {
                let meant = text::nearest(&wanted, in_group().map(|(name, _)| name.as_str()));
                let fix = meant
                    .map_or("write the plural and its group".to_owned(), |meant| format!("did you mean `{meant}`?"));
                let what = if subresource.is_empty() { resource.clone() } else { format!("{resource}/{subresource}") };
                let name = if name.starts_with('_') { "`happened`".to_owned() } else { format!("`{name}`") };
                findings.push(Finding::new(format!(
                    "{name} in step {} is a history of `{what}`, which the cluster does not serve; {fix}",
                    step.id
                )));
            }
        }
    }
    Ok(findings)
}

async fn was_ever_served(lab_cluster: &LabCluster<'_>, history: &History, source: &ObjectSource) -> Result<bool> {
    let (api_version, kind) = (source.api_version.as_str(), source.kind.as_str());
    let is_recorded = history
        .entries(&[("kind", kind)])
        .any(|entry| entry["response"]["kind"] == kind && entry["response"]["apiVersion"] == api_version);
    Ok(is_recorded || lab_cluster.api.discovery().kind(api_version, kind).await?.is_some())
}
