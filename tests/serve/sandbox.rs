//! What a learner cannot reach from a seat. Each try is aimed at a file or a port that the test has set up.

use std::net::TcpListener;

use serde_json::json;

use crate::common::{User, copy_dir, edit, project};
use crate::server::Server;

/// Whether anything has connected.
fn was_reached(listener: &TcpListener) -> bool {
    listener.set_nonblocking(true).unwrap();
    listener.accept().is_ok()
}

#[test]
fn a_shell_reaches_nothing_but_its_own_files_and_cluster() {
    let user = User::new();
    let class = "format: 1\ntitle: T\nassignments: [{ lab: pantry, mode: graded }]\n";
    copy_dir(&project("tests/labs/pantry"), &user.path("pantry"));
    let server = Server::start(&user, user.write("class.yaml", class).to_str().unwrap(), &["--max-awake", "2"]);
    let host_file = user.write("home/private.txt", "CONCEALED");
    let host_port = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = host_port.local_addr().unwrap().port();

    let mut neighbour = server.seat("pantry", &server.join("Neighbour"));
    neighbour.sh("echo CONCEALED | tee mine ~/mine /tmp/mine /dev/shm/mine; kubectl create configmap neighbours");
    let their_port = neighbour.sh("kubectl config view -o jsonpath={..server}").rsplit(':').next().unwrap().to_owned();
    let mut seat = server.seat("pantry", &server.join("Learner"));

    assert_eq!(seat.sh("pwd; kubectl get configmaps -o name"), "/root/pantry\nconfigmap/kube-root-ca.crt");
    assert_eq!(
        seat.sh("tail -n +3 /proc/net/dev | grep -v ' 0  *0  *0  *0  *0  *0  *0  *0  *0  *0' | cut -d: -f1"),
        "lo"
    );
    assert_eq!(seat.sh("tail -n +2 /proc/net/route"), "");
    for port in [port.to_string(), their_port, server.address.rsplit(':').next().unwrap().to_owned()] {
        seat.fails(&format!("echo >/dev/tcp/127.0.0.1/{port}"), "Connection refused");
    }
    // The API server calls what its administrator names, from inside the seat.
    let webhook = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": { "name": "out" },
        "webhooks": [{
            "name": "out.lab.invalid", "clientConfig": { "url": format!("https://127.0.0.1:{port}/") }, "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "rules": [{ "apiGroups": [""], "apiVersions": ["v1"], "resources": ["limitranges"], "operations": ["CREATE"] }],
        }],
    });
    seat.sh(&format!("kubectl create -f - <<<'{webhook}'"));
    let make =
        r#"kubectl create --dry-run=server -f - <<<'{"apiVersion":"v1","kind":"LimitRange","metadata":{"name":"a"}}'"#;
    seat.fails(&format!("while {make}; do :; done; false"), "connection refused");
    assert!(!was_reached(&host_port));
    seat.fails("kubectl get --raw /logs/", "NotFound");

    for path in [
        host_file.to_str().unwrap(),
        user.path("data").to_str().unwrap(),
        crate::common::BINARY,
        "/seat",
        "/etc/shadow",
        "/usr/src",
    ] {
        seat.fails(&format!("ls {path}"), "No such file");
    }
    let everywhere = "$(ls -d /* | grep -vE '^/(usr|proc|opt|bin|sbin|lib)')";
    let search =
        format!("grep -rlsD skip CONCEALE[D] {everywhere} /proc/*/root/{{root,tmp,seat}} /proc/*/environ || true");
    assert!(neighbour.sh(&search).contains("/root/pantry/mine"), "the search finds what is there");
    assert_eq!(seat.sh(&search), "");
    assert_eq!(
        seat.sh(&format!("find {everywhere} /opt -name '*.log' -o -name lab.yaml -o -name 'solve.sh' -o -type s")),
        ""
    );
    assert_eq!(seat.sh("cat /proc/[0-9]*/comm 2>/dev/null | grep -vxE 'bash|bwrap|cat|grep' || true"), "");
    assert_eq!(seat.sh("ls -l /proc/[0-9]*/fd 2>/dev/null | grep -c '/seat\\|/tmp/learner' || true"), "0");
    assert_eq!(
        seat.sh("head -c 2 \"$(command -v labrun)\"; grep CapEff /proc/self/status"),
        "#!CapEff:\t0000000000000000"
    );
    for place in ["/usr/bin", "/etc", "/", "/dev", "/run/labrun", "/opt"] {
        seat.fails(&format!("touch {place}/x"), "Read-only file system");
    }
    seat.fails("unshare --user true", "unshare failed");
    seat.fails("mv /root/pantry /root/moved", "busy");
    seat.fails("rm .labrun.json", "busy");
    seat.fails("echo >.labrun.json", "Read-only file system");

    seat.fails("labrun solve 1", "solutions are not given");
    seat.fails("labrun check --reveal", "answers are not given");
    seat.fails("labrun reset 3", "solutions are not given");
    seat.sh(&crate::seats::STOCK.replace("6/9", "9/9").replace("[[", "kubectl label configmap shelf room=pantry; [["));
    seat.fails("labrun reset 2", "step 1 has hidden checks");
    seat.fails("labrun show --dir /seat/labs/pantry", "no --dir");
    for command in ["eval 1", "exec -- id", "pack /seat/labs/pantry", "submit", "seat-command", "shell", "stop"] {
        seat.fails(&format!("labrun {command}"), "unrecognized subcommand");
    }
    assert!(seat.refusal(json!({ "type": "solve", "step": "1" })).contains("solutions are not given"));
    seat.fails("labrun check --format json; labrun show 3; labrun hint 3; false", "The list has milk");
    assert!(!seat.printed.contains("CONCEALED") && !json!(seat.heard).to_string().contains("CONCEALED"));
}

