//! Finding calls that are wrong before any data is at hand. The `cel` crate has no checker of its own.

use cel::common::ast::{CallExpr, Expr as Node};

use super::functions::FUNCTIONS;
use super::{BUILT_IN_NAMES, Expr, Scope};
use crate::text;

pub(super) fn objection(call: &CallExpr) -> Option<(String, String)> {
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
            || "docs/reference/catalogue.md lists the functions".to_owned(),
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
        let count = |source: &str| Expr::parse(source, "").unwrap().bad_calls().len();
        for good in [
            "size(a) + a.size()",
            "a.?b.orValue(1)",
            "a.map(x, x.trim()).join(' ')",
            "math.ceil(a)",
            "a.sort()",
            "a.?b.hasValue()",
            "squeeze(a).matches('b')",
        ] {
            assert_eq!(count(good), 0, "{good}");
        }
        for bad in ["len(a)", "a.all(x, x.startswith('b'))", "condition(a)", "squeez(a)"] {
            assert_eq!(count(bad), 1, "{bad}");
        }
    }
}
