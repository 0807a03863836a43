//! Commands that are cut short, and submissions that take too much.
#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::process::Stdio;

use common::{Ran, User, copy_dir, edit, eventually, project, signal, steps_with};
use nix::sys::signal::Signal;
use nix::sys::stat::Mode;

#[test]
fn each_signal_ends_a_command_that_would_never_notice_it() {
    let user = User::new();
    let pipe = user.path("report.json");
    nix::unistd::mkfifo(&pipe, Mode::S_IRWXU).unwrap();
    for how in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let mut reading = user.command(&["report", "report.json"]).spawn().unwrap();
        // This returns once labrun has opened the other end, which it then reads for ever.
        let _writer = fs::File::options().write(true).open(&pipe).unwrap();
        signal(reading.id().cast_signed(), how);
        eventually("the command ends", || reading.try_wait().unwrap().is_some());
        assert_eq!(reading.wait().unwrap().code(), Some(130), "{how}");
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let user = User::new();
    for (args, code) in [(&["list"][..], 0), (&["schema"], 0), (&["lint", "nowhere"], 2), (&["check"], 2)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = user.command(args).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args:?}");
    }
}

#[test]
fn a_killed_grading_carries_on_and_reuses_no_verdict_that_may_have_changed() {
    let user = User::new();
    copy_dir(&project("tests/labs/greeting"), &user.path("lab"));
    for name in ["same", "edited", "slow"] {
        for step in ["configure", "greet"] {
            copy_dir(&user.path(&format!("lab/steps/{step}/solution")), &user.path(name));
        }
    }
    let script = fs::read_to_string(user.path("slow/greet.sh")).unwrap();
    let grade = |names: &[&str]| {
        let mut command = user.command(&["grade", "./lab", "--jobs", "1", "--format", "json"]);
        command.args(names).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let kill_at_the_slow_one = |names: &[&str]| {
        user.write("slow/greet.sh", format!("{script}sleep 987"));
        let mut grading = grade(names);
        eventually("the slow script runs", || {
            user.processes().iter().any(|(_, command)| command.contains("sleep 987"))
        });
        grading.kill().unwrap();
        grading.wait().unwrap();
        eventually("every process ends", || user.processes().is_empty());
        user.write("slow/greet.sh", &script);
    };
    let finish = |names: &[&str]| Ran::from(grade(names).wait_with_output().unwrap());

    kill_at_the_slow_one(&["same", "edited", "slow"]);
    user.write("edited/greet.sh", "echo wrong");
    let report = finish(&["same", "edited", "slow"]).expect(1).says("did not finish: 1 of 3").json();
    let statuses: Vec<_> = report["submissions"].as_array().unwrap().iter().map(|one| &one["status"]).collect();
    assert_eq!(statuses, ["passed", "failed", "passed"]);
    assert_eq!(fs::read_dir(user.path("state/labrun/verdicts")).unwrap().count(), 0);

    kill_at_the_slow_one(&["same", "slow"]);
    edit(&user.path("lab/text/en/greet.md"), "# ", "# Changed: ");
    let ran = finish(&["same"]).expect(0).says("Changed: ");
    assert!(!ran.stderr.contains("did not finish"), "{ran:?}");
}

/// Each file is within its own limit, and together they take more memory than a submission may.
#[test]
fn a_submission_past_the_memory_limit_loses_one_step_and_costs_no_other() {
    let user = User::new();
    let tables: Vec<String> = (0..24).map(|number| format!("t{number}")).collect();
    let evidence: Vec<String> =
        tables.iter().map(|name| format!("{name}: {{ file: {{ path: {name}, as: table }} }}")).collect();
    let steps = format!(
        "[{{ id: big, files: [{}], evidence: {{ {} }}, checks: [{{ title: Rows, that: 'size(t0) > 0' }}] }},
          {{ id: small, files: [s], evidence: {{ s: {{ file: {{ path: s, as: text }} }} }}, checks: [{{ title: S, actual: s, is: s }}] }}]",
        tables.join(", "),
        evidence.join(", "),
    );
    user.write(
        "lab/lab.yaml",
        format!("format: 1\nid: tables\nnamespace: default\nworkloads: false\nsteps: {steps}\n"),
    );
    for name in ["lab", "big", "small"] {
        user.write(&format!("lab/text/en/{name}.md"), "# Title");
    }
    for (folder, cells) in [("heavy", 500_000), ("light", 1)] {
        user.write(&format!("{folder}/s"), "s");
        for name in &tables {
            user.write(&format!("{folder}/{name}"), "a\t".repeat(cells));
        }
    }
    let report =
        user.run(&["grade", "./lab", "heavy", "light", "--format", "json"]).expect(1).says("MiB of memory").json();
    assert_eq!(steps_with(&report["submissions"][0], "passed"), [2]);
    assert_eq!(steps_with(&report["submissions"][1], "passed"), [1, 2]);
    assert_eq!(fs::read_dir(user.path("tmp")).unwrap().count(), 0);
    assert_eq!(user.processes(), []);
}

#[test]
fn a_long_set_up_runs_and_a_link_loop_is_the_labs_fault() {
    let user = User::new();
    copy_dir(&project("tests/labs/notes"), &user.path("lab"));
    edit(&user.path("lab/setup.sh"), "kubectl", &("# A comment.\n".repeat(15_000) + "kubectl"));
    user.start("./lab");
    user.sh("kubectl get namespace notes");

    std::os::unix::fs::symlink("..", user.path("lab/text/up")).unwrap();
    user.run(&["lint", "./lab"]).expect(2).says("text/up").says("loop");
}
