//! One learner takes op-scale, makes each common mistake, and gets out of it.

use std::fs;

use crate::common::{Ran, User, copy_dir, project};
use crate::{passing, read};

#[test]
fn each_common_mistake_has_its_own_message_and_a_way_out() {
    let user = User::new();
    let work = user.start("op-scale");
    let write_manifests = |step: &str| copy_dir(&project(&format!("labs/op-scale/steps/{step}/solution")), &work);
    let fails = |step: &str| user.run(&["check", step]).expect(1);

    let first = user.run(&["hint"]).expect(0).says("Hint 1 of 3");
    assert!(!first.stdout.contains("Hint 2"));
    user.run(&["hint"]).expect(0).says("Hint 2 of 3");
    user.run(&["hint", "wire-up"]).expect(0);
    user.run(&["hint"]).expect(0).says("Hint 3 of 3").says("last hint");
    user.run(&["solve", "3"]).expect(2).says("builds on step 1");

    write_manifests("wire-up");
    fails("1").says("written but not applied");
    user.sh(&read(project("labs/op-scale/steps/wire-up/solve.sh")));
    fs::rename(work.join("scale-paths.txt"), work.join("scale_paths.txt")).unwrap();
    fails("1").says("scale-paths.txt is missing, but there is scale_paths.txt");
    fs::rename(work.join("scale_paths.txt"), work.join("scale-paths.txt")).unwrap();

    write_manifests("read-scale");
    user.sh("kubectl create namespace op-scale; kubectl apply -f shard-a.yaml");
    user.sh("kubectl get shard a -o yaml >scale-initial.yaml");
    fails("2").says("It is the object itself; add --subresource=scale");
    user.sh("kubectl get shard a --subresource=scale -o yaml >in-time; kubectl scale shard a --replicas=5");
    user.sh("kubectl get shard a --subresource=scale -o yaml >scale-initial.yaml");
    fails("2").says("saved after the next step changed the value");
    let in_japanese = user.command(&["check", "2"]).env("LC_ALL", "ja_JP.UTF-8").output().unwrap();
    let in_japanese = Ran::from(in_japanese).expect(1).says("Shard を Scale として読む");
    assert!(
        in_japanese.stdout.replace(char::is_whitespace, "").contains("次のステップで値が変わった"),
        "{in_japanese:?}"
    );
    fs::rename(work.join("in-time"), work.join("scale-initial.yaml")).unwrap();

    user.run(&["solve", "4"]).expect(2).says("builds on step 3");
    fs::write(work.join("after-scale.txt"), "spec.replicas=5\nstatus.replicas=5\n").unwrap();
    user.run(&["solve", "4"]).expect(0).says("--subresource=status");
    fails("3").says("saved after the next step changed the value");

    // The moment is gone, and the object is stuck too. Steps 1 and 2 have never been seen to pass.
    user.sh(r#"kubectl patch shard a --type=merge -p '{"metadata": {"finalizers": ["lab.example/stuck"]}}'"#);
    user.sh("kubectl delete namespace op-scale --wait=false");
    let saved = read(work.join("scale-initial.yaml"));
    user.run(&["reset", "3"]).expect(0).says(".labrun-kept/1-reset-3: after-scale.txt scale-ready.yaml");
    assert_eq!(read(work.join("scale-initial.yaml")), saved);
    assert_eq!(
        user.sh("kubectl get shard a -o jsonpath='{.spec}{.status}{.metadata.finalizers}'"),
        r#"{"replicas":2}"#
    );
    // Nothing from before counts for the steps that were undone.
    copy_dir(&work.join(".labrun-kept/1-reset-3"), &work);
    fs::write(work.join("after-scale.txt"), "spec.replicas=5\nstatus.replicas=0\n").unwrap();
    assert_eq!(passing(&user), [1, 2]);
    user.sh("kubectl scale shard a --replicas=5");
    user.run(&["solve", "4"]).expect(0).says("2-solve-4: scale-ready.yaml");

    user.run(&["solve", "5"]).expect(0);
    let settled = read(work.join("hpa-status.txt"));
    for early in ["", "False/FailedGetScale"] {
        fs::write(work.join("hpa-status.txt"), format!("AbleToScale={early}\nREFERENCE=Shard/a\n")).unwrap();
        fails("5").says("read too early");
    }
    fs::write(work.join("hpa-status.txt"), settled).unwrap();

    for step in ["6", "7"] {
        user.run(&["solve", step]).expect(0);
    }
    user.sh("sed -i 3d typo-report.txt; kubectl get relay r --subresource=scale >>typo-report.txt || true");
    fails("7").says("add 2>&1");
    user.sh("kubectl get relay r --subresource=scale >>typo-report.txt 2>&1 || true");
    user.run(&["solve", "8"]).expect(0);

    // Two checks at once, each of which runs the learner's script on objects of its own.
    std::thread::scope(|scope| {
        for check in [(); 2].map(|()| scope.spawn(|| passing(&user))) {
            assert_eq!(check.join().unwrap(), [1, 2, 3, 4, 5, 6, 7, 8]);
        }
    });
    let status = user.run(&["status"]).expect(0).says("8 of 8 steps passed").says("10/10 3 of 3 hints");
    let solved = status.stdout.lines().filter(|line| line.ends_with("solved for you"));
    assert_eq!(solved.map(|line| line.split(' ').nth(1).unwrap()).collect::<Vec<_>>(), ["4", "5", "6", "7", "8"]);
}
