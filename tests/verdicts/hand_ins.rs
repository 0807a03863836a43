//! From the learners' copy of a lab, through `submit`, to marks.

use std::fs;

use serde_json::{Value, json};

use crate::common::{User, copy_dir, edit};
use crate::with_lab;

const STOCK: &str =
    "kubectl create configmap shelf --from-literal=fruit=$(labrun show 1 | grep -owE 'fig|lime|plum|pear' | head -1)";
const COOK: &str = "kubectl create serviceaccount cook; kubectl create token cook >token.txt";

fn scores(submission: &Value) -> Value {
    submission["steps"].as_array().unwrap().iter().map(|step| step["score"].clone()).collect()
}

fn graded(user: &User, args: &[&str]) -> Vec<Value> {
    user.run(&[&["grade"], args, &["--format", "json"]].concat()).json()["submissions"].as_array().unwrap().clone()
}

fn submit(user: &User, name: &str) -> Value {
    user.run(&["submit", "--output", name, "--format", "json"]).expect(0).json()["submissions"][0].clone()
}

#[test]
fn a_packed_lab_is_done_handed_in_and_graded_with_its_hidden_checks() {
    let user = with_lab("pantry");
    user.write("lab/starter/logo.png", b"\x89PNG\r\n\0\xff{{");
    user.write("lab/starter/chart/.helmignore", "*.tmp\r\n");
    user.run(&["pack", "./lab", "--output", "lab/copy"]).expect(2).says("inside the lab");
    user.run(&["pack", "./lab", "--output", "copy"]).expect(0).says("Hidden checks: 4");
    for entry in walkdir::WalkDir::new(user.path("copy")).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        assert!(!String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).contains("CONCEALED"), "{entry:?}");
    }
    user.run(&["pack", "./lab"]).expect(0);
    let work = user.start("./pantry.zip");
    for file in ["logo.png", "chart/values.tpl", "chart/.helmignore"] {
        assert_eq!(fs::read(work.join(file)).unwrap(), fs::read(user.path("lab/starter").join(file)).unwrap());
    }
    user.run(&["show", "1"]).expect(0).says("1 hidden check");
    user.run(&["solve", "1"]).expect(2).says("no solutions");
    user.run(&["reset", "2"]).expect(2).says("no solutions");
    user.run(&["test", "./pantry.zip"]).expect(2).says("learners' copy");

    user.sh(STOCK);
    user.run(&["check", "1"]).expect(1).says("6/9").says("1 hidden check");
    user.run(&["status"]).expect(0).says("6/9");
    assert_eq!(scores(&submit(&user, "begun.zip")), json!([6, 0, 0]));
    copy_dir(&user.path("lab/steps/list/solution"), &work);
    user.sh(&format!("kubectl label configmap shelf room=pantry; {COOK}; kubectl apply -f list.yaml"));
    user.sh(r#"cp "$KUBECONFIG" kubeconfig; grep token kubeconfig >line.txt; echo PRIVATE >.env"#);
    user.run(&["submit", "--git", "--output", "done.zip"]).expect(0).says("23/23").says("not in a Git repository");
    let record = fs::read_to_string(work.join("hand-in.labrun")).unwrap();
    let read = |name: &str| fs::read_to_string(work.join(name)).unwrap();
    let (own, issued) = (read("line.txt"), read("token.txt"));
    let root = user.path("").display().to_string();
    for secret in
        [own.split('"').nth(3).unwrap(), issued.trim().rsplit('.').next().unwrap(), "PRIVATE", "clusters", &root]
    {
        assert!(!record.contains(secret), "{secret}");
    }
    copy_dir(&work, &user.path("edited"));
    edit(&user.path("edited/list.yaml"), "milk", "tea");

    user.sh("kubectl create clusterrolebinding wide --clusterrole=admin --serviceaccount=default:cook
        kubectl patch configmap shelf -p '{\"data\": {\"more\": \"yes\"}}'; echo '#!/bin/sh' >echo.sh");
    assert_eq!(submit(&user, "sloppy.zip")["status"], "passed");
    user.run(&["stop", "--delete"]).expect(0);

    let class = graded(&user, &["./lab", "begun.zip", "done.zip", "edited", "sloppy.zip"]);
    assert_eq!(class.iter().map(scores).collect::<Value>(), json!([[7, 0, 0], [10, 10, 10], [10, 10, 10], [9, 0, 6]]));
    for submission in &class {
        let notes = submission["notes"].to_string();
        assert!(
            submission["judged"] == "hand-in" && notes.contains("same cluster") && !notes.contains("version"),
            "{notes}"
        );
        assert_eq!(
            notes.contains("differ from the record, which is what was graded: list.yaml."),
            submission["name"] == "edited"
        );
    }
    let feedback = &graded(&user, &["./pantry.zip", "sloppy.zip"])[0];
    assert!(
        feedback["score"] == 23 && feedback["notes"].to_string().contains("hidden checks of steps 1, 2, 3"),
        "{feedback}"
    );
    user.write("roster.csv", "Student,ID,SIS Login ID\nA,1,done\nB,2,edited\n");
    let marks = ["--roster", "roster.csv", "--format", "canvas"];
    user.run(&[&["grade", "./lab", "done.zip", "edited"], &marks[..]].concat())
        .expect(0)
        .says("Perhaps shared, and marked as usual (2)")
        .says("With other notes (1)");
    user.run(&["grade", "./pantry.zip", "done.zip", "--output", "copy.json"]).expect(0);
    user.run(&[&["report", "copy.json"], &marks[..]].concat())
        .expect(2)
        .says("hidden checks of `done` were not judged");

    // Neither a later archive with some of the files nor a late loose one takes the hand-in's place.
    let scripts = user.path("download/a_101_9002_scripts.zip");
    user.write("download/a_101_9001_pantry-hand-in.zip", fs::read(user.path("begun.zip")).unwrap());
    user.write("download/a_LATE_101_9003_list.yaml", "kind: ConfigMap");
    let mut archive = zip::ZipWriter::new(fs::File::create(scripts).unwrap());
    archive.start_file("echo.sh", zip::write::SimpleFileOptions::default()).unwrap();
    archive.finish().unwrap();
    let chosen = &graded(&user, &["./lab", "download"])[0];
    assert_eq!(json!([chosen["judged"], chosen["score"], chosen["late"]]), json!(["hand-in", 7, null]));
    assert_eq!(user.processes(), []);
}

#[test]
fn a_hand_in_is_judged_by_the_instructors_lab_and_with_no_cluster() {
    let user = with_lab("pantry");
    copy_dir(&user.path("lab"), &user.path("theirs"));
    edit(&user.path("theirs/lab.yaml"), "has: { room: pantry }", "has: {}");
    edit(&user.path("theirs/lab.yaml"), "actual: shelf.metadata.labels", "actual: shelf.metadata");
    user.run(&["start", "./theirs", "--dir", "work", "--no-shell", "--seed", "1"]).expect(0);
    user.sh(STOCK);
    user.run(&["solve", "2"]).expect(0);
    assert_eq!(scores(&submit(&user, "a.zip")), json!([9, 0, 0]));
    user.run(&["stop", "--delete"]).expect(0);

    let lab = user.path("lab/lab.yaml");
    edit(&lab, "      - { title: It is short, points: 2, hidden: true, script: short.sh }\n", "");
    let without_programs = |more: &[&str]| {
        let mut command = user.command(&[&["grade", "./lab", "a.zip", "--format", "json"], more].concat());
        crate::common::Ran::from(command.env("LABRUN_PROGRAMS", user.path("home")).output().unwrap()).expect(1).json()["submissions"][0].clone()
    };
    let submission = without_programs(&[]);
    assert_eq!((scores(&submission), &submission["steps"][1]["solved"]), (json!([7, 0, 0]), &json!(true)));
    let notes = submission["notes"].to_string();
    assert!(notes.contains("another version of the lab") && notes.contains("passed step 1, unlike"), "{notes}");
    assert_eq!(scores(&without_programs(&["--credit-solved"])), json!([7, 10, 0]));

    let unjudged = |more: &[&str], why: &str| {
        let submission = without_programs(more);
        assert!(
            submission["score"].is_null() && submission["error"]["message"].as_str().unwrap().contains(why),
            "{submission}"
        );
    };
    user.write("seeds.csv", "a,another\n");
    unjudged(&["--seeds", "seeds.csv"], "made with the seed 1");
    edit(&lab, "name: shelf }", "name: cupboard }");
    unjudged(&[], "no record of the ConfigMap cupboard");
    edit(&lab, "id: pantry", "id: larder");
    unjudged(&[], "for the lab pantry, not larder");
}

#[test]
fn files_alone_earn_only_what_they_show() {
    let user = with_lab("pantry");
    edit(&user.path("lab/lab.yaml"), "{ choice: [fig, lime, plum, pear] }", "{ cel: \"'fig'\" }");
    fs::create_dir(user.path("empty")).unwrap();
    copy_dir(&user.path("lab/steps/list/solution"), &user.path("right"));
    copy_dir(&user.path("right"), &user.path("half"));
    fs::remove_file(user.path("half/echo.sh")).unwrap();
    let class = graded(&user, &["./lab", "empty", "half", "right"]);
    assert_eq!(class.iter().map(scores).collect::<Value>(), json!([[0, 0, 0], [0, 0, 4], [0, 0, 10]]));
    assert!(class.iter().all(|one| one["judged"] == "files" && one["steps"][1]["needs_hand_in"] == true));
    assert_eq!(graded(&user, &["./lab", "right", "--require-hand-in"])[0]["score"], 0);

    // A file that only has to be there shows no work either.
    let lab = fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    user.write(
        "lab/lab.yaml",
        lab.split_once("  - id: list").unwrap().0.replace("  - id: cook\n", "  - id: cook\n    files: [echo.sh]\n"),
    );
    fs::copy(user.path("lab/steps/cook/solve.sh"), user.path("lab/steps/cook/replay.sh")).unwrap();
    assert_eq!(scores(&graded(&user, &["./lab", "right"])[0]), json!([0, 0]));
}

#[test]
fn a_file_that_the_replay_uses_decides_its_step() {
    let user = with_lab("pantry");
    edit(&user.path("lab/lab.yaml"), "{ choice: [fig, lime, plum, pear] }", "{ cel: \"'fig'\" }");
    let lab = fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    let step = "  - id: stock\n    files: [fruit.txt]\n    evidence: { shelf: { object: { apiVersion: v1, kind: ConfigMap, name: shelf } } }\n    \
        checks: [{ title: It has figs, that: 'shelf.data.fruit == \"fig\"' }]\n";
    user.write("lab/lab.yaml", lab.split_once("  - id: stock").unwrap().0.to_owned() + step);
    for folder in ["lab/steps/cook", "lab/steps/list"] {
        fs::remove_dir_all(user.path(folder)).unwrap();
    }
    for file in ["lab/tests.yaml", "lab/text/en/cook.md", "lab/text/en/list.md"] {
        fs::remove_file(user.path(file)).unwrap();
    }
    user.write("lab/steps/stock/replay.sh", "kubectl create configmap shelf --from-file=fruit=fruit.txt");
    user.write("lab/steps/stock/solution/fruit.txt", "fig");
    user.write("lab/text/en/stock.md", "# Stock the shelf\n\nMake the ConfigMap shelf from fruit.txt.\n");
    user.write("right/fruit.txt", "fig");
    user.write("wrong/fruit.txt", "nut");
    assert_eq!(graded(&user, &["./lab", "right", "wrong"]).iter().map(scores).collect::<Value>(), json!([[10], [0]]));

    // What a wrong file made is not in the way of the next step.
    let one_step = fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    user.write("lab/lab.yaml", one_step.clone() + &step.replace("stock", "count").replace("fruit.txt", "count.txt"));
    user.write("lab/text/en/count.md", "# Count\n\nWrite count.txt.\n");
    user.write("lab/steps/count/replay.sh", "cat count.txt");
    for folder in ["lab/steps/count/solution", "wrong"] {
        user.write(&format!("{folder}/count.txt"), "1");
    }
    assert_eq!(scores(&graded(&user, &["./lab", "wrong"])[0]), json!([0, 10]));
    user.write("lab/lab.yaml", one_step);
    fs::remove_dir_all(user.path("lab/steps/count")).unwrap();
    fs::remove_file(user.path("lab/text/en/count.md")).unwrap();

    let regardless = "echo done >>fruit.txt; kubectl create configmap shelf --from-literal=fruit=fig";
    user.write("lab/steps/stock/replay.sh", regardless);
    user.write("lab/steps/stock/solve.sh", regardless);
    user.run(&["test", "./lab", "--seed", "1"]).expect(1).says("files hold only `x` scores 10 in step stock");
}

#[test]
fn test_proves_hand_ins_and_finds_points_for_nothing() {
    let user = with_lab("pantry");
    let test = || user.run(&["test", "./lab", "--seed", "1"]);
    test().expect(0).says("✓ hand-in").says("needs a hand-in: stock, cook").says("✓ nothing done");

    // It holds at the start, not once step 1 is done, and again after its own solution.
    fs::remove_file(user.path("lab/tests.yaml")).unwrap();
    let lab = fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    let (start, _) = lab.split_once("  - id: cook").unwrap();
    let tidy = "  - id: cook\n    evidence: { all: { object: { apiVersion: v1, kind: ConfigMap, selector: room=pantry } } }\n    \
        checks: [{ title: The pantry is empty, that: size(all) == 0 }]\n";
    user.write(
        "lab/lab.yaml",
        start.replace("actual: shelf.metadata.labels, has: { room: pantry }", "that: size(shelf) > 0") + tidy,
    );
    user.write("lab/steps/cook/solve.sh", "kubectl label configmap shelf room-");
    fs::remove_dir_all(user.path("lab/steps/list")).unwrap();
    fs::remove_file(user.path("lab/text/en/list.md")).unwrap();
    test().expect(1).says("a hand-in with no work in it scores 10 in step cook");

    edit(&user.path("lab/lab.yaml"), "that: size(shelf.data) == 1", "script: short.sh");
    user.write("lab/short.sh", "kubectl get configmap shelf 2>/dev/null || { echo It is not there.; exit 1; }");
    test().expect(1).says("the hidden check's short.sh asks the cluster");
}

#[test]
fn a_run_that_is_compared_with_the_cluster_is_the_recorded_one() {
    let user = with_lab("pantry");
    let lab = fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    let step = "  - id: list\n    files: [echo.sh]\n    evidence:\n      shelf: { object: { apiVersion: v1, kind: ConfigMap, name: shelf } }\n      \
        runs: { run: { script: echo.sh, cases: [{ args: ['{{ word }}'] }] } }\n    \
        checks: [{ title: It prints the uid, that: 'runs[0].stdout == word + shelf.metadata.uid' }]\n";
    user.write("lab/lab.yaml", lab.split_once("  - id: list").unwrap().0.to_owned() + step);
    user.start("./lab");
    user.sh(STOCK);
    for (name, field) in [("right.zip", "uid"), ("wrong.zip", "name")] {
        user.write("work/echo.sh", format!("kubectl get configmap shelf -o jsonpath=\"$1{{.metadata.{field}}}\""));
        submit(&user, name);
    }
    let class = graded(&user, &["./lab", "right.zip", "wrong.zip"]);
    assert_eq!(class.iter().map(scores).collect::<Value>(), json!([[7, 0, 10], [7, 0, 0]]));
}

#[test]
fn a_reset_earns_nothing_that_the_learner_had_not() {
    let user = with_lab("pantry");
    user.start("./lab");
    user.sh(&format!("{STOCK} --from-literal=more=yes; kubectl label configmap shelf room=pantry"));
    user.run(&["check", "1"]).expect(0);
    user.sh("kubectl label configmap shelf room-");
    user.run(&["reset", "2"]).expect(0).says("labrun did step 1, so it earns nothing when it is marked");
    let step = &submit(&user, "a.zip")["steps"][0];
    assert_eq!(json!([step["solved"], step["score"]]), json!([true, 0]));
}

#[test]
fn a_reset_keeps_a_pass_whose_work_has_since_been_broken() {
    let user = with_lab("pantry");
    user.start("./lab");
    user.sh(&format!("{STOCK}; kubectl label configmap shelf room=pantry"));
    user.run(&["check", "1"]).expect(0);
    user.sh("kubectl delete configmap shelf");
    user.run(&["reset", "2"]).expect(0);
    assert_eq!(submit(&user, "a.zip")["steps"][0]["solved"], Value::Null);
}
