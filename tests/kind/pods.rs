//! A lab that needs a running Pod gets kind without asking.

use crate::common::{copy_dir, project};
use crate::docker::{expect_nothing_left, pod_lab, user};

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
