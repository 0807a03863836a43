use super::Which;
use super::check::{judge, point_onward};
use super::progress::Spinner;
use crate::attempt::Attempt;
use crate::check::{Report, Submission};
use crate::error::{Exit, Fault, Result};
use crate::lab::{Lab, Step};
use crate::report::{self, markdown, text};

/// Show and run a step's solution, so that you can go on
#[derive(clap::Args)]
#[command(after_help = "Files of yours that it replaces are kept in .labrun-kept/.\n\nExample:\n  labrun solve 3")]
pub struct Args {
    /// A step's number or id
    step: String,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let mut attempt = self.which.find()?;
        let lab = attempt.lab()?;
        let step = lab.step(&self.step)?;
        let was_solved = attempt.record.solved.contains(&step.id);
        let solved = solve(&mut attempt, &lab, step).await;
        if !was_solved && solved.as_ref().is_err_and(|error| error.fault == Fault::Environment) {
            attempt.note_unsolved(step)?;
        }
        solved.map_err(|error| attempt.with_remedy(error))
    }
}

async fn solve(attempt: &mut Attempt, lab: &Lab, step: &Step) -> Result<Exit> {
    let (steps, number) = (std::slice::from_ref(step), step.number);
    let before = judge(attempt, lab, steps, false).await?;
    attempt.note_verdicts(&before)?;
    if attempt.record.passed.contains(&step.id) {
        report::print(&markdown::solution(lab, step))?;
        eprintln!("Step {number} already passes, so nothing was run.");
        return Ok(Exit::Passed);
    }
    attempt.ensure_reached(lab, step).await?;
    report::print(&markdown::solution(lab, step))?;

    let (spinner, mut kept) = (Spinner::new(), String::new());
    spinner.say("Running the solution");
    let printed = attempt.solve(lab, step, |files| kept = report::attempt::kept(files)).await;
    drop(spinner);
    report::print(&(report::sanitize(printed.as_deref().unwrap_or_default()) + &kept + "\n"))?;
    let way_out = format!(
        "The solution expects the cluster as it is at the start of the step.\n`labrun reset {number}` puts it there; then solve again."
    );
    match printed {
        Err(error) if error.fault == Fault::Lab => {
            eprintln!("{}\n\n{way_out}", report::sanitize(&error.message));
            return Ok(Exit::FellShort);
        }
        printed => printed?,
    };

    let verdicts = judge(attempt, lab, steps, true).await?;
    attempt.note_verdicts(&verdicts)?;
    let mut report = Report::new(lab, vec![Submission::new("", verdicts)]);
    report.withhold();
    report::print(&text::submission(&report.submissions[0]))?;
    if report.exit() == Exit::Passed {
        point_onward(attempt, lab)
    } else {
        eprintln!("\n{way_out}")
    }
    Ok(report.exit())
}
