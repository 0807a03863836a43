//! Drawing a learner's variables from their seed.

use indexmap::IndexMap;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Values;
use super::format::Variable;
use super::limits::{self, MAX_ENTRIES};
use super::reader::Place;
use crate::expr::Scope;

/// Consonants only, so that no name spells a word.
const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz";

/// Stored attempts depend on this giving the same number in every release.
pub(super) fn draw(seed: &str, name: &str, round: usize) -> u64 {
    let digest = Sha256::digest(format!("{seed}\0{name}\0{round}"));
    digest.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn letters(seed: &str, name: &str, count: usize) -> String {
    (0..count).map(|round| char::from(LETTERS[(draw(seed, name, round) % LETTERS.len() as u64) as usize])).collect()
}

/// Adds the lab's variables to `values`. `unseen_seed` is one that nobody keeps.
pub(super) fn draw_all(
    declared: &IndexMap<String, Variable>,
    seed: &str,
    unseen_seed: &str,
    values: &mut Values,
    place: &Place,
) -> Option<()> {
    place.ensure_at_most(MAX_ENTRIES, declared.len(), "variables")?;
    let mut scope = scope(values);
    for (name, variable) in declared {
        let place = place.at(name.as_str());
        let known: Vec<&str> = values.keys().map(String::as_str).collect();
        place.validate_new_name(name, &known);
        let number = draw(seed, name, 0);
        let value = match variable {
            Variable::Range([low, high]) if low <= high => {
                Ok(Value::from(low.wrapping_add_unsigned(number % high.abs_diff(*low).saturating_add(1))))
            }
            Variable::Range(_) => Err("the range is empty".to_owned()),
            Variable::Choice(choices) if choices.is_empty() => Err("there is nothing to choose from".to_owned()),
            Variable::Choice(choices) => Ok(choices[(number % choices.len() as u64) as usize].clone()),
            Variable::Name(prefix) => Ok(format!("{prefix}-{}", letters(seed, name, 5)).into()),
            Variable::Unseen(count @ 1..=63) => Ok(letters(unseen_seed, name, *count).into()),
            Variable::Unseen(_) => Err("an unseen name has 1 to 63 letters".to_owned()),
            Variable::Cel(source) => match place.expr(source, &known) {
                Some(expr) => place.evaluate(&mut scope, |scope| scope.eval(&expr))?.map_err(|why| why.to_string()),
                None => Ok(Value::Null),
            },
        };
        let value = value.map_err(|why| place.problem(format!("`{name}` has no value: {why}"), "correct the variable"));
        let value = value.unwrap_or_default();
        if !limits::fits(&value) {
            place.problem(format!("`{name}` has no value: {}", limits::value_too_large()), "make it smaller");
            return None;
        }
        place.spend(limits::VALUE_WEIGHT * limits::weight(&value))?;
        scope.set(name, &value);
        values.insert(name.clone(), value);
    }
    Some(())
}

pub(super) fn scope(values: &Values) -> Scope {
    let mut scope = Scope::new(false);
    values.iter().for_each(|(name, value)| scope.set(name, value));
    scope
}
