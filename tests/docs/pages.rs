//! Each page's commands, run in order by a new user who has only what the page assumes.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{BINARY, Ran, User, copy_dir, edit, project};
use crate::markdown::Page;
use crate::server::{Server, secret_of};

/// A user in a folder that has the repository's examples.
fn reader() -> User {
    let user = User::new();
    copy_dir(&project("examples"), &user.path("examples"));
    user
}

fn shell(user: &User, script: &str) -> Ran {
    let labrun = user.command(&[]);
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let script = format!("{}{script}", include_str!("reader.sh"));
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &script]).current_dir(user.path(""));
    bash.envs(labrun.get_envs().filter_map(|(name, value)| Some((name, value?)))).env("PATH", path);
    bash.env("DOCKER_HOST", format!("unix://{}", user.path("no-engine").display()));
    Ran::from(bash.output().unwrap()).expect(0)
}

fn read(user: &User, file: &str) -> String {
    std::fs::read_to_string(user.path(file)).unwrap()
}

/// Makes a test of each page, and one that no page with commands lacks a test.
macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        mod commands_work_in {
            $(
                #[test]
                #[ignore = "together these take minutes; .ci/test runs them"]
                fn $name() {
                    super::$name(&super::reader(), &super::Page::read($path).script());
                }
            )*
        }

        #[test]
        fn every_page_with_commands_is_run() {
            let mut with_commands = Vec::from_iter(Page::all().into_iter().filter(|page| !page.script().is_empty()).map(|page| page.path));
            with_commands.sort();
            assert_eq!(with_commands, [$($path),*]);
        }
    };
}

pages! {
    readme: "README.md",
    ci: "docs/instructor/ci.md",
    exams: "docs/instructor/exams.md",
    gradebook: "docs/instructor/gradebook.md",
    grading: "docs/instructor/grading.md",
    killercoda: "docs/instructor/killercoda.md",
    serving: "docs/instructor/serving.md",
    testing_labs: "docs/instructor/testing-labs.md",
    writing_a_lab: "docs/instructor/writing-a-lab.md",
    installing: "docs/learner/installing.md",
    learning: "docs/learner/learning.md",
    large_classes: "docs/operator/large-classes.md",
    canvas: "docs/operator/lti-canvas.md",
    moodle: "docs/operator/lti-moodle.md",
    settings: "docs/operator/settings.md",
    add_ons: "docs/reference/add-ons.md",
    reports: "docs/reference/reports.md",
}

fn readme(user: &User, script: &str) {
    let ran = shell(user, script).says("runs 2 replicas of the image `shop:1.0`").says("✓ 1 Start the shop");
    let ran = ran.says("Step 2 of 8").says("my-lab holds up").says("Instructor's link");
    // A note would mean that the sample class is out of date.
    assert!(!ran.stderr.contains("With other notes"), "{}", ran.stderr);
    assert!(
        read(user, "marks.csv")
            .contains("one,A,80\n\"Two, Student\",102,s1002,two,A,70\n\"Three, Student\",103,s1003,three,A,40")
    );
    assert!(read(user, "class.html").contains("It is a guess"));
}

fn ci(user: &User, script: &str) {
    let (learners, script) = script.split_once("labrun grade").unwrap();
    let clone = "git init -q submissions/s1001; cd submissions/s1001; git config user.name a; git config user.email a@lab.invalid";
    let ran = shell(user, &format!("{clone}\n{learners}")).says("create mode 100644 hand-in.labrun");
    assert!(!ran.stderr.contains("not in a Git repository"), "{}", ran.stderr);

    let (marking, script) = script.split_once('\n').unwrap();
    shell(user, &format!("cp examples/class/roster.csv .; labrun grade{marking}"));
    assert!(read(user, "marks.csv").contains("s1001,one,A,0"));

    // The function in reader.sh would hide the program, and a debug build is slow to compress.
    shell(user, &format!("unset -f labrun; export ZIPOPT=-0\n{script}"))
        .says("adding: labrun")
        .says("adding: run_autograder");
}

/// Has the sample roster's first learner open an assignment of `class.yaml`, and gives their cookie.
fn begin(user: &User, assignment: &str) -> (Server, String) {
    let server = Server::run(user.command(&["serve", "class.yaml", "--listen", "127.0.0.1:0"]));
    let link = user.run(&["class", "link", "class.yaml", "s1001"]).expect(0).stdout;
    let cookie = server.enter(&secret_of(&link)).cookie();
    server.seat(assignment, &cookie);
    (server, cookie)
}

fn with_class(user: &User, assignments: &str) {
    user.write("roster.csv", read(user, "examples/class/roster.csv"));
    user.write("class.yaml", format!("format: 1\ntitle: Course\nroster: roster.csv\nassignments: [{assignments}]\n"));
}

fn exams(user: &User, script: &str) {
    copy_dir(&project("tests/labs/quiz"), &user.path("quiz"));
    with_class(user, "{ lab: ./quiz, mode: exam, minutes: 30 }");
    let (server, cookie) = begin(user, "quiz");
    server.ask("POST /api/exam/quiz/finish", &cookie, Value::Null).json();
    user.run(&["class", "marks", "class.yaml"]).expect(1);
    drop(server);
    edit(&user.path("quiz/lab.yaml"), ": present", ": absent");
    let _server = Server::run(user.command(&["serve", "class.yaml", "--listen", "127.0.0.1:0"]));
    shell(user, script).says("/240").says("Flagged: 7").says("from 0/25 to 8/25");
}

