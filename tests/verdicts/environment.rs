//! What happens to labrun's processes from outside is never the learner's fault, nor the lab's.

use std::process::{Child, Stdio};
use std::time::Duration;

use nix::sys::signal::Signal;

use crate::common::{Ran, User, copy_dir, edit, eventually, project, signal};
use crate::with_lab;

fn spawn(user: &User, args: &[&str]) -> Child {
    user.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    Ran::from(child.wait_with_output().unwrap())
}

/// Waits for a process of the user's whose command line holds `words`, and gives its id.
fn process(user: &User, words: &str) -> i32 {
    let mut found = None;
    eventually(words, || {
        found = user.processes().into_iter().find(|(_, command)| command.contains(words));
        found.is_some()
    });
    found.unwrap().0
}

/// A right submission to the greeting lab, whose script begins with `prelude`.
fn submit(user: &User, prelude: &str) {
    copy_dir(&project("tests/labs/greeting/steps/configure/solution"), &user.path("work"));
    let script = std::fs::read_to_string(project("tests/labs/greeting/steps/greet/solution/greet.sh")).unwrap();
    user.write("work/greet.sh", format!("#!/bin/bash\n{prelude}\n{script}"));
}

#[test]
fn a_killed_script_is_run_again() {
    let user = with_lab("greeting");
    let setup = "sleep 2.1";
    user.write("lab/setup.sh", setup);
    submit(&user, "sleep 2.2");
    let grading = spawn(&user, &["grade", "./lab", "work"]);
    signal(process(&user, setup), Signal::SIGKILL);
    signal(process(&user, "./greet.sh"), Signal::SIGTERM);
    finish(grading).expect(0);

    submit(&user, "kill -9 $$");
    user.run(&["grade", "./lab", "work"]).expect(1);
}

#[test]
fn a_stall_of_the_api_server_does_not_count_against_a_script() {
    let user = with_lab("greeting");
    edit(&user.path("lab/lab.yaml"), "timeout: 15", "timeout: 6");
    submit(&user, "sleep 1.1");
    let grading = spawn(&user, &["grade", "./lab", "work"]);
    process(&user, "sleep 1.1");
    let server = process(&user, "kube-apiserver");
    signal(server, Signal::SIGSTOP);
    // The script's time runs out, and a kubectl just after that is quick again.
    std::thread::sleep(Duration::from_millis(6500));
    signal(server, Signal::SIGCONT);
    finish(grading).expect(0);
}

#[test]
fn a_stall_does_not_use_up_a_wait() {
    let user = with_lab("kiosk");
    user.start("./lab");
    let [server, manager] = ["kube-apiserver", "kube-controller-manager"].map(|name| process(&user, name));
    signal(manager, Signal::SIGSTOP);
    copy_dir(&user.path("lab/steps/mend/solution"), &user.path("work"));
    user.sh("kubectl apply -f till.yaml");
    let checking = spawn(&user, &["check", "1"]);
    std::thread::sleep(Duration::from_secs(2));
    signal(server, Signal::SIGSTOP);
    std::thread::sleep(Duration::from_secs(20));
    signal(server, Signal::SIGCONT);
    std::thread::sleep(Duration::from_secs(1));
    signal(manager, Signal::SIGCONT);
    finish(checking).expect(0);
}

#[test]
fn a_cluster_that_dies_under_a_solution_leaves_nothing_solved() {
    let user = with_lab("notes");
    user.write("lab/steps/first/solve.sh", "sleep 987");
    user.start("./lab");
    for command in [["solve", "1"], ["reset", "2"]] {
        let running = spawn(&user, &command);
        process(&user, "sleep 987");
        signal(process(&user, "bin/etcd"), Signal::SIGKILL);
        finish(running).expect(3).says("the cluster stopped").says("labrun start");
        assert!(!user.run(&["status"]).stdout.contains("solved for you"));
        if command[0] == "solve" {
            user.run(&["start", "--no-shell"]).expect(0);
        }
    }
}

#[test]
fn a_reset_that_start_finishes_has_solved_only_what_it_earns() {
    for (lab, step, is_solved) in [("pantry", "stock", true), ("notes", "first", false)] {
        let user = with_lab(lab);
        let (script, go_on) = (format!("lab/steps/{step}/solve.sh"), user.path("go-on"));
        let solution = std::fs::read_to_string(user.path(&script)).unwrap();
        user.write(&script, format!("[ -e '{}' ] || sleep 987\n{solution}", go_on.display()));
        user.start("./lab");
        let resetting = spawn(&user, &["reset", "2"]);
        process(&user, "sleep 987");
        signal(process(&user, "bin/etcd"), Signal::SIGKILL);
        finish(resetting).expect(3);
        user.write("go-on", "");
        user.run(&["start", "--no-shell"]).expect(0);
        assert_eq!(user.run(&["status"]).stdout.contains("solved for you"), is_solved, "{lab}");
    }
}

#[test]
fn settling_a_reset_does_not_take_back_a_later_solve() {
    let user = with_lab("notes");
    let workspace = user.start("./lab");
    user.run(&["reset", "2"]);
    // This is the record that is left when a reset is interrupted as it judges the earlier steps.
    let attempt = std::fs::read_dir(user.path("state/labrun/attempts")).unwrap().flatten();
    let path = attempt.map(|entry| entry.path().join("attempt.json")).find(|path| path.exists()).unwrap();
    let mut record: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    for field in ["redone", "solved"] {
        record[field] = serde_json::json!(["first"]);
    }
    std::fs::write(path, record.to_string()).unwrap();
    user.run(&["solve", "1"]);
    std::fs::remove_file(workspace.join("first.txt")).unwrap();
    std::fs::remove_file(workspace.join("first.yaml")).unwrap();
    user.run(&["start", "--no-shell"]).expect(0);
    user.run(&["status"]).says("solved for you");
}

#[test]
fn a_start_that_does_not_wait_for_the_controllers_takes_pods_and_later_tells_of_their_failure() {
    let user = with_lab("greeting");
    let gate = user.path("gate");
    let prelude = format!("until [ -e '{}' ]; do /bin/sleep 0.1; done; exit 7", gate.display());
    let programs = user.programs_with("kube-controller-manager", &prelude);
    let _ = std::fs::remove_file(user.path("lab/setup.sh"));
    let start = user.command(&["start", "./lab", "--dir", "work"]).env("LABRUN_PROGRAMS", programs).output();
    Ran::from(start.unwrap()).expect(0);
    user.sh("kubectl -n default run early --image=a");
    user.write("gate", "");
    eventually("the cluster stops", || user.processes().is_empty());
    user.run(&["check", "--dir", "work"]).expect(3).says("kube-controller-manager ended");
}
