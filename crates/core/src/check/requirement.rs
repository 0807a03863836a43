//! Saying how a value falls short of what the task asks for. A requirement is no secret, so the message gives it.

use serde_json::Value;

use super::bindings::Bindings;
use super::explanation::Shortfall;
use crate::expr::{Expr, Mismatch, alike};
use crate::kinds::{Misfit, Reason};
use crate::text::{Path, Segment, brief, path_text};

/// The first field of the map `found` that is not exactly as in the map `wanted`.
pub(super) fn surplus(found: &Value, wanted: &Value) -> Option<Mismatch> {
    wanted.as_object()?;
    let (key, value) = found.as_object()?.iter().find(|(key, value)| !alike(value, &wanted[key.as_str()]))?;
    let whole = || Mismatch { path: Vec::new(), found: value.clone(), wanted: wanted[key].clone() };
    let mut inner = surplus(value, &wanted[key]).unwrap_or_else(whole);
    inner.path.insert(0, key.as_str().into());
    Some(inner)
}

pub(super) fn of_mismatch(actual: &Expr, bindings: &Bindings, mismatch: Mismatch) -> Shortfall {
    let Mismatch { mut path, found, mut wanted } = mismatch;
    let is_left_out =
        actual.as_path().is_some() && bindings.position(actual, &path).is_some_and(|position| position.is_default());
    // Where a whole part is missing, its first value stands for it.
    while found.is_null()
        && let Some((segment, inner)) = first_part(&wanted)
    {
        path.push(segment);
        wanted = inner;
    }
    let whole = [actual.as_path().map(|(_, start)| start).unwrap_or_default(), path.clone()].concat();
    let name = if whole.is_empty() { "The value".to_owned() } else { path_text(&whole) };
    let fact = if is_left_out && !found.is_null() && !wanted.is_null() {
        format!("The file does not set {name}, so it is {}, and the task asks for {}.", shown(&found), shown(&wanted))
    } else {
        difference(&name, "is", &found, &wanted)
    };
    Shortfall { fact: Some(fact), is_nameless: actual.as_path().is_none(), path, ..Shortfall::default() }
}

fn first_part(wanted: &Value) -> Option<(Segment, Value)> {
    match wanted {
        Value::Object(map) => {
            map.iter().find(|(_, inner)| !inner.is_null()).map(|(key, inner)| (key.as_str().into(), inner.clone()))
        }
        Value::Array(items) => {
            items.first().filter(|first| first.is_object()).map(|first| (Segment::Index(0), first.clone()))
        }
        _ => None,
    }
}

pub(super) fn of_misfit(object: &Expr, bindings: &Bindings, Misfit { path, reason }: Misfit) -> Shortfall {
    match reason {
        Reason::Differs { found, wanted } => of_mismatch(object, bindings, Mismatch { path, found, wanted }),
        Reason::LacksItem(item) => Shortfall { fact: Some(lack(&path, "has", &item)), path, ..Shortfall::default() },
    }
}

/// The end of a sentence on how an object was.
pub(super) fn in_the_past(Misfit { path, reason }: Misfit) -> String {
    match reason {
        Reason::Differs { found, wanted } => difference(&path_text(&path), "was", &found, &wanted),
        Reason::LacksItem(item) => lack(&path, "had", &item),
    }
}

fn difference(name: &str, is: &str, found: &Value, wanted: &Value) -> String {
    match (found, wanted) {
        (Value::Null, Value::Object(_)) => format!("{name} {is} missing, and the task asks for it."),
        (Value::Null, _) => format!("{name} {is} missing, and the task asks for {}.", shown(wanted)),
        (_, Value::Null) => format!("{name} {is} {}, and the task asks you to leave it out.", shown(found)),
        _ => format!("{name} {is} {}, and the task asks for {}.", shown(found), shown(wanted)),
    }
}

fn lack(list: &Path, has: &str, item: &str) -> String {
    format!("{} {has} no item with {item}, and the task asks for one.", path_text(list))
}

/// White space at either end would not be seen without quotes.
fn shown(value: &Value) -> String {
    let is_padded = value.as_str().is_some_and(|text| text.trim() != text);
    if is_padded { brief(&value.to_string().into()) } else { brief(value) }
}
