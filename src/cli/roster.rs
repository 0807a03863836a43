//! The flags that set a class against its roster. `grade` and `report` share them.

use std::path::PathBuf;
use std::sync::Arc;

use labrun_engine::grade::Roster;

use crate::error::Result;
use crate::report::{Gradebook, full_marks};

#[derive(clap::Args)]
pub struct RosterFlags {
    /// The class list: Canvas's or Moodle's gradebook export, or Moodle's grading worksheet
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The gradebook's column for the marks [default: the one that names the lab, else a new one]
    #[arg(long, value_name = "NAME", requires = "roster", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    column: Option<String>,
    /// Scale the gradebook's marks so that full marks are N [default: the lab's points]
    #[arg(long, value_name = "N", requires = "roster", value_parser = full_marks)]
    out_of: Option<f64>,
}

impl RosterFlags {
    pub fn read(&self) -> Result<Option<Arc<Roster>>> {
        self.roster.as_deref().map(|path| Roster::read(path).map(Arc::new)).transpose()
    }

    pub fn gradebook(self, roster: Option<Arc<Roster>>, lab: &str) -> Option<Gradebook> {
        Some(Gradebook { roster: roster?, lab: lab.to_owned(), column: self.column, out_of: self.out_of })
    }
}
