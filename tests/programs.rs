//! Fetching the pinned programs.
#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use common::{Ran, User};

fn setup(user: &User) -> Command {
    let mut command = user.command(&["setup"]);
    command
        .env("XDG_CACHE_HOME", user.path("cache"))
        .env_remove("LABRUN_PROGRAMS")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

#[test]
fn a_package_with_another_digest_is_not_unpacked() {
    let user = User::new();
    user.write("mirror/linux-64/kubernetes-server-1.34.3-h6950dcc_0.conda", "not the pinned build");
    Ran::from(setup(&user).env("LABRUN_CHANNEL", user.path("mirror")).output().unwrap())
        .expect(3)
        .says("not the pinned");
    assert!(fs::read_dir(user.path("cache/labrun/programs")).unwrap().all(|entry| !entry.unwrap().path().is_dir()));
}

#[test]
fn a_killed_download_and_two_at_once_end_with_whole_programs() {
    let user = User::new();
    let mirror = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/channel", mirror.local_addr().unwrap());
    let mut stalled = setup(&user).env("LABRUN_CHANNEL", url).env("NO_PROXY", "127.0.0.1").spawn().unwrap();
    let (mut connection, _) = mirror.accept().unwrap();
    connection.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\nthe start of it").unwrap();
    stalled.kill().unwrap();
    stalled.wait().unwrap();

    let both = [setup(&user).spawn().unwrap(), setup(&user).spawn().unwrap()];
    let said = both.map(|setup| Ran::from(setup.wait_with_output().unwrap()).expect(0).stderr).concat();
    assert_eq!(said.matches("Fetching kubernetes-server").count(), 1, "{said}");
    let jq = Command::new(user.path("cache/labrun/programs/jq-1.8.2/bin/jq"))
        .args(["-n", r#""a" | test("A"; "i")"#])
        .output();
    assert_eq!(jq.unwrap().stdout, b"true\n");
}
