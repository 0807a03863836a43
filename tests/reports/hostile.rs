//! A learner's text stays text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::desk::{CLASS_FORMATS, Desk, SINGLE_FORMATS, captures, csv_rows, submission};

pub const TEXTS: [&str; 16] = [
    "=1+1",
    "+1",
    "-1",
    "@sum(A1)",
    "  =1+1",
    "\t=1+1",
    "a,\"b\"\n=1+1",
    "</pre></title><script>boom()</script><img src=x>",
    "\" onfocus=\"boom()",
    "]]> &amp; <!-- {{ lab }} {% raw %}",
    "a\n::warning::boom\n  ::warning::boom\r::warning::boom",
    "a ##[warning]boom 100%0A::,file=x",
    "`` ` ``\n```\n````\n# boom\n</details> [a](b) | c \\| d",
    "\u{1b}[2J\u{1b}]0;boom\u{7}\u{0}\u{8}\u{7f}\u{85}\u{9b}",
    "\u{202e}gnp.exe\u{2028}\u{fffe}\u{ffff}",
    "田中 さくら 🌸",
];

/// A submission that has `text` wherever a learner has a say.
pub fn saying(text: &str, outcomes: &str) -> Value {
    let mut submission = submission(text, outcomes);
    submission["seed"] = json!(text);
    submission["lms_id"] = json!(text);
    submission["notes"] = json!([text]);
    let check = &mut submission["steps"][0]["checks"][1];
    for field in ["message", "file", "found", "expected", "look"] {
        check[field] = json!(text);
    }
    check["details"] = json!([{ "label": "output", "text": text }]);
    if outcomes.contains('e') {
        submission["name"] = json!(format!("{text}!"));
        submission["error"]["message"] = json!(text);
    }
    submission
}

fn class() -> Desk {
    let desk = Desk::with(&TEXTS.iter().flat_map(|text| [saying(text, "fp"), saying(text, "fe")]).collect::<Vec<_>>());
    let ran = desk.convert(&CLASS_FORMATS, "--reveal");
    assert_eq!(ran.code, Some(3), "{}", ran.stderr);
    desk
}

#[track_caller]
fn assert_visible(text: &str) {
    let hidden = |c: char| (c.is_control() && !"\n\t".contains(c)) || "\u{202e}\u{2028}\u{fffe}\u{ffff}".contains(c);
    assert_eq!(text.chars().find(|c| hidden(*c)), None);
}

#[test]
fn json_keeps_it_and_the_others_spell_it_out() {
    let desk = class();
    assert_eq!(desk.json("json")["submissions"][26]["name"], TEXTS[13]);
    for file in ["text", "junit", "github", "summary", "csv", "html"] {
        assert_visible(&desk.read(file));
    }
    let junit = quick_junit::Report::deserialize_from_str(&desk.read("junit")).unwrap();
    let cases = junit.test_suites.iter().flat_map(|suite| &suite.test_cases);
    let keys: std::collections::BTreeSet<_> = cases.map(|case| (&case.classname, &case.name)).collect();
    assert_eq!(keys.len(), TEXTS.len() * 4);
    assert_eq!(junit.test_suites[18].name.as_str(), TEXTS[9]);
}

#[test]
fn no_cell_is_a_formula() {
    let text = class().read("csv");
    assert!(text.starts_with('\u{feff}'));
    let rows = csv_rows(&text);
    assert_eq!(rows.len(), TEXTS.len() * 2);
    assert_eq!((&rows[0][0], &rows[30][0]), ("'=1+1", TEXTS[15]));
    for cell in rows.iter().flatten() {
        assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{cell}");
    }
}

#[test]
fn the_page_gains_no_markup() {
    let plain = Desk::with(
        &(0..TEXTS.len()).flat_map(|n| ["fp", "fe"].map(|each| saying(&n.to_string(), each))).collect::<Vec<_>>(),
    );
    plain.convert(&["html"], "");
    let page = class().read("html");
    let markup = |page: &str| {
        let tags = captures(r"(<[^>]*>)", &captures(r"(?s)(<div id=.rows.>.*)", page)[0]).concat();
        regex::Regex::new(r#"="[^"]*""#).unwrap().replace_all(&tags, "").into_owned()
    };
    assert_eq!(markup(&page), markup(&plain.read("html")));
    assert_eq!(page.matches("<script").count(), 2);
    assert!(page.contains("&lt;script&gt;boom()") && page.contains("{{ lab }} {% raw %}") && !page.contains("<img"));
}

#[test]
fn the_summary_gains_no_markup() {
    let summary = class().read("summary");
    let (mut rows, mut headings) = (0, 0);
    for event in Parser::new_ext(&summary, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::TableRow) => rows += 1,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Html(html) => {
                assert!(html.starts_with("<details><summary>") || html.trim() == "</details>", "{html}")
            }
            Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("{event:?}"),
            _ => {}
        }
    }
    assert_eq!((rows, headings), (TEXTS.len() * 2, TEXTS.len() * 2 + 1));
}

#[test]
fn nothing_in_a_job_log_is_the_learners_command() {
    for text in TEXTS {
        let desk = Desk::with(&[saying(text, "fp")]);
        let log = desk.run("report in.json --format github").stdout;
        let heads = captures(r"(?m)^::(error file=[^:,]*,line=1,title=[^:,]*|notice title=op-scale)::", &log);
        assert_eq!((heads.len(), log.lines().count()), (2, 2), "{log}");
        assert!(!log.contains("100%0A"), "{log}");

        let log = desk.run_with("report in.json", &[("GITHUB_ACTIONS", "true")]).stdout;
        assert!(!log.contains("##[") && !log.lines().any(|line| line.trim_start().starts_with("::")), "{log}");

        desk.convert(&SINGLE_FORMATS, "");
        for format in SINGLE_FORMATS {
            assert_visible(desk.json(format)["tests"][0]["output"].as_str().unwrap());
        }
    }
}
