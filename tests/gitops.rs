//! The real Argo CD beside a real control plane: what a fix is judged by, and what the add-on keeps to itself.
#![allow(clippy::unwrap_used)]

mod common;

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use common::{Ran, User, eventually};

const REPLICAS: &str = r#"{"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}"#;
const HPA_FIELDS: &str =
    r#"{"group": "apps", "kind": "Deployment", "managedFieldsManagers": ["kube-controller-manager"]}"#;
const RESPECT: &str = r#""RespectIgnoreDifferences=true""#;
const SERVER_SIDE: &str = r#""ServerSideApply=true""#;

/// Does the step in which a release must hold, with this Application and this many replicas in Git, and checks it.
fn try_to_hold(user: &User, tag: &str, rules: &str, options: &str, pushed_replicas: u32) -> Ran {
    user.sh(&format!(
        r#"source "$ARGOCD_FUNCTIONS"
        mkdir -p 4-hold pushed
        argo_json start/application.yaml '{{"spec": {{"ignoreDifferences": [{rules}], "syncPolicy": {{"syncOptions": [{options}]}}}}}}' >4-hold/application.yaml
        sed 's/shop:1.0/shop:{tag}/' start/deployment.yaml >4-hold/deployment.yaml
        sed 's/replicas: 2/replicas: {pushed_replicas}/' 4-hold/deployment.yaml >pushed/deployment.yaml
        argo_apply 4-hold/application.yaml
        argo_release shop 4 pushed/deployment.yaml"#
    ));
    user.run(&["check", "hold"])
}

#[test]
fn a_fix_is_judged_by_what_the_release_did() {
    let user = User::new();
    user.start("argo-replicas");
    try_to_hold(&user, "1.4", REPLICAS, "", 2).expect(1).says("changes only what Argo CD compares").says("from 4 to 2");
    try_to_hold(&user, "1.4.1", "", "", 4).expect(1).says("is not the Deployment that brought shop:1.4.1 into Git");
    try_to_hold(&user, "1.4.2", "", SERVER_SIDE, 2).expect(1).says("Argo CD forces every conflict");
    try_to_hold(&user, "1.4.3", HPA_FIELDS, &format!("{SERVER_SIDE}, {RESPECT}"), 2).expect(0);

    let timeline = user.run(&["timeline", "deploy/shop"]).expect(0);
    let timeline = timeline.says("argocd argocd-controller patch 4 → 2 shop:1.0 → shop:1.4");
    timeline.says("controller kube-controller-manager update scale 2 → 4").says("patch 4 shop:1.4.2 → shop:1.4.3");
    user.run(&["timeline", "hpa/shop", "spec.minReplicas"]).expect(0).says("lab kubectl-client-side-apply create 4");
    user.run(&["timeline", "deploy/shoq"]).expect(2).says("no deploy called shoq");
    user.run(&["timeline", "deploy/shop", "/spec/replicas"]).expect(2).says("does not name a field");
}

/// Argo CD shows Synced for a moment only if it compares before the HPA has repaired the dip. Here it never does.
/// And as the cluster begins with legacy.yaml, applying that file writes nothing.
#[test]
fn a_status_that_never_changed_was_still_reported() {
    let user = User::new();
    let work = user.start("argo-replicas");
    common::copy_dir(&common::project("labs/argo-replicas/steps/diff/solution"), &work);
    user.sh(r#"source "$ARGOCD_FUNCTIONS"
        sed s/shop:1.0/shop:1.5/ start/deployment.yaml >deployment.yaml
        kubectl create configmap unsynced --dry-run=client -o yaml >unsynced.yaml
        argo_push deployment.yaml unsynced.yaml
        argocd app get shop --refresh
        argocd app sync shop --resource apps:Deployment:shop
        argo_await_replicas shop 4
        git -C "$REPO" rm -q unsynced.yaml && git -C "$REPO" commit -qm Tidy
        argo_push 5-diff/deployment.yaml
        for strategy in legacy structured-merge server-side-diff; do
          argo_apply "5-diff/$strategy.yaml"
          argocd app get shop --refresh
        done"#);
    user.run(&["check", "diff"]).expect(0);
}

/// The local addresses on which a process listens, as the kernel writes them.
fn listeners(pid: i32) -> Vec<String> {
    let links =
        fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten().filter_map(|fd| fs::read_link(fd.path()).ok());
    let sockets: HashSet<String> = links.map(|link| link.to_string_lossy().into_owned()).collect();
    let tables =
        ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/{pid}/net/{name}")).unwrap_or_default()).concat();
    let rows = tables.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[3] == "0A" && sockets.contains(&format!("socket:[{}]", row[9])))
        .map(|row| row[1].to_owned())
        .collect()
}

