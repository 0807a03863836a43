//! Reading one of a lab's YAML files, noting each problem with its line instead of stopping at the first.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Values;
use super::limits::{MAX_SECONDS, TOO_MUCH_WORK, TOO_MUCH_WORK_FIX};
use super::problems::Problems;
use crate::error::Problem;
use crate::expr::{Expr, Scope};
use crate::text::{self, Document, Lines, Path, Segment};

/// The work of parsing one byte of YAML or CEL.
pub(super) const PARSING: usize = 8;
/// The work of one step of an expression.
const CEL_STEP: usize = 24;

pub(super) struct Reader<'a> {
    name: String,
    text: &'a str,
    document: Document,
    pub problems: &'a Problems,
}

/// A place in a file.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    reader: &'a Reader<'a>,
    value: &'a Value,
    lines: Option<&'a Lines>,
    /// Of the nearest value at or above it that exists.
    line: usize,
}

impl<'a> Reader<'a> {
    pub fn open(name: String, text: &'a str, problems: &'a Problems) -> Option<Self> {
        match Document::parse(text) {
            Ok(document) => Some(Self { name, text, document, problems }),
            Err(error) => {
                let has_template = text.lines().nth(error.line - 1).is_some_and(|line| line.contains("{{"));
                let fix = if has_template { "a value that starts with {{ needs quotes" } else { "correct the YAML" };
                problems.add(|| Problem::new(&name, text, error.line, error.message, fix));
                None
            }
        }
    }

    pub fn root(&self) -> Place<'_> {
        let Document { value, lines } = &self.document;
        Place { reader: self, value, lines: Some(lines), line: self.document.line(&[]) }
    }
}

impl<'a> Place<'a> {
    pub fn at(&self, segment: impl Into<Segment>) -> Self {
        let segment = segment.into();
        let lines = self.lines.and_then(|lines| lines.child(&segment));
        let line = lines.and_then(|lines| lines.own).unwrap_or(self.line);
        Self { reader: self.reader, value: segment.of(self.value).unwrap_or(&Value::Null), lines, line }
    }

