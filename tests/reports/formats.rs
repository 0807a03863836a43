//! What each format says, and what it keeps back.

use insta::assert_snapshot;
use serde_json::json;

use crate::desk::{ANSWER, CLASS_FORMATS, Desk, EVERYWHERE, SINGLE_FORMATS, captures, holding, submission};

#[test]
fn a_class() {
    let mut class = [submission("ada", "ppp"), submission("bo", "pfp"), submission("cy", "pfe")];
    class[0]["seed"] = json!("7f3a");
    class[1]["seed"] = json!("7f3a");
    let desk = Desk::with(&class);
    assert_eq!(desk.convert(&CLASS_FORMATS, "").code, Some(3));
    for format in ["junit", "github", "summary", "csv"] {
        assert_snapshot!(format!("class-{format}"), desk.read(format));
    }
    assert_snapshot!("class-html", captures(r"(?s)(<header>.*</main>)", &desk.read("html"))[0]);
}

#[test]
fn one_submission() {
    let desk = Desk::with(&[submission("ada", "pf")]);
    assert_eq!(desk.convert(&["github", "gradescope", "classroom50"], "").code, Some(1));
    for format in ["github", "summary", "gradescope", "classroom50"] {
        assert_snapshot!(format!("one-{format}"), desk.read(format));
    }
}

#[test]
fn answers_reach_only_the_instructor() {
    let ada = submission("ada", "pf");
    assert_eq!(holding(&ada, "", ANSWER), "html");
    assert_eq!(
        holding(&ada, "--reveal", ANSWER),
        "text json junit github html gradescope classroom50 summary feedback"
    );
}

#[test]
fn only_notes_that_name_classmates_are_kept_from_learners() {
    let mut class = [submission("ada", "pp"), submission("bo", "pp")];
    for each in &mut class {
        each["seed"] = json!("7f3a");
        each["notes"] = json!(["The files differ from the record."]);
    }
    assert_eq!(holding(&class[0], "", "The files differ"), EVERYWHERE);
    let desk = Desk::with(&class);
    desk.convert(&CLASS_FORMATS, "--reveal --feedback pages");
    let files = ["text", "json", "junit", "github", "csv", "html", "summary", "pages/ada.html"];
    let with = |words| files.into_iter().filter(|file| desk.read(file).contains(words)).collect::<Vec<_>>().join(" ");
    assert_eq!(with("same seed as bo"), "text json csv html");
    assert_eq!(with("The files differ"), "text json junit csv html summary pages/ada.html");
}

#[test]
fn a_gradebook_gets_no_file_for_work_that_was_not_graded() {
    let desk = Desk::with(&[submission("ada", "fe")]);
    for format in SINGLE_FORMATS {
        desk.save(format, &json!({ "score": 100 }));
    }
    let ran = desk.convert(&SINGLE_FORMATS, "--exit-zero");
    assert_eq!(ran.code, Some(3));
    assert!(ran.stderr.contains("etcd stopped"), "{}", ran.stderr);
    assert!(SINGLE_FORMATS.iter().all(|format| !desk.path(format).exists()));
    assert_eq!(desk.run("report in.json --format gradescope").stdout, "");
}

#[test]
fn github_gets_ten_annotations_and_a_summary_that_fits() {
    let mut class: Vec<_> = (0..600).map(|n| submission(&format!("learner-{n}"), "ffffffff")).collect();
    class.push(submission("unlucky", "eeeeeeee"));
    let desk = Desk::with(&class);
    let earlier = "x".repeat(300_000);
    std::fs::write(desk.path("summary"), &earlier).unwrap();
    let log = desk.run("report in.json --format github").stdout;
    assert_eq!(log.lines().filter(|line| line.starts_with("::error ")).count(), 10);
    assert!(log.starts_with("::error title=unlucky was not graded::") && log.contains("10 of 4801 problems"), "{log}");
    let summary = desk.read("summary");
    assert!((1_000_000..=1 << 20).contains(&summary.len()) && summary.starts_with(&earlier), "{}", summary.len());
    assert!(summary.contains("| ` learner-599 ` | 0/180 |") && summary.contains("The rest does not fit"));
}

#[test]
fn classroom50_needs_to_be_told_whose_work_it_is() {
    let desk = Desk::with(&[submission("ada", "p")]);
    let run = |variables: &[(&str, &str)]| desk.run_with("report in.json --format classroom50", variables);
    run(&[("OWNER", ""), ("CLASSROOM", "")]).refused(&["CLASSROOM, OWNER"]);
    run(&[("ASSIGNMENT_TYPE", "pair")]).refused(&["ASSIGNMENT_TYPE", "pair"]);
    run(&[("SUBMISSION_TAG", "v1")]).refused(&["SUBMISSION_TAG", "submit/"]);
    let bare = run(&[("REVIEW_URL", ""), ("SUBMISSION_TAG", "submit/final")]).stdout;
    assert_eq!(captures(r#""review": "(.*)""#, &bare), ["https://git.example/commit"]);
    assert_eq!(captures(r#""datetime": "(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)""#, &bare).len(), 1);
}

#[test]
fn an_empty_class_is_a_report_too() {
    let desk = Desk::with(&[]);
    let ran = desk.convert(&CLASS_FORMATS, "");
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    assert!(desk.read("html").contains("0 submissions"));
}

#[test]
fn the_page_counts_one_check_under_every_learners_numbers() {
    let titled = |name: &str, outcomes: &str, title: &str| {
        let mut submission = submission(name, outcomes);
        submission["steps"][1]["checks"][1]["title"] = json!(title);
        submission
    };
    let mut bo = titled("bo", "ff", "web-k2 scales from 3 to 12 replicas");
    let unusable = json!({ "title": "The manifests can be used", "status": "failed", "message": "No." });
    bo["steps"][1]["checks"].as_array_mut().unwrap().insert(0, unusable);
    let ada = titled("ada", "pf", "web-x9 scales from 2 to 7 replicas");
    let desk = Desk::with(&[ada, bo, submission("cy", "fe"), titled("di", "pf", "Something else")]);
    desk.convert(&["html"], "");
    assert_eq!(
        captures(r"<b>(\d+</b><span>Step [^<]*)", &desk.read("html")).join("\n").replace("</b><span>", " "),
        "2 Step 2: web-x9 scales from 2 to 7 replicas\n1 Step 1: ScalingActive is the HPA&#39;s own\n\
         1 Step 2: The manifests can be used\n1 Step 2: Something else"
    );
}

#[test]
fn the_page_counts_checks_by_their_ids_where_they_have_them() {
    let class = [
        ("ada", "own", "The reason is its own"),
        ("bo", "own", "理由が正しい"),
        ("cy", "other", "The reason is its own"),
    ];
    let desk = Desk::with(&class.map(|(name, id, title)| {
        let mut submission = submission(name, "f");
        submission["steps"][0]["checks"][1]["id"] = json!(id);
        submission["steps"][0]["checks"][1]["title"] = json!(title);
        submission
    }));
    desk.convert(&["html"], "");
    assert_eq!(captures(r#"data-rows="([^"]*)""#, &desk.read("html")), ["0 1 ", "2 "]);
}
