//! Starting, stopping and deleting an attempt on kind.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use nix::sys::signal::Signal;

use crate::common::{Ran, User, copy_dir, eventually, project, signal};
use crate::docker::{BUSYBOX, Finally, docker, expect_nothing_left, nodes, user};

const START: [&str; 7] = ["start", "op-scale", "--backend", "kind", "--dir", "work", "--no-shell"];

/// One cluster serves for all of this, since each takes long to make.
#[test]
fn an_attempt_waits_for_controllers_survives_a_stop_and_touches_nothing_else() {
    let user = user();
    let kubeconfig = "apiVersion: v1\nkind: Config\ncurrent-context: mine\n";
    let own_kubeconfig = user.write("home/.kube/config", kubeconfig);
    // kind knows a cluster's nodes by this label alone.
    let label = format!("io.x-k8s.kind.cluster=labrun-test-{}", std::process::id());
    let other = docker(&["run", "--detach", "--network=none", "--label", &label, BUSYBOX, "sleep", "3600"]);
    let _other = Finally::new(&["rm", "--force", &other]);

    user.run(&START).expect(0);
    let node = nodes(&user).remove(0).0;
    let in_state = |state: &str| vec![(node.clone(), state.to_owned())];
    assert!(docker(&["port", &node]).lines().all(|port| port.contains("-> 127.0.0.1:")));
    check_waits_for_the_hpa_controller(&user);
    the_history_is_the_users_own_file(&user);

    user.run(&["stop"]).expect(0);
    assert_eq!((nodes(&user), user.processes()), (in_state("exited"), vec![]));
    user.run(&["check", "5"]).expect(3).says("labrun start op-scale");

    user.run(&["start", "op-scale", "--dir", "work", "--no-shell"]).expect(0);
    assert_eq!(nodes(&user), in_state("running"));
    assert_eq!(user.sh("kubectl get shard a -o jsonpath={.spec.replicas}"), "2");
    user.run(&["check", "5"]).expect(0);
    user.run(&["submit", "--output", "work.zip"]).expect(0);
    let graded = user.run(&["grade", "op-scale", "work.zip", "--format", "json"]).expect(1).json();
    assert_eq!(graded["submissions"][0]["steps"][4]["status"], "passed");

    // The node does not die with its supervisor, so `stop` has to end it.
    let (supervisor, _) = user.processes().into_iter().find(|(_, command)| command.contains(" supervise ")).unwrap();
    signal(supervisor, Signal::SIGKILL);
    user.run(&["stop"]).expect(0);
    assert_eq!(nodes(&user), in_state("exited"));

    user.run(&["stop", "--delete"]).expect(0);
    expect_nothing_left(&user);
    assert!(user.path("work/hpa-status.txt").exists());
    assert_eq!(fs::read_to_string(own_kubeconfig).unwrap(), kubeconfig);
    assert_eq!(fs::read_dir(user.path("home/.kube")).unwrap().count(), 1);
    assert_eq!(docker(&["inspect", "--format", "{{.State.Status}}", &other]), "running");
}

/// The CRD is applied only once `check` has begun, so the controller cannot have noticed it by luck.
fn check_waits_for_the_hpa_controller(user: &User) {
    for step in ["wire-up", "read-scale", "attach-hpa"] {
        copy_dir(&project(&format!("labs/op-scale/steps/{step}/solution")), &user.path("work"));
    }
    user.write("work/hpa-status.txt", "AbleToScale=True/SucceededGetScale\nREFERENCE=Shard/a\n");
    user.sh("kubectl create namespace op-scale; kubectl apply -f shard-hpa.yaml");

    let mut check = user.command(&["check", "5"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(check.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(progress.any(|line| line.contains("Waiting for the cluster")), "{:?}", check.wait_with_output());
    user.sh("kubectl apply -f shard-crd.yaml; for _ in {1..100}; do kubectl apply -f shard-a.yaml && break; sleep 0.2; done");
    Ran::from(check.wait_with_output().unwrap()).expect(0);
}

/// A log that the API server made would be root's, with mode 0600.
fn the_history_is_the_users_own_file(user: &User) {
    let cluster =
        fs::read_dir(user.path("state/labrun/attempts")).unwrap().next().unwrap().unwrap().path().join("cluster");
    let access = |file| fs::metadata(cluster.join(file)).map(|found| (found.uid(), found.mode())).unwrap();
    assert_eq!(access("audit/audit.log"), access("audit-policy.yaml"));
    assert!(fs::read_to_string(cluster.join("audit/audit.log")).unwrap().contains("labrun:learner"));
}

#[test]
fn a_failed_creation_leaves_nothing() {
    let user = user();
    let name = format!("no-node-{}", std::process::id());
    docker(&["create", "--name", &name, BUSYBOX, "false"]);
    docker(&["commit", &name, &name]);
    let _made = [Finally::new(&["rm", &name]), Finally::new(&["rmi", &name])];

    let output = user.command(&START).env("LABRUN_KIND_IMAGE", &name).output().unwrap();
    Ran::from(output).expect(3).says("kind create cluster").says(&format!("{name} is a kind node image"));
    expect_nothing_left(&user);
}

#[test]
fn ctrl_c_during_creation_leaves_nothing() {
    let user = user();
    let start = user.command(&START).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the node's container exists", || {
        std::thread::sleep(std::time::Duration::from_millis(500));
        !nodes(&user).is_empty()
    });
    signal(start.id().cast_signed(), Signal::SIGINT);
    Ran::from(start.wait_with_output().unwrap()).expect(130);
    expect_nothing_left(&user);
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        user.run(&["start", "op-scale", "--backend", "local", "--dir", "work", "--no-shell"]).expect(0);
    }
}
