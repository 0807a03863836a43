//! The names that a check's expressions may use, and the evidence behind them.

use std::collections::BTreeSet;

use super::format::{BODY_FIELDS, ENTRY_FIELDS};
use super::reader::Place;
use super::{CheckScope, Source};
use crate::expr::Expr;
use crate::text::{self, Segment};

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
        self.values.keys().chain(self.evidence.keys()).chain(self.lets.keys()).map(String::as_str).collect()
    }

    /// The evidence that these expressions read, themselves or through `let`, in the order that the lab declares it.
    pub fn reads<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Source> {
        let mut names: BTreeSet<String> = exprs.into_iter().flat_map(Expr::names).collect();
        for (name, expr) in self.lets.iter().rev() {
            if names.contains(name) {
                names.extend(expr.names());
            }
        }
        self.evidence.iter().filter(|(name, _)| names.contains(*name)).map(|(_, source)| source.clone()).collect()
    }
}
