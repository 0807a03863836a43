//! `answers`: the typed values in a learner's `KEY=value` file.

use serde_json::{Value, json};

use super::format::{AnswerEntry, RightAnswer};
use super::{Target, look};
use crate::expr::{Expr, field_path, quantity};
use crate::kinds;
use crate::lab::checks::Expansion;
use crate::lab::format::{CheckEntry, FileSource, ObjectSource};
use crate::lab::limits::MAX_ENTRIES;
use crate::lab::load::validate_inside;
use crate::lab::reader::Place;
use crate::lab::{Check, Shape, Source, Test};
use crate::text::{Path, Segment, brief};

/// It says which spellings of an answer are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerType {
    Number,
    Quantity,
    Percent,
    Condition,
    Name,
    Names,
    Text,
    Exact,
}

#[derive(Debug)]
pub struct Answer {
    /// What the learner typed.
    pub typed: Expr,
    pub answer_type: AnswerType,
    pub right: Observed,
    /// Common wrong answers, each with what to say of it.
    pub wrong: Vec<(String, String)>,
    /// What to say of any wrong answer, if the lab has no message.
    pub fallback: String,
}

/// Where the right answer comes from.
#[derive(Debug)]
pub enum Observed {
    /// From the lab alone.
    Fixed(Value),
    Field {
        object: Expr,
        path: Path,
        what: String,
    },
    Expr(Expr),
}

impl Observed {
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Fixed(_) => None,
            Self::Field { object: expr, .. } | Self::Expr(expr) => Some(expr),
        }
    }
}

impl AnswerEntry {
    /// The one type that is given, with its key and its value.
    fn typed(&self, place: &Place) -> Option<(&'static str, AnswerType, &Value)> {
        let all = [
            ("number", AnswerType::Number, &self.number),
            ("quantity", AnswerType::Quantity, &self.quantity),
            ("percent", AnswerType::Percent, &self.percent),
            ("condition", AnswerType::Condition, &self.condition),
            ("name", AnswerType::Name, &self.name),
            ("names", AnswerType::Names, &self.names),
            ("text", AnswerType::Text, &self.text),
            ("exact", AnswerType::Exact, &self.exact),
        ];
        let mut given = all.iter().filter_map(|(key, answer_type, value)| Some((*key, *answer_type, value.as_ref()?)));
        let only = given.next().filter(|_| given.next().is_none());
        if only.is_none() {
            place.problem(
                "the answer needs exactly one type",
                format!("give it one of: {}", all.map(|(key, ..)| key).join(", ")),
            );
        }
        only
    }
}

