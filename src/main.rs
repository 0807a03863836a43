//! labrun runs and grades hands-on Kubernetes labs. `docs/architecture.md` is the map of these modules.

mod addon;
mod attempt;
mod check;
mod cli;
mod cluster;
mod error;
mod evidence;
mod expr;
mod grade;
mod lab;
mod process;
mod prove;
mod report;
mod store;
mod text;

fn main() -> std::process::ExitCode {
    (cli::main() as u8).into()
}
