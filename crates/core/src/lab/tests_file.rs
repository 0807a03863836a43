//! `tests.yaml`: what an author adds to `labrun test`. Learners' commands never read it.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Lab;
use super::limits::MAX_ENTRIES;
use super::load::{validate_id, validate_inside};
use super::problems::Problems;
use super::reader::{Place, Reader};
use super::simulate::Scalar;
use super::source::LabSource;
use crate::error::Result;
use crate::text;

pub const TESTS_FILE: &str = "tests.yaml";

/// What an author adds to `labrun test`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tests {
    /// The version of the lab format: 1.
    pub format: u32,
    /// The seeds to try, in place of 1, 2 and 3.
    #[serde(default)]
    pub seeds: Vec<Scalar>,
    /// Wrong answers and alternative right ones, by name.
    #[serde(default)]
    pub variants: IndexMap<String, Variant>,
    /// For each file, the values that a learner may choose, as `--mutate` names them. `*` matches any text.
    #[serde(default)]
    pub free: IndexMap<String, Vec<String>>,
    /// For a step whose task rules some out, the ways of applying its manifests that it allows.
    #[serde(default)]
    pub ways: IndexMap<String, Vec<Way>>,
}

/// How a learner gets a manifest into the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// `kubectl apply`, as in the solution.
    Apply,
    /// `kubectl create`, where the object is new.
    Create,
    /// `kubectl replace`.
    Replace,
    /// `kubectl apply --server-side --force-conflicts`.
    ServerSide,
    /// `kubectl patch`, and then `kubectl get -o yaml` into the file.
    Export,
}

impl Way {
    pub fn name(self) -> &'static str {
        match self {
            Self::Apply => "apply",
            Self::Create => "create",
            Self::Replace => "replace",
            Self::ServerSide => "server-side",
            Self::Export => "export",
        }
    }
}

/// The solved lab, done differently.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    /// What must fail, each as `STEP` or `STEP/CHECK`, by id. All other steps must pass, so `[]` is a right answer.
    pub fails: Vec<String>,
    /// Words that the failure must hold.
    pub says: Option<String>,
    /// Whole files, by their path in the workspace.
    #[serde(default)]
    pub write: IndexMap<String, String>,
    /// Changes to the solved files.
    #[serde(default)]
    pub replace: Vec<Replacement>,
    /// Files that are left out.
    #[serde(default)]
    pub remove: Vec<String>,
    /// For a step, the commands to run in place of the solution's.
    #[serde(default)]
    pub solve: IndexMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub file: String,
    /// Text that the file must hold. It is replaced wherever it stands.
    pub old: String,
    pub new: String,
}

impl Tests {
    pub fn load(folder: &LabSource, lab: &Lab) -> Result<Self> {
        let problems = Problems::default();
        let tests = Self::read(folder, lab, &problems);
        problems.into_result(folder, tests)
    }

    /// Those that the file names, or else 1, 2 and 3. One is enough for a lab that draws nothing.
    pub fn seeds_for(&self, lab: &Lab) -> Vec<String> {
        if self.seeds.is_empty() {
            (1..=if lab.is_seeded() { 3 } else { 1 }).map(|seed: u8| seed.to_string()).collect()
        } else {
            self.seeds.iter().map(Scalar::text).collect()
        }
    }

