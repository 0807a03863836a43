use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use super::Which;
use crate::attempt::Attempt;
use crate::error::{Error, Exit, Result};

/// Run one command in the workspace, with kubectl ready
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun exec -- kubectl get crd")]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        attempt.ensure_running()?;
        become_command(&attempt, &self.command, BTreeMap::new())
    }
}

/// Replaces labrun with the command, so that its signals and exit code are its own. Returns only if that fails.
pub(super) fn become_command(
    attempt: &Attempt,
    command: &[OsString],
    more_env: BTreeMap<String, OsString>,
) -> Result<Exit> {
    attempt.workspace()?;
    let (program, workspace) = (&command[0], &attempt.record.workspace);
    let error = std::process::Command::new(program)
        .args(&command[1..])
        .current_dir(workspace)
        .env("PWD", workspace)
        .envs(attempt.env()?)
        .envs(more_env)
        .exec();
    Err(Error::usage(format!("cannot run {} in {}: {error}", program.display(), workspace.display())))
}
