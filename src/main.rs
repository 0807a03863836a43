//! labrun runs and grades hands-on Kubernetes labs. This crate is its front end: `docs/architecture.md` is the map.

mod cli;
mod report;
mod scaffold;

use labrun_core::{check, error, expr, lab, text};
use labrun_engine::{addon, attempt, cluster, evidence, grade, library, process, selftest, store};

fn main() -> std::process::ExitCode {
    (cli::main() as u8).into()
}