    /// The keys of the map here as they are written, each with its place. Once filled in, they could not be looked up.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.value.as_object().into_iter().flatten().map(move |(key, _)| (key.as_str(), self.at(key.as_str())))
    }

    /// What the file has here, before any template is filled in.
    pub fn raw(&self) -> &'a Value {
        self.value
    }

    pub fn problem(&self, message: impl Display, fix: impl Display) {
        self.reader.problems.add(|| Problem::new(&self.reader.name, self.reader.text, self.line, message, fix));
    }

    /// Pays for work that is about to be done here. `None` means that loading has stopped.
    pub fn spend(&self, work: usize) -> Option<()> {
        if !self.reader.problems.budget().spend(work) {
            self.problem(TOO_MUCH_WORK, TOO_MUCH_WORK_FIX);
        }
        (!self.reader.problems.is_stopped()).then_some(())
    }

    /// Runs `evaluate`, and counts its steps as work of loading the lab. `None` means that loading has stopped.
    pub fn evaluate<T>(&self, scope: &mut Scope, evaluate: impl FnOnce(&Scope) -> T) -> Option<T> {
        scope.share_budget(true);
        let outcome = evaluate(scope);
        self.spend(scope.steps_taken().saturating_mul(CEL_STEP)).map(|()| outcome)
    }

    /// Stops loading if there are more than `most`.
    pub fn ensure_at_most(&self, most: usize, count: usize, what: &str) -> Option<()> {
        if count > most {
            self.problem(format!("there are more than {most} {what}"), "use fewer");
            self.reader.problems.stop();
        }
        (!self.reader.problems.is_stopped()).then_some(())
    }

    pub fn validate_seconds(&self, seconds: u64) {
        if seconds > MAX_SECONDS {
            self.problem(
                format!("{seconds} seconds is too long"),
                format!("give at most {MAX_SECONDS}, which is a day"),
            );
        }
    }

    /// What the file has here, with its templates filled in.
    pub fn rendered(&self, values: &Values) -> Value {
        if self.reader.problems.is_stopped() {
            return Value::Null;
        }
        let fill = |text: &str| {
            self.reader.problems.templates.render_value(text, values).unwrap_or_else(|error| {
                self.problem(format!("the template is wrong: {}", error.message), error.fix);
                text.into()
            })
        };
        let fill_key = |key: &str| match fill(key) {
            Value::String(text) => text,
            Value::Number(number) => number.to_string(),
            _ => key.to_owned(),
        };
        match self.value {
            Value::String(text) => fill(text),
            Value::Array(items) => (0..items.len()).map(|index| self.at(index).rendered(values)).collect(),
            Value::Object(map) => {
                map.keys().map(|key| (fill_key(key), self.at(key.as_str()).rendered(values))).collect()
            }
            other => other.clone(),
        }
    }

    /// Gives `value`, which stands here, its type. A key that is unknown is noted and passed over.
    pub fn typed<T: DeserializeOwned>(&self, mut value: Value) -> Option<T> {
        let mut misspelt = Vec::new();
        while !self.reader.problems.is_stopped() {
            let error = match serde_path_to_error::deserialize(&value) {
                Ok(typed) => return Some(typed),
                Err(error) => error,
            };
            let path: Path = error.path().iter().filter_map(segment).collect();
            let place = path.iter().fold(*self, |place, segment| place.at(segment.clone()));
            let said = error.inner().to_string();
            // serde puts names in backquotes: the offending one, then those that it expected.
            let mut names = said.split('`').skip(1).step_by(2);
            let name = names.next().unwrap_or_default();
            if said.starts_with("unknown field") {
                let expected: Vec<&str> = names.collect();
                place.problem(format!("unknown key `{name}`"), text::suggest(name, expected.iter().copied()));
                let meant = text::nearest(name, expected).map(str::to_owned);
                let parent = text::value_at_mut(&mut value, &path[..path.len().saturating_sub(1)])?.as_object_mut()?;
                let moved = parent.shift_remove(name)?;
                // Reading on as if the key were spelt right spares a second complaint that it is missing.
                if let Some(meant) = meant.filter(|meant| !parent.contains_key(meant)) {
                    parent.insert(meant, moved);
                } else {
                    misspelt.push(path[..path.len().saturating_sub(1)].to_vec());
                }
                continue;
            }
            if said.starts_with("unknown variant") {
                place.problem(format!("unknown word `{name}`"), text::suggest(name, names));
            } else if !said.starts_with("missing field") {
                let said =
                    said.replace("expected u32", "expected a whole number, neither negative nor in the billions");
                place.problem(said, "give it a value of that type; `labrun schema` describes every key");
            } else if !misspelt.contains(&path) {
                place.problem(format!("the key `{name}` is missing"), format!("add `{name}:`"));
            }
            break;
        }
        None
    }

    /// Parses CEL that stands here, and makes sure that it uses only `known` names.
    pub fn expr(&self, source: &str, known: &[&str]) -> Option<Expr> {
        self.spend(PARSING * source.len() + known.len())?;
        let parsed = Expr::parse(source, &format!("{}:{}", self.reader.name, self.line));
        let expr = parsed
            .map_err(|why| {
                self.problem(
                    format!("this is not CEL: {why}"),
                    "correct the expression; text in it needs quotes of its own",
                )
            })
            .ok()?;
        for name in expr.names().iter().filter(|name| !known.contains(&name.as_str())) {
            self.spend(known.len())?;
            self.problem(
                format!("`{name}` is not evidence, a variable or a `let` here"),
                text::suggest(name, known.iter().copied()),
            );
        }
        if self.reader.problems.thorough {
            expr.bad_calls().into_iter().for_each(|(why, fix)| self.problem(why, fix));
        }
        Some(expr)
    }

    /// Makes sure that expressions, templates and scripts can all use `name`.
    pub fn validate_new_name(&self, name: &str, taken: &[&str]) {
        let well_formed = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
        if !well_formed {
            self.problem(
                format!("`{name}` cannot be used in an expression"),
                "start with a letter and use only letters, digits and _",
            );
        } else if taken.contains(&name) || name == "item" || crate::expr::BUILT_IN_NAMES.contains(&name) {
            self.problem(format!("the name `{name}` is taken"), "choose another name");
        }
    }

    pub fn validate_format(&self, format: u32) {
        if format != super::format::FORMAT {
            self.at("format").problem(
                format!("this labrun cannot read format {format}"),
                format!("write `format: {}`, or upgrade labrun", super::format::FORMAT),
            );
        }
    }
}

fn segment(step: &serde_path_to_error::Segment) -> Option<Segment> {
    use serde_path_to_error::Segment as Step;
    match step {
        Step::Seq { index } => Some(Segment::Index(*index)),
        Step::Map { key } | Step::Enum { variant: key } => Some(Segment::Key(key.clone())),
        Step::Unknown => None,
    }
}