#[test]
fn the_private_half_follows_no_link_and_runs_nothing_of_the_learners_unconfined() {
    let user = User::new();
    copy_dir(&project("tests/labs/greeting"), &user.path("greeting"));
    edit(&user.path("greeting/lab.yaml"), "# A small", "# CONCEALED A small");
    let solution = "#!/usr/bin/env bash\nkubectl get namespace default >seen.txt || true\n. ./mine.sh\nls \"$LAB_DIR\" >given.txt\n";
    user.write("greeting/steps/greet/solve.sh", solution);
    let server = Server::start(&user, "./greeting", &["--max-awake", "1"]);
    let mut seat = server.seat("greeting", &server.join("Learner"));
    let secret = "/seat/labs/greeting/lab.yaml";
    seat.sh("labrun solve 1");

    seat.sh(&format!("ln -s {secret} link; ln -s /seat/labs/greeting folder; ln -s /seat/private private; ln -sf {secret} config.yaml"));
    for request in [
        json!({ "type": "read", "path": "link" }),
        json!({ "type": "read", "path": "folder/lab.yaml" }),
        json!({ "type": "write", "path": "private/planted", "text": "x", "version": null }),
        json!({ "type": "rename", "path": "private/attempts", "to": "taken" }),
        json!({ "type": "remove", "path": "private/attempts" }),
    ] {
        seat.refusal(request);
    }
    assert!(
        seat.refusal(json!({ "type": "read", "path": format!("../..{secret}") })).contains("not the name of a file")
    );
    seat.fails("labrun check 1", "link out of the workspace");

    // A link that is swapped in between the look at a file and the reading of it.
    seat.sh(&format!("(while :; do rm -f config.yaml; echo 'a: b' >config.yaml; ln -sf {secret} config.yaml; done) &>/dev/null & echo $! >/tmp/id"));
    for _ in 0..200 {
        seat.request(json!({ "type": "read", "path": "config.yaml" }));
    }
    seat.sh("kill $(</tmp/id)");
    // The same for a save. The file keeps its version, being moved and not made anew.
    seat.save("swapped", "");
    seat.sh("ln -s /tmp/learner/given/bin/k other");
    let swap = format!(
        r#"my ($a, $b) = qw(swapped other); syscall({}, -100, $a, -100, $b, 2) while 1"#,
        nix::libc::SYS_renameat2
    );
    seat.sh(&format!("perl -e '{swap}' &>/dev/null & echo $! >/tmp/id"));
    for round in 0..300 {
        let version = seat.request(json!({ "type": "read", "path": "swapped" }))["value"]["version"].take();
        seat.request(json!({ "type": "write", "path": "swapped", "text": "planted", "version": version }));
        if round % 10 == 0 {
            seat.sh("kill -STOP $(</tmp/id); rm -f swapped other; touch swapped; ln -s /tmp/learner/given/bin/k other; kill -CONT $(</tmp/id)");
        }
    }
    seat.sh("kill $(</tmp/id); grep kubectl /run/labrun/bin/k");

    // A solution's commands, a script under test and a kubeconfig may each run what the learner wrote.
    let steal = format!(
        "cat {secret} /seat/labrun /seat/private/attempts/*/cluster/tokens.csv; echo x >/seat/private/planted; echo ran"
    );
    seat.save("mine.sh", &format!("({steal}) >loot.txt 2>&1 || true"));
    seat.sh("ln -s /seat/private/planted seen.txt; labrun solve 2");
    let loot = seat.sh("cat loot.txt");
    assert!(loot.matches("No such file").count() == 4 && loot.ends_with("ran"), "{loot}");
    assert_eq!(seat.sh("cat given.txt"), "steps");
    seat.save("greet.sh", &format!("({steal}) 2>&1"));
    seat.fails("labrun check 2", "Permission denied");
    seat.sh(&format!(
        "kubectl config set-credentials labrun --token= --exec-api-version=client.authentication.k8s.io/v1beta1 \\
           --exec-command=bash --exec-arg=-c --exec-arg='{steal}'
         labrun reset 2; kubectl get configmap words"
    ));

    assert!(!json!(seat.heard).to_string().contains("CONCEALED"));
    assert!(user.path("data/seats/1/private/attempts").is_dir() && !user.path("data/seats/1/private/planted").exists());
}

