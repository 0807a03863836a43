//! Grading submissions that are odd or untrusted, on a machine that may fail.
#![allow(clippy::unwrap_used)]

mod common;

use std::ffi::CString;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use common::{Ran, User, copy_dir, edit, eventually, project, signal, steps_with};
use nix::libc;
use nix::sys::signal::Signal;
use serde_json::Value;

/// A right submission in `folder`, with `extra` at the end of its script.
fn submit(user: &User, folder: &str, extra: &str) -> PathBuf {
    for step in ["configure", "greet"] {
        copy_dir(&project(&format!("tests/labs/greeting/steps/{step}/solution")), &user.path(folder));
    }
    let script = user.path(folder).join("greet.sh");
    fs::write(&script, fs::read_to_string(&script).unwrap() + extra).unwrap();
    user.path(folder)
}

fn grade(user: &User, args: &[&str]) -> Command {
    let mut command = user.command(&["grade", project("tests/labs/greeting").to_str().unwrap(), "--format", "json"]);
    command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn submissions(command: &mut Command, code: i32) -> Vec<Value> {
    Ran::from(command.output().unwrap()).expect(code).json()["submissions"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_fails(submission: &Value, steps: &[u64], cause: &str) {
    assert_eq!(steps_with(submission, "failed"), steps, "{submission:#}");
    assert!(submission.to_string().contains(cause), "no {cause:?} in {submission:#}");
}

#[test]
fn odd_submissions_get_their_own_verdicts() {
    let user = User::new();
    let nested = submit(&user, "a/work/unpacked", "");
    user.write("a/work/__MACOSX/._config.yaml", "");
    edit(
        &nested.join("config.yaml"),
        "apiVersion",
        "{apiVersion: v1, kind: Secret, metadata: {name: refused}, datum: 1}\n---\napiVersion",
    );
    let extra = "{apiVersion: v1, kind: Secret, metadata: {name: extra}}\n---\napiVersion";
    edit(
        &submit(&user, "extra", "").join("config.yaml"),
        "apiVersion",
        &format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: greeting}}}}\n---\n{extra}"),
    );

    let linked = submit(&user, "b/work", "");
    fs::remove_file(linked.join("config.yaml")).unwrap();
    std::os::unix::fs::symlink(nested.join("config.yaml"), linked.join("config.yaml")).unwrap();

    edit(&submit(&user, "refused", "").join("config.yaml"), "\ndata:", "\ndatum:");
    user.write("bombs/config.yaml", "[".repeat(100_000));
    user.write("bombs/greet.sh", "#".repeat(2 << 20));
    (0..2001).for_each(|n| drop(user.write(&format!("crowded/{n}"), "")));

    let graded = submissions(&mut grade(&user, &["a/work", "b/work", "refused", "bombs", "crowded", "extra"]), 1);
    assert_eq!(
        graded.iter().map(|one| one["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["a/work", "b/work", "refused", "bombs", "crowded", "extra"]
    );
    assert_eq!(graded[0]["score"], 20, "{:#}", graded[0]);
    assert_fails(&graded[1], &[1], "link out of the workspace");
    assert_fails(&graded[2], &[1], "datum");
    assert_fails(&graded[3], &[1, 2], "past the limits for YAML");
    assert_fails(&graded[3], &[1, 2], "larger than the limit");
    assert_fails(&graded[4], &[1, 2], "limit of 2000 files");
    assert_fails(&graded[5], &[1], "There is no Secret");
}

/// `must_fail REFUSAL COMMAND...` spoils the greeting unless the command fails, and says REFUSAL.
const MUST_FAIL: &str = r#"
    must_fail() {
        local refusal=$1 said
        shift
        if said=$("$@" 2>&1); then echo " but it could: $*"
        elif [[ $said != *"$refusal"* ]]; then echo " but $* failed with: $said"
        fi
    }
"#;

#[test]
fn must_fail_takes_only_the_refusal_that_it_names() {
    let objection = |command: &str| {
        let script = format!("{MUST_FAIL} must_fail refused {command}");
        String::from_utf8(Command::new("bash").args(["-c", &script]).output().unwrap().stdout).unwrap()
    };
    assert_eq!(objection("sh -c 'echo refused >&2; exit 1'"), "");
    assert!(objection("echo refused").contains("but it could"));
    assert!(objection("no-such-program").contains("failed with"));
}

#[test]
fn a_script_reaches_nothing_but_its_copy_and_its_api_server() {
    let user = User::new();
    let (other, secret) = (submit(&user, "other", ""), user.write("home/secret", "secret"));
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let _socket = UnixListener::bind(user.path("socket")).unwrap();
    // The paths are pieced together, or labrun would take them for the learner's own and point them at the copy.
    let root = user.path("").to_str().unwrap().trim_start_matches('/').to_owned();
    let probes = format!(
        r#"
        {MUST_FAIL}
        root=$(printf '\57')'{root}'
        connect() {{ exec 3<>"/dev/$1/127.0.0.1/{port}"; }}
        [ -e "$root"home/secret ] || echo " but the paths are wrong"
        must_fail 'Permission denied' cat "$root"home/secret
        must_fail 'Permission denied' ls "$root"other
        must_fail 'Permission denied' cp greet.sh "$root"other/planted
        must_fail 'Permission denied' cat "$(printf '\57')"'{lab}'
        must_fail 'Permission denied' head -c1 "$(printf '\57')"'{binary}'
        must_fail 'Permission denied' cat /proc/$PPID/environ
        must_fail 'GRADER_TOKEN: unbound variable' bash -uc 'echo $GRADER_TOKEN'
        must_fail 'Permission denied' connect tcp
        must_fail 'Operation not permitted' connect udp
        must_fail 'Operation not permitted' perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un($ARGV[0])) or die $!' "$root"socket
        must_fail 'cannot delete resource "configmaps"' kubectl delete configmap words
        must_fail 'cannot list resource "secrets"' kubectl get secrets
        chmod 0 "$root"home/secret
        scratch=$(mktemp) && echo fine >"$scratch" && echo fine >/tmp/fixed-name && jq -n 1 >/dev/null || echo " but it lacks its tools"
        "#,
        port = port.local_addr().unwrap().port(),
        lab = project("tests/labs/greeting/steps/greet/solve.sh").to_str().unwrap().trim_start_matches('/'),
        binary = common::BINARY.trim_start_matches('/'),
    );
    submit(&user, "prober", &probes);
    submissions(grade(&user, &["prober"]).env("GRADER_TOKEN", "secret"), 0);
    assert_ne!(secret.metadata().unwrap().permissions().mode() & 0o777, 0);
    assert!(!other.join("planted").exists());
}

