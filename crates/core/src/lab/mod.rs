//! A lab: found, read, filled in for one learner, and validated.

#[cfg(test)]
mod catalogue_tests;
mod check_ids;
mod check_scope;
mod checks;
mod credit;
mod evidence;
mod evidence_format;
mod exam;
pub mod format;
pub(crate) mod limits;
mod lint;
mod load;
mod long_check;
mod mentions;
mod messages;
mod pack;
#[cfg(test)]
mod pack_tests;
mod presence;
pub(crate) mod problems;
#[cfg(test)]
mod property_tests;
mod reader;
mod references;
pub mod request;
mod schema;
pub mod setup;
mod short;
pub mod simulate;
mod source;
pub mod template;
mod tests_file;
mod variables;
mod vocabulary;

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

pub use check_ids::slug;
pub use check_scope::Definition;
pub use credit::Credit;
pub use exam::{Exam, MAX_MINUTES, StepDomain};
pub use format::{Apply, Manifest, Need, Shape, Source};
pub use load::is_covered;
pub use schema::Schema;
pub use short::{Action, Answer, AnswerType, Happening, Observed};
pub use simulate::{Simulate, split_registry};
pub use source::{Bytes, LAB_FILE, LabSource, digest};
pub use tests_file::{TESTS_FILE, Tests, Variant, Way};

use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::record::Depth;
use crate::scenario::Scenario;
use crate::text;

/// The language that every lab has.
pub const DEFAULT_LANGUAGE: &str = "en";

/// Variables or parameters by name.
pub type Values = serde_json::Map<String, Value>;

#[derive(Debug)]
pub struct Lab {
    pub id: String,
    pub version: u32,
    pub namespace: String,
    pub needs: Vec<Need>,
    pub images: Vec<String>,
    pub simulate: Simulate,
    pub workloads: bool,
    pub title: String,
    /// In Markdown.
    pub introduction: String,
    pub variables: Values,
    /// The values of the variables that are drawn from the seed.
    pub drawn: Vec<Value>,
    pub exam: Option<Exam>,
    /// As loaded, the whole pool. See [`Lab::drawn_for`].
    pub steps: Vec<Step>,
    /// Scripts as they are and other files filled in, by their path in the lab's folder.
    pub files: BTreeMap<String, String>,
    /// The files that are copied byte for byte, where `files` has them otherwise or not at all.
    pub exact: BTreeMap<String, Bytes>,
    /// Whether this is the learners' copy, which has no solutions.
    pub is_packed: bool,
    /// What the `unseen` variables were drawn from.
    pub unseen_seed: String,
    /// Set for a Killercoda scenario, whose steps have no checks of labrun's own.
    pub scenario: Option<Scenario>,
}

#[derive(Debug)]
pub struct Step {
    /// Counted from 1.
    pub number: usize,
    pub id: String,
    pub domain: Option<StepDomain>,
    pub points: u32,
    pub title: String,
    /// In Markdown.
    pub text: String,
    pub hints: Vec<String>,
    /// The path of the script that runs when the step begins.
    pub setup: Option<String>,
    /// What in `starter/` is for this step alone.
    pub starter: Vec<String>,
    pub manifests: Vec<Manifest>,
    pub files: Vec<String>,
    /// The step's own names come first, then those of each reusable check that it uses.
    pub scopes: Vec<CheckScope>,
    /// The hidden ones come last.
    pub checks: Vec<Check>,
    /// How many hidden checks have been left out of `checks` and `points`.
    pub withheld: usize,
}

/// The names that a set of checks can use.
#[derive(Debug, Default)]
pub struct CheckScope {
    /// The reusable check that they belong to, if any.
    pub used_as: Option<String>,
    pub values: Values,
    pub evidence: IndexMap<String, Source>,
    pub lets: IndexMap<String, Expr>,
    pub happenings: Vec<Happening>,
}

#[derive(Debug)]
pub struct Check {
    /// Unique in its step, and the same under every seed and language.
    pub id: String,
    pub title: String,
    pub credit: Credit,
    /// An index into [`Step::scopes`].
    pub scope: usize,
    /// The evidence that the test reads, itself or through `let`.
    pub reads: Vec<Source>,
    pub each: Option<Expr>,
    pub test: Test,
    pub wait: Option<Duration>,
    pub message: Option<String>,
    pub mistakes: Vec<(Expr, String)>,
    /// Like `mistakes`, and one that applies ends the wait.
    pub obstacles: Vec<(Expr, String)>,
    pub show: Vec<(String, Expr)>,
    pub look: Option<String>,
}

