//! A class's verdicts set against its roster: whose each is, and which column the marks go in.

use std::sync::Arc;

use labrun_engine::grade::{Roster, Row};

use super::visible;
use super::wording::trouble;
use crate::check::{Judged, Report, StepVerdict, Submission};
use crate::error::{Error, Result};
use crate::text;

/// What the notes that come of the roster start with.
const UNMARKED: &str = "Not in the gradebook: ";

pub struct Gradebook {
    pub roster: Arc<Roster>,
    pub lab: String,
    /// What the instructor has called the assignment's column.
    pub column: Option<String>,
    /// What full marks are, if not the lab's points.
    pub out_of: Option<f64>,
}

/// The assignment's column.
pub struct Column {
    pub heading: String,
    /// Where the roster has it.
    pub index: Option<usize>,
}

/// A row of the roster, and the submissions that match it.
pub struct Learner<'a> {
    pub row: &'a Row,
    pub submissions: Vec<&'a Submission>,
}

impl<'a> Learner<'a> {
    /// With two, it is for the instructor to say which counts.
    pub fn submission(&self) -> Option<&'a Submission> {
        if let [only] = self.submissions[..] { Some(only) } else { None }
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// An assignment's title, from Canvas's `TITLE (77)` or Moodle's `Assignment: TITLE (Real)`.
fn title(heading: &str) -> &str {
    let heading = heading.strip_prefix("Assignment: ").unwrap_or(heading);
    let is_added = |end: &str| end == "Real" || end.parse::<u64>().is_ok();
    let parts = heading.strip_suffix(')').and_then(|heading| heading.rsplit_once(" ("));
    parts.filter(|(_, end)| is_added(end)).map_or(heading, |(title, _)| title)
}

/// Reads what an instructor says that full marks are.
pub fn full_marks(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|most| (0.01..=1e6).contains(most)).ok_or("write a number from 0.01 to 1000000")
}

/// With at most two decimals.
pub fn number(value: f64) -> String {
    ((value * 100.0).round() / 100.0).to_string()
}

impl Gradebook {
    pub fn column(&self) -> Result<Column> {
        let Roster { headings, points_possible, id_columns, name_columns, file, .. } = &*self.roster;
        let name = self.column.as_ref().unwrap_or(&self.lab);
        let wanted = words(name);
        let takes_marks = |index: usize| {
            let is_computed = points_possible.as_ref().is_some_and(|row| row.cell(index) == "(read only)")
                || ["(Percentage)", "(Letter)", "(Feedback)"].iter().any(|end| headings[index].ends_with(end));
            !is_computed && !id_columns.contains(&index) && !name_columns.contains(&index)
        };
        let is_exact = |heading: &str| heading == name;
        let is_title = |heading: &str| words(title(heading)) == wanted;
        let is_in_title = |heading: &str| {
            self.column.is_none() && words(title(heading)).windows(wanted.len().max(1)).any(|part| part == wanted)
        };
        for fits in [&is_exact as &dyn Fn(&str) -> bool, &is_title, &is_in_title] {
            let found: Vec<usize> = (0..headings.len()).filter(|at| takes_marks(*at) && fits(&headings[*at])).collect();
            match found[..] {
                [] => {}
                [index] => return Ok(Column { heading: headings[index].clone(), index: Some(index) }),
                [one, other, ..] => {
                    let both = format!("`{}` and `{}`", headings[one], headings[other]);
                    return Err(Error::usage(visible::line(&format!("in {file}, both {both} could be {name}")))
                        .with_help("choose one with --column, by its whole heading"));
                }
            }
        }
        if self.roster.column(name).is_some() {
            return Err(Error::usage(format!("the column `{name}` of {file} does not take marks"))
                .with_help("choose another with --column"));
        }
        Ok(Column { heading: name.clone(), index: None })
    }

    /// Every row of the roster, in its order.
    pub fn learners<'a>(&'a self, report: &'a Report) -> Vec<Learner<'a>> {
        let mut learners: Vec<_> =
            self.roster.learners.iter().map(|row| Learner { row, submissions: vec![] }).collect();
        for submission in &report.submissions {
            if let [only] = self.candidates(submission)[..] {
                learners[only].submissions.push(submission);
            }
        }
        learners
    }