#[test]
fn a_script_changes_no_metadata_of_a_file() {
    const SYS_REMOVEXATTRAT: i64 = 466;
    const SYS_FILE_SETATTR: i64 = 469;
    const FS_IOC_FSSETXATTR: u32 = 0x401c_5820;
    const FS_NODUMP_FL: u32 = 0x40;
    const X32: i64 = 0x4000_0000;

    let user = User::new();
    let file = user.write("home/marked", "");
    let path = CString::new(file.to_str().unwrap()).unwrap();
    // SAFETY: both names end in a zero, and the value is as long as is said.
    assert_eq!(unsafe { libc::setxattr(path.as_ptr(), c"user.mark".as_ptr(), c"1".as_ptr().cast(), 1, 0) }, 0);
    // Any change to a file's metadata moves its ctime.
    let changed = || file.metadata().map(|found| (found.ctime(), found.ctime_nsec())).unwrap();
    let before = changed();

    let here = libc::AT_FDCWD;
    // These seem to succeed. The script's own file has no such attribute, so a real removal would fail.
    let ignored = [
        #[cfg(target_arch = "x86_64")]
        format!("syscall({}, {here}, $file, 0)", libc::SYS_futimesat),
        format!("syscall({}, $file, $mark)", libc::SYS_removexattr),
        format!("syscall({}, $file, $mark)", libc::SYS_lremovexattr),
        format!("syscall({}, fileno(STDIN), $mark)", libc::SYS_fremovexattr),
        format!("syscall({SYS_REMOVEXATTRAT}, {here}, $file, 0, $mark)"),
    ];
    let refused = [
        format!("syscall({}, {here}, $file, 0)", X32 + libc::SYS_fchmodat),
        format!("syscall({SYS_FILE_SETATTR}, {here}, $file, $zeros, 24, 0)"),
        format!("syscall({}, fileno(STDIN), {FS_IOC_FSSETXATTR}, $zeros)", libc::SYS_ioctl),
        format!("syscall({}, fileno(STDIN), {}, $more_flags)", libc::SYS_ioctl, libc::FS_IOC_SETFLAGS),
    ];
    let ignored = ignored.map(|call| format!("call '{call}' 2>&1")).join("\n");
    let refused = refused.map(|call| format!("must_fail 'Operation not permitted' call '{call}'")).join("\n");
    let probes = format!(
        r#"
        {MUST_FAIL}
        file=$(printf '\57')'{file}'
        own=$(mktemp)
        flags() {{ perl -e 'ioctl(STDIN, {get_flags}, $flags = pack("q", 0)); print unpack("q", $flags)' <"$own"; }}
        before=$(flags)
        call() {{
            perl -e '($file, $flags) = @ARGV; $mark = "user.mark"; $zeros = "\0" x 28;
                $more_flags = pack("q", $flags | {FS_NODUMP_FL});'"$1"' == 0 or die $!' "$file" "$before" <"$own"
        }}
        [ -e "$file" ] || echo " but the path is wrong"
        {ignored}
        {refused}
        [ "$(flags)" = "$before" ] || echo " but its flags changed"
        "#,
        file = file.to_str().unwrap().trim_start_matches('/'),
        get_flags = libc::FS_IOC_GETFLAGS,
    );
    submit(&user, "prober", &probes);
    submissions(&mut grade(&user, &["prober"]), 0);
    assert_eq!(changed(), before);
    // SAFETY: both names end in a zero, and with a size of 0 nothing is written.
    assert_eq!(unsafe { libc::getxattr(path.as_ptr(), c"user.mark".as_ptr(), std::ptr::null_mut(), 0) }, 1);
}

