//! `check` in a learner's own attempt.

use std::fs;

use crate::common::{edit, eventually};
use crate::{with_lab, with_solved_kiosk};

#[test]
fn a_file_counts_for_what_it_says_however_it_was_applied() {
    let user = with_solved_kiosk();
    let (check, solved) = (|| user.run(&["check", "3"]), fs::read_to_string(user.path("work/settings.yaml")).unwrap());
    let colour = solved.lines().find_map(|line| line.strip_prefix("  colour: ")).unwrap();
    assert!(!user.sh("kubectl apply -f . 2>&1").contains("labrun"));

    // Each is new to the cluster, so each must be read as kubectl reads it.
    let json = format!(
        r#"{{"apiVersion":"v1","kind":"ConfigMap","metadata":{{"name":"settings"}},"data":{{"colour":"{colour}","size":"small","a":"1"}}}}"#
    );
    for (text, command) in [
        (json.replace("settings", "other") + &json, "apply"),
        (format!("{solved}  a: x\n  a: '2'#last\n"), "apply"),
        (format!("{solved}  a: |\n    no line break at the end"), "replace"),
        (format!("{solved}  a: '4'\nbinaryData: {{}}\nimmutable:\n"), "replace --force"),
        (format!("{solved}  a: '5'\n"), "apply --server-side --force-conflicts"),
    ] {
        user.write("work/settings.yaml", text);
        check().expect(1).says("not the one that you applied");
        user.sh(&format!("kubectl {command} -f settings.yaml"));
        check().expect(0);
    }

    user.sh(r#"kubectl patch configmap settings -p '{"data": {"a": "6"}}'; kubectl label configmap settings b=c"#);
    user.sh("kubectl get configmaps --field-selector metadata.name=settings -o json >settings.yaml");
    check().expect(0);

    user.sh("kubectl label configmap settings d=e; sed -i 's/small/tiny/' settings.yaml");
    check().expect(1).says("Take metadata.resourceVersion and metadata.uid out");

    // The cluster keeps the size that it was given by a patch, and the file has none.
    user.sh("kubectl delete configmap settings; kubectl create configmap settings --from-literal=size=small");
    user.write("work/settings.yaml", solved.replace("  size: small\n", ""));
    user.sh("kubectl apply -f settings.yaml");
    check().expect(1).says("data.size is missing");
    user.write("work/settings.yaml", &solved);

    user.sh("kubectl apply -f settings.yaml; sed -i 's/backoffLimit: 0/&\\n  completions: 7/' job.yaml");
    user.sh("kubectl replace --force -f job.yaml");
    check().expect(0);
    edit(&user.path("work/job.yaml"), "completions: 7", "suspend: false\n  parallelism: 3");
    check().expect(1).says("not the one that you applied").says("Apply the file as it is now");
    edit(&user.path("work/job.yaml"), "stock:1", "stock:2");
    check().expect(1).says("a field that cannot be changed").says("replace --force -f job.yaml");
    edit(&user.path("work/job.yaml"), "suspend: false\n  parallelism: 3", "parallelism: some");
    check().expect(1).says("cannot be applied");

    user.sh("cp ../lab/steps/settle/solution/job.yaml .; kubectl replace --force -f job.yaml");
    check().expect(0);
    edit(&user.path("work/job.yaml"), "backoffLimit: 0", "backoffLimit: '0'");
    check().expect(1).says("cannot be applied").says("backoffLimit");
    edit(&user.path("work/job.yaml"), "backoffLimit: '0'", "backoffLimit: 0");
    edit(&user.path("work/job.yaml"), "      restartPolicy: Never\n", "");
    check().expect(1).says("cannot be applied").says("restartPolicy");

    user.sh("sed -i 's/{ port: 80 }]/{ port: 80, nodePort: 30080 }]\\n  type: NodePort/' service.yaml; kubectl apply -f service.yaml");
    edit(&user.path("work/service.yaml"), "port: 80,", "port: 80, protocol: tcp,");
    user.run(&["check", "2"]).expect(1).says("Unsupported value: \"tcp\"");

    let refused = user.sh("kubectl scale deployment till --replicas=100000 2>&1 || true");
    assert!(refused.contains("at most 500 Pods"), "{refused}");

    edit(&user.path("work/.labrun.json"), "\"seed\": \"", "\"seed\": \"x");
    check().expect(2).says(".labrun.json was edited").says("put the seed");
}

#[test]
fn what_the_learner_deleted_is_named_without_waiting() {
    let user = with_solved_kiosk();
    // A check that waited would outlast the test's own limit.
    edit(&user.path("lab/lab.yaml"), "wait: 12", "wait: 6000");
    user.sh("kubectl delete nodes --all; kubectl delete pods --all --force");
    eventually("the till is down", || {
        user.sh("kubectl get deployment till -o jsonpath='{.status.readyReplicas}'").is_empty()
    });
    user.run(&["check", "1"]).expect(1).says("You deleted the nodes").says("labrun reset 1");

    edit(&user.path("lab/lab.yaml"), "[nodes]", "[metrics]");
    user.run(&["reset", "3"]).expect(0);
    user.sh("kubectl delete crd pods.metrics.k8s.io; kubectl delete service till");
    user.run(&["check", "2"]).expect(1).says("You deleted the CRD pods.metrics.k8s.io");
    user.sh("kubectl delete namespace kiosk --wait=false");
    user.run(&["check", "2"]).expect(1).says("You deleted the namespace kiosk").says("labrun reset 2");
}

#[test]
fn a_pod_can_be_made_at_once_and_a_reset_follows_the_labs_namespace() {
    let user = with_lab("notes");
    user.write("lab/setup.sh", "kubectl -n default run early --image=a; kubectl create namespace \"$LAB_NAMESPACE\"");
    user.start("./lab");
    user.sh("kubectl run first --image=a");
    edit(&user.path("lab/lab.yaml"), "namespace: notes", "namespace: renamed");
    user.run(&["reset"]).expect(0);
    assert_eq!(user.sh("kubectl get serviceaccount default -o jsonpath='{.metadata.namespace}'"), "renamed");
}

#[test]
fn what_admission_and_the_scheduler_add_is_no_part_of_a_manifest() {
    let user = with_lab("notes");
    let manifests = "[{ path: first.yaml, objects: [Pod/a, PersistentVolumeClaim/a] }]";
    user.write(
        "lab/lab.yaml",
        format!(
            "format: 1\nid: notes\nnamespace: notes\nneeds: [nodes]\nsteps: [{{ id: first, manifests: {manifests} }}]"
        ),
    );
    let objects = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: own, containers: [{name: a, image: a}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: own}}\n";
    let work = user.start("./lab");
    user.write("work/first.yaml", format!("---\n{objects}"));
    user.sh("kubectl apply -f first.yaml || kubectl apply -f first.yaml; kubectl wait pod/a --for=condition=Ready");
    edit(&work.join("first.yaml"), "metadata: {name: a}", "metadata: {name: a, labels: {b: c}}");
    user.run(&["check"]).expect(1).says("Apply the file as it is now");
    user.sh("kubectl label pod/a pvc/a b=c");
    user.run(&["check"]).expect(0);
    // The Pod comes before the account that it needs.
    user.run(&["grade", "./lab", "work"]).expect(0);
    // Simulated nodes refuse this, and real ones do not.
    user.sh("kubectl delete validatingadmissionpolicybinding labrun-no-containers
        for _ in $(seq 300); do kubectl debug a --image=b && exit; sleep 0.2; done; exit 1");
    user.sh("kubectl get pod/a pvc/a serviceaccount/own -o yaml >first.yaml");
    user.run(&["check"]).expect(0);
    user.run(&["grade", "./lab", "work"]).expect(0);
}
