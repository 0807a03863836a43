//! A scope's variables, evidence and `let`s, bound so that expressions can use them.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::moments::{self, Moments};
use crate::expr::{Expr, Failure, Scope};
use crate::lab::{CheckScope, Definition, Happening, Shape, Source};
use crate::record::{Fact, Facts, Found, line_of};
use crate::text::{self, Path, Segment, value_at};

/// Fields whose type is up to the learner. The first five take a number, or else a name or a percentage. A request may be
/// a JSON patch, which is a list, and the response to a refused one is a `Status`.
const LOOSELY_TYPED: [&str; 7] =
    ["minAvailable", "maxUnavailable", "maxSurge", "port", "targetPort", "request", "response"];

/// How much of each list, map and text is kept in a sample of the evidence.
const SAMPLE_ITEMS: usize = 8;
const SAMPLE_KEYS: usize = 32;
const SAMPLE_CHARACTERS: usize = 200;
/// A number is made as small, since an expression may count up to it.
const SAMPLE_NUMBER: i64 = SAMPLE_ITEMS as i64;

pub struct Bindings<'a> {
    check_scope: &'a CheckScope,
    facts: &'a Facts,
    scope: Scope,
    /// Whether the learner's files were made on another cluster.
    pub(super) replayed: bool,
    /// The names that have no value, and why.
    unbound: HashMap<&'a str, Failure>,
    item: Value,
    /// By the name of their list.
    moments: HashMap<&'a str, Moments>,
    /// The same names over a sample of the evidence, once an expression has passed a limit.
    sample: OnceCell<Sample>,
}

struct Sample {
    scope: Scope,
    /// The `let`s that pass a limit even here.
    costly: Vec<String>,
}

/// A place in one of the learner's files.
pub(super) struct FilePosition<'a> {
    pub file: &'a str,
    pub shape: Shape,
    pub found: &'a Found,
    pub path: Path,
}

impl FilePosition<'_> {
    /// The line and what stands on it, unless the position is the whole of a file of several lines.
    pub fn line(&self) -> Option<(usize, Option<String>)> {
        let (document, text) = (&self.found.document, self.found.text.as_deref()?);
        let placed = (1..=self.path.len()).any(|length| document.lines.has_line(&self.path[..length]));
        let line = if placed {
            document.line(&self.path)
        } else {
            (text.trim_end().lines().count() == 1 && self.path.is_empty()).then_some(1)?
        };
        Some((line, line_of(text, line)))
    }

    /// Whether the value here is the API server's default, and not in the file.
    pub fn is_default(&self) -> bool {
        let lines = &self.found.document.lines;
        // A Secret's data may be written as stringData.
        let is_renamed = self.found.document.value["kind"] == "Secret";
        self.shape == Shape::Applied && !is_renamed && !lines.is_empty() && !lines.has_line(&self.path)
    }

    /// A sentence on a character that cannot be seen, on this line or, if the position has none, anywhere in the file.
    pub fn odd_character(&self) -> Option<String> {
        let (line, said) = text::odd_character(self.found.text.as_deref()?)?;
        // In a typed answer they are passed over, unless they stand for bytes that could not be read.
        let matters = !matches!(self.shape, Shape::KeyValue | Shape::Table)
            || line_of(self.found.text.as_deref()?, line)?.contains(char::REPLACEMENT_CHARACTER);
        (matters && (self.value().is_none() || self.line().is_none_or(|(own, _)| own == line))).then_some(said)
    }

    pub fn value(&self) -> Option<&Value> {
        value_at(&self.found.document.value, &self.path)
    }
}

