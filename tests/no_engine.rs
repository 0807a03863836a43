//! What a user of the kind back end is told when the container engine is no use. Scripts stand in for a broken `docker`.
#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use common::{Ran, User, project};

const START: [&str; 7] = ["start", "op-scale", "--backend", "kind", "--dir", "work", "--no-shell"];

/// Runs labrun with nothing on PATH but a `docker` that is this script, if there is one.
fn run(user: &User, docker: Option<&str>, args: &[&str]) -> Ran {
    if let Some(script) = docker {
        let path = user.write("bin/docker", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = user.command(args);
    command.env("PATH", user.path("bin")).env("LABRUN_KIND_IMAGE", "node:test");
    command.env_remove("DOCKER_HOST").env_remove("KIND_EXPERIMENTAL_PROVIDER").output().unwrap().into()
}

#[track_caller]
fn expect_no_attempt(user: &User) {
    assert_eq!(user.processes(), []);
    assert_eq!(fs::read_dir(user.path("state/labrun/attempts")).into_iter().flatten().count(), 0);
}

#[test]
fn an_engine_that_cannot_be_used_is_named_before_anything_is_made() {
    for (docker, remedy) in [
        (None, "install Docker"),
        (Some("echo 'Cannot connect to the Docker daemon' >&2; exit 1"), "start the engine"),
        (Some("echo 'permission denied while trying to connect' >&2; exit 1"), "join the `docker` group"),
    ] {
        let user = User::new();
        run(&user, docker, &START).expect(3).says(remedy);
        expect_no_attempt(&user);
        assert!(!user.path("work").exists());
    }
}

#[test]
fn a_node_that_cannot_be_pulled_or_made_leaves_no_attempt() {
    for (failing, cause) in [("image | pull", "docker pull node:test"), ("info | network | run", "kind create cluster")]
    {
        let user = User::new();
        let docker = format!("case $1 in {failing}) echo 'no space left on device' >&2; exit 1;; esac");
        run(&user, Some(&docker), &START).expect(3).says(cause).says("no space left").says("LABRUN_KIND_IMAGE");
        expect_no_attempt(&user);
    }
}

#[test]
fn a_lab_that_needs_pods_gets_kind_and_no_engine_is_no_score() {
    let (user, lab) = (User::new(), project("tests/labs/real-pod"));
    let lab = lab.to_str().unwrap();
    user.write("ann/greeting.txt", "hello");
    let graded = run(&user, None, &["grade", lab, "ann", "--format", "json"]).expect(3).says("install Docker").json();
    assert_eq!(graded["submissions"][0]["status"], "error");
    assert!(graded["submissions"][0]["score"].is_null());
    run(&user, None, &["start", lab, "--backend", "local"]).expect(2).says("needs Pods that really run");
}

#[test]
fn kind_itself_can_be_fetched_with_no_engine() {
    let user = User::new();
    run(&user, None, &["setup", "--backend", "kind"]).expect(3).says("install Docker");
    run(&user, None, &["setup", "--backend", "kind", "--no-images"]).expect(0);
}
