//! Storage, logs, refusals and an idle HPA on simulated nodes, all on one real cluster.

mod common;

use common::User;

const LAB: &str = r#"
format: 1
id: own
namespace: default
needs: [metrics]
simulate:
  images:
    "app:*": { logs: "one\ntwo\nthree" }
    "side:*": { logs: "beside" }
    "crash:*": { exits: 3, logs: "no database" }
    "report:*": { exits: 0, after: 2s, logs: "42 orders" }
steps:
  - id: only
    files: [a.txt]
    evidence: { a: { file: { path: a.txt, as: text } } }
    checks: [{ title: It says a, actual: a, is: a }]
"#;

const FUNCTIONS: &str = include_str!("common/kubectl.sh");

const OBJECTS: &str = r#"
    claim() {
      echo "---
      {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: $1},
       spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, ${2-}}}"
    }
    class() { printf -- '---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, %s}\n' "$@"; }
    {
      class late 'provisioner: stand-in.labrun.internal, volumeBindingMode: WaitForFirstConsumer, reclaimPolicy: Retain'
      class cloud 'provisioner: disks.example.com'
      echo '---
      {apiVersion: v1, kind: PersistentVolume, metadata: {name: static},
       spec: {storageClassName: manual, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}'
      claim cloud 'storageClassName: cloud'
      claim late 'storageClassName: late'
      claim none 'storageClassName: ""'
      claim picky 'selector: {matchLabels: {a: b}}'
      claim plain
      claim static 'storageClassName: manual'
      echo '---
      {apiVersion: v1, kind: Pod, metadata: {name: pair},
       spec: {containers: [{name: app, image: "app:1", stdin: true}, {name: side, image: "side:1"}]}}'
    } | kubectl apply -f -
    kubectl create deployment web --image=app:1
    kubectl run crash --image=crash:1
    kubectl run unpulled --image=absent:1
"#;

const STORAGE: &str = r#"
    becomes 'Pending Pending Pending Pending Bound Bound' field '.items[*].status.phase' pvc
    becomes static field .spec.volumeName pvc static
    becomes picky field '.items[*].involvedObject.name' events --field-selector reason=ProvisioningFailed,source=stand-in.labrun.internal
    kubectl run user --image=app:1 --overrides='{"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "late"}}]}}'
    kubectl patch pvc plain -p '{"spec": {"resources": {"requests": {"storage": "3Gi"}}}}'
    becomes 3Gi field .status.capacity.storage pvc plain
    kubectl wait --for=condition=Ready pod/user --timeout=120s
    kubectl delete pod/user pvc/late pvc/plain
    becomes 'late=Released manual=Bound' field 'range .items[*]}{.spec.storageClassName}={.status.phase}{"\n"}{end' pv
"#;

const LOGS: &str = r#"
    becomes 'one two three' kubectl logs deploy/web
    becomes beside kubectl logs pair -c side
    becomes 'beside one three two' bash -c 'kubectl logs pair --all-containers | sort'
    becomes 'two th' kubectl logs deploy/web --tail=2 --limit-bytes=6
    becomes 'one two three' kubectl logs deploy/web --since=1h
    becomes '' kubectl logs deploy/web --since-time=2999-01-01T00:00:00Z
    kubectl logs deploy/web --timestamps | grep -E '^[-0-9]{10}T[:0-9]{8}\.[0-9]{9}Z one$'
    becomes 'no database' kubectl logs crash --previous
    refused 'previous terminated container "side" in pod "pair" not found' logs pair -c side --previous
    refused 'is waiting to start' logs unpulled

    # Following ends with the container, and not before.
    kubectl run report --image=report:1 --restart=Never
    becomes '42 orders' timeout 120 kubectl logs report -f
    becomes Succeeded echo "$(field .status.phase pod report)"
"#;

const REFUSALS: &str = r#"
    why="this lab's nodes are a stand-in and run no containers"
    refused "$why" exec deploy/web -- ls
    KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false refused "$why" exec deploy/web -- ls
    refused "$why" attach pair -c side
    refused "$why" port-forward pair :80
    refused "$why" cp pair:/etc/hosts hosts -c app
    refused "$why" debug pair --image=app:1
    refused "$why" debug pair -i --image=app:1 --copy-to=copy
    refused "$why" debug node/node-1 -i --image=app:1
    refused "$why" run shell --rm -i --restart=Never --image=app:1 -- sh
    refused "$why" get --raw /api/v1/namespaces/default/pods/pair:80/proxy/
"#;

#[test]
fn simulated_nodes_have_storage_and_logs_and_refuse_the_rest() {
    let user = User::new();
    user.write("lab/lab.yaml", LAB);
    user.write("lab/text/en/lab.md", "# Own\n\nA lab.\n");
    user.write("lab/text/en/only.md", "# Only\n\nWrite `a.txt`.\n");
    user.write("lab/steps/only/solve.sh", "printf a >a.txt\n");
    user.start("./lab");
    let sh = |script: &str| user.sh(&format!("{FUNCTIONS}\n{script}"));
    for script in [OBJECTS, STORAGE, LOGS, REFUSALS] {
        sh(script);
    }

    // A node's address leads nowhere. This one is not simulated, so that nothing puts its address back.
    let bystander = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    bystander.set_nonblocking(true).unwrap();
    let port = bystander.local_addr().unwrap().port();
    sh(&format!(
        r#"
        echo '{{apiVersion: v1, kind: Node, metadata: {{name: own}}, status: {{
          addresses: [{{type: InternalIP, address: 127.0.0.1}}], daemonEndpoints: {{kubeletEndpoint: {{Port: {port}}}}}}}}}' | kubectl create -f -
        kubectl run stray --image=app:1 --overrides='{{"spec": {{"nodeName": "own"}}}}'
        refused 'Nothing listens there' logs stray
        kubectl delete storageclass/standard node/own pod/stray pod/crash pod/unpulled --force
        kubectl autoscale deployment web --max=3 --cpu=100m --dry-run=client -o json |
          jq '.spec.behavior.scaleDown.stabilizationWindowSeconds = 0' | kubectl create -f -
        "#
    ));
    assert_eq!(bystander.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);

    user.run(&["stop"]).expect(0);
    user.start("./lab");
    assert_eq!(sh("kubectl logs deploy/web --tail=1"), "three\n");
    assert_eq!(sh("field '.items[*].metadata.name' storageclasses"), "cloud late");

    common::eventually("the idle HPA controller was paused", || {
        let mut hpa_controllers =
            user.processes().into_iter().filter(|(_, command)| command.contains("=horizontal-pod"));
        hpa_controllers
            .any(|(id, _)| std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|it| it.contains(") T ")))
    });
    sh("kubectl annotate deployment web labrun/total-cpu=300m; becomes 3 field .spec.replicas deployment web");
    user.run(&["stop"]).expect(0);
    assert_eq!(user.processes(), []);
}
