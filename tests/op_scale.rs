//! op-scale in a live attempt.
#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::path::Path;

use common::{User, copy_dir, edit, eventually, project, signal, steps_with};
use nix::sys::signal::Signal;

const STEPS: [&str; 8] =
    ["wire-up", "read-scale", "scale-up", "write-status", "attach-hpa", "no-selector", "typo", "audit"];

/// Does a step with the lab's own solution, as the learner.
fn work_through(user: &User, step: &str) {
    let folder = project("labs/op-scale/steps").join(step);
    if folder.join("solution").exists() {
        copy_dir(&folder.join("solution"), &user.path("work"));
    }
    user.sh(&format!("chmod +x *.sh 2>/dev/null || true\n{}", fs::read_to_string(folder.join("solve.sh")).unwrap()));
}

/// Runs `check` with one file changed, and puts the file back.
fn check_with(user: &User, step: &str, file: &str, change: impl FnOnce(String) -> String) -> common::Ran {
    let path = user.path("work").join(file);
    let before = fs::read_to_string(&path).unwrap();
    let after = change(before.clone());
    assert_ne!(before, after, "{file} was not changed");
    fs::write(&path, after).unwrap();
    let ran = user.run(&["check", step]);
    fs::write(&path, before).unwrap();
    ran
}

#[test]
fn a_learner_is_judged_by_what_their_cluster_said() {
    let user = User::new();
    let work = user.start("op-scale");
    for step in STEPS {
        user.run(&["check", step]).expect(1);
        work_through(&user, step);
        user.run(&["check", step]).expect(0);
    }
    wrong_answers_fail_with_their_cause(&user);
    the_script_is_judged_by_running_it(&user);
    the_files_alone_earn_full_marks(&user);
    any_ordinary_shape_passes(&user, &work);

    let (api_server, _) = user.processes().into_iter().find(|(_, command)| command.contains("kube-apiserver")).unwrap();
    signal(api_server, Signal::SIGKILL);
    let down = user.run(&["check", "--dir", "work", "--format", "json"]).expect(3).says("labrun start op-scale --dir");
    assert_eq!(down.json()["submissions"][0]["status"], "error");
    assert!(down.json()["submissions"][0]["score"].is_null());
    eventually("the rest of the cluster ends", || user.processes().is_empty());
}

fn wrong_answers_fail_with_their_cause(user: &User) {
    let swap = |step, file, old: &str, new: &str| check_with(user, step, file, |text| text.replace(old, new)).expect(1);

    let other_reason = swap("6", "noselector.txt", "InvalidSelector", "FailedGetResourceMetric");
    assert_eq!(
        other_reason.stdout,
        "✗ 6  Leave out the selector path                          0/10\n  \
         noselector.txt:1  ScalingActive=False/FailedGetResourceMetric\n  \
         That is not what block-b-hpa reports. It looks like the reason on another HPA.\n  \
         look: kubectl -n op-scale describe hpa block-b-hpa\n"
    );

    swap("1", "scale-paths.txt", "=.status.selector", "=.spec.selector")
        .says("not the path that the cluster has registered");
    swap("1", "shard-crd.yaml", "          labelSelectorPath: .status.selector\n", "")
        .says("not the one that you applied");
    swap("2", "scale-initial.yaml", "  uid: ", "  uid: 0").says("never sent you that Scale");
    swap("3", "after-scale.txt", "status.replicas=0", "status.replicas=5").says("after-scale.txt:2");
    swap("3", "after-scale.txt", "status.replicas=0", "status.replicas=0\nstatus.replicas=5")
        .says("two different values");
    swap("5", "hpa-status.txt", "REFERENCE", "REFERNCE").says("no REFERENCE= line, but there is REFERNCE=");
    swap("1", "scale-paths.txt", "=.spec.replicas", "=.spec.Replicas").says("not the path");
    check_with(user, "5", "hpa-status.txt", |text| text.to_lowercase().replace('/', " ／ ")).expect(0);
    swap("7", "typo-report.txt", "does not exist", "is missing").says("word for word");
    swap("8", "scale-audit.tsv", "\tnosel", "    nosel").says("scale-audit.tsv:2").says("spaces where a tab belongs");

    // What the cluster said is the learner's to find, unless they ask.
    edit(&user.path("work/noselector.txt"), "InvalidSelector", "Other");
    assert!(!user.run(&["check", "6", "--format", "json"]).expect(1).stdout.contains("InvalidSelector"));
    user.run(&["check", "6", "--reveal"]).expect(1).says("False/InvalidSelector");
    edit(&user.path("work/noselector.txt"), "Other", "InvalidSelector");

    // A mistake that was applied costs nothing once it is put right.
    user.sh("sed -i 's/maxReplicas: 10/maxReplicas: 100/' shard-hpa.yaml; kubectl apply -f shard-hpa.yaml");
    user.run(&["check", "5"]).expect(1).says("shard-hpa.yaml:9 maxReplicas: 100").says("the task asks for 10");
    user.sh("sed -i 's/maxReplicas: 100/maxReplicas: 10/' shard-hpa.yaml; kubectl apply -f shard-hpa.yaml");
    user.run(&["check", "5"]).expect(0);
}

