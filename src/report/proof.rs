//! What `labrun test` found, for the lab's author.

use std::fmt::Write;

use labrun_engine::selftest::{Finding, Proof};

use super::{sanitize, text};
use crate::check::Status;

pub fn render(proof: &Proof) -> String {
    let mut out = String::new();
    for trial in &proof.trials {
        let negation = if trial.status == Status::Passed { "" } else { "it is not true that " };
        let _ = writeln!(out, "{} {}: {negation}{}", text::mark(trial.status), sanitize(&trial.name), trial.claim);
        out.extend(trial.findings.iter().map(|found| textwrap::indent(&finding(found), "    ")));
    }
    let findings = || proof.trials.iter().flat_map(|trial| &trial.findings);
    if findings().any(|found| found.message.starts_with("unnoticed")) {
        out += "\nFor unnoticed damage, add a check; or, if the learner may choose the value, list it under `free` in tests.yaml.\n";
    }
    let _ = match findings().count() {
        0 => writeln!(out, "\n{} holds up.", proof.lab),
        1 => writeln!(out, "\n{} has 1 fault.", proof.lab),
        count => writeln!(out, "\n{} has {count} faults.", proof.lab),
    };
    out
}

fn finding(found: &Finding) -> String {
    let verdict = found.step.as_ref().map(|verdict| text::step(verdict, 3)).unwrap_or_default();
    format!("{}\n{}", sanitize(&found.message), textwrap::indent(&verdict, "  "))
}

pub fn json(proof: &Proof) -> String {
    serde_json::to_string_pretty(proof).expect("a proof holds only text, numbers and lists") + "\n"
}
