//! Machines that are not the developer's.

use std::fs;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::common::{BINARY, Ran, User, copy_dir};
use crate::{notes, program};

const NOBODY: u32 = 65534;

fn sh(user: &User, script: &str) {
    Ran::from(program(user, "bash").args(["-euc", script]).output().unwrap()).expect(0);
}

#[test]
fn an_ordinary_user_behind_a_proxy_with_a_read_only_cache_and_an_odd_path() {
    let (user, proxy) = (User::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let is_root = nix::unistd::geteuid().is_root();
    user.run(&["setup"]).expect(0);
    fs::copy(BINARY, user.path("labrun")).unwrap();
    copy_dir(Path::new(&notes()), &user.path("lab"));
    // The PATH holds no container engine for `doctor` to ask.
    sh(
        &user,
        r#"mkdir -p cache/labrun/programs empty state bin; ln -s "$(command -v bash)" bin/
        for folder in "$XDG_CACHE_HOME"/labrun/programs/{etcd,kube,jq}*[0-9]/; do
            cp -Rl "$folder" cache/labrun/programs 2>/dev/null || cp -Rf "$folder" cache/labrun/programs
        done
        find cache empty -type d -exec chmod 555 {} +; chmod -R a+rX lab; chmod 755 . bin labrun; chmod 777 home tmp state"#,
    );
    let command = |args: &[&str]| {
        let mut command: Command = program(&user, user.path("labrun"));
        command.args(args).env("XDG_CACHE_HOME", user.path("cache")).env("PATH", user.path("bin"));
        command.env_remove("NO_PROXY").env_remove("no_proxy").env_remove("LABRUN_PROGRAMS");
        for name in ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "ALL_PROXY"] {
            command.env(name, format!("http://{}", proxy.local_addr().unwrap()));
        }
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    let run = |args: &[&str]| Ran::from(command(args).output().unwrap());

    for args in [["start", "lab"].as_slice(), &["doctor"]] {
        let without_programs = command(args).env("XDG_CACHE_HOME", user.path("empty")).output().unwrap();
        Ran::from(without_programs).expect(3).says("make the cache writable");
    }
    let dir = "home/私の ラボ's $HOME";
    run(&["start", "lab", "--dir", dir]).expect(0);
    run(&["solve", "1", "--dir", dir]).expect(0);
    run(&["exec", "--", "kubectl", "get", "configmap", "first"]).expect(0);
    run(&["doctor"]).expect(0).says("Kubernetes v1.").says("私の");
    run(&["check", "1"]).expect(0);
    run(&["stop", "--delete"]).expect(0);
    assert!(user.path(dir).join("first.txt").exists());
    proxy.set_nonblocking(true).unwrap();
    assert!(proxy.accept().is_err(), "something went to the proxy");
    sh(&user, "find cache empty -type d -exec chmod 755 {} +");
}

#[test]
fn a_full_disk_is_an_error_and_loses_nothing() {
    let user = User::new();
    let script = r#"
        mkdir disk; mount -t tmpfs -o size=300m tmpfs disk
        export XDG_STATE_HOME=$PWD/disk/state
        labrun=$1
        trap 'rm -f disk/filler; "$labrun" stop --delete' EXIT
        exits() { local code=0; "$labrun" "${@:2}" || code=$?; [ "$code" = "$1" ] || { echo "${*:2} exited $code"; exit 1; }; }
        exits 0 start "$2" --dir disk/work
        exits 0 solve 1
        echo 'my own' >disk/work/second.txt
        cat /dev/zero >disk/filler || true
        for command in check 'solve 2' 'reset 1' 'exec true' start; do
            exits 3 $command 2>said
            grep -qE 'is full|No space left' said || { cat said; exit 1; }
        done
        # It would answer requests without recording them, so it has to stop.
        for _ in {1..600}; do if compgen -G 'disk/state/labrun/attempts/*/cluster/ready' >/dev/null; then sleep 0.1; fi; done
        if compgen -G 'disk/state/labrun/attempts/*/cluster/ready'; then exit 1; fi
        rm disk/filler
        exits 0 start
        exits 0 check 1
        grep -q 'my own' disk/work/second.txt
        exits 0 solve 2
    "#;
    let mut unshare = program(&user, "unshare");
    unshare.args(["--map-root-user", "--mount", "bash", "-euc", script, "full-disk", BINARY, &notes()]);
    Ran::from(unshare.output().unwrap()).expect(0);
}