fn the_script_is_judged_by_running_it(user: &User) {
    let recites = "#!/bin/sh\nsetsid sleep 987 &\ncat scale-audit.txt\n";
    check_with(user, "8", "scale-audit.sh", |_| recites.to_owned())
        .expect(1)
        .says("not reading the table")
        .says("exit code: 0");
    assert!(!user.processes().iter().any(|(_, command)| command.contains("sleep 987")));
    assert_eq!(user.sh("kubectl get crd -o name").lines().count(), 3, "checking left a CRD behind");
    assert!(!user.sh("kubectl get clusterroles,clusterrolebindings -o name").contains("labrun"));
    assert_eq!(fs::read_dir(user.path("tmp")).unwrap().count(), 0, "checking left files behind");
}

fn the_files_alone_earn_full_marks(user: &User) {
    copy_dir(&user.path("work"), &user.path("class/right"));
    copy_dir(&user.path("work"), &user.path("class/wrong"));
    // The scope of a CRD cannot be changed, so the later steps pass only if this one is taken back.
    edit(&user.path("class/wrong/shard-crd.yaml"), "Namespaced", "Cluster");
    edit(&user.path("class/wrong/typo-report.txt"), "scale-rc=0", "scale-rc=1");
    // This CRD passes its own step, and then no Shard can be made under it, not even the lab's.
    copy_dir(&user.path("work"), &user.path("class/strict"));
    edit(
        &user.path("class/strict/shard-crd.yaml"),
        "            status:\n",
        "              required: [owner]\n            status:\n",
    );
    let report = user
        .run(&["grade", "op-scale", "class/right", "class/wrong", "class/strict", "--format", "json"])
        .expect(1)
        .json();
    assert_eq!(report["submissions"][0]["score"], 80, "{report:#}");
    assert_eq!(steps_with(&report["submissions"][1], "failed"), [1, 7], "{report:#}");
    assert_eq!(steps_with(&report["submissions"][2], "passed"), [1, 3, 4, 5, 6, 7, 8], "{report:#}");
}

fn any_ordinary_shape_passes(user: &User, work: &Path) {
    user.sh(r#"
        kubectl create --dry-run=client -o json -f shard-a.yaml >as.json && mv as.json shard-a.yaml
        kubectl get hpa block-b-hpa -o yaml >block-hpa.yaml
        kubectl get shard a --subresource=scale -o json >scale-ready.yaml
        printf -- '---\napiVersion: v1\nkind: Namespace\nmetadata: {name: op-scale}\n---\n%s\n---\n' "$(cat relay-r.yaml)" >relay-r.yaml
        tac scale-paths.txt | sed 's/=/ = /; G' >loose && mv loose scale-paths.txt
        sed -i "s|\$(dirname \"\$0\")|$PWD|" scale-audit.sh
        chmod -x scale-audit.sh
    "#);
    for path in fs::read_dir(work).unwrap().map(|entry| entry.unwrap().path()) {
        let text = format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
        let utf16 = path.extension().is_some_and(|extension| extension == "txt");
        fs::write(
            path,
            if utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() },
        )
        .unwrap();
    }
    user.run(&["check"]).expect(0).says("8 of 8 steps passed");
}
