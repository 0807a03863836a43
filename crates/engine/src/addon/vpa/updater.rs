//! Which Pods the updater evicts.

use serde_json::Value;

use super::{RESOURCES, policy, recommendations};
use crate::addon::object::{amount, entry, items, text};

const MIN_REPLICAS: u64 = 2;

/// The live `pods` that should be replaced, and how many running ones may go now from a workload of `wanted`.
pub fn plan<'a>(vpa: &Value, pods: &[&'a Value], wanted: usize) -> (Vec<&'a Value>, usize) {
    let rules = &vpa["spec"]["updatePolicy"];
    if matches!(text(&rules["updateMode"]), "Off" | "Initial")
        || (pods.len() as u64) < rules["minReplicas"].as_u64().unwrap_or(MIN_REPLICAS)
    {
        return (Vec::new(), 0);
    }
    let running = pods.iter().filter(|pod| pod["status"]["phase"] != "Pending").count();
    // Half of the replicas may be down at once, and always one.
    let allowance = running.saturating_sub(wanted.saturating_sub((wanted / 2).max(1)));
    (pods.iter().copied().filter(|pod| is_due(vpa, pod)).collect(), allowance)
}

fn is_due(vpa: &Value, pod: &Value) -> bool {
    let mut urgent = false;
    let mut changes = Vec::new();
    for container in items(&pod["spec"]["containers"]) {
        let name = text(&container["name"]);
        let Some(advice) = recommendations(vpa).iter().find(|it| it["containerName"] == name) else { continue };
        let status = entry(&pod["status"]["containerStatuses"], "name", name);
        let killed = status["lastState"]["terminated"]["reason"] == "OOMKilled";
        for resource in RESOURCES {
            let of = |amounts: &Value| amount(resource, &amounts[resource]);
            // Admission cannot put a request above a limit that it leaves alone.
            let limit = of(&container["resources"]["limits"])
                .filter(|_| policy(vpa, name)["controlledValues"] == "RequestsOnly");
            let advised = |key: &str| of(&advice[key]).map(|value| value.min(limit.unwrap_or(i64::MAX)));
            let (request, target) = (of(&container["resources"]["requests"]), advised("target"));
            if target.is_some() && target != request {
                urgent |= killed || request < advised("lowerBound") || request > advised("upperBound");
                changes.push((
                    resource,
                    if target > request { "TargetHigherThanRequests" } else { "TargetLowerThanRequests" },
                ));
            }
        }
    }
    let met = |rule: &Value| {
        changes.iter().any(|(resource, way)| {
            rule["changeRequirement"] == *way && items(&rule["resources"]).contains(&(*resource).into())
        })
    };
    urgent && items(&vpa["spec"]["updatePolicy"]["evictionRequirements"]).iter().all(met)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn vpa(update: &Value) -> Value {
        let advice = json!({ "containerName": "app", "lowerBound": { "cpu": "200m" }, "target": { "cpu": "250m" }, "upperBound": { "cpu": "300m" } });
        json!({ "spec": { "updatePolicy": update }, "status": { "recommendation": { "containerRecommendations": [advice] } } })
    }

    fn pod(cpu: &str) -> Value {
        let resources = json!({ "requests": { "cpu": cpu }, "limits": { "cpu": cpu } });
        json!({ "spec": { "containers": [{ "name": "app", "resources": resources }] }, "status": { "phase": "Running" } })
    }

    #[test]
    fn only_a_request_out_of_bounds_is_worth_an_eviction() {
        for (cpu, due) in [("199m", true), ("200m", false), ("300m", false), ("301m", true)] {
            assert_eq!(is_due(&vpa(&Value::Null), &pod(cpu)), due, "{cpu}");
        }
    }

    #[test]
    fn an_eviction_that_would_change_nothing_or_go_the_wrong_way_is_not_made() {
        let mut stuck = vpa(&Value::Null);
        stuck["spec"]["resourcePolicy"] =
            json!({ "containerPolicies": [{ "containerName": "*", "controlledValues": "RequestsOnly" }] });
        assert!(!is_due(&stuck, &pod("100m")));
        let only_up = vpa(
            &json!({ "evictionRequirements": [{ "resources": ["cpu"], "changeRequirement": "TargetHigherThanRequests" }] }),
        );
        assert_eq!((is_due(&only_up, &pod("100m")), is_due(&only_up, &pod("1"))), (true, false));
    }

    #[test]
    fn mode_and_replicas_decide_how_many_go() {
        let pod = pod("1m");
        for (update, live, wanted, expected) in [
            (json!({}), 4, 4, (4, 2)),
            (json!({}), 3, 4, (3, 1)),
            (json!({}), 1, 1, (0, 0)),
            (json!({ "minReplicas": 1 }), 1, 1, (1, 1)),
            (json!({ "updateMode": "Initial" }), 4, 4, (0, 0)),
        ] {
            let (due, allowance) = plan(&vpa(&update), &vec![&pod; live], wanted);
            assert_eq!((due.len(), allowance), expected, "{update} {live}/{wanted}");
        }
    }
}
