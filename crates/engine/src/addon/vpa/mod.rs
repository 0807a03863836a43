//! `vpa`: a stand-in for the Vertical Pod Autoscaler's recommender, updater and admission controller.

mod recommender;
mod updater;

use std::collections::HashMap;
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};

use super::control::{self, BUDGET, Controller, DAEMON_SET, DEPLOYMENT, Kind, POD, STATEFUL_SET, View};
use super::events::Recorder;
use super::eviction::Evictor;
use super::metrics::POD_METRICS;
use super::object::{condition, is_deleting, is_live, items, name, namespace, next_condition, text, uid, workload_of};
use crate::cluster::{Address, Api, Cluster, Services, User, wait_until};
use crate::error::Result;
use crate::lab::Need;
use recommender::History;

const VPA: Kind = Kind::new("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "verticalpodautoscalers");
const RESOURCES: [&str; 2] = ["cpu", "memory"];

pub async fn start(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let api = cluster.api(User::Addon(Need::Vpa)).await?;
    control::install(&api, include_str!("api.yaml")).await?;
    control::install(&api, include_str!("admission.yaml")).await?;
    services.alongside(await_admission(&api)).await?;
    let autoscaler =
        Autoscaler { histories: HashMap::new(), evictor: Evictor::default(), events: Recorder::new("vpa-updater") };
    services.task("vpa", control::run(api, autoscaler));
    Ok(())
}

/// The API server takes some seconds to load a policy, and does not say when it has. This tries it with a dry run.
async fn await_admission(api: &Api) -> Result<()> {
    let (namespace, name) = ("kube-system", "labrun-vpa-probe");
    let target = json!({ "apiVersion": "apps/v1", "kind": "StatefulSet", "name": name, "uid": name });
    let metadata = json!({ "name": name, "namespace": namespace });
    let account = json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata });
    let spec = json!({ "targetRef": { "kind": target["kind"], "name": name } });
    let vpa = json!({ "apiVersion": VPA.api_version, "kind": VPA.kind, "metadata": metadata, "spec": spec });
    let advice = json!([{ "containerName": name, "target": { "cpu": "1" } }]);
    let status = json!({ "status": { "recommendation": { "containerRecommendations": advice } } });
    let pod = json!({
        "metadata": { "name": name, "ownerReferences": [target] },
        "spec": { "serviceAccountName": name, "containers": [{ "name": name, "image": name }] },
    });
    control::install(api, &format!("{account}\n---\n{vpa}")).await?;
    let patch = Some(("application/merge-patch+json", &status));
    let _ = api.send(Method::PATCH, Address::of(&vpa, namespace), "/status", patch).await?;
    wait_until("load the VPA's admission policy", || async {
        let pods = Address { namespace: Some(namespace), ..POD.all() };
        let reply = api.send(Method::POST, pods, "?dryRun=All", Some(("application/json", &pod))).await;
        let rewritten =
            matches!(reply, Ok(Ok(pod)) if pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "1");
        if !rewritten {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Ok(rewritten)
    })
    .await?;
    api.remove(Address::of(&vpa, namespace)).await?;
    api.remove(Address::of(&account, namespace)).await
}

struct Autoscaler {
    /// By the uid of the workload, so that a VPA that is made again finds its usage still known.
    histories: HashMap<String, History>,
    evictor: Evictor,
    events: Recorder,
}

