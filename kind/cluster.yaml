# The cluster behind `--backend kind`. kind runs in the cluster's state folder, so host paths are relative to that.
# labrun adds one patch, with the flags that both back ends share (crates/engine/src/cluster/flags.rs).
# For simulated nodes it also mounts the folder of the socket through which the API server calls them (tunnel.rs there).
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  apiServerAddress: 127.0.0.1
  # The engine picks the port, and labrun asks for it at each start. Docker picks anew each time; Podman keeps its first.
  apiServerPort: -1
nodes:
  - role: control-plane
    extraMounts:
      - { hostPath: tokens.csv, containerPath: /labrun/tokens.csv, readOnly: true }
      - { hostPath: audit-policy.yaml, containerPath: /labrun/audit-policy.yaml, readOnly: true }
      # The API server would make the log for root alone. It appends to the one that labrun made, which stays the user's.
      - { hostPath: audit, containerPath: /labrun/audit }
kubeadmConfigPatches:
  - |
    kind: ClusterConfiguration
    apiServer:
      extraArgs:
        token-auth-file: /labrun/tokens.csv
        audit-policy-file: /labrun/audit-policy.yaml
        audit-log-path: /labrun/audit/audit.log
      extraVolumes:
        - { name: tokens, hostPath: /labrun/tokens.csv, mountPath: /labrun/tokens.csv, pathType: File, readOnly: true }
        - { name: audit-policy, hostPath: /labrun/audit-policy.yaml, mountPath: /labrun/audit-policy.yaml, pathType: File, readOnly: true }
        - { name: audit, hostPath: /labrun/audit, mountPath: /labrun/audit, pathType: Directory }
        - { name: tunnel, hostPath: /labrun/tunnel, mountPath: /labrun/tunnel, pathType: DirectoryOrCreate }
    # With one node there is nobody to elect, and a lease lost on a busy machine would end it.
    scheduler:
      extraArgs:
        leader-elect: "false"
