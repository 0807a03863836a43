//! The operators and functions that must not copy or read all of their operands. The rest are the `cel` crate's.

use std::collections::HashMap;

use cel::ExecutionError;
use cel::common::ast::operators;

use super::budget::{Budget, Outcome};
use super::evaluator::Evaluator;
use super::program::Callee;
use super::value::{List, Val, text_size};
use super::{functions, standard};

/// A shorter list is as quickly searched as hashed.
const MIN_HASHED: usize = 16;

pub(super) fn select(operand: &Val, field: &str, budget: &mut Budget) -> Outcome {
    match operand {
        Val::Map(_) => operand.get(field).cloned().ok_or_else(|| ExecutionError::no_such_key(field)),
        Val::Optional(None) => Ok(Val::Optional(None)),
        Val::Optional(Some(inner)) if matches!(**inner, Val::Map(_) | Val::List(_)) => {
            Ok(Val::optional(inner.get(field).cloned()))
        }
        _ => standard::select(operand, field, false, budget),
    }
}

pub(super) fn has(operand: &Val, field: &str, budget: &mut Budget) -> Outcome {
    match operand {
        Val::Map(_) => Ok(Val::Bool(operand.get(field).is_some())),
        _ => standard::select(operand, field, true, budget),
    }
}

/// A call that fails on a value written in the expression would fail on any data, so the expression is broken.
pub(super) fn call(evaluator: &mut Evaluator, callee: Callee, arguments: &[Val]) -> Outcome {
    use ExecutionError as E;
    compute(evaluator, callee, arguments).map_err(|error| {
        let is_pattern = matches!((callee.name, arguments), ("matches", [Val::Text(_), Val::Text(_)]));
        let to_blame = if is_pattern { 1 } else { arguments.len().max(1) };
        match error {
            E::DivisionByZero(_) | E::RemainderByZero(_) if callee.literals > 0 => {
                E::InternalError("it divides by zero".to_owned())
            }
            E::FunctionError { message, .. } if callee.literals >= to_blame => E::InternalError(message),
            other => other,
        }
    })
}

fn compute(evaluator: &mut Evaluator, callee: Callee, arguments: &[Val]) -> Outcome {
    let own = match (callee.name, arguments) {
        _ if callee.namespace.is_some() => None,
        ("matches", [Val::Text(text), Val::Text(pattern)]) => {
            evaluator.budget.spend(text_size(text.len()))?;
            let regex = evaluator.compiled.regex(pattern, &mut evaluator.budget)?;
            let regex = regex.map_err(|why| functions::bad_data(format!("'{pattern}' is not a valid regex: {why}")))?;
            Some(Val::Bool(regex.is_match(text)))
        }
        ("size", [Val::List(list)]) => Some(Val::Int(list.items.len() as i64)),
        ("size", [Val::Map(map)]) => Some(Val::Int(map.entries.len() as i64)),
        (name, _) if callee.is_method => method(name, arguments, &mut evaluator.budget)?,
        ("dyn", [value]) => Some(value.clone()),
        (name, _) if name.starts_with(char::is_alphabetic) => functions::call(evaluator, name, arguments)?,
        (name, _) => operator(name, arguments, &mut evaluator.budget)?,
    };
    own.map_or_else(|| standard::call(callee, arguments, &mut evaluator.budget), Ok)
}

fn operator(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    Ok(Some(match (operands, name) {
        ([Val::Bool(flag)], operators::LOGICAL_NOT) => Val::Bool(!flag),
        ([a, b], operators::EQUALS) => Val::Bool(equals(a, b, budget)?),
        ([a, b], operators::NOT_EQUALS) => Val::Bool(!equals(a, b, budget)?),
        ([Val::Int(a), Val::Int(b)], operators::LESS) => Val::Bool(a < b),
        ([Val::Int(a), Val::Int(b)], operators::LESS_EQUALS) => Val::Bool(a <= b),
        ([Val::Int(a), Val::Int(b)], operators::GREATER) => Val::Bool(a > b),
        ([Val::Int(a), Val::Int(b)], operators::GREATER_EQUALS) => Val::Bool(a >= b),
        ([Val::Int(a), Val::Int(b)], operators::ADD) => return Ok(a.checked_add(*b).map(Val::Int)),
        ([Val::Int(a), Val::Int(b)], operators::SUBSTRACT) => return Ok(a.checked_sub(*b).map(Val::Int)),
        ([Val::Int(a), Val::Int(b)], operators::MULTIPLY) => return Ok(a.checked_mul(*b).map(Val::Int)),
        ([Val::List(a), Val::List(b)], operators::ADD) => list_of([&a.items[..], &b.items].concat(), budget)?,
        ([value, Val::List(list)], operators::IN) => Val::Bool(contains(list, value, budget)?),
        ([key @ Val::Text(name), map @ Val::Map(_)], operators::IN) => {
            budget.spend(key.size())?;
            Val::Bool(map.get(name).is_some())
        }
        ([Val::Optional(None), _], operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT) => {
            Val::Optional(None)
        }
        ([Val::Optional(Some(whole)), key], operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT) => {
            return Ok(part(whole, key, budget)?.map(|found| Val::optional(found.ok())));
        }
        ([whole, key], operators::OPT_INDEX | operators::OPT_SELECT) => {
            return Ok(part(whole, key, budget)?.map(|found| Val::optional(found.ok())));
        }
        ([whole, key], operators::INDEX) => return part(whole, key, budget)?.transpose(),
        _ => return Ok(None),
    }))
}