#[test]
fn argo_cd_and_the_dpa_keep_to_the_attempt_and_survive_a_stop() {
    let user = User::new();
    let own_git = "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n";
    let own_git_file = user.write("home/.gitconfig", own_git);
    user.start("dpa-migration");
    let attempt = |script: &str| user.run(&["exec", "--", "bash", "-c", script]);

    let servers = user.processes();
    let controller = servers.iter().find(|(_, command)| command.contains("--app-resync")).unwrap();
    assert_eq!(listeners(controller.0), [""; 0]);
    let open: Vec<String> = servers.iter().flat_map(|(pid, _)| listeners(*pid)).collect();
    assert!(open.len() >= 3 && open.iter().all(|address| address.starts_with("0100007F:")), "{open:?}");
    attempt("argocd app list --auth-token wrong").says("Unauthenticated");

    let change = |object: &str, patch: &str| {
        attempt(&format!("kubectl -n argocd patch {object} --type merge -p '{patch}'")).expect(1)
    };
    change("app/api", r#"{"spec": {"source": {"repoURL": "file:///other.git"}}}"#).says("Unsupported value");
    change("app/api", r#"{"spec": {"syncPolicy": {"syncOptions": "Replace=true"}}}"#).says("must be of type array");
    change("app/api", r#"{"status": {"sync": {"status": "Fine"}}}"#).says("Only Argo CD writes");
    change("appproject/default", r#"{"spec": {"sourceRepos": ["*"]}}"#).says("fixed in a lab");
    change("configmap/argocd-cm", r#"{"data": {"helm.enable": "true"}}"#).says("fixed in a lab");
    user.sh(r#"cd "$REPO"
        kubectl create configmap stray -n default --dry-run=client -o yaml >stray.yaml
        git add stray.yaml && git commit -qm Stray && git push -q"#);
    attempt("argocd app sync api").says("namespace default is not permitted");
    user.sh(r#"cd "$REPO" && git rm -q stray.yaml && sed -i s/api:2.0/api:3.0/ deployment.yaml && git commit -qam Next && git push -q"#);

    let dpa = common::project("labs/dpa-migration/steps/preview/solution/5-preview/dpa.yaml");
    user.sh(&format!(
        "kubectl apply -f {} && kubectl wait dpa/api --for=jsonpath={{.status.horizontal.target.desiredReplicas}}=6 --timeout=180s",
        dpa.display()
    ));
    user.run(&["stop"]).expect(0);
    assert_eq!(user.processes(), []);
    assert!(!user.run(&["timeline", "deploy/api", "--dir", "work"]).expect(0).stdout.contains("datadog"));

    user.start("dpa-migration");
    user.sh(r#"argocd app sync api --timeout 180
        kubectl delete hpa api
        kubectl patch dpa api --type merge -p '{"spec": {"applyPolicy": {"mode": "Apply"}}}'"#);
    eventually("the DPA has scaled the new release and sized its Pods", || {
        let pods = user
            .sh("kubectl get pods -l app=api -o jsonpath='{.items[*].spec.containers[0].resources.requests.memory}'");
        std::thread::sleep(Duration::from_millis(300));
        pods == ["200Mi"; 6].join(" ")
    });
    user.run(&["timeline", "deploy/api"]).says("api:2.0 → api:3.0").says("dpa datadog-cluster-agent update scale");
    assert_eq!(
        user.sh("kubectl get deploy api -o jsonpath='{.spec.template.spec.containers[0].resources.requests.memory}'"),
        "128Mi"
    );

    let history =
        Path::new(user.sh(r#"printf %s "$KUBECONFIG""#).as_str()).with_file_name("../cluster/audit/audit.log");
    let size = || fs::metadata(&history).unwrap().len();
    eventually("the history stands still", || {
        let before = size();
        std::thread::sleep(Duration::from_secs(5));
        size() == before
    });
    assert_eq!(fs::read_to_string(own_git_file).unwrap(), own_git);
    assert!(!user.path("home/.config/argocd").exists() && !user.path("home/.argocd").exists());
}
