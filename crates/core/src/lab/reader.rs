//! Reading one of a lab's YAML files, noting each problem with its line instead of stopping at the first.

use std::cell::RefCell;
use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{LabSource, Values, template};
use crate::error::{Error, Problem, Result};
use crate::expr::Expr;
use crate::text::{self, Document, Path, Segment};

pub(super) const TEMPLATE_FIX: &str =
    "use a variable that the lab declares, or put literal braces inside {% raw %} and {% endraw %}";

#[derive(Default)]
pub(super) struct Problems {
    found: RefCell<Vec<Problem>>,
    /// Whether to look for those that take time to find, as `lint` does.
    pub thorough: bool,
}

impl Problems {
    pub fn thorough() -> Self {
        Self { thorough: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.found.borrow().is_empty()
    }

    pub fn add(&self, problem: Problem) {
        let mut known = self.found.borrow_mut();
        if !known.iter().any(|other| other.to_string() == problem.to_string()) {
            known.push(problem);
        }
    }

    /// What was read, unless there was any problem.
    pub fn into_result<T>(self, folder: &LabSource, read: Option<T>) -> Result<T> {
        let mut problems = self.found.into_inner();
        problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        match read {
            Some(read) if problems.is_empty() => Ok(read),
            _ => {
                let count =
                    if problems.len() == 1 { "a problem".to_owned() } else { format!("{} problems", problems.len()) };
                Err(Error { problems, ..Error::lab(format!("the lab {} has {count}", folder.location)) })
            }
        }
    }
}

pub(super) struct Reader<'a> {
    name: String,
    text: &'a str,
    document: Document,
    pub problems: &'a Problems,
}

/// A place in a file.
#[derive(Clone)]
pub(super) struct Place<'a> {
    reader: &'a Reader<'a>,
    path: Path,
}

impl<'a> Reader<'a> {
    pub fn open(name: String, text: &'a str, problems: &'a Problems) -> Option<Self> {
        match Document::parse(text) {
            Ok(document) => Some(Self { name, text, document, problems }),
            Err(error) => {
                problems.add(Problem::new(
                    &name,
                    text,
                    error.line,
                    error.message,
                    "correct the YAML; a value that starts with {{ needs quotes",
                ));
                None
            }
        }
    }

    pub fn root(&self) -> Place<'_> {
        Place { reader: self, path: Vec::new() }
    }
}

impl Place<'_> {
    pub fn at(&self, segment: impl Into<Segment>) -> Self {
        let mut place = self.clone();
        place.path.push(segment.into());
        place
    }

    /// What the file has here, before any template is filled in.
    pub fn raw(&self) -> &Value {
        text::value_at(&self.reader.document.value, &self.path).unwrap_or(&Value::Null)
    }

    fn line(&self) -> usize {
        self.reader.document.line(&self.path)
    }

    pub fn problem(&self, message: impl Display, fix: impl Display) {
        self.reader.problems.add(Problem::new(&self.reader.name, self.reader.text, self.line(), message, fix));
    }

    /// What the file has here, with its templates filled in.
    pub fn rendered(&self, values: &Values) -> Value {
        self.render(self.raw(), values)
    }

    fn render(&self, value: &Value, values: &Values) -> Value {
        let fill = |text: &str| {
            template::render_value(text, values).unwrap_or_else(|error| {
                self.problem(format!("the template is wrong: {}", error.message), TEMPLATE_FIX);
                text.into()
            })
        };
        match value {
            Value::String(text) => fill(text),
            Value::Array(items) => {
                items.iter().enumerate().map(|(index, item)| self.at(index).render(item, values)).collect()
            }
            Value::Object(map) => map
                .iter()
                .map(|(key, item)| {
                    (fill(key).as_str().unwrap_or(key).to_owned(), self.at(key.as_str()).render(item, values))
                })
                .collect(),
            other => other.clone(),
        }
    }

    /// Gives `value`, which stands here, its type. A key that is unknown is noted and passed over.
    pub fn typed<T: DeserializeOwned>(&self, mut value: Value) -> Option<T> {
        let mut misspelt = Vec::new();
        loop {
            let error = match serde_path_to_error::deserialize(&value) {
                Ok(typed) => return Some(typed),
                Err(error) => error,
            };
            let path: Path = error.path().iter().filter_map(segment).collect();
            let place = Self { reader: self.reader, path: [self.path.clone(), path.clone()].concat() };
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
                    misspelt.push(place.path[..place.path.len() - 1].to_vec());
                }
                continue;
            }
            if said.starts_with("unknown variant") {
                place.problem(format!("unknown word `{name}`"), text::suggest(name, names));
            } else if !said.starts_with("missing field") {
                place.problem(&said, "give it a value of that type; `labrun schema` describes every key");
            } else if !misspelt.contains(&place.path) {
                place.problem(format!("the key `{name}` is missing"), format!("add `{name}:`"));
            }
            return None;
        }
    }

    /// Parses CEL that stands here, and makes sure that it uses only `known` names.
    pub fn expr(&self, source: &str, known: &[&str]) -> Option<Expr> {
        let parsed = Expr::parse(source, &format!("{}:{}", self.reader.name, self.line()));
        let expr = parsed
            .map_err(|why| {
                self.problem(
                    format!("this is not CEL: {why}"),
                    "correct the expression; text in it needs quotes of its own",
                )
            })
            .ok()?;
        for name in expr.names().iter().filter(|name| !known.contains(&name.as_str())) {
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
