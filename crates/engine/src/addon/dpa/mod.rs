//! `dpa`: a stand-in for Datadog's cluster agent, which acts on DatadogPodAutoscalers.
//!
//! Its recommendations are its own. What it writes, where and under which name is as the real agent does it.

mod recommend;

use std::time::Duration;

use http::Method;
use serde_json::{Value, json};

use super::control::{self, Controller, DAEMON_SET, DEPLOYMENT, Kind, POD, STATEFUL_SET, View};
use super::load;
use super::object::{
    annotation, is_deleting, is_live, is_ready, items, name, namespace, next_condition, now, text, workload_of,
};
use crate::cluster::{Address, Api, Cluster, Services, User};
use crate::error::Result;
use crate::lab::Need;

const DPA: Kind = Kind::new("datadoghq.com/v1alpha2", "DatadogPodAutoscaler", "datadogpodautoscalers");
const AS_AGENT: &str = "?fieldManager=datadog-cluster-agent";
const RECOMMENDATION: &str = "autoscaling.datadoghq.com/rec-id";
const ROLLOUT_AT: &str = "autoscaling.datadoghq.com/rolloutAt";

pub async fn start(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let api = cluster.api(User::Addon(Need::Dpa)).await?;
    control::install(&api, include_str!("api.yaml")).await?;
    services.task("dpa", control::run(api.clone(), Agent { api }));
    Ok(())
}

struct Agent {
    /// For the writes that must bear the real agent's name.
    api: Api,
}

