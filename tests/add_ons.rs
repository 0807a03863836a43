//! The autoscaling add-ons on real clusters, as an instructor's own lab would use them.

mod common;

use common::User;

/// Starts a lab that has nothing but these needs.
fn start(needs: &str) -> User {
    let user = User::new();
    let step = "{ id: only, files: [a.txt], evidence: { a: { file: { path: a.txt, as: text } } }, \
                checks: [{ title: It says a, actual: a, is: a }] }";
    user.write("lab/lab.yaml", format!("format: 1\nid: own\nnamespace: default\nneeds: [{needs}]\nsteps: [{step}]\n"));
    user.write("lab/text/en/lab.md", "# Own\n\nA lab.\n");
    user.write("lab/text/en/only.md", "# Only\n\nWrite `a.txt`.\n");
    user.write("lab/steps/only/solve.sh", "printf a >a.txt\n");
    user.start("./lab");
    user
}

/// Runs `script` with these shell functions.
fn sh(user: &User, script: &str) -> String {
    const FUNCTIONS: &str = include_str!("common/kubectl.sh");
    const DEPLOY: &str = r#"
        # deploy NAME REPLICAS RESOURCES
        deploy() {
          kubectl create deployment "$1" --image=app --replicas="$2" --dry-run=client -o json |
            jq ".spec.template.spec.containers[0].resources = $3" | kubectl apply -f - >&2
        }
    "#;
    user.sh(&format!("{FUNCTIONS}\n{DEPLOY}\n{script}"))
}

fn history(user: &User) -> String {
    let attempt = std::fs::read_dir(user.path("state/labrun/attempts")).into_iter().flatten().flatten().next();
    attempt.and_then(|it| std::fs::read_to_string(it.path().join("cluster/audit/audit.log")).ok()).unwrap_or_default()
}

/// A stand-in that wrote at every pass would never leave three passes' worth of quiet.
fn expect_quiet(user: &User) {
    common::eventually("the history stopped growing", || {
        let before = history(user).len();
        std::thread::sleep(std::time::Duration::from_secs(3));
        before > 0 && history(user).len() == before
    });
}

#[test]
fn pods_run_and_share_their_load_through_a_restart() {
    let user = start("metrics");
    sh(
        &user,
        r#"
        top() { kubectl top pods --no-headers | awk '{ print $2 }'; }
        deploy web 2 '{requests: {cpu: "200m"}, limits: {cpu: "350m", memory: "100Mi"}}'
        kubectl annotate deployment web labrun/total-cpu=800m
        becomes '350m 350m' top
        kubectl set image deployment/web app=app:2
        kubectl rollout status deployment/web --timeout=120s
        kubectl autoscale deployment web --min=2 --max=9 --cpu=100%
        becomes '200m 200m 200m 200m' top
        kubectl top nodes | grep node-2
        ! kubectl annotate deployment web labrun/cpu=lots 2>refusal || exit 1
        grep 'labrun/cpu must be a quantity' refusal
        "#,
    );
    expect_quiet(&user);
    user.run(&["stop"]).expect(0);
    assert_eq!(user.processes(), []);
    user.start("./lab");
    sh(
        &user,
        "kubectl delete hpa web
        kubectl annotate deployment web labrun/memory=101Mi
        becomes 4 field .status.unavailableReplicas deployment web
        becomes OOMKilled field '.items[0].status.containerStatuses[0].lastState.terminated.reason' pods
        kubectl delete deployment web
        becomes '' kubectl get pods,pods.metrics.k8s.io -o name",
    );
}

