use labrun_engine::Engine;
use labrun_engine::upkeep::{Diagnosis, Health};

use crate::check::Status;
use crate::error::{Exit, Result};
use crate::report;

/// See whether this machine can run labs, and what to do if not
#[derive(clap::Args)]
#[command(
    after_help = "It fetches nothing. If the programs are there, it starts a cluster and removes it again.\n\nExample:\n  labrun doctor"
)]
pub struct Args {}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let mut exit = Exit::Passed;
        for Diagnosis { topic, health, text } in engine.doctor().await? {
            let mark = match health {
                Health::Good => Status::Passed,
                Health::Warning => Status::Error,
                Health::Broken => Status::Failed,
            };
            if health == Health::Broken {
                exit = Exit::EnvironmentFailed;
            }
            report::print(&report::attempt::finding(mark, topic, &text))?;
        }
        Ok(exit)
    }
}
