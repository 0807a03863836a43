//! The formats of a graded class, and what each one's readers may see.

use std::fmt::{self, Display};
use std::path::Path;

use clap::ValueEnum;
use labrun_engine::grade::Roster;

use super::{
    Gradebook, audience, canvas, classroom50, csv, github, gradescope, html, json, junit, moodle, text, visible,
};
use crate::check::{Report, Submission};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// Everything, for programs and `labrun report`
    Json,
    /// One page for the instructor, answers included
    Html,
    /// For a spreadsheet
    Csv,
    /// JUnit XML, for GitLab and Jenkins
    Junit,
    /// Annotations and a job summary for GitHub Actions
    Github,
    /// Gradescope's results.json, for one submission
    Gradescope,
    /// Classroom 50's result.json, for one submission
    Classroom50,
    /// Marks for Canvas's gradebook to import; needs --roster
    Canvas,
    /// Marks for Moodle's gradebook to import; needs --roster
    Moodle,
}

impl Format {
    /// The format that a file's ending suggests.
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json") => Self::Json,
            Some("html" | "htm") => Self::Html,
            Some("csv") => Self::Csv,
            Some("xml") => Self::Junit,
            _ => Self::Text,
        }
    }

    /// Refuses now what [`Self::render`] could not do for this many submissions.
    pub fn ensure_usable(self, submissions: usize) -> Result<()> {
        if matches!(self, Self::Gradescope | Self::Classroom50) && submissions != 1 {
            return Err(Error::usage(format!("--format {self} holds one submission, and there are {submissions}"))
                .with_help("grade one folder at a time, or use --format csv for a class"));
        }
        if self == Self::Classroom50 {
            classroom50::Identity::from_environment()?;
        }
        Ok(())
    }

    pub fn is_gradebook(self) -> bool {
        matches!(self, Self::Canvas | Self::Moodle)
    }

    /// Whether it can be written for a class with this roster, or with none.
    pub fn suits(self, roster: Option<&Roster>) -> bool {
        match self {
            Self::Canvas => roster.is_some_and(|roster| canvas::ensure_usable(roster).is_ok()),
            Self::Moodle => roster.is_some_and(|roster| moodle::ensure_usable(roster).is_ok()),
            _ => true,
        }
    }

    /// For a format that is a gradebook's: refuses a roster that it cannot be written from, or the lack of one.
    pub fn usable_gradebook(self, gradebook: Option<&Gradebook>) -> Result<&Gradebook> {
        let gradebook = gradebook.ok_or_else(|| {
            Error::usage(format!("--format {self} needs a roster"))
                .with_help("export the class list from the LMS's gradebook, and give it as --roster FILE")
        })?;
        let ensure_usable = if self == Self::Canvas { canvas::ensure_usable } else { moodle::ensure_usable };
        ensure_usable(&gradebook.roster)?;
        gradebook.column().map(|_| gradebook)
    }

    /// The part of `report` that this format's readers may see.
    pub fn view(self, report: &Report, reveal: bool) -> Report {
        let mut view = report.clone();
        if matches!(self, Self::Junit | Self::Github | Self::Gradescope | Self::Classroom50 | Self::Moodle) {
            // `--reveal` is given for the JSON that is written beside a gradebook, whose comments learners read.
            audience::for_learners(&mut view, reveal && !self.is_gradebook());
        } else if !reveal && self != Self::Html {
            view.withhold();
        }
        if let (Self::Text, [only]) = (self, &mut view.submissions[..]) {
            only.withhold_likeness();
        }
        if self != Self::Json {
            visible::throughout(&mut view);
        }
        view
    }

    /// Nothing if the format cannot say that a submission has no score.
    pub fn render(self, view: &Report, gradebook: Option<&Gradebook>) -> Result<Option<String>> {
        self.ensure_usable(view.submissions.len())?;
        let is_partly_judged = |one: &&Submission| one.steps.iter().any(|step| step.hidden_checks > 0);
        if let Some(one) = view.submissions.iter().find(is_partly_judged).filter(|_| self.is_gradebook()) {
            return Err(Error::usage(format!(
                "the hidden checks of `{}` were not judged, so it has no mark for a gradebook",
                one.name
            ))
            .with_help("grade it with the whole lab, not the learners' copy"));
        }
        Ok(match self {
            Self::Text => Some(text::class(view)),
            Self::Json => Some(json::render(view)),
            Self::Html => Some(html::render(view)?),
            Self::Csv => Some(csv::render(view)?),
            Self::Canvas => Some(canvas::render(self.usable_gradebook(gradebook)?, view)?),
            Self::Moodle => Some(moodle::render(self.usable_gradebook(gradebook)?, view)?),
            Self::Junit => Some(junit::render(view)?),
            Self::Github => Some(github::annotations(view)),
            Self::Gradescope => gradescope::render(&view.lab, &view.submissions[0]),
            Self::Classroom50 => classroom50::render(&classroom50::Identity::from_environment()?, &view.submissions[0]),
        })
    }
}

impl Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
