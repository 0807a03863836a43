//! Turning a step's `checks`, and the reusable checks that they use, into one flat list.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;

use super::check_ids::CheckIds;
use super::format::{CheckEntry, CheckFile, Parameter};
use super::limits::{self, MAX_ENTRIES, MAX_NESTING, VALUE_WEIGHT};
use super::messages::Messages;
use super::problems::Problems;
use super::reader::{PARSING, Place, Reader};
use super::source::LabSource;
use super::{Check, CheckScope, Credit, Need, Shape, Source, Step, Test, Values, variables, vocabulary};
use crate::expr::Expr;
use crate::text::{self, Document};

/// The work of one `use`, besides reading its file.
const USING: usize = 10_000;

pub(super) struct Expansion<'a> {
    pub folder: &'a LabSource,
    pub messages: &'a Messages,
    pub problems: &'a Problems,
    pub files: &'a BTreeMap<String, String>,
    pub variables: &'a Values,
    pub needs: &'a [Need],
    pub is_packed: bool,
    pub step: &'a mut Step,
}

/// The `use` in the lab's own file that led to a reusable check, and how many deep that check is.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    place: &'a Place<'a>,
    depth: usize,
    /// Of the innermost `use`.
    id: &'a str,
}

impl Expansion<'_> {
    /// Adds a scope, and the checks that use its names. `None` means that loading has stopped.
    pub fn add(
        &mut self,
        values: Values,
        evidence: IndexMap<String, Source>,
        lets: &IndexMap<String, String>,
        entries: Vec<CheckEntry>,
        place: &Place,
        caller: Option<Caller>,
    ) -> Option<CheckIds> {
        place.at("evidence").ensure_at_most(MAX_ENTRIES, evidence.len(), "pieces of evidence")?;
        place.at("let").ensure_at_most(MAX_ENTRIES, lets.len(), "names under `let`")?;
        let values_weight = limits::weight(&values);
        place.spend(VALUE_WEIGHT * values_weight)?;
        // Each check goes through the names and the `let`s to find what it reads.
        let scope_weight = values.len() + evidence.len() + lets.values().map(String::len).sum::<usize>();
        let mut check_scope = CheckScope { values, ..CheckScope::default() };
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
        for (name, source) in lets {
            let place = place.at("let").at(name.as_str());
            place.validate_new_name(name, &check_scope.names());
            let expr = place.expr(source, &check_scope.names()).or_else(|| place.expr("null", &[]));
            self.validate_known_words(&check_scope, &expr, &place);
            check_scope.lets.extend(expr.map(|expr| (name.clone(), expr)));
        }
        let index = self.step.scopes.len();
        self.step.scopes.push(check_scope);

        let mut ids = CheckIds::new(&place.at("checks"), caller.map(|caller| caller.id));
        for (position, entry) in entries.into_iter().enumerate() {
            let place = place.at("checks").at(position);
            place.spend(scope_weight + entry.condition.as_ref().map_or(0, |_| values_weight))?;
            let id = ids.of_entry(&place);
            if !self.applies(&entry, index, &place) {
                continue;
            }
            let credit = Credit { entry: Some(position), points: entry.points, is_hidden: entry.hidden };
            validate_credit(credit, &place, caller);
            // In the learners' copy, a hidden entry only holds the place of the check.
            let is_stub = self.is_packed && entry.hidden;
            let first = self.step.checks.len();
            if entry.uses.is_some() {
                self.add_reusable(entry, &id, &place, caller);
            } else if !is_stub && let Some(check) = self.check(entry, id.clone(), index, &place) {
                self.step.checks.push(check);
            }
            self.step.checks.extend(is_stub.then(|| Check::of_presence(id, String::new(), Vec::new())));
            if caller.is_none() {
                self.step.checks[first..].iter_mut().for_each(|check| check.credit = credit);
            }
            let count = self.step.checks.len().max(self.step.scopes.len() - 1);
            caller.map_or(&place, |caller| caller.place).ensure_at_most(MAX_ENTRIES, count, "checks in one step")?;
        }
        Some(ids)
    }

    fn validate_known_words<'e>(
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

    /// Fills in what a source may leave out, and makes sure that what it names exists.
    fn complete(&self, source: &mut Source, place: &Place) {
        if let Some(path) = source.file().filter(|path| !self.step.paths().any(|known| known == *path)) {
            let advice = text::nearest(path, self.step.paths()).map(|meant| format!("did you mean `{meant}`?"));
            place.problem(
                format!("`{path}` is not one of this step's files"),
                advice.as_deref().unwrap_or("add it to the step's `files` or `manifests`"),
            );
            return;
        }
        match source {
            Source::File(file) => match self.step.manifest(&file.path).map(|manifest| manifest.objects.as_slice()) {
                None if file.shape == Shape::Applied => {
                    place.problem(format!("`{}` is not a manifest", file.path), "list it under the step's `manifests`")
                }
                Some(objects) if matches!(file.shape, Shape::Yaml | Shape::Applied) => {
                    let wanted = file.object.clone();
                    let mut matching = objects.iter().filter(|object| {
                        wanted
                            .as_ref()
                            .is_none_or(|wanted| *object == wanted || object.split('/').next() == Some(wanted))
                    });
                    match (matching.next(), matching.next()) {
                        (Some(only), None) => file.object = Some(only.clone()),
                        _ => place.problem(
                            format!("it is not clear which object of `{}` is meant", file.path),
                            format!("set `object:` to one of: {}", objects.join(", ")),
                        ),
                    }
                }
                _ => {}
            },
            Source::Run(run) => {
                if run.cases.is_empty() {
                    place.problem("the script is run on no case", "add one under `cases:`");
                }
                if let Some(path) = &run.objects
                    && let Some(text) = self.lab_file(path, place)
                    && place.spend(PARSING * text.len()).is_some()
                    && let Err(error) = Document::parse_all(text)
                {
                    place.problem(format!("{path}:{}: {}", error.line, error.message), "correct that file");
                }
            }
            Source::Timeline(timeline) => {
                for why in timeline.fields.values().filter_map(|field| crate::expr::field_path(field).err()) {
                    place.problem(why, "correct it under `fields`");
                }
            }
            Source::Object(_) | Source::Access(_) | Source::Rights(_) | Source::History(_) | Source::Script(_) => {}
        }
    }

    fn lab_file(&self, path: &str, place: &Place) -> Option<&str> {
        let found = self.files.get(path).map(String::as_str);
        if found.is_none() {
            place.problem(
                format!("the lab's folder has no {path}"),
                "write it, or correct the path, which starts at the lab's folder",
            );
        }
        found
    }

    fn applies(&self, entry: &CheckEntry, index: usize, place: &Place) -> bool {
        let (Some(source), place) = (&entry.condition, place.at("if")) else { return true };
        let values = &self.step.scopes[index].values;
        let expr = place.expr(source, &values.keys().map(String::as_str).collect::<Vec<_>>());
        let decided =
            expr.and_then(|expr| place.evaluate(&mut variables::scope(values), |scope| scope.eval_bool(&expr)));
        decided.and_then(|decided| {
            decided.map_err(|why| place.problem(format!("`if` has no value: {why}"), "correct the expression")).ok()
        }) == Some(true)
    }

    fn add_reusable(&mut self, entry: CheckEntry, id: &str, place: &Place, caller: Option<Caller>) -> Option<()> {
        let name = entry.uses?;
        let stray = place
            .raw()
            .as_object()?
            .keys()
            .find(|key| !["use", "with", "if", "id", "points", "hidden"].contains(&key.as_str()));
        if let Some(key) = stray {
            place.at(key.as_str()).problem(
                format!("`{key}` has no effect beside `use`"),
                "remove it, or move it under `with` if it is a parameter",
            );
        }
        let Some((file_name, text)) = self.folder.check(&name) else {
            place.at("use").problem(
                format!("there is no reusable check `{name}`"),
                text::suggest(&name, self.folder.check_names()),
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
        place.at("with").ensure_at_most(MAX_ENTRIES, entry.with.len(), "parameters")?;

        let mut complete = true;
        for given in entry.with.keys().filter(|given| !parameters.contains_key(*given)) {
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
            match entry.with.get(&key).cloned().or(parameter.default) {
                Some(value) => drop(values.insert(key, value)),
                None if text::nearest(&key, entry.with.keys().map(String::as_str)).is_some() && !complete => {}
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
        self.add(values, file.evidence, &file.lets, file.checks, &root, Some(caller))?;
        self.step.scopes[index].used_as = Some(name);
        Some(())
    }

    fn check(&self, entry: CheckEntry, id: String, index: usize, place: &Place) -> Option<Check> {
        let check_scope = &self.step.scopes[index];
        let mut known = check_scope.names();
        let each = entry.each.as_ref().and_then(|source| place.at("each").expr(source, &known));
        known.extend(entry.each.as_ref().map(|_| "item"));
        let expr = |key: &str, source: &str| place.at(key).expr(source, &known);

        let translate =
            |text: String, place: Place| self.messages.translate(text, &place, &check_scope.values, self.problems);
        let mistakes = entry.mistakes.iter().enumerate().filter_map(|(position, mistake)| {
            let place = place.at("mistakes").at(position);
            Some((
                place.at("when").expr(&mistake.when, &known)?,
                translate(mistake.message.clone(), place.at("message")),
            ))
        });
        let mistakes = mistakes.collect();
        let show = entry.show.iter().filter_map(|(label, source)| {
            Some((label.clone(), place.at("show").at(label.as_str()).expr(source, &known)?))
        });
        let show = show.collect();
        if entry.title.is_none() {
            place.problem("the check has no title", "add `title:`, saying what is true when it passes");
        }
        if !entry.with.is_empty() {
            place.at("with").problem("`with` has no effect without `use`", "remove it, or add `use:`");
        }

        let actual = entry.actual.as_ref().map(|source| expr("actual", source));
        let test = match (actual, entry.that, entry.is, entry.has, entry.equals, entry.one_of, entry.script) {
            (None, Some(that), None, None, None, None, None) => Test::That(expr("that", &that)?),
            (Some(actual), None, Some(value), None, None, None, None) => Test::Is(actual?, value),
            (Some(actual), None, None, Some(fields), None, None, None) => Test::Has(actual?, fields),
            (Some(actual), None, None, None, Some(observed), None, None) => {
                expr("equals", &observed).and_then(|observed| Some(Test::Equals(actual?, observed)))?
            }
            (Some(actual), None, None, None, None, Some(observed), None) => {
                expr("oneOf", &observed).and_then(|observed| Some(Test::OneOf(actual?, observed)))?
            }
            (None, None, None, None, None, None, Some(script)) => {
                self.lab_file(&script, &place.at("script")).map(|_| Test::Script(script))?
            }
            _ => {
                place.problem(
                    "the check needs exactly one test",
                    "give it `that`, or `script`, or `actual` with one of `is`, `has`, `equals` and `oneOf`",
                );
                return None;
            }
        };
        self.validate_known_words(check_scope, each.iter().chain(test.exprs()), place);
        let reads = match &test {
            Test::Script(path) => vec![Source::Script(path.clone())],
            test => check_scope.reads(each.iter().chain(test.exprs())),
        };
        place.spend(limits::weight(&reads))?;
        let all_known = test.exprs().iter().flat_map(|expr| expr.names()).all(|name| known.contains(&name.as_str()));
        // A `let` that does not parse has been reported, and may have been meant to read some.
        if reads.is_empty() && all_known && (check_scope.lets.is_empty() || self.problems.is_empty()) {
            place.problem(
                "the check reads no evidence, so nothing that a learner does can change it",
                "use a name from `evidence` in it",
            );
        }
        let CheckEntry { title, wait, message, look, .. } = entry;
        place.at("wait").validate_seconds(wait.unwrap_or_default());
        Some(Check {
            id,
            title: translate(title?, place.at("title")),
            credit: Credit::default(),
            scope: index,
            reads,
            each,
            test,
            wait: wait.map(Duration::from_secs),
            message: message.map(|message| translate(message, place.at("message"))),
            mistakes,
            show,
            look,
        })
    }
}

fn validate_credit(credit: Credit, place: &Place, caller: Option<Caller>) {
    if caller.is_some() && (credit.points.is_some() || credit.is_hidden) {
        place
            .at(if credit.is_hidden { "hidden" } else { "points" })
            .problem("a reusable check cannot give points or hide a check", "move this to lab.yaml, beside the `use`");
    } else if place.raw()["hidden"].as_bool().unwrap_or(false) != credit.is_hidden {
        place.at("hidden").problem("`hidden` cannot come from a template", "write `hidden: true`");
    }
}
