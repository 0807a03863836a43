//! Showing an author what a step's checks see.

use serde_json::{Value, json};

use crate::check::Bindings;
use crate::error::{Error, Result};
use crate::evidence::{self, Depth, LabCluster, Workspace};
use crate::expr::{Expr, Failure};
use crate::lab::{CheckScope, Step};
use crate::text;

/// Every name of the step with its value, then the same for each reusable check that it uses.
pub async fn all_names(lab_cluster: &LabCluster<'_>, workspace: &Workspace, step: &Step) -> Result<Value> {
    let facts = evidence::gather(lab_cluster, workspace, step, Depth::Scripts).await?;
    let mut shown = serde_json::Map::new();
    for (index, check_scope) in step.scopes.iter().enumerate() {
        let names = Bindings::bind(check_scope, &facts, false);
        let value = |name: &str| match (check_scope.values.get(name), Expr::parse(name, "")) {
            (Some(value), _) => value.clone(),
            (None, Ok(expr)) => names.eval(&expr).unwrap_or_else(|why| json!({ "(no value)": why.to_string() })),
            (None, Err(why)) => json!({ "(no value)": why }),
        };
        let values = check_scope.names().into_iter().map(|name| (name.to_owned(), value(name)));
        match &check_scope.used_as {
            Some(check) => drop(shown.insert(format!("(use {index}: {check})"), values.collect())),
            None => shown.extend(values),
        }
    }
    Ok(shown.into())
}

/// The value of `source` among the step's own names, or else those of the first reusable check that has them all.
pub async fn evaluate(
    lab_cluster: &LabCluster<'_>,
    workspace: &Workspace,
    step: &Step,
    source: &str,
) -> Result<Result<Value, Failure>> {
    let expr =
        Expr::parse(source, "the command line").map_err(|why| Error::usage(format!("this is not CEL: {why}")))?;
    let unknown =
        |check_scope: &CheckScope| expr.names().into_iter().find(|name| !check_scope.names().contains(&name.as_str()));
    let Some(check_scope) = step.scopes.iter().find(|check_scope| unknown(check_scope).is_none()) else {
        let (own, name) = (&step.scopes[0], unknown(&step.scopes[0]).unwrap_or_default());
        return Err(Error::usage(format!("`{name}` is not evidence, a variable or a `let` of step {}", step.id))
            .with_help(text::suggest(&name, own.names())));
    };
    let read = check_scope.reads([&expr]);
    let facts =
        evidence::gather_some(lab_cluster, workspace, step, Depth::Scripts, |source| read.contains(source)).await?;
    Ok(Bindings::bind(check_scope, &facts, false).eval(&expr))
}
