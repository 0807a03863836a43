//! `--feedback DIR`

use std::collections::BTreeSet;
use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::credit::partial;
use crate::desk::{Desk, captures, converted, submission};
use crate::hostile::{TEXTS, saying};

fn pages(desk: &Desk) -> BTreeSet<String> {
    fs::read_dir(desk.path("pages")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn pages_of(names: &[&str]) -> BTreeSet<String> {
    let desk = Desk::with(&names.iter().map(|name| submission(name, "p")).collect::<Vec<_>>());
    desk.run("report in.json --feedback pages").expect(0);
    pages(&desk)
}

#[test]
fn a_page_holds_one_learners_result() {
    let mut class = [partial("ada"), submission("classmate", "ff")];
    for each in &mut class {
        each["seed"] = json!("7f3a");
        each["judged"] = json!("hand-in");
    }
    let desk = Desk::with(&class);
    desk.run("report in.json --feedback sent/back").expect(1).says("classmate");
    let page = desk.read("sent/back/ada.html");
    assert_snapshot!("page", captures(r"(?s)(<header>.*</main>)", &page)[0]);
    assert!(["classmate", "<script", "<link", "url("].iter().all(|words| !page.contains(words)));
}

#[test]
fn file_names_are_safe_distinct_and_recognisable() {
    let long = ["語".repeat(200), "語".repeat(201), "a".repeat(300)];
    let mut names =
        vec!["ada", "Ada", "ADA", "a/b", "a\\b", "a-b", "../up", "/", ".", "..", "", "-rf", ".hidden", "con"];
    names.extend(["nul.txt", "Zoë Ng", "Zoe\u{308} Ng", "\\u{1b}", "\u{1b}", "ada@example.edu"]);
    names.extend(long.iter().map(String::as_str).chain(TEXTS));
    let pages = pages_of(&names);
    assert_eq!(pages.iter().map(|page| page.to_lowercase()).collect::<BTreeSet<_>>().len(), names.len());
    let safe = regex::Regex::new(r"^[\pL\pN][\w.@~-]*\.html$").unwrap();
    assert!(pages.iter().all(|page| safe.is_match(page) && page.len() < 128), "{pages:?}");
    for start in ["ada.html", "Ada~", "ada@example.edu.html", "Zoë-Ng~", "田中-さくら~", "con~", "nul-txt~", "up~"]
    {
        assert!(pages.iter().any(|page| page.starts_with(start)), "{start}: {pages:?}");
    }
    assert!(pages_of(&["Ada"]).is_subset(&pages), "a name must not depend on the rest of the class");
}

#[test]
fn a_page_gains_no_markup() {
    let tags =
        |text: &str, outcomes| captures(r"(<[^>]*>)", &converted(&saying(text, outcomes), "--reveal").read("feedback"));
    for outcomes in ["fp", "fe"] {
        let plain = tags("plain", outcomes);
        for text in &TEXTS[7..10] {
            assert_eq!(tags(text, outcomes), plain, "{text}");
        }
    }
    let page = converted(&saying(TEXTS[14], "fp"), "").read("feedback");
    assert!(page.contains("\\u{202e}gnp.exe") && !page.contains('\u{202e}'));
}

#[test]
fn an_unusable_folder_is_refused_before_grading_starts() {
    let desk = Desk::new();
    for folder in ["ada", "no-programs"] {
        fs::create_dir(desk.path(folder)).unwrap();
    }
    fs::write(desk.path("file"), "").unwrap();
    for (flags, words) in [
        ("--feedback file", "cannot write in file: it is not a folder"),
        ("--feedback file/below", "cannot write in file/below"),
        ("--feedback /proc", "cannot write in /proc"),
        ("--feedback . --output class.html", "a folder of its own"),
    ] {
        // Grading would end with exit 3 for want of programs.
        desk.run_with(&format!("grade op-scale ada {flags}"), &[("LABRUN_PROGRAMS", "no-programs")]).refused(&[words]);
    }
}

#[test]
fn a_link_is_replaced_and_a_page_that_cannot_be_written_spares_the_others() {
    let desk = Desk::with(&[submission("ada", "p"), submission("bo", "p")]);
    fs::create_dir_all(desk.path("pages/ada.html")).unwrap();
    fs::write(desk.path("other"), "kept").unwrap();
    std::os::unix::fs::symlink("../other", desk.path("pages/bo.html")).unwrap();
    desk.run("report in.json --feedback pages").expect(3).says("ada.html");
    assert!(desk.read("pages/bo.html").contains("5/5"));
    assert_eq!((desk.read("other").as_str(), pages(&desk).len()), ("kept", 2));
}