impl<'a> Bindings<'a> {
    pub fn bind(check_scope: &'a CheckScope, facts: &'a Facts, replayed: bool) -> Self {
        let mut bindings = Self {
            check_scope,
            facts,
            scope: Scope::new(replayed),
            replayed,
            unbound: HashMap::new(),
            item: Value::Null,
            moments: HashMap::new(),
            sample: OnceCell::new(),
        };
        for (name, value) in &check_scope.values {
            bindings.scope.set(name, value);
        }
        for (name, source) in &check_scope.evidence {
            match facts.get(source) {
                Some(Fact::Found(found)) => bindings.scope.set_evidence(name, &found.document.value),
                Some(Fact::Missing(missing)) => {
                    drop(bindings.unbound.insert(name, Failure::Data(missing.message.clone())))
                }
                _ => drop(bindings.unbound.insert(name, Failure::Data(format!("`{name}` was not gathered")))),
            }
        }
        for definition in check_scope.definitions() {
            let (names, defined) = match definition {
                Definition::Let(name, expr) => (vec![name], bindings.define(name, expr)),
                Definition::Happening(happening) => (happening.names().collect(), bindings.find_moments(happening)),
            };
            if let Err(failure) = defined {
                bindings.unbound.extend(names.into_iter().map(|name| (name, failure.clone())));
            }
        }
        bindings
    }

    fn define(&mut self, name: &str, expr: &Expr) -> Result<(), Failure> {
        self.ensure_bound(expr)?;
        self.scope.define(name, expr).map_err(|failure| self.blame(expr, failure))
    }

    fn find_moments(&mut self, happening: &'a Happening) -> Result<(), Failure> {
        happening.needs().find_map(|name| self.unbound.get(name.as_str())).cloned().map_or(Ok(()), Err)?;
        let entries = |name: Option<&String>| match name.and_then(|name| self.fact(&self.check_scope.evidence[name])) {
            Some(Fact::Found(found)) => found.document.value.as_array().map_or(&[][..], Vec::as_slice),
            _ => &[],
        };
        let mut moments =
            moments::select(happening, entries(Some(&happening.requests)), entries(happening.writes.as_ref()));
        if let Some(condition) = &happening.condition {
            let holding = self.eval_for_each(condition, &moments.entries, |scope, entry| {
                scope.set("e", entry);
                scope.set("it", &entry["response"]);
            })?;
            if let Some(other) = holding.iter().flatten().find(|value| !value.is_boolean() && !value.is_null()) {
                return Err(broken(condition, &format!("it gives {}, not true or false", text::brief(other))));
            }
            let mut holding = holding.into_iter();
            moments.entries.retain(|_| holding.next() == Some(Ok(true.into())));
        }
        if let Some(earlier) = &happening.after {
            let first = self.moments[earlier.as_str()].entries.first().and_then(|entry| entry["n"].as_u64());
            let count = moments.entries.len();
            moments.entries.retain(|entry| first.is_some() && entry["n"].as_u64() > first);
            if moments.entries.len() < count && happening.is_learners && moments.near_miss.is_none() {
                moments.near_miss = Some("You did that, but not after what the task asks for before it.".to_owned());
            }
        }
        bind_moments(&mut self.scope, happening, moments.entries.clone().into());
        self.moments.insert(&happening.all, moments);
        Ok(())
    }

    /// The value with each of `entries` bound, within one budget. An entry that lacks what it reads costs only itself.
    fn eval_for_each(
        &self,
        expr: &Expr,
        entries: &[Value],
        bind: impl Fn(&mut Scope, &Value),
    ) -> Result<Vec<Result<Value, Failure>>, Failure> {
        let mut scope = self.scope.clone();
        scope.share_budget(true);
        let value = |entry: &Value| {
            bind(&mut scope, entry);
            match scope.eval(expr).map_err(|failure| self.blame(expr, failure)) {
                Err(failure @ (Failure::Broken(_) | Failure::Limit(_))) => Err(failure),
                outcome => Ok(outcome),
            }
        };
        entries.iter().map(value).collect()
    }

