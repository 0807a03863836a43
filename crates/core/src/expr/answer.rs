//! Comparing an answer that a person typed with the value that it should name.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde_json::Value;

use super::compare::{AlikeKeys, alike, quantity};
use super::pairing::{hash, pair_up};
use crate::kinds::Kind;
use crate::text;

/// Whether `answer` is `value`, apart from what carries no meaning.
pub fn means(answer: &Value, value: &Value) -> bool {
    match (answer, value) {
        _ if alike(answer, value) => true,
        (Value::String(answer), _)
            if without_comment(answer) != answer && means(&without_comment(answer).into(), value) =>
        {
            true
        }
        (Value::Array(answers), Value::Array(values)) => {
            let all_readings = || answers.iter().chain(values).flat_map(readings).collect::<Vec<_>>();
            let alike_keys = LazyCell::new(|| AlikeKeys::new(all_readings().iter()));
            pair_up(answers, values, |item| keys(item, &alike_keys), means)
        }
        (Value::String(answer), _) if quantity(value).is_some() => alike(&as_quantity(answer).into(), value),
        (Value::String(answer), Value::String(value)) => {
            let answer = text::plain(answer);
            let given = [Some(answer.as_str()), without_kind(&answer).filter(|_| !text::plain(value).contains('/'))];
            given.into_iter().flatten().any(|given| same_words(given, value))
        }
        _ => false,
    }
}

/// Whether `answer` has the words and signs of `value`, in any case and spacing.
pub fn same_words(answer: &str, value: &str) -> bool {
    let value = text::plain(value);
    // A path to a field or a file is another path in another case.
    let words = |text: &str| words(&if value.starts_with(['.', '/']) { text.to_owned() } else { text.to_lowercase() });
    let given = words(answer);
    // What looks like a comment has been cut from the answer.
    !given.is_empty() && [words(&value), words(without_comment(&value))].contains(&given)
}

/// In a quantity, m is a thousandth and M a million. Only the binary units have no such twin.
pub fn as_quantity(answer: &str) -> String {
    let answer = text::plain(answer);
    answer.to_uppercase().strip_suffix('I').map_or(answer, |start| format!("{start}i"))
}

/// Each form in which `means` may compare a value.
fn readings(value: &Value) -> Vec<Value> {
    let Value::String(text) = value else { return vec![value.clone()] };
    let plain = text::plain(text);
    let mut forms =
        vec![value.clone(), as_quantity(text).into(), without_comment(&plain).into(), plain.as_str().into()];
    forms.extend(without_kind(&plain).map(Value::from));
    if without_comment(text) != text {
        forms.extend(readings(&without_comment(text).into()));
    }
    forms
}

/// An answer and a value that it means have one of these in common.
fn keys(value: &Value, alike_keys: &AlikeKeys) -> BTreeSet<u64> {
    if let Value::Array(items) = value {
        return [hash(items.len())].into();
    }
    // The lower case of a sigma depends on what follows it.
    let letters = |text: &str| text.to_lowercase().replace('ς', "σ").replace(|it: char| !it.is_alphanumeric(), "");
    let keys_of = |form: &Value| [Some(alike_keys.of(form)), form.as_str().map(letters).map(hash)];
    readings(value).iter().flat_map(keys_of).flatten().collect()
}

/// Only text of one line can end in a comment.
fn without_comment(text: &str) -> &str {
    if text.trim().contains('\n') { text } else { text::without_comment(text) }
}

/// Each run of letters and digits and each sign, without a full stop at the end.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in text.trim_end().strip_suffix('.').unwrap_or(text).chars() {
        if letter.is_alphanumeric() { spaced.push(letter) } else { spaced.extend([' ', letter, ' ']) }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// `web`, of `deployment/web` or `deployment.apps/web`.
pub fn without_kind(answer: &str) -> Option<&str> {
    let (kind, name) = answer.split_once('/')?;
    let kind = kind.split('.').next()?.trim();
    Kind::named(kind).or_else(|| Kind::named(kind.strip_suffix(['s', 'S'])?)).map(|_| name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_carries_no_meaning_is_passed_over() {
        for (answer, value) in [
            ("true / TooManyReplicas", json!("True/TooManyReplicas")),
            ("the target’s  scale.", json!("The target's scale")),
            ("Deployment.apps/cache", json!("cache")),
            ("pods/web-1", json!("web-1")),
            ("shard/a", json!("Shard/a")),
            ("５００ｍ", json!("500m")),
            ("512mi", json!(536_870_912)),
            ("build", json!("build #7")),
            ("6 # why\n", json!(6)),
        ] {
            assert!(means(&answer.into(), &value), "{answer}");
        }
        assert!(means(&json!(["B", "a"]), &json!(["A", "b"])));
    }

    #[test]
    fn another_value_is_not() {
        for (answer, value) in [
            ("500M", json!("500m")),
            (".spec.Replicas", json!(".spec.replicas")),
            ("ledger/cache", json!("cache")),
            ("pod/Shard/a", json!("Shard/a")),
            ("no/yes", json!("yes")),
            ("a", json!("a # b\nc")),
            ("not Synced", json!("Synced")),
            ("Out Of Sync", json!("Synced")),
            ("1 2", json!(12)),
            ("5 or 6", json!(5)),
            ("pod/5", json!(5)),
            ("", json!(".")),
        ] {
            assert!(!means(&answer.into(), &value), "{answer}");
        }
    }
}
