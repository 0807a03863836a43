//! What the stand-in recommends. The real recommendations come from Datadog's service, by rules that are not public.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::addon::load::Demand;
use crate::addon::object::{amount, items, written};

const DEFAULT_UTILIZATION: i64 = 80;
const MOST_REPLICAS: i64 = 100;
const MEMORY_PERCENT: i64 = 125;
const MEBIBYTE: i64 = 1 << 20;

/// `status.horizontal`: the fewest replicas that keep CPU use within every objective. `loads` are the Ready Pods'.
pub(super) fn horizontal(spec: &Value, containers: &Value, loads: &[Demand]) -> Result<Value, &'static str> {
    let request: i64 =
        items(containers).iter().filter_map(|it| amount("cpu", &it["resources"]["requests"]["cpu"])).sum();
    if request == 0 {
        return Err("The Pods request no CPU, so their utilization is unknown");
    }
    let objectives =
        items(&spec["objectives"]).iter().filter_map(|it| it["podResource"]["value"]["utilization"].as_i64());
    let utilization = objectives.min().unwrap_or(DEFAULT_UTILIZATION);
    let used: f64 = loads.iter().map(|load| load.cpu as f64).sum();
    let needed = (used * 100.0 / (request as f64 * utilization as f64)).ceil() as i64;
    let bound = |key: &str, default| spec["constraints"][key].as_i64().unwrap_or(default);
    let replicas = needed.min(bound("maxReplicas", MOST_REPLICAS)).max(bound("minReplicas", 1));
    Ok(json!({ "target": { "desiredReplicas": replicas } }))
}

/// `status.vertical`: a memory request with a margin for the first container, which bears the load. Null without a load.
pub(super) fn vertical(containers: &Value, loads: &[Demand]) -> Value {
    let Some(peak) = loads.iter().map(|load| load.memory).max().filter(|peak| *peak > 0) else { return Value::Null };
    let first = &containers[0];
    let wanted = (peak * MEMORY_PERCENT / 100 + MEBIBYTE - 1) / MEBIBYTE * MEBIBYTE;
    let request = wanted.min(amount("memory", &first["resources"]["limits"]["memory"]).unwrap_or(wanted));
    let resources = json!([{ "name": first["name"], "requests": { "memory": written("memory", request) } }]);
    let version = hex::encode(&Sha256::digest(resources.to_string())[..8]);
    json!({ "target": { "version": version, "desiredResources": resources } })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn containers(resources: &Value) -> Value {
        json!([{ "name": "app", "resources": resources }])
    }

    #[test]
    fn replicas_follow_the_whole_load_within_the_constraints() {
        let objective = json!([{ "podResource": { "value": { "utilization": 40 } } }]);
        let pods = containers(&json!({ "requests": { "cpu": "100m" } }));
        for (spec, replicas) in [
            (json!({}), 3),
            (json!({ "objectives": objective }), 6),
            (json!({ "objectives": objective, "constraints": { "maxReplicas": 5 } }), 5),
            (json!({ "constraints": { "minReplicas": 4 } }), 4),
        ] {
            for count in 1..=10 {
                let loads = vec![Demand { cpu: 240 / count, memory: 0 }; count as usize];
                assert_eq!(
                    horizontal(&spec, &pods, &loads).unwrap()["target"]["desiredReplicas"],
                    replicas,
                    "{spec} {count}"
                );
            }
        }
        assert!(horizontal(&json!({}), &containers(&json!({})), &[Demand::default()]).is_err());
    }

    #[test]
    fn memory_gets_a_margin_but_never_passes_the_limit() {
        let loads = [Demand { cpu: 0, memory: 160 << 20 }];
        let (free, limited) = (json!({}), json!({ "limits": { "memory": "180Mi" } }));
        let [free, limited] =
            [free, limited].map(|resources| vertical(&containers(&resources), &loads)["target"].take());
        assert_eq!(free["desiredResources"], json!([{ "name": "app", "requests": { "memory": "200Mi" } }]));
        assert_eq!(limited["desiredResources"][0]["requests"]["memory"], "180Mi");
        assert_ne!(free["version"], limited["version"]);
        assert_eq!(vertical(&containers(&json!({})), &[Demand::default()]), Value::Null);
    }
}