    /// Its value now, and at each earlier moment of a `happened` whose `as` it reads. So a detour costs no right answer.
    pub(super) fn eval_at_each_moment(&self, expr: &Expr) -> Result<Vec<Value>, Failure> {
        self.ensure_bound(expr)?;
        let (read, mut values) = (expr.names(), Vec::new());
        for happening in &self.check_scope.happenings {
            if let Some(name) = happening.latest.as_ref().filter(|name| read.contains(*name)) {
                let entries = &self.moments[happening.all.as_str()].entries;
                let each = self.eval_for_each(expr, entries, |scope, entry| scope.set(name, &entry["response"]))?;
                values.extend(each.into_iter().flatten());
            }
        }
        if values.is_empty() { self.eval(expr).map(|value| vec![value]) } else { Ok(values) }
    }

    /// The `happened` at this index, and why the last request that came near to it does not count.
    pub(super) fn happening(&self, index: usize) -> (&Happening, Option<&str>) {
        let happening = &self.check_scope.happenings[index];
        (happening, self.moments.get(happening.all.as_str()).and_then(|moments| moments.near_miss.as_deref()))
    }

    /// Runs `work` while `it` is what the learner typed.
    pub(super) fn with_typed<T>(&mut self, typed: &Expr, work: impl FnOnce(&Self) -> T) -> T {
        let (outer, typed) = (self.scope.clone(), self.eval(typed).unwrap_or_default());
        self.scope.set("it", &typed);
        let done = work(self);
        self.scope = outer;
        done
    }

    pub(super) fn share_budget(&mut self, is_shared: bool) {
        self.scope.share_budget(is_shared);
    }

    pub(super) fn set_item(&mut self, item: &Value) {
        self.scope.set("item", item);
        self.item = item.clone();
    }

    /// A failure is [`Failure::Broken`], with the expression's place in the lab, or else the learner's: [`Failure::Data`],
    /// or [`Failure::Limit`] with a whole sentence.
    pub fn eval(&self, expr: &Expr) -> Result<Value, Failure> {
        self.ensure_bound(expr)?;
        self.scope.eval(expr).map_err(|failure| self.blame(expr, failure))
    }

    fn ensure_bound(&self, expr: &Expr) -> Result<(), Failure> {
        expr.names().iter().find_map(|name| self.unbound.get(name.as_str())).cloned().map_or(Ok(()), Err)
    }

    fn blame(&self, expr: &Expr, failure: Failure) -> Failure {
        match failure {
            Failure::Data(why) => Failure::Data(why),
            // The learner chooses a value's type only in YAML that no server has validated, and in a few fields.
            Failure::Type(why) if self.reads_free_yaml(expr) || self.reads_loose_field(expr) => {
                Failure::Data(format!("a value has the wrong type ({why})"))
            }
            Failure::Limit(why) if self.is_cheap_on_sample(expr) => {
                Failure::Limit(format!("Your files or the cluster's history hold too much for this check: {why}."))
            }
            Failure::Type(why) | Failure::Broken(why) | Failure::Limit(why) => broken(expr, &why),
        }
    }

    /// Whether it takes much evidence, which is the learner's doing, for the expression to pass a limit.
    fn is_cheap_on_sample(&self, expr: &Expr) -> bool {
        let sample = self.sample.get_or_init(|| self.take_sample());
        let mut scope = sample.scope.clone();
        scope.set("item", &sample_of(&self.item));
        !sample.is_costly(expr, &scope.eval(expr))
    }

    fn take_sample(&self) -> Sample {
        let mut sample = Sample { scope: Scope::new(self.replayed), costly: Vec::new() };
        for (name, value) in &self.check_scope.values {
            sample.scope.set(name, value);
        }
        for (name, source) in &self.check_scope.evidence {
            if let Some(Fact::Found(found)) = self.facts.get(source) {
                sample.scope.set_evidence(name, &sample_of(&found.document.value));
            }
        }
        for happening in &self.check_scope.happenings {
            let entries = self.moments.get(happening.all.as_str()).map_or(&[][..], |moments| &moments.entries);
            bind_moments(&mut sample.scope, happening, entries.iter().take(SAMPLE_ITEMS).map(sample_of).collect());
        }
        for (name, expr) in &self.check_scope.lets {
            let defined = sample.scope.define(name, expr);
            if sample.is_costly(expr, &defined) {
                sample.costly.push(name.clone());
            }
        }
        sample
    }

