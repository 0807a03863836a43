//! A learner who takes too much hurts only themselves.

use serde_json::json;

use crate::common::User;
use crate::lab;
use crate::server::Server;

#[test]
fn each_limit_stops_its_learner_and_leaves_the_seat_and_its_neighbour_working() {
    let user = User::new();
    let server = Server::start(&user, &lab("notes"), &["--max-awake", "2"]);
    let [mut seat, mut neighbour] = ["Greedy", "Neighbour"].map(|name| server.seat("notes", &server.join(name)));
    neighbour.sh("sleep 1000 &>/dev/null & echo $! >/tmp/id");
    seat.sh("kubectl create configmap kept");

    // It is bounded, so that a broken limit fails the test and not the machine.
    seat.type_line("for i in {1..2000}; do sleep 1000 & done");
    seat.notice("more than 128 processes");
    assert_eq!(seat.sh("cat /proc/[0-9]*/comm 2>/dev/null | grep -c sleep || true"), "0");
    let threads = "threads->create({ stack_size => 65536 }, sub { sleep 99 }) or die for 1 .. 600";
    seat.fails(&format!("perl -Mthreads -e '{threads}'"), "pthread_create returned 11");

    seat.fails(
        r#"perl -e '$n = 700 << 20; vec($a, $_ << 12, 8) = 1 for reverse 0 .. $n >> 12; sleep 100'; false"#,
        "Killed",
    );
    seat.notice("512 MiB of memory");

    seat.fails("head -c 70M /dev/zero >big", "File too large");
    seat.fails("rm big; head -c 40M /dev/zero | tee /tmp/a >/tmp/b", "No space left");
    seat.sh("rm /tmp/a /tmp/b");
    seat.type_line(
        "mkdir ~/locked; for i in {1..8}; do head -c 40M /dev/zero >~/locked/$i; done; chmod 0 ~/locked; sleep 1000",
    );
    seat.notice("more than 256 MiB");
    seat.fails("echo more >more", "File too large");
    assert!(seat.refusal(json!({ "type": "write", "path": "a", "text": "a", "version": null })).contains("256 MiB"));
    seat.sh("chmod 700 ~/locked; rm -r ~/locked");
    seat.notice("room again");
    seat.close_terminal();
    seat.heard.clear();
    seat.type_line("for i in {1..8}; do exec {n}>~/gone; rm ~/gone; head -c 40M /dev/zero >&$n; done; sleep 1000");
    seat.notice("more than 256 MiB");
    seat.notice("room again");

    seat.type_line("yes");
    seat.until("it prints", |seat, _| seat.printed.len() > 100_000);
    seat.save("first.yaml", "while it prints");
    assert_eq!(neighbour.sh("kill -0 $(</tmp/id); echo fine >fine; labrun solve 1 >/dev/null 2>&1; cat fine"), "fine");
    seat.close_terminal();
    assert_eq!(seat.sh("kubectl get configmap kept -o name"), "configmap/kept");

    seat.type_line("echo exit >~/.bashrc; chmod 0 ~ .; exit");
    seat.until("the terminal ends", |_, message| message["ids"] == json!([]));
    seat.request(json!({ "type": "open-terminal", "columns": 80, "rows": 24 }));
    seat.until("the next ends too", |_, message| message["ids"] == json!([]));
    seat.sh("rm ~/.bashrc");
}
