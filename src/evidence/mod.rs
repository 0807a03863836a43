//! Gathering what a step's checks look at. One module for each kind of evidence, named as its YAML key.

mod access;
mod applied;
mod deleted;
mod dry_run;
mod file;
mod fixtures;
pub mod history;
mod near_miss;
mod object;
mod portable;
mod relocate;
mod rights;
mod run;
mod sameness;
mod site;
pub mod timeline;
mod workspace;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

pub use applied::has_content_of;
pub use deleted::deletion;
pub use dry_run::stored_alone;
pub use file::find_object;
pub use portable::{as_written, without_nulls};
pub use site::Site;
pub use workspace::{KEPT, Workspace, write_files};

use crate::error::{Error, Result};
use crate::lab::{Shape, Source, Step};
use crate::text::Document;
use history::History;

/// What became of one piece of evidence.
#[derive(Clone, Debug)]
pub enum Fact {
    Known(Known),
    /// It cannot be had, because of something that the learner did or has yet to do.
    Lacking(Lack),
    /// It was not looked for at this [`Depth`].
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Known {
    pub document: Document,
    /// The text that the document's line numbers refer to, for evidence from a file.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lack {
    pub message: String,
    pub line: Option<usize>,
    /// What stands on that line.
    pub found: Option<String>,
    pub look: Option<String>,
}

impl Lack {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// A lack on one line of `text`.
    pub fn at(text: &str, line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), found: line_of(text, line), ..Self::new(message) }
    }

    /// Names a character of `text` that cannot be seen, since that is then the likely cause.
    fn naming_odd_character(self, text: &str) -> Self {
        let Some((line, said)) = crate::text::odd_character(text) else { return self };
        let line = self.line.unwrap_or(line);
        Self { look: self.look, ..Self::at(text, line, format!("{} {said}", self.message)) }
    }
}

pub fn line_of(text: &str, line: usize) -> Option<String> {
    text.lines().nth(line.checked_sub(1)?).map(|found| crate::text::shorten(found.trim_matches([' ', '\t']), 200))
}

impl From<Value> for Fact {
    fn from(value: Value) -> Self {
        Self::Known(Known { document: Document { value, ..Document::default() }, text: None })
    }
}

impl From<Result<Known, Lack>> for Fact {
    fn from(outcome: Result<Known, Lack>) -> Self {
        outcome.map_or_else(Self::Lacking, Self::Known)
    }
}

pub type Facts = HashMap<Source, Fact>;

/// How far to go for evidence. Each depth costs more than the one before and includes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Files,
    /// Whether and how manifests were applied.
    Applied,
    /// Objects and history.
    Cluster,
    /// Running scripts.
    Scripts,
}

impl Depth {
    pub fn of(source: &Source) -> Self {
        match source {
            Source::File(file) if file.shape == Shape::Applied => Self::Applied,
            Source::File(_) => Self::Files,
            Source::Object(_) | Source::Access(_) | Source::Rights(_) | Source::History(_) | Source::Timeline(_) => {
                Self::Cluster
            }
            Source::Run(_) | Source::Script(_) => Self::Scripts,
        }
    }
}

/// Gathers all of a step's evidence down to `depth`.
pub async fn gather(site: &Site<'_>, workspace: &Workspace, step: &Step, depth: Depth) -> Result<Facts> {
    gather_some(site, workspace, step, depth, |_| true).await
}

/// Gathers the evidence of a step that is `wanted`.
pub async fn gather_some(
    site: &Site<'_>,
    workspace: &Workspace,
    step: &Step,
    depth: Depth,
    wanted: impl Fn(&Source) -> bool,
) -> Result<Facts> {
    let declared = step.groups.iter().flat_map(|group| group.evidence.values());
    let mut seen = HashSet::new();
    let sources: Vec<&Source> = declared
        .chain(step.checks.iter().flat_map(|check| &check.reads))
        .filter(|source| wanted(source) && seen.insert(*source))
        .collect();

    // Objects are read before the history, so that it holds every write that they show.
    let mut facts = Facts::new();
    for source in sources.iter().filter(|_| depth >= Depth::Cluster) {
        if let Source::Object(object) = source {
            facts.insert((*source).clone(), object::gather(site, object).await?);
        }
    }
    let history = if depth >= Depth::Applied { History::of_step(&site.eras, step.number)? } else { History::default() };

    let mut timelines = timeline::Timelines::new(&history, &site.lab.namespace);
    for source in sources {
        let deferred = Depth::of(source) > depth;
        let fact = match source {
            Source::File(file) => {
                match read(site, workspace, &file.path)?.and_then(|text| file::parse(file, &text, &step.keys(source))) {
                    Ok(_) if deferred => Fact::Deferred,
                    Ok(known) if file.shape == Shape::Applied => {
                        applied::gather(site, step, file, known, &history).await?.into()
                    }
                    read => read.into(),
                }
            }
            Source::Run(run) => match read(site, workspace, &run.script)? {
                Err(lack) => Fact::Lacking(lack),
                Ok(_) if deferred => Fact::Deferred,
                Ok(script) => run::gather(site, workspace, step, run, &script).await?,
            },
            _ if deferred => Fact::Deferred,
            Source::Object(_) => continue,
            Source::Timeline(source) => Value::from(timelines.changes(source).map_err(Error::lab)?).into(),
            Source::Access(access) => access::gather(site, access).await?,
            Source::Rights(rights) => rights::gather(site, rights).await?,
            Source::History(filter) => Value::from(history.select(filter, &site.lab.namespace)).into(),
            Source::Script(path) => site.probe(path, workspace).await?,
        };
        facts.insert(source.clone(), fact);
    }
    Ok(facts)
}

/// One of the lab's files in the workspace. Where it is missing, one with nearly its name is pointed out.
fn read(site: &Site<'_>, workspace: &Workspace, path: &str) -> Result<Result<String, Lack>> {
    let own = site.lab.steps.iter().flat_map(Step::paths).chain(site.lab.files_in("starter").map(|(path, _)| path));
    workspace.read_among(path, &own.collect::<Vec<_>>())
}
