use super::Which;
use crate::error::{Error, Exit, Result};
use crate::expr::Failure;
use crate::report;
use crate::selftest::inspect;

/// Show the evidence that a step's checks see in a running attempt, or try an expression on it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun eval 3\n  labrun eval 3 'writes[0].code'")]
pub struct Args {
    /// A step's number or id
    step: String,
    /// CEL [default: show every name]
    expression: Option<String>,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        let lab = attempt.lab()?;
        let step = lab.step(&self.step)?;
        attempt.ensure_running()?;
        let (lab_cluster, workspace) = (attempt.lab_cluster(&lab).await?, attempt.workspace()?);
        let value = match &self.expression {
            Some(source) => inspect::evaluate(&lab_cluster, &workspace, step, source).await?,
            None => Ok(inspect::all_names(&lab_cluster, &workspace, step).await?),
        };
        match value {
            Ok(value) => report::print(&report::sanitize(&format!("{value:#}\n"))).map(|()| Exit::Passed),
            Err(Failure::Broken(why)) => Err(Error::lab(why)),
            Err(why) => {
                eprintln!("It has no value, so a check of it would fail: {}", report::sanitize(&why.to_string()));
                Ok(Exit::FellShort)
            }
        }
    }
}
