//! `labrun --help`, with the commands grouped by who uses them. clap itself has one heading for all of them.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Taking a lab (learners)",
        &[
            "list", "start", "show", "check", "hint", "status", "solve", "reset", "submit", "timeline", "shell",
            "exec", "env", "stop",
        ],
    ),
    ("Sitting an exam (learners)", &["flag", "finish"]),
    ("Running a class (instructors)", &["serve", "class"]),
    ("Grading (instructors and CI)", &["grade", "report"]),
    ("Writing a lab (instructors)", &["new", "lint", "test", "eval", "pack", "schema"]),
    ("Looking after this machine (everyone)", &["setup", "doctor", "clean", "completions"]),
];

pub(super) fn grouped(labrun: Command) -> Command {
    let (heading, literal) = (*labrun.get_styles().get_header(), *labrun.get_styles().get_literal());
    let width = GROUPS.iter().flat_map(|(_, names)| *names).map(|name| name.len()).max().unwrap_or_default();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    let _ = writeln!(template, "{heading}Commands:{heading:#}");
    for (title, names) in GROUPS {
        // Scripts read the commands from that heading to the first empty line, so this one has a space.
        let _ = writeln!(template, " \n {heading}{title}{heading:#}");
        for name in names {
            let about = labrun.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    labrun.help_template(format!("{template}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn each_command_is_in_one_group_and_fits_its_line() {
        let labrun = Cli::command();
        let mut shown = Vec::from_iter(labrun.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name));
        let mut listed = GROUPS.map(|(_, names)| names).concat();
        shown.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, shown);

        let help = grouped(labrun.clone()).render_help().to_string();
        assert!(help.contains("Running a class (instructors)\n  serve        Serve "), "{help}");
        assert!(help.lines().all(|line| line.len() <= 80), "{help}");
    }
}