#[derive(Debug)]
pub enum Test {
    /// The evidence can be had at all.
    Present,
    /// The step's `setup` has run.
    Begun {
        marks: Expr,
        number: usize,
    },
    /// `what` names an object in the cluster, and is absent for one in a file.
    Fits {
        object: Expr,
        fields: Value,
        what: Option<String>,
    },
    Absent {
        object: Expr,
        what: String,
    },
    /// `index` is into [`CheckScope::happenings`].
    Happened {
        moments: Expr,
        index: usize,
    },
    Answer(Box<Answer>),
    That(Expr),
    /// It gives what is wrong, or the empty text.
    Why(Expr),
    Is(Expr, Value),
    Has(Expr, Value),
    Equals(Expr, Expr),
    OneOf(Expr, Expr),
    Script(String),
}

impl Check {
    /// Whether its evidence is, or comes from, a file of the learner's.
    pub fn reads_file(&self) -> bool {
        self.reads.iter().any(|source| source.file().is_some())
    }

    pub fn compares_run_with_cluster(&self) -> bool {
        let reads = |is_wanted: fn(&Source) -> bool| self.reads.iter().any(is_wanted);
        reads(|source| matches!(source, Source::Run(_))) && reads(|source| Depth::of(source) == Depth::Cluster)
    }

    /// One that passes if its evidence can be had.
    fn of_presence(id: String, title: String, reads: Vec<Source>) -> Self {
        Self { reads, ..Self::new(id, title, 0, Test::Present) }
    }

    fn new(id: String, title: String, scope: usize, test: Test) -> Self {
        Self {
            id,
            title,
            credit: Credit::default(),
            scope,
            reads: Vec::new(),
            each: None,
            test,
            wait: None,
            message: None,
            mistakes: Vec::new(),
            obstacles: Vec::new(),
            show: Vec::new(),
            look: None,
        }
    }
}

impl Test {
    /// Its expressions, the learner's side first.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Present | Self::Script(_) => Vec::new(),
            Self::That(expr) | Self::Why(expr) | Self::Is(expr, _) | Self::Has(expr, _) => vec![expr],
            Self::Begun { marks: expr, .. } | Self::Happened { moments: expr, .. } => vec![expr],
            Self::Fits { object, .. } | Self::Absent { object, .. } => vec![object],
            Self::Answer(answer) => [&answer.typed].into_iter().chain(answer.right.expr()).collect(),
            Self::Equals(actual, observed) | Self::OneOf(actual, observed) => vec![actual, observed],
        }
    }
}

impl Source {
    /// The learner's file that this evidence comes from.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(file) => Some(&file.path),
            Self::Run(run) => Some(&run.script),
            Self::Object(_)
            | Self::Access(_)
            | Self::Rights(_)
            | Self::History(_)
            | Self::Timeline(_)
            | Self::Script(_) => None,
        }
    }
}

impl Step {
    /// Every file that the learner hands in for this step.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.manifests.iter().map(|manifest| &manifest.path).chain(&self.files).map(String::as_str)
    }

    pub fn manifest(&self, path: &str) -> Option<&Manifest> {
        self.manifests.iter().find(|manifest| manifest.path == path)
    }

    /// All the evidence that it declares or that a check reads, each piece once.
    pub fn sources(&self) -> IndexSet<&Source> {
        let declared = self.scopes.iter().flat_map(|scope| scope.evidence.values());
        declared.chain(self.checks.iter().flat_map(|check| &check.reads)).collect()
    }

    /// Whether the check reads one of the files that are not manifests.
    pub fn is_about_an_answer(&self, check: &Check) -> bool {
        check.reads.iter().filter_map(Source::file).any(|path| self.manifest(path).is_none())
    }

    /// The keys that the checks may look up in a `key-value` file: the fields that they select, then their texts.
    pub fn keys(&self, file: &Source) -> Vec<&str> {
        let (mut fields, mut texts) = (Vec::new(), Vec::new());
        for (index, check_scope) in self.scopes.iter().enumerate() {
            let Some((name, _)) = check_scope.evidence.iter().find(|(_, source)| *source == file) else { continue };
            let checks = self.checks.iter().filter(|check| check.scope == index);
            for expr in checks.flat_map(|check| check.test.exprs()).chain(check_scope.lets.values()) {
                fields.extend(expr.fields_of(name));
            }
            texts.extend(check_scope.values.values().filter_map(Value::as_str));
        }
        [fields, texts].concat()
    }

    /// The path of something in the step's folder.
    pub fn own(&self, name: &str) -> String {
        format!("steps/{}/{name}", self.id)
    }
}

/// Where the step with this number or id stands among `ids`, which are those of the lab `lab`.
pub fn step_index(lab: &str, ids: &[&str], name: &str) -> Result<usize> {
    (1..).zip(ids).position(|(number, id): (usize, _)| *id == name || name.parse() == Ok(number)).ok_or_else(|| {
        Error::usage(format!("{lab} has no step `{name}`; it has steps 1 to {}", ids.len()))
            .with_help(text::suggest(name, ids.iter().copied()))
    })
}

