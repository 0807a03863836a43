//! The names that a check's expressions may use, and the evidence behind them.

use std::collections::BTreeSet;

use super::format::{BODY_FIELDS, ENTRY_FIELDS};
use super::reader::Place;
use super::{CheckScope, Happening, Source};
use crate::expr::Expr;
use crate::text::{self, Segment};

pub enum Definition<'a> {
    Let(&'a str, &'a Expr),
    Happening(&'a Happening),
}

impl CheckScope {
    /// At run time a misspelt field would look like something that the learner has not done.
    pub(super) fn validate_entry_fields(&self, expr: &Expr, place: &Place) {
        for (list, path) in expr.item_fields() {
            let expect = |depth: usize, what: &str, known: Vec<&str>| match path.get(depth) {
                Some(Segment::Key(field)) if !known.contains(&field.as_str()) => {
                    place.problem(format!("{what} has no field `{field}`"), text::suggest(field, known));
                }
                _ => {}
            };
            match self.evidence.get(&list) {
                Some(Source::History(_)) => {
                    expect(0, "an entry of a history", [&ENTRY_FIELDS[..], &BODY_FIELDS].concat());
                }
                Some(Source::Timeline(timeline)) => {
                    expect(0, "an entry of a timeline", [&ENTRY_FIELDS[..], &["manager", "was", "now"]].concat());
                    if path.first().is_some_and(|side| ["was".into(), "now".into()].contains(side)) {
                        expect(
                            1,
                            &format!("the timeline `{list}`"),
                            timeline.fields.keys().map(String::as_str).collect(),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    pub fn names(&self) -> Vec<&str> {
        let plain = self.values.keys().chain(self.evidence.keys()).chain(self.lets.keys()).map(String::as_str);
        plain.chain(self.happenings.iter().flat_map(Happening::names)).filter(|name| !name.starts_with('_')).collect()
    }

    /// The name of this evidence. If it has none, it gets one that no lab can write.
    pub(super) fn name_of(&mut self, source: Source) -> String {
        if let Some((name, _)) = self.evidence.iter().find(|(_, known)| **known == source) {
            return name.clone();
        }
        let name = format!("_{}", self.evidence.len());
        self.evidence.insert(name.clone(), source);
        name
    }

    /// The names that are worked out, in an order in which each needs only those before it.
    pub fn definitions(&self) -> Vec<Definition<'_>> {
        let happenings = self.happenings.iter().map(|it| (it.lets_before, Definition::Happening(it)));
        let lets = self.lets.iter().enumerate().map(|(index, (name, expr))| (index, Definition::Let(name, expr)));
        let mut all: Vec<_> = happenings.chain(lets).collect();
        all.sort_by_key(|(position, _)| *position);
        all.into_iter().map(|(_, definition)| definition).collect()
    }

    /// The evidence that these expressions read, themselves or through `let`, in the order that the lab declares it.
    pub fn reads<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Source> {
        let mut names: BTreeSet<String> = exprs.into_iter().flat_map(Expr::names).collect();
        for definition in self.definitions().into_iter().rev() {
            match definition {
                Definition::Let(name, expr) if names.contains(name) => names.extend(expr.names()),
                Definition::Happening(it) if it.names().any(|name| names.contains(name)) => names.extend(it.needs()),
                _ => {}
            }
        }
        self.evidence.iter().filter(|(name, _)| names.contains(*name)).map(|(_, source)| source.clone()).collect()
    }
}