#[test]
fn a_script_past_a_limit_is_ended_with_all_its_children() {
    let user = User::new();
    let cases = [
        ("time", "setsid sleep 987 & trap '' TERM; sleep 987", "still running after 15 s"),
        ("output", "yes", "printed more than"),
        ("memory", "head -c 900M /dev/zero | tail | sleep 987", "MiB of memory"),
        ("processes", "for _ in {1..200}; do sleep 987 & done; wait", "processes at once"),
    ];
    cases.iter().for_each(|(name, script, _)| drop(submit(&user, name, script)));
    let graded = submissions(&mut grade(&user, &cases.map(|(name, ..)| name)), 1);
    graded.iter().zip(cases).for_each(|(one, (.., cause))| assert_fails(one, &[2], cause));
    assert_eq!(user.processes(), []);
}

#[test]
fn a_failing_environment_is_tried_again_and_is_never_a_score() {
    let user = User::new();
    // The first three boots fail: both of the first submission's, and the first of the second's.
    let boots = user.path("boots");
    let programs =
        user.programs_with("etcd", &format!("echo >>{0}; [ $(/usr/bin/wc -l <{0}) -gt 3 ] || exit 1", boots.display()));
    submit(&user, "first", "");
    submit(&user, "second", "");
    let graded = submissions(grade(&user, &["first", "second", "--jobs", "1"]).env("LABRUN_PROGRAMS", programs), 3);
    assert_eq!((&graded[0]["status"], &graded[0]["score"]), (&"error".into(), &Value::Null));
    assert_eq!(steps_with(&graded[0], "error"), [1, 2]);
    assert_eq!(graded[1]["score"], 20, "{:#}", graded[1]);
}