impl Expansion<'_> {
    pub(super) fn add_answers(&mut self, entry: &CheckEntry, place: &Place, target: &mut Target) -> Option<()> {
        let files = entry.answers.as_ref()?;
        place.at("answers").ensure_at_most(
            MAX_ENTRIES,
            files.values().map(|keys| keys.len().max(1)).sum(),
            "answers",
        )?;
        for ((_, of_file), (path, keys)) in place.at("answers").entries().zip(files) {
            validate_inside(&of_file, path);
            if self.step.manifest(path).is_some() || keys.is_empty() && !self.is_packed {
                of_file.problem(
                    format!("{path} is no file of answers"),
                    "name a file of its own, and its keys below that",
                );
                continue;
            }
            let file = FileSource { path: path.clone(), shape: Shape::KeyValue, object: None, columns: None };
            let file = self.step.scopes[target.scope].name_of(Source::File(file));
            for ((written, own), (key, answer)) in of_file.entries().zip(keys) {
                let id = target.id_of_part(written);
                if key.contains(|letter: char| letter.is_whitespace() || letter == '=')
                    || key.starts_with('#')
                    || key.is_empty()
                {
                    own.problem(format!("`{key}` cannot stand before the = of a line"), "use a key such as POD_NAME");
                } else if self.holds(answer.applies.as_deref(), &self.step.scopes[target.scope].values, &own.at("if"))
                    && let Ok(typed) = Expr::parse(&format!("{file}[{}]", json!(key)), "")
                    && let Some(plain) = self.answer(answer, typed, target.scope, &own)
                {
                    let title = format!("{key} in {path} is right");
                    // What the entry says is for each of its answers that says nothing else.
                    let wording = CheckEntry {
                        title: answer.title.clone(),
                        message: answer.message.clone().or_else(|| entry.message.clone()),
                        mistakes: answer.mistakes.clone(),
                        look: answer.look.clone().or_else(|| entry.look.clone()),
                        ..CheckEntry::default()
                    };
                    self.step.checks.push(self.worded(&wording, &own, Check { id, title, ..plain }));
                }
            }
        }
        Some(())
    }

    fn answer(&mut self, entry: &AnswerEntry, typed: Expr, scope: usize, place: &Place) -> Option<Check> {
        let (key, answer_type, written) = entry.typed(place)?;
        let right = self.right_answer(written, answer_type, scope, &place.at(key))?;
        let check_scope = &self.step.scopes[scope];
        let wrong = place.at("wrong").entries().zip(&entry.wrong).map(|((_, own), (value, message))| {
            (value.clone(), self.messages.translate(message.clone(), &own, &check_scope.values, self.problems))
        });
        let look = check_scope.reads(right.expr()).iter().find_map(|source| match source {
            Source::Object(object) => {
                let name = object.name.as_deref().filter(|_| !is_drawn(&place.at(key)));
                Some(look(&object.kind, name, object.namespace.as_deref()))
            }
            Source::History(history) => {
                let look = look(&history.resource, history.name.as_deref(), history.namespace.as_deref());
                // An answer is a field, which a table may not show.
                Some(if look.ends_with(" -o yaml") { look } else { look + " -o yaml" })
            }
            Source::Timeline(timeline) => {
                let object = format!("{}/{}", timeline.resource, timeline.name);
                let namespace = timeline.namespace.iter().flat_map(|namespace| ["-n", namespace]);
                let words = ["labrun", "timeline"].into_iter().chain(namespace).chain([object.as_str()]);
                shlex::try_join(words.chain(timeline.fields.values().map(String::as_str))).ok()
            }
            _ => None,
        });
        let fallback = match &right {
            Observed::Fixed(_) => "That is not the right answer.".to_owned(),
            Observed::Expr(_) => "That is not what the cluster said.".to_owned(),
            Observed::Field { what, .. } => format!("That is not what {what} has now."),
        };
        let fallback = self.messages.translate(fallback, place, &check_scope.values, self.problems);
        let test = Test::Answer(Box::new(Answer { typed, answer_type, right, wrong: wrong.collect(), fallback }));
        Some(Check { look, ..Check::new(String::new(), String::new(), scope, test) })
    }

    fn right_answer(
        &mut self,
        written: &Value,
        answer_type: AnswerType,
        scope: usize,
        place: &Place,
    ) -> Option<Observed> {
        const FIX: &str =
            "write `{ is: VALUE }` for a fixed answer, or `{ of: Kind/name, field: PATH }` for what an object has";
        let right: RightAnswer = match written {
            Value::Object(_) => place.typed(written.clone())?,
            Value::String(source) if !place.raw().as_str().is_some_and(is_one_tag) => {
                let check_scope = &self.step.scopes[scope];
                let known = check_scope.names();
                let is_known = |name: &String| crate::text::nearest(name, known.iter().copied()).is_some();
                // Most often it is the answer itself, and no expression at all.
                let is_one_word = !source.contains(['(', '[', '\'', '"']);
                if is_one_word && !Expr::parse(source, "").is_ok_and(|expr| expr.names().iter().all(is_known)) {
                    place.problem(format!("`{source}` names no evidence, variable or `happened`"), FIX);
                    return None;
                }
                let expr = place.expr(source, &known)?;
                self.validate_known_words(check_scope, [&expr], place);
                return Some(Observed::Expr(expr));
            }
            value => return fixed(value, answer_type, place),
        };
        match right {
            RightAnswer { is: Some(value), of: None, field: None, .. } => fixed(&value, answer_type, &place.at("is")),
            RightAnswer { is: None, of: Some(kind), field: Some(field), api_version, namespace } => {
                let mut source = ObjectSource {
                    api_version: api_version.unwrap_or_default(),
                    kind,
                    namespace,
                    ..ObjectSource::default()
                };
                source.complete(&place.at("of"))?;
                let path = field_path(&field).map_err(|why| place.at("field").problem(why, "correct it")).ok()?;
                let Some(name) = &source.name else {
                    place
                        .at("of")
                        .problem("this does not name one object", "write its kind and its name, as in `Pod/web`");
                    return None;
                };
                let nested = path.iter().rev().fold(Value::Null, |inner, segment| match segment {
                    Segment::Key(key) => json!({ key: inner }),
                    Segment::Index(_) => json!([inner]),
                });
                for objection in kinds::root(&source.api_version, &source.kind).objections(&nested) {
                    place.at("field").problem(objection.message, objection.fix);
                }
                let what =
                    if is_drawn(place) { format!("the {}", source.kind) } else { format!("{} {name}", source.kind) };
                Some(Observed::Field { object: self.evidence(scope, Source::Object(source), place)?, path, what })
            }
            _ => {
                place.problem("it is not clear what the right answer is", FIX);
                None
            }
        }
    }
}

/// Whether the object of a right answer is named by a template. Which one it is may then be another answer.
fn is_drawn(right: &Place) -> bool {
    right.raw()["of"].as_str().is_some_and(|of| of.contains('{'))
}

/// Such a template gives a value, and not an expression.
fn is_one_tag(written: &str) -> bool {
    written.starts_with("{{")
        && written.matches("{{").count() == 1
        && written.trim_end_matches(char::is_alphabetic).ends_with("}}")
}

fn fixed(value: &Value, answer_type: AnswerType, place: &Place) -> Option<Observed> {
    let is_sound = |value: &Value| match answer_type {
        AnswerType::Number | AnswerType::Quantity => quantity(value).is_some(),
        AnswerType::Percent => {
            value.is_number() || quantity(&value.as_str().map(|text| text.trim_end_matches('%')).into()).is_some()
        }
        // YAML has already read 1.10 as 1.1, and yes as true.
        _ => value.as_str().is_some_and(|text| !text.trim().is_empty()) || value.is_i64(),
    };
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    if values.is_empty() || !values.iter().all(is_sound) {
        let why = format!("this reads as {}, which is no answer of this type", brief(value));
        place.problem(why, "put text in quotes, or give the answer another type");
        return None;
    }
    Some(Observed::Fixed(value.clone()))
}