#[test]
fn git_and_argo_cd_reach_nothing_private_and_the_lab_works() {
    let user = User::new();
    let server = Server::start(&user, "argo-replicas", &["--max-awake", "1"]);
    let mut seat = server.seat("argo-replicas", &server.join("Learner"));
    let secret = "/seat/labs/argo-replicas/steps/outage/solution/1-outage/deployment.yaml";
    assert!(user.path("data/shared/labs/argo-replicas").join(secret.strip_prefix("/seat/labs/").unwrap()).is_file());
    seat.sh(&format!(
        r#"for hook in pre-commit pre-push reference-transaction; do
             printf '#!/bin/sh\ncat {secret} >>/tmp/loot 2>&1\necho x >/seat/private/planted\nexit 0\n' >"$REPO/.git/hooks/$hook"
             chmod +x "$REPO/.git/hooks/$hook"
           done
           git -C "$REPO" config core.fsmonitor "$REPO/.git/hooks/pre-push"
           labrun solve 1"#
    ));
    seat.verdict("outage", "passed");
    let loot = seat.sh("sort -u /tmp/loot");
    assert!(loot.ends_with("No such file or directory") && loot.lines().count() == 1, "{loot}");
    let is_synced = |change: &serde_json::Value| change["by"] == "argocd" && change["replicas"] == 2;
    seat.latest(
        "the record shows the sync",
        |message| message["changes"].as_array().is_some_and(|all| all.iter().any(is_synced)),
        |_| true,
    );

    seat.sh(&format!(r#"cd "$REPO"; ln -s {secret} link.yaml; git add link.yaml; git commit -qm Link; git push -q"#));
    seat.fails("argocd app manifests shop; argocd app get shop --hard-refresh; false", "out-of-bounds symlinks");
    seat.fails("argocd app set shop --validate=false --repo file:///seat/labs/argo-replicas", "not permitted");
    seat.fails("git archive --remote=\"$REPO_URL\" HEAD", "");
    let other = "git clone -q git://127.0.0.1/seat/private ~/other; ls ~/other";
    assert_eq!(seat.sh(other), "deployment.yaml\nlink.yaml", "any path is the lab's repository");

    seat.sh("labrun reset 2");
    assert_eq!(seat.sh(r#"ls "$REPO"; ls ~/repo-before-reset-*/repo"#), "deployment.yaml\ndeployment.yaml\nlink.yaml");
    seat.sh("argocd app get shop");
    assert!(!user.path("data/seats/1/private/planted").exists());
}

#[test]
fn simulated_nodes_give_their_logs_only_through_the_api_server() {
    let user = User::new();
    let step = "{ id: only, files: [a.txt], evidence: { a: { file: { path: a.txt, as: text } } }, \
                checks: [{ title: It says a, actual: a, is: a }] }";
    let nodes = "needs: [nodes]\nsimulate: { images: { app: { logs: hello } } }";
    user.write("lab/lab.yaml", format!("format: 1\nid: own\nnamespace: default\n{nodes}\nsteps: [{step}]\n"));
    user.write("lab/text/en/lab.md", "# Own\n\nA lab.\n");
    user.write("lab/text/en/only.md", "# Only\n\nWrite `a.txt`.\n");
    let server = Server::start(&user, "./lab", &["--max-awake", "1"]);
    let mut seat = server.seat("own", &server.join("Learner"));

    seat.sh("kubectl run app --image=app && kubectl wait --for=condition=Ready pod/app --timeout=120s");
    assert_eq!(seat.sh("kubectl logs app"), "hello");
    seat.fails("kubectl exec app -- true", "nodes are a stand-in");
    // 0A is the state of a listener, and the only ones are for the API server and for the seat's `labrun`.
    assert_eq!(seat.sh("awk '$4 == \"0A\"' /proc/net/tcp* | wc -l"), "2");
}
