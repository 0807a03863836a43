//! Recommendations from usage, by the real recommender's default percentiles, margin and floors.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::{RESOURCES, policy};
use crate::addon::object::{amount, entry, items, name, namespace, text, uid, written};

/// The real history is eight days long. Here one round of samples stands for a day.
const DAYS: usize = 8;
const MARGIN: f64 = 0.15;
/// The least that is recommended for a whole Pod, in the order of [`RESOURCES`].
const FLOORS: [i64; 2] = [25, 250 << 20];
/// The real histograms' first buckets. Each next one is 5% wider.
const FIRST_BUCKETS: [f64; 2] = [10.0, 1e7];
const BUCKET_GROWTH: f64 = 1.05;
const OOM_RATIO: f64 = 1.2;
const OOM_LEAST_RISE: i64 = 100 << 20;

/// One round of samples of a container, for each of [`RESOURCES`].
type Day = [Vec<i64>; 2];

/// The recent usage of a workload's containers.
#[derive(Default)]
pub struct History {
    /// By the container's name.
    days: BTreeMap<String, VecDeque<Day>>,
    /// The memory that each container used on the last day that it was measured, by its Pod's uid and its name.
    peaks: BTreeMap<(String, String), i64>,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.days.is_empty()
    }

    pub fn record(&mut self, pods: &[&Value], metrics: &[Value]) {
        let mut today = BTreeMap::<&str, Day>::new();
        self.peaks.retain(|(owner, _), _| pods.iter().any(|pod| uid(pod) == owner));
        for pod in pods {
            let measured = metrics.iter().find(|it| namespace(it) == namespace(pod) && name(it) == name(pod));
            for container in items(&pod["spec"]["containers"]) {
                let name = text(&container["name"]);
                let usage = &entry(&measured.unwrap_or(&Value::Null)["containers"], "name", name)["usage"];
                let memory = amount("memory", &usage["memory"]);
                let peak = self.peaks.entry((uid(pod).to_owned(), name.to_owned())).or_default();
                *peak = memory.unwrap_or(*peak);
                let status = entry(&pod["status"]["containerStatuses"], "name", name);
                let samples = [amount("cpu", &usage["cpu"]), need_after_kill(container, status, *peak).or(memory)];
                for (index, sample) in samples.into_iter().enumerate() {
                    if let Some(sample) = sample {
                        today.entry(name).or_default()[index].push(sample);
                    }
                }
            }
        }
        for (container, day) in today {
            let days = self.days.entry(container.to_owned()).or_default();
            days.push_front(day);
            days.truncate(DAYS);
        }
    }

    /// The `containerRecommendations` of `vpa`, for a workload with these containers.
    pub fn recommend(&self, vpa: &Value, containers: &Value) -> Vec<Value> {
        let known = self.days.iter().filter(|(name, _)| !entry(containers, "name", name).is_null());
        let known: Vec<_> = known.filter(|(name, _)| policy(vpa, name)["mode"] != "Off").collect();
        let recommend = |(container, days): &(&String, &VecDeque<Day>)| {
            let policy = policy(vpa, container);
            let mut advice = json!({ "containerName": container, "lowerBound": {}, "target": {}, "uncappedTarget": {}, "upperBound": {} });
            for (index, resource) in RESOURCES.into_iter().enumerate() {
                if policy["controlledResources"].as_array().is_some_and(|listed| !listed.contains(&resource.into())) {
                    continue;
                }
                let mut samples: Vec<_> = days.iter().flat_map(|day| &day[index]).copied().collect();
                samples.sort_unstable();
                let estimate = |percentile: f64, confidence: f64| {
                    let rank = ((samples.len() as f64 * percentile).ceil() as usize).saturating_sub(1);
                    let usage = samples.get(rank).map_or(0, |sample| bucket_end(*sample, FIRST_BUCKETS[index]));
                    let with_margin = usage + (usage as f64 * MARGIN) as i64;
                    ((with_margin as f64 * confidence) as i64).max(FLOORS[index] / known.len() as i64)
                };
                let allowed = |key: &str| amount(resource, &policy[key][resource]);
                let capped = |value: i64| {
                    value.max(allowed("minAllowed").unwrap_or(0)).min(allowed("maxAllowed").unwrap_or(i64::MAX))
                };
                // The bounds close in as the history grows. These are the factors for a full one.
                let (lower, upper) = ((1.0 + 0.001 / DAYS as f64).powi(-2), 1.0 + 1.0 / DAYS as f64);
                for (key, value) in [
                    ("lowerBound", capped(estimate(0.5, lower))),
                    ("target", capped(estimate(0.9, 1.0))),
                    ("uncappedTarget", estimate(0.9, 1.0)),
                    ("upperBound", capped(estimate(0.95, upper))),
                ] {
                    advice[key][resource] = written(resource, value).into();
                }
            }
            advice
        };
        known.iter().map(recommend).collect()
    }
}

