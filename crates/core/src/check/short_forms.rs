//! Running the test of a short form.

use serde_json::Value;

use super::bindings::Bindings;
use super::explanation::Shortfall;
use super::judging::{Stop, learners_value, short};
use super::requirement;
use crate::expr::{Expr, Failure};
use crate::kinds::misfit;
use crate::lab::setup::SetupFailure;
use crate::lab::{Answer, Observed};
use crate::text::{path_text, shorten, value_at};

fn is_going(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

fn settled(fact: String) -> Stop {
    short(Shortfall { fact: Some(fact), is_settled: true, ..Shortfall::default() })
}

/// `what` names an object in the cluster. One in a file is named by its line.
pub(super) fn fits(object: &Expr, fields: &Value, what: Option<&str>, bindings: &Bindings) -> Result<(), Stop> {
    let found = bindings.eval(object)?;
    if let Some(what) = what.filter(|_| is_going(&found)) {
        return Err(settled(format!("{what} is being deleted.")));
    }
    let Some(misfit) = misfit(&found, fields) else { return Ok(()) };
    let shortfall = requirement::of_misfit(object, bindings, misfit);
    let fact = shortfall.fact.map(|fact| what.map_or(fact.clone(), |what| format!("In {what}, {fact}")));
    // Only a status is a controller's to write, unless the lab waits for something else.
    let is_settled = !fields["status"].is_null() && shortfall.path.first() != Some(&"status".into());
    Err(short(Shortfall { fact, is_settled, ..shortfall }))
}

pub(super) fn absent(object: &Expr, what: &str, bindings: &Bindings) -> Result<(), Stop> {
    let found = bindings.eval(object)?;
    if found["kind"] == "Status" {
        let said = || shorten(found["message"].as_str().unwrap_or_default(), 300);
        return if found["code"] == 404 {
            Ok(())
        } else {
            Err(settled(format!("The cluster cannot say: {}.", said())))
        };
    }
    if !is_going(&found) {
        return Err(settled(format!("{what} is still there.")));
    }
    let finalizers = found["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let finalizers = shorten(&finalizers.collect::<Vec<_>>().join(", "), 300);
    let held = if finalizers.is_empty() { String::new() } else { format!(" It waits for the finalizer {finalizers}.") };
    Err(short(Shortfall {
        fact: Some(format!("{what} is being deleted, and has not gone yet.{held}")),
        ..Shortfall::default()
    }))
}

pub(super) fn happened(moments: &Expr, index: usize, bindings: &Bindings) -> Result<(), Stop> {
    if bindings.eval(moments)?.as_array().is_some_and(|moments| !moments.is_empty()) {
        return Ok(());
    }
    let (happening, near_miss) = bindings.happening(index);
    let fallback = near_miss.is_none().then(|| happening.fallback.clone());
    Err(short(Shortfall { fact: near_miss.map(str::to_owned), fallback, ..Shortfall::default() }))
}

pub(super) fn answer(answer: &Answer, bindings: &Bindings) -> Result<(), Stop> {
    let Answer { typed, answer_type, right, wrong, fallback } = answer;
    let typed = learners_value(typed, bindings)?;
    let typed = typed.as_str().unwrap_or_default();
    let values = match right {
        Observed::Fixed(value) => vec![value.clone()],
        Observed::Expr(expr) => bindings.eval_at_each_moment(expr)?,
        Observed::Field { object, path, what } => {
            let field = path_text(path);
            let value = value_at(&bindings.eval(object)?, path).cloned();
            let lacking = || Shortfall {
                fact: Some(format!("{what} has no {field} now.")),
                complete: true,
                ..Shortfall::default()
            };
            vec![value.ok_or_else(|| short(lacking()))?]
        }
    };
    let choices: Vec<Value> = values.into_iter().flat_map(|value| answer_type.choices(value)).collect();
    if choices.is_empty() {
        return Err(Failure::Data("there is nothing to check yet".to_owned()).into());
    }
    if choices.iter().any(|right| answer_type.is_same(typed, right)) {
        return Ok(());
    }
    let mut spellings: Vec<String> = choices.iter().map(|right| answer_type.spelling(right)).collect();
    spellings.dedup();
    let objection = answer_type.objection(typed, &choices);
    let mistake = wrong.iter().find(|(value, _)| answer_type.is_same(typed, &value.as_str().into()));
    Err(short(Shortfall {
        complete: objection.is_some(),
        is_unjudged: objection.is_some(),
        fallback: objection.is_none().then(|| fallback.clone()),
        fact: objection,
        mistake: mistake.map(|(_, message)| message.clone()),
        expected: Some(shorten(&spellings.join(" or "), 1000)),
        ..Shortfall::default()
    }))
}

/// `marks` are the notes that labrun left in the history on each run of the step's `setup`.
pub(super) fn begun(marks: &Expr, number: usize, bindings: &Bindings) -> Result<(), Stop> {
    let marks = bindings.eval(marks)?;
    let fact = match crate::lab::setup::outcome(marks.as_array().map_or(&[], Vec::as_slice)) {
        Some(Ok(())) => return Ok(()),
        None => {
            "This step has not begun, so the cluster is not yet set up for it. It begins when you open it.".to_owned()
        }
        Some(Err(SetupFailure { said, is_labs_fault: true })) => {
            return Err(Stop::LabFault(format!("the setup of this step failed ({said})")));
        }
        Some(Err(SetupFailure { said, .. })) => format!(
            "This step could not be set up ({said}). Finish the earlier steps, take away anything of yours that is in the way, \
             and open it again. `labrun reset {number}` makes the cluster anew."
        ),
    };
    Err(settled(fact))
}