    fn candidates(&self, submission: &Submission) -> Vec<usize> {
        self.roster.candidates(&submission.name, submission.lms_id.as_deref())
    }

    /// Empty for whoever has no score.
    pub fn mark(&self, learner: &Learner) -> String {
        let mark = |submission: &Submission| {
            let score = f64::from(submission.score?);
            Some(self.out_of.map_or(score, |most| score * most / f64::from(submission.max_score.max(1))))
        };
        learner.submission().and_then(mark).map(number).unwrap_or_default()
    }

    pub fn full_marks(&self, report: &Report) -> Option<f64> {
        self.out_of.or_else(|| report.submissions.first().map(|first| first.max_score.into()))
    }

    /// What the roster says that the assignment is out of.
    pub fn stated_full_marks(&self, column: &Column) -> Option<&str> {
        let roster = &*self.roster;
        let of_canvas = roster.points_possible.as_ref().zip(column.index).map(|(row, index)| row.cell(index));
        let of_moodle = roster.learners.first().map(|row| roster.cell(row, "Maximum Grade"));
        of_canvas.or(of_moodle).filter(|stated| !stated.is_empty())
    }

    /// Adds what the roster knows: who is late, and why a submission gives nobody a mark.
    pub fn annotate(&self, report: &mut Report) {
        let rows: Vec<Vec<usize>> = report.submissions.iter().map(|one| self.candidates(one)).collect();
        let counts: Vec<usize> = self.learners(report).iter().map(|learner| learner.submissions.len()).collect();
        let line = |index: usize| self.roster.learners[index].line;
        for (submission, rows) in report.submissions.iter_mut().zip(rows) {
            submission.notes.retain(|note| !note.starts_with(UNMARKED));
            let why = match rows[..] {
                [] => "it matches nobody on the roster.".to_owned(),
                [one, other, ..] => {
                    format!("it matches both line {} and line {} of the roster.", line(one), line(other))
                }
                [only] if counts[only] > 1 => {
                    format!("another submission also matches line {} of the roster.", line(only))
                }
                [only] => {
                    let status = self.roster.cell(&self.roster.learners[only], "Status");
                    submission.late |= words(status).iter().any(|word| word == "late");
                    continue;
                }
            };
            submission.notes.push(format!("{UNMARKED}{why}"));
        }
    }

    /// Where the marks went, and whether they are on the roster's scale.
    pub fn column_remarks(&self, report: &Report) -> Result<Vec<String>> {
        let column = self.column()?;
        let (file, heading) = (&self.roster.file, &column.heading);
        let mut remarks = vec![match column.index {
            Some(_) => format!("The marks are in the column `{heading}`."),
            None => {
                format!("The marks are in a new column, `{heading}`, which {file} lacks; --column chooses another.")
            }
        }];
        if let Some((stated, ours)) = self.stated_full_marks(&column).zip(self.full_marks(report).map(number)) {
            // Only a remark depends on this, so a comma may be taken for the decimal mark.
            let theirs = stated.replace(',', ".").parse().map(number).ok().filter(|theirs| *theirs != ours);
            remarks.extend(theirs.map(|theirs| {
                format!(
                    "Warning: the marks are out of {ours}, and {file} says {stated}. --out-of {theirs} scales them."
                )
            }));
        }
        Ok(remarks)
    }

