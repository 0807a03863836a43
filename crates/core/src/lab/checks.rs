//! Turning a step's `checks`, and the reusable checks that they use, into one flat list.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::check_ids::CheckIds;
use super::format::{CheckEntry, CheckFile, Parameter};
use super::limits::{self, MAX_ENTRIES, MAX_NESTING, VALUE_WEIGHT};
use super::messages::Messages;
use super::problems::Problems;
use super::reader::{PARSING, Place, Reader};
use super::short::format::{Answers, Objects};
use super::short::{self, Target};
use super::source::LabSource;
use super::{Check, CheckScope, Credit, Need, Source, Step, Values, variables, vocabulary};
use crate::expr::Expr;
use crate::text;

/// The work of one `use`, besides reading its file.
const USING: usize = 10_000;

pub(super) struct Expansion<'a> {
    pub folder: &'a LabSource,
    pub messages: &'a Messages,
    pub problems: &'a Problems,
    pub files: &'a BTreeMap<String, String>,
    pub variables: &'a Values,
    /// The lab's own `with`.
    pub parameters: &'a Values,
    pub needs: &'a [Need],
    pub simulate: &'a super::Simulate,
    pub is_packed: bool,
    pub step: &'a mut Step,
}

/// The checks of a step or of a reusable check, and what they look at.
pub(super) struct Body {
    pub evidence: IndexMap<String, Source>,
    pub lets: IndexMap<String, String>,
    pub objects: Option<Objects>,
    pub checks: Vec<CheckEntry>,
    pub answers: Option<Answers>,
}

/// The `use` or the group in the lab's own file that led to a check, and how many `use`s deep that check is.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    place: &'a Place<'a>,
    depth: usize,
    /// Of the innermost `use`.
    id: &'a str,
}