impl Controller for Agent {
    const WATCHES: &[Kind] = &[DPA, POD, DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
    const PERIOD: Duration = Duration::from_secs(1);

    async fn pass(&mut self, view: &mut View, _due: bool) -> Result<()> {
        let dpas = view.list(DPA).await?;
        if dpas.is_empty() {
            return Ok(());
        }
        let (all_pods, deployments) = (view.list(POD).await?, view.list(DEPLOYMENT).await?);
        let demands = load::demands(view, &all_pods).await?;
        for dpa in dpas.iter() {
            let target = text(&dpa["spec"]["targetRef"]["name"]);
            let beside = |object: &Value| namespace(object) == namespace(dpa);
            let Some(deployment) = deployments.iter().find(|it| beside(it) && name(it) == target && !is_deleting(it))
            else {
                report(view, dpa, Err(&format!("There is no Deployment {target}"))).await?;
                continue;
            };
            // Two that both acted would undo each other for ever.
            if dpas.iter().filter(|it| beside(it) && it["spec"]["targetRef"]["name"] == target).count() > 1 {
                report(view, dpa, Err(&format!("Another DatadogPodAutoscaler also targets {target}"))).await?;
                continue;
            }
            let serves = |pod: &Value| {
                beside(pod) && is_live(pod) && is_ready(pod) && workload_of(pod) == Some(("Deployment", target))
            };
            let (pods, loads): (Vec<&Value>, Vec<_>) =
                all_pods.iter().zip(demands.iter().copied()).filter(|(pod, _)| serves(pod)).unzip();
            if pods.is_empty() {
                continue;
            }
            let containers = &deployment["spec"]["template"]["spec"]["containers"];
            let advice = recommend::horizontal(&dpa["spec"], containers, &loads);
            let advice = advice.map(|horizontal| (horizontal, recommend::vertical(containers, &loads)));
            // It acts on a status that is already stored, which is also what admission reads.
            if !report(view, dpa, advice).await? && dpa["spec"]["applyPolicy"]["mode"] == "Apply" {
                scale(&self.api, dpa, deployment).await?;
                roll_out(&self.api, dpa, deployment, &pods).await?;
            }
        }
        Ok(())
    }
}

/// Brings the status up to date with the horizontal and the vertical advice, and says whether it had to.
async fn report(view: &mut View, dpa: &Value, advice: Result<(Value, Value), &str>) -> Result<bool> {
    let mut error = next_condition(dpa, "Error", advice.is_err());
    if let Err(why) = advice {
        error["message"] = why.into();
    }
    let (horizontal, vertical) = advice.unwrap_or_default();
    let status = json!({ "horizontal": horizontal, "vertical": vertical, "conditions": [error] });
    let outdated = ["horizontal", "vertical", "conditions"].iter().any(|part| status[part] != dpa["status"][part]);
    if outdated {
        view.patch(DPA, dpa, "/status", json!({ "status": status })).await?;
    }
    Ok(outdated)
}

/// An update of `/scale`, which takes `spec.replicas` from whoever owned it and nothing else.
async fn scale(api: &Api, dpa: &Value, deployment: &Value) -> Result<()> {
    let wanted = &dpa["status"]["horizontal"]["target"]["desiredReplicas"];
    if wanted.is_null() || deployment["spec"]["replicas"] == *wanted {
        return Ok(());
    }
    let version = &deployment["metadata"]["resourceVersion"];
    // The API server records no manager for a write to `/scale` of a count that nobody owns, as after a server-side
    // apply without one. A patch does make the agent its owner, so a rule for the agent's fields still covers it.
    let owns_count = |entry: &Value| entry["fieldsV1"]["f:spec"]["f:replicas"].is_object();
    if !items(&deployment["metadata"]["managedFields"]).iter().any(owns_count) {
        return patch(api, deployment, json!({ "replicas": wanted })).await;
    }
    let metadata = json!({ "name": name(deployment), "namespace": namespace(deployment), "resourceVersion": version });
    let scale = json!({ "apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": { "replicas": wanted } });
    // A refusal means that the Deployment has changed, and that brings another pass.
    api.send(Method::PUT, DEPLOYMENT.of(deployment), &format!("/scale{AS_AGENT}"), Some(("application/json", &scale)))
        .await
        .map(drop)
}

/// Has the Pods made anew, so that admission sizes them. The Deployment's own resources are never touched.
async fn roll_out(api: &Api, dpa: &Value, deployment: &Value, pods: &[&Value]) -> Result<()> {
    let Some(version) = dpa["status"]["vertical"]["target"]["version"].as_str() else { return Ok(()) };
    let follows = |object: &Value| annotation(object, RECOMMENDATION) == Some(version);
    let Some(behind) = pods.iter().find(|pod| !follows(pod)) else { return Ok(()) };
    if dpa["spec"]["applyPolicy"]["update"]["strategy"] == "Disabled" || follows(&deployment["spec"]["template"]) {
        return Ok(());
    }

    // Admission learns of a recommendation a moment late, and a rollout before then would be wasted.
    let metadata = &behind["metadata"];
    let metadata = json!({ "generateName": "trial-", "labels": metadata["labels"], "ownerReferences": metadata["ownerReferences"] });
    let trial = json!({ "metadata": metadata, "spec": deployment["spec"]["template"]["spec"] });
    let all = Address { namespace: Some(namespace(dpa)), ..POD.all() };
    if !api
        .send(Method::POST, all, "?dryRun=All", Some(("application/json", &trial)))
        .await?
        .is_ok_and(|pod| follows(&pod))
    {
        return Ok(());
    }
    let template = json!({ "metadata": { "annotations": { RECOMMENDATION: version, ROLLOUT_AT: now() } } });
    patch(api, deployment, json!({ "template": template })).await
}

/// Merges `spec` into the Deployment, unless that has changed since it was read.
async fn patch(api: &Api, deployment: &Value, spec: Value) -> Result<()> {
    let patch = json!({ "metadata": { "resourceVersion": deployment["metadata"]["resourceVersion"] }, "spec": spec });
    api.send(Method::PATCH, DEPLOYMENT.of(deployment), AS_AGENT, Some(("application/merge-patch+json", &patch)))
        .await
        .map(drop)
}
