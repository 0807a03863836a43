use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, ValueHint};
use clap_complete::Shell;

use crate::error::{Exit, Result};
use crate::report;

/// Print a script that completes labrun's commands in your shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  labrun completions bash > ~/.local/share/bash-completion/completions/labrun
  labrun completions zsh > \"${fpath[1]}/_labrun\"
  labrun completions fish > ~/.config/fish/completions/labrun.fish")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        report::print(&script(self.shell))?;
        Ok(Exit::Passed)
    }
}

/// It offers the built-in labs, and none of the commands that are only for labrun itself.
pub(super) fn script(shell: Shell) -> String {
    let offer = |argument: clap::Arg| match argument.get_id().as_str() {
        "lab" => argument.value_parser(PossibleValuesParser::new(crate::settings::library().built_in_names())),
        "dir" => argument.value_hint(ValueHint::DirPath),
        _ => argument,
    };
    let all = super::Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set());
    let shown = shown.map(|command| command.clone().mut_args(offer));
    let mut command = clap::Command::new("labrun").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "labrun", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
