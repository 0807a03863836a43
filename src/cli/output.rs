//! Where a class's report goes, and in what forms. `grade` and `report` share these flags.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::check::Report;
use crate::error::{Error, Exit, Result};
use crate::report::{Destination, Folder, Format, Gradebook, feedback, github};

#[derive(Args)]
struct Flags {
    /// The report's form; repeat it for several [default: by the ending of --output, else text]
    #[arg(long, value_name = "F")]
    format: Vec<Format>,
    /// Where the report goes: one for each --format, in the same order; - is standard output
    #[arg(long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Also write a page of feedback for each learner into this folder
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Also show the answers that the cluster gave, and hidden checks in what learners read
    #[arg(long)]
    reveal: bool,
    /// Exit 0 when only learners fell short or sent damaged work; a failed environment still exits 3
    #[arg(long)]
    exit_zero: bool,
}

/// The flags, with what only their order on the command line can tell.
pub struct Output {
    flags: Flags,
    /// Each `--output` stands between its `--format` and the next one.
    alternating: bool,
}

impl FromArgMatches for Output {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let formats: Vec<usize> = places("format").collect();
        let alternating =
            places("output").zip(formats.windows(2)).all(|(place, pair)| (pair[0]..pair[1]).contains(&place));
        Ok(Self { flags: Flags::from_arg_matches(matches)?, alternating })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Args for Output {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

impl Output {
    /// Makes sure, before any work is done, that every report of this many submissions can be delivered.
    pub fn plan(&self, submissions: usize) -> Result<Plan> {
        let mut targets: Vec<(Format, Destination)> = Vec::new();
        for (format, path) in self.pairs()? {
            format.ensure_usable(submissions)?;
            let destination = Destination::at(path)?;
            if let Some((other, _)) = targets.iter().find(|(_, taken)| *taken == destination) {
                return Err(Error::usage(format!("{other} and {format} would both go to {destination}"))
                    .with_help("give each --format an --output of its own"));
            }
            targets.push((format, destination));
        }
        let feedback = self.flags.feedback.as_deref().map(Folder::at).transpose()?;
        if let Some(folder) = &feedback {
            targets.iter().try_for_each(|(_, destination)| feedback::ensure_apart(folder, destination))?;
        }
        Ok(Plan { targets, feedback, gradebook: None, reveal: self.flags.reveal, exit_zero: self.flags.exit_zero })
    }

    fn pairs(&self) -> Result<Vec<(Format, &Path)>> {
        let (formats, stdout) = (&self.flags.format, Path::new("-"));
        let paths = self.flags.output.iter().map(PathBuf::as_path);
        match (formats.len(), paths.len()) {
            (0, 0) => Ok(vec![(Format::Text, stdout)]),
            (0, _) => Ok(paths.map(|path| (Format::of(path), path)).collect()),
            (wanted, given) if wanted == given || (wanted == given + 1 && self.alternating) => {
                Ok(formats.iter().copied().zip(paths.chain([stdout])).collect())
            }
            (wanted, given) => Err(Error::usage(format!(
                "cannot tell which report goes where from {wanted} --format and {given} --output"
            ))
            .with_help("follow each --format with its own --output FILE, or `--output -` for standard output")),
        }
    }
}

pub struct Plan {
    targets: Vec<(Format, Destination)>,
    feedback: Option<Folder>,
    gradebook: Option<Gradebook>,
    reveal: bool,
    exit_zero: bool,
}

impl Plan {
    /// Makes sure that every gradebook file can be written from this roster, and that nothing is written over it.
    pub fn with_gradebook(self, gradebook: Option<Gradebook>, is_shard: bool) -> Result<Self> {
        let roster = gradebook.as_ref().map(|gradebook| Path::new(&gradebook.roster.file).canonicalize());
        let roster = roster.and_then(Result::ok);
        for (format, destination) in &self.targets {
            if matches!(destination, Destination::File(path) if roster.is_some() && path.canonicalize().ok() == roster)
            {
                return Err(Error::usage(format!("{destination} is the roster, and {format} would overwrite it"))
                    .with_help("name another file in --output"));
            }
            if format.is_gradebook() && is_shard {
                return Err(Error::usage(format!("--format {format} is for a whole class, and this is one shard"))
                    .with_help("write each shard as JSON, and give them all to `labrun report` with --roster"));
            }
            if format.is_gradebook() {
                format.usable_gradebook(gradebook.as_ref())?;
            }
        }
        Ok(Self { gradebook, ..self })
    }

    /// Refuses to write over one of `sources` with less than `report` holds.
    pub fn spare(&self, sources: &[PathBuf], report: &Report) -> Result<()> {
        let sources: Vec<Destination> =
            sources.iter().flat_map(|path| path.canonicalize()).map(Destination::File).collect();
        for (format, destination) in self.targets.iter().filter(|(_, destination)| sources.contains(destination)) {
            if *format != Format::Json {
                return Err(Error::usage(format!("{destination} is being read, and {format} would overwrite it"))
                    .with_help("name another file in --output"));
            }
            if format.view(report, self.reveal) != *report {
                return Err(Error::usage(format!("{destination} is being read, and would lose the observed answers"))
                    .with_help("add --reveal to keep them, or name another file in --output"));
            }
        }
        Ok(())
    }

    /// Writes every report that can be written, whatever becomes of the others.
    pub fn write(&self, mut report: Report) -> Exit {
        report.note_likeness();
        let gradebook = self.gradebook.as_ref();
        if let Some(gradebook) = gradebook {
            gradebook.annotate(&mut report);
        }
        let mut exit = if self.exit_zero && report.exit() == Exit::FellShort { Exit::Passed } else { report.exit() };
        for (format, destination) in &self.targets {
            if let Err(error) = deliver(*format, &format.view(&report, self.reveal), gradebook, destination) {
                crate::terminal::complain(&error);
                exit = exit.max(error.fault.exit());
            }
        }
        if let Some(folder) = &self.feedback {
            match feedback::write(&report, self.reveal, folder) {
                Ok(()) => note!("Wrote a page of feedback for each submission in {}", folder.path().display()),
                Err(error) => {
                    crate::terminal::complain(&error);
                    exit = exit.max(error.fault.exit());
                }
            }
        }
        if let Some(gradebook) = gradebook {
            let has_marks = self.targets.iter().any(|(format, _)| format.is_gradebook());
            let of_column = gradebook.column_remarks(&report).ok().filter(|_| has_marks);
            gradebook.class_remarks(&report).iter().chain(of_column.iter().flatten()).for_each(|line| remark(line));
        }
        exit
    }
}

/// Writes a line that holds learners' names to standard error.
pub fn remark(line: &str) {
    note!("{}", github::fit_for_log(crate::report::sanitize(&line.replace('\n', " "))));
}

fn deliver(format: Format, view: &Report, gradebook: Option<&Gradebook>, destination: &Destination) -> Result<()> {
    let Some(mut text) = format.render(view, gradebook)? else {
        let reason = view.submissions.iter().find_map(|submission| submission.error.as_ref());
        let reason = reason.map_or(String::new(), |error| format!(": {}", error.message));
        note!("No {format} result was written, since the work could not be graded{}", github::fit_for_log(reason));
        return destination.clear();
    };
    if format == Format::Text && *destination == Destination::Stdout {
        text = github::fit_for_log(text);
    }
    destination.write(&text)?;
    if let Destination::File(_) = destination {
        note!("Wrote {destination}");
    }
    if format == Format::Github { github::append_summary(view) } else { Ok(()) }
}
