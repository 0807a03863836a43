//! Showing an author what a step's checks see.

use serde_json::{Value, json};

use crate::check::Names;
use crate::error::{Error, Result};
use crate::evidence::{self, Depth, Site, Workspace};
use crate::expr::{Expr, Failure};
use crate::lab::{Group, Step};
use crate::text;

/// Every name of the step with its value, then the same for each reusable check that it uses.
pub async fn all_names(site: &Site<'_>, workspace: &Workspace, step: &Step) -> Result<Value> {
    let facts = evidence::gather(site, workspace, step, Depth::Scripts).await?;
    let mut shown = serde_json::Map::new();
    for (index, group) in step.groups.iter().enumerate() {
        let names = Names::bind(group, &facts, false);
        let value = |name: &str| match (group.values.get(name), Expr::parse(name, "")) {
            (Some(value), _) => value.clone(),
            (None, Ok(expr)) => names.eval(&expr).unwrap_or_else(|why| json!({ "(no value)": why.to_string() })),
            (None, Err(why)) => json!({ "(no value)": why }),
        };
        let values = group.names().into_iter().map(|name| (name.to_owned(), value(name)));
        match &group.used_as {
            Some(check) => drop(shown.insert(format!("(use {index}: {check})"), values.collect())),
            None => shown.extend(values),
        }
    }
    Ok(shown.into())
}

/// The value of `source` among the step's own names, or else those of the first reusable check that has them all.
pub async fn evaluate(
    site: &Site<'_>,
    workspace: &Workspace,
    step: &Step,
    source: &str,
) -> Result<Result<Value, Failure>> {
    let expr =
        Expr::parse(source, "the command line").map_err(|why| Error::usage(format!("this is not CEL: {why}")))?;
    let unknown = |group: &Group| expr.names().into_iter().find(|name| !group.names().contains(&name.as_str()));
    let Some(group) = step.groups.iter().find(|group| unknown(group).is_none()) else {
        let (own, name) = (&step.groups[0], unknown(&step.groups[0]).unwrap_or_default());
        return Err(Error::usage(format!("`{name}` is not evidence, a variable or a `let` of step {}", step.id))
            .with_help(text::suggest(&name, own.names())));
    };
    let read = group.reads([&expr]);
    let facts = evidence::gather_some(site, workspace, step, Depth::Scripts, |source| read.contains(source)).await?;
    Ok(Names::bind(group, &facts, false).eval(&expr))
}
