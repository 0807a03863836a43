//! kind's configuration: `kind/cluster.yaml`, with the flags that both back ends share.

use serde_json::{Map, Value, json};

use crate::cluster::flags::{self, Flag};
use crate::cluster::tunnel;
use crate::error::{Context, Result};
use crate::lab::Need;

/// Where the node and its API server see the tunnel's folder.
pub(super) const TUNNEL: &str = "/labrun/tunnel";

/// `tunnel` is the flag for the way to simulated nodes, if there is to be one.
pub(super) fn render(cluster_yaml: &str, needs: &[Need], tunnel: Option<Flag>) -> Result<Value> {
    let mut config: Value = serde_saphyr::from_str(cluster_yaml).context("read kind's configuration")?;
    if let Some(mounts) = config["nodes"][0]["extraMounts"].as_array_mut().filter(|_| tunnel.is_some()) {
        mounts.push(json!({ "hostPath": tunnel::FOLDER, "containerPath": TUNNEL }));
    }
    let patch = json!({
        "kind": "ClusterConfiguration",
        "apiServer": extra_args(flags::api_server(needs).into_iter().chain(tunnel)),
        "controllerManager": extra_args(flags::controller_manager(false)),
    });
    if let Some(patches) = config["kubeadmConfigPatches"].as_array_mut() {
        patches.push(patch.to_string().into());
    }
    Ok(config)
}

fn extra_args(flags: impl IntoIterator<Item = Flag>) -> Value {
    json!({ "extraArgs": flags.into_iter().map(|flag| (flag.name.to_owned(), flag.value.into())).collect::<Map<_, _>>() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::directory::{AUDIT_LOG, AUDIT_POLICY, TOKENS};
    use crate::cluster::pins;

    #[test]
    fn the_node_gets_the_clusters_files_and_the_shared_flags() {
        let config = render(include_str!("../../../../../kind/cluster.yaml"), &[], None).unwrap();
        let mounts = config["nodes"][0]["extraMounts"].as_array().unwrap();
        let mounted: Vec<_> = mounts.iter().map(|mount| mount["hostPath"].as_str().unwrap()).collect();
        assert_eq!(mounted, [TOKENS, AUDIT_POLICY, AUDIT_LOG.split_once('/').unwrap().0]);
        assert_eq!(config["networking"]["apiServerAddress"], "127.0.0.1");

        let patch: Value = serde_json::from_str(config["kubeadmConfigPatches"][1].as_str().unwrap()).unwrap();
        assert_eq!(patch["controllerManager"]["extraArgs"]["horizontal-pod-autoscaler-sync-period"], "1s");
        assert_eq!(patch["apiServer"]["extraArgs"]["audit-log-maxsize"], "1000000");
    }

    #[test]
    fn both_back_ends_run_one_version_of_kubernetes() {
        let version = pins::SERVERS.name.rsplit('-').next().unwrap();
        assert!(pins::KIND_NODE_IMAGE.contains(&format!(":v{version}@sha256:")));
    }
}
