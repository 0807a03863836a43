//! Where a class's report goes, and in what form.

use std::path::PathBuf;

use crate::check::Report;
use crate::error::{Exit, Result};
use crate::report::{self, json, text};
use crate::store;

#[derive(clap::Args)]
pub struct Output {
    #[arg(long, value_name = "F", default_value = "text")]
    format: Format,
    /// Write the report to a file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also show the answers that the cluster gave
    #[arg(long)]
    reveal: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Output {
    pub fn write(&self, mut report: Report) -> Result<Exit> {
        if !self.reveal {
            report.withhold();
        }
        let rendered = match self.format {
            Format::Text => text::class(&report),
            Format::Json => json::render(&report),
        };
        match &self.output {
            Some(path) => store::write(path, anstream::adapter::strip_str(&rendered).to_string())?,
            None => report::print(&rendered)?,
        }
        Ok(report.exit())
    }
}
