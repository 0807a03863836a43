//! Handing one operation to the `cel` crate, which has CEL's standard functions and their errors.

use std::sync::{Arc, LazyLock};

use cel::common::ast::{CallExpr, EntryExpr, Expr as Ast, IdedEntryExpr, MapEntryExpr, MapExpr, SelectExpr};
use cel::{Context, Env, IdedExpr, extensions};

use super::budget::{Budget, Outcome};
use super::program::Callee;
use super::value::{Val, text_size};

/// What the handing over costs, besides copying the operands and the result.
const STEPS: usize = 4;

pub(super) static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib().with_optional_support(true);
    for extension in [extensions::strings, extensions::lists, extensions::math, extensions::encoders] {
        env.add_extension(extension).expect("CEL's own extensions do not clash");
    }
    Arc::new(env)
});

pub(super) fn call(callee: Callee, arguments: &[Val], budget: &mut Budget) -> Outcome {
    // These can cost much more than their arguments and must be refused before they begin.
    match (callee.name, arguments) {
        ("range", [Val::Int(count)]) => budget.ensure_room(usize::try_from(*count).unwrap_or(0))?,
        ("replace", [Val::Text(text), Val::Text(old), Val::Text(new), limit @ ..]) => {
            let limit = if let [Val::Int(limit)] = limit { usize::try_from(*limit).ok() } else { None };
            let count = text.matches(&**old).take(limit.unwrap_or(usize::MAX)).count();
            budget.ensure_room(text_size(count.saturating_mul(new.len())))?;
        }
        ("join", [Val::List(list), Val::Text(separator)]) => {
            budget.ensure_room(text_size(list.items.len().saturating_mul(separator.len())))?;
        }
        ("split", [Val::Text(text), Val::Text(separator)]) => budget.ensure_room(text.matches(&**separator).count())?,
        ("indexOf" | "lastIndexOf", [text @ Val::Text(_), part @ Val::Text(_), ..]) => {
            budget.spend(text.size().saturating_mul(part.size()))?;
        }
        _ => {}
    }
    let mut args = (0..arguments.len()).map(operand);
    let target = if callee.is_method { args.next() } else { callee.namespace.map(|name| ident(name.to_owned())) };
    let call = CallExpr { func_name: callee.name.to_owned(), target: target.map(Box::new), args: args.collect() };
    resolve(&node(Ast::Call(call)), arguments, budget)
}

/// `value.field`, or with `test`, `has(value.field)`.
pub(super) fn select(value: &Val, field: &str, test: bool, budget: &mut Budget) -> Outcome {
    let select = SelectExpr { operand: Box::new(operand(0)), field: field.to_owned(), test };
    resolve(&node(Ast::Select(select)), std::slice::from_ref(value), budget)
}

pub(super) fn map(entries: Vec<(Val, Val)>, budget: &mut Budget) -> Outcome {
    let entry = |at| MapEntryExpr { key: operand(2 * at), value: operand(2 * at + 1), optional: false };
    let written = (0..entries.len()).map(|at| IdedEntryExpr { id: 0, expr: EntryExpr::MapEntry(entry(at)) });
    let ast = node(Ast::Map(MapExpr { entries: written.collect() }));
    resolve(&ast, &entries.into_iter().flat_map(<[Val; 2]>::from).collect::<Vec<_>>(), budget)
}

pub(super) fn resolve(ast: &IdedExpr, operands: &[Val], budget: &mut Budget) -> Outcome {
    let size = operands.iter().map(Val::size).sum();
    budget.ensure_room(size)?;
    budget.spend(STEPS + size)?;
    let mut context = Context::with_env(Arc::clone(&ENV));
    for (at, value) in operands.iter().enumerate() {
        context.add_variable_as_val(operand_name(at), value.to_cel());
    }
    let value = Val::from_cel(cel::Value::resolve_val(ast, &context)?.as_ref());
    budget.spend(value.size())?;
    budget.admit(value)
}

fn operand_name(at: usize) -> String {
    format!("@{at}")
}

fn operand(at: usize) -> IdedExpr {
    ident(operand_name(at))
}

fn ident(name: String) -> IdedExpr {
    node(Ast::Ident(name))
}

fn node(expr: Ast) -> IdedExpr {
    IdedExpr { id: 0, expr }
}
