//! A lab's text for a terminal.

use crate::lab::{Lab, Step};

pub fn introduction(lab: &Lab) -> String {
    format!("# {}\n\n{}\n", lab.title, lab.introduction)
}

pub fn step(lab: &Lab, step: &Step) -> String {
    format!("# Step {} of {}: {}\n\n{}\n", step.number, lab.steps.len(), step.title, step.text)
}