    pub(super) fn read(folder: &LabSource, lab: &Lab, problems: &Problems) -> Option<Self> {
        let Some(text) = folder.files.get(TESTS_FILE) else { return Some(Self::default()) };
        let reader = Reader::open(folder.display(TESTS_FILE), text, problems)?;
        let root = reader.root();
        let tests: Self = root.typed(root.rendered(&lab.variables))?;
        root.validate_format(tests.format);
        let counts = [
            ("seeds", tests.seeds.len()),
            ("variants", tests.variants.len()),
            ("free", tests.free.len()),
            ("ways", tests.ways.len()),
        ];
        for (key, count) in counts {
            root.at(key).ensure_at_most(MAX_ENTRIES, count, &format!("entries under `{key}`"))?;
        }
        for (name, variant) in &tests.variants {
            let place = root.at("variants").at(name.as_str());
            validate_id(&place, name);
            variant.validate(name, lab, &place);
        }
        let paths = || lab.steps.iter().flat_map(|step| step.paths());
        for file in tests.free.keys().filter(|file| !paths().any(|path| text::matches_glob(file, path))) {
            root.at("free")
                .at(file.as_str())
                .problem(format!("no step has a file `{file}`"), text::suggest(file, paths()));
        }
        let ids = || lab.steps.iter().map(|step| step.id.as_str());
        for id in tests.ways.keys().filter(|id| !ids().any(|known| known == *id)) {
            root.at("ways").at(id.as_str()).problem(format!("there is no step `{id}`"), text::suggest(id, ids()));
        }
        Some(tests)
    }
}

impl Variant {
    /// The files that it changes in the solved workspace.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let replaced = self.replace.iter().map(|replacement| &replacement.file);
        self.write.keys().chain(replaced).chain(&self.remove).map(String::as_str)
    }

    /// Whether the step with this id must fail.
    pub fn fails_step(&self, step: &str) -> bool {
        self.failures().any(|(own, _)| own == step)
    }

    /// The ids of the step's checks that must fail.
    pub fn failing_checks(&self, step: &str) -> impl Iterator<Item = &str> {
        self.failures().filter(move |(own, _)| *own == step).filter_map(|(_, check)| check)
    }

    /// The id of an entry names each check that it brings in.
    pub fn names_check(written: &str, id: &str) -> bool {
        id.strip_prefix(written).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    fn failures(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.fails
            .iter()
            .map(|entry| entry.split_once('/').map_or((&**entry, None), |(step, check)| (step, Some(check))))
    }

    fn validate(&self, name: &str, lab: &Lab, place: &Place) {
        let ids = || lab.steps.iter().map(|step| step.id.as_str());
        let solved = self.solve.keys().map(|id| (place.at("solve"), (id.as_str(), None)));
        let failing = self.failures().enumerate().map(|(index, named)| (place.at("fails").at(index), named));
        for (place, (id, check)) in
            failing.chain(solved).take_while(|(place, _)| place.spend(lab.steps.len()).is_some())
        {
            let Some(step) = lab.steps.iter().find(|step| step.id == id) else {
                place.problem(format!("there is no step `{id}`"), text::suggest(id, ids()));
                continue;
            };
            let checks = || step.checks.iter().map(|check| check.id.as_str());
            if let Some(check) = check.filter(|check| !checks().any(|known| Self::names_check(check, known))) {
                place.problem(format!("step `{id}` has no check `{check}`"), text::suggest(check, checks()));
            }
        }
        self.paths().for_each(|path| validate_inside(place, path));
        match (self.paths().next(), self.solve.is_empty()) {
            (None, true) => place.problem(
                format!("the variant `{name}` changes nothing"),
                "give it `write`, `replace`, `remove` or `solve`",
            ),
            (Some(_), false) => place.at("solve").problem(
                "a variant with `solve` cannot also change the solved files",
                "change the files in its commands, or make two variants",
            ),
            _ => {}
        }
        if self.says.is_some() && self.fails.is_empty() {
            place
                .at("says")
                .problem("`says` has no effect where no step fails", "remove it, or name a step in `fails`");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seeds_that_prove_the_troubleshooting_lab_draw_every_fault() {
        let source = LabSource::built_in("troubleshooting");
        let load = |seed: &str| Lab::load(&source, seed, "en").unwrap();
        let seeds = Tests::load(&source, &load("")).unwrap().seeds_for(&load(""));
        let drawn: Vec<_> = seeds.iter().map(|seed| load(seed).variables).collect();
        let written = text::Document::parse(&source.files["lab.yaml"]).unwrap().value;
        for (name, variable) in written["variables"].as_object().unwrap() {
            for fault in variable["choice"].as_array().unwrap() {
                assert!(drawn.iter().any(|values| values[name] == *fault), "no seed draws {fault} for {name}");
            }
        }
    }
}