impl Lab {
    /// The step with this number or id.
    pub fn step(&self, name: &str) -> Result<&Step> {
        let ids: Vec<&str> = self.steps.iter().map(|step| step.id.as_str()).collect();
        Ok(&self.steps[step_index(&self.id, &ids, name)?])
    }

    /// The files below one of the lab's folders, by their path inside it.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let prefix = format!("{folder}/");
        self.files.iter().filter_map(move |(path, text)| Some((path.strip_prefix(&prefix)?, text.as_str())))
    }

    /// Like `files_in`, but as they are to be written, and with those that are not text. `""` is the whole lab.
    pub fn contents_in(&self, folder: &str) -> impl Iterator<Item = (&str, &[u8])> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let texts = self.files.iter().filter(|(path, _)| !self.exact.contains_key(*path));
        let all = texts.map(|(path, text)| (path, text.as_bytes()));
        let all = all.chain(self.exact.iter().map(|(path, bytes)| (path, &*bytes.0)));
        all.filter_map(move |(path, bytes)| Some((path.strip_prefix(&prefix)?, bytes)))
    }

    /// The files in that folder that are not text, which no copy of a learner's workspace would have.
    pub fn binaries_in(&self, folder: &str) -> impl Iterator<Item = (&str, &[u8])> + use<'_> {
        self.contents_in(folder).filter(|(_, bytes)| text::decode(bytes).is_err())
    }

    /// The scripts that labrun runs as the lab's own, and not those that stand for a learner's.
    pub fn scripts(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_learners = |path: &str| path.starts_with("starter/") || path.contains("/solution/");
        let own = self.files.iter().filter(move |(path, _)| path.ends_with(".sh") && !is_learners(path));
        own.map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// The variables as scripts get them.
    pub fn script_variables(&self) -> impl Iterator<Item = (String, String)> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.variables.iter().map(move |(name, value)| (format!("LAB_{}", name.to_uppercase()), text(value)))
    }

    /// The first variable that does not fit in a script's environment, and why.
    pub fn oversized_variable(&self) -> Option<(&str, String)> {
        let (each, all) = (limits::MAX_SCRIPT_VARIABLE, limits::MAX_SCRIPT_VARIABLES);
        let mut total = 0;
        let (name, _) = self.variables.keys().zip(self.script_variables()).find(|(_, (name, text))| {
            let size = name.len() + text.len() + "=\0".len();
            total += size;
            size > each || total > all
        })?;
        let limit = format!("{} KiB for each variable, and {} KiB for all", each >> 10, all >> 10);
        Some((name, format!("`{name}` is too large to give to a script, where the limit is {limit}")))
    }

    pub fn is_seeded(&self) -> bool {
        !self.drawn.is_empty() || self.draws_tasks()
    }

    /// The commands that do a step: its `solve.sh`, or else what `grade` does with the solution's files.
    pub fn commands(&self, step: &Step) -> String {
        let script = |name: &str| self.files.get(&step.own(name));
        if let Some(own) = script("solve.sh") {
            return own.clone();
        }
        let apply = |manifest: &Manifest| {
            let namespace = manifest.namespace.iter().flat_map(|namespace| ["-n", namespace]);
            let words = ["kubectl", "apply"].into_iter().chain(namespace).chain(["-f", &manifest.path]);
            shlex::try_join(words).unwrap_or_default() + "\n"
        };
        let applies = step.manifests.iter().filter(|manifest| manifest.apply == Apply::Auto).map(apply);
        applies.chain(script("replay.sh").cloned()).collect()
    }

    pub fn runs_learner_scripts(&self) -> bool {
        self.steps
            .iter()
            .flat_map(|step| &step.checks)
            .flat_map(|check| &check.reads)
            .any(|source| matches!(source, Source::Run(_)))
    }

    /// Whether a check, even one that is withheld, may ask what some user is allowed to do.
    pub fn may_check_rights(&self) -> bool {
        let mut sources = self.steps.iter().flat_map(Step::sources);
        sources.any(|source| matches!(source, Source::Access(_) | Source::Rights(_) | Source::Script(_)))
    }

    pub fn uses_workloads(&self) -> bool {
        self.workloads || !self.needs.is_empty()
    }

    /// Whether a new cluster is of no use to the lab until its controllers are running.
    pub fn needs_controllers_at_once(&self) -> bool {
        let has_setup = self.files.contains_key("setup.sh") || self.steps.iter().any(|step| step.setup.is_some());
        self.uses_workloads() || self.may_check_rights() || has_setup
    }
}
