//! `kill -9` at seeded random moments. `LABRUN_TEST_SEED` tries other moments.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};

use crate::common::{User, eventually, signal};
use crate::{attempt_dir, notes, passing};

fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("LABRUN_TEST_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// Kills those of the user's processes whose command line holds `victim`, and says how many there were.
fn kill(user: &User, victim: &str) -> usize {
    let victims = user.processes().into_iter().filter(|(_, command)| command.contains(victim));
    victims.map(|(pid, _)| signal(pid, Signal::SIGKILL)).count()
}

/// Runs a command, and after `delay` kills everything, as a reboot would.
fn reboot_during(user: &User, args: &[&str], delay: Duration) {
    let mut command = user.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(delay);
    command.kill().unwrap();
    command.wait().unwrap();
    eventually("no process is left", || kill(user, "") == 0);
}

#[test]
fn whichever_process_is_killed_nothing_acknowledged_is_lost() {
    let (user, mut random) = (User::new(), random());
    user.start(&notes());
    user.run(&["solve", "1"]).expect(0);
    let mut saved: Vec<String> = Vec::new();

    for (round, victim) in
        ["bin/etcd", "bin/kube-apiserver", "bin/kube-controller-manager", " supervise ", "labrun check", ""]
            .into_iter()
            .enumerate()
    {
        let (busy, done) = (AtomicBool::new(false), AtomicBool::new(false));
        let work = || {
            let mut names = Vec::new();
            for name in (0..).map(|count| format!("note-{round}-{count}")).take_while(|_| !done.load(Ordering::SeqCst))
            {
                if user.run(&["exec", "--", "kubectl", "--request-timeout=10s", "create", "configmap", &name]).code
                    == Some(0)
                {
                    names.push(name);
                    busy.store(true, Ordering::SeqCst);
                }
                let checked = user.run(&["check", "1"]);
                assert!(matches!(checked.code, None | Some(0 | 3)), "a crash is never a failed step: {checked:?}");
            }
            names
        };
        std::thread::scope(|scope| {
            let worker = scope.spawn(work);
            eventually("the learner is at work", || busy.load(Ordering::SeqCst));
            std::thread::sleep(Duration::from_millis(random.u64(..400)));
            eventually("there is such a process", || kill(&user, victim) > 0 || worker.is_finished());
            done.store(true, Ordering::SeqCst);
            saved.extend(worker.join().unwrap());
        });

        user.run(&["start", "--no-shell"]).expect(0).says("1 of 2 steps passed");
        let objects = user.sh("kubectl get configmaps -o name");
        let history = std::fs::read(attempt_dir(&user).join("cluster/audit/audit.log")).unwrap();
        let history = String::from_utf8_lossy(&history);
        for name in &saved {
            assert!(objects.contains(&format!("/{name}\n")), "{name} is lost after killing `{victim}`");
            assert!(history.contains(&format!("\"{name}\"")), "{name} has no history after killing `{victim}`");
        }
        assert_eq!(passing(&user), [1], "after killing `{victim}`");
    }
}

#[test]
fn a_reboot_during_start_solve_or_reset_is_recovered_from() {
    let (user, mut random, lab) = (User::new(), random(), notes());
    user.run(&["setup"]).expect(0);
    reboot_during(&user, &["start", &lab, "--dir", "work"], Duration::from_millis(random.u64(..3000)));
    let started = Instant::now();
    let work = user.start(&lab);
    let boot = started.elapsed();
    user.run(&["solve", "1"]).expect(0);

    user.write("work/second.txt", "my own");
    reboot_during(&user, &["solve", "2"], boot.mul_f64(random.f64() / 10.0));
    reboot_during(&user, &["reset", "2"], boot.mul_f64(random.f64()));
    user.start(&lab);
    user.run(&["solve", "2"]).expect(0);
    assert_eq!(passing(&user), [1, 2]);
    let mut files = walkdir::WalkDir::new(work).into_iter().flatten();
    assert!(files.any(|entry| std::fs::read(entry.path()).is_ok_and(|content| content == b"my own")));

    // Nothing else that a start needs can expire: every user has a token, not a certificate.
    let certificate =
        |name: &str| CertificateDer::from_pem_file(attempt_dir(&user).join("cluster").join(name)).unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(certificate("authority.crt")).unwrap();
    #[expect(deprecated, reason = "labrun uses ring")]
    let provider = rustls::crypto::ring::default_provider();
    let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.into()).build().unwrap();
    let in_ten_years = UnixTime::since_unix_epoch(Duration::from_secs(UnixTime::now().as_secs() + 3650 * 86_400));
    let server = "127.0.0.1".try_into().unwrap();
    verifier.verify_server_cert(&certificate("serving.crt"), &[], &server, &[], in_ten_years).unwrap();
    assert!(!user.sh("kubectl config view --raw").contains("client-certificate"));
}
