//! docs/reference/catalogue.md and docs/reference/exam-checks.md are whole, and their examples are true.

use std::collections::BTreeSet;

use super::{DEFAULT_LANGUAGE, Lab, LabSource};
use crate::expr::{Expr, FUNCTIONS, Scope};
use crate::kubernetes::RULES;

const PAGE: &str = include_str!("../../../../docs/reference/catalogue.md");
const EXAM_PAGE: &str = include_str!("../../../../docs/reference/exam-checks.md");

#[test]
fn every_function_has_an_example_that_is_true() {
    let examples: Vec<&str> =
        PAGE.split("```cel\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines()).collect();
    for example in &examples {
        assert_eq!(Scope::new(false).eval_bool(&Expr::parse(example, "").unwrap()), Ok(true), "{example}");
    }
    for function in FUNCTIONS {
        let call = format!("{}(", function.name);
        assert!(PAGE.contains(&format!("`{call}{})`", function.parameters.join(", "))), "{call}) is not described");
        assert!(examples.iter().any(|example| example.contains(&call)), "{call}) has no example");
    }
}

#[test]
fn every_built_in_check_is_described_and_the_example_loads() {
    let steps = PAGE.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let lab = format!("format: 1\nid: a\nnamespace: a\n{steps}");
    let files = [("lab.yaml", lab.as_str()), ("text/en/lab.md", "# A"), ("text/en/grant.md", "# B")];
    let folder = LabSource::of(files);
    assert_eq!(Lab::load(&folder, "", DEFAULT_LANGUAGE).unwrap().steps[0].checks.len(), 2);
    for name in folder.check_names() {
        let link = format!("[`{name}`](../../checks/{name}.yaml)");
        assert!(PAGE.contains(&link) || EXAM_PAGE.contains(&link), "docs/reference/catalogue.md lacks {name}");
    }
}

#[test]
fn every_check_for_exams_has_an_example_that_loads_and_its_parameters_are_its_own() {
    let examples: String = EXAM_PAGE.split("```yaml\n").skip(1).filter_map(|block| block.split("```").next()).collect();
    let lab =
        format!("format: 1\nid: a\nnamespace: a\nsteps:\n- id: s\n  checks:\n{}", textwrap::indent(&examples, "  "));
    let folder = LabSource::of([("lab.yaml", lab.as_str()), ("text/en/lab.md", "# A"), ("text/en/s.md", "# B")]);
    Lab::load(&folder, "", DEFAULT_LANGUAGE).unwrap();
    for name in folder.check_names() {
        if PAGE.contains(&format!("/checks/{name}.yaml)")) {
            continue;
        }
        let (_, rest) = EXAM_PAGE.split_once(&format!("/checks/{name}.yaml): ")).expect(name);
        assert!(examples.contains(&format!("use: {name},")), "{name} has no example");
        for parameter in rest.lines().next().unwrap().split('`').skip(1).step_by(2).filter(|word| *word != "dns") {
            assert!(folder.check(name).unwrap().1.contains(&format!("\n  {parameter}: ")), "{name} has no {parameter}");
        }
    }
}

#[test]
fn each_rule_is_used_by_a_check() {
    let folder = LabSource::of([]);
    let texts: String = folder.check_names().map(|name| folder.check(name).unwrap().1).collect();
    let used: BTreeSet<&str> = texts.split("whyNot('").skip(1).filter_map(|rest| rest.split('\'').next()).collect();
    assert_eq!(used, RULES.iter().map(|(name, _)| *name).collect());
}
