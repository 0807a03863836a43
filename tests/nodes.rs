//! What the table of images makes Pods do, and what the real controllers make of that, all on one real cluster.

mod common;

use common::User;

const LAB: &str = r#"
format: 1
id: own
namespace: default
needs: [nodes]
simulate:
  images:
    "web:*": { listens: { 80: [/healthz] } }
    "shop:1": { needs_env: [DB_URL], logs: listening }
    "report:1": { exits: 0, after: 1s }
    "report:2": { exits: 4 }
    "greedy:1": { memory: 200Mi }
    "registry.example.com/private:1": { pull_secret: true }
steps:
  - id: only
    files: [a.txt]
    evidence: { a: { file: { path: a.txt, as: text } } }
    checks: [{ title: It says a, actual: a, is: a }]
"#;

const FUNCTIONS: &str = r#"
    shown() { kubectl get pods --no-headers "$@" | awk '{ print $2, $3 }' | sort; }
    warnings() { field 'range .items[*]}{.reason}{"\n"}{end' events --field-selector "type=Warning,involvedObject.name=$1" | sort -u; }
    endpoints() { field '.items[*].endpoints[*].conditions.ready' endpointslices -l "kubernetes.io/service-name=$1"; }
"#;

const OBJECTS: &str = r#"
    pod() { printf -- '---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [{name: app, %s}], %s}}\n' "$1" "$2" "${3-}"; }
    job() {
      printf -- '---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {%s,
        template: {spec: {restartPolicy: Never, containers: [{name: app, image: "%s"}]}}}}\n' "$@"
    }
    {
      pod unpulled 'image: "wbe:1"'
      pod private 'image: "registry.example.com/private:1"' 'imagePullSecrets: [{name: login}]'
      pod shop 'image: "shop:1", envFrom: [{configMapRef: {name: shop, optional: true}}]'
      pod greedy 'image: "greedy:1", resources: {limits: {memory: 100Mi}}'
      pod killed 'image: "web:1", livenessProbe: {tcpSocket: {port: 81}, periodSeconds: 1, failureThreshold: 1}' 'restartPolicy: Never'
      pod faked 'image: "web:1", envFrom: [{secretRef: {name: absent}}]'
      job sound 'completions: 2, parallelism: 2' report:1
      job failing 'backoffLimit: 0' report:2
      echo '---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, progressDeadlineSeconds: 2,
       selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
       spec: {containers: [{name: web, image: "web:1", readinessProbe: {httpGet: {port: 80, path: /wrong}}}]}}}}'
    } | kubectl apply -f -
    kubectl expose deployment web --port=80
"#;

const BROKEN: &str = r#"
    becomes '0/1 ImagePullBackOff 0/1 ImagePullBackOff' shown unpulled private
    becomes 'Failed FailedToRetrieveImagePullSecret' warnings private
    becomes '0/1 CrashLoopBackOff 0/1 CrashLoopBackOff' shown shop greedy
    becomes BackOff warnings shop
    becomes 'error: the environment variable DB_URL is not set' kubectl logs shop --previous
    becomes 'OOMKilled 137' field ".status.containerStatuses[0].lastState.terminated['reason','exitCode']" pod greedy
    becomes '0/1 Error' shown killed
    becomes Unhealthy warnings killed
    becomes '0/1 Running 0/1 Running' shown -l app=web
    becomes 'false false' endpoints web
    kubectl wait --for=condition=Complete job/sound --timeout=120s
    kubectl wait --for=condition=Failed job/failing --timeout=120s

    kubectl patch pod faked --subresource=status --type=json -p '[{"op": "replace",
      "path": "/status/containerStatuses/0/state", "value": {"running": {"startedAt": "2020-01-01T00:00:00Z"}}}]'
    becomes '0/1 CreateContainerConfigError' shown faked
"#;

const MENDED: &str = r#"
    kubectl set image pod/unpulled app=web:1
    kubectl create secret docker-registry login --docker-server=registry.example.com --docker-username=a --docker-password=b
    kubectl create configmap shop --from-literal=DB_URL=db
    kubectl patch pod greedy --subresource=resize -p '{"spec": {"containers": [{"name": "app", "resources": {"limits": {"memory": "1Gi"}}}]}}'
    kubectl patch deployment web --type=json \
      -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/readinessProbe/httpGet/path", "value": "/healthz"}]'
    becomes '1/1 Running 1/1 Running 1/1 Running 1/1 Running' shown unpulled private shop greedy
    becomes listening kubectl logs shop
    becomes 'true true' endpoints web
"#;

const STALLED_ROLLOUT: &str = r#"
    progress() { field '.status.conditions[?(@.type=="Progressing")].reason' deployment web; }
    becomes NewReplicaSetAvailable progress
    kubectl set image deployment/web web=wbe:2
    becomes ProgressDeadlineExceeded progress
    becomes '0/1 ImagePullBackOff 1/1 Running 1/1 Running' shown -l app=web
    kubectl rollout undo deployment/web
    becomes '1/1 Running 1/1 Running' shown -l app=web
"#;

#[test]
fn pods_do_what_the_table_says_and_recover_when_they_are_mended() {
    let user = User::new();
    user.write("lab/lab.yaml", LAB);
    user.write("lab/text/en/lab.md", "# Own\n\nA lab.\n");
    user.write("lab/text/en/only.md", "# Only\n\nWrite `a.txt`.\n");
    user.write("lab/steps/only/solve.sh", "printf a >a.txt\n");
    user.start("./lab");
    for script in [OBJECTS, BROKEN, MENDED, STALLED_ROLLOUT] {
        user.sh(&format!("{}\n{FUNCTIONS}\n{script}", include_str!("common/kubectl.sh")));
    }
}
