//! The file that Canvas's gradebook imports. It takes every further column for an assignment, so there is just one.

use labrun_engine::grade::Roster;

use super::csv::{table, text};
use super::gradebook::{Gradebook, number};
use crate::check::Report;
use crate::error::{Error, Result};

/// Canvas wants these in this order, after the name.
const COLUMNS: [&str; 4] = ["ID", "SIS User ID", "SIS Login ID", "Section"];

pub fn ensure_usable(roster: &Roster) -> Result<()> {
    let lacks = match (roster.column("ID"), roster.name_columns.first()) {
        (None, _) => "ID",
        (_, None) => "Student",
        _ => return Ok(()),
    };
    Err(Error::usage(format!("{} has no column `{lacks}`, which --format canvas needs", roster.file))
        .with_help("give the export of Canvas's gradebook as --roster"))
}

pub fn render(gradebook: &Gradebook, report: &Report) -> Result<String> {
    let (roster, column) = (&gradebook.roster, gradebook.column()?);
    let row = |name: String, ids: [String; 4], mark: String| [vec![name], ids.to_vec(), vec![mark]].concat();
    let headings = row("Student".into(), COLUMNS.map(Into::into), text(&column.heading));
    // Importing this row sets the assignment's points, so one that exists keeps its own.
    let points = match column.index {
        Some(_) => gradebook.stated_full_marks(&column).map(text),
        None => gradebook.full_marks(report).map(number),
    };
    let points = points.map(|points| row("    Points Possible".into(), Default::default(), points));
    let learners = gradebook.learners(report).into_iter().map(|learner| {
        let ids = COLUMNS.map(|heading| text(roster.cell(learner.row, heading)));
        row(text(&roster.name(learner.row)), ids, gradebook.mark(&learner))
    });
    table([headings].into_iter().chain(points).chain(learners))
}
