//! Looking into an attempt: what a step's checks see, and how an object has changed.

use serde_json::{Value, json};

use super::handle::Attempt;
use crate::check::Bindings;
use crate::error::{Error, Result};
use crate::evidence::timeline::{self, Timelines};
use crate::evidence::{self, Depth, LabCluster, Workspace};
use crate::expr::{Expr, Failure};
use crate::lab::format::TimelineSource;
use crate::lab::{CheckScope, Step};
use crate::operations::Operation;
use crate::policy::Action;
use crate::text;

/// Some fields of one object.
#[derive(Clone, Debug)]
pub struct TimelineQuery {
    /// As a person would write it, such as `deploy` or `hpa`.
    pub kind: String,
    pub name: String,
    /// The lab's by default.
    pub namespace: Option<String>,
    pub fields: Vec<String>,
}

impl Attempt {
    /// The value of a CEL expression among a step's names; without one, every name with its value.
    pub fn evaluate(&self, step: String, expression: Option<String>) -> Operation<Result<Value, Failure>> {
        self.run(Some(Action::Inspect), async move |attempt, state| {
            let lab = attempt.lab(&state)?;
            let step = lab.step(&step)?;
            state.ensure_running()?;
            let lab_cluster = state.lab_cluster(&lab).await?;
            let workspace = state.workspace()?;
            match &expression {
                Some(source) => evaluate(&lab_cluster, &workspace, step, source).await,
                None => all_names(&lab_cluster, &workspace, step).await.map(Ok),
            }
        })
    }

    /// The writes on the present cluster that changed any of the fields. Each field is its own name in them.
    pub fn timeline(&self, query: TimelineQuery) -> Operation<Vec<Value>> {
        self.run(Some(Action::Timeline), async move |_, state| {
            let namespace = query.namespace.as_deref().unwrap_or(&state.cluster.plan().namespace);
            let history = evidence::history::read(&state.cluster.audit_log())?;
            let source = TimelineSource {
                resource: timeline::resource_of(&history, &query.kind, &query.name, namespace)?,
                name: query.name,
                namespace: None,
                fields: query.fields.into_iter().map(|field| (field.clone(), field)).collect(),
            };
            Timelines::new(&history, namespace).changes(&source).map_err(Error::usage)
        })
    }
}

/// Every name of the step with its value, then the same for each reusable check that it uses.
async fn all_names(lab_cluster: &LabCluster<'_>, workspace: &Workspace, step: &Step) -> Result<Value> {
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
async fn evaluate(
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