impl Controller for Autoscaler {
    const WATCHES: &[Kind] = &[VPA, POD, POD_METRICS, BUDGET, DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
    /// The real recommender and updater run once a minute.
    const PERIOD: Duration = Duration::from_secs(1);

    async fn pass(&mut self, view: &mut View, due: bool) -> Result<()> {
        let vpas = view.list(VPA).await?;
        if vpas.is_empty() {
            return Ok(());
        }
        let (all_pods, metrics) = (view.list(POD).await?, view.list(POD_METRICS).await?);
        let mut seen = Vec::new();
        for vpa in
            vpas.iter().filter(|vpa| vpa["spec"]["recommenders"][0]["name"].as_str().is_none_or(|it| it == "default"))
        {
            let workload = match workload(view, vpa).await? {
                Ok(workload) => workload,
                Err(why) => {
                    report(view, vpa, Vec::new(), Some(("ConfigUnsupported", "", &why))).await?;
                    continue;
                }
            };
            let target = Some((text(&vpa["spec"]["targetRef"]["kind"]), name(&workload)));
            let pods = all_pods.iter().filter(|pod| namespace(pod) == namespace(vpa) && workload_of(pod) == target);
            let pods: Vec<_> = pods.collect();
            let history = self.histories.entry(uid(&workload).to_owned()).or_default();
            // A sample stands for a day, so the moment in which one Pod carries the load of two must not be one.
            if (due || history.is_empty())
                && !seen.contains(&uid(&workload).to_owned())
                && !pods.iter().any(|pod| is_changing(pod))
            {
                history.record(&pods, &metrics);
            }
            seen.push(uid(&workload).to_owned());

            let pods: Vec<_> = pods.into_iter().filter(|pod| is_live(pod)).collect();
            let advice = history.recommend(vpa, &workload["spec"]["template"]["spec"]["containers"]);
            let trouble =
                pods.is_empty().then_some(("NoPodsMatched", "NoPodsMatched", "No pods match this VPA object"));
            // Admission reads the status. So an eviction waits for a pass in which the status already was right.
            if !report(view, vpa, advice, trouble).await? && due {
                self.update(view, vpa, &workload, &pods).await?;
            }
        }
        if self.histories.len() > 2 * seen.len() + 16 {
            self.histories.retain(|workload, _| seen.contains(workload));
        }
        Ok(())
    }
}

impl Autoscaler {
    async fn update(&mut self, view: &mut View, vpa: &Value, workload: &Value, pods: &[&Value]) -> Result<()> {
        let wanted = workload["spec"]["replicas"].as_u64().or(workload["status"]["desiredNumberScheduled"].as_u64());
        let (candidates, mut allowance) = updater::plan(vpa, pods, wanted.unwrap_or(0) as usize);
        for pod in candidates {
            let running = pod["status"]["phase"] != "Pending";
            if (running && allowance == 0) || !self.evictor.evict(view, pod).await? {
                continue;
            }
            allowance -= usize::from(running);
            let message = "Pod was evicted by VPA Updater to apply resource recommendation.";
            self.events.say(view, (POD, pod), "EvictedByVPA", message).await?;
            let message = format!("VPA Updater evicted Pod {} to apply resource recommendation.", name(pod));
            self.events.say(view, (VPA, vpa), "EvictedPod", &message).await?;
        }
        Ok(())
    }
}

fn is_changing(pod: &Value) -> bool {
    let leaving = is_deleting(pod) && pod["metadata"]["deletionGracePeriodSeconds"] != 0;
    leaving || (pod["status"]["phase"] == "Pending" && condition(pod, "PodScheduled")["status"] != "False")
}

/// The workload that `vpa` targets, or why there is none.
async fn workload(view: &mut View, vpa: &Value) -> Result<Result<Value, String>> {
    let (kind, wanted) = (text(&vpa["spec"]["targetRef"]["kind"]), text(&vpa["spec"]["targetRef"]["name"]));
    let Some(known) = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET].into_iter().find(|known| known.kind == kind) else {
        return Ok(Err(format!(
            "This stand-in can target a Deployment, a StatefulSet or a DaemonSet, and not a {kind}"
        )));
    };
    let found =
        view.list(known).await?.iter().find(|it| namespace(it) == namespace(vpa) && name(it) == wanted).cloned();
    Ok(found.ok_or_else(|| format!("Cannot read targetRef. Reason: {kind} {}/{wanted} does not exist", namespace(vpa))))
}

/// Brings the status up to date, and says whether it had to. `trouble` is a condition's type, reason and message.
async fn report(view: &mut View, vpa: &Value, advice: Vec<Value>, trouble: Option<(&str, &str, &str)>) -> Result<bool> {
    let mut conditions = vec![next_condition(vpa, "RecommendationProvided", !advice.is_empty())];
    if let Some((kind, reason, message)) = trouble {
        let mut condition = next_condition(vpa, kind, true);
        condition["message"] = message.into();
        if !reason.is_empty() {
            condition["reason"] = reason.into();
        }
        conditions.insert(0, condition);
    }
    if items(&vpa["status"]["conditions"]) == conditions && recommendations(vpa) == advice {
        return Ok(false);
    }
    let advice = Some(advice).filter(|advice| !advice.is_empty());
    let status = json!({ "conditions": conditions, "recommendation": { "containerRecommendations": advice } });
    view.patch(VPA, vpa, "/status", json!({ "status": status })).await?;
    Ok(true)
}

fn recommendations(vpa: &Value) -> &[Value] {
    items(&vpa["status"]["recommendation"]["containerRecommendations"])
}

/// The rules of `vpa` for a container, or null.
fn policy<'a>(vpa: &'a Value, container: &str) -> &'a Value {
    let policies = items(&vpa["spec"]["resourcePolicy"]["containerPolicies"]);
    let named = |name| policies.iter().find(|policy| policy["containerName"] == name);
    named(container).or_else(|| named("*")).unwrap_or(&Value::Null)
}
