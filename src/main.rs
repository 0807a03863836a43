//! labrun runs and grades hands-on Kubernetes labs. This crate is its front end: `docs/contributor/architecture.md` is the map.

// These macros panic when nobody reads any more. `report::print` and `note!` do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

#[macro_use]
mod terminal;

mod cli;
mod page;
mod report;
mod scaffold;
mod seat;
mod serve;
mod settings;

use labrun_core::{check, error, lab, text};

fn main() -> std::process::ExitCode {
    (cli::main() as u8).into()
}
