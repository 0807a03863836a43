//! docs/catalogue.md is whole, and its examples are true.

use super::{DEFAULT_LANGUAGE, Lab, LabSource};
use crate::expr::{Expr, FUNCTIONS, Scope};

const PAGE: &str = include_str!("../../../../docs/catalogue.md");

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
        assert!(PAGE.contains(&format!("[`{name}`](../checks/{name}.yaml)")), "docs/catalogue.md lacks {name}");
    }
}
