//! A Killercoda scenario, read as a lab. `docs/instructor/killercoda.md` describes it for authors.
//!
//! Its scripts are kept here and never in [`Lab::files`], so nothing that runs a lab's own scripts can run them unconfined.

mod assets;
mod index;
mod lack;
mod load;
pub mod markup;
mod solution;
#[cfg(test)]
mod tests;
mod verdict;

pub use assets::Asset;
pub use index::{INDEX_FILE, STRUCTURE_FILE, Structure, StructureItem, is_wanted, named_files};
pub use lack::{Lack, LackKind, Sighting};
pub(crate) use load::load;
pub use solution::Block;
pub use verdict::{ScriptOutcome, judged, passed_by_moving_on, unchecked};

use crate::error::{Error, Result};
use crate::lab::{Lab, Step};

#[derive(Debug)]
pub struct Scenario {
    /// Whether its cluster has `node01` besides `controlplane`.
    pub has_worker: bool,
    /// The introduction, then each step at the index of its number, then the finish.
    pub pages: Vec<Page>,
    pub assets: Vec<Asset>,
    /// The finish's text.
    pub conclusion: String,
    /// What it seems to need that is not here.
    pub sightings: Vec<Sighting>,
    /// What is likely a mistake, though Killercoda would pass over it. Each starts with its file and line.
    pub warnings: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Page {
    pub background: Option<Script>,
    pub foreground: Option<Script>,
    pub verify: Option<Script>,
    /// Each way that the text gives of doing the step.
    pub solutions: Vec<Vec<Block>>,
    /// What its verify or its solution cannot do without, though no run of the verify would show that.
    pub obstacle: Option<Lack>,
}

#[derive(Debug)]
pub struct Script {
    /// In the scenario's folder.
    pub path: String,
    pub text: String,
}

impl Scenario {
    pub fn has_solutions(&self) -> bool {
        self.pages.iter().any(|page| !page.solutions.is_empty())
    }

    pub fn page(&self, step: &Step) -> &Page {
        &self.pages[step.number]
    }
}

impl Page {
    /// Those that run when the page opens, each with its kind.
    pub fn setup(&self) -> impl Iterator<Item = (&'static str, &Script)> {
        let both = [("background", &self.background), ("foreground", &self.foreground)];
        both.into_iter().filter_map(|(kind, script)| Some((kind, script.as_ref()?)))
    }
}

impl Lab {
    /// `what` completes "a scenario cannot be ...".
    pub fn ensure_no_scenario(&self, what: &str) -> Result<()> {
        if self.scenario.is_none() {
            return Ok(());
        }
        Err(Error::usage(format!("{} is a Killercoda scenario, which cannot be {what}", self.id)).with_help(
            "its own scripts judge it, in a running sandbox where the learner is root. Use `labrun start`, or `labrun serve` for marks",
        ))
    }

    /// A scenario's text has its solutions in it.
    pub(crate) fn without_solutions_in_text(mut self) -> Self {
        for step in self.steps.iter_mut().filter(|_| self.scenario.is_some()) {
            step.text = solution::removed(&step.text);
        }
        self
    }
}