#[test]
fn the_vpa_rewrites_new_pods_and_evicts_only_as_a_budget_allows() {
    let user = start("vpa");
    sh(
        &user,
        r#"
        deploy web 2 '{requests: {cpu: "1", memory: "100Mi"}, limits: {cpu: "3"}}'
        kubectl annotate deployment web labrun/cpu=500m
        kubectl create pdb web --selector=app=web --min-available=2
        for target in web missing; do
          echo "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: $target},
            spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: $target}}}" | kubectl apply -f -
        done
        becomes 587m field '.status.recommendation.containerRecommendations[0].target.cpu' vpa web
        kubectl wait --for=condition=ConfigUnsupported vpa/missing --timeout=120s
        "#,
    );
    common::eventually("an eviction was refused", || history(&user).contains("\"code\":429"));
    expect_quiet(&user);
    assert_eq!(sh(&user, "field '.items[*].spec.containers[0].resources.requests.cpu' pods"), "1 1");
    sh(
        &user,
        r#"
        kubectl patch pdb web -p '{"spec": {"minAvailable": 1}}'
        sized='{"limits":{"cpu":"1761m"},"requests":{"cpu":"587m","memory":"250Mi"}}'
        becomes "$sized $sized" field '.items[*].spec.containers[0].resources' pods
        becomes 1 field '.spec.template.spec.containers[0].resources.requests.cpu' deployment web
        becomes 'EvictedByVPA EvictedByVPA' field '.items[*].reason' events --field-selector reason=EvictedByVPA

        # With no recommender to follow it, a new policy can only be heeded at admission.
        admitted() {
          kubectl get pods -o json | jq '.items[0] | .metadata.name = "next" | .spec.containers[0].resources = {limits: {cpu: "2"}}' |
            kubectl create --dry-run=server -f - -o jsonpath='{.spec.containers[0].resources}'
        }
        under() {
          kubectl patch vpa web --type=merge -p "$(jq -n "{spec: {recommenders: [{name: \"none\"}],
            resourcePolicy: {containerPolicies: [{containerName: \"*\"} + $1]}}}")"
          becomes "$2" admitted
        }
        under '{controlledResources: ["memory"]}' '{"limits":{"cpu":"2"},"requests":{"cpu":"2","memory":"250Mi"}}'
        under '{mode: "Off"}' '{"limits":{"cpu":"2"},"requests":{"cpu":"2"}}'
        under '{minAllowed: {cpu: 3}, maxAllowed: {memory: "1Mi"}, controlledValues: "RequestsOnly"}' \
          '{"limits":{"cpu":"2"},"requests":{"cpu":"2","memory":"1Mi"}}'
        "#,
    );
}

#[test]
fn a_pool_grows_for_pending_pods_and_shrinks_round_those_that_must_stay() {
    let user = start("node-pools");
    sh(
        &user,
        r#"
        nodes() { field '.items[*].metadata.name' nodes; }
        echo '{apiVersion: labrun.internal/v1, kind: NodePool, metadata: {name: p}, spec: {numNodes: 1,
          autoscaling: {enabled: true, maxNodes: 3}, node: {allocatable: {cpu: 2, memory: 4Gi}}}}' | kubectl apply -f -
        deploy web 7 '{requests: {cpu: "900m"}}'
        becomes 6 field .status.readyReplicas deployment web
        becomes 'p-1 p-2 p-3' nodes
        becomes "pod didn't trigger scale-up: 1 max node group size reached" \
          field '.items[0].message' events --field-selector reason=NotTriggerScaleUp
        "#,
    );
    expect_quiet(&user);
    sh(
        &user,
        r#"
        nodes() { field '.items[*].metadata.name' nodes; }
        kubectl run bare --image=app --overrides='{"spec": {"nodeName": "p-2"}}'
        kubectl scale deployment web --replicas=1
        becomes p-2 nodes
        becomes 'p-2 p-2' field '.items[*].spec.nodeName' pods
        kubectl patch nodepool p --type=merge -p '{"spec": {"numNodes": 2, "autoscaling": {"enabled": false}}}'
        becomes 'p-1 p-2' nodes
        kubectl delete node p-1
        becomes 'p-1 p-2' nodes
        ! kubectl patch nodepool p --type=merge -p '{"spec": {"autoscaling": {"minNodes": 4}}}' 2>refusal || exit 1
        grep 'minNodes is above maxNodes' refusal
        kubectl delete nodepool p
        becomes '' nodes
        "#,
    );
}
