//! A lab that needs a running Pod gets kind without asking.

use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::Signal;

use crate::common::{Ran, copy_dir, eventually, project, signal};
use crate::docker::{expect_nothing_left, nodes, pod_lab, user};

#[test]
fn a_lab_with_a_running_pod_passes_its_own_test() {
    let user = user();
    user.run(&["test", &pod_lab()]).expect(0);
    expect_nothing_left(&user);
}

#[test]
fn grade_compares_an_answer_with_what_the_pod_printed() {
    let user = user();
    copy_dir(&project("tests/labs/real-pod/steps/run/solution"), &user.path("guess"));
    user.write("guess/greeting.txt", "hello from somewhere\n");
    let graded = user.run(&["grade", &pod_lab(), "guess", "--reveal"]).expect(1);
    graded.says("the cluster said: hello from greeter").says("only submissions that you trust");
    expect_nothing_left(&user);
}

#[test]
fn a_grade_that_is_killed_outright_leaves_no_node() {
    let user = user();
    copy_dir(&project("tests/labs/real-pod/steps/run/solution"), &user.path("ann"));
    user.write("ann/greeting.txt", "hello from greeter\n");
    let grade =
        user.command(&["grade", &pod_lab(), "ann"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_node = || {
        std::thread::sleep(Duration::from_millis(500));
        !nodes(&user).is_empty()
    };
    eventually("the node's container exists", has_node);
    signal(grade.id().cast_signed(), Signal::SIGKILL);
    assert_eq!(Ran::from(grade.wait_with_output().unwrap()).code, None);
    eventually("the supervisor has ended", || user.processes().is_empty());
    expect_nothing_left(&user);
}
