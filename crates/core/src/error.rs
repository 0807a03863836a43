//! Errors, sorted by whose fault they are. A learner's shortfall is a verdict, never an `Error`.

use std::fmt::{self, Display};

use miette::{Diagnostic, NamedSource, SourceSpan};

use crate::text::shorten;

/// In characters, of a problem's message and of a line that it shows.
const MAX_SAID: usize = 2000;
const MAX_SHOWN: usize = 400;
const NEIGHBOURS: usize = 2;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The process's exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    FellShort = 1,
    BadUsage = 2,
    EnvironmentFailed = 3,
    Interrupted = 130,
}

/// Who has to act on an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Usage,
    Lab,
    Environment,
    /// What was handed in cannot be judged, as when it is damaged. The learner has to send it again.
    Submission,
}

impl Fault {
    pub fn exit(self) -> Exit {
        match self {
            Self::Submission => Exit::FellShort,
            Self::Usage | Self::Lab => Exit::BadUsage,
            Self::Environment => Exit::EnvironmentFailed,
        }
    }
}

#[derive(Clone, Debug, thiserror::Error, Diagnostic, serde::Serialize, serde::Deserialize)]
#[error("{message}")]
pub struct Error {
    pub fault: Fault,
    pub message: String,
    #[help]
    pub help: Option<String>,
    #[related]
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

impl Error {
    fn new(fault: Fault, message: impl Display) -> Self {
        Self { fault, message: message.to_string(), help: None, problems: Vec::new() }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Fault::Usage, message)
    }

    pub fn lab(message: impl Display) -> Self {
        Self::new(Fault::Lab, message)
    }

    pub fn environment(message: impl Display) -> Self {
        Self::new(Fault::Environment, message)
    }

    pub fn submission(message: impl Display) -> Self {
        Self::new(Fault::Submission, message)
    }

    pub fn with_help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }
}

/// Turns a failure of the machine into an [`Error`] that says what labrun was doing.
pub trait Context<T> {
    fn context(self, what: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> Result<T> {
        self.map_err(|error| Error::environment(format!("cannot {what}: {}", Causes(&error))))
    }
}

/// An error followed by those of its causes that it does not already quote.
struct Causes<'a>(&'a dyn std::error::Error);

impl Display for Causes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.0.to_string();
        for cause in std::iter::successors(self.0.source(), |cause| cause.source()) {
            let cause = cause.to_string();
            if !text.contains(&cause) {
                text = format!("{text}: {cause}");
            }
        }
        f.write_str(&text)
    }
}

/// One mistake at one place in a lab's files.
#[derive(Clone, Debug, thiserror::Error, Diagnostic)]
#[error("{file}:{line}: {message}")]
pub struct Problem {
    pub file: String,
    pub line: usize,
    pub message: String,
    #[help]
    pub fix: String,
    #[source_code]
    text: NamedSource<String>,
    #[label]
    span: Option<SourceSpan>,
}

impl Problem {
    /// `text` is the whole of `file`, and `line` counts from 1.
    pub fn new(file: &str, text: &str, line: usize, message: impl Display, fix: impl Display) -> Self {
        let text = excerpt(text, line);
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let span = text[start..].lines().next().map(|whole| {
            let indent = whole.len() - whole.trim_start().len();
            SourceSpan::from((start + indent, whole.trim().len()))
        });
        Self {
            file: file.to_owned(),
            line,
            message: shorten(&message.to_string(), MAX_SAID),
            fix: shorten(&fix.to_string(), MAX_SAID),
            text: NamedSource::new(file, text),
            span,
        }
    }
}

/// What is shown of a file: `line` and its neighbours, cut short, after as many empty lines as keep their numbers.
fn excerpt(text: &str, line: usize) -> String {
    let first = line.saturating_sub(1 + NEIGHBOURS);
    let shown = text.lines().skip(first).take(1 + 2 * NEIGHBOURS);
    shown.fold("\n".repeat(first), |excerpt, line| excerpt + &shorten(line, MAX_SHOWN) + "\n")
}