/// The memory that a container is taken to need while it is being killed for want of it.
/// As upstream, this starts from its request or its `peak` usage, and never from its limit.
fn need_after_kill(container: &Value, status: &Value, peak: i64) -> Option<i64> {
    if status["lastState"]["terminated"]["reason"] != "OOMKilled" || status["state"]["running"].is_object() {
        return None;
    }
    let had = amount("memory", &container["resources"]["requests"]["memory"]).unwrap_or(0).max(peak);
    Some((had + OOM_LEAST_RISE).max((had as f64 * OOM_RATIO) as i64))
}

/// The upper edge of the histogram bucket that `sample` falls in.
fn bucket_end(sample: i64, first: f64) -> i64 {
    let bucket = (sample as f64 * (BUCKET_GROWTH - 1.0) / first + 1.0).log(BUCKET_GROWTH).floor();
    (first * (BUCKET_GROWTH.powf(bucket + 1.0) - 1.0) / (BUCKET_GROWTH - 1.0)) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pod(status: &Value) -> Value {
        let resources = json!({ "requests": { "memory": "400Mi" }, "limits": { "memory": "2Gi" } });
        let container = json!({ "name": "app", "resources": resources });
        json!({ "spec": { "containers": [container] }, "status": { "containerStatuses": [status] } })
    }

    fn use_for(history: &mut History, days: usize, cpu: &str) {
        let metrics = [json!({ "containers": [{ "name": "app", "usage": { "cpu": cpu, "memory": "1Mi" } }] })];
        for _ in 0..days {
            history.record(&[&pod(&Value::Null)], &metrics);
        }
    }

    fn advice(history: &History, policy: &Value) -> Value {
        let vpa = json!({ "spec": { "resourcePolicy": { "containerPolicies": [policy] } } });
        history.recommend(&vpa, &json!([{ "name": "app" }])).pop().unwrap_or_default()
    }

    /// The real recommender gives 587m for its own example, which uses half a core.
    #[test]
    fn half_a_core_gives_what_the_real_recommender_gives() {
        let mut history = History::default();
        use_for(&mut history, 1, "500m");
        assert_eq!(advice(&history, &Value::Null)["target"], json!({ "cpu": "587m", "memory": "250Mi" }));
    }

    #[test]
    fn the_target_rises_at_once_and_falls_when_the_peak_is_forgotten() {
        let mut history = History::default();
        for (days, cpu, target) in [(DAYS, "0", "25m"), (1, "500m", "587m"), (DAYS - 1, "0", "587m"), (1, "0", "25m")] {
            use_for(&mut history, days, cpu);
            assert_eq!(advice(&history, &Value::Null)["target"]["cpu"], target);
        }
    }

    #[test]
    fn a_policy_caps_narrows_or_turns_off() {
        let mut history = History::default();
        use_for(&mut history, 1, "500m");
        let capped = advice(
            &history,
            &json!({ "containerName": "*", "maxAllowed": { "cpu": "0.3" }, "minAllowed": { "memory": "1Gi" } }),
        );
        assert_eq!(capped["target"], json!({ "cpu": "300m", "memory": "1Gi" }));
        assert_eq!(capped["uncappedTarget"], json!({ "cpu": "587m", "memory": "250Mi" }));
        let narrowed = advice(&history, &json!({ "containerName": "app", "controlledResources": ["memory"] }));
        assert_eq!(narrowed["target"], json!({ "memory": "250Mi" }));
        assert_eq!(advice(&history, &json!({ "containerName": "app", "mode": "Off" })), Value::Null);
    }

    #[test]
    fn a_kill_counts_from_the_request_or_the_peak_and_does_not_compound() {
        let target = |memory: &str, days_killed: usize| {
            let mut history = History::default();
            let metrics = [json!({ "containers": [{ "name": "app", "usage": { "memory": memory } }] })];
            history.record(&[&pod(&Value::Null)], &metrics);
            let killed = pod(&json!({ "name": "app", "lastState": { "terminated": { "reason": "OOMKilled" } } }));
            for _ in 0..days_killed {
                history.record(&[&killed], &[]);
            }
            advice(&history, &Value::Null)["target"]["memory"].clone()
        };
        for (used, counts_as) in [("300Mi", "500Mi"), ("450Mi", "550Mi"), ("1000Mi", "1200Mi")] {
            for days in [1, 2 * DAYS] {
                assert_eq!(target(used, days), target(counts_as, 0), "{used} for {days} days");
            }
        }
    }
}