    fn reads_loose_field(&self, expr: &Expr) -> bool {
        let is_loose = |expr: &Expr| expr.fields().any(|field| LOOSELY_TYPED.contains(&field));
        let mut read = expr.names();
        // A `let` reads only those above it.
        let through_let = |(name, inner): (&String, &Expr)| {
            read.contains(name) && {
                read.extend(inner.names());
                is_loose(inner)
            }
        };
        is_loose(expr) || self.check_scope.lets.iter().rev().any(through_let)
    }

    /// Whether the expression's value comes from words that the learner typed.
    pub(super) fn reads_typed_answer(&self, expr: &Expr) -> bool {
        let is_typed = |source: &Source| matches!(source, Source::File(file) if matches!(file.shape, Shape::KeyValue | Shape::Table | Shape::Text));
        self.check_scope.reads([expr]).iter().any(is_typed)
    }

    fn reads_free_yaml(&self, expr: &Expr) -> bool {
        let is_free = |source: &Source| matches!(source, Source::File(file) if file.shape == Shape::Yaml);
        let item_may_be = expr.names().contains("item") && self.check_scope.evidence.values().any(is_free);
        item_may_be || self.check_scope.reads([expr]).iter().any(is_free)
    }

    /// The first place in a learner's file that `expr` reads, with `further` added if `expr` is just that place.
    pub(super) fn position(&self, expr: &Expr, further: &[Segment]) -> Option<FilePosition<'a>> {
        self.search(expr, further, &mut HashSet::new())
    }

    /// `searched` are the `let`s that lead to no file.
    fn search(&self, expr: &Expr, further: &[Segment], searched: &mut HashSet<String>) -> Option<FilePosition<'a>> {
        let further = if expr.as_path().is_some() { further } else { &[] };
        expr.paths().into_iter().find_map(|(name, mut path)| {
            path.extend_from_slice(further);
            if let Some(inner) = self.check_scope.lets.get(&name) {
                return searched.insert(name).then(|| self.search(inner, &path, searched))?;
            }
            let source = self.check_scope.evidence.get(&name)?;
            match (source, self.facts.get(source)?) {
                (Source::File(file), Fact::Found(found)) => {
                    Some(FilePosition { file: &file.path, shape: file.shape, found, path })
                }
                _ => None,
            }
        })
    }

    pub(super) fn fact(&self, source: &Source) -> Option<&'a Fact> {
        self.facts.get(source)
    }
}

impl Sample {
    fn is_costly<T>(&self, expr: &Expr, outcome: &Result<T, Failure>) -> bool {
        matches!(outcome, Err(Failure::Limit(_))) || expr.names().iter().any(|name| self.costly.contains(name))
    }
}

fn bind_moments(scope: &mut Scope, happening: &Happening, entries: Value) {
    if let Some(name) = &happening.latest {
        let last = entries.as_array().and_then(|entries| entries.last());
        scope.set(name, last.map_or(&Value::Null, |entry| &entry["response"]));
    }
    scope.set(&happening.all, &entries);
}

fn sample_of(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().take(SAMPLE_ITEMS).map(sample_of).collect(),
        Value::Object(map) => map.iter().take(SAMPLE_KEYS).map(|(key, value)| (key, sample_of(value))).collect(),
        Value::Number(number) if number.as_f64() > Some(SAMPLE_NUMBER as f64) => {
            if number.is_f64() {
                (SAMPLE_NUMBER as f64).into()
            } else {
                SAMPLE_NUMBER.into()
            }
        }
        Value::String(text) if text.parse().is_ok_and(|number: i64| number > SAMPLE_NUMBER) => {
            SAMPLE_NUMBER.to_string().into()
        }
        Value::String(text) => text.chars().take(SAMPLE_CHARACTERS).collect::<String>().into(),
        other => other.clone(),
    }
}

pub(super) fn broken(expr: &Expr, why: &str) -> Failure {
    Failure::Broken(format!("the expression at {} is broken: {why}", expr.origin))
}