/// `whole[key]`, for the usual types.
fn part(whole: &Val, key: &Val, budget: &mut Budget) -> Outcome<Option<Outcome>> {
    budget.spend(key.size())?;
    Ok(match (whole, key) {
        (Val::Map(_), Val::Text(key)) => Some(whole.get(key).cloned().ok_or_else(|| ExecutionError::no_such_key(key))),
        (Val::List(list), Val::Int(index)) => {
            let item = usize::try_from(*index).ok().and_then(|index| list.items.get(index));
            Some(item.cloned().ok_or(ExecutionError::IndexOutOfBounds(cel::Value::Int(*index))))
        }
        _ => None,
    })
}

fn method(name: &str, arguments: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    Ok(Some(match (arguments, name) {
        ([Val::Optional(inner), otherwise], "orValue") => inner.as_deref().unwrap_or(otherwise).clone(),
        ([Val::Optional(inner)], "hasValue") => Val::Bool(inner.is_some()),
        ([Val::Optional(Some(inner))], "value") => (**inner).clone(),
        ([Val::Text(text), Val::Text(start)], "startsWith") => {
            budget.spend(text_size(start.len()))?;
            Val::Bool(text.starts_with(&**start))
        }
        ([Val::Text(text), Val::Text(part)], "contains") => {
            budget.spend(text_size(text.len()))?;
            Val::Bool(text.contains(&**part))
        }
        ([Val::List(list)], "reverse") => list_of(list.items.iter().rev().cloned().collect(), budget)?,
        ([Val::List(list), Val::Int(start), Val::Int(end)], "slice") => {
            let range = usize::try_from(*start).ok().zip(usize::try_from(*end).ok());
            let Some(items) = range.and_then(|(start, end)| list.items.get(start..end)) else { return Ok(None) };
            list_of(items.to_vec(), budget)?
        }
        ([Val::List(list)], "flatten") => {
            budget.spend(list.items.len())?;
            let parts = list.items.iter().flat_map(|item| match item {
                Val::List(inner) => &inner.items[..],
                other => std::slice::from_ref(other),
            });
            list_of(parts.cloned().collect(), budget)?
        }
        ([Val::List(list)], "distinct") => distinct(list, budget)?,
        _ => return Ok(None),
    }))
}

fn list_of(items: Vec<Val>, budget: &mut Budget) -> Outcome {
    budget.spend(items.len())?;
    budget.admit(Val::list(items))
}

fn equals(a: &Val, b: &Val, budget: &mut Budget) -> Outcome<bool> {
    budget.spend(a.size().min(b.size()))?;
    Ok(a.equals(b))
}

fn is_among<'a>(value: &Val, items: impl IntoIterator<Item = &'a Val>, budget: &mut Budget) -> Outcome<bool> {
    for item in items {
        if equals(item, value, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn contains(list: &List, value: &Val, budget: &mut Budget) -> Outcome<bool> {
    if list.items.len() < MIN_HASHED {
        return is_among(value, &list.items, budget);
    }
    if list.members.get().is_none() {
        budget.spend(list.items.iter().map(Val::size).sum())?;
    }
    let members = list.members.get_or_init(|| {
        let mut members: HashMap<u64, Vec<usize>> = HashMap::new();
        for (position, item) in list.items.iter().enumerate() {
            members.entry(item.fingerprint()).or_default().push(position);
        }
        members
    });
    budget.spend(value.size())?;
    let positions = members.get(&value.fingerprint()).into_iter().flatten();
    is_among(value, positions.map(|position| &list.items[*position]), budget)
}

fn distinct(list: &List, budget: &mut Budget) -> Outcome {
    let mut seen: HashMap<u64, Vec<&Val>> = HashMap::new();
    let mut kept = Vec::new();
    for item in &list.items {
        budget.spend(item.size())?;
        let similar = seen.entry(item.fingerprint()).or_default();
        if !is_among(item, similar.iter().copied(), budget)? {
            similar.push(item);
            kept.push(item.clone());
        }
    }
    Ok(Val::list(kept))
}
