//! A group's variables, evidence and `let`s, bound so that expressions can use them.

use std::collections::HashMap;

use serde_json::Value;

use crate::evidence::{Fact, Facts, Known, line_of};
use crate::expr::{Expr, Failure, Scope};
use crate::lab::{Group, Shape, Source};
use crate::text::{Path, Segment, value_at};

pub struct Names<'a> {
    group: &'a Group,
    facts: &'a Facts,
    scope: Scope,
    /// The names that have no value, and why.
    unbound: HashMap<&'a str, Failure>,
}

/// A place in one of the learner's files.
pub(super) struct Spot<'a> {
    pub file: &'a str,
    pub shape: Shape,
    pub known: &'a Known,
    pub path: Path,
}

impl Spot<'_> {
    /// The line and what stands on it, unless the spot is the whole of a file of several lines.
    pub fn line(&self) -> Option<(usize, Option<String>)> {
        let (document, text) = (&self.known.document, self.known.text.as_deref()?);
        let placed = (1..=self.path.len()).any(|length| document.lines.contains_key(&self.path[..length]));
        let line = if placed {
            document.line(&self.path)
        } else {
            (text.trim_end().lines().count() == 1 && self.path.is_empty()).then_some(1)?
        };
        Some((line, line_of(text, line)))
    }

    pub fn value(&self) -> Option<&Value> {
        value_at(&self.known.document.value, &self.path)
    }
}

impl<'a> Names<'a> {
    pub fn bind(group: &'a Group, facts: &'a Facts, replayed: bool) -> Self {
        let mut names = Self { group, facts, scope: Scope::new(replayed), unbound: HashMap::new() };
        for (name, value) in &group.values {
            names.scope.set(name, value);
        }
        for (name, source) in &group.evidence {
            match facts.get(source) {
                Some(Fact::Known(known)) => names.scope.set(name, &known.document.value),
                Some(Fact::Lacking(lack)) => drop(names.unbound.insert(name, Failure::Data(lack.message.clone()))),
                _ => drop(names.unbound.insert(name, Failure::Data(format!("`{name}` was not gathered")))),
            }
        }
        for (name, expr) in &group.lets {
            match names.eval(expr) {
                Ok(value) => names.scope.set(name, &value),
                Err(failure) => drop(names.unbound.insert(name, failure)),
            }
        }
        names
    }

    pub(super) fn set_item(&mut self, item: &Value) {
        self.scope.set("item", item);
    }

    /// A failure is [`Failure::Broken`], with the expression's place in the lab, or else [`Failure::Data`].
    pub fn eval(&self, expr: &Expr) -> Result<Value, Failure> {
        if let Some(failure) = expr.names().iter().find_map(|name| self.unbound.get(name.as_str())) {
            return Err(failure.clone());
        }
        self.scope.eval(expr).map_err(|failure| match failure {
            Failure::Data(why) => Failure::Data(why),
            // Only in YAML that no server has validated does the learner choose a value's type.
            Failure::Type(why) if self.reads_free_yaml(expr) => {
                Failure::Data(format!("a value has the wrong type ({why})"))
            }
            Failure::Type(why) | Failure::Broken(why) => broken(expr, &why),
        })
    }

    fn reads_free_yaml(&self, expr: &Expr) -> bool {
        let is_free = |source: &Source| matches!(source, Source::File(file) if file.shape == Shape::Yaml);
        let item_may_be = expr.names().contains("item") && self.group.evidence.values().any(is_free);
        item_may_be || self.group.reads([expr]).iter().any(is_free)
    }

    /// The first place in a learner's file that `expr` reads, with `further` added if `expr` is just that place.
    pub(super) fn spot(&self, expr: &Expr, further: &[Segment]) -> Option<Spot<'a>> {
        let further = if expr.as_path().is_some() { further } else { &[] };
        expr.paths().into_iter().find_map(|(name, mut path)| {
            path.extend_from_slice(further);
            if let Some(inner) = self.group.lets.get(&name) {
                return self.spot(inner, &path);
            }
            let source = self.group.evidence.get(&name)?;
            match (source, self.facts.get(source)?) {
                (Source::File(file), Fact::Known(known)) => {
                    Some(Spot { file: &file.path, shape: file.shape, known, path })
                }
                _ => None,
            }
        })
    }

    pub(super) fn fact(&self, source: &Source) -> Option<&'a Fact> {
        self.facts.get(source)
    }
}

pub(super) fn broken(expr: &Expr, why: &str) -> Failure {
    Failure::Broken(format!("the expression at {} is broken: {why}", expr.origin))
}
