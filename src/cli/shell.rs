use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap_complete::Shell;

use super::{Which, completions};
use crate::attempt::Attempt;
use crate::error::{Exit, Result};
use crate::{addon, process, store};

/// Open your shell in the workspace, with kubectl ready
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun shell\n  SHELL=zsh labrun shell --dir ~/op-scale")]
pub struct Args {
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        attempt.ensure_running()?;
        open(&attempt)
    }
}

/// Whether this command was run from a shell that already points at the attempt's cluster.
pub(super) fn is_inside(attempt: &Attempt) -> bool {
    std::env::var_os("LABRUN_SHELL").is_some_and(|dir| dir == attempt.dir())
}

/// Becomes the user's shell. A start-up file reads the user's own, which may set KUBECONFIG or PATH, and then sets the
/// lab's variables again. Their values travel in the environment, so no shell's quoting matters.
pub(super) fn open(attempt: &Attempt) -> Result<Exit> {
    let program = user_shell();
    let (dir, variables) = (attempt.dir().join("shell"), attempt.variables()?);
    let mut env: BTreeMap<String, OsString> =
        variables.iter().map(|(name, value)| (format!("LABRUN_SET_{name}"), value.into())).collect();
    let own = process::own_program()?;
    env.extend([
        ("LABRUN_NAMES".to_owned(), variables.keys().cloned().collect::<Vec<_>>().join(" ").into()),
        ("LABRUN_TOOLS".to_owned(), addon::search_path(&attempt.cluster.plan().needs, None)?.into()),
        ("LABRUN_BIN".to_owned(), own.parent().unwrap_or(&own).into()),
        ("LABRUN_LAB".to_owned(), attempt.record.id.clone().into()),
        ("LABRUN_WORKSPACE".to_owned(), attempt.record.workspace.clone().into()),
        ("LABRUN_SHELL".to_owned(), attempt.dir().into()),
    ]);

    store::private_dir(&dir)?;
    let write = |name: &str, text: &str| store::replace(&dir.join(name), text).map(|()| OsString::from(dir.join(name)));
    let shell = Shell::from_shell_path(&program);
    shell.map(|shell| write(&format!("completions.{shell}"), &completions::script(shell))).transpose()?;
    let arguments: Vec<OsString> = match shell {
        Some(Shell::Bash) => vec!["--rcfile".into(), write("bashrc", include_str!("shell/bashrc"))?, "-i".into()],
        Some(Shell::Zsh) => {
            write(".zshenv", include_str!("shell/zshenv"))?;
            write(".zshrc", include_str!("shell/zshrc"))?;
            env.extend(std::env::var_os("ZDOTDIR").map(|own| ("LABRUN_ZDOTDIR".to_owned(), own)));
            env.insert("ZDOTDIR".to_owned(), dir.clone().into());
            vec!["-i".into()]
        }
        Some(Shell::Fish) => vec!["--init-command".into(), include_str!("shell/init.fish").into(), "-i".into()],
        _ => {
            eprintln!("If your shell's start-up files set KUBECONFIG, set it back to what `labrun env` prints.");
            vec!["-i".into()]
        }
    };
    eprintln!(
        "
You are in {}, with kubectl on the lab's cluster.
Try `labrun check`, `show` and `hint`; `labrun check --watch` suits a side pane.
`exit` leaves the cluster running, and `labrun stop` stops it.",
        attempt.record.workspace.display()
    );
    let command: Vec<OsString> = [program.into()].into_iter().chain(arguments).collect();
    super::exec::become_command(attempt, &command, env)
}

/// `$SHELL`, unless it is no shell that could be opened.
fn user_shell() -> PathBuf {
    let is_usable = |shell: &PathBuf| {
        let name = shell.file_name().unwrap_or_default();
        !["", "nologin", "false"].iter().any(|refusal| name == *refusal) && (shell.is_relative() || shell.exists())
    };
    std::env::var_os("SHELL").map(PathBuf::from).filter(is_usable).unwrap_or_else(|| Path::new("bash").to_owned())
}
