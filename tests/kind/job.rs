//! The grader image and the Indexed Job in `kind/grader/`, on a real cluster.

use std::fs;

use serde_json::{Value, json};

use crate::common::{BINARY, User, copy_dir, edit, project, steps_with};
use crate::docker::{Finally, docker, nodes, pod_lab, user};

/// Each submission, and the steps that it fails.
const CLASS: [(&str, &[u64]); 5] =
    [("ann", &[]), ("bo b", &[1, 2, 3, 4, 5, 6, 7, 8]), ("cy", &[6]), ("di", &[1]), ("ed", &[8])];

const VOLUME: &str = "
apiVersion: v1
kind: PersistentVolume
metadata: { name: class }
spec: { storageClassName: '', accessModes: [ReadWriteMany], capacity: { storage: 1Gi }, hostPath: { path: /class } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: class }
spec: { storageClassName: '', volumeName: class, accessModes: [ReadWriteMany], resources: { requests: { storage: 1Gi } } }
";

/// Starts the Job, deletes the first shard's Pod once it has graded someone, and waits for the end.
const RUN_JOB: &str = r#"
trap 'kubectl get pods >&2; kubectl describe job grade >&2; kubectl logs -l job-name=grade >&2' ERR
soon() { for _ in {1..300}; do "$@" && return; sleep 0.5; done; false; }
first=(-l batch.kubernetes.io/job-completion-index=0)
has_begun() { [[ $(kubectl logs "${first[@]}" 2>&1) == *"Graded 1 of"* ]]; }

kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
kubectl apply -f ../volume.yaml
kubectl set image --local -f ../job.yaml "grader=$(<../image)" -o yaml |
  kubectl set resources --local -f - --requests=cpu=100m,memory=256Mi -o yaml |
  kubectl set env --local -f - JOBS=1 -o yaml | kubectl apply -f -
soon has_begun
kubectl delete pod "${first[@]}" --wait=false
kubectl wait --for=condition=Complete job/grade --timeout=400s
"#;

#[test]
fn a_job_that_loses_a_pod_gives_the_verdicts_of_one_local_run() {
    let user = user();
    make_class(&user);
    let folders = CLASS.map(|(name, _)| format!("class/submissions/{name}"));
    let mut grade = vec!["grade", "op-scale", "--format", "json"];
    grade.extend(folders.iter().map(String::as_str));
    let local = user.run(&grade).expect(1).json();
    for (submission, (name, fails)) in local["submissions"].as_array().unwrap().iter().zip(CLASS) {
        assert_eq!(steps_with(submission, "failed"), fails, "{name}");
    }

    let image = format!("labrun-grader:test-{}", std::process::id());
    let _image = Finally::new(&["rmi", &image]);
    build_image(&user, &image);
    copy_dir(pod_lab().as_ref(), &user.path("lab"));
    edit(&user.path("lab/lab.yaml"), r#"images: ["busybox:local"]"#, &format!("images: [{image:?}]"));
    user.start("./lab");
    let node = nodes(&user).remove(0).0;
    docker(&["cp", user.path("class").to_str().unwrap(), &format!("{node}:/class")]);
    docker(&["exec", &node, "chown", "-R", "65532", "/class"]);

    user.write("volume.yaml", VOLUME);
    user.write("image", &image);
    user.write("job.yaml", fs::read(project("kind/grader/job.yaml")).unwrap());
    user.sh(RUN_JOB);
    let tally = user.sh("kubectl get job grade -o jsonpath='{.status.succeeded} succeeded, {.status.failed} failed'");
    assert_eq!(tally, "2 succeeded, 1 failed");

    docker(&["cp", &format!("{node}:/class/reports"), user.path("reports").to_str().unwrap()]);
    let shards = ["reports/shard-2-of-2.json", "reports/shard-1-of-2.json"];
    let merged = user.run(&["report", shards[0], shards[1], "--format", "json"]).expect(1).json();
    assert_eq!(verdicts(&merged), verdicts(&local));
}

fn make_class(user: &User) {
    let work = user.start("op-scale");
    for step in ["wire-up", "read-scale", "scale-up", "write-status", "attach-hpa", "no-selector", "typo", "audit"] {
        let own = project("labs/op-scale/steps").join(step);
        if own.join("solution").exists() {
            copy_dir(&own.join("solution"), &work);
        }
        user.sh(&format!("chmod -R +x .\n{}", fs::read_to_string(own.join("solve.sh")).unwrap()));
    }
    user.run(&["stop", "--delete"]).expect(0);
    let folder = |name: &str| user.path("class/submissions").join(name);
    ["ann", "cy", "di", "ed"].into_iter().for_each(|name| copy_dir(&work, &folder(name)));
    fs::remove_dir_all(work).unwrap();
    for empty in [folder("bo b"), user.path("class/reports")] {
        fs::create_dir(empty).unwrap();
    }
    edit(&folder("cy/noselector.txt"), "InvalidSelector", "FailedGetResourceMetric");
    fs::remove_file(folder("di/scale-paths.txt")).unwrap();
    fs::write(folder("ed/scale-audit.sh"), "#!/bin/sh\ncat scale-audit.txt\n").unwrap();
}

/// Builds the image as docs/operator/large-classes.md says to. `LABRUN_GRADER_BASE` names another base.
fn build_image(user: &User, image: &str) {
    user.run(&["setup", "op-scale", "--copy-to", "context/programs"]).expect(0);
    fs::copy(BINARY, user.path("context/labrun")).unwrap();
    let base = std::env::var("LABRUN_GRADER_BASE").ok().map(|base| format!("--build-arg=BASE={base}"));
    let (file, context) = (project("kind/grader/Containerfile"), user.path("context"));
    let mut build = vec!["build", "--file", file.to_str().unwrap(), "--tag", image, context.to_str().unwrap()];
    build.extend(base.as_deref());
    docker(&build);
}

/// Every verdict down to each check, in the report's order. Messages quote names that are drawn anew for each run.
fn verdicts(report: &Value) -> Vec<Value> {
    let each =
        |list: &Value, pick: &dyn Fn(&Value) -> Value| list.as_array().unwrap().iter().map(pick).collect::<Vec<_>>();
    let step =
        |step: &Value| json!([step["id"], step["score"], each(&step["checks"], &|check| check["status"].clone())]);
    each(&report["submissions"], &|one| json!([one["name"], one["status"], one["score"], each(&one["steps"], &step)]))
}