impl Expansion<'_> {
    /// Adds a scope, and the checks that use its names. `None` means that loading has stopped.
    pub fn add(&mut self, values: Values, body: Body, place: &Place, caller: Option<Caller>) -> Option<CheckIds> {
        let Body { evidence, lets, objects, checks, answers } = body;
        place.at("evidence").ensure_at_most(MAX_ENTRIES, evidence.len(), "pieces of evidence")?;
        place.at("let").ensure_at_most(MAX_ENTRIES, lets.len(), "names under `let`")?;
        let values_weight = limits::weight(&values);
        place.spend(VALUE_WEIGHT * values_weight)?;
        // Each check goes through the names and the `let`s to find what it reads.
        let shorts = checks.iter().filter(|entry| entry.happened.is_some() || entry.latest.is_some()).count();
        let scope_weight = values.len() + evidence.len() + shorts + lets.values().map(String::len).sum::<usize>();
        let mut entries = Vec::new();
        for (position, entry) in checks.into_iter().enumerate() {
            let place = place.at("checks").at(position);
            place.spend(scope_weight + entry.condition.as_ref().map_or(0, |_| values_weight))?;
            entries.push(self.holds(entry.condition.as_deref(), &values, &place.at("if")).then_some(entry));
        }
        let files = entries.iter().flatten().filter_map(|entry| entry.answers.as_ref()).chain(&answers);
        for path in files.flat_map(Answers::keys).take(MAX_ENTRIES) {
            if !self.step.paths().any(|known| known == path) {
                self.step.files.push(path.clone());
            }
        }
        let mut check_scope = CheckScope { values, ..CheckScope::default() };
        self.add_evidence(&mut check_scope, evidence, scope_weight, place, caller)?;
        self.add_definitions(&mut check_scope, &lets, &entries, place);
        let scope = self.step.scopes.len();
        self.step.scopes.push(check_scope);

        let mut ids = CheckIds::new(&place.at("checks"), caller.map(|caller| caller.id));
        if objects.is_some() {
            let target = Target { scope, position: 0, ids: &mut ids, id: None, caller };
            self.add_short(&CheckEntry { objects, ..CheckEntry::default() }, place, target);
        }
        for (position, entry) in entries.into_iter().enumerate() {
            let place = place.at("checks").at(position);
            let is_short = short::is_short(&place);
            let id = (!is_short || place.raw()["id"].is_string()).then(|| ids.of_entry(&place));
            if let Some(entry) = entry {
                self.add_entry(entry, is_short, &place, Target { scope, position, ids: &mut ids, id, caller });
            }
            self.ensure_few_checks(caller.map_or(&place, |caller| caller.place))?;
        }
        if answers.is_some() {
            let target = Target { scope, position: 0, ids: &mut ids, id: None, caller };
            self.add_short(&CheckEntry { answers, ..CheckEntry::default() }, place, target);
        }
        self.ensure_few_checks(caller.map_or(place, |caller| caller.place)).map(|()| ids)
    }

    fn ensure_few_checks(&self, place: &Place) -> Option<()> {
        place.ensure_at_most(MAX_ENTRIES, self.step.checks.len().max(self.step.scopes.len() - 1), "checks in one step")
    }

    fn add_evidence(
        &self,
        check_scope: &mut CheckScope,
        evidence: IndexMap<String, Source>,
        scope_weight: usize,
        place: &Place,
        caller: Option<Caller>,
    ) -> Option<()> {
        for (name, mut source) in evidence {
            let place = place.at("evidence").at(name.as_str());
            place.spend(scope_weight)?;
            if let Source::Run(run) = &source {
                place.at("run").at("timeout").validate_seconds(run.timeout);
            }
            place.validate_new_name(&name, &check_scope.names());
            self.complete(&mut source, caller.map_or(&place, |caller| caller.place));
            if self.problems.thorough {
                vocabulary::evidence(&source, self.needs, caller.map_or(&place, |caller| caller.place));
            }
            check_scope.evidence.insert(name, source);
        }
        Some(())
    }

    /// Adds the `let`s, and the names that checks give with `as`. A `happened` goes just before the first `let` that needs it.
    fn add_definitions(
        &self,
        check_scope: &mut CheckScope,
        lets: &IndexMap<String, String>,
        entries: &[Option<CheckEntry>],
        place: &Place,
    ) {
        let entries = || entries.iter().enumerate().filter_map(|(position, entry)| Some((position, entry.as_ref()?)));
        let of_entry = |position: usize| place.at("checks").at(position);
        for (position, entry) in entries() {
            if let Some((path, name)) = entry.manifest.as_ref().zip(entry.latest.as_ref()) {
                of_entry(position).at("as").validate_new_name(name, &check_scope.names());
                let source = self.manifest_source(path, &of_entry(position).at("manifest"));
                check_scope.evidence.extend(source.map(|source| (name.clone(), source)));
            }
        }
        let mut pending: Vec<_> = entries().filter(|(_, entry)| entry.happened.is_some()).collect();
        for (name, source) in lets {
            let needed = pending.first().and_then(|_| Expr::parse(source, "").ok()).map(|expr| expr.names());
            let needed = needed.unwrap_or_default();
            let is_needed = |(_, entry): &(usize, &CheckEntry)| {
                entry.latest.iter().chain(&entry.all).any(|own| needed.contains(own))
            };
            for entry in pending.drain(..pending.iter().rposition(is_needed).map_or(0, |last| last + 1)) {
                self.define_happening(check_scope, entry, &of_entry(entry.0));
            }
            let place = place.at("let").at(name.as_str());
            place.validate_new_name(name, &check_scope.names());
            let expr = place.expr(source, &check_scope.names()).or_else(|| place.expr("null", &[]));
            self.validate_known_words(check_scope, &expr, &place);
            check_scope.lets.extend(expr.map(|expr| (name.clone(), expr)));
        }
        for entry in pending {
            self.define_happening(check_scope, entry, &of_entry(entry.0));
        }
    }

    fn add_entry(&mut self, entry: CheckEntry, is_short: bool, place: &Place, target: Target) {
        let Target { scope, caller, .. } = target;
        let id = target.id.clone().unwrap_or_default();
        let credit = Credit { entry: Some(target.position), points: entry.points, is_hidden: entry.hidden };
        validate_credit(credit, place, caller);
        // In the learners' copy, a hidden entry only holds the place of the check, and gathers its evidence.
        let is_stub = self.is_packed && entry.hidden;
        let first = self.step.checks.len();
        if is_short {
            self.add_short(&entry, place, target);
        } else if entry.uses.is_some() || entry.checks.is_some() {
            if let Some(name) = &entry.uses {
                validate_keys_beside(&["use", "with"], place);
                self.add_reusable(name, &entry.with, &id, place, caller);
            } else {
                validate_keys_beside(&["checks"], place);
                self.add_group(entry.checks.unwrap_or_default(), scope, &id, place, caller);
            }
            if let Some(title) = entry.title {
                let title =
                    self.messages.translate(title, &place.at("title"), &self.step.scopes[scope].values, self.problems);
                self.step.checks[first..].iter_mut().for_each(|check| check.title.clone_from(&title));
            }
        } else if !is_stub && let Some(check) = self.long_check(&entry, id.clone(), scope, place) {
            self.step.checks.push(check);
        }
        self.step.checks.extend(is_stub.then(|| Check::of_presence(id, String::new(), Vec::new())));
        if caller.is_none() {
            self.step.checks[first..].iter_mut().for_each(|check| check.credit = credit);
        }
    }

    /// It sees the values of the scope around it, and not its evidence, so the learners' copy can hide it as it does a `use`.
    fn add_group(&mut self, checks: Vec<CheckEntry>, scope: usize, id: &str, place: &Place, caller: Option<Caller>) {
        if checks.is_empty() && !self.is_packed {
            place.at("checks").problem("this group has no check, so it could not fail", "add one");
        }
        let caller = caller.map_or(Caller { place, depth: 0, id }, |caller| Caller { id, ..caller });
        let body = Body { evidence: IndexMap::new(), lets: IndexMap::new(), objects: None, checks, answers: None };
        self.add(self.step.scopes[scope].values.clone(), body, place, Some(caller));
    }

    /// Whether the CEL of an `if` is true, or there is none.
    pub(super) fn holds(&self, source: Option<&str>, values: &Values, place: &Place) -> bool {
        let Some(source) = source else { return true };
        let expr = place.expr(source, &values.keys().map(String::as_str).collect::<Vec<_>>());
        let decided =
            expr.and_then(|expr| place.evaluate(&mut variables::scope(values), |scope| scope.eval_bool(&expr)));
        decided.and_then(|decided| {
            decided.map_err(|why| place.problem(format!("`if` has no value: {why}"), "correct the expression")).ok()
        }) == Some(true)
    }

    pub(super) fn validate_known_words<'e>(
        &self,
        check_scope: &CheckScope,
        exprs: impl IntoIterator<Item = &'e Expr>,
        place: &Place,
    ) {
        for expr in exprs {
            check_scope.validate_entry_fields(expr, place);
            if self.problems.thorough {
                vocabulary::expression(expr, check_scope, self.needs, place);
            }
        }
    }

    pub(super) fn add_reusable(
        &mut self,
        name: &str,
        with: &IndexMap<String, Value>,
        id: &str,
        place: &Place,
        caller: Option<Caller>,
    ) -> Option<()> {
        let Some((file_name, text)) = self.folder.check(name) else {
            place.at("use").problem(
                format!("there is no reusable check `{name}`"),
                text::suggest(name, self.folder.check_names()),
            );
            return None;
        };
        let caller =
            caller.map_or(Caller { place, depth: 1, id }, |caller| Caller { depth: caller.depth + 1, id, ..caller });
        if caller.depth > MAX_NESTING {
            place.at("use").problem(
                format!("`{name}` is nested more than {MAX_NESTING} deep"),
                "make sure that it does not use itself",
            );
            self.problems.stop();
            return None;
        }
        caller.place.spend(USING + PARSING * text.len())?;
        let reader = Reader::open(file_name, text, self.problems)?;
        let root = reader.root();
        let declared = root.at("params");
        let parameters: IndexMap<String, Parameter> =
            if declared.raw().is_null() { IndexMap::new() } else { declared.typed(declared.raw().clone())? };
        declared.ensure_at_most(MAX_ENTRIES, parameters.len(), "parameters")?;
        place.at("with").ensure_at_most(MAX_ENTRIES, with.len(), "parameters")?;

        let mut complete = true;
        for given in with.keys().filter(|given| !parameters.contains_key(*given)) {
            place.spend(parameters.len())?;
            let advice = text::suggest(given, parameters.keys().map(String::as_str));
            place.at("with").at(given.as_str()).problem(format!("`{name}` has no parameter `{given}`"), advice);
            complete = false;
        }
        // A reusable check sees its parameters and the namespace, so no lab's variable can clash with its names.
        let mut values = Values::from_iter(
            self.variables.get_key_value("namespace").map(|(key, value)| (key.clone(), value.clone())),
        );
        for (key, parameter) in parameters {
            place.spend(key.len())?;
            let shared = self.parameters.get(&key).filter(|_| caller.depth == 1 && place.raw()["use"].is_string());
            // As text, since the order of its entries matters.
            let table = (key == "image_table").then(|| serde_json::json!(self.simulate).to_string().into());
            match with.get(&key).or(shared).cloned().or(table).or(parameter.default) {
                Some(value) => drop(values.insert(key, value)),
                None if key == "step" => drop(values.insert(key, self.step.id.as_str().into())),
                None if text::nearest(&key, with.keys().map(String::as_str)).is_some() && !complete => {}
                None => {
                    place.at("use").problem(
                        format!("`{name}` needs the parameter `{key}`"),
                        format!("add `{key}` under `with`: {}", parameter.about),
                    );
                    complete = false;
                }
            }
        }
        if !complete {
            return None;
        }
        let file: CheckFile = root.typed(root.rendered(&values))?;
        root.validate_format(file.format);
        let index = self.step.scopes.len();
        let CheckFile { manifests, files, evidence, lets, objects, checks, answers, .. } = file;
        if objects.is_none() && answers.is_none() && root.raw()["checks"].is_null() {
            root.problem("the key `checks` is missing", "add `checks:`");
        }
        self.bring_manifests(manifests, caller.place)?;
        self.bring_files(files, caller.place)?;
        self.add(values, Body { evidence, lets, objects, checks, answers }, &root, Some(caller))?;
        self.step.scopes[index].used_as = Some(name.to_owned());
        Some(())
    }
}

