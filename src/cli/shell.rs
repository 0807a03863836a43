use super::Which;
use crate::attempt::Attempt;
use crate::error::{Exit, Result};
use crate::lab::Lab;
use crate::store;

/// Open a shell in the workspace, with kubectl ready
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        attempt.expect_running()?;
        open(&attempt, &attempt.lab()?)
    }
}

/// Becomes a shell. The lab's variables are set again after the user's own configuration, which may set KUBECONFIG.
pub(super) fn open(attempt: &Attempt, lab: &Lab) -> Result<Exit> {
    let rc = attempt.cluster.dir().join("bashrc");
    let exports = super::env::exports(attempt)?;
    store::write(&rc, format!("[ -f ~/.bashrc ] && . ~/.bashrc\n{exports}PS1=\"({}) $PS1\"\n", lab.id))?;
    eprintln!("\nlabrun check  checks your work    labrun show  shows the task    exit  leaves the shell");
    super::exec::become_command(attempt, &["bash".into(), "--rcfile".into(), rc.into(), "-i".into()])
}