fn gradebook(user: &User, script: &str) {
    let download =
        "cp examples/class/roster.csv .; cp examples/class/s1002.zip twostudent_102_5001_op-scale-hand-in.zip
        zip --move download.zip two*.zip";
    let (marking, seeded) = script.split_once("labrun start").unwrap();
    shell(user, &format!("{download}\n{marking}"));
    assert!(read(user, "marks.csv").contains("two,A,87.5"));

    let hand_in =
        "labrun submit --output onestudent_101_5002_hpa-math-hand-in.zip; rm download.zip; zip download.zip one*.zip";
    shell(user, &format!("labrun start{}", seeded.replacen('\n', &format!("\n{hand_in}\n"), 1)));
    assert!(read(user, "marks.csv").contains("s1001,one,A,0"));
}

fn grading(user: &User, script: &str) {
    shell(user, script);
    assert!(read(user, "class.html").contains("It is a guess"));
}

fn killercoda(user: &User, script: &str) {
    copy_dir(&project("tests/scenarios/bakery"), &user.path("scenarios/first-pod"));
    // A scenario's shell is its sandbox, so the reader leaves it before going on.
    shell(user, &format!("enter_lab_shell() {{ :; }}\n{script}"))
        .says("✓ first-pod proved")
        .says("first-pod is ready")
        .says("Instructor's link");
}

fn serving(user: &User, script: &str) {
    let class =
        Page::read("docs/instructor/serving.md").blocks.into_iter().find(|block| block.language == "yaml").unwrap();
    user.write("roster.csv", read(user, "examples/class/roster.csv"));
    // The assignment must be open whenever this runs.
    user.write("class.yaml", class.text.replace("opens: 202", "opens: 201").replace("closes: 20", "closes: 29"));
    shell(user, "mkdir labs; labrun new labs/rollouts");
    shell(user, "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=labs.example.edu -keyout key.pem -out chain.pem");
    drop(begin(user, "rollouts"));
    shell(user, script).says("https://labs.example.edu:8443/enter#").says("15/20").says("Restored");
    assert!(read(user, "links.csv").contains("Two, Student"));
    assert!(read(user, "marks.csv").contains("s1001,one,A,0"));
}

fn testing_labs(user: &User, script: &str) {
    copy_dir(&project("tests/labs/greeting"), &user.path("my-lab"));
    user.write("my-lab/tests.yaml", "format: 1\nseeds: ['1']\n");
    shell(user, script).says("holds up");
}

fn writing_a_lab(user: &User, script: &str) {
    // With the list of seeds, the marker no longer counts.
    let more = "sed -i s/1001/stolen/ ana/.labrun.json; labrun grade my-lab ana --seeds seeds.csv --format json";
    shell(user, &format!("{script}{more}"))
        .says("steps/expose/solve.sh is missing")
        .says("CreateContainerConfigError")
        .says("✓ variant variable-removed")
        .says("my-lab holds up")
        .says("Made with the seed stolen, and graded with the seed 1001");
}

fn installing(user: &User, script: &str) {
    shell(user, script).says("Step 1 of 8");
    assert!(user.path("op-scale/.labrun.json").exists());
}

fn learning(user: &User, script: &str) {
    shell(user, script).says("rbac-basics").says("Step 1 of 8");
    assert!(user.path("home/op-scale/.labrun.json").exists());
}

fn large_classes(user: &User, script: &str) {
    shell(user, script);
    assert!(read(user, "class.csv").contains("s1002,failed,70,80"));
}

fn configuration(user: &User, script: &str) -> Ran {
    with_class(user, "{ lab: op-scale, mode: practice }");
    shell(user, &format!("labrun serve class.yaml --url https://labs.example.edu\n{script}"))
}

fn canvas(user: &User, script: &str) {
    configuration(user, script).says(r#""oidc_initiation_url": "https://labs.example.edu/lti/login""#);
}

fn moodle(user: &User, script: &str) {
    configuration(user, script).says("https://labs.example.edu/lti/login");
}

fn settings(user: &User, script: &str) {
    shell(user, script).says("Kubernetes v1.34.3 started");
    assert!(user.path("programs/bin/bwrap").exists());
}

fn add_ons(user: &User, script: &str) {
    // A person is slower to type the second command than the load is to show.
    let wait = "timeout 120 sh -c 'until kubectl top pods -l app=web | grep -q 300m; do sleep 0.2; done'";
    let script = script.replace("\nkubectl top", &format!("\n{wait}\nkubectl top"));
    shell(user, &format!("labrun start hpa-math\n{script}")).says("web annotated").says("300m");
}

fn reports(user: &User, script: &str) {
    shell(user, script);
    assert!(read(user, "junit.xml").contains("<testsuite name=\"s1003\""));
    assert!(read(user, "feedback/s1002.html").contains("It is a guess"));
    assert_eq!(read(user, "class.json").matches("\"name\": \"s100").count(), 3);
}