/// `form` is the key that says what the entry is, and the others that go with that.
fn validate_keys_beside(form: &[&str], place: &Place) {
    let is_stray = |key: &str| !form.contains(&key) && !["if", "id", "title", "points", "hidden"].contains(&key);
    if let Some((key, own)) = place.entries().find(|(key, _)| is_stray(key)) {
        let fix = if form.contains(&"with") {
            "remove it, or move it under `with` if it is a parameter"
        } else {
            "remove it"
        };
        own.problem(format!("`{key}` has no effect beside `{}`", form[0]), fix);
    }
}

/// The entries of `checks` in a step or a reusable check as it is written, and those of its groups.
pub(super) fn written_entries(parent: &Value) -> Vec<&Value> {
    let entries = parent["checks"].as_array().into_iter().flatten();
    entries.flat_map(|entry| [entry].into_iter().chain(written_entries(entry))).collect()
}

fn validate_credit(credit: Credit, place: &Place, caller: Option<Caller>) {
    if let Some(caller) = caller.filter(|_| credit.points.is_some() || credit.is_hidden) {
        let (why, fix) = match caller.depth {
            0 => ("a check in a group cannot have points or be hidden", "move this beside the group's `checks`"),
            _ => ("a reusable check cannot give points or hide a check", "move this to lab.yaml, beside the `use`"),
        };
        place.at(if credit.is_hidden { "hidden" } else { "points" }).problem(why, fix);
    } else if place.raw()["hidden"].as_bool().unwrap_or(false) != credit.is_hidden {
        place.at("hidden").problem("`hidden` cannot come from a template", "write `hidden: true`");
    }
}
