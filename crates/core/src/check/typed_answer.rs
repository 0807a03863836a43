//! Judging a typed answer. Its type says which spellings are the same, and what to say of one that is not even of that type.

use std::collections::BTreeSet;

use serde_json::Value;

use super::explanation::plain;
use crate::expr::{alike, as_quantity, quantity, same_words, without_kind};
use crate::lab::AnswerType;

/// The units that a learner may have left off.
const UNITS: [&str; 7] = ["m", "Ki", "Mi", "Gi", "k", "M", "G"];

impl AnswerType {
    /// The right answers in what an expression gave. Nothing is never a right answer.
    pub(super) fn choices(self, value: Value) -> Vec<Value> {
        let is_nothing = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
        let choices = match value {
            Value::Array(items) if self != Self::Names || items.iter().all(Value::is_array) => items,
            one => vec![one],
        };
        choices.into_iter().filter(|choice| !is_nothing(choice)).collect()
    }

    /// A right answer as a learner would type it.
    pub(super) fn spelling(self, right: &Value) -> String {
        match (self, right) {
            (Self::Condition, Value::Object(_)) => format!("{}/{}", plain(&right["status"]), plain(&right["reason"])),
            (Self::Name, Value::Object(_)) => plain(&right["metadata"]["name"]),
            (Self::Names, Value::Array(items)) => {
                items.iter().map(|item| Self::Name.spelling(item)).collect::<Vec<_>>().join(", ")
            }
            _ => plain(right),
        }
    }

    pub(super) fn is_same(self, typed: &str, right: &Value) -> bool {
        let right = self.spelling(right);
        match self {
            Self::Number => number(typed).is_some_and(|typed| alike(&typed.into(), &right.into())),
            Self::Percent => percent(typed).is_some_and(|typed| Some(typed) == percent(&right)),
            Self::Quantity => amount(typed).is_some_and(|typed| alike(&typed.into(), &right.into())),
            Self::Name => name(typed) == name(&right),
            Self::Names => names(typed) == names(&right),
            // `-o yaml` doubles an apostrophe.
            Self::Condition | Self::Text => same_words(typed, &right) || same_words(&typed.replace("''", "'"), &right),
            Self::Exact => typed == right.trim(),
        }
    }

    /// Why a wrong answer is not even of this type. Whatever the lab has to say of a wrong value would mislead then.
    pub(super) fn objection(self, typed: &str, choices: &[Value]) -> Option<String> {
        let is_right = |typed: &str| choices.iter().any(|right| self.is_same(typed, right));
        let digits = typed.trim_end_matches(char::is_alphabetic).trim();
        let said = match self {
            _ if typed.is_empty() => "There is nothing after the =.",
            Self::Number if number(typed).is_none() => "Write one number, in digits, with no words after it.",
            Self::Percent if percent(typed).is_none() => "Write one percentage, in digits, with no words after it.",
            Self::Percent if number(typed).is_some_and(|share| is_right(&format!("{:.0}", share * 100.0))) => {
                "That is a fraction. Write it as a percentage, as 25 for a quarter."
            }
            Self::Quantity if amount(typed).is_none() => {
                "Write one quantity, such as 250m or 64Mi, with no words after it."
            }
            Self::Quantity if UNITS.iter().any(|unit| is_right(&format!("{digits}{unit}"))) => {
                return Some(if digits == typed {
                    format!("It lacks a unit. Without one, {typed} is that many whole CPUs, or bytes.")
                } else {
                    "It has another unit than it should. m is a thousandth, M is a million, and Mi is 1024 × 1024."
                        .to_owned()
                });
            }
            Self::Condition if !typed.contains('/') => "Write the status and the reason with a / between them.",
            Self::Name if names(typed).len() > 1 => "Write one name, with no other words.",
            Self::Exact if choices.iter().any(|right| Self::Text.is_same(typed, right)) => {
                "Letter case and spaces count here."
            }
            _ => return None,
        };
        Some(said.to_owned())
    }
}

fn number(typed: &str) -> Option<f64> {
    typed.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn percent(typed: &str) -> Option<f64> {
    number(typed.trim().strip_suffix('%').unwrap_or(typed))
}

fn amount(typed: &str) -> Option<f64> {
    quantity(&as_quantity(typed).into())
}

fn name(typed: &str) -> String {
    let typed = typed.trim().trim_end_matches('.');
    without_kind(typed).unwrap_or(typed).trim().to_lowercase()
}

fn names(typed: &str) -> BTreeSet<String> {
    let joined = typed.split('/').map(str::trim).collect::<Vec<_>>().join("/");
    let words = joined.split(|letter: char| letter.is_whitespace() || ",;[]\"'".contains(letter));
    words.filter(|word| !word.is_empty()).map(name).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::AnswerType::*;

    #[test]
    fn a_type_says_which_spellings_are_the_same() {
        let condition = json!({"type": "Ready", "status": "True", "reason": "Up"});
        for (answer_type, right, same, other) in [
            (Number, json!(5), "5|5.0|05|+5", "5000m|5 or 6|five|inf|50"),
            (Quantity, json!("1120m"), "1120m|1.12|1120 m", "1120|1120M|1.1"),
            (Quantity, json!(536_870_912), "512Mi|512mi|0.5Gi", "512M|512"),
            (Percent, json!("50%"), "50|50%|50 %", "0.5|50m|%"),
            (Condition, condition, "True/Up|true / up", "True|False/Up|True Up"),
            (Name, json!("web-1"), "web-1|pod/web-1|Pods / WEB-1.", "web-10|shop/web-1|web 1"),
            (Name, json!({"metadata": {"name": "1k"}}), "1k", "1000"),
            (Names, json!(["a", "b"]), "a,b|b a|[pod/b, a]", "a|a b c|ab"),
            (Text, json!("1.10"), "1.10", "1.1|110"),
            (Text, json!("The target's scale"), "the target''s  scale.", "the scale|pod/The target's scale"),
            (Exact, json!("S3cret"), "S3cret", "s3cret|S3cret."),
        ] {
            same.split('|').for_each(|typed| assert!(answer_type.is_same(typed, &right), "{typed} is {right}"));
            other.split('|').for_each(|typed| assert!(!answer_type.is_same(typed, &right), "{typed} is not {right}"));
        }
    }

    #[test]
    fn a_slip_of_form_is_named() {
        for (answer_type, right, typed, words) in [
            (Quantity, json!("1120m"), "1120", "It lacks a unit"),
            (Quantity, json!("512Mi"), "512M", "another unit"),
            (Quantity, json!("512Mi"), "half", "Write one quantity"),
            (Quantity, json!("1120m"), "1130", ""),
            (Percent, json!(57), "0.57", "a fraction"),
            (Number, json!(5), "5 pods", "Write one number"),
            (Number, json!(5), "6", ""),
            (Name, json!("a"), "a or b", "Write one name"),
            (Text, json!("a"), "", "nothing after"),
        ] {
            let said = answer_type.objection(typed, &[right]).unwrap_or_default();
            assert!(said.contains(words) && said.is_empty() == words.is_empty(), "{typed}: {said}");
        }
    }
}
