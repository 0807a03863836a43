//! The functions that say how things stood at some moment of a history.

use std::collections::BTreeMap;

use cel::ExecutionError;

use super::budget::Outcome;
use super::evaluator::Evaluator;
use super::functions::bad_data;
use super::value::Val;

fn ensure_given(arguments: &[Val]) -> Outcome<()> {
    if arguments.iter().any(|value| matches!(value, Val::Null | Val::Optional(_))) {
        return Err(bad_data("a value is empty (null)".to_owned()));
    }
    Ok(())
}

/// The object as it stood when `entry` happened: the last successful response up to then, or an empty map.
/// Of a timeline it gives the fields, which are null before the first write.
pub(super) fn at(evaluator: &mut Evaluator, arguments: &[Val]) -> Outcome {
    ensure_given(arguments)?;
    let (Val::List(history), Some(Val::Int(moment))) = (&arguments[0], arguments[1].get("n")) else {
        return Err(ExecutionError::InternalError("at() takes a history and one entry of a history".to_owned()));
    };
    if history.stored.get().is_none() {
        evaluator.budget.spend(history.items.len())?;
    }
    let stored = history.stored.get_or_init(|| stored_writes(&history.items));
    let last = stored[..stored.partition_point(|(_, least)| least <= moment)].last();
    Ok(match last.map(|(position, _)| &history.items[*position]) {
        Some(entry) => entry.get("response").or(entry.get("now")).cloned().unwrap_or(Val::Null),
        None => history.items.first().and_then(|first| first.get("was")).cloned().unwrap_or(Val::map(BTreeMap::new())),
    })
}

fn stored_writes(history: &[Val]) -> Vec<(usize, i64)> {
    let (mut stored, mut least) = (Vec::new(), i64::MAX);
    for (position, entry) in history.iter().enumerate().rev() {
        if let (Some(Val::Bool(true)), Some(Val::Bool(false))) = (entry.get("ok"), entry.get("dryRun")) {
            least = if let Some(Val::Int(n)) = entry.get("n") { least.min(*n) } else { i64::MIN };
            stored.push((position, least));
        }
    }
    stored.reverse();
    stored
}

/// `start`, and then how it stands after each `n` of the changes. Those with the same `n` happen at once.
pub(super) fn over_time(evaluator: &mut Evaluator, arguments: &[Val]) -> Outcome {
    ensure_given(arguments)?;
    let misuse =
        || ExecutionError::InternalError("overTime() takes a map, and a list of maps that each have an n".to_owned());
    let (Val::Map(start), Val::List(changes)) = (&arguments[0], &arguments[1]) else { return Err(misuse()) };
    evaluator.budget.spend(changes.items.len())?;
    let numbered = changes.items.iter().map(|change| match (change, change.get("n")) {
        (Val::Map(change), Some(Val::Int(n))) => Ok((*n, &change.entries)),
        _ => Err(misuse()),
    });
    let mut changes = numbered.collect::<Outcome<Vec<_>>>()?;
    changes.sort_by_key(|(n, _)| *n);
    let (mut state, mut states, mut size) = (start.entries.clone(), vec![arguments[0].clone()], 0_usize);
    for together in changes.chunk_by(|a, b| a.0 == b.0) {
        for (_, change) in together {
            evaluator.budget.spend(change.len())?;
            state.extend((*change).clone());
        }
        evaluator.budget.spend(state.len())?;
        let next = Val::map(state.clone());
        size = size.saturating_add(next.size());
        evaluator.budget.ensure_room(size)?;
        states.push(next);
    }
    Ok(Val::list(states))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::expr::{Expr, Scope};

    fn eval(source: &str) -> Option<serde_json::Value> {
        Scope::new(false).eval(&Expr::parse(source, "").unwrap()).ok()
    }

    #[test]
    fn changes_are_merged_in_order_and_those_of_one_entry_at_once() {
        let states = eval("overTime({'a': 0}, [{'n': 5, 'a': 2}, {'n': 3, 'a': 1}, {'n': 5, 'b': 3}])");
        assert_eq!(states, Some(json!([{"a": 0}, {"a": 1, "n": 3}, {"a": 2, "b": 3, "n": 5}])));
        assert_eq!(eval("overTime({}, [{'a': 1}])"), None);
    }

    #[test]
    fn a_timeline_has_its_fields_at_any_moment() {
        let timeline = "[{'n': 3, 'ok': true, 'dryRun': false, 'was': {'v': null}, 'now': {'v': 1}}]";
        assert_eq!(eval(&format!("[2, 3, 4].map(n, at({timeline}, {{'n': n}}).v)")), Some(json!([null, 1, 1])));
    }
}
