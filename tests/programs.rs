//! Fetching the pinned programs.
#![allow(clippy::unwrap_used)]

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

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

/// Runs `setup` against a mirror that gives these replies in turn. Also gives the time before each later request.
fn setup_with_replies(replies: &'static [&str]) -> (Ran, Vec<Duration>) {
    let user = User::new();
    let mirror = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/channel", mirror.local_addr().unwrap());
    let (sender, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for (connection, reply) in mirror.incoming().zip(replies.iter().cycle()) {
            let connection = connection.unwrap();
            BufReader::new(&connection).lines().find(|line| line.as_ref().unwrap().is_empty());
            sender.send(Instant::now()).unwrap();
            write!(&connection, "HTTP/1.1 {reply}\r\nContent-Length: 9\r\n\r\n").unwrap();
        }
    });
    let ran = Ran::from(setup(&user).env("LABRUN_CHANNEL", url).env("NO_PROXY", "127.0.0.1").output().unwrap());
    let times = Vec::from_iter(requests.try_iter());
    (ran, times.windows(2).map(|pair| pair[1] - pair[0]).collect())
}

#[test]
fn a_download_backs_off_and_waits_as_long_as_it_is_told() {
    // The second reply ends before its body does.
    let (ran, pauses) = setup_with_replies(&["429 Too Many Requests\r\nRetry-After: 3", "200 OK", "502 Bad Gateway"]);
    ran.expect(3).says("Trying again in 3 s").says("429 Too Many Requests").says("LABRUN_CHANNEL");
    assert_eq!(pauses.len(), 3);
    assert!(pauses.iter().zip([3, 2, 4]).all(|(pause, least)| pause.as_secs() >= least), "{pauses:?}");
}

#[test]
fn a_download_is_not_repeated_in_vain() {
    let (ran, pauses) = setup_with_replies(&["404 Not Found"]);
    ran.expect(3).says("the server answered 404 Not Found");
    assert_eq!(pauses, []);
    let (ran, pauses) = setup_with_replies(&["503 Service Unavailable\r\nRetry-After: 3600"]);
    ran.expect(3).says("asks you to wait 60 minutes");
    assert_eq!(pauses, []);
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
