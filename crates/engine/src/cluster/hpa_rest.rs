//! Pauses the HPA controller while it has nothing new to look at.
//!
//! It syncs every second so that labs are brisk, and each sync of each HPA costs two requests. In a cluster where nothing
//! changes, that is most of the CPU. So it slows, step by step, to a real cluster's pace, until the next change.

use std::time::Duration;

use futures::FutureExt;
use futures::future::select_all;
use kube::api::{ApiResource, GroupVersionKind};
use serde_json::Value;
use tokio::sync::watch::Receiver;
use tokio::time::{sleep, timeout};

use super::api::Api;
use super::mirror::Mirror;
use super::services::Program;

/// How long nothing must have changed before the first pause, which is as long.
const QUIET: Duration = Duration::from_secs(3);
/// A real cluster's sync period.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// Long enough for one sync, and too short for two.
const ONE_SYNC: Duration = Duration::from_millis(800);
/// How long a change waits for a sync, on average, when there is no pause. One at once would always see it half done.
const USUAL_DELAY: Duration = Duration::from_millis(500);
/// A pause ends a stabilisation window early by as long as it lasted, which is negligible only in one of this many seconds.
const DEFAULT_WINDOW: i64 = 300;

pub(super) struct Rest {
    hpas: Receiver<Mirror>,
    /// All else that a sync reads.
    inputs: [Receiver<Mirror>; 4],
}

impl Rest {
    pub fn new(api: &Api) -> Self {
        let mirror = |group, version, kind, plural| {
            api.mirror(ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, kind), plural))
        };
        Self {
            hpas: mirror("autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
            inputs: [
                mirror("", "v1", "Pod", "pods"),
                mirror("apps", "v1", "Deployment", "deployments"),
                mirror("apps", "v1", "StatefulSet", "statefulsets"),
                mirror("metrics.k8s.io", "v1beta1", "PodMetrics", "pods"),
            ],
        }
    }

    /// Never ends. Dropping it lets `controller` go on.
    pub async fn pace(&mut self, controller: &Program) {
        loop {
            while timeout(QUIET, self.change()).await.is_ok() {}
            let is_at_rest = self.hpas.borrow().list().iter().all(can_wait);
            if is_at_rest { self.doze(|| controller.pause()).await } else { self.change().await }
        }
    }

    /// Until the next change. Dropping what `pause` gives lets the controller go on.
    async fn doze<Pause>(&mut self, pause: impl Fn() -> Pause) {
        let mut length = QUIET;
        loop {
            let pause = pause();
            tokio::select! {
                // Its first sync comes before it has caught up, so it must not be behind on the HPAs themselves.
                _ = self.hpas.changed() => return,
                () = any_change(&mut self.inputs) => return drop(timeout(USUAL_DELAY, self.hpas.changed()).await),
                () = sleep(length) => drop(pause),
            }
            if timeout(ONE_SYNC, self.change()).await.is_ok() {
                return;
            }
            length = LONGEST_PAUSE.min(length * 2);
        }
    }

    async fn change(&mut self) {
        any_change(self.inputs.iter_mut().chain([&mut self.hpas])).await;
    }
}

async fn any_change<'a>(mirrors: impl IntoIterator<Item = &'a mut Receiver<Mirror>>) {
    let (changed, ..) = select_all(mirrors.into_iter().map(|mirror| mirror.changed().boxed())).await;
    // A watch that has ended stops the cluster, through the add-on that shares it.
    if changed.is_err() {
        sleep(QUIET).await;
    }
}

/// Whether the HPA has been synced, and a later sync can differ only if an object that is watched here changes.
fn can_wait(hpa: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let spec = &hpa["spec"];
    let conditions = list(&hpa["status"]["conditions"]);
    let is_timed = |condition: &Value| {
        let reasons = ["ScaleUpStabilized", "ScaleDownStabilized", "ScaleUpLimit", "ScaleDownLimit"];
        // These failures may be the API server's, and pass by themselves.
        reasons.iter().chain(&["FailedGetScale", "FailedUpdateScale"]).any(|reason| condition["reason"] == *reason)
    };
    let window = |way: &str| spec["behavior"][way]["stabilizationWindowSeconds"].as_i64().unwrap_or(0);
    !conditions.is_empty()
        && !conditions.iter().any(is_timed)
        && spec["scaleTargetRef"]["apiVersion"] == "apps/v1"
        && matches!(spec["scaleTargetRef"]["kind"].as_str(), Some("Deployment" | "StatefulSet"))
        && list(&spec["metrics"])
            .iter()
            .all(|metric| matches!(metric["type"].as_str(), Some("Resource" | "ContainerResource")))
        && ["scaleUp", "scaleDown"].into_iter().all(|way| !(1..DEFAULT_WINDOW).contains(&window(way)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tokio::sync::watch::Sender;

    use super::*;

    #[tokio::test]
    async fn a_change_to_any_input_is_taken_up_during_a_pause() {
        for changed in 0..4 {
            let (hpas, senders) = (Sender::new(Mirror::default()), [(); 4].map(|()| Sender::new(Mirror::default())));
            let mut rest = Rest { hpas: hpas.subscribe(), inputs: senders.each_ref().map(Sender::subscribe) };
            senders[changed].send_modify(|_| {});
            let _ = rest.doze(|| ()).now_or_never();
            assert!(!rest.inputs[changed].has_changed().unwrap());
        }
    }

    #[test]
    fn only_an_hpa_that_no_clock_and_no_unwatched_object_can_move_may_wait() {
        let hpa = json!({
            "spec": {
                "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment" },
                "metrics": [{ "type": "Resource" }],
                "behavior": { "scaleUp": {}, "scaleDown": { "stabilizationWindowSeconds": 0 } },
            },
            "status": { "conditions": [{ "reason": "ReadyForNewScale" }] },
        });
        for (path, value, may_wait) in [
            ("/status/conditions/0/reason", json!("FailedGetResourceMetric"), true),
            ("/status/conditions/0/reason", json!("ScaleDownStabilized"), false),
            ("/status/conditions/0/reason", json!("ScaleUpLimit"), false),
            ("/status/conditions", Value::Null, false),
            ("/spec/behavior", Value::Null, true),
            ("/spec/behavior/scaleDown/stabilizationWindowSeconds", json!(300), true),
            ("/spec/behavior/scaleDown/stabilizationWindowSeconds", json!(4), false),
            ("/spec/behavior/scaleUp", json!({ "stabilizationWindowSeconds": 60 }), false),
            ("/spec/scaleTargetRef/kind", json!("ReplicaSet"), false),
            ("/spec/scaleTargetRef/apiVersion", json!("example.com/v1"), false),
            ("/spec/metrics/0/type", json!("External"), false),
        ] {
            let mut hpa = hpa.clone();
            *hpa.pointer_mut(path).unwrap() = value.clone();
            assert_eq!(can_wait(&hpa), may_wait, "{path}: {value}");
        }
    }
}