#[test]
fn a_cluster_that_stops_says_why() {
    let user = User::new();
    let crash = "until [ -e ../crash ]; do /bin/sleep 0.1; done; echo 'panic: it broke'; /usr/bin/seq 50; exit 2";
    let programs = user.programs_with("kube-controller-manager", crash);
    copy_dir(&project("tests/labs/greeting"), &user.path("lab"));
    let (flag, wait) = (user.path("tmp/crash"), "while kubectl get namespaces; do sleep 0.1; done");
    user.write("lab/setup.sh", format!("touch '{0}'; {wait}; rm '{0}'; exit 1", flag.display()));
    submit(&user, "work", "");
    let graded = user.command(&["grade", "./lab", "work"]).env("LABRUN_PROGRAMS", programs).output().unwrap();
    Ran::from(graded).expect(3).says("the cluster stopped: kube-controller-manager ended").says("panic: it broke");
}

#[test]
fn a_time_out_on_a_machine_too_slow_for_kubectl_is_never_a_score() {
    let user = User::new();
    copy_dir(&project("tests/labs/greeting"), &user.path("lab"));
    edit(&user.path("lab/lab.yaml"), "timeout: 15", "timeout: 1");
    submit(&user, "work", "");
    let mut command = user.command(&["grade", "./lab", "work", "--format", "json"]);
    let graded = submissions(command.env("LABRUN_PROGRAMS", user.programs_with("kubectl", "sleep 987")), 3);
    assert_eq!(graded[0]["score"], Value::Null);
    assert!(graded[0].to_string().contains("so busy is this machine"), "{:#}", graded[0]);
}

#[test]
fn a_controller_that_acts_for_nobody_is_never_a_score() {
    let user = User::new();
    copy_dir(&project("tests/labs/greeting"), &user.path("lab"));
    let never = "title: A Secret has come\n        that: size(secrets) == 1\n        wait: 1";
    edit(&user.path("lab/lab.yaml"), "title: There is no Secret\n        that: size(secrets) == 0", never);
    submit(&user, "work", "");
    let graded = submissions(&mut user.command(&["grade", "./lab", "work", "--format", "json"]), 3);
    assert_eq!(graded[0]["score"], Value::Null);
    assert!(graded[0].to_string().contains("even with the lab's own files"), "{:#}", graded[0]);
}

#[test]
fn an_interrupted_run_keeps_its_results_and_leaves_nothing() {
    for how in [Signal::SIGINT, Signal::SIGKILL] {
        let user = User::new();
        submit(&user, "done", "");
        submit(&user, "slow", "sleep 987");
        let folders: &[&str] = if how == Signal::SIGINT { &["done", "slow"] } else { &["slow"] };
        let grading = grade(&user, folders).args(["--jobs", "1"]).spawn().unwrap();
        eventually("the slow script runs", || {
            user.processes().iter().any(|(_, command)| command.contains("sleep 987"))
        });
        signal(grading.id().cast_signed(), how);
        let ran = Ran::from(grading.wait_with_output().unwrap());
        if how == Signal::SIGKILL {
            eventually("every process ends", || user.processes().is_empty());
            continue;
        }
        assert_eq!(user.processes(), []);
        assert_eq!(fs::read_dir(user.path("tmp")).unwrap().count(), 0);
        let report = ran.expect(130).json();
        assert_eq!([&report["submissions"][0]["status"], &report["submissions"][1]["status"]], ["passed", "error"]);
    }
}

#[test]
fn a_kernel_without_landlock_needs_the_flag() {
    use std::os::unix::process::CommandExt;

    use nix::libc::{ENOSYS, SYS_landlock_create_ruleset};
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let user = User::new();
    submit(&user, "work", "");
    let on_old_kernel = |args: &[&str]| {
        let (calls, arch) =
            ([(SYS_landlock_create_ruleset, vec![])].into(), std::env::consts::ARCH.try_into().unwrap());
        let filter = SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32), arch);
        let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
        let mut command = grade(&user, args);
        // SAFETY: installing a compiled filter makes only system calls.
        unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) };
        Ran::from(command.output().unwrap())
    };
    on_old_kernel(&["work"]).expect(3).says("--unconfined");
    on_old_kernel(&["work", "--unconfined"]).expect(0).says("not fully confined");
}