    /// Whom the instructor should look at before importing.
    pub fn class_remarks(&self, report: &Report) -> Vec<String> {
        let learners = self.learners(report);
        let who = |learner: &Learner| {
            let name = self.roster.name(learner.row);
            let id = self.roster.ids(learner.row).next();
            id.map_or_else(|| name.clone(), |id| format!("{name} ({id})").trim().to_owned())
        };
        let submissions = |describe: &dyn Fn(&Submission) -> Option<String>| -> Vec<String> {
            report.submissions.iter().filter_map(|one| Some(format!("{}{}", one.name, describe(one)?))).collect()
        };
        let with_steps = |has: fn(&StepVerdict) -> bool| {
            submissions(&|one| {
                one.steps.iter().any(has).then(|| format!(": {}", super::wording::step_numbers(one, has)))
            })
        };
        let strangers = submissions(&|one| match self.candidates(one)[..] {
            [] => Some(String::new()),
            [_] => None,
            [first, second, ..] => Some(format!(
                ": could be line {} or line {}",
                self.roster.learners[first].line, self.roster.learners[second].line
            )),
        });
        let doubled = learners.iter().filter(|learner| learner.submissions.len() > 1).map(|learner| {
            let names: Vec<&str> = learner.submissions.iter().map(|one| one.name.as_str()).collect();
            format!("{}: {}", who(learner), names.join(", "))
        });
        // One shard cannot tell who is in the others.
        let absent = learners.iter().filter(|learner| learner.submissions.is_empty() && report.shard.is_none());
        let other_notes = |one: &Submission| {
            let mut own = one.clone();
            own.withhold_likeness();
            own.notes.retain(|note| !note.starts_with(UNMARKED));
            (!own.notes.is_empty()).then(|| format!(": {}", text::shorten(&own.notes.join(" "), 500)))
        };
        let is_served = report.submissions.iter().any(|one| one.judged == Some(Judged::Live));
        let lists = [
            ("Matching nobody on the roster, and left out of the gradebook", strangers),
            ("With several submissions, and so no mark", doubled.collect()),
            ("With no score", submissions(&|one| trouble(one).map(|why| format!(": {}", text::shorten(why, 500))))),
            (if is_served { "Not begun" } else { "Handed in nothing" }, absent.map(who).collect()),
            ("Perhaps shared, and marked as usual", submissions(&|one| one.likeness().map(|note| format!(": {note}")))),
            ("With other notes", submissions(&other_notes)),
            ("Late", submissions(&|one| one.late.then(String::new))),
            ("With steps that need a hand-in", with_steps(|step| step.needs_hand_in)),
            ("With steps that labrun solved", with_steps(|step| step.solved)),
        ];
        let lines = |(title, list): (&str, Vec<String>)| {
            let heading = (!list.is_empty()).then(|| format!("{title} ({}):", list.len()));
            heading.into_iter().chain(list.into_iter().map(|line| format!("  {line}")))
        };
        lists.into_iter().flat_map(lines).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(headings: &str, chosen: Option<&str>) -> Result<String, String> {
        let roster = Arc::new(Roster::parse("r.csv", &format!("ID,{headings}\n1\n")).unwrap());
        let gradebook = Gradebook { roster, lab: "my-lab".into(), column: chosen.map(Into::into), out_of: None };
        let column = gradebook.column().map_err(|error| error.message)?;
        Ok(format!("{}{}", column.heading, if column.index.is_some() { "" } else { " new" }))
    }

    #[test]
    fn the_column_is_the_one_that_names_the_lab() {
        for (headings, chosen, found) in [
            ("my-lab quiz (1),My Lab (2)", None, "My Lab (2)"),
            ("Week 3: my-lab (1),my-labour (2)", None, "Week 3: my-lab (1)"),
            ("Assignment: my-lab (Percentage),Assignment: my-lab (Real)", None, "Assignment: my-lab (Real)"),
            ("Grade", None, "my-lab new"),
            ("my-lab (1),Week 3 (2)", Some("Week 3"), "Week 3 (2)"),
            ("my-lab (1),my-lab (2)", Some("my-lab (2)"), "my-lab (2)"),
            ("my-lab (1)", Some("Retake"), "Retake new"),
        ] {
            assert_eq!(column(headings, chosen).as_deref(), Ok(found));
        }
        assert!(column("my-lab (1),my-lab (2)", None).unwrap_err().contains("both `my-lab (1)` and `my-lab (2)`"));
        assert!(column("Grade", Some("ID")).unwrap_err().contains("does not take marks"));
    }
}
