//! The machines and networks that the server starts on.

use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::common::{BINARY, Ran, User, cache};
use crate::lab;
use crate::server::Server;

#[test]
fn an_ordinary_user_with_no_bubblewrap_can_serve_and_remove_a_seat() {
    let user = User::new();
    user.run(&["setup", "--web", "--copy-to", "programs"]).expect(0);
    std::fs::copy(BINARY, user.path("labrun")).unwrap();
    let mut command = Command::new(user.path("labrun"));
    command.args(["serve", "op-scale", "--listen", "127.0.0.1:0", "--data", "home/data", "--max-awake", "1"]);
    command
        .env_clear()
        .current_dir(user.path(""))
        .env("HOME", user.path("home"))
        .env("LABRUN_PROGRAMS", user.path("programs"));
    if nix::unistd::geteuid().is_root() {
        assert!(Command::new("chown").args(["-R", "4321"]).arg(user.path("")).status().unwrap().success());
        command.uid(4321).gid(4321);
    }
    let server = Server::run(command);
    let mut seat = server.seat("op-scale", &server.join("Learner"));
    assert!(seat.sh("tr '\\0' ' ' </proc/1/cmdline").starts_with("/seat/programs/bin/bwrap"));
    seat.sh("labrun solve 1; jq --version; mkdir -p a/b; chmod 0 a/b a");
    seat.fails("ls /seat", "No such file");
    seat.verdict("wire-up", "passed");
    server.ask("POST /api/class/orders", &server.instructor(), json!({ "order": "remove", "learner": 1 })).json();
    assert!(user.path("home/data/seats").is_dir() && !user.path("home/data/seats/1").exists());
}

#[test]
fn where_the_sandbox_cannot_start_it_says_how_to_mend_that_and_serves_nothing() {
    let user = User::new();
    user.run(&["setup", "--web"]).expect(0);
    let own = user.command(&[]);
    let mut command = Command::new(cache().join("labrun/programs/bubblewrap-0.11.1/bin/bwrap"));
    command.args("--unshare-user --disable-userns --uid 1 --gid 1 --cap-drop ALL --dev-bind / /".split(' '));
    command.args([BINARY, "serve", &lab("notes"), "--listen", "127.0.0.1:0"]);
    command.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let refused = Ran::from(command.output().unwrap()).expect(3).says("a seat's sandbox cannot start here: bwrap");
    assert_eq!(refused.says("AppArmor").stdout, "");
}

#[test]
fn it_serves_tls_and_refuses_what_it_cannot_serve() {
    let (user, notes) = (User::new(), lab("notes"));
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    user.write("chain.pem", made.cert.pem());
    user.write("key.pem", made.signing_key.serialize_pem());
    let server = Server::start(&user, &notes, &["--tls-cert", "chain.pem", "--tls-key", "key.pem", "--max-awake", "1"]);
    let origin = format!("https://{}", server.address);
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--include", "--noproxy", "*", "--cacert"]).arg(user.path("chain.pem"));
    curl.args(["--header", &format!("Origin: {origin}"), "--header", "Content-Type: application/json"]);
    curl.args(["--data", &json!({ "secret": server.instructor_link }).to_string(), &format!("{origin}/api/enter")]);
    Ran::from(curl.output().unwrap())
        .expect(0)
        .says("HttpOnly; SameSite=Strict; Secure")
        .says(r#"{"role":"instructor"}"#);

    let serve = |lab: &str, flags: &[&str]| user.run(&[&["serve", lab], flags].concat());
    let anywhere = ["--listen", "127.0.0.1:0"];
    serve(&notes, &["--listen", &server.address]).expect(3).says("choose another address or port");
    serve(&notes, &["--listen", "0.0.0.0:0"]).expect(2).says("--url");
    serve(&notes, &["--tls-cert", "key.pem", "--tls-key", "chain.pem"]).expect(2).says("each in PEM");
    serve(&notes, &[&anywhere[..], &["--data", "."]].concat()).expect(2).says("holds other files");
    serve(&lab("real-pod"), &anywhere).expect(2).says("a seat has no containers");
    user.write(
        "class.yaml",
        "format: 1\ntitle: T\nassignments:\n  - { lab: op-scale, mode: graded }\n  - { lab: op-scael, mode: graded }\n",
    );
    serve("class.yaml", &anywhere).expect(2).says("class.yaml:5: `op-scael` is neither").says("op-scale");
}
