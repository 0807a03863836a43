//! Every format gives every submission the same total, and none gives a number where there is no score.

use quick_junit::{NonSuccessKind, TestCaseStatus};
use serde_json::Value;

use crate::desk::{CLASS_FORMATS, Desk, SINGLE_FORMATS, captures, csv_rows, submission};

fn outcomes(random: &mut fastrand::Rng, steps: usize) -> String {
    let letters = ["p", "f", "ppf", "ppf", "e", "ppffe"][random.usize(..6)];
    (0..steps).map(|_| random.choice(letters.chars().collect::<Vec<_>>()).unwrap()).collect()
}

fn score(outcomes: &str) -> Option<u64> {
    let earned = outcomes.chars().zip(1..).filter(|(outcome, _)| *outcome == 'p').map(|(_, number)| 5 * number);
    (!outcomes.contains('e')).then(|| earned.sum())
}

fn exit_code(outcomes: &str) -> i32 {
    if outcomes.contains('e') { 3 } else { i32::from(outcomes.contains('f')) }
}

#[test]
fn a_class_adds_up_alike_in_every_format() {
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let steps = random.usize(1..10);
        let class: Vec<String> = (0..random.usize(2..12)).map(|_| outcomes(&mut random, steps)).collect();
        let scores: Vec<Option<u64>> = class.iter().map(|outcomes| score(outcomes)).collect();
        let desk =
            Desk::with(&class.iter().zip(0..).map(|(each, n)| submission(&format!("s{n}"), each)).collect::<Vec<_>>());
        assert_eq!(desk.convert(&CLASS_FORMATS, "").code, Some(exit_code(&class.concat())), "seed {seed}");
        let agree = |format: &str, found: Vec<Option<u64>>| assert_eq!(found, scores, "{format}, seed {seed}");
        let shown =
            |pattern: &str, file: &str| captures(pattern, &desk.read(file)).iter().map(|n| n.parse().ok()).collect();

        let json = desk.json("json");
        agree("json", json["submissions"].as_array().unwrap().iter().map(|each| each["score"].as_u64()).collect());
        agree("html", shown(r#"class="points \w+">(\d+|not graded)"#, "html"));
        agree("summary", shown(r"\| ` s\d+ ` \| (\d+|not graded)", "summary"));
        agree("text", shown(r"(?m)^\W*s\d+\b.*?(\d+|no score)(?:/\d+|$)", "text"));

        let rows = csv_rows(&desk.read("csv"));
        agree("csv", rows.iter().map(|row| row[2].parse().ok()).collect());
        let cells =
            |row: &csv::StringRecord| (4..4 + steps).filter_map(|at| row[at].parse::<u64>().ok()).reduce(|a, b| a + b);
        agree("csv steps", rows.iter().map(cells).collect());

        let junit = quick_junit::Report::deserialize_from_str(&desk.read("junit")).unwrap();
        let property = |suite: &quick_junit::TestSuite| {
            suite.properties.iter().find(|each| each.name.as_str() == "score").map(|each| each.value.parse().unwrap())
        };
        agree("junit", junit.test_suites.iter().map(property).collect());
        let letter = |case: &quick_junit::TestCase| match case.status {
            TestCaseStatus::Success { .. } => 'p',
            TestCaseStatus::NonSuccess { kind: NonSuccessKind::Failure, .. } => 'f',
            _ => 'e',
        };
        let cases: Vec<String> =
            junit.test_suites.iter().map(|suite| suite.test_cases.iter().map(letter).collect()).collect();
        assert_eq!(cases, class, "seed {seed}");

        let mut graded: Vec<f64> = scores.iter().flatten().map(|score| *score as f64).collect();
        graded.sort_by(f64::total_cmp);
        let n = graded.len();
        let middles =
            (n > 0).then(|| [graded.iter().sum::<f64>() / n as f64, (graded[(n - 1) / 2] + graded[n / 2]) / 2.0]);
        let middles: Vec<String> =
            middles.iter().flatten().map(|value| format!("{value:.1}").replace(".0", "")).collect();
        assert_eq!(captures(r"<b>([\d.]+)</b> (?:mean|median)", &desk.read("html")), middles, "seed {seed}");
    }
}

#[test]
fn one_submission_adds_up_alike_in_every_gradebook() {
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let steps = random.usize(1..10);
        let outcomes = outcomes(&mut random, steps);
        let desk = Desk::with(&[submission("ada", &outcomes)]);
        let ran = desk.convert(&["gradescope", "classroom50", "github"], "--exit-zero");
        assert_eq!(ran.code, Some(if outcomes.contains('e') { 3 } else { 0 }), "seed {seed}");
        let notice = captures(r"::notice title=op-scale::(\d+|not graded)", &desk.read("github"));
        assert_eq!(notice[0].parse().ok(), score(&outcomes), "seed {seed}");
        for format in SINGLE_FORMATS {
            let result = desk.path(format).exists().then(|| desk.json(format));
            let sum = |result: &Value| {
                result["tests"].as_array().unwrap().iter().map(|test| test["score"].as_u64().unwrap()).sum()
            };
            assert_eq!(
                result.as_ref().map(|result| result["score"].as_u64().unwrap()),
                score(&outcomes),
                "{format}, seed {seed}"
            );
            assert_eq!(result.as_ref().map(sum), score(&outcomes), "{format}, seed {seed}");
        }
    }
}
