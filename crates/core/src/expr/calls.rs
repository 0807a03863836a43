//! Finding calls that are wrong before any data is at hand. The `cel` crate has no checker of its own.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr as Node, LiteralValue, operators};
use regex::RegexBuilder;

use super::functions::FUNCTIONS;
use super::scope::classify;
use super::{BUILT_IN_NAMES, Expr, Scope};
use crate::text;

/// The reason, and a fix.
pub(super) fn objection(call: &CallExpr, scope: &Scope) -> Option<(String, String)> {
    bad_name(call).or_else(|| Some((bad_literal(call, scope)?, "correct the value that is written there".to_owned())))
}

/// Why a value that is written in the call makes it fail, whatever else it is given. `scope` counts the work.
pub(super) fn bad_literal(call: &CallExpr, scope: &Scope) -> Option<String> {
    let name = call.func_name.as_str();
    let Node::Literal(last) = &call.args.last()?.expr else { return None };
    if [operators::DIVIDE, operators::MODULO].contains(&name) {
        let is_zero = matches!(last, LiteralValue::Int(divisor) if **divisor == 0)
            || matches!(last, LiteralValue::UInt(divisor) if **divisor == 0);
        return is_zero.then(|| "it divides by zero".to_owned());
    }
    if let ("matches" | "captures", LiteralValue::String(pattern)) = (name, last) {
        // With no room to compile it in, the pattern is only parsed.
        let parsed = RegexBuilder::new(pattern.inner()).size_limit(0).build();
        let Err(regex::Error::Syntax(why)) = parsed else { return None };
        let cause = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
        return Some(format!("'{}' is not a valid regex: {cause}", text::shorten(pattern.inner(), 100)));
    }
    let mut operands = call.target.as_deref().into_iter().chain(&call.args);
    if !name.starts_with(char::is_alphabetic) || !operands.all(|operand| matches!(operand.expr, Node::Literal(_))) {
        return None;
    }
    let probe = Expr { ast: IdedExpr { id: 0, expr: Node::Call(call.clone()) }, origin: String::new() };
    let (outcome, budget) = scope.run(&probe);
    let error = outcome.err().filter(|_| budget.exceeded.is_none())?;
    Some(format!("`{name}` always fails: {}", classify(error)))
}

fn bad_name(call: &CallExpr) -> Option<(String, String)> {
    let name = call.func_name.as_str();
    if let Some(own) = FUNCTIONS.iter().find(|own| own.name == name) {
        let fix = format!("write {name}({})", own.parameters.join(", "));
        return (call.target.is_some() || call.args.len() != own.parameters.len())
            .then(|| (format!("`{name}` is not called like that"), fix));
    }
    // Operators are calls too, under names that start with a sign.
    if !name.starts_with(char::is_alphabetic) {
        return None;
    }
    let target = match call.target.as_ref().map(|target| &target.expr) {
        Some(Node::Ident(prefix)) if BUILT_IN_NAMES.contains(&prefix.as_str()) => return None,
        Some(_) => "''.",
        None => "",
    };
    // A function that exists complains of its arguments instead.
    let probe = Expr::parse(&format!("{target}{name}({})", vec!["null"; call.args.len()].join(", ")), "").ok()?;
    Scope::new(false).is_undeclared(&probe).then(|| {
        let meant = text::nearest(name, FUNCTIONS.iter().map(|own| own.name));
        let fix = meant.map_or_else(
            || "docs/catalogue.md lists the functions".to_owned(),
            |meant| format!("did you mean `{meant}`?"),
        );
        (format!("CEL has no such function as `{name}`"), fix)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_that_cannot_work_are_refused() {
        let count = |source: &str| Expr::parse(source, "").unwrap().bad_calls(&Scope::new(false)).len();
        for good in [
            "size(a) + a.size()",
            "a.?b.orValue(1)",
            "a.map(x, x.trim()).join(' ')",
            "math.ceil(a)",
            "a.sort()",
            "a.?b.hasValue()",
            "squeeze(a).matches('b')",
            "a.matches(b) && captures(a, '(b)') != [] && a.startsWith('(')",
            "a / 2 + 0 / a + quantity('500m') + double(a) / 0.0",
        ] {
            assert_eq!(count(good), 0, "{good}");
        }
        for bad in ["len(a)", "a.all(x, x.startswith('b'))", "condition(a)", "squeez(a)"] {
            assert_eq!(count(bad), 1, "{bad}");
        }
        for bad in
            ["a.matches('(')", "matches(a, '[')", "captures(a, '(')", "a / 0", "a % 0u", "quantity('5x')", "int('a')"]
        {
            assert_eq!(count(bad), 1, "{bad}");
        }
    }
}
